//! Tracks who is online, and the operator's current announcement.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use sweepers_api::pb;
use sweepers_game::{Identity, RoomName};

use crate::util::clock::unix_ms;

/// The client behind one open feed or search that this node serves.
#[derive(Clone)]
pub(crate) struct OnlinePlayer {
    pub who: Option<Identity>,
    pub address: IpAddr,
    pub activity: Activity,
    pub is_bot: bool,
}

/// What a client is watching or waiting in.
#[derive(Clone, PartialEq)]
pub(crate) enum Activity {
    Room(RoomName),
    Queue,
    World,
}

impl OnlinePlayer {
    /// What this counts as among the people online. A bot does not count.
    fn person(&self) -> Option<PersonKey> {
        match self.who {
            _ if self.is_bot => None,
            Some(who) => Some(PersonKey::Identity(who)),
            None => Some(PersonKey::Address(self.address)),
        }
    }
}

/// Makes a person count once, however many feeds they have. Clients without a token count once for
/// each address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PersonKey {
    Identity(Identity),
    Address(IpAddr),
}

/// Everybody who is online at this node, the other nodes' counts, and the announcement.
#[derive(Default)]
pub(crate) struct OnlineRegistry(Mutex<OnlineState>);

#[derive(Default)]
struct OnlineState {
    entries: HashMap<u64, OnlinePlayer>,
    last_id: u64,
    /// How many entries each person has.
    people: HashMap<PersonKey, u32>,
    searching: u32,
    /// How many people are online, and how many are searching, at the other nodes.
    elsewhere: [u32; 2],
    /// The announcement, and when it ends in Unix milliseconds.
    announcement: Option<(pb::Announcement, u64)>,
}

/// Keeps a player in the registry until it is dropped.
pub(crate) struct OnlineGuard {
    registry: Arc<OnlineRegistry>,
    id: u64,
}

impl OnlineRegistry {
    /// Lists a player as online for as long as the result is kept.
    pub fn register(self: &Arc<Self>, player: OnlinePlayer) -> OnlineGuard {
        let state = &mut *self.0.lock();
        if let Some(person) = player.person() {
            *state.people.entry(person).or_default() += 1;
        }
        state.searching += u32::from(player.activity == Activity::Queue);
        state.last_id += 1;
        state.entries.insert(state.last_id, player);
        OnlineGuard {
            registry: self.clone(),
            id: state.last_id,
        }
    }

    /// Up to `max` entries, in no particular order.
    pub fn list(&self, max: usize) -> Vec<OnlinePlayer> {
        self.0.lock().entries.values().take(max).cloned().collect()
    }

    /// How many people are online, and how many are searching, at this node.
    pub fn counts(&self) -> [u32; 2] {
        let state = self.0.lock();
        [state.people.len() as u32, state.searching]
    }

    pub fn set_counts_elsewhere(&self, counts: [u32; 2]) {
        self.0.lock().elsewhere = counts;
    }

    /// The operator's announcement, unless it has ended.
    pub fn announcement(&self) -> Option<pb::Announcement> {
        let state = self.0.lock();
        let (announcement, ends_at_ms) = state.announcement.as_ref()?;
        (*ends_at_ms > unix_ms()).then(|| announcement.clone())
    }

    pub fn set_announcement(&self, announcement: Option<(pb::Announcement, u64)>) {
        self.0.lock().announcement = announcement;
    }

    /// The counts of the whole cluster, and the announcement.
    pub fn overview(&self) -> pb::GetOverviewResponse {
        let [online_here, searching_here] = self.counts();
        let [online_elsewhere, searching_elsewhere] = self.0.lock().elsewhere;
        pb::GetOverviewResponse {
            online: online_here + online_elsewhere,
            searching: searching_here + searching_elsewhere,
            announcement: self.announcement(),
            ..Default::default()
        }
    }
}

impl Drop for OnlineGuard {
    fn drop(&mut self) {
        let state = &mut *self.registry.0.lock();
        let Some(player) = state.entries.remove(&self.id) else {
            return;
        };
        state.searching -= u32::from(player.activity == Activity::Queue);
        let Some(person) = player.person() else {
            return;
        };
        if let Some(count) = state.people.remove(&person)
            && count > 1
        {
            state.people.insert(person, count - 1);
        }
    }
}
