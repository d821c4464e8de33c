//! Who is looking at which place in the world, and what they have said there. None of it is stored.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::ChatText;
use sweepers_game::world::{DiggerId, WorldCell};
use tokio::time::Instant;

use crate::util::clock::unix_ms;

const VISITOR_TTL: Duration = Duration::from_secs(12);
const MAX_VISITORS: usize = 10_000;
const MAX_VISITORS_SENT: usize = 100;
const LINE_TTL: Duration = Duration::from_secs(10 * 60);
const MAX_LINES: usize = 200;
const MAX_LINES_SENT: usize = 30;

/// Somebody who points or speaks.
pub(super) struct Speaker {
    pub id: DiggerId,
    pub full_id: String,
    pub name: String,
}

struct Entry<T> {
    message: T,
    cell: WorldCell,
    full_id: String,
    at: Instant,
}

/// The messages of the first `limit` entries that lie in `window`.
fn messages_within<'a, T: Clone + 'a>(
    window: pb::Window,
    entries: impl Iterator<Item = &'a Entry<T>>,
    limit: usize,
) -> Vec<T> {
    entries
        .filter(|entry| window.contains(entry.cell.sector()))
        .take(limit)
        .map(|entry| entry.message.clone())
        .collect()
}

#[derive(Default)]
pub(super) struct NearbyPlayers {
    visitors: HashMap<DiggerId, Entry<pb::Visitor>>,
    /// Oldest first.
    lines: VecDeque<Entry<pb::WorldChatLine>>,
    last_line_id: u64,
}

impl NearbyPlayers {
    /// Notes where somebody looks, and returns what to tell those who watch that place.
    pub fn point(&mut self, speaker: Speaker, cell: WorldCell, ping: bool) -> pb::Visitor {
        let visitor = pb::Visitor {
            id: speaker.id,
            name: speaker.name,
            place: Some(cell.into()),
            ping: false,
        };
        if self.visitors.len() < MAX_VISITORS || self.visitors.contains_key(&speaker.id) {
            let entry = Entry {
                message: visitor.clone(),
                cell,
                full_id: speaker.full_id,
                at: Instant::now(),
            };
            self.visitors.insert(speaker.id, entry);
        }
        pb::Visitor { ping, ..visitor }
    }

    /// Keeps a line of chat, and returns it.
    pub fn say(&mut self, speaker: Speaker, cell: WorldCell, text: &ChatText) -> pb::WorldChatLine {
        // Counting from the time keeps a new line's id apart from those before a restart.
        self.last_line_id = unix_ms().max(self.last_line_id + 1);
        let line = pb::WorldChatLine {
            id: self.last_line_id,
            digger_id: speaker.id,
            name: speaker.name,
            text: text.to_string(),
            place: Some(cell.into()),
        };
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(Entry {
            message: line.clone(),
            cell,
            full_id: speaker.full_id,
            at: Instant::now(),
        });
        line
    }

    /// Adds those who look into `window`, and its latest chat, to the message that has the whole window.
    pub fn add_to(&self, message: &mut pb::WatchWorldResponse, window: pb::Window) {
        message.visitors = messages_within(window, self.visitors.values(), MAX_VISITORS_SENT);
        message.chat = messages_within(window, self.lines.iter().rev(), MAX_LINES_SENT);
        message.chat.reverse();
    }

    /// Every line that is kept, oldest first. `room` is what the records call the world.
    pub fn records(&self, room: &str) -> Vec<pb::ChatRecord> {
        let record = |entry: &Entry<pb::WorldChatLine>| pb::ChatRecord {
            room: room.to_owned(),
            line_id: entry.message.id,
            full_id: entry.full_id.clone(),
            name: entry.message.name.clone(),
            text: entry.message.text.clone(),
            reported_at_ms: 0,
        };
        self.lines.iter().map(record).collect()
    }

    /// Returns whether there was such a line.
    pub fn delete_line(&mut self, id: u64) -> bool {
        let count = self.lines.len();
        self.lines.retain(|line| line.message.id != id);
        self.lines.len() < count
    }

    /// Drops the lines and the places of each player whose full id `is_gone`.
    pub fn remove(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.visitors
            .retain(|_, visitor| !is_gone(&visitor.full_id));
        self.lines.retain(|line| !is_gone(&line.full_id));
    }

    /// Drops whatever is too old to show.
    pub fn expire(&mut self) {
        self.visitors
            .retain(|_, visitor| visitor.at.elapsed() < VISITOR_TTL);
        self.lines.retain(|line| line.at.elapsed() < LINE_TTL);
    }
}
