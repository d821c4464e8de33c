//! Tracks which part of the world's board is in view and where the cursor is, and handles the mouse
//! on the board.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;
use sweepers_api::Lookout;
use sweepers_game::Size;
use sweepers_game::world::WorldCell;

use crate::cells::{CellSize, Scale, Viewport, wheel};

/// How many cells are kept in view beyond the cursor.
const CURSOR_MARGIN: i32 = 4;
/// On a board that is wider than this, cells start one size larger.
const MAX_NARROW_WIDTH: u16 = 80;
/// A held pointer must move this many cells to start a drag, so that a slip does not scroll.
const MIN_DRAG_CELLS: u64 = 2;

/// What a key or a mouse button asks to do to the cell under the cursor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DigInput {
    Open,
    Flag,
    Chord,
}

/// The left mouse button, while it is held on the board.
#[derive(Clone, Copy)]
struct LeftPress {
    /// Where it holds the board, in cells from the top left of the view.
    offset: WorldCell,
    has_dragged: bool,
}

#[derive(Default)]
pub struct BoardView {
    pub cursor: WorldCell,
    pub viewport: Viewport,
    /// The top left cell of the view that the player has scrolled to.
    wanted_origin: WorldCell,
    /// The top left cell of the view that is drawn. It catches up with `wanted_origin` once those
    /// cells have arrived, so that the board has no gaps. It is `None` until the first ones arrive.
    pub shown_origin: Option<WorldCell>,
    /// The size to which the player has zoomed. Until then, their setting or the window decides.
    zoom: Option<CellSize>,
    /// `None` unless the left button is held.
    press: Option<LeftPress>,
}

impl BoardView {
    pub fn at(cursor: WorldCell) -> Self {
        Self {
            cursor,
            ..Self::default()
        }
    }

    /// The columns and rows of cells in view, and at least one of each.
    fn span(&self) -> (i32, i32) {
        let (columns, rows) = self.viewport.span();
        (columns.max(1) as i32, rows.max(1) as i32)
    }

    pub fn arrange(&mut self, area: Rect, setting: CellSize) {
        let by_width = Scale::ALL[usize::from(area.width > MAX_NARROW_WIDTH)];
        let scale = self.zoom.unwrap_or(setting).scale().unwrap_or(by_width);
        let inside = Rect {
            x: area.x + 1,
            width: area.width.saturating_sub(scale.edge().0),
            ..area
        };
        let old_span = self.viewport.span();
        // The viewport needs a board of some size. It gets the largest that a lookout can watch,
        // and never scrolls on it.
        if let Ok(widest) = Size::new(Lookout::WIDEST as u32, Lookout::WIDEST as u32) {
            self.viewport.place(inside, scale, widest, (0, 0));
        }
        if self.viewport.span() != old_span {
            self.go_to(self.cursor);
        }
    }

    /// Asks `lookout` for the cells of the wanted view, and shows that view once they have arrived.
    pub fn sync_lookout(&mut self, lookout: &mut Lookout) {
        let (columns, rows) = self.span();
        let last_cell = |origin: WorldCell| origin.offset(columns - 1, rows - 1);
        lookout.look_at(self.wanted_origin, last_cell(self.wanted_origin));
        let is_loaded = |origin: WorldCell| lookout.covers(origin, last_cell(origin));
        // If the old view has grown past what is loaded, there is no complete view to keep. The
        // wanted one is then shown at once, with fog at its edges for a moment.
        let shown_has_gaps = self.shown_origin.is_some_and(|origin| !is_loaded(origin));
        if is_loaded(self.wanted_origin) || shown_has_gaps {
            self.shown_origin = Some(self.wanted_origin);
        }
    }

    /// Whether the cursor's cell is on the screen. A cell that the player cannot see must not be
    /// dug.
    pub fn shows_cursor(&self) -> bool {
        self.corner_of(self.cursor).is_some()
    }

    /// The screen position of a cell's top left corner, if the cell is in view.
    pub fn corner_of(&self, cell: WorldCell) -> Option<(u16, u16)> {
        let origin = self.shown_origin?;
        let x = u32::try_from(i64::from(cell.x) - i64::from(origin.x)).ok()?;
        let y = u32::try_from(i64::from(cell.y) - i64::from(origin.y)).ok()?;
        self.viewport.corner_of((x, y))
    }

    /// Zooms in by `steps`, or out if it is negative.
    pub fn zoom(&mut self, steps: isize) {
        let current = self.zoom.and_then(CellSize::scale);
        self.zoom = Some(CellSize::zoomed(
            current.unwrap_or(self.viewport.scale),
            steps,
        ));
    }

    /// Puts the cursor on a cell, and centres the view on it.
    pub fn go_to(&mut self, cell: WorldCell) {
        let (columns, rows) = self.span();
        self.cursor = cell.clamped();
        self.wanted_origin = self.cursor.offset(-columns / 2, -rows / 2);
    }

    /// Puts the cursor on a cell, and scrolls as little as necessary. If that would be more than
    /// half the view's height, it centres the view instead.
    pub fn move_to(&mut self, cell: WorldCell) {
        let cell = cell.clamped();
        let (columns, rows) = self.span();
        let start_showing = |start: i32, length: i32, target: i32| {
            let margin = CURSOR_MARGIN.min((length - 1) / 2);
            start.min(target - margin).max(target + margin + 1 - length)
        };
        let origin = WorldCell {
            x: start_showing(self.wanted_origin.x, columns, cell.x),
            y: start_showing(self.wanted_origin.y, rows, cell.y),
        };
        if origin.distance(self.wanted_origin) > rows as u64 / 2 {
            self.go_to(cell);
        } else {
            self.cursor = cell;
            self.wanted_origin = origin;
        }
    }

    /// Scrolls the view, and takes the cursor along if it would be left outside.
    fn scroll(&mut self, dx: i32, dy: i32) {
        let (columns, rows) = self.span();
        let origin = self.wanted_origin.offset(dx, dy).clamped();
        let x = self.cursor.x.clamp(origin.x, origin.x + columns - 1);
        let y = self.cursor.y.clamp(origin.y, origin.y + rows - 1);
        self.wanted_origin = origin;
        self.cursor = WorldCell { x, y }.clamped();
    }

    /// Scrolls so that the board follows the pointer, which is now at `offset`.
    fn drag(&mut self, press: LeftPress, offset: WorldCell) {
        if press.has_dragged || press.offset.distance(offset) >= MIN_DRAG_CELLS {
            self.scroll(press.offset.x - offset.x, press.offset.y - offset.y);
            self.press = Some(LeftPress {
                offset,
                has_dragged: true,
            });
        } else {
            self.press = Some(press);
        }
    }

    /// Moves the cursor or the view. If the event is a click, returns what it does to the cell
    /// under the cursor.
    pub fn on_mouse(&mut self, event: MouseEvent) -> Option<DigInput> {
        if let Some((dx, dy)) = wheel(event) {
            self.scroll(dx, dy);
            return None;
        }
        let press = self.press.take();
        let (x, y) = self.viewport.cell_at(event.column, event.row)?;
        let offset = WorldCell {
            x: x as i32,
            y: y as i32,
        };
        if let Some(press) = press
            && event.kind == MouseEventKind::Drag(MouseButton::Left)
        {
            self.drag(press, offset);
            return None;
        }
        self.cursor = self.shown_origin?.offset(offset.x, offset.y).clamped();
        let ends_click = press.is_some_and(|press| press.offset == offset && !press.has_dragged);
        match event.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                self.press = Some(LeftPress {
                    offset,
                    has_dragged: false,
                });
                None
            }
            MouseEventKind::Down(MouseButton::Middle) => Some(DigInput::Chord),
            MouseEventKind::Down(MouseButton::Right) if press.is_some() => Some(DigInput::Chord),
            MouseEventKind::Down(MouseButton::Right) => Some(DigInput::Flag),
            MouseEventKind::Up(MouseButton::Left) if ends_click => Some(DigInput::Open),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyModifiers;
    use crossterm::event::MouseButton::{Left, Middle, Right};
    use crossterm::event::MouseEventKind::{Down, Up};

    use super::*;

    fn dig_inputs(kinds: &[MouseEventKind]) -> Vec<DigInput> {
        let mut board = BoardView {
            shown_origin: Some(WorldCell::default()),
            ..BoardView::default()
        };
        board.arrange(Rect::new(0, 0, 40, 20), CellSize::Auto);
        let event = |&kind| MouseEvent {
            kind,
            column: 9,
            row: 5,
            modifiers: KeyModifiers::NONE,
        };
        kinds
            .iter()
            .filter_map(|kind| board.on_mouse(event(kind)))
            .collect()
    }

    #[test]
    fn mouse_buttons_open_flag_and_chord_as_in_a_room() {
        assert_eq!(dig_inputs(&[Down(Left), Up(Left)]), [DigInput::Open]);
        assert_eq!(dig_inputs(&[Down(Right), Up(Right)]), [DigInput::Flag]);
        assert_eq!(dig_inputs(&[Down(Middle), Up(Middle)]), [DigInput::Chord]);
        assert_eq!(
            dig_inputs(&[Down(Left), Down(Right), Up(Right), Up(Left)]),
            [DigInput::Chord]
        );
    }
}
