//! Limits on how many of a thing exist at once, in all and for an address.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tonic::Status;

use crate::errors;

pub(crate) struct Pool {
    /// A plural, which is also the end of its flag's name.
    what: &'static str,
    max: u64,
    max_per_address: Option<u64>,
    used: Mutex<Used>,
}

#[derive(Default)]
struct Used {
    total: u64,
    by_address: HashMap<IpAddr, u64>,
}

/// A share of a [`Pool`], given back on drop.
pub(crate) struct Permit {
    pool: Arc<Pool>,
    address: Option<IpAddr>,
    amount: u64,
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
        if used.total + amount > *max {
            return Err(errors::at_capacity(format!(
                "the server is full: it holds {max} {what} (--max-{what})"
            )));
        }
        let address = address.zip(self.max_per_address);
        if let Some((address, max)) = address {
            if used.by_address.get(&address).copied().unwrap_or(0) >= max {
                let why = format!(
                    "your address has too many {what}: the limit is {max} (--max-{what}-per-address)"
                );
                return Err(errors::at_capacity(why));
            }
            *used.by_address.entry(address).or_default() += 1;
        }
        used.total += amount;
        Ok(Permit { pool: self.clone(), address: address.map(|(address, _)| address), amount })
    }

    /// Counts something that exists whether or not there is room for it.
    pub fn force(self: &Arc<Self>, amount: u64) -> Permit {
        self.used.lock().total += amount;
        Permit { pool: self.clone(), address: None, amount }
    }
}

impl Permit {
    pub fn resize(&mut self, amount: u64) {
        if amount != self.amount {
            *self = self.pool.force(amount);
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut used = self.pool.used.lock();
        used.total -= self.amount;
        if let Some(Entry::Occupied(mut count)) = self.address.map(|address| used.by_address.entry(address)) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}
