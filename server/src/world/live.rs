//! The state of the world's actor. It plays moves on the sectors and diggers that it has in
//! memory. If a command needs others, it changes nothing and replies with what is missing.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use prost::Message;
use sweepers_api::pb;
use sweepers_game::world::{
    self, Claim, ClaimOutcome, DigResult, DiggerId, FREEZE_MS, MissingSectors, Mover, Sector,
    SectorId, SectorLookup, WorldCell,
};
use sweepers_game::{Identity, Refusal};
use tokio::time::Instant;
use tonic::Status;

use super::cache::Cache;
use super::diggers::LoadedDiggers;
use super::feed::WorldFeed;
use super::nearby::{NearbyPlayers, Speaker};
use super::request::{LoadStamp, LoadedData, MissingData, WorldCommand, WorldReply, WorldRequest};
use super::{WorldServices, messages};
use crate::actor::{ActorContext, ActorHandle, ActorState, Dealer, SubscriberId};
use crate::errors;
use crate::queries::world::{Digger, Unlisted, WorldChange};
use crate::util::clock::unix_ms;

pub(super) type WorldHandle = ActorHandle<LiveWorld>;

/// The part of the world's actor that survives a reload.
pub(super) struct WorldContext {
    pub services: WorldServices,
    pub dealer: Dealer,
    pub feed: WorldFeed,
    pub nearby: Mutex<NearbyPlayers>,
    /// How often the actor has loaded its state.
    pub load_count: AtomicU64,
}

impl ActorContext for WorldContext {
    fn not_found(&self) -> Status {
        errors::moved()
    }

    fn on_end(&self, status: &Status) {
        self.feed.end(status);
    }
}

pub(super) struct LiveWorld {
    context: Arc<WorldContext>,
    /// Tells this state from the ones that the actor had before it reloaded.
    generation: u64,
    /// A sector is `None` if it is known never to have been dealt.
    sectors: Cache<SectorId, Option<Box<Sector>>>,
    diggers: LoadedDiggers,
    /// The diggers whose scores had not reached the score table when this state was loaded. The
    /// list is emptied once they have been read into `diggers`.
    unlisted_at_load: Vec<Identity>,
    /// Whether the world's first sector is known to be awake.
    has_begun: bool,
    /// Where the latest move was made. Newcomers are sent there.
    busy_cell: WorldCell,
    batch: WorldBatch,
}

/// What has happened since the last commit.
#[derive(Default)]
struct WorldBatch {
    /// The changed sectors, as they were before the batch.
    sectors_before: BTreeMap<SectorId, Sector>,
    /// The diggers who have moved, by the sector of their last move.
    movers: HashMap<SectorId, Vec<pb::Digger>>,
    /// The subscribers who have asked for their whole window.
    windows_to_send: Vec<(SubscriberId, pb::Window)>,
    move_count: u64,
}

impl ActorState for LiveWorld {
    type Context = WorldContext;
    type Stored = Unlisted;
    type Change = WorldChange;
    type Request = WorldRequest;
    type Reply = WorldReply;

    fn from_stored(context: Arc<WorldContext>, Unlisted(unlisted_at_load): Unlisted) -> Self {
        context.feed.resync_all();
        context
            .feed
            .announce(context.services.online.announcement());
        Self {
            generation: context.load_count.fetch_add(1, Ordering::Relaxed),
            sectors: Cache::new(context.services.limits.config.max_sectors),
            context,
            diggers: LoadedDiggers::new(),
            unlisted_at_load,
            has_begun: false,
            busy_cell: WorldCell::default(),
            batch: WorldBatch::default(),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    /// Reads the diggers in `unlisted_at_load`, and tries again in the next batch if that fails.
    /// This is the only query for which the actor itself waits.
    async fn run_due_work(&mut self) {
        if self.unlisted_at_load.is_empty() {
            return;
        }
        let queries = self.context.services.store.world();
        if let Ok(diggers) = queries.diggers(&self.unlisted_at_load).await {
            self.unlisted_at_load.clear();
            self.diggers.add_unlisted(diggers);
        }
    }

    async fn handle_request(&mut self, request: WorldRequest) -> Result<WorldReply, Status> {
        if let Some(loaded) = request.loaded {
            self.accept_loaded(loaded);
        }
        if !self.has_begun {
            match world::begin(&|id| self.page(id)) {
                Ok(mut dug) => self.apply_sector_changes(&mut dug),
                Err(sectors) => return Ok(self.missing_sectors(sectors)),
            }
            self.has_begun = true;
        }
        match request.command {
            WorldCommand::Join { who, stored } => Ok(self.join(who, *stored)),
            WorldCommand::Dig {
                who,
                moves,
                request_id,
            } => self.dig(who, &moves, request_id),
            WorldCommand::SendWindow {
                subscriber,
                window,
                who,
            } => Ok(self.queue_window(subscriber, window, who)),
            WorldCommand::Identify(who) => Ok(self.identify(who)),
            WorldCommand::ListActive => Ok(WorldReply::Active(self.diggers.active())),
            WorldCommand::Erase { full_id } => {
                self.erase(&full_id);
                Ok(WorldReply::Erased)
            }
        }
    }

    async fn sweep(&mut self) {
        self.diggers.request_table_update();
        self.hide_sanctioned_names();
        let WorldContext {
            services,
            feed,
            nearby,
            ..
        } = &*self.context;
        nearby.lock().expire();
        feed.announce(services.online.announcement());
        feed.dismiss(|subscriber| {
            let full_id = subscriber
                .identity
                .map(|who| move || services.store.keys().full_id(who));
            services
                .limits
                .sanctions
                .check(subscriber.peer.address, full_id)
        });
        feed.disconnect_stalled(services.limits.config.unread_timeout());
    }

    async fn suspend(&mut self) {
        self.diggers.request_table_update();
    }

    fn take_change(&mut self) -> Option<WorldChange> {
        let changed_diggers = self.diggers.take_changed();
        let table_update = self.diggers.take_table_update();
        let mut change = WorldChange::new(changed_diggers, table_update);
        for (&id, before) in &self.batch.sectors_before {
            if let Some(sector) = self.sector(id) {
                change.add_sector(id, before, sector);
            }
        }
        (!change.is_empty()).then_some(change)
    }

    /// The receipt names the changed diggers who turned out to have been erased from the database.
    fn publish(&mut self, erased: Option<Vec<DiggerId>>) {
        let erased = erased.unwrap_or_default();
        let mut batch = std::mem::take(&mut self.batch);
        let WorldContext { services, feed, .. } = &*self.context;
        for (id, before) in batch.sectors_before {
            let Some(sector) = self.awake_sector(id) else {
                continue;
            };
            let mut diggers = batch.movers.remove(&id).unwrap_or_default();
            diggers.retain(|digger| !erased.contains(&digger.id));
            feed.publish(id, || {
                let mut update = messages::sector_update(id, &before, sector);
                update.diggers = diggers;
                update.encode_to_vec()
            });
        }
        for (subscriber, window) in batch.windows_to_send {
            feed.send_window(subscriber, self.window_message(window).encode_to_vec());
        }

        if !erased.is_empty() {
            self.diggers
                .cache
                .remove_if(|digger| erased.contains(&digger.id));
        }
        self.sectors.end_batch(Option::is_some);
        self.diggers.cache.end_batch(|_| true);

        let metrics = &services.metrics;
        metrics.moves.inc_by(batch.move_count);
        metrics.world_sectors.set(self.sectors.len() as i64);
        metrics.world_diggers.set(self.diggers.cache.len() as i64);
    }

    /// Open feeds need no check here, because each holds a handle, which keeps the actor loaded.
    fn can_unload(&self) -> bool {
        true
    }
}

impl LiveWorld {
    /// Returns a sector if it is in memory and has been dealt.
    fn sector(&self, id: SectorId) -> Option<&Sector> {
        self.sectors.get(&id)?.as_deref()
    }

    /// Returns a sector if it is in memory and players can see it.
    fn awake_sector(&self, id: SectorId) -> Option<&Sector> {
        self.sector(id).filter(|sector| sector.is_awake())
    }

    /// Looks up a sector for the game's rules.
    fn page(&self, id: SectorId) -> SectorLookup<'_> {
        match self.sectors.get(&id) {
            None => SectorLookup::Missing,
            Some(None) => SectorLookup::Untouched,
            Some(Some(sector)) => SectorLookup::Dealt(sector),
        }
    }

    fn stamp(&self) -> LoadStamp {
        LoadStamp {
            generation: self.generation,
            batch: self.sectors.current_batch(),
        }
    }

    fn missing_sectors(&self, sectors: MissingSectors) -> WorldReply {
        WorldReply::Missing(MissingData {
            stamp: self.stamp(),
            sectors,
            digger: None,
        })
    }

    fn missing_digger(&self, who: Identity) -> WorldReply {
        WorldReply::Missing(MissingData {
            stamp: self.stamp(),
            sectors: MissingSectors::default(),
            digger: Some(who),
        })
    }

    /// Puts loaded data into the caches, unless it may be out of date. What is already in memory
    /// is kept, because it is at least as new.
    fn accept_loaded(&mut self, loaded: LoadedData) {
        let stamp = loaded.stamp;
        if stamp.generation != self.generation {
            return;
        }
        if self.sectors.is_read_current(stamp.batch) {
            for (id, sector) in loaded.sectors {
                if self.sector(id).is_none() {
                    self.sectors.insert(id, sector.map(Box::new));
                }
            }
        }
        let diggers = &mut self.diggers.cache;
        if let Some((who, digger)) = loaded.digger
            && diggers.is_read_current(stamp.batch)
            // A player who was erased and has joined again has a new id.
            && diggers.get(&who).is_none_or(|cached| cached.id != digger.id)
        {
            diggers.insert(who, digger);
        }
    }

    /// Moves the changed sectors out of `dug` into the cache, and notes how they were before.
    fn apply_sector_changes(&mut self, dug: &mut DigResult) {
        for (id, sector) in std::mem::take(&mut dug.sectors) {
            if let Some(Some(cached)) = self.sectors.get_mut(&id) {
                let before = std::mem::replace(&mut **cached, sector);
                self.batch.sectors_before.entry(id).or_insert(before);
            }
        }
    }

    fn join(&mut self, who: Identity, stored: Digger) -> WorldReply {
        let cached = self.diggers.cache.get(&who);
        if cached.is_some_and(|cached| cached.id == stored.id)
            && let Some(digger) = self.diggers.get_mut(who)
        {
            digger.name = stored.name;
            digger.is_bot = stored.is_bot;
            return WorldReply::Joined {
                you: digger.message(),
                score: digger.state.score,
                busy_cell: self.busy_cell,
            };
        }
        self.missing_digger(who)
    }

    fn dig(
        &mut self,
        who: Identity,
        moves: &[(Claim, WorldCell)],
        request_id: String,
    ) -> Result<WorldReply, Status> {
        let Some(digger) = self.diggers.cache.get(&who) else {
            return Ok(self.missing_digger(who));
        };
        let now = unix_ms();
        let score_before = digger.state.score;
        let still_frozen_ms = freeze_left_ms(digger, now);
        if let Some((last_request_id, outcomes)) = &digger.state.receipt
            && *last_request_id == request_id
        {
            return Ok(WorldReply::Dug(pb::DigResponse {
                outcomes: outcomes.clone(),
                score: score_before,
                frozen_ms: still_frozen_ms as u32,
            }));
        }
        if still_frozen_ms > 0 {
            return Err(errors::from_refusal(&Refusal::TooSoon(still_frozen_ms)));
        }

        let mover = Mover {
            id: digger.id,
            is_bot: digger.is_bot,
        };
        let mut dug = match world::dig(&|id| self.page(id), mover, moves) {
            Ok(dug) => dug,
            Err(sectors) => return Ok(self.missing_sectors(sectors)),
        };
        self.apply_sector_changes(&mut dug);
        self.batch.move_count += dug.outcomes.len() as u64;
        let outcomes: Vec<i32> = dug
            .outcomes
            .iter()
            .map(|&outcome| pb::DigOutcome::from(outcome) as i32)
            .collect();
        let ends_in_mistake = dug.outcomes.last() == Some(&ClaimOutcome::Mistake);
        let frozen_ms = if ends_in_mistake { FREEZE_MS } else { 0 };
        // The last move that changed the board is where other players will see this digger.
        let last_changed_cell = dug
            .outcomes
            .iter()
            .rposition(|outcome| matches!(outcome, ClaimOutcome::Right | ClaimOutcome::Mistake))
            .map(|index| moves[index].1);

        let has_request_id = !request_id.is_empty();
        if (last_changed_cell.is_some() || has_request_id)
            && let Some(digger) = self.diggers.get_mut(who)
        {
            let state = &mut digger.state;
            state.receipt = has_request_id.then(|| (request_id, outcomes.clone()));
            if let Some(cell) = last_changed_cell {
                state.update_score(now, |score| dug.score_after(score));
                state.cell = cell;
                state.dug_at = now;
                state.frozen_until = now + frozen_ms;
                let movers = self.batch.movers.entry(cell.sector()).or_default();
                movers.push(digger.message());
                self.busy_cell = cell;
            }
        }
        Ok(WorldReply::Dug(pb::DigResponse {
            outcomes,
            score: dug.score_after(score_before),
            frozen_ms: frozen_ms as u32,
        }))
    }

    fn identify(&self, who: Identity) -> WorldReply {
        let Some(digger) = self.diggers.cache.get(&who) else {
            return self.missing_digger(who);
        };
        let mut name = digger.name.clone();
        self.context
            .services
            .limits
            .sanctions
            .hide_name(&digger.key, &mut name);
        WorldReply::Identified(Speaker {
            id: digger.id,
            full_id: digger.key.clone(),
            name,
        })
    }

    /// Takes the names and the chat of players who have just been muted or banned off every screen.
    fn hide_sanctioned_names(&mut self) {
        let sanctions = &self.context.services.limits.sanctions;
        if !sanctions.has_player_sanctions() {
            return;
        }
        let mut renamed = HashMap::new();
        for digger in self.diggers.cache.values_mut() {
            let name = digger.name.clone();
            sanctions.hide_name(&digger.key, &mut digger.name);
            if digger.name != name {
                renamed.insert(digger.key.clone(), digger.id);
            }
        }
        if !renamed.is_empty() {
            self.context
                .nearby
                .lock()
                .remove(|full_id| renamed.contains_key(full_id));
            let update = pb::WatchWorldResponse {
                erased_ids: renamed.into_values().collect(),
                ..Default::default()
            };
            self.context.feed.publish_to_all(&update.encode_to_vec());
        }
    }

    /// Forgets an erased player, ends their feeds, and tells all other feeds to remove them.
    fn erase(&mut self, full_id: &str) {
        self.context.nearby.lock().remove(|other| other == full_id);
        let Some(id) = self.diggers.erase(full_id) else {
            return;
        };
        let WorldContext { services, feed, .. } = &*self.context;
        feed.dismiss(|subscriber| match subscriber.identity {
            Some(who) if services.store.keys().full_id(who) == full_id => {
                Err(errors::digger_erased())
            }
            _ => Ok(()),
        });
        let update = pb::WatchWorldResponse {
            erased_ids: vec![id],
            ..Default::default()
        };
        feed.publish_to_all(&update.encode_to_vec());
        for movers in self.batch.movers.values_mut() {
            movers.retain(|digger| digger.id != id);
        }
    }

    /// Notes that a subscriber is to be sent its whole window once this batch is committed.
    fn queue_window(
        &mut self,
        subscriber: SubscriberId,
        window: pb::Window,
        who: Option<Identity>,
    ) -> WorldReply {
        let not_in_memory = window.sectors().filter(|id| self.sectors.get(id).is_none());
        let missing = MissingSectors {
            unknown: not_in_memory.collect(),
            ..MissingSectors::default()
        };
        if !missing.unknown.is_empty() {
            return self.missing_sectors(missing);
        }
        self.batch.windows_to_send.push((subscriber, window));
        let digger = who.and_then(|who| self.diggers.cache.get(&who));
        WorldReply::WindowSent {
            is_bot: digger.is_some_and(|digger| digger.is_bot),
        }
    }

    fn window_message(&self, window: pb::Window) -> pb::WatchWorldResponse {
        let mut message = pb::WatchWorldResponse::default();
        self.context.nearby.lock().add_to(&mut message, window);
        for id in window.sectors() {
            if let Some(sector) = self.awake_sector(id) {
                message.sectors.push(messages::whole_sector(id, sector));
            }
        }
        message
    }
}

/// How long a digger must still wait after a mistake, at the Unix time `now`.
fn freeze_left_ms(digger: &Digger, now: u64) -> u64 {
    let left = digger.state.frozen_until.saturating_sub(now);
    // No freeze is longer than this, so such a one was set by a node whose clock is ahead.
    if left > FREEZE_MS { 0 } else { left }
}

impl Drop for LiveWorld {
    fn drop(&mut self) {
        let metrics = &self.context.services.metrics;
        metrics.world_sectors.set(0);
        metrics.world_diggers.set(0);
    }
}
