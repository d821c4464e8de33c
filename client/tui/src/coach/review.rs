//! The review screen. It steps through a finished game with a verdict on each move, and lets the
//! player play on from any of them.

use anyhow::Result;
use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_api::{pb, printable};
use sweepers_core::coach::{GameReview, Practice, ProofWalk};
use sweepers_core::context::ClientContext;
use sweepers_core::text::words;
use sweepers_game::Tile;

use super::{drill, timeline};
use crate::cells::Diagram;
use crate::dialog::error_as_message;
use crate::game::LiveGame;
use crate::glossary;
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen, Ui};
use crate::widgets::{Buttons, HelpPage, click, lines, section, wrap, wrap_styled};

const SUMMARY_WIDTH: u16 = 36;
/// The least height of the text below the board. A longer text may take up to a quarter of the
/// window.
const MIN_TEXT_HEIGHT: u16 = 4;

/// What the player can start from the review.
enum ReviewAction {
    /// Practise on the same board, from the move with this index.
    PlayFrom(usize),
    Drill,
    /// The summary, the keys and the words, on a page of their own.
    Help,
}

struct ReviewScreen<'a> {
    game: &'a GameReview,
    /// The indices of the moves that are worth a look, in order.
    highlights: Vec<usize>,
    /// The move that is shown.
    move_index: usize,
    /// Whether the board is shown as it was when that move's wrong flag was set.
    shows_flag: bool,
    /// The board that is shown, and the proof on it.
    tiles: Vec<Tile>,
    proof: Option<ProofWalk>,
    error: Option<String>,
    diagram: Diagram,
    header: Rect,
    side: Rect,
    timeline: Rect,
    text: Rect,
    footer: Rect,
}

impl<'a> ReviewScreen<'a> {
    fn new(game: &'a GameReview) -> Self {
        let highlights = game.highlights();
        let move_index = game
            .last_mine()
            .or(highlights.first().copied())
            .unwrap_or(0);
        let mut screen = Self {
            game,
            highlights,
            move_index,
            shows_flag: false,
            tiles: Vec::new(),
            proof: None,
            error: None,
            diagram: Diagram::default(),
            header: Rect::ZERO,
            side: Rect::ZERO,
            timeline: Rect::ZERO,
            text: Rect::ZERO,
            footer: Rect::ZERO,
        };
        screen.go_to(move_index);
        screen
    }

    fn played(&self) -> &'a pb::ReviewedMove {
        &self.game.moves()[self.move_index]
    }

    /// The wrong flag, while the moment at which it was set is shown.
    fn shown_flag(&self) -> Option<&'a pb::WrongFlag> {
        self.played()
            .wrong_flag
            .as_ref()
            .filter(|_| self.shows_flag)
    }

    /// Shows a move. If a wrong flag led to it, it starts at the moment when that was set.
    fn go_to(&mut self, move_index: usize) {
        self.move_index = move_index;
        self.show_flag(true);
    }

    fn show_flag(&mut self, shows_flag: bool) {
        self.shows_flag = shows_flag;
        let (index, proof) = match self.shown_flag() {
            Some(flag) => (flag.next_move as usize, &flag.proof),
            None => (self.move_index, &self.played().proof),
        };
        self.tiles = self.game.tiles_before(index);
        self.proof = proof.clone().map(ProofWalk::new);
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let help = if self.side.is_empty() {
            "summary"
        } else {
            "help"
        };
        let mut keys = vec![('q', "quit"), ('?', help)];
        if !self.highlights.is_empty() {
            keys.push(('n', "next mark"));
        }
        if self
            .proof
            .as_ref()
            .is_some_and(ProofWalk::has_several_steps)
        {
            keys.push(('e', "next step"));
        }
        if self.played().wrong_flag.is_some() {
            keys.push((
                'f',
                if self.shows_flag {
                    "show the move"
                } else {
                    "show the flag"
                },
            ));
        }
        keys.extend([('.', "next move"), (',', "back")]);
        if self.game.solution.is_some() {
            keys.extend([('p', "play from here"), ('r', "play again")]);
        }
        keys.push(('t', "drill"));
        Buttons::new(
            keys.into_iter()
                .map(|(key, label)| (key, label, KeyCode::Char(key))),
        )
    }

    /// The summary of the whole game, followed by the legend of the timeline.
    fn summary(&self, width: u16, theme: &Theme) -> Vec<Line<'static>> {
        let mut rows = Vec::new();
        for paragraph in &self.game.summary() {
            rows.extend(wrap(paragraph, width).into_iter().map(Line::from));
            rows.push(Line::default());
        }
        rows.extend(wrap_styled(timeline::LEGEND, width, theme.dim()));
        rows
    }

    fn help(&self) -> HelpPage {
        let mut keys = vec![
            ("n Space Tab", "go to the next marked move"),
            ("N Shift-Tab", "go to the previous one"),
            (". Right", "go to the next move"),
            (", Left", "go to the previous move"),
            ("Home, End", "go to the first or the last move"),
            ("e Enter", "show the next step of the proof"),
        ];
        if self.played().wrong_flag.is_some() {
            keys.push((
                "f",
                "switch between the wrong flag and the move that it led to",
            ));
        }
        if self.game.solution.is_some() {
            keys.push(("p", "play on from this move, as practice"));
            keys.push(("r", "play this board again"));
        }
        keys.push(("t", "drill the pattern that you most need"));
        HelpPage::new("Review")
            .with_text("Summary", self.game.summary())
            .with_text("Timeline", [timeline::LEGEND])
            .with_list("Keys", keys)
            .with_list(
                "Words",
                [
                    glossary::FORCED,
                    glossary::BBBV,
                    glossary::SPEED,
                    glossary::EFFICIENCY,
                ],
            )
    }

    fn verdict_style(&self, theme: &Theme) -> Style {
        if self.game.is_mistake(self.move_index) || self.played().mine.is_some() {
            theme.bad()
        } else {
            theme.strong()
        }
    }

    /// The text below the board: any error, the verdict on the move, and its proof.
    fn explanation(&self, width: u16, theme: &Theme) -> Vec<Line<'static>> {
        let mut rows = Vec::new();
        if let Some(error) = &self.error {
            rows.extend(wrap_styled(error, width, theme.bad().bold()));
        }
        let mut verdict = printable(&self.played().text);
        if let Some(flag) = self.shown_flag() {
            verdict += &format!(" {}", printable(&flag.text));
        }
        rows.extend(wrap_styled(
            &verdict,
            width,
            self.verdict_style(theme).bold(),
        ));
        if let Some(proof) = &self.proof {
            rows.extend(wrap_styled(&proof.text("e"), width, theme.base()));
        }
        rows
    }

    fn step(&mut self, by: isize) {
        let index = self.move_index.saturating_add_signed(by);
        self.go_to(index.min(self.game.moves().len() - 1));
    }

    /// Goes to the next highlighted move, or from the last one to the first.
    fn next_highlight(&mut self) {
        let later = self
            .highlights
            .iter()
            .find(|&&index| index > self.move_index);
        if let Some(&index) = later.or(self.highlights.first()) {
            self.go_to(index);
        }
    }

    /// Goes to the previous highlighted move, or from the first one to the last.
    fn previous_highlight(&mut self) {
        let earlier = self
            .highlights
            .iter()
            .rfind(|&&index| index < self.move_index);
        if let Some(&index) = earlier.or(self.highlights.last()) {
            self.go_to(index);
        }
    }

    /// Goes to a move in the timeline's `column`, preferring a highlighted one.
    fn select_timeline_column(&mut self, column: u16) {
        let moves = timeline::moves_at(self.game, column, self.timeline.width);
        let highlight = self.highlights.iter().find(|index| moves.contains(index));
        self.go_to(highlight.copied().unwrap_or(moves.start));
    }

    fn draw_header(&self, theme: &Theme, buffer: &mut Buffer) {
        let number = self.move_index + 1;
        let title = match self.shown_flag() {
            Some(flag) => format!(
                "The flag behind move {number}, at {}",
                words::clock(flag.at_ms)
            ),
            None => format!(
                "Move {number} of {}, at {}",
                self.game.moves().len(),
                words::clock(self.played().at_ms)
            ),
        };
        Diagram::legend(theme)
            .right_aligned()
            .render(self.header, buffer);
        Span::styled(title, theme.accent().bold()).render(self.header, buffer);
    }

    /// The cell that the text is about: the wrong flag, the number of a fatal chord, or the cell that
    /// was opened.
    fn focus(&self) -> (u32, u32) {
        let played = self.played();
        match (self.shown_flag(), played.mine.and(played.chord)) {
            (Some(flag), _) => (flag.x, flag.y),
            (None, Some(number)) => (number.x, number.y),
            (None, None) => (played.x, played.y),
        }
    }

    /// Draws the position. It marks the move that was played, and a wrong flag or the solver's choice.
    fn draw_board(&self, theme: &Theme, buffer: &mut Buffer) {
        let played = self.played();
        let flag = played.wrong_flag.as_ref().map(|flag| (flag.x, flag.y));
        let choice = played.solver_choice.map(|choice| (choice.x, choice.y));
        let size = self.game.size;
        let mut marked = Vec::new();
        for (at, style, marks) in [
            (Some(self.focus()), self.verdict_style(theme), ['[', ']']),
            (flag, theme.bad(), [' ', '<']),
            (choice, theme.good(), [' ', '<']),
        ] {
            if let Some(cell) = at.and_then(|(x, y)| size.cell(x, y)) {
                marked.push((cell, style, marks));
            }
        }
        self.diagram.draw(
            (size, &self.tiles),
            self.proof.as_ref(),
            &marked,
            theme,
            buffer,
        );
    }

    fn draw_summary(&self, theme: &Theme, buffer: &mut Buffer) {
        if !self.side.is_empty() {
            let inside = section(theme, "Summary", self.side, buffer);
            let mut rows = self.summary(inside.width, theme);
            // Drop the blank lines if it would not fit otherwise.
            if rows.len() > inside.height.into() {
                rows.retain(|row| row.width() > 0);
            }
            lines(rows, inside, buffer);
        }
    }
}

impl Screen for ReviewScreen<'_> {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let explanation = self.explanation(window.width.saturating_sub(2), &look.theme);
        let text_height = (explanation.len() as u16)
            .min(window.height / 4)
            .max(MIN_TEXT_HEIGHT);
        let row = Constraint::Length(1);
        let rows = Layout::vertical([
            row,
            Constraint::Fill(1),
            row,
            Constraint::Length(text_height),
            row,
        ]);
        let [header, middle, timeline, text, footer] = rows.areas(window.inner(Margin::new(1, 0)));

        // At the smallest scale, a cell is two columns wide.
        let size = self.game.size;
        let summary_fits = u32::from(middle.width) > size.width() * 2 + u32::from(SUMMARY_WIDTH);
        let side_width = if summary_fits { SUMMARY_WIDTH } else { 0 };
        let [board, side] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(side_width)]).areas(middle);
        self.header = header;
        self.side = side;
        self.timeline = timeline;
        self.text = text;
        self.footer = footer;
        self.diagram
            .arrange(board, size, self.focus(), look.cell_size);
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        let theme = &look.theme;
        self.draw_header(theme, buffer);
        self.draw_board(theme, buffer);
        timeline::line(self.game, self.move_index, self.timeline.width, theme)
            .render(self.timeline, buffer);
        lines(self.explanation(self.text.width, theme), self.text, buffer);
        self.buttons()
            .line(theme, self.footer.width)
            .render(self.footer, buffer);
        self.draw_summary(theme, buffer);
    }
}

impl Dialog for ReviewScreen<'_> {
    type Answer = ReviewAction;
    const FILLS_WINDOW: bool = true;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<ReviewAction> {
        if let Some(position) = click(&input)
            && self.timeline.contains(position)
        {
            self.select_timeline_column(position.x - self.timeline.x);
        }
        let key = match self.buttons().translate(self.footer, input) {
            Input::Key(key) => key,
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => KeyCode::Left.into(),
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => {
                KeyCode::Right.into()
            }
            _ => return DialogStep::Stay,
        };
        self.error = None;
        match (key.code, look.keys.control(key)) {
            (KeyCode::Char('q'), _) | (_, Some(Control::Quit | Control::Leave)) => {
                return DialogStep::Back;
            }
            (KeyCode::Char('p'), _) => {
                return DialogStep::Done(ReviewAction::PlayFrom(self.move_index));
            }
            (KeyCode::Char('r'), _) => {
                return DialogStep::Done(ReviewAction::PlayFrom(Practice::start_of(self.game)));
            }
            (KeyCode::Char('t'), _) => return DialogStep::Done(ReviewAction::Drill),
            (KeyCode::Esc, _) => return DialogStep::Back,
            (KeyCode::Char('i' | '?'), _) => return DialogStep::Done(ReviewAction::Help),
            (KeyCode::Char('e') | KeyCode::Enter, _) => {
                if let Some(proof) = &mut self.proof {
                    proof.advance();
                }
            }
            (KeyCode::Char('f'), _) => self.show_flag(!self.shows_flag),
            (KeyCode::Char('n' | ' ') | KeyCode::Tab | KeyCode::Down, _) => self.next_highlight(),
            (KeyCode::Char('N') | KeyCode::BackTab | KeyCode::Up, _) => self.previous_highlight(),
            (KeyCode::Char('.'), _) | (_, Some(Control::Right)) => self.step(1),
            (KeyCode::Char(','), _) | (_, Some(Control::Left)) => self.step(-1),
            (KeyCode::Home, _) => self.go_to(0),
            (KeyCode::End, _) => self.go_to(self.game.moves().len() - 1),
            _ => {}
        }
        DialogStep::Stay
    }
}

/// Shows the review of `game` until the player leaves it.
pub async fn review(ui: &mut Ui, game: &GameReview, context: &ClientContext) -> Result<()> {
    let mut screen = ReviewScreen::new(game);
    while let Some(action) = ui.ask(&mut screen).await? {
        let result = match action {
            ReviewAction::PlayFrom(move_index) => {
                practise_from(ui, game, move_index, context).await
            }
            ReviewAction::Help => ui.ask(&mut screen.help()).await.map(drop),
            ReviewAction::Drill => drill(ui, context, game.worth_practising()).await,
        };
        screen.error = error_as_message(result)?.err();
    }
    Ok(())
}

/// Plays a practice game from the given move. Leaving that game, or asking for its review, returns
/// to the original review.
async fn practise_from(
    ui: &mut Ui,
    game: &GameReview,
    move_index: usize,
    context: &ClientContext,
) -> Result<()> {
    let (practice, entry) = Practice::open(context, game, move_index).await?;
    let mut live = LiveGame::open(&entry, &ui.look);
    let played = live.run(ui).await;
    live.close().await;
    practice.close().await;
    played.map(drop)
}
