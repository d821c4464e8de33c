//! Cells as escape sequences, in few bytes.
//!
//! ratatui's backend starts and ends each frame from nothing, and sets both colours whenever one
//! changes. A move changes a few cells, so that was a third of what a visitor was sent.

use std::io::Write;

use ratatui::buffer::{Cell, CellWidth};
use ratatui::style::{Color, Modifier};

const MODIFIERS: [(Modifier, u8); 5] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
];
/// In the order of their codes: eight plain ones, and eight bright ones.
pub const NAMED: [Color; 16] = {
    use Color::*;
    [
        Black,
        Red,
        Green,
        Yellow,
        Blue,
        Magenta,
        Cyan,
        Gray,
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        White,
    ]
};

/// The state that a terminal was left in. A new one is that after a reset.
#[derive(Default)]
pub struct Pen {
    at: Option<(u16, u16)>,
    fg: Color,
    bg: Color,
    modifier: Modifier,
}

impl Pen {
    pub fn draw(&mut self, (x, y, cell): (u16, u16, &Cell), to: &mut Vec<u8>) {
        match self.at {
            Some(at) if at == (x, y) => {}
            Some((from, row)) if row == y && from < x => _ = write!(to, "\x1b[{}C", x - from),
            _ => _ = write!(to, "\x1b[{};{}H", y + 1, x + 1),
        }
        let start = to.len();
        if !cell.modifier.contains(self.modifier) {
            to.extend(b";0");
            *self = Self::default();
        }
        for (_, code) in MODIFIERS
            .into_iter()
            .filter(|&(it, _)| (cell.modifier - self.modifier).contains(it))
        {
            _ = write!(to, ";{code}");
        }
        self.modifier = cell.modifier;
        if cell.fg != self.fg && (cell.symbol() != " " || !cell.modifier.is_empty()) {
            self.fg = write_colour(cell.fg, 30, to);
        }
        if cell.bg != self.bg {
            self.bg = write_colour(cell.bg, 40, to);
        }
        if to.len() > start {
            to.splice(start..=start, *b"\x1b[");
            to.push(b'm');
        }
        to.extend(cell.symbol().bytes());
        // Terminals disagree on the width of some wide characters.
        self.at = (cell.cell_width() == 1).then_some((x + 1, y));
    }
}

/// `base` is 30 for the foreground, and 40 for the background.
fn write_colour(colour: Color, base: usize, to: &mut Vec<u8>) -> Color {
    _ = match (colour, NAMED.iter().position(|&named| named == colour)) {
        (Color::Rgb(red, green, blue), _) => write!(to, ";{};2;{red};{green};{blue}", base + 8),
        (Color::Indexed(index), _) => write!(to, ";{};5;{index}", base + 8),
        (_, Some(place)) => write!(to, ";{}", base + place / 8 * 60 + place % 8),
        (_, None) => write!(to, ";{}", base + 9),
    };
    colour
}
