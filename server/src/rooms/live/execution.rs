//! Applies one command to a room by the game's rules, and adds the result to the next commit.

use std::net::IpAddr;

use sweepers_game::{Changes, Command, Deal, DealRequest, ExecuteError, Executed, Outcome};
use tokio::time::Instant;
use tonic::Status;

use super::{LiveRoom, costs};
use crate::db::log::Checkpoint;
use crate::db::sql::encoded_len;
use crate::errors;
use crate::limits::payer;
use crate::queries::SeatRecord;
use crate::wire::Update;

/// This limits how many steps have to be replayed when a room is loaded.
const MAX_STEPS_BETWEEN_CHECKPOINTS: u64 = 4_096;
/// The stage number of a checkpoint that does not start a stage. Each such checkpoint replaces the
/// one before it, and so adds nothing to the size of the database.
const MID_STAGE: u32 = 0;

impl LiveRoom {
    /// Runs a command that the room issues itself, at the cost of the player who called last.
    pub(super) async fn run_internal_command(&mut self, command: &Command) -> Result<(), Status> {
        self.execute_and_record(self.last_caller, command).await?;
        self.run_timeouts_and_checkpoint().await;
        Ok(())
    }

    /// Executes a command, deals a board if it needs one, and adds the result to the batch. It
    /// charges `address` for the CPU time and the storage, but checks no limits.
    pub(super) async fn execute_and_record(
        &mut self,
        address: IpAddr,
        command: &Command,
    ) -> Result<(Outcome, Changes), Status> {
        if self.clock.is_none() {
            return Err(errors::store_down());
        }
        let mut started = Instant::now();
        let mut result = self.room.execute(self.now(), command, None);
        if let Err(ExecuteError::NeedsDeal(request)) = result {
            // Deals are rare. Boxing this keeps the future of every other move small.
            let deal = Box::pin(self.deal(address, request)).await?;
            // The pool has charged for the deal itself, and the wait for it is free.
            started = Instant::now();
            result = self.room.execute(self.now(), command, Some(deal));
        }
        let executed = result.map_err(|stop| match stop {
            ExecuteError::Refused(refusal) => errors::from_refusal(&refusal),
            ExecuteError::NeedsDeal(_) => errors::unavailable("the board could not be dealt"),
        })?;

        let step_bytes = executed.step.as_ref().map_or(0, encoded_len);
        let stored_bytes = step_bytes + costs::row_bytes(&executed);
        self.batch.step_bytes += step_bytes;
        let (outcome, changes) = self.add_to_batch(executed);

        let limits = &self.context.services.limits;
        limits.storage.charge(address, stored_bytes);
        limits
            .compute
            .charge(payer(address, self.cell_count()), started.elapsed());
        Ok((outcome, changes))
    }

    /// Deals a board. The room needs it even if the caller has gone, so no limit is checked here.
    async fn deal(&self, address: IpAddr, request: DealRequest) -> Result<Deal, Status> {
        let services = &self.context.services;
        let payer = payer(address, request.size().area());
        let entropy = services.dealer.entropy();
        let job = move || request.fill(entropy);
        let dealt = services
            .dealer
            .run(&services.limits.compute, payer, job)
            .await?;
        dealt.map_err(errors::unavailable)
    }

    fn add_to_batch(&mut self, executed: Executed) -> (Outcome, Changes) {
        // A command that changes nothing has no step.
        if let Some(step) = executed.step {
            let writes = &mut self.batch.writes;
            writes.steps.push(step);
            writes.scores.extend(executed.scores);
            writes.finished.extend(executed.finished);
            writes.settled.extend(&executed.settled);
            writes
                .seat_records
                .extend(SeatRecord::of_step(&self.room, &executed.changes));
            self.batch.settled_racers.extend(executed.settled);
            self.batch
                .updates
                .push(Update::new(&self.room, &executed.changes));
            for &player in &executed.changes.left {
                self.presence.remove_seat(player);
                self.bots.remove(player);
            }
        }
        (executed.outcome, executed.changes)
    }

    /// Adds a checkpoint to the batch at the start of each stage, and after many steps within one.
    pub(super) fn checkpoint_if_due(&mut self) {
        let stage = self.room.stage().number;
        let steps_since = self.room.version() - self.checkpoint_version;
        if stage != self.checkpoint_stage && steps_since > 0 {
            self.add_checkpoint(stage);
        } else if steps_since >= MAX_STEPS_BETWEEN_CHECKPOINTS {
            self.add_checkpoint(MID_STAGE);
        }
        // Until its clock starts, a new room has not had its first deal.
        if self.clock.is_some() {
            self.checkpoint_stage = stage;
        }
    }

    fn add_checkpoint(&mut self, stage: u32) {
        let started = Instant::now();
        let Ok(checkpoint) = Checkpoint::new(&self.room, self.room.version(), stage) else {
            return;
        };
        let limits = &self.context.services.limits;
        limits.compute.charge(
            payer(self.last_caller, self.cell_count()),
            started.elapsed(),
        );
        if stage != MID_STAGE {
            limits.storage.charge(self.last_caller, checkpoint.bytes());
        }
        self.batch.writes.checkpoints.push(checkpoint);
        self.checkpoint_version = self.room.version();
    }
}
