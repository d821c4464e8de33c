//! Where the parts of the game screen go, at any size down to nothing.

use ratatui::layout::{Constraint, Layout, Rect};
use sweepers_game::Size;

use crate::widgets::centred;

/// What is left of 80 columns beside an expert board.
const NARROWEST_SIDE: u16 = 17;
const WIDEST_SIDE: u16 = 40;
/// A side this wide has the log too.
const SIDE_WITH_LOG: u16 = 30;
const LARGEST_SCALE: u16 = 3;
/// Lines of text want this much, however small the board is.
const TEXT_WIDTH: u16 = 78;
/// The fewest and the most rows under the board.
const MESSAGE_ROWS: (u16, u16) = (2, 8);

#[derive(Default)]
pub struct Areas {
    pub header: Rect,
    pub board: Rect,
    pub scale: u16,
    pub side: Rect,
    pub messages: Rect,
    pub footer: Rect,
}

impl Areas {
    /// Gives the board the largest scale that fits, and centres the whole.
    pub fn new(window: Rect, size: Size, solo: bool) -> Self {
        // With its frame, and a column of air on the left to match the gap on the right.
        let framed = |scale: u16| (size.width() as u16 * 2 * scale + 3, size.height() as u16 * scale + 2);
        let reserved =
            |rows: u16| window.height.saturating_sub(2 + if window.height >= 12 { rows } else { 0 });
        let fits = |scale, side: u16| {
            framed(scale).0 + side <= window.width && framed(scale).1 <= reserved(MESSAGE_ROWS.0)
        };
        let has_side = window.width >= 3 * NARROWEST_SIDE && !(solo && fits(1, 0));
        let least_side = if has_side { NARROWEST_SIDE } else { 0 };
        let scale = (2..=LARGEST_SCALE).rev().find(|&scale| fits(scale, least_side)).unwrap_or(1);

        let width = framed(scale).0.min(window.width - least_side);
        let height = if framed(scale).1 <= reserved(MESSAGE_ROWS.0) {
            framed(scale).1
        } else {
            reserved(MESSAGE_ROWS.0 + 1)
        };
        let side = if has_side { (window.width - width).min(WIDEST_SIDE) } else { 0 };
        let middle = if has_side { height.max(reserved(MESSAGE_ROWS.0 + 2).min(14)) } else { height };
        let messages = (reserved(0) - middle).min(MESSAGE_ROWS.1);

        let whole = centred(window, (width + side).max(TEXT_WIDTH), 2 + middle + messages);
        let [header, middle, messages, footer] =
            Layout::vertical([1, middle, messages, 1].map(Constraint::Length)).areas(whole);
        let [board, side] = Layout::horizontal([width, side].map(Constraint::Length)).areas(centred(
            middle,
            width + side,
            middle.height,
        ));
        Self {
            header,
            board: Rect { height: height.min(board.height), ..board },
            scale,
            side,
            messages,
            footer,
        }
    }

    pub fn is_side_wide(&self) -> bool {
        self.side.width >= SIDE_WITH_LOG
    }
}
