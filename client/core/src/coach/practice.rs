//! The board of a review, to be played from one of its moves on.

use anyhow::{Context, Result};
use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{Options, Source, Tile};

use super::GameReview;
use crate::context::ClientContext;
use crate::records::archive::{Archive, OpenArchive};
use crate::room::entry::{Role, RoomEntry};
use crate::room::modes;
use crate::room::plan::RoomPlan;
use crate::room::request;

const STAND_IN: &str = "the review";

/// The server of a practice game. It must be closed.
pub struct Practice(OpenArchive);

impl Practice {
    /// Where playing a board again begins: after its first move, which could otherwise hit a mine.
    pub fn start_of(game: &GameReview) -> usize {
        let is_covered = !game.moments[0].tiles.iter().any(|tile| tile.is_open());
        usize::from(is_covered).min(game.moments.len() - 1)
    }

    /// Sets the board up as it was just before the move at `place`.
    pub async fn open(
        context: &ClientContext,
        game: &GameReview,
        place: usize,
    ) -> Result<(Self, RoomEntry)> {
        let layout = game
            .solution
            .clone()
            .context("that game never showed its mines")?;
        let (
            size,
            pb::Settings {
                no_flood, no_chord, ..
            },
        ) = (layout.size(), game.end.settings());
        let (width, height, mines) = (size.width(), size.height(), layout.mine_count());
        let options = Options {
            width,
            height,
            mines,
            no_flood,
            no_chord,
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
            let mut entry = context.sit(&room, Role::Private).await?;
            // From a seat of their own, or these moves would be reviewed and counted as the player's.
            let mut stand_in = entry.client.with_token(None);
            stand_in.join(STAND_IN, true).await?;
            for batch in moves_up_to(game, place).chunks(pb::MAX_BATCH) {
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

/// Opens and flags that lead to a moment, without those that a flood makes needless.
fn moves_up_to(game: &GameReview, place: usize) -> Vec<pb::Move> {
    let (size, tiles, floods) = (
        game.end.size(),
        &game.moments[place].tiles,
        !game.end.settings().no_flood,
    );
    let moves = size.cells().filter_map(|cell| {
        let tile = tiles[cell.index()];
        let is_flooded = size.neighbors(cell).any(|near| {
            tiles[near.index()] == Tile::Open(0) && (near < cell || tile != Tile::Open(0))
        });
        let kind = match tile {
            Tile::Open(_) if !(floods && is_flooded) => MoveKind::Open,
            Tile::Flag | Tile::Exploded => MoveKind::Flag,
            _ => return None,
        };
        Some(pb::Move::new(kind, size.xy(cell).0, size.xy(cell).1))
    });
    moves.collect()
}
