//! Values that are derived from the database's secret. Chief among them are players' keys, which
//! stand in for identities so that no identity is ever shown.

use sha2::{Digest, Sha256};
use sweepers_api::pb;
use sweepers_game::world::WorldSecret;
use sweepers_game::{Day, Identity, Member};

/// The most players that a team's score or a replay's summary lists.
pub(super) const MAX_NAMED_MEMBERS: usize = 16;

/// A hash of the database's secret. Each method hashes it together with its own input.
#[derive(Clone, Copy)]
pub(crate) struct Keys([u8; 32]);

impl Keys {
    pub fn new(secret: &[u8]) -> Self {
        Self(Sha256::digest(secret).into())
    }

    /// The secret with which the nodes of a cluster authenticate to one another.
    pub fn node_secret(&self) -> String {
        hex::encode(
            Sha256::new_with_prefix(self.0)
                .chain_update("link")
                .finalize(),
        )
    }

    /// The secret from which the world's mines are generated.
    pub fn world_secret(&self) -> WorldSecret {
        WorldSecret(
            Sha256::new_with_prefix(self.0)
                .chain_update("world")
                .finalize()
                .into(),
        )
    }

    /// The name of a player's room for a daily board, which nobody else can guess.
    pub fn daily_room(&self, who: Identity, day: Day) -> String {
        let digest = Sha256::new_with_prefix(self.0)
            .chain_update(day.table())
            .chain_update(who.0)
            .finalize();
        format!("daily-{}", hex::encode(&digest[..16]))
    }

    /// The key of one player, or of a team.
    pub fn of(&self, identities: impl IntoIterator<Item = Identity>) -> String {
        let mut digest = Sha256::new_with_prefix(self.0);
        for identity in identities {
            digest.update(identity.0);
        }
        hex::encode(&digest.finalize()[..16])
    }

    /// The key of one player, which the API calls their full id.
    pub fn full_id(&self, identity: Identity) -> String {
        self.of([identity])
    }

    /// The short form of the key, which is shown beside a name. Two players can have the same tag.
    pub fn tag(&self, identity: Identity) -> String {
        pb::tag_of(&self.full_id(identity)).to_owned()
    }

    /// A player as scores and replays list them. An erased player has no key or tag.
    pub fn member(&self, member: &Member, player_id: u32) -> pb::Member {
        let full_id = if member.is_erased() {
            String::new()
        } else {
            self.full_id(member.identity)
        };
        pb::Member {
            name: member.name.to_string(),
            tag: pb::tag_of(&full_id).to_owned(),
            player_id,
            full_id,
        }
    }
}
