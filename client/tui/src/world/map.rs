//! A map of the world, in which each sector is a small rectangle. It serves both as the full map
//! and as the minimap. A character can be split into two halves of different colours, so heights
//! are counted in half rows.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_core::text::columns::fit;
use sweepers_core::world::{WorldSession, percent_open};
use sweepers_game::world::{SIDE, SectorId, WorldCell};

use super::board_painter::{colour_id, initial};
use crate::theme::Theme;

/// A sector's width in columns at each zoom level, from the furthest out.
const SECTOR_WIDTHS: [i32; 4] = [1, 2, 4, 8];
/// The most columns and rows of sectors on each side of the centre. One request to the server may
/// not ask for more.
const MAX_REACH_COLUMNS: i32 = 79;
const MAX_REACH_ROWS: i32 = 50;
/// The map scrolls to keep the selected sector this many sectors inside its reach.
const SCROLL_MARGIN: i32 = 3;
/// From this width on, a sector has room for a label such as "42%".
const MIN_WIDTH_FOR_WORDS: i32 = 4;

/// What the colours of the sectors show.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Colouring {
    /// How much of each sector is open.
    #[default]
    Progress,
    /// Who is credited with each cleared sector.
    Credit,
    /// Which sectors have changed since the player's last visit.
    Changes,
}

#[derive(Clone, Copy)]
pub struct SectorMap {
    pub centre: SectorId,
    /// The sector that the keys or the mouse point at.
    pub selected: SectorId,
    pub colouring: Colouring,
    /// An index into [`SECTOR_WIDTHS`].
    zoom: usize,
    area: Rect,
    /// A sector's height, in half rows.
    sector_half_rows: i32,
}

/// How one sector is drawn.
struct SectorStyle {
    /// Fills the sector in a theme without surfaces.
    glyph: char,
    style: Style,
    surface: Color,
    label: String,
}

impl SectorStyle {
    /// A sector in the colour of `style`, which fills its background if the theme allows.
    fn highlighted(glyph: char, style: Style, label: &str, theme: &Theme) -> Self {
        let label = label.to_owned();
        if theme.has_surfaces {
            Self {
                glyph,
                style: Style::new().fg(theme.background()),
                surface: style.fg.unwrap_or_default(),
                label,
            }
        } else {
            Self {
                glyph,
                style,
                surface: Color::Reset,
                label,
            }
        }
    }
}

impl SectorMap {
    pub fn around(centre: SectorId, zoom: usize) -> Self {
        Self {
            centre,
            selected: centre,
            colouring: Colouring::default(),
            zoom,
            area: Rect::ZERO,
            sector_half_rows: 2,
        }
    }

    pub fn arrange(&mut self, area: Rect, theme: &Theme) {
        // A half row is about as high as a column is wide, which makes a sector square. Without
        // half blocks, a sector needs at least a whole row.
        let min_half_rows = if theme.has_blocks { 1 } else { 2 };
        self.area = area;
        self.sector_half_rows = self.sector_width().max(min_half_rows);
    }

    /// Selects `sector`, and puts it in the middle of the map.
    pub fn centre_on(&mut self, sector: SectorId) {
        self.centre = sector;
        self.selected = sector;
    }

    fn sector_width(&self) -> i32 {
        SECTOR_WIDTHS[self.zoom]
    }

    /// How many columns and rows of sectors the map shows on each side of its centre.
    pub fn reach(&self) -> (i32, i32) {
        let columns = i32::from(self.area.width) / self.sector_width();
        let rows = 2 * i32::from(self.area.height) / self.sector_half_rows;
        (
            (columns / 2 + 1).min(MAX_REACH_COLUMNS),
            (rows / 2 + 1).min(MAX_REACH_ROWS),
        )
    }

    pub fn zoom(&mut self, steps: isize) {
        self.zoom = self
            .zoom
            .saturating_add_signed(steps)
            .min(SECTOR_WIDTHS.len() - 1);
        self.centre = self.selected;
    }

    pub fn next_colouring(&mut self) {
        self.colouring = match self.colouring {
            Colouring::Progress => Colouring::Credit,
            Colouring::Credit => Colouring::Changes,
            Colouring::Changes => Colouring::Progress,
        };
    }

    /// Moves the selection within the world's bounds, and scrolls to keep it in view.
    pub fn move_selection(&mut self, dx: i32, dy: i32) {
        self.selected = self.selected.offset(dx, dy).centre().clamped().sector();
        let (columns, rows) = self.reach();
        let follow = |centre: i32, selected: i32, reach: i32| {
            let max_distance = (reach - SCROLL_MARGIN).max(0);
            centre.clamp(selected - max_distance, selected + max_distance)
        };
        self.centre = SectorId {
            x: follow(self.centre.x, self.selected.x, columns),
            y: follow(self.centre.y, self.selected.y, rows),
        };
    }

    pub fn scroll(&mut self, dx: i32, dy: i32) {
        self.centre = self.centre.offset(dx, dy);
        self.move_selection(dx, dy);
    }

    /// The column and the half row of the central sector's top left corner.
    fn anchor(&self) -> (i32, i32) {
        let column = i32::from(self.area.x + self.area.width / 2);
        let row = i32::from(self.area.y + self.area.height / 2);
        (
            column - self.sector_width() / 2,
            2 * (row - self.sector_half_rows / 4),
        )
    }

    fn sector_at(&self, column: u16, half_row: i32) -> SectorId {
        let (x, y) = self.anchor();
        self.centre.offset(
            (i32::from(column) - x).div_euclid(self.sector_width()),
            (half_row - y).div_euclid(self.sector_half_rows),
        )
    }

    /// The sector at a position on the screen, if that is on the map.
    pub fn sector_under(&self, position: Position) -> Option<SectorId> {
        self.area
            .contains(position)
            .then(|| self.sector_at(position.x, 2 * i32::from(position.y)))
    }

    /// Where a cell is on the screen, if it is on the map.
    fn position_of(&self, cell: WorldCell) -> Option<Position> {
        let (anchor_column, anchor_half_row) = self.anchor();
        let corner = self.centre.corner();
        let to_screen = |cells: i64, sector_length: i32| {
            (cells * i64::from(sector_length)).div_euclid(SIDE.into())
        };
        let dx = i64::from(cell.x) - i64::from(corner.x);
        let dy = i64::from(cell.y) - i64::from(corner.y);
        let column = i64::from(anchor_column) + to_screen(dx, self.sector_width());
        let half_row = i64::from(anchor_half_row) + to_screen(dy, self.sector_half_rows);
        let row = half_row.div_euclid(2);
        let position = Position::new(column.try_into().ok()?, row.try_into().ok()?);
        self.area.contains(position).then_some(position)
    }

    fn sector_style(
        &self,
        sector: &pb::SectorSummary,
        session: &WorldSession,
        theme: &Theme,
    ) -> SectorStyle {
        match self.colouring {
            Colouring::Progress => {
                let percent = percent_open(sector);
                let label = match percent {
                    100 => theme.glyphs.risks[0].to_string(),
                    _ if self.sector_width() >= MIN_WIDTH_FOR_WORDS => format!("{percent}%"),
                    _ => (percent / 10).to_string(),
                };
                // The hidden share takes the colours of risk, except that of a certain mine.
                let (glyph, style, surface) = theme.risk_look((100 - percent).min(99));
                SectorStyle {
                    glyph,
                    style,
                    surface,
                    label,
                }
            }
            Colouring::Credit if sector.safe_left == 0 => {
                let name = session.name_of(sector.credited_id);
                SectorStyle::highlighted(
                    initial(name),
                    theme.player(colour_id(sector.credited_id)),
                    name,
                    theme,
                )
            }
            Colouring::Changes if session.is_new(sector) => {
                SectorStyle::highlighted('+', theme.accent(), "new", theme)
            }
            Colouring::Credit | Colouring::Changes => SectorStyle {
                glyph: '.',
                style: theme.dim(),
                surface: theme.hidden_surface((sector.x ^ sector.y) & 1 == 1),
                label: String::new(),
            },
        }
    }

    /// Draws the map, with `@` at the player's `cursor`.
    pub fn draw(
        &self,
        session: &WorldSession,
        cursor: WorldCell,
        theme: &Theme,
        buffer: &mut Buffer,
    ) {
        self.draw_sectors(session, theme, buffer);
        self.draw_labels(session, theme, buffer);
        let marker_style = theme.inverse(theme.strong());
        if self.selected != cursor.sector() {
            self.draw_text(self.selected.centre(), "+", marker_style, buffer);
        }
        for other in session.nearby.around(cursor) {
            let style = theme.inverse(theme.player(colour_id(other.id))).bold();
            let text = initial(&other.name).to_string();
            self.draw_text(other.cell(), &text, style, buffer);
        }
        self.draw_text(cursor, "@", marker_style, buffer);
    }

    fn draw_sectors(&self, session: &WorldSession, theme: &Theme, buffer: &mut Buffer) {
        let style_of = |id| {
            let summary = session.sector_map.sectors.get(&id)?;
            Some(self.sector_style(summary, session, theme))
        };
        let surface_of = |id| style_of(id).map_or(theme.background(), |sector| sector.surface);
        for position in self.area.intersection(buffer.area).positions() {
            let half_row = 2 * i32::from(position.y);
            let upper = self.sector_at(position.x, half_row);
            let lower = self.sector_at(position.x, half_row + 1);
            if upper != lower {
                buffer[position]
                    .set_char('▀')
                    .set_fg(surface_of(upper))
                    .set_bg(surface_of(lower));
            } else if let Some(sector) = style_of(upper) {
                let glyph = if theme.has_surfaces {
                    ' '
                } else {
                    sector.glyph
                };
                buffer[position]
                    .set_char(glyph)
                    .set_style(sector.style.bg(sector.surface));
            }
        }
    }

    fn draw_labels(&self, session: &WorldSession, theme: &Theme, buffer: &mut Buffer) {
        // Without surfaces, a label would hide too much of a small sector's glyphs.
        let min_width = if theme.has_surfaces {
            2
        } else {
            MIN_WIDTH_FOR_WORDS
        };
        if self.sector_width() < min_width {
            return;
        }
        for (id, summary) in &session.sector_map.sectors {
            let label = self.sector_style(summary, session, theme).label;
            let label = fit(&label, self.sector_width() as usize - 1);
            self.draw_text(id.corner(), label.trim_end(), Style::new(), buffer);
        }
    }

    fn draw_text(&self, cell: WorldCell, text: &str, style: Style, buffer: &mut Buffer) {
        if let Some(position) = self.position_of(cell) {
            buffer.set_stringn(
                position.x,
                position.y,
                text,
                (self.area.right() - position.x).into(),
                style,
            );
        }
    }

    /// Explains the colours on one line, and the marks on another.
    pub fn legend(&self, has_company: bool, theme: &Theme) -> [Line<'static>; 2] {
        let entry = |sample: String, style, meaning: &str| {
            [
                Span::styled(sample, style),
                Span::styled(format!(" {meaning}   "), theme.dim()),
            ]
        };
        let swatch = |(percent_hidden, meaning)| {
            let (glyph, style, surface) = theme.risk_look(percent_hidden);
            let glyph = if theme.has_surfaces { ' ' } else { glyph };
            entry(format!("{glyph}{glyph}"), style.bg(surface), meaning)
        };
        let colours = match self.colouring {
            Colouring::Progress => {
                let grades = [
                    (99, "up to half open"),
                    (40, "over half"),
                    (10, "over 80%"),
                    (0, "cleared"),
                ];
                grades.into_iter().flat_map(swatch).collect()
            }
            Colouring::Credit => Line::styled(
                "Each cleared sector has the colour of whoever did most of it.",
                theme.dim(),
            ),
            Colouring::Changes => Line::styled(
                "The bright sectors have changed since your last visit.",
                theme.dim(),
            ),
        };
        let marker = theme.inverse(theme.strong());
        let mut marks = Line::from_iter(entry("@".to_owned(), marker, "you"));
        marks.extend(entry("+".to_owned(), marker, "selected"));
        if has_company {
            marks.extend(entry(
                "a".to_owned(),
                theme.inverse(theme.player(1)),
                "a player's initial",
            ));
        }
        marks.push_span(Span::styled("Empty space is still locked.", theme.dim()));
        [colours, marks]
    }
}
