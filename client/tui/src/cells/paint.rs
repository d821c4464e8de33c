//! Writes cells into the terminal's buffer, at any scale.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};

use super::cell_look::CellLook;
use super::scale::Scale;
use super::viewport::Viewport;
use crate::scene::Scene;
use crate::theme::Theme;

/// Draws `faces`, which are those of the viewport's cells in reading order.
pub fn paint(faces: &[CellLook], viewport: &Viewport, theme: &Theme, buffer: &mut Buffer) {
    let columns = viewport.span().0.max(1) as usize;
    for (row, (_, area)) in faces.chunks(columns).zip(viewport.rows()) {
        paint_row(row, viewport.scale, theme, area, buffer);
    }
}

/// Adds each row of the viewport's cells to `scene` as a part of its own. `face_at` gets a cell's
/// column and row.
pub fn add_cells(face_at: impl Fn(u32, u32) -> CellLook, viewport: &Viewport, scene: &mut Scene) {
    let left = viewport.origin.0;
    let columns = left..left + viewport.span().0;
    for (y, area) in viewport.rows() {
        let faces = Vec::from_iter(columns.clone().map(|x| face_at(x, y)));
        let content = (faces, viewport.scale);
        scene.add(area, content, |(faces, scale), theme, area, buffer| {
            paint_row(faces, *scale, theme, area, buffer);
        });
    }
}

fn paint_row(faces: &[CellLook], scale: Scale, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let mut painter = CellPainter {
        scale,
        theme,
        buffer,
    };
    for (column, face) in (0..).zip(faces) {
        let x = area.x + column * scale.width;
        painter.body(x, area.y, face);
        if theme.has_surfaces {
            painter.spacers(x, area.y, face);
        }
        painter.beside_glyph(x, area.y, face);
    }
}

/// Draws a line along the right side, the bottom or both of the cell that was painted at `corner`.
/// It never covers the cell's glyph or marks.
pub fn paint_border(
    corner: Position,
    (has_right, has_bottom): (bool, bool),
    scale: Scale,
    theme: &Theme,
    buffer: &mut Buffer,
) {
    let area = Rect::new(corner.x, corner.y, scale.width, scale.height);
    let colour = theme.border();
    for position in area.intersection(buffer.area).positions() {
        let is_right = has_right && position.x + 1 == area.right();
        let is_bottom = has_bottom && position.y + 1 == area.bottom();
        let target = &mut buffer[position];
        let is_blank = target.symbol() == " ";
        let is_gap = SPACERS.iter().any(|&it| target.symbol().starts_with(it));
        if is_gap && (is_bottom || (is_right && scale.inside().0 < scale.width)) {
            // In a corner, a line along one side must not fill the gap on the other.
            let [right, bottom, _] = SPACERS;
            if is_right != is_bottom {
                target.set_char(if is_right { right } else { bottom });
            }
            target.set_bg(colour);
            continue;
        }
        if is_right && is_blank {
            target.set_char(theme.glyphs.right_edge).set_fg(colour);
        }
        if is_bottom {
            target.modifier.insert(Modifier::UNDERLINED);
            if is_blank {
                target.set_fg(colour);
            }
        }
    }
}

/// The part of a spacer that belongs to its cell: on the right, at the bottom, and in the corner.
const SPACERS: [char; 3] = ['▌', '▀', '▘'];

/// Draws the parts of a cell. `x` and `y` are the position of its top left corner on the screen.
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

    /// Draws the cell without its spacers.
    fn body(&mut self, x: u16, y: u16, face: &CellLook) {
        let (width, height) = self.scale.inside();
        let middle = self.scale.middle();
        let blank = self.blank_style(face);
        // Without background colours, a large hidden cell is filled with its glyph so that it
        // stands out.
        let is_filled =
            !self.theme.has_surfaces && width > 3 && face.glyph == self.theme.glyphs.hidden;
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

    fn spacers(&mut self, x: u16, y: u16, face: &CellLook) {
        let (width, height) = self.scale.inside();
        let [right, bottom, corner] = SPACERS;
        let has_gaps = self.theme.has_blocks && self.scale.has_gaps();
        let half_gap = Style::new().fg(face.surface).bg(self.theme.background());
        for dy in 0..self.scale.height {
            for dx in 0..self.scale.width {
                let glyph = match (dx == width, dy == height) {
                    (false, false) => continue,
                    (true, false) => right,
                    (false, true) => bottom,
                    (true, true) => corner,
                };
                if has_gaps {
                    self.put(x + dx, y + dy, glyph, half_gap);
                } else {
                    self.put(x + dx, y + dy, ' ', Style::new().bg(face.surface));
                }
            }
        }
    }

    /// Draws a percentage over the glyph if there is room for it, and otherwise the marks.
    fn beside_glyph(&mut self, x: u16, y: u16, face: &CellLook) {
        let (glyph_x, glyph_y) = self.scale.middle();
        let blank = self.blank_style(face);
        if let Some(percent) = face.percent
            && self.scale.fits_percentage()
        {
            let characters = format!("{percent:>2}%");
            for (dx, character) in (glyph_x - 1..).zip(characters.chars()) {
                self.put(x + dx, y + glyph_y, character, blank.patch(face.style));
            }
        } else if let Some(([left, right], style)) = face.marks {
            if glyph_x > 0 {
                self.put(x + glyph_x - 1, y + glyph_y, left, blank.patch(style));
            }
            self.put(x + glyph_x + 1, y + glyph_y, right, blank.patch(style));
        } else if face.percent.is_some() {
            // The shade that stands for the percentage fills the cell.
            let style = if self.theme.has_surfaces {
                blank.fg(self.theme.background())
            } else {
                blank
            };
            for dx in 0..self.scale.width {
                self.put(x + dx, y, face.glyph, style);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ratatui::style::Color;
    use sweepers_game::Size;

    use super::*;
    use crate::theme::{ColourDepth, ThemeName};

    #[test]
    fn at_every_scale_whatever_is_painted_as_a_cell_clicks_as_that_cell() {
        let size = Size::new(3, 3).unwrap();
        let colour_of = |(x, y): (u32, u32)| Color::Rgb(x as u8, y as u8, 0);
        for (scale, ascii) in Scale::ALL
            .into_iter()
            .flat_map(|it| [(it, false), (it, true)])
        {
            let theme = Theme::new(ThemeName::Dark, ascii, ColourDepth::TrueColour);
            let (width, height) = scale.framed(size.into());
            let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
            let mut viewport = Viewport::default();
            viewport.place(scale.inside_edge(buffer.area), scale, size, (0, 0));
            let face = |cell| CellLook {
                surface: colour_of(cell),
                ..CellLook::flat('1', Style::new(), false, &theme)
            };
            let faces: Vec<_> = viewport.cells().map(face).collect();
            paint(&faces, &viewport, &theme, &mut buffer);

            for position in buffer.area.positions() {
                let colours = [buffer[position].fg, buffer[position].bg];
                let is_painted = |&cell: &(u32, u32)| colours.contains(&colour_of(cell));
                let painted: Vec<_> = viewport.cells().filter(is_painted).collect();
                let clicked = Vec::from_iter(viewport.cell_at(position.x, position.y));
                assert_eq!(painted, clicked, "{scale:?} at {position}");
            }
        }
    }
}
