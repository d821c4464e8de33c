//! Erasing a player.
//!
//! The rows that belong to them alone are deleted at once. Their name and chat are also in the history
//! of rooms, which takes longer to rewrite. So each seat that they have had becomes a row of
//! `erasures`, which stays until its room is rewritten. After a crash, the work resumes from those rows.

use prost::Message;
use sweepers_api::pb::{self, tag_of};
use sweepers_game::{Identity, PlayerId, PlayerName, Room, Step};

use crate::db::sql::{Row, Rows, Statement, encode, sql};
use crate::db::{Db, DbError, Result, off_thread};
use crate::queries::Keys;

/// How many rows of a log, of replays or of erasures are read at once.
const PAGE_ROWS: u32 = 256;
/// The tables whose rows belong to the one player in their column `player`.
const PLAYER_TABLES: [&str; 9] = [
    "reports", "seats", "games", "tallies", "racing", "ratings", "dailies", "diggers", "players",
];

const DISOWN_ROOMS: &str = "UPDATE rooms SET creator = '' WHERE creator = $1";

/// One seat to erase from the history of its room.
#[derive(Clone)]
pub(crate) struct Erasure {
    pub room: i64,
    pub player_id: PlayerId,
    key: String,
    /// A version of the room that precedes every step about this seat.
    since: u64,
}

impl Erasure {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            room: row.int("room")?,
            player_id: PlayerId::new(row.int("player_id")?).unwrap_or(PlayerId::MAX),
            key: row.string("player")?,
            since: row.int("since")?,
        })
    }

    fn tag(&self) -> &str {
        tag_of(&self.key)
    }
}

/// The queries that [`Store::erasure`](crate::queries::Store::erasure) returns.
#[derive(Clone, Copy)]
pub(crate) struct ErasureQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl ErasureQueries<'_> {
    /// Deletes the rows that belong to a player alone, and queues their seats for erasing.
    pub async fn begin_erasing(self, key: &str) -> Result<()> {
        let queue_seats =
            "INSERT INTO erasures SELECT * FROM seats WHERE player = $1 ON CONFLICT DO NOTHING";
        let unlist_emptied_tables = "DELETE FROM score_tables
            WHERE name IN (SELECT score_table FROM scores WHERE holder = $1)
            AND NOT EXISTS (SELECT 1 FROM scores WHERE score_table = score_tables.name AND holder <> $1)";
        let unlist_replays = "DELETE FROM replay_players WHERE tag = $1 AND player = $2";
        let mut statements = vec![
            sql!(queue_seats, key),
            sql!(unlist_emptied_tables, key),
            sql!("DELETE FROM scores WHERE holder = $1", key),
            sql!(unlist_replays, tag_of(key), key),
            sql!(DISOWN_ROOMS, key),
        ];
        for table in PLAYER_TABLES {
            statements.push(sql!(format!("DELETE FROM {table} WHERE player = $1"), key));
        }
        self.db.write(statements).await?;
        Ok(())
    }

    /// Whether a player still has seats to erase.
    pub async fn is_erasing(self, key: &str) -> Result<bool> {
        let query = "SELECT 1 FROM erasures WHERE player = $1 LIMIT 1";
        let rows = self.db.list(sql!(query, key)).await?;
        Ok(!rows.is_empty())
    }

    /// The keys of the players who still have seats to erase, those with the fewest first.
    pub async fn players_being_erased(self) -> Result<Vec<String>> {
        let query = "SELECT player FROM erasures GROUP BY player ORDER BY COUNT(*) LIMIT $1";
        let rows = self.db.list(sql!(query, PAGE_ROWS)).await?;
        rows.iter().map(|row| row.string("player")).collect()
    }

    /// A player's next seat to erase after the given one, in the order of room and seat id.
    pub async fn next_erasure(
        self,
        key: &str,
        (after_room, after_seat): (i64, u32),
    ) -> Result<Option<Erasure>> {
        let query = "SELECT room, player_id, player, since FROM erasures
            WHERE player = $1 AND (room, player_id) > ($2, $3) ORDER BY room, player_id LIMIT 1";
        let query = sql!(query, key, after_room, after_seat);
        let rows = self.db.list(query).await?;
        rows.first().map(Erasure::read).transpose()
    }

    /// Whether the room is the player's own, as its creator or as their daily board, and nobody else
    /// has ever sat there.
    pub async fn is_own_room(self, erasure: &Erasure) -> Result<bool> {
        // The player's own rows in `seats` are deleted by now, so any that is left is somebody else's.
        let query = "SELECT state FROM checkpoints WHERE room = $1
            AND NOT EXISTS (SELECT 1 FROM seats WHERE room = $1)
            AND NOT EXISTS (SELECT 1 FROM replays JOIN replay_players ON replay = id WHERE room = $1 AND player <> $2)
            ORDER BY version DESC LIMIT 1";
        let query = sql!(query, erasure.room, &erasure.key);
        let Some(row) = self.db.list(query).await?.pop() else {
            return Ok(false);
        };
        let kind = off_thread(move || Ok(row.decode::<Room>("state")?.kind())).await?;
        let owner = kind.creator().or(kind.daily().map(|(player, _)| player));
        Ok(owner.is_some_and(|owner| self.keys.full_id(owner) == erasure.key))
    }

    /// Deletes a room that is closed, with its history and its replays.
    pub async fn purge_room(self, id: i64) -> Result<()> {
        let unlist_replays =
            "DELETE FROM replay_players WHERE replay IN (SELECT id FROM replays WHERE room = $1)";
        let mut deletions = vec![sql!(unlist_replays, id)];
        for table in ["heads", "replays", "log", "checkpoints"] {
            deletions.push(sql!(format!("DELETE FROM {table} WHERE room = $1"), id));
        }
        deletions.push(sql!("DELETE FROM rooms WHERE id = $1", id));
        self.db.write_background(deletions).await?;
        Ok(())
    }

    /// Removes the player from everything that is stored about a seat, which they must have left. It is
    /// safe to repeat.
    pub async fn erase(self, erasure: &Erasure) -> Result<()> {
        // Damaged data can be shown to nobody, so it must not hold up the rest.
        let skip_damaged = |error| match error {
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
        self.erase_from_log(erasure).await.or_else(skip_damaged)?;
        let gone_by = match self.erase_from_checkpoints(erasure).await {
            Ok(version) => version,
            Err(error) => {
                skip_damaged(error)?;
                u64::MAX
            }
        };
        self.erase_from_replays(erasure, gone_by)
            .await
            .or_else(skip_damaged)?;
        self.erase_from_teams(erasure).await.or_else(skip_damaged)?;
        self.finish(erasure).await
    }

    /// Marks the seat as erased, and deletes the rows that it has caused since the erasing began.
    async fn finish(self, erasure: &Erasure) -> Result<()> {
        let Erasure { room, key, .. } = erasure;
        let seat = erasure.player_id.get();
        let unlist_replays =
            "DELETE FROM replay_players WHERE tag = $1 AND player = $2 AND player_id = $4
            AND COALESCE((SELECT room FROM replays WHERE id = replay), $3) = $3";
        let mut statements = vec![
            sql!(unlist_replays, erasure.tag(), key, *room, seat),
            sql!(DISOWN_ROOMS, key),
        ];
        for table in ["seats", "erasures"] {
            let delete = format!("DELETE FROM {table} WHERE room = $1 AND player_id = $2");
            statements.push(sql!(delete, *room, seat));
        }
        // If the player has come back in the meantime, their new scores and profile stay.
        let has_not_returned = "NOT EXISTS (SELECT 1 FROM seats WHERE player = $1)
            AND NOT EXISTS (SELECT 1 FROM diggers WHERE player = $1)";
        for (table, column) in [("scores", "holder"), ("players", "player")] {
            let delete = format!("DELETE FROM {table} WHERE {column} = $1 AND {has_not_returned}");
            statements.push(sql!(delete, key));
        }
        self.db.write_background(statements).await?;
        Ok(())
    }

    /// Rewrites the steps from when the seat was taken until it was freed.
    async fn erase_from_log(self, erasure: &Erasure) -> Result<()> {
        let query = "SELECT version, steps FROM log WHERE room = $1 AND version > $2 ORDER BY version LIMIT $3";
        let mut after = Some(erasure.since);
        while let Some(version) = after {
            let page = sql!(query, erasure.room, version, PAGE_ROWS);
            let commits = self.db.list(page).await?;
            let keys = self.keys;
            let erasure = erasure.clone();
            let (rewrites, next) =
                off_thread(move || rewrite_commits(&keys, &erasure, &commits)).await?;
            self.commit_rewrites(rewrites).await?;
            after = next;
        }
        Ok(())
    }

    /// Rewrites the checkpoints that know the seat. Returns the version of the first later one that does
    /// not, or `u64::MAX` if there is none.
    async fn erase_from_checkpoints(self, erasure: &Erasure) -> Result<u64> {
        let query = "SELECT version, state FROM checkpoints WHERE room = $1 AND version >= $2 ORDER BY version LIMIT 1";
        let room = erasure.room;
        let player_id = erasure.player_id;
        let mut from = erasure.since;
        while let Some(row) = self.db.list(sql!(query, room, from)).await?.pop() {
            let version: u64 = row.int("version")?;
            match off_thread(move || rewrite_checkpoint(room, player_id, &row)).await? {
                Some(rewrite) => self.commit_rewrites(vec![rewrite]).await?,
                None if version > erasure.since => return Ok(version),
                // This checkpoint is from just before the seat was taken.
                None => {}
            }
            from = version + 1;
        }
        Ok(u64::MAX)
    }

    /// Rewrites the summaries of the replays, from the stage in which the seat was taken until the room's
    /// version `gone_by`.
    async fn erase_from_replays(self, erasure: &Erasure, gone_by: u64) -> Result<()> {
        let Erasure {
            room, key, since, ..
        } = erasure;
        let find_stage = "SELECT stage FROM checkpoints
            WHERE room = $1 AND version <= $2 AND stage > 0 ORDER BY version DESC LIMIT 1";
        let first_stage: i64 = match self.db.list(sql!(find_stage, *room, *since)).await?.first() {
            Some(row) => row.int("stage")?,
            None => 1,
        };
        let find_seats = "SELECT player_id FROM erasures WHERE room = $1 AND player = $2";
        let mut seats = Vec::new();
        for row in self.db.list(sql!(find_seats, *room, key)).await? {
            seats.push(row.int("player_id")?);
        }
        let find_replays = "SELECT id, summary, stage, first_version FROM replays
            WHERE room = $1 AND stage > $2 ORDER BY stage LIMIT $3";
        let mut after_stage = first_stage - 1;
        loop {
            let page = sql!(find_replays, *room, after_stage, PAGE_ROWS);
            let rows = self.db.list(page).await?;
            let mut rewrites = Vec::new();
            for row in &rows {
                rewrites.extend(rewrite_replay(&seats, row)?);
            }
            self.commit_rewrites(rewrites).await?;
            match rows.last() {
                Some(last) if last.int::<u64>("first_version")? < gone_by => {
                    after_stage = last.int("stage")?
                }
                _ => return Ok(()),
            }
        }
    }

    /// Rewrites the team scores that were set in the room.
    async fn erase_from_teams(self, erasure: &Erasure) -> Result<()> {
        // Entries up to format 4 have no full ids. There, only the name tells two players with one tag apart.
        let same_tag = "SELECT name FROM seats JOIN players USING (player) WHERE room = $1 AND player LIKE $2 AND player <> $3";
        let pattern = format!("{}%", erasure.tag());
        let same_tag = sql!(same_tag, erasure.room, &pattern, &erasure.key);
        let mut other_names = Vec::new();
        for row in self.db.list(same_tag).await? {
            other_names.push(row.string("name")?);
        }
        let is_erased_player = |member: &pb::Member| match member.full_id.as_str() {
            "" => member.tag == erasure.tag() && !other_names.contains(&member.name),
            full_id => full_id == erasure.key,
        };

        // The range matches the names that begin with `team-`, since `.` is the character after `-`.
        let teams = "SELECT score_table, holder, week, entry FROM scores
            WHERE room = $1 AND score_table > 'team-' AND score_table < 'team.'";
        let rewrite = "UPDATE scores SET entry = $5
            WHERE score_table = $1 AND holder = $2 AND week = $3 AND entry = $4 RETURNING 1";
        let mut rewrites = Vec::new();
        for row in self.db.list(sql!(teams, erasure.room)).await? {
            let mut entry: pb::HighScore = row.message("entry")?;
            let mut members = entry.members.iter_mut();
            if let Some(member) = members.find(|member| is_erased_player(member)) {
                anonymize(&mut member.name, &mut member.tag, &mut member.full_id);
                rewrites.push(sql!(
                    rewrite,
                    &row.string("score_table")?,
                    &row.string("holder")?,
                    row.int::<i64>("week")?,
                    row.blob("entry")?,
                    entry.encode_to_vec()
                ));
            }
        }
        self.commit_rewrites(rewrites).await
    }

    /// Commits statements that each compare a row with what was read, replace it, and return a row if
    /// they did. It fails if any did not: another node may be erasing somebody else from the same row.
    async fn commit_rewrites(self, rewrites: Vec<Statement>) -> Result<()> {
        let results = self.db.write_background(rewrites).await?;
        if results.iter().any(Rows::is_empty) {
            return Err(DbError::Failed(
                "a row changed while a player was being erased from it".to_owned(),
            ));
        }
        Ok(())
    }
}

fn anonymize(name: &mut String, tag: &mut String, full_id: &mut String) {
    *name = PlayerName::erased().to_string();
    tag.clear();
    full_id.clear();
}

/// Returns the statements that erase a seat from a page of commits, and the version to continue after.
/// That is `None` once the seat has been freed, or the log has ended.
fn rewrite_commits(
    keys: &Keys,
    erasure: &Erasure,
    commits: &[Row],
) -> Result<(Vec<Statement>, Option<u64>)> {
    let rewrite =
        "UPDATE log SET steps = $4 WHERE room = $1 AND version = $2 AND steps = $3 RETURNING 1";
    let is_erased_player = |who: Identity| keys.full_id(who) == erasure.key;
    let mut rewrites = Vec::new();
    let mut last_version = None;
    for commit in commits {
        let version: u64 = commit.int("version")?;
        let mut steps: Vec<Step> = commit.decode("steps")?;
        let mut has_changed = false;
        for step in &mut steps {
            has_changed |= step.erase(erasure.player_id, is_erased_player);
        }
        if has_changed {
            let old = commit.blob("steps")?;
            rewrites.push(sql!(rewrite, erasure.room, version, old, encode(&steps)?));
        }
        if steps.iter().any(|step| step.frees(erasure.player_id)) {
            return Ok((rewrites, None));
        }
        last_version = Some(version);
    }
    Ok((rewrites, last_version))
}

/// The statement that erases a seat from a checkpoint, or `None` if the checkpoint does not know it.
fn rewrite_checkpoint(room: i64, player_id: PlayerId, row: &Row) -> Result<Option<Statement>> {
    let mut state: Room = row.decode("state")?;
    if !state.erase(player_id) {
        return Ok(None);
    }
    let rewrite = "UPDATE checkpoints SET state = $4 WHERE room = $1 AND version = $2 AND state = $3 RETURNING 1";
    let version: u64 = row.int("version")?;
    let old = row.blob("state")?;
    Ok(Some(sql!(rewrite, room, version, old, encode(&state)?)))
}

/// The statement that erases a player from a replay's summary, or `None` if it does not name them. It
/// deletes the replay if nobody else took part. `seats` are the ids that the player has had in its room.
fn rewrite_replay(seats: &[u32], row: &Row) -> Result<Option<Statement>> {
    let id = row.string("id")?;
    let mut summary: pb::ReplaySummary = row.message("summary")?;
    let mut names_player = false;
    let mut names_others = false;
    let mut visit = |seat: u32, name: &mut String, tag: &mut String, full_id: &mut String| {
        if seats.contains(&seat) && !tag.is_empty() {
            anonymize(name, tag, full_id);
            names_player = true;
        } else {
            names_others = true;
        }
    };
    for member in &mut summary.members {
        visit(
            member.player_id,
            &mut member.name,
            &mut member.tag,
            &mut member.full_id,
        );
    }
    for result in &mut summary.results {
        visit(
            result.player_id,
            &mut result.name,
            &mut result.tag,
            &mut result.full_id,
        );
    }
    if !names_player {
        return Ok(None);
    }
    if !names_others {
        let delete = "DELETE FROM replays WHERE id = $1 RETURNING 1";
        return Ok(Some(sql!(delete, &id)));
    }
    let rewrite = "UPDATE replays SET summary = $3 WHERE id = $1 AND summary = $2 RETURNING 1";
    let old = row.blob("summary")?;
    Ok(Some(sql!(rewrite, &id, old, summary.encode_to_vec())))
}
