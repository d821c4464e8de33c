//! What each key does in a game.

use crossterm::event::KeyCode;
use sweepers_api::pb::MoveKind;
use sweepers_game::{Cell, Mode, Phase, Tile};

use super::insight::Help;
use super::{Effect, Game, Overlay, PING_MS, Pointer};
use crate::order::Order;
use crate::situation;
use crate::tui::keys::Action;
use crate::tui::terminal::Input;

/// Cells in one jump.
const JUMP: i32 = 5;

impl Game {
    pub fn input(&mut self, input: Input) {
        match (input, self.overlay.take()) {
            (Input::Interrupt, Some(Overlay::ConfirmQuit(_))) => self.effects.push(Effect::Quit),
            (Input::Interrupt, _) => self.quit(vec![Effect::Quit]),
            (Input::Redraw, overlay) => self.overlay = overlay,
            (_, Some(overlay)) => self.overlay = self.input_to(overlay, input),
            (Input::Mouse(event), None) => self.mouse_event(event),
            (Input::Key(key), None) if key.code == KeyCode::Esc => self.results_hidden = !self.results_hidden,
            (Input::Key(key), None) => {
                self.look.keys.action(key).into_iter().for_each(|action| self.act(action))
            }
        }
    }

    pub fn act(&mut self, action: Action) {
        let (size, stage) = (self.view.size(), self.view.progress().stage);
        let Some(cell) = size.cell(self.cursor.0, self.cursor.1) else { return };
        match action {
            Action::Left => self.step(-1, 0),
            Action::Down => self.step(0, 1),
            Action::Up => self.step(0, -1),
            Action::Right => self.step(1, 0),
            Action::JumpLeft => self.step(-JUMP, 0),
            Action::JumpDown => self.step(0, JUMP),
            Action::JumpUp => self.step(0, -JUMP),
            Action::JumpRight => self.step(JUMP, 0),
            Action::Next => self.go_to_undecided(size.cells().skip(cell.index() + 1).chain(size.cells())),
            Action::Previous => {
                self.go_to_undecided(
                    size.cells().rev().skip(size.area() as usize - cell.index()).chain(size.cells().rev()),
                );
            }
            Action::Help => self.overlay = Some(Overlay::Help),
            Action::Quit => self.quit(vec![Effect::Back]),
            Action::Invite if !self.invitation.lines.is_empty() => self.overlay = Some(Overlay::Invite),
            Action::Invite => {
                self.notify("This game is only on your machine. `sweepers host` is for friends.")
            }
            Action::Mute => {
                self.muted = !self.muted;
                self.notify(if self.muted { "Chat is muted." } else { "Chat is on." });
            }
            Action::Odds if self.replay_bar.is_some() => self.ask_for(Help::Odds),
            Action::Again if self.view.me().is_none() && self.can_sit => {
                self.order(Order::Join(self.name.clone()))
            }
            _ if self.view.me().is_none() => self.notify("You are watching, without a seat."),

            Action::Open => self.open(cell, self.view.tile(cell).is_open()),
            Action::Flag => self.toggle(cell, Tile::Flag),
            Action::Question => self.toggle(cell, Tile::Question),
            Action::Hint => self.ask_for(Help::Hint),
            Action::Odds => self.ask_for(Help::Odds),
            Action::Bomb if situation::can_bomb(&self.view) => self.aims_bomb ^= true,
            Action::Bomb => self.notify("The bomb is for Flags: once a game, while you are behind."),
            Action::Again => self.again(),
            Action::Start if self.view.phase() == Phase::Waiting => self.order(Order::Start(stage)),
            Action::Start | Action::Pause if self.view.phase() == Phase::Paused => {
                self.order(Order::Resume(stage))
            }
            Action::Start => {}
            Action::Pause => self.order(Order::Pause(stage)),
            Action::Chat if situation::is_solo(&self.view.settings()) => {
                self.notify("There is nobody to talk to in a solo game.")
            }
            Action::Chat => self.overlay = Some(Overlay::Chat(String::new())),
            Action::Ping => {
                if self.is_coop() {
                    self.pointers.insert(self.me(), Pointer { cell, ping_until: self.now + PING_MS });
                }
                self.order(Order::Ping(self.cursor.0, self.cursor.1));
            }
            Action::FlagMode => {
                self.flag_mode = !self.flag_mode;
                self.notify(if self.flag_mode {
                    "Flag mode: the left button flags."
                } else {
                    "The left button opens."
                });
            }
            Action::Drag => {
                self.look.drag = !self.look.drag;
                self.notify(if self.look.drag {
                    "Dragging opens every cell on the way."
                } else {
                    "Dragging is off."
                });
            }
            Action::HostMenu => self.open_host_menu(),
            Action::Leave => {
                self.quit(vec![Effect::Send(crate::session::Request::Order(Order::Leave)), Effect::Back])
            }
        }
    }

    /// Has these effects, after asking if this client is the server of guests.
    fn quit(&mut self, effects: Vec<Effect>) {
        if self.invitation.exposure.is_some() && situation::guests(&self.view) > 0 {
            self.overlay = Some(Overlay::ConfirmQuit(effects));
        } else {
            self.effects.extend(effects);
        }
    }

    fn again(&mut self) {
        let me = self.me();
        let others_play = self.view.players().any(|player| player.id != me && !player.away);
        if situation::can_rejoin(&self.view) {
            self.record = None;
            self.order(Order::Join(String::new()));
        } else if !situation::is_finished(&self.view)
            && others_play
            && self.view.me().is_some_and(|me| me.host)
        {
            self.overlay = Some(Overlay::ConfirmRestart);
        } else {
            self.order(Order::Restart(self.view.progress().stage));
        }
    }

    pub(super) fn move_cursor(&mut self, x: u32, y: u32) {
        self.hover(x, y);
        self.viewport.follow(x, y);
    }

    /// Moves the cursor without scrolling.
    pub(super) fn hover(&mut self, x: u32, y: u32) {
        if std::mem::replace(&mut self.cursor, (x, y)) != (x, y)
            && self.is_coop()
            && self.me() != 0
            && self.view.players().len() > 1
        {
            self.effects.push(Effect::Point(x, y));
        }
    }

    fn step(&mut self, dx: i32, dy: i32) {
        let (size, (x, y)) = (self.view.size(), self.cursor);
        self.move_cursor(
            x.saturating_add_signed(dx).min(size.width() - 1),
            y.saturating_add_signed(dy).min(size.height() - 1),
        );
    }

    /// Goes to the first unmarked cell beside an open one, or else to the first unmarked one.
    fn go_to_undecided(&mut self, mut cells: impl Iterator<Item = Cell> + Clone) {
        let (view, predicted) = (&self.view, self.predictions());
        let undecided = |cell: &Cell| {
            predicted.get(cell).copied().unwrap_or(Some(view.tile(*cell))).is_some_and(Tile::can_open)
        };
        let at_the_front = |cell: &Cell| {
            undecided(cell) && view.size().neighbors(*cell).any(|near| view.tile(near).is_open())
        };
        if let Some((x, y)) = cells
            .clone()
            .find(at_the_front)
            .or_else(|| cells.find(undecided))
            .map(|cell| view.size().xy(cell))
        {
            self.move_cursor(x, y);
        }
    }

    /// Puts the cursor on the nearest open cell, since a large board's may be far from it.
    pub(super) fn go_to_starting_area(&mut self) {
        let (size, (x, y)) = (self.view.size(), self.cursor);
        let open = size.cells().filter(|&cell| self.view.tile(cell).is_open()).map(|cell| size.xy(cell));
        if let Some((x, y)) = open.min_by_key(|&(to_x, to_y)| to_x.abs_diff(x) + to_y.abs_diff(y)) {
            self.move_cursor(x, y);
        }
    }

    /// What the cell will be once the player's moves have arrived, if they can move at all.
    fn playable(&mut self, cell: Cell) -> Option<Tile> {
        if self.offline.is_some() {
            self.notify("No moves until the connection is back.");
        }
        let can_move = self.offline.is_none() && self.view.can_move(self.now);
        self.predictions().get(&cell).copied().unwrap_or(Some(self.view.tile(cell))).filter(|_| can_move)
    }

    pub(super) fn open(&mut self, cell: Cell, chord: bool) {
        match self.playable(cell) {
            Some(_) if std::mem::take(&mut self.aims_bomb) => self.play(MoveKind::Bomb, cell),
            // In Flags a flag is a note of where to click, so it does not protect.
            Some(Tile::Flag) if self.view.mode() == Some(Mode::Flags) && !chord => {
                self.play(MoveKind::Open, cell)
            }
            Some(Tile::Open(_)) if chord => self.play(MoveKind::Chord, cell),
            Some(tile) if !chord && tile.can_open() => self.play(MoveKind::Open, cell),
            _ => {}
        }
    }

    pub(super) fn toggle(&mut self, cell: Cell, mark: Tile) {
        match self.playable(cell).filter(|tile| tile.can_mark()) {
            Some(tile) if tile == mark => self.play(MoveKind::Unflag, cell),
            Some(_) => self.play(if mark == Tile::Flag { MoveKind::Flag } else { MoveKind::Question }, cell),
            None => {}
        }
    }
}
