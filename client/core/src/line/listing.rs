//! Lists of rooms, scores and replays, as lines.

use anyhow::{Result, bail};
use serde_json::json;
use sweepers_api::{Client, pb, printable};

use super::console::Console;
use crate::records::lists::{self, Entry};
use crate::text::columns;
use crate::text::json;
use crate::text::json::Json;

/// What is shown when no table is named.
const OVERVIEW_TABLES: usize = 20;
const OVERVIEW_ENTRIES: u32 = 10;
pub(super) const MAX_PAGES: usize = 10_000;

pub(super) fn row<E: Entry>(entry: &E) -> String {
    columns::line(E::COLUMNS, &entry.cells())
}

pub(super) fn replay_row(replay: &pb::ReplaySummary) -> String {
    format!("{}  {}", printable(&replay.id), row(replay))
}

impl Console {
    pub(super) async fn list<E: Entry>(
        &mut self,
        entries: &[E],
        text: fn(&E) -> String,
        if_none: &str,
    ) -> Result<()> {
        let lines: Vec<_> = match entries {
            _ if self.wants_json() => entries
                .iter()
                .map(|entry| json::line(&entry.json()))
                .collect(),
            [] => vec![if_none.to_owned()],
            _ => entries.iter().map(text).collect(),
        };
        self.write(
            lines
                .into_iter()
                .map(|line| line + "\n")
                .collect::<String>()
                .as_bytes(),
        )
        .await
    }

    pub async fn list_rooms(&mut self, client: &Client) -> Result<()> {
        self.list(&lists::rooms(client).await?, row, "No rooms.")
            .await?;
        for line in if self.is_typed() {
            lists::overview(client).await
        } else {
            Vec::new()
        } {
            self.remark(&line).await?;
        }
        Ok(())
    }

    /// The latest page, or `all` of them.
    pub async fn list_replays(
        &mut self,
        client: &Client,
        player_tag: &str,
        all: bool,
    ) -> Result<()> {
        let none = match client.address().room() {
            Some(_) => {
                "No replays. Those of a room with a board or a seed are only for its creator."
            }
            None => "No replays yet. Each finished stage leaves one.",
        };
        let (mut page_token, mut has_listed) = (String::new(), false);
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

    /// One table, or without one the top of each.
    pub async fn list_scores(
        &mut self,
        client: &Client,
        table: Option<String>,
        week: bool,
    ) -> Result<()> {
        let known = lists::scores(client, "", week, 1).await?.tables;
        let if_none = match &known[..] {
            [] => "No scores yet, in any table.".to_owned(),
            _ => format!(
                "No entries. The tables that have had any: {}.",
                printable(&known.join(", "))
            ),
        };
        let (tables, limit) = table.map_or((known, OVERVIEW_ENTRIES), |table| (vec![table], 0));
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
        if let Some(rest) = tables
            .get(OVERVIEW_TABLES..)
            .filter(|rest| !rest.is_empty())
        {
            self.remark(&format!(
                "More tables, for --table: {}",
                printable(&rest.join(", "))
            ))
            .await?;
        }
        Ok(())
    }
}
