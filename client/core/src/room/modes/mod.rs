//! How each mode is presented. The rules themselves are in `sweepers-game`.

mod coop;
mod flags;
mod race;
mod versus;

use sweepers_api::{View, pb};
use sweepers_game::Mode;

use crate::room::situation;

/// All that the screen and line mode do differently for one mode.
pub trait Presentation: Sync {
    /// A few words on the game, beside its name.
    fn tagline(&self) -> &'static str;

    /// What the form for a new room offers in this mode.
    fn form(&self) -> FormDefaults;

    /// How the game is played and won, for the help.
    fn rules(&self, settings: &pb::Settings) -> Vec<String>;

    /// Sentences on those rules of a room that differ from one room of this mode to the next.
    fn explain(&self, _settings: &pb::Settings) -> Vec<String> {
        Vec::new()
    }

    /// Whether open cells are marked with who opened them.
    fn cell_ownership(&self, view: &View) -> CellOwnership;

    /// The headings of the two columns in the table of results, of which the first ranks the
    /// players. `None` if the mode has no such table.
    fn result_headings(&self, view: &View) -> Option<[&'static str; 2]>;

    /// A player's entries under those headings.
    fn results(&self, _view: &View, result: &pb::PlayerResult) -> [String; 2] {
        [result.score.to_string(), result.wins.to_string()]
    }

    /// What the scoreboard says of a player.
    fn standing(&self, view: &View, player: &pb::Player) -> String {
        situation::points(view, player).to_string()
    }

    /// How full a player's bar is, from 0 to 1. `best` is the leader's points.
    fn share(&self, view: &View, player: &pb::Player, best: u64) -> f64 {
        situation::points(view, player) as f64 / best.max(1) as f64
    }

    /// Words beside a player's name. The first is shown even if the name must be cut for it.
    fn badges<'a>(&self, _player: &'a pb::Player) -> Vec<&'a str> {
        Vec::new()
    }

    /// The safe cells still hidden on the board that the viewer sees.
    fn safe_left(&self, view: &View) -> u32 {
        view.progress().safe_left
    }

    /// A sentence on the viewer's state that the board does not show, such as whose turn it is.
    fn status(&self, _view: &View, _now: u64) -> Option<String> {
        None
    }
}

/// What the form for a new room offers for a mode, apart from the settings that [`Mode::has`]
/// lists.
pub struct FormDefaults {
    /// Whether the preset boards, such as beginner and expert, suit the mode.
    pub has_presets: bool,
    /// Whether the player can choose between no-guess boards and ordinary ones.
    pub offers_no_guess: bool,
}

/// Who is shown as the owner of the open cells.
#[derive(Clone, Copy, PartialEq)]
pub enum CellOwnership {
    /// The viewer owns them all, because nobody else plays on this board.
    AllMine,
    /// Nobody does, because it does not matter who opened a cell.
    Nobodys,
    /// Each cell belongs to the player who opened it.
    Openers,
}

/// The presentation of a mode.
pub fn of(mode: Mode) -> &'static dyn Presentation {
    match mode {
        Mode::Versus => &versus::Versus,
        Mode::Coop => &coop::Coop,
        Mode::Race => &race::Race,
        Mode::Flags => &flags::Flags,
    }
}

/// The presentation of the game in `view`, or the default mode's if `view` names no known mode.
pub fn current(view: &View) -> &'static dyn Presentation {
    of(view.mode().unwrap_or_default())
}
