//! Practice games, in which the board of a reviewed game is played again from one of its moves.

use anyhow::{Context, Result};
use sweepers_api::pb;
use sweepers_game::{HeadStart, Options, Tile};

use super::GameReview;
use crate::context::ClientContext;
use crate::records::archive::{Archive, OpenArchive};
use crate::room::entry::{Role, RoomEntry};

/// Keeps the server of a practice game running. Call [`Practice::close`] when the game is over.
pub struct Practice(OpenArchive);

impl Practice {
    /// The index of the move from which to play a whole board again. If the board started fully
    /// covered, the first move is made for the player, because a different one could hit a mine.
    pub fn start_of(game: &GameReview) -> usize {
        let is_covered = !game.tiles_before(0).iter().any(|tile| tile.is_open());
        usize::from(is_covered).min(game.moves().len() - 1)
    }

    /// Starts a solo game on the board as it was just before the move at `index`. If a wrong flag
    /// led to that move, the game starts where the flag was set, and without it.
    pub async fn open(
        context: &ClientContext,
        game: &GameReview,
        index: usize,
    ) -> Result<(Self, RoomEntry)> {
        let solution = game.solution.as_ref();
        let solution = solution.context("that game never showed its mines")?;
        let wrong_flag = game.moves()[index].wrong_flag.as_ref();
        let tiles = game.tiles_before(wrong_flag.map_or(index, |flag| flag.next_move as usize));
        let layout = HeadStart::write(solution, |cell| match wrong_flag {
            Some(flag) if game.size.xy(cell) == (flag.x, flag.y) => Tile::Hidden,
            _ => tiles[cell.index()],
        });
        let options = Options {
            no_flood: game.rules().no_flood,
            no_chord: game.rules().no_chord,
            ..Options::solo()
        };
        let request = pb::CreateRoomRequest {
            settings: Some(options.into()),
            layout,
            ..Default::default()
        };

        let archive = Archive::of_private_games(context).open(context).await?;
        let set_up = async {
            let room = context.create_from(&archive.server_ref, request).await?;
            let mut entry = context.take_seat(&room, Role::Private).await?;
            entry.notice = Some("Practice, on the board of the review.".to_owned());
            Ok(entry)
        };
        match set_up.await {
            Ok(entry) => Ok((Self(archive), entry)),
            Err(error) => {
                archive.close().await;
                Err(error)
            }
        }
    }

    pub async fn close(self) {
        self.0.close().await;
    }
}
