//! A table of solo games that can be sorted by any column.

use sweepers_api::pb::{self, GameEnd};
use sweepers_core::coach::figures::{efficiency, ending, speed};
use sweepers_core::text::columns::Column;
use sweepers_core::text::words;

use crate::theme::Theme;
use crate::widgets::{DataRow, DataTable};

#[derive(Clone, Copy, PartialEq)]
pub enum GameColumn {
    Date,
    Result,
    Time,
    Bbbv,
    Speed,
    Efficiency,
}

const COLUMNS: &[Column] = &[
    Column::left(0),
    Column::left(0),
    Column::right(0),
    Column::right(0),
    Column::right(0),
    Column::right(0),
];

impl GameColumn {
    pub const ALL: [Self; 6] = [
        Self::Date,
        Self::Result,
        Self::Time,
        Self::Bbbv,
        Self::Speed,
        Self::Efficiency,
    ];

    fn heading(self) -> &'static str {
        match self {
            Self::Date => "Date (UTC)",
            Self::Result => "Result",
            Self::Time => "Time",
            Self::Bbbv => "3BV",
            Self::Speed => "3BV/s",
            Self::Efficiency => "Efficiency",
        }
    }

    fn cell(self, game: &pb::Game) -> String {
        let is_won = game.end() == GameEnd::Won;
        match self {
            Self::Date => words::date(game.finished_at_ms),
            Self::Result if is_won && game.unranked => "won, unranked".to_owned(),
            Self::Result => ending(game).to_owned(),
            Self::Time => words::final_time(game.elapsed_ms),
            // A game that was given up never showed its mines, so its 3BV is not known.
            Self::Bbbv if game.bbbv == 0 => String::new(),
            Self::Bbbv if is_won => game.bbbv.to_string(),
            Self::Bbbv => format!("{}/{}", game.bbbv_solved, game.bbbv),
            Self::Speed => speed(game).map_or(String::new(), |it| format!("{it:.2}")),
            Self::Efficiency => efficiency(game).map_or(String::new(), |it| format!("{it:.0}%")),
        }
    }

    fn value(self, game: &pb::Game) -> f64 {
        match self {
            Self::Date => game.finished_at_ms as f64,
            Self::Result => game.end.into(),
            Self::Time => game.elapsed_ms as f64,
            Self::Bbbv => game.bbbv.into(),
            Self::Speed => speed(game).unwrap_or(0.0),
            Self::Efficiency => efficiency(game).unwrap_or(0.0),
        }
    }

    /// Whether the best or the latest game has the highest value.
    fn starts_descending(self) -> bool {
        !matches!(self, Self::Result | Self::Time)
    }
}

pub struct GameTable {
    /// In the order of the table's rows.
    games: Vec<pb::Game>,
    sorted_by: GameColumn,
    is_descending: bool,
    pub table: DataTable,
}

impl GameTable {
    pub fn new(games: Vec<pb::Game>, sorted_by: GameColumn) -> Self {
        let mut table = Self {
            games,
            sorted_by,
            is_descending: sorted_by.starts_descending(),
            table: DataTable::default(),
        };
        table.sort();
        table
    }

    pub fn selected(&self) -> Option<&pb::Game> {
        self.games.get(self.table.selected()?)
    }

    /// Sorts by `column`, or reverses the order if the table is sorted by it already.
    pub fn sort_by(&mut self, column: GameColumn) {
        self.is_descending = if column == self.sorted_by {
            !self.is_descending
        } else {
            column.starts_descending()
        };
        self.sorted_by = column;
        self.sort();
    }

    pub fn sort_by_next_column(&mut self) {
        let next = (self.sorted_by as usize + 1) % GameColumn::ALL.len();
        self.sort_by(GameColumn::ALL[next]);
    }

    pub fn reverse(&mut self) {
        self.sort_by(self.sorted_by);
    }

    fn sort(&mut self) {
        let column = self.sorted_by;
        // A quick loss is not a good time, so by any figure the wins come first.
        let compares_figures = !matches!(column, GameColumn::Date | GameColumn::Result);
        let comes_last = |game: &pb::Game| compares_figures && game.end() != GameEnd::Won;
        let sign = if self.is_descending { -1.0 } else { 1.0 };
        let value = |game: &pb::Game| sign * column.value(game);
        self.games.sort_by(|a, b| {
            let by_group = comes_last(a).cmp(&comes_last(b));
            by_group.then(value(a).total_cmp(&value(b)))
        });

        let wins = self.games.iter().filter(|game| game.end() == GameEnd::Won);
        let top_speed = wins.filter_map(speed).fold(f64::EPSILON, f64::max);
        let row = |game: &pb::Game| DataRow {
            cells: GameColumn::ALL.map(|column| column.cell(game)).into(),
            share: speed(game)
                .filter(|_| game.end() == GameEnd::Won)
                .map(|it| it / top_speed),
            is_dim: game.end() != GameEnd::Won,
        };
        self.table = DataTable::new(&[], COLUMNS, self.games.iter().map(row).collect());
    }

    /// Writes the headings, with a mark on the column by which the table is sorted.
    pub fn update_headings(&mut self, theme: &Theme) {
        let heading = |column: GameColumn| {
            if column == self.sorted_by {
                let mark = theme.glyphs.sorted[usize::from(self.is_descending)];
                format!("{}{mark}", column.heading())
            } else {
                column.heading().to_owned()
            }
        };
        self.table.bar_heading = "Speed";
        self.table.headings = GameColumn::ALL.map(heading).into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_by_time_puts_a_quick_loss_after_the_wins() {
        let game = |end: GameEnd, elapsed_ms| pb::Game {
            end: end.into(),
            elapsed_ms,
            ..Default::default()
        };
        let games = vec![
            game(GameEnd::Won, 20),
            game(GameEnd::ForcedLoss, 1),
            game(GameEnd::Won, 10),
        ];
        let times = |table: &GameTable| Vec::from_iter(table.games.iter().map(|it| it.elapsed_ms));
        let mut table = GameTable::new(games, GameColumn::Time);
        assert_eq!(times(&table), [10, 20, 1]);
        table.reverse();
        assert_eq!(times(&table), [20, 10, 1]);
    }
}
