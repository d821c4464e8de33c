//! The rules of a room that is yet to be made, and those that the client suggests.

use sweepers_api::pb;
use sweepers_game::{Mode, Options, Preset, Settings, Source};

use crate::modes;

/// Checked rules, and where the boards come from.
#[derive(Clone)]
pub struct RoomPlan {
    pub options: Options,
    pub source: Source,
}

impl RoomPlan {
    pub fn random(options: Options) -> Self {
        Self { options, source: Source::Random }
    }

    /// A request for a room with these rules. An empty `room` gets a made-up name.
    pub fn request(&self, room: &str) -> pb::CreateRoomRequest {
        let (layout, seed) = match &self.source {
            Source::Seed(seed) => (Vec::new(), Some(*seed)),
            Source::Layout(layout) => (layout.to_rows(), None),
            _ => (Vec::new(), None),
        };
        pb::CreateRoomRequest { room: room.to_owned(), settings: Some(self.options.into()), layout, seed }
    }
}

/// What a form suggests for playing with others.
pub fn party() -> Options {
    suggestion(Mode::default(), Options { wait_for_host: true, ..Options::default() })
        .on(Preset::INTERMEDIATE)
}

/// What a form suggests for a mode, with the choices in `old` that mean the same in every mode.
fn suggestion(mode: Mode, old: Options) -> Options {
    let (Options { no_flood, no_chord, unlisted, wait_for_host, .. }, form) = (old, modes::of(mode).form());
    let (stages, no_guess) = (form.stages, form.no_guess == Some(true));
    Options { mode, stages, no_guess, no_flood, no_chord, unlisted, wait_for_host, ..Options::default() }
}

/// What a form suggests for another game. The board stays if it suits that game.
pub fn switch_mode(old: Options, mode: Mode) -> Options {
    let checked = |options| Settings::new(options, &Source::Random).ok().map(|settings| *settings);
    let fresh = suggestion(mode, old);
    let same_board = Options { width: old.width, height: old.height, mines: old.mines, ..fresh };
    let share_boards = [old.mode, mode].into_iter().all(|mode| modes::of(mode).form().has_presets);
    checked(same_board).filter(|_| share_boards).or(checked(fresh)).unwrap_or(fresh)
}
