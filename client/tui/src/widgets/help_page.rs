//! A page of help that scrolls. It has headings, paragraphs, and lists of keys or words.

use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_core::text::columns::fit;

use super::buttons::Buttons;
use super::frames::{PANEL_MARGIN, centred, last_row, panel};
use super::scrolling::{rows_moved, scrollbar};
use super::text::{lines, wrap};
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};

const MAX_WIDTH: u16 = 90;
/// The width of a list's first column.
const TERM_WIDTH: u16 = 19;
/// The rows that the frame, a blank line and the buttons take.
const FIXED_ROWS: u16 = 4;

enum Block {
    Heading(&'static str),
    Paragraph(String),
    /// A key or a word, and what it does or means.
    Entry(String, String),
}

pub struct HelpPage {
    title: &'static str,
    blocks: Vec<Block>,
    first_row: usize,
    area: Rect,
}

impl HelpPage {
    pub fn new(title: &'static str) -> Self {
        Self {
            title,
            blocks: Vec::new(),
            first_row: 0,
            area: Rect::ZERO,
        }
    }

    /// Adds a section of paragraphs.
    pub fn with_text(
        mut self,
        heading: &'static str,
        paragraphs: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.blocks.push(Block::Heading(heading));
        let paragraphs = paragraphs.into_iter().map(|it| Block::Paragraph(it.into()));
        self.blocks.extend(paragraphs);
        self
    }

    /// Adds a section that lists keys or words, each with what it does or means. An empty list adds
    /// nothing.
    pub fn with_list(
        mut self,
        heading: &'static str,
        entries: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let mut entries = entries.into_iter().peekable();
        if entries.peek().is_some() {
            self.blocks.push(Block::Heading(heading));
        }
        let entries = entries.map(|(term, meaning)| Block::Entry(term.into(), meaning.into()));
        self.blocks.extend(entries);
        self
    }

    fn rows(&self, width: u16, theme: &Theme) -> Vec<Line<'static>> {
        let mut rows = Vec::new();
        for block in &self.blocks {
            match block {
                Block::Heading(heading) => {
                    if !rows.is_empty() {
                        rows.push(Line::default());
                    }
                    rows.push(Line::styled(*heading, theme.strong()));
                }
                Block::Paragraph(text) => {
                    rows.extend(wrap(text, width).into_iter().map(Line::from))
                }
                Block::Entry(term, meaning) => {
                    let wrapped = wrap(meaning, width.saturating_sub(TERM_WIDTH));
                    for (index, row) in wrapped.into_iter().enumerate() {
                        let term = fit(if index == 0 { term } else { "" }, TERM_WIDTH.into());
                        rows.push(Line::from(vec![
                            Span::styled(term, theme.accent()),
                            row.into(),
                        ]));
                    }
                }
            }
        }
        rows
    }

    fn text_area(&self) -> Rect {
        Rect {
            height: self.area.height.saturating_sub(FIXED_ROWS),
            ..self.area.inner(PANEL_MARGIN)
        }
    }
}

impl Screen for HelpPage {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let width = MAX_WIDTH.min(window.width);
        let text_width = width.saturating_sub(2 * PANEL_MARGIN.horizontal);
        let row_count = self.rows(text_width, &look.theme).len();
        let height = (row_count + usize::from(FIXED_ROWS)).min(window.height.into());
        self.area = centred(window, width, height as u16);
        let hidden_rows = row_count.saturating_sub(self.text_area().height.into());
        self.first_row = self.first_row.min(hidden_rows);
    }

    fn draw(&self, LookAndFeel { theme, .. }: &LookAndFeel, buffer: &mut Buffer) {
        let inside = panel(theme, self.title, self.area, buffer);
        let text_area = self.text_area();
        let rows = self.rows(text_area.width, theme);
        let mut buttons = Buttons::new([("Esc", "close", ())]);
        if rows.len() > text_area.height.into() {
            buttons = buttons.and("Up, Down", "scroll", ());
        }
        let track = Rect {
            x: self.area.right().saturating_sub(1),
            width: 1,
            ..text_area
        };
        scrollbar(self.first_row, rows.len(), track, theme, buffer);
        lines(rows.into_iter().skip(self.first_row), text_area, buffer);
        buttons
            .line(theme, inside.width)
            .render(last_row(inside), buffer);
    }
}

impl Dialog for HelpPage {
    type Answer = ();
    const FILLS_WINDOW: bool = true;

    /// Any key or click that does not scroll closes the page.
    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<()> {
        let input = match input {
            Input::Key(key) if key.code == KeyCode::Char(' ') => {
                Input::Key(KeyCode::PageDown.into())
            }
            other => other,
        };
        if let Some(rows) = rows_moved(&input, &look.keys, self.text_area().height) {
            self.first_row = self.first_row.saturating_add_signed(rows);
            return DialogStep::Stay;
        }
        match input {
            Input::Key(_) => DialogStep::Back,
            Input::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Down(_)) => {
                DialogStep::Back
            }
            _ => DialogStep::Stay,
        }
    }
}
