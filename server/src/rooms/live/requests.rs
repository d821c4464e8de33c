//! The steps by which a room handles one client's request.

use std::net::IpAddr;

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{
    Action, Audience, Changes, Command, Identity, Outcome, PlayerId, Refusal, RememberedReply,
};
use sweepers_limits::Permit;
use tokio::time::Instant;
use tonic::Status;

use super::LiveRoom;
use crate::limits::BotPermit;
use crate::rooms::feed::EphemeralEvent;
use crate::rooms::request::{RoomReply, RoomRequest};
use crate::{errors, wire};

/// What reading an old response from the database counts as, in the rate limit on snapshots.
const STORED_RESPONSE_COST: u32 = 25;

/// Somebody who has been admitted to a new seat, with their share of the quotas.
enum Newcomer {
    Client(Identity, Permit),
    Bot {
        identity: Identity,
        added_by: Identity,
        permit: BotPermit,
    },
}

impl LiveRoom {
    /// Notes that the caller is present, if they have a seat or are the referee.
    pub(super) async fn note_sign_of_life(&mut self, request: &RoomRequest) {
        let Some(who) = request.who else { return };
        self.bots.note_caller(who, request.address);
        if self.room.referee() == Some(who) {
            self.presence.note_referee_seen();
        }
        let Some(seat) = self.room.seat_of(who) else {
            return;
        };
        self.last_caller = request.address;
        if let Some(command) = self.presence.note_seen(seat, Instant::now()) {
            _ = self.run_internal_command(&command).await;
        }
        if self.awaits_players_until.is_some() {
            Box::pin(self.stop_awaiting_players_if_due()).await;
        }
    }

    /// Queues the caller's cursor for the other players' feeds.
    pub(super) fn share_cursor(
        &mut self,
        who: Option<Identity>,
        cursor: pb::Cursor,
    ) -> Result<(), Refusal> {
        let player_id = self.seat_id(who).ok_or(Refusal::NotSeated)?.get();
        // This fails for a position that is off the board.
        self.room.cell(cursor.x, cursor.y)?;
        if !self.room.shares_cursors() {
            return Err(Refusal::NotInThisMode("cursors are shared only in co-op"));
        }
        let cursor = pb::Cursor {
            player_id,
            ..cursor
        };
        self.batch.events.push(EphemeralEvent::Cursor(cursor));
        Ok(())
    }

    pub(super) fn build_reply(&self, request: &RoomRequest, played: pb::PlayResponse) -> RoomReply {
        let seat = request.who.and_then(|who| self.room.seat_of(who));
        let seat_id = seat.map(|seat| seat.id);
        let mut snapshot = None;
        if request.snapshot.is_some() {
            let name = self.context.name.as_str();
            snapshot = Some(Box::new(wire::snapshot(
                &self.room,
                name,
                seat_id,
                self.now(),
            )));
        }
        let added_bot = match request.commands.first() {
            Some(Command::Act {
                action: Action::AddBot { identity, .. },
                ..
            }) => self.seat_id(Some(*identity)),
            _ => None,
        };
        RoomReply {
            played,
            is_repeat: false,
            snapshot,
            race_boards: request
                .wants_race_boards
                .then(|| Box::new(wire::race_boards(&self.room, seat_id))),
            creator: self.room.creator(),
            added_bot,
            is_first_open_safe: self.room.is_first_open_safe(),
            seat: seat_id,
            is_bot: seat.is_some_and(|seat| seat.bot),
            room_version: self.room.version(),
        }
    }

    /// Runs the commands of a request that has an id. If the player's latest request had the same
    /// id, this is a retry, which only gets the same response again.
    pub(super) async fn run_commands_once(
        &mut self,
        player: PlayerId,
        request: &RoomRequest,
    ) -> Result<RoomReply, Status> {
        if let Some(remembered) = self.room.reply_to(player, &request.request_id) {
            let encoded = match remembered {
                RememberedReply::Kept(encoded) => encoded.to_vec(),
                RememberedReply::InStep(version) => {
                    Box::pin(self.read_old_response(request.address, version)).await?
                }
            };
            let played =
                pb::PlayResponse::decode(&encoded[..]).map_err(|_| errors::store_down())?;
            return Ok(RoomReply {
                is_repeat: true,
                ..self.build_reply(request, played)
            });
        }
        let played = self.run_commands(request).await?;
        // The response goes into the same commit as the moves, so both are stored or neither is.
        let remember = Command::Remember {
            player,
            request_id: request.request_id.clone(),
            reply: played.encode_to_vec(),
        };
        self.run_internal_command(&remember).await?;
        Ok(self.build_reply(request, played))
    }

    /// Reads the encoded response that was recorded at `version`. The room keeps responses in
    /// memory only for the current stage, so an older one has to come from its step.
    async fn read_old_response(&self, address: IpAddr, version: u64) -> Result<Vec<u8>, Status> {
        let services = &self.context.services;
        let later_steps = (self.room.version() - version) as usize;
        let step = match self.batch.writes.steps.iter().nth_back(later_steps) {
            Some(uncommitted) => Some(uncommitted.clone()),
            None => {
                services
                    .limits
                    .snapshots
                    .take(address, STORED_RESPONSE_COST)?;
                services
                    .store
                    .rooms()
                    .room_step(&self.context.name, version)
                    .await?
            }
        };
        match step.as_ref().and_then(|step| step.reply()) {
            Some(encoded) => Ok(encoded.to_vec()),
            None => Err(errors::reply_deleted()),
        }
    }

    /// Runs a request's commands in order, until one hits a mine, starts another stage or is
    /// refused. A refusal is an error only if it is the first command's.
    pub(super) async fn run_commands(
        &mut self,
        request: &RoomRequest,
    ) -> Result<pb::PlayResponse, Status> {
        self.check_later_cells(&request.commands)
            .map_err(|refusal| errors::from_refusal(&refusal))?;
        let stage = self.room.stage().number;
        let mut response = pb::PlayResponse::default();
        for command in &request.commands {
            let (outcome, changes) =
                match self.execute_within_limits(request.address, command).await {
                    Ok(executed) => executed,
                    Err(status) if response.outcomes.is_empty() => return Err(status),
                    Err(_) => break,
                };
            if let Some(seat) = request.who.and_then(|who| self.room.seat_of(who)) {
                // Report only the move's own cells, and not those revealed when a stage ends.
                for (audience, run) in changes.cells.iter().take(changes.moved_runs) {
                    if *audience == Audience::Everyone || *audience == Audience::Seat(seat.id) {
                        response.cells.push(wire::cell_run(run));
                    }
                }
                response.score = seat.score;
            }
            response.push_outcomes(outcome.into());
            self.run_timeouts_and_checkpoint().await;
            if outcome == Outcome::Mine || self.room.stage().number != stage {
                break;
            }
        }
        response.version = self.room.version_for(self.seat_id(request.who));
        Ok(response)
    }

    /// Checks that every move after the first is on the board, so that a malformed request is
    /// refused as a whole. The rules check the first move when it runs.
    fn check_later_cells(&self, commands: &[Command]) -> Result<(), Refusal> {
        for command in commands.iter().skip(1) {
            if let Command::Act { action, .. } = command
                && let Some((x, y)) = action.cell()
            {
                self.room.cell(x, y)?;
            }
        }
        Ok(())
    }

    /// Executes the command of a client or a bot, unless they are over a limit or lack an invitation.
    pub(super) async fn execute_within_limits(
        &mut self,
        address: IpAddr,
        command: &Command,
    ) -> Result<(Outcome, Changes), Status> {
        self.check_costs(address, command)?;
        let cells_before = self.cell_count();
        let newcomer = self.admit_newcomer(address, command)?;

        let (outcome, changes) = self.execute_and_record(address, command).await?;

        self.last_caller = address;
        if let Some(newcomer) = newcomer {
            self.keep_permit(address, newcomer);
        }
        if let Command::Act {
            who,
            action: Action::Skip,
            ..
        } = *command
        {
            self.bots.skip(self.room.stage().number, who);
        }
        // After a reset every subscriber needs a snapshot, and this caller pays for them all.
        if changes.reset {
            let cells = cells_before.max(self.cell_count());
            let players = self.room.seats().len();
            let subscribers = self.context.feed.subscriber_count();
            self.context
                .services
                .limits
                .charge_reset(address, cells, players, subscribers);
        }
        // A clear that is followed by another stage causes a deal, which this caller pays for.
        if outcome == Outcome::Cleared && self.room.stage().deadline.is_some() {
            self.last_clearer = Some(address);
        }
        Ok((outcome, changes))
    }

    /// If the command takes a new seat, checks that against the limits and the invitations.
    fn admit_newcomer(
        &self,
        address: IpAddr,
        command: &Command,
    ) -> Result<Option<Newcomer>, Status> {
        let limits = &self.context.services.limits;
        Ok(match *command {
            Command::Join { who, .. } if self.room.seat_of(who).is_none() => {
                self.check_invited(who)?;
                Some(Newcomer::Client(who, limits.admit_seat(address)?))
            }
            Command::Act {
                who,
                action: Action::AddBot { identity, .. },
                ..
            } => Some(Newcomer::Bot {
                identity,
                added_by: who,
                permit: limits.admit_bot(address, self.bots.count())?,
            }),
            _ => None,
        })
    }

    /// Keeps a newcomer's permit for as long as they have their seat.
    fn keep_permit(&mut self, address: IpAddr, newcomer: Newcomer) -> Option<()> {
        match newcomer {
            Newcomer::Client(who, permit) => {
                let player = self.seat_id(Some(who))?;
                self.presence.add_seat(player, permit);
            }
            Newcomer::Bot {
                identity,
                added_by,
                permit,
            } => {
                let player = self.seat_id(Some(identity))?;
                self.bots.add(player, added_by, address, permit);
            }
        }
        Some(())
    }

    /// Refuses a newcomer to a room that is only for invited players. Its referee may always join.
    fn check_invited(&self, who: Identity) -> Result<(), Status> {
        if self.room.referee() == Some(who) {
            return Ok(());
        }
        let full_id = self.context.services.store.keys().full_id(who);
        self.room
            .check_invitation(pb::tag_of(&full_id), &full_id)
            .map_err(|refusal| errors::from_refusal(&refusal))
    }
}
