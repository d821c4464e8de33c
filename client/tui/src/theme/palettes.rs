//! The colours of each theme.

use ratatui::style::Color;

/// One colour: among xterm's 256, and in true colour.
#[derive(Clone, Copy)]
pub struct Ink(pub u8, pub u32);

pub struct Palette {
    pub background: Ink,
    pub text: Ink,
    pub dim: Ink,
    /// Frames, and the empty part of a bar.
    pub faint: Ink,
    pub accent: Ink,
    pub good: Ink,
    pub bad: Ink,
    /// The two shades of hidden cells, and the mark on them.
    pub cover: [Ink; 3],
    /// The two shades of open cells.
    pub floor: [Ink; 2],
    /// A flag on a hidden cell.
    pub flag: Ink,
    /// Under a cell that is safe, three grades of risk, and a certain mine.
    pub heat: [Ink; 5],
    pub numbers: [Ink; 8],
    /// Each player's colour, and the tint of their cells among the 256.
    pub players: [(Ink, u8); 6],
}

pub const DARK: Palette = Palette {
    background: Ink(233, 0x11131a),
    text: Ink(252, 0xd8dcea),
    dim: Ink(245, 0x8a91a8),
    faint: Ink(239, 0x3d445c),
    accent: Ink(221, 0xffd166),
    good: Ink(114, 0x7bd88f),
    bad: Ink(203, 0xff6b6b),
    cover: [Ink(241, 0x4d5a85), Ink(240, 0x445077), Ink(243, 0x5f6e9e)],
    floor: [Ink(234, 0x1c202d), Ink(236, 0x232838)],
    flag: Ink(217, 0xffa3a3),
    heat: [
        Ink(28, 0x1f7a46),
        Ink(66, 0x486672),
        Ink(94, 0x8f6a22),
        Ink(130, 0xa8501f),
        Ink(124, 0xa12433),
    ],
    // The classic blue, green, red, navy, maroon, teal, black and grey, lifted off the dark.
    numbers: [
        Ink(75, 0x6cb2ff),
        Ink(77, 0x6fdc8c),
        Ink(203, 0xff7a7a),
        Ink(141, 0xb79cff),
        Ink(173, 0xf0a070),
        Ink(44, 0x4fd6d6),
        Ink(255, 0xffffff),
        Ink(248, 0xaab0c0),
    ],
    players: [
        (Ink(75, 0x6cb2ff), 17),
        (Ink(215, 0xffb060), 58),
        (Ink(114, 0x7bd88f), 22),
        (Ink(212, 0xf78fd8), 53),
        (Ink(80, 0x5fd7d7), 23),
        (Ink(210, 0xff8f8f), 52),
    ],
};

pub const LIGHT: Palette = Palette {
    background: Ink(231, 0xfbfaf6),
    text: Ink(235, 0x262a36),
    dim: Ink(242, 0x666c7e),
    faint: Ink(250, 0xc3c6d0),
    accent: Ink(130, 0xa85a00),
    good: Ink(28, 0x1a7f37),
    bad: Ink(160, 0xcf222e),
    cover: [Ink(250, 0xaebbdc), Ink(249, 0xa2b0d4), Ink(246, 0x8494c0)],
    floor: [Ink(255, 0xf1eee4), Ink(254, 0xe8e4d6)],
    flag: Ink(124, 0xb3101c),
    heat: [
        Ink(120, 0x96e0a8),
        Ink(152, 0xbcd6d2),
        Ink(222, 0xf7d880),
        Ink(215, 0xf7ab6c),
        Ink(210, 0xf28585),
    ],
    numbers: [
        Ink(21, 0x1551d8),
        Ink(28, 0x1a7f37),
        Ink(160, 0xcf222e),
        Ink(18, 0x3b1f96),
        Ink(88, 0x8a2a10),
        Ink(30, 0x0a7d82),
        Ink(16, 0x000000),
        Ink(243, 0x666c7e),
    ],
    players: [
        (Ink(26, 0x1560d0), 189),
        (Ink(166, 0xc85a00), 223),
        (Ink(28, 0x1a7f37), 194),
        (Ink(127, 0xa626a4), 225),
        (Ink(30, 0x0a7d82), 195),
        (Ink(124, 0xb3262e), 224),
    ],
};

/// Blues against oranges and yellows, which differ in lightness too.
pub const COLOUR_BLIND: Palette = Palette {
    good: Ink(117, 0x87d7ff),
    bad: Ink(208, 0xff8c1a),
    flag: Ink(214, 0xffb84d),
    heat: [
        Ink(26, 0x1d5fc2),
        Ink(24, 0x35527a),
        Ink(58, 0x6b6230),
        Ink(94, 0x8f6a22),
        Ink(166, 0xb85c00),
    ],
    numbers: [
        Ink(75, 0x6cb2ff),
        Ink(227, 0xf5f06a),
        Ink(208, 0xff8c1a),
        Ink(183, 0xd7afff),
        Ink(180, 0xd7af87),
        Ink(159, 0xafffff),
        Ink(255, 0xffffff),
        Ink(248, 0xaab0c0),
    ],
    players: [
        (Ink(75, 0x6cb2ff), 17),
        (Ink(214, 0xffaf00), 58),
        (Ink(255, 0xffffff), 238),
        (Ink(175, 0xd787af), 53),
        (Ink(159, 0xafffff), 23),
        (Ink(229, 0xffffaf), 234),
    ],
    ..DARK
};

/// A terminal with 16 colours keeps its own background, and its own shades of these.
pub mod basic {
    use super::Color::{self, *};

    pub const NUMBERS: [Color; 8] = [
        LightBlue, Green, LightRed, Magenta, Yellow, Cyan, Reset, Reset,
    ];
    pub const PLAYERS: [Color; 6] = [LightBlue, Yellow, Green, Magenta, Cyan, LightRed];
}
