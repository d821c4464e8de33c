//! Large text made of block characters, for the countdown, a winning time and the game's name.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::theme::Theme;

/// The height of a character, in pixels.
const FONT_HEIGHT: usize = 5;

/// A character's rows of pixels from the top, separated by `|`. Unknown characters are blank.
fn bitmap(character: char) -> &'static str {
    match character {
        '0' => "###|# #|# #|# #|###",
        '1' => " # |## | # | # |###",
        '2' => "###|  #|###|#  |###",
        '3' => "###|  #| ##|  #|###",
        '4' => "# #|# #|###|  #|  #",
        '5' => "###|#  |###|  #|###",
        '6' => "###|#  |###|# #|###",
        '7' => "###|  #|  #|  #|  #",
        '8' => "###|# #|###|# #|###",
        '9' => "###|# #|###|  #|###",
        '%' => "# #|  #| # |#  |# #",
        '.' => " | | | |#",
        'S' => " ###|#   | ## |   #|### ",
        'W' => "#   #|#   #|# # #|# # #| # # ",
        'E' => "####|#   |### |#   |####",
        'P' => "### |#  #|### |#   |#   ",
        'R' => "### |#  #|### |# # |#  #",
        _ => " | | | | ",
    }
}

/// Renders `text` as centred lines. Each pixel is `size` columns wide and half as many rows high.
/// `style` gives the style for the character at an index.
pub fn large_text(
    theme: &Theme,
    text: &str,
    size: usize,
    style: impl Fn(usize) -> Style,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for row in 0..(FONT_HEIGHT * size).div_ceil(2) {
        let mut line = Line::default();
        for (index, character) in text.chars().enumerate() {
            let mut glyphs = character_row(theme, character, row, size);
            if index + 1 < text.len() {
                glyphs.push_str(&" ".repeat(size));
            }
            line.push_span(Span::styled(glyphs, style(index)));
        }
        lines.push(line.centered());
    }
    lines
}

/// One screen row of a large character. Its upper and lower halves can show different pixels.
fn character_row(theme: &Theme, character: char, row: usize, size: usize) -> String {
    let [upper_glyph, lower_glyph, full_glyph] = theme.glyphs.dots;
    let pixels_at = |half_row: usize| {
        bitmap(character)
            .split('|')
            .nth(half_row / size)
            .unwrap_or("")
            .as_bytes()
    };
    let upper = pixels_at(2 * row);
    let lower = pixels_at(2 * row + 1);
    let glyph_at = |column: usize| {
        let is_set = |pixels: &[u8]| pixels.get(column / size) == Some(&b'#');
        match (is_set(upper), is_set(lower)) {
            (true, true) => full_glyph,
            (true, false) => upper_glyph,
            (false, true) => lower_glyph,
            (false, false) => ' ',
        }
    };
    (0..upper.len() * size).map(glyph_at).collect()
}
