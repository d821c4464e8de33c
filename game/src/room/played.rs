//! The moves behind a step, for replays.

use super::{Action, Fact, Step};
use crate::modes::Stroke;
use crate::{Audience, PlayerId, Size};

/// A move that changed the board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Played {
    /// Who made it.
    pub player: PlayerId,
    /// Who may know of it.
    pub audience: Audience,
    /// An open, a chord, a bomb or a mark.
    pub action: Action,
}

impl Step {
    /// Its moves, on a board of this `size`. A step in database format 3 tells only of marks.
    pub fn moves(&self, size: Size) -> impl Iterator<Item = Played> {
        self.facts.iter().filter_map(move |fact| match *fact {
            Fact::Struck(player, audience, cell, stroke) => {
                let (x, y) = size.xy(cell);
                let action = match stroke {
                    Stroke::Open => Action::Open { x, y },
                    Stroke::Chord => Action::Chord { x, y },
                    Stroke::Bomb => Action::Bomb { x, y },
                };
                Some(Played { player, audience, action })
            }
            Fact::Marked { by, to, cell, mark } => {
                let (x, y) = size.xy(cell);
                Some(Played { player: by, audience: to, action: Action::Mark { x, y, mark } })
            }
            _ => None,
        })
    }
}
