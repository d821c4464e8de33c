//! A faint minefield behind the home screen and its menus.

use ratatui::buffer::Buffer;

use crate::theme::Theme;

const CELL_WIDTH: u16 = 5;
const CELL_HEIGHT: u16 = 2;

/// Hashes a cell's coordinates, so that one cell in 16 is a mine and every window shows the same
/// field.
fn is_mine(x: i32, y: i32) -> bool {
    let mixed = (x.wrapping_mul(73_856_093) ^ y.wrapping_mul(19_349_663)).cast_unsigned();
    mixed.wrapping_mul(0x9e37_79b1) >> 28 == 0
}

pub fn backdrop(theme: &Theme, buffer: &mut Buffer) {
    if !theme.has_surfaces {
        return;
    }
    for position in buffer.area.positions() {
        let x = i32::from(position.x / CELL_WIDTH);
        let y = i32::from(position.y / CELL_HEIGHT);
        let cell = &mut buffer[position];
        if (x + y) % 2 == 0 {
            cell.set_bg(theme.open_surface(false));
        }
        if position.x % CELL_WIDTH == CELL_WIDTH / 2 && position.y % CELL_HEIGHT == 0 {
            cell.set_char(glyph(x, y, theme)).set_style(theme.faint());
        }
    }
}

/// A flag for a mine, and otherwise the number of neighbouring mines.
fn glyph(x: i32, y: i32, theme: &Theme) -> char {
    if is_mine(x, y) {
        return theme.glyphs.flag;
    }
    let mut mines = 0;
    for dy in -1..=1 {
        for dx in -1..=1 {
            mines += u8::from(is_mine(x + dx, y + dy));
        }
    }
    if mines == 0 {
        ' '
    } else {
        char::from(b'0' + mines)
    }
}
