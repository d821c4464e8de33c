//! The world from above, a patch for each sector.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_core::text::columns::fit;
use sweepers_core::world::{WorldSession, percent_open};
use sweepers_game::world::{SIDE, SectorId, WorldCell};

use super::scenery::{initial, seat};
use crate::theme::Theme;

/// A sector's columns, from the furthest. It has half as many rows.
const WIDTHS: [i32; 4] = [1, 2, 4, 8];
/// The columns and rows of sectors on each side of the middle, within what one call may ask for.
const FURTHEST: (i32, i32) = (79, 50);
/// From this width on, a sector has room for a word.
const ROOMY: i32 = 4;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Colouring {
    #[default]
    Progress,
    Credit,
    Changes,
}

#[derive(Clone, Copy)]
pub struct Map {
    pub middle: SectorId,
    /// The one that is pointed at.
    pub chosen: SectorId,
    pub colouring: Colouring,
    zoom: usize,
    area: Rect,
    /// A sector's height, in halves of a row.
    halves: i32,
}

/// How a sector looks.
struct Patch {
    glyph: char,
    style: Style,
    surface: Color,
    word: String,
}

impl Map {
    pub fn around(middle: SectorId, zoom: usize) -> Self {
        Self {
            middle,
            chosen: middle,
            colouring: Colouring::default(),
            zoom,
            area: Rect::ZERO,
            halves: 2,
        }
    }

    pub fn arrange(&mut self, area: Rect, theme: &Theme) {
        (self.area, self.halves) = (area, self.width().max(if theme.has_blocks { 1 } else { 2 }));
    }

    fn width(&self) -> i32 {
        WIDTHS[self.zoom]
    }

    /// The columns and rows of sectors on each side of the middle.
    pub fn reach(&self) -> (i32, i32) {
        let (columns, rows) = (
            i32::from(self.area.width) / self.width(),
            2 * i32::from(self.area.height) / self.halves,
        );
        (
            (columns / 2 + 1).min(FURTHEST.0),
            (rows / 2 + 1).min(FURTHEST.1),
        )
    }

    pub fn zoom(&mut self, by: isize) {
        self.zoom = self.zoom.saturating_add_signed(by).min(WIDTHS.len() - 1);
        self.middle = self.chosen;
    }

    pub fn recolour(&mut self) {
        self.colouring = match self.colouring {
            Colouring::Progress => Colouring::Credit,
            Colouring::Credit => Colouring::Changes,
            Colouring::Changes => Colouring::Progress,
        };
    }

    pub fn step(&mut self, dx: i32, dy: i32) {
        self.chosen = self.chosen.offset(dx, dy).centre().clamped().sector();
        let ((columns, rows), SectorId { x, y }) = (self.reach(), self.chosen);
        let near = |middle: i32, at: i32, reach: i32| {
            middle.clamp(at - (reach - 3).max(0), at + (reach - 3).max(0))
        };
        self.middle = SectorId {
            x: near(self.middle.x, x, columns),
            y: near(self.middle.y, y, rows),
        };
    }

    pub fn scroll(&mut self, dx: i32, dy: i32) {
        self.middle = self.middle.offset(dx, dy);
        self.step(dx, dy);
    }

    /// The column and the half row at which the middle sector begins.
    fn anchor(&self) -> (i32, i32) {
        let (x, y) = (
            self.area.x + self.area.width / 2,
            self.area.y + self.area.height / 2,
        );
        (
            i32::from(x) - self.width() / 2,
            2 * (i32::from(y) - self.halves / 4),
        )
    }

    fn sector_at(&self, column: u16, half_row: i32) -> SectorId {
        let (x, y) = self.anchor();
        self.middle.offset(
            (i32::from(column) - x).div_euclid(self.width()),
            (half_row - y).div_euclid(self.halves),
        )
    }

    pub fn sector_under(&self, at: Position) -> Option<SectorId> {
        self.area
            .contains(at)
            .then(|| self.sector_at(at.x, 2 * i32::from(at.y)))
    }

    /// Where a cell is on the screen.
    fn place_of(&self, spot: WorldCell) -> Option<Position> {
        let (anchor, corner) = (self.anchor(), self.middle.corner());
        let along = |start: i32, at: i32, first: i32, length: i32| {
            i64::from(start)
                + ((i64::from(at) - i64::from(first)) * i64::from(length)).div_euclid(SIDE.into())
        };
        let (x, half) = (
            along(anchor.0, spot.x, corner.x, self.width()),
            along(anchor.1, spot.y, corner.y, self.halves),
        );
        Some(Position::new(
            x.try_into().ok()?,
            half.div_euclid(2).try_into().ok()?,
        ))
        .filter(|&at| self.area.contains(at))
    }

    fn patch(&self, sector: &pb::SectorSummary, session: &WorldSession, theme: &Theme) -> Patch {
        let (percent, is_odd) = (percent_open(sector), (sector.x ^ sector.y) & 1 == 1);
        let word = match percent {
            100 => theme.glyphs.risks[0].to_string(),
            _ if self.width() >= ROOMY => format!("{percent}%"),
            _ => (percent / 10).to_string(),
        };
        let bright = |glyph, style: Style, word| match theme.has_surfaces {
            true => Patch {
                glyph,
                style: Style::new().fg(theme.background()),
                surface: style.fg.unwrap_or_default(),
                word,
            },
            false => Patch {
                glyph,
                style,
                surface: Color::Reset,
                word,
            },
        };
        match self.colouring {
            Colouring::Progress => {
                let (glyph, style, surface) = theme.heat((100 - percent).min(99));
                Patch {
                    glyph,
                    style,
                    surface,
                    word,
                }
            }
            Colouring::Credit if sector.safe_left == 0 => {
                let name = session.name_of(sector.credited_id);
                bright(
                    initial(name),
                    theme.player(seat(sector.credited_id)),
                    name.to_owned(),
                )
            }
            Colouring::Changes if session.is_new(sector) => {
                bright('+', theme.accent(), "new".to_owned())
            }
            _ => Patch {
                glyph: '.',
                style: theme.dim(),
                surface: theme.cover(is_odd),
                word: String::new(),
            },
        }
    }

    /// `you` is the player's own cell.
    pub fn draw(&self, session: &WorldSession, you: WorldCell, theme: &Theme, buffer: &mut Buffer) {
        let patch = |id| {
            session
                .chart
                .sectors
                .get(&id)
                .map(|sector| self.patch(sector, session, theme))
        };
        let surface = |patch: Option<Patch>| patch.map_or(theme.background(), |it| it.surface);
        for at in self.area.intersection(buffer.area).positions() {
            let [upper, lower] =
                [0, 1].map(|half| self.sector_at(at.x, 2 * i32::from(at.y) + half));
            match patch(upper) {
                above if upper != lower => {
                    buffer[at]
                        .set_char('▀')
                        .set_fg(surface(above))
                        .set_bg(surface(patch(lower)));
                }
                Some(Patch {
                    glyph,
                    style,
                    surface,
                    ..
                }) => {
                    buffer[at]
                        .set_char(if theme.has_surfaces { ' ' } else { glyph })
                        .set_style(style.bg(surface));
                }
                None => {}
            }
        }
        let labelled_from = if theme.has_surfaces { 2 } else { ROOMY };
        for (id, sector) in session
            .chart
            .sectors
            .iter()
            .filter(|_| self.width() >= labelled_from)
        {
            let word = fit(
                &self.patch(sector, session, theme).word,
                self.width() as usize - 1,
            );
            self.write(id.corner(), word.trim_end(), Style::new(), buffer);
        }
        if self.chosen != you.sector() {
            self.write(
                self.chosen.centre(),
                "+",
                theme.inverse(theme.strong()),
                buffer,
            );
        }
        for other in session.nearby.around(you) {
            let style = theme.inverse(theme.player(seat(other.id))).bold();
            self.write(
                other.spot(),
                &initial(&other.name).to_string(),
                style,
                buffer,
            );
        }
        self.write(you, "@", theme.inverse(theme.strong()), buffer);
    }

    fn write(&self, spot: WorldCell, text: &str, style: Style, buffer: &mut Buffer) {
        if let Some(at) = self.place_of(spot) {
            buffer.set_stringn(at.x, at.y, text, (self.area.right() - at.x).into(), style);
        }
    }

    pub fn legend(&self, theme: &Theme) -> Line<'static> {
        let grade = |(left, label): (u32, &'static str)| {
            let (glyph, style, surface) = theme.heat(left);
            let glyph = if theme.has_surfaces { ' ' } else { glyph };
            [
                Span::styled(format!("{glyph}{glyph}"), style.bg(surface)),
                Span::styled(label, theme.dim()),
            ]
        };
        match self.colouring {
            Colouring::Progress => Line::from_iter(
                [
                    (99, " begun  "),
                    (40, " half  "),
                    (10, " nearly  "),
                    (0, " cleared"),
                ]
                .into_iter()
                .flat_map(grade),
            ),
            Colouring::Credit => Line::styled("by whom each is credited to", theme.dim()),
            Colouring::Changes => Line::styled("changed since your last visit", theme.dim()),
        }
    }
}
