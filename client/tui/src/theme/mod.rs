//! The colours and glyphs of the screens. No two states differ by colour alone, so the game can be
//! played without colour.

mod glyphs;
mod palettes;

use ratatui::style::{Color, Modifier, Style};

use glyphs::Glyphs;
use palettes::{Palette, PaletteColour, basic};

/// How much of a player's colour is mixed into the background of the cells that they opened.
const TINT_PERCENT: u32 = 17;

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
pub enum ColourDepth {
    Sixteen,
    #[default]
    Xterm256,
    TrueColour,
}

#[derive(Clone, Copy)]
pub struct Theme {
    /// `None` in the theme without colour.
    palette: Option<&'static Palette>,
    depth: ColourDepth,
    pub glyphs: &'static Glyphs,
    /// Whether cells have background colours of their own, which are called surfaces.
    pub has_surfaces: bool,
    /// Whether half-block characters are available, so that a surface can end in the middle of a
    /// character.
    pub has_blocks: bool,
}

impl Default for Theme {
    fn default() -> Self {
        Self::new(ThemeName::Dark, false, ColourDepth::Xterm256)
    }
}

impl Theme {
    pub fn new(name: ThemeName, ascii: bool, depth: ColourDepth) -> Self {
        let palette = match name {
            ThemeName::Dark => Some(&palettes::DARK),
            ThemeName::Light => Some(&palettes::LIGHT),
            ThemeName::ColourBlind => Some(&palettes::COLOUR_BLIND),
            ThemeName::Mono => None,
        };
        let glyphs = if ascii {
            &glyphs::ASCII
        } else {
            &glyphs::UNICODE
        };
        let has_surfaces = palette.is_some() && depth != ColourDepth::Sixteen;
        Self {
            palette,
            depth,
            glyphs,
            has_surfaces,
            has_blocks: has_surfaces && !ascii,
        }
    }

    /// Picks a colour from the palette, in the form that the terminal takes. `basic` replaces it on
    /// a terminal with 16 colours.
    fn colour(&self, pick: impl FnOnce(&Palette) -> PaletteColour, basic: Color) -> Color {
        match (self.palette.map(pick), self.depth) {
            (None, _) => Color::Reset,
            (Some(_), ColourDepth::Sixteen) => basic,
            (Some(colour), ColourDepth::Xterm256) => Color::Indexed(colour.xterm),
            (Some(colour), ColourDepth::TrueColour) => Color::from_u32(colour.rgb),
        }
    }

    fn foreground(&self, pick: impl FnOnce(&Palette) -> PaletteColour, basic: Color) -> Style {
        Style::new().fg(self.colour(pick, basic))
    }

    /// Picks a background colour. A terminal with 16 colours keeps its own background.
    fn surface(&self, pick: impl FnOnce(&Palette) -> PaletteColour) -> Color {
        self.colour(pick, Color::Reset)
    }

    pub fn has_colour(&self) -> bool {
        self.palette.is_some()
    }

    /// Ordinary text on the screen's background.
    pub fn base(&self) -> Style {
        self.foreground(|palette| palette.text, Color::Reset)
            .bg(self.background())
    }

    pub fn background(&self) -> Color {
        self.surface(|palette| palette.background)
    }

    pub fn strong(&self) -> Style {
        self.foreground(|palette| palette.text, Color::Reset).bold()
    }

    pub fn dim(&self) -> Style {
        self.foreground(|palette| palette.dim, Color::Reset)
    }

    pub fn faint(&self) -> Style {
        self.foreground(|palette| palette.faint, Color::DarkGray)
    }

    pub fn accent(&self) -> Style {
        self.foreground(|palette| palette.accent, Color::Yellow)
    }

    pub fn good(&self) -> Style {
        self.foreground(|palette| palette.good, Color::Green)
    }

    pub fn bad(&self) -> Style {
        self.foreground(|palette| palette.bad, Color::LightRed)
    }

    /// The colour of a line between cells.
    pub fn border(&self) -> Color {
        self.colour(|palette| palette.dim, Color::Reset)
    }

    /// The selected row of a table.
    pub fn selected_row(&self) -> Style {
        self.accent().bold().bg(self.open_surface(true))
    }

    /// Swaps a style's foreground and background. This is visible even without colour.
    pub fn inverse(&self, style: Style) -> Style {
        style.bg(self.background()).add_modifier(Modifier::REVERSED)
    }

    pub fn number(&self, number: u8) -> Style {
        let index = usize::from(number.clamp(1, 8)) - 1;
        self.foreground(|palette| palette.numbers[index], basic::NUMBERS[index])
    }

    pub fn flag(&self) -> Style {
        self.foreground(|palette| palette.flag, Color::LightRed)
            .bold()
    }

    /// The glyph and the style of a hidden cell.
    pub fn hidden(&self) -> (char, Style) {
        let glyph = if self.has_surfaces {
            self.glyphs.cover
        } else {
            self.glyphs.hidden
        };
        (
            glyph,
            self.foreground(|palette| palette.hidden[2], Color::DarkGray),
        )
    }

    /// The background of a hidden cell. Cells alternate between two shades, as on a chessboard.
    pub fn hidden_surface(&self, is_odd: bool) -> Color {
        self.surface(|palette| palette.hidden[usize::from(is_odd)])
    }

    /// The background of an open cell.
    pub fn open_surface(&self, is_odd: bool) -> Color {
        self.surface(|palette| palette.open[usize::from(is_odd)])
    }

    /// The background of a cell that the player `id` opened, which has some of their colour.
    pub fn tint(&self, id: u32, is_odd: bool) -> Color {
        self.surface(|palette| {
            let plain = palette.open[usize::from(is_odd)];
            let (player, xterm) = palette.players[player_colour_index(id)];
            let mix_channel = |shift: u32| {
                let of_plain = (plain.rgb >> shift) & 0xff;
                let of_player = (player.rgb >> shift) & 0xff;
                (of_plain * (100 - TINT_PERCENT) + of_player * TINT_PERCENT) / 100
            };
            let rgb = (mix_channel(16) << 16) | (mix_channel(8) << 8) | mix_channel(0);
            PaletteColour { xterm, rgb }
        })
    }

    /// The glyph, its style and the background for a cell whose risk of a mine is `risk` percent.
    pub fn risk_look(&self, risk: u32) -> (char, Style, Color) {
        let (grade, style_without_surfaces) = match risk {
            0 => (0, self.good()),
            1..20 => (1, self.dim()),
            20..50 => (2, self.accent()),
            50..100 => (3, self.bad()),
            100.. => (4, self.bad()),
        };
        let style = if self.has_surfaces {
            self.strong()
        } else {
            style_without_surfaces
        };
        (
            self.glyphs.risks[grade],
            style,
            self.surface(|palette| palette.risk_look[grade]),
        )
    }

    /// The modifiers that mark the cells which the viewer opened, in addition to their tint.
    pub fn own(&self) -> Modifier {
        if self.has_surfaces {
            Modifier::BOLD
        } else {
            Modifier::BOLD | Modifier::UNDERLINED
        }
    }

    pub fn player(&self, id: u32) -> Style {
        self.foreground(
            |palette| palette.players[player_colour_index(id)].0,
            basic::PLAYERS[player_colour_index(id)],
        )
    }
}

/// Player ids start at 1, and the colours repeat when there are more players than colours.
fn player_colour_index(id: u32) -> usize {
    id.wrapping_sub(1) as usize % basic::PLAYERS.len()
}
