//! A room while it executes one command, collecting the events that become the next step.

use std::ops::Deref;

use super::Executed;
use crate::modes::ModeRules;
use crate::room::{Event, Step};
use crate::{Audience, Deal, HeadStart, Millis, Phase, Ranks, Room, Score, Source, Unranked};

/// The view of a room that the rules work with.
///
/// It dereferences to the [`Room`] for reading, but the only way to change the room is
/// [`RoomDraft::record`]. Recorded events take effect at once and cannot be undone, so every check
/// that can refuse a command must come before the command's first event.
pub(crate) struct RoomDraft<'a> {
    room: &'a mut Room,
    /// The room's time for this command. It is never earlier than that of the last step.
    pub now: Millis,
    /// The board that the caller supplied, until it is used.
    pub(super) deal: Option<Deal>,
    /// How the players stood before the command.
    ranks_before: Ranks,
    /// The events recorded so far.
    events: Vec<Event>,
    /// What will be returned to the caller.
    pub(super) executed: Executed,
}

impl Deref for RoomDraft<'_> {
    type Target = Room;

    fn deref(&self) -> &Room {
        self.room
    }
}

impl<'a> RoomDraft<'a> {
    pub(super) fn new(room: &'a mut Room, now: Millis, deal: Option<Deal>) -> Self {
        Self {
            now: now.max(room.time),
            ranks_before: room.ranks(),
            room,
            deal,
            events: Vec::new(),
            executed: Executed::default(),
        }
    }

    /// Ends the command. If it recorded any events, they become a step and the version rises.
    pub(super) fn finish(mut self) -> Executed {
        if !self.events.is_empty() {
            self.room
                .finish_step(&self.ranks_before, &mut self.executed.changes);
            self.executed.step = Some(Step {
                at: self.now,
                events: self.events,
            });
        }
        self.executed
    }

    /// Applies `event` to the room, and adds it to the step.
    pub fn record(&mut self, event: Event) {
        self.room
            .apply_event(self.now, &event, &mut self.executed.changes);
        self.events.push(event);
    }

    /// The rules of the room's current mode.
    pub fn rules(&self) -> &'static dyn ModeRules {
        self.settings.mode.rules()
    }

    /// Changes the stage's phase. With a `duration`, the stage's deadline is that long from now.
    pub fn enter(&mut self, phase: Phase, duration: Option<Millis>) {
        self.record(Event::PhaseEntered {
            phase,
            deadline: duration.map(|duration| self.now + duration),
        });
    }

    /// Starts the stage's clock, if it is waiting for the first open.
    pub fn start_clock(&mut self) {
        if self.stage.phase == Phase::Ready {
            self.enter(Phase::Playing, None);
        }
    }

    /// Makes the stage unranked. If it already is, the first reason stays.
    pub fn mark_unranked(&mut self, why: Unranked) {
        if self.stage.unranked.is_none() {
            self.record(Event::Unranked(why));
        }
    }

    /// Reports a result for the high scores.
    pub fn submit_score(&mut self, score: Score) {
        self.executed.scores.push(score);
    }

    /// Whether the room's creator supplied the layout that every stage uses.
    pub fn has_fixed_layout(&self) -> bool {
        matches!(self.source, Source::Layout(_))
    }

    /// Opens and flags the cells with which the room's creator has each stage begin, if any.
    pub fn give_head_start(&mut self) {
        if let Some(HeadStart { open, flags }) = self.head_start.clone() {
            self.record(Event::Opened {
                by: None,
                to: Audience::Everyone,
                cells: open,
                points: 0,
            });
            self.record(Event::FlagsPlaced { cells: flags });
        }
    }
}
