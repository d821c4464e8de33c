//! A visitor's terminal, as the device that screens are drawn on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use anyhow::Result;
use parking_lot::Mutex;
use ratatui::layout::Rect;
use sweepers_tui::terminal::{ENTER_SCREEN_MODES, usable_size};
use sweepers_tui::{DamageTracker, Device, Input, Quit, Scene};
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use super::ansi::AnsiEncoder;
use super::diff::{BufferPool, FrameDiffer};
use super::outbox::OutputChunk;
use crate::config::GatewayLimits;

const CLEAR: &[u8] = b"\x1b[0m\x1b[2J";
const BELL: &[u8] = b"\x07";

/// The state of a visitor's window, which both the drawing code and the input code need.
#[derive(Default)]
pub struct WindowState {
    area: Mutex<Rect>,
    has_screen_modes: AtomicBool,
}

impl WindowState {
    /// `size` is in columns and rows, and is capped by the limits.
    pub fn resize(&self, size: (u32, u32), limits: &GatewayLimits) {
        let (columns, rows) = usable_size(size.0, size.1);
        *self.area.lock() = Rect::new(
            0,
            0,
            columns.min(limits.max_columns) as u16,
            rows.min(limits.max_rows) as u16,
        );
    }

    /// Whether a screen has been drawn, so that the terminal is in our modes and must be restored.
    pub fn has_screen_modes(&self) -> bool {
        self.has_screen_modes.load(Ordering::Relaxed)
    }
}

/// Never waits for a slow visitor. While the outbox is full it skips frames, and once there is room
/// it asks the screen to redraw.
pub struct RemoteTerminal {
    window: Arc<WindowState>,
    inputs: mpsc::Receiver<Input>,
    outbox: mpsc::Sender<OutputChunk>,
    /// Is set after a frame has been skipped, and is used to wait for room in the outbox.
    skipped_frame: Option<PollSender<OutputChunk>>,
    buffers: BufferPool,
    damage: DamageTracker,
    differ: FrameDiffer,
    encoder: AnsiEncoder,
    has_just_drawn: bool,
}

impl RemoteTerminal {
    pub fn new(
        window: Arc<WindowState>,
        inputs: mpsc::Receiver<Input>,
        outbox: mpsc::Sender<OutputChunk>,
        buffers: BufferPool,
    ) -> Self {
        Self {
            window,
            inputs,
            outbox,
            skipped_frame: None,
            buffers,
            damage: DamageTracker::default(),
            differ: FrameDiffer::default(),
            encoder: AnsiEncoder::default(),
            has_just_drawn: false,
        }
    }
}

impl Device for RemoteTerminal {
    fn window(&self) -> Rect {
        *self.window.area.lock()
    }

    fn draw(&mut self, scene: &Scene) -> Result<()> {
        let Ok(permit) = self.outbox.try_reserve() else {
            self.skipped_frame
                .get_or_insert_with(|| PollSender::new(self.outbox.clone()));
            // The theme may change on a screen that is never drawn, and no part's hash shows that.
            self.damage = DamageTracker::default();
            return Ok(());
        };
        let area = scene.window();
        let mut bytes = Vec::new();
        if !self.window.has_screen_modes() {
            bytes.extend(ENTER_SCREEN_MODES.as_bytes());
        }
        if area != self.differ.area {
            bytes.extend(CLEAR);
            self.differ = FrameDiffer::blank(area);
            self.encoder = AnsiEncoder::default();
            self.damage = DamageTracker::default();
        }
        let damage = self.damage.update(scene);
        self.buffers.with_buffer(area, |frame| {
            scene.paint_damaged(&damage, frame);
            for (x, y, cell) in self.differ.update(frame, &damage) {
                self.encoder.draw(x, y, cell, &mut bytes);
            }
        });
        if !bytes.is_empty() {
            permit.send(OutputChunk::Stdout(bytes));
        }
        self.window.has_screen_modes.store(true, Ordering::Relaxed);
        self.skipped_frame = None;
        self.has_just_drawn = true;
        Ok(())
    }

    fn invalidate(&mut self) {
        self.differ = FrameDiffer::default();
    }

    fn bell(&mut self) {
        _ = self.outbox.try_send(OutputChunk::Stdout(BELL.into()));
    }

    fn poll_input(&mut self, cx: &mut Context<'_>) -> Poll<Result<Input>> {
        // Yield after each frame, so that a burst of keys does not keep the thread from other
        // visitors.
        if std::mem::take(&mut self.has_just_drawn) && !self.inputs.is_empty() {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        if let Some(mut skipped) = self.skipped_frame.take() {
            match skipped.poll_reserve(cx) {
                Poll::Ready(Ok(())) => return Poll::Ready(Ok(Input::Redraw)),
                Poll::Ready(Err(_)) => return Poll::Ready(Err(Quit.into())),
                Poll::Pending => self.skipped_frame = Some(skipped),
            }
        }
        // Making an error may capture a backtrace, which is far too slow for every key.
        self.inputs
            .poll_recv(cx)
            .map(|input| input.ok_or_else(|| Quit.into()))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::future::poll_fn;

    use super::*;
    use crate::output::outbox;

    #[tokio::test]
    async fn a_visitor_who_is_behind_is_drawn_nothing_and_then_only_the_latest() {
        let (outbox, mut chunks) = outbox::channel();
        let (_keys, inputs) = mpsc::channel(1);
        let window = Arc::<WindowState>::default();
        window.resize((u32::MAX, 1), &GatewayLimits::default());
        let mut terminal = RemoteTerminal::new(window, inputs, outbox, BufferPool::default());
        let theme = sweepers_tui::Theme::default();
        let painted = Cell::new(0);
        let show = |terminal: &mut RemoteTerminal, text: &str| {
            let mut scene = Scene::new(terminal.window(), &theme);
            scene.add_uncached(terminal.window(), |buffer| {
                assert_eq!(buffer.area.width, 500);
                buffer[(0, 0)].set_symbol(text);
                painted.set(painted.get() + 1);
            });
            terminal.draw(&scene).unwrap();
        };
        // The second W changes nothing. W and X fill the outbox, so Y and Z are skipped.
        for text in ["W", "W", "X", "Y", "Z"] {
            show(&mut terminal, text);
        }
        let mut sent = Vec::from_iter(std::iter::from_fn(|| chunks.try_recv().ok()));
        assert!(matches!(
            poll_fn(|cx| terminal.poll_input(cx)).await,
            Ok(Input::Redraw)
        ));
        show(&mut terminal, "Z");
        sent.extend(chunks.try_recv());
        let letter = |(OutputChunk::Stdout(bytes) | OutputChunk::Stderr(bytes))| {
            bytes.into_iter().find(|byte| (b'W'..=b'Z').contains(byte))
        };
        let letters: Vec<_> = sent.into_iter().map(letter).collect();
        assert_eq!(letters, b"WXZ".map(Some));
        assert_eq!(painted.get(), 4);
    }
}
