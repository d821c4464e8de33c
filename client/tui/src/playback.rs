//! Plays a replay. Its recorded feed is passed to an ordinary game screen, whose clock is set to
//! the replay's time, and a progress bar and buttons replace the footer.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_api::{FeedEvent, View};
use sweepers_core::coach::GameReview;
use sweepers_core::context::ClientContext;
use sweepers_core::platform::Platform;
use sweepers_core::replay::Replay;
use sweepers_core::room::entry::Role;
use sweepers_core::room::session::SessionEvent;
use sweepers_core::text::error_text;
use sweepers_core::text::words;
use sweepers_game::Size;
use tokio::time::{Instant, sleep};

use crate::cells::{RacerBoard, board_wall};
use crate::coach;
use crate::dialog::error_as_message;
use crate::game::{GameScreen, SolverTask};
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Quit, Screen, Ui};
use crate::widgets::{Buttons, bar, click, take_top};

const SPEEDS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];
/// The index of 1.0 in `SPEEDS`.
const NORMAL_SPEED: usize = 2;
const REDRAW_INTERVAL: Duration = Duration::from_millis(40);
/// How far the keys `[` and `]` seek.
const SEEK_MS: u64 = 5_000;
/// A replay opens this long before its first move, however long the room had waited.
const LEAD_IN_MS: u64 = 1_000;
const BAR_WIDTH: u16 = 20;
/// The column at which the progress bar begins.
const BAR_START: u16 = 10;

/// The buttons. Without `can_save`, as over SSH, there is none for saving.
fn buttons(can_save: bool, is_race: bool) -> Buttons<KeyCode> {
    let keys = [
        ('q', "quit"),
        ('b', "boards"),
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
    let keys = keys
        .into_iter()
        .filter(|&(key, _)| (can_save || key != 'S') && (is_race || key != 'b'));
    let keys = keys.map(|(key, label)| (key.to_string(), label, KeyCode::Char(key)));
    Buttons::new(
        [("Space".to_owned(), "pause", KeyCode::Char(' '))]
            .into_iter()
            .chain(keys),
    )
}

/// A replay that is being watched.
pub struct ReplayScreen {
    pub game: GameScreen,
    replay: Replay,
    /// How many of the replay's frames have been played. A frame is one message of the feed.
    played: usize,
    /// The time in the replay at which playback starts, in milliseconds.
    start: u64,
    paused: bool,
    can_save: bool,
    /// An index into `SPEEDS`.
    speed: usize,
    buttons_row: Rect,
    /// In a race: each racer's own view of the game.
    racers: Vec<RacerView>,
    /// Whether those are shown side by side, instead of the one board.
    shows_racers: bool,
}

/// One racer's replay, played up to the same time as the main one.
struct RacerView {
    replay: Replay,
    view: View,
    played: usize,
}

impl RacerView {
    fn new(replay: Replay) -> Self {
        Self {
            view: replay.view_after(1),
            played: 1,
            replay,
        }
    }

    fn show(&mut self, time: u64) {
        let count = self.replay.played_at(time).max(1);
        if count < self.played {
            self.view = self.replay.view_after(count);
        } else {
            for frame in self.replay.frames(self.played..count) {
                _ = self
                    .view
                    .apply(frame.event.unwrap_or_default(), frame.at_ms);
            }
        }
        self.played = count;
    }

    /// `None` while the racer is not in the room, or plays on a board that is not of this size.
    fn board(&self, size: Size) -> Option<RacerBoard<'_>> {
        let player = self.view.me().filter(|_| self.view.size() == size)?;
        let tiles = size.cells().map(|cell| self.view.tile(cell)).collect();
        Some(RacerBoard { player, tiles })
    }
}

impl ReplayScreen {
    pub fn new(look: &LookAndFeel, mut replay: Replay) -> Self {
        let racers: Vec<_> = replay.racers.drain(..).map(RacerView::new).collect();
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
            can_save: false,
            speed: NORMAL_SPEED,
            buttons_row: Rect::ZERO,
            shows_racers: !racers.is_empty(),
            racers,
        };
        playback.seek(start);
        playback
    }

    /// The time of the replay's last frame.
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
            // Jump to just before the last frame and play that one normally, so that the screen
            // notices what it does, such as hitting a mine.
            self.played = (count - 1).max(1);
            self.game.jump_to(self.replay.view_after(self.played));
        }
        for frame in self.replay.frames(self.played..count) {
            self.game.state.now = frame.at_ms;
            _ = self
                .game
                .on_session_event(SessionEvent::Feed(FeedEvent::Message(
                    frame.event.unwrap_or_default(),
                )));
            if let Some(played) = frame.moves.last() {
                self.game
                    .board
                    .mark_move(self.game.state.view.size(), played);
            }
        }
        self.played = count;
        self.game.state.now = time;
        for racer in &mut self.racers {
            racer.show(time);
        }
        // A replay sends nothing and rings no bell, so the effects are discarded.
        self.game.take_effects();
        // The screen's clock stops with the replay, which would freeze animations halfway.
        if !self.is_running() {
            self.game.board.animations.stop();
        }
    }

    /// Pauses, and shows the room after `count` frames.
    fn step(&mut self, count: usize) {
        self.paused = true;
        self.show(count, self.replay.time_after(count));
    }

    /// How long the replay lasts at normal speed, in milliseconds.
    fn duration(&self) -> u64 {
        self.end() - self.start
    }

    /// Seeks to `index` parts of the replay's length, out of `parts`.
    fn seek_to_fraction(&mut self, index: u64, parts: u64) {
        self.seek(self.start + self.duration() / parts * index);
    }

    fn progress_bar(&self, theme: &Theme) -> Line<'static> {
        let done = self.game.state.now.saturating_sub(self.start);
        let total = self.duration();
        let status = if self.is_running() {
            "playing"
        } else if self.paused {
            "paused "
        } else {
            "ended  "
        };
        let times = format!("{} / {}", words::clock(done), words::clock(total));
        let details = format!(
            "  {times}  x{}  step {} of {}",
            SPEEDS[self.speed],
            self.played,
            self.replay.frame_count()
        );
        let share = done as f64 / total.max(1) as f64;
        let mut spans = vec![Span::styled(format!(" {status}  "), theme.accent())];
        spans.extend(bar(theme, share, BAR_WIDTH.into(), theme.accent()));
        spans.push(details.into());
        Line::from(spans)
    }

    fn draw_racers(&self, theme: &Theme, buffer: &mut Buffer) {
        let (view, layout) = (&self.game.state.view, &self.game.layout);
        self.game.draw_header(theme, layout.header, buffer);
        let boards = Vec::from_iter(
            self.racers
                .iter()
                .filter_map(|racer| racer.board(view.size())),
        );
        let between_header_and_footer = layout.window.inner(Margin::new(0, 1));
        board_wall(view, &boards, theme, between_header_and_footer, buffer);
    }

    /// The column of the progress bar that `input` clicks on, if it does.
    fn clicked_bar_column(&self, input: &Input) -> Option<u16> {
        let at = click(input)?;
        let column = at.x.checked_sub(BAR_START)?;
        (self.game.layout.footer.contains(at) && column < BAR_WIDTH).then_some(column)
    }

    /// Plays on for `elapsed` of real time, at the current speed.
    pub fn advance(&mut self, elapsed: Duration) {
        if self.is_running() {
            let step = elapsed.mul_f64(SPEEDS[self.speed]).as_millis() as u64;
            let time = self.game.state.now.saturating_add(step).min(self.end());
            self.show(self.replay.played_at(time).max(self.played), time);
        }
    }

    fn on_key(&mut self, key: KeyEvent, look: &LookAndFeel) -> DialogStep<ReplayAction> {
        let now = self.game.state.now;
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
                self.seek_to_fraction(digit as u64 - '0' as u64, 10)
            }
            (KeyCode::Char('b'), _) if !self.racers.is_empty() => {
                self.shows_racers = !self.shows_racers
            }
            (KeyCode::Home, _) => self.seek(0),
            (KeyCode::End, _) => self.seek(u64::MAX),
            (KeyCode::Char('S'), _) if self.can_save => {
                return DialogStep::Done(ReplayAction::Save);
            }
            (KeyCode::Char('i'), _) => return DialogStep::Done(ReplayAction::Review),
            (KeyCode::Esc, _) | (_, Some(Control::Quit | Control::Leave)) => {
                return DialogStep::Back;
            }
            (_, Some(control)) if control.only_changes_view() => self.game.act(control, look),
            (_, None) => self.game.ignore(key),
            _ => {}
        }
        DialogStep::Stay
    }

    fn save(&mut self, platform: &dyn Platform) {
        let name = self.replay.file_name();
        let message = match self.replay.save(platform, Path::new(&name)) {
            Ok(()) => format!("Saved as {name}."),
            Err(error) => words::sentence(&error_text::error(&error)),
        };
        self.game.notify(message);
    }
}

impl Screen for ReplayScreen {
    fn arrange(&mut self, mut window: Rect, look: &LookAndFeel) {
        let rows = window.height.saturating_sub(1);
        self.game.arrange(take_top(&mut window, rows), look);
        self.buttons_row = window.inner(Margin::new(1, 0));
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        let progress_bar = self.progress_bar(&look.theme);
        if self.shows_racers {
            self.draw_racers(&look.theme, buffer);
            progress_bar.render(self.game.layout.footer, buffer);
        } else {
            self.game.draw_with(Some(progress_bar), look, buffer);
        }
        buttons(self.can_save, !self.racers.is_empty())
            .line(&look.theme, self.buttons_row.width)
            .render(self.buttons_row, buffer);
    }
}

/// An action that needs I/O, and is therefore left to [`watch`].
pub enum ReplayAction {
    Save,
    Review,
}

impl Dialog for ReplayScreen {
    type Answer = ReplayAction;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<ReplayAction> {
        if let Some(column) = self.clicked_bar_column(&input) {
            self.seek_to_fraction(column.into(), BAR_WIDTH.into());
            return DialogStep::Stay;
        }
        // A click on a button becomes that button's key.
        match buttons(self.can_save, !self.racers.is_empty()).translate(self.buttons_row, input) {
            Input::Key(key) => self.on_key(key, look),
            mouse @ Input::Mouse(_) => {
                self.game.input(mouse, look);
                DialogStep::Stay
            }
            Input::Paste(_) | Input::Interrupt | Input::Redraw => DialogStep::Stay,
        }
    }
}

/// Shows `replay` until the viewer leaves it.
pub async fn watch(ui: &mut Ui, replay: Replay, context: &ClientContext) -> Result<()> {
    let mut playback = ReplayScreen::new(&ui.look, replay);
    playback.can_save = context.platform.files().is_ok();
    let mut solver_task = SolverTask::new(context.environment().compute.clone(), None);
    loop {
        solver_task.start_if_idle(|| playback.game.next_solver_query());
        ui.show(&mut playback)?;
        let wait_started = Instant::now();
        let input = tokio::select! {
            input = ui.input() => input?,
            answer = solver_task.next_answer() => {
                playback.game.on_solver_answer(answer?);
                Input::Redraw
            }
            () = sleep(REDRAW_INTERVAL), if playback.is_running() => Input::Redraw,
        };
        if matches!(input, Input::Interrupt) {
            return Err(Quit.into());
        }
        playback.advance(wait_started.elapsed());
        match playback.input(input, &ui.look) {
            DialogStep::Stay => {}
            DialogStep::Back => return Ok(()),
            DialogStep::Done(ReplayAction::Save) => playback.save(&*context.platform),
            DialogStep::Done(ReplayAction::Review) => {
                let result = show_review(ui, playback.replay.clone(), context).await;
                if let Err(message) = error_as_message(result)? {
                    playback.game.notify(message);
                }
            }
        }
    }
}

async fn show_review(ui: &mut Ui, replay: Replay, context: &ClientContext) -> Result<()> {
    let review = GameReview::make(&*context.platform, replay).await?;
    coach::review(ui, &review, context).await
}
