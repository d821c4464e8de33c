//! The state of a room's actor: the game's [`Room`], its clock, and what awaits the next commit.
//!
//! A move takes this path:
//! 1. `handle_request`, in this file, takes the call apart.
//! 2. `run_commands`, in `requests`, goes through the call's commands and builds the response.
//! 3. `execute_within_limits`, in `requests`, refuses what the caller may not do or cannot afford.
//! 4. `execute_and_record`, in `execution`, applies the rules and adds the result to the batch.
//!
//! The actor then commits the batch (`take_change`) and hands it to the feed (`publish`).

mod bots;
mod clock;
mod costs;
mod execution;
mod requests;
mod timers;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{Command, Identity, MAX_SIDE, Millis, Phase, PlayerId, Racer, Room};
use tokio::time::Instant;
use tonic::Status;

use super::context::RoomContext;
use super::feed::EphemeralEvent;
use super::presence::Presence;
use super::request::{RoomReply, RoomRequest, SERVER_ADDRESS, SnapshotCharge};
use crate::actor::{ActorHandle, ActorState};
use crate::bots::RoomBots;
use crate::errors;
use crate::limits::snapshot_cost;
use crate::queries::{RoomChange, RoomListing, RoomWrites, StoredRoom};
use crate::wire::Update;
use clock::RoomClock;

/// How often a room that is in use rewrites its listing, which holds the time of its last activity.
const LISTING_REFRESH_INTERVAL: Duration = Duration::from_secs(10 * 60);
/// How soon the room tries again while the database is down, or after a deal has failed.
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// On a board with more cells than this, other rooms get a turn after each request.
const LARGE_BOARD_CELLS: u32 = 10_000;
/// Commits that are at least this slow do not count towards the idle timeout. Discounting every
/// commit would slow down the clock of a busy race.
const SLOW_COMMIT: Duration = Duration::from_millis(500);

pub(crate) type RoomHandle = ActorHandle<LiveRoom>;

pub(crate) struct LiveRoom {
    context: Arc<RoomContext>,
    room: Room,
    /// `None` after a load, until the database accepts commits. Meanwhile the room's time stands
    /// still, and it refuses commands.
    clock: Option<RoomClock>,
    /// No timeout runs before this, even if it is due.
    timeouts_held_until: Instant,
    /// After a restart, the room waits for its players until this time at most.
    awaits_players_until: Option<Instant>,
    presence: Presence,
    presence_checked_at: Instant,
    bots: RoomBots,
    /// The address that last caused a deal by clearing the board. While it is over its limit on
    /// CPU time, it may not open cells in this room.
    last_clearer: Option<IpAddr>,
    /// The address of the player who called last. It pays for what the room does by itself.
    last_caller: IpAddr,
    /// The room's version at its last checkpoint.
    checkpoint_version: u64,
    /// The last stage whose start needs no further checkpoint. It is 0 if there is none.
    checkpoint_stage: u32,
    /// What the list of rooms says about this one, and when that was written.
    listing: RoomListing,
    listed_at: Instant,
    batch: RoomBatch,
}

/// What has happened since the last commit.
#[derive(Default)]
struct RoomBatch {
    /// What the commit stores.
    writes: RoomWrites,
    /// The encoded size of the steps in `writes`.
    step_bytes: usize,
    /// What subscribers are sent after the commit.
    updates: Vec<Update>,
    events: Vec<EphemeralEvent>,
    /// The racers of a rated race that has just been decided or called off.
    settled_racers: Vec<Racer>,
}

impl ActorState for LiveRoom {
    type Context = RoomContext;
    type Stored = StoredRoom;
    type Change = RoomChange;
    type Request = RoomRequest;
    type Reply = RoomReply;

    fn from_stored(context: Arc<RoomContext>, stored: StoredRoom) -> Self {
        let room = stored.room;
        context.feed.reset(room.version());
        context
            .feed
            .announce(context.services.online.announcement());
        // A new room's checkpoint is from before its first deal, so its first stage needs another.
        let checkpoint_stage = if room.version() == 0 {
            0
        } else {
            room.stage().number
        };
        let mut bots = RoomBots::new(context.services.limits.clone());
        bots.load(&room);
        let now = Instant::now();
        Self {
            clock: None,
            timeouts_held_until: now,
            awaits_players_until: None,
            presence: Presence::new(&room, &context.services.limits),
            presence_checked_at: now,
            bots,
            last_clearer: None,
            last_caller: context.creator_address.unwrap_or(SERVER_ADDRESS),
            checkpoint_version: stored.checkpointed,
            checkpoint_stage,
            listing: RoomListing::new(&room, stored.listed_players),
            // The stored listing's age is unknown, so treat it as due for a refresh.
            listed_at: now.checked_sub(LISTING_REFRESH_INTERVAL).unwrap_or(now),
            batch: RoomBatch::default(),
            context,
            room,
        }
    }

    fn deadline(&self) -> Option<Instant> {
        if self.clock.is_none() {
            return Some(Instant::now() + RETRY_DELAY);
        }
        let deadlines = [
            self.next_timeout(),
            self.next_presence_check(),
            self.awaits_players_until,
            self.bots.next_due(),
        ];
        deadlines.into_iter().flatten().min()
    }

    async fn wait_for_result(&mut self) {
        self.bots.wait_for_choice().await;
    }

    async fn run_due_work(&mut self) {
        // Time leads to timeouts, so it starts only when the database can store them.
        if self.clock.is_none() && self.context.services.store.db.is_committing_moves() {
            self.start_clock().await;
        }
        if self
            .next_presence_check()
            .is_some_and(|due| due <= Instant::now())
        {
            self.check_presence().await;
        }
        self.stop_awaiting_players_if_due().await;
        self.run_timeouts_and_checkpoint().await;
        self.play_bots().await;
    }

    async fn handle_request(&mut self, request: RoomRequest) -> Result<RoomReply, Status> {
        if request.is_sign_of_life {
            self.note_sign_of_life(&request).await;
        }
        if request.snapshot == Some(SnapshotCharge::Due) {
            let cost = snapshot_cost(self.cell_count(), self.room.seats().len());
            self.context
                .services
                .limits
                .snapshots
                .take(request.address, cost)?;
        }
        if request.wants_race_boards {
            let cells = self
                .cell_count()
                .saturating_mul(self.room.seats().len() as u32);
            let cost = snapshot_cost(cells.min(MAX_SIDE.pow(2)), 0);
            self.context
                .services
                .limits
                .snapshots
                .take(request.address, cost)?;
        }
        if let Some(cursor) = request.cursor {
            self.share_cursor(request.who, cursor)
                .map_err(|refusal| errors::from_refusal(&refusal))?;
        }
        if !request.request_id.is_empty()
            && let Some(player) = self.seat_id(request.who)
        {
            return self.run_commands_once(player, &request).await;
        }
        let played = self.run_commands(&request).await?;
        Ok(self.build_reply(&request, played))
    }

    fn should_yield(&self) -> bool {
        self.cell_count() > LARGE_BOARD_CELLS
    }

    async fn sweep(&mut self) {
        let RoomContext {
            services,
            feed,
            notifier,
            ..
        } = &*self.context;
        feed.disconnect_stalled(services.limits.config.unread_timeout());
        feed.disconnect_if(|peer| services.limits.is_banned(peer.address));
        feed.dismiss(|who| services.check_ban(who));
        feed.count_spectators();
        feed.announce(services.online.announcement());
        // Even without new updates, this drops the history that everybody has now read.
        notifier.notify(feed);

        for command in self.sanction_commands() {
            _ = self.run_internal_command(&command).await;
        }
        self.check_presence().await;
        _ = self.run_internal_command(&Command::Expire).await;
    }

    async fn suspend(&mut self) {
        _ = self
            .execute_and_record(SERVER_ADDRESS, &Command::Suspend)
            .await;
    }

    fn take_change(&mut self) -> Option<RoomChange> {
        let services = &self.context.services;
        let mut writes = std::mem::take(&mut self.batch.writes);
        let step_bytes = std::mem::take(&mut self.batch.step_bytes);
        let padding = costs::padding_bytes(step_bytes);
        if padding > 0 {
            services.limits.storage.charge(self.last_caller, padding);
        }

        let listing = RoomListing::new(&self.room, self.presence.present_count());
        let is_in_use = self.clock.is_some() && !self.can_unload();
        let needs_refresh = is_in_use && self.listed_at.elapsed() >= LISTING_REFRESH_INTERVAL;
        if listing != self.listing || needs_refresh {
            self.listing = listing;
            self.listed_at = Instant::now();
            writes.listing = Some(listing);
        }

        if writes.steps.is_empty() && writes.listing.is_none() {
            return None;
        }
        Some(RoomChange {
            writes,
            name: self.context.name.clone(),
            kind: self.room.kind(),
            keys: services.store.keys(),
        })
    }

    /// Nobody can move during a commit, so its time is given back if players are up against a
    /// deadline: the end of a turn, the time to finish a race, or the idle timeout. Stages that
    /// are ranked by time have none of those, so nobody can use this to stop their clock.
    fn note_commit_time(&mut self, commit_time: Duration) {
        let stage = self.room.stage();
        let deadline = match stage.deadline {
            Some(deadline) if stage.phase == Phase::Playing => Some(deadline),
            _ if commit_time >= SLOW_COMMIT => self.room.idle_deadline(),
            _ => None,
        };
        if let Some(clock) = &mut self.clock
            && let Some(deadline) = deadline
        {
            clock.give_back(commit_time, deadline);
        }
    }

    /// The receipt holds the records that this batch has set, each with the player to tell.
    fn publish(&mut self, records: Option<Vec<(Identity, pb::Record)>>) {
        let context = &self.context;
        context.permit.lock().resize(self.cell_count());
        let batch = &mut self.batch;
        if !batch.settled_racers.is_empty() {
            let racers = std::mem::take(&mut batch.settled_racers);
            context.settled_racers.send_replace(racers);
        }
        for (who, record) in records.unwrap_or_default() {
            batch.events.push(EphemeralEvent::Record(who, record));
        }
        if !batch.updates.is_empty() || !batch.events.is_empty() {
            context
                .feed
                .publish(batch.updates.drain(..), batch.events.drain(..));
            context.notifier.notify(&context.feed);
        }
        self.plan_bots();
    }

    /// A room can be unloaded when it has no seats but those of the server's bots. An unfinished
    /// solo game keeps its seat for ever, so it can also be unloaded while its player is away.
    fn can_unload(&self) -> bool {
        let is_unattended_solo = self.room.is_unfinished_solo()
            && self.room.seats().all(|seat| seat.away_since.is_some());
        is_unattended_solo || self.room.seats().len() == self.bots.count()
    }
}

impl LiveRoom {
    /// The commands that remove those whom the operator has banned, and rename those who are muted.
    fn sanction_commands(&self) -> Vec<Command> {
        let services = &self.context.services;
        let mut commands = Vec::new();
        let seated = self
            .room
            .seats()
            .map(|seat| (seat.id, seat.identity, &seat.name));
        let rows = self.room.table().ranked().into_iter().map(|(_, row)| row);
        let gone = rows
            .filter(|row| self.room.seat(row.player).is_none())
            .map(|row| (row.player, row.member.identity, &row.member.name));
        for (player, identity, name) in seated.chain(gone) {
            if services.check_ban(identity).is_err() {
                commands.push(Command::Erase(player));
            } else if !name.is_generated() && services.is_muted(identity) {
                commands.push(Command::HideName(player));
            }
        }
        commands
    }

    /// The time on the room's own clock.
    fn now(&self) -> Millis {
        match &self.clock {
            Some(clock) => clock.now(),
            None => self.room.time(),
        }
    }

    /// The number of cells that costs are based on: that of the current board, or of the next one
    /// if it is larger.
    fn cell_count(&self) -> u32 {
        let current = self.room.settings().size().area();
        match self.room.next_settings() {
            Some(next) => current.max(next.size().area()),
            None => current,
        }
    }

    fn seat_id(&self, who: Option<Identity>) -> Option<PlayerId> {
        self.room.seat_of(who?).map(|seat| seat.id)
    }
}
