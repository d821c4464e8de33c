//! Short forms of the calls that tests make in the world, the endless board that everybody shares.

use sweepers_api::{Client, Lookout, Terrain, pb};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, SectorId, WorldCell};
use tonic::Status;

use super::player::PlayerExt;
use super::waiting::with_timeout;

/// The sector in which a new world starts.
pub const ORIGIN: SectorId = SectorId { x: 0, y: 0 };

/// Test helpers on [`Client`] for a digger, which is a player in the world.
pub trait DiggerExt: PlayerExt {
    async fn join_world(&self, name: &str) -> pb::JoinWorldResponse {
        let request = pb::JoinWorldRequest {
            name: name.to_owned(),
            bot: false,
        };
        self.client().call(request).await.unwrap()
    }

    /// Joins the world as a new player, and returns that player.
    async fn add_digger(&self, name: &str) -> Client {
        let joined = self.without_token().join_world(name).await;
        self.client().with_token(Some(joined.token))
    }

    /// Watches the world until the sector `id` has arrived, and returns all that was seen.
    async fn terrain(&self, id: SectorId) -> Terrain {
        let mut lookout = Lookout::new(self.client().clone(), id.centre(), id.centre());
        while !lookout.covers(id.centre(), id.centre()) {
            with_timeout(lookout.next()).await.unwrap();
        }
        lookout.terrain().clone()
    }

    /// A sector's cells, one character for each. A cell that the server has not sent is `~`.
    async fn sector_text(&self, id: SectorId) -> String {
        let terrain = self.terrain(id).await;
        id.cells()
            .map(|cell| terrain.tile(cell).map_or('~', Tile::to_char))
            .collect()
    }

    /// Sends as many of `moves` as fit in one batch.
    async fn dig(&self, moves: &[(Claim, WorldCell)]) -> Result<pb::DigResponse, Status> {
        let batch = moves.iter().copied().take(pb::MAX_BATCH);
        let request = pb::DigRequest {
            moves: batch.map(Into::into).collect(),
            request_id: String::new(),
        };
        self.client().call(request).await
    }

    /// Plays one batch of the moves in a sector that need no guess. Returns `None` if there are
    /// none.
    async fn dig_certain_moves(&self, id: SectorId) -> Option<pb::DigResponse> {
        let moves = self.terrain(id).await.certain_moves(id);
        if moves.is_empty() {
            return None;
        }
        Some(self.dig(&moves).await.unwrap())
    }

    /// Clears a sector, and checks that this needed no guess and cost no penalty.
    async fn clear_sector(&self, id: SectorId) {
        while let Some(reply) = self.dig_certain_moves(id).await {
            assert_eq!(reply.frozen_ms, 0);
        }
        assert_eq!(self.terrain(id).await.hidden_in(id), Some(0));
    }

    /// The map of the 128 by 128 sectors around the origin.
    async fn world_map(&self) -> pb::GetWorldMapResponse {
        let window = Some(pb::Window {
            x: -64,
            y: -64,
            width: 128,
            height: 128,
        });
        let request = pb::GetWorldMapRequest { window };
        self.client().call(request).await.unwrap()
    }

    /// The world's all-time high score table.
    async fn world_scores(&self) -> Vec<pb::HighScore> {
        self.scores(pb::WORLD_TABLE, pb::Period::AllTime).await
    }
}

impl DiggerExt for Client {}

/// Each cleared sector on a map, with the name of the digger who is credited for it.
pub fn cleared_sectors(map: &pb::GetWorldMapResponse) -> Vec<(SectorId, &str)> {
    map.sectors
        .iter()
        .filter(|sector| sector.safe_left == 0)
        .map(|sector| (sector.id(), map.names[&sector.credited_id].as_str()))
        .collect()
}
