//! Mine layouts and room options that many tests play on. In a layout, `*` is a mine.

use sweepers_game::{Mode, Options, Preset};

/// A layout whose numbers are as follows. Opening (0, 0) opens nine cells.
///
/// ```text
/// 0 0 1 * 1
/// 0 0 1 1 1
/// 1 1 1 1 1
/// * 1 1 * 1
/// ```
pub const SMALL: &[&str] = &["...*.", ".....", ".....", "*..*."];

/// A layout with mines on every odd row, so that each move opens exactly one cell.
pub fn striped_layout(width: usize, height: usize) -> Vec<String> {
    (0..height)
        .map(|y| if y % 2 == 1 { "*" } else { "." }.repeat(width))
        .collect()
}

/// A square layout whose only mine is at (0, 0), so that one move opens the whole board.
pub fn one_mine_layout(side: usize) -> Vec<String> {
    let mut layout = vec![".".repeat(side); side];
    layout[0].replace_range(..1, "*");
    layout
}

/// The default options, in co-op mode.
pub fn coop() -> Options {
    Options {
        mode: Mode::Coop,
        ..Options::default()
    }
}

/// A co-op board that `PlayerExt::solve` can always clear.
pub fn no_guess_coop(preset: Preset) -> Options {
    let options = Options {
        no_guess: true,
        starting_area: true,
        ..coop()
    };
    options.on(preset)
}

/// A co-op board with more lives than mines. It cannot be lost, and its times are still ranked.
pub fn unlosable_coop() -> Options {
    let options = Options {
        lives: 999,
        ..coop()
    };
    options.on(Preset::ARENA)
}

/// The high score table for one player on [`unlosable_coop`].
pub const UNLOSABLE_TABLE: &str = "solo-arena-999-lives";
