//! A digger's row, and their entries in the world's table.

use prost::Message;
use serde::{Deserialize, Serialize};
use sweepers_api::pb;
use sweepers_game::world::{DiggerId, Spot};
use sweepers_game::{Identity, PlayerName};

use crate::db::engine::Job;
use crate::db::sql::{Row, Statement, encode, sql};
use crate::db::{DbError, Result};
use crate::queries::WorldQueries;
use crate::queries::scores::{ALL_TIME, week};
use crate::queries::seats::{RENAME, note_player};

/// An id fits the numbers of JavaScript.
const IDS: std::ops::Range<DiggerId> = 1..1 << 53;

/// Somebody who has entered the world.
#[derive(Clone)]
pub(crate) struct Digger {
    pub key: String,
    pub id: DiggerId,
    pub name: String,
    pub is_bot: bool,
    pub career: DiggerState,
}

/// The part of a digger that only the world's actor writes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct DiggerState {
    pub score: u64,
    /// A week, and the points of it.
    weekly: (u64, u64),
    /// Of their latest move that changed something.
    pub spot: Spot,
    pub dug_at: u64,
    pub frozen_until: u64,
    /// The latest `request_id`, and the outcomes that it had.
    pub receipt: Option<(String, Vec<i32>)>,
}

impl DiggerState {
    /// Changes the score, and this week's, by `add`.
    pub fn score_by(&mut self, now: u64, add: impl Fn(u64) -> u64) {
        let so_far = if self.weekly.0 == week(now) {
            self.weekly.1
        } else {
            0
        };
        (self.score, self.weekly) = (add(self.score), (week(now), add(so_far)));
    }
}

impl Digger {
    pub fn message(&self) -> pb::Digger {
        let DiggerState {
            spot: Spot { x, y },
            dug_at,
            ..
        } = self.career;
        pb::Digger {
            id: self.id,
            name: self.name.clone(),
            bot: self.is_bot,
            x,
            y,
            dug_at_ms: dug_at,
        }
    }

    /// Returns no row for one who has been erased.
    pub(super) fn update(&self) -> Statement {
        let update = "UPDATE diggers SET state = $3 WHERE player = $1 AND id = $2 RETURNING 1";
        sql!(update, &self.key, self.id, encode(&self.career).ok())
    }

    /// Their entries in the table. Unlike a room's scores, they can fall.
    pub(super) fn list(&self, log: i64) -> [Statement; 2] {
        let DiggerState {
            score,
            weekly,
            dug_at,
            ..
        } = self.career;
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
                log,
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
        key: row.text(0)?,
        id: row.int(1)?,
        name: row.text(2)?,
        is_bot: row.int::<u8>(3)? == 1,
        career: row.decode(4)?,
    })
}

impl WorldQueries<'_> {
    /// Makes somebody a digger, unless they are one. The career that it returns may be out of date.
    pub async fn enter_world(self, key: &str, name: &PlayerName, is_bot: bool) -> Result<Digger> {
        let enter =
            "INSERT INTO diggers (player, id, state) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let enter = sql!(
            enter,
            key,
            rand::random_range(IDS),
            encode(&DiggerState::default())?
        );
        let found = self
            .db
            .write([
                note_player(key, name, is_bot, RENAME),
                enter,
                find_digger(key),
            ])
            .await?;
        read_digger(
            found
                .first()
                .ok_or_else(|| DbError::Failed("a digger was erased as they came".to_owned()))?,
        )
    }

    /// Those of them who are diggers.
    pub async fn diggers(self, wanted: &[Identity]) -> Result<Vec<(Identity, Digger)>> {
        let find = wanted.iter().map(|&who| find_digger(&self.keys.of([who])));
        let found = self.db.loads.submit(Job::new(Vec::from_iter(find))).await?;
        let rows = wanted
            .iter()
            .zip(&found)
            .filter_map(|(&who, rows)| Some((who, rows.first()?)));
        rows.map(|(who, row)| Ok((who, read_digger(row)?)))
            .collect()
    }
}
