//! A minimal line editor for line mode. A terminal over SSH is in raw mode, so it neither echoes
//! keys nor collects them into lines.

use std::io;

use crossterm::event::{KeyCode, KeyModifiers};
use sweepers_tui::Input;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

const MAX_LINE_BYTES: usize = 4_096;
/// Moves the cursor back, overwrites the character with a space, and moves back again.
const ERASE_CHARACTER: &[u8] = b"\x08 \x08";

/// Echoes the keys to `echo` and writes each finished line to `lines`, until Ctrl-D on an empty
/// line or the end of `inputs`.
pub async fn edit_lines(
    mut inputs: mpsc::Receiver<Input>,
    mut echo: impl AsyncWrite + Unpin,
    mut lines: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let mut line = String::new();
    while let Some(input) = inputs.recv().await {
        let Input::Key(key) = input else { continue };
        let with_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (key.code, with_control) {
            (KeyCode::Enter, _) => {
                echo.write_all(b"\n").await?;
                line.push('\n');
                lines.write_all(line.as_bytes()).await?;
                line.clear();
            }
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) if !line.is_empty() => {
                line.pop();
                echo.write_all(ERASE_CHARACTER).await?;
            }
            (KeyCode::Char('d'), true) if line.is_empty() => break,
            (KeyCode::Char(typed), false) if !typed.is_control() && line.len() < MAX_LINE_BYTES => {
                line.push(typed);
                echo.write_all(typed.to_string().as_bytes()).await?;
            }
            _ => {}
        }
    }
    Ok(())
}
