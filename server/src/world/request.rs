//! The requests that the world's actor takes, and its replies.

use std::sync::Arc;

use sweepers_api::pb;
use sweepers_game::Identity;
use sweepers_game::world::{Claim, MissingSectors, Sector, SectorId, WorldCell};

use super::cache::BatchNumber;
use super::nearby::Speaker;
use crate::actor::SubscriberId;
use crate::queries::world::Digger;

pub(super) struct WorldRequest {
    pub command: WorldCommand,
    /// The data that was missing when the same command was last tried.
    pub loaded: Option<LoadedData>,
}

impl From<WorldCommand> for WorldRequest {
    fn from(command: WorldCommand) -> Self {
        Self {
            command,
            loaded: None,
        }
    }
}

#[derive(Clone)]
pub(super) enum WorldCommand {
    Join {
        who: Identity,
        /// The player's row, as the database has just returned it.
        stored: Box<Digger>,
    },
    Dig {
        who: Identity,
        moves: Arc<[(Claim, WorldCell)]>,
        request_id: String,
    },
    /// Sends a subscriber the sectors in its window, and from then on their changes.
    SendWindow {
        subscriber: SubscriberId,
        window: pb::Window,
        who: Option<Identity>,
    },
    /// Says who a digger is.
    Identify(Identity),
    /// Lists the diggers who have moved recently.
    ListActive,
    /// Forgets a player who has been erased from the database.
    Erase { full_id: String },
}

pub(super) enum WorldReply {
    Joined {
        you: pb::Digger,
        score: u64,
        /// Where the latest move in the world was made.
        busy_cell: WorldCell,
    },
    Dug(pb::DigResponse),
    Identified(Speaker),
    WindowSent {
        is_bot: bool,
    },
    Active(Arc<[pb::Digger]>),
    Erased,
    /// Nothing was done. The caller must load this data, and send the command again with it.
    Missing(MissingData),
}

/// Records when the actor asked for data, so that it can tell whether the data is out of date by
/// the time that it arrives.
#[derive(Clone, Copy)]
pub(super) struct LoadStamp {
    /// Changes whenever the actor reloads.
    pub generation: u64,
    pub batch: BatchNumber,
}

/// What a command needs that is not in memory. The actor never waits for it, since that would hold
/// up every other player.
pub(super) struct MissingData {
    pub stamp: LoadStamp,
    pub sectors: MissingSectors,
    pub digger: Option<Identity>,
}

/// What was loaded or dealt in answer to a [`MissingData`].
pub(super) struct LoadedData {
    pub stamp: LoadStamp,
    /// A sector is `None` if it has never been dealt.
    pub sectors: Vec<(SectorId, Option<Sector>)>,
    pub digger: Option<(Identity, Digger)>,
}
