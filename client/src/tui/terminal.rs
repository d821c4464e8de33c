//! The real terminal. One teardown serves quitting, errors, panics, signals and suspending.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEvent};
use crossterm::{cursor, execute, terminal};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};
use tokio::sync::mpsc;

use super::Look;

/// Whether the terminal is in our modes.
static TAKEN: AtomicBool = AtomicBool::new(false);

/// The whole program is to end, without an error, from however deep in its screens.
#[derive(Debug)]
pub struct Quit;

impl std::fmt::Display for Quit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("quit")
    }
}

impl std::error::Error for Quit {}

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    /// Ctrl-C.
    Interrupt,
    /// The window has changed.
    Redraw,
}

#[derive(Clone, Copy)]
enum Signal {
    Input(Input),
    Suspend,
    End,
}

pub struct Ui {
    pub look: Look,
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    signals: mpsc::Receiver<Signal>,
}

impl Ui {
    pub fn open(look: Look) -> Result<Self> {
        let (sender, signals) = mpsc::channel(256);
        listen_for_signals(sender.clone())?;
        let (screen_thread, report) = (std::thread::current().id(), std::panic::take_hook());
        // A room of a local server survives its own panic, and so must the screen.
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == screen_thread {
                restore();
            }
            report(panic);
        }));
        // The theme decides about colour, NO_COLOR included.
        crossterm::style::force_color_output(true);
        let ui = Self {
            look,
            terminal: Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?,
            signals,
        };
        take().context("cannot use this terminal; try --plain")?;
        // Nothing ever waits for this thread: once the terminal has closed, it may not return.
        std::thread::spawn(move || read_input(&sender));
        Ok(ui)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame, &Look)) -> Result<()> {
        self.terminal.draw(|frame| draw(frame, &self.look))?;
        Ok(())
    }

    pub fn bell(&self) {
        _ = io::stdout().write_all(b"\x07");
    }

    /// Fails with [`Quit`] on a signal, or when the terminal is gone. Cancel-safe.
    pub async fn next(&mut self) -> Result<Input> {
        match self.signals.recv().await {
            Some(Signal::Input(input)) => Ok(input),
            Some(Signal::Suspend) => {
                #[cfg(unix)]
                {
                    restore();
                    signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
                    take()?;
                    // Forgets what was on the screen, without asking the terminal anything.
                    let area = self.terminal.get_frame().area();
                    self.terminal.resize(area)?;
                }
                Ok(Input::Redraw)
            }
            Some(Signal::End) | None => Err(Quit.into()),
        }
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        // On a closed terminal, ratatui's own drop would fail to show the cursor and then panic
        // in saying so.
        if self.terminal.show_cursor().is_err() {
            std::process::exit(0);
        }
        restore();
    }
}

fn take() -> io::Result<()> {
    TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        terminal::EnterAlternateScreen,
        event::EnableMouseCapture,
        terminal::Clear(terminal::ClearType::All)
    )
}

fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        _ = execute!(io::stdout(), event::DisableMouseCapture, terminal::LeaveAlternateScreen, cursor::Show);
        _ = terminal::disable_raw_mode();
    }
}

fn read_input(sender: &mpsc::Sender<Signal>) {
    loop {
        let signal = match event::read() {
            // Windows reports a key's release too.
            Ok(Event::Key(key)) if key.kind == KeyEventKind::Release => continue,
            Ok(Event::Key(key)) => match (key.code, key.modifiers) {
                (KeyCode::Char('c'), KeyModifiers::CONTROL) => Signal::Input(Input::Interrupt),
                (KeyCode::Char('z'), KeyModifiers::CONTROL) => Signal::Suspend,
                _ => Signal::Input(Input::Key(key)),
            },
            Ok(Event::Mouse(mouse)) => Signal::Input(Input::Mouse(mouse)),
            Ok(_) => Signal::Input(Input::Redraw),
            Err(_) => Signal::End,
        };
        if sender.blocking_send(signal).is_err() || matches!(signal, Signal::End) {
            return;
        }
    }
}

#[cfg(unix)]
fn listen_for_signals(sender: mpsc::Sender<Signal>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            _ = sender.blocking_send(if signal == SIGTSTP { Signal::Suspend } else { Signal::End });
        }
    });
    Ok(())
}

#[cfg(not(unix))]
fn listen_for_signals(sender: mpsc::Sender<Signal>) -> io::Result<()> {
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            _ = sender.send(Signal::End).await;
        }
    });
    Ok(())
}
