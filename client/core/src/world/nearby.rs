//! The others who are digging.

use std::collections::BTreeMap;
use std::time::Duration;

use sweepers_api::{pb, printable};
use sweepers_game::world::{DiggerId, WorldCell};
use tokio::time::Instant;

const MOST_KNOWN: usize = 200;
/// As long as the server counts somebody as digging.
const KNOWN_FOR: Duration = Duration::from_secs(120);

/// Each with when they were last seen to move. Their names are safe to print.
#[derive(Default)]
pub struct NearbyPlayers(BTreeMap<DiggerId, (pb::Digger, Instant)>);

impl NearbyPlayers {
    /// Past the limit, whoever has moved longest ago is forgotten.
    pub(super) fn meet(&mut self, digger: pb::Digger) {
        if self
            .0
            .get(&digger.id)
            .is_none_or(|(known, _)| known.dug_at_ms < digger.dug_at_ms)
        {
            self.0.insert(
                digger.id,
                (
                    pb::Digger {
                        name: printable(&digger.name),
                        ..digger
                    },
                    Instant::now(),
                ),
            );
        }
        if self.0.len() > MOST_KNOWN
            && let Some((&id, _)) = self
                .0
                .iter()
                .min_by_key(|(_, (digger, _))| digger.dug_at_ms)
        {
            self.0.remove(&id);
        }
    }

    pub(super) fn forget(&mut self, id: DiggerId) {
        self.0.remove(&id);
    }

    pub fn name_of(&self, id: DiggerId) -> Option<&str> {
        self.0.get(&id).map(|(digger, _)| digger.name.as_str())
    }

    /// Those who have moved within `time`.
    pub fn active(&self, time: Duration) -> impl Iterator<Item = &pb::Digger> {
        self.0
            .values()
            .filter(move |(_, seen)| seen.elapsed() < time)
            .map(|(digger, _)| digger)
    }

    /// Everybody, the nearest first.
    pub fn around(&self, spot: WorldCell) -> Vec<&pb::Digger> {
        let mut all = Vec::from_iter(self.active(KNOWN_FOR));
        all.sort_by_key(|digger| digger.spot().distance(spot));
        all
    }
}
