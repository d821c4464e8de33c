//! Fetches a server's lists: rooms, high scores, the ladder and replays.
//!
//! In these requests, a page size or a limit of zero selects the server's default.

use anyhow::Result;
use sweepers_api::{Client, pb};

pub use super::rows::Entry;
use crate::retry::Retry;
use crate::text::words;

const MAX_ROOM_PAGES: usize = 20;

/// Fetches the server's listed rooms, up to `MAX_ROOM_PAGES` pages of them.
pub async fn rooms(client: &Client) -> Result<Vec<pb::RoomSummary>> {
    let mut rooms = Vec::new();
    let mut page_token = String::new();
    for _ in 0..MAX_ROOM_PAGES {
        let request = pb::ListRoomsRequest {
            page_size: 0,
            page_token,
        };
        let page = client.call(request).await?;
        rooms.extend(page.rooms);
        page_token = page.next_page_token;
        if page_token.is_empty() {
            break;
        }
    }
    Ok(rooms)
}

/// Fetches one page of the ladder. The first page's token is empty.
pub async fn ladder(client: &Client, page_token: String) -> Result<pb::ListLadderResponse> {
    let request = pb::ListLadderRequest {
        page_size: 0,
        page_token,
    };
    Ok(client.call(request).await?)
}

/// Lines that say how many players are online, and give any announcement. There are none if the
/// call fails.
pub async fn overview(client: &Client) -> Vec<String> {
    let Ok(overview) = client.call(pb::GetOverviewRequest {}).await else {
        return Vec::new();
    };
    let people = match (overview.online, overview.searching) {
        (0, _) => "Nobody is in a game right now.".to_owned(),
        (online, 0) => format!("{online} online."),
        (online, searching) => format!("{online} online, {searching} searching for a quick match."),
    };
    let mut lines = vec![people];
    if let Some(announcement) = &overview.announcement {
        lines.push(words::announcement(announcement));
    }
    lines
}

/// Fetches a table of high scores, for this week or for all time.
pub async fn scores(
    client: &Client,
    table: &str,
    week: bool,
    limit: u32,
) -> Result<pb::ListHighScoresResponse> {
    let period = if week {
        pb::Period::ThisWeek
    } else {
        pb::Period::AllTime
    };
    let request = pb::ListHighScoresRequest {
        table: table.to_owned(),
        period: period.into(),
        limit,
    };
    Ok(client.call(request).await?)
}

/// Fetches one page of replays. They are those of the player with `player_tag`. If that is empty,
/// they are those of the client's room, and without a room they are the player's own.
pub async fn replays(
    client: &Client,
    player_tag: &str,
    page_token: String,
) -> Result<pb::ListReplaysResponse> {
    let room = match client.address().room() {
        Some(room) if player_tag.is_empty() => room.to_string(),
        _ => String::new(),
    };
    let player_tag = player_tag.trim_start_matches('#').to_owned();
    let request = pb::ListReplaysRequest {
        room,
        player_tag,
        limit: 0,
        page_token,
    };
    Ok(Retry::default().call(client, request).await?)
}
