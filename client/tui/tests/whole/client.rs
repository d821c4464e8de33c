//! Runs a whole client in a task of its own, so that a test can type on its keyboard and wait for
//! things to appear on its screen.

use std::task::{Context, Poll};
use std::time::Duration;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use sweepers_core::context::ClientContext;
use sweepers_tui::{DamageTracker, Device, Input, LookAndFeel, Quit, Scene, Theme, Ui};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;

/// How long a test waits for anything before it fails.
const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

/// Awaits `future`, and fails the test if it takes too long.
pub async fn with_timeout<T>(future: impl Future<Output = T>) -> T {
    timeout(WAIT_TIMEOUT, future)
        .await
        .expect("it did not happen")
}

/// Moves the clock forward at once, for the clients and the server alike. It needs a test on the
/// single-threaded runtime.
pub async fn skip_time(duration: Duration) {
    tokio::time::pause();
    tokio::time::advance(duration).await;
    tokio::time::resume();
}

/// The text of each row of a frame.
fn rows(frame: &Buffer) -> Vec<String> {
    let width = usize::from(frame.area.width).max(1);
    frame
        .content
        .chunks(width)
        .map(|row| row.iter().map(Cell::symbol).collect())
        .collect()
}

/// The column and the row at which `text` first appears in a frame.
fn position_of(text: &str, frame: &Buffer) -> Option<(u16, u16)> {
    for (y, row) in rows(frame).iter().enumerate() {
        if let Some(start) = row.find(text) {
            let x = row[..start].chars().count();
            return Some((x as u16, y as u16));
        }
    }
    None
}

struct TestDevice {
    damage: DamageTracker,
    frame: watch::Sender<Buffer>,
    inputs: mpsc::Receiver<Input>,
    size: watch::Receiver<(u16, u16)>,
}

impl Device for TestDevice {
    fn window(&self) -> Rect {
        let (width, height) = *self.size.borrow();
        Rect::new(0, 0, width, height)
    }

    /// Paints only the damage, as a gateway does, and checks that this gives the whole frame.
    fn draw(&mut self, scene: &Scene) -> Result<()> {
        let damage = self.damage.update(scene);
        let mut scratch = Buffer::filled(scene.window(), Cell::new("~"));
        scene.paint_damaged(&damage, &mut scratch);
        let mut shown = self.frame.borrow().clone();
        shown.resize(scene.window());
        for run in damage.index_ranges() {
            shown.content[run.clone()].clone_from_slice(&scratch.content[run]);
        }
        scene.paint(&mut scratch);
        assert_eq!(shown, scratch);
        self.frame.send_replace(shown);
        Ok(())
    }

    fn bell(&mut self) {}

    fn poll_input(&mut self, task: &mut Context<'_>) -> Poll<Result<Input>> {
        self.inputs
            .poll_recv(task)
            .map(|input| input.ok_or(Quit.into()))
    }
}

pub struct TestClient {
    /// The frame that was drawn last.
    frame: watch::Receiver<Buffer>,
    inputs: mpsc::Sender<Input>,
    size: watch::Sender<(u16, u16)>,
    task: JoinHandle<Result<()>>,
}

impl TestClient {
    /// Starts a client that calls `run` with a window of the given size.
    pub fn open<F>(width: u16, height: u16, run: impl FnOnce(Ui) -> F) -> Self
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (frame_sender, frame) = watch::channel(Buffer::default());
        let (inputs, input_receiver) = mpsc::channel(256);
        let size = watch::Sender::new((width, height));
        let device = TestDevice {
            damage: DamageTracker::default(),
            frame: frame_sender,
            inputs: input_receiver,
            size: size.subscribe(),
        };
        let task = tokio::spawn(run(Ui::new(device, LookAndFeel::default())));
        Self {
            frame,
            inputs,
            size,
            task,
        }
    }

    /// Starts a client on the home screen.
    pub fn start_screen(width: u16, height: u16, mut context: ClientContext) -> Self {
        Self::open(width, height, |mut ui| async move {
            sweepers_tui::start_screen(&mut ui, &mut context).await
        })
    }

    /// The width and the height of the last frame.
    pub fn size(&self) -> (u16, u16) {
        let area = self.frame.borrow().area;
        (area.width, area.height)
    }

    /// Waits for a frame in which `search` finds something. If none comes, it panics with
    /// `description` and the last frame.
    async fn wait_for<T>(&mut self, description: &str, search: impl Fn(&Buffer) -> Option<T>) -> T {
        let mut found = None;
        let wait = self.frame.wait_for(|frame| {
            found = search(frame);
            found.is_some()
        });
        _ = timeout(WAIT_TIMEOUT, wait).await;
        found.unwrap_or_else(|| {
            let screen = rows(&self.frame.borrow()).join("\n");
            panic!("no {description} on\n{screen}")
        })
    }

    /// Waits for `text`, and returns its column and row.
    async fn find(&mut self, text: &str) -> (u16, u16) {
        self.wait_for(&format!("{text:?}"), |frame| position_of(text, frame))
            .await
    }

    /// Waits until `text` is on the screen.
    pub async fn shows(&mut self, text: &str) -> &mut Self {
        self.find(text).await;
        self
    }

    /// Waits for a menu item with the text `item`, and clicks on it.
    pub async fn choose(&mut self, item: &str) -> &mut Self {
        let (column, row) = self.find(item).await;
        self.send(Input::Mouse(MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }));
        self
    }

    /// Types `text` without waiting. `\n` stands for Enter, and `\x15` for Ctrl-U, which clears a
    /// field.
    pub fn type_in(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            self.send(Input::Key(match character {
                '\n' => KeyCode::Enter.into(),
                '\x15' => KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL),
                _ => KeyCode::Char(character).into(),
            }));
        }
        self
    }

    /// Waits until the cursor is on the board. After a jump in the world, it appears only when the
    /// cells around it have arrived, and keys that dig are ignored until then.
    pub async fn shows_cursor(&mut self) -> &mut Self {
        // Small cells have no room for the cursor's brackets, so look for its background.
        let colour = Theme::default().strong().fg.unwrap();
        let find_cursor = |frame: &Buffer| frame.content.iter().position(|cell| cell.bg == colour);
        self.wait_for("cursor", find_cursor).await;
        self
    }

    /// Resizes the window, and then types `text`, waiting for a frame after each key.
    pub async fn type_at_size(&mut self, size: (u16, u16), text: &str) {
        self.size.send_replace(size);
        for character in text.chars() {
            self.frame.mark_unchanged();
            self.type_in(&character.to_string());
            with_timeout(self.frame.changed()).await.unwrap();
        }
    }

    fn send(&self, input: Input) {
        self.inputs.try_send(input).unwrap();
    }

    /// Waits until the client exits, and checks that it did so without an error.
    pub async fn ends(&mut self) {
        with_timeout(&mut self.task).await.unwrap().unwrap();
    }

    /// Stops the client without letting it clean up, as a crash would.
    pub async fn kill(self) {
        self.task.abort();
        _ = self.task.await;
    }
}
