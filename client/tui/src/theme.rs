//! Colours and glyphs. Every glyph is one column wide, and no state differs by colour alone.

use ratatui::style::{Color, Modifier, Style};
use ratatui::symbols::border;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum ThemeName {
    #[default]
    Dark,
    Light,
    /// Dark, without telling red from green.
    #[value(alias = "color-blind")]
    ColourBlind,
    /// No colour at all.
    Mono,
}

/// Colours are xterm's 256, which nearly every terminal has.
struct Palette {
    background: u8,
    text: u8,
    dim: u8,
    tile: u8,
    marked_tile: u8,
    accent: u8,
    good: u8,
    bad: u8,
    numbers: [u8; 8],
    /// Each player's colour, the tint of their cells, and that tint in true colour.
    players: [(u8, u8, u32); 6],
}

const DARK: Palette = Palette {
    background: 233,
    text: 252,
    dim: 245,
    tile: 242,
    marked_tile: 237,
    accent: 221,
    good: 114,
    bad: 203,
    // The classic blue, green, red, navy, maroon, teal, black and grey, lifted off the dark.
    numbers: [75, 77, 203, 141, 173, 44, 255, 248],
    players: [
        (75, 17, 0x1b2c45),
        (215, 58, 0x3d2c18),
        (114, 22, 0x1b3523),
        (212, 53, 0x3c1f38),
        (80, 23, 0x143538),
        (210, 52, 0x421e20),
    ],
};

const LIGHT: Palette = Palette {
    background: 231,
    text: 235,
    dim: 242,
    tile: 248,
    marked_tile: 253,
    accent: 130,
    good: 28,
    bad: 160,
    numbers: [21, 28, 160, 18, 88, 30, 16, 243],
    players: [
        (26, 189, 0xdde9fb),
        (166, 223, 0xfce8d0),
        (28, 194, 0xddf2dd),
        (127, 225, 0xf6dff4),
        (30, 195, 0xd6f2f2),
        (124, 224, 0xfbdede),
    ],
};

/// Blues against oranges and yellows, which differ in lightness too.
const COLOUR_BLIND: Palette = Palette {
    good: 117,
    bad: 208,
    numbers: [75, 227, 208, 183, 180, 159, 255, 248],
    players: [
        (75, 17, 0x1b2c45),
        (214, 58, 0x40300f),
        (255, 237, 0x383838),
        (175, 53, 0x3c1f38),
        (159, 23, 0x143538),
        (229, 235, 0x26261c),
    ],
    ..DARK
};

pub struct Glyphs {
    pub hidden: char,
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
}

const UNICODE: Glyphs = Glyphs {
    hidden: '■',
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
};

const ASCII: Glyphs = Glyphs {
    hidden: '#',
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
};

#[derive(Clone, Copy)]
pub struct Theme {
    palette: Option<&'static Palette>,
    true_colour: bool,
    pub glyphs: &'static Glyphs,
    /// Whether large cells can be drawn as coloured blocks.
    pub has_blocks: bool,
}

impl Default for Theme {
    fn default() -> Self {
        Self::new(ThemeName::Dark, false, false)
    }
}

impl Theme {
    pub fn new(name: ThemeName, ascii: bool, true_colour: bool) -> Self {
        let palette = match name {
            ThemeName::Dark => Some(&DARK),
            ThemeName::Light => Some(&LIGHT),
            ThemeName::ColourBlind => Some(&COLOUR_BLIND),
            ThemeName::Mono => None,
        };
        Self {
            palette,
            true_colour,
            glyphs: if ascii { &ASCII } else { &UNICODE },
            has_blocks: palette.is_some() && !ascii,
        }
    }

    fn colour(&self, pick: impl FnOnce(&Palette) -> u8) -> Color {
        self.palette.map_or(Color::Reset, |palette| Color::Indexed(pick(palette)))
    }

    fn ink(&self, pick: impl FnOnce(&Palette) -> u8) -> Style {
        Style::new().fg(self.colour(pick))
    }

    pub fn has_colour(&self) -> bool {
        self.palette.is_some()
    }

    pub fn base(&self) -> Style {
        self.ink(|it| it.text).bg(self.background())
    }

    pub fn background(&self) -> Color {
        self.colour(|it| it.background)
    }

    pub fn tile(&self) -> Color {
        self.colour(|it| it.tile)
    }

    /// Dim enough for a flag to show on it.
    pub fn marked_tile(&self) -> Color {
        self.colour(|it| it.marked_tile)
    }

    pub fn strong(&self) -> Style {
        self.ink(|it| it.text).add_modifier(Modifier::BOLD)
    }

    pub fn dim(&self) -> Style {
        self.ink(|it| it.dim)
    }

    pub fn accent(&self) -> Style {
        self.ink(|it| it.accent)
    }

    pub fn good(&self) -> Style {
        self.ink(|it| it.good)
    }

    pub fn bad(&self) -> Style {
        self.ink(|it| it.bad)
    }

    /// Swaps a style's colour into its background, which shows without colour too.
    pub fn inverse(&self, style: Style) -> Style {
        style.bg(self.background()).add_modifier(Modifier::REVERSED)
    }

    pub fn number(&self, number: u8) -> Style {
        self.ink(|it| it.numbers[usize::from(number.clamp(1, 8)) - 1])
    }

    /// What sets the viewer's own cells apart, besides their tint.
    pub fn own(&self) -> Modifier {
        if self.has_colour() { Modifier::BOLD } else { Modifier::BOLD | Modifier::UNDERLINED }
    }

    fn of_player(&self, id: u32) -> Option<(u8, u8, u32)> {
        self.palette.map(|it| it.players[id.wrapping_sub(1) as usize % it.players.len()])
    }

    pub fn player(&self, id: u32) -> Style {
        Style::new().fg(self.of_player(id).map_or(Color::Reset, |(colour, ..)| Color::Indexed(colour)))
    }

    pub fn tint(&self, id: u32) -> Color {
        let tint =
            |(_, indexed, rgb)| if self.true_colour { Color::from_u32(rgb) } else { Color::Indexed(indexed) };
        self.of_player(id).map_or(Color::Reset, tint)
    }
}
