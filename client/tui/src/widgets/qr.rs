//! Draws a link as a QR code, for a friend's phone to scan.

use qrcodegen::{QrCode, QrCodeEcc};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use crate::theme::Theme;

/// The light border that a scanner needs, in modules, which are the code's squares. The standard
/// asks for four, but phones manage with two, and a terminal has few rows to spare.
const QUIET_ZONE: i32 = 2;

/// The lines of a QR code, dark on light. Returns `None` if the link is too long for one.
pub fn qr_code(link: &str, theme: &Theme) -> Option<Vec<Line<'static>>> {
    // A screen does not get scratched, so the least error correction will do. It is the smallest.
    let code = QrCode::encode_text(link, QrCodeEcc::Low).ok()?;
    let (light, dark) = if theme.has_colour() {
        let light = Style::new().fg(Color::Black).bg(Color::White);
        (light, Style::new().bg(Color::Black))
    } else {
        // Without colour, this assumes that the terminal's background is dark.
        (Style::new().reversed(), Style::new())
    };
    let has_half_blocks = !theme.glyphs.dots.iter().any(char::is_ascii);
    Some(if has_half_blocks {
        with_half_blocks(&code, light)
    } else {
        with_spaces(&code, light, dark)
    })
}

/// The positions along one side of the code, with its border. Modules outside the code are light.
fn positions(code: &QrCode) -> std::ops::Range<i32> {
    -QUIET_ZONE..code.size() + QUIET_ZONE
}

/// Draws two modules in each character, one above the other.
fn with_half_blocks(code: &QrCode, style: Style) -> Vec<Line<'static>> {
    let glyph = |x, y| match (code.get_module(x, y), code.get_module(x, y + 1)) {
        (true, true) => '█',
        (true, false) => '▀',
        (false, true) => '▄',
        (false, false) => ' ',
    };
    let row = |y| {
        let text: String = positions(code).map(|x| glyph(x, y)).collect();
        Line::from(Span::styled(text, style))
    };
    positions(code).step_by(2).map(row).collect()
}

/// Draws each module as two spaces, which are about square.
fn with_spaces(code: &QrCode, light: Style, dark: Style) -> Vec<Line<'static>> {
    let module = |x, y| Span::styled("  ", if code.get_module(x, y) { dark } else { light });
    let row = |y| positions(code).map(|x| module(x, y)).collect();
    positions(code).map(row).collect()
}
