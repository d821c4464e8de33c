//! Lists of rooms, scores and replays, as lines.

use anyhow::Result;
use serde_json::json;
use sweepers_api::{Client, printable};

use super::console::Console;
use crate::json::Json;
use crate::lists::{self, Entry};
use crate::{columns, json};

/// What is shown when no table is named.
const OVERVIEW_TABLES: usize = 20;
const OVERVIEW_ENTRIES: u32 = 10;

fn row<E: Entry>(entry: &E) -> String {
    columns::line(E::COLUMNS, &entry.cells())
}

impl Console {
    async fn list<E: Entry>(&mut self, entries: &[E], text: fn(&E) -> String, if_none: &str) -> Result<()> {
        let lines: Vec<_> = match entries {
            _ if self.wants_json() => entries.iter().map(|entry| json::line(&entry.json())).collect(),
            [] => vec![if_none.to_owned()],
            _ => entries.iter().map(text).collect(),
        };
        self.write(lines.into_iter().map(|line| line + "\n").collect::<String>().as_bytes()).await
    }

    pub async fn list_rooms(&mut self, client: &Client) -> Result<()> {
        self.list(&lists::rooms(client).await?, row, "No rooms.").await
    }

    pub async fn list_replays(&mut self, client: &Client, player_tag: Option<String>) -> Result<()> {
        let replays = lists::replays(client, player_tag).await?;
        let none = "No replays. Those of a room with a board or a seed are only for its creator.";
        self.list(&replays, |replay| format!("{}  {}", printable(&replay.id), row(replay)), none).await
    }

    /// One table, or without one the top of each.
    pub async fn list_scores(&mut self, client: &Client, table: Option<String>, week: bool) -> Result<()> {
        let known = lists::scores(client, "", week, 1).await?.tables;
        let if_none = match &known[..] {
            [] => "No scores yet, in any table.".to_owned(),
            _ => format!("No entries. The tables that have had any: {}.", printable(&known.join(", "))),
        };
        let (tables, limit) = table.map_or((known, OVERVIEW_ENTRIES), |table| (vec![table], 0));
        if tables.is_empty() && !self.wants_json() {
            self.print("No scores yet.").await?;
        }
        for table in tables.iter().take(OVERVIEW_TABLES) {
            let entries = lists::scores(client, table, week, limit).await?.scores;
            let heading = format!("{}, {}", printable(table), if week { "this week" } else { "all time" });
            self.say(&heading, || json!({"table": table, "scores": entries.json()})).await?;
            if !self.wants_json() {
                self.list(&entries, row, &if_none).await?;
            }
        }
        if let Some(rest) = tables.get(OVERVIEW_TABLES..).filter(|rest| !rest.is_empty()) {
            self.remark(&format!("More tables, for --table: {}", printable(&rest.join(", ")))).await?;
        }
        Ok(())
    }
}
