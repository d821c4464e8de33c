//! The operator's bans and mutes, and the announcement.

use prost::Message;
use sweepers_api::pb;

use crate::db::sql::{Row, sql};
use crate::db::{Db, Result};
use crate::util::clock::unix_ms;

/// The `ends_at` of a permanent sanction. The API has 0 for that.
const NEVER: i64 = i64::MAX;

/// SQL for whether the player whose key is in `column` has a sanction of one of these kinds. `now` is
/// the parameter that has the time.
pub(in crate::queries) fn is_sanctioned(
    column: &str,
    kinds: &[pb::SanctionKind],
    now: &str,
) -> String {
    let kinds: Vec<_> = kinds
        .iter()
        .map(|&kind| (kind as i32).to_string())
        .collect();
    format!(
        "EXISTS (SELECT 1 FROM sanctions WHERE kind IN ({}) AND target = {column} AND ends_at > {now})",
        kinds.join(", ")
    )
}

/// SQL for whether the creator of a row of `rooms` is muted or banned, so that its name is not shown.
pub(in crate::queries) fn hides_room_name(now: &str) -> String {
    let kinds = [pb::SanctionKind::PlayerBan, pb::SanctionKind::Mute];
    is_sanctioned("rooms.creator", &kinds, now)
}

/// SQL for whether the player whose key is in `column` is banned.
pub(in crate::queries) fn is_banned(column: &str, now: &str) -> String {
    is_sanctioned(column, &[pb::SanctionKind::PlayerBan], now)
}

/// The queries that [`Store::sanctions`](crate::queries::Store::sanctions) returns.
#[derive(Clone, Copy)]
pub(crate) struct SanctionQueries<'a> {
    pub db: &'a Db,
}

impl SanctionQueries<'_> {
    /// The sanctions in force, ordered by kind and target.
    pub async fn sanctions(self) -> Result<Vec<pb::Sanction>> {
        let query = "SELECT kind, target, reason, ends_at FROM sanctions WHERE ends_at > $1 ORDER BY kind, target";
        let rows = self.db.look_up(sql!(query, unix_ms())).await?;
        rows.iter().map(read_sanction).collect()
    }

    /// Adds or replaces a sanction, and deletes those that have ended. With an `until_ms` of 0 it is
    /// permanent.
    pub async fn impose(
        self,
        kind: pb::SanctionKind,
        target: &str,
        reason: &str,
        until_ms: u64,
    ) -> Result<()> {
        let delete_ended = sql!("DELETE FROM sanctions WHERE ends_at <= $1", unix_ms());
        let upsert = "INSERT INTO sanctions (kind, target, reason, ends_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (kind, target) DO UPDATE SET reason = $3, ends_at = $4";
        let ends_at = if until_ms == 0 {
            NEVER as u64
        } else {
            until_ms
        };
        let upsert = sql!(upsert, kind as i64, target, reason, ends_at);
        self.db.write([delete_ended, upsert]).await?;
        Ok(())
    }

    pub async fn lift(self, kind: pb::SanctionKind, target: &str) -> Result<()> {
        let delete = "DELETE FROM sanctions WHERE kind = $1 AND target = $2";
        self.db.write([sql!(delete, kind as i64, target)]).await?;
        Ok(())
    }

    /// The latest announcement, and when it ends or ended.
    pub async fn announcement(self) -> Result<Option<(pb::Announcement, u64)>> {
        let query = sql!("SELECT announcement, ends_at FROM announcements");
        match self.db.look_up(query).await?.first() {
            Some(row) => Ok(Some((row.message("announcement")?, row.int("ends_at")?))),
            None => Ok(None),
        }
    }

    /// Replaces the announcement.
    pub async fn announce(self, announcement: &pb::Announcement, ends_at: u64) -> Result<()> {
        let upsert = "INSERT INTO announcements (id, announcement, ends_at) VALUES (1, $1, $2)
            ON CONFLICT (id) DO UPDATE SET announcement = $1, ends_at = $2";
        let upsert = sql!(upsert, announcement.encode_to_vec(), ends_at);
        self.db.write([upsert]).await?;
        Ok(())
    }
}

fn read_sanction(row: &Row) -> Result<pb::Sanction> {
    let is_permanent = row.int::<i64>("ends_at")? == NEVER;
    let mut sanction = pb::Sanction {
        kind: row.int("kind")?,
        target: row.string("target")?,
        reason: row.string("reason")?,
        until_ms: if is_permanent { 0 } else { row.int("ends_at")? },
        full_id: String::new(),
    };
    // A player is stored by their key, and the API has their tag as the target.
    if sanction.kind() != pb::SanctionKind::AddressBan
        && sanction.target.len() == pb::FULL_ID_LENGTH
    {
        sanction.full_id = sanction.target.clone();
        sanction.target.truncate(pb::TAG_LENGTH);
    }
    Ok(sanction)
}
