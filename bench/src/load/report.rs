//! Prints Markdown tables that compare our figures with others from the same run, and saves them as
//! JSON.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::stats::Summary;

#[derive(Default)]
pub struct Report {
    /// Every row that has been printed so far, for [`Report::save`].
    rows: Vec<Value>,
    /// The names of the columns that ours is compared with in the current table.
    other_names: Vec<String>,
}

impl Report {
    /// Starts a table with our column, and then each other column followed by our ratio to it.
    pub fn table(&mut self, our_name: &str, other_names: &[&str]) {
        let mut header = format!("| Median (range) | {our_name} |");
        let mut rule = "|---|---|".to_owned();
        for name in other_names {
            header += &format!(" {name} | Ratio |");
            rule += "---|---|";
        }
        println!("\n{header}\n{rule}");
        self.other_names = other_names.iter().map(|&name| name.to_owned()).collect();
    }

    /// Prints a row. The first of `columns` is ours, and the rest follow the table's order.
    pub fn row(&mut self, name: &str, columns: &[Summary]) {
        let Some((ours, others)) = columns.split_first() else {
            return;
        };
        let mut line = format!("| {name} | {ours} |");
        let mut others_json = Vec::new();
        for (other_name, other) in self.other_names.iter().zip(others) {
            let ratio = ours.median / other.median;
            line += &format!(" {other} | {ratio:.2} |");
            others_json.push(json!({"name": other_name, "value": to_json(other), "ratio": ratio}));
        }
        println!("{line}");
        self.rows
            .push(json!({"figure": name, "sweepers": to_json(ours), "others": others_json}));
    }

    /// Prints a row that summarises one figure over the runs of each column.
    pub fn row_of<T>(&mut self, name: &str, columns: &[Vec<T>], figure: impl Fn(&T) -> f64) {
        let summaries: Vec<_> = columns
            .iter()
            .map(|runs| Summary::of(runs, &figure))
            .collect();
        self.row(name, &summaries);
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_vec_pretty(&self.rows)?;
        Ok(std::fs::write(path, json)?)
    }
}

fn to_json(summary: &Summary) -> Value {
    json!({"median": summary.median, "least": summary.min, "most": summary.max})
}
