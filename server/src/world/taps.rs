//! Who watches which sectors, and what each has yet to be sent.
//!
//! Messages that are joined end to end read as one. So news is encoded once, and a tap's queue is just bytes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use prost::Message;
use sweepers_api::pb;
use sweepers_game::world::SectorId;
use tokio::sync::Notify;
use tokio::time::Instant;
use tonic::Status;

use crate::identity::{Caller, Peer};

/// Beyond this, sending the window again costs no more. It holds a whole one.
const QUEUED_BYTES: usize = 96 << 10;

#[derive(Default)]
pub(super) struct Taps(Mutex<State>);

#[derive(Default)]
struct State {
    taps: HashMap<u64, Tap>,
    watchers: HashMap<SectorId, HashSet<u64>>,
    next: u64,
    announcement: Option<pb::Announcement>,
    ended: Option<Status>,
}

struct Tap {
    window: pb::Window,
    caller: Caller,
    next: Next,
    /// Since when it has had something that was not taken.
    unread_since: Option<Instant>,
    /// The time of the last announcement that it got. `None` until its first message, which is its window.
    announced_at: Option<u64>,
    bell: Arc<Notify>,
}

pub(super) enum Next {
    Wait,
    Send(Vec<u8>),
    /// It has missed something, and takes no news until it is shown its window again.
    Stale,
    End(Status),
}

impl Tap {
    fn set(&mut self, next: Next) {
        if !matches!(self.next, Next::End(_)) {
            self.next = next;
            self.unread_since.get_or_insert_with(Instant::now);
            self.bell.notify_one();
        }
    }

    fn add(&mut self, news: &[u8]) {
        match &mut self.next {
            Next::Wait => self.set(Next::Send(news.to_vec())),
            Next::Send(queue) if queue.len() + news.len() <= QUEUED_BYTES => {
                queue.extend_from_slice(news)
            }
            Next::Send(_) => self.set(Next::Stale),
            Next::Stale | Next::End(_) => {}
        }
    }
}

impl Taps {
    /// A new one is stale. Its bell rings whenever [`Taps::take`] has something.
    pub fn add(&self, window: pb::Window, caller: Caller, bell: Arc<Notify>) -> u64 {
        let state = &mut *self.0.lock();
        state.next += 1;
        window
            .sectors()
            .for_each(|id| _ = state.watchers.entry(id).or_default().insert(state.next));
        state.taps.insert(
            state.next,
            Tap {
                window,
                caller,
                next: Next::Stale,
                unread_since: None,
                announced_at: None,
                bell,
            },
        );
        state.next
    }

    pub fn remove(&self, tap: u64) {
        let state = &mut *self.0.lock();
        for id in state
            .taps
            .remove(&tap)
            .into_iter()
            .flat_map(|it| it.window.sectors())
        {
            if state
                .watchers
                .get_mut(&id)
                .is_some_and(|watchers| watchers.remove(&tap) && watchers.is_empty())
            {
                state.watchers.remove(&id);
            }
        }
    }

    pub fn take(&self, tap: u64) -> Next {
        let state = &mut *self.0.lock();
        let Some(tap) = state.taps.get_mut(&tap) else {
            return Next::Wait;
        };
        tap.unread_since = None;
        if let Some(announcement) = &state.announcement
            && tap
                .announced_at
                .is_some_and(|at| at != announcement.made_at_ms)
        {
            tap.announced_at = Some(announcement.made_at_ms);
            let message = pb::WatchWorldResponse {
                announcement: Some(announcement.clone()),
                ..Default::default()
            };
            return Next::Send(message.encode_to_vec());
        }
        if matches!(tap.next, Next::Send(_)) {
            tap.announced_at.get_or_insert(0);
        }
        match (&tap.next, &state.ended) {
            (Next::Stale | Next::Wait, Some(status)) => Next::End(status.clone()),
            (Next::Stale, None) => Next::Stale,
            _ => std::mem::replace(&mut tap.next, Next::Wait),
        }
    }

    /// Gives `news` of a sector to its watchers. Without any, it is not made.
    pub fn tell(&self, id: SectorId, news: impl FnOnce() -> Vec<u8>) {
        let State { taps, watchers, .. } = &mut *self.0.lock();
        let Some(watchers) = watchers.get(&id) else {
            return;
        };
        let news = news();
        for watcher in watchers {
            taps.get_mut(watcher)
                .into_iter()
                .for_each(|tap| tap.add(&news));
        }
    }

    pub fn tell_all(&self, news: &[u8]) {
        for tap in self.0.lock().taps.values_mut() {
            tap.add(news);
        }
    }

    /// Starts a tap afresh, from the whole of its window.
    pub fn show(&self, tap: u64, window: Vec<u8>) {
        self.0
            .lock()
            .taps
            .get_mut(&tap)
            .map(|tap| tap.set(Next::Send(window)))
            .unwrap_or_default();
    }

    /// Sets what every watcher is told once.
    pub fn announce(&self, announcement: Option<pb::Announcement>) {
        let state = &mut *self.0.lock();
        if state.announcement != announcement {
            state.announcement = announcement;
            state.taps.values().for_each(|tap| tap.bell.notify_one());
        }
    }

    /// After a commit that failed, nobody knows whether it was stored.
    pub fn doubt_all(&self) {
        self.0
            .lock()
            .taps
            .values_mut()
            .for_each(|tap| tap.set(Next::Stale));
    }

    pub fn end_all(&self, status: &Status) {
        let state = &mut *self.0.lock();
        state.ended = Some(status.clone());
        state.taps.values().for_each(|tap| tap.bell.notify_one());
    }

    /// Ends the taps of callers who are no longer welcome, and returns the peers who have stopped reading.
    pub fn patrol(
        &self,
        check: impl Fn(&Caller) -> Result<(), Status>,
        is_too_long: impl Fn(Instant) -> bool,
    ) -> Vec<Peer> {
        let mut neglectful = Vec::new();
        for tap in self.0.lock().taps.values_mut() {
            if let Err(refusal) = check(&tap.caller) {
                tap.set(Next::End(refusal));
            }
            neglectful.extend(
                tap.unread_since
                    .is_some_and(&is_too_long)
                    .then(|| tap.caller.peer.clone()),
            );
        }
        neglectful
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_that_is_not_read_holds_a_bounded_queue_and_hears_only_of_its_window() {
        let (taps, here) = (Taps::default(), SectorId::default());
        let caller = Caller {
            peer: Peer::local(),
            identity: None,
            token: None,
        };
        let tap = taps.add(pb::Window::between(here, here), caller, Arc::default());
        taps.show(tap, vec![1]);
        taps.tell(here, || vec![2]);
        taps.tell(here.offset(1, 0), || unreachable!());
        assert!(matches!(taps.take(tap), Next::Send(bytes) if bytes == [1, 2]));
        (0..100).for_each(|_| taps.tell(here, || vec![0; 1_024]));
        assert!(matches!(taps.take(tap), Next::Stale));
        taps.remove(tap);
        assert!(taps.0.lock().watchers.is_empty());
    }
}
