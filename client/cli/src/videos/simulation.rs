//! Simulates a video's mouse events, and records the result as a replay.
//!
//! It uses the rules in `ms_toollib` and not ours, because in the programs that record videos a
//! flood stops at a flag.

use ms_toollib::videos::{BaseVideo, Event};
use ms_toollib::{GameBoardState, MinesweeperBoard};
use sweepers_api::pb;
use sweepers_core::replay::recording::Recording;
use sweepers_game::{Cell, Layout, Size, Tile};

/// Bounds the work for one video. Every cell is scanned after each press or release of a button.
const MAX_CELL_SCANS: usize = 200_000_000;
/// A video may go on for this long after its game has ended, while the player releases the buttons.
const END_TOLERANCE_SECONDS: f64 = 1.0;

/// The values of cells in `ms_toollib`. An open cell has its number, from 0 to 8.
const MINE: i32 = -1;
const HIDDEN: i32 = 10;
const FLAG: i32 = 11;
const EXPLODED: i32 = 15;

/// Its name for a mouse event that involves no button.
const MOUSE_MOVE: &str = "mv";

#[derive(Clone, Copy, PartialEq)]
pub enum VideoOutcome {
    Won,
    Lost,
    Unfinished,
}

pub struct Simulation {
    pub frames: Vec<pb::ReplayFrame>,
    pub outcome: VideoOutcome,
    /// False if the player went on clicking after the game had ended.
    pub ends_with_the_video: bool,
}

/// Returns `None` if the video is damaged or too large. With `question_marks`, a right click turns
/// a flag into a question mark, and the next one clears that.
pub fn simulate(video: &BaseVideo<Vec<Vec<i32>>>, question_marks: bool) -> Option<Simulation> {
    let size = Size::new(video.width.try_into().ok()?, video.height.try_into().ok()?).ok()?;
    let buttons = video
        .video_action_state_recorder
        .iter()
        .filter_map(|action| match &action.event {
            Some(Event::Mouse(event)) if event.mouse != MOUSE_MOVE => Some((action.time, event)),
            _ => None,
        });
    if buttons.clone().count() * size.area() as usize > MAX_CELL_SCANS {
        return None;
    }
    let (last_button_seconds, _) = buttons.clone().next_back()?;
    let mut game = MinesweeperBoard::<Vec<Vec<i32>>>::new(video.board.clone());
    let mut recording = Recording::new(size, layout_of(size, &video.board).mine_count());
    // The library has no question marks, so they are tracked here. To the library such a cell is
    // hidden, which is also how it behaves.
    let mut is_questioned = vec![false; size.area() as usize];
    let mut outcome = VideoOutcome::Unfinished;
    let mut ends_with_the_video = true;
    for (seconds, event) in buttons {
        let x = event.x.checked_div(video.cell_pixel_size.into())?;
        let y = event.y.checked_div(video.cell_pixel_size.into())?;
        let clicked = size.cell(x.into(), y.into());
        let before = clicked.map(|cell| value_at(size, &game.game_board, cell));
        game.step(&event.mouse, (y.into(), x.into())).ok()?;
        if let Some(cell) = clicked {
            match (before, value_at(size, &game.game_board, cell)) {
                // A flag was removed, which leaves a question mark if they are on.
                (Some(FLAG), HIDDEN) => is_questioned[cell.index()] = question_marks,
                // The library has put a flag on a question mark, where the click only clears that.
                (Some(HIDDEN), FLAG) if is_questioned[cell.index()] => {
                    is_questioned[cell.index()] = false;
                    game.game_board[usize::from(y)][usize::from(x)] = HIDDEN;
                }
                _ => {}
            }
            let tile = |cell: Cell| match value_at(size, &game.game_board, cell) {
                number @ 0..=8 => Tile::Open(number as u8),
                FLAG => Tile::Flag,
                EXPLODED => Tile::Exploded,
                _ if is_questioned[cell.index()] => Tile::Question,
                _ => Tile::Hidden,
            };
            recording.click(to_milliseconds(seconds), cell, tile);
        }
        outcome = match game.game_board_state {
            GameBoardState::Win => VideoOutcome::Won,
            GameBoardState::Loss => VideoOutcome::Lost,
            _ => continue,
        };
        ends_with_the_video = last_button_seconds - seconds < END_TOLERANCE_SECONDS;
        break;
    }
    let clicks = (game.left + game.right + game.double).try_into().ok()?;
    let elapsed_ms = to_milliseconds(video.get_rtime().ok()?);
    let frames = recording.finish(&layout_of(size, &game.board), elapsed_ms, clicks)?;
    Some(Simulation {
        frames,
        outcome,
        ends_with_the_video,
    })
}

/// Looks a cell up in one of the library's boards, which are lists of rows.
fn value_at(size: Size, rows: &[Vec<i32>], cell: Cell) -> i32 {
    let (x, y) = size.xy(cell);
    rows[y as usize][x as usize]
}

fn layout_of(size: Size, rows: &[Vec<i32>]) -> Layout {
    Layout::new(
        size,
        size.cells()
            .filter(|&cell| value_at(size, rows, cell) == MINE),
    )
}

fn to_milliseconds(seconds: f64) -> u64 {
    (seconds * 1e3).round() as u64
}
