//! The moves behind a step, for replays.

use super::{Action, Event, Step};
use crate::modes::MoveKind;
use crate::{Audience, PlayerId, Size};

/// A move that changed the board.
#[derive(Clone, Debug)]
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
            Event::Struck(player, audience, cell, stroke) => {
                let (x, y) = size.xy(cell);
                let action = match stroke {
                    MoveKind::Open => Action::Open { x, y },
                    MoveKind::Chord => Action::Chord { x, y },
                    MoveKind::Bomb => Action::Bomb { x, y },
                };
                Some(Played {
                    player,
                    audience,
                    action,
                })
            }
            Event::Marked { by, to, cell, mark } => {
                let (x, y) = size.xy(cell);
                Some(Played {
                    player: by,
                    audience: to,
                    action: Action::Mark { x, y, mark },
                })
            }
            _ => None,
        })
    }
}
