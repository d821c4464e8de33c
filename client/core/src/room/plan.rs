//! The rules of a room that is yet to be made, and those that the client suggests.

use sweepers_api::pb;
use sweepers_game::{Mode, Options, Preset, Settings, Source};

use crate::room::modes;

/// What is needed to create a room: its checked rules, and where its boards come from.
#[derive(Clone)]
pub struct RoomPlan {
    pub options: Options,
    pub source: Source,
    /// The tags of the only players who may join. Empty for anybody.
    pub invited: Vec<String>,
}

impl RoomPlan {
    pub fn random(options: Options) -> Self {
        Self {
            options,
            source: Source::Random,
            invited: Vec::new(),
        }
    }

    /// A request for a room with these rules. An empty `room` gets a made-up name.
    pub fn request(&self, room: &str) -> pb::CreateRoomRequest {
        let (layout, seed) = match &self.source {
            Source::Seed(seed) => (Vec::new(), Some(*seed)),
            Source::Layout(layout) => (layout.to_rows(), None),
            Source::Random => (Vec::new(), None),
        };
        pb::CreateRoomRequest {
            room: room.to_owned(),
            settings: Some(self.options.into()),
            layout,
            seed,
            invited_tags: self.invited.clone(),
        }
    }
}

/// The rules of a solo game for a player who has chosen none.
pub fn solo_defaults() -> Options {
    Options {
        lives: 1,
        ..Options::solo()
    }
    .on(Preset::BEGINNER)
}

/// The rules that the form for a new room starts with, for playing with others.
pub fn multiplayer_defaults() -> Options {
    Options::suggested(Mode::default())
}

/// The suggested rules for a mode. They keep those choices in `old` that mean the same in every
/// mode.
fn suggestion(mode: Mode, old: Options) -> Options {
    let Options {
        no_flood,
        no_chord,
        unlisted,
        wait_for_host,
        ..
    } = old;
    // No-guess keeps the player's choice. If the old mode offered none, it starts switched on.
    let is_a_choice = |mode| modes::of(mode).form().offers_no_guess;
    let no_guess = is_a_choice(mode) && (old.no_guess || !is_a_choice(old.mode));
    Options {
        no_guess,
        no_flood,
        no_chord,
        unlisted,
        wait_for_host,
        ..Options::suggested(mode)
    }
}

/// The suggested rules after the player has changed the mode. The board stays if it suits that
/// mode.
pub fn switch_mode(old: Options, mode: Mode) -> Options {
    let checked = |options| {
        Settings::new(options, &Source::Random)
            .ok()
            .map(|settings| *settings)
    };
    let has_presets = |mode| modes::of(mode).form().has_presets;
    let suggested = suggestion(mode, old);
    let on_old_board = Options {
        width: old.width,
        height: old.height,
        mines: old.mines,
        ..suggested
    };
    if has_presets(old.mode)
        && has_presets(mode)
        && let Some(options) = checked(on_old_board)
    {
        return options;
    }
    checked(suggested).unwrap_or(suggested)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_guessing_stays_as_it_was_chosen_from_one_mode_to_the_next() {
        for no_guess in [true, false] {
            let coop = switch_mode(
                Options {
                    no_guess,
                    ..multiplayer_defaults()
                },
                Mode::Coop,
            );
            assert_eq!(
                (coop.no_guess, switch_mode(coop, Mode::Versus).no_guess),
                (no_guess, no_guess)
            );
        }
        assert!(switch_mode(switch_mode(multiplayer_defaults(), Mode::Flags), Mode::Coop).no_guess);
    }
}
