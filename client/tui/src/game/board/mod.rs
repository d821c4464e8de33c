//! The board on the screen: the cursor, the part that is in view, and the moves that have not
//! reached the feed yet.

mod animations;
mod draw;
mod minimap;
mod mouse;
mod pending;
mod pointers;
mod reveals;

use crossterm::event::MouseEvent;
use ratatui::layout::Rect;
use sweepers_api::View;
use sweepers_api::pb::{self, MoveKind};
use sweepers_core::room::session::Outgoing;
use sweepers_core::room::situation;
use sweepers_game::{Cell, Phase, Size, Tile};

pub use animations::{Animation, AnimationLevel, Animations};
pub use mouse::{CellAction, MouseMove, MouseState};

use super::solver::SolverState;
use super::state::RoomState;
use crate::cells::{Scale, Viewport, wheel};
use crate::scene::Scene;
use crate::theme::Theme;
use draw::BoardRenderer;
use minimap::Minimap;
use pending::{PendingMoves, Predictions};
use pointers::Pointers;
use reveals::Reveal;

/// What this client adds to the feed's board. The tiles themselves are in the `View`.
#[derive(Default)]
pub struct BoardWidget {
    /// The column and row of the cursor.
    cursor: (u32, u32),
    /// Whether the cursor has moved since partners were last told.
    cursor_has_moved: bool,
    pub viewport: Viewport,
    /// `None` unless the board scrolls and there is room for a minimap.
    minimap: Option<Minimap>,
    pub mouse: MouseState,
    pub pending: PendingMoves,
    pub pointers: Pointers,
    pub animations: Animations,
    /// Whether opening a cell will drop the bomb on it instead.
    pub aims_bomb: bool,
}

impl BoardWidget {
    pub fn new(drag_opens: bool) -> Self {
        let mut board = Self::default();
        board.mouse.drag_opens = drag_opens;
        board
    }

    pub fn cursor(&self) -> (u32, u32) {
        self.cursor
    }

    /// The position of the cursor, if it has moved since the last call.
    pub fn take_cursor_move(&mut self) -> Option<(u32, u32)> {
        std::mem::take(&mut self.cursor_has_moved).then_some(self.cursor)
    }

    /// Moves the cursor without scrolling.
    fn hover(&mut self, to: (u32, u32)) {
        if self.cursor != to {
            self.cursor = to;
            self.cursor_has_moved = true;
        }
    }

    /// Moves the cursor, and scrolls it into view.
    pub fn go_to(&mut self, to: (u32, u32)) {
        self.hover(to);
        self.viewport.follow(to);
    }

    pub fn step(&mut self, view: &View, dx: i32, dy: i32) {
        let size = view.size();
        let (x, y) = self.cursor;
        self.go_to((
            x.saturating_add_signed(dx).min(size.width() - 1),
            y.saturating_add_signed(dy).min(size.height() - 1),
        ));
    }

    fn cursor_cell(&self, size: Size) -> Option<Cell> {
        let (x, y) = self.cursor;
        size.cell(x, y)
    }

    /// Searches forwards from the cursor in reading order, and wraps around at the end.
    pub fn go_to_next_undecided(&mut self, view: &View) {
        let here = self.cursor_cell(view.size());
        let cells = view.size().cells();
        let after = cells.clone().filter(move |&cell| Some(cell) > here);
        self.go_to_undecided(view, after.chain(cells));
    }

    /// Searches backwards from the cursor, and wraps around at the start.
    pub fn go_to_previous_undecided(&mut self, view: &View) {
        let here = self.cursor_cell(view.size());
        let cells = view.size().cells().rev();
        let before = cells.clone().filter(move |&cell| Some(cell) < here);
        self.go_to_undecided(view, before.chain(cells));
    }

    /// Goes to the first of `cells` that can be opened and touches an open cell, or else to the
    /// first that can be opened.
    fn go_to_undecided(&mut self, view: &View, cells: impl Iterator<Item = Cell> + Clone) {
        let predictions = self.predictions(view);
        let undecided = cells.filter(|&cell| predictions.tile(cell).is_some_and(Tile::can_open));
        let touches_open_cell = |&cell: &Cell| {
            view.size()
                .neighbors(cell)
                .any(|near| view.tile(near).is_open())
        };
        if let Some(cell) = undecided
            .clone()
            .find(touches_open_cell)
            .or_else(|| undecided.clone().next())
        {
            self.go_to(view.size().xy(cell));
        }
    }

    /// Puts the cursor on the nearest open cell. On a large board, the area that is open at the
    /// start may be out of view.
    pub fn go_to_starting_area(&mut self, view: &View) {
        let size = view.size();
        let (x, y) = self.cursor;
        let open = size
            .cells()
            .filter(|&cell| view.tile(cell).is_open())
            .map(|cell| size.xy(cell));
        if let Some(nearest) = open.min_by_key(|&(to_x, to_y)| to_x.abs_diff(x) + to_y.abs_diff(y))
        {
            self.go_to(nearest);
        }
    }

    pub fn begin_stage(&mut self) {
        self.mouse.reset_buttons();
        self.pointers = Pointers::default();
        self.animations.stop();
    }

    /// Marks and animates the moves in `delta`. Call this before `delta` is applied to the view.
    pub fn animate_moves(&mut self, state: &RoomState, delta: &pb::Delta) {
        let size = state.view.size();
        for reveal in reveals::in_delta(&state.view, delta) {
            let Reveal {
                player,
                cells,
                centre,
                points,
            } = reveal;
            let is_own = player == state.me();
            if state.is_replay() || (!is_own && !situation::is_solo(&state.view)) {
                self.pointers.last_move = Some((centre, player));
            }
            // The viewer's own flood most likely began under their cursor.
            let origin = match self.cursor_cell(size) {
                Some(cell) if is_own && !state.is_replay() && cells.contains(&cell) => cell,
                _ => centre,
            };
            if let Some(flood) = Animation::flood(size, origin, cells) {
                self.animations.start(flood, is_own, state.now);
            }
            if points > 0 {
                let rising = Animation::Points {
                    at: size.xy(origin),
                    player,
                    points,
                };
                self.animations.start(rising, is_own, state.now);
            }
        }
    }

    /// Marks the cell on which a replay says that a move was made.
    pub fn mark_move(&mut self, size: Size, played: &pb::ReplayMove) {
        if let Some(cell) = size.cell(played.x, played.y) {
            self.pointers.last_move = Some((cell, played.player_id));
        }
    }

    /// Adapts to a new view. The board of the previous one had `old_size`.
    pub fn on_view_changed(&mut self, view: &View, old_size: Size) {
        if view.size() != old_size {
            self.go_to((view.size().width() / 2, view.size().height() / 2));
        }
        if !situation::can_bomb(view) {
            self.aims_bomb = false;
        }
        self.pointers.forget_absent(view);
    }

    fn predictions<'a>(&self, view: &'a View) -> Predictions<'a> {
        self.pending.predict(view, self.mouse.held())
    }

    /// Turns an action on a cell into a move, unless it would do nothing. The move is shown at
    /// once, and the caller must send it.
    pub fn play_cell(&mut self, view: &View, cell: Cell, action: CellAction) -> Option<Outgoing> {
        let counts_clicks = situation::is_solo(view) && view.phase() == Phase::Playing;
        let kind = match (action, self.predictions(view).tile(cell)?) {
            // A click that changes nothing still counts against the efficiency of a solo game.
            (CellAction::Toggle(_), Tile::Open(_)) if counts_clicks => MoveKind::Flag,
            (CellAction::Open, Tile::Flag) if counts_clicks => MoveKind::Open,
            (CellAction::Toggle(_), tile) if !tile.can_mark() => return None,
            (CellAction::Toggle(mark), tile) if tile == mark => MoveKind::Unflag,
            (CellAction::Toggle(Tile::Flag), _) => MoveKind::Flag,
            (CellAction::Toggle(_), _) => MoveKind::Question,
            _ if self.aims_bomb => {
                self.aims_bomb = false;
                MoveKind::Bomb
            }
            (CellAction::Chord, Tile::Open(_)) => MoveKind::Chord,
            (CellAction::Open, tile) if tile.can_open() => MoveKind::Open,
            (CellAction::Open, Tile::Flag) if situation::seeks_mines(view) => MoveKind::Open,
            _ => return None,
        };
        let (x, y) = view.size().xy(cell);
        let stage = view.progress().stage;
        let play = pb::Move::new(kind, x, y);
        self.pending.add(stage, play);
        Some(Outgoing::Move { stage, play })
    }

    /// Moves the cursor and scrolls. Returns the moves that the player asks for.
    pub fn mouse_event(&mut self, event: MouseEvent, state: &RoomState) -> Vec<MouseMove> {
        let size = state.view.size();
        let over = self
            .viewport
            .cell_at(event.column, event.row)
            .and_then(|(x, y)| size.cell(x, y));
        if let Some(cell) = over
            && self.mouse.should_move_cursor(event, over)
        {
            self.hover(size.xy(cell));
        }
        if let Some((dx, dy)) = wheel(event) {
            self.viewport.scroll(dx, dy);
        }
        if let Some(minimap) = &self.minimap
            && let Some(to) = minimap.clicked(event)
        {
            self.go_to(to);
        }
        self.mouse.event(event, over, state)
    }

    /// Places the board in `area`, which includes its edge. If the board scrolls, a minimap takes
    /// the bottom of `side`. Returns what is left of `side`.
    pub fn arrange(&mut self, size: Size, area: Rect, scale: Scale, mut side: Rect) -> Rect {
        self.viewport
            .place(scale.inside_edge(area), scale, size, self.cursor);
        self.minimap = if self.viewport.scrolls() {
            Minimap::at_bottom_of(side, size)
        } else {
            None
        };
        if let Some(minimap) = &self.minimap {
            side.height -= minimap.area().height;
        }
        side
    }

    pub fn add_to<'a>(
        &'a self,
        state: &'a RoomState,
        solver: &SolverState,
        theme: &'a Theme,
        area: Rect,
        scene: &mut Scene<'a>,
    ) {
        let renderer = BoardRenderer {
            state,
            solver,
            theme,
            viewport: &self.viewport,
            pointers: &self.pointers,
            animations: &self.animations,
            predictions: self.predictions(&state.view),
            cursor: self.cursor,
            aims_bomb: self.aims_bomb,
        };
        renderer.add_to(area, scene);
        let Some(minimap) = &self.minimap else {
            return;
        };
        scene.add_uncached(minimap.area(), |buffer| {
            minimap.draw(&state.view, &self.viewport, theme, buffer);
            for pointer in self.pointers.by_cell().values() {
                if pointer.ping_until > state.now {
                    let style = theme.inverse(theme.player(pointer.player));
                    minimap.draw_ping(pointer.cell, style, buffer);
                }
            }
        });
    }
}
