//! Records every reply and every state of a feed that clients of rooms were given, and checks them
//! against the rooms' logs at the end.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use prost::Message;
use sweepers_api::{View, pb};
use sweepers_game::{Identity, PlayerId, RememberedReply, Room, RoomName, Step};

use super::SimTotals;
use crate::rooms::RoomReply;
use crate::wire;

/// The id of every audited request begins with this.
pub const REQUEST_ID_PREFIX: &str = "call ";

#[derive(Default)]
pub struct Audit(Mutex<HashMap<RoomName, RoomAudit>>);

/// What the clients of one room were told. A viewer is `None` if they are a spectator.
#[derive(Default)]
struct RoomAudit {
    /// The caller and the response for each request id.
    responses: HashMap<String, (Identity, pb::PlayResponse)>,
    /// How many of those were responses to a retry of a call that had already been committed.
    repeats: usize,
    /// What each viewer's feed showed, by the room's version.
    views: BTreeMap<u64, Vec<(Option<Identity>, ViewSummary)>>,
    /// The version that each viewer's feed has reached.
    latest_versions: HashMap<Option<Identity>, u64>,
}

/// The parts of a view that are compared.
#[derive(Debug, PartialEq)]
struct ViewSummary {
    rows: Vec<String>,
    scores: Vec<u64>,
    table: Option<pb::RoomTable>,
}

impl ViewSummary {
    fn of(view: &View) -> Self {
        Self {
            rows: view.rows(),
            scores: view.players().map(|player| player.score).collect(),
            table: view.table().cloned(),
        }
    }
}

impl Audit {
    pub fn note_reply(&self, room: &RoomName, who: Identity, request_id: String, reply: RoomReply) {
        let mut rooms = self.0.lock();
        let audit = rooms.entry(room.clone()).or_default();
        audit.repeats += usize::from(reply.is_repeat);
        audit.responses.insert(request_id, (who, reply.played));
    }

    pub fn note_view(&self, room: &RoomName, viewer: Option<Identity>, view: &View) {
        let mut rooms = self.0.lock();
        let audit = rooms.entry(room.clone()).or_default();
        let views = audit.views.entry(view.version()).or_default();
        views.push((viewer, ViewSummary::of(view)));
        audit.latest_versions.insert(viewer, view.version());
    }

    pub(super) fn totals(&self) -> SimTotals {
        let mut totals = SimTotals::default();
        for audit in self.0.lock().values() {
            totals.answered_calls += audit.responses.len();
            totals.repeated_calls += audit.repeats;
            let views = audit.views.values().flatten();
            totals.tables_shown += views.filter(|(_, view)| view.table.is_some()).count();
            totals.feed_views += audit.views.values().map(Vec::len).sum::<usize>();
        }
        totals
    }

    /// Replays a room's whole log, and checks that it agrees with all that clients were told.
    /// Returns the room as it is after the last step.
    pub fn check(&self, name: &RoomName, mut room: Room, steps: &[Step]) -> Room {
        let rooms = self.0.lock();
        let audit = &rooms[name];
        let mut times_stored = HashMap::<String, u32>::new();
        for step in steps {
            let games_before = room.table().games;
            let stage = room.stage();
            let is_decided = stage.phase.is_under_way() && !stage.winners.is_empty();
            let decided_stage = is_decided.then_some(stage.number);
            let changes = room.apply(step);
            if room.settings().is_contest() {
                // A race that has a winner counts too if it is restarted before the rest finish.
                let is_cut_short = decided_stage.is_some_and(|stage| stage != room.stage().number);
                let has_winner =
                    is_cut_short || (changes.results && !room.stage().winners.is_empty());
                let counted = room.table().games.saturating_sub(games_before);
                // A game that was won for want of an opponent may not count.
                let is_contested = room
                    .seats()
                    .filter(|seat| seat.away_since.is_none())
                    .count()
                    >= 2;
                let expected = u32::from(has_winner && is_contested)..=u32::from(has_winner);
                assert!(
                    expected.contains(&counted),
                    "a game in {name} is in its table {counted} times"
                );
            }
            audit.check_views(name, &room);
            // A call's response is stored in the same commit as its moves, so it stands for them.
            if let Some(id) = request_id_in(step)
                && let Some((who, response)) = audit.responses.get(&id)
            {
                let seat = seat_id(&room, Some(*who)).unwrap();
                assert_eq!(
                    room.reply_to(seat, &id),
                    Some(RememberedReply::Kept(&response.encode_to_vec())),
                    "{id} in {name} was stored with another outcome"
                );
                *times_stored.entry(id).or_default() += 1;
            }
        }
        for id in audit.responses.keys() {
            assert_eq!(
                times_stored.get(id),
                Some(&1),
                "{id} is not in {name} exactly once"
            );
        }
        assert!(
            audit.views.keys().all(|&version| version <= room.version()),
            "a feed ran ahead of {name}"
        );
        for (&viewer, &version) in &audit.latest_versions {
            assert!(
                version >= room.version_for(seat_id(&room, viewer)),
                "a feed of {name} stayed behind"
            );
        }
        room
    }
}

impl RoomAudit {
    /// Checks what feeds showed at the version that `room` has now.
    fn check_views(&self, name: &RoomName, room: &Room) {
        let version = room.version();
        let Some(views) = self.views.get(&version) else {
            return;
        };
        for (viewer, shown) in views {
            let snapshot = wire::snapshot(room, "", seat_id(room, *viewer), 0);
            let mut expected = View::default();
            expected
                .apply(pb::WatchResponse::from(snapshot), 0)
                .unwrap();
            assert_eq!(
                *shown,
                ViewSummary::of(&expected),
                "a feed of {name} differs at version {version}"
            );
        }
    }
}

fn seat_id(room: &Room, who: Option<Identity>) -> Option<PlayerId> {
    room.seat_of(who?).map(|seat| seat.id)
}

/// The id of the audited request whose response this step stores, if any. A step keeps that id
/// private, so it is taken from the step's debug output.
fn request_id_in(step: &Step) -> Option<String> {
    let text = format!("{step:?}");
    let id = text
        .split('"')
        .find(|part| part.starts_with(REQUEST_ID_PREFIX))?;
    Some(id.to_owned())
}
