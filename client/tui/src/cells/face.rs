//! How one cell looks.

use ratatui::style::{Color, Style};
use sweepers_game::Tile;

use super::scale::Scale;
use crate::theme::Theme;

#[derive(Clone, Copy)]
pub struct Face {
    pub glyph: char,
    pub style: Style,
    /// Behind the glyph, where the theme has surfaces.
    pub surface: Color,
    /// On each side of the glyph. The smallest scale has room only for the second.
    pub marks: Option<([char; 2], Style)>,
}

impl Face {
    /// The marks of a cell that has none.
    pub const UNMARKED: [char; 2] = [' ', ' '];

    /// With nothing pointing at it.
    pub fn of(tile: Tile, is_odd: bool, theme: &Theme) -> Self {
        let covered = |glyph, style| Self {
            glyph,
            style,
            surface: theme.cover(is_odd),
            marks: None,
        };
        match tile {
            Tile::Open(0) => Self::flat(' ', theme.number(0), is_odd, theme),
            Tile::Open(number) => Self::flat(tile.to_char(), theme.number(number), is_odd, theme),
            Tile::Exploded | Tile::Found(_) => Self::flat(
                tile.to_char(),
                theme.bad(),
                is_odd,
                theme,
            )
            .lit(theme.bad(), Self::UNMARKED, Scale::default(), theme),
            Tile::Flag => covered(theme.glyphs.flag, theme.flag()),
            Tile::Mine => covered(theme.glyphs.mine, theme.strong()),
            Tile::WrongFlag => covered(theme.glyphs.wrong_flag, theme.accent().bold()),
            Tile::Question => covered('?', theme.accent().bold()),
            _ => covered(theme.hidden().0, theme.hidden().1),
        }
    }

    /// On the floor of an open cell.
    pub fn flat(glyph: char, style: Style, is_odd: bool, theme: &Theme) -> Self {
        Self {
            glyph,
            style,
            surface: theme.floor(is_odd),
            marks: None,
        }
    }

    /// With the colour of `style` all over it.
    pub fn lit(self, style: Style, marks: [char; 2], scale: Scale, theme: &Theme) -> Self {
        let ink = match theme.has_surfaces {
            true => Style::new().fg(theme.background()).bold(),
            false => theme.inverse(style).bold(),
        };
        // Half of a pair of brackets would only be in the way.
        let fits = marks[1] != ' ' && (scale.width > 2 || marks[0] == ' ');
        Self {
            style: ink,
            surface: style.fg.unwrap_or(Color::Reset),
            marks: fits.then_some((marks, ink)),
            ..self
        }
    }
}
