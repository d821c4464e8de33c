//! The addresses that the operator has banned.

use std::collections::BTreeSet;
use std::net::IpAddr;

use super::sql::sql;
use super::{Result, Store};

impl Store {
    pub async fn bans(&self) -> Result<BTreeSet<IpAddr>> {
        let rows = self.look_up(sql!("SELECT address FROM bans")).await?;
        Ok(rows.iter().filter_map(|row| row.text(0).ok()?.parse().ok()).collect())
    }

    pub async fn set_ban(&self, address: IpAddr, banned: bool) -> Result<()> {
        let change = if banned {
            "INSERT INTO bans (address) VALUES ($1) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM bans WHERE address = $1"
        };
        self.write([sql!(change, &address.to_string())]).await.map(drop)
    }
}
