//! What a loaded room does with one call.

use std::net::IpAddr;

use sweepers_api::pb;
use sweepers_game::{Action, Audience, Changes, Command, Outcome, PlayerId, Refusal, Room};
use tonic::Status;

use super::LiveRoom;
use crate::rooms::ask::{Answer, Ask};
use crate::rooms::broadcast::Passing;
use crate::{errors, wire};

impl LiveRoom {
    pub(super) async fn decide(&mut self, ask: Ask) -> Result<Answer, Status> {
        let seat_of = |room: &Room| ask.who.and_then(|who| room.seat_of(who)).map(|seat| seat.id);
        if let Some(seat) = ask.who.and_then(|who| self.room.seat_of(who)) {
            self.presence.saw(seat.id);
            if seat.away_since.is_some() {
                _ = self.run(&Command::Presence { player: seat.id, away: false }).await;
            }
        }
        if ask.wants_snapshot {
            self.around.parts.limits.charge_snapshot(ask.address, self.cells(), self.room.seats().len())?;
        }
        if let Some(cursor) = ask.cursor {
            self.point(seat_of(&self.room), cursor).map_err(|refusal| errors::from_rules(&refusal))?;
        }
        let mut answer = self.play(&ask).await?;
        let seat = seat_of(&self.room);
        answer.version = self.room.version_for(seat);
        answer.snapshot = ask
            .wants_snapshot
            .then(|| wire::snapshot(&self.room, self.around.name.as_str(), seat, self.now()).into());
        Ok(Answer { seat, room_version: self.room.version(), ..answer })
    }

    fn point(&mut self, seat: Option<PlayerId>, cursor: pb::Cursor) -> Result<(), Refusal> {
        let player_id = seat.ok_or(Refusal::NotSeated)?.get();
        self.room.cell(cursor.x, cursor.y)?;
        if !self.room.shares_cursors() {
            return Err(Refusal::NotInThisMode("cursors are shared only in co-op"));
        }
        self.pending.passing.push(Passing::Cursor(pb::Cursor { player_id, ..cursor }));
        Ok(())
    }

    async fn play(&mut self, ask: &Ask) -> Result<Answer, Status> {
        // The rules check the first move. A fault in a later one must refuse the batch too.
        for command in ask.commands.iter().skip(1) {
            if let Command::Act { action, .. } = command
                && let Some((x, y)) = action.cell()
            {
                self.room.cell(x, y).map_err(|refusal| errors::from_rules(&refusal))?;
            }
        }
        let (mut answer, stage) = (Answer::default(), self.room.stage().number);
        for command in &ask.commands {
            let (outcome, changes) = match self.execute_for(ask.address, command).await {
                Ok(executed) => executed,
                Err(status) if answer.outcomes.is_empty() => return Err(status),
                Err(_) => break,
            };
            if let Some(seat) = ask.who.and_then(|who| self.room.seat_of(who)) {
                // The move's own cells come first, before any that the stage's end reveals.
                let moved = changes.cells.iter().take(changes.moved_runs);
                let own = moved.filter(|(to, _)| [Audience::Everyone, Audience::Seat(seat.id)].contains(to));
                answer.cells.extend(own.map(|(_, run)| wire::cell_run(run)));
                answer.score = seat.score;
            }
            answer.outcomes.push(outcome);
            self.settle().await;
            if outcome == Outcome::Mine || self.room.stage().number != stage {
                break;
            }
        }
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
        let mut new_seat = None;
        match command {
            Command::Join { who, .. } if self.room.seat_of(*who).is_none() => {
                new_seat = Some((*who, limits.admit_seat(address)?))
            }
            Command::Act { action: Action::Restart, .. } => limits.charge_deal(address, self.cells())?,
            Command::Act { action: Action::Configure(options), .. } => {
                let cells = options.width.saturating_mul(options.height).min(sweepers_game::MAX_SIDE.pow(2));
                limits.check_cells(cells.saturating_sub(self.cells()))?;
                limits.charge_deal(address, cells)?;
            }
            Command::Act { action: Action::Open { .. } | Action::Chord { .. }, .. } => {
                limits.check_deals(address)?
            }
            _ => {}
        }
        let executed = self.execute(command).await?;
        if let Some((seat, permit)) =
            new_seat.and_then(|(who, permit)| Some((self.room.seat_of(who)?, permit)))
        {
            self.presence.seat(seat.id, permit);
        }
        // A clear that is followed by another stage causes a deal, which is this caller's to pay for.
        if executed.0 == Outcome::Cleared && self.room.deadline().is_some() {
            limits.owe_deal(address, self.cells());
        }
        Ok(executed)
    }
}
