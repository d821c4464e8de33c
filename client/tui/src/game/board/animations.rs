//! Short animations for floods, mines, points and wins. Each lasts under a second, and changes only
//! the colour behind a cell or the space between cells, so the board can be read throughout.

use std::collections::VecDeque;

use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::text::Line;
use sweepers_game::{Cell, Size};

use crate::cells::Viewport;
use crate::scene::Scene;
use crate::theme::Theme;

/// Starting more animations than this ends the oldest.
const MAX_RUNNING: usize = 12;
/// A move that opens fewer cells is not animated.
const MIN_FLOOD_CELLS: usize = 4;
/// How many cells the ring around a mine spreads.
const BURST_RADIUS: u32 = 3;
/// How many rows won points rise through.
const POINTS_RISE_ROWS: u64 = 3;
/// The width in cells of the band that sweeps over the board after a win.
const VICTORY_BAND_WIDTH: u32 = 6;
const FULL_FRAME_MS: u64 = 40;
const REDUCED_FRAME_MS: u64 = 90;

/// How much is animated.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AnimationLevel {
    #[default]
    Off,
    /// Only the viewer's own floods, mines and wins, in fewer frames. This is for SSH, where each
    /// frame is sent over the network.
    Reduced,
    Full,
}

pub enum Animation {
    /// Newly opened cells start out tinted, and a wave that spreads from `origin` clears them.
    Flood {
        origin: Cell,
        /// Sorted, for binary search.
        cells: Vec<Cell>,
        /// The distance from `origin` to the farthest cell.
        reach: u32,
    },
    /// A ring that spreads from a mine.
    Burst(Cell),
    /// Points that rise from the cell where they were won.
    Points {
        at: (u32, u32),
        player: u32,
        points: u64,
    },
    /// A diagonal band that crosses the board.
    Victory,
}

impl Animation {
    /// `None` if there are too few cells to be worth animating.
    pub fn flood(size: Size, origin: Cell, mut cells: Vec<Cell>) -> Option<Self> {
        cells.sort_unstable();
        let reach = cells
            .iter()
            .map(|&cell| size.distance(origin, cell))
            .max()?;
        (cells.len() >= MIN_FLOOD_CELLS).then_some(Self::Flood {
            origin,
            cells,
            reach,
        })
    }

    fn length_ms(&self) -> u64 {
        match self {
            Self::Flood { .. } => 280,
            Self::Burst(_) => 400,
            Self::Points { .. } => 720,
            Self::Victory => 880,
        }
    }
}

struct RunningAnimation {
    animation: Animation,
    started_at: u64,
}

impl RunningAnimation {
    /// Divides the animation into `steps` equal steps, and returns how many are complete.
    fn steps_done(&self, steps: u64, now: u64) -> u64 {
        now.saturating_sub(self.started_at) * steps / self.animation.length_ms()
    }

    /// The colour that the animation puts behind `cell`, if it is passing over it.
    fn surface(&self, size: Size, cell: Cell, now: u64, theme: &Theme) -> Option<Color> {
        match self.animation {
            Animation::Flood {
                origin,
                ref cells,
                reach,
            } => {
                let wave = self.steps_done(u64::from(reach) + 1, now);
                let is_ahead_of_wave = u64::from(size.distance(origin, cell)) >= wave;
                if is_ahead_of_wave && cells.binary_search(&cell).is_ok() {
                    theme.faint().fg
                } else {
                    None
                }
            }
            Animation::Burst(mine) => {
                let distance = size.distance(mine, cell);
                let ring = 1 + self.steps_done(BURST_RADIUS.into(), now);
                // The ring has the colours of the odds, and cools as it spreads.
                let risk = 120_u32.saturating_sub(20 * distance);
                (u64::from(distance) == ring).then(|| theme.risk_look(risk).2)
            }
            Animation::Victory => {
                let (x, y) = size.xy(cell);
                let steps = size.width() + size.height() + VICTORY_BAND_WIDTH;
                let front = self.steps_done(steps.into(), now) as u32;
                let is_in_band = x + y < front && front <= x + y + VICTORY_BAND_WIDTH;
                is_in_band.then(|| theme.risk_look(0).2)
            }
            Animation::Points { .. } => None,
        }
    }
}

/// The animations that are running on a board.
#[derive(Default)]
pub struct Animations {
    pub level: AnimationLevel,
    /// Oldest first.
    running: VecDeque<RunningAnimation>,
}

impl Animations {
    /// Starts `animation` if the level allows it. `is_own` says that the viewer's move caused it.
    pub fn start(&mut self, animation: Animation, is_own: bool, now: u64) {
        let is_shown = match self.level {
            AnimationLevel::Off => false,
            AnimationLevel::Reduced => is_own && !matches!(animation, Animation::Points { .. }),
            AnimationLevel::Full => true,
        };
        if is_shown {
            if self.running.len() >= MAX_RUNNING {
                self.running.pop_front();
            }
            self.running.push_back(RunningAnimation {
                animation,
                started_at: now,
            });
        }
    }

    pub fn stop(&mut self) {
        self.running.clear();
    }

    pub fn forget_finished(&mut self, now: u64) {
        self.running.retain(|running| {
            let ends_at = running.started_at + running.animation.length_ms();
            (running.started_at..ends_at).contains(&now)
        });
    }

    /// In how many milliseconds the next frame is due, if an animation is running.
    pub fn next_change(&self) -> Option<u64> {
        if self.running.is_empty() {
            None
        } else if self.level == AnimationLevel::Full {
            Some(FULL_FRAME_MS)
        } else {
            Some(REDUCED_FRAME_MS)
        }
    }

    /// The colour behind a cell, if an animation is passing over it. The latest one wins.
    pub fn surface(&self, size: Size, cell: Cell, now: u64, theme: &Theme) -> Option<Color> {
        self.running
            .iter()
            .rev()
            .find_map(|running| running.surface(size, cell, now, theme))
    }

    /// The points that a player has just won, which are still being animated.
    pub fn gain(&self, id: u32) -> u64 {
        let mut total = 0_u64;
        for running in &self.running {
            if let Animation::Points { player, points, .. } = running.animation
                && player == id
            {
                total = total.saturating_add(points);
            }
        }
        total
    }

    /// Adds the rising points. They only use rows that hold no cell's glyph. A scale with one row
    /// for each cell has no such rows, so there only the standings show the points.
    pub fn add_points(&self, viewport: &Viewport, now: u64, theme: &Theme, scene: &mut Scene) {
        let Viewport { scale, area, .. } = *viewport;
        if scale.height <= 1 {
            return;
        }
        let (glyph_x, glyph_y) = scale.middle();
        let is_free = |y: &u16| *y < area.y || (y - area.y) % scale.height != glyph_y;
        for running in self.running.iter().rev() {
            let Animation::Points { at, player, points } = running.animation else {
                continue;
            };
            let Some((left, top)) = viewport.corner_of(at) else {
                continue;
            };
            let free_rows_upwards = (area.y.saturating_sub(1)..top + glyph_y)
                .rev()
                .filter(is_free);
            let risen = running.steps_done(POINTS_RISE_ROWS, now) as usize;
            if let Some(y) = free_rows_upwards.take(1 + risen).last() {
                let text = format!("+{points}");
                let x = (left + glyph_x).saturating_sub(text.len() as u16 / 2);
                let style = theme.player(player).bg(theme.background()).bold();
                let place = Rect::new(x, y, text.len() as u16, 1);
                scene.add_lines([Line::styled(text, style)], place);
            }
        }
    }
}
