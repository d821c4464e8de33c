//! Turns the stored steps of a stage into the frames of its replay.
//!
//! A long replay is sent in pieces, and its steps are read a page at a time. The encoder also
//! estimates its own memory use, which counts against the caller's limit.

use std::collections::VecDeque;

use prost::Message;
use sweepers_api::pb::{self, LogKind, LogLine, ReplayFrame, WatchResponse};
use sweepers_game::{Audience, Identity, Millis, Phase, PlayerId, Room, Step};

use crate::wire::{self, MAX_DELTA_BYTES, Update};

/// A piece ends with the frame that takes it past this, so it stays well under gRPC's limit of
/// 4 MiB for a message.
const PIECE_BYTES: usize = 256 * 1024;
/// The memory for the room's chat and the stream's buffers, which does not depend on the board.
const FIXED_BYTES: u64 = 128 << 10;
/// The memory for a seat, or for another record that names a player.
const BYTES_PER_NAME: u64 = 400;
/// What a decoded step takes beyond its encoded size.
const BYTES_PER_STEP: u64 = 500;
/// The memory for one cell of the public board, including its copy in a snapshot.
const BYTES_PER_CELL: u64 = 20;
/// The memory for one cell of a racer's own board, which records open cells and who opened them.
const BYTES_PER_RACER_CELL: u64 = 5;
/// On a shared board, only a player's marks are private.
const BYTES_PER_MARK_CELL: u64 = 1;

/// Encodes a replay as one viewer's live feed would have shown the stage.
pub(crate) struct ReplayEncoder {
    room: Room,
    room_name: String,
    viewer: Option<PlayerId>,
    start_time: Millis,
    /// The steps that have been read from the log, but not yet applied.
    steps: VecDeque<Step>,
    /// The memory that those steps took when they were read.
    steps_bytes: u64,
    /// Whether the last snapshot was taken during a pause, and so did not include the board.
    is_board_hidden: bool,
    /// Who has had a seat since [`Self::take_seated`] was last called.
    seated: Vec<(PlayerId, Identity)>,
}

impl ReplayEncoder {
    /// The most memory that the board of a stage with these settings can come to take.
    pub fn board_bytes(settings: &pb::Settings) -> u64 {
        let is_public = settings
            .mode()
            .known()
            .unwrap_or_default()
            .has_public_board();
        let per_player = if is_public {
            BYTES_PER_MARK_CELL
        } else {
            BYTES_PER_RACER_CELL
        };
        let per_cell = BYTES_PER_CELL + u64::from(settings.max_players) * per_player;
        FIXED_BYTES + u64::from(settings.width * settings.height) * per_cell
    }

    /// Estimates the memory that the encoder holds now.
    pub fn bytes(&self) -> u64 {
        let names = self.room.stored_name_count() as u64 * BYTES_PER_NAME;
        let steps = if self.steps.is_empty() {
            0
        } else {
            self.steps_bytes
        };
        Self::board_bytes(&self.room.settings().into()) + names + steps
    }

    /// Starts from `room` as it was at the beginning of the stage. Also returns the first frame.
    pub fn new(mut room: Room, room_name: String, viewer: Option<PlayerId>) -> (Self, ReplayFrame) {
        room.drop_receipts();
        let mut encoder = Self {
            seated: room.seats().map(|seat| (seat.id, seat.identity)).collect(),
            start_time: room.time(),
            room,
            room_name,
            viewer,
            steps: VecDeque::new(),
            steps_bytes: 0,
            is_board_hidden: false,
        };
        let first_frame = ReplayFrame {
            at_ms: 0,
            event: Some(encoder.snapshot()),
            moves: Vec::new(),
        };
        (encoder, first_frame)
    }

    /// Once the encoder has used all its steps, returns the version after which it needs more.
    pub fn needs_steps_after(&self) -> Option<u64> {
        self.steps.is_empty().then(|| self.room.version())
    }

    /// Supplies the next page of steps, which took `encoded_bytes` in the database.
    pub fn feed(&mut self, steps: Vec<Step>, encoded_bytes: usize) {
        self.steps_bytes = encoded_bytes as u64 + steps.len() as u64 * BYTES_PER_STEP;
        self.steps = steps.into();
    }

    /// Applies as many steps as fit into one piece, and returns their frames.
    pub fn piece(&mut self) -> Vec<ReplayFrame> {
        let own_audience = self.viewer.map(Audience::Seat);
        let mut frames = Vec::new();
        let mut bytes = 0;
        while bytes <= PIECE_BYTES
            && let Some(step) = self.steps.pop_front()
        {
            let moves = step
                .moves(self.room.settings().size())
                .filter(|played| {
                    played.audience == Audience::Everyone || Some(played.audience) == own_audience
                })
                .map(|played| wire::replay_move(&played))
                .collect();
            if let Some(event) = self.apply(&step) {
                let frame = ReplayFrame {
                    at_ms: self.room.time() - self.start_time,
                    event: Some(event),
                    moves,
                };
                bytes += frame.encoded_len();
                frames.push(frame);
            }
        }
        self.room.drop_receipts();
        frames
    }

    /// The players who are new in the frames that were made since the last call.
    pub fn take_seated(&mut self) -> Vec<(PlayerId, Identity)> {
        std::mem::take(&mut self.seated)
    }

    /// Applies a step, and returns what the viewer sees of it, if anything.
    ///
    /// A live feed sends a snapshot at each pause and each lock. A finished stage has nothing to
    /// hide, so a replay shows a pause only as a change of phase, and does not show a lock.
    fn apply(&mut self, step: &Step) -> Option<WatchResponse> {
        let seat_before = self.seat();
        let changes = self.room.apply(step);
        let newcomers = changes
            .named
            .iter()
            .filter_map(|&player| self.room.seat(player));
        self.seated
            .extend(newcomers.map(|seat| (seat.id, seat.identity)));
        let needs_board = self.is_board_hidden && self.room.stage().phase != Phase::Paused;
        if self.seat() != seat_before || needs_board || changes.returned.is_some() {
            return Some(self.snapshot());
        }
        let update = Update::new(&self.room, &changes);
        let age_ms = 0;
        let mut delta = wire::merge(std::iter::once((&update, age_ms)), seat_before)?;
        delta.table = None;
        let empty_delta = pb::Delta {
            version: delta.version,
            ..Default::default()
        };
        if delta == empty_delta || delta.log.iter().any(is_chat) {
            None
        } else if delta.encoded_len() > MAX_DELTA_BYTES {
            Some(self.snapshot())
        } else {
            Some(delta.into())
        }
    }

    /// The viewer's seat, if they have it at this point of the replay.
    fn seat(&self) -> Option<PlayerId> {
        self.viewer
            .filter(|&player| self.room.seat(player).is_some())
    }

    fn snapshot(&mut self) -> WatchResponse {
        self.is_board_hidden = self.room.stage().phase == Phase::Paused;
        let mut snapshot =
            wire::snapshot(&self.room, &self.room_name, self.seat(), self.room.time());
        snapshot.log.retain(|line| !is_chat(line));
        snapshot.chat.clear();
        // The table names players of other games.
        snapshot.table = None;
        snapshot.into()
    }
}

/// Replays leave out chat, which was meant for the room and not for whoever gets the replay's id.
fn is_chat(line: &LogLine) -> bool {
    line.kind() == LogKind::Chat
}
