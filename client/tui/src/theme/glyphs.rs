//! The characters that things are drawn with. Each is one column wide.

use ratatui::symbols::border;

pub struct Glyphs {
    pub hidden: char,
    /// A hidden cell that has a colour of its own.
    pub cover: char,
    pub flag: char,
    pub mine: char,
    pub wrong_flag: char,
    pub pressed: char,
    /// A zero that the viewer opened.
    pub own_zero: char,
    pub chip: char,
    pub pointer: char,
    pub separator: &'static str,
    pub border: border::Set<'static>,
    /// From nothing open to everything open.
    pub shades: [char; 4],
    /// A cell that is safe, three grades of risk, and a certain mine.
    pub risks: [char; 5],
    /// The full and the empty part of a bar.
    pub bar: [char; 2],
    /// Of large letters: the upper half, the lower half, and both.
    pub dots: [char; 3],
    /// Of a chart's columns, from empty to full.
    pub levels: &'static [char],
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
    levels: &[' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'],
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
    levels: &[' ', '.', '#'],
};
