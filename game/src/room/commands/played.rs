//! Turns a stored step back into the actions that players took, so that a replay can show them.

use super::Action;
use crate::modes::MoveKind;
use crate::room::{Event, Step};
use crate::{Audience, PlayerId, Size};

/// A move that changed the board.
#[derive(Clone, Debug)]
pub struct PlayedMove {
    /// Who made it.
    pub player: PlayerId,
    /// Who may know of it.
    pub audience: Audience,
    /// An open, a chord, a bomb or a mark.
    pub action: Action,
}

impl Step {
    /// The moves in this step, on a board of this `size`. Steps stored in database format 3 hold
    /// only the marks.
    pub fn moves(&self, size: Size) -> impl Iterator<Item = PlayedMove> {
        self.events.iter().filter_map(move |event| match *event {
            Event::MovePlayed(player, audience, cell, kind) => {
                let (x, y) = size.xy(cell);
                let action = match kind {
                    MoveKind::Open => Action::Open { x, y },
                    MoveKind::Chord => Action::Chord { x, y },
                    MoveKind::Bomb => Action::Bomb { x, y },
                };
                Some(PlayedMove {
                    player,
                    audience,
                    action,
                })
            }
            Event::Marked { by, to, cell, mark } => {
                let (x, y) = size.xy(cell);
                Some(PlayedMove {
                    player: by,
                    audience: to,
                    action: Action::Mark { x, y, mark },
                })
            }
            _ => None,
        })
    }
}
