//! Writes cells into the terminal's buffer, at any scale.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

use super::cell_look::CellLook;
use super::scale::Scale;
use super::viewport::Viewport;
use crate::theme::Theme;

const LEFT_HALF: char = '▌';
const UPPER_HALF: char = '▀';

/// Draws `faces`, which are those of the viewport's cells in reading order.
pub fn paint(faces: &[CellLook], viewport: &Viewport, theme: &Theme, buffer: &mut Buffer) {
    let scale = viewport.scale;
    let columns = viewport.span().0 as usize;
    let (width, height) = scale.inside();
    let background = theme.background();
    let surface_at = |index: usize| faces.get(index).map_or(background, |face| face.surface);
    let mut painter = CellPainter {
        scale,
        theme,
        buffer,
    };
    for (index, face) in faces.iter().enumerate() {
        let column = index % columns;
        let row = index / columns;
        let x = viewport.area.x + column as u16 * scale.width;
        let y = viewport.area.y + row as u16 * scale.height;
        painter.body(x, y, face);

        // Each cell draws the characters that it shares with its neighbours to the right and below.
        // The first column and row also draw those that they share with the edge.
        if theme.has_surfaces && width < scale.width {
            let right = if column + 1 < columns {
                surface_at(index + 1)
            } else {
                background
            };
            painter.split(x + width, y, LEFT_HALF, face.surface, right);
            if column == 0 {
                painter.split(x - 1, y, LEFT_HALF, background, face.surface);
            }
        }
        if theme.has_surfaces && height < scale.height {
            let below = surface_at(index + columns);
            for x in x..x + width {
                painter.split(x, y + height, UPPER_HALF, face.surface, below);
                if row == 0 {
                    painter.split(x, y - 1, UPPER_HALF, background, face.surface);
                }
            }
        }

        // At the smallest scale a mark covers the shared character, so marks come last.
        painter.marks(x, y, face);
    }
}

/// Draws the parts of a cell. `x` and `y` are positions on the screen.
struct CellPainter<'a> {
    scale: Scale,
    theme: &'a Theme,
    buffer: &'a mut Buffer,
}

impl CellPainter<'_> {
    fn put(&mut self, x: u16, y: u16, glyph: char, style: Style) {
        if let Some(target) = self.buffer.cell_mut((x, y)) {
            target.set_char(glyph).set_style(style);
        }
    }

    /// The style of the space around a cell's glyph.
    fn blank_style(&self, face: &CellLook) -> Style {
        if self.theme.has_surfaces {
            Style::new().bg(face.surface)
        } else {
            face.style.remove_modifier(Modifier::UNDERLINED)
        }
    }

    /// Draws the characters that a cell has to itself, from its top left corner.
    fn body(&mut self, x: u16, y: u16, face: &CellLook) {
        let (width, height) = self.scale.inside();
        let middle = self.scale.middle();
        let blank = self.blank_style(face);
        // Without background colours, a large hidden cell is filled with its glyph so that it
        // stands out.
        let is_filled = !self.theme.has_surfaces
            && self.scale.width > 3
            && face.glyph == self.theme.glyphs.hidden;
        for dy in 0..height {
            for dx in 0..width {
                let is_at_side = dx == 0 || dx + 1 == width;
                let (glyph, style) = if (dx, dy) == middle {
                    (face.glyph, blank.patch(face.style))
                } else if is_filled && !is_at_side {
                    (face.glyph, blank)
                } else {
                    (' ', blank)
                };
                self.put(x + dx, y + dy, glyph, style);
            }
        }
    }

    /// Draws a character that two cells share. `half_block` covers the half that has the colour
    /// `first`.
    fn split(&mut self, x: u16, y: u16, half_block: char, first: Color, second: Color) {
        if self.theme.has_blocks && first != second {
            self.put(x, y, half_block, Style::new().fg(first).bg(second));
        } else {
            self.put(x, y, ' ', Style::new().bg(first));
        }
    }

    /// Draws the marks beside the glyph of the cell whose top left corner is given.
    fn marks(&mut self, x: u16, y: u16, face: &CellLook) {
        let Some(([left, right], style)) = face.marks else {
            return;
        };
        let style = self.blank_style(face).patch(style);
        let (glyph_x, glyph_y) = self.scale.middle();
        if glyph_x > 0 {
            self.put(x + glyph_x - 1, y + glyph_y, left, style);
        }
        self.put(x + glyph_x + 1, y + glyph_y, right, style);
    }
}
