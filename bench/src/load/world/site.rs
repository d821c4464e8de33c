//! A stored world that is ready for a load, and the moves that each of its players will make.
//!
//! A cleared row of sectors has woken those on both sides, which is where they dig. Playing to that point would
//! take hours, so the rows of the database are written directly.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use anyhow::{Context, Result};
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

/// The work in one sector.
struct Face {
    id: SectorId,
    /// Found together, so that none of them waits for another.
    certain: VecDeque<(Claim, Spot)>,
}

impl Face {
    fn new(id: SectorId) -> Self {
        Self {
            id,
            certain: VecDeque::new(),
        }
    }

    /// Makes a move that changes something.
    fn dig(&mut self, field: &mut Field) -> Result<(Claim, Spot)> {
        loop {
            if self.certain.is_empty() {
                self.certain.extend(field.certain(self.id));
            }
            let play = self
                .certain
                .pop_front()
                .with_context(|| format!("sector {} has too little work", self.id))?;
            if field.dig(2, &[play]).outcomes == [Outcome::Right] {
                return Ok(play);
            }
        }
    }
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
        let place = |n: i32| SectorId {
            x: 2 * CROWD_SIDE + 3 * (n / 2),
            y: n % 2 * 2 - 1,
        };
        let (mut field, mut scripts) = (Field::new(SEED), Vec::new());
        (0..=place(players as i32).x).for_each(|x| field.clear(1, SectorId { x, y: 0 }));
        let mut stored = field.sectors.clone();
        for id in (0..players as i32).map(place) {
            let window = pb::Window::between(id.offset(-1, -1), id.offset(1, 1));
            let mut face = Face::new(id);
            let moves = (0..MOVES)
                .map(|_| face.dig(&mut field))
                .collect::<Result<_>>()?;
            scripts.push(Script { window, moves });
        }
        scripts.extend(crowd_scripts(&mut field, crowd as usize)?);
        // The server has another secret, so all that the moves will wake is dealt here.
        for &id in field.sectors.keys() {
            if let Entry::Vacant(place) = stored.entry(id) {
                place.insert(
                    Secret([SEED; 32])
                        .deal(id)
                        .context("a sector was not dealt")?,
                );
            }
        }
        let site = Self {
            folder: tempfile::tempdir()?,
            scripts,
        };
        start(&site.database()).await?.0.stop().await;
        write(&mut Connection::open(site.database())?, &stored, cells)?;
        Ok(site)
    }
}

/// The moves are found in the order in which they fall due, so none depends on a later one.
fn crowd_scripts(field: &mut Field, crowd: usize) -> Result<Vec<Script>> {
    let mut faces =
        Vec::from_iter((0..CROWD_SIDE).flat_map(|x| [-1, 1].map(|y| Face::new(SectorId { x, y }))));
    let window = pb::Window {
        x: 0,
        y: -CROWD_SIDE / 2,
        width: CROWD_SIDE as u32,
        height: CROWD_SIDE as u32,
    };
    let mut scripts = Vec::from_iter((0..crowd).map(|_| Script {
        window,
        moves: Vec::new(),
    }));
    for player in (0..MOVES).flat_map(|_| 0..crowd) {
        let face = player % faces.len();
        scripts[player].moves.push(faces[face].dig(field)?);
    }
    Ok(scripts)
}

/// The far `cells` are copies of the cleared sectors, above and below the players' rows.
fn write(
    database: &mut Connection,
    sectors: &BTreeMap<SectorId, Sector>,
    cells: u32,
) -> Result<()> {
    let all = database.transaction()?;
    let insert = |id: SectorId, sector: &Sector| {
        let (mines, state) = (
            if sector.is_awake() {
                sector.mine_count()
            } else {
                0
            },
            rmp_serde::to_vec_named(sector)?,
        );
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
        insert(
            SectorId {
                x: n / 2 % 512,
                y: (10 + n / 1_024) * (n % 2 * 2 - 1),
            },
            sector,
        )?;
        left -= i64::from(SIDE * SIDE) - i64::from(sector.mine_count());
    }
    Ok(all.commit()?)
}
