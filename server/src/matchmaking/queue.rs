//! Those who wait for an opponent.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{Action, Command, Entrant, PAIRING_EVERY, pair};
use tokio::sync::watch;
use tokio::time::Instant;
use tonic::Status;

use super::walkouts::{Paired, check_newcomer};
use super::{MatchmakingServices, race};
use crate::actor::{ActorContext, ActorState};
use crate::errors;
use crate::heartbeats::LastAnswer;
use crate::queries::PlayerRecord;
use crate::rooms::settled_racers;

const OTHERS_SHOWN: usize = 8;
const TICK: Duration = Duration::from_millis(PAIRING_EVERY);

/// Only the latest is kept for a searcher who is slow to read. Their stream ends when this is dropped.
type News = watch::Sender<Result<pb::FindMatchResponse, Status>>;

pub(super) enum Request {
    Search(Searcher),
    Erase { full_id: String },
}

pub(super) struct Searcher {
    entrant: Entrant,
    rating: i32,
    has_finished_a_race: bool,
    address: IpAddr,
    since: Instant,
    /// `None` for a search without heartbeats.
    last_answer: Option<LastAnswer>,
    news: News,
}

impl Searcher {
    pub fn new(
        entrant: Entrant,
        player: &PlayerRecord,
        address: IpAddr,
        last_answer: Option<LastAnswer>,
        news: News,
    ) -> Self {
        Self {
            entrant,
            rating: player.rating.points(),
            has_finished_a_race: player.profile.rated_games > 0,
            address,
            since: Instant::now(),
            last_answer,
            news,
        }
    }

    fn is_responsive(&self) -> bool {
        !self
            .last_answer
            .as_ref()
            .is_some_and(LastAnswer::is_overdue)
    }

    fn waited_ms(&self) -> u64 {
        self.since.elapsed().as_millis() as u64
    }

    fn end(&self, why: Status) {
        _ = self.news.send(Err(why));
    }
}

pub(super) struct Queue {
    parts: Arc<MatchmakingServices>,
    /// In the order of their coming.
    searchers: Vec<Searcher>,
    /// Whether anybody has come or gone since all were last told.
    has_changed: bool,
    next_pairing: Instant,
}

impl ActorContext for MatchmakingServices {
    fn not_found(&self) -> Status {
        errors::moved()
    }

    fn end(&self, _: &Status) {}
}

impl ActorState for Queue {
    type Context = MatchmakingServices;
    type Stored = ();
    type Change = Infallible;
    type Request = Request;
    type Reply = ();

    fn open(parts: Arc<MatchmakingServices>, (): ()) -> Self {
        Self {
            parts,
            searchers: Vec::new(),
            has_changed: false,
            next_pairing: Instant::now(),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        (!self.searchers.is_empty()).then_some(self.next_pairing)
    }

    async fn catch_up(&mut self) {
        if Instant::now() < self.next_pairing {
            return;
        }
        self.next_pairing = Instant::now() + TICK;
        let before = self.searchers.len();
        self.drop_the_gone();
        self.start_races();
        if std::mem::take(&mut self.has_changed) || self.searchers.len() != before {
            self.searchers
                .iter()
                .for_each(|searcher| self.tell(searcher));
        }
    }

    async fn answer(&mut self, request: Request) -> Result<(), Status> {
        match request {
            Request::Search(mut searcher) => {
                self.parts.check_searcher(&searcher)?;
                for earlier in self
                    .searchers
                    .extract_if(.., |it| it.entrant.who == searcher.entrant.who)
                {
                    earlier.end(errors::searching_elsewhere());
                }
                let mut place = self.searchers.len();
                if self.parts.walkouts.take_priority(searcher.entrant.who) {
                    place = 0;
                    // Whoever has waited longest is paired first.
                    searcher.since = self
                        .searchers
                        .first()
                        .map_or(searcher.since, |first| first.since);
                }
                self.searchers.insert(place, searcher);
                self.tell(&self.searchers[place]);
            }
            Request::Erase { full_id } => {
                let keys = self.parts.store.keys();
                for erased in self
                    .searchers
                    .extract_if(.., |it| keys.full_id(it.entrant.who) == full_id)
                {
                    erased.end(errors::search_erased());
                }
            }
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

    fn is_vacant(&self) -> bool {
        self.searchers.is_empty()
    }
}

impl MatchmakingServices {
    fn check_searcher(&self, searcher: &Searcher) -> Result<(), Status> {
        let full_id = || self.store.keys().full_id(searcher.entrant.who);
        self.limits
            .sanctions
            .check(searcher.address, Some(full_id))?;
        if searcher.has_finished_a_race {
            Ok(())
        } else {
            check_newcomer(&self.limits, searcher.address)
        }
    }
}

impl Queue {
    fn drop_the_gone(&mut self) {
        self.searchers.retain(|searcher| {
            if let Err(refusal) = self.parts.check_searcher(searcher) {
                searcher.end(refusal);
                return false;
            }
            !searcher.news.is_closed()
        });
    }

    fn start_races(&mut self) {
        // A searcher whose client has stopped answering keeps their place, but is not paired.
        let ready = Vec::from_iter(
            self.searchers
                .iter()
                .enumerate()
                .filter(|(_, it)| it.is_responsive()),
        );
        let pairs = pair(&Vec::from_iter(
            ready.iter().map(|(_, it)| (it.rating, it.waited_ms())),
        ));
        let pairs = Vec::from_iter(
            pairs
                .into_iter()
                .map(|(first, second)| (ready[first].0, ready[second].0)),
        );
        let mut places = Vec::from_iter(self.searchers.drain(..).map(Some));
        for (first, second) in pairs {
            let Some((first, second)) = places[first].take().zip(places[second].take()) else {
                continue;
            };
            tokio::spawn(bring_together(self.parts.clone(), [first, second]));
        }
        self.searchers.extend(places.into_iter().flatten());
    }

    fn tell(&self, searcher: &Searcher) {
        let others = self
            .searchers
            .iter()
            .filter(|other| other.entrant.who != searcher.entrant.who);
        let shown = |other: &Searcher| pb::Searcher {
            name: other
                .entrant
                .name
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default(),
            rating: other.rating,
            waited_ms: other.waited_ms().try_into().unwrap_or(u32::MAX),
        };
        let (searching, others) = (
            self.searchers.len() as u32,
            others.take(OTHERS_SHOWN).map(shown).collect(),
        );
        _ = searcher.news.send(Ok(pb::FindMatchResponse {
            searching,
            others,
            ..Default::default()
        }));
    }
}

async fn bring_together(parts: Arc<MatchmakingServices>, pair: [Searcher; 2]) {
    let paired = pair.each_ref().map(|it| Paired {
        who: it.entrant.who,
        address: it.address,
    });
    let entrants = pair.each_ref().map(|it| it.entrant.clone());
    let started = race::start(&parts.store, &parts.rooms, entrants, paired[1].address).await;
    let room = started
        .as_ref()
        .map(|(name, _)| name)
        .map_err(Status::clone);
    for Searcher { entrant, news, .. } in pair {
        let found = room.clone().map(|room| pb::FindMatchResponse {
            room: room.to_string(),
            searching: 2,
            ..Default::default()
        });
        // Somebody who has given up just now must not lose a race that they never heard of.
        if let (Err(_), Ok(room)) = (news.send(found), &room) {
            _ = parts
                .rooms
                .order(
                    room,
                    Command::Act {
                        who: entrant.who,
                        stage: 0,
                        action: Action::Leave,
                    },
                )
                .await;
        }
    }
    if let Ok((_, handle)) = started {
        let racers = settled_racers(handle).await;
        parts.walkouts.settle(&parts.limits, paired, &racers);
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.searchers.iter().for_each(|searcher| {
            searcher.end(errors::unavailable("the queue has moved; search again"))
        });
    }
}
