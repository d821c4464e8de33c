//! The mouse, as in the classic game.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use sweepers_api::pb::MoveKind;
use sweepers_game::{Cell, Tile};

use super::Game;

/// Cells for one notch of the wheel.
const WHEEL: i32 = 3;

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
}

impl Game {
    pub(in crate::tui) fn mouse_event(&mut self, event: MouseEvent) {
        let size = self.view.size();
        let over = self.viewport.cell_at(event.column, event.row).and_then(|(x, y)| size.cell(x, y));
        let before = std::mem::replace(&mut self.mouse.over, over);
        let sideways =
            event.modifiers.intersects(KeyModifiers::SHIFT | KeyModifiers::ALT | KeyModifiers::CONTROL);
        let click = Gesture::Click { chords: over.is_some_and(|cell| self.view.tile(cell).is_open()) };
        if let Some((x, y)) = over
            .filter(|_| over != before || matches!(event.kind, MouseEventKind::Down(_)))
            .map(|it| size.xy(it))
        {
            self.hover(x, y);
        }
        match event.kind {
            MouseEventKind::Down(button) => self.press(button, over, click),
            MouseEventKind::Drag(_) if over != before => match self.mouse.gesture {
                Some(Gesture::Click { chords: false } | Gesture::Sweep) if self.look.drag => {
                    self.sweep(before, over)
                }
                Some(Gesture::Click { .. }) => self.mouse.gesture = Some(click),
                _ => {}
            },
            MouseEventKind::Drag(_) => {}
            MouseEventKind::Up(_) => {
                // A release somewhere that no drag reported is no click.
                let released = self.mouse.held().filter(|_| over == before);
                (self.mouse.gesture, self.mouse.right_down) = (None, false);
                released.into_iter().for_each(|(kind, cell)| self.open(cell, kind == MoveKind::Chord));
            }
            // No button is down, although a terminal's own menu may have swallowed the release.
            MouseEventKind::Moved => (self.mouse.gesture, self.mouse.right_down) = (None, false),
            MouseEventKind::ScrollUp if !sideways => self.viewport.scroll(0, -WHEEL),
            MouseEventKind::ScrollDown if !sideways => self.viewport.scroll(0, WHEEL),
            MouseEventKind::ScrollUp | MouseEventKind::ScrollLeft => self.viewport.scroll(-WHEEL, 0),
            MouseEventKind::ScrollDown | MouseEventKind::ScrollRight => self.viewport.scroll(WHEEL, 0),
        }
        if let (MouseEventKind::Down(MouseButton::Left), Some((x, y))) =
            (event.kind, self.viewport.map_at(event.column, event.row))
        {
            self.move_cursor(x, y);
        }
    }

    fn press(&mut self, button: MouseButton, over: Option<Cell>, click: Gesture) {
        // A click on the results puts them aside, and never reaches the board beneath.
        if self.view.phase().is_over() {
            self.results_hidden = true;
        }
        let Some(cell) = over.filter(|_| self.view.can_move(self.now)) else { return };
        let flags =
            button == MouseButton::Right || (self.flag_mode && click == Gesture::Click { chords: false });
        let both =
            if button == MouseButton::Right { self.mouse.gesture.is_some() } else { self.mouse.right_down };
        self.mouse.right_down |= button == MouseButton::Right;
        if both || button == MouseButton::Middle {
            self.mouse.gesture = Some(Gesture::Chord);
        } else if flags {
            self.toggle(cell, Tile::Flag);
        } else {
            self.mouse.gesture = Some(click);
        }
    }

    /// Opens the straight line between two reports of a drag, which may be many cells apart.
    fn sweep(&mut self, from: Option<Cell>, to: Option<Cell>) {
        self.mouse.gesture = Some(Gesture::Sweep);
        let (size, Some(to)) = (self.view.size(), to) else { return };
        let (start, end) = (size.xy(from.unwrap_or(to)), size.xy(to));
        let steps = start.0.abs_diff(end.0).max(start.1.abs_diff(end.1)).max(1);
        for step in 0..=steps {
            let between = |a: u32, b: u32| (a * (steps - step) + b * step + steps / 2) / steps;
            size.cell(between(start.0, end.0), between(start.1, end.1))
                .into_iter()
                .for_each(|cell| self.open(cell, false));
        }
    }
}
