//! Puts cells on the screen, at any scale.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

use super::face::Face;
use super::viewport::Viewport;
use crate::theme::Theme;

/// `faces` are those of the cells in view, in reading order.
pub fn paint(faces: &[Face], viewport: &Viewport, theme: &Theme, buffer: &mut Buffer) {
    let (scale, columns) = (viewport.scale, viewport.span().0 as usize);
    let ((width, height), middle, background) =
        (scale.inside(), scale.middle(), theme.background());
    let mut put = |x: u16, y: u16, glyph: char, style: Style| {
        buffer
            .cell_mut((x, y))
            .map(|spot| spot.set_char(glyph).set_style(style));
    };
    for (at, face) in faces.iter().enumerate() {
        let (column, row) = (at % columns, at / columns);
        let (x, y) = (
            viewport.area.x + column as u16 * scale.width,
            viewport.area.y + row as u16 * scale.height,
        );
        // Without surfaces, a large cell is told by its glyph all over it, or by its inverse.
        let is_filled = !theme.has_surfaces && scale.width > 3 && face.glyph == theme.glyphs.hidden;
        let (fill, blank) = match theme.has_surfaces {
            true => (' ', Style::new().bg(face.surface)),
            false => (
                if is_filled { face.glyph } else { ' ' },
                face.style.remove_modifier(Modifier::UNDERLINED),
            ),
        };
        for (dx, dy) in (0..height).flat_map(|dy| (0..width).map(move |dx| (dx, dy))) {
            if (dx, dy) != middle {
                put(
                    x + dx,
                    y + dy,
                    if dx == 0 || dx + 1 == width {
                        ' '
                    } else {
                        fill
                    },
                    blank,
                );
            }
        }
        put(
            x + middle.0,
            y + middle.1,
            face.glyph,
            blank.patch(face.style),
        );

        // The half of a shared character that comes first is drawn in ink.
        let shared =
            |half: char, first: Color, second: Color| match theme.has_blocks && first != second {
                true => (half, Style::new().fg(first).bg(second)),
                false => (' ', Style::new().bg(first)),
            };
        let surface_of = |face: Option<&Face>| face.map_or(background, |face| face.surface);
        if theme.has_surfaces && width < scale.width {
            let (half, style) = shared(
                '▌',
                face.surface,
                surface_of(faces.get(at + 1).filter(|_| column + 1 < columns)),
            );
            put(x + width, y, half, style);
            if column == 0 {
                let (half, style) = shared('▌', background, face.surface);
                put(x - 1, y, half, style);
            }
        }
        if theme.has_surfaces && height < scale.height {
            let (half, style) = shared('▀', face.surface, surface_of(faces.get(at + columns)));
            (x..x + width).for_each(|x| put(x, y + height, half, style));
            if row == 0 {
                let (half, style) = shared('▀', background, face.surface);
                (x..x + width).for_each(|x| put(x, y - 1, half, style));
            }
        }
        if let Some(([before, after], style)) = face.marks {
            if middle.0 > 0 {
                put(x + middle.0 - 1, y + middle.1, before, blank.patch(style));
            }
            put(x + middle.0 + 1, y + middle.1, after, blank.patch(style));
        }
    }
}
