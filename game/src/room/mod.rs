//! A room: one game, its players and its rules.
//!
//! This file defines [`Room`] and the methods that read it. The rest is in three folders, each of
//! which uses only those before it:
//!
//! - `state` has the parts that a room is made of, such as its seats and its current stage.
//! - `events` has the events that are stored in a room's log, and applies them to the state.
//! - `commands` checks a command against the rules, and decides which events follow from it.
//!
//! `arranged` builds the rooms that the server sets up itself: rated races and daily boards.

mod arranged;
mod commands;
mod events;
mod state;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

pub use arranged::Entrant;
pub use commands::{
    Action, Command, ExecuteError, Executed, FinishedStage, Outcome, PlayedMove, Refusal,
};
pub(crate) use commands::{RoomDraft, Visibility};
pub(crate) use events::Event;
pub use events::{Changes, Step};
pub use state::{
    Ending, HeadStart, Identity, Occasion, Pause, Phase, Placing, PlayerId, REFEREE, Racer, Ranks,
    RememberedReply, RoomKind, RoomLogKind, RoomLogLine, Seat, ServerBot, Stage, StageProgress,
    Table, TableRow,
};

use crate::{Cell, Millis, Options, Settings, SettingsError, Source, Tile, Unranked};
use state::{Penalty, RequestReceipt, Seats};

/// One game and its players.
///
/// Change it with [`Room::execute`], or bring a copy up to date with [`Room::apply`]. A serialized
/// room is called a checkpoint. It includes the hidden mines, so it must never be sent to a player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Room {
    /// The rules of the current stage.
    settings: Settings,
    /// The rules that take effect with the next stage, if they have been changed.
    next_settings: Option<Settings>,
    source: Source,
    /// With a fixed layout, the part of it that each co-op stage begins with.
    #[serde(default)]
    head_start: Option<HeadStart>,
    #[serde(rename = "creator")]
    kind: RoomKind,
    /// The player who is host whenever they are present. This is the creator, until the role is
    /// passed on.
    owner: Option<Identity>,
    /// The current host: the owner if present, and otherwise the present player with the lowest id.
    /// It is never one of the server's bots.
    host: Option<PlayerId>,
    locked: bool,
    /// The tags or full ids of the only players who may join. If it is empty, anybody may.
    #[serde(default)]
    invited: BTreeSet<String>,
    /// The players whom the host has removed and who may not join again, most recent first.
    removed: VecDeque<Identity>,
    /// The players who left while a penalty for a mine applied to them, most recent first.
    #[serde(default)]
    penalties: VecDeque<Penalty>,
    /// The players whom the host has muted, most recent first.
    #[serde(default)]
    muted: VecDeque<Identity>,
    seats: Seats,
    #[serde(default)]
    table: Table,
    /// Whether anybody may see the racers' boards during a race.
    #[serde(default)]
    shows_boards: bool,
    /// In a challenge, the time to beat.
    #[serde(default)]
    challenge_time: Option<Millis>,
    /// In a rated race, the players with the ids 1 and 2. Empty in other rooms.
    #[serde(default)]
    racers: Vec<Racer>,
    /// For each seat, its latest request that had an id, and the reply to it.
    #[serde(default)]
    receipts: BTreeMap<PlayerId, RequestReceipt>,
    /// The room's version at which each receipt was recorded. Receipts from before database format
    /// 5 have no entry.
    #[serde(default)]
    receipt_versions: BTreeMap<PlayerId, u64>,
    /// When an attempt at the daily board began, in milliseconds since 1970. Attempts from before
    /// database format 5 lack it.
    #[serde(default)]
    begun_at_unix_ms: Option<u64>,
    /// False only in a room from before database format 5. See [`Command::AdoptClientBots`].
    #[serde(default)]
    has_adopted_client_bots: bool,
    /// The id that the next new seat will get.
    next_id: PlayerId,
    stage: Stage,
    /// The player who had the first turn of the previous duel.
    #[serde(default)]
    last_starter: Option<PlayerId>,
    /// The most recent chat lines and announcements, oldest first.
    log: VecDeque<RoomLogLine>,
    /// The lines of chat that later announcements have pushed out of `log`, oldest first.
    #[serde(default)]
    earlier_chat: VecDeque<RoomLogLine>,
    /// The room's time at its last step.
    time: Millis,
    /// The number of steps applied so far.
    version: u64,
    /// The last version that changed something that everybody can see.
    public_version: u64,
    /// For each seat, the last version that changed cells which only that seat can see.
    private_versions: BTreeMap<PlayerId, u64>,
}

impl Room {
    /// Creates a room without players.
    ///
    /// Unless the room has to wait for its host or for players, its first [`Room::deadline`] is due
    /// at once, and [`Command::Timeout`] then deals the first board.
    pub fn new(kind: RoomKind, options: Options, source: Source) -> Result<Self, SettingsError> {
        let settings = Settings::new(options, &source)?;
        let unranked = initial_unranked_reason(&settings, kind, 1);
        let mut stage = Stage::new(1, 1, &settings, unranked);
        if settings.wait_for_host || settings.mode.rules().players_to_start() > 0 {
            stage.enter(0, Phase::Waiting, None);
        }
        Ok(Self {
            settings,
            next_settings: None,
            source,
            head_start: None,
            kind,
            owner: kind.creator(),
            host: None,
            locked: false,
            invited: BTreeSet::new(),
            removed: VecDeque::new(),
            penalties: VecDeque::new(),
            muted: VecDeque::new(),
            seats: Seats::default(),
            table: Table::default(),
            shows_boards: false,
            challenge_time: None,
            racers: Vec::new(),
            receipts: BTreeMap::new(),
            receipt_versions: BTreeMap::new(),
            begun_at_unix_ms: None,
            has_adopted_client_bots: true,
            next_id: PlayerId::MIN,
            stage,
            last_starter: None,
            log: VecDeque::new(),
            earlier_chat: VecDeque::new(),
            time: 0,
            version: 0,
            public_version: 0,
            private_versions: BTreeMap::new(),
        })
    }

    /// Restricts a new room to the players with these tags or full ids.
    pub fn only_for(self, invited: BTreeSet<String>) -> Self {
        Self { invited, ..self }
    }

    /// Refuses a newcomer who is not invited.
    ///
    /// Only the server knows a player's tag and full id, so it calls this before it executes their
    /// [`Command::Join`].
    pub fn check_invitation(&self, tag: &str, full_id: &str) -> Result<(), Refusal> {
        let is_invited =
            self.invited.is_empty() || self.invited.contains(tag) || self.invited.contains(full_id);
        if is_invited {
            Ok(())
        } else {
            Err(Refusal::NotInvited)
        }
    }

    /// The rules of the current stage.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The rules that the next stage will have, if they differ.
    pub fn next_settings(&self) -> Option<&Settings> {
        self.next_settings.as_ref()
    }

    /// The current stage.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// The cell in column `x` and row `y`. Fails with [`Refusal::OffBoard`] if there is none.
    pub fn cell(&self, x: u32, y: u32) -> Result<Cell, Refusal> {
        let size = self.settings.size();
        size.cell(x, y).ok_or(Refusal::OffBoard { x, y, size })
    }

    /// Every seat, in order of id.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = &Seat> + Clone {
        self.seats.iter()
    }

    /// How many names the room stores: one for each seat, each player who has moved on this stage,
    /// and each invitation.
    pub fn stored_name_count(&self) -> usize {
        self.seats().len() + self.stage.participants.len() + self.invited.len()
    }

    /// The seat with this id.
    pub fn seat(&self, id: PlayerId) -> Option<&Seat> {
        self.seats.get(id)
    }

    /// The seat of the person with this identity.
    pub fn seat_of(&self, who: Identity) -> Option<&Seat> {
        self.seats.get_by_identity(who)
    }

    /// The current host.
    pub fn host(&self) -> Option<PlayerId> {
        self.host
    }

    /// In a refereed room, the creator, who is host without having a seat.
    pub fn referee(&self) -> Option<Identity> {
        self.creator().filter(|_| self.settings.refereed)
    }

    /// What the room is for.
    pub fn kind(&self) -> RoomKind {
        self.kind
    }

    /// The player who made the room, if a player did.
    pub fn creator(&self) -> Option<Identity> {
        self.kind.creator()
    }

    /// Whether newcomers are kept out.
    pub fn is_locked(&self) -> bool {
        self.locked
    }

    /// Whether the host has muted this person.
    pub fn is_muted(&self, who: Identity) -> bool {
        self.muted.contains(&who)
    }

    /// The running score over the room's games.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Whether the host lets anybody see the racers' boards during a race.
    pub fn shows_boards(&self) -> bool {
        self.shows_boards
    }

    /// The racers whose boards `viewer` may see, the leaders first.
    pub fn racers_on_show(&self, viewer: Option<PlayerId>) -> Vec<PlayerId> {
        let is_racing = |seat: &Seat| seat.is_in_play();
        let is_on_show = if self.stage.phase.is_over() {
            self.shows_boards || !self.settings.is_prepared()
        } else {
            let own_seat = viewer.and_then(|player| self.seat(player));
            self.shows_boards && self.stage.phase.is_under_way() && !own_seat.is_some_and(is_racing)
        };
        if self.has_public_board() || !is_on_show {
            return Vec::new();
        }
        let mut racers: Vec<_> = self.seats().filter(|seat| !seat.out).collect();
        racers.sort_by_key(|seat| seat.contest.safe_left);
        racers.iter().map(|seat| seat.id).collect()
    }

    /// Whether players may see each other's cursors.
    pub fn shares_cursors(&self) -> bool {
        self.settings.mode.is_cooperative()
    }

    /// Whether a spectator sees the cells that are opened.
    pub fn has_public_board(&self) -> bool {
        self.settings.mode.has_public_board()
    }

    pub(crate) fn last_starter(&self) -> Option<PlayerId> {
        self.last_starter
    }

    /// The most recent chat lines and announcements, oldest first.
    pub fn log(&self) -> impl Iterator<Item = &RoomLogLine> {
        self.log.iter()
    }

    /// The time of the last step.
    pub fn time(&self) -> Millis {
        self.time
    }

    /// When [`Command::Timeout`] is next due.
    pub fn deadline(&self) -> Option<Millis> {
        if self.stage.held_at.is_some() {
            return None;
        }
        self.stage
            .deadline
            .into_iter()
            .chain(self.idle_deadline())
            .min()
    }

    /// When the stage will end unless somebody opens a cell.
    ///
    /// There is no such deadline while the room is empty. Nor is there one while a racer is
    /// missing, because a racer could otherwise escape a loss by disconnecting just before it.
    pub fn idle_deadline(&self) -> Option<Millis> {
        let is_limit_running = self.settings.idle_ms > 0
            && self.stage.phase.takes_moves()
            && self.stage.held_at.is_none()
            && self.has_players()
            && !self.is_a_racer_missing();
        is_limit_running.then(|| self.stage.active_at + Millis::from(self.settings.idle_ms))
    }

    /// Whether this is a player's own solo game that has begun and not ended. The seat in such a
    /// game is kept however long its player is away.
    pub fn is_unfinished_solo(&self) -> bool {
        let is_solo = self.settings.max_players == 1 && self.settings.mode.is_cooperative();
        is_solo
            && self.creator().is_some()
            && !self.settings.refereed
            && self.stage.phase.is_under_way()
    }

    /// Whether any player is present, apart from the server's bots. In a refereed room, every seat
    /// counts.
    fn has_players(&self) -> bool {
        let counts = |seat: &Seat| seat.is_present() && seat.server_bot.is_none();
        self.seats()
            .any(|seat| counts(seat) || self.settings.refereed)
    }

    /// Whether the game is over, and no stage follows by itself.
    fn is_game_over(&self) -> bool {
        self.stage.phase.is_over() && self.stage.deadline.is_none()
    }

    /// Whether the mines will be laid only at the first open, which is then made safe.
    pub fn is_first_open_safe(&self) -> bool {
        self.stage.phase == Phase::Ready && self.stage.board.layout.is_none()
    }

    /// How many steps the room has taken.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The last version that changed anything that `viewer` can see. `None` is a spectator.
    pub fn version_for(&self, viewer: Option<PlayerId>) -> u64 {
        let private = viewer.and_then(|viewer| self.private_versions.get(&viewer));
        self.public_version.max(private.copied().unwrap_or(0))
    }

    /// Returns a function that says what `viewer` sees in a cell. `None` is a spectator. While the
    /// game is paused, every cell is shown as hidden.
    pub fn sight(&self, viewer: Option<PlayerId>) -> impl Fn(Cell) -> Tile + '_ {
        let tile_at = self.stage.board.sight(viewer);
        let paused = self.stage.phase == Phase::Paused;
        move |cell| if paused { Tile::Hidden } else { tile_at(cell) }
    }

    /// The board as `viewer` sees it, with one [`Tile`] character for each cell.
    pub fn rows(&self, viewer: Option<PlayerId>) -> Vec<String> {
        let tile_at = self.sight(viewer);
        crate::board::draw(self.settings.size(), |cell| tile_at(cell).to_char())
    }

    /// For each cell in reading order, the player who opened it, if `viewer` sees it open.
    pub fn openers(&self, viewer: Option<PlayerId>) -> impl Iterator<Item = Option<PlayerId>> + '_ {
        let paused = self.stage.phase == Phase::Paused;
        self.stage
            .board
            .openers(viewer)
            .map(move |opener| opener.filter(|_| !paused))
    }
}

/// Why the stage with the number `stage` is unranked from its start, whatever happens on it.
fn initial_unranked_reason(settings: &Settings, kind: RoomKind, stage: u32) -> Option<Unranked> {
    // The stages that follow an attempt at the daily board are practice.
    if settings.is_prepared() || (kind.daily().is_some() && stage > 1) {
        Some(Unranked::Prepared)
    } else if settings.is_contest() {
        Some(Unranked::Contest)
    } else if settings.preset().is_none() && kind != RoomKind::Lobby {
        Some(Unranked::CustomBoard)
    } else {
        None
    }
}
