//! High scores. A table keeps each holder's best of all time and of each week. A holder is a player
//! or a team, identified by its key.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::Score;

use crate::db::sql::{Rows, Statement, sql};
use crate::db::{Db, Result};
use crate::queries::access::sanctions::is_banned;
use crate::queries::keys::{Keys, MAX_NAMED_MEMBERS};
use crate::util::clock::{DAY_MS, unix_ms};

/// The `week` of the entries for all time.
pub(in crate::queries) const ALL_TIME: u64 = 0;
/// How many statements [`insert`] returns.
pub(in crate::queries) const STATEMENTS_PER_SCORE: usize = 4;
/// Ranks are counted only this far, so that a record costs the same in a table of any size.
const MAX_RANK: u32 = 100;
const MAX_TABLES_LISTED: u32 = 500;

/// The number of the week, counted from 1 in 1970. Weeks start on Monday in UTC, and 1970 began three
/// days after one.
pub(in crate::queries) fn week(unix_ms: u64) -> u64 {
    (unix_ms / DAY_MS + 3) / 7 + 1
}

/// A score as the API has it: either points and no time, or 0 points and a time.
fn points_and_time(score: &Score) -> (u64, Option<u64>) {
    if score.timed {
        (0, Some(score.value))
    } else {
        (score.value, None)
    }
}

/// Stores a score for all time and for this week, wherever it is its holder's best, and finds its rank.
pub(in crate::queries) fn insert(
    keys: &Keys,
    room: i64,
    score: &Score,
) -> [Statement; STATEMENTS_PER_SCORE] {
    let holder = keys.of(score.members.iter().map(|member| member.identity));
    let now = unix_ms();
    let value = i64::try_from(score.value).unwrap_or(i64::MAX);
    // A lower `sort` is better, so points are negated.
    let sort = if score.timed { value } else { -value };
    let (points, time_ms) = points_and_time(score);
    let members = score
        .members
        .iter()
        .take(MAX_NAMED_MEMBERS)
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
        "SELECT COUNT(*) AS place FROM (
            SELECT 1 FROM scores WHERE score_table = $1 AND week = $2 AND sort <= $3 ORDER BY sort LIMIT {}
        ) AS ahead",
        MAX_RANK + 1
    );
    // The daily tables are not listed, because one for each day would crowd out the others.
    let list = "INSERT INTO score_tables (name) SELECT CAST($1 AS TEXT) WHERE $1 NOT LIKE 'daily-%' ON CONFLICT DO NOTHING";
    // All time comes first, so that every writer takes these locks in the same order.
    [
        improve(ALL_TIME),
        improve(week(now)),
        sql!(list, &score.table),
        sql!(place, &score.table, ALL_TIME, sort),
    ]
}

/// The record to announce, if the rows of [`insert`] show that the score is its holder's best of all time.
pub(in crate::queries) fn record(
    score: &Score,
    [improved, _, _, place]: &[Rows; STATEMENTS_PER_SCORE],
) -> Option<pb::Record> {
    if improved.is_empty() {
        return None;
    }
    let place: u32 = place.first()?.int("place").ok()?;
    let (points, time_ms) = points_and_time(score);
    Some(pb::Record {
        table: score.table.clone(),
        rank: if place > MAX_RANK { 0 } else { place },
        score: points,
        time_ms,
    })
}

/// The queries that [`Store::scores`](crate::queries::Store::scores) returns.
#[derive(Clone, Copy)]
pub(crate) struct ScoreQueries<'a> {
    pub db: &'a Db,
}

impl ScoreQueries<'_> {
    /// The best entries of a table, and the names of all tables.
    pub async fn high_scores(
        self,
        table: String,
        this_week: bool,
        limit: u32,
    ) -> Result<pb::ListHighScoresResponse> {
        let week = if this_week { week(unix_ms()) } else { ALL_TIME };
        let is_banned = is_banned("scores.holder", "$4");
        let best = format!("SELECT entry, holder,
                (SELECT id FROM replays WHERE room = scores.room AND stage = scores.stage) AS replay_id
            FROM scores WHERE score_table = $1 AND week = $2 AND NOT {is_banned} ORDER BY sort, set_at LIMIT $3");
        let tables = "SELECT name FROM score_tables ORDER BY name LIMIT $1";
        let queries = [
            sql!(best, &table, week, limit, unix_ms()),
            sql!(tables, MAX_TABLES_LISTED),
        ];
        let [best, tables] = self.db.list_array(queries).await?;
        let mut scores = Vec::new();
        for (rank, row) in (1..).zip(&best) {
            scores.push(pb::HighScore {
                rank,
                holder: row.string("holder")?,
                replay_id: row.string("replay_id")?,
                ..row.message("entry")?
            });
        }
        let tables = tables.iter().map(|row| row.string("name"));
        Ok(pb::ListHighScoresResponse {
            scores,
            tables: tables.collect::<Result<_>>()?,
        })
    }

    /// Removes a holder's entries from a table, and unlists the table if that empties it. Returns false
    /// if they had none.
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
