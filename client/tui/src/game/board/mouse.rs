//! The mouse, as in the classic game.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use sweepers_api::pb::MoveKind;
use sweepers_game::{Cell, Size, Tile};

use crate::game::scene::Scene;

/// What a key or a button does to a cell.
#[derive(Clone, Copy)]
pub enum Stroke {
    Open,
    Chord,
    /// Sets this mark, or removes it.
    Toggle(Tile),
}

/// What the player means by something that the mouse did.
pub enum Intent {
    Strike(Cell, Stroke),
    HideResults,
}

#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    /// The left button alone. Whether it chords is settled as the pointer reaches a cell, so
    /// that a cell which another player opens under it is not chorded by surprise.
    Click { chords: bool },
    /// The middle button, or both.
    Chord,
    /// A drag that opens.
    Sweep,
}

#[derive(Default)]
pub struct Mouse {
    /// Whether the left button flags.
    pub flag_mode: bool,
    pub drag_opens: bool,
    gesture: Option<Gesture>,
    right_down: bool,
    over: Option<Cell>,
}

impl Mouse {
    /// The move that letting go would make.
    pub fn held(&self) -> Option<(MoveKind, Cell)> {
        match self.gesture? {
            Gesture::Click { chords: false } => Some((MoveKind::Open, self.over?)),
            Gesture::Click { chords: true } | Gesture::Chord => Some((MoveKind::Chord, self.over?)),
            Gesture::Sweep => None,
        }
    }

    pub fn let_go(&mut self) {
        (self.gesture, self.right_down) = (None, false);
    }

    /// Whether the cursor should follow. A pointer that only trembles leaves it to the keys.
    pub fn points_anew(&self, event: MouseEvent, over: Option<Cell>) -> bool {
        over != self.over || matches!(event.kind, MouseEventKind::Down(_))
    }

    /// `over` is the cell under the pointer.
    pub fn event(&mut self, event: MouseEvent, over: Option<Cell>, scene: &Scene) -> Vec<Intent> {
        let before = std::mem::replace(&mut self.over, over);
        let click = Gesture::Click {
            chords: over.is_some_and(|cell| scene.view.tile(cell).is_open()),
        };
        self.follow_buttons(event.kind);
        // A press that could not move must not become a move when it is let go.
        self.gesture.take_if(|_| {
            matches!(event.kind, MouseEventKind::Down(_)) && !scene.view.can_move(scene.now)
        });
        match (event.kind, self.gesture) {
            // A click on the results puts them aside, and never reaches the board beneath.
            (MouseEventKind::Down(_), _) if scene.view.phase().is_over() => {
                return vec![Intent::HideResults];
            }
            (MouseEventKind::Down(button), _) if scene.view.can_move(scene.now) => {
                return Vec::from_iter(over.and_then(|cell| self.press(button, cell, click)));
            }
            (MouseEventKind::Drag(_), _) if over == before => {}
            (MouseEventKind::Drag(_), Some(Gesture::Click { chords: false } | Gesture::Sweep))
                if self.drag_opens =>
            {
                self.gesture = Some(Gesture::Sweep);
                let cells =
                    over.map(|to| cells_between(scene.view.size(), before.unwrap_or(to), to));
                return cells
                    .into_iter()
                    .flatten()
                    .map(|cell| Intent::Strike(cell, Stroke::Open))
                    .collect();
            }
            (MouseEventKind::Drag(_), Some(Gesture::Click { .. })) => self.gesture = Some(click),
            (MouseEventKind::Up(_), _) => {
                // A release somewhere that no drag reported is no click.
                let released = self.held().filter(|_| over == before);
                self.gesture = None;
                let stroke = |kind| {
                    if kind == MoveKind::Chord {
                        Stroke::Chord
                    } else {
                        Stroke::Open
                    }
                };
                return Vec::from_iter(
                    released.map(|(kind, cell)| Intent::Strike(cell, stroke(kind))),
                );
            }
            // No button is down, although a terminal's own menu may have swallowed the release.
            (MouseEventKind::Moved, _) => self.let_go(),
            _ => {}
        }
        Vec::new()
    }

    /// Two buttons make a chord wherever either went down, and so never open a cell.
    fn follow_buttons(&mut self, kind: MouseEventKind) {
        match kind {
            MouseEventKind::Down(MouseButton::Right) | MouseEventKind::Drag(MouseButton::Right) => {
                (self.right_down, self.gesture) = (true, self.gesture.map(|_| Gesture::Chord));
            }
            MouseEventKind::Up(MouseButton::Right) => self.right_down = false,
            MouseEventKind::Down(MouseButton::Middle) => self.gesture = Some(Gesture::Chord),
            MouseEventKind::Down(MouseButton::Left) if self.right_down => {
                self.gesture = Some(Gesture::Chord)
            }
            _ => {}
        }
    }

    fn press(&mut self, button: MouseButton, cell: Cell, click: Gesture) -> Option<Intent> {
        if self.gesture == Some(Gesture::Chord) {
            None
        } else if button == MouseButton::Right
            || (self.flag_mode && click == Gesture::Click { chords: false })
        {
            Some(Intent::Strike(cell, Stroke::Toggle(Tile::Flag)))
        } else {
            self.gesture = Some(click);
            None
        }
    }
}

/// The straight line between two reports of a drag, which may be many cells apart.
fn cells_between(size: Size, from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let (start, end, steps) = (size.xy(from), size.xy(to), size.distance(from, to).max(1));
    (0..=steps).filter_map(move |step| {
        let between = |a: u32, b: u32| (a * (steps - step) + b * step + steps / 2) / steps;
        size.cell(between(start.0, end.0), between(start.1, end.1))
    })
}
