//! Videos that Arbiter, Viennasweeper and Metasweeper have recorded, as replays.

use std::panic;

use ms_toollib::videos::{BaseVideo, Event, NewSomeVideo2};
use ms_toollib::{AvfVideo, EvfVideo, GameBoardState, MinesweeperBoard, RmvVideo};
use sweepers_api::pb;
use sweepers_game::{Cell, Layout, Size, Tile};
use sweepers_play::recording::Recording;

type Video = BaseVideo<Vec<Vec<i32>>>;

/// A long expert game takes a twentieth of this.
const MAX_BYTES: usize = 4 << 20;
/// The whole board is looked over after each button.
const MAX_CELLS_LOOKED_AT: usize = 200_000_000;

/// How `ms_toollib` writes cells. The rest are numbers, or covered.
const MINE: i32 = -1;
const FLAG: i32 = 11;
const EXPLODED: i32 = 15;

const READERS: [fn(Vec<u8>) -> Option<Video>; 3] = [
    |bytes| Some(RmvVideo::new(bytes, "")).and_then(|mut it| it.parse().ok().map(|()| it.data)),
    |bytes| Some(EvfVideo::new(bytes, "")).and_then(|mut it| it.parse().ok().map(|()| it.data)),
    |bytes| Some(AvfVideo::new(bytes, "")).and_then(|mut it| it.parse().ok().map(|()| it.data)),
];

/// `None` if it is none of these formats, or is damaged.
pub fn read(bytes: &[u8]) -> Option<Vec<pb::ReplayFrame>> {
    if bytes.len() > MAX_BYTES {
        return None;
    }
    // The library answers most damage with a panic, which is no news for the player.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let replay = READERS.iter().find_map(|read| panic::catch_unwind(|| play(&read(bytes.to_vec())?)).ok()?);
    panic::set_hook(usual_hook);
    replay
}

/// Follows the mouse by the rules of those programs, in which a flood stops at a flag.
fn play(video: &Video) -> Option<Vec<pb::ReplayFrame>> {
    let size = Size::new(video.width.try_into().ok()?, video.height.try_into().ok()?).ok()?;
    let at = |rows: &[Vec<i32>], cell: Cell| rows[size.xy(cell).1 as usize][size.xy(cell).0 as usize];
    let layout = |rows: &[Vec<i32>]| Layout::new(size, size.cells().filter(|&cell| at(rows, cell) == MINE));
    let buttons = video.video_action_state_recorder.iter().filter_map(|action| match &action.event {
        Some(Event::Mouse(event)) if event.mouse != "mv" => Some((action.time, event)),
        _ => None,
    });
    if buttons.clone().count() * size.area() as usize > MAX_CELLS_LOOKED_AT {
        return None;
    }
    let mut game = MinesweeperBoard::<Vec<Vec<i32>>>::new(video.board.clone());
    let mut recording = Recording::new(size, layout(&video.board).mine_count());
    for (seconds, event) in buttons {
        let [x, y] = [event.x, event.y].map(|pixels| pixels.checked_div(video.cell_pixel_size.into()));
        game.step(&event.mouse, (y?.into(), x?.into())).ok()?;
        let tile = |cell| match at(&game.game_board, cell) {
            number @ 0..=8 => Tile::Open(number as u8),
            FLAG => Tile::Flag,
            EXPLODED => Tile::Exploded,
            _ => Tile::Hidden,
        };
        if let Some(cell) = size.cell(x?.into(), y?.into()) {
            recording.click((seconds * 1e3).round() as u64, cell, tile);
        }
        if matches!(game.game_board_state, GameBoardState::Win | GameBoardState::Loss) {
            break;
        }
    }
    let clicks = (game.left + game.right + game.double).try_into().ok()?;
    recording.finish(&layout(&game.board), (video.get_rtime().ok()? * 1e3).round() as u64, clicks)
}
