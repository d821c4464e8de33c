//! Plays a replay on the game screen.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_api::FeedEvent;
use sweepers_play::platform::Platform;
use sweepers_play::replay::Replay;
use sweepers_play::session::News;
use sweepers_play::sitting::Role;
use sweepers_play::{trouble, words};
use tokio::time::{Instant, sleep};

use crate::game::GameScreen;
use crate::keys::Control;
use crate::ui::{Dialog, Input, Look, Quit, Reaction, Screen, Ui};

const SPEEDS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];
const FRAME: Duration = Duration::from_millis(40);
const SEEK_MS: u64 = 5_000;
/// A replay opens this long before its first move, however long the room had waited.
const LEAD_IN_MS: u64 = 1_000;
const KEYS: &str = "Space pause  , . step  - + speed  [ ] 0-9 seek  o odds  S save  q quit";

pub struct Playback {
    pub game: GameScreen,
    replay: Replay,
    /// How many frames have been played.
    played: usize,
    start: u64,
    paused: bool,
    speed: usize,
}

impl Playback {
    pub fn new(look: &Look, replay: Replay) -> Self {
        let start = replay.first_move_ms().map_or(0, |time| time.saturating_sub(LEAD_IN_MS));
        let mut game = GameScreen::new(Role::Reviewer, look);
        game.messages.reminder = Some(KEYS);
        let mut playback = Self { game, replay, played: 0, start, paused: false, speed: 2 };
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
            _ = self.game.news(News::Feed(FeedEvent::Message(frame.event.unwrap_or_default())));
        }
        (self.played, self.game.scene.now) = (count, time);
        self.game.take_effects();
    }

    fn step(&mut self, count: usize) {
        self.paused = true;
        self.show(count, self.replay.time_after(count));
    }

    fn bar(&self) -> String {
        let (done, total) = (self.game.scene.now.saturating_sub(self.start), self.end() - self.start);
        let filled = (done.saturating_mul(20) / total.max(1)).min(20) as usize;
        let state = if self.is_running() {
            "playing"
        } else if self.paused {
            "paused "
        } else {
            "ended  "
        };
        let (bar, frames) = ("=".repeat(filled), self.replay.frame_count());
        let times = format!("{} / {}", words::clock(done), words::clock(total));
        format!(" {state} [{bar:20}] {times}  x{}  step {} of {frames}", SPEEDS[self.speed], self.played)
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
        self.game.notify(match self.replay.save(platform, Path::new(&name)) {
            Ok(()) => format!("Saved as {name}."),
            Err(error) => words::sentence(&trouble::error(&error)),
        });
    }
}

impl Screen for Playback {
    fn arrange(&mut self, window: Rect) {
        self.game.arrange(window);
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        self.game.draw_with(Some(Line::styled(self.bar(), look.theme.accent())), look, buffer);
    }
}

/// The viewer wants the replay in a file.
pub struct Save;

impl Dialog for Playback {
    type Answer = Save;

    fn input(&mut self, input: Input, look: &Look) -> Reaction<Save> {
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
            (KeyCode::Char(' '), _) => self.paused = !self.paused,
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
            (KeyCode::Char('S'), _) => return Reaction::Done(Save),
            (_, Some(Control::Quit | Control::Leave)) => return Reaction::Back,
            (KeyCode::Esc, _) => self.game.input(input, look),
            (_, Some(control)) if control.only_looks() => self.game.act(control),
            (_, None) => self.game.ignore(key),
            _ => {}
        }
        Reaction::Stay
    }
}

pub async fn watch(ui: &mut Ui, replay: Replay, platform: &dyn Platform) -> Result<()> {
    let mut playback = Playback::new(&ui.look, replay);
    loop {
        playback.game.consult_solver().await?;
        ui.show(&mut playback)?;
        let waiting = Instant::now();
        let input = tokio::select! {
            input = ui.input() => input?,
            () = sleep(FRAME), if playback.is_running() => Input::Redraw,
        };
        if matches!(input, Input::Interrupt) {
            return Err(Quit.into());
        }
        playback.advance(waiting.elapsed());
        match playback.input(input, &ui.look) {
            Reaction::Stay => {}
            Reaction::Back => return Ok(()),
            Reaction::Done(Save) => playback.save(platform),
        }
    }
}
