//! Follows a video's mouse by the rules of the programs that record them, in which a flood stops at a flag.

use ms_toollib::videos::{BaseVideo, Event};
use ms_toollib::{GameBoardState, MinesweeperBoard};
use sweepers_api::pb;
use sweepers_core::replay::recording::Recording;
use sweepers_game::{Cell, Layout, Size, Tile};

/// The whole board is looked over after each button.
const MAX_CELLS_LOOKED_AT: usize = 200_000_000;
/// Releasing the buttons after the last move takes less than this.
const END_TOLERANCE_SECONDS: f64 = 1.0;

/// How `ms_toollib` writes cells. The rest are numbers.
const MINE: i32 = -1;
const HIDDEN: i32 = 10;
const FLAG: i32 = 11;
const EXPLODED: i32 = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Won,
    Lost,
    Unfinished,
}

pub struct Playback {
    pub frames: Vec<pb::ReplayFrame>,
    pub ending: Ending,
    /// False if the player went on clicking after the game had ended.
    pub ends_with_the_video: bool,
}

/// With `question_marks`, a right click turns a flag into a question mark, and the next one clears that.
pub fn play(video: &BaseVideo<Vec<Vec<i32>>>, question_marks: bool) -> Option<Playback> {
    let size = Size::new(video.width.try_into().ok()?, video.height.try_into().ok()?).ok()?;
    let at =
        |rows: &[Vec<i32>], cell: Cell| rows[size.xy(cell).1 as usize][size.xy(cell).0 as usize];
    let layout =
        |rows: &[Vec<i32>]| Layout::new(size, size.cells().filter(|&cell| at(rows, cell) == MINE));
    let buttons = video
        .video_action_state_recorder
        .iter()
        .filter_map(|action| match &action.event {
            Some(Event::Mouse(event)) if event.mouse != "mv" => Some((action.time, event)),
            _ => None,
        });
    if buttons.clone().count() * size.area() as usize > MAX_CELLS_LOOKED_AT {
        return None;
    }
    let (last_button_seconds, _) = buttons.clone().next_back()?;
    let mut game = MinesweeperBoard::<Vec<Vec<i32>>>::new(video.board.clone());
    let mut recording = Recording::new(size, layout(&video.board).mine_count());
    // The library knows no question marks. To it, such a cell is hidden, which is how it behaves.
    let mut is_questioned = vec![false; size.area() as usize];
    let mut ending = Ending::Unfinished;
    let mut ends_with_the_video = true;
    for (seconds, event) in buttons {
        let x = event.x.checked_div(video.cell_pixel_size.into())?;
        let y = event.y.checked_div(video.cell_pixel_size.into())?;
        let clicked = size.cell(x.into(), y.into());
        let before = clicked.map(|cell| at(&game.game_board, cell));
        game.step(&event.mouse, (y.into(), x.into())).ok()?;
        if let Some(cell) = clicked {
            match (before, at(&game.game_board, cell)) {
                (Some(FLAG), HIDDEN) => is_questioned[cell.index()] = question_marks,
                (Some(HIDDEN), FLAG) if is_questioned[cell.index()] => {
                    is_questioned[cell.index()] = false;
                    game.game_board[usize::from(y)][usize::from(x)] = HIDDEN;
                }
                _ => {}
            }
            let tile = |cell: Cell| match at(&game.game_board, cell) {
                number @ 0..=8 => Tile::Open(number as u8),
                FLAG => Tile::Flag,
                EXPLODED => Tile::Exploded,
                _ if is_questioned[cell.index()] => Tile::Question,
                _ => Tile::Hidden,
            };
            recording.click((seconds * 1e3).round() as u64, cell, tile);
        }
        ending = match game.game_board_state {
            GameBoardState::Win => Ending::Won,
            GameBoardState::Loss => Ending::Lost,
            _ => continue,
        };
        ends_with_the_video = last_button_seconds - seconds < END_TOLERANCE_SECONDS;
        break;
    }
    let clicks = (game.left + game.right + game.double).try_into().ok()?;
    let elapsed_ms = (video.get_rtime().ok()? * 1e3).round() as u64;
    let frames = recording.finish(&layout(&game.board), elapsed_ms, clicks)?;
    Some(Playback {
        frames,
        ending,
        ends_with_the_video,
    })
}
