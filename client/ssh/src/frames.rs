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

use crate::pen::NAMED;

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
        Self {
            area,
            fingerprints: vec![fingerprint(&Cell::EMPTY); area.area() as usize],
        }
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
                self.fingerprints
                    .iter_mut()
                    .skip(at + 1)
                    .take(width - 1)
                    .for_each(|half| *half = COVERED);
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
        named => NAMED
            .iter()
            .position(|&it| it == named)
            .unwrap_or(NAMED.len()) as u32,
    };
    let is_blank = cell.symbol() == " " && cell.modifier.is_empty();
    let style = u64::from(if is_blank { 0 } else { colour(cell.fg) }) << 36
        | u64::from(colour(cell.bg)) << 10
        | u64::from(cell.modifier.bits());
    let add = |sum: u64, byte| (sum.rotate_left(29) ^ u64::from(byte)).wrapping_mul(MIX);
    cell.symbol()
        .bytes()
        .fold(style.wrapping_mul(MIX), add)
        .max(COVERED + 1)
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use ratatui::style::{Modifier, Style};

    use super::*;
    use crate::pen::Pen;

    #[test]
    fn a_terminal_that_gets_the_changes_shows_the_frame() {
        let (area, mut dice) = (
            Rect::new(0, 0, 8, 2),
            rand_chacha::ChaCha8Rng::seed_from_u64(1),
        );
        let (mut shown, mut pen, mut terminal) =
            (Shown::blank(area), Pen::default(), vt100::Parser::default());
        let colours = [
            (Color::Reset, vt100::Color::Default),
            (Color::Green, vt100::Color::Idx(2)),
            (Color::White, vt100::Color::Idx(15)),
            (Color::Indexed(200), vt100::Color::Idx(200)),
            (Color::Rgb(1, 2, 3), vt100::Color::Rgb(1, 2, 3)),
        ];
        for _ in 0..2_000 {
            let (mut frame, mut bytes, mut expected) =
                (Buffer::empty(area), Vec::new(), Vec::new());
            for (x, y) in [(0, 0), (2, 0), (5, 0), (dice.random_range(0..6), 1)] {
                let text = *["a", "■", "語"].choose(&mut dice).unwrap();
                let [fg, bg] = [(); 2].map(|()| *colours.choose(&mut dice).unwrap());
                let modifier = *[Modifier::empty(), Modifier::BOLD, Modifier::REVERSED]
                    .choose(&mut dice)
                    .unwrap();
                frame.set_string(
                    x,
                    y,
                    text,
                    Style::new().fg(fg.0).bg(bg.0).add_modifier(modifier),
                );
                expected.push((
                    x,
                    y,
                    (
                        text,
                        fg.1,
                        bg.1,
                        modifier == Modifier::BOLD,
                        modifier == Modifier::REVERSED,
                    ),
                ));
            }
            shown
                .update(&frame)
                .into_iter()
                .for_each(|change| pen.draw(change, &mut bytes));
            terminal.process(&bytes);
            for (x, y, look) in expected {
                let seen = terminal.screen().cell(y, x).unwrap();
                assert_eq!(
                    (
                        seen.contents(),
                        seen.fgcolor(),
                        seen.bgcolor(),
                        seen.bold(),
                        seen.inverse()
                    ),
                    look
                );
            }
            assert_eq!(
                terminal
                    .screen()
                    .contents()
                    .chars()
                    .filter(|it| !it.is_whitespace())
                    .count(),
                4
            );
            assert!(shown.update(&frame).is_empty());
        }
    }
}
