//! Simulated clients of rooms: players who repeat each call until it is answered, and viewers who
//! always reconnect. Both report what they are told to the [`Audit`].

use std::time::Duration;

use futures_util::StreamExt;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sweepers_api::{View, pb};
use sweepers_game::{Action, Command, Mark, RoomName};
use tokio::time::sleep;
use tonic::{Code, Status};

use super::audit::{Audit, REQUEST_ID_PREFIX};
use super::node::{SimCluster, SimNode};
use super::{BOARD_SIDE, PlayUntil, RETRY_DELAY};
use crate::actor::testing::{caller, decode, identity};
use crate::rooms::{RoomRequest, RoomWatcher};

pub struct SimPlayer {
    room: RoomName,
    number: u8,
    rng: ChaCha8Rng,
    call_count: u32,
    /// The call that has not been answered yet. It is repeated even after a crash.
    pending_call: Option<Vec<Command>>,
    /// Which node to call next.
    node_index: usize,
}

impl SimPlayer {
    pub fn new(room: RoomName, number: u8, seed: u64) -> Self {
        Self {
            room,
            number,
            rng: ChaCha8Rng::seed_from_u64(seed),
            call_count: 0,
            pending_call: None,
            node_index: 0,
        }
    }

    pub(super) async fn play(&mut self, cluster: &SimCluster, audit: &Audit, until: PlayUntil) {
        while until == PlayUntil::Crash || self.pending_call.is_some() {
            if self.pending_call.is_none() {
                sleep(Duration::from_millis(self.rng.random_range(0..400))).await;
                self.pending_call = Some(self.choose_commands());
                self.call_count += 1;
                // Sometimes call another node, as a load balancer would.
                if self.rng.random_bool(0.3) {
                    self.node_index += 1;
                }
            }
            match self
                .send_pending_call(&cluster.node(self.node_index), audit)
                .await
            {
                Err(status) if status.code() == Code::Unavailable => {
                    self.node_index += 1;
                    sleep(RETRY_DELAY).await;
                }
                // A refusal by the rules is an answer too.
                Ok(()) | Err(_) => self.pending_call = None,
            }
        }
    }

    fn choose_commands(&mut self) -> Vec<Command> {
        let who = identity(self.number);
        let join = Command::Join {
            who,
            name: None,
            bot: false,
        };
        let act = |action| Command::Act {
            who,
            stage: 0,
            action,
        };
        let x = self.rng.random_range(0..BOARD_SIDE);
        let y = self.rng.random_range(0..BOARD_SIDE);
        if self.call_count == 0 {
            return vec![join];
        }
        match self.rng.random_range(0..120) {
            0..12 => vec![join],
            12..16 => vec![act(Action::Restart)],
            16 => vec![act(Action::ResetTable)],
            17..32 => vec![act(Action::Mark {
                x,
                y,
                mark: Mark::Question,
            })],
            32..48 => vec![act(Action::Open { x, y }), act(Action::Open { x: y, y: x })],
            _ => vec![act(Action::Open { x, y })],
        }
    }

    async fn send_pending_call(&self, node: &SimNode, audit: &Audit) -> Result<(), Status> {
        let commands = self.pending_call.clone().unwrap();
        let is_move = matches!(
            commands[0],
            Command::Act {
                action: Action::Open { .. } | Action::Mark { .. },
                ..
            }
        );
        // Only moves have a request id, and only they are audited.
        let request_id = if is_move {
            format!("{REQUEST_ID_PREFIX}{} of {}", self.call_count, self.number)
        } else {
            String::new()
        };
        let request = RoomRequest::new(&caller(Some(self.number)))
            .with_commands(commands)
            .with_request_id(request_id.clone());
        let had_lost_room = node.lost_rooms.lock().contains(&self.room);
        let reply = node.rooms.find(&self.room).await?.request(request).await?;
        if is_move {
            assert!(
                reply.is_repeat || !had_lost_room,
                "a node committed a move under an old epoch"
            );
            audit.note_reply(&self.room, identity(self.number), request_id, reply);
        }
        Ok(())
    }
}

/// Watches a room as the player with this number, or else as a spectator.
pub async fn watch_forever(
    cluster: &SimCluster,
    audit: &Audit,
    room: &RoomName,
    player: Option<u8>,
) {
    for attempt in 0.. {
        _ = follow_feed(&cluster.node(attempt), audit, room, player).await;
        sleep(RETRY_DELAY).await;
    }
}

async fn follow_feed(
    node: &SimNode,
    audit: &Audit,
    name: &RoomName,
    player: Option<u8>,
) -> Result<(), Status> {
    let room = node.rooms.find(name).await?;
    let permit = node.limits.feeds.force(1);
    let mut feed = RoomWatcher::open(room, caller(player), permit, false, None).await?;
    let mut view = View::default();
    while let Some(message) = feed.next().await {
        let version_before = view.version();
        view.apply(decode::<pb::WatchResponse>(message?), 0)
            .unwrap();
        assert!(view.version() >= version_before, "a feed's version fell");
        audit.note_view(name, player.map(identity), &view);
    }
    Ok(())
}
