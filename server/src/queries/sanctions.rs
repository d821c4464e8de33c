//! What the operator has ordered: bans, mutes and the announcement.

use prost::Message;
use sweepers_api::pb;

use super::SanctionQueries;
use crate::clock::unix_ms;
use crate::db::Result;
use crate::db::sql::sql;

/// In `ends_at`.
const NEVER: i64 = i64::MAX;

impl SanctionQueries<'_> {
    /// Those that stand, by kind and target.
    pub async fn sanctions(self) -> Result<Vec<pb::Sanction>> {
        let standing = "SELECT kind, target, reason, ends_at FROM sanctions WHERE ends_at > $1 ORDER BY kind, target";
        let rows = self.db.look_up(sql!(standing, unix_ms())).await?;
        rows.iter()
            .map(|row| {
                let until_ms = if row.int::<i64>(3)? == NEVER {
                    0
                } else {
                    row.int(3)?
                };
                let mut sanction = pb::Sanction {
                    kind: row.int(0)?,
                    target: row.text(1)?,
                    reason: row.text(2)?,
                    until_ms,
                    full_id: String::new(),
                };
                if sanction.kind() != pb::SanctionKind::AddressBan
                    && sanction.target.len() == pb::FULL_ID_LENGTH
                {
                    sanction.full_id = sanction.target.clone();
                    sanction.target.truncate(pb::TAG_LENGTH);
                }
                Ok(sanction)
            })
            .collect()
    }

    pub async fn impose(
        self,
        kind: pb::SanctionKind,
        target: &str,
        reason: &str,
        until_ms: u64,
    ) -> Result<()> {
        let set = "INSERT INTO sanctions (kind, target, reason, ends_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (kind, target) DO UPDATE SET reason = $3, ends_at = $4";
        let ends_at = if until_ms == 0 {
            NEVER as u64
        } else {
            until_ms
        };
        let tidy = sql!("DELETE FROM sanctions WHERE ends_at <= $1", unix_ms());
        self.db
            .write([tidy, sql!(set, kind as i64, target, reason, ends_at)])
            .await
            .map(drop)
    }

    pub async fn lift(self, kind: pb::SanctionKind, target: &str) -> Result<()> {
        self.db
            .write([sql!(
                "DELETE FROM sanctions WHERE kind = $1 AND target = $2",
                kind as i64,
                target
            )])
            .await
            .map(drop)
    }

    /// The latest, and when it ends or ended.
    pub async fn announcement(self) -> Result<Option<(pb::Announcement, u64)>> {
        let found = self
            .db
            .look_up(sql!("SELECT announcement, ends_at FROM announcements"))
            .await?;
        found
            .first()
            .map(|row| Ok((row.message(0)?, row.int(1)?)))
            .transpose()
    }

    pub async fn announce(self, announcement: &pb::Announcement, ends_at: u64) -> Result<()> {
        let set = "INSERT INTO announcements (id, announcement, ends_at) VALUES (1, $1, $2)
            ON CONFLICT (id) DO UPDATE SET announcement = $1, ends_at = $2";
        self.db
            .write([sql!(set, announcement.encode_to_vec(), ends_at)])
            .await
            .map(drop)
    }
}
