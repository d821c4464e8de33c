//! What keeps one client from using up the server.

mod config;
pub(crate) mod sanctions;
mod storage;

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_game::Identity;
use sweepers_limits::{
    Cap, ComputePool, JobSize, LimitError, Payer, Permit, Quota, Rate, RateLimiter,
};

pub use config::LimitsConfig;
use sanctions::Sanctions;
pub(crate) use storage::{DiskSpace, INDEXED_ROW_BYTES, Storage};

const CELLS_PER_SNAPSHOT: u32 = 10_000;
const PLAYERS_PER_SNAPSHOT: usize = 250;
/// The most cells of a board that is cheap to deal and to send.
const SMALL_BOARD: u32 = 4_096;
/// How often the players at one address may walk out of a quick match: five times, and then once in
/// two minutes.
const WALKOUT_RATE: Rate = Rate::new(1.0 / 120.0, 5);

/// Who pays for work that `address` causes on a board with this many cells.
pub(crate) fn payer(address: IpAddr, cells: u32) -> Payer {
    let size = if cells > SMALL_BOARD {
        JobSize::Large
    } else {
        JobSize::Small
    };
    Payer { address, size }
}

/// What one snapshot counts as.
pub(crate) fn snapshot_cost(cells: u32, players: usize) -> u32 {
    1 + cells / CELLS_PER_SNAPSHOT + (players / PLAYERS_PER_SNAPSHOT) as u32
}

pub(crate) struct Limits {
    pub config: LimitsConfig,
    pub moves: RateLimiter<Identity>,
    pub cursors: RateLimiter<Identity>,
    pub chat: RateLimiter<Identity>,
    pub calls: RateLimiter<IpAddr>,
    pub joins: RateLimiter<IpAddr>,
    pub creations: RateLimiter<IpAddr>,
    pub snapshots: RateLimiter<IpAddr>,
    /// The snapshots that an address has made others take.
    resets: RateLimiter<Payer>,
    pub walkouts: RateLimiter<IpAddr>,
    pub storage: Storage,
    pub compute: Arc<ComputePool>,
    pub connections: Arc<Quota>,
    pub feeds: Arc<Quota>,
    pub seats: Arc<Quota>,
    pub rooms: Arc<Quota>,
    pub cells: Arc<Quota>,
    pub replay_bytes: Arc<Quota>,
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
        let on = config.rate_limit;
        let Rate { per_second, burst } = config.compute_rate;
        let too_much_computing = format!(
            "your address has had the server work out too much: the limit is {per_second}% of a core, \
             in bursts of up to {} s (--compute-rate)",
            f64::from(burst) / 100.0
        );
        let replay_bytes_per_address = config
            .max_replay_bytes_per_address
            .unwrap_or(config.max_replay_bytes / 4);
        Self {
            moves: rate_limiter(on, "moves", "move-rate", config.move_rate),
            cursors: rate_limiter(on, "cursor moves", "move-rate", config.move_rate),
            chat: rate_limiter(on, "lines of chat", "chat-rate", config.chat_rate),
            calls: rate_limiter(on, "calls from your address", "call-rate", config.call_rate),
            joins: rate_limiter(on, "joins from your address", "join-rate", config.join_rate),
            creations: rate_limiter(on, "new rooms from your address", "create-rate", config.create_rate),
            snapshots: rate_limiter(on, "snapshots for your address", "snapshot-rate", config.snapshot_rate),
            resets: rate_limiter(on, "snapshots caused for watchers", "snapshot-rate", config.snapshot_rate),
            walkouts: RateLimiter::new(on.then_some(WALKOUT_RATE), String::new()),
            storage: Storage::new(rate_limiter(
                on,
                "kB stored for your address",
                "storage-rate",
                config.storage_rate,
            )),
            compute: ComputePool::new(on.then_some(config.compute_rate), too_much_computing),
            connections: quota(
                "connections",
                config.max_connections,
                on.then_some(config.max_connections_per_address),
            ),
            feeds: quota("feeds", config.max_feeds, on.then_some(config.max_feeds_per_address)),
            seats: quota("seats", config.max_seats, on.then_some(config.max_seats_per_address)),
            rooms: quota("rooms", config.max_rooms, None),
            cells: quota("cells", config.max_cells, None),
            replay_bytes: Quota::new(
                total_cap("replay-bytes", config.max_replay_bytes),
                on.then(|| Cap {
                    max: replay_bytes_per_address,
                    refusal: format!(
                        "your address has too many replays open: its share of the memory for them is \
                         {replay_bytes_per_address} bytes (--max-replay-bytes)"
                    ),
                }),
            ),
            sanctions: Sanctions::default(),
            config,
        }
    }

    pub fn is_banned(&self, address: IpAddr) -> bool {
        self.sanctions.check_address(address).is_err()
    }

    /// The lobby is `exempt`, so that other rooms cannot crowd it out.
    pub fn admit_room(&self, cells: u32, exempt: bool) -> Result<RoomPermit, LimitError> {
        let take = |quota: &Arc<Quota>, amount| {
            if exempt {
                Ok(quota.force(amount))
            } else {
                quota.take(None, amount)
            }
        };
        Ok(RoomPermit {
            _room: take(&self.rooms, 1)?,
            cells: take(&self.cells, cells.into())?,
        })
    }

    /// Refuses a new room that its creator's address cannot afford, or that the disk has no space for.
    pub fn check_new_room(&self, address: IpAddr, cells: u32) -> Result<(), LimitError> {
        self.storage.check_new_room(address)?;
        self.compute.check(payer(address, cells))
    }

    pub fn check_cells(&self, more: u32) -> Result<(), LimitError> {
        self.cells.take(None, more.into()).map(drop)
    }

    pub fn admit_seat(&self, address: IpAddr) -> Result<Permit, LimitError> {
        self.seats.take(Some(address), 1)
    }

    /// Addresses are not stored, so a seat that was loaded counts only towards the total.
    pub fn stored_seat(&self) -> Permit {
        self.seats.force(1)
    }

    /// Charges for a new snapshot to each of a room's watchers. [`Limits::check_resets`] fails
    /// until it is paid.
    pub fn charge_reset(&self, address: IpAddr, cells: u32, players: usize, watchers: usize) {
        let cost = f64::from(snapshot_cost(cells, players)) * watchers as f64;
        self.resets.charge(payer(address, cells), cost);
    }

    pub fn check_resets(&self, address: IpAddr, cells: u32) -> Result<(), LimitError> {
        self.resets.check(payer(address, cells))
    }
}

fn rate_limiter<Key: Eq + std::hash::Hash>(
    is_on: bool,
    what: &str,
    flag: &str,
    rate: Rate,
) -> RateLimiter<Key> {
    let Rate { per_second, burst } = rate;
    let refusal = format!(
        "too many {what}: the limit is {per_second} a second, in bursts of up to {burst} (--{flag})"
    );
    RateLimiter::new(is_on.then_some(rate), refusal)
}

/// `what` is a plural, as in the name of its flag.
fn quota(what: &str, max: u64, max_per_address: Option<u64>) -> Arc<Quota> {
    let per_address = max_per_address.map(|max| Cap {
        max,
        refusal: format!(
            "your address has too many {what}: the limit is {max} (--max-{what}-per-address)"
        ),
    });
    Quota::new(total_cap(what, max), per_address)
}

fn total_cap(what: &str, max: u64) -> Cap {
    let things = what.replace('-', " ");
    Cap {
        max,
        refusal: format!("the server is full: it holds {max} {things} (--max-{what})"),
    }
}
