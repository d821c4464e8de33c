//! What makes an event register. Each lasts under a second, and changes only the colour behind a
//! cell or the space between cells, so that the board is true all the while.

use std::collections::VecDeque;

use ratatui::buffer::Buffer;
use ratatui::style::Color;
use sweepers_game::{Cell, Size};

use crate::cells::Viewport;
use crate::theme::Theme;

const AT_ONCE: usize = 12;
const SMALLEST_FLOOD: usize = 4;
const BURST_RADIUS: u32 = 3;
const POINTS_RISE: u64 = 3;
/// The width in cells of the band that sweeps over a board that is won.
const BAND: u32 = 6;

/// How much moves.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Liveliness {
    #[default]
    Still,
    /// Only the viewer's own floods, mines and wins, in few frames, where each frame costs bytes.
    Sparing,
    Full,
}

pub enum Animation {
    /// `cells` are in order.
    Flood {
        origin: Cell,
        cells: Vec<Cell>,
        reach: u32,
    },
    Burst(Cell),
    Points {
        at: (u32, u32),
        player: u32,
        points: u64,
    },
    Victory,
}

impl Animation {
    /// `None` for too few cells.
    pub fn flood(size: Size, origin: Cell, mut cells: Vec<Cell>) -> Option<Self> {
        cells.sort_unstable();
        let reach = cells
            .iter()
            .map(|&cell| size.distance(origin, cell))
            .max()?;
        (cells.len() >= SMALLEST_FLOOD).then_some(Self::Flood {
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

#[derive(Default)]
pub struct Animations {
    pub liveliness: Liveliness,
    /// Each with the time when it began.
    running: VecDeque<(Animation, u64)>,
}

impl Animations {
    pub fn start(&mut self, animation: Animation, is_own: bool, now: u64) {
        let is_shown = match self.liveliness {
            Liveliness::Still => false,
            Liveliness::Sparing => is_own && !matches!(animation, Animation::Points { .. }),
            Liveliness::Full => true,
        };
        if is_shown {
            self.running
                .drain(..(self.running.len() + 1).saturating_sub(AT_ONCE));
            self.running.push_back((animation, now));
        }
    }

    pub fn stop(&mut self) {
        self.running.clear();
    }

    pub fn forget_finished(&mut self, now: u64) {
        self.running
            .retain(|(animation, began)| (*began..began + animation.length_ms()).contains(&now));
    }

    /// In how many milliseconds the next frame is due, if one is.
    pub fn next_change(&self) -> Option<u64> {
        (!self.running.is_empty()).then_some(if self.liveliness == Liveliness::Full {
            40
        } else {
            90
        })
    }

    /// The latest first, each with a function that says how many of so many steps it has taken.
    fn at(&self, now: u64) -> impl Iterator<Item = (&Animation, impl Fn(u64) -> u64)> {
        self.running.iter().rev().map(move |(it, began)| {
            (it, move |steps| {
                now.saturating_sub(*began) * steps / it.length_ms()
            })
        })
    }

    /// The colour behind a cell, if one is passing over it.
    pub fn surface(&self, size: Size, cell: Cell, now: u64, theme: &Theme) -> Option<Color> {
        self.at(now)
            .find_map(|(animation, taken)| match *animation {
                Animation::Flood {
                    origin,
                    ref cells,
                    reach,
                } => {
                    let is_ahead =
                        u64::from(size.distance(origin, cell)) >= taken(u64::from(reach) + 1);
                    (is_ahead && cells.binary_search(&cell).is_ok()).then(|| theme.faint().fg)?
                }
                Animation::Burst(mine) => {
                    let distance = size.distance(mine, cell);
                    let is_on_the_ring = u64::from(distance) == 1 + taken(BURST_RADIUS.into());
                    is_on_the_ring.then(|| theme.heat(120_u32.saturating_sub(20 * distance)).2)
                }
                Animation::Victory => {
                    let ((x, y), front) = (
                        size.xy(cell),
                        taken((size.width() + size.height() + BAND).into()) as u32,
                    );
                    (x + y < front && front <= x + y + BAND).then(|| theme.heat(0).2)
                }
                Animation::Points { .. } => None,
            })
    }

    /// What a player has just won.
    pub fn gain(&self, of: u32) -> u64 {
        let won = |(animation, _): &(Animation, u64)| match *animation {
            Animation::Points { player, points, .. } if player == of => points,
            _ => 0,
        };
        self.running.iter().map(won).fold(0, u64::saturating_add)
    }

    /// They rise only through rows that hold no glyph, so small scales have them in the standings alone.
    pub fn draw_points(&self, viewport: &Viewport, now: u64, theme: &Theme, buffer: &mut Buffer) {
        let (scale, area) = (viewport.scale, viewport.area);
        for (animation, taken) in self.at(now) {
            let Animation::Points { at, player, points } = *animation else {
                continue;
            };
            let Some((left, top)) = viewport.corner_of(at) else {
                continue;
            };
            let is_free = |y: &u16| *y < area.y || (y - area.y) % scale.height != scale.middle().1;
            let rows = (area.y.saturating_sub(1)..top + scale.middle().1)
                .rev()
                .filter(is_free);
            let (text, row) = (
                format!("+{points}"),
                rows.take(1 + taken(POINTS_RISE) as usize).last(),
            );
            if let Some(y) = row.filter(|_| scale.height > 1) {
                let x = (left + scale.middle().0).saturating_sub(text.len() as u16 / 2);
                buffer.set_string(
                    x,
                    y,
                    text,
                    theme.player(player).bg(theme.background()).bold(),
                );
            }
        }
    }
}
