//! What the server's secret makes of identities, so that none of them is ever shown.

use sha2::{Digest, Sha256};
use sweepers_api::pb;
use sweepers_game::world::Secret;
use sweepers_game::{Day, Identity, Member};

/// How many of a team, or of a stage's players, are named.
pub(super) const MEMBERS_NAMED: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Keys([u8; 32]);

impl Keys {
    pub fn new(secret: &[u8]) -> Self {
        Self(Sha256::digest(secret).into())
    }

    /// What the nodes that share this database show one another.
    pub fn node_secret(&self) -> String {
        hex::encode(
            Sha256::new_with_prefix(self.0)
                .chain_update("link")
                .finalize(),
        )
    }

    /// What the world's mines follow from.
    pub fn world_secret(&self) -> Secret {
        Secret(
            Sha256::new_with_prefix(self.0)
                .chain_update("world")
                .finalize()
                .into(),
        )
    }

    /// The name of somebody's room for a day, which nobody else can guess.
    pub fn daily_room(&self, who: Identity, day: Day) -> String {
        let digest = Sha256::new_with_prefix(self.0)
            .chain_update(day.table())
            .chain_update(who.0)
            .finalize();
        format!("daily-{}", hex::encode(&digest[..16]))
    }

    /// The key of one player, or of a team.
    pub fn of(&self, identities: impl IntoIterator<Item = Identity>) -> String {
        let digest = identities
            .into_iter()
            .fold(Sha256::new_with_prefix(self.0), |it, who| {
                it.chain_update(who.0)
            });
        hex::encode(&digest.finalize()[..16])
    }

    /// The key of one player, which the API calls their full id.
    pub fn full_id(&self, identity: Identity) -> String {
        self.of([identity])
    }

    pub fn tag(&self, identity: Identity) -> String {
        pb::tag_of(&self.full_id(identity)).to_owned()
    }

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
