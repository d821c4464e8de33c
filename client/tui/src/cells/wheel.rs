//! Scrolling with the mouse.

use crossterm::event::{KeyModifiers, MouseEvent, MouseEventKind};

/// Cells for one notch of the wheel.
const WHEEL: i32 = 3;

/// The columns and rows that an event scrolls by.
pub fn wheel(event: MouseEvent) -> Option<(i32, i32)> {
    let sideways = event
        .modifiers
        .intersects(KeyModifiers::SHIFT | KeyModifiers::ALT | KeyModifiers::CONTROL);
    match event.kind {
        MouseEventKind::ScrollUp if !sideways => Some((0, -WHEEL)),
        MouseEventKind::ScrollDown if !sideways => Some((0, WHEEL)),
        MouseEventKind::ScrollUp | MouseEventKind::ScrollLeft => Some((-WHEEL, 0)),
        MouseEventKind::ScrollDown | MouseEventKind::ScrollRight => Some((WHEEL, 0)),
        _ => None,
    }
}
