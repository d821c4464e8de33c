//! A stored world that is ready for a load, and the moves that each of its players will make.
//!
//! A cleared row of sectors has woken those on both sides, which is where they dig. Playing to that point would
//! take hours, so the rows of the database are written directly.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use sweepers_api::pb;
use sweepers_game::world::{Claim, Outcome, SIDE, Secret, Sector, SectorId, Spot};
use tempfile::TempDir;

use super::field::Field;
use crate::history::start;

const SEED: u8 = 2;
/// Of each player.
pub const MOVES: usize = 30;
/// The side of the largest window, which a crowd shares.
const CROWD_SIDE: i32 = 8;

pub struct Script {
    pub window: pb::Window,
    pub moves: Vec<(Claim, Spot)>,
}

pub struct Site {
    folder: TempDir,
    pub scripts: Vec<Script>,
}

/// The next moves in a sector, each of which changes something.
fn next_moves(field: &mut Field, id: SectorId, count: usize) -> Result<Vec<(Claim, Spot)>> {
    let mut moves = Vec::new();
    while moves.len() < count {
        let certain = field.certain(id);
        ensure!(!certain.is_empty(), "sector {id} has too little work");
        for play in certain {
            if moves.len() < count && field.dig(2, &[play]).outcomes == [Outcome::Right] {
                moves.push(play);
            }
        }
    }
    Ok(moves)
}

impl Site {
    /// Each player is alone in a window of nine sectors. Far away, so many more `cells` are open.
    pub async fn spread(players: u32, cells: u32) -> Result<Self> {
        Self::new(players, 0, cells).await
    }

    /// Beside those who are spread out, a `crowd` shares one window.
    pub async fn crowded(players: u32, crowd: u32) -> Result<Self> {
        Self::new(players, crowd, 0).await
    }

    pub fn database(&self) -> PathBuf {
        self.folder.path().join("site.db")
    }

    async fn new(players: u32, crowd: u32, cells: u32) -> Result<Self> {
        let place = |n: i32| SectorId { x: 2 * CROWD_SIDE + 3 * (n / 2), y: n % 2 * 2 - 1 };
        let (mut field, mut scripts) = (Field::new(SEED), Vec::new());
        (0..=place(players as i32).x).for_each(|x| field.clear(1, SectorId { x, y: 0 }));
        let mut stored = field.sectors.clone();
        for id in (0..players as i32).map(place) {
            let window = pb::Window::between(id.offset(-1, -1), id.offset(1, 1));
            scripts.push(Script { window, moves: next_moves(&mut field, id, MOVES)? });
        }
        scripts.extend(crowd_scripts(&mut field, crowd as usize)?);
        // The server has another secret, so all that the moves will wake is dealt here.
        for &id in field.sectors.keys() {
            if let Entry::Vacant(place) = stored.entry(id) {
                place.insert(Secret([SEED; 32]).deal(id).context("a sector was not dealt")?);
            }
        }
        let site = Self { folder: tempfile::tempdir()?, scripts };
        start(&site.database()).await?.0.stop().await;
        write(&mut Connection::open(site.database())?, &stored, cells)?;
        Ok(site)
    }
}

/// The players of a sector take its moves in turn.
fn crowd_scripts(field: &mut Field, crowd: usize) -> Result<Vec<Script>> {
    let sectors = Vec::from_iter((0..CROWD_SIDE).flat_map(|x| [-1, 1].map(|y| SectorId { x, y })));
    let window = pb::Window { x: 0, y: -CROWD_SIDE / 2, width: CROWD_SIDE as u32, height: CROWD_SIDE as u32 };
    let mut work = Vec::new();
    for &id in &sectors {
        work.push(VecDeque::from(next_moves(field, id, crowd.div_ceil(sectors.len()) * MOVES)?));
    }
    let mut scripts = Vec::from_iter((0..crowd).map(|_| Script { window, moves: Vec::new() }));
    for player in (0..MOVES).flat_map(|_| 0..crowd) {
        scripts[player].moves.extend(work[player % sectors.len()].pop_front());
    }
    Ok(scripts)
}

/// The far `cells` are copies of the cleared sectors, above and below the players' rows.
fn write(database: &mut Connection, sectors: &BTreeMap<SectorId, Sector>, cells: u32) -> Result<()> {
    let all = database.transaction()?;
    let insert = |id: SectorId, sector: &Sector| {
        let (mines, state) =
            (if sector.is_awake() { sector.mine_count() } else { 0 }, rmp_serde::to_vec_named(sector)?);
        let mut insert = all.prepare_cached("INSERT INTO sectors VALUES (?, ?, ?, ?, 0, 0, ?)")?;
        anyhow::Ok(insert.execute((id.y, id.x, mines, sector.safe_left(), state))?)
    };
    for (&id, sector) in sectors {
        insert(id, sector)?;
    }
    let mut left = i64::from(cells);
    for (n, sector) in (0..).zip(sectors.values().filter(|it| it.safe_left() == 0).cycle()) {
        if left <= 0 {
            break;
        }
        insert(SectorId { x: n / 2 % 512, y: (10 + n / 1_024) * (n % 2 * 2 - 1) }, sector)?;
        left -= i64::from(SIDE * SIDE) - i64::from(sector.mine_count());
    }
    Ok(all.commit()?)
}
