//! Encodes cells as ANSI escape sequences, in as few bytes as possible.
//!
//! ratatui's own backend forgets the terminal's state between frames, and sets both colours
//! whenever one changes. A move changes only a few cells, so that overhead would be a third of what
//! a visitor is sent.

use std::io::Write;

use ratatui::buffer::{Cell, CellWidth};
use ratatui::style::{Color, Modifier};

/// The code for each modifier in an SGR ("select graphic rendition") sequence, which sets the
/// style.
const MODIFIER_CODES: [(Modifier, u8); 5] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
];
/// The named colours in the order of their codes: eight plain ones, and then eight bright ones.
pub const NAMED_COLOURS: [Color; 16] = {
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

/// The first SGR code for the colours of the foreground, and for those of the background.
const FOREGROUND: usize = 30;
const BACKGROUND: usize = 40;
/// What is added to one of those codes for an indexed or RGB colour, the default colour, and the
/// first bright colour.
const EXTENDED_OFFSET: usize = 8;
const DEFAULT_OFFSET: usize = 9;
const BRIGHT_OFFSET: usize = 60;

/// Tracks a terminal's cursor and style, so that only what differs has to be sent. The default
/// value matches a terminal whose style has just been reset.
#[derive(Default)]
pub struct AnsiEncoder {
    /// `None` if the position is unknown.
    cursor: Option<(u16, u16)>,
    fg: Color,
    bg: Color,
    modifier: Modifier,
}

impl AnsiEncoder {
    /// Appends to `out` the bytes that draw `cell` in column `x` of row `y`.
    pub fn draw(&mut self, x: u16, y: u16, cell: &Cell, out: &mut Vec<u8>) {
        self.move_cursor(x, y, out);
        self.set_style(cell, out);
        out.extend(cell.symbol().bytes());
        // Terminals disagree on the width of some wide characters, so after one of those the
        // cursor's position is unknown.
        self.cursor = (cell.cell_width() == 1).then_some((x + 1, y));
    }

    fn move_cursor(&self, x: u16, y: u16, out: &mut Vec<u8>) {
        match self.cursor {
            Some(cursor) if cursor == (x, y) => {}
            Some((column, row)) if row == y && column < x => {
                _ = write!(out, "\x1b[{}C", x - column);
            }
            _ => _ = write!(out, "\x1b[{};{}H", y + 1, x + 1),
        }
    }

    /// Writes at most one SGR sequence, with only the parameters that have to change.
    fn set_style(&mut self, cell: &Cell, out: &mut Vec<u8>) {
        let start = out.len();
        // A modifier is turned off by resetting the whole style.
        if !cell.modifier.contains(self.modifier) {
            out.extend(b";0");
            *self = Self::default();
        }
        let added = cell.modifier - self.modifier;
        for (modifier, code) in MODIFIER_CODES {
            if added.contains(modifier) {
                _ = write!(out, ";{code}");
            }
        }
        self.modifier = cell.modifier;
        if cell.fg != self.fg && !is_blank(cell) {
            write_colour(cell.fg, FOREGROUND, out);
            self.fg = cell.fg;
        }
        if cell.bg != self.bg {
            write_colour(cell.bg, BACKGROUND, out);
            self.bg = cell.bg;
        }
        // Each parameter was written with a semicolon before it. The first semicolon is replaced
        // by the start of the sequence.
        if out.len() > start {
            out.splice(start..=start, *b"\x1b[");
            out.push(b'm');
        }
    }
}

/// Whether a cell shows only its background, so that its foreground colour does not matter.
pub fn is_blank(cell: &Cell) -> bool {
    cell.symbol() == " " && cell.modifier.is_empty()
}

/// Writes the SGR parameters for a colour. `base` is [`FOREGROUND`] or [`BACKGROUND`].
fn write_colour(colour: Color, base: usize, out: &mut Vec<u8>) {
    let extended = base + EXTENDED_OFFSET;
    _ = match colour {
        Color::Rgb(red, green, blue) => write!(out, ";{extended};2;{red};{green};{blue}"),
        Color::Indexed(index) => write!(out, ";{extended};5;{index}"),
        _ => {
            let offset = match NAMED_COLOURS.iter().position(|&named| named == colour) {
                Some(plain @ 0..8) => plain,
                Some(bright) => BRIGHT_OFFSET + bright - 8,
                None => DEFAULT_OFFSET,
            };
            write!(out, ";{}", base + offset)
        }
    };
}
