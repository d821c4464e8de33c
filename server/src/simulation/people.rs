//! Players who repeat a call until it is answered, and viewers who always reconnect.

use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use prost::Message;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sweepers_api::{View, pb};
use sweepers_game::{Action, Command, Identity, Mark, RoomName};
use tokio::time::sleep;
use tonic::{Code, Status};

use super::audit::Audit;
use super::node::{Node, Nodes};
use crate::identity::{Caller, Peer};
use crate::rooms::{RoomRequest, Watcher};

const RETRY: Duration = Duration::from_millis(100);

pub fn identity(number: u8) -> Identity {
    Identity([number; 32])
}

pub fn caller(number: Option<u8>) -> Caller {
    Caller {
        peer: Peer::local(),
        identity: number.map(identity),
        token: None,
    }
}

/// It outlives the servers, and so does its call.
pub struct Player {
    room: RoomName,
    number: u8,
    dice: ChaCha8Rng,
    calls: u32,
    call: Option<Vec<Command>>,
    failures: usize,
}

impl Player {
    pub fn new(room: RoomName, number: u8, seed: u64) -> Self {
        Self {
            room,
            number,
            dice: ChaCha8Rng::seed_from_u64(seed),
            calls: 0,
            call: None,
            failures: 0,
        }
    }

    /// Plays for ever, or if `is_finishing` only the call that is open.
    pub async fn play(&mut self, nodes: &Nodes, audit: &Audit, is_finishing: bool) {
        while !(is_finishing && self.call.is_none()) {
            if self.call.is_none() {
                sleep(Duration::from_millis(self.dice.random_range(0..400))).await;
                (self.call, self.calls) = (Some(self.choose()), self.calls + 1);
                // Now and then through another node, as behind a load balancer.
                self.failures += usize::from(self.dice.random_bool(0.3));
            }
            match self.send(&nodes.get(self.failures), audit).await {
                Err(refusal) if refusal.code() == Code::Unavailable => {
                    self.failures += 1;
                    sleep(RETRY).await;
                }
                _ => self.call = None,
            }
        }
    }

    fn choose(&mut self) -> Vec<Command> {
        let (who, dice) = (identity(self.number), &mut self.dice);
        let act = |action| Command::Act {
            who,
            stage: 0,
            action,
        };
        let (x, y) = (dice.random_range(0..6), dice.random_range(0..6));
        match if self.calls == 0 {
            0
        } else {
            dice.random_range(0..30)
        } {
            0..3 => vec![Command::Join {
                who,
                name: None,
                bot: false,
            }],
            3 => vec![act(Action::Restart)],
            4..8 => vec![act(Action::Mark {
                x,
                y,
                mark: Mark::Question,
            })],
            8..12 => vec![act(Action::Open { x, y }), act(Action::Open { x: y, y: x })],
            _ => vec![act(Action::Open { x, y })],
        }
    }

    async fn send(&self, node: &Node, audit: &Audit) -> Result<(), Status> {
        let (who, commands) = (identity(self.number), self.call.clone().unwrap());
        let is_move = matches!(
            commands[0],
            Command::Act {
                action: Action::Open { .. } | Action::Mark { .. },
                ..
            }
        );
        let id = if is_move {
            format!("call {} of {}", self.calls, self.number)
        } else {
            String::new()
        };
        let ask = RoomRequest::new(&caller(Some(self.number)))
            .with_commands(commands)
            .with_request_id(id.clone());
        let was_lost = node.lost.lock().contains(&self.room);
        let answer = node.rooms.find(&self.room).await?.request(ask).await?;
        if is_move {
            assert!(
                answer.is_repeat || !was_lost,
                "a node committed a move under an old epoch"
            );
            audit.note_reply(&self.room, who, id, answer);
        }
        Ok(())
    }
}

pub async fn watch(nodes: &Nodes, audit: &Audit, room: &RoomName, number: Option<u8>) {
    for failures in 0.. {
        _ = follow(&nodes.get(failures), audit, room, number).await;
        sleep(RETRY).await;
    }
}

async fn follow(
    node: &Node,
    audit: &Audit,
    room: &RoomName,
    number: Option<u8>,
) -> Result<(), Status> {
    let mut feed = Watcher::open(
        node.rooms.find(room).await?,
        caller(number),
        node.limits.feeds.force(1),
        false,
        None,
    )
    .await?;
    let mut view = View::default();
    while let Some(message) = feed.next().await {
        let before = view.version();
        view.apply(
            pb::WatchResponse::decode(Bytes::from(message?).slice(5..)).unwrap(),
            0,
        )
        .unwrap();
        assert!(view.version() >= before, "a feed's version fell");
        audit.note_sight(room, number.map(identity), &view);
    }
    Ok(())
}
