//! The colours of each theme.

use ratatui::style::Color;

/// One colour of a palette, given for both kinds of terminal.
#[derive(Clone, Copy)]
pub struct PaletteColour {
    /// Its index among xterm's 256 colours.
    pub xterm: u8,
    /// Its true colour, as `0xRRGGBB`.
    pub rgb: u32,
}

const fn colour(xterm: u8, rgb: u32) -> PaletteColour {
    PaletteColour { xterm, rgb }
}

pub struct Palette {
    pub background: PaletteColour,
    pub text: PaletteColour,
    pub dim: PaletteColour,
    /// The colour of frames, and of the empty part of a bar.
    pub faint: PaletteColour,
    pub accent: PaletteColour,
    pub good: PaletteColour,
    pub bad: PaletteColour,
    /// The two background shades of hidden cells, and then the colour of their glyph.
    pub hidden: [PaletteColour; 3],
    /// The two background shades of open cells.
    pub open: [PaletteColour; 2],
    /// A flag on a hidden cell.
    pub flag: PaletteColour,
    /// The backgrounds of a safe cell, three grades of risk, and a certain mine.
    pub risk_look: [PaletteColour; 5],
    /// The colours of the numbers 1 to 8.
    pub numbers: [PaletteColour; 8],
    /// Each player's colour, and the xterm index that tints the cells they opened. In true colour
    /// the tint is computed instead.
    pub players: [(PaletteColour, u8); 12],
}

pub const DARK: Palette = Palette {
    background: colour(233, 0x11131a),
    text: colour(252, 0xd8dcea),
    dim: colour(245, 0x8a91a8),
    faint: colour(239, 0x3d445c),
    accent: colour(221, 0xffd166),
    good: colour(114, 0x7bd88f),
    bad: colour(203, 0xff6b6b),
    hidden: [
        colour(241, 0x4d5a85),
        colour(240, 0x445077),
        colour(243, 0x5f6e9e),
    ],
    open: [colour(234, 0x1c202d), colour(236, 0x232838)],
    flag: colour(217, 0xffa3a3),
    risk_look: [
        colour(28, 0x1f7a46),
        colour(66, 0x486672),
        colour(94, 0x8f6a22),
        colour(130, 0xa8501f),
        colour(124, 0xa12433),
    ],
    // The classic blue, green, red, navy, maroon, teal, black and grey, lightened for a dark background.
    numbers: [
        colour(75, 0x6cb2ff),
        colour(77, 0x6fdc8c),
        colour(203, 0xff7a7a),
        colour(141, 0xb79cff),
        colour(173, 0xf0a070),
        colour(44, 0x4fd6d6),
        colour(255, 0xffffff),
        colour(248, 0xaab0c0),
    ],
    players: [
        (colour(75, 0x6cb2ff), 17),
        (colour(215, 0xffb060), 58),
        (colour(114, 0x7bd88f), 22),
        (colour(212, 0xf78fd8), 53),
        (colour(80, 0x5fd7d7), 23),
        (colour(210, 0xff8f8f), 52),
        (colour(141, 0xb9a2ff), 54),
        (colour(185, 0xe8e36a), 100),
        (colour(180, 0xd9b38c), 94),
        (colour(149, 0xb4e85c), 64),
        (colour(189, 0xc9d6e8), 60),
        (colour(205, 0xff6fb0), 89),
    ],
};

pub const LIGHT: Palette = Palette {
    background: colour(231, 0xfbfaf6),
    text: colour(235, 0x262a36),
    dim: colour(242, 0x666c7e),
    faint: colour(250, 0xc3c6d0),
    accent: colour(130, 0xa85a00),
    good: colour(28, 0x1a7f37),
    bad: colour(160, 0xcf222e),
    hidden: [
        colour(250, 0xaebbdc),
        colour(249, 0xa2b0d4),
        colour(246, 0x8494c0),
    ],
    open: [colour(255, 0xf1eee4), colour(254, 0xe8e4d6)],
    flag: colour(124, 0xb3101c),
    risk_look: [
        colour(120, 0x96e0a8),
        colour(152, 0xbcd6d2),
        colour(222, 0xf7d880),
        colour(215, 0xf7ab6c),
        colour(210, 0xf28585),
    ],
    numbers: [
        colour(21, 0x1551d8),
        colour(28, 0x1a7f37),
        colour(160, 0xcf222e),
        colour(18, 0x3b1f96),
        colour(88, 0x8a2a10),
        colour(30, 0x0a7d82),
        colour(16, 0x000000),
        colour(243, 0x666c7e),
    ],
    players: [
        (colour(26, 0x1560d0), 189),
        (colour(166, 0xc85a00), 223),
        (colour(28, 0x1a7f37), 194),
        (colour(127, 0xa626a4), 225),
        (colour(30, 0x0a7d82), 195),
        (colour(124, 0xb3262e), 224),
        (colour(56, 0x5b35c4), 183),
        (colour(58, 0x6b6300), 229),
        (colour(94, 0x6f4423), 187),
        (colour(64, 0x466b00), 193),
        (colour(60, 0x3f5066), 252),
        (colour(125, 0xb0145f), 218),
    ],
};

/// The dark palette for players who cannot tell red from green. It sets blues against oranges and
/// yellows, which also differ in lightness.
pub const COLOUR_BLIND: Palette = Palette {
    good: colour(117, 0x87d7ff),
    bad: colour(208, 0xff8c1a),
    flag: colour(214, 0xffb84d),
    risk_look: [
        colour(26, 0x1d5fc2),
        colour(24, 0x35527a),
        colour(58, 0x6b6230),
        colour(94, 0x8f6a22),
        colour(166, 0xb85c00),
    ],
    numbers: [
        colour(75, 0x6cb2ff),
        colour(227, 0xf5f06a),
        colour(208, 0xff8c1a),
        colour(183, 0xd7afff),
        colour(180, 0xd7af87),
        colour(159, 0xafffff),
        colour(255, 0xffffff),
        colour(248, 0xaab0c0),
    ],
    players: [
        (colour(75, 0x6cb2ff), 17),
        (colour(214, 0xffaf00), 58),
        (colour(255, 0xffffff), 238),
        (colour(175, 0xd787af), 53),
        (colour(159, 0xafffff), 23),
        (colour(229, 0xffffaf), 234),
        (colour(141, 0xaf87ff), 54),
        (colour(166, 0xe0701f), 52),
        (colour(38, 0x00afd7), 24),
        (colour(180, 0xd7af87), 94),
        (colour(146, 0xafafd7), 60),
        (colour(184, 0xd7d700), 100),
    ],
    ..DARK
};

/// The colours for a terminal that has only 16. It keeps its own background, and picks its own
/// shades for these.
pub mod basic {
    use super::Color::{self, *};

    pub const NUMBERS: [Color; 8] = [
        LightBlue, Green, LightRed, Magenta, Yellow, Cyan, Reset, Reset,
    ];
    pub const PLAYERS: [Color; 12] = [
        LightBlue,
        Yellow,
        Green,
        Magenta,
        Cyan,
        LightRed,
        LightMagenta,
        LightYellow,
        Red,
        LightGreen,
        LightCyan,
        Blue,
    ];
}
