//! Computes where the parts of the game screen go, for a window of any size down to nothing.
//!
//! Between the header and the footer, the board is on the left and a side column of panels on the
//! right. The banner goes under the board, or into the side column if the window is low. Chat and
//! events go under the banner if there is room, and otherwise into the side column.

use ratatui::layout::{Margin, Rect};
use sweepers_api::View;
use sweepers_core::room::situation;
use sweepers_game::{Mode, Size};

use super::panels::result::CardSpace;
use crate::cells::{CellSize, Scale};
use crate::widgets::{PANEL_MARGIN, centred, take_top};

/// What an expert board leaves of 80 columns.
const MIN_SIDE_WIDTH: u16 = 19;
/// A side column of this width has room for sentences.
const WIDE_SIDE_WIDTH: u16 = 28;
const MAX_SIDE_WIDTH: u16 = 48;
/// The fewest rows that are kept for the banner under the board.
const MIN_BANNER_ROWS: u16 = 3;
/// The rows that the banner gets if there is room.
const BANNER_ROWS: u16 = 5;
/// A solo game has no chat, and its hints and lessons are long.
const SOLO_BANNER_ROWS: u16 = 8;
/// The most rows that the banner takes in the side column, with its frame.
const MAX_SIDE_BANNER_ROWS: u16 = 14;
/// With fewer rows between header and footer, none are kept for the banner.
const MIN_BODY_ROWS_FOR_BANNER: u16 = 10;
/// The rows that a panel's frame takes.
const FRAME_ROWS: u16 = 2;
/// The height of the smallest useful panel, with its frame.
const MIN_PANEL_ROWS: u16 = 4;
/// The height of the progress bar, with its frame.
const PROGRESS_ROWS: u16 = 3;
/// The height of the list of keys, with its frame.
const KEYS_ROWS: u16 = 11;
/// If this many rows are free under the banner, chat and events go there.
const MIN_LOG_ROWS: u16 = 7;

/// The area of each part of the screen. An area is empty if there is no room for its part.
#[derive(Default)]
pub struct GameLayout {
    pub window: Rect,
    pub header: Rect,
    /// The board and the empty space around it. Popups are centred on this.
    pub board_space: Rect,
    pub board: Rect,
    pub scale: Scale,
    pub side: Rect,
    pub banner: Rect,
    pub is_banner_in_side: bool,
    pub standings: Rect,
    pub progress: Rect,
    /// The result of a stage that is over, in place of the progress and the standings.
    pub result: Rect,
    pub chat: Rect,
    pub events: Rect,
    /// The list of basic keys, which a solo game shows in place of the standings and the chat.
    pub keys: Rect,
    pub footer: Rect,
    /// The rows under `board_space`, for the banner and perhaps the logs.
    below: Rect,
    has_logs_below: bool,
}

impl GameLayout {
    /// Places the header, the footer, the side column and the board, which gets the largest scale
    /// that fits unless `cell_size` chooses one. Place the banner next, and then the panels.
    pub fn new(window: Rect, size: Size, is_solo: bool, cell_size: CellSize) -> Self {
        let mut rest = window;
        let header = take_top(&mut rest, 1);
        let body_rows = rest.height.saturating_sub(1);
        let body = take_top(&mut rest, body_rows);
        let footer = rest;

        let min_rows_below = if body.height >= MIN_BODY_ROWS_FOR_BANNER {
            MIN_BANNER_ROWS
        } else {
            0
        };
        let affordable_side = if window.width >= 3 * MIN_SIDE_WIDTH {
            MIN_SIDE_WIDTH
        } else {
            0
        };
        let min_side = if is_solo { 0 } else { affordable_side };
        let fits = |scale: &Scale| {
            let (width, height) = scale.framed(size.into());
            let leaves =
                |side: u16, below: u16| width + side <= body.width && height + below <= body.height;
            // The banner needs either a wide side column or rows under the board.
            leaves(WIDE_SIDE_WIDTH, 0) || leaves(min_side, min_rows_below + u16::from(is_solo))
        };
        let scale = cell_size
            .scale()
            .or(Scale::ALL.into_iter().rfind(fits))
            .unwrap_or_default();
        let (board_width, board_height) = scale.framed(size.into());

        // A solo game goes without the side column only if that keeps its board from scrolling.
        let min_side = if !fits(&scale) || board_width + affordable_side <= body.width {
            affordable_side
        } else {
            min_side
        };
        let side_width = side_width(body.width, board_width, min_side);
        let is_side_wide = side_width >= WIDE_SIDE_WIDTH;

        let spare_rows = body.height.saturating_sub(board_height);
        let is_banner_in_side = is_side_wide && spare_rows < BANNER_ROWS;
        let rows_below = if !is_side_wide {
            let max_rows = (BANNER_ROWS + MIN_LOG_ROWS).min(body.height / 2);
            spare_rows.min(max_rows).max(min_rows_below)
        } else if is_banner_in_side {
            0
        } else if !is_solo && spare_rows >= BANNER_ROWS + MIN_LOG_ROWS {
            spare_rows.min(BANNER_ROWS + body.height / 3)
        } else if is_solo {
            spare_rows.min(SOLO_BANNER_ROWS)
        } else {
            BANNER_ROWS
        };

        let mut below = Rect {
            width: body.width - side_width,
            ..body
        };
        let board_space = take_top(&mut below, body.height - rows_below);
        let mut side = Rect {
            x: board_space.right(),
            width: side_width,
            ..body
        };
        if !is_side_wide {
            // A narrow side column ends with the board, and the rows below span the window.
            side.height = board_space.height;
            below.width = body.width;
        }

        // A board that scrolls shows only whole cells.
        let partial_cell = board_space.width.saturating_sub(scale.edge().0) % scale.width;
        let board = centred(
            board_space,
            board_width.min(board_space.width - partial_cell),
            board_height,
        );
        Self {
            window,
            header,
            board_space,
            board,
            scale,
            side,
            is_banner_in_side,
            footer,
            below,
            ..Self::default()
        }
    }

    /// Places the banner, whose text has `banner_rows` rows. `side` is what the minimap has left of
    /// the side column. Returns what the banner leaves of that.
    pub fn place_banner(&mut self, mut side: Rect, is_solo: bool, banner_rows: u16) -> Rect {
        let is_side_wide = side.width >= WIDE_SIDE_WIDTH;
        let mut below = self.below;
        // In a small window, the rows that the banner does not need are the only place for chat.
        self.has_logs_below =
            !is_solo && (!is_side_wide || below.height >= BANNER_ROWS + MIN_LOG_ROWS);

        if self.is_banner_in_side {
            let rows = (banner_rows + FRAME_ROWS)
                .clamp(BANNER_ROWS, MAX_SIDE_BANNER_ROWS)
                .min(self.side.height * 2 / 3);
            self.banner = take_top(&mut side, rows);
        } else {
            let rows = if !self.has_logs_below {
                below.height
            } else if below.height >= BANNER_ROWS + MIN_PANEL_ROWS {
                banner_rows.max(MIN_BANNER_ROWS)
            } else {
                banner_rows
            };
            self.banner = take_top(&mut below, rows).inner(Margin::new(1, 0));
        }
        if self.has_logs_below {
            self.place_logs_below(below);
        }
        side
    }

    /// The room that the content of a result has in `side`.
    pub fn result_space(&self, side: Rect, view: &View) -> CardSpace {
        // A row for each player comes before the chat.
        let rows_for_both = view.players().len() + usize::from(1 + FRAME_ROWS + MIN_PANEL_ROWS);
        let keeps_chat = !situation::is_solo(view)
            && !self.has_logs_below
            && rows_for_both <= side.height.into();
        let chat_rows = if keeps_chat { MIN_PANEL_ROWS } else { 0 };
        CardSpace {
            width: side.width.saturating_sub(2 * PANEL_MARGIN.horizontal),
            height: side.height.saturating_sub(FRAME_ROWS + chat_rows).into(),
        }
    }

    /// Places the panels in `side`. A stage that is over has a result of `result_rows` rows.
    pub fn place_panels(&mut self, mut side: Rect, view: &View, result_rows: Option<u16>) {
        let is_solo = situation::is_solo(view);
        match result_rows {
            Some(rows) => self.result = take_panel(&mut side, rows + FRAME_ROWS),
            None if is_solo => self.progress = take_panel(&mut side, PROGRESS_ROWS),
            None => self.place_standings(&mut side, view),
        }
        if is_solo {
            self.keys = take_panel(&mut side, KEYS_ROWS);
        } else if !self.has_logs_below {
            self.place_logs_in_side(side);
        }
    }

    /// Takes the top of `side`, or all of it if the logs are under the board.
    fn place_standings(&mut self, side: &mut Rect, view: &View) {
        let log_rows = if self.has_logs_below {
            0
        } else {
            (side.height / 2).max(MIN_PANEL_ROWS + 1)
        };
        let available = side.height.saturating_sub(log_rows).max(MIN_PANEL_ROWS);
        // Each player gets two rows if there is room.
        let wanted = (2 * view.players().len().clamp(2, 200) as u16 + FRAME_ROWS).min(available);
        // In a race and in Flags, the standings show all the progress that matters.
        let shares_board = matches!(view.mode(), Some(Mode::Versus | Mode::Coop));
        if shares_board && available >= wanted + PROGRESS_ROWS {
            self.progress = take_panel(side, PROGRESS_ROWS);
        }
        let rows = if self.has_logs_below {
            side.height
        } else {
            wanted
        };
        self.standings = take_panel(side, rows);
    }

    /// Puts the events beside the chat if both are wide enough for sentences.
    fn place_logs_below(&mut self, below: Rect) {
        let chat_width = if below.width >= 2 * WIDE_SIDE_WIDTH {
            below.width * 3 / 5
        } else {
            below.width
        };
        self.chat = Rect {
            width: chat_width,
            ..below
        };
        self.events = Rect {
            x: below.x + chat_width,
            width: below.width - chat_width,
            ..below
        };
    }

    /// Puts the events above the chat if there is room for two panels.
    fn place_logs_in_side(&mut self, mut side: Rect) {
        let event_rows = if side.height >= 2 * MIN_PANEL_ROWS {
            (side.height / 3).max(MIN_PANEL_ROWS)
        } else {
            0
        };
        self.events = take_panel(&mut side, event_rows);
        self.chat = side;
    }

    /// The number of columns for the banner's text.
    pub fn banner_width(&self) -> u16 {
        if self.is_banner_in_side {
            self.side.width.saturating_sub(4)
        } else {
            self.below.width.saturating_sub(2)
        }
    }
}

/// The width of the side column. It is 0 if the board leaves little room and `min_side` is 0.
fn side_width(body_width: u16, board_width: u16, min_side: u16) -> u16 {
    let spare = body_width.saturating_sub(board_width);
    if spare >= WIDE_SIDE_WIDTH {
        let max_width = (body_width / 3).clamp(WIDE_SIDE_WIDTH, MAX_SIDE_WIDTH);
        (spare - 2).clamp(WIDE_SIDE_WIDTH, max_width)
    } else if min_side > 0 {
        spare.max(min_side)
    } else {
        0
    }
}

/// Takes up to `rows` from the top of `side`, or nothing if `side` is too low for a panel.
fn take_panel(side: &mut Rect, rows: u16) -> Rect {
    let rows = if side.height < MIN_PANEL_ROWS {
        0
    } else {
        rows
    };
    take_top(side, rows)
}
