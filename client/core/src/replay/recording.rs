//! Makes the frames of a replay, for a solo game that was played somewhere else.

use sweepers_api::pb::{self, MoveKind, Phase};
use sweepers_game::{Cell, Layout, Size, Tile};

const PLAYER: u32 = 1;

pub struct Recording {
    size: Size,
    mines: u32,
    tiles: Vec<Tile>,
    frames: Vec<pb::ReplayFrame>,
    moves: u32,
    /// When the first cell was opened.
    began_ms: Option<u64>,
}

impl Recording {
    pub fn new(size: Size, mines: u32) -> Self {
        let (width, height, tiles) = (
            size.width(),
            size.height(),
            vec![Tile::Hidden; size.area() as usize],
        );
        let mut recording = Self {
            size,
            mines,
            tiles,
            frames: Vec::new(),
            moves: 0,
            began_ms: None,
        };
        let (mode, lives, max_players) = (pb::Mode::Coop.into(), 1, 1);
        let start = pb::Snapshot {
            settings: Some(pb::Settings {
                mode,
                width,
                height,
                mines,
                lives,
                max_players,
                prepared: true,
                ..Default::default()
            }),
            progress: Some(recording.progress(Phase::Ready, 0)),
            rows: vec!["#".repeat(width as usize); height as usize],
            players: vec![recording.player()],
            you: PLAYER,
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
            id: PLAYER,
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

    /// Takes over what `tile` says, and returns what has changed.
    fn show(&mut self, player_id: u32, tile: impl Fn(Cell) -> Tile) -> Vec<pb::CellRun> {
        let size = self.size;
        let changed = size.cells().filter(|&cell| {
            std::mem::replace(&mut self.tiles[cell.index()], tile(cell)) != tile(cell)
        });
        let run = |cell| pb::CellRun {
            x: size.xy(cell).0,
            y: size.xy(cell).1,
            cells: tile(cell).to_char().into(),
            player_id,
        };
        changed.map(run).collect()
    }

    fn add(
        &mut self,
        at_ms: u64,
        cells: Vec<pb::CellRun>,
        progress: pb::Progress,
        moves: Vec<pb::ReplayMove>,
    ) {
        let (version, players, progress) = (
            self.frames.len() as u64,
            vec![self.player()],
            Some(progress),
        );
        let delta = pb::Delta {
            version,
            cells,
            players,
            progress,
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

    /// A button at `cell`, after which the board is as `tile` says.
    pub fn click(&mut self, at_ms: u64, cell: Cell, tile: impl Fn(Cell) -> Tile) {
        let kind = match (self.tiles[cell.index()], tile(cell)) {
            (Tile::Open(_), _) => MoveKind::Chord,
            (_, Tile::Flag) => MoveKind::Flag,
            (_, Tile::Question) => MoveKind::Question,
            (_, Tile::Hidden) => MoveKind::Unflag,
            _ => MoveKind::Open,
        };
        let cells = self.show(PLAYER, tile);
        if cells.is_empty() {
            return;
        }
        self.moves += 1;
        self.began_ms = self.began_ms.or((kind == MoveKind::Open).then_some(at_ms));
        let progress = match self.began_ms {
            Some(began) => self.progress(Phase::Playing, at_ms.saturating_sub(began)),
            None => self.progress(Phase::Ready, 0),
        };
        let (x, y) = self.size.xy(cell);
        self.add(
            at_ms,
            cells,
            progress,
            vec![pb::ReplayMove {
                player_id: PLAYER,
                kind: kind.into(),
                x,
                y,
            }],
        );
    }

    /// Ends the game, and shows its mines. `None` if it never began.
    pub fn finish(
        mut self,
        layout: &Layout,
        elapsed_ms: u64,
        clicks: u32,
    ) -> Option<Vec<pb::ReplayFrame>> {
        self.began_ms
            .filter(|_| layout.mine_count() == self.mines)?;
        let seen = self.tiles.clone();
        let cells = self.show(0, |cell| match (seen[cell.index()], layout.is_mine(cell)) {
            (Tile::Hidden | Tile::Question, true) => Tile::Mine,
            (Tile::Flag, false) => Tile::WrongFlag,
            (tile, _) => tile,
        });
        let is_cleared = self.opened() + self.mines == self.size.area();
        let progress = self.progress(
            if is_cleared {
                Phase::Cleared
            } else {
                Phase::Lost
            },
            elapsed_ms,
        );
        self.add(
            0,
            cells,
            pb::Progress {
                clicks: Some(clicks),
                ..progress
            },
            Vec::new(),
        );
        Some(self.frames)
    }
}
