//! One digger's link to the world: what they see, their moves, and who else is there.

use anyhow::Result;
use sweepers_api::{Client, Lookout, LookoutEvent, Status, Terrain, TerrainEvent, pb};
use sweepers_game::world::{Claim, DiggerId, MISTAKE_COST, SectorId, WorldCell};

use super::event::WorldEvent;
use super::map::{SectorMap, percent_open};
use super::moves::WorldMoves;
use super::nearby::NearbyPlayers;
use crate::retry::Retry;
use crate::text::words;

/// A sector's time is taken a little after that of the move which changed it.
const OWN_CHANGE_MS: u64 = 1_000;

pub struct WorldSession {
    pub client: Client,
    /// As they were on entering.
    pub you: pb::Digger,
    pub score: u64,
    /// Where they begin.
    pub start: WorldCell,
    /// Where the server knew of work, on entering.
    pub work: WorldCell,
    pub lookout: Lookout,
    pub moves: WorldMoves,
    pub chart: SectorMap,
    pub nearby: NearbyPlayers,
    has_chart: bool,
}

impl WorldSession {
    /// Begins `at` a cell, or else where they left off, or else where there is work.
    pub async fn enter(
        client: &Client,
        patience: &Retry,
        request: pb::JoinWorldRequest,
        at: Option<WorldCell>,
    ) -> Result<Self, Status> {
        let entered = patience.call(client, request).await?;
        let (client, you) = (
            client.with_token(Some(entered.token)),
            entered.you.unwrap_or_default(),
        );
        let work = WorldCell {
            x: entered.x,
            y: entered.y,
        }
        .clamped();
        let start = at.unwrap_or(if you.dug_at_ms > 0 { you.spot() } else { work });
        Ok(Self {
            lookout: Lookout::new(client.clone(), start, start),
            moves: WorldMoves::new(client.clone()),
            chart: SectorMap::new(client.clone()),
            nearby: NearbyPlayers::default(),
            has_chart: false,
            score: entered.score,
            client,
            you,
            start,
            work,
        })
    }

    /// Gives the moves that are under way a moment to arrive.
    pub async fn leave(&mut self) {
        self.moves.close().await;
    }

    pub fn terrain(&self) -> &Terrain {
        self.lookout.terrain()
    }

    /// Says why not, if the move cannot be made now.
    pub fn dig(&mut self, claim: Claim, spot: WorldCell) -> Result<(), &'static str> {
        if !self.lookout.covers(spot, spot) {
            return Err("That part of the board has yet to arrive.");
        }
        self.moves.dig(claim, spot, self.lookout.terrain())
    }

    /// Waits until anything has changed. Most changes of cells are no news. Cancel-safe.
    pub async fn next(&mut self) -> Result<Vec<WorldEvent>, Status> {
        let news = tokio::select! {
            sighting = self.lookout.next() => self.see(sighting?),
            Some(answer) = self.moves.answered() => match answer {
                Ok((moves, reply)) => {
                    self.score = reply.score;
                    let played = moves.into_iter().zip(reply.outcomes());
                    played.map(|((claim, spot), outcome)| WorldEvent::Dug(claim, spot, outcome)).collect()
                }
                Err(status) => vec![WorldEvent::Refused(status)],
            },
            diggers = self.chart.refreshed() => match diggers {
                Ok(diggers) => {
                    self.meet(diggers);
                    vec![WorldEvent::MapUpdated { is_first: !std::mem::replace(&mut self.has_chart, true) }]
                }
                Err(status) => vec![WorldEvent::MapFailed(status)],
            },
        };
        self.moves.forget_shown(self.lookout.terrain());
        Ok(news)
    }

    fn meet(&mut self, diggers: Vec<pb::Digger>) {
        diggers
            .into_iter()
            .filter(|it| it.id != self.you.id)
            .for_each(|other| self.nearby.meet(other));
    }

    fn see(&mut self, sighting: LookoutEvent) -> Vec<WorldEvent> {
        let news = |event| match event {
            TerrainEvent::Appeared(id) => Some(WorldEvent::Woke(id)),
            TerrainEvent::Cleared(id, credited) => Some(WorldEvent::Cleared(id, credited)),
        };
        match sighting {
            LookoutEvent::Changed(events, diggers) => {
                self.meet(diggers);
                events
                    .into_iter()
                    .filter_map(news)
                    .inspect(|_| self.chart.doubt())
                    .collect()
            }
            LookoutEvent::Erased(ids) => {
                for id in ids {
                    self.nearby.forget(id);
                    self.chart.forget_name(id);
                }
                Vec::new()
            }
            LookoutEvent::Interrupted(status) => vec![WorldEvent::Interrupted(status)],
            LookoutEvent::Announcement(announcement) => {
                vec![WorldEvent::Announcement(announcement)]
            }
            _ => vec![WorldEvent::Opened],
        }
    }

    pub fn name_of(&self, id: DiggerId) -> &str {
        let known = || {
            self.nearby
                .name_of(id)
                .or(self.chart.name_of(id))
                .unwrap_or("somebody")
        };
        if id == self.you.id { "you" } else { known() }
    }

    /// Whether others have changed a sector since this player's last visit.
    pub fn is_new(&self, sector: &pb::SectorSummary) -> bool {
        sector.changed_at_ms > self.you.dug_at_ms.saturating_add(OWN_CHANGE_MS)
    }

    /// Such as "Sector 1,-2 is 63% open."
    pub fn describe_sector(&self, id: SectorId) -> String {
        let state = match self.chart.sectors.get(&id) {
            None => "sleeps".to_owned(),
            Some(sector) if sector.safe_left == 0 => {
                format!(
                    "is cleared, and credited to {}",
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

    /// `None` for what is not worth a word.
    pub fn describe(&self, news: &WorldEvent) -> Option<String> {
        let wrong = |what: String| format!("{what} It costs {MISTAKE_COST} points.");
        Some(match *news {
            WorldEvent::Woke(id) => format!("Sector {id} wakes."),
            WorldEvent::Cleared(id, digger) => {
                format!(
                    "Sector {id} is cleared, and credited to {}.",
                    self.name_of(digger)
                )
            }
            WorldEvent::Dug(Claim::Flag, spot, pb::DigOutcome::Mistake) => {
                wrong(format!("No mine is at {spot}."))
            }
            WorldEvent::Dug(_, spot, pb::DigOutcome::Mistake) => {
                wrong(format!("A mine, at {spot}!"))
            }
            WorldEvent::Dug(_, spot, pb::DigOutcome::OutOfReach) => match self.terrain().tile(spot)
            {
                Some(_) => "Dig next to an open cell.".to_owned(),
                None => "That sector sleeps, until one beside it is half open.".to_owned(),
            },
            WorldEvent::Refused(ref status) => {
                format!("A move may not have been made: {}.", status.message())
            }
            WorldEvent::Interrupted(ref status) => format!("Reconnecting: {}.", status.message()),
            WorldEvent::Announcement(ref announcement) => words::announcement(announcement),
            WorldEvent::MapUpdated { is_first: true } if self.you.dug_at_ms > 0 => {
                self.since_last_visit()
            }
            _ => return None,
        })
    }

    fn since_last_visit(&self) -> String {
        let changed = Vec::from_iter(self.chart.sectors.values().filter(|it| self.is_new(it)));
        let (cleared, when) = (
            changed.iter().filter(|it| it.safe_left == 0).count(),
            words::ago(self.you.dug_at_ms),
        );
        match changed.len() as u64 {
            0 => format!("You last dug {when}. Nothing has changed around here."),
            count => format!(
                "You last dug {when}. {} changed nearby, {cleared} now cleared.",
                words::count(count, "sector")
            ),
        }
    }
}
