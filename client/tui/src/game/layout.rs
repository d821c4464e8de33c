//! Where the parts of the game screen go, at any size down to nothing.

use ratatui::layout::{Margin, Rect};
use sweepers_game::Size;

use crate::cells::Scale;
use crate::widgets::{centred, take_top};

/// What is left of 80 columns beside an expert board.
const NARROWEST_SIDE: u16 = 19;
/// A side this wide has room for sentences.
const WIDE_SIDE: u16 = 28;
const WIDEST_SIDE: u16 = 48;
/// The fewest rows for the banner under the board, what it takes there if it can, and in the side.
const BANNER_ROWS: [u16; 3] = [3, 5, 10];
/// With its frame.
const SMALLEST_PANEL: u16 = 4;
const FIGURES_ROWS: u16 = 6;
/// With this many rows under the banner, chat and events go there.
const LOGS_BELOW: u16 = 7;

/// An area is empty where there is no room for its part.
#[derive(Default)]
pub struct Areas {
    pub window: Rect,
    pub header: Rect,
    /// The board and the air around it, over which boxes are drawn.
    pub arena: Rect,
    pub board: Rect,
    pub scale: Scale,
    pub side: Rect,
    pub banner: Rect,
    pub is_banner_in_side: bool,
    pub standings: Rect,
    pub figures: Rect,
    pub chat: Rect,
    pub events: Rect,
    /// A solo game has its keys in place of the company.
    pub keys: Rect,
    pub footer: Rect,
    /// Under the banner.
    below: Rect,
}

impl Areas {
    /// Gives the board the largest scale that fits. [`Areas::divide`] shares out the rest.
    pub fn new(window: Rect, size: Size, is_solo: bool) -> Self {
        let mut body = window;
        let header = take_top(&mut body, 1);
        let mut rest = body;
        body = take_top(&mut rest, body.height.saturating_sub(1));
        let least_side = if is_solo || window.width < 3 * NARROWEST_SIDE {
            0
        } else {
            NARROWEST_SIDE
        };
        let least_below = if body.height >= 10 { BANNER_ROWS[0] } else { 0 };
        let fits = |scale: &Scale| {
            let (width, height) = scale.framed(size.into());
            let leaves =
                |side: u16, below: u16| width + side <= body.width && height + below <= body.height;
            // A wide side can take the banner. A narrow board cannot have one under it alone.
            leaves(WIDE_SIDE, 0) || leaves(least_side, least_below + u16::from(is_solo))
        };
        let fitting = Scale::ALL.into_iter().rev().find(fits);
        let scale = fitting.unwrap_or_default();
        let (width, height) = scale.framed(size.into());

        // A board that scrolls needs the side for its minimap.
        let least_side = if fitting.is_none() && window.width >= 3 * NARROWEST_SIDE {
            NARROWEST_SIDE
        } else {
            least_side
        };
        let spare = body.width.saturating_sub(width);
        let side = match spare {
            WIDE_SIDE.. => (spare - 2)
                .clamp(WIDE_SIDE, WIDEST_SIDE)
                .min((body.width / 3).max(WIDE_SIDE)),
            _ if least_side > 0 => spare.max(least_side),
            _ => 0,
        };
        let mut areas = Self {
            window,
            header,
            footer: rest,
            scale,
            ..Self::default()
        };
        let mut left = Rect {
            width: body.width - side,
            ..body
        };
        areas.side = Rect {
            x: left.right(),
            width: side,
            ..body
        };
        let spare_rows = body.height.saturating_sub(height);
        if side >= WIDE_SIDE {
            areas.is_banner_in_side = spare_rows < BANNER_ROWS[1];
            let has_logs_below = !is_solo && spare_rows >= BANNER_ROWS[1] + LOGS_BELOW;
            let kept = if areas.is_banner_in_side {
                0
            } else if has_logs_below {
                spare_rows.min(BANNER_ROWS[1] + body.height / 3)
            } else {
                BANNER_ROWS[1]
            };
            areas.arena = take_top(&mut left, body.height - kept);
        } else {
            let rows = body.height
                - spare_rows.clamp(
                    least_below,
                    (BANNER_ROWS[1] + LOGS_BELOW)
                        .min(body.height / 2)
                        .max(least_below),
                );
            areas.arena = take_top(&mut left, rows);
            (areas.side.height, left.width) = (rows, body.width);
        }
        let whole_cells = |room: u16, edge: u16, cell: u16| room - room.saturating_sub(edge) % cell;
        let (edge, arena) = (scale.edge(), areas.arena);
        areas.board = centred(
            arena,
            width.min(whole_cells(arena.width, edge.0, scale.width)),
            height,
        );
        areas.below = left;
        areas
    }

    /// Shares out `side` and the rows under the board. `banner_rows` are those that its text takes.
    pub fn divide(&mut self, mut side: Rect, players: usize, is_solo: bool, banner_rows: u16) {
        let (is_wide, mut below) = (side.width >= WIDE_SIDE, self.below);
        // In a small window, the banner's free rows are the only place for talk.
        let has_logs_below = !is_solo && (!is_wide || below.height >= BANNER_ROWS[1] + LOGS_BELOW);
        self.banner = if self.is_banner_in_side {
            take_top(
                &mut side,
                (banner_rows + 2)
                    .clamp(BANNER_ROWS[1], BANNER_ROWS[2] + 4)
                    .min(self.side.height * 2 / 3),
            )
        } else {
            let least = if below.height >= BANNER_ROWS[1] + SMALLEST_PANEL {
                BANNER_ROWS[0]
            } else {
                0
            };
            take_top(
                &mut below,
                if has_logs_below {
                    banner_rows.max(least)
                } else {
                    u16::MAX
                },
            )
            .inner(Margin::new(1, 0))
        };
        let panel = |side: &mut Rect, rows: u16| {
            take_top(
                side,
                if side.height < SMALLEST_PANEL {
                    0
                } else {
                    rows
                },
            )
        };
        if is_solo {
            self.figures = panel(&mut side, FIGURES_ROWS + 2);
            self.keys = if is_wide {
                panel(&mut side, u16::MAX)
            } else {
                Rect::ZERO
            };
            return;
        }
        let for_logs = if has_logs_below {
            0
        } else {
            (side.height / 2).max(SMALLEST_PANEL + 1)
        };
        let most = side.height.saturating_sub(for_logs).max(SMALLEST_PANEL);
        let wanted = (2 * players.clamp(2, 200) as u16 + 2).min(most);
        let has_figures = most >= wanted + FIGURES_ROWS;
        let rows = if has_logs_below {
            side.height - if has_figures { FIGURES_ROWS } else { 0 }
        } else {
            wanted
        };
        self.standings = panel(&mut side, rows);
        self.figures = if has_figures {
            panel(&mut side, FIGURES_ROWS)
        } else {
            Rect::ZERO
        };
        if has_logs_below {
            let chat = if below.width >= 2 * WIDE_SIDE {
                below.width * 3 / 5
            } else {
                below.width
            };
            (self.chat, self.events) = (
                Rect {
                    width: chat,
                    ..below
                },
                Rect {
                    x: below.x + chat,
                    width: below.width - chat,
                    ..below
                },
            );
        } else {
            let events = if side.height >= 2 * SMALLEST_PANEL {
                (side.height / 3).max(SMALLEST_PANEL)
            } else {
                0
            };
            (self.events, self.chat) = (panel(&mut side, events), side);
        }
    }

    /// How wide the banner's text is.
    pub fn banner_width(&self) -> u16 {
        if self.is_banner_in_side {
            self.side.width.saturating_sub(4)
        } else {
            self.below.width.saturating_sub(2)
        }
    }
}
