//! A faint minefield behind the home screen and its menus.

use ratatui::buffer::Buffer;

use crate::theme::Theme;

const CELL_WIDTH: u16 = 5;
const CELL_HEIGHT: u16 = 2;

/// The same scatter in every window.
fn is_mine(x: i32, y: i32) -> bool {
    let mixed = (x.wrapping_mul(73_856_093) ^ y.wrapping_mul(19_349_663)).cast_unsigned();
    mixed.wrapping_mul(0x9e37_79b1) >> 28 == 0
}

pub fn backdrop(theme: &Theme, buffer: &mut Buffer) {
    if !theme.has_surfaces {
        return;
    }
    for at in buffer.area.positions() {
        let (x, y) = (i32::from(at.x / CELL_WIDTH), i32::from(at.y / CELL_HEIGHT));
        let cell = &mut buffer[at];
        if (x + y) % 2 == 0 {
            cell.set_bg(theme.floor(false));
        }
        if (at.x % CELL_WIDTH, at.y % CELL_HEIGHT) == (CELL_WIDTH / 2, 0) {
            let near = (0..9)
                .filter(|n| is_mine(x + n % 3 - 1, y + n / 3 - 1))
                .count() as u32;
            let digit = char::from_digit(near, 10)
                .filter(|_| near > 0)
                .unwrap_or(' ');
            cell.set_char(if is_mine(x, y) {
                theme.glyphs.flag
            } else {
                digit
            })
            .set_style(theme.faint());
        }
    }
}
