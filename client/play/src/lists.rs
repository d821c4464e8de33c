//! A server's rooms, scores and replays, and their rows in a table.

use anyhow::Result;
use sweepers_api::{Client, pb, printable};

use crate::columns::Column;
use crate::json::Json;
use crate::patience::Patience;
use crate::words;

const MAX_ROOM_PAGES: usize = 20;

/// One entry of a list.
pub trait Entry: Json {
    const COLUMNS: &[Column];

    /// One for each column, and safe to print.
    fn cells(&self) -> Vec<String>;
}

fn members(members: &[pb::Member]) -> String {
    let names: Vec<_> = members.iter().map(|member| format!("{} #{}", member.name, member.tag)).collect();
    printable(&names.join(", "))
}

impl Entry for pb::RoomSummary {
    const COLUMNS: &[Column] = &[Column::left(16), Column::right(3).gap(0), Column::left(5), Column::left(0)];

    fn cells(&self) -> Vec<String> {
        let rules = self.settings.unwrap_or_default();
        vec![
            printable(&self.room),
            self.players.to_string(),
            format!("/{}", rules.max_players),
            words::rules(&rules),
        ]
    }
}

impl Entry for pb::HighScore {
    const COLUMNS: &[Column] =
        &[Column::right(3).gap(2), Column::right(14).gap(2), Column::left(12), Column::left(0)];

    fn cells(&self) -> Vec<String> {
        let result = words::result(self.score, self.time_ms);
        vec![self.rank.to_string(), result, words::ago(self.set_at_ms), members(&self.members)]
    }
}

impl Entry for pb::ReplaySummary {
    const COLUMNS: &[Column] = &[
        Column::left(11),
        Column::left(20).fixed(),
        Column::left(7),
        Column::left(0).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let rules = self.settings.unwrap_or_default();
        let end = match self.phase() {
            pb::Phase::Cleared => "cleared",
            pb::Phase::Lost => "lost",
            _ => "left",
        };
        let game = format!("{} {}", words::mode(&rules), words::board(&rules));
        let (when, time) = (words::ago(self.finished_at_ms), words::clock(self.elapsed_ms));
        vec![when, game, end.to_owned(), time, members(&self.members)]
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

/// A page of those of the tagged player, or of the client's room, or else of the client's own.
pub async fn replays(
    client: &Client,
    player_tag: &str,
    page_token: String,
) -> Result<pb::ListReplaysResponse> {
    let room = client.address().room().map(ToString::to_string).unwrap_or_default();
    let player_tag = player_tag.trim_start_matches('#').to_owned();
    let request = pb::ListReplaysRequest { room, player_tag, limit: 0, page_token };
    Ok(Patience::default().call(client, request).await?)
}
