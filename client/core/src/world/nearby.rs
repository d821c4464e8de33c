//! Keeps track of the other players in the world, and of where each last moved or looked.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use sweepers_api::{pb, printable};
use sweepers_game::world::{DiggerId, WorldCell};
use tokio::time::Instant;

const MAX_PLAYERS: usize = 200;
/// How long a player is listed after their last move. The server's map uses the same time.
const LISTED_FOR: Duration = Duration::from_secs(120);

/// The other players that the feed or the map has reported. Their names are safe to print.
#[derive(Default)]
pub struct NearbyPlayers {
    players: BTreeMap<DiggerId, KnownPlayer>,
}

struct KnownPlayer {
    digger: pb::Digger,
    /// When this client first heard of their latest move.
    seen_at: Instant,
}

impl NearbyPlayers {
    /// Records a player's move, unless it or a later one is known already. If that makes too many
    /// players, the one whose last move is the oldest is forgotten.
    pub(super) fn update(&mut self, mut digger: pb::Digger) {
        let known = self.players.get(&digger.id);
        if known.is_some_and(|known| known.digger.dug_at_ms >= digger.dug_at_ms) {
            return;
        }
        digger.name = printable(&digger.name);
        let seen_at = Instant::now();
        self.players
            .insert(digger.id, KnownPlayer { digger, seen_at });

        if self.players.len() > MAX_PLAYERS {
            let oldest = self
                .players
                .values()
                .min_by_key(|player| player.digger.dug_at_ms);
            if let Some(oldest) = oldest {
                self.forget(oldest.digger.id);
            }
        }
    }

    /// Records where a player looks. It counts like a move that they make now.
    pub(super) fn see(&mut self, id: DiggerId, name: String, cell: WorldCell) {
        let known = self
            .players
            .remove(&id)
            .map(|player| player.digger)
            .unwrap_or_default();
        let now_ms = UNIX_EPOCH
            .elapsed()
            .map_or(0, |since| since.as_millis() as u64);
        self.update(pb::Digger {
            id,
            name,
            x: cell.x,
            y: cell.y,
            dug_at_ms: known.dug_at_ms.max(now_ms),
            ..known
        });
    }

    pub(super) fn forget(&mut self, id: DiggerId) {
        self.players.remove(&id);
    }

    pub fn name_of(&self, id: DiggerId) -> Option<&str> {
        self.players
            .get(&id)
            .map(|player| player.digger.name.as_str())
    }

    /// The players who were seen to move within the last `period`.
    pub fn active(&self, period: Duration) -> impl Iterator<Item = &pb::Digger> {
        self.players
            .values()
            .filter(move |player| player.seen_at.elapsed() < period)
            .map(|player| &player.digger)
    }

    /// Everybody who has moved lately, starting with the nearest to `cell`.
    pub fn around(&self, cell: WorldCell) -> Vec<&pb::Digger> {
        let mut diggers: Vec<_> = self.active(LISTED_FOR).collect();
        diggers.sort_by_key(|digger| digger.cell().distance(cell));
        diggers
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    fn digger(id: DiggerId, x: i32, dug_at_ms: u64) -> pb::Digger {
        pb::Digger {
            id,
            name: format!("p{id}"),
            x,
            dug_at_ms,
            ..Default::default()
        }
    }

    /// The id and the column of each player, in the order in which they are listed.
    fn listed(nearby: &NearbyPlayers) -> Vec<(DiggerId, i32)> {
        let diggers = nearby.around(WorldCell::default());
        diggers.iter().map(|digger| (digger.id, digger.x)).collect()
    }

    #[test]
    fn players_are_listed_nearest_first_at_their_latest_move() {
        let mut nearby = NearbyPlayers::default();
        nearby.update(digger(1, 5, 100));
        nearby.update(digger(2, -20, 100));
        nearby.update(digger(1, 30, 300));
        // A map can be older than the feed.
        nearby.update(digger(1, 7, 200));
        assert_eq!(listed(&nearby), [(2, -20), (1, 30)]);
    }

    #[tokio::test(start_paused = true)]
    async fn hearing_of_the_same_move_again_does_not_keep_a_player_listed() {
        let mut nearby = NearbyPlayers::default();
        nearby.update(digger(1, 0, 100));
        nearby.update(digger(2, 0, 100));
        sleep(LISTED_FOR / 2).await;
        nearby.update(digger(1, 0, 100));
        nearby.update(digger(2, 0, 200));
        sleep(LISTED_FOR / 2).await;
        assert_eq!(listed(&nearby), [(2, 0)]);
        assert_eq!(nearby.name_of(1), Some("p1"));
    }

    #[test]
    fn past_the_limit_the_player_with_the_oldest_move_is_forgotten() {
        let mut nearby = NearbyPlayers::default();
        for id in 0..=MAX_PLAYERS as u64 {
            let dug_at_ms = if id == 7 { 1 } else { 100 };
            nearby.update(digger(id, 0, dug_at_ms));
        }
        assert_eq!(listed(&nearby).len(), MAX_PLAYERS);
        assert_eq!(nearby.name_of(7), None);
    }

    #[test]
    fn a_name_cannot_send_escape_codes_to_the_terminal() {
        let mut nearby = NearbyPlayers::default();
        nearby.update(pb::Digger {
            name: "\x1b[2Jann".to_owned(),
            ..digger(1, 0, 100)
        });
        assert!(!nearby.name_of(1).unwrap().contains('\x1b'));
    }
}
