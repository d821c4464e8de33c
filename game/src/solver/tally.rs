//! Joins the frontier's parts and the cells behind it under the total mine count.
//!
//! The numbers of layouts are far too large for floats. So every mine is given a weight, the
//! tilt, which makes the true total the typical one. That changes no ratio between layouts of
//! the same total, and turns each part into a distribution whose relevant terms are near 1.

use super::component::{Component, Failure, Note};
use super::deducer::{Deducer, Site, State};

/// Steps of the sweep in one tally: about a tenth of a second.
pub(super) const FULL_EFFORT: usize = 3_000_000;
/// A term this much smaller than the largest is dropped. Its square is still a normal float.
const NEGLIGIBLE: f64 = 1e-140;
const LARGEST_TILT: f64 = 40.0;
const TILT_HALVINGS: u32 = 14;
/// Up to this many hidden cells, the mine density is tilt enough to stay within a float.
const SMALL: u32 = 500;
const SMALL_SPREAD: usize = 40;

pub(super) struct Tally {
    pub frontier: Vec<(Site, f64)>,
    /// The chance in each unknown cell that touches no number.
    pub interior: f64,
    /// The log of the number of layouts.
    pub log_layouts: f64,
    pub exact: bool,
}

impl Tally {
    /// Every unknown cell's chance, the frontier's first.
    pub fn chances<'a>(
        &'a self,
        deducer: &'a Deducer,
    ) -> impl Iterator<Item = (Site, f64)> + Clone + 'a {
        let interior = deducer.sites().filter(|&site| {
            deducer.state(site) == State::Unknown && deducer.open_around(site) == 0
        });
        self.frontier
            .iter()
            .copied()
            .chain(interior.map(|site| (site, self.interior)))
    }
}

/// Weights for consecutive numbers of mines.
#[derive(Clone, Default)]
struct Spread {
    first: usize,
    weights: Vec<f64>,
}

impl Spread {
    /// From logs of weights, tilted. Also returns the log of what they were divided by.
    fn tilted(logs: &[(usize, f64)], tilt: f64) -> (Self, f64) {
        let tilted = |&(mines, log): &(usize, f64)| log + tilt * mines as f64;
        let (top, first) = (logs.iter().map(tilted).fold(f64::MIN, f64::max), logs[0].0);
        let mut weights = vec![0.0; logs[logs.len() - 1].0 - first + 1];
        logs.iter()
            .for_each(|entry| weights[entry.0 - first] = (tilted(entry) - top).exp());
        let mut spread = Self { first, weights };
        let scale = top + spread.normalize();
        (spread, scale)
    }

    fn normalize(&mut self) -> f64 {
        let sum: f64 = self.weights.iter().sum();
        self.weights.iter_mut().for_each(|weight| *weight /= sum);
        let matters = |weight: &f64| *weight >= NEGLIGIBLE;
        self.weights.truncate(
            self.weights
                .iter()
                .rposition(matters)
                .map_or(0, |last| last + 1),
        );
        self.first += self
            .weights
            .drain(..self.weights.iter().position(matters).unwrap_or(0))
            .len();
        sum.ln()
    }

    fn at(&self, mines: usize) -> f64 {
        mines
            .checked_sub(self.first)
            .and_then(|at| self.weights.get(at))
            .copied()
            .unwrap_or(0.0)
    }

    /// The distribution of the two together.
    fn plus(&self, other: &Self) -> Self {
        let mut weights = vec![0.0; self.weights.len() + other.weights.len()];
        for (at, own) in self.weights.iter().enumerate() {
            weights[at..]
                .iter_mut()
                .zip(&other.weights)
                .for_each(|(sum, theirs)| *sum += own * theirs);
        }
        let mut sum = Self {
            first: self.first + other.first,
            weights,
        };
        sum.normalize();
        sum
    }

    /// If `self` weighs the totals of `own` and `sibling` together: how it weighs those of `own`.
    fn passed_to(&self, own: &Self, sibling: &Self) -> Self {
        let weigh = |mines: usize| {
            (sibling.first..)
                .zip(&sibling.weights)
                .map(|(theirs, weight)| weight * self.at(mines + theirs))
                .sum()
        };
        Self {
            first: own.first,
            weights: (own.first..own.first + own.weights.len())
                .map(weigh)
                .collect(),
        }
    }
}

/// An error is a number that cannot be met, or `None` if it is the mine count.
pub(super) fn tally(deducer: &Deducer, mut effort: usize) -> Result<Tally, Option<Site>> {
    let (mut notes, mut clues) = (
        vec![Note::default(); deducer.site_count()],
        Vec::with_capacity(64),
    );
    let (mut parts, mut estimated) = (Vec::new(), Vec::new());
    for &clue in deducer.clues.iter().filter(|&&clue| deducer.is_clue(clue)) {
        if notes[clue].visits == 0 {
            let mut part = Component::gather(deducer, clue, &mut notes, &mut clues);
            // Half is held back, so that one hopeless part leaves the others their chance.
            let mut share = effort / 2;
            let counted = part.count(deducer, &mut notes, &mut share);
            effort -= effort / 2 - share;
            match counted {
                Ok(()) => parts.push(part),
                Err(Failure::TooHard) => estimated.extend(part.cells),
                Err(Failure::Impossible) => return Err(Some(clue)),
            }
        }
    }

    // Cells that were too hard count as interior. That only adds layouts, so what is certain stays so.
    let interior =
        deducer.unknown as usize - parts.iter().map(|part| part.cells.len()).sum::<usize>();
    let mines = usize::try_from(deducer.mines_left).map_err(|_| None)?;
    let least: usize = parts.iter().map(|part| part.counts[0].0).sum();
    let most: usize = parts
        .iter()
        .map(|part| part.counts[part.counts.len() - 1].0)
        .sum();
    let inside = binomials(
        interior,
        mines.saturating_sub(most),
        interior.min(mines.checked_sub(least).ok_or(None)?),
    )
    .ok_or(None)?;
    let logs: Vec<_> = parts
        .iter()
        .map(|part| &part.counts[..])
        .chain([&inside[..]])
        .collect();
    let tilt = if deducer.unknown <= SMALL && most - least <= SMALL_SPREAD {
        ((mines as f64 + 1.0) / (f64::from(deducer.unknown) - mines as f64 + 1.0)).ln()
    } else {
        find_tilt(&logs, mines)
    };
    let (leaves, scales): (Vec<_>, Vec<_>) =
        logs.iter().map(|logs| Spread::tilted(logs, tilt)).unzip();
    let (share, lent) = weigh(leaves.clone(), mines).ok_or(None)?;

    let mut frontier = Vec::with_capacity(deducer.unknown as usize - interior + estimated.len());
    for (part, lent) in parts.iter().zip(&lent) {
        let logs = part
            .counts
            .iter()
            .map(|&(mines, _)| lent.at(mines).ln() + tilt * mines as f64);
        let top = logs.clone().fold(f64::MIN, f64::max);
        part.chances(
            &logs.map(|log| (log - top).exp()).collect::<Vec<_>>(),
            &mut frontier,
        );
    }
    let (own, lent) = (&leaves[parts.len()], &lent[parts.len()]);
    let expected = |of: fn(usize, usize) -> usize| {
        (own.first..)
            .zip(&own.weights)
            .map(|(mines, weight)| weight * lent.at(mines) * of(mines, interior) as f64)
            .sum::<f64>()
    };
    let (mine, safe) = (
        expected(|mines, _| mines),
        expected(|mines, cells| cells - mines),
    );
    let interior = if interior == 0 {
        1.0
    } else {
        mine / (mine + safe)
    };
    frontier.extend(estimated.iter().map(|&cell| {
        (
            cell,
            if interior.fract() == 0.0 {
                interior
            } else {
                estimate(deducer, cell)
            },
        )
    }));
    let log_layouts = share.ln() + scales.iter().sum::<f64>() - tilt * mines as f64;
    Ok(Tally {
        frontier,
        interior,
        log_layouts,
        exact: estimated.is_empty(),
    })
}

/// The log of the ways to put each number of mines from `least` to `most` in `cells` cells.
fn binomials(cells: usize, least: usize, most: usize) -> Option<Vec<(usize, f64)>> {
    let ratio = |mines: usize| (cells - mines) as f64 / (mines + 1) as f64;
    (least <= most).then(|| {
        // Sixteen ratios at a time cannot overflow, and save most of the logs.
        let start: f64 = (0..least)
            .step_by(16)
            .map(|from| {
                (from..least.min(from + 16))
                    .map(ratio)
                    .product::<f64>()
                    .ln()
            })
            .sum();
        std::iter::successors(Some((least, start)), |&(mines, log)| {
            (mines < most).then(|| (mines + 1, log + ratio(mines).ln()))
        })
        .collect()
    })
}

/// The log of the weight of a mine at which `mines` are expected in all.
fn find_tilt(parts: &[&[(usize, f64)]], mines: usize) -> f64 {
    let expected = |logs: &&[(usize, f64)], tilt: f64| {
        let top = logs
            .iter()
            .map(|&(mines, log)| log + tilt * mines as f64)
            .fold(f64::MIN, f64::max);
        let weights = logs
            .iter()
            .map(|&(mines, log)| (mines as f64, (log + tilt * mines as f64 - top).exp()));
        let (sum, total) = weights.fold((0.0, 0.0), |(sum, total), (mines, weight)| {
            (sum + mines * weight, total + weight)
        });
        sum / total
    };
    let (mut tilt, mut step) = (0.0, LARGEST_TILT / 2.0);
    for _ in 0..TILT_HALVINGS {
        tilt += if parts.iter().map(|logs| expected(logs, tilt)).sum::<f64>() < mines as f64 {
            step
        } else {
            -step
        };
        step /= 2.0;
    }
    tilt
}

/// The chance that the parts add up to `mines`, and the weight that the others lend to each of
/// each part's counts. They are joined in a tree, so the work is not quadratic in their number.
fn weigh(parts: Vec<Spread>, mines: usize) -> Option<(f64, Vec<Spread>)> {
    if let [whole] = &parts[..] {
        return (whole.at(mines) > 0.0).then(|| {
            (
                whole.at(mines),
                vec![Spread {
                    first: mines,
                    weights: vec![1.0],
                }],
            )
        });
    }
    let joined = parts.chunks(2).map(|pair| {
        pair.get(1)
            .map_or_else(|| pair[0].clone(), |second| pair[0].plus(second))
    });
    let (share, lent) = weigh(joined.collect(), mines)?;
    let to_each = parts
        .iter()
        .enumerate()
        .map(|(at, own)| match parts.get(at ^ 1) {
            Some(sibling) => lent[at / 2].passed_to(own, sibling),
            None => lent[at / 2].clone(),
        });
    Some((share, to_each.collect()))
}

/// The mean of what the numbers around a cell each say of it. It is never 0 or 1.
fn estimate(deducer: &Deducer, cell: Site) -> f64 {
    let clues = deducer
        .around(cell)
        .into_iter()
        .filter(|&near| deducer.is_clue(near));
    let shares = clues
        .clone()
        .map(|clue| f64::from(deducer.need(clue)) / f64::from(deducer.room(clue)));
    shares.sum::<f64>() / clues.count() as f64
}
