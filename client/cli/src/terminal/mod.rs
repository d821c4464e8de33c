//! The player's own terminal, as the device that screens are drawn on.

mod events;
mod modes;

use std::io::{self, BufWriter, Stdout, Write};
use std::task::{self, Poll, ready};

use anyhow::{Context, Result};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::{Terminal, TerminalOptions, Viewport};
use sweepers_tui::terminal::usable_size;
use sweepers_tui::{Device, Input, Quit, Scene};
use tokio::sync::mpsc;

use self::events::TerminalEvent;
pub use self::modes::restore;

const CTRL_Z: KeyEvent = KeyEvent::new(KeyCode::Char('z'), KeyModifiers::CONTROL);

/// It changes the terminal's modes only when it is first used, so that an error before then is
/// printed on an untouched terminal.
#[derive(Default)]
pub struct LocalTerminal(Option<ActiveTerminal>);

impl LocalTerminal {
    fn activate(&mut self) -> Result<&mut ActiveTerminal> {
        Ok(match &mut self.0 {
            Some(active) => active,
            none => none.insert(ActiveTerminal::new()?),
        })
    }
}

impl Device for LocalTerminal {
    fn window(&self) -> Rect {
        window_area()
    }

    fn draw(&mut self, scene: &Scene) -> Result<()> {
        let active = self.activate()?;
        let window = scene.window();
        if active.drawn_area != Some(window) {
            // Resizing makes ratatui clear the window, and forget what it has drawn.
            active.terminal.resize(window)?;
            active.drawn_area = Some(window);
        }
        active
            .terminal
            .draw(|frame| scene.paint(frame.buffer_mut()))?;
        Ok(())
    }

    fn invalidate(&mut self) {
        if let Some(active) = &mut self.0 {
            active.drawn_area = None;
        }
    }

    fn bell(&mut self) {
        _ = io::stdout().write_all(b"\x07");
    }

    fn poll_input(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<Input>> {
        let active = self.activate()?;
        Poll::Ready(match ready!(active.events.poll_recv(cx)) {
            Some(TerminalEvent::Suspend) => active.suspend().map(|()| Input::Redraw),
            Some(TerminalEvent::Input(Input::Key(key))) if key == CTRL_Z => {
                active.suspend().map(|()| Input::Redraw)
            }
            Some(TerminalEvent::Input(input)) => Ok(input),
            Some(TerminalEvent::Failed(error)) => {
                Err(error).context("cannot read the terminal; try --plain")
            }
            Some(TerminalEvent::Quit) | None => Err(Quit.into()),
        })
    }
}

fn window_area() -> Rect {
    let (columns, rows) = crossterm::terminal::size().unwrap_or_default();
    let (columns, rows) = usable_size(columns.into(), rows.into());
    Rect::new(0, 0, columns as u16, rows as u16)
}

/// The terminal while it is in our modes. Dropping this restores it.
struct ActiveTerminal {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    /// The window at the last frame. `None` if what it shows is not known.
    drawn_area: Option<Rect>,
    events: mpsc::Receiver<TerminalEvent>,
}

impl ActiveTerminal {
    fn new() -> Result<Self> {
        let (sender, events) = events::channel();
        events::watch_signals(sender.clone())?;
        // The theme decides about colour, NO_COLOR included.
        crossterm::style::force_color_output(true);
        let backend = CrosstermBackend::new(BufWriter::new(io::stdout()));
        let viewport = Viewport::Fixed(window_area());
        let active = Self {
            terminal: Terminal::with_options(backend, TerminalOptions { viewport })?,
            drawn_area: None,
            events,
        };
        modes::enter()
            .and_then(|()| events::read_input(sender))
            .context("cannot use this terminal; try --plain")?;
        Ok(active)
    }

    /// Stops the process, as Ctrl-Z does in a shell, and returns once it has been continued.
    fn suspend(&mut self) -> Result<()> {
        #[cfg(unix)]
        {
            restore();
            signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
            modes::enter()?;
        }
        self.drawn_area = None;
        Ok(())
    }
}

impl Drop for ActiveTerminal {
    fn drop(&mut self) {
        // If the terminal has closed, exit now. Otherwise ratatui would fail to show the cursor
        // when it is dropped, and then panic while printing that error.
        if self.terminal.show_cursor().is_err() {
            std::process::exit(0);
        }
        restore();
    }
}
