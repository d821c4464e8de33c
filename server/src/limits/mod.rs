//! What keeps one client from using up the server.

mod bucket;
mod config;
mod pool;
pub(crate) mod sanctions;

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_game::Identity;
use tonic::Status;

use bucket::Buckets;
pub use config::{LimitsConfig, Rate};
pub(crate) use pool::{Permit, Pool};
use sanctions::Sanctions;

const CELLS_PER_DEAL: u32 = 2_000;
const CELLS_PER_SNAPSHOT: u32 = 10_000;
const PLAYERS_PER_SNAPSHOT: usize = 250;
/// The most cells of a board that is cheap to deal and to send.
pub(crate) const SMALL_BOARD: u32 = 4_096;

/// An address, and whether its board is large. Each kind has an allowance of its own, so that one
/// large board does not hold up the ordinary games of everybody behind the same address.
type Lane = (IpAddr, bool);

fn lane(address: IpAddr, cells: u32) -> Lane {
    (address, cells > SMALL_BOARD)
}

/// What one deal counts as.
pub(crate) fn deal_cost(cells: u32) -> u32 {
    1 + cells / CELLS_PER_DEAL
}

/// What one snapshot counts as.
pub(crate) fn snapshot_cost(cells: u32, players: usize) -> u32 {
    1 + cells / CELLS_PER_SNAPSHOT + (players / PLAYERS_PER_SNAPSHOT) as u32
}

pub(crate) struct Limits {
    pub config: LimitsConfig,
    pub moves: Buckets<Identity>,
    pub cursors: Buckets<Identity>,
    pub chat: Buckets<Identity>,
    pub calls: Buckets<IpAddr>,
    pub joins: Buckets<IpAddr>,
    pub creations: Buckets<IpAddr>,
    pub snapshots: Buckets<IpAddr>,
    deals: Buckets<Lane>,
    /// The snapshots that an address has made others take.
    resets: Buckets<Lane>,
    pub connections: Arc<Pool>,
    pub feeds: Arc<Pool>,
    pub seats: Arc<Pool>,
    pub rooms: Arc<Pool>,
    pub cells: Arc<Pool>,
    pub replay_bytes: Arc<Pool>,
    pub sanctions: Sanctions,
}

/// A loaded room's share of the memory.
pub(crate) struct RoomPermit {
    _room: Permit,
    cells: Permit,
}

impl RoomPermit {
    pub fn resize(&mut self, cells: u32) {
        self.cells.resize(cells.into());
    }
}

impl Limits {
    pub fn new(config: LimitsConfig) -> Self {
        let rate = |rate| config.rate_limit.then_some(rate);
        let pool = |what, max, per_address| Pool::new(what, max, config.rate_limit.then_some(per_address));
        Self {
            moves: Buckets::new("moves", "move-rate", rate(config.move_rate)),
            cursors: Buckets::new("cursor moves", "move-rate", rate(config.move_rate)),
            chat: Buckets::new("lines of chat", "chat-rate", rate(config.chat_rate)),
            calls: Buckets::new("calls from your address", "call-rate", rate(config.call_rate)),
            joins: Buckets::new("joins from your address", "join-rate", rate(config.join_rate)),
            creations: Buckets::new("new rooms from your address", "create-rate", rate(config.create_rate)),
            snapshots: Buckets::new(
                "snapshots for your address",
                "snapshot-rate",
                rate(config.snapshot_rate),
            ),
            deals: Buckets::new("deals for your address", "deal-rate", rate(config.deal_rate)),
            resets: Buckets::new(
                "snapshots caused for watchers",
                "snapshot-rate",
                rate(config.snapshot_rate),
            ),
            connections: pool("connections", config.max_connections, config.max_connections_per_address),
            feeds: pool("feeds", config.max_feeds, config.max_feeds_per_address),
            seats: pool("seats", config.max_seats, config.max_seats_per_address),
            rooms: Pool::new("rooms", config.max_rooms, None),
            cells: Pool::new("cells", config.max_cells, None),
            replay_bytes: pool("replay-bytes", config.max_replay_bytes, config.max_replay_bytes_per_address),
            sanctions: Sanctions::default(),
            config,
        }
    }

    pub fn is_banned(&self, address: IpAddr) -> bool {
        self.sanctions.check_address(address).is_err()
    }

    /// The lobby is `exempt`, so that other rooms cannot crowd it out.
    pub fn admit_room(&self, cells: u32, exempt: bool) -> Result<RoomPermit, Status> {
        let take =
            |pool: &Arc<Pool>, amount| if exempt { Ok(pool.force(amount)) } else { pool.take(None, amount) };
        Ok(RoomPermit { _room: take(&self.rooms, 1)?, cells: take(&self.cells, cells.into())? })
    }

    pub fn check_cells(&self, more: u32) -> Result<(), Status> {
        if more == 0 { Ok(()) } else { self.cells.take(None, more.into()).map(drop) }
    }

    pub fn admit_seat(&self, address: IpAddr) -> Result<Permit, Status> {
        self.seats.take(Some(address), 1)
    }

    /// Addresses are not stored, so a seat that was loaded counts only towards the total.
    pub fn stored_seat(&self) -> Permit {
        self.seats.force(1)
    }

    pub fn charge_deal(&self, address: IpAddr, cells: u32) -> Result<(), Status> {
        self.deals.take(lane(address, cells), deal_cost(cells))
    }

    /// Charges for a deal that cannot be refused. [`Limits::check_deals`] fails until it is paid.
    pub fn owe_deal(&self, address: IpAddr, cells: u32) {
        self.deals.owe(lane(address, cells), deal_cost(cells));
    }

    pub fn check_deals(&self, address: IpAddr, cells: u32) -> Result<(), Status> {
        self.deals.take(lane(address, cells), 0)
    }

    /// Charges for a new snapshot to each of a room's watchers. [`Limits::check_resets`] fails
    /// until it is paid.
    pub fn owe_reset(&self, address: IpAddr, cells: u32, players: usize, watchers: usize) {
        let watchers = watchers.try_into().unwrap_or(u32::MAX);
        self.resets.owe(lane(address, cells), snapshot_cost(cells, players).saturating_mul(watchers));
    }

    pub fn check_resets(&self, address: IpAddr, cells: u32) -> Result<(), Status> {
        self.resets.take(lane(address, cells), 0)
    }

    pub fn tidy(&self) {
        [&self.moves, &self.cursors, &self.chat].into_iter().for_each(Buckets::tidy);
        [&self.calls, &self.joins, &self.creations, &self.snapshots].into_iter().for_each(Buckets::tidy);
        [&self.deals, &self.resets].into_iter().for_each(Buckets::tidy);
    }
}
