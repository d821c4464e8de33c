//! The outline of a screen that fills the window: a title with tabs, a body, and a row of buttons.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthStr;

use super::buttons::Buttons;
use super::tabs::Tabs;
use super::text::{lines, wrap, wrap_styled};
use crate::theme::Theme;

/// A longer error is cut off.
const MAX_ERROR_ROWS: usize = 3;

#[derive(Default)]
pub struct Page {
    pub title: String,
    pub tabs: Tabs,
    /// A message above the buttons.
    pub error: Option<String>,
    header: Rect,
    error_area: Rect,
    pub footer: Rect,
}

impl Page {
    pub fn new(title: impl Into<String>, tabs: Tabs) -> Self {
        Self {
            title: title.into(),
            tabs,
            ..Self::default()
        }
    }

    /// Returns the area of the body.
    pub fn arrange(&mut self, window: Rect) -> Rect {
        let error_rows = match &self.error {
            Some(error) => wrap(error, window.width.saturating_sub(2)).len(),
            None => 0,
        };
        let [header, body, error, footer] = Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(error_rows.min(MAX_ERROR_ROWS) as u16),
            Constraint::Length(1),
        ])
        .areas(window);
        let padded = |area: Rect| area.inner(Margin::new(1, 0));
        let title_width = (self.title.width() + 2).min(header.width.into()) as u16;
        [self.header, self.tabs.area] =
            Layout::horizontal([Constraint::Length(title_width), Constraint::Fill(1)])
                .areas(padded(header));
        self.error_area = padded(error);
        self.footer = padded(footer);
        body
    }

    pub fn draw<T: Copy>(&self, buttons: &Buttons<T>, theme: &Theme, buffer: &mut Buffer) {
        Line::styled(&self.title, theme.accent().bold()).render(self.header, buffer);
        self.tabs.draw(theme, buffer);
        if let Some(error) = &self.error {
            let rows = wrap_styled(error, self.error_area.width, theme.bad().bold());
            lines(rows, self.error_area, buffer);
        }
        buttons
            .line(theme, self.footer.width)
            .render(self.footer, buffer);
    }
}
