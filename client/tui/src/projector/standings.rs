//! Standings that can be read from across a room: a thick bar for each player, and large digits if
//! there is space for them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_api::View;
use sweepers_core::room::{modes, situation};
use sweepers_core::text::columns::fit;
use sweepers_core::text::words;

use crate::theme::Theme;
use crate::widgets::{large_text, lines, section, take_top};

/// The rows of a line of large digits.
const LARGE_ROWS: u16 = 3;
/// A narrower list has neither bars nor large digits.
const MIN_WIDTH_FOR_BARS: u16 = 44;
const NAME_WIDTH: u16 = 20;
const MAX_ROWS: usize = 200;

pub struct Standings {
    title: String,
    rows: Vec<Row>,
}

struct Row {
    player: u32,
    /// The rank and the name.
    label: String,
    figure: String,
    /// How full the bar is, from 0 to 1.
    share: f64,
}

impl Standings {
    /// The players of the current game.
    pub fn of_game(view: &View) -> Self {
        let mode = modes::current(view);
        let players = situation::standings(view);
        let best = players
            .iter()
            .map(|player| situation::points(view, player))
            .max();
        let rows = players.iter().take(MAX_ROWS).map(|player| Row {
            player: player.id,
            label: player.name.clone(),
            figure: mode.standing(view, player),
            share: mode.share(view, player, best.unwrap_or(0)),
        });
        Self {
            title: "This game".to_owned(),
            rows: rows.collect(),
        }
    }

    /// The room's table, once it has counted a game.
    pub fn of_table(view: &View) -> Option<Self> {
        let table = view.table()?;
        let best = table.rows.first()?.points.max(1);
        let rows = table.rows.iter().take(MAX_ROWS).map(|row| Row {
            player: row.player_id,
            label: format!("{:>2} {}", row.rank, row.name),
            figure: row.points.to_string(),
            share: f64::from(row.points) / f64::from(best),
        });
        Some(Self {
            title: format!("After {}", words::count(table.games, "game")),
            rows: rows.collect(),
        })
    }

    /// The height at which every player has one row inside the frame.
    pub fn min_height(&self) -> u16 {
        self.rows.len() as u16 + 2
    }

    pub fn draw(&self, theme: &Theme, area: Rect, buffer: &mut Buffer) {
        let mut inside = section(theme, &self.title, area, buffer);
        let is_wide = inside.width >= MIN_WIDTH_FOR_BARS;
        let most_rows = if is_wide { LARGE_ROWS + 1 } else { 2 };
        let height = (inside.height / self.rows.len().max(1) as u16).clamp(1, most_rows);
        let are_numbers = self.rows.iter().all(|row| {
            row.figure
                .bytes()
                .all(|it| it.is_ascii_digit() || it == b'%')
        });
        let is_large = height >= LARGE_ROWS && are_numbers;
        let longest = self
            .rows
            .iter()
            .map(|row| row.figure.len())
            .max()
            .unwrap_or(0) as u16;
        let figure_width = if is_large { 4 * longest } else { longest };
        let name_width = if is_wide {
            Constraint::Length(NAME_WIDTH)
        } else {
            Constraint::Fill(1)
        };
        let bar_width = if is_wide {
            Constraint::Fill(1)
        } else {
            Constraint::Length(0)
        };
        let columns = Layout::horizontal([name_width, bar_width, Constraint::Length(figure_width)])
            .spacing(1);

        for row in &self.rows {
            let mut slot = take_top(&mut inside, height);
            // The last of several rows is a gap, unless the digits need it.
            slot.height = slot.height.min(if is_large {
                LARGE_ROWS
            } else {
                (height - 1).max(1)
            });
            let [mut name, mut bar, figure] = columns.areas(slot);
            let colour = theme.player(row.player);
            if is_large {
                lines(
                    large_text(theme, &row.figure, 1, |_| colour),
                    figure,
                    buffer,
                );
                take_top(&mut name, 1);
            } else {
                Line::styled(&row.figure, theme.strong())
                    .right_aligned()
                    .render(figure, buffer);
            }
            Line::styled(fit(&row.label, name.width.into()), colour.bold()).render(name, buffer);
            bar.width = (row.share.clamp(0.0, 1.0) * f64::from(bar.width)).round() as u16;
            // The lower half of the last row is left empty, as it is under the digits.
            let [upper_half, _, full] = theme.glyphs.dots;
            for position in bar.positions() {
                let is_last_row = position.y + 1 == bar.bottom() && (is_large || height == 1);
                if let Some(cell) = buffer.cell_mut(position) {
                    cell.set_char(if is_last_row { upper_half } else { full })
                        .set_style(colour);
                }
            }
        }
    }
}
