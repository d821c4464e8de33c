//! A client in a task of its own, with its keyboard and its screen.

use std::task::{Context, Poll};
use std::time::Duration;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use sweepers_core::context::ClientContext;
use sweepers_tui::{Device, Input, Look, Quit, Ui};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(30);

pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    timeout(PATIENCE, future).await.expect("it did not happen")
}

struct TestDevice {
    terminal: Terminal<TestBackend>,
    rows: watch::Sender<Vec<String>>,
    inputs: mpsc::Receiver<Input>,
    size: watch::Receiver<(u16, u16)>,
}

impl Device for TestDevice {
    fn draw(&mut self, paint: &mut dyn FnMut(&mut Buffer)) -> Result<()> {
        let (width, height) = *self.size.borrow();
        self.terminal.backend_mut().resize(width, height);
        let buffer = self
            .terminal
            .draw(|frame| paint(frame.buffer_mut()))?
            .buffer;
        let rows = buffer.content.chunks(buffer.area.width.into());
        self.rows.send_replace(
            rows.map(|row| row.iter().map(|cell| cell.symbol()).collect())
                .collect(),
        );
        Ok(())
    }

    fn bell(&mut self) {}

    fn poll_input(&mut self, task: &mut Context<'_>) -> Poll<Result<Input>> {
        self.inputs
            .poll_recv(task)
            .map(|input| input.ok_or(Quit.into()))
    }
}

pub struct Window {
    rows: watch::Receiver<Vec<String>>,
    inputs: mpsc::Sender<Input>,
    size: watch::Sender<(u16, u16)>,
    task: JoinHandle<Result<()>>,
}

impl Window {
    pub fn open<F>(width: u16, height: u16, run: impl FnOnce(Ui) -> F) -> Self
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let ((drawn, rows), (inputs, typed)) = (watch::channel(Vec::new()), mpsc::channel(256));
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let size = watch::Sender::new((width, height));
        let ui = Ui::new(
            TestDevice {
                terminal,
                rows: drawn,
                inputs: typed,
                size: size.subscribe(),
            },
            Look::default(),
        );
        Self {
            rows,
            inputs,
            size,
            task: tokio::spawn(run(ui)),
        }
    }

    pub fn start_screen(width: u16, height: u16, mut context: ClientContext) -> Self {
        Self::open(width, height, |mut ui| async move {
            sweepers_tui::start_screen(&mut ui, &mut context).await
        })
    }

    pub fn size(&self) -> (usize, usize) {
        let rows = self.rows.borrow();
        (rows[0].chars().count(), rows.len())
    }

    /// Waits for `text`, and returns its column and row.
    async fn find(&mut self, text: &str) -> (u16, u16) {
        let place = |rows: &[String]| {
            (0..)
                .zip(rows)
                .find_map(|(y, row)| Some((row[..row.find(text)?].chars().count() as u16, y)))
        };
        let found = timeout(PATIENCE, self.rows.wait_for(|rows| place(rows).is_some())).await;
        let found = found.ok().and_then(|rows| place(&rows.ok()?));
        found.unwrap_or_else(|| panic!("no {text:?} on\n{}", self.rows.borrow().join("\n")))
    }

    pub async fn shows(&mut self, text: &str) -> &mut Self {
        self.find(text).await;
        self
    }

    /// Clicks on a menu's item.
    pub async fn choose(&mut self, item: &str) -> &mut Self {
        let ((column, row), kind) = (
            self.find(item).await,
            MouseEventKind::Down(MouseButton::Left),
        );
        self.send(Input::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }));
        self
    }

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

    /// Types again until `text` shows, for keys that do nothing while the screen waits for the server.
    pub async fn insist(&mut self, keys: &str, text: &str) -> &mut Self {
        for _ in 0..50 {
            if timeout(Duration::from_millis(200), self.type_in(keys).shows(text))
                .await
                .is_ok()
            {
                break;
            }
        }
        self.shows(text).await
    }

    /// Types in a window of another size, with a frame after each key.
    pub async fn type_slowly(&mut self, size: (u16, u16), text: &str) {
        self.size.send_replace(size);
        for character in text.chars() {
            self.rows.mark_unchanged();
            self.type_in(&character.to_string());
            soon(self.rows.changed()).await.unwrap();
        }
    }

    fn send(&self, input: Input) {
        self.inputs.try_send(input).unwrap();
    }

    pub async fn ends(&mut self) {
        soon(&mut self.task).await.unwrap().unwrap();
    }

    /// Stops it without any of its tidying up.
    pub async fn kill(self) {
        self.task.abort();
        _ = self.task.await;
    }
}
