//! The actor that holds the players who are waiting for an opponent, and pairs them at intervals.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{Action, Command, Entrant, PAIRING_INTERVAL, pair};
use tokio::sync::watch;
use tokio::time::Instant;
use tonic::Status;

use super::MatchmakingServices;
use super::race::start_race;
use super::walkouts::{PairedPlayer, check_newcomer};
use crate::actor::{ActorContext, ActorState};
use crate::errors;
use crate::queries::PlayerRecord;
use crate::rooms::settled_racers;
use crate::wire::heartbeats::LastAnswer;

/// The most other searchers that a searcher is shown.
const MAX_OTHERS_SHOWN: usize = 8;
const PAIRING_PERIOD: Duration = Duration::from_millis(PAIRING_INTERVAL);

/// Sends to a searcher's stream, which ends when this is dropped. A searcher who reads slowly gets
/// only the latest message.
type SearchUpdates = watch::Sender<Result<pb::FindMatchResponse, Status>>;

pub(super) enum QueueRequest {
    Search(Searcher),
    /// Ends the search of a player who is being erased.
    Erase {
        full_id: String,
    },
}

pub(super) struct Searcher {
    entrant: Entrant,
    rating: i32,
    has_finished_a_race: bool,
    address: IpAddr,
    waiting_since: Instant,
    /// When the client last answered a heartbeat. It is `None` for a search without heartbeats.
    last_answer: Option<LastAnswer>,
    updates: SearchUpdates,
}

impl Searcher {
    pub fn new(
        entrant: Entrant,
        player: &PlayerRecord,
        address: IpAddr,
        last_answer: Option<LastAnswer>,
        updates: SearchUpdates,
    ) -> Self {
        Self {
            entrant,
            rating: player.rating.points(),
            has_finished_a_race: player.profile.rated_games > 0,
            address,
            waiting_since: Instant::now(),
            last_answer,
            updates,
        }
    }

    fn is_responsive(&self) -> bool {
        !self
            .last_answer
            .as_ref()
            .is_some_and(LastAnswer::is_overdue)
    }

    fn to_message(&self) -> pb::Searcher {
        let name = self.entrant.name.as_ref();
        pb::Searcher {
            name: name.map(ToString::to_string).unwrap_or_default(),
            rating: self.rating,
            waited_ms: self.waited_ms().try_into().unwrap_or(u32::MAX),
        }
    }

    fn waited_ms(&self) -> u64 {
        self.waiting_since.elapsed().as_millis() as u64
    }

    fn end(&self, status: Status) {
        _ = self.updates.send(Err(status));
    }
}

pub(super) struct MatchQueue {
    services: Arc<MatchmakingServices>,
    /// In the order of their arrival, except for those who were given priority.
    searchers: Vec<Searcher>,
    /// Whether a request has changed the queue since all searchers were last sent its status.
    has_changed: bool,
    next_pairing: Instant,
}

impl ActorContext for MatchmakingServices {
    fn not_found(&self) -> Status {
        errors::moved()
    }

    fn on_end(&self, _: &Status) {}
}

impl ActorState for MatchQueue {
    type Context = MatchmakingServices;
    // The queue stores nothing. It is an actor so that a cluster has only one.
    type Stored = ();
    type Change = Infallible;
    type Request = QueueRequest;
    type Reply = ();

    fn from_stored(services: Arc<MatchmakingServices>, (): ()) -> Self {
        Self {
            services,
            searchers: Vec::new(),
            has_changed: false,
            next_pairing: Instant::now(),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        (!self.searchers.is_empty()).then_some(self.next_pairing)
    }

    async fn run_due_work(&mut self) {
        if Instant::now() < self.next_pairing {
            return;
        }
        self.next_pairing = Instant::now() + PAIRING_PERIOD;
        let count_before = self.searchers.len();
        self.remove_refused_and_disconnected();
        self.pair_searchers();
        if self.has_changed || self.searchers.len() != count_before {
            self.has_changed = false;
            for searcher in &self.searchers {
                self.send_status(searcher);
            }
        }
    }

    async fn handle_request(&mut self, request: QueueRequest) -> Result<(), Status> {
        match request {
            QueueRequest::Search(searcher) => self.add(searcher)?,
            QueueRequest::Erase { full_id } => self.erase(&full_id),
        }
        self.has_changed = true;
        Ok(())
    }

    async fn sweep(&mut self) {}

    async fn suspend(&mut self) {}

    fn take_change(&mut self) -> Option<Infallible> {
        None
    }

    fn publish(&mut self, _: Option<()>) {}

    fn can_unload(&self) -> bool {
        self.searchers.is_empty()
    }
}

impl MatchmakingServices {
    /// Refuses a searcher who is banned, or a newcomer whose address has walked out too often.
    fn check_searcher(&self, searcher: &Searcher) -> Result<(), Status> {
        let full_id = || self.store.keys().full_id(searcher.entrant.who);
        self.limits
            .sanctions
            .check(searcher.address, Some(full_id))?;
        if !searcher.has_finished_a_race {
            check_newcomer(&self.limits, searcher.address)?;
        }
        Ok(())
    }
}

impl MatchQueue {
    /// Adds a searcher, and ends any earlier search by the same player.
    fn add(&mut self, mut searcher: Searcher) -> Result<(), Status> {
        self.services.check_searcher(&searcher)?;
        let who = searcher.entrant.who;
        for earlier in self
            .searchers
            .extract_if(.., |other| other.entrant.who == who)
        {
            earlier.end(errors::searching_elsewhere());
        }
        let mut position = self.searchers.len();
        if self.services.walkouts.take_priority(who) {
            position = 0;
            // Whoever has waited longest is paired first, so take on the longest wait too.
            if let Some(first) = self.searchers.first() {
                searcher.waiting_since = first.waiting_since;
            }
        }
        self.searchers.insert(position, searcher);
        self.send_status(&self.searchers[position]);
        Ok(())
    }

    fn erase(&mut self, full_id: &str) {
        let keys = self.services.store.keys();
        let is_erased = |searcher: &mut Searcher| keys.full_id(searcher.entrant.who) == full_id;
        for searcher in self.searchers.extract_if(.., is_erased) {
            searcher.end(errors::search_erased());
        }
    }

    fn remove_refused_and_disconnected(&mut self) {
        self.searchers.retain(|searcher| {
            if let Err(refusal) = self.services.check_searcher(searcher) {
                searcher.end(refusal);
                return false;
            }
            !searcher.updates.is_closed()
        });
    }

    /// Takes every pair that can be made out of the queue, and starts a task for its race.
    fn pair_searchers(&mut self) {
        let mut positions = Vec::new();
        let mut candidates = Vec::new();
        for (position, searcher) in self.searchers.iter().enumerate() {
            // A searcher whose client has stopped answering keeps their place, but is not paired.
            if searcher.is_responsive() {
                positions.push(position);
                candidates.push((searcher.rating, searcher.waited_ms()));
            }
        }
        let mut slots: Vec<Option<Searcher>> = self.searchers.drain(..).map(Some).collect();
        for (first, second) in pair(&candidates) {
            let first = slots[positions[first]].take();
            let second = slots[positions[second]].take();
            if let (Some(first), Some(second)) = (first, second) {
                tokio::spawn(run_match(self.services.clone(), [first, second]));
            }
        }
        self.searchers.extend(slots.into_iter().flatten());
    }

    /// Tells a searcher how many are searching, and who the first few others are.
    fn send_status(&self, searcher: &Searcher) {
        let others = self
            .searchers
            .iter()
            .filter(|other| other.entrant.who != searcher.entrant.who)
            .take(MAX_OTHERS_SHOWN)
            .map(Searcher::to_message);
        _ = searcher.updates.send(Ok(pb::FindMatchResponse {
            searching: self.searchers.len() as u32,
            others: others.collect(),
            ..Default::default()
        }));
    }
}

impl Drop for MatchQueue {
    fn drop(&mut self) {
        for searcher in &self.searchers {
            searcher.end(errors::unavailable("the queue has moved; search again"));
        }
    }
}

/// Creates a pair's race and sends both to its room. When the race is over, it charges for it.
async fn run_match(services: Arc<MatchmakingServices>, pair: [Searcher; 2]) {
    let players = pair.each_ref().map(|searcher| PairedPlayer {
        who: searcher.entrant.who,
        address: searcher.address,
    });
    let entrants = pair.each_ref().map(|searcher| searcher.entrant.clone());
    let payer = players[1].address;
    let (name, room) = match start_race(&services.store, &services.rooms, entrants, payer).await {
        Ok(started) => started,
        Err(status) => {
            for searcher in pair {
                searcher.end(status.clone());
            }
            return;
        }
    };
    for searcher in pair {
        let found = pb::FindMatchResponse {
            room: name.to_string(),
            searching: 2,
            ..Default::default()
        };
        // Somebody who has just stopped searching must not lose a race that they never heard of.
        if searcher.updates.send(Ok(found)).is_err() {
            let leave = Command::Act {
                who: searcher.entrant.who,
                stage: 0,
                action: Action::Leave,
            };
            _ = services.rooms.run_server_command(&name, leave).await;
        }
    }
    let racers = settled_racers(room).await;
    services
        .walkouts
        .charge_for_race(&services.limits, players, &racers);
}
