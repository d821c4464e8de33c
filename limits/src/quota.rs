//! Limits on how much of something is held at once, in all and by one address.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::LimitError;

/// Towards its address's limit, a permit in use weighs this many times as much as an idle one.
const ACTIVE_WEIGHT: u64 = 8;

/// An upper limit, and the error message for a request that would exceed it.
pub struct Cap {
    /// The most that may be held.
    pub max: u64,
    /// The message of the error.
    pub refusal: String,
}

/// Counts what is held of one resource, and hands out a [`Permit`] for each share.
pub struct Quota {
    total: Cap,
    per_address: Option<Cap>,
    used: Mutex<Usage>,
}

#[derive(Default)]
struct Usage {
    total: u64,
    /// The sum of the weights of each address's permits.
    by_address: HashMap<IpAddr, u64>,
}

impl Usage {
    fn change_weight(&mut self, address: Option<IpAddr>, before: u64, after: u64) {
        let Some(address) = address else { return };
        let weight = self.by_address.entry(address).or_default();
        *weight = *weight - before + after;
        if *weight == 0 {
            self.by_address.remove(&address);
        }
    }
}

/// A share of a [`Quota`], which is given back on drop.
pub struct Permit {
    quota: Arc<Quota>,
    address: Option<IpAddr>,
    amount: u64,
    is_idle: bool,
}

impl Quota {
    /// Without `per_address`, one address may hold everything.
    pub fn new(total: Cap, per_address: Option<Cap>) -> Arc<Self> {
        Arc::new(Self {
            total,
            per_address,
            used: Mutex::default(),
        })
    }

    /// How much is held in all.
    pub fn used(&self) -> u64 {
        self.used.lock().total
    }

    /// Takes a share. Without an address it counts only towards the total.
    pub fn take(
        self: &Arc<Self>,
        address: Option<IpAddr>,
        amount: u64,
    ) -> Result<Permit, LimitError> {
        let mut permit = self.empty_permit(address);
        permit.try_resize(amount)?;
        Ok(permit)
    }

    /// Takes a share even if that exceeds the limit, for something that cannot be refused. It
    /// counts only towards the total.
    pub fn force(self: &Arc<Self>, amount: u64) -> Permit {
        let mut permit = self.empty_permit(None);
        permit.resize(amount);
        permit
    }

    fn empty_permit(self: &Arc<Self>, address: Option<IpAddr>) -> Permit {
        Permit {
            quota: self.clone(),
            address: address.filter(|_| self.per_address.is_some()),
            amount: 0,
            is_idle: false,
        }
    }
}

impl Permit {
    /// Changes its amount, unless it would grow past a limit.
    ///
    /// The limit for an address is checked against its other permits only. So one share may be
    /// larger than that limit, as long as the total allows it.
    pub fn try_resize(&mut self, amount: u64) -> Result<(), LimitError> {
        let quota = self.quota.clone();
        let mut used = quota.used.lock();
        if amount > self.amount {
            if used.total - self.amount + amount > quota.total.max {
                return Err(LimitError::AtCapacity(quota.total.refusal.clone()));
            }
            if let (Some(address), Some(cap)) = (self.address, &quota.per_address) {
                let others = used
                    .by_address
                    .get(&address)
                    .map_or(0, |sum| sum - self.weight());
                if others >= cap.max.saturating_mul(ACTIVE_WEIGHT) {
                    return Err(LimitError::AtCapacity(cap.refusal.clone()));
                }
            }
        }
        self.set_amount(&mut used, amount);
        Ok(())
    }

    /// Changes its amount, whatever the limits.
    pub fn resize(&mut self, amount: u64) {
        if amount != self.amount {
            let quota = self.quota.clone();
            self.set_amount(&mut quota.used.lock(), amount);
        }
    }

    /// Makes the permit count for another address, even beyond its limit. A permit that counts for
    /// no address stays so.
    pub fn move_to(&mut self, address: IpAddr) {
        if self.address.is_some() {
            self.assign_to(address);
        }
    }

    /// Like [`Permit::move_to`], also for a permit that counts for no address yet.
    pub fn assign_to(&mut self, address: IpAddr) {
        if self.address != Some(address) {
            let mut used = self.quota.used.lock();
            used.change_weight(self.address, self.weight(), 0);
            self.address = Some(address);
            used.change_weight(self.address, 0, self.weight());
        }
    }

    /// Marks the permit as idle, such as the seat of a player who is away, or as in use again. An
    /// idle permit counts less towards its address's limit. Neither change is ever refused.
    pub fn set_idle(&mut self, is_idle: bool) {
        let before = self.weight();
        self.is_idle = is_idle;
        self.quota
            .used
            .lock()
            .change_weight(self.address, before, self.weight());
    }

    /// What the permit counts towards its address's limit, where one idle unit weighs 1.
    fn weight(&self) -> u64 {
        if self.is_idle {
            self.amount
        } else {
            self.amount * ACTIVE_WEIGHT
        }
    }

    fn set_amount(&mut self, used: &mut Usage, amount: u64) {
        let before = self.weight();
        used.total = used.total - self.amount + amount;
        self.amount = amount;
        used.change_weight(self.address, before, self.weight());
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cap(max: u64, refusal: &str) -> Cap {
        Cap {
            max,
            refusal: refusal.to_owned(),
        }
    }

    #[test]
    fn a_permit_grows_only_while_its_address_and_the_total_have_room() {
        let quota = Quota::new(cap(100, "total"), Some(cap(10, "address")));
        let address = Some(IpAddr::from([192, 0, 2, 1]));
        let mut first = quota.take(address, 1).unwrap();
        let mut second = quota.take(address, 1).unwrap();

        assert_eq!(first.try_resize(100).unwrap_err().to_string(), "total");
        first.try_resize(50).unwrap();
        assert_eq!(second.try_resize(2).unwrap_err().to_string(), "address");

        drop(first);
        second.try_resize(2).unwrap();
        assert_eq!(quota.used(), 2);
    }
}
