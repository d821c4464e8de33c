//! How one cell looks.

use ratatui::style::{Color, Style};
use sweepers_core::coach::ProofMark;
use sweepers_game::Tile;

use super::scale::Scale;
use crate::theme::Theme;

/// The glyph and colours of one cell, whatever its size on the screen.
#[derive(Clone, Copy, Hash)]
pub struct CellLook {
    pub glyph: char,
    pub style: Style,
    /// The background colour. A theme without surfaces ignores it.
    pub surface: Color,
    /// The characters to the left and right of the glyph. The smallest scale has room only for the
    /// right one.
    pub marks: Option<([char; 2], Style)>,
    /// A chance of a mine, which replaces the glyph and the marks in a cell that is wide enough.
    pub percent: Option<u32>,
}

impl CellLook {
    /// Pass this as `marks` to highlight a cell by colour alone.
    pub const UNMARKED: [char; 2] = [' ', ' '];

    /// How a tile looks without highlights. `is_odd` picks its shade in the chequered pattern.
    pub fn of(tile: Tile, is_odd: bool, theme: &Theme) -> Self {
        let covered = |glyph, style| Self {
            glyph,
            style,
            surface: theme.hidden_surface(is_odd),
            marks: None,
            percent: None,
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
            .highlighted_with(theme.bad(), Self::UNMARKED, Scale::default(), theme),
            Tile::Flag => covered(theme.glyphs.flag, theme.flag()),
            Tile::Mine => covered(theme.glyphs.mine, theme.strong()),
            Tile::WrongFlag => covered(theme.glyphs.wrong_flag, theme.flag()),
            Tile::Question => covered('?', theme.accent().bold()),
            Tile::Hidden => {
                let (glyph, style) = theme.hidden();
                covered(glyph, style)
            }
        }
    }

    /// A glyph on the background of an open cell.
    pub fn flat(glyph: char, style: Style, is_odd: bool, theme: &Theme) -> Self {
        Self {
            glyph,
            style,
            surface: theme.open_surface(is_odd),
            marks: None,
            percent: None,
        }
    }

    /// Shows what a proof says about the cell, which has `tile`. What is only supposed is in brackets.
    pub fn in_proof(self, mark: ProofMark, tile: Tile, scale: Scale, theme: &Theme) -> Self {
        let [safe, .., mine] = theme.glyphs.risks;
        let showing = |glyph| Self {
            glyph,
            percent: None,
            ..self
        };
        match mark {
            ProofMark::Number => self.highlighted_with(theme.accent(), ['(', ')'], scale, theme),
            // The cell has been opened or set off since the proof was made.
            _ if tile.is_open() || tile == Tile::Exploded => self,
            // A flag on a safe cell is a mistake, so it does not get the colour of a safe cell.
            ProofMark::Safe if matches!(tile, Tile::Flag | Tile::WrongFlag) => showing(
                theme.glyphs.wrong_flag,
            )
            .highlighted_with(theme.bad(), Self::UNMARKED, scale, theme),
            ProofMark::Safe => {
                showing(safe).highlighted_with(theme.good(), Self::UNMARKED, scale, theme)
            }
            ProofMark::Mine if tile == Tile::Flag => self,
            ProofMark::Mine => Self {
                style: theme.bad().bold(),
                ..showing(mine)
            },
            ProofMark::SupposedSafe => {
                showing(safe).highlighted_with(theme.dim(), ['{', '}'], scale, theme)
            }
            ProofMark::SupposedMine => {
                showing(mine).highlighted_with(theme.dim(), ['{', '}'], scale, theme)
            }
        }
    }

    /// Highlights the cell: the colour of `style` becomes its background, and `marks` go around its
    /// glyph.
    pub fn highlighted_with(
        self,
        style: Style,
        marks: [char; 2],
        scale: Scale,
        theme: &Theme,
    ) -> Self {
        let glyph_style = if theme.has_surfaces {
            Style::new().fg(theme.background()).bold()
        } else {
            theme.inverse(style).bold()
        };
        // The smallest scale could only show the right one of a pair of brackets, so it shows
        // neither.
        let fits = marks[1] != ' ' && (scale.width > 2 || marks[0] == ' ');
        Self {
            style: glyph_style,
            surface: style.fg.unwrap_or(Color::Reset),
            marks: fits.then_some((marks, glyph_style)),
            ..self
        }
    }
}
