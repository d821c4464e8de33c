//! Applies events to a room, both during play and when the room is rebuilt from its log.

use super::{Changes, Event, Step};
use crate::board::layer::Cover;
use crate::room::initial_unranked_reason;
use crate::room::state::{Penalty, RACER_IDS};
use crate::{
    Audience, Cell, Ending, Mark, Member, Millis, Pause, Phase, PlayerId, PlayerName, REFEREE,
    Ranks, Rating, Room, RoomLogKind, RoomLogLine, Seat, Side, Stage, StageProgress, Table,
};

/// How many removed players a room keeps out. Beyond that, the one who was removed first may come
/// back.
const MAX_REMOVED: usize = 256;
/// How many muted players a room remembers.
const MAX_MUTED: usize = 256;
/// How many penalties a room remembers for players who have left. Pushing one's own penalty out of
/// the list gains nothing: it takes this many new identities, and any of them could simply play.
const MAX_PENALTIES: usize = 256;
/// Limits a stage's list of participants, which would otherwise grow as players come and go.
const MAX_PARTICIPANTS: usize = 10_000;

impl Room {
    /// Applies a step that [`Room::execute`] produced on a copy of this room at the same version,
    /// and returns what changed.
    ///
    /// ```
    /// use sweepers_game::{Command, Identity, Options, Room, RoomKind, Source};
    ///
    /// let mut room = Room::new(RoomKind::Lobby, Options::default(), Source::Random)?;
    /// let mut copy = room.clone();
    ///
    /// let join = Command::Join { who: Identity([1; 32]), name: None, bot: false };
    /// if let Some(step) = room.execute(0, &join, None)?.step {
    ///     copy.apply(&step);
    /// }
    /// assert_eq!(copy, room);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn apply(&mut self, step: &Step) -> Changes {
        let ranks_before = self.ranks();
        let mut changes = Changes::default();
        for event in &step.events {
            self.apply_event(step.at, event, &mut changes);
        }
        self.finish_step(&ranks_before, &mut changes);
        changes
    }

    /// Ends a step after its last event. This fixes the results if the game is over, raises the
    /// version, and notes which viewers saw a change.
    pub(in crate::room) fn finish_step(&mut self, ranks_before: &Ranks, changes: &mut Changes) {
        self.fix_results(changes);
        if changes.is_public() {
            let ranks = self.ranks();
            let reranked = ranks.differing_from(ranks_before);
            let unranked = ranks_before.differing_from(&ranks);
            let is_seated = |&player: &PlayerId| self.seat(player).is_some();
            changes
                .players
                .extend(reranked.chain(unranked.filter(is_seated)));
        }
        self.version += 1;
        if changes.is_public() {
            self.public_version = self.version;
        }
        for player in changes.cells.iter().filter_map(|(to, _)| to.viewer()) {
            self.private_versions.insert(player, self.version);
        }
        for player in &changes.left {
            self.private_versions.remove(player);
        }
    }

    /// Stores the results, if the game is over and has none yet.
    fn fix_results(&mut self, changes: &mut Changes) {
        if self.is_game_over() && self.stage.results.is_none() {
            self.stage.results = Some(self.placings());
            changes.results = true;
        }
    }

    /// Applies one event at the room's time `at`, and adds what it changed to `changes`.
    pub(in crate::room) fn apply_event(
        &mut self,
        at: Millis,
        event: &Event,
        changes: &mut Changes,
    ) {
        self.time = at;
        // A seat can be freed in the step that ends the game, as when a bot follows its owner out.
        if matches!(event, Event::Left { .. }) {
            self.fix_results(changes);
        }
        let old_idle_deadline = self.idle_deadline();
        let mut applier = EventApplier {
            room: self,
            changes,
        };
        applier.apply(at, event);
        if self.restarts_idle_limit(event, old_idle_deadline) {
            self.stage.active_at = at;
        }
        changes.progress |= self.idle_deadline() != old_idle_deadline;
    }

    /// Whether the idle limit counts from the beginning again after `event`, which has just been
    /// applied.
    fn restarts_idle_limit(&self, event: &Event, old_idle_deadline: Option<Millis>) -> bool {
        let is_running = self.idle_deadline().is_some();
        let has_just_started = is_running && old_idle_deadline.is_none();
        match event {
            // The limit is suspended while a racer is missing, but the other's opens still count.
            Event::Opened { .. } | Event::Exploded { .. } => {
                is_running || self.is_a_racer_missing()
            }
            // A racer must not gain time by going missing and coming back.
            Event::Missing { .. } => false,
            _ => has_just_started,
        }
    }
}

/// Changes a room, and notes in `changes` what viewers must be told.
struct EventApplier<'a> {
    room: &'a mut Room,
    changes: &'a mut Changes,
}

impl EventApplier<'_> {
    fn apply(&mut self, at: Millis, event: &Event) {
        match *event {
            Event::Joined {
                identity,
                ref name,
                bot,
            } => {
                self.join(Seat::new(self.room.next_id, identity, name.clone(), bot));
            }
            Event::BotAdded { player, bot } => {
                self.update_seat(player, |seat| seat.server_bot = Some(bot));
                self.elect_host();
            }
            Event::ClientBotsAdopted => self.room.has_adopted_client_bots = true,
            Event::Renamed {
                player,
                ref name,
                bot,
            } => self.rename(player, name, bot),
            Event::Left { player, removed } => self.leave(player, removed),
            Event::Away { player, away } => {
                self.update_seat(player, |seat| {
                    seat.away_since = away.then_some(at);
                    seat.absent = false;
                });
                self.elect_host();
            }
            Event::Absent { player } => self.update_seat(player, |seat| seat.absent = true),
            Event::SeatReturned { player, old } => {
                self.room.return_seat(player, old);
                self.changes.returned = Some(player);
                self.changes.reset = true;
            }
            Event::PausedBy(by) => {
                let stage = self.stage_mut();
                let timers_at = stage.held_at.unwrap_or(at);
                stage.pause = Some(Pause {
                    by,
                    at,
                    phase: stage.phase,
                    time_left: stage.deadline.map(|due| due.saturating_sub(timers_at)),
                });
            }
            Event::TimersHeld(is_held) => {
                let stage = self.stage_mut();
                let waited = stage.held_at.map_or(0, |held_at| at - held_at);
                stage.deadline = stage.deadline.map(|due| due + waited);
                stage.held_at = is_held.then_some(at);
            }
            Event::TableScored(ref awards) => {
                let placings = self.room.placings();
                self.room.table.add_game(awards, &placings);
                // A player may have left during the game, and come back to another seat.
                for seat in self.room.seats.iter() {
                    self.room.table.follow(seat);
                }
                self.changes.table = true;
            }
            Event::TableReset => {
                self.room.table = Table::default();
                self.changes.reset = true;
            }
            Event::BoardsShown(is_shown) => {
                self.room.shows_boards = is_shown;
                self.changes.reset = true;
            }
            Event::RatingsEnded => {
                self.room.end_ratings();
                self.changes.reset = true;
            }
            Event::LineDeleted(id) => {
                self.room.drop_chat(|line| line.id == id);
                self.changes.reset = true;
            }
            Event::Muted { player, muted } => self.mute(player, muted),
            Event::Missing { player, until } => {
                self.update_seat(player, |seat| seat.forfeits_at = until)
            }
            Event::RunBegan { player } => self.update_seat(player, Seat::begin_run),
            Event::PutOut { player, until } => self.update_seat(player, |seat| {
                seat.out = true;
                seat.waits_until = until;
            }),

            Event::StageBegan { round, new_runs } => self.begin_stage(round, new_runs),
            Event::PhaseEntered { phase, deadline } => self.enter_phase(phase, deadline),
            Event::MinesLaid { ref layout } => self.room.stage.board.layout = Some(layout.clone()),
            Event::Opened {
                by,
                to,
                ref cells,
                points,
            } => self.open(by, to, &cells.iter().collect::<Vec<_>>(), points),
            Event::FlagsPlaced { ref cells } => {
                let cells: Vec<_> = cells.iter().collect();
                self.paint(None, Audience::Everyone, &cells, Mark::Flag.into());
            }
            Event::Marked { by, to, cell, mark } => self.paint(Some(by), to, &[cell], mark.into()),
            Event::Exploded { by, to, cell } => {
                self.paint(Some(by), to, &[cell], Cover::Exploded);
                self.add_line(by, RoomLogKind::Mine);
            }
            Event::ClickWasted => {
                if let Some(clicks) = &mut self.room.stage.wasted_clicks {
                    *clicks = clicks.saturating_add(1);
                }
            }
            Event::LifeLost => self.stage_mut().lives = self.room.stage.lives.saturating_sub(1),
            Event::PointsLost { player } => {
                self.update_seat(player, |seat| seat.score = seat.contest.carried)
            }
            Event::Faulted { player, until } => {
                self.update_seat(player, |seat| {
                    seat.contest.faults += 1;
                    seat.waits_until = until;
                });
            }
            Event::Finished { player } => {
                self.room.stage.finishers += 1;
                let finish = Some((self.room.stage.finishers, self.room.stage.elapsed(at)));
                self.update_seat(player, |seat| seat.contest.finish = finish);
            }
            Event::DuelBegan { players, first } => {
                self.room.last_starter = Some(first);
                for (player, side) in players.into_iter().zip([Side::A, Side::B]) {
                    self.update_seat(player, |seat| seat.contest.side = Some(side));
                }
            }
            Event::Queued { player } => {
                // The version of this step is higher than every ticket from an earlier one.
                let ticket = self.room.version + 1;
                self.update_seat(player, |seat| seat.ticket = ticket);
            }
            Event::TurnGiven { to } => self.give_turn(to),
            Event::MinesFound {
                by,
                ref cells,
                bomb,
            } => self.find_mines(by, cells, bomb),
            Event::PointsBanked => self.bank_points(),
            Event::Won { ref players } => {
                self.stage_mut().winners.clone_from(players);
                for &player in players {
                    self.update_seat(player, |seat| seat.wins += 1);
                    self.add_line(player, RoomLogKind::Won);
                }
            }
            Event::Unranked(why) => self.stage_mut().unranked = Some(why),
            Event::Readied { player, ready } => {
                self.update_seat(player, |seat| seat.contest.ready = ready)
            }

            Event::Said { player, ref text } => {
                self.add_line(player, RoomLogKind::Chat(text.clone()))
            }
            Event::Configured { settings } => {
                let differs = settings != self.room.settings;
                self.room.next_settings = differs.then_some(settings);
                self.changes.reset = true;
            }
            Event::Locked(locked) => {
                self.room.locked = locked;
                self.changes.reset = true;
            }
            Event::HostPassed { to } => {
                self.room.owner = Some(to);
                self.elect_host();
            }
            Event::RaceSettled {
                ratings,
                walked_out,
            } => self.settle_race(ratings, walked_out),
            Event::Erased { player } => self.changes.reset |= self.room.erase(player),
            Event::ChatDropped { player } => {
                self.room.drop_chat(|line| line.player == player);
                self.changes.reset = true;
            }
            Event::NameHidden { player } => {
                self.room.hide_name(player);
                self.changes.reset = true;
            }
            Event::TimeRecorded | Event::MovePlayed(..) => {}
            Event::ReplyRemembered(player, ref receipt) => self.room.keep_receipt(player, receipt),
        }
    }

    /// Returns the stage for a change that viewers must be told of.
    fn stage_mut(&mut self) -> &mut Stage {
        self.changes.progress = true;
        &mut self.room.stage
    }

    /// Changes the player's seat, if it exists, and notes that viewers must be told.
    fn update_seat(&mut self, player: PlayerId, change: impl FnOnce(&mut Seat)) {
        if let Some(seat) = self.room.seats.get_mut(player) {
            change(seat);
            self.changes.players.insert(player);
        }
    }

    /// Adds a line about a seated player or the referee to the log.
    fn add_line(&mut self, player: PlayerId, kind: RoomLogKind) {
        let name = match self.room.seats.get(player) {
            Some(seat) => seat.name.clone(),
            None if player == REFEREE => PlayerName::referee(),
            None => return,
        };
        let is_chat = matches!(kind, RoomLogKind::Chat(_));
        let line = RoomLogLine {
            player,
            name,
            kind,
            id: if is_chat { self.room.version + 1 } else { 0 },
        };
        self.room.add_to_log(line.clone());
        self.changes.lines.push(line);
    }

    fn mute(&mut self, player: PlayerId, muted: bool) {
        let Some(who) = self.room.seat(player).map(|seat| seat.identity) else {
            return;
        };
        self.room.muted.retain(|&other| other != who);
        if muted {
            self.room.muted.push_front(who);
            self.room.muted.truncate(MAX_MUTED);
        }
        self.changes.players.insert(player);
    }

    fn join(&mut self, seat: Seat) {
        let player = seat.id;
        self.room.next_id = player.saturating_add(1);
        self.changes.players.insert(player);
        self.changes.named.push(player);
        self.changes.reseated.push(seat.identity);
        self.room
            .penalties
            .retain(|penalty| penalty.identity != seat.identity);
        self.changes.table |= self.room.table.follow(&seat);
        self.room.seats.insert(seat);
        self.add_line(player, RoomLogKind::Joined);
        self.elect_host();
    }

    fn rename(&mut self, player: PlayerId, name: &PlayerName, bot: bool) {
        // The seat is taken out and put back, so that the index of names is updated.
        if let Some(seat) = self.room.seats.remove(player) {
            let seat = Seat {
                name: name.clone(),
                bot,
                ..seat
            };
            self.changes.table |= self.room.table.follow(&seat);
            self.room.seats.insert(seat);
            self.changes.players.insert(player);
            self.changes.named.push(player);
        }
    }

    fn leave(&mut self, player: PlayerId, removed: bool) {
        let line = if removed {
            RoomLogKind::Removed
        } else {
            RoomLogKind::Left
        };
        self.add_line(player, line);
        let Some(seat) = self.room.seats.remove(player) else {
            return;
        };
        self.room.stage.board.forget(player);
        self.room.receipts.remove(&player);
        self.room.receipt_versions.remove(&player);
        self.keep_for_results(&seat);

        let was_frozen = self.room.settings.freeze_ms > 0 && seat.contest.faults > 0;
        if seat.out || was_frozen {
            self.room.penalties.push_front(Penalty {
                identity: seat.identity,
                until: seat.waits_until,
            });
            self.room.penalties.truncate(MAX_PENALTIES);
        }
        if removed {
            self.room.removed.push_front(seat.identity);
            self.room.removed.truncate(MAX_REMOVED);
            self.changes.table |= self.room.table.row(player).is_some();
            self.room.table.erase(player);
        }
        self.changes.players.remove(&player);
        self.changes.left.push(player);
        self.changes.reseated.push(seat.identity);
        self.elect_host();
    }

    /// Keeps what the stage's results need to know about a player who is leaving.
    fn keep_for_results(&mut self, seat: &Seat) {
        let has_opponent = self.room.kind.is_rated() || seat.contest.side.is_some();
        let stage = &mut self.room.stage;
        if let Some(finish) = seat.contest.finish {
            stage
                .finished_and_left
                .insert(seat.id, (finish, seat.score));
        }
        if has_opponent && !stage.phase.is_over() && !stage.participants.contains_key(&seat.id) {
            stage.left_before_moving.insert(seat.id, Member::from(seat));
        }
    }

    fn give_turn(&mut self, to: PlayerId) {
        let previous = self.stage_mut().turn.replace(to);
        // Viewers are told with each seat whether its player may move.
        for player in previous.into_iter().chain([to]) {
            self.update_seat(player, |_| {});
        }
    }

    fn bank_points(&mut self) {
        for seat in self.room.seats.iter_mut() {
            if !seat.out && seat.score > 0 {
                seat.banked += seat.score;
                self.changes.players.insert(seat.id);
            }
        }
    }

    fn settle_race(&mut self, ratings: Option<[Rating; 2]>, walked_out: Option<PlayerId>) {
        for (index, player) in RACER_IDS.into_iter().enumerate() {
            let Some(racer) = self.room.racers.get_mut(index) else {
                break;
            };
            let new_rating = ratings.map(|ratings| ratings[index]);
            racer.settle(new_rating, walked_out == Some(player));
            self.update_seat(player, |seat| seat.forfeits_at = None);
        }
    }

    /// Makes the owner host if they are present, and otherwise the present player with the lowest
    /// id. In a room that has no owner, or has a referee, no player is host.
    fn elect_host(&mut self) {
        let Some(owner) = self.room.owner else {
            return;
        };
        if self.room.referee().is_some() {
            return;
        }
        let seats = &self.room.seats;
        let can_host = |seat: &&Seat| seat.is_present() && seat.server_bot.is_none();
        let present_owner = seats.get_by_identity(owner).filter(can_host);
        let new_host = present_owner.or_else(|| seats.iter().find(can_host));
        let new_host = new_host.map(|seat| seat.id);
        let old_host = std::mem::replace(&mut self.room.host, new_host);
        if old_host != new_host {
            // Viewers are told with each seat whether it is the host's, so both count as changed.
            for player in [old_host, new_host].into_iter().flatten() {
                if self.room.seat(player).is_some() {
                    self.changes.players.insert(player);
                }
            }
        }
    }

    fn begin_stage(&mut self, round: u32, new_runs: bool) {
        let room = &mut *self.room;
        room.drop_replies();
        let keeps_queue = room
            .next_settings
            .is_none_or(|next| next.mode == room.settings.mode);
        room.settings = room.next_settings.take().unwrap_or(room.settings);
        let number = room.stage.number.saturating_add(1);
        let unranked = initial_unranked_reason(&room.settings, room.kind, number);
        room.stage = Stage::new(number, round, &room.settings, unranked);
        if new_runs {
            room.penalties.clear();
        }
        let continues_match = round > 1 && room.settings.stages > 0;
        for seat in room.seats.iter_mut() {
            seat.opened_earlier = if continues_match {
                seat.opened_earlier.saturating_add(seat.opened)
            } else {
                0
            };
            seat.opened = 0;
            seat.contest = StageProgress {
                carried: seat.score,
                ..StageProgress::default()
            };
            if !seat.out {
                seat.waits_until = 0;
            }
            if !keeps_queue {
                seat.ticket = 0;
            }
            if new_runs {
                seat.begin_run();
            }
            if round == 1 {
                seat.banked = 0;
            }
        }
        self.changes.reset = true;
    }

    fn enter_phase(&mut self, phase: Phase, deadline: Option<Millis>) {
        let before = self.room.stage.phase;
        let now = self.room.time;
        // A pause hides the whole board, and its end shows the board again.
        self.changes.reset |= (before == Phase::Paused) != (phase == Phase::Paused);
        // Viewers are told with each seat whether its player may move.
        if phase.takes_moves() != before.takes_moves() {
            let players = self.room.seats().map(|seat| seat.id);
            self.changes.players.extend(players);
        }
        // The time of a pause does not count towards anybody's freeze.
        if phase != Phase::Paused
            && let Some(pause) = self.room.stage.pause.take()
        {
            for seat in self
                .room
                .seats
                .iter_mut()
                .filter(|seat| seat.waits_until > pause.at)
            {
                seat.waits_until += now - pause.at;
            }
        }
        let is_idle = self.room.idle_deadline().is_some_and(|at| at <= now);
        self.stage_mut().enter(now, phase, deadline);
        if phase.is_over() && !before.is_over() {
            self.room.stage.ending = Some(match phase {
                Phase::Lost if self.room.kind.is_rated() => Ending::CalledOff,
                Phase::Lost if is_idle => Ending::Idle,
                _ => self.room.settings.mode.rules().ending(self.room),
            });
            self.room.stage.turn = None;
            for (to, runs) in self.room.stage.board.reveal() {
                self.changes
                    .cells
                    .extend(runs.into_iter().map(|run| (to, run)));
            }
        }
    }

    /// Changes how `cells` look to the audience `to`. If a player did it, it counts as their move.
    fn paint(&mut self, by: Option<PlayerId>, to: Audience, cells: &[Cell], cover: Cover) {
        let stage = &mut self.room.stage;
        let runs = stage.board.paint(to, cells, cover, by);
        self.changes
            .cells
            .extend(runs.into_iter().map(|run| (to, run)));
        if let Some(seat) = by.and_then(|player| self.room.seats.get(player)) {
            self.changes.moved_runs = self.changes.cells.len();
            stage.moves = stage.moves.saturating_add(1);
            if stage.participants.len() < MAX_PARTICIPANTS {
                stage
                    .participants
                    .entry(seat.id)
                    .or_insert_with(|| seat.into());
            }
        }
    }

    fn find_mines(&mut self, by: PlayerId, mines: &[Cell], bomb: bool) {
        let side = self
            .room
            .seat(by)
            .and_then(|seat| seat.contest.side)
            .unwrap_or(Side::A);
        self.paint(Some(by), Audience::Everyone, mines, Cover::Found(side));
        self.update_seat(by, |seat| {
            seat.add_points(mines.len() as u64);
            seat.contest.bomb_used |= bomb;
        });
        if bomb {
            self.add_line(by, RoomLogKind::Bombed);
        }
    }

    /// Opens safe cells, and updates the counts of hidden cells and the opener's score.
    fn open(&mut self, by: Option<PlayerId>, to: Audience, cells: &[Cell], points: u64) {
        self.paint(by, to, cells, Cover::Open);
        let safe = self.room.settings.size().area() - self.room.settings.mines;
        let left = safe.saturating_sub(self.room.stage.board.open_count(to.viewer()));
        self.stage_mut().safe_left = left.min(self.room.stage.safe_left);
        if let Audience::Seat(player) = to {
            self.update_seat(player, |seat| seat.contest.safe_left = left);
        }
        let Some(player) = by else { return };
        self.update_seat(player, |seat| {
            seat.opened += cells.len() as u32;
            seat.add_points(points);
        });
        // In a duel, opening scores nothing, and the last safe cell is no achievement to announce.
        if left == 0 && points > 0 {
            self.add_line(player, RoomLogKind::Cleared);
        }
    }
}
