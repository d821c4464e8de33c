//! The world's sectors and diggers. Each is a row that its commits rewrite, so its log holds no history: it
//! fences writers, and names the diggers whose scores the table still lacks.

mod digger;
mod map;

use sweepers_api::pb;
use sweepers_game::Identity;
use sweepers_game::world::{DiggerId, Sector, SectorId};

pub(crate) use digger::Digger;

use super::WorldQueries;
use crate::clock::unix_ms;
use crate::db::Result;
use crate::db::engine::Job;
use crate::db::log::{Change, Stored, Tail};
use crate::db::sql::{Rows, Statement, encode, sql};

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
    table: TableUpdate,
    sectors: Vec<Statement>,
}

/// What a commit does about the table.
pub(crate) enum TableUpdate {
    /// Notes those whom it lacks from now on.
    Later(Vec<Identity>),
    /// Enters all whom it lacks.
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

    pub fn add_sector(&mut self, id: SectorId, earlier: &Sector, sector: &Sector) {
        let write = "INSERT INTO sectors (y, x, mines, safe_left, credited, changed_at, state) VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (y, x) DO UPDATE SET mines = $3, safe_left = $4, credited = $5, changed_at = $6, state = $7";
        let (mines, credited) = (
            if sector.is_awake() {
                sector.mine_count()
            } else {
                0
            },
            sector.credited_to().unwrap_or(0),
        );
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
        self.sectors
            .extend(match (has_work(earlier), has_work(sector)) {
                (false, true) => Some(sql!(
                    "INSERT INTO workplaces (y, x) VALUES ($1, $2)",
                    start.y,
                    start.x
                )),
                (true, false) => Some(sql!(
                    "DELETE FROM workplaces WHERE y = $1 AND x = $2",
                    start.y,
                    start.x
                )),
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
        match &self.table {
            TableUpdate::Later(unlisted) => std::slice::from_ref(unlisted),
            TableUpdate::Now(_) => NOBODY,
        }
    }

    fn statements(&self, id: i64) -> Vec<Statement> {
        let mut statements = Vec::from_iter(self.diggers.iter().map(Digger::update));
        statements.extend_from_slice(&self.sectors);
        let TableUpdate::Now(listed) = &self.table else {
            return statements;
        };
        if !listed.is_empty() {
            statements.extend(listed.iter().flat_map(|digger| digger.list(id)));
            statements.push(sql!(
                "INSERT INTO score_tables (name) VALUES ($1) ON CONFLICT DO NOTHING",
                pb::WORLD_TABLE
            ));
        }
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

impl WorldQueries<'_> {
    /// Refuses while loads are far behind. What is let in then loads its diggers and sectors all the same.
    pub fn admit_loads(self) -> Result<()> {
        self.db.loads.admit()
    }

    /// `None` for one that has never been dealt.
    pub async fn sectors(self, ids: &[SectorId]) -> Result<Vec<Option<Sector>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let find = |id: &SectorId| {
            sql!(
                "SELECT state FROM sectors WHERE y = $1 AND x = $2",
                id.y,
                id.x
            )
        };
        let found = self
            .db
            .loads
            .submit(Job::new(Vec::from_iter(ids.iter().map(find))))
            .await?;
        found
            .iter()
            .map(|rows| rows.first().map(|row| row.decode(0)).transpose())
            .collect()
    }
}
