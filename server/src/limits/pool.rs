//! Limits on how many of a thing exist at once, in all and for an address.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tonic::Status;

use crate::errors;

/// An idle permit counts this many times less for its address.
const IDLE_DISCOUNT: u64 = 8;

pub(crate) struct Pool {
    /// A plural, as in its flag's name.
    what: &'static str,
    max: u64,
    max_per_address: Option<u64>,
    used: Mutex<Used>,
}

#[derive(Default)]
struct Used {
    total: u64,
    /// In units of one idle thing.
    by_address: HashMap<IpAddr, u64>,
}

impl Used {
    fn recount(&mut self, address: Option<IpAddr>, before: u64, after: u64) {
        let Some(address) = address else { return };
        let count = self.by_address.entry(address).or_default();
        *count = *count - before + after;
        if *count == 0 {
            self.by_address.remove(&address);
        }
    }
}

/// A share of a [`Pool`], given back on drop.
pub(crate) struct Permit {
    pool: Arc<Pool>,
    address: Option<IpAddr>,
    amount: u64,
    /// What it counts for its address.
    weight: u64,
}

impl Pool {
    pub fn new(what: &'static str, max: u64, max_per_address: Option<u64>) -> Arc<Self> {
        Arc::new(Self { what, max, max_per_address, used: Mutex::default() })
    }

    pub fn used(&self) -> u64 {
        self.used.lock().total
    }

    pub fn take(self: &Arc<Self>, address: Option<IpAddr>, amount: u64) -> Result<Permit, Status> {
        let (Self { what, max, .. }, mut used) = (&**self, self.used.lock());
        let things = || what.replace('-', " ");
        if used.total + amount > *max {
            let why = format!("the server is full: it holds {max} {} (--max-{what})", things());
            return Err(errors::at_capacity(why));
        }
        let address = address.filter(|_| self.max_per_address.is_some());
        if let Some((address, max)) = address.zip(self.max_per_address)
            && used.by_address.get(&address).copied().unwrap_or(0) >= max.saturating_mul(IDLE_DISCOUNT)
        {
            let flag = format!("--max-{what}-per-address");
            let why = format!("your address has too many {}: the limit is {max} ({flag})", things());
            return Err(errors::at_capacity(why));
        }
        let weight = amount * IDLE_DISCOUNT;
        used.total += amount;
        used.recount(address, 0, weight);
        Ok(Permit { pool: self.clone(), address, amount, weight })
    }

    /// Counts something that exists whether or not there is room for it.
    pub fn force(self: &Arc<Self>, amount: u64) -> Permit {
        self.used.lock().total += amount;
        Permit { pool: self.clone(), address: None, amount, weight: 0 }
    }
}

impl Permit {
    pub fn resize(&mut self, amount: u64) {
        if amount != self.amount {
            *self = self.pool.force(amount);
        }
    }

    /// If it counts for an address, it now does so for this one. That is never refused.
    pub fn move_to(&mut self, address: IpAddr) {
        if self.address.is_some_and(|old| old != address) {
            let mut used = self.pool.used.lock();
            used.recount(self.address.replace(address), self.weight, 0);
            used.recount(self.address, 0, self.weight);
        }
    }

    /// Marks it as only kept for later, or as in use again. Neither is ever refused.
    pub fn set_idle(&mut self, is_idle: bool) {
        let weight = if is_idle { self.amount } else { self.amount * IDLE_DISCOUNT };
        self.pool.used.lock().recount(self.address, self.weight, weight);
        self.weight = weight;
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut used = self.pool.used.lock();
        used.total -= self.amount;
        used.recount(self.address, self.weight, 0);
    }
}
