//! Plays a replay on the game screen.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use crossterm::event::KeyCode;
use sweepers_api::FeedEvent;
use sweepers_api::pb::watch_response::Event;
use tokio::time::{Instant, sleep};

use super::game::Game;
use super::keys::Action;
use super::terminal::Input;
use super::{Look, Quit, Ui, draw};
use crate::invitation::Invitation;
use crate::replay::Replay;
use crate::session::News;
use crate::words;

const SPEEDS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];
const SEEK_MS: u64 = 5_000;
/// A replay opens this long before its first move, however long the room had waited.
const LEAD_IN_MS: u64 = 1_000;
const KEYS: &str = "Space pause  , . step  - + speed  [ ] 0-9 seek  o odds  S save  q quit";

pub struct Playback {
    pub game: Game,
    replay: Replay,
    /// How many frames have been played.
    played: usize,
    start: u64,
    paused: bool,
    speed: usize,
}

impl Playback {
    pub fn new(look: Look, replay: Replay) -> Self {
        let first_move = replay.frames().iter().find(|frame| {
            let event = frame.event.as_ref().and_then(|message| message.event.as_ref());
            matches!(event, Some(Event::Delta(delta)) if delta.cells.iter().any(|run| run.player_id != 0))
        });
        let start = first_move.map_or(0, |frame| frame.at_ms.saturating_sub(LEAD_IN_MS));
        let mut game = Game::new(look, Invitation::default());
        game.hint_line = Some(KEYS);
        let mut playback = Self { game, replay, played: 0, start, paused: false, speed: 2 };
        playback.seek(start);
        playback
    }

    fn end(&self) -> u64 {
        self.replay.frames().last().map_or(0, |frame| frame.at_ms)
    }

    fn is_running(&self) -> bool {
        !self.paused && self.played < self.replay.frames().len()
    }

    fn seek(&mut self, time: u64) {
        let time = time.clamp(self.start, self.end());
        self.show(self.replay.frames().partition_point(|frame| frame.at_ms <= time), time);
    }

    /// Shows the room after `count` frames, at `time`.
    fn show(&mut self, count: usize, time: u64) {
        let count = count.clamp(1, self.replay.frames().len());
        if self.played == 0 || count < self.played {
            // The last frame is played like a live one, so that the screen knows what it did.
            self.played = (count - 1).max(1);
            self.game.jump_to(self.replay.view_after(self.played));
        }
        for frame in &self.replay.frames()[self.played..count] {
            self.game.now = frame.at_ms;
            _ = self.game.news(News::Feed(FeedEvent::Message(frame.event.clone().unwrap_or_default())));
        }
        (self.played, self.game.now) = (count, time);
        self.game.effects.clear();
        self.label();
    }

    fn step(&mut self, count: usize) {
        self.paused = true;
        let frames = self.replay.frames();
        self.show(count, frames[count.clamp(1, frames.len()) - 1].at_ms);
    }

    fn label(&mut self) {
        let (done, total) = (self.game.now.saturating_sub(self.start), self.end() - self.start);
        let filled = (done.saturating_mul(20) / total.max(1)).min(20) as usize;
        let state = if self.is_running() {
            "playing"
        } else if self.paused {
            "paused "
        } else {
            "ended  "
        };
        let (bar, frames) = ("=".repeat(filled), self.replay.frames().len());
        let times = format!("{} / {}", words::clock(done), words::clock(total));
        self.game.replay_bar = Some(format!(
            " {state} [{bar:20}] {times}  x{}  step {} of {frames}",
            SPEEDS[self.speed], self.played
        ));
    }

    /// Lets `real` time pass.
    pub fn advance(&mut self, real: Duration) {
        if self.is_running() {
            let time = self
                .game
                .now
                .saturating_add(real.mul_f64(SPEEDS[self.speed]).as_millis() as u64)
                .min(self.end());
            self.show(
                self.replay.frames().partition_point(|frame| frame.at_ms <= time).max(self.played),
                time,
            );
        }
    }

    /// Returns false to leave.
    pub fn input(&mut self, input: Input) -> bool {
        let key = match input {
            Input::Key(key) => key,
            Input::Mouse(_) => {
                self.game.input(input);
                return true;
            }
            _ => return true,
        };
        let now = self.game.now;
        match (key.code, self.game.look.keys.action(key)) {
            (KeyCode::Char(' '), _) if self.played == self.replay.frames().len() => {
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
            (KeyCode::Char('S'), _) => {
                let name = self.replay.file_name();
                let saved = self.replay.save(Path::new(&name));
                self.game.notify(saved.map_or_else(
                    |error| words::sentence(&words::error(&error)),
                    |()| format!("Saved as {name}."),
                ));
            }
            (_, Some(Action::Quit)) => return false,
            (KeyCode::Esc, _) => self.game.input(input),
            (_, Some(action)) if action.only_looks() => self.game.act(action),
            _ => {}
        }
        self.label();
        true
    }
}

pub async fn watch_replay(ui: &mut Ui, replay: Replay) -> Result<()> {
    let mut playback = Playback::new(ui.look.clone(), replay);
    loop {
        ui.draw(|frame, _| draw::game(frame, &mut playback.game))?;
        let waiting = Instant::now();
        let input = tokio::select! {
            input = ui.next() => input?,
            () = sleep(Duration::from_millis(40)), if playback.is_running() => Input::Redraw,
        };
        playback.advance(waiting.elapsed());
        match input {
            Input::Interrupt => return Err(Quit.into()),
            input if !playback.input(input) => return Ok(()),
            _ => {}
        }
    }
}
