//! What a loaded room does with one call.

use std::net::IpAddr;

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{Audience, Changes, Command, Outcome, PlayerId, Refusal, Reply, Room};
use tokio::time::Instant;
use tonic::Status;

use super::LiveRoom;
use crate::limits::snapshot_cost;
use crate::rooms::broadcast::Passing;
use crate::rooms::request::{Payment, RoomReply, RoomRequest};
use crate::{errors, wire};

/// What reading a reply from the log counts as, in snapshots.
const READING_A_REPLY: u32 = 25;

impl LiveRoom {
    pub(super) async fn decide(&mut self, ask: RoomRequest) -> Result<RoomReply, Status> {
        let seat_of = |room: &Room| {
            ask.who
                .and_then(|who| room.seat_of(who))
                .map(|seat| seat.id)
        };
        if ask.is_sign_of_life
            && let Some(seat) = ask.who.and_then(|who| self.room.seat_of(who))
        {
            self.last_caller = ask.address;
            if let Some(is_back) = self.presence.saw(seat, Instant::now()) {
                _ = self.run(&is_back).await;
            }
        }
        if ask.snapshot == Some(Payment::Due) {
            let cost = snapshot_cost(self.cells(), self.room.seats().len());
            self.around.parts.limits.snapshots.take(ask.address, cost)?;
        }
        if let Some(cursor) = ask.cursor {
            self.point(seat_of(&self.room), cursor)
                .map_err(|refusal| errors::from_rules(&refusal))?;
        }
        let (played, is_repeat) = match seat_of(&self.room).filter(|_| !ask.request_id.is_empty()) {
            Some(player) => self.play_once(player, &ask).await?,
            None => (self.play(&ask).await?, false),
        };
        let (seat, name) = (seat_of(&self.room), self.around.name.as_str());
        let snapshot = ask
            .snapshot
            .map(|_| wire::snapshot(&self.room, name, seat, self.now()).into());
        let (creator, room_version) = (self.room.creator(), self.room.version());
        let is_bot = seat
            .and_then(|seat| self.room.seat(seat))
            .is_some_and(|seat| seat.bot);
        Ok(RoomReply {
            played,
            is_repeat,
            snapshot,
            creator,
            seat,
            is_bot,
            room_version,
        })
    }

    fn point(&mut self, seat: Option<PlayerId>, cursor: pb::Cursor) -> Result<(), Refusal> {
        let player_id = seat.ok_or(Refusal::NotSeated)?.get();
        self.room.cell(cursor.x, cursor.y)?;
        if !self.room.shares_cursors() {
            return Err(Refusal::NotInThisMode("cursors are shared only in co-op"));
        }
        self.pending.passing.push(Passing::Cursor(pb::Cursor {
            player_id,
            ..cursor
        }));
        Ok(())
    }

    /// Plays a request unless it is the seat's latest. Returns its reply, and whether it was.
    async fn play_once(
        &mut self,
        player: PlayerId,
        ask: &RoomRequest,
    ) -> Result<(pb::PlayResponse, bool), Status> {
        if let Some(reply) = self.room.reply_to(player, &ask.request_id) {
            let reply = match reply {
                Reply::Kept(reply) => reply.to_vec(),
                Reply::InStep(version) => {
                    Box::pin(self.earlier_reply(ask.address, version)).await?
                }
            };
            return Ok((
                pb::PlayResponse::decode(&reply[..]).map_err(|_| errors::store_down())?,
                true,
            ));
        }
        let played = self.play(ask).await?;
        // This goes into the same commit as the moves.
        let (request_id, reply) = (ask.request_id.clone(), played.encode_to_vec());
        self.run(&Command::Remember {
            player,
            request_id,
            reply,
        })
        .await?;
        Ok((played, false))
    }

    /// The reply that was recorded at `version`, in an earlier stage.
    async fn earlier_reply(&self, address: IpAddr, version: u64) -> Result<Vec<u8>, Status> {
        let parts = &self.around.parts;
        let later_steps = (self.room.version() - version) as usize;
        let step = match self.pending.news.steps.iter().nth_back(later_steps) {
            Some(uncommitted) => Some(uncommitted.clone()),
            None => {
                parts.limits.snapshots.take(address, READING_A_REPLY)?;
                parts
                    .store
                    .rooms()
                    .room_step(&self.around.name, version)
                    .await?
            }
        };
        step.and_then(|step| step.reply().map(<[u8]>::to_vec))
            .ok_or_else(errors::reply_deleted)
    }

    async fn play(&mut self, ask: &RoomRequest) -> Result<pb::PlayResponse, Status> {
        // The rules check the first move. A fault in a later one must refuse the batch too.
        for command in ask.commands.iter().skip(1) {
            if let Command::Act { action, .. } = command
                && let Some((x, y)) = action.cell()
            {
                self.room
                    .cell(x, y)
                    .map_err(|refusal| errors::from_rules(&refusal))?;
            }
        }
        let (mut answer, stage) = (pb::PlayResponse::default(), self.room.stage().number);
        for command in &ask.commands {
            let (outcome, changes) = match self.execute_for(ask.address, command).await {
                Ok(executed) => executed,
                Err(status) if answer.outcomes.is_empty() => return Err(status),
                Err(_) => break,
            };
            if let Some(seat) = ask.who.and_then(|who| self.room.seat_of(who)) {
                // The move's own cells come first, before any that the stage's end reveals.
                let moved = changes.cells.iter().take(changes.moved_runs);
                let own = moved
                    .filter(|(to, _)| [Audience::Everyone, Audience::Seat(seat.id)].contains(to));
                answer.cells.extend(own.map(|(_, run)| wire::cell_run(run)));
                answer.score = seat.score;
            }
            answer.push_outcomes(outcome.into());
            self.settle().await;
            if outcome == Outcome::Mine || self.room.stage().number != stage {
                break;
            }
        }
        answer.version = self
            .room
            .version_for(ask.who.and_then(|who| Some(self.room.seat_of(who)?.id)));
        Ok(answer)
    }

    /// Executes a caller's command within the limits of their address.
    async fn execute_for(
        &mut self,
        address: IpAddr,
        command: &Command,
    ) -> Result<(Outcome, Changes), Status> {
        let around = self.around.clone();
        let limits = &around.parts.limits;
        self.check_costs(address, command)?;
        let cells_before = self.cells();
        let mut new_seat = None;
        if let Command::Join { who, .. } = command
            && self.room.seat_of(*who).is_none()
        {
            let full_id = around.parts.store.keys().full_id(*who);
            if self.room.referee() != Some(*who) {
                self.room
                    .check_invitation(pb::tag_of(&full_id), &full_id)
                    .map_err(|refusal| errors::from_rules(&refusal))?;
            }
            new_seat = Some((*who, limits.admit_seat(address)?));
        }
        let (outcome, changes) = self.execute(address, command).await?;
        self.last_caller = address;
        if let Some((who, permit)) = new_seat
            && let Some(seat) = self.room.seat_of(who)
        {
            self.presence.seat(seat.id, permit);
        }
        if changes.reset {
            let cells = cells_before.max(self.cells());
            limits.charge_reset(
                address,
                cells,
                self.room.seats().len(),
                around.broadcast.watchers(),
            );
        }
        // A clear that is followed by another stage causes a deal, which this caller pays for.
        if outcome == Outcome::Cleared && self.room.stage().deadline.is_some() {
            self.last_clearer = Some(address);
        }
        Ok((outcome, changes))
    }
}
