//! Draws the world's cells, and the diggers on them.

use std::collections::HashMap;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::style::Style;
use sweepers_api::pb;
use sweepers_core::world::WorldSession;
use sweepers_game::Tile;
use sweepers_game::world::{Claim, DiggerId, SIDE, SectorId, WorldCell};
use tokio::time::Instant;

use super::field::Field;
use crate::cells::{Face, paint};
use crate::theme::Theme;

/// How long a digger who has stopped stays on the board.
const SHOWN_FOR: Duration = Duration::from_secs(30);
/// A name would hide numbers that the player may be reading, within so many cells of their cursor.
const NAMELESS_WITHIN: u64 = 8;
const FOG: char = '~';
const LONGEST_NAME: usize = 14;
/// A wave runs from a sector's middle to its edge, a ring of cells at each step.
pub const WAVE_STEP: Duration = Duration::from_millis(45);

/// Marks a sector that has just woken or been cleared.
pub struct Wave {
    pub sector: SectorId,
    pub is_cleared: bool,
    pub began: Instant,
}

impl Wave {
    fn ring(&self) -> u128 {
        self.began.elapsed().as_millis() / WAVE_STEP.as_millis()
    }

    pub fn is_over(&self) -> bool {
        self.ring() > SIDE as u128 / 2
    }
}

/// The seat whose colour a digger has.
pub fn seat(id: DiggerId) -> u32 {
    id as u32
}

pub fn initial(name: &str) -> char {
    name.chars()
        .next()
        .filter(char::is_ascii_alphanumeric)
        .unwrap_or('<')
}

pub struct Scenery<'a> {
    pub field: &'a Field,
    pub session: &'a WorldSession,
    pub waves: &'a [Wave],
    pub theme: &'a Theme,
}

impl Scenery<'_> {
    pub fn draw(&self, buffer: &mut Buffer) {
        let Self {
            field,
            session,
            theme,
            ..
        } = *self;
        let (Some(first), terrain) = (field.shown, session.terrain()) else {
            return;
        };
        let cleared = Vec::from_iter(
            terrain
                .sectors()
                .filter(|&id| terrain.hidden_in(id) == Some(0)),
        );
        let pending = HashMap::<_, _>::from_iter(
            session
                .moves
                .pending(terrain)
                .into_iter()
                .map(|it| (it.1, it.0)),
        );
        let others =
            HashMap::<_, _>::from_iter(session.nearby.active(SHOWN_FOR).map(|it| (it.spot(), it)));
        let face = |(x, y)| {
            let spot = first.offset(x as i32, y as i32);
            let face = self.ground(
                spot,
                cleared.contains(&spot.sector()),
                pending.get(&spot).copied(),
            );
            self.highlight(spot, others.get(&spot).copied())
                .map_or(face, |(style, marks)| {
                    face.lit(style, marks, field.viewport.scale, theme)
                })
        };
        paint(
            &Vec::from_iter(field.viewport.cells().map(face)),
            &field.viewport,
            theme,
            buffer,
        );
        session
            .nearby
            .active(SHOWN_FOR)
            .for_each(|other| self.label(other, buffer));
    }

    /// A cleared sector fades, into the colour of whom it is credited to.
    fn ground(&self, spot: WorldCell, is_cleared: bool, pending: Option<Claim>) -> Face {
        let (theme, is_odd) = (self.theme, (spot.x ^ spot.y) & 1 == 1);
        let Some(tile) = self.session.terrain().tile(spot) else {
            let glyph = if is_odd { FOG } else { ' ' };
            return Face {
                glyph,
                style: theme.faint(),
                surface: theme.background(),
                marks: None,
            };
        };
        let face = Face::of(tile, is_odd, theme);
        match pending {
            Some(Claim::Flag) => Face {
                glyph: theme.glyphs.flag,
                style: theme.dim(),
                ..face
            },
            Some(_) => Face::flat(theme.glyphs.pressed, theme.dim(), is_odd, theme),
            None if is_cleared && tile != Tile::Exploded => {
                let owner = self
                    .session
                    .chart
                    .sectors
                    .get(&spot.sector())
                    .map_or(0, |it| it.credited_id);
                let surface = if owner == 0 {
                    theme.floor(is_odd)
                } else {
                    theme.tint(seat(owner), is_odd)
                };
                Face {
                    style: theme.dim(),
                    surface,
                    ..face
                }
            }
            None => face,
        }
    }

    fn highlight(&self, spot: WorldCell, other: Option<&pb::Digger>) -> Option<(Style, [char; 2])> {
        let theme = self.theme;
        if spot == self.field.cursor {
            let is_frozen = !self.session.moves.frozen_for().is_zero();
            return Some((
                if is_frozen {
                    theme.bad()
                } else {
                    theme.strong()
                },
                ['[', ']'],
            ));
        } else if let Some(other) = other {
            return Some((theme.player(seat(other.id)), [' ', initial(&other.name)]));
        }
        let (wave, middle) = (
            self.waves.iter().find(|it| it.sector == spot.sector())?,
            spot.sector().centre(),
        );
        let ring = spot.x.abs_diff(middle.x).max(spot.y.abs_diff(middle.y));
        (u128::from(ring) == wave.ring()).then(|| {
            (
                if wave.is_cleared {
                    theme.good()
                } else {
                    theme.accent()
                },
                Face::UNMARKED,
            )
        })
    }

    fn label(&self, other: &pb::Digger, buffer: &mut Buffer) {
        let (spot, viewport) = (other.spot(), &self.field.viewport);
        let is_far = |_: &_| {
            [0, LONGEST_NAME as i32 / 2]
                .iter()
                .all(|&dx| spot.offset(dx, 0).distance(self.field.cursor) > NAMELESS_WITHIN)
        };
        let Some((x, y)) = self.field.corner_of(spot).filter(is_far) else {
            return;
        };
        let (x, y) = (
            x + viewport.scale.middle().0 + 1,
            y + viewport.scale.middle().1,
        );
        let room = usize::from(viewport.area.right().saturating_sub(x)).min(LONGEST_NAME);
        let style = self.theme.inverse(self.theme.player(seat(other.id))).bold();
        buffer.set_stringn(x, y, format!(" {} ", other.name), room, style);
    }
}
