//! How many connections there are, in all and from each address.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::setup::Limits;

#[derive(Clone, Default)]
pub struct Admission(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    total: u32,
    /// Each address's connections, and its places for bots.
    by_address: HashMap<IpAddr, (u32, Arc<Semaphore>)>,
}

/// One connection's, until it is dropped.
pub struct Place {
    admission: Admission,
    address: IpAddr,
    pub bots: Arc<Semaphore>,
}

impl Admission {
    /// An error is for the visitor.
    pub fn admit(&self, address: IpAddr, limits: &Limits) -> Result<Place, String> {
        let Limits { max_connections: most, max_connections_per_address: most_each, .. } = *limits;
        let (address, mut counts) = (sweepers_api::subscriber(address), self.0.lock());
        if counts.total >= most {
            return Err(format!("the gateway is full: it holds {most} connections (--max-connections)"));
        }
        if counts.by_address.get(&address).is_some_and(|(count, _)| *count >= most_each) {
            return Err(format!(
                "your address has {most_each} connections already (--max-connections-per-address)"
            ));
        }
        counts.total += 1;
        let new = || (0, Arc::new(Semaphore::new(limits.max_bots_per_address as usize)));
        let (count, bots) = counts.by_address.entry(address).or_insert_with(new);
        *count += 1;
        Ok(Place { admission: self.clone(), address, bots: bots.clone() })
    }

    pub fn total(&self) -> u32 {
        self.0.lock().total
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut counts = self.admission.0.lock();
        counts.total -= 1;
        if let Some((count @ 2.., bots)) = counts.by_address.remove(&self.address) {
            counts.by_address.insert(self.address, (count - 1, bots));
        }
    }
}
