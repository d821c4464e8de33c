//! A player's solo games, and their tally for each kind of board. All that is read for a screen comes
//! from an index, so it costs the same after any number of games.

use std::collections::HashMap;

use prost::Message;
use sweepers_api::pb::{self, GameEnd};
use sweepers_game::{Identity, Mode};

use super::{Replay, StatisticsQueries};
use crate::db::Result;
use crate::db::engine::Job;
use crate::db::sql::{Rows, sql};

const KINDS_SHOWN: u32 = 100;
const BEST_SHOWN: u32 = 10;
const RECENT_SHOWN: u32 = 100;
const PAGE: u32 = 1_000;
const COUNTED_AT_ONCE: u32 = 64;

/// Whether it is a game for somebody's statistics.
pub(crate) fn counts_in_statistics(replay: &pb::ReplaySummary) -> bool {
    let rules = replay.settings.unwrap_or_default();
    rules.mode().known().is_some_and(Mode::is_cooperative)
        && !rules.prepared
        && replay.members.len() == 1
}

/// The rules that tell one kind of board from another.
fn board(rules: pb::Settings) -> pb::Settings {
    let pb::Settings {
        width,
        height,
        mines,
        no_guess,
        hard,
        no_flood,
        no_chord,
        starting_area,
        occasion,
        ..
    } = rules;
    let (mode, lives, max_players) = (pb::Mode::Coop.into(), rules.lives.max(1), 1);
    pb::Settings {
        mode,
        max_players,
        width,
        height,
        mines,
        lives,
        no_guess,
        hard,
        no_flood,
        no_chord,
        starting_area,
        occasion,
        ..Default::default()
    }
}

fn kind(rules: pb::Settings) -> String {
    hex::encode(board(rules).encode_to_vec())
}

fn add(tally: &mut pb::Tally, game: &pb::Game) {
    tally.games += 1;
    tally.wins += u32::from(game.end() == GameEnd::Won);
    tally.forced_losses += u32::from(game.end() == GameEnd::ForcedLoss);
    tally.avoidable_losses += u32::from(game.end() == GameEnd::AvoidableLoss);
    tally.streak = if game.end() == GameEnd::Won {
        tally.streak + 1
    } else {
        0
    };
    (tally.best_streak, tally.last_played_at_ms) =
        (tally.best_streak.max(tally.streak), game.finished_at_ms);
}

fn messages<T: Message + Default>(rows: &Rows) -> Result<Vec<T>> {
    rows.iter().map(|row| row.message(0)).collect()
}

impl StatisticsQueries<'_> {
    /// The oldest of somebody's replays that are still to be counted.
    pub async fn uncounted(self, who: Identity) -> Result<Vec<Replay>> {
        let oldest = "SELECT summary, room, first_version, last_version, player_id FROM (
            SELECT replay, player_id, finished_at FROM replay_players WHERE player = $1 AND to_count = 1 ORDER BY finished_at LIMIT $2
        ) AS own JOIN replays ON id = replay ORDER BY own.finished_at, stage";
        self.db
            .list(sql!(oldest, &self.keys.of([who]), COUNTED_AT_ONCE))
            .await?
            .iter()
            .map(Replay::read)
            .collect()
    }

    /// Counts replays, each of which is a game or else of no interest. Of two calls that meet, one fails or
    /// finds its work done: a game's number is its key, and the tallies are read before the marks.
    pub async fn count_games(
        self,
        who: Identity,
        counted: &[(pb::ReplaySummary, Option<pb::Game>)],
    ) -> Result<()> {
        let (player, mut tallies, mut statements) =
            (&self.keys.of([who]), HashMap::new(), Vec::new());
        let rules = |replay: &pb::ReplaySummary| replay.settings.unwrap_or_default();
        let tally = counted.iter().map(|(replay, _)| {
            sql!(
                "SELECT tally FROM tallies WHERE player = $1 AND kind = $2",
                player,
                &kind(rules(replay))
            )
        });
        let mark = counted.iter().map(|(replay, _)| {
            sql!(
                "SELECT 1 FROM replay_players WHERE replay = $1 AND player = $2 AND to_count + 0 = 1",
                &replay.id,
                player
            )
        });
        let found = self
            .db
            .lists
            .offer(Job::new(Vec::from_iter(tally.chain(mark))))
            .await?;

        for ((replay, game), (stored, mark)) in counted
            .iter()
            .zip(found.iter().zip(&found[counted.len()..]))
        {
            statements.push(sql!(
                "UPDATE replay_players SET to_count = 0 WHERE replay = $1 AND player = $2",
                &replay.id,
                player
            ));
            let Some(game) = game.as_ref().filter(|_| !mark.is_empty()) else {
                continue;
            };
            let (kind, first) = (
                kind(rules(replay)),
                pb::Tally {
                    board: Some(board(rules(replay))),
                    ..Default::default()
                },
            );
            let tally = tallies
                .entry(kind.clone())
                .or_insert(messages(stored)?.pop().unwrap_or(first));
            add(tally, game);
            let (won, insert) = (
                game.end() == GameEnd::Won,
                "INSERT INTO games (player, kind, number, won, time, game) VALUES ($1, $2, $3, $4, $5, $6)",
            );
            statements.push(sql!(
                insert,
                player,
                &kind,
                tally.games,
                won,
                (won && !game.unranked).then_some(game.elapsed_ms),
                game.encode_to_vec()
            ));
        }
        let keep = "INSERT INTO tallies (player, kind, played_at, tally) VALUES ($1, $2, $3, $4)
            ON CONFLICT (player, kind) DO UPDATE SET played_at = $3, tally = $4";
        statements.extend(
            tallies.iter().map(|(kind, it)| {
                sql!(keep, player, kind, it.last_played_at_ms, it.encode_to_vec())
            }),
        );
        self.db.tidy(statements).await.map(drop)
    }

    pub async fn statistics(
        self,
        who: Identity,
        rules: Option<pb::Settings>,
    ) -> Result<pb::GetStatisticsResponse> {
        let (player, kind) = (&self.keys.of([who]), &rules.map(kind).unwrap_or_default());
        let games = |rest: &str, limit: u32| {
            sql!(
                format!("SELECT game FROM games WHERE player = $1 AND kind = $2 {rest} LIMIT $3"),
                player,
                kind,
                limit
            )
        };
        let job = Job::new([
            sql!(
                "SELECT tally FROM tallies WHERE player = $1 ORDER BY played_at DESC LIMIT $2",
                player,
                KINDS_SHOWN
            ),
            games("AND time IS NOT NULL ORDER BY time, number", BEST_SHOWN),
            games("ORDER BY number DESC", RECENT_SHOWN),
            games("AND won = 1 ORDER BY number DESC", RECENT_SHOWN),
        ]);
        let found = self.db.lists.offer(job).await?;
        let (best, recent, recent_wins) = (
            messages(&found[1])?,
            messages(&found[2])?,
            messages(&found[3])?,
        );
        Ok(pb::GetStatisticsResponse {
            tallies: messages(&found[0])?,
            best,
            recent,
            recent_wins,
            more_to_count: false,
        })
    }

    pub async fn games(
        self,
        who: Identity,
        rules: pb::Settings,
        skip: u32,
    ) -> Result<Vec<pb::Game>> {
        let page = "SELECT game FROM games WHERE player = $1 AND kind = $2 AND number > $3 ORDER BY number LIMIT $4";
        messages(
            &self
                .db
                .list(sql!(page, &self.keys.of([who]), &kind(rules), skip, PAGE))
                .await?,
        )
    }
}
