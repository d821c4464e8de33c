//! Prepares a world for a load test: its database, and the moves that each player will make.
//!
//! The row of sectors at y = 0 is already cleared. That has woken the rows above and below it,
//! which is where the players dig. Getting that far through the API would take hours, so the world
//! is played in memory and its sectors are written straight to the database.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::Connection;
use sweepers_api::pb;
use sweepers_game::world::{Claim, ClaimOutcome, SIDE, Sector, SectorId, WorldCell, WorldSecret};
use tempfile::TempDir;

use super::field::InMemoryWorld;
use crate::in_process;

pub const MOVES_PER_PLAYER: usize = 30;
const SEED: u8 = 2;
// In the world in memory, one digger clears the row and another makes all the scripted moves.
const ROW_DIGGER_ID: u64 = 1;
const SCRIPT_DIGGER_ID: u64 = 2;
/// The side, in sectors, of the window that a crowd shares. No window may be larger.
const CROWD_SIDE: i32 = 8;
/// The filler sectors lie in rows of this length, which start this far above and below y = 0.
const FILLER_ROW_LENGTH: i32 = 512;
const FIRST_FILLER_ROW: i32 = 10;

/// What one player watches, and the moves that they make.
pub struct Script {
    pub window: pb::Window,
    pub moves: Vec<(Claim, WorldCell)>,
}

pub struct Scenario {
    folder: TempDir,
    pub scripts: Vec<Script>,
}

impl Scenario {
    /// Each player digs alone, and watches a window of nine sectors. Far away from them, about
    /// `filler_cells` more cells are open.
    pub async fn spread_out(players: u32, filler_cells: u32) -> Result<Self> {
        Self::new(players, 0, filler_cells).await
    }

    /// Besides the `lone_players`, who are spread out, `crowd` more players share one window.
    pub async fn crowded(lone_players: u32, crowd: u32) -> Result<Self> {
        Self::new(lone_players, crowd, 0).await
    }

    pub fn database(&self) -> PathBuf {
        self.folder.path().join("world.db")
    }

    async fn new(lone_players: u32, crowd: u32, filler_cells: u32) -> Result<Self> {
        let mut field = InMemoryWorld::new(SEED);
        for x in 0..=lone_sector(lone_players as i32).x {
            field.clear(ROW_DIGGER_ID, SectorId { x, y: 0 });
        }
        // Finding the scripts plays their moves, so this copy is taken first.
        let mut sectors = field.sectors.clone();
        let mut scripts = Vec::new();
        for player in 0..lone_players as i32 {
            scripts.push(lone_script(&mut field, lone_sector(player))?);
        }
        scripts.extend(crowd_scripts(&mut field, crowd as usize)?);

        // The server has a different secret and would deal different mines, so every sector that
        // the moves will wake is dealt here.
        for &id in field.sectors.keys() {
            if let Entry::Vacant(entry) = sectors.entry(id) {
                let sector = WorldSecret([SEED; 32]).deal(id);
                entry.insert(sector.context("a sector was not dealt")?);
            }
        }
        let scenario = Self {
            folder: tempfile::tempdir()?,
            scripts,
        };
        in_process::create_database(&scenario.database()).await?;
        write_sectors(&scenario.database(), &sectors, filler_cells)?;
        Ok(scenario)
    }
}

/// Finds correct moves in one sector, one at a time.
struct MoveFinder {
    sector: SectorId,
    /// These were all deduced from the same position, so none of them depends on another.
    certain: VecDeque<(Claim, WorldCell)>,
}

impl MoveFinder {
    fn new(sector: SectorId) -> Self {
        Self {
            sector,
            certain: VecDeque::new(),
        }
    }

    /// Plays the next move that changes something in `field`, and returns it.
    fn play_next(&mut self, field: &mut InMemoryWorld) -> Result<(Claim, WorldCell)> {
        loop {
            if self.certain.is_empty() {
                self.certain.extend(field.certain(self.sector));
            }
            let next = self
                .certain
                .pop_front()
                .with_context(|| format!("sector {} has too little work", self.sector))?;
            if field.dig(SCRIPT_DIGGER_ID, &[next]).outcomes == [ClaimOutcome::Right] {
                return Ok(next);
            }
        }
    }
}

/// Alternates between -1 and 1, which are the two sides of the cleared row.
fn side_of_row(n: i32) -> i32 {
    if n % 2 == 0 { -1 } else { 1 }
}

/// The sector of the nth lone player. They are three sectors apart, on both sides of the cleared
/// row, and well to the right of the crowd.
fn lone_sector(n: i32) -> SectorId {
    SectorId {
        x: 2 * CROWD_SIDE + 3 * (n / 2),
        y: side_of_row(n),
    }
}

fn lone_script(field: &mut InMemoryWorld, sector: SectorId) -> Result<Script> {
    let window = pb::Window::between(sector.offset(-1, -1), sector.offset(1, 1));
    let mut finder = MoveFinder::new(sector);
    let moves = (0..MOVES_PER_PLAYER)
        .map(|_| finder.play_next(field))
        .collect::<Result<_>>()?;
    Ok(Script { window, moves })
}

/// Shares the sectors beside the start of the row among a crowd. The moves are found in the order
/// in which they will be due, so none depends on a later one.
fn crowd_scripts(field: &mut InMemoryWorld, crowd: usize) -> Result<Vec<Script>> {
    let mut finders = Vec::new();
    for x in 0..CROWD_SIDE {
        for y in [-1, 1] {
            finders.push(MoveFinder::new(SectorId { x, y }));
        }
    }
    let window = pb::Window {
        x: 0,
        y: -CROWD_SIDE / 2,
        width: CROWD_SIDE as u32,
        height: CROWD_SIDE as u32,
    };
    let mut scripts: Vec<_> = (0..crowd)
        .map(|_| Script {
            window,
            moves: Vec::new(),
        })
        .collect();
    for _ in 0..MOVES_PER_PLAYER {
        for (player, script) in scripts.iter_mut().enumerate() {
            let finder = player % finders.len();
            script.moves.push(finders[finder].play_next(field)?);
        }
    }
    Ok(scripts)
}

/// Writes `sectors` to the database. To make the world larger, it then adds copies of the cleared
/// ones far from the players, until the copies have `filler_cells` open cells.
fn write_sectors(
    path: &Path,
    sectors: &BTreeMap<SectorId, Sector>,
    filler_cells: u32,
) -> Result<()> {
    let mut database = Connection::open(path)?;
    let transaction = database.transaction()?;
    for (&id, sector) in sectors {
        insert_sector(&transaction, id, sector)?;
    }
    let cleared = sectors.values().filter(|sector| sector.safe_left() == 0);
    let mut cells_left = i64::from(filler_cells);
    for (n, sector) in (0..).zip(cleared.cycle()) {
        if cells_left <= 0 {
            break;
        }
        insert_sector(&transaction, filler_sector(n), sector)?;
        cells_left -= i64::from(SIDE * SIDE) - i64::from(sector.mine_count());
    }
    Ok(transaction.commit()?)
}

/// Where the nth filler sector goes.
fn filler_sector(n: i32) -> SectorId {
    let index_on_side = n / 2;
    SectorId {
        x: index_on_side % FILLER_ROW_LENGTH,
        y: side_of_row(n) * (FIRST_FILLER_ROW + index_on_side / FILLER_ROW_LENGTH),
    }
}

fn insert_sector(database: &Connection, id: SectorId, sector: &Sector) -> Result<()> {
    let mines = if sector.is_awake() {
        sector.mine_count()
    } else {
        0
    };
    let state = rmp_serde::to_vec_named(sector)?;
    let mut insert = database.prepare_cached("INSERT INTO sectors VALUES (?, ?, ?, ?, 0, 0, ?)")?;
    insert.execute((id.y, id.x, mines, sector.safe_left(), state))?;
    Ok(())
}
