//! What the local client and the SSH gateway both know about terminals: what one can show, the modes
//! that a screen needs, and how its bytes become keys and clicks.

mod capabilities;
mod decoder;

pub use capabilities::Capabilities;
pub use decoder::InputDecoder;

/// Prepares a terminal for a screen.
pub const ENTER_SCREEN_MODES: &str = concat!(
    "\x1b[?1049h", // the alternate screen
    "\x1b[?25l",   // no cursor
    // Another program may have left the keypad and the arrow keys in application mode.
    "\x1b>\x1b[?1l",
    "\x1b[?1000h\x1b[?1002h\x1b[?1003h", // reports of clicks, drags and moves
    "\x1b[?1006h",                       // in SGR format
    "\x1b[?2004h",                       // bracketed paste
);

/// Resets the style, and undoes [`ENTER_SCREEN_MODES`].
pub const LEAVE_SCREEN_MODES: &str =
    "\x1b[0m\x1b[?2004l\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?25h\x1b[?1049l";

/// The columns and rows to draw, for a terminal that reports this size. A serial line or a new
/// container reports zero, and is taken to have the classic 80 by 24.
pub fn usable_size(columns: u32, rows: u32) -> (u32, u32) {
    if columns == 0 || rows == 0 {
        (80, 24)
    } else {
        (columns, rows)
    }
}
