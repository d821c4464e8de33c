//! The card that shows how a stage ended. It goes beside the board, which it never covers.

mod alone;
mod contest;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::room::modes;
use sweepers_game::Performance;

use super::banner::Banner;
use crate::game::state::RoomState;
use crate::theme::Theme;
use crate::widgets::{lines, panel};

/// The columns and rows that a card's content may take.
#[derive(Clone, Copy)]
pub struct CardSpace {
    pub width: u16,
    pub height: usize,
}

#[derive(Hash)]
pub struct ResultCard {
    title: String,
    rows: Vec<Line<'static>>,
}

impl ResultCard {
    /// `None` until the stage is over.
    pub fn new(
        state: &RoomState,
        banner: &Banner,
        performance: Option<&Performance>,
        theme: &Theme,
        space: CardSpace,
    ) -> Option<Self> {
        let view = &state.view;
        if !view.phase().is_over() {
            return None;
        }
        Some(match modes::current(view).result_headings(view) {
            Some(headings) => contest::card(state, headings, theme, space),
            None => alone::card(state, banner, performance, theme, space),
        })
    }

    /// The number of rows, without the frame.
    pub fn height(&self) -> u16 {
        self.rows.len() as u16
    }

    pub fn draw(&self, theme: &Theme, area: Rect, buffer: &mut Buffer) {
        let inside = panel(theme, &self.title, area, buffer);
        lines(self.rows.iter().cloned(), inside, buffer);
    }
}
