//! A player's solo games in figures, from one server or from all of this machine's databases.

use std::cmp::Reverse;

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};
use sweepers_api::pb::GameEnd;
use sweepers_api::{Client, pb};

use crate::archive::{Archive, OpenArchive};
use crate::columns::Column;
use crate::json::Json;
use crate::lists::Entry;
use crate::patience::Patience;
use crate::person::Person;
use crate::platform::Platform;
use crate::replay::Replay;
use crate::{trouble, words};

const BEST: usize = 10;
const RECENT: usize = 100;
const AVERAGES: [usize; 3] = [5, 12, 100];
/// A server counts new games for a second at each call.
const MAX_COUNTING_CALLS: usize = 3_600;
/// Of each database, for an export.
const MAX_GAMES: usize = 2_000_000;

/// It must be closed.
pub struct Statistics(Vec<OpenArchive>);

/// Of one kind of board.
pub struct Figures {
    pub tally: pb::Tally,
    pub best: Vec<pb::Game>,
    /// Newest first, like the wins.
    pub recent: Vec<pb::Game>,
    pub recent_wins: Vec<pb::Game>,
}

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
        let spares = if matches!(archive, Archive::PrivateGames) {
            person.platform.spare_archives()
        } else {
            Vec::new()
        };
        let mut statistics = Self(Vec::new());
        for archive in [archive].into_iter().chain(spares.into_iter().map(Archive::Spare)) {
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

/// In 3BV/s.
pub(super) fn speed(game: &pb::Game) -> f64 {
    f64::from(game.bbbv_solved) / (game.elapsed_ms.max(1) as f64 / 1e3)
}

pub(super) fn ending(game: &pb::Game) -> &'static str {
    match game.end() {
        GameEnd::Won => "won",
        GameEnd::ForcedLoss => "forced loss",
        GameEnd::AvoidableLoss => "avoidable loss",
        _ => "given up",
    }
}

fn share(part: u32, whole: u32) -> String {
    format!("{:.0}%", 100.0 * f64::from(part) / f64::from(whole.max(1)))
}

/// Such as "expert, no-guess".
pub(super) fn kind(tally: &pb::Tally) -> String {
    let rules = tally.board.unwrap_or_default();
    words::each_rule(&rules)[usize::from(rules.occasion == 0)..].join(", ")
}

impl Figures {
    pub const NONE_YET: &str = "No solo game has been finished here yet.";

    pub fn title(&self) -> String {
        kind(&self.tally)
    }

    /// Of the recent wins, oldest first: the seconds, and the 3BV/s.
    pub fn curves(&self) -> [Vec<f64>; 2] {
        let wins = self.recent_wins.iter().rev();
        [wins.clone().map(|game| game.elapsed_ms as f64 / 1e3).collect(), wins.map(speed).collect()]
    }

    /// How many of the last wins, their mean time and their mean 3BV/s, as far as there are so many.
    fn averages(&self) -> impl Iterator<Item = (usize, u64, f64)> {
        AVERAGES.into_iter().filter_map(|count| {
            let wins = self.recent_wins.get(..count)?;
            let mean = |figure: fn(&pb::Game) -> f64| wins.iter().map(figure).sum::<f64>() / count as f64;
            Some((count, mean(|game| game.elapsed_ms as f64).round() as u64, mean(speed)))
        })
    }

    fn wins_lately(&self) -> usize {
        self.recent.iter().filter(|game| game.end() == GameEnd::Won).count()
    }

    /// A sentence a line.
    pub fn describe(&self) -> Vec<String> {
        let pb::Tally { games, wins, forced_losses, avoidable_losses, streak, best_streak, .. } = self.tally;
        let given_up = [wins, forced_losses, avoidable_losses].into_iter().fold(games, u32::saturating_sub);
        let lately = format!("{} of the last {}", self.wins_lately(), self.recent.len());
        let mut lines = vec![
            format!("Won {wins} of {} ({}), and {lately}.", words::count(games, "game"), share(wins, games)),
            format!(
                "Lost {forced_losses} to a forced guess and {avoidable_losses} avoidably; gave up {given_up}."
            ),
            format!("The streak is {streak}, and the longest was {best_streak}."),
        ];
        lines.extend(self.averages().map(|(count, ms, speed)| {
            format!("The last {count} wins average {}, at {speed:.2} 3BV/s.", words::final_time(ms))
        }));
        lines
    }

    pub fn json(&self) -> Value {
        let averages = self
            .averages()
            .map(|(wins, ms, speed)| json!({"wins": wins, "elapsed_ms": ms, "bbbv_per_s": speed}));
        let mut line = self.tally.json();
        (line["wins_in_last_100"], line["averages"], line["best"]) =
            (self.wins_lately().into(), averages.collect(), self.best.json());
        line
    }
}

impl Entry for pb::Tally {
    const COLUMNS: &[Column] =
        &[Column::left(20).gap(2), Column::right(10).gap(2), Column::right(8).gap(2), Column::left(0)];

    fn cells(&self) -> Vec<String> {
        let won = format!("{} won", share(self.wins, self.games));
        vec![kind(self), words::count(self.games, "game"), won, words::ago(self.last_played_at_ms)]
    }
}

impl Entry for pb::Game {
    const COLUMNS: &[Column] = &[
        Column::right(9).gap(2),
        Column::left(3).gap(2),
        Column::right(10).gap(2),
        Column::left(0).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let pace = if self.bbbv == 0 { String::new() } else { format!("{:.2} 3BV/s", speed(self)) };
        let efficiency = self
            .clicks
            .filter(|_| self.bbbv > 0)
            .map(|clicks| format!("efficiency {}", share(self.bbbv_solved, clicks)));
        let when = words::ago(self.finished_at_ms);
        vec![
            words::final_time(self.elapsed_ms),
            ending(self).to_owned(),
            pace,
            efficiency.unwrap_or_default(),
            when,
        ]
    }
}
