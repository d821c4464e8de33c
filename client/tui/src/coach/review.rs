//! Stepping through a review, and playing on from any of its moves.

use anyhow::Result;
use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_core::coach::{GameReview, Practice, explain};
use sweepers_core::context::ClientContext;
use sweepers_core::text::words;

use super::{drill, timeline};
use crate::cells::Diagram;
use crate::dialog::shown_in_place;
use crate::game::LiveGame;
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Dialog, Input, Look, Reaction, Screen, Ui};
use crate::widgets::{Buttons, Note, click, lines, section, wrap};

const SUMMARY_WIDTH: u16 = 36;
/// Of the summary, where it has to lie over the board.
const NOTE_WIDTH: u16 = 66;
/// A longer text takes more from the board, up to a quarter of the window.
const TEXT_ROWS: u16 = 3;

enum Wish {
    PlayFrom(usize),
    Drill,
}

struct ReviewScreen<'a> {
    game: &'a GameReview,
    highlights: Vec<usize>,
    place: usize,
    /// Whether the summary lies over the board, in a window with no room beside it.
    shows_summary: bool,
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
        let (highlights, none) = (game.highlights(), Rect::ZERO);
        let place = game
            .last_mine()
            .or(highlights.first().copied())
            .unwrap_or(0);
        let diagram = Diagram::default();
        Self {
            game,
            highlights,
            place,
            shows_summary: true,
            error: None,
            diagram,
            header: none,
            side: none,
            timeline: none,
            text: none,
            footer: none,
        }
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let can_play = self.game.solution.is_some();
        let keys = [
            (true, 'q', "quit"),
            (true, 'n', "next mark"),
            (true, '.', "step"),
            (self.side.is_empty(), 'i', "summary"),
            (can_play, 'p', "play on"),
            (can_play, 'r', "again"),
            (true, 't', "drill"),
            (true, 'N', "mark before"),
            (true, ',', "back"),
        ];
        Buttons::new(
            keys.into_iter()
                .filter(|(applies, ..)| *applies)
                .map(|(_, key, label)| (key, label, KeyCode::Char(key))),
        )
    }

    fn summary(&self, width: u16) -> Vec<Line<'static>> {
        explain::summary(self.game)
            .iter()
            .flat_map(|text| wrap(text, width).into_iter().chain([String::new()]))
            .map(Line::from)
            .collect()
    }

    fn style(&self, theme: &Theme) -> Style {
        let is_mistake = self.game.moves()[self.place].judgement.verdict.is_mistake();
        if is_mistake || self.game.moments[self.place].is_fatal {
            theme.bad()
        } else {
            theme.strong()
        }
    }

    fn explanation(&self, width: u16, theme: &Theme) -> Vec<Line<'static>> {
        let proof = self.game.moves()[self.place].proof.as_ref();
        let texts = [
            self.error.clone().map(|error| (error, theme.bad().bold())),
            Some((
                explain::verdict(self.game, self.place),
                self.style(theme).bold(),
            )),
            proof.map(|proof| (explain::pattern(proof.pattern), theme.base())),
        ];
        let rows = |(text, style): (String, Style)| {
            wrap(&text, width)
                .into_iter()
                .map(move |row| Line::styled(row, style))
        };
        texts.into_iter().flatten().flat_map(rows).collect()
    }

    fn step(&mut self, by: isize) {
        self.place = self
            .place
            .saturating_add_signed(by)
            .min(self.game.moves().len() - 1);
    }

    /// Goes round at the ends.
    fn jump(&mut self, forwards: bool) {
        let marks = &self.highlights;
        let mark = match forwards {
            true => marks.iter().find(|&&it| it > self.place).or(marks.first()),
            false => marks.iter().rfind(|&&it| it < self.place).or(marks.last()),
        };
        self.place = mark.copied().unwrap_or(self.place);
    }
}

impl Screen for ReviewScreen<'_> {
    fn arrange(&mut self, window: Rect, look: &Look) {
        let (size, row) = (self.game.end.size(), Constraint::Length(1));
        let needed = self
            .explanation(window.width.saturating_sub(2), &look.theme)
            .len() as u16;
        let text_rows = needed.min(window.height / 4).max(TEXT_ROWS);
        let rows = Layout::vertical([
            row,
            Constraint::Fill(1),
            row,
            Constraint::Length(text_rows),
            row,
        ]);
        let [header, middle, timeline, text, footer] = rows.areas(window.inner(Margin::new(1, 0)));
        let has_room = u32::from(middle.width) > size.width() * 2 + u32::from(SUMMARY_WIDTH);
        let columns = Layout::horizontal([
            Constraint::Fill(1),
            Constraint::Length(if has_room { SUMMARY_WIDTH } else { 0 }),
        ]);
        let [board, side] = columns.areas(middle);
        (
            self.header,
            self.side,
            self.timeline,
            self.text,
            self.footer,
        ) = (header, side, timeline, text, footer);
        self.diagram
            .arrange(board, size, self.game.moves()[self.place].cell);
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        let (theme, game, place) = (&look.theme, self.game, self.place);
        let (reviewed, moment) = (&game.moves()[place], &game.moments[place]);
        buffer.reset();
        buffer.set_style(buffer.area, theme.base());
        let title = format!(
            "Move {} of {}, at {}",
            place + 1,
            game.moves().len(),
            words::clock(moment.clock_ms)
        );
        Diagram::legend(theme)
            .right_aligned()
            .render(self.header, buffer);
        Span::styled(title, theme.accent().bold()).render(self.header, buffer);

        let style = self.style(theme);
        let advice = reviewed
            .advice
            .map(|(cell, _)| (cell, theme.good(), [' ', '<']));
        let pointed_at = Vec::from_iter(
            [(reviewed.cell, style, ['[', ']'])]
                .into_iter()
                .chain(advice),
        );
        self.diagram.draw(
            (game.end.size(), &moment.tiles),
            reviewed.proof.as_ref(),
            &pointed_at,
            theme,
            buffer,
        );

        timeline::line(game, place, self.timeline.width, theme).render(self.timeline, buffer);
        lines(self.explanation(self.text.width, theme), self.text, buffer);
        self.buttons()
            .line(theme, self.footer.width)
            .render(self.footer, buffer);

        let legend = |width| {
            wrap(timeline::LEGEND, width)
                .into_iter()
                .map(|row| Line::styled(row, theme.dim()))
        };
        if !self.side.is_empty() {
            let inside = section(theme, "Summary", self.side, buffer);
            let mut rows = Vec::from_iter(
                self.summary(inside.width)
                    .into_iter()
                    .chain(legend(inside.width)),
            );
            let is_roomy = rows.len() <= inside.height.into();
            rows.retain(|row| is_roomy || row.width() > 0);
            lines(rows, inside, buffer);
        } else if self.shows_summary {
            let width = NOTE_WIDTH.min(buffer.area.width.saturating_sub(4));
            Note::new(
                "Summary",
                self.summary(width).into_iter().chain(legend(width)),
            )
            .draw(theme, self.diagram.viewport.area, buffer);
        }
    }
}

impl Dialog for ReviewScreen<'_> {
    type Answer = Wish;

    fn input(&mut self, input: Input, look: &Look) -> Reaction<Wish> {
        if let Some(at) = click(&input).filter(|&at| self.timeline.contains(at)) {
            let places = timeline::moves_at(self.game, at.x - self.timeline.x, self.timeline.width);
            self.place = self
                .highlights
                .iter()
                .copied()
                .find(|it| places.contains(it))
                .unwrap_or(places.start);
        }
        let key = match self.buttons().translate(self.footer, input) {
            Input::Key(key) => key,
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => KeyCode::Left.into(),
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => {
                KeyCode::Right.into()
            }
            input if click(&input).is_some() => KeyCode::Null.into(),
            _ => return Reaction::Stay,
        };
        let covered = std::mem::take(&mut self.shows_summary) && self.side.is_empty();
        self.error = None;
        match (key.code, look.keys.control(key)) {
            (KeyCode::Char('q'), _) | (_, Some(Control::Quit | Control::Leave)) => {
                return Reaction::Back;
            }
            (KeyCode::Char('p'), _) => return Reaction::Done(Wish::PlayFrom(self.place)),
            (KeyCode::Char('r'), _) => {
                return Reaction::Done(Wish::PlayFrom(Practice::start_of(self.game)));
            }
            (KeyCode::Char('t'), _) => return Reaction::Done(Wish::Drill),
            _ if covered => {}
            (KeyCode::Esc, _) => return Reaction::Back,
            (KeyCode::Char('i'), _) => self.shows_summary = true,
            (KeyCode::Char('n' | ' ') | KeyCode::Tab | KeyCode::Down, _) => self.jump(true),
            (KeyCode::Char('N') | KeyCode::BackTab | KeyCode::Up, _) => self.jump(false),
            (KeyCode::Char('.'), _) | (_, Some(Control::Right)) => self.step(1),
            (KeyCode::Char(','), _) | (_, Some(Control::Left)) => self.step(-1),
            (KeyCode::Home, _) => self.step(isize::MIN),
            (KeyCode::End, _) => self.step(isize::MAX),
            _ => {}
        }
        Reaction::Stay
    }
}

pub async fn review(ui: &mut Ui, game: &GameReview, context: &ClientContext) -> Result<()> {
    let mut screen = ReviewScreen::new(game);
    while let Some(wish) = ui.ask(&mut screen).await? {
        let done = match wish {
            Wish::PlayFrom(place) => practise(ui, game, place, context).await,
            Wish::Drill => drill(ui, context, game.review.worth_practising()).await,
        };
        screen.error = shown_in_place(done)?.err();
    }
    Ok(())
}

/// Leaving the game, or asking for its review, leads back to this one.
async fn practise(
    ui: &mut Ui,
    game: &GameReview,
    place: usize,
    context: &ClientContext,
) -> Result<()> {
    let (practice, entry) = Practice::open(context, game, place).await?;
    let mut live = LiveGame::open(&entry, &ui.look).await;
    let played = live.run(ui).await;
    live.close().await;
    practice.close().await;
    played.map(drop)
}
