//! The drill screen. It shows one small position after another, and asks for a cell that must be
//! safe or must be a mine.

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_api::Client;
use sweepers_core::coach::{Answer, Exercise, ProofWalk, Trainer};
use sweepers_core::context::ClientContext;
use sweepers_core::records::archive::Archive;
use sweepers_core::text::columns::Column;
use sweepers_game::{Cell, Pattern, Size, Tile};

use crate::cells::Diagram;
use crate::keys::{Control, Keymap};
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen, Ui};
use crate::widgets::{Buttons, TextTable, click, lines, section, take_top, wrap_styled};

const SIDE_WIDTH: u16 = 38;
/// The height of the question and its frame, beside the board and above it.
const TEXT_HEIGHT: (u16, u16) = (12, 8);
const RESULT_COLUMNS: [Column; 3] = [Column::left(16), Column::right(8), Column::right(6)];

struct DrillScreen<'a> {
    exercise: &'a Exercise,
    size: Size,
    tiles: Vec<Tile>,
    cursor: Cell,
    shows_cursor: bool,
    /// The verdict, once the player has answered or given up.
    answer: Option<Answer>,
    /// The answer's proof.
    proof: Option<ProofWalk>,
    /// Why the last key or click did not count as an answer.
    input_hint: Option<String>,
    /// A row for each pattern, with the player's answers and usual time.
    results: Vec<[String; 3]>,
    diagram: Diagram,
    header: Rect,
    /// Empty if the window is too narrow, or there are no results yet.
    side: Rect,
    text: Rect,
    footer: Rect,
}

impl<'a> DrillScreen<'a> {
    /// Starts with the cursor in the middle. Returns `None` if the position has no cells.
    fn new(exercise: &'a Exercise, results: Vec<[String; 3]>) -> Option<Self> {
        let size = exercise.board.size();
        let cursor = size.cell(size.width() / 2, size.height() / 2)?;
        Some(Self {
            exercise,
            size,
            tiles: size.cells().map(|cell| exercise.board.tile(cell)).collect(),
            cursor,
            shows_cursor: true,
            answer: None,
            proof: None,
            input_hint: None,
            results,
            diagram: Diagram::default(),
            header: Rect::ZERO,
            side: Rect::ZERO,
            text: Rect::ZERO,
            footer: Rect::ZERO,
        })
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let leave = Buttons::new([("q", "quit", KeyCode::Esc)]);
        match &self.proof {
            Some(proof) if proof.has_several_steps() => leave
                .and("Enter", "next drill", KeyCode::Enter)
                .and("e", "next step", KeyCode::Char('e')),
            Some(_) => leave.and("Enter", "next drill", KeyCode::Enter),
            None => leave.and("Enter", "answer", KeyCode::Enter).and(
                "?",
                "show the answer",
                KeyCode::Char('?'),
            ),
        }
    }

    fn move_cursor(&mut self, dx: i32, dy: i32) {
        let (x, y) = self.size.xy(self.cursor);
        if let Some(cell) = self
            .size
            .cell(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy))
        {
            self.cursor = cell;
        }
    }

    /// Answers with the cell under the cursor, or goes on to the next drill if this one is
    /// answered. A cell that is open or flagged is refused, and does not count as a wrong answer.
    fn choose(&mut self) -> DialogStep<Option<Cell>> {
        if self.answer.is_some() || self.tiles[self.cursor.index()].can_open() {
            return DialogStep::Done(Some(self.cursor));
        }
        self.input_hint = Some("Move to a hidden cell first.".to_owned());
        DialogStep::Stay
    }

    /// Handles the open key or the flag key. Only the one that would be right in a real game is
    /// accepted, so that the drill does not train a wrong reflex.
    fn press(&mut self, control: Control, keys: &Keymap) -> DialogStep<Option<Cell>> {
        let (wanted, verb) = match self.exercise.drill.asks_for_mine {
            true => (Control::Flag, "flag"),
            false => (Control::Open, "open"),
        };
        if self.answer.is_some() || control == wanted {
            return self.choose();
        }
        self.input_hint = Some(format!("Press {} to {verb} a cell.", keys.key(wanted)));
        DialogStep::Stay
    }

    fn on_key(&mut self, key: KeyEvent, keys: &Keymap) -> DialogStep<Option<Cell>> {
        match (key.code, keys.control(key)) {
            (KeyCode::Esc, _) | (_, Some(Control::Quit | Control::Leave)) => {
                return DialogStep::Back;
            }
            (KeyCode::Enter, _) => return self.choose(),
            (_, Some(control @ (Control::Open | Control::Flag))) => {
                return self.press(control, keys);
            }
            (KeyCode::Char('e'), _) if let Some(proof) = &mut self.proof => proof.advance(),
            _ if self.answer.is_some() => {}
            (KeyCode::Char('?'), _) => return DialogStep::Done(None),
            (_, Some(control)) => {
                // The position is small, so even a jump moves by only one cell.
                if let Some((dx, dy)) = control.direction() {
                    self.move_cursor(dx.signum(), dy.signum());
                }
            }
            (_, None) => {}
        }
        DialogStep::Stay
    }

    /// The cursor follows the mouse, and any button answers.
    fn on_mouse(&mut self, mouse: MouseEvent) -> DialogStep<Option<Cell>> {
        if let Some((x, y)) = self.diagram.viewport.cell_at(mouse.column, mouse.row)
            && let Some(cell) = self.size.cell(x, y)
        {
            self.cursor = cell;
            if matches!(mouse.kind, MouseEventKind::Down(_)) {
                return self.choose();
            }
        }
        DialogStep::Stay
    }

    /// The style of the cursor and the text, which shows whether the answer was right.
    fn verdict_style(&self, theme: &Theme) -> Style {
        match &self.answer {
            Some(answer) if answer.is_right => theme.good(),
            Some(_) => theme.bad(),
            None => theme.strong(),
        }
    }

    fn draw_header(&self, theme: &Theme, buffer: &mut Buffer) {
        if self.answer.is_some() {
            Diagram::legend(theme)
                .right_aligned()
                .render(self.header, buffer);
        }
        if let Some(hint) = &self.input_hint {
            Line::styled(hint, theme.bad().bold())
                .right_aligned()
                .render(self.header, buffer);
        }
        Span::styled("Drill", theme.accent().bold()).render(self.header, buffer);
    }

    fn draw_board(&self, theme: &Theme, buffer: &mut Buffer) {
        let proof = self.proof.as_ref();
        let mut marked = Vec::new();
        if self.shows_cursor {
            marked.push((self.cursor, self.verdict_style(theme), ['[', ']']));
        }
        self.diagram
            .draw((self.size, &self.tiles), proof, &marked, theme, buffer);
    }

    /// Draws the question or the verdict, with its first paragraph emphasised.
    fn draw_text(&self, theme: &Theme, buffer: &mut Buffer) {
        let paragraphs = match self.answer.as_ref().zip(self.proof.as_ref()) {
            Some((answer, proof)) => vec![answer.text.clone(), proof.text("e")],
            None => self.exercise.question(),
        };
        let styles = [self.verdict_style(theme).bold(), theme.base()];
        let title = if self.answer.is_some() {
            "Answer"
        } else {
            "Question"
        };
        let inside = section(theme, title, self.text, buffer);
        let mut rows = Vec::new();
        for (paragraph, style) in paragraphs.iter().zip(styles) {
            rows.extend(wrap_styled(paragraph, inside.width, style));
        }
        lines(rows, inside, buffer);
    }

    fn draw_results(&self, theme: &Theme, buffer: &mut Buffer) {
        let inside = section(theme, "Right answers, and usual time", self.side, buffer);
        let rows = self
            .results
            .iter()
            .map(|row| row.iter().map(Line::raw).collect());
        TextTable::new(RESULT_COLUMNS, rows).draw(0, inside, buffer);
    }
}

impl Screen for DrillScreen<'_> {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let row = Constraint::Length(1);
        let rest = Constraint::Fill(1);
        let [header, body, footer] =
            Layout::vertical([row, rest, row]).areas(window.inner(Margin::new(1, 0)));
        self.header = header;
        self.footer = footer;
        let (height_beside, height_above) = TEXT_HEIGHT;
        let mut board;
        if body.width >= 2 * SIDE_WIDTH {
            let [left, mut side] =
                Layout::horizontal([rest, Constraint::Length(SIDE_WIDTH)]).areas(body);
            let text_height = if self.results.is_empty() {
                side.height
            } else {
                height_beside.max(side.height.saturating_sub(self.results.len() as u16 + 2))
            };
            self.text = take_top(&mut side, text_height);
            self.side = side;
            board = left;
        } else {
            board = body;
            self.text = take_top(&mut board, height_above.min(body.height / 2));
            self.side = Rect::ZERO;
        }
        let cursor = self.size.xy(self.cursor);
        self.diagram
            .arrange(board, self.size, cursor, look.cell_size);
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        let theme = &look.theme;
        self.draw_header(theme, buffer);
        self.draw_board(theme, buffer);
        self.draw_text(theme, buffer);
        self.buttons()
            .line(theme, self.footer.width)
            .render(self.footer, buffer);
        if !self.side.is_empty() {
            self.draw_results(theme, buffer);
        }
    }
}

impl Dialog for DrillScreen<'_> {
    /// The chosen cell, or `None` if the player gives up. Once the verdict is shown, either one
    /// asks for the next drill.
    type Answer = Option<Cell>;
    const FILLS_WINDOW: bool = true;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<Option<Cell>> {
        let is_click = click(&input).is_some();
        if is_click || matches!(input, Input::Key(_)) {
            self.input_hint = None;
        }
        match self.buttons().translate(self.footer, input) {
            Input::Key(key) => self.on_key(key, &look.keys),
            Input::Mouse(mouse) if self.answer.is_none() => self.on_mouse(mouse),
            Input::Mouse(_) if is_click => self.choose(),
            Input::Mouse(_) | Input::Paste(_) | Input::Interrupt | Input::Redraw => {
                DialogStep::Stay
            }
        }
    }
}

/// Runs drills until the player leaves. They practise `only` one pattern if it is given, and
/// otherwise whichever the trainer finds due.
pub async fn drill(ui: &mut Ui, context: &ClientContext, only: Option<Pattern>) -> Result<()> {
    let server = Archive::of_private_games(context).open(context).await?;
    let asked = ask_drills(ui, &server.client, context, only).await;
    server.close().await;
    asked
}

async fn ask_drills(
    ui: &mut Ui,
    server: &Client,
    context: &ClientContext,
    only: Option<Pattern>,
) -> Result<()> {
    let mut trainer = Trainer::load(context);
    loop {
        let exercise = trainer.next(server, only).await?;
        let Some(mut screen) = DrillScreen::new(&exercise, trainer.table()) else {
            return Ok(());
        };
        let Some(chosen) = ui.ask(&mut screen).await? else {
            return Ok(());
        };

        // Show the verdict, until the player asks for the next drill.
        let answer = trainer.update(context, |trainer| trainer.answer(&exercise, chosen));
        screen.proof = Some(ProofWalk::new(answer.proof.clone()));
        screen.answer = Some(answer);
        screen.results = trainer.table();
        screen.shows_cursor = chosen.is_some();
        screen.input_hint = None;
        if ui.ask(&mut screen).await?.is_none() {
            return Ok(());
        }
    }
}
