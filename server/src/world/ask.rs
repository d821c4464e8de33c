//! What is asked of the world's actor, and what it answers.

use std::sync::Arc;

use sweepers_api::pb;
use sweepers_game::Identity;
use sweepers_game::world::{Claim, Lack, Sector, SectorId, Spot};

use super::cache::Tick;
use crate::queries::world::Digger;

#[derive(Clone)]
pub(super) enum Wish {
    /// The digger is as the store has just given them.
    Join(Identity, Box<Digger>),
    Dig {
        who: Identity,
        moves: Arc<[(Claim, Spot)]>,
        request_id: String,
    },
    /// Sends a window's sectors to a tap, and from then on their changes.
    Show {
        tap: u64,
        window: pb::Window,
        who: Option<Identity>,
    },
    Active,
    /// Drops a player whom the store has erased.
    Erase {
        full_id: String,
    },
}

pub(super) enum Answer {
    Joined {
        you: pb::Digger,
        score: u64,
        busy_spot: Spot,
    },
    Dug(pb::DigResponse),
    Shown {
        is_bot: bool,
    },
    Active(Arc<[pb::Digger]>),
    Erased,
    /// Nothing was done. Ask again, with these.
    Missing(Needs),
}

/// Which load of the actor has asked for something, and when.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub load: u64,
    pub tick: Tick,
}

/// What the actor needs from the store and the generator, which it never waits for itself.
pub(super) struct Needs {
    pub ticket: Ticket,
    pub sectors: Lack,
    pub digger: Option<Identity>,
}

pub(super) struct Delivery {
    pub ticket: Ticket,
    /// `None` for one that is untouched.
    pub sectors: Vec<(SectorId, Option<Sector>)>,
    pub digger: Option<(Identity, Digger)>,
}
