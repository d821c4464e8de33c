//! Builds the frames of a replay from the clicks of a solo game that was played in another program.
//! Videos are converted with it.

use sweepers_api::pb::{self, MoveKind, Phase};
use sweepers_game::{Cell, Layout, Size, Tile};

const PLAYER_ID: u32 = 1;
/// The player id of changes that no player made, such as showing the mines at the end.
const NO_PLAYER: u32 = 0;

/// A replay under construction. Call [`Recording::click`] for each click, then
/// [`Recording::finish`].
pub struct Recording {
    size: Size,
    mines: u32,
    tiles: Vec<Tile>,
    frames: Vec<pb::ReplayFrame>,
    moves: u32,
    /// When the first cell was opened.
    first_open_ms: Option<u64>,
}

impl Recording {
    pub fn new(size: Size, mines: u32) -> Self {
        let width = size.width();
        let height = size.height();
        let tiles = vec![Tile::Hidden; size.area() as usize];
        let mut recording = Self {
            size,
            mines,
            tiles,
            frames: Vec::new(),
            moves: 0,
            first_open_ms: None,
        };
        // A solo game is a co-op room with one seat.
        let start = pb::Snapshot {
            settings: Some(pb::Settings {
                mode: pb::Mode::Coop.into(),
                width,
                height,
                mines,
                lives: 1,
                max_players: 1,
                prepared: true,
                ..Default::default()
            }),
            progress: Some(recording.progress(Phase::Ready, 0)),
            rows: vec!["#".repeat(width as usize); height as usize],
            players: vec![recording.player()],
            you: PLAYER_ID,
            ..Default::default()
        };
        recording.frames.push(pb::ReplayFrame {
            at_ms: 0,
            event: Some(start.into()),
            moves: Vec::new(),
        });
        recording
    }

    fn opened(&self) -> u32 {
        self.tiles.iter().filter(|tile| tile.is_open()).count() as u32
    }

    fn player(&self) -> pb::Player {
        pb::Player {
            id: PLAYER_ID,
            name: "The player".to_owned(),
            opened: self.opened(),
            ..Default::default()
        }
    }

    fn progress(&self, phase: Phase, elapsed_ms: u64) -> pb::Progress {
        pb::Progress {
            stage: 1,
            phase: phase.into(),
            safe_left: (self.size.area() - self.mines).saturating_sub(self.opened()),
            lives: u32::from(phase != Phase::Lost),
            elapsed_ms,
            moves: self.moves,
            unranked: pb::Unranked::Prepared.into(),
            ..Default::default()
        }
    }

    /// Sets every cell to what `tile` returns for it, and returns the cells that changed.
    fn update_tiles(&mut self, player_id: u32, tile: impl Fn(Cell) -> Tile) -> Vec<pb::CellRun> {
        let mut changes = Vec::new();
        for cell in self.size.cells() {
            let new_tile = tile(cell);
            if self.tiles[cell.index()] != new_tile {
                self.tiles[cell.index()] = new_tile;
                let (x, y) = self.size.xy(cell);
                changes.push(pb::CellRun {
                    x,
                    y,
                    cells: new_tile.to_char().into(),
                    player_id,
                });
            }
        }
        changes
    }

    /// Appends a frame. Its time is never earlier than that of the frame before.
    fn push_delta(
        &mut self,
        at_ms: u64,
        cells: Vec<pb::CellRun>,
        progress: pb::Progress,
        moves: Vec<pb::ReplayMove>,
    ) {
        let delta = pb::Delta {
            version: self.frames.len() as u64,
            cells,
            players: vec![self.player()],
            progress: Some(progress),
            ..Default::default()
        };
        let at_ms = self
            .frames
            .last()
            .map_or(at_ms, |last| last.at_ms.max(at_ms));
        self.frames.push(pb::ReplayFrame {
            at_ms,
            event: Some(delta.into()),
            moves,
        });
    }

    /// Records a click on `cell`. `tile` gives the board after the click, from which the kind of
    /// move is inferred. A click that changes nothing is left out.
    pub fn click(&mut self, at_ms: u64, cell: Cell, tile: impl Fn(Cell) -> Tile) {
        let kind = match (self.tiles[cell.index()], tile(cell)) {
            (Tile::Open(_), _) => MoveKind::Chord,
            (_, Tile::Flag) => MoveKind::Flag,
            (_, Tile::Question) => MoveKind::Question,
            (_, Tile::Hidden) => MoveKind::Unflag,
            _ => MoveKind::Open,
        };
        let cells = self.update_tiles(PLAYER_ID, tile);
        if cells.is_empty() {
            return;
        }
        self.moves += 1;
        if kind == MoveKind::Open {
            self.first_open_ms.get_or_insert(at_ms);
        }
        let progress = match self.first_open_ms {
            Some(start_ms) => self.progress(Phase::Playing, at_ms.saturating_sub(start_ms)),
            None => self.progress(Phase::Ready, 0),
        };
        let (x, y) = self.size.xy(cell);
        let played = pb::ReplayMove {
            player_id: PLAYER_ID,
            kind: kind.into(),
            x,
            y,
        };
        self.push_delta(at_ms, cells, progress, vec![played]);
    }

    /// Ends the game, shows its mines, and returns all the frames. Returns `None` if no cell was
    /// ever opened, or if `layout` has the wrong number of mines.
    pub fn finish(
        mut self,
        layout: &Layout,
        elapsed_ms: u64,
        clicks: u32,
    ) -> Option<Vec<pb::ReplayFrame>> {
        if self.first_open_ms.is_none() || layout.mine_count() != self.mines {
            return None;
        }
        let seen = self.tiles.clone();
        let cells = self.update_tiles(NO_PLAYER, |cell| {
            match (seen[cell.index()], layout.is_mine(cell)) {
                (Tile::Hidden | Tile::Question, true) => Tile::Mine,
                (Tile::Flag, false) => Tile::WrongFlag,
                (tile, _) => tile,
            }
        });
        let is_cleared = self.opened() + self.mines == self.size.area();
        let phase = if is_cleared {
            Phase::Cleared
        } else {
            Phase::Lost
        };
        let progress = pb::Progress {
            clicks: Some(clicks),
            ..self.progress(phase, elapsed_ms)
        };
        // A time of zero puts this frame at the time of the last click.
        self.push_delta(0, cells, progress, Vec::new());
        Some(self.frames)
    }
}
