//! How long the game screen takes to draw, and a key to reach it.

use std::sync::mpsc;
use std::task::{Context, Poll};
use std::time::Instant;

use anyhow::Result;
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sweepers_api::{Client, pb};
use sweepers_core::frontend::Frontend;
use sweepers_core::room::entry::Role;
use sweepers_game::{Options, Preset};
use sweepers_server::{Config, Server};
use sweepers_tui::{Device, Input, Look, Quit, Ui};

use crate::platform::nobody;
use crate::stats::Spread;

const WINDOW: Rect = Rect::new(0, 0, 200, 50);
const FRAMES: usize = 300;
/// Those before the room has arrived.
const WARM_UP: usize = 20;

/// Answers each frame with a key, and times it beside what ratatui itself does for any frame.
struct Stopwatch {
    shown: Buffer,
    /// In milliseconds: drawing, ratatui's part, and from the key to the frame.
    times: mpsc::Sender<[f64; 3]>,
    frames: usize,
    pressed: Option<Instant>,
}

impl Device for Stopwatch {
    fn draw(&mut self, paint: &mut dyn FnMut(&mut Buffer)) -> Result<()> {
        let (mut frame, began) = (Buffer::empty(WINDOW), Instant::now());
        paint(&mut frame);
        let drawn = Instant::now();
        std::hint::black_box(self.shown.diff(&frame));
        self.shown.reset();
        let times = [
            drawn - began,
            drawn.elapsed(),
            drawn - self.pressed.take().unwrap_or(began),
        ];
        (self.shown, self.frames) = (frame, self.frames + 1);
        Ok(self
            .times
            .send(times.map(|time| time.as_secs_f64() * 1e3))?)
    }

    fn bell(&mut self) {}

    fn poll_input(&mut self, _: &mut Context<'_>) -> Poll<Result<Input>> {
        if self.frames >= FRAMES {
            return Poll::Ready(Err(Quit.into()));
        } else if self.pressed.is_some() {
            return Poll::Pending;
        }
        self.pressed = Some(Instant::now());
        Poll::Ready(Ok(Input::Key(
            [KeyCode::Left, KeyCode::Right][self.frames % 2].into(),
        )))
    }
}

pub async fn run() -> Result<()> {
    let server = Server::start(Config::new("127.0.0.1:0".parse()?, ":memory:")).await?;
    println!(
        "| 200×50, ms | Drawing | ratatui's diff and reset | Ratio | From a held key |\n|---|---|---|---|---|"
    );
    let expert = Options::default().on(Preset::EXPERT);
    for (name, options) in [
        ("Expert, 8 players", expert),
        (
            "512×512",
            Options {
                width: 512,
                height: 512,
                mines: 0,
                ..expert
            },
        ),
    ] {
        let mut client = Client::new(&server.address().into(), None)?;
        client
            .create(pb::CreateRoomRequest {
                settings: Some(options.into()),
                ..Default::default()
            })
            .await?;
        client.join("", false).await?;
        for _ in 1..8 {
            client.with_token(None).join("", false).await?;
        }
        let (times, taken) = mpsc::channel();
        let mut ui = Ui::new(
            Stopwatch {
                shown: Buffer::empty(WINDOW),
                times,
                frames: 0,
                pressed: None,
            },
            Look::default(),
        );
        if let Err(error) = ui.play(nobody().entry(client, Role::Private)).await
            && !error.is::<Quit>()
        {
            return Err(error);
        }
        let taken: Vec<_> = taken.try_iter().skip(WARM_UP).collect();
        let [ours, peer, key]: [Spread; 3] =
            [0, 1, 2].map(|column| taken.iter().map(|times| times[column]).collect());
        println!(
            "| {name} | {ours} | {peer} | {:.2} | {key} |",
            ours.median / peer.median
        );
    }
    Ok(())
}
