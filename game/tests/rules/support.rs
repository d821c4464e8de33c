//! Helpers that the tests of the rules share.

use sweepers_game::*;

/// The board on which most tests play. With every cell uncovered, it looks like this:
///
/// ```text
/// 0 0 1 * 1
/// 0 0 1 1 1
/// 1 1 1 1 1
/// * 1 1 * 1
/// ```
pub const SMALL: &[&str] = &["...*.", ".....", ".....", "*..*."];

pub const ANN: Identity = Identity([1; 32]);
pub const BOB: Identity = Identity([2; 32]);
pub const CAT: Identity = Identity([3; 32]);
pub const DAN: Identity = Identity([4; 32]);

/// Returns `value` after a round trip through the database's encoding.
pub fn stored<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    rmp_serde::from_slice(&rmp_serde::to_vec_named(value).unwrap()).unwrap()
}

/// The default options of a mode.
pub fn mode(mode: Mode) -> Options {
    Options {
        mode,
        ..Options::default()
    }
}

pub fn coop() -> Options {
    mode(Mode::Coop)
}

pub fn versus() -> Options {
    mode(Mode::Versus)
}

/// A room together with what a server would provide: a clock, and boards when the room asks for
/// them.
#[derive(Clone)]
pub struct TestGame {
    pub room: Room,
    /// The room's time. Only [`TestGame::wait`] moves it.
    pub now: Millis,
    /// The result of every command that was carried out, oldest first.
    pub history: Vec<Executed>,
    /// The last board that was generated for the room.
    pub dealt_layout: Option<Layout>,
}

impl TestGame {
    /// A room that Ann has created, but in which nobody has a seat yet.
    pub fn without_players(options: Options, source: Source) -> Self {
        Self::from_room(Room::new(RoomKind::Created(ANN), options, source).unwrap())
    }

    /// Wraps a room, and does what is due at its start, such as dealing the first board.
    pub fn from_room(room: Room) -> Self {
        let mut game = Self {
            room,
            now: 0,
            history: Vec::new(),
            dealt_layout: None,
        };
        game.wait(0);
        game
    }

    /// A room in which Ann, who is host, and Bob have seats.
    pub fn with_source(options: Options, source: Source) -> Self {
        let mut game = Self::without_players(options, source);
        game.join(ANN).unwrap();
        game.join(BOB).unwrap();
        game
    }

    /// A room with Ann and Bob that plays every stage on this board. `*` is a mine.
    pub fn new(options: Options, rows: &[&str]) -> Self {
        Self::with_source(options, Source::Layout(Layout::from_rows(rows).unwrap()))
    }

    /// Executes a command, and then whatever has become due.
    pub fn run(&mut self, command: &Command) -> Result<Outcome, Refusal> {
        let outcome = self.execute_with_deal(command)?;
        self.wait(0);
        Ok(outcome)
    }

    /// Executes a command, and generates a board if it needs one.
    fn execute_with_deal(&mut self, command: &Command) -> Result<Outcome, Refusal> {
        let mut deal = None;
        loop {
            match self.room.execute(self.now, command, deal.take()) {
                Ok(executed) => {
                    let outcome = executed.outcome;
                    self.history.push(executed);
                    return Ok(outcome);
                }
                Err(ExecuteError::Refused(refusal)) => return Err(refusal),
                Err(ExecuteError::NeedsDeal(order)) => {
                    // Each board of a game is different, but the same on every run of the test.
                    let entropy = [self.history.len() as u8; 32];
                    deal = Some(order.fill(entropy).unwrap());
                    self.dealt_layout = deal.clone().map(|deal| deal.layout);
                }
            }
        }
    }

    /// Lets time pass, and handles each deadline on the way.
    pub fn wait(&mut self, time: Millis) {
        let end = self.now + time;
        while let Some(deadline) = self.room.deadline().filter(|&deadline| deadline <= end) {
            self.now = self.now.max(deadline);
            self.execute_with_deal(&Command::Timeout).unwrap();
        }
        self.now = end;
    }

    pub fn join(&mut self, who: Identity) -> Result<Outcome, Refusal> {
        self.run(&Command::Join {
            who,
            name: None,
            bot: false,
        })
    }

    pub fn act(&mut self, who: Identity, action: Action) -> Result<Outcome, Refusal> {
        self.run(&Command::Act {
            who,
            stage: 0,
            action,
        })
    }

    pub fn open(&mut self, who: Identity, x: u32, y: u32) -> Outcome {
        self.act(who, Action::Open { x, y }).unwrap()
    }

    pub fn chord(&mut self, who: Identity, x: u32, y: u32) -> Outcome {
        self.act(who, Action::Chord { x, y }).unwrap()
    }

    pub fn flag(&mut self, who: Identity, x: u32, y: u32) {
        self.act(
            who,
            Action::Mark {
                x,
                y,
                mark: Mark::Flag,
            },
        )
        .unwrap();
    }

    /// The last generated board, or `SMALL` if none was generated.
    fn layout(&self) -> Layout {
        self.dealt_layout
            .clone()
            .unwrap_or_else(|| Layout::from_rows(SMALL).unwrap())
    }

    /// Opens safe cells in reading order until an open has this outcome.
    pub fn open_safe_cells_until(&mut self, who: Identity, outcome: Outcome) {
        let layout = self.layout();
        for cell in layout.size().cells().filter(|&cell| !layout.is_mine(cell)) {
            let (x, y) = layout.size().xy(cell);
            if self.open(who, x, y) == outcome {
                return;
            }
        }
        panic!("no open had the outcome {outcome:?}");
    }

    /// Opens every safe cell.
    pub fn clear(&mut self, who: Identity) {
        self.open_safe_cells_until(who, Outcome::Cleared);
    }

    /// Opens a mine of the last generated board.
    pub fn hit_a_dealt_mine(&mut self, who: Identity) {
        let layout = self.dealt_layout.clone().unwrap();
        for mine in layout.mines() {
            let (x, y) = layout.size().xy(mine);
            if self.open(who, x, y) == Outcome::Mine {
                return;
            }
        }
        panic!("no mine could be hit");
    }

    pub fn go_away(&mut self, who: Identity) {
        self.run(&Command::Presence {
            player: self.seat(who).id,
            away: true,
        })
        .unwrap();
    }

    pub fn seat(&self, who: Identity) -> &Seat {
        self.room.seat_of(who).unwrap()
    }

    /// The board as somebody sees it. Somebody without a seat sees what a spectator does.
    pub fn rows(&self, who: Identity) -> Vec<String> {
        self.room.rows(self.room.seat_of(who).map(|seat| seat.id))
    }

    pub fn phase(&self) -> Phase {
        self.room.stage().phase
    }

    /// Every stage that has ended so far, oldest first.
    pub fn finished_stages(&self) -> Vec<&FinishedStage> {
        self.history
            .iter()
            .filter_map(|executed| executed.finished.as_ref())
            .collect()
    }

    /// The steps that a server would have stored, oldest first.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.history
            .iter()
            .filter_map(|executed| executed.step.as_ref())
    }

    /// The table and the value of every high score submitted so far.
    pub fn scores(&self) -> Vec<(&str, u64)> {
        self.history
            .iter()
            .flat_map(|executed| &executed.scores)
            .map(|score| (score.table.as_str(), score.value))
            .collect()
    }
}
