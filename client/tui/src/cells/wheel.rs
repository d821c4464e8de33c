//! Turns the mouse wheel into scrolling.

use crossterm::event::{KeyModifiers, MouseEvent, MouseEventKind};

/// How many cells one notch of the wheel scrolls.
const CELLS_PER_NOTCH: i32 = 3;

/// The columns and rows of cells by which `event` scrolls, if it does. A modifier key makes the
/// wheel scroll sideways.
pub fn wheel(event: MouseEvent) -> Option<(i32, i32)> {
    let sideways = event
        .modifiers
        .intersects(KeyModifiers::SHIFT | KeyModifiers::ALT | KeyModifiers::CONTROL);
    match event.kind {
        MouseEventKind::ScrollUp if !sideways => Some((0, -CELLS_PER_NOTCH)),
        MouseEventKind::ScrollDown if !sideways => Some((0, CELLS_PER_NOTCH)),
        MouseEventKind::ScrollUp | MouseEventKind::ScrollLeft => Some((-CELLS_PER_NOTCH, 0)),
        MouseEventKind::ScrollDown | MouseEventKind::ScrollRight => Some((CELLS_PER_NOTCH, 0)),
        _ => None,
    }
}
