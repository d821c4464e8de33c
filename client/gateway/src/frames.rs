//! What has changed from one frame to the next.
//!
//! ratatui's own comparison takes two whole buffers for each visitor. Those are out of the cache by
//! the next frame, and were half of a gateway's CPU. Here all visitors paint on the same few
//! buffers, and each keeps only a fingerprint of each cell.

use std::sync::Arc;

use parking_lot::Mutex;
use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::Color;

/// In place of a fingerprint: the right half of a wide character, or nothing known.
const COVERED: u64 = 0;
/// Odd, with its bits well spread.
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

/// As many buffers as there have been threads painting at once.
#[derive(Clone, Default)]
pub struct Canvases(Arc<Mutex<Vec<Buffer>>>);

impl Canvases {
    /// The buffer still holds somebody else's frame, which `paint` must cover.
    pub fn lend<T>(&self, area: Rect, paint: impl FnOnce(&mut Buffer) -> T) -> T {
        let mut canvas = self.0.lock().pop().unwrap_or_default();
        canvas.resize(area);
        let painted = paint(&mut canvas);
        self.0.lock().push(canvas);
        painted
    }
}

/// What a terminal shows.
#[derive(Default)]
pub struct Shown {
    pub area: Rect,
    fingerprints: Vec<u64>,
}

impl Shown {
    pub fn blank(area: Rect) -> Self {
        Self { area, fingerprints: vec![fingerprint(&Cell::EMPTY); area.area() as usize] }
    }

    /// The cells that must be sent for it to show `frame`, which is of its size.
    pub fn update<'a>(&mut self, frame: &'a Buffer) -> Vec<(u16, u16, &'a Cell)> {
        let (mut changes, mut at) = (Vec::new(), 0);
        while let Some(cell) = frame.content.get(at) {
            let (new, mut width) = (fingerprint(cell), 1);
            if std::mem::replace(&mut self.fingerprints[at], new) != new {
                let (x, y) = frame.pos_of(at);
                changes.push((x, y, cell));
                width = usize::from(cell.cell_width()).max(1);
                self.fingerprints.iter_mut().skip(at + 1).take(width - 1).for_each(|half| *half = COVERED);
            } else if self.fingerprints.get(at + 1) == Some(&COVERED) {
                width = usize::from(cell.cell_width()).max(1);
            }
            at += width;
        }
        changes
    }
}

fn fingerprint(cell: &Cell) -> u64 {
    let colour = |colour| match colour {
        Color::Rgb(red, green, blue) => u32::from_be_bytes([1, red, green, blue]),
        Color::Indexed(index) => u32::from_be_bytes([2, 0, 0, index]),
        named => NAMED.iter().position(|&it| it == named).unwrap_or(NAMED.len()) as u32,
    };
    let style =
        u64::from(colour(cell.fg)) << 36 | u64::from(colour(cell.bg)) << 10 | u64::from(cell.modifier.bits());
    let add = |sum: u64, byte| (sum.rotate_left(29) ^ u64::from(byte)).wrapping_mul(MIX);
    cell.symbol().bytes().fold(style.wrapping_mul(MIX), add).max(COVERED + 1)
}

/// All but one.
const NAMED: [Color; 16] = {
    use Color::*;
    [
        Reset,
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
    ]
};

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use ratatui::backend::{Backend, CrosstermBackend};
    use ratatui::style::Style;

    use super::*;

    #[test]
    fn a_terminal_that_gets_the_changes_shows_the_frame() {
        let (area, mut dice) = (Rect::new(0, 0, 8, 1), rand_chacha::ChaCha8Rng::seed_from_u64(1));
        let (mut shown, mut terminal) = (Shown::blank(area), vt100::Parser::default());
        for _ in 0..2_000 {
            let text = String::from_iter((0..4).map(|_| *["a", "■", "語"].choose(&mut dice).unwrap()));
            let (mut frame, mut bytes, colour) = (Buffer::empty(area), Vec::new(), dice.random_range(20..22));
            frame.set_string(0, 0, &text, Style::new().fg(Color::Indexed(colour)));
            CrosstermBackend::new(&mut bytes).draw(shown.update(&frame).into_iter()).unwrap();
            terminal.process(&bytes);
            assert_eq!(terminal.screen().contents().trim_end(), text);
            assert!(shown.update(&frame).is_empty());
            frame[(0, 0)].fg = Color::White;
            assert_eq!(Shown { area, fingerprints: shown.fingerprints.clone() }.update(&frame).len(), 1);
        }
    }
}
