//! Fetches the statistics of a player's solo games from an archive.

use anyhow::{Result, bail};
use sweepers_api::{Client, pb};

use super::Figures;
use crate::context::ClientContext;
use crate::records::archive::{Archive, OpenArchive};
use crate::retry::Retry;

/// A server spends up to a second of each call on counting new games, so this allows about an hour.
const MAX_COUNTING_CALLS: usize = 3_600;
/// The most games of one kind of board that are fetched for an export.
const MAX_GAMES: usize = 2_000_000;

/// As many games as a server sends in one page.
const LATEST_GAMES: u32 = 1_000;

/// An archive that is open for reading statistics. Call [`Statistics::close`] when done.
pub struct Statistics(OpenArchive);

/// Fetches statistics, and repeats the call until the server has counted every game.
pub(super) async fn fetch_complete(
    client: &Client,
    board: Option<pb::Settings>,
) -> Result<pb::GetStatisticsResponse> {
    for _ in 0..MAX_COUNTING_CALLS {
        let request = pb::GetStatisticsRequest { board };
        let figures = Retry::default().call(client, request).await?;
        if !figures.more_to_count {
            return Ok(figures);
        }
    }
    bail!("there are still games to count; ask again")
}

impl Statistics {
    pub async fn open(context: &ClientContext, archive: Archive) -> Result<Self> {
        archive.open(context).await.map(Self)
    }

    pub async fn close(self) {
        self.0.close().await;
    }

    pub fn client(&self) -> &Client {
        &self.0.client
    }

    /// The totals for each kind of board, the most recently played first.
    pub async fn tallies(&self) -> Result<Vec<pb::Tally>> {
        Ok(fetch_complete(self.client(), None).await?.tallies)
    }

    /// Fetches the details for the kind of board that `tally` counts.
    pub async fn figures(&self, tally: pb::Tally) -> Result<Figures> {
        let pb::GetStatisticsResponse {
            best,
            best_by_speed,
            best_without_flags,
            recent,
            recent_wins,
            ..
        } = fetch_complete(self.client(), tally.board).await?;
        Ok(Figures {
            tally,
            best,
            best_by_speed,
            best_without_flags,
            recent,
            recent_wins,
        })
    }

    /// Up to `LATEST_GAMES` of the games that `figures` are about, newest first.
    pub async fn latest_games(&self, figures: &Figures) -> Result<Vec<pb::Game>> {
        let pb::Tally { board, games, .. } = figures.tally;
        if figures.recent.len() >= games as usize {
            return Ok(figures.recent.clone());
        }
        let skip = games.saturating_sub(LATEST_GAMES);
        let request = pb::ListGamesRequest { board, skip };
        let page = Retry::default().call(self.client(), request).await?;
        Ok(page.games.into_iter().rev().collect())
    }

    /// Every game on one kind of board, oldest first.
    pub async fn games(&self, board: Option<pb::Settings>) -> Result<Vec<pb::Game>> {
        let mut games = Vec::new();
        while games.len() < MAX_GAMES {
            let request = pb::ListGamesRequest {
                board,
                skip: games.len() as u32,
            };
            let page = Retry::default().call(self.client(), request).await?.games;
            if page.is_empty() {
                break;
            }
            games.extend(page);
        }
        Ok(games)
    }
}
