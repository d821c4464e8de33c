//! What the coach says on the board of a game: a hint, or why a mine was hit.

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{View, pb, printable};
use sweepers_game::{Cell, Size, Tile};

use super::ProofWalk;

/// A sentence for the player, and the cells to highlight with it.
#[derive(Clone, Debug)]
pub struct Remark {
    /// The cell that it points at, if any.
    pub cell: Option<Cell>,
    pub proof: Option<ProofWalk>,
    text: String,
    is_hint: bool,
}

impl Remark {
    pub fn of_hint(size: Size, hint: pb::Hint) -> Self {
        Self {
            cell: size.cell(hint.x, hint.y),
            text: printable(&hint.text),
            proof: hint.proof.map(ProofWalk::new),
            is_hint: true,
        }
    }

    /// The verdict on a move that hit a mine. It points at the flag that was wrong, or else at the
    /// cell that would have been better.
    pub fn of_mine(size: Size, played: pb::ReviewedMove) -> Self {
        let wrong_flag = played.wrong_flag.map(|flag| (flag.x, flag.y));
        let choice = played.solver_choice.map(|choice| (choice.x, choice.y));
        let pointed_at = wrong_flag.or(choice.filter(|&at| at != (played.x, played.y)));
        Self {
            cell: pointed_at.and_then(|(x, y)| size.cell(x, y)),
            text: printable(&played.text),
            proof: played.proof.map(ProofWalk::new),
            is_hint: false,
        }
    }

    /// Goes to the next step of a hint's proof. Returns false if it has no steps to go through.
    pub fn advance(&mut self) -> bool {
        match &mut self.proof {
            Some(proof) if self.is_hint && proof.has_several_steps() => {
                proof.advance();
                true
            }
            _ => false,
        }
    }

    /// The coach's own sentences, whichever step is shown.
    pub fn verdict(&self) -> &str {
        &self.text
    }

    /// The words to show. `key` is the key that calls [`Remark::advance`].
    pub fn text(&self, key: &str) -> String {
        match &self.proof {
            Some(proof) if self.is_hint && proof.is_whole() => {
                format!("This cell is safe. {}", proof.text(key))
            }
            Some(proof) if self.is_hint => proof.text(key),
            _ => self.text.clone(),
        }
    }
}

/// The mine that `event` sets off in `view`, and who hit it.
pub fn new_mine(view: &View, event: &Event) -> Option<(Cell, u32)> {
    let Event::Delta(delta) = event else {
        return None;
    };
    let mines = delta.cells.iter().filter(|run| run.cells == "X");
    mines
        .filter_map(|run| Some((view.size().cell(run.x, run.y)?, run.player_id)))
        .find(|&(cell, _)| view.tile(cell) != Tile::Exploded)
}
