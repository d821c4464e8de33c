//! Arithmetic on the number of mines in independent regions of a board.
//!
//! A region is a component of the frontier, or the interior. For each region we know how many
//! layouts it has with each number of mines. The layouts of two regions together are then the
//! convolution of their counts, as in multiplying two polynomials.
//!
//! On a large board those counts are far beyond the range of an `f64`. So they are given as
//! logarithms, and turned into probability distributions by *exponential tilting*: a layout with `k`
//! mines gets the weight `exp(tilt * k)`. All layouts of the whole board have the same number of
//! mines, so the tilt changes no ratio between them. But a good tilt makes the true mine count the
//! typical one. The terms that matter are then near 1, and the tiny ones can be dropped.

/// A weight below this is dropped from the ends of a distribution. Its square is still a normal
/// `f64`.
const NEGLIGIBLE_WEIGHT: f64 = 1e-140;
/// The tilt is searched for between this and its negation.
const MAX_TILT: f64 = 40.0;
const TILT_BISECTIONS: u32 = 14;
/// The product of this many ratios of cell counts cannot overflow.
const RATIOS_PER_LOG: usize = 16;

/// How many layouts of a region have exactly `mines` mines.
#[derive(Clone, Copy)]
pub(super) struct LogCount {
    pub mines: usize,
    /// The natural logarithm of the number of layouts.
    pub log_layouts: f64,
}

impl LogCount {
    /// The log of the layouts' total weight under `tilt`.
    fn tilted(&self, tilt: f64) -> f64 {
        self.log_layouts + tilt * self.mines as f64
    }
}

/// The largest tilted log. Subtracting it from each before calling `exp` prevents overflow.
fn max_tilted(counts: &[LogCount], tilt: f64) -> f64 {
    let logs = counts.iter().map(|count| count.tilted(tilt));
    logs.fold(f64::MIN, f64::max)
}

/// A weight for each number of mines in some range. Outside that range the weight is 0.
#[derive(Clone)]
pub(super) struct Distribution {
    /// The number of mines that the first weight is for.
    min_mines: usize,
    weights: Vec<f64>,
}

impl Distribution {
    /// Tilts `counts`, which are ordered by mines, and scales them to add up to 1. Also returns the
    /// log of the factor that they were divided by.
    pub fn from_counts(counts: &[LogCount], tilt: f64) -> (Self, f64) {
        let max_log = max_tilted(counts, tilt);
        let min_mines = counts[0].mines;
        let max_mines = counts[counts.len() - 1].mines;
        let mut weights = vec![0.0; max_mines - min_mines + 1];
        for count in counts {
            weights[count.mines - min_mines] = (count.tilted(tilt) - max_log).exp();
        }
        let mut distribution = Self { min_mines, weights };
        let log_scale = max_log + distribution.normalize();
        (distribution, log_scale)
    }

    /// Scales the weights to add up to 1, and drops the negligible ones at both ends. Returns the
    /// log of their former sum.
    fn normalize(&mut self) -> f64 {
        let sum: f64 = self.weights.iter().sum();
        for weight in &mut self.weights {
            *weight /= sum;
        }
        let matters = |weight: &f64| *weight >= NEGLIGIBLE_WEIGHT;
        let last = self.weights.iter().rposition(matters);
        self.weights.truncate(last.map_or(0, |last| last + 1));
        let first = self.weights.iter().position(matters).unwrap_or(0);
        self.weights.drain(..first);
        self.min_mines += first;
        sum.ln()
    }

    pub fn weight(&self, mines: usize) -> f64 {
        match mines.checked_sub(self.min_mines) {
            Some(index) => self.weights.get(index).copied().unwrap_or(0.0),
            None => 0.0,
        }
    }

    /// Each number of mines in the range, with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> {
        (self.min_mines..).zip(self.weights.iter().copied())
    }

    /// The distribution of the mines in two regions together.
    fn convolve(&self, other: &Self) -> Self {
        let mut weights = vec![0.0; self.weights.len() + other.weights.len()];
        for (index, own_weight) in self.weights.iter().enumerate() {
            for (sum, other_weight) in weights[index..].iter_mut().zip(&other.weights) {
                *sum += own_weight * other_weight;
            }
        }
        let mut both = Self {
            min_mines: self.min_mines + other.min_mines,
            weights,
        };
        both.normalize();
        both
    }
}

/// The result of [`combine`].
pub(super) struct Combined {
    /// The probability that the regions hold exactly the required number of mines.
    pub probability: f64,
    /// The *outside weights* of each region. For each number of mines in that region, the weight is
    /// proportional to the probability that the other regions hold exactly the rest.
    pub outside: Vec<Distribution>,
}

/// Applies the condition that the regions hold `total_mines` in all. Returns `None` if they cannot.
///
/// Convolving all the other regions for each region in turn would take quadratic time. Instead,
/// regions are merged in pairs, the pairs are combined recursively, and each pair's outside weights
/// are passed down to its two members.
pub(super) fn combine(regions: &[Distribution], total_mines: usize) -> Option<Combined> {
    if let [whole_board] = regions {
        let probability = whole_board.weight(total_mines);
        return (probability > 0.0).then(|| Combined {
            probability,
            outside: vec![Distribution {
                min_mines: total_mines,
                weights: vec![1.0],
            }],
        });
    }
    let pairs: Vec<_> = regions
        .chunks(2)
        .map(|pair| match pair.get(1) {
            Some(second) => pair[0].convolve(second),
            None => pair[0].clone(),
        })
        .collect();
    let combined_pairs = combine(&pairs, total_mines)?;
    let outside = regions.iter().enumerate().map(|(index, region)| {
        let outside_pair = &combined_pairs.outside[index / 2];
        let sibling_index = index ^ 1;
        match regions.get(sibling_index) {
            Some(sibling) => outside_weights(region, sibling, outside_pair),
            None => outside_pair.clone(),
        }
    });
    Some(Combined {
        probability: combined_pairs.probability,
        outside: outside.collect(),
    })
}

/// The outside weights of `region`, given those of the pair that it forms with `sibling`.
fn outside_weights(
    region: &Distribution,
    sibling: &Distribution,
    outside_pair: &Distribution,
) -> Distribution {
    let weights = region.iter().map(|(mines, _)| {
        sibling
            .iter()
            .map(|(sibling_mines, weight)| weight * outside_pair.weight(mines + sibling_mines))
            .sum()
    });
    Distribution {
        min_mines: region.min_mines,
        weights: weights.collect(),
    }
}

/// The layouts of `cells` unconstrained cells, for each number of mines from `least` to `most`.
/// These are binomial coefficients. `least` must not exceed `most`.
pub(super) fn binomial_counts(cells: usize, least: usize, most: usize) -> Vec<LogCount> {
    // One more mine multiplies the number of layouts by this.
    let ratio = |mines: usize| (cells - mines) as f64 / (mines + 1) as f64;
    // Multiplying several ratios before taking the log saves most of the calls to `ln`.
    let mut log_layouts: f64 = (0..least)
        .step_by(RATIOS_PER_LOG)
        .map(|start| {
            let batch = start..least.min(start + RATIOS_PER_LOG);
            batch.map(ratio).product::<f64>().ln()
        })
        .sum();
    let mut counts = Vec::with_capacity(most - least + 1);
    for mines in least..=most {
        counts.push(LogCount { mines, log_layouts });
        if mines < most {
            log_layouts += ratio(mines).ln();
        }
    }
    counts
}

/// Finds, by bisection, the tilt under which the regions are expected to hold `total_mines`.
pub(super) fn find_tilt(regions: &[&[LogCount]], total_mines: usize) -> f64 {
    let mut tilt = 0.0;
    let mut step = MAX_TILT / 2.0;
    for _ in 0..TILT_BISECTIONS {
        let expected: f64 = regions
            .iter()
            .map(|counts| expected_mines(counts, tilt))
            .sum();
        if expected < total_mines as f64 {
            tilt += step;
        } else {
            tilt -= step;
        }
        step /= 2.0;
    }
    tilt
}

/// The mean number of mines in a region under `tilt`.
fn expected_mines(counts: &[LogCount], tilt: f64) -> f64 {
    let max_log = max_tilted(counts, tilt);
    let mut weighted_mines = 0.0;
    let mut total_weight = 0.0;
    for count in counts {
        let weight = (count.tilted(tilt) - max_log).exp();
        weighted_mines += count.mines as f64 * weight;
        total_weight += weight;
    }
    weighted_mines / total_weight
}
