//! The operator's bans and mutes, as every call is checked against them.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::time::{Duration, UNIX_EPOCH};

use ipnet::IpNet;
use parking_lot::RwLock;
use sweepers_api::pb::{Sanction, SanctionKind, tag_of};
use tonic::Status;

use crate::clock::unix_ms;
use crate::errors;

/// The server knows an IPv6 client by so many bits.
const SUBSCRIBER_BITS: u8 = 64;

/// Reads an address or a range.
pub(crate) fn range(text: &str) -> Option<IpNet> {
    let text = text.trim();
    let range: IpNet = text
        .parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .ok()?;
    // An IPv4 address may be written as the last 32 bits of an IPv6 one.
    let address = range.addr().to_canonical();
    let length = range
        .prefix_len()
        .checked_sub(range.max_prefix_len() - IpNet::from(address).max_prefix_len())?;
    Some(
        IpNet::new(address, length.min(SUBSCRIBER_BITS))
            .ok()?
            .trunc(),
    )
}

/// One subscriber is written without a length.
pub(crate) fn range_text(range: IpNet) -> String {
    let is_one = range.prefix_len() == range.max_prefix_len().min(SUBSCRIBER_BITS);
    if is_one {
        range.addr().to_string()
    } else {
        range.to_string()
    }
}

/// What a sanction is filed under: a full id, a range of addresses, or a bare tag. Servers up to format 4
/// stored tags, and such a row stays if no known player has its tag.
pub(crate) fn stored_target(sanction: &Sanction) -> &str {
    if sanction.full_id.is_empty() {
        &sanction.target
    } else {
        &sanction.full_id
    }
}

#[derive(Default)]
pub(crate) struct Sanctions(RwLock<Standing>);

#[derive(Default)]
struct Standing {
    ranges: HashMap<IpNet, Sanction>,
    /// Those that occur among the ranges, so that a check costs the same with any number of bans.
    lengths: BTreeSet<u8>,
    banned: HashMap<String, Sanction>,
    muted: HashMap<String, Sanction>,
}

impl Sanctions {
    pub fn set(&self, sanctions: Vec<Sanction>) {
        let mut standing = Standing::default();
        for sanction in sanctions {
            match (sanction.kind(), range(&sanction.target)) {
                (SanctionKind::AddressBan, Some(range)) => {
                    standing.lengths.insert(range.prefix_len());
                    standing.ranges.insert(range, sanction)
                }
                (SanctionKind::PlayerBan, _) => standing
                    .banned
                    .insert(stored_target(&sanction).to_owned(), sanction),
                (SanctionKind::Mute, _) => standing
                    .muted
                    .insert(stored_target(&sanction).to_owned(), sanction),
                _ => None,
            };
        }
        *self.0.write() = standing;
    }

    /// Refuses a caller whose address is banned, or who is.
    pub fn check(
        &self,
        address: IpAddr,
        full_id: Option<impl FnOnce() -> String>,
    ) -> Result<(), Status> {
        self.check_address(address)?;
        full_id.map_or(Ok(()), |full_id| self.check_player(full_id))
    }

    pub fn check_address(&self, address: IpAddr) -> Result<(), Status> {
        let standing = self.0.read();
        let mut ranges = standing
            .lengths
            .iter()
            .filter_map(|&length| IpNet::new(address, length).ok());
        ranges.try_for_each(|range| {
            check(
                standing.ranges.get(&range.trunc()),
                "BANNED",
                "your address is banned from this server",
            )
        })
    }

    /// Working out an id costs a hash, so `full_id` is called only if anybody is banned.
    pub fn check_player(&self, full_id: impl FnOnce() -> String) -> Result<(), Status> {
        let banned = &self.0.read().banned;
        if banned.is_empty() {
            Ok(())
        } else {
            check(
                find(banned, &full_id()),
                "BANNED",
                "you are banned from this server",
            )
        }
    }

    pub fn check_chat(&self, full_id: &str) -> Result<(), Status> {
        check(
            find(&self.0.read().muted, full_id),
            "MUTED",
            "you may not chat on this server",
        )
    }
}

fn find<'a>(sanctions: &'a HashMap<String, Sanction>, full_id: &str) -> Option<&'a Sanction> {
    sanctions
        .get(full_id)
        .or_else(|| sanctions.get(tag_of(full_id)))
}

fn check(sanction: Option<&Sanction>, code: &str, what: &str) -> Result<(), Status> {
    let stands = |it: &&Sanction| it.until_ms == 0 || it.until_ms > unix_ms();
    let Some(Sanction {
        reason, until_ms, ..
    }) = sanction.filter(stands)
    else {
        return Ok(());
    };
    let until = if *until_ms == 0 {
        String::new()
    } else {
        format!(" until {}", moment(*until_ms))
    };
    Err(errors::denied(
        code,
        &format!(
            "{what}{until}{}{reason}",
            if reason.is_empty() { "" } else { ": " }
        ),
    ))
}

/// Such as 2031-03-09T18:00:00Z.
pub(crate) fn moment(unix_ms: u64) -> String {
    const END_OF_9999: u64 = 253_402_300_799_000;
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(unix_ms.min(END_OF_9999)))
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
            assert_eq!(range(typed).map(range_text).as_deref(), Some(kept));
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
