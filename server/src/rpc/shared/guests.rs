//! Access control for a server that is not open to everybody: a hosted game, which needs an
//! invitation, or a player's local server, which needs a secret.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use sweepers_api::INVITATION_HEADER;
use sweepers_game::{Identity, Options, RoomName};
use tonic::Status;
use tonic::metadata::MetadataMap;

use crate::config::Access;
use crate::db::DbError;
use crate::errors;
use crate::identity::{Caller, is_same_secret};
use crate::limits::Limits;
use crate::queries::Store;

/// Tokens beyond this many are not remembered, and must show the invitation with every call.
const MAX_GUESTS: usize = 10_000;

/// Enforces the server's [`Access`], and remembers the tokens that have shown its invitation.
pub(crate) struct Guests {
    access: Access,
    limits: Arc<Limits>,
    store: Arc<Store>,
    /// The [`guest_pass`] of each token that has shown the invitation.
    passes: Mutex<HashSet<String>>,
}

/// What is stored for a token that has shown the invitation. It is a hash of both, so that a new
/// invitation keeps the earlier guests out.
fn guest_pass(invitation: &RoomName, who: Identity) -> String {
    hex::encode(
        Sha256::new_with_prefix(invitation.as_str())
            .chain_update(who.0)
            .finalize(),
    )
}

impl Guests {
    pub async fn load(
        access: Access,
        limits: Arc<Limits>,
        store: Arc<Store>,
    ) -> Result<Self, DbError> {
        let passes = match access {
            Access::Invitation(_) => store.guests().guest_passes().await?,
            Access::Open | Access::Secret(_) => HashSet::new(),
        };
        Ok(Self {
            access,
            limits,
            store,
            passes: Mutex::new(passes),
        })
    }

    pub fn invitation(&self) -> Option<&RoomName> {
        match &self.access {
            Access::Invitation(invitation) => Some(invitation),
            Access::Open | Access::Secret(_) => None,
        }
    }

    pub fn is_invitation_only(&self) -> bool {
        self.invitation().is_some()
    }

    /// Makes a room unlisted if its name gives the invitation away. The same database may later be
    /// opened to everybody, and neither its list of rooms nor its replays may then show that name.
    pub fn hide_secret_room(&self, room: &RoomName, options: Options) -> Options {
        let is_secret = self
            .invitation()
            .is_some_and(|invitation| ends_with_invitation(room.as_str(), invitation));
        Options {
            unlisted: options.unlisted || is_secret,
            ..options
        }
    }

    /// Refuses a caller who lacks the invitation or the secret. `room` is the room that the call
    /// names, if any: its name can carry the invitation.
    pub async fn check(
        &self,
        caller: &Caller,
        metadata: &MetadataMap,
        room: Option<&str>,
    ) -> Result<(), Status> {
        let Access::Invitation(invitation) = &self.access else {
            return self.check_secret(metadata);
        };
        if caller
            .identity
            .is_some_and(|who| self.passes.lock().contains(&guest_pass(invitation, who)))
        {
            return Ok(());
        }
        // An address that has guessed too often is refused even a right guess. Otherwise it could
        // go on guessing at full speed.
        self.limits.joins.check(caller.peer.address)?;
        let shown = [invitation_header(metadata), room];
        if shown
            .iter()
            .flatten()
            .any(|text| ends_with_invitation(text, invitation))
        {
            return match caller.identity {
                Some(who) => Box::pin(self.remember(who)).await,
                None => Ok(()),
            };
        }
        if shown.iter().any(Option::is_some) {
            // A wrong guess is charged as a join.
            self.limits.joins.charge(caller.peer.address, 1);
        }
        Err(errors::denied(
            "NOT_INVITED",
            "this game is by invitation; ask its host for the whole address",
        ))
    }

    /// Refuses a call without the secret, if the server has one. It does not ask for an invitation.
    pub fn check_secret(&self, metadata: &MetadataMap) -> Result<(), Status> {
        let Access::Secret(secret) = &self.access else {
            return Ok(());
        };
        if invitation_header(metadata).is_some_and(|shown| is_same_secret(shown, secret.as_str())) {
            Ok(())
        } else {
            Err(errors::denied(
                "NOT_INVITED",
                "this server is only for the user who started it",
            ))
        }
    }

    /// Lets a token use the whole server from now on. The current call must already have passed
    /// [`Self::check`].
    pub async fn remember(&self, who: Identity) -> Result<(), Status> {
        let Access::Invitation(invitation) = &self.access else {
            return Ok(());
        };
        let pass = guest_pass(invitation, who);
        let is_new = {
            let mut passes = self.passes.lock();
            passes.len() < MAX_GUESTS && passes.insert(pass.clone())
        };
        if is_new && let Err(error) = self.store.guests().add_guest_pass(&pass).await {
            // Forget the pass, so that the next call tries to store it again.
            self.passes.lock().remove(&pass);
            return Err(error.into());
        }
        Ok(())
    }
}

fn invitation_header(metadata: &MetadataMap) -> Option<&str> {
    metadata.get(INVITATION_HEADER)?.to_str().ok()
}

/// Ignores case, and takes the same time however much of the invitation matches.
fn ends_with_invitation(text: &str, invitation: &RoomName) -> bool {
    let Some(start) = text.len().checked_sub(invitation.as_str().len()) else {
        return false;
    };
    text.get(start..)
        .is_some_and(|ending| is_same_secret(&ending.to_ascii_lowercase(), invitation.as_str()))
}
