//! A room with a clock and a dealer, for tests to play at.

use sweepers_game::*;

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

#[derive(Clone)]
pub struct Table {
    pub room: Room,
    pub now: Millis,
    pub history: Vec<Executed>,
    /// The last random board.
    pub dealt: Option<Layout>,
}

impl Table {
    pub fn empty(options: Options, source: Source) -> Self {
        Self::of(Room::new(sweepers_game::RoomKind::Created(ANN), options, source).unwrap())
    }

    pub fn of(room: Room) -> Self {
        let mut table = Self {
            room,
            now: 0,
            history: Vec::new(),
            dealt: None,
        };
        table.wait(0);
        table
    }

    /// Seats Ann, who is host, and Bob.
    pub fn with(options: Options, source: Source) -> Self {
        let mut table = Self::empty(options, source);
        table.join(ANN).unwrap();
        table.join(BOB).unwrap();
        table
    }

    pub fn new(options: Options, rows: &[&str]) -> Self {
        Self::with(options, Source::Layout(Layout::from_rows(rows).unwrap()))
    }

    pub fn run(&mut self, command: &Command) -> Result<Outcome, Refusal> {
        let outcome = self.step(command)?;
        self.wait(0);
        Ok(outcome)
    }

    fn step(&mut self, command: &Command) -> Result<Outcome, Refusal> {
        let mut deal = None;
        loop {
            match self.room.execute(self.now, command, deal.take()) {
                Ok(executed) => {
                    let outcome = executed.outcome;
                    self.history.push(executed);
                    return Ok(outcome);
                }
                Err(Stop::Refused(refusal)) => return Err(refusal),
                Err(Stop::NeedsDeal(order)) => {
                    deal = Some(order.fill([self.history.len() as u8; 32]).unwrap());
                    self.dealt = deal.clone().map(|deal| deal.layout);
                }
            }
        }
    }

    pub fn wait(&mut self, time: Millis) {
        let end = self.now + time;
        while let Some(deadline) = self.room.deadline().filter(|&deadline| deadline <= end) {
            self.now = self.now.max(deadline);
            self.step(&Command::Timeout).unwrap();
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

    /// Opens every safe cell of the last random board, or else of `SMALL`.
    pub fn clear(&mut self, who: Identity) {
        let layout = self
            .dealt
            .clone()
            .unwrap_or_else(|| Layout::from_rows(SMALL).unwrap());
        let mut safe = layout
            .size()
            .cells()
            .filter(|&cell| !layout.is_mine(cell))
            .map(|cell| layout.size().xy(cell));
        assert!(safe.any(|(x, y)| self.open(who, x, y) == Outcome::Cleared));
    }

    pub fn hit_a_dealt_mine(&mut self, who: Identity) {
        let layout = self.dealt.clone().unwrap();
        let mut mines = layout.mines().map(|cell| layout.size().xy(cell));
        assert!(mines.any(|(x, y)| self.open(who, x, y) == Outcome::Mine));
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

    /// What somebody sees; without a seat, what a spectator sees.
    pub fn rows(&self, who: Identity) -> Vec<String> {
        self.room.rows(self.room.seat_of(who).map(|seat| seat.id))
    }

    pub fn phase(&self) -> Phase {
        self.room.stage().phase
    }

    pub fn scores(&self) -> Vec<(&str, u64)> {
        self.history
            .iter()
            .flat_map(|step| &step.scores)
            .map(|score| (score.table.as_str(), score.value))
            .collect()
    }
}
