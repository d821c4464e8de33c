//! Finds the cells that have changed from one frame to the next.
//!
//! ratatui's own comparison needs two whole buffers for each visitor. Those have left the
//! processor's cache by the next frame, which would cost half of a gateway's CPU time. Here all
//! visitors paint on the same few buffers, and each visitor keeps only a hash of each cell, its
//! fingerprint.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::Color;
use sweepers_tui::Damage;

use super::ansi::{NAMED_COLOURS, is_blank};

/// Stands in for the fingerprint of a cell that the wide character to its left covers.
const COVERED: u64 = 0;
/// An odd number whose bits are well spread.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The buffers that all visitors paint on. It grows to one for each thread that paints at the same
/// time.
#[derive(Clone, Default)]
pub struct BufferPool(Arc<Mutex<Vec<Buffer>>>);

impl BufferPool {
    /// Calls `paint` with a buffer of this size. The buffer still holds another visitor's frame, so
    /// `paint` must overwrite every cell that it reads.
    pub fn with_buffer<T>(&self, area: Rect, paint: impl FnOnce(&mut Buffer) -> T) -> T {
        let mut buffer = self.0.lock().pop().unwrap_or_default();
        buffer.resize(area);
        let painted = paint(&mut buffer);
        self.0.lock().push(buffer);
        painted
    }
}

/// The column, row and content of a cell that has changed.
type Change<'a> = (u16, u16, &'a Cell);

/// Remembers what one terminal shows.
#[derive(Default)]
pub struct FrameDiffer {
    pub area: Rect,
    fingerprints: Vec<u64>,
}

impl FrameDiffer {
    /// For a terminal that has just been cleared.
    pub fn blank(area: Rect) -> Self {
        Self {
            area,
            fingerprints: vec![fingerprint(&Cell::EMPTY); area.area() as usize],
        }
    }

    /// Returns the cells that must be sent for the terminal to show `frame`, and assumes that they
    /// are sent. `frame` must have the size of `self.area`. Only the cells in `damage` are compared.
    pub fn update<'a>(&mut self, frame: &'a Buffer, damage: &Damage) -> Vec<Change<'a>> {
        let mut changes = Vec::new();
        for run in damage.index_ranges() {
            self.update_run(frame, run, &mut changes);
        }
        changes
    }

    fn update_run<'a>(
        &mut self,
        frame: &'a Buffer,
        run: Range<usize>,
        changes: &mut Vec<Change<'a>>,
    ) {
        let mut index = run.start;
        while index < run.end {
            let cell = &frame.content[index];
            let new = fingerprint(cell);
            // Measuring a cell is slow, so it is done only where the cell may be a wide one.
            let mut width = 1;
            if self.fingerprints[index] != new {
                self.fingerprints[index] = new;
                let (x, y) = frame.pos_of(index);
                changes.push((x, y, cell));
                width = usize::from(cell.cell_width()).max(1);
                for covered in self.fingerprints.iter_mut().skip(index + 1).take(width - 1) {
                    *covered = COVERED;
                }
            } else if self.fingerprints.get(index + 1) == Some(&COVERED) {
                width = usize::from(cell.cell_width()).max(1);
            }
            index += width;
        }
    }
}

/// Hashes everything that is visible of a cell. The result is never [`COVERED`].
fn fingerprint(cell: &Cell) -> u64 {
    let foreground = if is_blank(cell) {
        0
    } else {
        colour_bits(cell.fg)
    };
    let background = colour_bits(cell.bg);
    // Each colour takes 26 bits, and the modifiers take the lowest 10.
    let style = foreground << 36 | background << 10 | u64::from(cell.modifier.bits());
    let mut hash = style.wrapping_mul(HASH_MULTIPLIER);
    for byte in cell.symbol().bytes() {
        hash = (hash.rotate_left(29) ^ u64::from(byte)).wrapping_mul(HASH_MULTIPLIER);
    }
    hash.max(COVERED + 1)
}

/// Gives each colour a different number of at most 26 bits.
fn colour_bits(colour: Color) -> u64 {
    match colour {
        Color::Rgb(red, green, blue) => u32::from_be_bytes([1, red, green, blue]).into(),
        Color::Indexed(index) => u32::from_be_bytes([2, 0, 0, index]).into(),
        _ => {
            let position = NAMED_COLOURS.iter().position(|&named| named == colour);
            position.unwrap_or(NAMED_COLOURS.len()) as u64
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use ratatui::style::{Modifier, Style};

    use super::*;
    use crate::output::ansi::AnsiEncoder;

    #[test]
    fn a_terminal_that_gets_the_changes_shows_the_frame() {
        let area = Rect::new(0, 0, 8, 2);
        let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(1);
        let mut differ = FrameDiffer::blank(area);
        let mut encoder = AnsiEncoder::default();
        let mut terminal = vt100::Parser::default();
        let colours = [
            (Color::Reset, vt100::Color::Default),
            (Color::Green, vt100::Color::Idx(2)),
            (Color::White, vt100::Color::Idx(15)),
            (Color::Indexed(200), vt100::Color::Idx(200)),
            (Color::Rgb(1, 2, 3), vt100::Color::Rgb(1, 2, 3)),
        ];
        for _ in 0..2_000 {
            let mut frame = Buffer::empty(area);
            let mut expected = Vec::new();
            for (x, y) in [(0, 0), (2, 0), (5, 0), (rng.random_range(0..6), 1)] {
                let text = *["a", "■", "語"].choose(&mut rng).unwrap();
                let (fg, expected_fg) = *colours.choose(&mut rng).unwrap();
                let (bg, expected_bg) = *colours.choose(&mut rng).unwrap();
                let modifier = *[Modifier::empty(), Modifier::BOLD, Modifier::REVERSED]
                    .choose(&mut rng)
                    .unwrap();
                let style = Style::new().fg(fg).bg(bg).add_modifier(modifier);
                frame.set_string(x, y, text, style);
                expected.push((x, y, text, expected_fg, expected_bg, modifier));
            }

            let mut bytes = Vec::new();
            for (x, y, cell) in differ.update(&frame, &Damage::whole(area)) {
                encoder.draw(x, y, cell, &mut bytes);
            }
            terminal.process(&bytes);

            for (x, y, text, fg, bg, modifier) in expected {
                let seen = terminal.screen().cell(y, x).unwrap();
                assert_eq!(seen.contents(), text);
                assert_eq!(seen.fgcolor(), fg);
                assert_eq!(seen.bgcolor(), bg);
                assert_eq!(seen.bold(), modifier == Modifier::BOLD);
                assert_eq!(seen.inverse(), modifier == Modifier::REVERSED);
            }
            let contents = terminal.screen().contents();
            let visible = contents.chars().filter(|symbol| !symbol.is_whitespace());
            assert_eq!(visible.count(), 4);
            assert!(differ.update(&frame, &Damage::whole(area)).is_empty());
        }
    }
}
