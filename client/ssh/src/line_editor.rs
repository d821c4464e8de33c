//! Line mode in a visitor's terminal, which over SSH neither echoes nor gathers lines by itself.

use std::io;

use crossterm::event::{KeyCode, KeyModifiers};
use sweepers_tui::Input;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

const MAX_LINE_BYTES: usize = 4_096;

/// Passes each finished line on to `lines`, until Ctrl-D or the end of `inputs`.
pub async fn edit_lines(
    mut inputs: mpsc::Receiver<Input>,
    mut echo: impl AsyncWrite + Unpin,
    mut lines: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let mut line = String::new();
    while let Some(input) = inputs.recv().await {
        let Input::Key(key) = input else { continue };
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => {
                echo.write_all(b"\n").await?;
                lines
                    .write_all((std::mem::take(&mut line) + "\n").as_bytes())
                    .await?;
            }
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) if line.pop().is_some() => {
                echo.write_all(b"\x08 \x08").await?;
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
