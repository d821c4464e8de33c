//! The [`View`]: a room as one player or spectator sees it, built from the messages of their feed.

use std::collections::BTreeMap;
use std::mem;

use sweepers_game::{Cell, Layout, Mode, Performance, Phase, Position, RoomLogLine, Size, Tile};

use crate::pb;
use crate::pb::watch_response::Event;
use crate::refusal::printable;

/// A feed that names more players is malformed. This is twice what a room holds, since a delta
/// names its newcomers before those who left.
const MAX_PLAYERS: usize = 20_000;

/// The character of a hidden cell.
const HIDDEN: u8 = b'#';
/// The characters that lower the mine counter: a flag, an exploded mine, a wrong flag, and a mine
/// that side A or B has found.
const MARKED: &[u8] = b"FX!AB";

/// The server sent a message that makes no sense. Do not use the view after this error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the feed is malformed: {0}")]
pub struct MalformedFeed(&'static str);

impl From<MalformedFeed> for tonic::Status {
    fn from(error: MalformedFeed) -> Self {
        Self::data_loss(error.to_string())
    }
}

/// A room's board, players and log, as built from a snapshot and the deltas that follow it. All of
/// its text is safe to print.
///
/// A view never reads a clock. Methods that depend on the time take `now_ms`, which can count from
/// any start as long as every call uses the same one. That lets a replay run at its own speed.
///
/// ```
/// use sweepers_api::{View, pb};
///
/// let mut view = View::default();
/// let progress = pb::Progress { stage: 1, phase: pb::Phase::Playing.into(), ..Default::default() };
/// let rows = vec!["###".into()];
/// view.apply(pb::Snapshot { rows, progress: Some(progress), ..Default::default() }, 0)?;
///
/// let run = pb::CellRun { x: 1, y: 0, cells: "10".into(), player_id: 7 };
/// view.apply(pb::Delta { version: 2, cells: vec![run], ..Default::default() }, 40)?;
///
/// assert_eq!(view.rows(), ["#10"]);
/// assert_eq!(view.version(), 2);
/// assert_eq!(view.elapsed_ms(100), 100);
/// # Ok::<(), sweepers_api::MalformedFeed>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The room's state, except for the rows, the players and the progress, which are kept below.
    state: pb::Snapshot,
    /// `None` until the first snapshot.
    size: Option<Size>,
    /// One ASCII character for each cell, row by row.
    cells: Vec<u8>,
    /// How many of `cells` are in [`MARKED`].
    marked_count: i64,
    players: BTreeMap<u32, Timestamped<pb::Player>>,
    progress: Timestamped<pb::Progress>,
}

/// A value with the time at which it arrived, so that the clocks in it can run on from there.
#[derive(Clone, Debug, Default)]
struct Timestamped<T> {
    value: T,
    received_ms: u64,
}

impl<T> Timestamped<T> {
    fn age_ms(&self, now_ms: u64) -> u64 {
        now_ms.saturating_sub(self.received_ms)
    }

    /// What is left now of a timer that showed `timer_ms` when the value arrived.
    fn remaining_ms(&self, timer_ms: u32, now_ms: u64) -> u64 {
        u64::from(timer_ms).saturating_sub(self.age_ms(now_ms))
    }
}

/// Returns the size of the board that a snapshot's rows describe.
fn board_size(rows: &[String]) -> Result<Size, MalformedFeed> {
    let width = rows.first().map_or(0, |row| row.chars().count());
    let width = u32::try_from(width).unwrap_or(0);
    let height = u32::try_from(rows.len()).unwrap_or(0);
    let size =
        Size::new(width, height).map_err(|_| MalformedFeed("a board of an impossible size"))?;
    // If short rows were allowed, a message of a few bytes could make us allocate a whole board.
    if rows.iter().any(|row| row.len() < size.width() as usize) {
        return Err(MalformedFeed("rows of different lengths"));
    }
    Ok(size)
}

/// Adds lines to a log, and drops the oldest ones that no longer fit.
fn append_lines<'a>(log: &mut Vec<pb::LogLine>, lines: impl IntoIterator<Item = &'a pb::LogLine>) {
    log.extend(lines.into_iter().map(|line| pb::LogLine {
        name: printable(&line.name),
        text: printable(&line.text),
        ..*line
    }));
    let excess = log.len().saturating_sub(RoomLogLine::KEPT);
    log.drain(..excess);
}

impl View {
    /// Applies a message that arrived at `now_ms`. Anything but a snapshot or a delta is ignored.
    pub fn apply(
        &mut self,
        message: impl Into<pb::WatchResponse>,
        now_ms: u64,
    ) -> Result<(), MalformedFeed> {
        match message.into().event {
            Some(Event::Snapshot(snapshot)) => self.apply_snapshot(snapshot, now_ms),
            Some(Event::Delta(delta)) => self.apply_delta(delta, now_ms),
            _ => Ok(()),
        }
    }

    /// Starts again from a hidden board, and applies the snapshot's contents as one delta, so that
    /// they get the same checks.
    fn apply_snapshot(
        &mut self,
        mut snapshot: pb::Snapshot,
        now_ms: u64,
    ) -> Result<(), MalformedFeed> {
        let size = board_size(&snapshot.rows)?;
        let area = size.area() as usize;
        let runs = (0..)
            .zip(mem::take(&mut snapshot.rows))
            .map(|(y, cells)| pb::CellRun {
                y,
                cells,
                ..Default::default()
            });
        let delta = pb::Delta {
            version: snapshot.version,
            cells: runs.collect(),
            players: mem::take(&mut snapshot.players),
            log: mem::take(&mut snapshot.log),
            progress: snapshot.progress.take(),
            left_player_ids: vec![],
            results: mem::take(&mut snapshot.results),
            table: snapshot.table.take(),
        };
        // The delta's lines would be in this twice, so it is put back afterwards.
        let chat = mem::take(&mut snapshot.chat);
        // The delta's runs name no player and would overwrite this, so it is put back afterwards.
        let mut opened_by = mem::take(&mut snapshot.opened_by);
        opened_by.resize(area, 0);
        snapshot.room = printable(&snapshot.room);
        *self = Self {
            state: snapshot,
            size: Some(size),
            cells: vec![HIDDEN; area],
            ..Self::default()
        };
        self.apply_delta(delta, now_ms)?;
        self.state.opened_by = opened_by;
        // A replay of format 1 may have its chat only in the log.
        if !chat.is_empty() {
            self.state.chat.clear();
            append_lines(&mut self.state.chat, &chat);
        }
        Ok(())
    }

    fn apply_delta(&mut self, delta: pb::Delta, now_ms: u64) -> Result<(), MalformedFeed> {
        let size = self
            .size
            .ok_or(MalformedFeed("a delta before any snapshot"))?;
        for run in &delta.cells {
            self.apply_cell_run(run, size)?;
        }
        for mut player in delta.players {
            player.name = printable(&player.name);
            player.side = printable(&player.side);
            self.players.insert(
                player.id,
                Timestamped {
                    value: player,
                    received_ms: now_ms,
                },
            );
        }
        for id in &delta.left_player_ids {
            self.players.remove(id);
        }
        if let Some(progress) = delta.progress {
            self.progress = Timestamped {
                value: progress,
                received_ms: now_ms,
            };
        }
        if !delta.results.is_empty() {
            self.state.results = delta.results;
            for result in &mut self.state.results {
                result.name = printable(&result.name);
            }
        }
        if let Some(mut table) = delta.table {
            for row in &mut table.rows {
                row.name = printable(&row.name);
            }
            self.state.table = Some(table);
        }
        append_lines(&mut self.state.log, &delta.log);
        let is_chat = |line: &&pb::LogLine| line.kind() == pb::LogKind::Chat;
        append_lines(&mut self.state.chat, delta.log.iter().filter(is_chat));
        self.state.version = delta.version;
        if self.players.len() > MAX_PLAYERS {
            return Err(MalformedFeed("too many players"));
        }
        Ok(())
    }

    fn apply_cell_run(&mut self, run: &pb::CellRun, size: Size) -> Result<(), MalformedFeed> {
        for (x, character) in (run.x..=u32::MAX).zip(run.cells.chars()) {
            let cell = size
                .cell(x, run.y)
                .ok_or(MalformedFeed("a cell off the board"))?;
            let new = if character.is_ascii_graphic() {
                character as u8
            } else {
                HIDDEN
            };
            let old = mem::replace(&mut self.cells[cell.index()], new);
            if MARKED.contains(&old) {
                self.marked_count -= 1;
            }
            if MARKED.contains(&new) {
                self.marked_count += 1;
            }
            if new.is_ascii_digit()
                && let Some(opener) = self.state.opened_by.get_mut(cell.index())
            {
                *opener = run.player_id;
            }
        }
        Ok(())
    }

    /// Returns the view as a snapshot. Apart from its clocks, it equals what `GetRoom` returns at
    /// this version.
    pub fn snapshot(&self) -> pb::Snapshot {
        pb::Snapshot {
            rows: self.rows(),
            players: self.players().cloned().collect(),
            progress: Some(self.progress().clone()),
            ..self.state.clone()
        }
    }

    /// The room's version as of the last message that was applied.
    pub fn version(&self) -> u64 {
        self.state.version
    }

    /// The room's name.
    pub fn room(&self) -> &str {
        &self.state.room
    }

    /// The current stage's rules.
    pub fn settings(&self) -> pb::Settings {
        self.state.settings.unwrap_or_default()
    }

    /// The next stage's rules, if they differ.
    pub fn next_settings(&self) -> Option<pb::Settings> {
        self.state.next_settings
    }

    /// The game mode, or `None` if it is newer than this library.
    pub fn mode(&self) -> Option<Mode> {
        self.settings().mode().known()
    }

    /// Whether newcomers are kept out.
    pub fn is_locked(&self) -> bool {
        self.state.locked
    }

    /// The current stage's progress, with its clocks as the server last sent them. Its `stage` is 0
    /// before the first snapshot.
    pub fn progress(&self) -> &pb::Progress {
        &self.progress.value
    }

    /// The current stage's phase. A phase that is newer than this library counts as waiting.
    pub fn phase(&self) -> Phase {
        self.progress().phase().known().unwrap_or(Phase::Waiting)
    }

    /// The time on the stage's clock, which runs only while the stage is being played.
    pub fn elapsed_ms(&self, now_ms: u64) -> u64 {
        let sent_ms = self.progress().elapsed_ms;
        if self.phase() == Phase::Playing {
            sent_ms.saturating_add(self.progress.age_ms(now_ms))
        } else {
            sent_ms
        }
    }

    /// The time left until the phase or the turn ends by itself, or 0 if it has no time limit.
    pub fn countdown_ms(&self, now_ms: u64) -> u64 {
        if self.progress().awaiting_players {
            return self.progress().countdown_ms.into();
        }
        self.progress
            .remaining_ms(self.progress().countdown_ms, now_ms)
    }

    /// The time left until the stage ends because nobody has opened a cell, if it has such a limit.
    pub fn idle_left_ms(&self, now_ms: u64) -> Option<u64> {
        match self.progress().idle_left_ms {
            0 => None,
            timer_ms => Some(self.progress.remaining_ms(timer_ms, now_ms)),
        }
    }

    /// The time left until a player may move or join again, or 0 if they need not wait.
    pub fn wait_ms(&self, player: u32, now_ms: u64) -> u64 {
        match self.players.get(&player) {
            Some(player) if self.phase() == Phase::Paused => player.value.wait_ms.into(),
            Some(player) => player.remaining_ms(player.value.wait_ms, now_ms),
            None => 0,
        }
    }

    /// If the server has stopped hearing from a player in a race, the time left until they forfeit.
    pub fn forfeit_ms(&self, player: u32, now_ms: u64) -> Option<u64> {
        let player = self.players.get(&player)?;
        match player.value.forfeit_ms {
            0 => None,
            timer_ms => Some(player.remaining_ms(timer_ms, now_ms)),
        }
    }

    /// All the seated players, in order of id.
    pub fn players(&self) -> impl ExactSizeIterator<Item = &pb::Player> + Clone {
        self.players.values().map(|player| &player.value)
    }

    /// The seated player with this id.
    pub fn player(&self, id: u32) -> Option<&pb::Player> {
        self.players.get(&id).map(|player| &player.value)
    }

    /// The player whose view this is, or `None` for a spectator.
    pub fn me(&self) -> Option<&pb::Player> {
        self.player(self.state.you)
    }

    /// Whether the server would accept a move from this viewer now.
    pub fn can_move(&self, now_ms: u64) -> bool {
        self.me()
            .is_some_and(|me| me.may_move && self.wait_ms(me.id, now_ms) == 0)
    }

    /// The final results, best first. They are empty until the game is over.
    pub fn results(&self) -> &[pb::PlayerResult] {
        &self.state.results
    }

    /// The last lines of chat and events, oldest first.
    pub fn log(&self) -> &[pb::LogLine] {
        &self.state.log
    }

    /// The last lines of chat alone, oldest first.
    pub fn chat(&self) -> &[pb::LogLine] {
        &self.state.chat
    }

    /// The running score over the room's games, once one has been counted.
    pub fn table(&self) -> Option<&pb::RoomTable> {
        self.state.table.as_ref()
    }

    /// Whether anybody may see the racers' boards during a race.
    pub fn shows_boards(&self) -> bool {
        self.state.shows_boards
    }

    /// In a challenge, the time to beat.
    pub fn challenge_ms(&self) -> Option<u64> {
        self.state.challenge_ms
    }

    /// The board's size. It is one cell before the first snapshot.
    pub fn size(&self) -> Size {
        self.size.unwrap_or(Size::MIN)
    }

    /// What the viewer sees in a cell. A character that is newer than this library counts as
    /// hidden.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.cells
            .get(cell.index())
            .and_then(|&byte| Tile::from_char(byte.into()))
            .unwrap_or(Tile::Hidden)
    }

    /// The board as input for the solver of `sweepers_game`.
    pub fn position(&self) -> Position {
        Position::new(self.size(), self.settings().mines, |cell| self.tile(cell))
    }

    /// Where the mines were. This is `None` until the stage is over.
    pub fn solution(&self) -> Option<Layout> {
        if !self.phase().is_over() {
            return None;
        }
        let mines = self
            .size()
            .cells()
            .filter(|&cell| self.tile(cell).counts_as_mine());
        Some(Layout::new(self.size(), mines))
    }

    /// The figures of a stage that is over. Only a cooperative stage has any, because in other
    /// modes no one player has solved the board.
    pub fn performance(&self) -> Option<Performance> {
        if !self.mode()?.is_cooperative() {
            return None;
        }
        let progress = self.progress();
        let is_open = |cell| self.tile(cell).is_open();
        let solution = self.solution()?;
        let performance = Performance::new(&solution, is_open, progress.moves, progress.elapsed_ms);
        Some(performance.with_clicks(progress.clicks))
    }

    /// The id of the player who opened a cell, or 0 if no player did.
    pub fn opened_by(&self, cell: Cell) -> u32 {
        self.state.opened_by.get(cell.index()).copied().unwrap_or(0)
    }

    /// The board as text, with one string for each row. [`pb::CellRun`] explains the characters.
    pub fn rows(&self) -> Vec<String> {
        self.cells
            .chunks(self.size().width() as usize)
            .map(|row| String::from_utf8_lossy(row).into_owned())
            .collect()
    }

    /// The mine counter: the number of mines, minus the flags and the known mines. It can be
    /// negative.
    pub fn mines_left(&self) -> i64 {
        i64::from(self.settings().mines) - self.marked_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(rows: &[&str]) -> View {
        let mut view = View::default();
        let settings = Some(pb::Settings {
            mines: 1,
            ..Default::default()
        });
        let rows = rows.iter().map(ToString::to_string).collect();
        let snapshot = pb::Snapshot {
            rows,
            settings,
            ..Default::default()
        };
        view.apply(snapshot, 0).unwrap();
        view
    }

    fn cells(x: u32, y: u32, cells: &str) -> pb::Delta {
        pb::Delta {
            cells: vec![pb::CellRun {
                x,
                y,
                cells: cells.into(),
                player_id: 1,
            }],
            ..Default::default()
        }
    }

    #[test]
    fn the_mine_counter_goes_negative_and_recovers_under_a_flood() {
        let mut view = view(&["FF", "F#"]);
        assert_eq!(view.mines_left(), -2);
        view.apply(cells(0, 0, "11"), 0).unwrap();
        assert_eq!(view.mines_left(), 0);
    }

    #[test]
    fn a_lost_game_counts_the_part_that_was_solved() {
        let snapshot = pb::Snapshot {
            rows: ["001F#", "0011#", "111##", "X##*!"]
                .map(String::from)
                .into(),
            settings: Some(sweepers_game::Options::solo().into()),
            progress: Some(pb::Progress {
                phase: pb::Phase::Lost.into(),
                elapsed_ms: 4_000,
                moves: 4,
                clicks: Some(5),
                ..Default::default()
            }),
            ..Default::default()
        };
        let mut view = View::default();
        view.apply(snapshot, 0).unwrap();
        assert_eq!(
            view.performance().unwrap().describe(),
            "3BV 2 of 9, 0.50 3BV/s, efficiency 40%."
        );
    }

    #[test]
    fn a_malformed_feed_is_an_error() {
        assert!(View::default().apply(cells(0, 0, "1"), 0).is_err());
        assert!(View::default().apply(pb::Snapshot::default(), 0).is_err());
        let ragged = pb::Snapshot {
            rows: vec!["##".into(), String::new()],
            ..Default::default()
        };
        assert!(View::default().apply(ragged, 0).is_err());
        for delta in [
            cells(1, 0, "11"),
            cells(0, 2, "1"),
            cells(u32::MAX, u32::MAX, "11"),
        ] {
            assert!(view(&["##", "##"]).apply(delta, 0).is_err());
        }
    }

    #[test]
    fn text_from_the_server_is_made_printable() {
        let mut view = view(&["\x1bé"]);
        let player = pb::Player {
            id: 1,
            name: "\x1b[2J".into(),
            ..Default::default()
        };
        let line = pb::LogLine {
            name: "\r".into(),
            text: "\u{9b}\u{202e}".into(),
            ..Default::default()
        };
        let delta = pb::Delta {
            players: vec![player],
            log: vec![line],
            ..Default::default()
        };
        view.apply(delta, 0).unwrap();
        assert_eq!(view.rows(), ["##"]);
        assert_eq!(view.player(1).unwrap().name, "\u{fffd}[2J");
        assert_eq!(view.log()[0].name, "\u{fffd}");
        assert_eq!(view.log()[0].text, "\u{fffd}\u{fffd}");
    }
}
