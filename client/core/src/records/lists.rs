//! A server's rooms, scores, ladder and replays, and their rows in a table.

use std::slice;

use anyhow::Result;
use sweepers_api::{Client, pb, printable};

use crate::retry::Retry;
use crate::text::columns::Column;
use crate::text::json::Json;
use crate::text::words;

const MAX_ROOM_PAGES: usize = 20;

/// One entry of a list.
pub trait Entry: Json {
    const COLUMNS: &[Column];

    /// One for each column, and safe to print.
    fn cells(&self) -> Vec<String>;

    /// Those whom it names.
    fn people(&self) -> Vec<pb::Member> {
        Vec::new()
    }

    /// `None` for a kind of entry that has no replays, and empty for one that lacks its own.
    fn replay_id(&self) -> Option<String> {
        None
    }
}

fn members(members: &[pb::Member]) -> String {
    let named = |it: &pb::Member| {
        if it.tag.is_empty() {
            it.name.clone()
        } else {
            format!("{} #{}", it.name, it.tag)
        }
    };
    printable(&Vec::from_iter(members.iter().map(named)).join(", "))
}

impl Entry for pb::RoomSummary {
    const COLUMNS: &[Column] = &[
        Column::left(16),
        Column::right(3).gap(0),
        Column::left(5),
        Column::left(0),
    ];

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
    const COLUMNS: &[Column] = &[
        Column::right(3).gap(2),
        Column::right(14).gap(2),
        Column::left(12),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let result = words::result(self.score, self.time_ms);
        vec![
            self.rank.to_string(),
            result,
            words::ago(self.set_at_ms),
            members(&self.members),
        ]
    }

    fn people(&self) -> Vec<pb::Member> {
        self.members.clone()
    }

    fn replay_id(&self) -> Option<String> {
        Some(self.replay_id.clone())
    }
}

impl Entry for pb::PersonalBest {
    const COLUMNS: &[Column] = &[Column::left(28), Column::right(14).gap(2), Column::left(0)];

    fn cells(&self) -> Vec<String> {
        let best = self.score.clone().unwrap_or_default();
        vec![
            printable(&self.table),
            words::result(best.score, best.time_ms),
            words::ago(best.set_at_ms),
        ]
    }

    fn replay_id(&self) -> Option<String> {
        self.score.as_ref()?.replay_id()
    }
}

impl Entry for pb::Profile {
    const COLUMNS: &[Column] = &[
        Column::right(3).gap(2),
        Column::right(4).gap(2),
        Column::right(16).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let won = format!("won {} of {}", self.rated_wins, self.rated_games);
        vec![
            self.rank.to_string(),
            format!("{:.0}", self.rating),
            won,
            members(&self.people()),
        ]
    }

    fn people(&self) -> Vec<pb::Member> {
        vec![pb::Member {
            name: self.name.clone(),
            tag: self.tag.clone(),
            player_id: 0,
            full_id: self.full_id.clone(),
        }]
    }
}

impl Entry for pb::ReplaySummary {
    const COLUMNS: &[Column] = &[
        Column::left(11),
        Column::left(20),
        Column::left(10),
        Column::left(0).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let rules = self.settings.unwrap_or_default();
        let end = match self.phase() {
            _ if rules.occasion() == pb::Occasion::RatedRace => "called off",
            pb::Phase::Cleared => "cleared",
            pb::Phase::Lost => "lost",
            _ => "left",
        };
        let game = if rules.occasion == 0 {
            format!("{} {}", words::mode(&rules), words::board(&rules))
        } else {
            words::mode(&rules).to_owned()
        };
        let (when, time) = (
            words::ago(self.finished_at_ms),
            words::clock(self.elapsed_ms),
        );
        let change = self.results.first().and_then(|winner| winner.rating_change);
        let (end, people) = match &self.people()[..] {
            [winner, loser] if change.is_some() => (
                "decided",
                [winner, loser]
                    .map(|it| members(slice::from_ref(it)))
                    .join(" beat "),
            ),
            people => (end, members(people)),
        };
        vec![when, game, end.to_owned(), time, people]
    }

    fn people(&self) -> Vec<pb::Member> {
        // A rated race is both racers', with or without a move.
        if self.settings.unwrap_or_default().occasion() != pb::Occasion::RatedRace {
            return self.members.clone();
        }
        let member = |it: &pb::PlayerResult| pb::Member {
            name: it.name.clone(),
            tag: it.tag.clone(),
            player_id: it.player_id,
            full_id: it.full_id.clone(),
        };
        self.results.iter().map(member).collect()
    }

    fn replay_id(&self) -> Option<String> {
        Some(self.id.clone())
    }
}

pub async fn rooms(client: &Client) -> Result<Vec<pb::RoomSummary>> {
    let (mut rooms, mut page_token) = (Vec::new(), String::new());
    for _ in 0..MAX_ROOM_PAGES {
        let page = client
            .call(pb::ListRoomsRequest {
                page_size: 0,
                page_token,
            })
            .await?;
        rooms.extend(page.rooms);
        page_token = page.next_page_token;
        if page_token.is_empty() {
            break;
        }
    }
    Ok(rooms)
}

pub async fn ladder(client: &Client, page_token: String) -> Result<pb::ListLadderResponse> {
    Ok(client
        .call(pb::ListLadderRequest {
            page_size: 0,
            page_token,
        })
        .await?)
}

/// Such as "3 online, 1 searching.", and any announcement. A server that is too old says nothing.
pub async fn overview(client: &Client) -> Vec<String> {
    let Ok(overview) = client.call(pb::GetOverviewRequest {}).await else {
        return Vec::new();
    };
    let people = match (overview.online, overview.searching) {
        (0, _) => "Nobody is in a game right now.".to_owned(),
        (online, 0) => format!("{online} online."),
        (online, searching) => format!("{online} online, {searching} searching for a quick match."),
    };
    [people]
        .into_iter()
        .chain(overview.announcement.as_ref().map(words::announcement))
        .collect()
}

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
    }
    .into();
    Ok(client
        .call(pb::ListHighScoresRequest {
            table: table.to_owned(),
            period,
            limit,
        })
        .await?)
}

/// A page of those of the tagged player, or of the client's room, or else of the client's own.
pub async fn replays(
    client: &Client,
    player_tag: &str,
    page_token: String,
) -> Result<pb::ListReplaysResponse> {
    let room = client
        .address()
        .room()
        .filter(|_| player_tag.is_empty())
        .map(ToString::to_string)
        .unwrap_or_default();
    let player_tag = player_tag.trim_start_matches('#').to_owned();
    let request = pb::ListReplaysRequest {
        room,
        player_tag,
        limit: 0,
        page_token,
    };
    Ok(Retry::default().call(client, request).await?)
}
