//! Drills, one after another.

use anyhow::Result;
use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_core::coach::{Answer, Exercise, Trainer};
use sweepers_core::context::ClientContext;
use sweepers_core::text::columns::Column;
use sweepers_game::{Cell, Pattern, Size, Tile};

use crate::cells::Diagram;
use crate::keys::{Control, Keymap};
use crate::ui::{Dialog, Input, Look, Reaction, Screen, Ui};
use crate::widgets::{Buttons, Grid, click, lines, section, wrap};

const SIDE_WIDTH: u16 = 38;
const TEXT_ROWS: u16 = 4;
const COLUMNS: [Column; 3] = [Column::left(16), Column::right(8), Column::right(6)];

struct DrillScreen<'a> {
    exercise: &'a Exercise,
    size: Size,
    tiles: Vec<Tile>,
    cursor: Cell,
    shows_cursor: bool,
    answer: Option<Answer>,
    /// Why the last key or click was no answer.
    nudge: Option<String>,
    /// How each pattern has gone.
    table: Vec<[String; 3]>,
    diagram: Diagram,
    /// The header, the side, the text and the footer.
    areas: [Rect; 4],
}

impl DrillScreen<'_> {
    fn buttons(&self) -> Buttons<KeyCode> {
        let leave = Buttons::new([("q", "quit", KeyCode::Esc)]);
        match self.answer {
            Some(_) => leave.and("Enter", "next", KeyCode::Enter),
            None => leave
                .and("Enter", "or a click answers", KeyCode::Enter)
                .and("?", "shows the answer", KeyCode::Char('?')),
        }
    }

    fn step(&mut self, dx: i32, dy: i32) {
        let (x, y) = self.size.xy(self.cursor);
        self.cursor = self
            .size
            .cell(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy))
            .unwrap_or(self.cursor);
    }

    /// A cell that is open or has a flag is no answer, and costs nothing.
    fn choose(&mut self) -> Reaction<Option<Cell>> {
        if self.answer.is_some() || self.tiles[self.cursor.index()].can_open() {
            return Reaction::Done(Some(self.cursor));
        }
        self.nudge = Some("Move to a hidden cell first.".to_owned());
        Reaction::Stay
    }

    /// Only the key that would be right in a game answers, so that no wrong reflex is trained.
    fn press(&mut self, control: Control, keys: &Keymap) -> Reaction<Option<Cell>> {
        let (wanted, verb) = match self.exercise.drill.asks_for_a_mine() {
            true => (Control::Flag, "flags"),
            false => (Control::Open, "opens"),
        };
        if self.answer.is_some() || control == wanted {
            return self.choose();
        }
        self.nudge = Some(format!("{} {verb} a cell.", keys.key(wanted)));
        Reaction::Stay
    }
}

impl Screen for DrillScreen<'_> {
    fn arrange(&mut self, window: Rect, _: &Look) {
        let rows = Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(TEXT_ROWS),
            Constraint::Length(1),
        ]);
        let [header, middle, text, footer] = rows.areas(window.inner(Margin::new(1, 0)));
        let side = if middle.width >= 2 * SIDE_WIDTH && !self.table.is_empty() {
            SIDE_WIDTH
        } else {
            0
        };
        let [board, side] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)]).areas(middle);
        self.areas = [header, side, text, footer];
        self.diagram.arrange(board, self.size, self.cursor);
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        let (theme, [header, side, text, footer]) = (&look.theme, self.areas);
        buffer.reset();
        buffer.set_style(buffer.area, theme.base());
        let (texts, style) = match &self.answer {
            Some(answer) => (
                answer.text.to_vec(),
                if answer.is_right {
                    theme.good()
                } else {
                    theme.bad()
                },
            ),
            None => (self.exercise.question(), theme.strong()),
        };
        if self.answer.is_some() {
            Diagram::legend(theme)
                .right_aligned()
                .render(header, buffer);
        }
        if let Some(nudge) = &self.nudge {
            Line::styled(nudge, theme.bad().bold())
                .right_aligned()
                .render(header, buffer);
        }
        Span::styled("Drill", theme.accent().bold()).render(header, buffer);
        let proof = self
            .answer
            .as_ref()
            .and_then(|answer| answer.proof.as_ref());
        let cursor = self
            .shows_cursor
            .then_some((self.cursor, style, ['[', ']']));
        self.diagram.draw(
            (self.size, &self.tiles),
            proof,
            &Vec::from_iter(cursor),
            theme,
            buffer,
        );
        let styled = texts.iter().zip([style.bold(), theme.base()]);
        lines(
            styled.flat_map(|(it, style)| {
                wrap(it, text.width)
                    .into_iter()
                    .map(move |row| Line::styled(row, style))
            }),
            text,
            buffer,
        );
        self.buttons()
            .line(theme, footer.width)
            .render(footer, buffer);
        if !side.is_empty() {
            let inside = section(theme, "Your answers, and usual times", side, buffer);
            Grid::new(
                COLUMNS,
                self.table
                    .iter()
                    .map(|row| row.iter().map(Line::raw).collect()),
            )
            .draw(0, inside, buffer);
        }
    }
}

impl Dialog for DrillScreen<'_> {
    /// The cell, or none for giving up. After the answer, either means the next drill.
    type Answer = Option<Cell>;

    fn input(&mut self, input: Input, look: &Look) -> Reaction<Option<Cell>> {
        let is_a_click = click(&input).is_some();
        self.nudge
            .take_if(|_| is_a_click || matches!(input, Input::Key(_)));
        match self.buttons().translate(self.areas[3], input) {
            Input::Mouse(_) if self.answer.is_some() && is_a_click => return self.choose(),
            Input::Mouse(mouse) if self.answer.is_none() => {
                if let Some(cell) = self
                    .diagram
                    .viewport
                    .cell_at(mouse.column, mouse.row)
                    .and_then(|(x, y)| self.size.cell(x, y))
                {
                    self.cursor = cell;
                    if matches!(mouse.kind, MouseEventKind::Down(_)) {
                        return self.choose();
                    }
                }
            }
            Input::Key(key) => match (key.code, look.keys.control(key)) {
                (KeyCode::Esc, _) | (_, Some(Control::Quit | Control::Leave)) => {
                    return Reaction::Back;
                }
                (KeyCode::Enter, _) => return self.choose(),
                (_, Some(control @ (Control::Open | Control::Flag))) => {
                    return self.press(control, &look.keys);
                }
                _ if self.answer.is_some() => {}
                (KeyCode::Char('?'), _) => return Reaction::Done(None),
                (_, Some(control)) => control
                    .direction()
                    .into_iter()
                    .for_each(|(dx, dy)| self.step(dx.signum(), dy.signum())),
                _ => {}
            },
            _ => {}
        }
        Reaction::Stay
    }
}

/// Of `only` one pattern, or else of whatever is due.
pub async fn drill(ui: &mut Ui, context: &ClientContext, only: Option<Pattern>) -> Result<()> {
    let mut trainer = Trainer::of(context);
    loop {
        let exercise = trainer
            .next(&context.platform.environment().compute, only)
            .await?;
        let size = exercise.drill.position().size();
        let Some(cursor) = size.cell(size.width() / 2, size.height() / 2) else {
            return Ok(());
        };
        let tiles = exercise
            .drill
            .rows()
            .concat()
            .chars()
            .filter_map(Tile::from_char)
            .collect();
        let (table, diagram, areas) = (trainer.table(), Diagram::default(), [Rect::ZERO; 4]);
        let mut screen = DrillScreen {
            exercise: &exercise,
            size,
            tiles,
            cursor,
            shows_cursor: true,
            answer: None,
            nudge: None,
            table,
            diagram,
            areas,
        };
        let Some(cell) = ui.ask(&mut screen).await? else {
            return Ok(());
        };
        (screen.answer, screen.table) = (Some(trainer.answer(&exercise, cell)), trainer.table());
        (screen.shows_cursor, screen.nudge) = (cell.is_some(), None);
        trainer.save(context);
        if ui.ask(&mut screen).await?.is_none() {
            return Ok(());
        }
    }
}
