//! The world's actor. It plays on what it has in memory, and says what it lacks.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use prost::Message;
use sweepers_api::pb;
use sweepers_game::world::{
    self, Claim, DiggerId, Dug, FREEZE_MS, Lack, Outcome, Page, Sector, SectorId, Spot,
};
use sweepers_game::{Identity, Refusal};
use tokio::time::Instant;
use tonic::Status;

use super::ask::{Answer, Delivery, Needs, Ticket, Wish};
use super::cache::Cache;
use super::diggers::Diggers;
use super::taps::Taps;
use super::{WorldServices, messages};
use crate::actor::{ActorContext, ActorState};
use crate::clock::unix_ms;
use crate::errors;
use crate::identity::Caller;
use crate::queries::world::{Digger, Unlisted, WorldChange};

pub(super) struct Around {
    pub parts: WorldServices,
    pub taps: Taps,
}

impl ActorContext for Around {
    fn not_found(&self) -> Status {
        errors::moved()
    }

    fn end(&self, status: &Status) {
        self.taps.end_all(status);
    }
}

pub(super) struct Live {
    around: Arc<Around>,
    /// Tells this load of the world from any other.
    load: u64,
    /// `None` for one that is untouched.
    sectors: Cache<SectorId, Option<Box<Sector>>>,
    diggers: Diggers,
    /// From an earlier load, until they have been read.
    unlisted: Vec<Identity>,
    has_begun: bool,
    /// Where newcomers are sent.
    busy_spot: Spot,
    batch: Batch,
}

/// What has happened since the last commit.
#[derive(Default)]
struct Batch {
    /// The changed sectors, as they were before.
    earlier: BTreeMap<SectorId, Sector>,
    movers: HashMap<SectorId, Vec<pb::Digger>>,
    to_show: Vec<(u64, pb::Window)>,
    moves: u64,
}

impl Live {
    fn sector(&self, id: SectorId) -> Option<&Sector> {
        self.sectors.get(&id)?.as_deref()
    }

    fn page(&self, id: SectorId) -> Page<'_> {
        self.sectors.get(&id).map_or(Page::Missing, |sector| {
            sector.as_deref().map_or(Page::Untouched, Page::Dealt)
        })
    }

    fn missing(&self, sectors: Lack, digger: Option<Identity>) -> Answer {
        Answer::Missing(Needs {
            ticket: Ticket {
                load: self.load,
                tick: self.sectors.now(),
            },
            sectors,
            digger,
        })
    }

    /// What is in memory is never older than a delivery.
    fn receive(
        &mut self,
        Delivery {
            ticket,
            sectors,
            digger,
        }: Delivery,
    ) {
        if ticket.load == self.load && self.sectors.is_current(ticket.tick) {
            for (id, sector) in sectors {
                if self.sector(id).is_none() {
                    self.sectors.insert(id, sector.map(Box::new));
                }
            }
        }
        let loaded = &mut self.diggers.loaded;
        if let Some((who, digger)) =
            digger.filter(|_| ticket.load == self.load && loaded.is_current(ticket.tick))
            && loaded.get(&who).is_none_or(|known| known.id != digger.id)
        {
            loaded.insert(who, digger);
        }
    }

    fn keep(&mut self, dug: &mut Dug) {
        for (id, sector) in std::mem::take(&mut dug.sectors) {
            if let Some(Some(kept)) = self.sectors.change(&id) {
                let earlier = std::mem::replace(&mut **kept, sector);
                self.batch.earlier.entry(id).or_insert(earlier);
            }
        }
    }

    fn join(&mut self, who: Identity, entered: Digger) -> Answer {
        let is_loaded = self
            .diggers
            .loaded
            .get(&who)
            .is_some_and(|digger| digger.id == entered.id);
        let Some(digger) = is_loaded.then(|| self.diggers.change(who)).flatten() else {
            return self.missing(Lack::default(), Some(who));
        };
        (digger.name, digger.is_bot) = (entered.name, entered.is_bot);
        Answer::Joined {
            you: digger.message(),
            score: digger.career.score,
            busy_spot: self.busy_spot,
        }
    }

    fn dig(
        &mut self,
        who: Identity,
        moves: &[(Claim, Spot)],
        request_id: String,
    ) -> Result<Answer, Status> {
        let Some(Digger { id, career, .. }) = self.diggers.loaded.get(&who) else {
            return Ok(self.missing(Lack::default(), Some(who)));
        };
        // A longer wait was set by a node whose clock is ahead.
        let (now, score) = (unix_ms(), career.score);
        let wait = Some(career.frozen_until.saturating_sub(now))
            .filter(|&wait| wait <= FREEZE_MS)
            .unwrap_or(0);
        if let Some((_, outcomes)) = career
            .receipt
            .as_ref()
            .filter(|(known, _)| *known == request_id)
        {
            return Ok(Answer::Dug(pb::DigResponse {
                outcomes: outcomes.clone(),
                score,
                frozen_ms: wait as u32,
            }));
        } else if wait > 0 {
            return Err(errors::from_rules(&Refusal::TooSoon(wait)));
        }
        let mut dug = match world::dig(&|id| self.page(id), *id, moves) {
            Ok(dug) => dug,
            Err(lack) => return Ok(self.missing(lack, None)),
        };
        self.keep(&mut dug);
        self.batch.moves += dug.outcomes.len() as u64;
        let outcomes = Vec::from_iter(
            dug.outcomes
                .iter()
                .map(|&outcome| pb::DigOutcome::from(outcome) as i32),
        );
        let frozen_ms = if dug.outcomes.last() == Some(&Outcome::Mistake) {
            FREEZE_MS
        } else {
            0
        };
        let last_change = dug
            .outcomes
            .iter()
            .rposition(|outcome| matches!(outcome, Outcome::Right | Outcome::Mistake));
        if (last_change.is_some() || !request_id.is_empty())
            && let Some(digger) = self.diggers.change(who)
        {
            let career = &mut digger.career;
            career.receipt = (!request_id.is_empty()).then(|| (request_id, outcomes.clone()));
            if let Some((_, spot)) = last_change.map(|place| moves[place]) {
                career.score_by(now, |score| dug.add_to(score));
                (career.spot, career.dug_at, career.frozen_until) = (spot, now, now + frozen_ms);
                self.batch
                    .movers
                    .entry(spot.sector())
                    .or_default()
                    .push(digger.message());
                self.busy_spot = spot;
            }
        }
        Ok(Answer::Dug(pb::DigResponse {
            outcomes,
            score: dug.add_to(score),
            frozen_ms: frozen_ms as u32,
        }))
    }

    fn erase(&mut self, full_id: &str) -> Answer {
        let Around { taps, parts } = &*self.around;
        let check = |caller: &Caller| match caller.identity {
            Some(who) if parts.store.keys().full_id(who) == full_id => Err(errors::digger_erased()),
            _ => Ok(()),
        };
        if let Some(id) = self.diggers.erase(full_id) {
            taps.patrol(check, |_| false);
            taps.tell_all(
                &pb::WatchWorldResponse {
                    erased_ids: vec![id],
                    ..Default::default()
                }
                .encode_to_vec(),
            );
            for movers in self.batch.movers.values_mut() {
                movers.retain(|digger| digger.id != id);
            }
        }
        Answer::Erased
    }

    fn show(&mut self, tap: u64, window: pb::Window, who: Option<Identity>) -> Answer {
        let unknown = window
            .sectors()
            .filter(|id| self.sectors.get(id).is_none())
            .collect();
        let lack = Lack {
            unknown,
            ..Lack::default()
        };
        if lack != Lack::default() {
            return self.missing(lack, None);
        }
        self.batch.to_show.push((tap, window));
        Answer::Shown {
            is_bot: who
                .and_then(|who| self.diggers.loaded.get(&who))
                .is_some_and(|it| it.is_bot),
        }
    }
}

impl ActorState for Live {
    type Context = Around;
    type Stored = Unlisted;
    type Change = WorldChange;
    type Request = (Wish, Option<Delivery>);
    type Reply = Answer;

    fn open(around: Arc<Around>, Unlisted(unlisted): Unlisted) -> Self {
        around.taps.doubt_all();
        around.taps.announce(around.parts.online.announcement());
        Self {
            sectors: Cache::new(around.parts.limits.config.max_sectors),
            around,
            load: rand::random(),
            diggers: Diggers::new(),
            unlisted,
            has_begun: false,
            busy_spot: Spot::default(),
            batch: Batch::default(),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    /// The one wait for the store: after a load, for those whom the table lacks.
    async fn catch_up(&mut self) {
        if !self.unlisted.is_empty()
            && let Ok(diggers) = self
                .around
                .parts
                .store
                .world()
                .diggers(&self.unlisted)
                .await
        {
            self.unlisted.clear();
            self.diggers.inherit(diggers);
        }
    }

    async fn answer(&mut self, (wish, delivery): Self::Request) -> Result<Answer, Status> {
        delivery
            .into_iter()
            .for_each(|delivery| self.receive(delivery));
        if !self.has_begun {
            match world::begin(&|id| self.page(id)) {
                Ok(mut dug) => self.keep(&mut dug),
                Err(lack) => return Ok(self.missing(lack, None)),
            }
            self.has_begun = true;
        }
        match wish {
            Wish::Join(who, entered) => Ok(self.join(who, *entered)),
            Wish::Dig {
                who,
                moves,
                request_id,
            } => self.dig(who, &moves, request_id),
            Wish::Show { tap, window, who } => Ok(self.show(tap, window, who)),
            Wish::Erase { full_id } => Ok(self.erase(&full_id)),
            Wish::Active => Ok(Answer::Active(self.diggers.active())),
        }
    }

    async fn sweep(&mut self) {
        self.diggers.list_soon();
        let WorldServices {
            limits,
            store,
            online,
            ..
        } = &self.around.parts;
        self.around.taps.announce(online.announcement());
        let check = |caller: &Caller| {
            limits.sanctions.check(
                caller.peer.address,
                caller.identity.map(|who| move || store.keys().full_id(who)),
            )
        };
        for peer in self.around.taps.patrol(check, |since| {
            since.elapsed() > limits.config.unread_timeout()
        }) {
            peer.hang_up();
        }
    }

    async fn suspend(&mut self) {
        self.diggers.list_soon();
    }

    fn take_change(&mut self) -> Option<WorldChange> {
        let (changed, listing) = self.diggers.take_changes();
        let mut change = WorldChange::new(changed, listing);
        for (&id, earlier) in &self.batch.earlier {
            self.sector(id)
                .into_iter()
                .for_each(|sector| change.add_sector(id, earlier, sector));
        }
        (!change.is_empty()).then_some(change)
    }

    fn publish(&mut self, erased: Option<Vec<DiggerId>>) {
        let Batch {
            earlier,
            mut movers,
            to_show,
            moves,
        } = std::mem::take(&mut self.batch);
        let Around {
            taps,
            parts: WorldServices { metrics, .. },
        } = &*self.around;
        let erased = erased.unwrap_or_default();
        for (id, earlier) in earlier {
            let Some(sector) = self.sector(id).filter(|sector| sector.is_awake()) else {
                continue;
            };
            let mut diggers = movers.remove(&id).unwrap_or_default();
            diggers.retain(|digger| !erased.contains(&digger.id));
            taps.tell(id, || {
                pb::WatchWorldResponse {
                    diggers,
                    ..messages::news(id, &earlier, sector)
                }
                .encode_to_vec()
            });
        }
        for (tap, window) in to_show {
            let awake = window.sectors().filter_map(|id| {
                Some(messages::whole(
                    id,
                    self.sector(id).filter(|it| it.is_awake())?,
                ))
            });
            taps.show(
                tap,
                pb::WatchWorldResponse {
                    sectors: awake.collect(),
                    ..Default::default()
                }
                .encode_to_vec(),
            );
        }
        if !erased.is_empty() {
            self.diggers
                .loaded
                .remove_if(|digger| erased.contains(&digger.id));
        }
        self.sectors.end_batch(Option::is_some);
        self.diggers.loaded.end_batch(|_| true);
        metrics.moves.inc_by(moves);
        metrics.world_sectors.set(self.sectors.len() as i64);
        metrics.world_diggers.set(self.diggers.loaded.len() as i64);
    }

    /// A feed holds a handle, which keeps the actor.
    fn is_vacant(&self) -> bool {
        true
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let metrics = &self.around.parts.metrics;
        metrics.world_sectors.set(0);
        metrics.world_diggers.set(0);
    }
}
