//! The game's tables: players, rooms, replays, scores, the world and so on. Each subject has a module.

mod dailies;
mod erasure;
mod guests;
mod keys;
mod merge;
mod players;
mod races;
mod replays;
mod retention;
mod room_log;
mod rooms;
mod sanctions;
mod scores;
mod seats;
pub(crate) mod statistics;
pub(crate) mod world;

use std::sync::Arc;

pub(crate) use erasure::Erasure;
pub(crate) use keys::Keys;
pub(crate) use merge::{PlayerFile, merge};
pub(crate) use players::{LadderPage, PlayerRecord};
pub(crate) use replays::{Replay, ReplayFilter, ReplayPage};
pub(crate) use retention::Pruning;
pub(crate) use room_log::{RoomChange, RoomWrites, StoredRoom};
pub(crate) use rooms::RoomListing;
pub(crate) use seats::SeatRecord;

use crate::db::Db;

/// The way to the game's tables. Each method gives the queries of one subject, as in
/// `store.players().ladder(..)`.
pub(crate) struct Store {
    pub db: Arc<Db>,
    keys: Keys,
}

impl Store {
    pub fn new(db: Arc<Db>) -> Self {
        Self {
            keys: Keys::new(db.secret()),
            db,
        }
    }

    pub fn keys(&self) -> Keys {
        self.keys
    }
}

/// For each subject, declares the type that has its queries, and the method of [`Store`] that gives one.
macro_rules! subjects {
    ($($method:ident: $queries:ident,)*) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $queries<'a> {
            db: &'a Db,
            #[allow(dead_code, reason = "not every subject has rows that belong to a player")]
            keys: Keys,
        }

        impl Store {
            pub fn $method(&self) -> $queries<'_> {
                $queries { db: &self.db, keys: self.keys }
            }
        }
    )*};
}

subjects! {
    dailies: DailyQueries,
    erasure: ErasureQueries,
    guests: GuestQueries,
    players: PlayerQueries,
    races: RaceQueries,
    replays: ReplayQueries,
    retention: RetentionQueries,
    rooms: RoomQueries,
    sanctions: SanctionQueries,
    scores: ScoreQueries,
    seats: SeatQueries,
    statistics: StatisticsQueries,
    world: WorldQueries,
}
