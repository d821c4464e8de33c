//! A player's solo games in figures, from one server or from all of this machine's databases.

use std::cmp::Reverse;

use anyhow::{Result, anyhow, bail};
use sweepers_api::pb::GameEnd;
use sweepers_api::{Client, pb};

use super::Figures;
use crate::archive::{Archive, OpenArchive};
use crate::patience::Patience;
use crate::person::Person;
use crate::platform::Platform;
use crate::replay::Replay;
use crate::trouble;

const BEST: usize = 10;
const RECENT: usize = 100;
/// A server counts new games for a second at each call.
const MAX_COUNTING_CALLS: usize = 3_600;
/// Of each database, for an export.
const MAX_GAMES: usize = 2_000_000;

/// It must be closed.
pub struct Statistics(Vec<OpenArchive>);

/// The figures, once every game is in them.
pub(super) async fn counted(
    client: &Client,
    board: Option<pb::Settings>,
) -> Result<pb::GetStatisticsResponse> {
    for _ in 0..MAX_COUNTING_CALLS {
        let figures = Patience::default().call(client, pb::GetStatisticsRequest { board }).await;
        let figures = figures.map_err(trouble::if_older("statistics"))?;
        if !figures.more_to_count {
            return Ok(figures);
        }
    }
    bail!("there are still games to count; ask again")
}

/// One tally for each kind of board, the latest first.
fn merged(mut parts: Vec<pb::Tally>) -> Vec<pb::Tally> {
    parts.sort_by_key(|part| Reverse(part.last_played_at_ms));
    let mut tallies = Vec::<pb::Tally>::new();
    for part in parts {
        let Some(tally) = tallies.iter_mut().find(|tally| tally.board == part.board) else {
            tallies.push(part);
            continue;
        };
        tally.games = tally.games.saturating_add(part.games);
        tally.wins = tally.wins.saturating_add(part.wins);
        tally.forced_losses = tally.forced_losses.saturating_add(part.forced_losses);
        tally.avoidable_losses = tally.avoidable_losses.saturating_add(part.avoidable_losses);
        tally.best_streak = tally.best_streak.max(part.best_streak);
    }
    tallies
}

impl Statistics {
    pub async fn open(person: &Person, archive: Archive) -> Result<Self> {
        let mut statistics = Self(Vec::new());
        for archive in archive.with_spares(person) {
            match archive.open(person).await {
                Ok(open) => statistics.0.push(open),
                Err(error) => {
                    statistics.close().await;
                    return Err(error);
                }
            }
        }
        Ok(statistics)
    }

    pub async fn close(self) {
        for archive in self.0 {
            archive.close().await;
        }
    }

    pub fn client(&self) -> &Client {
        &self.0[0].client
    }

    async fn gather(&self, board: Option<pb::Settings>) -> Result<pb::GetStatisticsResponse> {
        let mut all = pb::GetStatisticsResponse::default();
        for archive in &self.0 {
            let part = counted(&archive.client, board).await?;
            all.tallies.extend(part.tallies);
            all.best.extend(part.best);
            all.recent.extend(part.recent);
            all.recent_wins.extend(part.recent_wins);
        }
        Ok(all)
    }

    pub async fn tallies(&self) -> Result<Vec<pb::Tally>> {
        Ok(merged(self.gather(None).await?.tallies))
    }

    pub async fn figures(&self, mut tally: pb::Tally) -> Result<Figures> {
        let pb::GetStatisticsResponse { mut best, mut recent, mut recent_wins, .. } =
            self.gather(tally.board).await?;
        best.sort_by_key(|game| game.elapsed_ms);
        best.truncate(BEST);
        for games in [&mut recent, &mut recent_wins] {
            games.sort_by_key(|game| Reverse(game.finished_at_ms));
            games.truncate(RECENT);
        }
        // A streak may run from one database into another.
        let wins_in_a_row = recent.iter().take_while(|game| game.end() == GameEnd::Won).count();
        tally.streak =
            if wins_in_a_row < RECENT { wins_in_a_row as u32 } else { tally.streak.max(RECENT as u32) };
        tally.best_streak = tally.best_streak.max(tally.streak);
        Ok(Figures { tally, best, recent, recent_wins })
    }

    /// Every game on one kind of board, oldest first.
    pub async fn games(&self, board: Option<pb::Settings>) -> Result<Vec<pb::Game>> {
        let mut games = Vec::new();
        for archive in &self.0 {
            let first = games.len();
            while games.len() - first < MAX_GAMES {
                let request = pb::ListGamesRequest { board, skip: (games.len() - first) as u32 };
                match Patience::default().call(&archive.client, request).await?.games {
                    page if page.is_empty() => break,
                    page => games.extend(page),
                }
            }
        }
        games.sort_by_key(|game| game.finished_at_ms);
        Ok(games)
    }

    pub async fn replay(&self, platform: &dyn Platform, id: &str) -> Result<Replay> {
        let mut fetched = Err(anyhow!("that game has no replay"));
        for archive in &self.0 {
            if fetched.is_err() {
                fetched = Replay::fetch(platform, &archive.client, id, None).await;
            }
        }
        fetched
    }
}
