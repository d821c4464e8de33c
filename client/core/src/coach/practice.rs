//! Practice games, in which the board of a reviewed game is played again from one of its moves.

use anyhow::{Context, Result};
use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{Cell, Options, Source, Tile};

use super::GameReview;
use crate::context::ClientContext;
use crate::records::archive::{Archive, OpenArchive};
use crate::room::entry::{Role, RoomEntry};
use crate::room::modes;
use crate::room::plan::RoomPlan;
use crate::room::request;

/// The name of the temporary player who makes the moves that come before the practice starts.
const STAND_IN_NAME: &str = "the review";

/// Keeps the server of a practice game running. Call [`Practice::close`] when the game is over.
pub struct Practice(OpenArchive);

impl Practice {
    /// The index of the move from which to play a whole board again. If the board started fully
    /// covered, the first move is made for the player, because a different one could hit a mine.
    pub fn start_of(game: &GameReview) -> usize {
        let is_covered = !game.moments[0].tiles.iter().any(|tile| tile.is_open());
        usize::from(is_covered).min(game.moments.len() - 1)
    }

    /// Creates a room with the board as it was just before the move at `index`, and seats the
    /// player.
    pub async fn open(
        context: &ClientContext,
        game: &GameReview,
        index: usize,
    ) -> Result<(Self, RoomEntry)> {
        let layout = game
            .solution
            .clone()
            .context("that game never showed its mines")?;
        let pb::Settings {
            no_flood, no_chord, ..
        } = game.end.settings();
        let options = Options {
            width: layout.size().width(),
            height: layout.size().height(),
            mines: layout.mine_count(),
            no_flood,
            no_chord,
            // The second seat is for the stand-in.
            max_players: 2,
            ..modes::solo()
        };
        let plan = RoomPlan {
            options,
            source: Source::Layout(layout),
            invited: Vec::new(),
        };
        let archive = Archive::of_private_games(context).open(context).await?;
        let set_up = async {
            let room = context.create(&archive.server_ref, "", &plan).await?;
            let mut entry = context.take_seat(&room, Role::Private).await?;
            // A stand-in makes the earlier moves, so that they are not reviewed or counted as the
            // player's.
            let mut stand_in = entry.client.with_token(None);
            stand_in.join(STAND_IN_NAME, true).await?;
            for batch in moves_up_to(game, index).chunks(pb::MAX_BATCH) {
                request::play(&stand_in, 0, batch.to_vec()).await?;
            }
            stand_in.call(pb::LeaveRequest::default()).await?;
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

/// The opens and flags that recreate the board just before the move at `index`. Cells that a flood
/// will open anyway are left out.
fn moves_up_to(game: &GameReview, index: usize) -> Vec<pb::Move> {
    let size = game.end.size();
    let tiles = &game.moments[index].tiles;
    let floods = !game.end.settings().no_flood;
    let is_zero = |cell: Cell| tiles[cell.index()] == Tile::Open(0);
    let mut moves = Vec::new();
    for cell in size.cells() {
        // A number is opened by any zero next to it. A zero relies only on an earlier zero, so that
        // the first zero of each area is still opened by a move.
        let is_flooded = floods
            && size
                .neighbors(cell)
                .any(|near| is_zero(near) && (near < cell || !is_zero(cell)));
        let kind = match tiles[cell.index()] {
            Tile::Open(_) if !is_flooded => MoveKind::Open,
            Tile::Flag | Tile::Exploded => MoveKind::Flag,
            _ => continue,
        };
        let (x, y) = size.xy(cell);
        moves.push(pb::Move::new(kind, x, y));
    }
    moves
}
