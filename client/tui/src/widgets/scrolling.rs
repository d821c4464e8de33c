//! What every list and page that scrolls has in common: its keys, and its scrollbar.

use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::keys::{Control, Keymap};
use crate::theme::Theme;
use crate::ui::Input;

/// The number of rows by which `input` moves down, or up if it is negative. `page` rows are in view.
pub fn rows_moved(input: &Input, keys: &Keymap, page: u16) -> Option<isize> {
    let page = page.max(1) as isize;
    match input {
        Input::Key(key) => match (key.code, keys.control(*key)) {
            (KeyCode::PageUp, _) => Some(-page),
            (KeyCode::PageDown, _) => Some(page),
            (KeyCode::Home, _) => Some(isize::MIN),
            (KeyCode::End, _) => Some(isize::MAX),
            (KeyCode::Up, _) | (_, Some(Control::Up | Control::JumpUp)) => Some(-1),
            (KeyCode::Down, _) | (_, Some(Control::Down | Control::JumpDown)) => Some(1),
            _ => None,
        },
        Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => Some(-1),
        Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => Some(1),
        _ => None,
    }
}

/// Draws a scrollbar's thumb on `track`, which is as high as the rows in view. `first` is the top
/// one, of `total`. It draws nothing if all are in view.
pub fn scrollbar(first: usize, total: usize, track: Rect, theme: &Theme, buffer: &mut Buffer) {
    let height = usize::from(track.height);
    if total <= height {
        return;
    }
    let length = (height * height / total).max(1);
    let start = (first * height.saturating_sub(length)).div_ceil(total - height);
    for position in track.positions().skip(start).take(length) {
        if let Some(cell) = buffer.cell_mut(position) {
            cell.set_char(theme.glyphs.thumb).set_style(theme.accent());
        }
    }
}
