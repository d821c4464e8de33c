//! All that anybody was told, to be held against the log in the end.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use prost::Message;
use sweepers_api::{View, pb};
use sweepers_game::{Identity, Room, RoomName, Step};

use crate::rooms::RoomReply;

#[derive(Default)]
pub struct Audit(Mutex<HashMap<RoomName, Told>>);

#[derive(Default)]
struct Told {
    /// By the request's id.
    replies: HashMap<String, (Identity, pb::PlayResponse)>,
    repeats: usize,
    /// What feeds showed, by their version.
    sights: BTreeMap<u64, Vec<(Option<Identity>, Sight)>>,
    /// The version that each viewer's feed is at.
    latest: HashMap<Option<Identity>, u64>,
}

/// The board, and everybody's score.
type Sight = (Vec<String>, Vec<u64>);

fn sight(view: &View) -> Sight {
    (
        view.rows(),
        view.players().map(|player| player.score).collect(),
    )
}

impl Audit {
    fn with<T>(&self, room: &RoomName, work: impl FnOnce(&mut Told) -> T) -> T {
        work(self.0.lock().entry(room.clone()).or_default())
    }

    pub fn note_reply(&self, room: &RoomName, who: Identity, id: String, answer: RoomReply) {
        self.with(room, |told| {
            told.repeats += usize::from(answer.is_repeat);
            told.replies.insert(id, (who, answer.played));
        });
    }

    pub fn note_sight(&self, room: &RoomName, viewer: Option<Identity>, view: &View) {
        self.with(room, |told| {
            told.sights
                .entry(view.version())
                .or_default()
                .push((viewer, sight(view)));
            told.latest.insert(viewer, view.version());
        });
    }

    /// The numbers of replies, of repeats among them, and of sights.
    pub fn totals(&self) -> (usize, usize, usize) {
        self.0.lock().values().fold((0, 0, 0), |sum, told| {
            let sights: usize = told.sights.values().map(Vec::len).sum();
            (
                sum.0 + told.replies.len(),
                sum.1 + told.repeats,
                sum.2 + sights,
            )
        })
    }

    /// Plays the log from its start, and returns the room at its end.
    pub fn check(&self, name: &RoomName, mut room: Room, steps: &[Step]) -> Room {
        let all = self.0.lock();
        let (told, mut times_played) = (&all[name], HashMap::<&str, u32>::new());
        let seat = |room: &Room, who: Option<Identity>| Some(room.seat_of(who?)?.id);
        for step in steps {
            room.apply(step);
            for (viewer, seen) in told.sights.get(&room.version()).into_iter().flatten() {
                let mut truth = View::default();
                let snapshot = crate::wire::snapshot(&room, "", seat(&room, *viewer), 0);
                truth.apply(pb::WatchResponse::from(snapshot), 0).unwrap();
                assert_eq!(
                    *seen,
                    sight(&truth),
                    "a feed of {name} differs at version {}",
                    room.version()
                );
            }
            // A call's receipt is in the same commit as its moves.
            let facts = format!("{step:?}");
            let id = facts.split('"').find(|text| text.starts_with("call "));
            if let Some((id, (who, reply))) = id.and_then(|id| told.replies.get_key_value(id)) {
                *times_played.entry(id).or_default() += 1;
                let kept = room.reply_to(seat(&room, Some(*who)).unwrap(), id);
                assert_eq!(
                    kept,
                    Some(sweepers_game::Reply::Kept(&reply.encode_to_vec())),
                    "{id} in {name} was stored with another outcome"
                );
            }
        }
        for id in told.replies.keys() {
            assert_eq!(
                times_played.get(id.as_str()),
                Some(&1),
                "{id} is not in {name} exactly once"
            );
        }
        assert!(
            told.sights.keys().all(|&version| version <= room.version()),
            "a feed ran ahead of {name}"
        );
        for (&viewer, &version) in &told.latest {
            assert!(
                version >= room.version_for(seat(&room, viewer)),
                "a feed of {name} stayed behind"
            );
        }
        room
    }
}
