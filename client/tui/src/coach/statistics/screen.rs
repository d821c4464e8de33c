//! Lays out and draws the statistics of one kind of board: a summary, charts and a table of games.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;
use sweepers_api::pb;
use sweepers_core::coach::Figures;
use sweepers_core::coach::figures::{efficiency, speed};

use super::game_table::{GameColumn, GameTable};
use crate::keys::Control;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};
use crate::widgets::{
    Buttons, Chart, PANEL_MARGIN, Page, TableAction, Tabs, fact, lines, section, take_top,
};

const SUMMARY_WIDTH: u16 = 34;
const MIN_CHART_WIDTH: u16 = 40;
const MIN_TOP_ROWS: u16 = 10;
const LISTS: [&str; 4] = [
    "Latest games",
    "Best times",
    "Best 3BV/s",
    "Best without flags",
];

/// What the player asks for that needs the server, or another screen.
pub enum StatisticsChoice {
    /// The kind of board with this index.
    Board(usize),
    /// The review of the replay with this id.
    Review(String),
    Replay(String),
    Help,
}

pub struct StatisticsScreen {
    pub page: Page,
    facts: Vec<(String, String)>,
    charts: [Chart; 3],
    lists: Tabs,
    /// The table of each of [`LISTS`].
    tables: [GameTable; 4],
    summary_area: Rect,
    /// One for each chart that there is room for.
    chart_areas: Vec<Rect>,
    table_area: Rect,
}

impl StatisticsScreen {
    /// `boards` names the kinds of board, and `latest` are the latest games on the chosen one.
    pub fn new(boards: Tabs, figures: Figures, latest: Vec<pb::Game>) -> Self {
        let chart = |title, decimals, value: fn(&pb::Game) -> Option<f64>| Chart {
            title,
            values: figures.recent_wins.iter().rev().filter_map(value).collect(),
            unit: "wins",
            decimals,
        };
        Self {
            page: Page::new("Statistics", boards),
            facts: figures.facts(),
            charts: [
                chart("Time in seconds", 1, |game| {
                    Some(game.elapsed_ms as f64 / 1e3)
                }),
                chart("3BV/s", 2, speed),
                chart("Efficiency in %", 0, efficiency),
            ],
            lists: Tabs::new(LISTS, 0),
            tables: [
                GameTable::new(latest, GameColumn::Date),
                GameTable::new(figures.best, GameColumn::Time),
                GameTable::new(figures.best_by_speed, GameColumn::Speed),
                GameTable::new(figures.best_without_flags, GameColumn::Time),
            ],
            summary_area: Rect::ZERO,
            chart_areas: Vec::new(),
            table_area: Rect::ZERO,
        }
    }

    fn games(&mut self) -> &mut GameTable {
        &mut self.tables[self.lists.chosen]
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let mut buttons = vec![
            ("Esc", "back", KeyCode::Esc),
            ("?", "help", KeyCode::Char('?')),
        ];
        let has_games = self.tables[self.lists.chosen].selected().is_some();
        if has_games {
            buttons.push(("Enter", "review", KeyCode::Enter));
            buttons.push(("o", "sort", KeyCode::Char('o')));
        }
        buttons.push(("Tab", "next list", KeyCode::Tab));
        if self.page.tabs.has_several() {
            buttons.push(("Right", "next board", KeyCode::Right));
        }
        if has_games {
            buttons.push(("v", "replay", KeyCode::Char('v')));
            buttons.push(("r", "reverse", KeyCode::Char('r')));
        }
        Buttons::new(buttons)
    }

    /// Answers with `choice` for the selected game's replay, if a game is selected.
    fn open_selected(
        &mut self,
        choice: fn(String) -> StatisticsChoice,
    ) -> DialogStep<StatisticsChoice> {
        match self.games().selected() {
            Some(game) => DialogStep::Done(choice(game.replay_id.clone())),
            None => DialogStep::Stay,
        }
    }

    fn switch_board(&self, step: isize) -> DialogStep<StatisticsChoice> {
        if self.page.tabs.has_several() {
            DialogStep::Done(StatisticsChoice::Board(self.page.tabs.neighbour(step)))
        } else {
            DialogStep::Stay
        }
    }
}

impl Screen for StatisticsScreen {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let mut body = self.page.arrange(window);
        let top_rows = (body.height * 2 / 5).max(MIN_TOP_ROWS).min(body.height / 2);
        let top = take_top(&mut body, top_rows);
        let [summary, charts] =
            Layout::horizontal([Constraint::Length(SUMMARY_WIDTH), Constraint::Fill(1)]).areas(top);
        let chart_count = usize::from(charts.width / MIN_CHART_WIDTH).clamp(1, self.charts.len());
        self.summary_area = summary;
        self.chart_areas = Layout::horizontal(vec![Constraint::Fill(1); chart_count])
            .split(charts)
            .to_vec();
        self.table_area = body;
        // The names of the lists stand on the table's frame.
        self.lists.area = Rect {
            height: body.height.min(1),
            ..body
        }
        .inner(Margin::new(1, 0));
        let games = self.games();
        games.update_headings(&look.theme);
        games.table.arrange(body.inner(PANEL_MARGIN));
    }

    fn draw(&self, LookAndFeel { theme, .. }: &LookAndFeel, buffer: &mut Buffer) {
        self.page.draw(&self.buttons(), theme, buffer);
        let inside = section(theme, "Summary", self.summary_area, buffer);
        let facts = self.facts.iter();
        lines(
            facts.map(|(label, value)| fact(label, value, inside.width, theme)),
            inside,
            buffer,
        );
        let styles = [theme.number(1), theme.good(), theme.number(4)];
        for ((chart, &area), style) in self.charts.iter().zip(&self.chart_areas).zip(styles) {
            chart.draw(style, theme, area, buffer);
        }

        let inside = section(theme, "", self.table_area, buffer);
        self.lists.draw(theme, buffer);
        let table = &self.tables[self.lists.chosen].table;
        table.draw(theme, buffer);
        if table.rows.is_empty() {
            let text = "None yet. Win a game without a hint or a pause.";
            lines([Line::styled(text, theme.dim())], inside, buffer);
        }
    }
}

impl Dialog for StatisticsScreen {
    type Answer = StatisticsChoice;
    const FILLS_WINDOW: bool = true;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<StatisticsChoice> {
        if let Some(index) = self.page.tabs.clicked(&input) {
            return DialogStep::Done(StatisticsChoice::Board(index));
        }
        if let Some(index) = self.lists.clicked(&input) {
            self.lists.chosen = index;
            return DialogStep::Stay;
        }
        let input = self.buttons().translate(self.page.footer, input);
        if let Input::Key(key) = input {
            self.page.error = None;
            match (key.code, look.keys.control(key)) {
                (KeyCode::Char('o'), _) => self.games().sort_by_next_column(),
                (KeyCode::Char('r'), _) => self.games().reverse(),
                (KeyCode::Char('v'), _) => return self.open_selected(StatisticsChoice::Replay),
                (KeyCode::Char('?'), _) => return DialogStep::Done(StatisticsChoice::Help),
                (KeyCode::Tab, _) => self.lists.chosen = self.lists.neighbour(1),
                (KeyCode::BackTab, _) => self.lists.chosen = self.lists.neighbour(-1),
                (KeyCode::Right, _) | (_, Some(Control::Right)) => return self.switch_board(1),
                (KeyCode::Left, _) | (_, Some(Control::Left)) => return self.switch_board(-1),
                (KeyCode::Esc, _) | (_, Some(Control::Quit | Control::Leave)) => {
                    return DialogStep::Back;
                }
                _ => {}
            }
        }
        match self.games().table.input(&input, &look.keys) {
            Some(TableAction::Open(_)) => return self.open_selected(StatisticsChoice::Review),
            Some(TableAction::Heading(column)) => self.games().sort_by(GameColumn::ALL[column]),
            None => {}
        }
        DialogStep::Stay
    }
}
