//! A digger's row, and their entries in the world's high-score table.

use prost::Message;
use serde::{Deserialize, Serialize};
use sweepers_api::pb;
use sweepers_game::world::{DiggerId, WorldCell};
use sweepers_game::{Identity, PlayerName};

use super::WorldQueries;
use crate::db::sql::{Row, Statement, encode, sql};
use crate::db::{DbError, Result};
use crate::queries::players::{IfKnown, upsert_player};
use crate::queries::results::scores::{ALL_TIME, week};

/// Ids are drawn from the range that a JavaScript number holds exactly.
const DIGGER_IDS: std::ops::Range<DiggerId> = 1..1 << 53;

/// Somebody who has entered the world.
#[derive(Clone)]
pub(crate) struct Digger {
    pub key: String,
    pub id: DiggerId,
    pub name: String,
    pub is_bot: bool,
    pub state: DiggerState,
}

/// The part of a digger that only the world's actor writes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct DiggerState {
    pub score: u64,
    /// The number of the week in which they last scored, and their points in that week.
    weekly: (u64, u64),
    /// The cell of their latest move that changed something. `dug_at` is the time of that move.
    #[serde(rename = "spot")]
    pub cell: WorldCell,
    pub dug_at: u64,
    pub frozen_until: u64,
    /// Their latest `request_id` and its outcomes, so that a retry gets the same answer.
    pub receipt: Option<(String, Vec<i32>)>,
}

impl DiggerState {
    /// Applies `change` to the total score, and to the score of the week that contains `now`.
    pub fn update_score(&mut self, now: u64, change: impl Fn(u64) -> u64) {
        let this_week = week(now);
        let (scored_week, points) = self.weekly;
        let points_this_week = if scored_week == this_week { points } else { 0 };
        self.score = change(self.score);
        self.weekly = (this_week, change(points_this_week));
    }
}

impl Digger {
    pub fn message(&self) -> pb::Digger {
        let DiggerState {
            cell: WorldCell { x, y },
            dug_at,
            ..
        } = self.state;
        pb::Digger {
            id: self.id,
            name: self.name.clone(),
            bot: self.is_bot,
            x,
            y,
            dug_at_ms: dug_at,
        }
    }

    /// Stores their state. The statement returns no row if they have been erased.
    pub(super) fn update(&self) -> Statement {
        let update = "UPDATE diggers SET state = $3 WHERE player = $1 AND id = $2 RETURNING 1";
        sql!(update, &self.key, self.id, encode(&self.state).ok())
    }

    /// Writes their entries for all time and for their latest week. Unlike scores from rooms, these
    /// are replaced even by a lower one.
    pub(super) fn upsert_scores(&self, log_id: i64) -> [Statement; 2] {
        let DiggerState {
            score,
            weekly,
            dug_at,
            ..
        } = self.state;
        let list = "INSERT INTO scores (score_table, holder, week, sort, set_at, room, stage, entry)
            SELECT $1, player, $3, $4, $5, $6, 0, $7 FROM diggers WHERE player = $2 AND id = $8
            ON CONFLICT (score_table, holder, week) DO UPDATE SET sort = $4, set_at = $5, entry = $7";
        [(ALL_TIME, score), weekly].map(|(week, score)| {
            let member = pb::Member {
                name: self.name.clone(),
                tag: pb::tag_of(&self.key).to_owned(),
                player_id: 0,
                full_id: self.key.clone(),
            };
            let entry = pb::HighScore {
                members: vec![member],
                score,
                set_at_ms: dug_at,
                ..Default::default()
            };
            let sort = -i64::try_from(score).unwrap_or(i64::MAX);
            sql!(
                list,
                pb::WORLD_TABLE,
                &self.key,
                week,
                sort,
                dug_at,
                log_id,
                entry.encode_to_vec(),
                self.id
            )
        })
    }
}

fn find_digger(key: &str) -> Statement {
    sql!(
        "SELECT player, id, name, bot, state FROM diggers JOIN players USING (player) WHERE player = $1",
        key
    )
}

fn read_digger(row: &Row) -> Result<Digger> {
    Ok(Digger {
        key: row.string("player")?,
        id: row.int("id")?,
        name: row.string("name")?,
        is_bot: row.bool("bot")?,
        state: row.decode("state")?,
    })
}

impl WorldQueries<'_> {
    /// Makes a player a digger, unless they are one. The state that it returns may be older than the one
    /// that the world's actor holds.
    pub async fn enter_world(self, key: &str, name: &PlayerName, is_bot: bool) -> Result<Digger> {
        let enter =
            "INSERT INTO diggers (player, id, state) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let enter = sql!(
            enter,
            key,
            rand::random_range(DIGGER_IDS),
            encode(&DiggerState::default())?
        );
        let statements = [
            upsert_player(key, name, is_bot, IfKnown::Rename),
            enter,
            find_digger(key),
        ];
        match self.db.write(statements).await?.first() {
            Some(row) => read_digger(row),
            None => Err(DbError::Failed(
                "a digger was erased as they came".to_owned(),
            )),
        }
    }

    /// Loads those of the `wanted` players who are diggers.
    pub async fn diggers(self, wanted: &[Identity]) -> Result<Vec<(Identity, Digger)>> {
        let queries = wanted
            .iter()
            .map(|&who| find_digger(&self.keys.full_id(who)));
        let results = self.db.look_up_admitted(queries.collect()).await?;
        let mut diggers = Vec::new();
        for (&who, rows) in wanted.iter().zip(&results) {
            if let Some(row) = rows.first() {
                diggers.push((who, read_digger(row)?));
            }
        }
        Ok(diggers)
    }
}
