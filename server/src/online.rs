//! What is going on: who is online, and what the operator has announced.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use sweepers_api::pb;
use sweepers_game::{Identity, RoomName};

use crate::clock::unix_ms;

/// One open feed or search that this node answers.
#[derive(Clone)]
pub(crate) struct OnlinePlayer {
    pub who: Option<Identity>,
    pub address: IpAddr,
    pub place: Activity,
    pub is_bot: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Activity {
    Room(RoomName),
    Queue,
    World,
}

impl OnlinePlayer {
    /// Somebody counts once, however many feeds they have. Without a token, so does an address.
    fn person(&self) -> Option<Person> {
        (!self.is_bot).then_some(self.who.map_or(Person::At(self.address), Person::Known))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Person {
    Known(Identity),
    At(IpAddr),
}

#[derive(Default)]
pub(crate) struct OnlineRegistry(Mutex<State>);

#[derive(Default)]
struct State {
    attendees: HashMap<u64, OnlinePlayer>,
    next: u64,
    /// How many of the attendees each is.
    people: HashMap<Person, u32>,
    searching: u32,
    /// How many are online and searching at the other nodes.
    elsewhere: [u32; 2],
    /// With the time at which it ends.
    announcement: Option<(pb::Announcement, u64)>,
}

/// Keeps an attendee on the list.
pub(crate) struct Attendance(Arc<OnlineRegistry>, u64);

impl OnlineRegistry {
    pub fn attend(self: &Arc<Self>, attendee: OnlinePlayer) -> Attendance {
        let state = &mut *self.0.lock();
        attendee
            .person()
            .into_iter()
            .for_each(|person| *state.people.entry(person).or_default() += 1);
        state.searching += u32::from(attendee.place == Activity::Queue);
        state.next += 1;
        state.attendees.insert(state.next, attendee);
        Attendance(self.clone(), state.next)
    }

    pub fn attendees(&self, most: usize) -> Vec<OnlinePlayer> {
        self.0
            .lock()
            .attendees
            .values()
            .take(most)
            .cloned()
            .collect()
    }

    /// How many are online and searching at this node.
    pub fn counts(&self) -> [u32; 2] {
        let state = self.0.lock();
        [state.people.len() as u32, state.searching]
    }

    pub fn set_counts_elsewhere(&self, counts: [u32; 2]) {
        self.0.lock().elsewhere = counts;
    }

    pub fn announcement(&self) -> Option<pb::Announcement> {
        self.0
            .lock()
            .announcement
            .clone()
            .filter(|(_, end)| *end > unix_ms())
            .map(|(announcement, _)| announcement)
    }

    pub fn set_announcement(&self, announcement: Option<(pb::Announcement, u64)>) {
        self.0.lock().announcement = announcement;
    }

    pub fn overview(&self) -> pb::GetOverviewResponse {
        let here = self.counts();
        let elsewhere = self.0.lock().elsewhere;
        pb::GetOverviewResponse {
            online: here[0] + elsewhere[0],
            searching: here[1] + elsewhere[1],
            announcement: self.announcement(),
            ..Default::default()
        }
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        let state = &mut *self.0.0.lock();
        let Some(attendee) = state.attendees.remove(&self.1) else {
            return;
        };
        state.searching -= u32::from(attendee.place == Activity::Queue);
        let Some(person) = attendee.person() else {
            return;
        };
        if let Some(count @ 2..) = state.people.remove(&person) {
            state.people.insert(person, count - 1);
        }
    }
}
