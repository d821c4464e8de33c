//! The board on the screen: the cursor, the part in view, and the moves that are on their way.

mod animations;
mod deeds;
mod draw;
mod minimap;
mod mouse;
mod pending;
mod pointers;

use crossterm::event::MouseEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sweepers_api::View;
use sweepers_api::pb::{self, MoveKind};
use sweepers_core::room::session::Outgoing;
use sweepers_core::room::situation;
use sweepers_game::{Cell, Phase, Size, Tile};

pub use animations::{Animation, Animations, Liveliness};
pub use mouse::{Intent, Mouse, Stroke};

use super::insight::Insight;
use super::scene::Scene;
use crate::cells::wheel;
use crate::cells::{Scale, Viewport};
use crate::theme::Theme;
use draw::Picture;
use minimap::Minimap;
use pending::{Pending, Predictions};
use pointers::Pointers;

#[derive(Default)]
pub struct Board {
    cursor: (u32, u32),
    /// Whether the cursor has moved since partners were last told.
    cursor_has_moved: bool,
    pub viewport: Viewport,
    minimap: Option<Minimap>,
    pub mouse: Mouse,
    pub pending: Pending,
    pub pointers: Pointers,
    pub animations: Animations,
    /// Whether the next open drops the bomb.
    pub aims_bomb: bool,
}

impl Board {
    pub fn new(drag_opens: bool) -> Self {
        let mut board = Self::default();
        board.mouse.drag_opens = drag_opens;
        board
    }

    pub fn cursor(&self) -> (u32, u32) {
        self.cursor
    }

    pub fn take_cursor_move(&mut self) -> Option<(u32, u32)> {
        std::mem::take(&mut self.cursor_has_moved).then_some(self.cursor)
    }

    /// Moves the cursor without scrolling.
    fn hover(&mut self, to: (u32, u32)) {
        self.cursor_has_moved |= std::mem::replace(&mut self.cursor, to) != to;
    }

    pub fn go_to(&mut self, to: (u32, u32)) {
        self.hover(to);
        self.viewport.follow(to);
    }

    pub fn step(&mut self, view: &View, dx: i32, dy: i32) {
        let (size, (x, y)) = (view.size(), self.cursor);
        self.go_to((
            x.saturating_add_signed(dx).min(size.width() - 1),
            y.saturating_add_signed(dy).min(size.height() - 1),
        ));
    }

    pub fn go_to_next_undecided(&mut self, view: &View) {
        let (cells, here) = (
            view.size().cells(),
            view.size().cell(self.cursor.0, self.cursor.1),
        );
        self.go_to_undecided(
            view,
            cells
                .clone()
                .filter(move |&cell| Some(cell) > here)
                .chain(cells),
        );
    }

    pub fn go_to_previous_undecided(&mut self, view: &View) {
        let (cells, here) = (
            view.size().cells().rev(),
            view.size().cell(self.cursor.0, self.cursor.1),
        );
        self.go_to_undecided(
            view,
            cells
                .clone()
                .filter(move |&cell| Some(cell) < here)
                .chain(cells),
        );
    }

    /// Goes to the first unmarked cell beside an open one, or else to the first unmarked one.
    fn go_to_undecided(&mut self, view: &View, cells: impl Iterator<Item = Cell> + Clone) {
        let predictions = self.predictions(view);
        let undecided = cells.filter(|&cell| predictions.tile(cell).is_some_and(Tile::can_open));
        let is_at_the_front = |&cell: &Cell| {
            view.size()
                .neighbors(cell)
                .any(|near| view.tile(near).is_open())
        };
        if let Some(cell) = undecided
            .clone()
            .find(is_at_the_front)
            .or_else(|| undecided.clone().next())
        {
            self.go_to(view.size().xy(cell));
        }
    }

    /// Puts the cursor on the nearest open cell, since a large board's may be far from it.
    pub fn go_to_starting_area(&mut self, view: &View) {
        let (size, (x, y)) = (view.size(), self.cursor);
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
        self.mouse.let_go();
        self.pointers = Pointers::default();
        self.animations.stop();
    }

    /// Marks and animates the moves in `delta`, before the scene has them.
    pub fn witness(&mut self, scene: &Scene, delta: &pb::Delta) {
        let (size, now) = (scene.view.size(), scene.now);
        for deeds::Deed {
            player,
            cells,
            centre,
            points,
        } in deeds::deeds(&scene.view, delta)
        {
            let is_own = player == scene.me();
            if !is_own && !situation::is_solo(&scene.view) {
                self.pointers.last_move = Some((centre, player));
            }
            let clicked = size
                .cell(self.cursor.0, self.cursor.1)
                .filter(|cell| is_own && cells.contains(cell));
            let origin = clicked.unwrap_or(centre);
            let rising = (points > 0).then(|| Animation::Points {
                at: size.xy(origin),
                player,
                points,
            });
            for animation in Animation::flood(size, origin, cells)
                .into_iter()
                .chain(rising)
            {
                self.animations.start(animation, is_own, now);
            }
        }
    }

    /// Keeps up with a new state of a room whose board was of `old_size`.
    pub fn follow(&mut self, view: &View, old_size: Size) {
        if view.size() != old_size {
            self.go_to((view.size().width() / 2, view.size().height() / 2));
        }
        self.aims_bomb &= situation::can_bomb(view);
        self.pointers.keep_those_present(view);
    }

    fn predictions<'a>(&self, view: &'a View) -> Predictions<'a> {
        self.pending.predict(view, self.mouse.held())
    }

    /// The move that a stroke comes to, if any. It shows at once, and must then be sent.
    pub fn strike(&mut self, view: &View, cell: Cell, stroke: Stroke) -> Option<Outgoing> {
        let counts_clicks = situation::is_solo(view) && view.phase() == Phase::Playing;
        let kind = match (stroke, self.predictions(view).tile(cell)?) {
            // A click that changes nothing still counts against the efficiency of a solo game.
            (Stroke::Toggle(_), Tile::Open(_)) if counts_clicks => MoveKind::Flag,
            (Stroke::Open, Tile::Flag) if counts_clicks => MoveKind::Open,
            (Stroke::Toggle(_), tile) if !tile.can_mark() => return None,
            (Stroke::Toggle(mark), tile) if tile == mark => MoveKind::Unflag,
            (Stroke::Toggle(Tile::Flag), _) => MoveKind::Flag,
            (Stroke::Toggle(_), _) => MoveKind::Question,
            _ if std::mem::take(&mut self.aims_bomb) => MoveKind::Bomb,
            (Stroke::Chord, Tile::Open(_)) => MoveKind::Chord,
            (Stroke::Open, tile) if tile.can_open() => MoveKind::Open,
            (Stroke::Open, Tile::Flag) if situation::seeks_mines(view) => MoveKind::Open,
            _ => return None,
        };
        let ((x, y), stage) = (view.size().xy(cell), view.progress().stage);
        let play = pb::Move::new(kind, x, y);
        self.pending.add(stage, play);
        Some(Outgoing::Move { stage, play })
    }

    /// Moves the cursor and scrolls, and returns what else the player means by it.
    pub fn mouse_event(&mut self, event: MouseEvent, scene: &Scene) -> Vec<Intent> {
        let size = scene.view.size();
        let over = self
            .viewport
            .cell_at(event.column, event.row)
            .and_then(|(x, y)| size.cell(x, y));
        if let Some(cell) = over.filter(|_| self.mouse.points_anew(event, over)) {
            self.hover(size.xy(cell));
        }
        if let Some((dx, dy)) = wheel(event) {
            self.viewport.scroll(dx, dy);
        }
        if let Some(to) = self
            .minimap
            .as_ref()
            .and_then(|minimap| minimap.clicked(event))
        {
            self.go_to(to);
        }
        self.mouse.event(event, over, scene)
    }

    /// Takes `area`, edge included, and the bottom of `side` for a minimap if the board scrolls.
    /// Returns what is left of `side`.
    pub fn arrange(&mut self, size: Size, area: Rect, scale: Scale, side: Rect) -> Rect {
        let (width, height) = (
            area.width.saturating_sub(scale.edge().0),
            area.height.saturating_sub(scale.edge().1),
        );
        self.viewport.place(
            Rect::new(area.x + 1, area.y + 1, width, height),
            scale,
            size,
            self.cursor,
        );
        self.minimap = Minimap::at_bottom_of(side, size).filter(|_| self.viewport.scrolls());
        Rect {
            height: side.height - self.minimap.as_ref().map_or(0, Minimap::height),
            ..side
        }
    }

    pub fn draw(
        &self,
        scene: &Scene,
        insight: &Insight,
        theme: &Theme,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        let Self {
            cursor,
            ref viewport,
            ref pointers,
            ref animations,
            aims_bomb,
            ..
        } = *self;
        let predictions = self.predictions(&scene.view);
        Picture {
            scene,
            insight,
            theme,
            viewport,
            pointers,
            animations,
            predictions,
            cursor,
            aims_bomb,
        }
        .draw(area, buffer);
        self.minimap
            .iter()
            .for_each(|minimap| minimap.draw(&scene.view, viewport, theme, buffer));
    }
}
