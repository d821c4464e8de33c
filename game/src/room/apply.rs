//! What each fact does to a room, live and in recovery. Nothing else changes a room once it is made.

use super::{Changes, Event, Line, LineKind, Penalty, Room, Step, unranked_by_rules};
use crate::board::layer::Cover;
use crate::{Audience, Cell, Contest, Member, Millis, Phase, PlayerId, Rating, Seat, Side, Stage};

/// How many removed players a room keeps out. Beyond that, the oldest may come back.
const REMOVED_KEPT: usize = 256;
/// How many penalties outlast their seats. To push one out takes as many new identities, any of
/// which could simply play.
const PENALTIES_KEPT: usize = 256;
/// Bounds a stage's list of participants while seats come and go.
const CREW_KEPT: usize = 10_000;

impl Room {
    /// Takes a step that [`Room::execute`] decided on a copy of this room at this version.
    pub fn apply(&mut self, step: &Step) -> Changes {
        let mut changes = Changes::default();
        step.facts
            .iter()
            .for_each(|fact| self.apply_event(step.at, fact, &mut changes));
        self.finish_step(&changes);
        changes
    }

    pub(super) fn finish_step(&mut self, changes: &Changes) {
        self.version += 1;
        if changes.is_public() {
            self.public_version = self.version;
        }
        for player in changes.cells.iter().filter_map(|(to, _)| to.viewer()) {
            self.private_versions.insert(player, self.version);
        }
        changes
            .left
            .iter()
            .for_each(|player| _ = self.private_versions.remove(player));
    }

    pub(super) fn apply_event(&mut self, at: Millis, fact: &Event, changes: &mut Changes) {
        self.time = at;
        let idle_deadline = self.idle_deadline();
        Edit {
            room: self,
            changes,
        }
        .apply(at, fact);
        let is_an_open = matches!(fact, Event::Opened { .. } | Event::Exploded { .. });
        let has_resumed = idle_deadline.is_none() && !matches!(fact, Event::Missing { .. });
        let counts = self.idle_deadline().is_some() || self.is_a_racer_missing();
        if (counts && is_an_open) || (self.idle_deadline().is_some() && has_resumed) {
            self.stage.active_at = at;
        }
        changes.progress |= self.idle_deadline() != idle_deadline;
    }
}

/// Changes a room and notes what changed.
struct Edit<'a> {
    room: &'a mut Room,
    changes: &'a mut Changes,
}

impl Edit<'_> {
    fn apply(&mut self, at: Millis, fact: &Event) {
        match *fact {
            Event::Joined {
                identity,
                ref name,
                bot,
            } => {
                self.join(Seat::new(self.room.next_id, identity, name.clone(), bot));
            }
            Event::Renamed {
                player,
                ref name,
                bot,
            } => {
                if let Some(seat) = self.room.seats.remove(player) {
                    self.room.seats.insert(Seat {
                        name: name.clone(),
                        bot,
                        ..seat
                    });
                    self.changes.players.insert(player);
                    self.changes.named.push(player);
                }
            }
            Event::Left { player, removed } => self.leave(player, removed),
            Event::Away { player, away } => {
                self.seat(player, |seat| seat.away_since = away.then_some(at));
                self.elect_host();
            }
            Event::Missing { player, until } => self.seat(player, |seat| seat.forfeits_at = until),
            Event::RunBegan { player } => self.seat(player, Seat::begin_run),
            Event::PutOut { player, until } => {
                self.seat(player, |seat| (seat.out, seat.waits_until) = (true, until))
            }

            Event::StageBegan { round, new_runs } => self.begin_stage(round, new_runs),
            Event::Entered { phase, deadline } => self.enter(phase, deadline),
            Event::Laid { ref layout } => self.room.stage.board.layout = Some(layout.clone()),
            Event::Opened {
                by,
                to,
                ref cells,
                points,
            } => self.open(by, to, &cells.iter().collect::<Vec<_>>(), points),
            Event::Marked { by, to, cell, mark } => self.paint(Some(by), to, &[cell], mark.into()),
            Event::Exploded { by, to, cell } => {
                self.paint(Some(by), to, &[cell], Cover::Exploded);
                self.log(by, LineKind::Mine);
            }
            Event::Wasted => {
                self.room.stage.wasted = self
                    .room
                    .stage
                    .wasted
                    .map(|clicks| clicks.saturating_add(1))
            }
            Event::LifeLost => self.stage().lives = self.room.stage.lives.saturating_sub(1),
            Event::PointsLost { player } => {
                self.seat(player, |seat| seat.score = seat.contest.carried)
            }
            Event::Faulted { player, until } => {
                self.seat(player, |seat| {
                    (seat.contest.faults, seat.waits_until) = (seat.contest.faults + 1, until)
                });
            }
            Event::Finished { player } => {
                self.room.stage.finishers += 1;
                let finish = Some((self.room.stage.finishers, self.room.stage.elapsed(at)));
                self.seat(player, |seat| seat.contest.finish = finish);
            }
            Event::DuelBegan { players, first } => {
                self.room.last_starter = Some(first);
                players
                    .into_iter()
                    .zip([Side::A, Side::B])
                    .for_each(|(player, side)| {
                        self.seat(player, |seat| seat.contest.side = Some(side))
                    });
            }
            Event::Queued { player } => {
                let ticket = self.room.version + 1;
                self.seat(player, |seat| seat.ticket = ticket);
            }
            Event::TurnGiven { to } => self.stage().turn = Some(to),
            Event::Found {
                by,
                ref cells,
                bomb,
            } => self.find(by, cells, bomb),
            Event::Banked => {
                for seat in self
                    .room
                    .seats
                    .iter_mut()
                    .filter(|seat| !seat.out && seat.score > 0)
                {
                    seat.banked += seat.score;
                    self.changes.players.insert(seat.id);
                }
            }
            Event::Won { ref players } => {
                self.stage().winners.clone_from(players);
                for &player in players {
                    self.seat(player, |seat| seat.wins += 1);
                    self.log(player, LineKind::Won);
                }
            }
            Event::Unranked(why) => self.stage().unranked = Some(why),
            Event::Readied { player, ready } => {
                self.seat(player, |seat| seat.contest.ready = ready)
            }

            Event::Said { player, ref text } => self.log(player, LineKind::Chat(text.clone())),
            Event::Configured { settings } => {
                self.room.next_settings = Some(settings).filter(|next| *next != self.room.settings);
                self.changes.reset = true;
            }
            Event::Locked(locked) => (self.room.locked, self.changes.reset) = (locked, true),
            Event::HostPassed { to } => {
                self.room.owner = Some(to);
                self.elect_host();
            }
            Event::Settled {
                ratings,
                walked_out,
            } => self.settle(ratings, walked_out),
            Event::Erased { player } => self.changes.reset |= self.room.erase(player),
            Event::Silenced { player } => {
                self.room.drop_chat(player);
                self.changes.reset = true;
            }
            Event::Idled | Event::Struck(..) => {}
            Event::Answered(player, ref receipt) => self.room.keep_receipt(player, receipt),
        }
    }

    fn stage(&mut self) -> &mut Stage {
        self.changes.progress = true;
        &mut self.room.stage
    }

    fn seat(&mut self, player: PlayerId, change: impl FnOnce(&mut Seat)) {
        if let Some(seat) = self.room.seats.get_mut(player) {
            change(seat);
            self.changes.players.insert(player);
        }
    }

    fn log(&mut self, player: PlayerId, kind: LineKind) {
        let Some(seat) = self.room.seats.get(player) else {
            return;
        };
        let line = Line {
            player,
            name: seat.name.clone(),
            kind,
        };
        if self.room.log.len() == Line::KEPT {
            self.room.log.pop_front();
        }
        self.room.log.push_back(line.clone());
        self.changes.lines.push(line);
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
        self.room.seats.insert(seat);
        self.log(player, LineKind::Joined);
        self.elect_host();
    }

    fn leave(&mut self, player: PlayerId, removed: bool) {
        self.log(
            player,
            if removed {
                LineKind::Removed
            } else {
                LineKind::Left
            },
        );
        let Some(seat) = self.room.seats.remove(player) else {
            return;
        };
        self.room.stage.board.forget(player);
        self.room.receipts.remove(&player);
        self.room.receipt_versions.remove(&player);
        self.room.stage.finished_and_left.extend(
            seat.contest
                .finish
                .map(|finish| (player, (finish, seat.score))),
        );
        let (stage, has_a_rival) = (
            &mut self.room.stage,
            self.room.kind.is_rated() || seat.contest.side.is_some(),
        );
        if has_a_rival && !stage.phase.is_over() && !stage.crew.contains_key(&player) {
            stage.deserters.insert(player, Member::from(&seat));
        }
        if seat.out || (self.room.settings.freeze_ms > 0 && seat.contest.faults > 0) {
            self.room.penalties.push_front(Penalty {
                identity: seat.identity,
                until: seat.waits_until,
            });
            self.room.penalties.truncate(PENALTIES_KEPT);
        }
        if removed {
            self.room.removed.push_front(seat.identity);
            self.room.removed.truncate(REMOVED_KEPT);
        }
        self.changes.players.remove(&player);
        self.changes.left.push(player);
        self.changes.reseated.push(seat.identity);
        self.elect_host();
    }

    fn settle(&mut self, ratings: Option<[Rating; 2]>, walked_out: Option<PlayerId>) {
        for at in 0..self.room.racers.len().min(2) {
            let player = PlayerId::MIN.saturating_add(at as u32);
            self.room.racers[at].settle(
                ratings.map(|ratings| ratings[at]),
                walked_out == Some(player),
            );
            self.seat(player, |seat| seat.forfeits_at = None);
        }
    }

    fn elect_host(&mut self) {
        let (
            Room {
                owner: Some(owner),
                seats,
                ..
            },
            None,
        ) = (&*self.room, self.room.referee())
        else {
            return;
        };
        let host = seats
            .of(*owner)
            .into_iter()
            .chain(seats.iter())
            .find(|seat| seat.is_present());
        let host = host.map(|seat| seat.id);
        let before = std::mem::replace(&mut self.room.host, host);
        if before != host {
            [before, host]
                .into_iter()
                .flatten()
                .for_each(|player| self.seat(player, |_| {}));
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
        room.stage = Stage::new(
            number,
            round,
            &room.settings,
            unranked_by_rules(&room.settings, room.kind, number),
        );
        if new_runs {
            room.penalties.clear();
        }
        for seat in room.seats.iter_mut() {
            let goes_on = round > 1 && room.settings.stages > 0;
            seat.opened_earlier = if goes_on {
                seat.opened_earlier.saturating_add(seat.opened)
            } else {
                0
            };
            (seat.opened, seat.contest) = (
                0,
                Contest {
                    carried: seat.score,
                    ..Contest::default()
                },
            );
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

    fn enter(&mut self, phase: Phase, deadline: Option<Millis>) {
        let (before, now) = (self.room.stage.phase, self.room.time);
        self.changes.reset |= (before == Phase::Paused) != (phase == Phase::Paused);
        self.stage().enter(now, phase, deadline);
        if phase.is_over() && !before.is_over() {
            self.room.stage.turn = None;
            for (to, runs) in self.room.stage.board.reveal() {
                self.changes
                    .cells
                    .extend(runs.into_iter().map(|run| (to, run)));
            }
        }
    }

    fn paint(&mut self, by: Option<PlayerId>, to: Audience, cells: &[Cell], cover: Cover) {
        let stage = &mut self.room.stage;
        let runs = stage.board.paint(to, cells, cover, by);
        self.changes
            .cells
            .extend(runs.into_iter().map(|run| (to, run)));
        if let Some(seat) = by.and_then(|player| self.room.seats.get(player)) {
            self.changes.moved_runs = self.changes.cells.len();
            stage.moves = stage.moves.saturating_add(1);
            if stage.crew.len() < CREW_KEPT {
                stage.crew.entry(seat.id).or_insert_with(|| seat.into());
            }
        }
    }

    fn find(&mut self, by: PlayerId, mines: &[Cell], bomb: bool) {
        let side = self
            .room
            .seat(by)
            .and_then(|seat| seat.contest.side)
            .unwrap_or(Side::A);
        self.paint(Some(by), Audience::Everyone, mines, Cover::Found(side));
        self.seat(by, |seat| {
            seat.gain(mines.len() as u64);
            seat.contest.bomb_used |= bomb;
        });
        if bomb {
            self.log(by, LineKind::Bombed);
        }
    }

    fn open(&mut self, by: Option<PlayerId>, to: Audience, cells: &[Cell], points: u64) {
        self.paint(by, to, cells, Cover::Open);
        let safe = self.room.settings.size().area() - self.room.settings.mines;
        let left = safe.saturating_sub(self.room.stage.board.open_count(to.viewer()));
        self.stage().safe_left = left.min(self.room.stage.safe_left);
        if let Audience::Seat(player) = to {
            self.seat(player, |seat| seat.contest.safe_left = left);
        }
        let Some(player) = by else { return };
        self.seat(player, |seat| {
            seat.opened += cells.len() as u32;
            seat.gain(points);
        });
        // In a duel, opening scores nothing, and the last safe cell is no achievement to announce.
        if left == 0 && points > 0 {
            self.log(player, LineKind::Cleared);
        }
    }
}
