//! The part of the world that is in view, the cursor in it, and the mouse on it.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;
use sweepers_api::Lookout;
use sweepers_game::Size;
use sweepers_game::world::WorldCell;

use crate::cells::{Scale, Viewport, wheel};

/// Cells kept in view beyond the cursor.
const MARGIN: i32 = 4;
/// From this width on, cells start one size larger.
const ROOMY: u16 = 80;
/// A pointer that slips by fewer cells is no drag.
const DRAG_FROM: u64 = 2;

/// What a button does to the cell under the cursor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Open,
    Flag,
    Chord,
}

#[derive(Default)]
pub struct Field {
    pub cursor: WorldCell,
    pub viewport: Viewport,
    /// The first cell of the view. The screen follows once its cells have come, and so never has a gap.
    wanted: WorldCell,
    pub shown: Option<WorldCell>,
    /// Among [`Scale::ALL`]. Until it is chosen, the window decides.
    zoom: Option<usize>,
    /// Where on the screen the left button holds the board, in cells, and whether it has dragged.
    grip: Option<(WorldCell, bool)>,
}

impl Field {
    pub fn at(cursor: WorldCell) -> Self {
        Self {
            cursor,
            ..Self::default()
        }
    }

    fn span(&self) -> (i32, i32) {
        let (columns, rows) = self.viewport.span();
        (columns.max(1) as i32, rows.max(1) as i32)
    }

    pub fn arrange(&mut self, area: Rect) {
        let scale = Scale::ALL[self.zoom.unwrap_or(usize::from(area.width > ROOMY))];
        let (edge, before) = (scale.edge(), self.viewport.span());
        let top = 1 - scale.height % 2;
        let (width, height) = (
            area.width.saturating_sub(edge.0),
            area.height.saturating_sub(top),
        );
        let inside = Rect::new(area.x + 1, area.y + top, width, height);
        if let Ok(widest) = Size::new(Lookout::WIDEST as u32, Lookout::WIDEST as u32) {
            self.viewport.place(inside, scale, widest, (0, 0));
        }
        if self.viewport.span() != before {
            self.go_to(self.cursor);
        }
    }

    /// Has `lookout` watch the view, and shows the view if it can.
    pub fn follow(&mut self, lookout: &mut Lookout) {
        let (columns, rows) = self.span();
        let view = |first: WorldCell| (first, first.offset(columns - 1, rows - 1));
        let (first, last) = view(self.wanted);
        lookout.look_at(first, last);
        let is_covered = |&first: &WorldCell| lookout.covers(first, view(first).1);
        // A view that has grown past the margin has fog at its edges for a moment.
        let covered = [self.wanted].into_iter().chain(self.shown).find(is_covered);
        self.shown = covered.or(self.shown.and(Some(self.wanted)));
    }

    /// Whether the cursor's cell is on the screen. One that is not must not be dug.
    pub fn shows_cursor(&self) -> bool {
        self.corner_of(self.cursor).is_some()
    }

    pub fn corner_of(&self, spot: WorldCell) -> Option<(u16, u16)> {
        let along = |at: i32, first: i32| u32::try_from(i64::from(at) - i64::from(first)).ok();
        self.viewport
            .corner_of((along(spot.x, self.shown?.x)?, along(spot.y, self.shown?.y)?))
    }

    pub fn zoom(&mut self, by: isize) {
        let now = Scale::ALL
            .iter()
            .position(|&scale| scale == self.viewport.scale)
            .unwrap_or(0);
        self.zoom = Some(
            self.zoom
                .unwrap_or(now)
                .saturating_add_signed(by)
                .min(Scale::ALL.len() - 1),
        );
    }

    /// Puts the cursor on a cell, in the middle of the view.
    pub fn go_to(&mut self, spot: WorldCell) {
        let (columns, rows) = self.span();
        self.cursor = spot.clamped();
        self.wanted = self.cursor.offset(-columns / 2, -rows / 2);
    }

    /// The same, scrolling as little as will do, unless it is far away.
    pub fn move_to(&mut self, spot: WorldCell) {
        let (spot, (columns, rows)) = (spot.clamped(), self.span());
        let showing = |first: i32, span: i32, at: i32| {
            let margin = MARGIN.min((span - 1) / 2);
            first.min(at - margin).max(at + margin + 1 - span)
        };
        let wanted = WorldCell {
            x: showing(self.wanted.x, columns, spot.x),
            y: showing(self.wanted.y, rows, spot.y),
        };
        if wanted.distance(self.wanted) > rows as u64 / 2 {
            self.go_to(spot);
        } else {
            (self.cursor, self.wanted) = (spot, wanted);
        }
    }

    /// Takes the cursor along, if it would leave the view.
    fn scroll(&mut self, dx: i32, dy: i32) {
        let ((columns, rows), first) = (self.span(), self.wanted.offset(dx, dy).clamped());
        let WorldCell { x, y } = self.cursor;
        self.wanted = first;
        self.cursor = WorldCell {
            x: x.clamp(first.x, first.x + columns - 1),
            y: y.clamp(first.y, first.y + rows - 1),
        }
        .clamped();
    }

    /// Moves the cursor or the view, and returns what a click does there.
    pub fn mouse(&mut self, event: MouseEvent) -> Option<Stroke> {
        if let Some((dx, dy)) = wheel(event) {
            self.scroll(dx, dy);
            return None;
        }
        let grip = self.grip.take();
        let (x, y) = self.viewport.cell_at(event.column, event.row)?;
        let place = WorldCell {
            x: x as i32,
            y: y as i32,
        };
        if let (MouseEventKind::Drag(MouseButton::Left), Some((held, has_dragged))) =
            (event.kind, grip)
        {
            let drags = has_dragged || held.distance(place) >= DRAG_FROM;
            self.grip = Some((if drags { place } else { held }, drags));
            if drags {
                self.scroll(held.x - place.x, held.y - place.y);
            }
            return None;
        }
        self.cursor = self.shown?.offset(place.x, place.y).clamped();
        match event.kind {
            MouseEventKind::Down(MouseButton::Left) => self.grip = Some((place, false)),
            MouseEventKind::Down(MouseButton::Middle) => return Some(Stroke::Chord),
            MouseEventKind::Down(MouseButton::Right) if grip.is_some() => {
                return Some(Stroke::Chord);
            }
            MouseEventKind::Down(MouseButton::Right) => return Some(Stroke::Flag),
            MouseEventKind::Up(MouseButton::Left) if grip == Some((place, false)) => {
                return Some(Stroke::Open);
            }
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyModifiers;
    use crossterm::event::MouseButton::{Left, Middle, Right};
    use crossterm::event::MouseEventKind::{Down, Up};

    use super::*;

    fn strokes(kinds: &[MouseEventKind]) -> Vec<Stroke> {
        let mut field = Field {
            shown: Some(WorldCell::default()),
            ..Field::default()
        };
        field.arrange(Rect::new(0, 0, 40, 20));
        let event = |&kind| MouseEvent {
            kind,
            column: 9,
            row: 5,
            modifiers: KeyModifiers::NONE,
        };
        kinds
            .iter()
            .filter_map(|kind| field.mouse(event(kind)))
            .collect()
    }

    #[test]
    fn the_buttons_do_what_they_do_in_a_room() {
        assert_eq!(strokes(&[Down(Left), Up(Left)]), [Stroke::Open]);
        assert_eq!(strokes(&[Down(Right), Up(Right)]), [Stroke::Flag]);
        assert_eq!(strokes(&[Down(Middle), Up(Middle)]), [Stroke::Chord]);
        assert_eq!(
            strokes(&[Down(Left), Down(Right), Up(Right), Up(Left)]),
            [Stroke::Chord]
        );
    }
}
