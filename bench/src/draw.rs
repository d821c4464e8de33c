//! Measures how long the game screen takes to draw, and how long a key press takes to show on it.

use std::cell::Cell;
use std::sync::mpsc;
use std::task::{Context, Poll};
use std::time::Instant;

use anyhow::Result;
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sweepers_api::Client;
use sweepers_core::frontend::Frontend;
use sweepers_core::room::entry::Role;
use sweepers_game::{Options, Preset};
use sweepers_server::{Config, Server};
use sweepers_tui::{Device, Input, LookAndFeel, Quit, Scene, Ui};

use crate::platform::nobody;
use crate::requests::create_room;
use crate::stats::{Summary, millis};

const WINDOW: Rect = Rect::new(0, 0, 200, 50);
const PLAYERS: usize = 8;
const FRAMES: usize = 300;
/// The first frames are not counted, since they are drawn before the room has arrived.
const WARM_UP_FRAMES: usize = 20;

struct FrameTimings {
    /// Our code, painting the frame into a buffer.
    draw_ms: f64,
    /// The baseline: what ratatui does for every frame, which is to diff and reset its buffers.
    ratatui_ms: f64,
    /// From the key press until the frame was painted.
    from_key_ms: f64,
}

/// A fake terminal that presses a key after each frame, and times the frames.
struct TimingDevice {
    frame: Buffer,
    frame_began_at: Cell<Instant>,
    previous_frame: Buffer,
    timings: mpsc::Sender<FrameTimings>,
    frames_drawn: usize,
    /// When the last key was pressed, if no frame has been drawn since.
    pressed_at: Option<Instant>,
}

impl Device for TimingDevice {
    /// This is the first call for a frame, so the frame's time counts from here.
    fn window(&self) -> Rect {
        self.frame_began_at.set(Instant::now());
        WINDOW
    }

    fn draw(&mut self, scene: &Scene) -> Result<()> {
        let began = self.frame_began_at.get();
        scene.paint(&mut self.frame);
        let painted = Instant::now();
        std::hint::black_box(self.previous_frame.diff(&self.frame));
        self.previous_frame.reset();
        let ratatui_ms = millis(painted.elapsed());

        let pressed_at = self.pressed_at.take().unwrap_or(began);
        std::mem::swap(&mut self.previous_frame, &mut self.frame);
        self.frames_drawn += 1;
        self.timings.send(FrameTimings {
            draw_ms: millis(painted - began),
            ratatui_ms,
            from_key_ms: millis(painted - pressed_at),
        })?;
        Ok(())
    }

    fn bell(&mut self) {}

    fn poll_input(&mut self, _: &mut Context<'_>) -> Poll<Result<Input>> {
        if self.frames_drawn >= FRAMES {
            return Poll::Ready(Err(Quit.into()));
        }
        if self.pressed_at.is_some() {
            return Poll::Pending;
        }
        self.pressed_at = Some(Instant::now());
        let key = if self.frames_drawn.is_multiple_of(2) {
            KeyCode::Left
        } else {
            KeyCode::Right
        };
        Poll::Ready(Ok(Input::Key(key.into())))
    }
}

/// Creates a room with [`PLAYERS`] players, and times the frames of one player's screen.
async fn measure(server: &Server, options: Options) -> Result<Vec<FrameTimings>> {
    let mut client = Client::new(&server.address().into(), None)?;
    create_room(&mut client, options).await?;
    client.join("", false).await?;
    for _ in 1..PLAYERS {
        client.with_token(None).join("", false).await?;
    }
    let (sender, timings) = mpsc::channel();
    let device = TimingDevice {
        frame: Buffer::empty(WINDOW),
        frame_began_at: Cell::new(Instant::now()),
        previous_frame: Buffer::empty(WINDOW),
        timings: sender,
        frames_drawn: 0,
        pressed_at: None,
    };
    let mut ui = Ui::new(device, LookAndFeel::default());
    if let Err(error) = ui.play(nobody().entry(client, Role::Private)).await
        && !error.is::<Quit>()
    {
        return Err(error);
    }
    Ok(timings.try_iter().skip(WARM_UP_FRAMES).collect())
}

pub async fn run() -> Result<()> {
    let server = Server::start(Config::new("127.0.0.1:0".parse()?, ":memory:")).await?;
    println!("| 200×50, ms | Drawing | ratatui's diff and reset | Ratio | From a held key |");
    println!("|---|---|---|---|---|");
    let expert = Options::default().on(Preset::EXPERT);
    let largest = Options {
        width: 512,
        height: 512,
        mines: 0,
        ..expert
    };
    for (name, options) in [("Expert, 8 players", expert), ("512×512", largest)] {
        let frames = measure(&server, options).await?;
        let draw = Summary::of(&frames, |frame| frame.draw_ms);
        let ratatui = Summary::of(&frames, |frame| frame.ratatui_ms);
        let from_key = Summary::of(&frames, |frame| frame.from_key_ms);
        let ratio = draw.median / ratatui.median;
        println!("| {name} | {draw} | {ratatui} | {ratio:.2} | {from_key} |");
    }
    Ok(())
}
