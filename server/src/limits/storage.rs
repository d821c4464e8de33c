//! Limits how much each address may store, and refuses writes when the disk fills up.

use std::net::IpAddr;

use parking_lot::Mutex;
use sweepers_limits::{LimitError, RateLimiter};

/// Roughly what a small row, such as a seat or a score, takes in the database with its indexes.
pub(crate) const INDEXED_ROW_BYTES: usize = 500;

/// With fewer bytes free, new rooms are refused, so that the rest goes to running games.
const RESERVE_FOR_GAMES: u64 = 128 << 20;
/// With fewer bytes free, play is refused too, because erasing and retention need space in order to
/// delete.
const RESERVE_FOR_DELETING: u64 = 32 << 20;

/// How much space the database has left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum DiskSpace {
    #[default]
    Enough,
    /// No room may be made.
    Low,
    /// Only erasing and retention may write.
    Exhausted,
}

impl DiskSpace {
    /// Classifies the free space. On a small disk, the two reserves shrink to a quarter and an
    /// eighth of it.
    pub fn of(free_bytes: u64, disk_bytes: u64) -> Self {
        if free_bytes < RESERVE_FOR_DELETING.min(disk_bytes / 8) {
            Self::Exhausted
        } else if free_bytes < RESERVE_FOR_GAMES.min(disk_bytes / 4) {
            Self::Low
        } else {
            Self::Enough
        }
    }
}

/// Decides whether a call may write to the database.
pub(crate) struct Storage {
    /// Each address's allowance, in kB.
    allowances: RateLimiter<IpAddr>,
    disk: Mutex<DiskSpace>,
}

impl Storage {
    pub(super) fn new(allowances: RateLimiter<IpAddr>) -> Self {
        Self {
            allowances,
            disk: Mutex::default(),
        }
    }

    /// Refuses a write if the disk is full or the address is in debt. A write's size is known only
    /// afterwards, so it is charged then, with [`Self::charge`].
    pub fn check(&self, address: IpAddr) -> Result<(), LimitError> {
        if *self.disk.lock() == DiskSpace::Exhausted {
            return Err(LimitError::AtCapacity(
                "the server's disk is full".to_owned(),
            ));
        }
        self.allowances.check(address)
    }

    pub(super) fn check_new_room(&self, address: IpAddr) -> Result<(), LimitError> {
        if *self.disk.lock() != DiskSpace::Enough {
            let message = "the server's disk is nearly full, so it makes no new rooms";
            return Err(LimitError::AtCapacity(message.to_owned()));
        }
        self.allowances.check(address)
    }

    pub fn charge(&self, address: IpAddr, bytes: usize) {
        self.allowances.charge(address, bytes as f64 / 1_000.0);
    }

    /// Records how full the disk is. Returns whether that has changed.
    pub fn set_disk_space(&self, space: DiskSpace) -> bool {
        std::mem::replace(&mut *self.disk.lock(), space) != space
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filling_disk_refuses_new_rooms_before_it_refuses_play() {
        let storage = Storage::new(RateLimiter::new(None, String::new()));
        let address = IpAddr::from([192, 0, 2, 1]);
        for (free_mib, disk_mib, makes_rooms, is_committing_moves) in [
            (129, 10_000, true, true),
            (127, 10_000, false, true),
            (31, 10_000, false, false),
            (5, 16, true, true),
            (3, 16, false, true),
            (1, 16, false, false),
        ] {
            storage.set_disk_space(DiskSpace::of(free_mib << 20, disk_mib << 20));
            assert_eq!(
                storage.check_new_room(address).is_ok(),
                makes_rooms,
                "{free_mib} of {disk_mib}"
            );
            assert_eq!(
                storage.check(address).is_ok(),
                is_committing_moves,
                "{free_mib} of {disk_mib}"
            );
        }
    }
}
