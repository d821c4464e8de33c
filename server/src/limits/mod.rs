//! The server's limits, which keep one client from using up the server.
//!
//! The mechanisms are in the `sweepers-limits` crate. This module sets them up from the operator's
//! flags, and words their refusals.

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

/// A snapshot is charged once more for each this many cells.
const CELLS_PER_SNAPSHOT: u32 = 10_000;
/// A snapshot is charged once more for each this many players.
const PLAYERS_PER_SNAPSHOT: usize = 250;
/// A board of up to this many cells is cheap to deal and to send.
const MAX_SMALL_BOARD_CELLS: u32 = 4_096;
/// How often the players at one address may walk out of a quick match: five times, and then once in
/// two minutes.
const WALKOUT_RATE: Rate = Rate::new(1.0 / 120.0, 5);

/// Who pays for work that `address` causes on a board with this many cells.
pub(crate) fn payer(address: IpAddr, cells: u32) -> Payer {
    let size = if cells > MAX_SMALL_BOARD_CELLS {
        JobSize::Large
    } else {
        JobSize::Small
    };
    Payer { address, size }
}

/// Who pays for running the solver for `address`. That can take long on a board of any size.
pub(crate) fn solver_payer(address: IpAddr) -> Payer {
    let size = JobSize::Large;
    Payer { address, size }
}

/// What one snapshot of a room is charged against `--snapshot-rate`.
pub(crate) fn snapshot_cost(cells: u32, players: usize) -> u32 {
    1 + cells / CELLS_PER_SNAPSHOT + (players / PLAYERS_PER_SNAPSHOT) as u32
}

/// Every rate limit and quota of one node, and the bans. [`LimitsConfig`] describes their flags.
pub(crate) struct Limits {
    pub config: LimitsConfig,
    pub moves: RateLimiter<Identity>,
    /// Cursor updates have their own rate limit, equal to `--move-rate`.
    pub cursors: RateLimiter<Identity>,
    pub chat: RateLimiter<Identity>,
    /// The moves of the bots that an address has added.
    pub bot_moves: RateLimiter<IpAddr>,
    pub calls: RateLimiter<IpAddr>,
    pub joins: RateLimiter<IpAddr>,
    /// New rooms, and other rare and costly calls.
    pub creations: RateLimiter<IpAddr>,
    /// Snapshots, and other large reads: lists, replays and loading the world's sectors.
    pub snapshots: RateLimiter<IpAddr>,
    /// The snapshots that an address has caused for a room's watchers, as by restarting the room.
    resets: RateLimiter<Payer>,
    /// Quick matches that the players at an address have abandoned.
    pub walkouts: RateLimiter<IpAddr>,
    pub storage: Storage,
    pub compute: Arc<ComputePool>,
    pub connections: Arc<Quota>,
    pub feeds: Arc<Quota>,
    pub seats: Arc<Quota>,
    pub bots: Arc<Quota>,
    pub rooms: Arc<Quota>,
    pub cells: Arc<Quota>,
    pub replay_bytes: Arc<Quota>,
    pub sanctions: Sanctions,
}

/// A loaded room's share of the quotas on rooms and cells.
pub(crate) struct RoomPermit {
    _room: Permit,
    cells: Permit,
}

impl RoomPermit {
    pub fn resize(&mut self, cells: u32) {
        self.cells.resize(cells.into());
    }
}

/// A bot's share of the quotas on bots and seats.
pub(crate) struct BotPermit {
    bot: Permit,
    seat: Permit,
    is_idle: bool,
}

impl BotPermit {
    pub fn assign_to(&mut self, address: IpAddr) {
        self.bot.assign_to(address);
    }

    /// The seat of a resting bot counts less, as that of a player who is away does. The bot itself
    /// counts in full, because it can wake at any time.
    pub fn set_idle(&mut self, is_idle: bool) {
        if self.is_idle != is_idle {
            self.is_idle = is_idle;
            self.seat.set_idle(is_idle);
        }
    }
}

impl Limits {
    pub fn new(config: LimitsConfig) -> Self {
        let enabled = config.rate_limit;
        Self {
            moves: rate_limiter(enabled, "moves", "move-rate", config.move_rate),
            cursors: rate_limiter(enabled, "cursor moves", "move-rate", config.move_rate),
            chat: rate_limiter(enabled, "lines of chat", "chat-rate", config.chat_rate),
            bot_moves: rate_limiter(
                enabled,
                "moves by your bots",
                "bot-move-rate",
                config.bot_move_rate,
            ),
            calls: rate_limiter(
                enabled,
                "calls from your address",
                "call-rate",
                config.call_rate,
            ),
            joins: rate_limiter(
                enabled,
                "joins from your address",
                "join-rate",
                config.join_rate,
            ),
            creations: rate_limiter(
                enabled,
                "new rooms from your address",
                "create-rate",
                config.create_rate,
            ),
            snapshots: rate_limiter(
                enabled,
                "snapshots for your address",
                "snapshot-rate",
                config.snapshot_rate,
            ),
            resets: rate_limiter(
                enabled,
                "snapshots caused for watchers",
                "snapshot-rate",
                config.snapshot_rate,
            ),
            // Matchmaking words this refusal itself.
            walkouts: RateLimiter::new(enabled.then_some(WALKOUT_RATE), String::new()),
            storage: Storage::new(rate_limiter(
                enabled,
                "kB stored for your address",
                "storage-rate",
                config.storage_rate,
            )),
            compute: compute_pool(&config),
            connections: quota(
                "connections",
                config.max_connections,
                enabled.then_some(config.max_connections_per_address),
            ),
            feeds: quota(
                "feeds",
                config.max_feeds,
                enabled.then_some(config.max_feeds_per_address),
            ),
            seats: quota(
                "seats",
                config.max_seats,
                enabled.then_some(config.max_seats_per_address),
            ),
            bots: quota(
                "bots",
                config.max_bots,
                enabled.then_some(config.max_bots_per_address),
            ),
            rooms: quota("rooms", config.max_rooms, None),
            cells: quota("cells", config.max_cells, None),
            replay_bytes: replay_bytes_quota(&config),
            sanctions: Sanctions::default(),
            config,
        }
    }

    pub fn is_banned(&self, address: IpAddr) -> bool {
        self.sanctions.check_address(address).is_err()
    }

    /// Counts a room that is being loaded or made. An exempt room is never refused. The lobby is
    /// exempt, so that other rooms cannot crowd it out.
    pub fn admit_room(&self, cells: u32, is_exempt: bool) -> Result<RoomPermit, LimitError> {
        let take = |quota: &Arc<Quota>, amount| {
            if is_exempt {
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

    /// Refuses a new room that its creator's address cannot afford, or that the disk has no space
    /// for.
    pub fn check_new_room(&self, address: IpAddr, cells: u32) -> Result<(), LimitError> {
        self.storage.check_new_room(address)?;
        self.compute.check(payer(address, cells))
    }

    /// Refuses if this many more cells would not fit in memory. It reserves nothing.
    pub fn check_cells(&self, extra_cells: u32) -> Result<(), LimitError> {
        self.cells.take(None, extra_cells.into()).map(drop)
    }

    pub fn admit_seat(&self, address: IpAddr) -> Result<Permit, LimitError> {
        self.seats.take(Some(address), 1)
    }

    /// Counts a seat that was loaded from the database. Addresses are not stored, so it counts only
    /// towards the total.
    pub fn stored_seat(&self) -> Permit {
        self.seats.force(1)
    }

    /// Counts a bot that `address` adds to a room, which has `bots_in_room` already.
    pub fn admit_bot(&self, address: IpAddr, bots_in_room: usize) -> Result<BotPermit, LimitError> {
        let max = self.config.max_bots_per_room;
        if bots_in_room >= max {
            return Err(LimitError::AtCapacity(format!(
                "this room has too many bots: the limit is {max} (--max-bots-per-room)"
            )));
        }
        Ok(BotPermit {
            bot: self.bots.take(Some(address), 1)?,
            seat: self.admit_seat(address)?,
            is_idle: false,
        })
    }

    /// Like [`Limits::stored_seat`], for a bot.
    pub fn stored_bot(&self) -> BotPermit {
        BotPermit {
            bot: self.bots.force(1),
            seat: self.stored_seat(),
            is_idle: false,
        }
    }

    /// Charges `address` for sending a new snapshot to each of a room's watchers.
    /// [`Limits::check_resets`] fails until any debt from this is paid off.
    pub fn charge_reset(&self, address: IpAddr, cells: u32, players: usize, watchers: usize) {
        let cost = f64::from(snapshot_cost(cells, players)) * watchers as f64;
        self.resets.charge(payer(address, cells), cost);
    }

    pub fn check_resets(&self, address: IpAddr, cells: u32) -> Result<(), LimitError> {
        self.resets.check(payer(address, cells))
    }
}

fn compute_pool(config: &LimitsConfig) -> Arc<ComputePool> {
    let Rate { per_second, burst } = config.compute_rate;
    let burst_seconds = f64::from(burst) / 100.0;
    let refusal = format!(
        "your address has had the server work out too much: the limit is {per_second}% of a core, \
         in bursts of up to {burst_seconds} s (--compute-rate)"
    );
    ComputePool::new(config.rate_limit.then_some(config.compute_rate), refusal)
}

fn replay_bytes_quota(config: &LimitsConfig) -> Arc<Quota> {
    let max = config
        .max_replay_bytes_per_address
        .unwrap_or(config.max_replay_bytes / 4);
    let refusal = format!(
        "your address has too many replays open: its share of the memory for them is \
         {max} bytes (--max-replay-bytes)"
    );
    let per_address = config.rate_limit.then_some(Cap { max, refusal });
    Quota::new(
        total_cap("replay-bytes", config.max_replay_bytes),
        per_address,
    )
}

/// A rate limiter whose refusal names `what` it counts and the `flag` that sets it.
fn rate_limiter<Key: Eq + std::hash::Hash>(
    enabled: bool,
    what: &str,
    flag: &str,
    rate: Rate,
) -> RateLimiter<Key> {
    let Rate { per_second, burst } = rate;
    let refusal = format!(
        "too many {what}: the limit is {per_second} a second, in bursts of up to {burst} (--{flag})"
    );
    RateLimiter::new(enabled.then_some(rate), refusal)
}

/// A quota on `what`, which is the plural in the name of its flag, such as "feeds".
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
