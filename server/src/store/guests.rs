//! The tokens that have shown a hosted game's invitation.

use std::collections::HashSet;

use super::sql::sql;
use super::{Result, Store};

impl Store {
    pub async fn guest_passes(&self) -> Result<HashSet<String>> {
        self.look_up(sql!("SELECT pass FROM guests")).await?.iter().map(|row| row.text(0)).collect()
    }

    pub async fn add_guest_pass(&self, pass: &str) -> Result<()> {
        self.write([sql!("INSERT INTO guests (pass) VALUES ($1) ON CONFLICT DO NOTHING", pass)])
            .await
            .map(drop)
    }
}
