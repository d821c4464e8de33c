//! A board that stands still, with a proof and a move on it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_game::{Cell, Proof, Size, Tile};

use super::{Face, Scale, Viewport, paint};
use crate::theme::Theme;
use crate::widgets::{centred, frame};

#[derive(Default)]
pub struct Diagram {
    pub viewport: Viewport,
    /// With the edge.
    area: Rect,
}

impl Diagram {
    /// Takes the middle of `room`, at the largest scale that fits, or else scrolls to `focus`.
    pub fn arrange(&mut self, room: Rect, size: Size, focus: Cell) {
        let fits = |scale: &Scale| {
            scale.framed(size.into()).0 <= room.width && scale.framed(size.into()).1 <= room.height
        };
        let scale = Scale::ALL.into_iter().rfind(fits).unwrap_or_default();
        let ((width, height), edge) = (scale.framed(size.into()), scale.edge());
        self.area = centred(room, width, height);
        let Rect {
            x,
            y,
            width,
            height,
        } = self.area;
        self.viewport.follow(size.xy(focus));
        let inside = Rect::new(
            x + 1,
            y + 1,
            width.saturating_sub(edge.0),
            height.saturating_sub(edge.1),
        );
        self.viewport.place(inside, scale, size, size.xy(focus));
    }

    /// Each of `pointed_at` is a cell, its colour and its marks.
    pub fn draw(
        &self,
        (size, tiles): (Size, &[Tile]),
        proof: Option<&Proof>,
        pointed_at: &[(Cell, Style, [char; 2])],
        theme: &Theme,
        buffer: &mut Buffer,
    ) {
        if !theme.has_surfaces {
            frame(theme).render(self.area, buffer);
        }
        let ([safe, .., mine], scale) = (theme.glyphs.risks, self.viewport.scale);
        let faces = self.viewport.cells().filter_map(|(x, y)| {
            let cell = size.cell(x, y)?;
            let plain = Face::of(tiles[cell.index()], (x + y) % 2 == 1, theme);
            let face = match proof {
                Some(proof) if proof.clues.contains(&cell) => {
                    plain.lit(theme.accent(), ['(', ')'], scale, theme)
                }
                Some(proof) if proof.safe.contains(&cell) => Face {
                    glyph: safe,
                    ..plain
                }
                .lit(theme.good(), Face::UNMARKED, scale, theme),
                Some(proof) if proof.mines.contains(&cell) => Face {
                    glyph: mine,
                    style: theme.bad().bold(),
                    ..plain
                },
                _ => plain,
            };
            let pointer = pointed_at.iter().find(|(target, ..)| *target == cell);
            Some(pointer.map_or(face, |&(_, style, marks)| {
                face.lit(style, marks, scale, theme)
            }))
        });
        paint(&Vec::from_iter(faces), &self.viewport, theme, buffer);
    }

    /// What a proof's highlights mean.
    pub fn legend(theme: &Theme) -> Line<'static> {
        let [safe, .., mine] = theme.glyphs.risks;
        let entries = [
            (safe, theme.inverse(theme.good()), " safe  "),
            (mine, theme.bad(), " mine  "),
            ('2', theme.inverse(theme.accent()), " proves it "),
        ];
        Line::from_iter(entries.into_iter().flat_map(|(glyph, style, meaning)| {
            [
                Span::styled(glyph.to_string(), style),
                Span::styled(meaning, theme.dim()),
            ]
        }))
    }
}
