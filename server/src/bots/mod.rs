//! The bots that the server runs in one room.
//!
//! A room's actor owns a [`RoomBots`]. After each commit it calls [`RoomBots::plan`], which has the
//! compute pool choose a move for each bot that needs one. The actor never waits for that. When a
//! move's delay has passed, [`RoomBots::take_due`] hands it to the actor as ordinary commands.
//!
//! Nothing here is stored. The room's seats say which bots there are, so they go on after a reload.

mod bot;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use sweepers_game::{BotMove, Command, Identity, Millis, PlayerId, Room, Seat, ServerBot};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::limits::{BotPermit, Limits, payer};
use bot::{Bot, RETRY_DELAY};

/// How many bots of one room may be waiting for the pool. Each holds a copy of the board meanwhile.
const MAX_THINKING: usize = 4;

pub(crate) struct RoomBots {
    limits: Arc<Limits>,
    bots: BTreeMap<PlayerId, Bot>,
    /// Dropping this cancels the jobs.
    thinking: JoinSet<Choice>,
    /// The stage that is being skipped, and who asked for that.
    skipped: Option<(u32, Identity)>,
}

/// What the pool has worked out for one bot.
struct Choice {
    player: PlayerId,
    stage: u32,
    /// `None` if it found no move.
    chosen: Option<BotMove>,
}

/// What a bot does now, and the address that pays for it.
pub(crate) struct BotTurn {
    pub player: PlayerId,
    pub address: IpAddr,
    pub commands: Vec<Command>,
}

impl RoomBots {
    pub fn new(limits: Arc<Limits>) -> Self {
        Self {
            limits,
            bots: BTreeMap::new(),
            thinking: JoinSet::new(),
            skipped: None,
        }
    }

    pub fn count(&self) -> usize {
        self.bots.len()
    }

    /// Takes on the bots that a room had when it was stored.
    pub fn load(&mut self, room: &Room) {
        for (seat, bot) in room.server_bots() {
            let stored = || Bot::new(bot.added_by, None, self.limits.stored_bot());
            self.bots.entry(seat.id).or_insert_with(stored);
        }
    }

    /// Takes on a bot that `added_by` has just seated, from `address`.
    pub fn add(
        &mut self,
        player: PlayerId,
        added_by: Identity,
        address: IpAddr,
        permit: BotPermit,
    ) {
        let bot = Bot::new(added_by, Some(address), permit);
        self.bots.insert(player, bot);
    }

    /// Forgets the bot in this seat, if there was one.
    pub fn remove(&mut self, player: PlayerId) {
        self.bots.remove(&player);
    }

    /// Charges the bots of `who` to the address from which they have just called.
    pub fn note_caller(&mut self, who: Identity, address: IpAddr) {
        for bot in self.bots.values_mut().filter(|bot| bot.added_by == who) {
            bot.charge_to(address);
        }
    }

    /// Has the bots play `stage` at high speed, for as long as it is left to those of `who`.
    pub fn skip(&mut self, stage: u32, who: Identity) {
        self.skipped = Some((stage, who));
    }

    /// Stops every bot, until the next [`RoomBots::plan`].
    pub fn rest(&mut self) {
        for bot in self.bots.values_mut() {
            bot.rest();
        }
    }

    /// Decides what each bot does next. `now` is the room's time. A bot whose owner has not called
    /// since the room was loaded is charged to `last_caller`.
    pub fn plan(&mut self, room: &Room, now: Millis, last_caller: IpAddr) {
        let stage = room.stage().number;
        let is_skipping = self
            .skipped
            .is_some_and(|(skipped, who)| skipped == stage && room.is_left_to_bots_of(who));
        for (seat, config) in room.server_bots() {
            let Some(bot) = self.bots.get_mut(&seat.id) else {
                continue;
            };
            if bot.address.is_none() {
                bot.charge_to(last_caller);
            }
            bot.follow(room, seat, now, is_skipping);
            if bot.needs_move() && self.thinking.len() < MAX_THINKING {
                self.start_thinking(room, seat, config);
            }
        }
    }

    /// Has the pool choose a move for a bot, unless its address has used up its CPU time.
    fn start_thinking(&mut self, room: &Room, seat: &Seat, config: ServerBot) -> Option<()> {
        let bot = self.bots.get_mut(&seat.id)?;
        let pool = self.limits.compute.clone();
        let payer = payer(bot.address?, room.settings().size().area());
        if pool.check(payer).is_err() {
            bot.wait(RETRY_DELAY);
            return None;
        }
        let started = Instant::now();
        let mut view = room.bot_view(seat);
        pool.charge(payer, started.elapsed());

        let player = seat.id;
        let stage = room.stage().number;
        let last_cell = bot.begin_thinking(stage);
        self.thinking.spawn(async move {
            let job = pool.turn_on_credit(payer).await.run(move |budget| {
                view.position = view.position.within(budget);
                config.skill.next_move(&view, last_cell, &mut rand::rng())
            });
            Choice {
                player,
                stage,
                chosen: job.await.ok().flatten(),
            }
        });
        Some(())
    }

    /// Waits until the pool has chosen a move for some bot. It is safe to cancel.
    pub async fn wait_for_choice(&mut self) {
        let Some(first) = self.thinking.join_next().await else {
            return std::future::pending().await;
        };
        let others = std::iter::from_fn(|| self.thinking.try_join_next());
        for choice in [first].into_iter().chain(others).flatten() {
            if let Some(bot) = self.bots.get_mut(&choice.player) {
                bot.end_thinking(choice.stage, choice.chosen);
            }
        }
    }

    /// When some bot next has something to do.
    pub fn next_due(&self) -> Option<Instant> {
        self.bots.values().filter_map(Bot::due).min()
    }

    /// Takes the turn of one bot whose time has come. Play it before asking for the next.
    pub fn take_due(&mut self, room: &Room) -> Option<BotTurn> {
        let now = Instant::now();
        for (&player, bot) in &mut self.bots {
            if bot.due().is_none_or(|due| due > now) {
                continue;
            }
            let address = bot.address?;
            if self.limits.bot_moves.check(address).is_err() {
                bot.postpone();
                continue;
            }
            let commands = bot.take_commands(room, room.seat(player)?);
            if !commands.is_empty() {
                self.limits.bot_moves.charge(address, 1);
                return Some(BotTurn {
                    player,
                    address,
                    commands,
                });
            }
        }
        None
    }

    /// Makes a bot wait a moment, because the room or a limit has refused its turn.
    pub fn note_refusal(&mut self, player: PlayerId) {
        if let Some(bot) = self.bots.get_mut(&player) {
            bot.wait(RETRY_DELAY);
        }
    }
}
