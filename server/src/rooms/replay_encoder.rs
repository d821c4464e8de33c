//! A stage's steps, projected into the frames of its replay.

use std::collections::VecDeque;

use prost::Message;
use sweepers_api::pb::{self, LogKind, LogLine, ReplayFrame, WatchResponse};
use sweepers_game::{Audience, Millis, Phase, PlayerId, Room, Step};

use crate::wire::{self, MAX_DELTA_BYTES, Update};

/// A piece ends with the frame that takes it past this, so it stays well under 4 MiB.
const PIECE_BYTES: usize = 256 * 1024;
/// The room's chat and the stream's buffers, whatever the board.
const FIXED_BYTES: u64 = 128 << 10;
/// A seat, or another record of a player.
const BYTES_PER_NAME: u64 = 400;
/// What a decoded step takes beyond its encoded size.
const BYTES_PER_STEP: u64 = 500;
/// A room's public layers, and a snapshot of them.
const BYTES_PER_CELL: u64 = 20;
/// A racer's layer has open cells and who opened them. Any other player's has only marks.
const BYTES_PER_RACER_S_CELL: u64 = 5;

/// A replay in the making, as one viewer's feed would have shown it.
pub(crate) struct ReplayEncoder {
    room: Room,
    room_name: String,
    viewer: Option<PlayerId>,
    began: Millis,
    /// Read from the log, and not yet applied.
    steps: VecDeque<Step>,
    /// The memory that those steps took when they were read.
    page_bytes: u64,
    /// The last snapshot was taken in a pause, so the viewer lacks the board.
    is_blank: bool,
}

impl ReplayEncoder {
    /// The most memory that the board of a stage with these settings can come to take.
    pub fn board_bytes(settings: &pb::Settings) -> u64 {
        let is_public = settings
            .mode()
            .known()
            .unwrap_or_default()
            .has_public_board();
        let private =
            u64::from(settings.max_players) * if is_public { 1 } else { BYTES_PER_RACER_S_CELL };
        FIXED_BYTES + u64::from(settings.width * settings.height) * (BYTES_PER_CELL + private)
    }

    /// The memory that it holds now.
    pub fn bytes(&self) -> u64 {
        let names = self.room.names_held() as u64 * BYTES_PER_NAME;
        let steps = if self.steps.is_empty() {
            0
        } else {
            self.page_bytes
        };
        Self::board_bytes(&self.room.settings().into()) + names + steps
    }

    /// Starts from the room as the stage began, and returns the first frame too.
    pub fn new(mut room: Room, room_name: String, viewer: Option<PlayerId>) -> (Self, ReplayFrame) {
        room.drop_receipts();
        let mut encoder = Self {
            began: room.time(),
            room,
            room_name,
            viewer,
            steps: VecDeque::new(),
            page_bytes: 0,
            is_blank: false,
        };
        let event = Some(encoder.snapshot());
        (
            encoder,
            ReplayFrame {
                at_ms: 0,
                event,
                moves: Vec::new(),
            },
        )
    }

    /// The version after which it needs more steps, once it has used all that it was given.
    pub fn starved_at(&self) -> Option<u64> {
        self.steps.is_empty().then(|| self.room.version())
    }

    pub fn feed(&mut self, steps: Vec<Step>, encoded_bytes: usize) {
        self.page_bytes = encoded_bytes as u64 + steps.len() as u64 * BYTES_PER_STEP;
        self.steps = steps.into();
    }

    /// Applies as many steps as fit into one piece.
    pub fn piece(&mut self) -> Vec<ReplayFrame> {
        let (mut frames, mut bytes, own) = (Vec::new(), 0, self.viewer.map(Audience::Seat));
        while bytes <= PIECE_BYTES
            && let Some(step) = self.steps.pop_front()
        {
            let moves = step.moves(self.room.settings().size());
            let known =
                moves.filter(|it| it.audience == Audience::Everyone || Some(it.audience) == own);
            let moves = known.map(|played| wire::replay_move(&played)).collect();
            if let event @ Some(_) = self.apply(&step) {
                let frame = ReplayFrame {
                    at_ms: self.room.time() - self.began,
                    event,
                    moves,
                };
                bytes += frame.encoded_len();
                frames.push(frame);
            }
        }
        self.room.drop_receipts();
        frames
    }

    /// A live feed takes a snapshot at each pause and each lock. A stage that is over has nothing
    /// to hide, so here a pause is only a change of phase, and a lock is nothing.
    fn apply(&mut self, step: &Step) -> Option<WatchResponse> {
        let before = self.seat();
        let changes = self.room.apply(step);
        if self.seat() != before || (self.is_blank && self.room.stage().phase != Phase::Paused) {
            return Some(self.snapshot());
        }
        let delta = wire::merge(
            [(&Update::new(&self.room, &changes), 0)].into_iter(),
            before,
        )?;
        if delta
            == (pb::Delta {
                version: delta.version,
                ..Default::default()
            })
            || delta.log.iter().any(is_chat)
        {
            None
        } else if delta.encoded_len() > MAX_DELTA_BYTES {
            Some(self.snapshot())
        } else {
            Some(delta.into())
        }
    }

    fn seat(&self) -> Option<PlayerId> {
        self.viewer
            .filter(|&player| self.room.seat(player).is_some())
    }

    fn snapshot(&mut self) -> WatchResponse {
        self.is_blank = self.room.stage().phase == Phase::Paused;
        let mut snapshot =
            wire::snapshot(&self.room, &self.room_name, self.seat(), self.room.time());
        snapshot.log.retain(|line| !is_chat(line));
        snapshot.into()
    }
}

/// People talk to the room, not to whoever later has the replay's id.
fn is_chat(line: &LogLine) -> bool {
    line.kind() == LogKind::Chat
}
