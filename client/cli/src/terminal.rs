//! The real terminal. One teardown serves quitting, errors, panics, signals and suspending.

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

/// Whether the terminal is in our modes.
static TAKEN: AtomicBool = AtomicBool::new(false);

enum Signal {
    Input(Input),
    Suspend,
    End,
    Failed(io::Error),
}

/// It is taken only when there is something to show, so that an earlier error stays on it.
#[derive(Default)]
pub struct ThisTerminal(Option<Taken>);

impl ThisTerminal {
    fn taken(&mut self) -> Result<&mut Taken> {
        Ok(match &mut self.0 {
            Some(taken) => taken,
            none => none.insert(Taken::new()?),
        })
    }
}

impl Device for ThisTerminal {
    fn draw(&mut self, paint: &mut dyn FnMut(&mut Buffer)) -> Result<()> {
        self.taken()?
            .terminal
            .draw(|frame| paint(frame.buffer_mut()))?;
        Ok(())
    }

    fn bell(&mut self) {
        _ = io::stdout().write_all(b"\x07");
    }

    fn poll_input(&mut self, task: &mut task::Context<'_>) -> Poll<Result<Input>> {
        let taken = self.taken()?;
        Poll::Ready(match ready!(taken.signals.poll_recv(task)) {
            Some(Signal::Input(input)) => Ok(input),
            Some(Signal::Suspend) => taken.suspend().map(|()| Input::Redraw),
            Some(Signal::Failed(error)) => {
                Err(error).context("cannot read the terminal; try --plain")
            }
            Some(Signal::End) | None => Err(Quit.into()),
        })
    }
}

struct Taken {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    signals: mpsc::Receiver<Signal>,
}

impl Taken {
    fn new() -> Result<Self> {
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
        let taken = Self {
            terminal: Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?,
            signals,
        };
        take().context("cannot use this terminal; try --plain")?;
        // Nothing ever waits for this thread: once the terminal has closed, it may not return.
        std::thread::spawn(move || read_input(&sender));
        Ok(taken)
    }

    fn suspend(&mut self) -> Result<()> {
        #[cfg(unix)]
        {
            restore();
            signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
            take()?;
            // Forgets what was on the screen, without asking the terminal anything.
            let area = self.terminal.get_frame().area();
            self.terminal.resize(area)?;
        }
        Ok(())
    }
}

impl Drop for Taken {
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
    )?;
    // The old console of Windows cannot do this, which is no reason not to play.
    _ = execute!(io::stdout(), event::EnableBracketedPaste);
    Ok(())
}

fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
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
            Ok(Event::Paste(text)) => Signal::Input(Input::Paste(text)),
            Ok(_) => Signal::Input(Input::Redraw),
            Err(error) => Signal::Failed(error),
        };
        let is_last = matches!(signal, Signal::Failed(_));
        if sender.blocking_send(signal).is_err() || is_last {
            return;
        }
    }
}

#[cfg(unix)]
fn listen_for_signals(sender: mpsc::Sender<Signal>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            _ = sender.blocking_send(if signal == SIGTSTP {
                Signal::Suspend
            } else {
                Signal::End
            });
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
