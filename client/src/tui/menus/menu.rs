//! A list to choose from, and a line to type.

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use super::{Dialog, Step, edit};
use crate::tui::draw::{centred, lines, panel, wrap};
use crate::tui::keys::Action;
use crate::tui::terminal::Input;
use crate::tui::{Look, Theme};
use crate::words::fit;

const NARROWEST: u16 = 44;

pub struct Menu<T> {
    title: String,
    /// Above the items.
    pub heading: Vec<Line<'static>>,
    /// Below them, until the next key.
    pub error: Option<String>,
    items: Vec<(String, String, T)>,
    selected: usize,
    /// The first item in view, and where the items were drawn.
    shown: (usize, Rect),
}

impl<T> Menu<T> {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            heading: Vec::new(),
            error: None,
            items: Vec::new(),
            selected: 0,
            shown: (0, Rect::ZERO),
        }
    }

    pub fn add(&mut self, label: impl Into<String>, detail: impl Into<String>, answer: T) {
        self.items.push((label.into(), detail.into(), answer));
    }

    /// Keeps the selection of an earlier version of this menu.
    pub fn after(self, earlier: Self) -> Self {
        Self { selected: earlier.selected, error: earlier.error, ..self }
    }
}

impl<T: Clone> Dialog for Menu<T> {
    type Answer = T;

    fn draw(&mut self, theme: &Theme, window: Rect, buffer: &mut Buffer) {
        let widest = |text: fn(&(String, String, T)) -> &String| {
            self.items.iter().map(|item| Span::raw(text(item)).width()).max().unwrap_or(0)
        };
        let (label_width, detail_width) = (widest(|item| &item.0), widest(|item| &item.1));
        let wanted = self.heading.iter().map(Line::width).fold(label_width + detail_width + 5, usize::max);
        let width = (wanted.min(500) as u16 + 4).max(NARROWEST).min(window.width);
        let mut footing = vec![Line::default()];
        let error = self.error.iter().flat_map(|error| wrap(error, width.saturating_sub(4)));
        footing.extend(error.map(|row| Line::styled(row, theme.bad().bold())));
        footing.push(Line::styled(
            if self.items.is_empty() { "Esc goes back" } else { "Enter chooses, Esc goes back" },
            theme.dim(),
        ));

        // The heading gives way before the items do.
        let room = usize::from(window.height).saturating_sub(footing.len() + 2);
        let heading =
            if self.heading.len() + self.items.len().min(3) <= room { &self.heading[..] } else { &[] };
        let count = self.items.len().min(room - heading.len());
        let inside = panel(
            theme,
            &self.title,
            centred(window, width, (heading.len() + count + footing.len() + 2) as u16),
            buffer,
        );
        let first = self.shown.0.min(self.selected).max((self.selected + 1).saturating_sub(count.max(1)));
        self.shown = (first, Rect { y: inside.y + heading.len() as u16, height: count as u16, ..inside });
        let items = self.items.iter().enumerate().skip(first).take(count).map(|(at, (label, detail, _))| {
            let (pointer, style) = if at == self.selected {
                (theme.glyphs.pointer, theme.accent().bold())
            } else {
                (' ', theme.base())
            };
            Line::from(vec![
                Span::styled(format!("{pointer} {}   ", fit(label, label_width)), style),
                Span::styled(detail, theme.dim()),
            ])
        });
        lines(heading.iter().cloned().chain(items).chain(footing), inside, buffer);
    }

    fn input(&mut self, input: Input, look: &Look) -> Step<T> {
        let (mut chosen, mut by) = (false, 0_isize);
        match input {
            Input::Key(key) => {
                self.error = None;
                match (key.code, look.keys.action(key)) {
                    (KeyCode::Enter | KeyCode::Char(' '), _) => chosen = true,
                    (KeyCode::Esc, _) | (_, Some(Action::Quit)) => return Step::Back,
                    (KeyCode::Up | KeyCode::BackTab, _) | (_, Some(Action::Up)) => by = -1,
                    (KeyCode::Down | KeyCode::Tab, _) | (_, Some(Action::Down)) => by = 1,
                    (KeyCode::PageUp, _) => by = -10,
                    (KeyCode::PageDown, _) => by = 10,
                    _ => {}
                }
            }
            Input::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => by = -1,
                MouseEventKind::ScrollDown => by = 1,
                MouseEventKind::Down(MouseButton::Left)
                    if self.shown.1.contains(Position::new(mouse.column, mouse.row)) =>
                {
                    (self.selected, chosen) = (self.shown.0 + usize::from(mouse.row - self.shown.1.y), true);
                }
                _ => {}
            },
            Input::Interrupt | Input::Redraw => {}
        }
        self.selected = self.selected.saturating_add_signed(by).min(self.items.len().saturating_sub(1));
        self.items
            .get(self.selected)
            .filter(|_| chosen)
            .map_or(Step::Stay, |(.., answer)| Step::Done(answer.clone()))
    }
}

/// Asks for one line, until `check` accepts it.
pub struct Prompt<T> {
    pub title: &'static str,
    pub hint: &'static str,
    pub text: String,
    pub error: Option<String>,
    pub check: fn(&str) -> Result<T, String>,
}

impl<T> Dialog for Prompt<T> {
    type Answer = T;

    fn draw(&mut self, theme: &Theme, window: Rect, buffer: &mut Buffer) {
        let width = 72.min(window.width);
        let styled = |text: &str, style| {
            wrap(text, width.saturating_sub(5)).into_iter().map(move |row| Line::styled(row, style))
        };
        let mut rows: Vec<_> = styled(self.hint, theme.dim())
            .chain([Line::default()])
            .chain(styled(&self.text, theme.strong()))
            .collect();
        rows.last_mut()
            .into_iter()
            .for_each(|row| row.push_span(Span::styled(" ", theme.inverse(theme.accent()))));
        rows.extend(styled(self.error.as_deref().unwrap_or_default(), theme.bad().bold()));
        rows.push(Line::styled("Enter goes on, Esc goes back", theme.dim()));
        let inside = panel(theme, self.title, centred(window, width, rows.len() as u16 + 2), buffer);
        lines(rows, inside, buffer);
    }

    fn input(&mut self, input: Input, _: &Look) -> Step<T> {
        let Input::Key(key) = input else { return Step::Stay };
        self.error = None;
        match key.code {
            KeyCode::Esc => return Step::Back,
            KeyCode::Enter => match (self.check)(&self.text) {
                Ok(answer) => return Step::Done(answer),
                Err(why) => self.error = Some(crate::words::sentence(&why)),
            },
            _ => edit(&mut self.text, key, 200),
        }
        Step::Stay
    }
}
