//! Reads keys, clicks and signals in the background, and queues them for the screen.

use std::fs::File;
use std::io::{self, IsTerminal, Read};

use sweepers_tui::Input;
use sweepers_tui::terminal::InputDecoder;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::timeout;

const MAX_QUEUED_EVENTS: usize = 256;
const READ_BYTES: usize = 4_096;
/// The terminal itself, for when standard input is something else.
const TERMINAL_DEVICE: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };

pub enum TerminalEvent {
    Input(Input),
    #[cfg_attr(not(unix), expect(dead_code))]
    Suspend,
    Quit,
    Failed(io::Error),
}

pub fn channel() -> (Sender<TerminalEvent>, Receiver<TerminalEvent>) {
    mpsc::channel(MAX_QUEUED_EVENTS)
}

/// Starts to forward keys, clicks and pastes, until reading fails or the screen has gone.
pub fn read_input(events: Sender<TerminalEvent>) -> io::Result<()> {
    let terminal: Box<dyn Read + Send> = if io::stdin().is_terminal() {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(TERMINAL_DEVICE)?)
    };
    let (sender, chunks) = mpsc::channel(1);
    // Nothing ever waits for this thread: once the terminal has closed, it may not return.
    std::thread::spawn(move || read_chunks(terminal, &sender));
    tokio::spawn(decode(chunks, events));
    Ok(())
}

fn read_chunks(mut terminal: impl Read, chunks: &Sender<io::Result<Vec<u8>>>) {
    let mut buffer = [0; READ_BYTES];
    loop {
        let chunk = match terminal.read(&mut buffer) {
            // On Windows an empty read is only a Ctrl-Z.
            Ok(0) if cfg!(unix) => return,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map(|length| buffer[..length].to_vec()),
        };
        if chunks.blocking_send(chunk).is_err() {
            return;
        }
    }
}

async fn decode(mut chunks: Receiver<io::Result<Vec<u8>>>, events: Sender<TerminalEvent>) {
    let mut decoder = InputDecoder::default();
    let last_event = loop {
        let received = match decoder.timeout() {
            Some(limit) => timeout(limit, chunks.recv()).await,
            None => Ok(chunks.recv().await),
        };
        let inputs: Vec<_> = match received {
            Ok(Some(Ok(bytes))) => bytes.iter().filter_map(|&it| decoder.push(it)).collect(),
            Ok(Some(Err(error))) => break TerminalEvent::Failed(error),
            Ok(None) => break TerminalEvent::Quit,
            Err(_elapsed) => decoder.flush().into_iter().collect(),
        };
        for input in inputs {
            if events.send(TerminalEvent::Input(input)).await.is_err() {
                return;
            }
        }
    };
    _ = events.send(last_event).await;
}

/// Starts to forward requests to quit or to suspend, and changes of the window's size.
#[cfg(unix)]
pub fn watch_signals(events: Sender<TerminalEvent>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            _ = events.blocking_send(match signal {
                SIGTSTP => TerminalEvent::Suspend,
                SIGWINCH => TerminalEvent::Input(Input::Redraw),
                _ => TerminalEvent::Quit,
            });
        }
    });
    Ok(())
}

/// Windows has no signal for a resized window, so its size is polled.
#[cfg(not(unix))]
pub fn watch_signals(events: Sender<TerminalEvent>) -> io::Result<()> {
    const POLL_INTERVAL: std::time::Duration = std::time::Duration::from_millis(200);
    tokio::spawn(async move {
        let mut size = super::window_area();
        while !events.is_closed() {
            if timeout(POLL_INTERVAL, tokio::signal::ctrl_c())
                .await
                .is_ok()
            {
                _ = events.send(TerminalEvent::Quit).await;
            } else if size != super::window_area() {
                size = super::window_area();
                _ = events.send(TerminalEvent::Input(Input::Redraw)).await;
            }
        }
    });
    Ok(())
}
