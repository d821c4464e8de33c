//! Plays a replay on the game screen.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_api::FeedEvent;
use sweepers_core::coach::GameReview;
use sweepers_core::context::ClientContext;
use sweepers_core::platform::Platform;
use sweepers_core::replay::Replay;
use sweepers_core::room::entry::Role;
use sweepers_core::room::session::SessionEvent;
use sweepers_core::text::error_text;
use sweepers_core::text::words;
use tokio::time::{Instant, sleep};

use crate::coach;
use crate::dialog::shown_in_place;
use crate::game::GameScreen;
use crate::game::SolverTask;
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Dialog, Input, Look, Quit, Reaction, Screen, Ui};
use crate::widgets::{Buttons, bar, click, take_top};

const SPEEDS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];
const FRAME: Duration = Duration::from_millis(40);
const SEEK_MS: u64 = 5_000;
/// A replay opens this long before its first move, however long the room had waited.
const LEAD_IN_MS: u64 = 1_000;
const BAR_WIDTH: u16 = 20;
/// The column at which the bar begins.
const BAR_START: u16 = 10;

fn buttons() -> Buttons<KeyCode> {
    let keys = [
        ('q', "quit"),
        (',', "back"),
        ('.', "step"),
        ('-', "slower"),
        ('+', "faster"),
        ('o', "odds"),
        ('i', "review"),
        ('S', "save"),
        ('[', "-5 s"),
        (']', "+5 s"),
    ];
    let keys = keys.map(|(key, label)| (key.to_string(), label, KeyCode::Char(key)));
    Buttons::new(
        [("Space".to_owned(), "pause", KeyCode::Char(' '))]
            .into_iter()
            .chain(keys),
    )
}

pub struct Playback {
    pub game: GameScreen,
    replay: Replay,
    /// How many frames have been played.
    played: usize,
    start: u64,
    paused: bool,
    speed: usize,
    buttons_row: Rect,
}

impl Playback {
    pub fn new(look: &Look, replay: Replay) -> Self {
        let start = replay
            .first_move_ms()
            .map_or(0, |time| time.saturating_sub(LEAD_IN_MS));
        let game = GameScreen::new(Role::Reviewer, look);
        let mut playback = Self {
            game,
            replay,
            played: 0,
            start,
            paused: false,
            speed: 2,
            buttons_row: Rect::ZERO,
        };
        playback.seek(start);
        playback
    }

    fn end(&self) -> u64 {
        self.replay.time_after(usize::MAX)
    }

    fn is_running(&self) -> bool {
        !self.paused && self.played < self.replay.frame_count()
    }

    fn seek(&mut self, time: u64) {
        let time = time.clamp(self.start, self.end());
        self.show(self.replay.played_at(time), time);
    }

    /// Shows the room after `count` frames, at `time`.
    fn show(&mut self, count: usize, time: u64) {
        let count = count.clamp(1, self.replay.frame_count());
        if self.played == 0 || count < self.played {
            // The last frame is played like a live one, so that the screen knows what it did.
            self.played = (count - 1).max(1);
            self.game.jump_to(self.replay.view_after(self.played));
        }
        for frame in self.replay.frames(self.played..count) {
            self.game.scene.now = frame.at_ms;
            _ = self.game.news(SessionEvent::Feed(FeedEvent::Message(
                frame.event.unwrap_or_default(),
            )));
        }
        (self.played, self.game.scene.now) = (count, time);
        self.game.take_effects();
        // Its clock stands still too, and would leave them hanging.
        if !self.is_running() {
            self.game.board.animations.stop();
        }
    }

    fn step(&mut self, count: usize) {
        self.paused = true;
        self.show(count, self.replay.time_after(count));
    }

    fn bar(&self, theme: &Theme) -> Line<'static> {
        let (done, total) = (
            self.game.scene.now.saturating_sub(self.start),
            self.end() - self.start,
        );
        let state = if self.is_running() {
            "playing"
        } else if self.paused {
            "paused "
        } else {
            "ended  "
        };
        let times = format!("{} / {}", words::clock(done), words::clock(total));
        let rest = format!(
            "  {times}  x{}  step {} of {}",
            SPEEDS[self.speed],
            self.played,
            self.replay.frame_count()
        );
        let bar = bar(
            theme,
            done as f64 / total.max(1) as f64,
            BAR_WIDTH.into(),
            theme.accent(),
        );
        Line::from_iter(
            [Span::styled(format!(" {state}  "), theme.accent())]
                .into_iter()
                .chain(bar)
                .chain([rest.into()]),
        )
    }

    /// Lets `real` time pass.
    pub fn advance(&mut self, real: Duration) {
        if self.is_running() {
            let time = self
                .game
                .scene
                .now
                .saturating_add(real.mul_f64(SPEEDS[self.speed]).as_millis() as u64)
                .min(self.end());
            self.show(self.replay.played_at(time).max(self.played), time);
        }
    }

    fn save(&mut self, platform: &dyn Platform) {
        let name = self.replay.file_name();
        self.game
            .notify(match self.replay.save(platform, Path::new(&name)) {
                Ok(()) => format!("Saved as {name}."),
                Err(error) => words::sentence(&error_text::error(&error)),
            });
    }
}

impl Screen for Playback {
    fn arrange(&mut self, mut window: Rect, look: &Look) {
        let rows = window.height.saturating_sub(1);
        self.game.arrange(take_top(&mut window, rows), look);
        self.buttons_row = window.inner(Margin::new(1, 0));
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        self.game
            .draw_with(Some(self.bar(&look.theme)), look, buffer);
        buttons()
            .line(&look.theme, self.buttons_row.width)
            .render(self.buttons_row, buffer);
    }
}

/// What the viewer wants done with the replay.
pub enum Wish {
    Save,
    Review,
}

impl Dialog for Playback {
    type Answer = Wish;

    fn input(&mut self, input: Input, look: &Look) -> Reaction<Wish> {
        let on_bar = click(&input).filter(|&at| self.game.areas.footer.contains(at));
        if let Some(column) = on_bar
            .and_then(|at| at.x.checked_sub(BAR_START))
            .filter(|&it| it < BAR_WIDTH)
        {
            self.seek(
                self.start + (self.end() - self.start) / u64::from(BAR_WIDTH) * u64::from(column),
            );
            return Reaction::Stay;
        }
        let input = buttons().translate(self.buttons_row, input);
        let key = match input {
            Input::Key(key) => key,
            Input::Mouse(_) => {
                self.game.input(input, look);
                return Reaction::Stay;
            }
            _ => return Reaction::Stay,
        };
        let now = self.game.scene.now;
        match (key.code, look.keys.control(key)) {
            (KeyCode::Char(' '), _) if self.played == self.replay.frame_count() => {
                self.paused = false;
                self.seek(0);
            }
            (KeyCode::Char(' '), _) => {
                self.paused = !self.paused;
                self.game.board.animations.stop();
            }
            (KeyCode::Left | KeyCode::Char(','), _) => self.step(self.played - 1),
            (KeyCode::Right | KeyCode::Char('.'), _) => self.step(self.played + 1),
            (KeyCode::Up | KeyCode::Char('+' | '='), _) => {
                self.speed = (self.speed + 1).min(SPEEDS.len() - 1)
            }
            (KeyCode::Down | KeyCode::Char('-'), _) => self.speed = self.speed.saturating_sub(1),
            (KeyCode::Char('['), _) => self.seek(now.saturating_sub(SEEK_MS)),
            (KeyCode::Char(']'), _) => self.seek(now.saturating_add(SEEK_MS)),
            (KeyCode::Char(digit @ '0'..='9'), _) => {
                self.seek(self.start + (self.end() - self.start) / 10 * (digit as u64 - '0' as u64))
            }
            (KeyCode::Home, _) => self.seek(0),
            (KeyCode::End, _) => self.seek(u64::MAX),
            (KeyCode::Char('S'), _) => return Reaction::Done(Wish::Save),
            (KeyCode::Char('i'), _) => return Reaction::Done(Wish::Review),
            (_, Some(Control::Quit | Control::Leave)) => return Reaction::Back,
            (KeyCode::Esc, _) => self.game.input(input, look),
            (_, Some(control)) if control.only_looks() => self.game.act(control),
            (_, None) => self.game.ignore(key),
            _ => {}
        }
        Reaction::Stay
    }
}

pub async fn watch(ui: &mut Ui, replay: Replay, context: &ClientContext) -> Result<()> {
    let mut playback = Playback::new(&ui.look, replay);
    let mut solver = SolverTask::new(context.environment().compute.clone());
    loop {
        solver.ask(&mut playback.game);
        ui.show(&mut playback)?;
        let waiting = Instant::now();
        let input = tokio::select! {
            input = ui.input() => input?,
            finding = solver.finding() => {
                playback.game.learn(finding?);
                Input::Redraw
            }
            () = sleep(FRAME), if playback.is_running() => Input::Redraw,
        };
        if matches!(input, Input::Interrupt) {
            return Err(Quit.into());
        }
        playback.advance(waiting.elapsed());
        match playback.input(input, &ui.look) {
            Reaction::Stay => {}
            Reaction::Back => return Ok(()),
            Reaction::Done(Wish::Save) => playback.save(&*context.platform),
            Reaction::Done(Wish::Review) => {
                let shown = async {
                    coach::review(
                        ui,
                        &GameReview::make(&*context.platform, playback.replay.clone()).await?,
                        context,
                    )
                    .await
                };
                shown_in_place(shown.await)?
                    .err()
                    .into_iter()
                    .for_each(|why| playback.game.notify(why));
            }
        }
    }
}
