//! A board that is only looked at, as in a review or a drill. It can highlight a proof and some
//! cells.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_core::coach::ProofWalk;
use sweepers_game::{Cell, Size, Tile};

use super::{CellLook, CellSize, Scale, Viewport, paint};
use crate::theme::Theme;
use crate::widgets::{centred, frame};

#[derive(Default)]
pub struct Diagram {
    pub viewport: Viewport,
    /// Includes the board's edge.
    area: Rect,
}

impl Diagram {
    /// Centres the board in `available`, at the largest scale that fits and is not larger than
    /// `cell_size`. If none fits, it scrolls to `focus`.
    pub fn arrange(&mut self, available: Rect, size: Size, focus: (u32, u32), cell_size: CellSize) {
        let is_allowed = |scale: &Scale| {
            cell_size
                .scale()
                .is_none_or(|chosen| scale.width <= chosen.width && scale.height <= chosen.height)
        };
        let fits = |scale: &Scale| {
            let (width, height) = scale.framed(size.into());
            width <= available.width && height <= available.height
        };
        let scale = Scale::ALL
            .into_iter()
            .filter(is_allowed)
            .rfind(fits)
            .unwrap_or_default();
        let (width, height) = scale.framed(size.into());
        self.area = centred(available, width, height);
        self.viewport.follow(focus);
        self.viewport
            .place(scale.inside_edge(self.area), scale, size, focus);
    }

    /// Where it is, with its edge, once it has been arranged.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Draws the tiles with `proof` on them. Each entry of `pointed_at` highlights a cell with a
    /// colour and a pair of marks.
    pub fn draw(
        &self,
        (size, tiles): (Size, &[Tile]),
        proof: Option<&ProofWalk>,
        pointed_at: &[(Cell, Style, [char; 2])],
        theme: &Theme,
        buffer: &mut Buffer,
    ) {
        if !theme.has_surfaces {
            frame(theme).render(self.area, buffer);
        }
        let scale = self.viewport.scale;
        let faces = self.viewport.cells().filter_map(|(x, y)| {
            let cell = size.cell(x, y)?;
            let plain = CellLook::of(tiles[cell.index()], (x + y) % 2 == 1, theme);
            let face = match proof.and_then(|proof| proof.mark(x, y)) {
                Some(mark) => plain.in_proof(mark, tiles[cell.index()], scale, theme),
                None => plain,
            };
            let pointer = pointed_at.iter().find(|(target, ..)| *target == cell);
            Some(pointer.map_or(face, |&(_, style, marks)| {
                face.highlighted_with(style, marks, scale, theme)
            }))
        });
        paint(&Vec::from_iter(faces), &self.viewport, theme, buffer);
    }

    /// A line that explains the highlights of a proof.
    pub fn legend(theme: &Theme) -> Line<'static> {
        let [safe, .., mine] = theme.glyphs.risks;
        let entries = [
            (safe, theme.inverse(theme.good()), " safe  "),
            (mine, theme.bad(), " mine  "),
            (' ', theme.inverse(theme.accent()), " shows why "),
        ];
        Line::from_iter(entries.into_iter().flat_map(|(glyph, style, meaning)| {
            [
                Span::styled(glyph.to_string(), style),
                Span::styled(meaning, theme.dim()),
            ]
        }))
    }
}
