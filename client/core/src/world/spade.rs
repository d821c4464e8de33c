//! A player's moves on their way to the world, in order and one call at a time.

use std::time::Duration;

use sweepers_api::{Client, Status, Terrain, pb};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, Spot};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::request;

pub type Move = (Claim, Spot);

/// A move, with the hidden cells that it is to show. Others may appear beside a chord when a sector wakes.
type Aimed = (Move, Vec<Spot>);

pub struct Spade {
    client: Client,
    waiting: Vec<Aimed>,
    sent: Vec<Aimed>,
    /// Made, and not yet in the feed.
    unseen: Vec<Aimed>,
    call: JoinSet<Result<pb::DigResponse, Status>>,
    thaws: Instant,
}

fn hidden(spots: impl Iterator<Item = Spot>, terrain: &Terrain) -> impl Iterator<Item = Spot> {
    spots.filter(|&it| terrain.tile(it) == Some(Tile::Hidden))
}

impl Spade {
    pub fn new(client: Client) -> Self {
        let (waiting, sent, unseen) = Default::default();
        Self {
            client,
            waiting,
            sent,
            unseen,
            call: JoinSet::new(),
            thaws: Instant::now(),
        }
    }

    fn moves(&self) -> impl Iterator<Item = &Aimed> {
        self.waiting.iter().chain(&self.sent).chain(&self.unseen)
    }

    /// Whether a move has yet to be answered or to show.
    pub fn is_busy(&self) -> bool {
        self.moves().next().is_some()
    }

    /// The cells that are about to show, each with what was claimed.
    pub fn pending(&self, terrain: &Terrain) -> Vec<Move> {
        let cells = self
            .moves()
            .map(|((claim, _), cells)| (*claim, hidden(cells.iter().copied(), terrain)));
        cells
            .flat_map(|(claim, cells)| cells.map(move |spot| (claim, spot)))
            .collect()
    }

    pub fn frozen_for(&self) -> Duration {
        self.thaws.saturating_duration_since(Instant::now())
    }

    /// Says why not, if the move cannot be made now.
    pub(super) fn dig(
        &mut self,
        claim: Claim,
        spot: Spot,
        terrain: &Terrain,
    ) -> Result<(), &'static str> {
        if !self.frozen_for().is_zero() {
            return Err("You are frozen for a moment.");
        } else if self.moves().count() >= pb::MAX_BATCH {
            return Err("The server has yet to answer your earlier moves.");
        }
        let around = spot.neighbors().filter(|_| claim == Claim::Chord);
        self.waiting.push((
            (claim, spot),
            hidden(around.chain([spot]), terrain).collect(),
        ));
        self.send();
        Ok(())
    }

    fn send(&mut self) {
        if self.call.is_empty() && !self.waiting.is_empty() {
            self.sent = std::mem::take(&mut self.waiting);
            let (client, moves) = (
                self.client.clone(),
                self.sent.iter().map(|it| it.0.into()).collect(),
            );
            self.call
                .spawn(async move { request::dig(&client, moves).await });
        }
    }

    /// The moves of the call that has ended, and its reply. `None` if there is no call. Cancel-safe.
    pub async fn answered(&mut self) -> Option<Result<(Vec<Move>, pb::DigResponse), Status>> {
        let reply = self
            .call
            .join_next()
            .await?
            .unwrap_or_else(|_| Err(Status::cancelled("the call was lost")));
        let sent = std::mem::take(&mut self.sent);
        if let Ok(reply) = &reply {
            let shows =
                |outcome| matches!(outcome, pb::DigOutcome::Right | pb::DigOutcome::Mistake);
            self.unseen.extend(
                sent.iter()
                    .zip(reply.outcomes())
                    .filter(|it| shows(it.1))
                    .map(|it| it.0.clone()),
            );
            self.thaws = Instant::now() + Duration::from_millis(reply.frozen_ms.into());
        }
        // Later moves may rest on the one that went wrong.
        if !reply.as_ref().is_ok_and(|reply| reply.frozen_ms == 0) {
            self.waiting.clear();
        }
        self.send();
        Some(reply.map(|reply| (sent.into_iter().map(|it| it.0).collect(), reply)))
    }

    /// Lets go of the moves that `terrain` shows.
    pub fn compare(&mut self, terrain: &Terrain) {
        self.unseen
            .retain(|(_, cells)| hidden(cells.iter().copied(), terrain).next().is_some());
    }
}
