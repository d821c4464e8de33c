//! The operator's bans and mutes, kept in memory so that every call can be checked against them.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::time::{Duration, UNIX_EPOCH};

use ipnet::IpNet;
use parking_lot::RwLock;
use sweepers_api::pb::{Sanction, SanctionKind, tag_of};
use tonic::Status;

use crate::errors;
use crate::util::clock::unix_ms;

/// The server identifies an IPv6 client by this many leading bits, because one subscriber usually
/// has a whole /64.
const IPV6_CLIENT_PREFIX: u8 = 64;

/// Parses an address or a range into its canonical form. An IPv6 range is widened to at least a
/// /64.
pub(crate) fn parse_range(text: &str) -> Option<IpNet> {
    let text = text.trim();
    let range: IpNet = text
        .parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .ok()?;
    // An IPv4 address may be written as the last 32 bits of an IPv6 one.
    let address = range.addr().to_canonical();
    let dropped_bits = range.max_prefix_len() - IpNet::from(address).max_prefix_len();
    let length = range.prefix_len().checked_sub(dropped_bits)?;
    let range = IpNet::new(address, length.min(IPV6_CLIENT_PREFIX)).ok()?;
    Some(range.trunc())
}

/// Writes a range. One that covers a single client is written without its prefix length.
pub(crate) fn format_range(range: IpNet) -> String {
    let is_one_client = range.prefix_len() == range.max_prefix_len().min(IPV6_CLIENT_PREFIX);
    if is_one_client {
        range.addr().to_string()
    } else {
        range.to_string()
    }
}

/// The key that a sanction is stored under: a full id, a range of addresses, or a bare tag.
/// Database formats up to 4 stored tags, and such a row remains if no known player has its tag.
pub(crate) fn stored_target(sanction: &Sanction) -> &str {
    if sanction.full_id.is_empty() {
        &sanction.target
    } else {
        &sanction.full_id
    }
}

/// The bans and mutes that this node enforces.
#[derive(Default)]
pub(crate) struct Sanctions(RwLock<SanctionIndex>);

#[derive(Default)]
struct SanctionIndex {
    ranges: HashMap<IpNet, Sanction>,
    /// The prefix lengths that occur in `ranges`. A check looks up one range for each, so its cost
    /// does not grow with the number of bans.
    prefix_lengths: BTreeSet<u8>,
    banned: HashMap<String, Sanction>,
    muted: HashMap<String, Sanction>,
}

impl Sanctions {
    /// Replaces all sanctions.
    pub fn set(&self, sanctions: Vec<Sanction>) {
        let mut index = SanctionIndex::default();
        for sanction in sanctions {
            let target = stored_target(&sanction).to_owned();
            match sanction.kind() {
                SanctionKind::AddressBan => {
                    if let Some(range) = parse_range(&sanction.target) {
                        index.prefix_lengths.insert(range.prefix_len());
                        index.ranges.insert(range, sanction);
                    }
                }
                SanctionKind::PlayerBan => {
                    index.banned.insert(target, sanction);
                }
                SanctionKind::Mute => {
                    index.muted.insert(target, sanction);
                }
                SanctionKind::Unspecified => {}
            }
        }
        *self.0.write() = index;
    }

    /// Refuses an address that is in a banned range.
    pub fn check_address(&self, address: IpAddr) -> Result<(), Status> {
        let index = self.0.read();
        for &length in &index.prefix_lengths {
            // An IPv6 range's length may be too long for an IPv4 address.
            if let Ok(range) = IpNet::new(address, length) {
                let ban = index.ranges.get(&range.trunc());
                enforce(ban, "BANNED", "your address is banned from this server")?;
            }
        }
        Ok(())
    }

    /// Refuses a banned player. Computing a full id costs a hash, so `full_id` is called only if
    /// anybody is banned.
    pub fn check_player(&self, full_id: impl FnOnce() -> String) -> Result<(), Status> {
        let index = self.0.read();
        if index.banned.is_empty() {
            return Ok(());
        }
        let ban = find(&index.banned, &full_id());
        enforce(ban, "BANNED", "you are banned from this server")
    }

    /// Refuses a muted player.
    pub fn check_chat(&self, full_id: &str) -> Result<(), Status> {
        let index = self.0.read();
        let mute = find(&index.muted, full_id);
        enforce(mute, "MUTED", "you may not chat on this server")
    }

    /// Whether a player is muted. `full_id` is called only if anybody is.
    pub fn is_muted(&self, full_id: impl FnOnce() -> String) -> bool {
        let is_anybody_muted = !self.0.read().muted.is_empty();
        is_anybody_muted && self.check_chat(&full_id()).is_err()
    }

    /// Whether any player is muted or banned, or has been lately.
    pub fn has_player_sanctions(&self) -> bool {
        let index = self.0.read();
        !index.muted.is_empty() || !index.banned.is_empty()
    }

    /// Replaces the name of a player who is muted or banned by one that they did not choose.
    /// Returns whether it did.
    pub fn hide_name(&self, full_id: &str, name: &mut String) -> bool {
        let key = || full_id.to_owned();
        let is_hidden = self.is_muted(key) || self.check_player(key).is_err();
        if is_hidden {
            *name = format!("player-{}", tag_of(full_id));
        }
        is_hidden
    }

    /// Refuses a caller whose address is banned, or who is banned as a player.
    pub fn check(
        &self,
        address: IpAddr,
        full_id: Option<impl FnOnce() -> String>,
    ) -> Result<(), Status> {
        self.check_address(address)?;
        match full_id {
            Some(full_id) => self.check_player(full_id),
            None => Ok(()),
        }
    }
}

/// Finds a player's sanction, which is stored under their full id or their tag.
fn find<'a>(sanctions: &'a HashMap<String, Sanction>, full_id: &str) -> Option<&'a Sanction> {
    sanctions
        .get(full_id)
        .or_else(|| sanctions.get(tag_of(full_id)))
}

/// Refuses if there is a sanction that has not ended. The message begins with `summary`, and adds
/// the sanction's end and the operator's reason.
fn enforce(sanction: Option<&Sanction>, error_reason: &str, summary: &str) -> Result<(), Status> {
    let Some(sanction) = sanction else {
        return Ok(());
    };
    let mut message = summary.to_owned();
    // Zero means that the sanction has no end.
    if sanction.until_ms != 0 {
        if sanction.until_ms <= unix_ms() {
            return Ok(());
        }
        message += &format!(" until {}", format_time(sanction.until_ms));
    }
    if !sanction.reason.is_empty() {
        message += &format!(": {}", sanction.reason);
    }
    Err(errors::denied(error_reason, &message))
}

/// Formats a Unix time in milliseconds like `2031-03-09T18:00:00Z`.
pub(crate) fn format_time(unix_ms: u64) -> String {
    const END_OF_YEAR_9999_MS: u64 = 253_402_300_799_000;
    humantime::format_rfc3339_seconds(
        UNIX_EPOCH + Duration::from_millis(unix_ms.min(END_OF_YEAR_9999_MS)),
    )
    .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_one_spelling_and_holds_its_addresses_until_it_ends() {
        for (typed, kept) in [
            (" 203.0.113.9/32", "203.0.113.9"),
            ("::ffff:203.0.113.9", "203.0.113.9"),
            ("203.0.113.9/24", "203.0.113.0/24"),
            ("::ffff:203.0.113.9/120", "203.0.113.0/24"),
            ("2001:db8::1/128", "2001:db8::"),
            ("2001:DB8:0:1::/48", "2001:db8::/48"),
        ] {
            assert_eq!(parse_range(typed).map(format_range).as_deref(), Some(kept));
        }
        let ban = |target: &str, until_ms| Sanction {
            kind: SanctionKind::AddressBan.into(),
            target: target.into(),
            until_ms,
            ..Default::default()
        };
        let sanctions = Sanctions::default();
        sanctions.set(vec![
            ban("203.0.113.0/24", u64::MAX),
            ban("2001:db8::", 0),
            ban("192.0.2.1", 1),
        ]);
        let is_banned = |address: &str| sanctions.check_address(address.parse().unwrap()).is_err();
        assert_eq!(
            ["203.0.113.200", "203.0.112.1", "2001:db8::", "192.0.2.1"].map(is_banned),
            [true, false, true, false]
        );
    }
}
