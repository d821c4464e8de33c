//! Takes one measurement at a small size and at a large one, to show how its cost scales.

use anyhow::Result;

use crate::stats::Summary;

/// The runs of one measurement at two sizes, such as two databases or two workloads.
pub struct Scaling<T> {
    small: Vec<T>,
    large: Vec<T>,
}

impl<T> Scaling<T> {
    /// Measures the two sizes in turn, so that noise on the machine affects both alike.
    pub async fn measure<D>(
        rounds: u32,
        small: &D,
        large: &D,
        measure_once: impl AsyncFn(&D) -> Result<T>,
    ) -> Result<Self> {
        let mut runs = Self {
            small: Vec::new(),
            large: Vec::new(),
        };
        for _ in 0..rounds {
            runs.small.push(measure_once(small).await?);
            runs.large.push(measure_once(large).await?);
        }
        Ok(runs)
    }

    /// Summarises one figure at the small size and at the large one.
    pub fn summaries(&self, figure: impl Fn(&T) -> f64) -> (Summary, Summary) {
        (
            Summary::of(&self.small, &figure),
            Summary::of(&self.large, &figure),
        )
    }

    /// Prints the head of a table that compares `small_count` of `unit` with ten times as many.
    pub fn print_header(&self, small_count: u32, unit: &str) {
        let large_count = 10 * small_count;
        println!("| | {small_count} {unit} | {large_count} {unit} | Ratio |");
        println!("|---|---|---|---|");
    }

    /// Prints one figure at both sizes, and the ratio of their medians.
    pub fn print_row(&self, name: &str, figure: impl Fn(&T) -> f64) {
        let (small, large) = self.summaries(figure);
        let ratio = large.median / small.median;
        println!("| {name} | {small} | {large} | {ratio:.2} |");
    }
}
