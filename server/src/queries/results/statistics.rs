//! A player's solo games, and their tally for each kind of board.
//!
//! A replay is stored with the mark `to_count`, and is counted when its player next asks for their
//! statistics. Everything that is shown is read from an index, so the cost does not grow with the
//! number of games.

use std::collections::HashMap;

use prost::Message;
use sweepers_api::pb::{self, GameEnd};
use sweepers_game::Identity;

use super::replays::Replay;
pub(crate) use super::replays::counts_in_statistics;
use crate::db::sql::{Row, Statement, sql};
use crate::db::{Db, DbError, Result};
use crate::queries::Keys;

const MAX_TALLIES_SHOWN: u32 = 100;
const MAX_BEST_SHOWN: u32 = 10;
const MAX_RECENT_SHOWN: u32 = 100;
const GAMES_PER_PAGE: u32 = 1_000;
/// How many replays are counted in one transaction.
const COUNTING_BATCH: u32 = 64;

/// Reduces a room's settings to those that tell one kind of board from another.
fn board_settings(rules: pb::Settings) -> pb::Settings {
    pb::Settings {
        mode: pb::Mode::Coop.into(),
        max_players: 1,
        lives: rules.lives.max(1),
        width: rules.width,
        height: rules.height,
        mines: rules.mines,
        no_guess: rules.no_guess,
        hard: rules.hard,
        no_flood: rules.no_flood,
        no_chord: rules.no_chord,
        starting_area: rules.starting_area,
        occasion: rules.occasion,
        ..Default::default()
    }
}

/// The text that identifies a kind of board in the column `kind`.
fn board_kind(rules: pb::Settings) -> String {
    hex::encode(board_settings(rules).encode_to_vec())
}

fn add_to_tally(tally: &mut pb::Tally, game: &pb::Game) {
    let won = game.end() == GameEnd::Won;
    tally.games += 1;
    tally.wins += u32::from(won);
    tally.forced_losses += u32::from(game.end() == GameEnd::ForcedLoss);
    tally.avoidable_losses += u32::from(game.end() == GameEnd::AvoidableLoss);
    tally.streak = if won { tally.streak + 1 } else { 0 };
    tally.best_streak = tally.best_streak.max(tally.streak);
    tally.last_played_at_ms = game.finished_at_ms;
}

/// The columns by which a game is found among the bests.
#[derive(Default)]
struct BestColumns {
    time: Option<u64>,
    /// In millionths of 3BV/s.
    speed: Option<u64>,
    /// 1 if no flag was set.
    flagless: u32,
}

impl BestColumns {
    /// They are empty for a game that cannot be a best.
    fn of(game: &pb::Game) -> Self {
        if game.end() != GameEnd::Won || game.unranked {
            return Self::default();
        }
        Self {
            time: Some(game.elapsed_ms),
            speed: (u64::from(game.bbbv) * 1_000_000_000).checked_div(game.elapsed_ms),
            flagless: u32::from(game.used_flags == Some(false)),
        }
    }
}

/// Stores a player's game number `number` on a kind of board.
fn insert_game(player: &str, kind: &str, number: u32, game: &pb::Game) -> Statement {
    let insert = "INSERT INTO games (player, kind, number, game, ranked_win, time, speed, flagless)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
    let best = BestColumns::of(game);
    let ranked_win = u32::from(best.time.is_some());
    let game = game.encode_to_vec();
    sql!(
        insert,
        player,
        kind,
        number,
        game,
        ranked_win,
        best.time,
        best.speed,
        best.flagless
    )
}

fn messages<T: Message + Default>(rows: &[Row], column: &str) -> Result<Vec<T>> {
    rows.iter().map(|row| row.message(column)).collect()
}

/// Games on one kind of board that were counted before database format 5, and their tally.
pub(crate) struct OldGames {
    kind: String,
    stored_tally: Vec<u8>,
    /// Each game with its number.
    pub games: Vec<(u32, pb::Game)>,
}

/// The queries that [`Store::statistics`](crate::queries::Store::statistics) returns.
#[derive(Clone, Copy)]
pub(crate) struct StatisticsQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl StatisticsQueries<'_> {
    /// The oldest of a player's replays that are still to be counted.
    pub async fn uncounted(self, who: Identity) -> Result<Vec<Replay>> {
        let query = "SELECT summary, room, first_version, last_version, player_id FROM (
            SELECT replay, player_id, finished_at FROM replay_players
            WHERE player = $1 AND to_count = 1 ORDER BY finished_at LIMIT $2
        ) AS own JOIN replays ON id = replay ORDER BY own.finished_at, stage";
        let query = sql!(query, &self.keys.full_id(who), COUNTING_BATCH);
        let rows = self.db.list(query).await?;
        rows.iter().map(Replay::read).collect()
    }

    /// Marks replays as counted, and adds to the tallies those that come with a game.
    ///
    /// Two concurrent calls cannot count a game twice. The tallies are read before the marks, so the
    /// slower call either sees that the mark is gone, or has the old tally. It then gives the game a
    /// number that is taken, and fails on the primary key.
    pub async fn count_games(
        self,
        who: Identity,
        replays: &[(pb::ReplaySummary, Option<pb::Game>)],
    ) -> Result<()> {
        let player = &self.keys.full_id(who);
        let find_tally = "SELECT tally FROM tallies WHERE player = $1 AND kind = $2";
        // Adding 0 stops the planner from choosing the index of all uncounted replays.
        let find_mark =
            "SELECT 1 FROM replay_players WHERE replay = $1 AND player = $2 AND to_count + 0 = 1";
        let mut queries = Vec::new();
        for (replay, _) in replays {
            let kind = board_kind(replay.settings.unwrap_or_default());
            queries.push(sql!(find_tally, player, &kind));
        }
        for (replay, _) in replays {
            queries.push(sql!(find_mark, &replay.id, player));
        }
        let results = self.db.list_many(queries).await?;
        let (stored_tallies, marks) = results.split_at(replays.len());

        let unmark = "UPDATE replay_players SET to_count = 0 WHERE replay = $1 AND player = $2";
        let mut tallies = HashMap::new();
        let mut statements = Vec::new();
        for (index, (replay, game)) in replays.iter().enumerate() {
            statements.push(sql!(unmark, &replay.id, player));
            let Some(game) = game else { continue };
            let is_already_counted = marks[index].is_empty();
            if is_already_counted {
                continue;
            }
            let rules = replay.settings.unwrap_or_default();
            let kind = board_kind(rules);
            let stored = match stored_tallies[index].first() {
                Some(row) => row.message("tally")?,
                None => pb::Tally {
                    board: Some(board_settings(rules)),
                    ..Default::default()
                },
            };
            let tally = tallies.entry(kind.clone()).or_insert(stored);
            add_to_tally(tally, game);
            statements.push(insert_game(player, &kind, tally.games, game));
        }
        let upsert = "INSERT INTO tallies (player, kind, played_at, tally) VALUES ($1, $2, $3, $4)
            ON CONFLICT (player, kind) DO UPDATE SET played_at = $3, tally = $4";
        for (kind, tally) in &tallies {
            let played_at = tally.last_played_at_ms;
            statements.push(sql!(upsert, player, kind, played_at, tally.encode_to_vec()));
        }
        self.db.write_background(statements).await?;
        Ok(())
    }

    /// Some of a player's games that are to be judged again, if there are any.
    pub async fn old_games(self, who: Identity) -> Result<Option<OldGames>> {
        let query = "SELECT kind, number, game, tally FROM (
            SELECT player, kind, number FROM games
            WHERE player = $1 AND to_judge = 1 ORDER BY kind, number LIMIT $2
        ) AS unjudged JOIN games USING (player, kind, number) JOIN tallies USING (player, kind)
        ORDER BY kind, number";
        let query = sql!(query, &self.keys.full_id(who), COUNTING_BATCH);
        let rows = self.db.list(query).await?;
        let Some(first) = rows.first() else {
            return Ok(None);
        };
        let mut old = OldGames {
            kind: first.string("kind")?,
            stored_tally: first.blob("tally")?.to_vec(),
            games: Vec::new(),
        };
        for row in &rows {
            if row.string("kind")? == old.kind {
                old.games.push((row.int("number")?, row.message("game")?));
            }
        }
        Ok(Some(old))
    }

    /// Stores games that have been judged again, of which `now_forced` were avoidable losses before.
    ///
    /// It changes nothing if the tally has changed since they were read. So a slower call on another
    /// node can neither move a loss twice, nor undo what has been counted since.
    pub async fn replace_old_games(
        self,
        who: Identity,
        old: &OldGames,
        now_forced: u32,
    ) -> Result<()> {
        let player = &self.keys.full_id(who);
        let OldGames {
            kind, stored_tally, ..
        } = old;
        let mut tally = pb::Tally::decode(&stored_tally[..])
            .map_err(|error| DbError::Damaged(error.to_string()))?;
        tally.avoidable_losses = tally.avoidable_losses.saturating_sub(now_forced);
        tally.forced_losses += now_forced;

        let update_game = "UPDATE games SET to_judge = 0, game = $5, speed = $6, flagless = $7
            WHERE player = $1 AND kind = $2 AND number = $4
            AND EXISTS (SELECT 1 FROM tallies WHERE player = $1 AND kind = $2 AND tally = $3)";
        let update_tally =
            "UPDATE tallies SET tally = $4 WHERE player = $1 AND kind = $2 AND tally = $3";
        let mut statements = Vec::new();
        for (number, game) in &old.games {
            let best = BestColumns::of(game);
            let game = game.encode_to_vec();
            statements.push(sql!(
                update_game,
                player,
                kind,
                stored_tally.clone(),
                *number,
                game,
                best.speed,
                best.flagless
            ));
        }
        let tally = tally.encode_to_vec();
        statements.push(sql!(
            update_tally,
            player,
            kind,
            stored_tally.clone(),
            tally
        ));
        self.db.write_background(statements).await?;
        Ok(())
    }

    /// A player's tallies. With `rules`, also their best and latest games on that kind of board.
    pub async fn statistics(
        self,
        who: Identity,
        rules: Option<pb::Settings>,
    ) -> Result<pb::GetStatisticsResponse> {
        let player = &self.keys.full_id(who);
        let kind = &rules.map(board_kind).unwrap_or_default();
        let tallies =
            "SELECT tally FROM tallies WHERE player = $1 ORDER BY played_at DESC LIMIT $2";
        let games = |clauses: &str, limit: u32| {
            let query = format!(
                "SELECT game FROM games WHERE player = $1 AND kind = $2 {clauses} LIMIT $3"
            );
            sql!(query, player, kind, limit)
        };
        // The inner query reads only an index. Otherwise SQLite would scan all of the games.
        let recent_wins = "SELECT game FROM (
            SELECT player, kind, number FROM games
            WHERE player = $1 AND kind = $2 AND ranked_win = 1 ORDER BY number DESC LIMIT $3
        ) AS wins JOIN games USING (player, kind, number) ORDER BY number DESC";
        let queries = [
            sql!(tallies, player, MAX_TALLIES_SHOWN),
            games("AND time IS NOT NULL ORDER BY time, number", MAX_BEST_SHOWN),
            games("ORDER BY number DESC", MAX_RECENT_SHOWN),
            sql!(recent_wins, player, kind, MAX_RECENT_SHOWN),
            games(
                "AND speed IS NOT NULL ORDER BY speed DESC, number",
                MAX_BEST_SHOWN,
            ),
            games("AND flagless = 1 ORDER BY time, number", MAX_BEST_SHOWN),
        ];
        let [tallies, best, recent, recent_wins, by_speed, without_flags] =
            self.db.list_array(queries).await?;
        Ok(pb::GetStatisticsResponse {
            tallies: messages(&tallies, "tally")?,
            best: messages(&best, "game")?,
            recent: messages(&recent, "game")?,
            recent_wins: messages(&recent_wins, "game")?,
            best_by_speed: messages(&by_speed, "game")?,
            best_without_flags: messages(&without_flags, "game")?,
            more_to_count: false,
        })
    }

    /// A page of a player's games on one kind of board, oldest first, after the first `skip`.
    pub async fn games(
        self,
        who: Identity,
        rules: pb::Settings,
        skip: u32,
    ) -> Result<Vec<pb::Game>> {
        let player = &self.keys.full_id(who);
        let query = "SELECT game FROM games WHERE player = $1 AND kind = $2 AND number > $3 ORDER BY number LIMIT $4";
        let query = sql!(query, player, &board_kind(rules), skip, GAMES_PER_PAGE);
        messages(&self.db.list(query).await?, "game")
    }
}
