//! Turns mouse events into actions on cells, as in the classic game. The left button opens when it
//! is released, the right button flags when it is pressed, and the middle button or both together
//! chord.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use sweepers_api::pb::MoveKind;
use sweepers_game::{Cell, Size, Tile};

use crate::game::state::RoomState;

/// What a key or a mouse button asks to do with a cell.
#[derive(Clone, Copy)]
pub enum CellAction {
    Open,
    Chord,
    /// Sets this mark, or removes it if the cell has it already.
    Toggle(Tile),
}

/// A move that the player asks for with the mouse.
pub type MouseMove = (Cell, CellAction);

/// What the buttons that are held down are doing.
#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    /// The left button alone. Whether it chords is decided when the pointer reaches a cell, so that
    /// a cell which another player opens under it is not chorded by surprise.
    Click { chords: bool },
    /// The middle button, or both.
    Chord,
    /// A drag that opens every cell on its way.
    Sweep,
}

/// The mouse's settings, and the state of its buttons.
#[derive(Default)]
pub struct MouseState {
    /// Whether the left button flags.
    pub flag_mode: bool,
    /// Whether dragging with the left button opens cells.
    pub drag_opens: bool,
    gesture: Option<Gesture>,
    right_down: bool,
    /// The cell under the pointer at the last event.
    over: Option<Cell>,
}

impl MouseState {
    /// The move that releasing the button would make.
    pub fn held(&self) -> Option<(MoveKind, Cell)> {
        match self.gesture? {
            Gesture::Click { chords: false } => Some((MoveKind::Open, self.over?)),
            Gesture::Click { chords: true } | Gesture::Chord => Some((MoveKind::Chord, self.over?)),
            Gesture::Sweep => None,
        }
    }

    /// Forgets which buttons are down, without making a move.
    pub fn reset_buttons(&mut self) {
        self.gesture = None;
        self.right_down = false;
    }

    /// Whether the cursor should move to `over`. A pointer that only moves within its cell does not
    /// take the cursor away from the keyboard.
    pub fn should_move_cursor(&self, event: MouseEvent, over: Option<Cell>) -> bool {
        over != self.over || matches!(event.kind, MouseEventKind::Down(_))
    }

    /// Handles one event. `over` is the cell under the pointer.
    pub fn event(
        &mut self,
        event: MouseEvent,
        over: Option<Cell>,
        state: &RoomState,
    ) -> Vec<MouseMove> {
        let before = std::mem::replace(&mut self.over, over);
        let click = Gesture::Click {
            chords: over.is_some_and(|cell| state.view.tile(cell).is_open()),
        };
        self.track_buttons(event.kind);
        match event.kind {
            MouseEventKind::Down(button) => {
                let can_move = state.view.can_move(state.now);
                if !can_move {
                    // This press must not become a move if moving is allowed by the time of its
                    // release.
                    self.gesture = None;
                }
                if can_move && let Some(cell) = over {
                    return Vec::from_iter(self.press(button, cell, click));
                }
            }
            MouseEventKind::Drag(_) if over != before => {
                return self.drag(before, click, state.view.size());
            }
            MouseEventKind::Up(_) => {
                let held = self.held();
                self.gesture = None;
                // A release on a cell to which no drag was reported is not a click.
                if over == before
                    && let Some((kind, cell)) = held
                {
                    let action = if kind == MoveKind::Chord {
                        CellAction::Chord
                    } else {
                        CellAction::Open
                    };
                    return vec![(cell, action)];
                }
            }
            // Plain movement means that no button is down, even if the terminal's own menu has
            // swallowed the release.
            MouseEventKind::Moved => self.reset_buttons(),
            _ => {}
        }
        Vec::new()
    }

    /// Handles a drag from the cell `from` to another. `click` is what a click there would be.
    fn drag(&mut self, from: Option<Cell>, click: Gesture, size: Size) -> Vec<MouseMove> {
        match self.gesture {
            Some(Gesture::Click { chords: false } | Gesture::Sweep) if self.drag_opens => {
                self.gesture = Some(Gesture::Sweep);
                if let Some(to) = self.over {
                    return cells_between(size, from.unwrap_or(to), to)
                        .map(|cell| (cell, CellAction::Open))
                        .collect();
                }
            }
            Some(Gesture::Click { .. }) => self.gesture = Some(click),
            Some(Gesture::Chord | Gesture::Sweep) | None => {}
        }
        Vec::new()
    }

    /// Tracks the right and middle buttons. Two buttons make a chord wherever each went down, even
    /// off the board, so they never open a cell.
    fn track_buttons(&mut self, kind: MouseEventKind) {
        match kind {
            MouseEventKind::Down(MouseButton::Right) | MouseEventKind::Drag(MouseButton::Right) => {
                self.right_down = true;
                if self.gesture.is_some() {
                    self.gesture = Some(Gesture::Chord);
                }
            }
            MouseEventKind::Up(MouseButton::Right) => self.right_down = false,
            MouseEventKind::Down(MouseButton::Middle) => self.gesture = Some(Gesture::Chord),
            MouseEventKind::Down(MouseButton::Left) if self.right_down => {
                self.gesture = Some(Gesture::Chord)
            }
            _ => {}
        }
    }

    /// Flags `cell` at once, or starts a click that takes effect when the button is released.
    fn press(&mut self, button: MouseButton, cell: Cell, click: Gesture) -> Option<MouseMove> {
        if self.gesture == Some(Gesture::Chord) {
            None
        } else if button == MouseButton::Right
            || (self.flag_mode && click == Gesture::Click { chords: false })
        {
            Some((cell, CellAction::Toggle(Tile::Flag)))
        } else {
            self.gesture = Some(click);
            None
        }
    }
}

/// The straight line between two reports of a drag, which may be many cells apart.
fn cells_between(size: Size, from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let start = size.xy(from);
    let end = size.xy(to);
    let steps = size.distance(from, to).max(1);
    (0..=steps).filter_map(move |step| {
        let between = |a: u32, b: u32| (a * (steps - step) + b * step + steps / 2) / steps;
        size.cell(between(start.0, end.0), between(start.1, end.1))
    })
}
