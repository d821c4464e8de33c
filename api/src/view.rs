//! A room as one viewer sees it: the fold of their feed.

use std::collections::BTreeMap;

use sweepers_game::{Cell, Layout, Line, Mode, Phase, Position, Size, Tile};

use crate::pb::watch_response::Event;
use crate::{pb, printable};

/// Twice what a room holds, since a delta names its newcomers before those who left.
const MAX_PLAYERS: usize = 20_000;

/// A message that no server should send. The view is then in no state to be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the feed is malformed: {0}")]
pub struct MalformedFeed(&'static str);

impl From<MalformedFeed> for tonic::Status {
    fn from(error: MalformedFeed) -> Self {
        Self::data_loss(error.to_string())
    }
}

/// The state that a feed's messages add up to. All of its text is safe to print.
///
/// Its clocks run on any milliseconds that the caller likes, which is how it serves replays.
///
/// ```
/// use sweepers_api::{View, pb};
///
/// let mut view = View::default();
/// let progress = pb::Progress { stage: 1, phase: pb::Phase::Playing.into(), ..Default::default() };
/// view.apply(pb::Snapshot { rows: vec!["###".into()], progress: Some(progress), ..Default::default() }, 0)?;
/// let run = pb::CellRun { x: 1, y: 0, cells: "10".into(), player_id: 7 };
/// view.apply(pb::Delta { version: 2, cells: vec![run], ..Default::default() }, 40)?;
/// assert_eq!((view.rows(), view.version(), view.elapsed_ms(100)), (vec!["#10".to_owned()], 2, 100));
/// # Ok::<(), sweepers_api::MalformedFeed>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Everything but the rows, the players and the progress.
    rest: pb::Snapshot,
    size: Option<Size>,
    cells: Vec<u8>,
    marked: i64,
    /// Each with the time at which it arrived.
    players: BTreeMap<u32, (pb::Player, u64)>,
    progress: (pb::Progress, u64),
}

impl View {
    /// Folds a message that arrived at `now_ms`. Events that are not state are skipped.
    pub fn apply(
        &mut self,
        message: impl Into<pb::WatchResponse>,
        now_ms: u64,
    ) -> Result<(), MalformedFeed> {
        match message.into().event {
            Some(Event::Snapshot(snapshot)) => self.replace(snapshot, now_ms),
            Some(Event::Delta(delta)) => self.change(delta, now_ms),
            _ => Ok(()),
        }
    }

    fn replace(&mut self, mut rest: pb::Snapshot, now_ms: u64) -> Result<(), MalformedFeed> {
        use std::mem::take;
        let side = |length: usize| u32::try_from(length).unwrap_or(0);
        let size = Size::new(
            side(rest.rows.first().map_or(0, |row| row.chars().count())),
            side(rest.rows.len()),
        )
        .map_err(|_| MalformedFeed("a board of an impossible size"))?;
        // Short rows would let a few bytes cost the work of a whole board.
        if rest
            .rows
            .iter()
            .any(|row| row.len() < size.width() as usize)
        {
            return Err(MalformedFeed("rows of different lengths"));
        }
        let rows = (0..)
            .zip(take(&mut rest.rows))
            .map(|(y, cells)| pb::CellRun {
                y,
                cells,
                ..Default::default()
            });
        let (players, log, progress) = (
            take(&mut rest.players),
            take(&mut rest.log),
            rest.progress.take(),
        );
        let delta = pb::Delta {
            version: rest.version,
            cells: rows.collect(),
            players,
            log,
            progress,
            left_player_ids: vec![],
        };
        let mut opened_by = take(&mut rest.opened_by);
        opened_by.resize(size.area() as usize, 0);
        rest.room = printable(&rest.room);
        *self = Self {
            rest,
            size: Some(size),
            cells: vec![b'#'; size.area() as usize],
            ..Self::default()
        };
        self.change(delta, now_ms)?;
        self.rest.opened_by = opened_by;
        Ok(())
    }

    fn change(&mut self, delta: pb::Delta, now_ms: u64) -> Result<(), MalformedFeed> {
        let size = self
            .size
            .ok_or(MalformedFeed("a delta before any snapshot"))?;
        for run in &delta.cells {
            for (x, character) in (run.x..=u32::MAX).zip(run.cells.chars()) {
                let index = size
                    .cell(x, run.y)
                    .ok_or(MalformedFeed("a cell off the board"))?
                    .index();
                let new = if character.is_ascii_graphic() {
                    character as u8
                } else {
                    b'#'
                };
                let old = std::mem::replace(&mut self.cells[index], new);
                let is_marked = |cell| i64::from(b"FX!AB".contains(&cell));
                self.marked += is_marked(new) - is_marked(old);
                if let Some(opener) = self
                    .rest
                    .opened_by
                    .get_mut(index)
                    .filter(|_| new.is_ascii_digit())
                {
                    *opener = run.player_id;
                }
            }
        }
        for player in delta.players {
            self.players.insert(
                player.id,
                (
                    pb::Player {
                        name: printable(&player.name),
                        side: printable(&player.side),
                        ..player
                    },
                    now_ms,
                ),
            );
        }
        delta
            .left_player_ids
            .iter()
            .for_each(|id| _ = self.players.remove(id));
        if let Some(progress) = delta.progress {
            self.progress = (progress, now_ms);
        }
        let log = &mut self.rest.log;
        log.extend(delta.log.iter().map(|line| pb::LogLine {
            name: printable(&line.name),
            text: printable(&line.text),
            ..*line
        }));
        log.drain(..log.len().saturating_sub(Line::KEPT));
        self.rest.version = delta.version;
        if self.players.len() > MAX_PLAYERS {
            Err(MalformedFeed("too many players"))
        } else {
            Ok(())
        }
    }

    /// What `GetRoom` gives at this version, but for its clocks.
    pub fn snapshot(&self) -> pb::Snapshot {
        let (players, progress) = (
            self.players().cloned().collect(),
            Some(self.progress().clone()),
        );
        pb::Snapshot {
            rows: self.rows(),
            players,
            progress,
            ..self.rest.clone()
        }
    }

    /// The latest change that this viewer has seen.
    pub fn version(&self) -> u64 {
        self.rest.version
    }

    /// The room's name.
    pub fn room(&self) -> &str {
        &self.rest.room
    }

    /// The current stage's rules.
    pub fn settings(&self) -> pb::Settings {
        self.rest.settings.unwrap_or_default()
    }

    /// The next stage's rules, if they differ.
    pub fn next_settings(&self) -> Option<pb::Settings> {
        self.rest.next_settings
    }

    /// The game being played; `None` if it is newer than this library.
    pub fn mode(&self) -> Option<Mode> {
        self.settings().mode().known()
    }

    /// Whether newcomers are kept out.
    pub fn is_locked(&self) -> bool {
        self.rest.locked
    }

    /// The stage, with its clocks as they were sent. Its number is 0 before the first snapshot.
    pub fn progress(&self) -> &pb::Progress {
        &self.progress.0
    }

    /// Where the stage stands. A phase that is newer than this library counts as waiting.
    pub fn phase(&self) -> Phase {
        self.progress().phase().known().unwrap_or(Phase::Waiting)
    }

    /// The stage's clock.
    pub fn elapsed_ms(&self, now_ms: u64) -> u64 {
        let (progress, since) = &self.progress;
        let running = if self.phase() == Phase::Playing {
            now_ms.saturating_sub(*since)
        } else {
            0
        };
        progress.elapsed_ms.saturating_add(running)
    }

    /// Time left until the phase or the turn ends by itself; else 0.
    pub fn countdown_ms(&self, now_ms: u64) -> u64 {
        let (progress, since) = &self.progress;
        u64::from(progress.countdown_ms).saturating_sub(now_ms.saturating_sub(*since))
    }

    /// Time left until the stage ends unless a cell is opened, if it has such a limit.
    pub fn idle_left_ms(&self, now_ms: u64) -> Option<u64> {
        let (progress, since) = &self.progress;
        let left = u64::from(progress.idle_left_ms);
        (left > 0).then(|| left.saturating_sub(now_ms.saturating_sub(*since)))
    }

    /// Time left until a player may join again or move; else 0.
    pub fn wait_ms(&self, player: u32, now_ms: u64) -> u64 {
        let left = |(player, since): &(pb::Player, u64)| {
            u64::from(player.wait_ms).saturating_sub(now_ms.saturating_sub(*since))
        };
        self.players.get(&player).map_or(0, left)
    }

    /// Time left until a racer loses for not being heard from, while that is so.
    pub fn forfeit_ms(&self, player: u32, now_ms: u64) -> Option<u64> {
        let (player, since) = self.players.get(&player)?;
        let left = u64::from(player.forfeit_ms);
        (left > 0).then(|| left.saturating_sub(now_ms.saturating_sub(*since)))
    }

    /// Every seat, by rising id.
    pub fn players(&self) -> impl ExactSizeIterator<Item = &pb::Player> + Clone {
        self.players.values().map(|(player, _)| player)
    }

    /// The seat with this id.
    pub fn player(&self, id: u32) -> Option<&pb::Player> {
        self.players.get(&id).map(|(player, _)| player)
    }

    /// The viewer's seat; `None` for a spectator.
    pub fn me(&self) -> Option<&pb::Player> {
        self.player(self.rest.you)
    }

    /// Whether the server would take a move from this viewer now.
    pub fn can_move(&self, now_ms: u64) -> bool {
        let is_free =
            |me: &pb::Player| !me.out && me.place == 0 && self.wait_ms(me.id, now_ms) == 0;
        self.phase().takes_moves()
            && self.me().is_some_and(|me| {
                is_free(me) && [0, me.id].contains(&self.progress().turn_player_id)
            })
    }

    /// The last lines of chat and events, oldest first.
    pub fn log(&self) -> &[pb::LogLine] {
        &self.rest.log
    }

    /// The board's shape; one cell before the first snapshot.
    pub fn size(&self) -> Size {
        self.size.unwrap_or(Size::MIN)
    }

    /// What the viewer sees in a cell. A character that is newer than this library is hidden.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.cells
            .get(cell.index())
            .and_then(|&byte| Tile::from_char(byte.into()))
            .unwrap_or(Tile::Hidden)
    }

    /// The board as the solver takes it.
    pub fn position(&self) -> Position {
        Position::new(self.size(), self.settings().mines, |cell| self.tile(cell))
    }

    /// The mines, which a stage shows once it is over.
    pub fn solution(&self) -> Option<Layout> {
        let mines = self
            .size()
            .cells()
            .filter(|&cell| self.tile(cell).counts_as_mine());
        self.phase()
            .is_over()
            .then(|| Layout::new(self.size(), mines))
    }

    /// The id of the player who opened a cell, or 0.
    pub fn opened_by(&self, cell: Cell) -> u32 {
        self.rest.opened_by.get(cell.index()).copied().unwrap_or(0)
    }

    /// The board, one string a row.
    pub fn rows(&self) -> Vec<String> {
        self.cells
            .chunks(self.size().width() as usize)
            .map(|row| String::from_utf8_lossy(row).into_owned())
            .collect()
    }

    /// The mine count less the flags and known mines. It can be negative.
    pub fn mines_left(&self) -> i64 {
        i64::from(self.settings().mines) - self.marked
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
        view.apply(
            pb::Snapshot {
                rows,
                settings,
                ..Default::default()
            },
            0,
        )
        .unwrap();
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
    fn a_server_s_text_cannot_reach_the_terminal_raw() {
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
        view.apply(
            pb::Delta {
                players: vec![player],
                log: vec![line],
                ..Default::default()
            },
            0,
        )
        .unwrap();
        let (name, line) = (&view.player(1).unwrap().name, &view.log()[0]);
        assert_eq!(
            format!("{}{name}{}{}", view.rows()[0], line.name, line.text),
            "##�[2J���"
        );
    }
}
