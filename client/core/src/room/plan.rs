//! The rules of a room that is yet to be made, and those that the client suggests.

use sweepers_api::pb;
use sweepers_game::{Mode, Options, Preset, Scoring, Setting, Settings, Source};

use crate::room::modes;

const FAIR_FREEZE_MS: u32 = 5_000;
const MATCH_IDLE_MS: u32 = 30_000;

/// Checked rules, and where the boards come from.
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
            _ => (Vec::new(), None),
        };
        let (settings, invited_tags) = (Some(self.options.into()), self.invited.clone());
        pb::CreateRoomRequest {
            room: room.to_owned(),
            settings,
            layout,
            seed,
            invited_tags,
        }
    }
}

/// Even scoring and a freeze, or else the classic rules: rising scores, and a mine puts you out.
pub fn with_fair_rules(options: Options, fair: bool) -> Options {
    let (scoring, freeze_ms) = if fair {
        (Scoring::Even, FAIR_FREEZE_MS)
    } else {
        (Scoring::Rising, 0)
    };
    if options.mode.has(Setting::Scoring) {
        Options {
            scoring,
            freeze_ms,
            ..options
        }
    } else {
        options
    }
}

/// A match must end, so it has a limit on idling. Stages without end need none.
pub fn with_stages(options: Options, stages: u32) -> Options {
    let idle_ms = match (options.stages, stages) {
        (0, 1..) => MATCH_IDLE_MS,
        (1.., 0) => 0,
        _ => options.idle_ms,
    };
    Options {
        stages,
        idle_ms,
        ..options
    }
}

/// What a form suggests for playing with others.
pub fn party() -> Options {
    let usual = Options {
        no_guess: true,
        wait_for_host: true,
        ..Options::default()
    };
    suggestion(Mode::default(), usual).on(Preset::INTERMEDIATE)
}

/// What a form suggests for a mode, with the choices in `old` that mean the same in every mode.
fn suggestion(mode: Mode, old: Options) -> Options {
    let Options {
        no_flood,
        no_chord,
        unlisted,
        wait_for_host,
        ..
    } = old;
    let is_a_choice = |mode| modes::of(mode).form().no_guess.is_some();
    let no_guess = is_a_choice(mode) && (old.no_guess || !is_a_choice(old.mode));
    let options = Options {
        mode,
        no_guess,
        no_flood,
        no_chord,
        unlisted,
        wait_for_host,
        ..Options::default()
    };
    with_stages(
        with_fair_rules(options, true),
        modes::of(mode).form().stages,
    )
}

/// What a form suggests for another game. The board stays if it suits that game.
pub fn switch_mode(old: Options, mode: Mode) -> Options {
    let checked = |options| {
        Settings::new(options, &Source::Random)
            .ok()
            .map(|settings| *settings)
    };
    let fresh = suggestion(mode, old);
    let same_board = Options {
        width: old.width,
        height: old.height,
        mines: old.mines,
        ..fresh
    };
    let share_boards = [old.mode, mode]
        .into_iter()
        .all(|mode| modes::of(mode).form().has_presets);
    checked(same_board)
        .filter(|_| share_boards)
        .or(checked(fresh))
        .unwrap_or(fresh)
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
                    ..party()
                },
                Mode::Coop,
            );
            assert_eq!(
                (coop.no_guess, switch_mode(coop, Mode::Versus).no_guess),
                (no_guess, no_guess)
            );
        }
        assert!(switch_mode(switch_mode(party(), Mode::Flags), Mode::Coop).no_guess);
    }
}
