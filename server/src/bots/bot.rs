//! What one bot is doing: waiting, thinking, or holding a move until its time has come.

use std::net::IpAddr;
use std::time::Duration;

use sweepers_game::{
    Action, BotMove, Cell, Command, Identity, Mark, Millis, REJOIN_DELAY, Room, Seat, Tile,
};
use tokio::time::Instant;

use crate::limits::BotPermit;

/// How long a bot waits when it has found no move, or has met a limit.
pub(super) const RETRY_DELAY: Duration = Duration::from_millis(500);
/// How much faster bots play a stage that is skipped. They keep their paces relative to each other.
const SKIP_SPEEDUP: u32 = 60;

pub(super) struct Bot {
    pub added_by: Identity,
    /// The address that pays for it. Addresses are not stored, so it is `None` after a load.
    pub address: Option<IpAddr>,
    permit: BotPermit,
    state: BotState,
    is_skipping: bool,
    /// Where it last moved. It looks for its next move near there.
    last_cell: Option<Cell>,
}

#[derive(Clone, Copy, PartialEq)]
enum BotState {
    /// It can do nothing until the room changes.
    Idle,
    /// It may move, and needs a move.
    Ready,
    /// It is frozen, or pauses after a setback.
    Waiting { until: Instant },
    /// The pool is choosing its move.
    Thinking { stage: u32, since: Instant },
    /// It has a move. The move's delay counts from `since`.
    Planned {
        stage: u32,
        since: Instant,
        chosen: BotMove,
    },
    /// It is out, and will start a new run.
    Rejoining { at: Instant },
}

impl Bot {
    pub fn new(added_by: Identity, address: Option<IpAddr>, permit: BotPermit) -> Self {
        Self {
            added_by,
            address,
            permit,
            state: BotState::Idle,
            is_skipping: false,
            last_cell: None,
        }
    }

    /// Counts the bot and its work against `address`.
    pub fn charge_to(&mut self, address: IpAddr) {
        self.address = Some(address);
        self.permit.assign_to(address);
    }

    pub fn rest(&mut self) {
        self.state = BotState::Idle;
        self.permit.set_idle(true);
    }

    pub fn wait(&mut self, time: Duration) {
        let until = Instant::now() + time;
        self.state = BotState::Waiting { until };
    }

    /// Adjusts to the room as it is at its time `now`, and drops a plan that no longer fits.
    pub fn follow(&mut self, room: &Room, seat: &Seat, now: Millis, is_skipping: bool) {
        self.permit.set_idle(false);
        self.is_skipping = is_skipping;
        let wait_ms = seat.waits_until.saturating_sub(now);
        let after = |ms| Instant::now() + Duration::from_millis(ms);
        self.state = match self.state {
            BotState::Rejoining { .. } if room.may_rejoin(seat) => self.state,
            _ if room.may_rejoin(seat) => BotState::Rejoining {
                at: after(wait_ms.max(REJOIN_DELAY)),
            },
            _ if !room.may_move(seat) => BotState::Idle,
            _ if wait_ms > 0 => BotState::Waiting {
                until: after(wait_ms),
            },
            BotState::Thinking { stage, .. } | BotState::Planned { stage, .. }
                if stage != room.stage().number =>
            {
                BotState::Ready
            }
            BotState::Idle | BotState::Rejoining { .. } => BotState::Ready,
            unchanged => unchanged,
        };
    }

    pub fn needs_move(&self) -> bool {
        self.state == BotState::Ready
    }

    /// Notes that a move is being chosen for this stage. Returns the cell near which to look.
    pub fn begin_thinking(&mut self, stage: u32) -> Option<Cell> {
        let since = Instant::now();
        self.state = BotState::Thinking { stage, since };
        self.last_cell
    }

    /// Takes the move that was chosen for `for_stage`, if the bot still wants one.
    pub fn end_thinking(&mut self, for_stage: u32, chosen: Option<BotMove>) {
        let BotState::Thinking { stage, since } = self.state else {
            return;
        };
        match chosen {
            _ if stage != for_stage => {}
            Some(chosen) => {
                self.state = BotState::Planned {
                    stage,
                    since,
                    chosen,
                }
            }
            None => self.wait(RETRY_DELAY),
        }
    }

    /// When [`Bot::take_commands`] is to be called.
    pub fn due(&self) -> Option<Instant> {
        match self.state {
            BotState::Idle | BotState::Ready | BotState::Thinking { .. } => None,
            BotState::Waiting { until: at } | BotState::Rejoining { at } => Some(at),
            BotState::Planned { since, chosen, .. } => {
                let speedup = if self.is_skipping { SKIP_SPEEDUP } else { 1 };
                Some(since + Duration::from_millis(chosen.delay) / speedup)
            }
        }
    }

    /// Puts off what is due, without losing a move that has been chosen.
    pub fn postpone(&mut self) {
        match &mut self.state {
            BotState::Planned { since, .. } => *since += RETRY_DELAY,
            _ => self.wait(RETRY_DELAY),
        }
    }

    /// What it does now that its time has come. That may be nothing.
    pub fn take_commands(&mut self, room: &Room, seat: &Seat) -> Vec<Command> {
        let who = seat.identity;
        match std::mem::replace(&mut self.state, BotState::Idle) {
            BotState::Rejoining { .. } => vec![Command::Join {
                who,
                name: None,
                bot: true,
            }],
            BotState::Planned { stage, chosen, .. } if stage == room.stage().number => {
                self.last_cell = Some(chosen.cell);
                let actions = actions_for(chosen, room, seat).into_iter();
                actions
                    .map(|action| Command::Act { who, stage, action })
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

fn actions_for(chosen: BotMove, room: &Room, seat: &Seat) -> Vec<Action> {
    let (x, y) = room.settings().size().xy(chosen.cell);
    if chosen.bomb {
        return vec![Action::Bomb { x, y }];
    }
    let open = Action::Open { x, y };
    match room.sight(Some(seat.id))(chosen.cell) {
        // In co-op a partner's flag may be in the way.
        Tile::Flag => {
            let mark = Mark::None;
            vec![Action::Mark { x, y, mark }, open]
        }
        tile if tile.can_open() => vec![open],
        // Somebody else was faster.
        _ => Vec::new(),
    }
}
