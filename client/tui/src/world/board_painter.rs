//! Draws the cells of the world that are in view, with the cursor, the other players and the
//! animations on them.

use std::collections::HashMap;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::style::Style;
use sweepers_api::pb;
use sweepers_core::world::WorldSession;
use sweepers_game::Tile;
use sweepers_game::world::{Claim, DiggerId, SIDE, SectorId, WorldCell};
use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use super::board_view::BoardView;
use crate::cells::{CellLook, paint, paint_border};
use crate::theme::Theme;

/// How long another player stays on the board after they were last seen.
const IDLE_DIGGER_TIMEOUT: Duration = Duration::from_secs(30);
/// The glyph of a cell whose sector is asleep or not loaded.
const FOG: char = '~';
const MAX_LABEL_WIDTH: usize = 14;
/// How long a wave takes to advance by one ring of cells.
pub const WAVE_STEP: Duration = Duration::from_millis(45);

/// An animation that runs from the centre of a sector to its edge when it wakes or is cleared.
pub struct SectorWave {
    sector: SectorId,
    is_cleared: bool,
    started_at: Instant,
}

impl SectorWave {
    pub fn woken(sector: SectorId) -> Self {
        Self {
            sector,
            is_cleared: false,
            started_at: Instant::now(),
        }
    }

    pub fn cleared(sector: SectorId) -> Self {
        Self {
            is_cleared: true,
            ..Self::woken(sector)
        }
    }

    /// How far the wave is from the sector's centre, in cells.
    fn ring(&self) -> u128 {
        self.started_at.elapsed().as_millis() / WAVE_STEP.as_millis()
    }

    pub fn is_over(&self) -> bool {
        self.ring() > SIDE as u128 / 2
    }
}

/// The id that picks a digger's colour in the theme.
pub fn colour_id(id: DiggerId) -> u32 {
    id as u32
}

/// The character that stands for a player: the first of their name, if it is an ASCII letter or
/// digit.
pub fn initial(name: &str) -> char {
    name.chars()
        .next()
        .filter(char::is_ascii_alphanumeric)
        .unwrap_or('<')
}

pub struct BoardPainter<'a> {
    pub board: &'a BoardView,
    pub session: &'a WorldSession,
    pub waves: &'a [SectorWave],
    /// Who points at which cell.
    pub ping: Option<(DiggerId, WorldCell)>,
    pub theme: &'a Theme,
}

impl BoardPainter<'_> {
    pub fn draw(&self, buffer: &mut Buffer) {
        let Some(origin) = self.board.shown_origin else {
            return;
        };
        let viewport = &self.board.viewport;
        let terrain = self.session.terrain();
        let cleared_sectors: Vec<_> = terrain
            .sectors()
            .filter(|&id| terrain.hidden_in(id) == Some(0))
            .collect();
        let pending_moves: HashMap<_, _> = self
            .session
            .moves
            .pending(terrain)
            .into_iter()
            .map(|(claim, cell)| (cell, claim))
            .collect();
        let active_diggers = || self.session.nearby.active(IDLE_DIGGER_TIMEOUT);
        let digger_at: HashMap<_, _> = active_diggers()
            .map(|digger| (digger.cell(), digger))
            .collect();

        let face_at = |(x, y)| {
            let cell = origin.offset(x as i32, y as i32);
            let is_cleared = cleared_sectors.contains(&cell.sector());
            let face = self.plain_face(cell, is_cleared, pending_moves.get(&cell).copied());
            match self.highlight(cell, digger_at.get(&cell).copied()) {
                Some((style, marks)) => {
                    face.highlighted_with(style, marks, viewport.scale, self.theme)
                }
                None => face,
            }
        };
        let faces: Vec<_> = viewport.cells().map(face_at).collect();
        paint(&faces, viewport, self.theme, buffer);
        self.draw_sector_borders(origin, buffer);
        for digger in active_diggers() {
            self.draw_label(digger, buffer);
        }
    }

    /// How a cell looks without a highlight. `pending` is a move on it that the server has not yet
    /// confirmed. A cleared sector is dimmed, and tinted for the player who is credited with it.
    fn plain_face(&self, cell: WorldCell, is_cleared: bool, pending: Option<Claim>) -> CellLook {
        let theme = self.theme;
        let is_odd = (cell.x ^ cell.y) & 1 == 1;
        let Some(tile) = self.session.terrain().tile(cell) else {
            let glyph = if is_odd { FOG } else { ' ' };
            return CellLook {
                glyph,
                style: theme.faint(),
                surface: theme.background(),
                marks: None,
                percent: None,
            };
        };
        let face = CellLook::of(tile, is_odd, theme);
        match pending {
            Some(Claim::Flag) => CellLook {
                glyph: theme.glyphs.flag,
                style: theme.dim(),
                ..face
            },
            Some(_) => CellLook::flat(theme.glyphs.pressed, theme.dim(), is_odd, theme),
            None if is_cleared && tile != Tile::Exploded => {
                let owner = self
                    .session
                    .sector_map
                    .sectors
                    .get(&cell.sector())
                    .map_or(0, |summary| summary.credited_id);
                let surface = if owner == 0 {
                    theme.open_surface(is_odd)
                } else {
                    theme.tint(colour_id(owner), is_odd)
                };
                CellLook {
                    style: theme.dim(),
                    surface,
                    ..face
                }
            }
            None => face,
        }
    }

    /// The style and the marks of a cell that has the cursor, a ping, another `digger` or a wave on it, in
    /// that order of priority.
    fn highlight(
        &self,
        cell: WorldCell,
        digger: Option<&pb::Digger>,
    ) -> Option<(Style, [char; 2])> {
        let theme = self.theme;
        if cell == self.board.cursor {
            let is_frozen = !self.session.moves.frozen_for().is_zero();
            let style = if is_frozen {
                theme.bad()
            } else {
                theme.strong()
            };
            return Some((style, ['[', ']']));
        }
        if let Some((player, _)) = self.ping.filter(|&(_, target)| target == cell) {
            return Some((theme.player(colour_id(player)), [' ', '!']));
        }
        if let Some(digger) = digger {
            return Some((
                theme.player(colour_id(digger.id)),
                [' ', initial(&digger.name)],
            ));
        }
        let wave = self
            .waves
            .iter()
            .find(|wave| wave.sector == cell.sector())?;
        let centre = cell.sector().centre();
        let ring = cell.x.abs_diff(centre.x).max(cell.y.abs_diff(centre.y));
        let style = if wave.is_cleared {
            theme.good()
        } else {
            theme.accent()
        };
        (u128::from(ring) == wave.ring()).then_some((style, CellLook::UNMARKED))
    }

    /// Draws a line between sectors, except between two that are both locked. `origin` is the top
    /// left cell.
    fn draw_sector_borders(&self, origin: WorldCell, buffer: &mut Buffer) {
        let viewport = &self.board.viewport;
        let is_unlocked = |cell| self.session.terrain().tile(cell).is_some();
        for (x, y) in viewport.cells() {
            let cell = origin.offset(x as i32, y as i32);
            let is_border = |next: WorldCell| {
                next.sector() != cell.sector() && (is_unlocked(cell) || is_unlocked(next))
            };
            let sides = (is_border(cell.offset(1, 0)), is_border(cell.offset(0, 1)));
            if sides != (false, false)
                && let Some(corner) = viewport.corner_of((x, y))
            {
                paint_border(corner.into(), sides, viewport.scale, self.theme, buffer);
            }
        }
    }

    /// Draws a digger's name beside their cell, in the first place where it hides nothing. If there is
    /// none, only their initial shows.
    fn draw_label(&self, digger: &pb::Digger, buffer: &mut Buffer) {
        let scale = self.board.viewport.scale;
        let label = format!(" {} ", digger.name);
        let width = label.width().min(MAX_LABEL_WIDTH);
        let length = width.div_ceil(scale.width.into()) as i32;
        let is_free = |cell: WorldCell| {
            let is_blank = matches!(
                self.session.terrain().tile(cell),
                None | Some(Tile::Open(0))
            );
            is_blank && cell != self.board.cursor && self.board.corner_of(cell).is_some()
        };
        let places = [
            (1, 0),
            (-length, 0),
            (0, -1),
            (0, 1),
            (1 - length, -1),
            (1 - length, 1),
        ];
        let mut starts = places
            .into_iter()
            .map(|(dx, dy)| digger.cell().offset(dx, dy));
        let start = starts.find(|start| (0..length).all(|dx| is_free(start.offset(dx, 0))));
        if let Some((x, y)) = start.and_then(|start| self.board.corner_of(start)) {
            let colour = self.theme.player(colour_id(digger.id));
            let style = self.theme.inverse(colour).bold();
            buffer.set_stringn(x, y + scale.middle().1, label, width, style);
        }
    }
}
