//! High scores: each holder's best, of all time and of each week.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::Score;

use super::keys::{Keys, MEMBERS_NAMED};
use super::sql::{Sql, params};
use super::{DAY_MS, Result, Store, unix_ms};

const ALL_TIME: u64 = 0;
/// Places are counted only this far, so that a record costs the same in a table of any size.
const RANKS_COUNTED: u32 = 100;
const TABLES_LISTED: u32 = 500;

/// Weeks start on Monday in UTC. 1970 began on a Thursday.
fn week(unix_ms: u64) -> u64 {
    (unix_ms / DAY_MS + 3) / 7 + 1
}

/// Returns the record if this is its holder's best of all time.
pub(super) fn insert(
    sql: &mut dyn Sql,
    keys: &Keys,
    room: i64,
    score: &Score,
    now: u64,
) -> Result<Option<pb::Record>> {
    let holder = keys.of(score.members.iter().map(|member| member.identity));
    let value = i64::try_from(score.value).unwrap_or(i64::MAX);
    let (sort, points, time_ms) =
        if score.timed { (value, 0, Some(score.value)) } else { (-value, score.value, None) };
    let members = score.members.iter().take(MEMBERS_NAMED).map(|member| keys.member(member, 0)).collect();
    let entry = pb::HighScore { members, score: points, time_ms, set_at_ms: now, ..Default::default() };
    let mut improve = |week: u64| {
        sql.execute(
            "INSERT INTO scores (score_table, holder, week, sort, set_at, room, stage, entry)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (score_table, holder, week) DO UPDATE
             SET sort = $4, set_at = $5, room = $6, stage = $7, entry = $8 WHERE $4 < scores.sort",
            params![&score.table, &holder, week, sort, now, room, score.stage, entry.encode_to_vec()],
        )
    };
    // All time comes first, so that every writer takes these locks in the same order.
    let is_record = improve(ALL_TIME)? == 1;
    improve(week(now))?;
    if !is_record {
        return Ok(None);
    }
    sql.execute("INSERT INTO score_tables (name) VALUES ($1) ON CONFLICT DO NOTHING", params![&score.table])?;
    let ahead = "SELECT 1 FROM scores WHERE score_table = $1 AND week = $2 AND sort <= $3 LIMIT $4";
    let place = sql.query(ahead, params![&score.table, ALL_TIME, sort, RANKS_COUNTED + 1])?.len() as u32;
    let rank = if place > RANKS_COUNTED { 0 } else { place };
    Ok(Some(pb::Record { table: score.table.clone(), rank, score: points, time_ms }))
}

impl Store {
    pub async fn high_scores(
        &self,
        table: String,
        this_week: bool,
        limit: u32,
    ) -> Result<pb::ListHighScoresResponse> {
        let week = if this_week { week(unix_ms()) } else { ALL_TIME };
        self.read(move |sql| {
            let best = sql.query(
                "SELECT entry, holder, (SELECT id FROM replays WHERE room = scores.room AND stage = scores.stage)
                 FROM scores WHERE score_table = $1 AND week = $2 ORDER BY sort, set_at LIMIT $3",
                params![&table, week, limit],
            )?;
            let scores = (1..).zip(best).map(|(rank, row)| {
                Ok(pb::HighScore { rank, holder: row.text(1)?, replay_id: row.text(2)?, ..row.message(0)? })
            });
            let tables = sql.query("SELECT name FROM score_tables ORDER BY name LIMIT $1", params![TABLES_LISTED])?;
            Ok(pb::ListHighScoresResponse {
                scores: scores.collect::<Result<_>>()?,
                tables: tables.iter().map(|row| row.text(0)).collect::<Result<_>>()?,
            })
        })
        .await
    }

    /// Returns false if the holder has no entry there.
    pub async fn remove_score(&self, table: String, holder: String) -> Result<bool> {
        self.write(move |sql| {
            let removed = sql.execute("DELETE FROM scores WHERE score_table = $1 AND holder = $2", params![&table, &holder])?;
            sql.execute(
                "DELETE FROM score_tables WHERE name = $1 AND NOT EXISTS (SELECT 1 FROM scores WHERE score_table = $1)",
                params![&table],
            )?;
            Ok(removed > 0)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_turns_at_midnight_before_monday() {
        let monday = 1_704_067_200_000; // 1 January 2024
        assert_eq!([monday - 1, monday + 7 * DAY_MS - 1].map(week), [week(monday) - 1, week(monday)]);
    }
}
