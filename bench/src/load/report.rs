//! Tables of figures, each beside others of the same run.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::stats::Spread;

#[derive(Default)]
pub struct Report {
    rows: Vec<serde_json::Value>,
    /// The names of the current table's other columns.
    others: Vec<String>,
}

impl Report {
    pub fn table(&mut self, ours: &str, others: &[&str]) {
        let compared: String = others
            .iter()
            .map(|name| format!(" {name} | Ratio |"))
            .collect();
        println!(
            "\n| Median (range) | {ours} |{compared}\n|---|---|{}",
            "---|---|".repeat(others.len())
        );
        self.others = others.iter().map(|&name| name.to_owned()).collect();
    }

    /// `figures` are ours, and then each other column's.
    pub fn row(&mut self, name: &str, figures: &[Spread]) {
        let Some((ours, others)) = figures.split_first() else {
            return;
        };
        let compared = others
            .iter()
            .map(|other| format!(" {other} | {:.2} |", ours.median / other.median));
        println!("| {name} | {ours} |{}", compared.collect::<String>());
        let spread = |it: &Spread| json!({"median": it.median, "least": it.least, "most": it.most});
        let others = self.others.iter().zip(others);
        let others: Vec<_> = others
            .map(|(name, it)| json!({"name": name, "value": spread(it), "ratio": ours.median / it.median}))
            .collect();
        self.rows
            .push(json!({"figure": name, "sweepers": spread(ours), "others": others}));
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(std::fs::write(
            path,
            serde_json::to_vec_pretty(&self.rows)?,
        )?)
    }
}
