//! What a mute or a ban does to chat and to names, alike in rooms and in the world.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sweepers_api::pb;
use sweepers_api::pb::watch_response::Event;
use sweepers_game::{ChatText, Identity, PlayerName};
use tonic::Status;

use super::fields::player_name;
use crate::errors;
use crate::identity::Caller;
use crate::limits::{INDEXED_ROW_BYTES, Limits};
use crate::queries::Keys;
use crate::rooms::ReplayEncoder;
use crate::rpc::Service;

/// The made-up names of those in a replay who are muted or banned, by player id.
pub(crate) struct HiddenNames {
    limits: Arc<Limits>,
    keys: Keys,
    names: HashMap<u32, String>,
    /// The ids of all who have had a seat in the replay so far.
    seated: HashSet<u32>,
}

impl HiddenNames {
    pub fn new(limits: Arc<Limits>, keys: Keys) -> Self {
        Self {
            limits,
            keys,
            names: HashMap::new(),
            seated: HashSet::new(),
        }
    }

    /// Hides names in the `frames` that `encoder` has just made.
    pub fn apply(&mut self, encoder: &mut ReplayEncoder, frames: &mut [pb::ReplayFrame]) {
        for (player, who) in encoder.take_seated() {
            self.seated.insert(player.get());
            let mut name = String::new();
            if self
                .limits
                .sanctions
                .hide_name(&self.keys.full_id(who), &mut name)
            {
                self.names.insert(player.get(), name);
            }
        }
        for frame in frames {
            self.apply_to_frame(frame);
        }
    }

    fn apply_to_frame(&self, frame: &mut pb::ReplayFrame) {
        let (players, log, results) = match frame.event.as_mut().and_then(|it| it.event.as_mut()) {
            Some(Event::Snapshot(it)) => (&mut it.players, &mut it.log, &mut it.results),
            Some(Event::Delta(it)) => (&mut it.players, &mut it.log, &mut it.results),
            _ => return,
        };
        // Drop the lines about players who left before the stage. The replay does not have their
        // identities, so it cannot tell whether their names should be hidden.
        log.retain(|line| line.player_id == 0 || self.seated.contains(&line.player_id));
        let players = players.iter_mut().map(|it| (it.id, &mut it.name));
        let log = log.iter_mut().map(|it| (it.player_id, &mut it.name));
        let results = results.iter_mut().map(|it| (it.player_id, &mut it.name));
        for (player, name) in players.chain(log).chain(results) {
            // A delta leaves out a name that has not changed.
            if let Some(made_up) = self.names.get(&player).filter(|_| !name.is_empty()) {
                name.clone_from(made_up);
            }
        }
    }
}

impl Service {
    /// Validates a line of chat, and charges its author for it.
    pub(crate) fn admit_chat(&self, caller: &Caller, text: &str) -> Result<ChatText, Status> {
        let text = ChatText::new(text).map_err(errors::invalid)?;
        self.charge_for_chat(caller.who()?)?;
        Ok(text)
    }

    /// Refuses a player who may not chat now, and otherwise counts one line against their limit.
    pub(crate) fn charge_for_chat(&self, who: Identity) -> Result<(), Status> {
        if self.switches.no_chat {
            return Err(errors::denied(
                "TURNED_OFF",
                "this server has no chat (--no-chat)",
            ));
        }
        self.check_not_muted(who)?;
        Ok(self.limits.chat.take(who, 1)?)
    }

    pub(crate) fn check_not_muted(&self, who: Identity) -> Result<(), Status> {
        self.limits
            .sanctions
            .check_chat(&self.store.keys().full_id(who))
    }

    /// Validates the name under which the caller wants to play. That of a muted player is ignored.
    pub(crate) fn chosen_name(
        &self,
        caller: &Caller,
        text: &str,
    ) -> Result<Option<PlayerName>, Status> {
        let name = player_name(text)?;
        Ok(name.filter(|_| !self.is_muted(caller)))
    }

    /// The name in a player's profile, for a caller who has chosen none.
    pub(crate) fn profile_name(
        &self,
        caller: &Caller,
        profile: &pb::Profile,
    ) -> Option<PlayerName> {
        PlayerName::new(&profile.name)
            .ok()
            .filter(|_| !self.is_muted(caller))
    }

    fn is_muted(&self, caller: &Caller) -> bool {
        let sanctions = &self.limits.sanctions;
        caller
            .identity
            .is_some_and(|who| sanctions.is_muted(|| self.store.keys().full_id(who)))
    }

    /// Hides the names of those who are muted or banned.
    pub(crate) fn hide_names<'a>(&self, members: impl IntoIterator<Item = &'a mut pb::Member>) {
        for member in members {
            self.limits
                .sanctions
                .hide_name(&member.full_id, &mut member.name);
        }
    }

    /// [`Self::hide_names`] for the summary of a replay.
    pub(crate) fn hide_names_in_replay(&self, replay: &mut pb::ReplaySummary) {
        self.hide_names(&mut replay.members);
        for result in &mut replay.results {
            self.limits
                .sanctions
                .hide_name(&result.full_id, &mut result.name);
        }
    }

    /// Charges the caller for a report of a line of chat. It must be called before the line is looked up.
    pub(crate) fn admit_report(&self, caller: &Caller) -> Result<(), Status> {
        let address = caller.peer.address;
        caller.who()?;
        self.limits.storage.check(address)?;
        self.limits.creations.take(address, 1)?;
        self.limits.storage.charge(address, INDEXED_ROW_BYTES);
        Ok(())
    }
}
