//! The guests of a hosted game. A pass is a digest of the invitation and of a player who has shown it.

use std::collections::HashSet;

use crate::db::sql::sql;
use crate::db::{Db, Result};

/// The queries that [`Store::guests`](crate::queries::Store::guests) returns.
#[derive(Clone, Copy)]
pub(crate) struct GuestQueries<'a> {
    pub db: &'a Db,
}

impl GuestQueries<'_> {
    pub async fn guest_passes(self) -> Result<HashSet<String>> {
        let rows = self.db.look_up(sql!("SELECT pass FROM guests")).await?;
        rows.iter().map(|row| row.string("pass")).collect()
    }

    pub async fn add_guest_pass(self, pass: &str) -> Result<()> {
        let insert = "INSERT INTO guests (pass) VALUES ($1) ON CONFLICT DO NOTHING";
        self.db.write([sql!(insert, pass)]).await?;
        Ok(())
    }
}
