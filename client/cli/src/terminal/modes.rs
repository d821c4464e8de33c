//! Puts the terminal into the modes that a screen needs. [`restore`] undoes that, on quitting, an
//! error, a panic, a signal or a suspend.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::terminal;
use sweepers_tui::terminal::{ENTER_SCREEN_MODES, LEAVE_SCREEN_MODES};

/// Whether the terminal has to be restored. It is global so that the panic hook can reach it.
static HAS_SCREEN_MODES: AtomicBool = AtomicBool::new(false);

pub fn enter() -> io::Result<()> {
    HAS_SCREEN_MODES.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    #[cfg(windows)]
    use_escape_sequences(true)?;
    send(ENTER_SCREEN_MODES)
}

/// Returns the terminal to its normal modes. It does nothing if it is in them already.
pub fn restore() {
    if HAS_SCREEN_MODES.swap(false, Ordering::SeqCst) {
        _ = send(LEAVE_SCREEN_MODES);
        #[cfg(windows)]
        let _ = use_escape_sequences(false);
        _ = terminal::disable_raw_mode();
    }
}

fn send(sequence: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(sequence.as_bytes())?;
    stdout.flush()
}

/// Makes a Windows console send keys, clicks and pastes as other terminals do. Its own key events
/// report AltGr as Ctrl and Alt, and cannot tell a paste from typing.
#[cfg(windows)]
fn use_escape_sequences(is_on: bool) -> io::Result<()> {
    use crossterm_winapi::{ConsoleMode, Handle};
    const ENABLE_VIRTUAL_TERMINAL_INPUT: u32 = 0x0200;

    // This call also turns on escape sequences for the output.
    if !crossterm::ansi_support::supports_ansi() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let console = ConsoleMode::from(Handle::current_in_handle()?);
    let mode = console.mode()?;
    console.set_mode(if is_on {
        mode | ENABLE_VIRTUAL_TERMINAL_INPUT
    } else {
        mode & !ENABLE_VIRTUAL_TERMINAL_INPUT
    })
}
