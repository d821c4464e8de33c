//! The tokens that have shown a hosted game's invitation.

use std::collections::HashSet;

use super::GuestQueries;
use crate::db::Result;
use crate::db::sql::sql;

impl GuestQueries<'_> {
    pub async fn guest_passes(self) -> Result<HashSet<String>> {
        self.db
            .look_up(sql!("SELECT pass FROM guests"))
            .await?
            .iter()
            .map(|row| row.text(0))
            .collect()
    }

    pub async fn add_guest_pass(self, pass: &str) -> Result<()> {
        self.db
            .write([sql!(
                "INSERT INTO guests (pass) VALUES ($1) ON CONFLICT DO NOTHING",
                pass
            )])
            .await
            .map(drop)
    }
}
