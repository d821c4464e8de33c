//! Erasing a player. What is theirs alone goes at once. Each seat that they have had becomes a row of
//! `erasures`, which stays until that room's history is rewritten, so a crash loses none of the work.

use prost::Message;
use sweepers_api::pb::{self, tag_of};
use sweepers_game::{Identity, PlayerId, PlayerName, Room, Step};

use super::ErasureQueries;
use crate::db::engine::Job;
use crate::db::sql::{Row, Rows, Statement, encode, sql};
use crate::db::{DbError, Result, off_thread};

/// Rows of a log, of replays or of erasures that are read at once.
const PAGE: u32 = 256;

/// One seat to erase.
pub(crate) struct Erasure {
    pub room: i64,
    pub player_id: PlayerId,
    key: String,
    since: u64,
}

impl Erasure {
    fn read(row: &Row) -> Result<Self> {
        let player_id = PlayerId::new(row.int(1)?).unwrap_or(PlayerId::MAX);
        Ok(Self {
            room: row.int(0)?,
            player_id,
            key: row.text(2)?,
            since: row.int(3)?,
        })
    }

    fn tag(&self) -> &str {
        tag_of(&self.key)
    }
}

fn scrub(name: &mut String, tag: &mut String, full_id: &mut String) {
    *name = PlayerName::erased().to_string();
    tag.clear();
    full_id.clear();
}

impl ErasureQueries<'_> {
    pub async fn begin_erasing(self, key: &str) -> Result<()> {
        let mut statements = vec![
            sql!("INSERT INTO erasures SELECT * FROM seats WHERE player = $1 ON CONFLICT DO NOTHING", key),
            sql!(
                "DELETE FROM score_tables WHERE name IN (SELECT score_table FROM scores WHERE holder = $1)
                 AND NOT EXISTS (SELECT 1 FROM scores WHERE score_table = score_tables.name AND holder <> $1)",
                key
            ),
            sql!("DELETE FROM scores WHERE holder = $1", key),
            sql!("DELETE FROM replay_players WHERE tag = $1 AND player = $2", tag_of(key), key),
        ];
        let own_tables = [
            "seats", "games", "tallies", "racing", "ratings", "dailies", "diggers", "players",
        ];
        statements.extend(
            own_tables.map(|table| sql!(format!("DELETE FROM {table} WHERE player = $1"), key)),
        );
        self.db.write(statements).await.map(drop)
    }

    pub async fn is_erasing(self, key: &str) -> Result<bool> {
        Ok(!self
            .db
            .list(sql!(
                "SELECT 1 FROM erasures WHERE player = $1 LIMIT 1",
                key
            ))
            .await?
            .is_empty())
    }

    /// The keys of the players who still have seats to erase, those with the fewest first.
    pub async fn players_being_erased(self) -> Result<Vec<String>> {
        let players = "SELECT player FROM erasures GROUP BY player ORDER BY COUNT(*) LIMIT $1";
        self.db
            .list(sql!(players, PAGE))
            .await?
            .iter()
            .map(|row| row.text(0))
            .collect()
    }

    /// A player's first seat that comes after a room's id and a seat's.
    pub async fn next_erasure(self, key: &str, after: (i64, u32)) -> Result<Option<Erasure>> {
        let next = "SELECT room, player_id, player, since FROM erasures
            WHERE player = $1 AND (room, player_id) > ($2, $3) ORDER BY room, player_id LIMIT 1";
        self.db
            .list(sql!(next, key, after.0, after.1))
            .await?
            .first()
            .map(Erasure::read)
            .transpose()
    }

    /// Whether they made the room, or had it made, and nobody else has ever sat there.
    pub async fn is_own_room(self, erasure: &Erasure) -> Result<bool> {
        let alone = "SELECT state FROM checkpoints WHERE room = $1
            AND NOT EXISTS (SELECT 1 FROM seats WHERE room = $1)
            AND NOT EXISTS (SELECT 1 FROM replays JOIN replay_players ON replay = id WHERE room = $1 AND player <> $2)
            ORDER BY version DESC LIMIT 1";
        let found = self
            .db
            .list(sql!(alone, erasure.room, &erasure.key))
            .await?;
        let kind = off_thread(move || {
            found
                .first()
                .map(|row| Ok(row.decode::<Room>(0)?.kind()))
                .transpose()
        })
        .await?;
        let owner = kind.and_then(|kind| kind.creator().or(kind.daily().map(|(player, _)| player)));
        Ok(owner.is_some_and(|owner| self.keys.of([owner]) == erasure.key))
    }

    /// Deletes a room that is closed, with its history and its replays.
    pub async fn purge_room(self, id: i64) -> Result<()> {
        let mut deletions = vec![sql!(
            "DELETE FROM replay_players WHERE replay IN (SELECT id FROM replays WHERE room = $1)",
            id
        )];
        let tables = ["heads", "replays", "log", "checkpoints"];
        deletions
            .extend(tables.map(|table| sql!(format!("DELETE FROM {table} WHERE room = $1"), id)));
        deletions.push(sql!("DELETE FROM rooms WHERE id = $1", id));
        self.db.tidy(deletions).await.map(drop)
    }

    /// Rewrites all that is stored of a seat which is free. It is safe to do again.
    pub async fn erase(self, erasure: &Erasure) -> Result<()> {
        // What cannot be read can be shown to nobody, and must not hold up the rest.
        let unless_damaged = |error| match error {
            DbError::Damaged(why) => {
                tracing::warn!(
                    room = erasure.room,
                    why,
                    "a player cannot be erased from part of a room"
                );
                Ok(())
            }
            error => Err(error),
        };
        self.erase_from_log(erasure).await.or_else(unless_damaged)?;
        let gone_by = self
            .erase_from_checkpoints(erasure)
            .await
            .or_else(|error| unless_damaged(error).map(|()| u64::MAX))?;
        self.erase_from_replays(erasure, gone_by)
            .await
            .or_else(unless_damaged)?;
        self.erase_from_teams(erasure)
            .await
            .or_else(unless_damaged)?;
        // For what the seat has done since the erasing began, unless they have come back.
        let unlist = "DELETE FROM replay_players WHERE tag = $1 AND player = $2 AND player_id = $4
            AND COALESCE((SELECT room FROM replays WHERE id = replay), $3) = $3";
        let Erasure {
            room,
            player_id,
            ref key,
            ..
        } = *erasure;
        let done = sql!(
            "DELETE FROM erasures WHERE room = $1 AND player_id = $2",
            room,
            player_id.get()
        );
        let unseat = sql!(
            "DELETE FROM seats WHERE room = $1 AND player_id = $2",
            room,
            player_id.get()
        );
        let is_away = "NOT EXISTS (SELECT 1 FROM seats WHERE player = $1)
            AND NOT EXISTS (SELECT 1 FROM diggers WHERE player = $1)";
        let late = [("scores", "holder"), ("players", "player")];
        let late = late.map(|(table, column)| {
            sql!(
                format!("DELETE FROM {table} WHERE {column} = $1 AND {is_away}"),
                key
            )
        });
        let statements = [
            [
                sql!(unlist, erasure.tag(), key, room, player_id.get()),
                unseat,
                done,
            ]
            .to_vec(),
            late.to_vec(),
        ];
        self.db.tidy(statements.concat()).await.map(drop)
    }

    async fn erase_from_log(self, erasure: &Erasure) -> Result<()> {
        let page = "SELECT version, steps FROM log WHERE room = $1 AND version > $2 ORDER BY version LIMIT $3";
        let rewrite =
            "UPDATE log SET steps = $4 WHERE room = $1 AND version = $2 AND steps = $3 RETURNING 1";
        let (
            &Erasure {
                room, player_id, ..
            },
            keys,
        ) = (erasure, self.keys);
        let mut after = Some(erasure.since);
        while let Some(version) = after {
            let (rows, key) = (
                self.db.list(sql!(page, room, version, PAGE)).await?,
                erasure.key.clone(),
            );
            let rewrite_page = move || {
                let (is_theirs, mut rewrites) = (|who: Identity| keys.of([who]) == key, Vec::new());
                for row in &rows {
                    let mut steps: Vec<Step> = row.decode(1)?;
                    if steps
                        .iter_mut()
                        .fold(false, |any, step| step.erase(player_id, is_theirs) | any)
                    {
                        rewrites.push(sql!(
                            rewrite,
                            room,
                            row.int::<i64>(0)?,
                            row.blob(1)?,
                            encode(&steps)?
                        ));
                    }
                    if steps.iter().any(|step| step.frees(player_id)) {
                        return Ok((rewrites, None));
                    }
                }
                Ok((rewrites, rows.last().map(|row| row.int(0)).transpose()?))
            };
            let rewrites;
            (rewrites, after) = off_thread(rewrite_page).await?;
            self.rewrite(rewrites).await?;
        }
        Ok(())
    }

    /// Returns a version from which on the room knows nothing of them.
    async fn erase_from_checkpoints(
        self,
        &Erasure {
            room,
            player_id,
            since,
            ..
        }: &Erasure,
    ) -> Result<u64> {
        let next = "SELECT version, state FROM checkpoints WHERE room = $1 AND version >= $2 ORDER BY version LIMIT 1";
        let rewrite = "UPDATE checkpoints SET state = $4 WHERE room = $1 AND version = $2 AND state = $3 RETURNING 1";
        let mut from = since;
        while let Some(row) = self.db.list(sql!(next, room, from)).await?.pop() {
            let version: u64 = row.int(0)?;
            let rewritten = off_thread(move || {
                let mut state: Room = row.decode(1)?;
                let knew_them = state.erase(player_id);
                knew_them
                    .then(|| Ok(sql!(rewrite, room, version, row.blob(1)?, encode(&state)?)))
                    .transpose()
            });
            match rewritten.await? {
                Some(statement) => self.rewrite(vec![statement]).await?,
                None if version > since => return Ok(version),
                None => {}
            }
            from = version + 1;
        }
        Ok(u64::MAX)
    }

    /// A replay goes if nobody else took part in it.
    async fn erase_from_replays(self, erasure: &Erasure, gone_by: u64) -> Result<()> {
        let page = "SELECT id, summary, stage, first_version FROM replays WHERE room = $1 AND stage > $2 ORDER BY stage LIMIT $3";
        let began = "SELECT stage FROM checkpoints WHERE room = $1 AND version <= $2 AND stage > 0 ORDER BY version DESC LIMIT 1";
        let began = self
            .db
            .list(sql!(began, erasure.room, erasure.since))
            .await?;
        let seats = "SELECT player_id FROM erasures WHERE room = $1 AND player = $2";
        let seats = self
            .db
            .list(sql!(seats, erasure.room, &erasure.key))
            .await?;
        let seats: Vec<u32> = seats.iter().map(|row| row.int(0)).collect::<Result<_>>()?;
        let mut after = began.first().map_or(Ok(1), |row| row.int::<i64>(0))? - 1;
        loop {
            let (rows, mut rewrites) = (
                self.db.list(sql!(page, erasure.room, after, PAGE)).await?,
                Vec::new(),
            );
            for row in &rows {
                rewrites.extend(rewrite_replay(&seats, row)?);
            }
            self.rewrite(rewrites).await?;
            match rows.last() {
                Some(last) if last.int::<u64>(3)? < gone_by => after = last.int(2)?,
                _ => return Ok(()),
            }
        }
    }

    async fn erase_from_teams(self, erasure: &Erasure) -> Result<()> {
        let teams = "SELECT score_table, holder, week, entry FROM scores
            WHERE room = $1 AND score_table > 'team-' AND score_table < 'team.'";
        let rewrite = "UPDATE scores SET entry = $5 WHERE score_table = $1 AND holder = $2 AND week = $3 AND entry = $4 RETURNING 1";
        // Entries up to format 4 have no full ids. There, only the name tells two players with one tag apart.
        let namesakes = "SELECT name FROM seats JOIN players USING (player) WHERE room = $1 AND player LIKE $2 AND player <> $3";
        let namesakes = self
            .db
            .list(sql!(
                namesakes,
                erasure.room,
                &format!("{}%", erasure.tag()),
                &erasure.key
            ))
            .await?;
        let other_names: Vec<String> = namesakes
            .iter()
            .map(|row| row.text(0))
            .collect::<Result<_>>()?;
        let is_theirs = |member: &&mut pb::Member| match member.full_id.as_str() {
            "" => member.tag == erasure.tag() && !other_names.contains(&member.name),
            full_id => full_id == erasure.key,
        };
        let mut rewrites = Vec::new();
        for row in self.db.list(sql!(teams, erasure.room)).await? {
            let mut entry: pb::HighScore = row.message(3)?;
            if let Some(member) = entry.members.iter_mut().find(is_theirs) {
                scrub(&mut member.name, &mut member.tag, &mut member.full_id);
                let (table, holder, week) = (row.text(0)?, row.text(1)?, row.int::<i64>(2)?);
                rewrites.push(sql!(
                    rewrite,
                    &table,
                    &holder,
                    week,
                    row.blob(3)?,
                    entry.encode_to_vec()
                ));
            }
        }
        self.rewrite(rewrites).await
    }

    /// Each statement names what it replaces and returns a row, since another node may be erasing
    /// somebody else from the same one.
    async fn rewrite(self, statements: Vec<Statement>) -> Result<()> {
        if statements.is_empty()
            || !self
                .db
                .retention
                .offer(Job::new(statements))
                .await?
                .iter()
                .any(Rows::is_empty)
        {
            return Ok(());
        }
        Err(DbError::Failed(
            "a row changed while a player was being erased from it".to_owned(),
        ))
    }
}

/// `seats` are the ids that the erased player has had in the replay's room.
fn rewrite_replay(seats: &[u32], row: &Row) -> Result<Option<Statement>> {
    let id = row.text(0)?;
    let mut summary: pb::ReplaySummary = row.message(1)?;
    let members = summary
        .members
        .iter_mut()
        .map(|it| (it.player_id, &mut it.name, &mut it.tag, &mut it.full_id));
    let results = summary
        .results
        .iter_mut()
        .map(|it| (it.player_id, &mut it.name, &mut it.tag, &mut it.full_id));
    let mut names_them = false;
    let mut names_others = false;
    for (player_id, name, tag, full_id) in members.chain(results) {
        if seats.contains(&player_id) && !tag.is_empty() {
            scrub(name, tag, full_id);
            names_them = true;
        } else {
            names_others = true;
        }
    }
    let rewrite = "UPDATE replays SET summary = $3 WHERE id = $1 AND summary = $2 RETURNING 1";
    Ok(match (names_them, names_others) {
        (false, _) => None,
        (true, true) => Some(sql!(rewrite, &id, row.blob(1)?, summary.encode_to_vec())),
        (true, false) => Some(sql!("DELETE FROM replays WHERE id = $1 RETURNING 1", &id)),
    })
}
