//! Large digits, and the letters of the game's name.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::theme::Theme;

const DOTS_HIGH: usize = 5;

fn shape(character: char) -> &'static str {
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
        'S' => " ###|#   | ## |   #|### ",
        'W' => "#   #|#   #|# # #|# # #| # # ",
        'E' => "####|#   |### |#   |####",
        'P' => "### |#  #|### |#   |#   ",
        'R' => "### |#  #|### |# # |#  #",
        _ => " | | | | ",
    }
}

/// Each dot is `size` columns wide and half as many rows high. `style` gets a character's place.
pub fn large(
    theme: &Theme,
    text: &str,
    size: usize,
    style: impl Fn(usize) -> Style,
) -> Vec<Line<'static>> {
    let [upper, lower, both] = theme.glyphs.dots;
    let part = |character, row: usize, gap: usize| {
        let dots = |half: usize| {
            shape(character)
                .split('|')
                .nth((2 * row + half) / size)
                .unwrap_or("")
                .as_bytes()
        };
        let glyph = |x: usize| match [0, 1].map(|half| dots(half).get(x / size) == Some(&b'#')) {
            [true, true] => both,
            [true, false] => upper,
            [false, true] => lower,
            [false, false] => ' ',
        };
        String::from_iter((0..(dots(0).len() + gap) * size).map(glyph))
    };
    let line = |row| {
        Line::from_iter(text.chars().enumerate().map(|(at, it)| {
            Span::styled(part(it, row, usize::from(at + 1 < text.len())), style(at))
        }))
    };
    (0..(DOTS_HIGH * size).div_ceil(2))
        .map(|row| line(row).centered())
        .collect()
}
