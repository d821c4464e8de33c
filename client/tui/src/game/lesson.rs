//! Fits the tutorial's lesson to the terminal: which cells to highlight, and which keys to press.

use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{Cell, Tile};

use super::board::CellAction;
use super::state::RoomState;
use crate::keys::{Control, Keymap};

/// The move that the lesson asks for now.
#[derive(Clone, Copy)]
pub struct LessonMove {
    kind: MoveKind,
    pub target: Cell,
    /// The number that explains the move.
    pub number: Option<Cell>,
}

impl LessonMove {
    /// `None` outside the tutorial, and once its steps are done.
    pub fn current(state: &RoomState) -> Option<Self> {
        let view = &state.view;
        let (_, step) = state.lesson.as_ref()?.step(view)?;
        let wanted: pb::Move = step.r#move.filter(|_| view.phase().takes_moves())?;
        Some(Self {
            kind: wanted.kind(),
            target: view.size().cell(wanted.x, wanted.y)?,
            number: step.number.and_then(|number| number.on(view.size())),
        })
    }

    pub fn is_made_by(self, cell: Cell, action: CellAction) -> bool {
        let kind = match action {
            CellAction::Open => MoveKind::Open,
            CellAction::Chord => MoveKind::Chord,
            CellAction::Toggle(Tile::Flag) => MoveKind::Flag,
            CellAction::Toggle(_) => MoveKind::Question,
        };
        (cell, kind) == (self.target, self.kind)
    }

    /// How to make the move, for a player whose cursor is on `cursor`.
    pub fn instruction(self, cursor: Option<Cell>, keys: &Keymap) -> String {
        let (control, click) = match self.kind {
            MoveKind::Flag => (Control::Flag, "right-click"),
            _ => (Control::Open, "click"),
        };
        let key = keys.key(control);
        if cursor == Some(self.target) {
            format!("Press {key}, or {click} it.")
        } else {
            format!(
                "Use the arrow keys to reach the cell marked <, and press {key}. Or {click} it."
            )
        }
    }
}
