//! High scores: each holder's best, of all time and of each week.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::Score;

use super::ScoreQueries;
use super::keys::{Keys, MEMBERS_NAMED};
use crate::clock::{DAY_MS, unix_ms};
use crate::db::Result;
use crate::db::engine::Job;
use crate::db::sql::{Rows, Statement, sql};

pub(super) const ALL_TIME: u64 = 0;
/// Places are counted only this far, so that a record costs the same in a table of any size.
const RANKS_COUNTED: u32 = 100;
const TABLES_LISTED: u32 = 500;

/// Weeks start on Monday in UTC. 1970 began on a Thursday.
pub(super) fn week(unix_ms: u64) -> u64 {
    (unix_ms / DAY_MS + 3) / 7 + 1
}

/// Points and a time, of which a score has one.
fn points_and_time(score: &Score) -> (u64, Option<u64>) {
    if score.timed {
        (0, Some(score.value))
    } else {
        (score.value, None)
    }
}

/// Keeps a score where it is its holder's best.
pub(super) fn insert(keys: &Keys, room: i64, score: &Score) -> [Statement; 4] {
    let (holder, now) = (
        keys.of(score.members.iter().map(|member| member.identity)),
        unix_ms(),
    );
    let value = i64::try_from(score.value).unwrap_or(i64::MAX);
    let (sort, (points, time_ms)) = (
        if score.timed { value } else { -value },
        points_and_time(score),
    );
    let members = score
        .members
        .iter()
        .take(MEMBERS_NAMED)
        .map(|member| keys.member(member, 0))
        .collect();
    let entry = pb::HighScore {
        members,
        score: points,
        time_ms,
        set_at_ms: now,
        ..Default::default()
    };
    let improve = |week: u64| {
        let improve = "INSERT INTO scores (score_table, holder, week, sort, set_at, room, stage, entry)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
            ON CONFLICT (score_table, holder, week) DO UPDATE
            SET sort = $4, set_at = $5, room = $6, stage = $7, entry = $8 WHERE $4 < scores.sort RETURNING 1";
        sql!(
            improve,
            &score.table,
            &holder,
            week,
            sort,
            now,
            room,
            score.stage,
            entry.encode_to_vec()
        )
    };
    let place = format!(
        "SELECT COUNT(*) FROM (
            SELECT 1 FROM scores WHERE score_table = $1 AND week = $2 AND sort <= $3 ORDER BY sort LIMIT {}
        ) AS ahead",
        RANKS_COUNTED + 1
    );
    // A table for each day would crowd out the others.
    let list = "INSERT INTO score_tables (name) SELECT CAST($1 AS TEXT) WHERE $1 NOT LIKE 'daily-%' ON CONFLICT DO NOTHING";
    // All time comes first, so that every writer takes these locks in the same order.
    [
        improve(ALL_TIME),
        improve(week(now)),
        sql!(list, &score.table),
        sql!(place, &score.table, ALL_TIME, sort),
    ]
}

/// The record, if the rows of [`insert`] say that this is its holder's best of all time.
pub(super) fn record(score: &Score, [improved, _, _, place]: &[Rows; 4]) -> Option<pb::Record> {
    let place: u32 = place.first()?.int(0).ok()?;
    let (rank, (points, time_ms)) = (
        if place > RANKS_COUNTED { 0 } else { place },
        points_and_time(score),
    );
    (!improved.is_empty()).then(|| pb::Record {
        table: score.table.clone(),
        rank,
        score: points,
        time_ms,
    })
}

impl ScoreQueries<'_> {
    pub async fn high_scores(
        self,
        table: String,
        this_week: bool,
        limit: u32,
    ) -> Result<pb::ListHighScoresResponse> {
        let week = if this_week { week(unix_ms()) } else { ALL_TIME };
        let best =
            "SELECT entry, holder, (SELECT id FROM replays WHERE room = scores.room AND stage = scores.stage)
            FROM scores WHERE score_table = $1 AND week = $2 ORDER BY sort, set_at LIMIT $3";
        let tables = sql!(
            "SELECT name FROM score_tables ORDER BY name LIMIT $1",
            TABLES_LISTED
        );
        let found = self
            .db
            .lists
            .offer(Job::new([sql!(best, &table, week, limit), tables]))
            .await?;
        let scores = (1..).zip(&found[0]).map(|(rank, row)| {
            Ok(pb::HighScore {
                rank,
                holder: row.text(1)?,
                replay_id: row.text(2)?,
                ..row.message(0)?
            })
        });
        Ok(pb::ListHighScoresResponse {
            scores: scores.collect::<Result<_>>()?,
            tables: found[1]
                .iter()
                .map(|row| row.text(0))
                .collect::<Result<_>>()?,
        })
    }

    /// Returns false if the holder has no entry there.
    pub async fn remove_score(self, table: String, holder: String) -> Result<bool> {
        let unlist = "DELETE FROM score_tables
            WHERE name = $1 AND NOT EXISTS (SELECT 1 FROM scores WHERE score_table = $1 AND holder <> $2)";
        let remove = "DELETE FROM scores WHERE score_table = $1 AND holder = $2 RETURNING 1";
        let mut statements = vec![sql!(unlist, &table, &holder), sql!(remove, &table, &holder)];
        if table == pb::WORLD_TABLE {
            // The world keeps a running score, which the next move would enter in the table again.
            statements.insert(0, sql!("DELETE FROM diggers WHERE player = $1", &holder));
        }
        Ok(!self.db.write(statements).await?.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_turns_at_midnight_before_monday() {
        let monday = 1_704_067_200_000; // 1 January 2024
        assert_eq!(
            [monday - 1, monday + 7 * DAY_MS - 1].map(week),
            [week(monday) - 1, week(monday)]
        );
    }
}
