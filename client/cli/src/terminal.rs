//! The player's own terminal, as the device that screens are drawn on.
//!
//! A screen needs raw mode, the alternate screen and mouse reports. [`restore`] undoes all of that,
//! on quitting, an error, a panic, a signal or a suspend.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{self, Poll, ready};

use anyhow::{Context, Result};
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::{cursor, execute, terminal};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use sweepers_tui::{Device, Input, Quit};
use tokio::sync::mpsc;

/// Whether the terminal has to be restored. It is global so that the panic hook can reach it.
static HAS_SCREEN_MODES: AtomicBool = AtomicBool::new(false);

const MAX_QUEUED_EVENTS: usize = 256;

/// What the threads that read keys and signals send to the screen.
enum TerminalEvent {
    Input(Input),
    Suspend,
    Quit,
    Failed(io::Error),
}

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
    fn draw(&mut self, paint: &mut dyn FnMut(&mut Buffer)) -> Result<()> {
        self.activate()?
            .terminal
            .draw(|frame| paint(frame.buffer_mut()))?;
        Ok(())
    }

    fn bell(&mut self) {
        _ = io::stdout().write_all(b"\x07");
    }

    fn poll_input(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<Input>> {
        let active = self.activate()?;
        Poll::Ready(match ready!(active.events.poll_recv(cx)) {
            Some(TerminalEvent::Input(input)) => Ok(input),
            Some(TerminalEvent::Suspend) => active.suspend().map(|()| Input::Redraw),
            Some(TerminalEvent::Failed(error)) => {
                Err(error).context("cannot read the terminal; try --plain")
            }
            Some(TerminalEvent::Quit) | None => Err(Quit.into()),
        })
    }
}

/// The terminal while it is in our modes. Dropping this restores it.
struct ActiveTerminal {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    events: mpsc::Receiver<TerminalEvent>,
}

impl ActiveTerminal {
    fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel(MAX_QUEUED_EVENTS);
        listen_for_signals(sender.clone())?;
        // The theme decides about colour, NO_COLOR included.
        crossterm::style::force_color_output(true);
        let active = Self {
            terminal: Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?,
            events,
        };
        enter_screen_modes().context("cannot use this terminal; try --plain")?;
        // Nothing ever waits for this thread: once the terminal has closed, it may not return.
        std::thread::spawn(move || read_input(&sender));
        Ok(active)
    }

    /// Stops the process, as Ctrl-Z does in a shell, and returns once it has been continued.
    fn suspend(&mut self) -> Result<()> {
        #[cfg(unix)]
        {
            restore();
            signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
            enter_screen_modes()?;
            // Resizing makes ratatui forget what was on the screen, without querying the terminal.
            let area = self.terminal.get_frame().area();
            self.terminal.resize(area)?;
        }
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

fn enter_screen_modes() -> io::Result<()> {
    HAS_SCREEN_MODES.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        terminal::EnterAlternateScreen,
        event::EnableMouseCapture,
        terminal::Clear(terminal::ClearType::All)
    )?;
    // The old Windows console does not support this, and the game works without it.
    _ = execute!(io::stdout(), event::EnableBracketedPaste);
    Ok(())
}

/// Returns the terminal to its normal modes. It does nothing if it is in them already.
pub fn restore() {
    if HAS_SCREEN_MODES.swap(false, Ordering::SeqCst) {
        _ = execute!(io::stdout(), event::DisableBracketedPaste);
        _ = execute!(
            io::stdout(),
            event::DisableMouseCapture,
            terminal::LeaveAlternateScreen,
            cursor::Show
        );
        _ = terminal::disable_raw_mode();
    }
}

/// Forwards keys, clicks and pastes until reading fails or the screen has gone. It blocks.
fn read_input(sender: &mpsc::Sender<TerminalEvent>) {
    loop {
        let message = match event::read() {
            // Windows reports a key's release too.
            Ok(Event::Key(key)) if key.kind == KeyEventKind::Release => continue,
            Ok(Event::Key(key)) => match (key.code, key.modifiers) {
                (KeyCode::Char('c'), KeyModifiers::CONTROL) => {
                    TerminalEvent::Input(Input::Interrupt)
                }
                (KeyCode::Char('z'), KeyModifiers::CONTROL) => TerminalEvent::Suspend,
                _ => TerminalEvent::Input(Input::Key(key)),
            },
            Ok(Event::Mouse(mouse)) => TerminalEvent::Input(Input::Mouse(mouse)),
            Ok(Event::Paste(text)) => TerminalEvent::Input(Input::Paste(text)),
            Ok(_) => TerminalEvent::Input(Input::Redraw),
            Err(error) => TerminalEvent::Failed(error),
        };
        let has_failed = matches!(message, TerminalEvent::Failed(_));
        if sender.blocking_send(message).is_err() || has_failed {
            return;
        }
    }
}

#[cfg(unix)]
fn listen_for_signals(sender: mpsc::Sender<TerminalEvent>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            _ = sender.blocking_send(if signal == SIGTSTP {
                TerminalEvent::Suspend
            } else {
                TerminalEvent::Quit
            });
        }
    });
    Ok(())
}

#[cfg(not(unix))]
fn listen_for_signals(sender: mpsc::Sender<TerminalEvent>) -> io::Result<()> {
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            _ = sender.send(TerminalEvent::Quit).await;
        }
    });
    Ok(())
}
