//! A screen that is filled by a table of records, such as scores, replays or rooms.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use sweepers_core::records::lists::Entry;

use super::buttons::Buttons;
use super::chart::Chart;
use super::data_table::{DataRow, DataTable, TableAction};
use super::frames::{PANEL_MARGIN, section, take_top};
use super::page::Page;
use super::tabs::Tabs;
use super::text::{lines, wrap, wrap_styled};
use crate::keys::Control;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};

/// The width of the notes when a chart is beside them.
const NOTES_WIDTH: u16 = 38;

/// What the player has chosen on a [`TableScreen`].
pub enum TableChoice<T> {
    Row(T),
    /// A row was chosen with the alternate key.
    Alternate(T),
    /// The index of another tab.
    Tab(usize),
    OwnKey,
}

pub struct TableScreen<T> {
    pub page: Page,
    /// Paragraphs in a box above the table.
    pub notes: Vec<String>,
    /// A chart beside the notes.
    pub chart: Option<Chart>,
    /// What is shown if there are no records.
    pub empty_text: &'static str,
    /// The label of Enter's button.
    pub enter_label: &'static str,
    /// A second key that chooses a row, with its label.
    pub alternate_key: Option<(char, &'static str)>,
    /// A key that is not about a row, with its label.
    pub own_key: Option<(char, &'static str)>,
    table: DataTable,
    record_count: usize,
    /// What each row of the table answers with.
    answers: Vec<T>,
    notes_area: Rect,
    chart_area: Rect,
    table_area: Rect,
}

impl<T: Clone> TableScreen<T> {
    /// Makes a row for each entry. `answer` gives the value that choosing it returns.
    pub fn of<E: Entry>(title: impl Into<String>, entries: &[E], answer: impl Fn(&E) -> T) -> Self {
        let largest = entries.iter().filter_map(E::magnitude).fold(1.0, f64::max);
        let row = |entry: &E| DataRow {
            cells: entry.cells(),
            share: entry.magnitude().map(|magnitude| magnitude / largest),
            is_dim: false,
        };
        Self {
            page: Page::new(title, Tabs::default()),
            notes: Vec::new(),
            chart: None,
            empty_text: "",
            enter_label: "choose",
            alternate_key: None,
            own_key: None,
            table: DataTable::new(E::HEADINGS, E::COLUMNS, entries.iter().map(row).collect()),
            record_count: entries.len(),
            answers: entries.iter().map(answer).collect(),
            notes_area: Rect::ZERO,
            chart_area: Rect::ZERO,
            table_area: Rect::ZERO,
        }
    }

    /// Puts an item before the records.
    pub fn prepend(&mut self, label: &str, answer: T) {
        self.insert(0, label, answer);
    }

    /// Puts an item after the records.
    pub fn append(&mut self, label: &str, answer: T) {
        self.insert(self.answers.len(), label, answer);
    }

    fn insert(&mut self, index: usize, label: &str, answer: T) {
        let row = DataRow {
            cells: vec![label.to_owned()],
            ..DataRow::default()
        };
        self.table.rows.insert(index, row);
        self.answers.insert(index, answer);
    }

    /// Takes over the selection and the error from an earlier version of this screen.
    pub fn keep_state_of(&mut self, earlier: Self) {
        self.table.select(earlier.table.selected().unwrap_or(0));
        self.page.error = earlier.page.error;
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let mut buttons = Buttons::new([("Esc", "back", KeyCode::Esc)]);
        let selected_row = self.table.selected().map(|index| &self.table.rows[index]);
        match selected_row.map(|row| row.cells.len()) {
            None => {}
            Some(1) => buttons = buttons.and("Enter", "choose", KeyCode::Enter),
            Some(_) => {
                buttons = buttons.and("Enter", self.enter_label, KeyCode::Enter);
                if let Some((key, label)) = self.alternate_key {
                    buttons = buttons.and(key, label, KeyCode::Char(key));
                }
            }
        }
        if self.page.tabs.has_several() {
            buttons = buttons.and("Tab", "next list", KeyCode::Tab);
        }
        if let Some((key, label)) = self.own_key {
            buttons = buttons.and(key, label, KeyCode::Char(key));
        }
        buttons
    }

    fn note_rows(&self, frame_width: u16) -> Vec<Line<'static>> {
        let width = frame_width.saturating_sub(2 * PANEL_MARGIN.horizontal);
        let rows = self.notes.iter().flat_map(|note| wrap(note, width));
        rows.map(Line::from).collect()
    }

    /// The choice that `typed` makes, if it is one of this screen's own keys.
    fn choice_of(&self, typed: char) -> Option<TableChoice<T>> {
        let is_typed = |&(key, _): &(char, &str)| key.eq_ignore_ascii_case(&typed);
        if self.alternate_key.as_ref().is_some_and(is_typed) {
            let answer = self.answers[self.table.selected()?].clone();
            return Some(TableChoice::Alternate(answer));
        }
        self.own_key.filter(is_typed).map(|_| TableChoice::OwnKey)
    }
}

impl<T: Clone> Screen for TableScreen<T> {
    fn arrange(&mut self, window: Rect, _: &LookAndFeel) {
        let mut body = self.page.arrange(window);
        let (notes_width, min_rows) = match self.chart {
            Some(_) => (NOTES_WIDTH, body.height * 2 / 5),
            None => (body.width, 0),
        };
        let note_rows = match self.note_rows(notes_width).len() {
            0 => 0,
            rows => (rows + 2).min(usize::from(body.height) * 2 / 3) as u16,
        };
        let top = take_top(&mut body, note_rows.max(min_rows));
        [self.notes_area, self.chart_area] =
            Layout::horizontal([Constraint::Length(notes_width), Constraint::Fill(1)]).areas(top);
        self.table_area = body;
        self.table.arrange(body.inner(PANEL_MARGIN));
    }

    fn draw(&self, LookAndFeel { theme, .. }: &LookAndFeel, buffer: &mut Buffer) {
        self.page.draw(&self.buttons(), theme, buffer);
        let inside = section(theme, "", self.notes_area, buffer);
        lines(self.note_rows(self.notes_area.width), inside, buffer);
        if let Some(chart) = &self.chart {
            chart.draw(theme.good(), theme, self.chart_area, buffer);
        }
        let mut inside = section(theme, "", self.table_area, buffer);
        self.table.draw(theme, buffer);
        if self.record_count == 0 {
            take_top(&mut inside, self.answers.len() as u16 + 2);
            let rows = wrap_styled(self.empty_text, inside.width, theme.dim());
            lines(rows.into_iter().map(Line::centered), inside, buffer);
        }
    }
}

impl<T: Clone> Dialog for TableScreen<T> {
    type Answer = TableChoice<T>;
    const FILLS_WINDOW: bool = true;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<TableChoice<T>> {
        let tabs = &self.page.tabs;
        if let Some(index) = tabs.clicked(&input) {
            return DialogStep::Done(TableChoice::Tab(index));
        }
        let input = self.buttons().translate(self.page.footer, input);
        if let Input::Key(key) = input {
            self.page.error = None;
            if let Some(choice) = key.code.as_char().and_then(|it| self.choice_of(it)) {
                return DialogStep::Done(choice);
            }
            let step = match (key.code, look.keys.control(key)) {
                (KeyCode::Esc, _) | (_, Some(Control::Quit | Control::Leave)) => {
                    return DialogStep::Back;
                }
                (KeyCode::Tab, _) | (_, Some(Control::Right)) => 1,
                (KeyCode::BackTab, _) | (_, Some(Control::Left)) => -1,
                _ => 0,
            };
            if step != 0 && self.page.tabs.has_several() {
                return DialogStep::Done(TableChoice::Tab(self.page.tabs.neighbour(step)));
            }
        }
        match self.table.input(&input, &look.keys) {
            Some(TableAction::Open(index)) => {
                DialogStep::Done(TableChoice::Row(self.answers[index].clone()))
            }
            Some(TableAction::Heading(_)) | None => DialogStep::Stay,
        }
    }
}
