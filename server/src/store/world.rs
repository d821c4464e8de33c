//! The world's sectors and diggers. Each is a row that its commits rewrite, so its log holds no history: it
//! fences writers, and names the diggers whose scores the table still lacks.

use std::collections::HashMap;

use prost::Message;
use serde::{Deserialize, Serialize};
use sweepers_api::pb;
use sweepers_game::world::{DiggerId, Sector, SectorId, Spot};
use sweepers_game::{Identity, PlayerName};

use super::engine::Job;
use super::keys::TAG_LENGTH;
use super::log::{Change, Stored, Tail};
use super::scores::{ALL_TIME, week};
use super::seats::{RENAME, note_player};
use super::sql::{Row, Rows, Statement, encode, sql};
use super::{Result, Store, StoreError, off_thread, unix_ms};

/// An id fits the numbers of JavaScript.
const IDS: std::ops::Range<DiggerId> = 1..1 << 53;
/// The nearest work is chosen from so many places above a cell, and so many below.
const WORKPLACES_READ: u32 = 200;

/// Somebody who has entered the world.
#[derive(Clone)]
pub(crate) struct Digger {
    pub key: String,
    pub id: DiggerId,
    pub name: String,
    pub is_bot: bool,
    pub career: Career,
}

/// The part of a digger that only the world's actor writes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Career {
    pub score: u64,
    /// A week, and the points of it.
    weekly: (u64, u64),
    /// Of their latest move that changed something.
    pub spot: Spot,
    pub dug_at: u64,
    pub frozen_until: u64,
    /// The latest `request_id`, and the outcomes that it had.
    pub receipt: Option<(String, Vec<i32>)>,
}

impl Career {
    /// Changes the score, and this week's, by `add`.
    pub fn score_by(&mut self, now: u64, add: impl Fn(u64) -> u64) {
        let so_far = if self.weekly.0 == week(now) { self.weekly.1 } else { 0 };
        (self.score, self.weekly) = (add(self.score), (week(now), add(so_far)));
    }
}

impl Digger {
    pub fn message(&self) -> pb::Digger {
        let Career { spot: Spot { x, y }, dug_at, .. } = self.career;
        pb::Digger { id: self.id, name: self.name.clone(), bot: self.is_bot, x, y, dug_at_ms: dug_at }
    }

    /// Returns no row for one who has been erased.
    fn update(&self) -> Statement {
        let update = "UPDATE diggers SET state = $3 WHERE player = $1 AND id = $2 RETURNING 1";
        sql!(update, &self.key, self.id, encode(&self.career).ok())
    }

    /// Their entries in the table. Unlike a room's scores, they can fall.
    fn list(&self, log: i64) -> [Statement; 2] {
        let Career { score, weekly, dug_at, .. } = self.career;
        let list = "INSERT INTO scores (score_table, holder, week, sort, set_at, room, stage, entry)
            SELECT $1, player, $3, $4, $5, $6, 0, $7 FROM diggers WHERE player = $2 AND id = $8
            ON CONFLICT (score_table, holder, week) DO UPDATE SET sort = $4, set_at = $5, entry = $7";
        [(ALL_TIME, score), weekly].map(|(week, score)| {
            let member = pb::Member {
                name: self.name.clone(),
                tag: self.key.chars().take(TAG_LENGTH).collect(),
                player_id: 0,
            };
            let entry =
                pb::HighScore { members: vec![member], score, set_at_ms: dug_at, ..Default::default() };
            let sort = -i64::try_from(score).unwrap_or(i64::MAX);
            sql!(list, pb::WORLD_TABLE, &self.key, week, sort, dug_at, log, entry.encode_to_vec(), self.id)
        })
    }
}

/// The diggers whose scores the table lacked when the world was last committed.
pub(crate) struct Unlisted(pub Vec<Identity>);

impl Stored for Unlisted {
    fn read(tail: &Tail) -> Result<Self> {
        Ok(Self(tail.kept_steps::<Vec<Identity>>()?.concat()))
    }
}

/// What one commit of the world writes.
pub(crate) struct WorldChange {
    /// The diggers come first, where the receipt looks for them.
    diggers: Vec<Digger>,
    listing: Listing,
    sectors: Vec<Statement>,
}

/// What a commit does about the table.
pub(crate) enum Listing {
    /// Notes those whom it lacks from now on.
    Later(Vec<Identity>),
    /// Enters all whom it lacks.
    Now(Vec<Digger>),
}

impl WorldChange {
    pub fn new(diggers: Vec<Digger>, listing: Listing) -> Self {
        Self { diggers, listing, sectors: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.diggers.is_empty() && matches!(self.listing, Listing::Later(_)) && self.sectors.is_empty()
    }

    pub fn add_sector(&mut self, id: SectorId, earlier: &Sector, sector: &Sector) {
        let write = "INSERT INTO sectors (y, x, mines, safe_left, credited, changed_at, state) VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (y, x) DO UPDATE SET mines = $3, safe_left = $4, credited = $5, changed_at = $6, state = $7";
        let (mines, credited) =
            (if sector.is_awake() { sector.mine_count() } else { 0 }, sector.credited_to().unwrap_or(0));
        self.sectors.push(sql!(
            write,
            id.y,
            id.x,
            mines,
            sector.safe_left(),
            credited,
            unix_ms(),
            encode(sector).ok()
        ));
        let has_work = |it: &Sector| it.is_awake() && it.safe_left() > 0;
        let start = id.corner().offset(sector.start().0, sector.start().1);
        self.sectors.extend(match (has_work(earlier), has_work(sector)) {
            (false, true) => Some(sql!("INSERT INTO workplaces (y, x) VALUES ($1, $2)", start.y, start.x)),
            (true, false) => Some(sql!("DELETE FROM workplaces WHERE y = $1 AND x = $2", start.y, start.x)),
            _ => None,
        });
    }
}

impl Change for WorldChange {
    type Step = Vec<Identity>;
    /// The diggers who turn out to have been erased.
    type Receipt = Vec<DiggerId>;

    fn steps(&self) -> &[Vec<Identity>] {
        const NOBODY: &[Vec<Identity>] = &[Vec::new()];
        match &self.listing {
            Listing::Later(unlisted) => std::slice::from_ref(unlisted),
            Listing::Now(_) => NOBODY,
        }
    }

    fn statements(&self, id: i64) -> Vec<Statement> {
        let mut statements = Vec::from_iter(self.diggers.iter().map(Digger::update));
        statements.extend_from_slice(&self.sectors);
        let Listing::Now(listed) = &self.listing else { return statements };
        if !listed.is_empty() {
            statements.extend(listed.iter().flat_map(|digger| digger.list(id)));
            statements.push(sql!(
                "INSERT INTO score_tables (name) VALUES ($1) ON CONFLICT DO NOTHING",
                pb::WORLD_TABLE
            ));
        }
        let trim =
            "DELETE FROM log WHERE room = $1 AND version < (SELECT MAX(version) FROM log WHERE room = $1)";
        statements.push(sql!(trim, id));
        statements
    }

    fn receipt(self, rows: &[Rows]) -> Vec<DiggerId> {
        self.diggers
            .iter()
            .zip(rows)
            .filter(|(_, rows)| rows.is_empty())
            .map(|(digger, _)| digger.id)
            .collect()
    }
}

fn find_digger(key: &str) -> Statement {
    sql!(
        "SELECT player, id, name, bot, state FROM diggers JOIN players USING (player) WHERE player = $1",
        key
    )
}

fn read_digger(row: &Row) -> Result<Digger> {
    Ok(Digger {
        key: row.text(0)?,
        id: row.int(1)?,
        name: row.text(2)?,
        is_bot: row.int::<u8>(3)? == 1,
        career: row.decode(4)?,
    })
}

impl Store {
    /// Makes somebody a digger, unless they are one. The career that it returns may be out of date.
    pub async fn enter_world(&self, key: &str, name: &PlayerName, is_bot: bool) -> Result<Digger> {
        let enter = "INSERT INTO diggers (player, id, state) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let enter = sql!(enter, key, rand::random_range(IDS), encode(&Career::default())?);
        let found = self.write([note_player(key, name, is_bot, RENAME), enter, find_digger(key)]).await?;
        read_digger(
            found.first().ok_or_else(|| StoreError::Failed("a digger was erased as they came".to_owned()))?,
        )
    }

    /// Refuses while loads are far behind. What is let in then loads its diggers and sectors all the same.
    pub fn admit_loads(&self) -> Result<()> {
        self.loads.admit()
    }

    /// Those of them who are diggers.
    pub async fn diggers(&self, wanted: &[Identity]) -> Result<Vec<(Identity, Digger)>> {
        let find = wanted.iter().map(|&who| find_digger(&self.keys().of([who])));
        let found = self.loads.submit(Job::new(Vec::from_iter(find))).await?;
        let rows = wanted.iter().zip(&found).filter_map(|(&who, rows)| Some((who, rows.first()?)));
        rows.map(|(who, row)| Ok((who, read_digger(row)?))).collect()
    }

    /// `None` for one that has never been dealt.
    pub async fn sectors(&self, ids: &[SectorId]) -> Result<Vec<Option<Sector>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let find = |id: &SectorId| sql!("SELECT state FROM sectors WHERE y = $1 AND x = $2", id.y, id.x);
        let found = self.loads.submit(Job::new(Vec::from_iter(ids.iter().map(find)))).await?;
        found.iter().map(|rows| rows.first().map(|row| row.decode(0)).transpose()).collect()
    }

    /// An open cell of a sector that is not cleared, near `spot`.
    pub async fn work_near(&self, spot: Spot) -> Result<Option<Spot>> {
        let near = "SELECT x, y FROM (SELECT x, y FROM workplaces WHERE y >= $1 ORDER BY y LIMIT $2) AS below
            UNION ALL SELECT x, y FROM (SELECT x, y FROM workplaces WHERE y < $1 ORDER BY y DESC LIMIT $2) AS above";
        let rows = self.look_up(sql!(near, spot.y, WORKPLACES_READ)).await?;
        let places: Result<Vec<_>> =
            rows.iter().map(|row| Ok(Spot { x: row.int(0)?, y: row.int(1)? })).collect();
        Ok(places?.into_iter().min_by_key(|place| place.distance(spot)))
    }

    /// The map of a window. Of the `active` diggers, those who have been erased are left out.
    pub async fn world_map(
        &self,
        window: pb::Window,
        active: &[pb::Digger],
    ) -> Result<pb::GetWorldMapResponse> {
        // One search of the index for each row, so that the cost does not depend on the world's width.
        let summaries = "WITH RECURSIVE lines (line) AS (SELECT CAST($1 AS BIGINT) UNION ALL SELECT line + 1 FROM lines WHERE line + 1 < $2)
            SELECT x, y, mines, safe_left, credited, changed_at, (SELECT name FROM diggers JOIN players USING (player) WHERE id = credited LIMIT 1)
            FROM lines CROSS JOIN sectors WHERE y = line AND x >= $3 AND x < $4 AND mines > 0 ORDER BY y, x";
        let end = |first: i32, count: u32| i64::from(first) + i64::from(count);
        let mut statements = vec![sql!(
            summaries,
            window.y,
            end(window.y, window.height),
            window.x,
            end(window.x, window.width)
        )];
        statements.extend(active.iter().map(|digger| sql!("SELECT 1 FROM diggers WHERE id = $1", digger.id)));
        let found = self.lists.offer(Job::new(statements)).await?;
        let known = active.iter().zip(&found[1..]).filter(|(_, rows)| !rows.is_empty());
        let diggers = known.map(|(digger, _)| digger.clone()).collect();
        off_thread(move || {
            let (mut sectors, mut names) = (Vec::new(), HashMap::new());
            for row in &found[0] {
                let (credited_id, name) = (row.int(4)?, row.text(6)?);
                names.extend((!name.is_empty()).then_some((credited_id, name)));
                sectors.push(pb::SectorSummary {
                    x: row.int(0)?,
                    y: row.int(1)?,
                    mines: row.int(2)?,
                    safe_left: row.int(3)?,
                    credited_id,
                    changed_at_ms: row.int(5)?,
                });
            }
            Ok(pb::GetWorldMapResponse { sectors, names, diggers })
        })
        .await
    }
}
