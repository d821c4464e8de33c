//! Colours and glyphs. No state differs by colour alone.

mod glyphs;
mod palettes;

use ratatui::style::{Color, Modifier, Style};

use glyphs::Glyphs;
use palettes::{Ink, Palette, basic};

/// How much of a player's colour is in the floor of their cells, in percent.
const TINT: u32 = 17;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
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

/// How many colours a terminal has, if it has any.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Depth {
    Sixteen,
    #[default]
    Xterm,
    True,
}

#[derive(Clone, Copy)]
pub struct Theme {
    palette: Option<&'static Palette>,
    depth: Depth,
    pub glyphs: &'static Glyphs,
    /// Whether cells have colours of their own behind their glyphs.
    pub has_surfaces: bool,
    /// Whether those can end in the middle of a character.
    pub has_blocks: bool,
}

impl Default for Theme {
    fn default() -> Self {
        Self::new(ThemeName::Dark, false, Depth::Xterm)
    }
}

impl Theme {
    pub fn new(name: ThemeName, ascii: bool, depth: Depth) -> Self {
        let palette = match name {
            ThemeName::Dark => Some(&palettes::DARK),
            ThemeName::Light => Some(&palettes::LIGHT),
            ThemeName::ColourBlind => Some(&palettes::COLOUR_BLIND),
            ThemeName::Mono => None,
        };
        let (glyphs, has_surfaces) = (
            if ascii {
                &glyphs::ASCII
            } else {
                &glyphs::UNICODE
            },
            palette.is_some() && depth != Depth::Sixteen,
        );
        Self {
            palette,
            depth,
            glyphs,
            has_surfaces,
            has_blocks: has_surfaces && !ascii,
        }
    }

    /// `basic` is the colour among 16.
    fn colour(&self, pick: impl FnOnce(&Palette) -> Ink, basic: Color) -> Color {
        match (self.palette.map(pick), self.depth) {
            (None, _) => Color::Reset,
            (Some(_), Depth::Sixteen) => basic,
            (Some(Ink(index, _)), Depth::Xterm) => Color::Indexed(index),
            (Some(Ink(_, rgb)), Depth::True) => Color::from_u32(rgb),
        }
    }

    fn ink(&self, pick: impl FnOnce(&Palette) -> Ink, basic: Color) -> Style {
        Style::new().fg(self.colour(pick, basic))
    }

    fn surface(&self, pick: impl FnOnce(&Palette) -> Ink) -> Color {
        self.colour(pick, Color::Reset)
    }

    pub fn has_colour(&self) -> bool {
        self.palette.is_some()
    }

    pub fn base(&self) -> Style {
        self.ink(|it| it.text, Color::Reset).bg(self.background())
    }

    pub fn background(&self) -> Color {
        self.surface(|it| it.background)
    }

    pub fn strong(&self) -> Style {
        self.ink(|it| it.text, Color::Reset).bold()
    }

    pub fn dim(&self) -> Style {
        self.ink(|it| it.dim, Color::Reset)
    }

    pub fn faint(&self) -> Style {
        self.ink(|it| it.faint, Color::DarkGray)
    }

    pub fn accent(&self) -> Style {
        self.ink(|it| it.accent, Color::Yellow)
    }

    pub fn good(&self) -> Style {
        self.ink(|it| it.good, Color::Green)
    }

    pub fn bad(&self) -> Style {
        self.ink(|it| it.bad, Color::LightRed)
    }

    /// Swaps a style's colour into its background, which shows without colour too.
    pub fn inverse(&self, style: Style) -> Style {
        style.bg(self.background()).add_modifier(Modifier::REVERSED)
    }

    pub fn number(&self, number: u8) -> Style {
        let at = usize::from(number.clamp(1, 8)) - 1;
        self.ink(|it| it.numbers[at], basic::NUMBERS[at])
    }

    pub fn flag(&self) -> Style {
        self.ink(|it| it.flag, Color::LightRed).bold()
    }

    /// The glyph and the style of a hidden cell.
    pub fn hidden(&self) -> (char, Style) {
        (
            if self.has_surfaces {
                self.glyphs.cover
            } else {
                self.glyphs.hidden
            },
            self.ink(|it| it.cover[2], Color::DarkGray),
        )
    }

    /// Cells alternate between two shades, as on a chessboard.
    pub fn cover(&self, is_odd: bool) -> Color {
        self.surface(|it| it.cover[usize::from(is_odd)])
    }

    pub fn floor(&self, is_odd: bool) -> Color {
        self.surface(|it| it.floor[usize::from(is_odd)])
    }

    /// The floor of a cell that a player opened.
    pub fn tint(&self, id: u32, is_odd: bool) -> Color {
        self.surface(|it| {
            let (Ink(_, floor), (Ink(_, colour), tint)) =
                (it.floor[usize::from(is_odd)], it.players[seat(id)]);
            let mix = |shift: u32| {
                ((floor >> shift & 0xff) * (100 - TINT) + (colour >> shift & 0xff) * TINT) / 100
            };
            Ink(tint, mix(16) << 16 | mix(8) << 8 | mix(0))
        })
    }

    /// The glyph, its style and the surface for a risk in percent.
    pub fn heat(&self, risk: u32) -> (char, Style, Color) {
        let grade = [1, 20, 50, 100]
            .iter()
            .filter(|&&least| risk >= least)
            .count();
        let plain = [
            self.good(),
            self.dim(),
            self.accent(),
            self.bad(),
            self.bad(),
        ][grade];
        (
            self.glyphs.risks[grade],
            if self.has_surfaces {
                self.strong()
            } else {
                plain
            },
            self.surface(|it| it.heat[grade]),
        )
    }

    /// What sets the viewer's own cells apart, besides their tint.
    pub fn own(&self) -> Modifier {
        if self.has_surfaces {
            Modifier::BOLD
        } else {
            Modifier::BOLD | Modifier::UNDERLINED
        }
    }

    pub fn player(&self, id: u32) -> Style {
        self.ink(|it| it.players[seat(id)].0, basic::PLAYERS[seat(id)])
    }
}

fn seat(id: u32) -> usize {
    id.wrapping_sub(1) as usize % basic::PLAYERS.len()
}
