//! One player's connection to the world: what they see, their moves, and who else is there.

use anyhow::Result;
use sweepers_api::{Client, Lookout, LookoutEvent, Status, Terrain, TerrainEvent, pb};
use sweepers_game::world::{Claim, DiggerId, MISTAKE_COST, SectorId, WorldCell};

use super::chat::WorldChat;
use super::event::WorldEvent;
use super::map::{SectorMap, percent_open};
use super::moves::{Move, WorldMoves};
use super::nearby::NearbyPlayers;
use crate::retry::Retry;
use crate::text::words;

/// The server records a sector's change slightly later than the move that caused it. So a change
/// this soon after the player's last move counts as their own.
const OWN_CHANGE_MARGIN_MS: u64 = 1_000;

/// A player's connection to the world. Call [`WorldSession::next`] in a loop to keep it up to date.
pub struct WorldSession {
    pub client: Client,
    /// The player as they were on entering. Its last move is from their previous visit.
    pub you: pb::Digger,
    pub score: u64,
    /// The cell at which the player starts.
    pub start: WorldCell,
    /// A cell in an unfinished sector, which the server suggested when the player joined.
    pub suggested_cell: WorldCell,
    /// Follows the cells in view.
    pub lookout: Lookout,
    pub moves: WorldMoves,
    pub sector_map: SectorMap,
    pub nearby: NearbyPlayers,
    pub chat: WorldChat,
    has_received_map: bool,
}

impl WorldSession {
    /// Joins the world. The player starts `at` the given cell, or else where they left off, or else
    /// at the cell that the server suggests.
    pub async fn enter(
        client: &Client,
        retry: &Retry,
        request: pb::JoinWorldRequest,
        at: Option<WorldCell>,
    ) -> Result<Self, Status> {
        let joined = retry.call(client, request).await?;
        let client = client.with_token(Some(joined.token));
        let you = joined.you.unwrap_or_default();
        let suggested_cell = WorldCell {
            x: joined.x,
            y: joined.y,
        }
        .clamped();
        let start = match at {
            Some(cell) => cell,
            None if you.dug_at_ms > 0 => you.cell(),
            None => suggested_cell,
        };
        Ok(Self {
            lookout: Lookout::new(client.clone(), start, start),
            moves: WorldMoves::new(client.clone()),
            sector_map: SectorMap::new(client.clone()),
            nearby: NearbyPlayers::default(),
            chat: WorldChat::new(client.clone()),
            has_received_map: false,
            score: joined.score,
            client,
            you,
            start,
            suggested_cell,
        })
    }

    /// Waits a moment for the remaining moves to be sent.
    pub async fn leave(&mut self) {
        self.moves.close().await;
    }

    pub fn terrain(&self) -> &Terrain {
        self.lookout.terrain()
    }

    /// Queues a move, or returns a sentence that says why it cannot be made now.
    pub fn dig(&mut self, claim: Claim, cell: WorldCell) -> Result<(), &'static str> {
        if !self.lookout.covers(cell, cell) {
            return Err("That part of the board is still loading.");
        }
        self.moves.dig(claim, cell, self.lookout.terrain())
    }

    /// Waits until anything has changed. The list of events is often empty, because an ordinary
    /// change of cells only updates the terrain. An error is the end of the feed. Cancel-safe.
    pub async fn next(&mut self) -> Result<Vec<WorldEvent>, Status> {
        let events = tokio::select! {
            event = self.lookout.next() => {
                let mut events = self.on_lookout_event(event?);
                events.extend(self.on_nearby_activity());
                events
            }
            reply = self.chat.next_reply() => Vec::from_iter(reply.err().map(WorldEvent::NotSaid)),
            Some(result) = self.moves.next_reply() => match result {
                Ok((moves, reply)) => self.on_dig_reply(moves, &reply),
                Err(status) => vec![WorldEvent::Refused(status)],
            },
            result = self.sector_map.next_update() => match result {
                Ok(diggers) => vec![self.on_map_update(diggers)],
                Err(status) => vec![WorldEvent::MapFailed(status)],
            },
        };
        self.moves.forget_shown(self.lookout.terrain());
        Ok(events)
    }

    fn on_lookout_event(&mut self, event: LookoutEvent) -> Vec<WorldEvent> {
        match event {
            LookoutEvent::Opened => vec![WorldEvent::Opened],
            LookoutEvent::Changed(sector_events, diggers) => {
                self.update_nearby(diggers);
                if !sector_events.is_empty() {
                    self.sector_map.mark_outdated();
                }
                let to_world_event = |event| match event {
                    TerrainEvent::Appeared(id) => WorldEvent::Woke(id),
                    TerrainEvent::Cleared(id, credited) => WorldEvent::Cleared(id, credited),
                };
                sector_events.into_iter().map(to_world_event).collect()
            }
            LookoutEvent::Erased(ids) => {
                for id in ids {
                    self.nearby.forget(id);
                    self.chat.delete(|line| line.digger_id == id);
                    self.sector_map.forget_name(id);
                }
                Vec::new()
            }
            LookoutEvent::Interrupted(status) => vec![WorldEvent::Interrupted(status)],
            LookoutEvent::Announcement(announcement) => {
                vec![WorldEvent::Announcement(announcement)]
            }
        }
    }

    /// Notes who looks where and what they say, and returns the new pings and lines.
    fn on_nearby_activity(&mut self) -> Vec<WorldEvent> {
        let activity = self.lookout.take_activity();
        let mut events = Vec::new();
        for visitor in activity.visitors {
            let cell = WorldCell::from(visitor.place.unwrap_or_default()).clamped();
            if visitor.id != self.you.id {
                self.nearby.see(visitor.id, visitor.name, cell);
            }
            if visitor.ping && self.chat.filter.shows(visitor.id) {
                events.push(WorldEvent::Pinged(visitor.id, cell));
            }
        }
        for line in activity.chat {
            events.extend(self.chat.hear(line).map(WorldEvent::Said));
        }
        self.chat
            .delete(|line| activity.deleted_chat_ids.contains(&line.id));
        events
    }

    fn on_dig_reply(&mut self, moves: Vec<Move>, reply: &pb::DigResponse) -> Vec<WorldEvent> {
        self.score = reply.score;
        moves
            .into_iter()
            .zip(reply.outcomes())
            .map(|((claim, cell), outcome)| WorldEvent::Dug(claim, cell, outcome))
            .collect()
    }

    fn on_map_update(&mut self, diggers: Vec<pb::Digger>) -> WorldEvent {
        self.update_nearby(diggers);
        let is_first = !self.has_received_map;
        self.has_received_map = true;
        WorldEvent::MapUpdated { is_first }
    }

    fn update_nearby(&mut self, diggers: Vec<pb::Digger>) {
        for digger in diggers {
            if digger.id != self.you.id {
                self.nearby.update(digger);
            }
        }
    }

    /// What to call a player in a sentence: "you", their name, or "somebody" if that is unknown.
    pub fn name_of(&self, id: DiggerId) -> &str {
        if id == self.you.id {
            return "you";
        }
        self.nearby
            .name_of(id)
            .or(self.sector_map.name_of(id))
            .unwrap_or("somebody")
    }

    /// Whether others have changed a sector since this player's last visit.
    pub fn is_new(&self, sector: &pb::SectorSummary) -> bool {
        sector.changed_at_ms > self.you.dug_at_ms.saturating_add(OWN_CHANGE_MARGIN_MS)
    }

    /// A sentence on the state of a sector, such as "Sector 1,-2 is 63% open."
    pub fn describe_sector(&self, id: SectorId) -> String {
        let state = match self.sector_map.sectors.get(&id) {
            None => "is locked".to_owned(),
            Some(sector) if sector.safe_left == 0 => {
                format!(
                    "was cleared, mostly by {}",
                    self.name_of(sector.credited_id)
                )
            }
            Some(sector) => format!(
                "is {}% open, and has {} mines",
                percent_open(sector),
                sector.mines
            ),
        };
        format!("Sector {id} {state}.")
    }

    /// A sentence that tells the player of an event, or `None` if it needs no mention.
    pub fn describe(&self, event: &WorldEvent) -> Option<String> {
        match event {
            WorldEvent::Woke(id) => Some(format!("Sector {id} is unlocked.")),
            WorldEvent::Cleared(id, digger) => {
                let name = self.name_of(*digger);
                Some(format!("Sector {id} was cleared, mostly by {name}."))
            }
            WorldEvent::Dug(claim, cell, outcome) => self.describe_move(*claim, *cell, *outcome),
            WorldEvent::Refused(status) => Some(format!(
                "A move may not have been made: {}.",
                status.message()
            )),
            WorldEvent::Said(line) => Some(format!("> {}: {}", line.name, line.text)),
            WorldEvent::Pinged(id, cell) if *id == self.you.id => {
                Some(format!("You point at {cell}."))
            }
            WorldEvent::Pinged(id, cell) => {
                Some(format!("* {} points at {cell}.", self.name_of(*id)))
            }
            WorldEvent::NotSaid(status) => Some(words::sentence(status.message())),
            WorldEvent::Interrupted(status) => Some(format!("Reconnecting: {}.", status.message())),
            WorldEvent::Announcement(announcement) => Some(words::announcement(announcement)),
            WorldEvent::MapUpdated { is_first: true } if self.you.dug_at_ms > 0 => {
                Some(self.describe_changes_since_last_visit())
            }
            WorldEvent::Opened | WorldEvent::MapUpdated { .. } | WorldEvent::MapFailed(_) => None,
        }
    }

    /// Like [`WorldSession::describe`], without coordinates. It is for a screen, which shows the place.
    pub fn describe_in_view(&self, event: &WorldEvent) -> Option<String> {
        Some(match *event {
            WorldEvent::Woke(_) => "A new sector is unlocked.".to_owned(),
            WorldEvent::Cleared(_, digger) => {
                format!("A sector was cleared, mostly by {}.", self.name_of(digger))
            }
            WorldEvent::Dug(Claim::Flag, _, pb::DigOutcome::Mistake) => {
                format!("That cell has no mine. You lose {MISTAKE_COST} points.")
            }
            WorldEvent::Dug(_, _, pb::DigOutcome::Mistake) => {
                format!("You hit a mine, and lose {MISTAKE_COST} points.")
            }
            _ => return self.describe(event),
        })
    }

    /// Explains a move that went wrong. Returns `None` for any other.
    fn describe_move(
        &self,
        claim: Claim,
        cell: WorldCell,
        outcome: pb::DigOutcome,
    ) -> Option<String> {
        let text = match outcome {
            pb::DigOutcome::Mistake if claim == Claim::Flag => {
                format!("There is no mine at {cell}. You lose {MISTAKE_COST} points.")
            }
            pb::DigOutcome::Mistake => {
                format!("You hit a mine at {cell}. You lose {MISTAKE_COST} points.")
            }
            pb::DigOutcome::OutOfReach => match self.terrain().tile(cell) {
                Some(_) => "You can only play next to an open cell.".to_owned(),
                None => {
                    "That sector is locked until half of a sector beside it is open.".to_owned()
                }
            },
            pb::DigOutcome::Right | pb::DigOutcome::Unchanged | pb::DigOutcome::Unspecified => {
                return None;
            }
        };
        Some(text)
    }

    fn describe_changes_since_last_visit(&self) -> String {
        let when = words::ago(self.you.dug_at_ms);
        let sectors = self.sector_map.sectors.values();
        let changed: Vec<_> = sectors.filter(|sector| self.is_new(sector)).collect();
        if changed.is_empty() {
            return format!("You last played {when}. Nothing has changed around here.");
        }
        let cleared = changed
            .iter()
            .filter(|sector| sector.safe_left == 0)
            .count();
        let changed = words::count(changed.len() as u64, "sector");
        format!(
            "You last played {when}. Since then, {changed} changed nearby, and {cleared} of them got cleared."
        )
    }
}
