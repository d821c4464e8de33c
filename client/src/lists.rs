//! A server's rooms, scores and replays, as rows of text or as JSON.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};
use sweepers_api::{Client, pb, printable};

use crate::line::json::settings;
use crate::words::{self, fit};

const MAX_ROOM_PAGES: usize = 20;
/// What is shown when no table is named.
const OVERVIEW_TABLES: usize = 20;
const OVERVIEW_ENTRIES: u32 = 10;

/// One entry of a list.
pub trait Row {
    fn text(&self) -> String;
    fn json(&self) -> Value;
}

fn members(members: &[pb::Member]) -> String {
    let names: Vec<_> = members.iter().map(|member| format!("{} #{}", member.name, member.tag)).collect();
    printable(&names.join(", "))
}

fn members_json(members: &[pb::Member]) -> Vec<Value> {
    members.iter().map(|it| json!({"name": it.name, "tag": it.tag, "player_id": it.player_id})).collect()
}

impl Row for pb::RoomSummary {
    fn text(&self) -> String {
        let rules = self.settings.unwrap_or_default();
        format!(
            "{:<16} {:>3}/{:<4} {}",
            printable(&self.room),
            self.players,
            rules.max_players,
            words::rules(&rules)
        )
    }

    fn json(&self) -> Value {
        json!({"room": self.room, "players": self.players, "settings": settings(self.settings)})
    }
}

impl Row for pb::HighScore {
    fn text(&self) -> String {
        let (result, when) = (words::result(self.score, self.time_ms), words::ago(self.set_at_ms));
        format!("{:>3}  {result:>14}  {when:<12} {}", self.rank, members(&self.members))
    }

    fn json(&self) -> Value {
        json!({
            "rank": self.rank, "score": self.score, "time_ms": self.time_ms, "set_at_ms": self.set_at_ms,
            "members": members_json(&self.members), "holder": self.holder, "replay_id": self.replay_id,
        })
    }
}

impl Row for pb::ReplaySummary {
    fn text(&self) -> String {
        let rules = self.settings.unwrap_or_default();
        let end = match self.phase() {
            pb::Phase::Cleared => "cleared",
            pb::Phase::Lost => "lost",
            _ => "left",
        };
        let game = fit(&format!("{} {}", words::mode(&rules), words::board(&rules)), 20);
        let (when, time) = (words::ago(self.finished_at_ms), words::clock(self.elapsed_ms));
        format!("{when:<11} {game} {end:<7} {time}  {}", members(&self.members))
    }

    fn json(&self) -> Value {
        json!({
            "id": self.id, "room": self.room, "stage": self.stage, "settings": settings(self.settings),
            "phase": crate::line::json::name(self.phase().as_str_name()), "elapsed_ms": self.elapsed_ms,
            "finished_at_ms": self.finished_at_ms, "members": members_json(&self.members),
        })
    }
}

pub async fn rooms(client: &Client) -> Result<Vec<pb::RoomSummary>> {
    let (mut rooms, mut page_token) = (Vec::new(), String::new());
    for _ in 0..MAX_ROOM_PAGES {
        let page = client.call(pb::ListRoomsRequest { page_size: 0, page_token }).await?;
        rooms.extend(page.rooms);
        page_token = page.next_page_token;
        if page_token.is_empty() {
            break;
        }
    }
    Ok(rooms)
}

pub async fn scores(
    client: &Client,
    table: &str,
    week: bool,
    limit: u32,
) -> Result<pb::ListHighScoresResponse> {
    let period = if week { pb::Period::ThisWeek } else { pb::Period::AllTime }.into();
    Ok(client.call(pb::ListHighScoresRequest { table: table.to_owned(), period, limit }).await?)
}

/// Those of the tagged player, or of the client's room, or else the client's own.
pub async fn replays(client: &Client, player_tag: Option<String>) -> Result<Vec<pb::ReplaySummary>> {
    let room = client.address().room().map(ToString::to_string).unwrap_or_default();
    let player_tag = player_tag.unwrap_or_default().trim_start_matches('#').to_owned();
    Ok(client.call(pb::ListReplaysRequest { room, player_tag, limit: 0 }).await?.replays)
}

/// `label` gives what goes before each row's text.
pub fn print<R: Row>(rows: &[R], json: bool, label: impl Fn(&R) -> String, if_none: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    if rows.is_empty() && !json {
        writeln!(out, "{if_none}")?;
    }
    for row in rows {
        writeln!(
            out,
            "{}",
            if json { crate::line::json::line(&row.json()) } else { printable(&label(row)) + &row.text() }
        )?;
    }
    Ok(())
}

pub async fn print_scores(client: &Client, table: Option<String>, week: bool, json: bool) -> Result<()> {
    let known = scores(client, "", week, 1).await?.tables;
    let (tables, limit) = table.map_or((known.clone(), OVERVIEW_ENTRIES), |table| (vec![table], 0));
    let mut out = io::stdout();
    if tables.is_empty() && !json {
        writeln!(out, "No scores yet.")?;
    }
    for table in tables.iter().take(OVERVIEW_TABLES) {
        let entries = scores(client, table, week, limit).await?.scores;
        if json {
            let entries: Vec<_> = entries.iter().map(Row::json).collect();
            writeln!(out, "{}", crate::line::json::line(&json!({"table": table, "scores": entries})))?;
        } else {
            writeln!(out, "{}, {}", printable(table), if week { "this week" } else { "all time" })?;
            let others = match printable(&known.join(", ")) {
                none if none.is_empty() => "No scores yet, in any table.".to_owned(),
                names => format!("No entries. The tables that have had any: {names}."),
            };
            print(&entries, false, |_| String::new(), &others)?;
        }
    }
    if let Some(rest) = tables.get(OVERVIEW_TABLES..).filter(|rest| !rest.is_empty()) {
        writeln!(io::stderr(), "More tables, for --table: {}", printable(&rest.join(", ")))?;
    }
    Ok(())
}
