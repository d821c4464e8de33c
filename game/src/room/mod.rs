//! A room: its state, and what may be read from it.

mod apply;
mod arranged;
mod changes;
mod command;
mod draft;
mod erasure;
mod event;
mod flow;
mod hosting;
mod kind;
mod log;
mod played;
mod rated;
mod receipt;
mod refusal;
mod results;
pub(crate) mod seat;
mod seating;
mod stage;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

pub use arranged::Entrant;
pub use changes::Changes;
pub use command::{Action, Command, Executed, FinishedStage, Outcome, Stop};
pub(crate) use draft::Draft;
pub(crate) use event::Event;
pub use event::Step;
pub use kind::{Occasion, RoomKind};
pub use log::{Line, LineKind};
pub use played::Played;
pub use rated::Racer;
use receipt::Receipt;
pub use receipt::Reply;
pub use refusal::Refusal;
pub use results::Placing;
pub use seat::{Contest, Identity, PlayerId, Seat};
use seating::Penalty;
pub use stage::{Phase, Stage};

use crate::{Cell, Millis, Options, Settings, SettingsError, Source, Tile, Unranked};
use seat::Seats;

/// One game and its players. Serializing it makes a checkpoint, hidden mines included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Room {
    settings: Settings,
    next_settings: Option<Settings>,
    source: Source,
    #[serde(rename = "creator")]
    kind: RoomKind,
    /// Who is host whenever they are present: the creator, until the role is passed on.
    owner: Option<Identity>,
    host: Option<PlayerId>,
    locked: bool,
    /// The tags or full ids of the only players who may sit down. Empty for anybody.
    #[serde(default)]
    invited: BTreeSet<String>,
    removed: VecDeque<Identity>,
    /// Those who left before a mine's penalty was over, the latest first.
    #[serde(default)]
    penalties: VecDeque<Penalty>,
    seats: Seats,
    /// In a rated race, the players with the ids 1 and 2.
    #[serde(default)]
    racers: Vec<Racer>,
    #[serde(default)]
    receipts: BTreeMap<PlayerId, Receipt>,
    /// The version at which each receipt was recorded. Those from before format 5 have none.
    #[serde(default)]
    receipt_versions: BTreeMap<PlayerId, u64>,
    /// For a try at the daily board: when it began, in milliseconds since 1970. Those from before format 5 lack it.
    #[serde(default)]
    begun_at_unix_ms: Option<u64>,
    next_id: PlayerId,
    stage: Stage,
    /// Who had the first turn of the last duel.
    #[serde(default)]
    last_starter: Option<PlayerId>,
    log: VecDeque<Line>,
    time: Millis,
    version: u64,
    public_version: u64,
    private_versions: BTreeMap<PlayerId, u64>,
}

impl Room {
    /// An empty room. Its first [`Room::deadline`] is due at once.
    pub fn new(kind: RoomKind, options: Options, source: Source) -> Result<Self, SettingsError> {
        let settings = Settings::new(options, &source)?;
        let mut stage = Stage::new(1, 1, &settings, unranked_by_rules(&settings, kind, 1));
        if settings.wait_for_host || settings.mode.rules().players_to_start() > 0 {
            stage.enter(0, Phase::Waiting, None);
        }
        Ok(Self {
            settings,
            next_settings: None,
            source,
            kind,
            owner: kind.creator(),
            host: None,
            locked: false,
            invited: BTreeSet::new(),
            removed: VecDeque::new(),
            penalties: VecDeque::new(),
            seats: Seats::default(),
            racers: Vec::new(),
            receipts: BTreeMap::new(),
            receipt_versions: BTreeMap::new(),
            begun_at_unix_ms: None,
            next_id: PlayerId::MIN,
            stage,
            last_starter: None,
            log: VecDeque::new(),
            time: 0,
            version: 0,
            public_version: 0,
            private_versions: BTreeMap::new(),
        })
    }

    /// The same new room, for the players with these tags or full ids alone.
    pub fn only_for(self, invited: BTreeSet<String>) -> Self {
        Self { invited, ..self }
    }

    /// Refuses a newcomer who is not invited. Only a server knows these two, so it asks before their Join.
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

    /// The cell in column `x` and row `y`, or the refusal of a move that names it.
    pub fn cell(&self, x: u32, y: u32) -> Result<Cell, Refusal> {
        let size = self.settings.size();
        size.cell(x, y).ok_or(Refusal::OffBoard { x, y, size })
    }

    /// Every seat, by rising id.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = &Seat> + Clone {
        self.seats.iter()
    }

    /// How many players it keeps a name for: those seated, and those who have moved in this stage.
    pub fn names_held(&self) -> usize {
        self.seats().len() + self.stage.crew.len() + self.invited.len()
    }

    /// The seat with this id.
    pub fn seat(&self, id: PlayerId) -> Option<&Seat> {
        self.seats.get(id)
    }

    /// Somebody's seat.
    pub fn seat_of(&self, who: Identity) -> Option<&Seat> {
        self.seats.of(who)
    }

    /// The current host.
    pub fn host(&self) -> Option<PlayerId> {
        self.host
    }

    /// The host who has no seat, if the room has one.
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

    /// Whether players may see where the others point.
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

    /// The last lines of chat and events, oldest first.
    pub fn log(&self) -> impl Iterator<Item = &Line> {
        self.log.iter()
    }

    /// The time of the last step.
    pub fn time(&self) -> Millis {
        self.time
    }

    /// When [`Command::Timeout`] is next due.
    pub fn deadline(&self) -> Option<Millis> {
        self.stage
            .deadline
            .into_iter()
            .chain(self.idle_deadline())
            .min()
    }

    /// When the stage ends unless a cell is opened. It waits while nobody is here, and while a racer
    /// is missing, who could otherwise escape a loss by going just before it.
    pub fn idle_deadline(&self) -> Option<Millis> {
        let counts = self.settings.idle_ms > 0
            && self.stage.phase.takes_moves()
            && self.has_anybody()
            && !self.is_a_racer_missing();
        counts.then(|| self.stage.active_at + Millis::from(self.settings.idle_ms))
    }

    /// Whether this is somebody's own solo game, left in the middle. Its seat is kept however long they
    /// are away.
    pub fn is_unfinished_solo(&self) -> bool {
        let is_solo = self.settings.max_players == 1 && self.settings.mode.is_cooperative();
        is_solo
            && self.creator().is_some()
            && !self.settings.refereed
            && self.stage.phase.is_under_way()
    }

    fn has_anybody(&self) -> bool {
        self.seats()
            .any(|seat| seat.is_present() || self.settings.refereed)
    }

    /// How many steps the room has taken.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The last step that changed anything that `viewer` can see.
    pub fn version_for(&self, viewer: Option<PlayerId>) -> u64 {
        let private = viewer.and_then(|viewer| self.private_versions.get(&viewer));
        self.public_version.max(private.copied().unwrap_or(0))
    }

    /// The board as `viewer` sees it: one [`Tile`] character a cell. `None` spectates.
    pub fn rows(&self, viewer: Option<PlayerId>) -> Vec<String> {
        let (sight, paused) = (
            self.stage.board.sight(viewer),
            self.stage.phase == Phase::Paused,
        );
        crate::board::draw(self.settings.size(), |cell| {
            if paused { Tile::Hidden } else { sight(cell) }.to_char()
        })
    }

    /// Who opened each cell that `viewer` sees open, in reading order.
    pub fn openers(&self, viewer: Option<PlayerId>) -> impl Iterator<Item = Option<PlayerId>> + '_ {
        let paused = self.stage.phase == Phase::Paused;
        self.stage
            .board
            .openers(viewer)
            .map(move |opener| opener.filter(|_| !paused))
    }
}

/// Why the stage with this number does not count, whatever happens on it.
fn unranked_by_rules(settings: &Settings, kind: RoomKind, stage: u32) -> Option<Unranked> {
    // The stages that follow a try at the daily board are practice.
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
