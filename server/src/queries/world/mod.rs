//! How the world is stored.
//!
//! Each sector and each digger is a row that commits overwrite, so the world's log holds no history.
//! The log serves to fence an old writer. Its steps also name the diggers whose latest scores are not
//! in the high-score table yet, so that they can be entered after a restart.

mod digger;
mod map;

use sweepers_api::pb;
use sweepers_game::Identity;
use sweepers_game::world::{DiggerId, Sector, SectorId};

pub(crate) use digger::Digger;

use super::Keys;
use crate::db::log::{Change, Stored, Tail};
use crate::db::sql::{Rows, Statement, encode, sql};
use crate::db::{Db, Result};
use crate::util::clock::unix_ms;

/// The diggers whose latest scores were not in the high-score table at the world's last commit.
pub(crate) struct Unlisted(pub Vec<Identity>);

impl Stored for Unlisted {
    fn read(tail: &Tail) -> Result<Self> {
        Ok(Self(tail.kept_steps::<Vec<Identity>>()?.concat()))
    }
}

/// What one commit of the world writes.
pub(crate) struct WorldChange {
    /// The diggers whose state has changed.
    diggers: Vec<Digger>,
    table: TableUpdate,
    sectors: Vec<Statement>,
}

/// What a commit does about the high-score table.
pub(crate) enum TableUpdate {
    /// Leaves the table alone, and adds these diggers to those whose entries are out of date.
    Later(Vec<Identity>),
    /// Writes the entries of these diggers, after which none is out of date.
    Now(Vec<Digger>),
}

impl WorldChange {
    pub fn new(diggers: Vec<Digger>, table: TableUpdate) -> Self {
        Self {
            diggers,
            table,
            sectors: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.diggers.is_empty()
            && matches!(self.table, TableUpdate::Later(_))
            && self.sectors.is_empty()
    }

    /// Adds the write of a sector that has changed from `earlier`.
    pub fn add_sector(&mut self, id: SectorId, earlier: &Sector, sector: &Sector) {
        let write = "INSERT INTO sectors (y, x, mines, safe_left, credited, changed_at, state) VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (y, x) DO UPDATE SET mines = $3, safe_left = $4, credited = $5, changed_at = $6, state = $7";
        let mines = if sector.is_awake() {
            sector.mine_count()
        } else {
            0
        };
        let credited = sector.credited_to().unwrap_or(0);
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

        // `workplaces` holds the starting cell of each sector that still has cells to open.
        let has_work = |sector: &Sector| sector.is_awake() && sector.safe_left() > 0;
        let update = match (has_work(earlier), has_work(sector)) {
            (false, true) => "INSERT INTO workplaces (y, x) VALUES ($1, $2)",
            (true, false) => "DELETE FROM workplaces WHERE y = $1 AND x = $2",
            (false, false) | (true, true) => return,
        };
        let (dx, dy) = sector.start();
        let start = id.corner().offset(dx, dy);
        self.sectors.push(sql!(update, start.y, start.x));
    }
}

impl Change for WorldChange {
    type Step = Vec<Identity>;
    /// The diggers who turn out to have been erased.
    type Receipt = Vec<DiggerId>;

    fn steps(&self) -> &[Vec<Identity>] {
        // One step that names nobody.
        const NOBODY: &[Vec<Identity>] = &[Vec::new()];
        match &self.table {
            TableUpdate::Later(unlisted) => std::slice::from_ref(unlisted),
            TableUpdate::Now(_) => NOBODY,
        }
    }

    fn statements(&self, id: i64) -> Vec<Statement> {
        // The diggers must come first, because `receipt` finds their rows by position.
        let mut statements = Vec::from_iter(self.diggers.iter().map(Digger::update));
        statements.extend_from_slice(&self.sectors);
        let TableUpdate::Now(listed) = &self.table else {
            return statements;
        };
        if !listed.is_empty() {
            statements.extend(listed.iter().flat_map(|digger| digger.upsert_scores(id)));
            statements.push(sql!(
                "INSERT INTO score_tables (name) VALUES ($1) ON CONFLICT DO NOTHING",
                pb::WORLD_TABLE
            ));
        }
        // The earlier steps only named diggers whose entries are now up to date.
        let trim = "DELETE FROM log WHERE room = $1 AND version < (SELECT MAX(version) FROM log WHERE room = $1)";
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

/// The queries that [`Store::world`](crate::queries::Store::world) returns.
#[derive(Clone, Copy)]
pub(crate) struct WorldQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl WorldQueries<'_> {
    /// Fails if the queue of loads is overloaded. Once a request has passed this check, its loads of
    /// diggers and sectors are not refused.
    pub fn admit_loads(self) -> Result<()> {
        self.db.admit_look_ups()
    }

    /// Loads each of the sectors. One that has never been dealt is `None`.
    pub async fn sectors(self, ids: &[SectorId]) -> Result<Vec<Option<Sector>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let query = "SELECT state FROM sectors WHERE y = $1 AND x = $2";
        let queries = ids.iter().map(|id| sql!(query, id.y, id.x)).collect();
        let mut sectors = Vec::new();
        for rows in self.db.look_up_admitted(queries).await? {
            sectors.push(rows.first().map(|row| row.decode("state")).transpose()?);
        }
        Ok(sectors)
    }
}
