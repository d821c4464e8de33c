//! A visitor's terminal, as what screens are drawn on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use anyhow::Result;
use parking_lot::Mutex;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sweepers_tui::{Device, Input, Quit};
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use crate::frames::{Canvases, Shown};
use crate::outbox::Piece;
use crate::pen::Pen;
use crate::setup::Limits;

/// The other screen, no cursor, the mouse with its drags and moves in SGR's form, and bracketed
/// paste. crossterm's commands for these would change this process's own console on Windows.
const TAKE: &[u8] = b"\x1b[?1049h\x1b[?25l\x1b[?1000h\x1b[?1002h\x1b[?1003h\x1b[?1006h\x1b[?2004h";
pub const RESTORE: &[u8] =
    b"\x1b[0m\x1b[?2004l\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?25h\x1b[?1049l";
const CLEAR: &[u8] = b"\x1b[0m\x1b[2J";
const BELL: &[u8] = b"\x07";
/// For a client that gives no size.
const USUAL_SIZE: (u32, u32) = (80, 24);

/// What the terminal shares with the reader of its input.
#[derive(Default)]
pub struct Window {
    area: Mutex<Rect>,
    is_taken: AtomicBool,
}

impl Window {
    pub fn resize(&self, size: (u32, u32), limits: &Limits) {
        let (columns, rows) = if size.0 == 0 || size.1 == 0 {
            USUAL_SIZE
        } else {
            size
        };
        *self.area.lock() = Rect::new(
            0,
            0,
            columns.min(limits.max_columns) as u16,
            rows.min(limits.max_rows) as u16,
        );
    }

    /// Whether a screen has been drawn, so that the terminal must be restored.
    pub fn is_taken(&self) -> bool {
        self.is_taken.load(Ordering::Relaxed)
    }
}

pub struct RemoteTerminal {
    window: Arc<Window>,
    inputs: mpsc::Receiver<Input>,
    outbox: mpsc::Sender<Piece>,
    /// Waits for room in the outbox, once a frame has been skipped for want of it.
    owed_frame: Option<PollSender<Piece>>,
    canvases: Canvases,
    shown: Shown,
    pen: Pen,
    has_just_drawn: bool,
}

impl RemoteTerminal {
    pub fn new(
        window: Arc<Window>,
        inputs: mpsc::Receiver<Input>,
        outbox: mpsc::Sender<Piece>,
        canvases: Canvases,
    ) -> Self {
        Self {
            window,
            inputs,
            outbox,
            owed_frame: None,
            canvases,
            shown: Shown::default(),
            pen: Pen::default(),
            has_just_drawn: false,
        }
    }
}

impl Device for RemoteTerminal {
    fn draw(&mut self, paint: &mut dyn FnMut(&mut Buffer)) -> Result<()> {
        let Ok(place) = self.outbox.try_reserve() else {
            self.owed_frame
                .get_or_insert_with(|| PollSender::new(self.outbox.clone()));
            return Ok(());
        };
        let (area, mut bytes) = (*self.window.area.lock(), Vec::new());
        if !self.window.is_taken() {
            bytes.extend(TAKE);
        }
        if area != self.shown.area {
            bytes.extend(CLEAR);
            (self.shown, self.pen) = (Shown::blank(area), Pen::default());
        }
        self.canvases.lend(area, |frame| {
            paint(frame);
            self.shown
                .update(frame)
                .into_iter()
                .for_each(|change| self.pen.draw(change, &mut bytes));
        });
        if !bytes.is_empty() {
            place.send(Piece::Output(bytes));
        }
        self.window.is_taken.store(true, Ordering::Relaxed);
        (self.owed_frame, self.has_just_drawn) = (None, true);
        Ok(())
    }

    fn bell(&mut self) {
        _ = self.outbox.try_send(Piece::Output(BELL.into()));
    }

    fn poll_input(&mut self, task: &mut Context<'_>) -> Poll<Result<Input>> {
        // A burst of keys, each with its frame, must let other visitors have the thread in between.
        if std::mem::take(&mut self.has_just_drawn) && !self.inputs.is_empty() {
            task.waker().wake_by_ref();
            return Poll::Pending;
        }
        if let Some(mut owed) = self.owed_frame.take() {
            match owed.poll_reserve(task) {
                Poll::Ready(has_room) => {
                    return Poll::Ready(has_room.map(|()| Input::Redraw).map_err(|_| Quit.into()));
                }
                Poll::Pending => self.owed_frame = Some(owed),
            }
        }
        self.inputs
            .poll_recv(task)
            .map(|input| input.ok_or(Quit.into()))
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use super::*;
    use crate::outbox;

    #[tokio::test]
    async fn a_visitor_who_is_behind_is_drawn_nothing_and_then_only_the_latest() {
        let ((outbox, mut pieces), (_keys, inputs), window) =
            (outbox::open(), mpsc::channel(1), Arc::<Window>::default());
        window.resize((u32::MAX, 1), &Limits::default());
        let (mut terminal, mut painted) = (
            RemoteTerminal::new(window, inputs, outbox, Canvases::default()),
            0,
        );
        let mut show = |terminal: &mut RemoteTerminal, text: &str| {
            let mut paint = |buffer: &mut Buffer| {
                assert_eq!(buffer.area.width, 500);
                buffer[(0, 0)].set_symbol(text);
                painted += 1;
            };
            terminal.draw(&mut paint).unwrap();
        };
        ["W", "W", "X", "Y", "Z"]
            .into_iter()
            .for_each(|text| show(&mut terminal, text));
        let mut sent = Vec::from_iter(std::iter::from_fn(|| pieces.try_recv().ok()));
        assert!(matches!(
            poll_fn(|task| terminal.poll_input(task)).await,
            Ok(Input::Redraw)
        ));
        show(&mut terminal, "Z");
        sent.extend(pieces.try_recv());
        let letter = |(Piece::Output(bytes) | Piece::Errors(bytes))| {
            bytes.into_iter().find(|it| (b'W'..=b'Z').contains(it))
        };
        assert_eq!(
            (Vec::from_iter(sent.into_iter().map(letter)), painted),
            (b"WXZ".map(Some).into(), 4)
        );
    }
}
