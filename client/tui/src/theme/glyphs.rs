//! The characters that screens are drawn with, in Unicode and in ASCII. Each glyph is one column
//! wide.

use ratatui::symbols::{Marker, border};

pub struct Glyphs {
    /// A hidden cell, in a theme without cell backgrounds.
    pub hidden: char,
    /// A hidden cell, in a theme with cell backgrounds.
    pub cover: char,
    pub flag: char,
    pub mine: char,
    pub wrong_flag: char,
    /// A hidden cell that is being opened.
    pub pressed: char,
    /// A zero that the viewer opened.
    pub own_zero: char,
    /// A small mark in a player's colour, beside their name.
    pub chip: char,
    /// Marks the selected row.
    pub pointer: char,
    pub separator: &'static str,
    pub border: border::Set<'static>,
    /// How much of a part of the board is open, from nothing to everything.
    pub shades: [char; 4],
    /// A cell that is safe, three grades of risk, and a certain mine.
    pub risks: [char; 5],
    /// The full and the empty part of a bar.
    pub bar: [char; 2],
    /// The pixels of large text: a character's upper half, its lower half, and both.
    pub dots: [char; 3],
    /// A line along the right side of a character.
    pub right_edge: char,
    /// What the lines of a chart are drawn with. Many fonts lack braille, which would be finer.
    pub chart: Marker,
    /// The thumb of a scrollbar.
    pub thumb: char,
    /// Marks a column that is sorted upwards, and downwards.
    pub sorted: [char; 2],
}

pub const UNICODE: Glyphs = Glyphs {
    hidden: '■',
    cover: '▪',
    flag: '⚑',
    mine: '●',
    wrong_flag: '✗',
    pressed: '▫',
    own_zero: '·',
    chip: '▌',
    pointer: '▸',
    separator: " · ",
    border: border::ROUNDED,
    shades: ['▓', '▒', '░', ' '],
    risks: ['✓', '░', '▒', '▓', '◆'],
    bar: ['━', '┄'],
    dots: ['▀', '▄', '█'],
    right_edge: '▕',
    chart: Marker::Quadrant,
    thumb: '┃',
    sorted: ['▲', '▼'],
};

pub const ASCII: Glyphs = Glyphs {
    hidden: '#',
    cover: '#',
    flag: 'F',
    mine: '*',
    wrong_flag: '!',
    pressed: '_',
    own_zero: '.',
    chip: '|',
    pointer: '>',
    separator: " | ",
    border: border::Set {
        top_left: "+",
        top_right: "+",
        bottom_left: "+",
        bottom_right: "+",
        vertical_left: "|",
        vertical_right: "|",
        horizontal_top: "-",
        horizontal_bottom: "-",
    },
    shades: ['#', '+', '.', ' '],
    risks: ['o', '-', '=', '%', '@'],
    bar: ['=', '.'],
    dots: ['"', ',', '#'],
    right_edge: '|',
    chart: Marker::Custom('*'),
    thumb: '#',
    sorted: ['^', 'v'],
};
