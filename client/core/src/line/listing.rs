//! Prints the lists of rooms, scores and replays in line mode.

use anyhow::{Result, bail};
use serde_json::json;
use sweepers_api::{Client, pb, printable};

use super::console::Console;
use crate::records::lists::{self, Entry};
use crate::text::columns;
use crate::text::json;
use crate::text::json::Json;

/// How many tables of scores are shown when none is named.
const OVERVIEW_TABLES: usize = 20;
/// How many entries of each of those tables are shown.
const OVERVIEW_ENTRIES: u32 = 10;
/// Asks the server for its default number of entries.
const DEFAULT_LIMIT: u32 = 0;
/// Stops a listing if the server keeps returning further pages.
pub(super) const MAX_PAGES: usize = 10_000;

/// An entry as one line, in the columns of its list.
pub(super) fn row<E: Entry>(entry: &E) -> String {
    columns::line(E::COLUMNS, &entry.cells())
}

/// A replay's row, after the id that plays it back.
pub(super) fn replay_row(replay: &pb::ReplaySummary) -> String {
    format!("{}  {}", printable(&replay.id), row(replay))
}

impl Console {
    /// Prints a line for each entry. An empty list prints `if_none` in text, and nothing in JSON.
    pub(super) async fn list<E: Entry>(
        &mut self,
        entries: &[E],
        text: fn(&E) -> String,
        if_none: &str,
    ) -> Result<()> {
        if entries.is_empty() && !self.wants_json() {
            return self.print(if_none).await;
        }
        let mut output = String::new();
        for entry in entries {
            if self.wants_json() {
                output += &json::line(&entry.json());
            } else {
                output += &text(entry);
            }
            output.push('\n');
        }
        self.write(output.as_bytes()).await
    }

    pub async fn list_rooms(&mut self, client: &Client) -> Result<()> {
        self.list(&lists::rooms(client).await?, row, "No rooms.")
            .await?;
        if self.is_typed() {
            for line in lists::overview(client).await {
                self.remark(&line).await?;
            }
        }
        Ok(())
    }

    /// Prints the latest page of replays, or `all` the pages.
    pub async fn list_replays(
        &mut self,
        client: &Client,
        player_tag: &str,
        all: bool,
    ) -> Result<()> {
        let none = match client.address().room() {
            Some(_) => {
                "No replays. In a room made with --board or --seed, only its creator sees them."
            }
            None => "No replays yet. Every game that is finished is recorded.",
        };
        let mut page_token = String::new();
        let mut has_listed = false;
        for _ in 0..MAX_PAGES {
            let page = lists::replays(client, player_tag, page_token).await?;
            page_token = page.next_page_token;
            if !page.replays.is_empty() || (!has_listed && page_token.is_empty()) {
                self.list(&page.replays, replay_row, none).await?;
                has_listed = true;
            }
            if page_token.is_empty() {
                return Ok(());
            } else if has_listed && !all {
                return self
                    .remark("There are older ones, which --all lists too.")
                    .await;
            }
        }
        bail!("the list goes on after {MAX_PAGES} pages")
    }

    /// Prints one table of scores, or the top of each if none is named.
    pub async fn list_scores(
        &mut self,
        client: &Client,
        table: Option<String>,
        week: bool,
    ) -> Result<()> {
        // Only the names of the tables are wanted from this call.
        let known = lists::scores(client, "", week, 1).await?.tables;
        let if_none = match &known[..] {
            [] => "No scores yet, in any table.".to_owned(),
            _ => format!(
                "No entries. The tables that have had any: {}.",
                printable(&known.join(", "))
            ),
        };
        let (tables, limit) = match table {
            Some(table) => (vec![table], DEFAULT_LIMIT),
            None => (known, OVERVIEW_ENTRIES),
        };
        if tables.is_empty() && !self.wants_json() {
            self.print("No scores yet.").await?;
        }
        for table in tables.iter().take(OVERVIEW_TABLES) {
            let entries = lists::scores(client, table, week, limit).await?.scores;
            let heading = format!(
                "{}, {}",
                printable(table),
                if week { "this week" } else { "all time" }
            );
            self.say(
                &heading,
                || json!({"table": table, "scores": entries.json()}),
            )
            .await?;
            if !self.wants_json() {
                self.list(&entries, row, &if_none).await?;
            }
        }
        if tables.len() > OVERVIEW_TABLES {
            let rest = &tables[OVERVIEW_TABLES..];
            self.remark(&format!(
                "More tables, for --table: {}",
                printable(&rest.join(", "))
            ))
            .await?;
        }
        Ok(())
    }
}
