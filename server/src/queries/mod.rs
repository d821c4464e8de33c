//! The queries on the game's tables, grouped by subject. The engine that runs them is in `db`.
//!
//! A subject has up to two kinds of code. The methods of its `...Queries` type run queries. Its free
//! functions only build statements, which a room or the world commits together with its steps.
//!
//! Tables identify a player by their *key*, a hash of their identity that [`Keys`] makes. The API
//! calls it the full id, and its first characters are the player's tag.

mod access;
mod keys;
mod maintenance;
mod players;
mod results;
mod rooms;
pub(crate) mod world;

use std::sync::Arc;

pub(crate) use keys::Keys;
pub(crate) use maintenance::erasure::Erasure;
pub(crate) use maintenance::merge::{PlayerFile, merge};
pub(crate) use maintenance::retention::PruneProgress;
pub(crate) use players::{LadderCursor, PlayerRecord};
pub(crate) use results::replays::{Replay, ReplayCursor, ReplayFilter};
pub(crate) use results::statistics;
pub(crate) use rooms::RoomListing;
pub(crate) use rooms::log::{RoomChange, RoomWrites, StoredRoom};
pub(crate) use rooms::seats::SeatRecord;

use access::guests::GuestQueries;
use access::reports::ReportQueries;
use access::sanctions::SanctionQueries;
use maintenance::erasure::ErasureQueries;
use maintenance::retention::RetentionQueries;
use players::PlayerQueries;
use players::dailies::DailyQueries;
use players::races::RaceQueries;
use results::replays::ReplayQueries;
use results::scores::ScoreQueries;
use results::statistics::StatisticsQueries;
use rooms::RoomQueries;
use rooms::seats::SeatQueries;
use world::WorldQueries;

use crate::db::Db;

/// The entry point to the game's tables. Each method returns the queries of one subject, as in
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

    pub fn dailies(&self) -> DailyQueries<'_> {
        DailyQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn erasure(&self) -> ErasureQueries<'_> {
        ErasureQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn guests(&self) -> GuestQueries<'_> {
        GuestQueries { db: &self.db }
    }

    pub fn players(&self) -> PlayerQueries<'_> {
        PlayerQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn races(&self) -> RaceQueries<'_> {
        RaceQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn replays(&self) -> ReplayQueries<'_> {
        ReplayQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn retention(&self) -> RetentionQueries<'_> {
        RetentionQueries { db: &self.db }
    }

    pub fn rooms(&self) -> RoomQueries<'_> {
        RoomQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn reports(&self) -> ReportQueries<'_> {
        ReportQueries { db: &self.db }
    }

    pub fn sanctions(&self) -> SanctionQueries<'_> {
        SanctionQueries { db: &self.db }
    }

    pub fn scores(&self) -> ScoreQueries<'_> {
        ScoreQueries { db: &self.db }
    }

    pub fn seats(&self) -> SeatQueries<'_> {
        SeatQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn statistics(&self) -> StatisticsQueries<'_> {
        StatisticsQueries {
            db: &self.db,
            keys: self.keys,
        }
    }

    pub fn world(&self) -> WorldQueries<'_> {
        WorldQueries {
            db: &self.db,
            keys: self.keys,
        }
    }
}
