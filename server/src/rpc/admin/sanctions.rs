//! The handlers that impose, lift and list sanctions, which are bans and mutes.

use std::collections::BTreeMap;

use sweepers_api::pb::*;
use sweepers_game::ChatText;
use sweepers_limits::LimitError;
use tonic::Status;

use super::HandleAdmin;
use super::players::resolve_full_id;
use crate::errors;
use crate::limits::sanctions::{format_range, parse_range, stored_target};
use crate::rpc::Service;
use crate::rpc::shared::fields::tag_or_id;
use crate::rpc::shared::gate::Operator;
use crate::rpc::shared::player_ids::check_unambiguous;
use crate::util::clock::unix_ms;

const MAX_SANCTIONS: usize = 10_000;

/// A request to impose or lift a sanction, apart from its kind and its target.
struct SanctionChange<'a> {
    lift: bool,
    reason: &'a str,
    /// Zero means until it is lifted.
    duration_ms: u64,
}

impl SanctionChange<'_> {
    /// Describes the change for the log.
    fn describe(&self, target: &str) -> String {
        match (self.lift, self.duration_ms) {
            (true, _) => format!("{target}, lifted"),
            (false, 0) => format!("{target}, for good: {}", self.reason),
            (false, ms) => format!("{target}, for {} s: {}", ms / 1_000, self.reason),
        }
    }

    /// Imposes or lifts a sanction on the player with the tag or full id `id`.
    async fn apply_to_player(
        self,
        service: &Service,
        operator: Operator,
        kind: SanctionKind,
        id: &str,
    ) -> Result<(), Status> {
        if !self.lift {
            let full_id = resolve_full_id(service, id, operator).await?;
            return self.apply(service, kind, full_id).await;
        }
        // To lift a sanction, look the tag up among the sanctions and not among the players,
        // because the player may have been erased.
        let id = tag_or_id(id)?;
        let sanctions = service.store.sanctions().sanctions().await?;
        let mut matching = BTreeMap::new();
        for sanction in &sanctions {
            let target = stored_target(sanction);
            // Either side may be a tag, which is the start of a full id.
            if sanction.kind() == kind && (target.starts_with(&id) || id.starts_with(target)) {
                matching.insert(target.to_owned(), String::new());
            }
        }
        if id.len() == TAG_LENGTH {
            check_unambiguous(&id, &matching)?;
        }
        for target in matching.into_keys() {
            self.apply(service, kind, target).await?;
        }
        Ok(())
    }

    /// Stores the change, and makes this node enforce it at once. `target` is a range of addresses
    /// or a full id.
    async fn apply(
        &self,
        service: &Service,
        kind: SanctionKind,
        target: String,
    ) -> Result<(), Status> {
        let store = &service.store;
        if self.lift {
            store.sanctions().lift(kind, &target).await?;
        } else {
            self.impose(service, kind, &target).await?;
        }
        let sanctions = store.sanctions().sanctions().await?;
        service.limits.sanctions.set(sanctions);
        Ok(())
    }

    /// Stores a sanction, in place of any of the same kind on the same target.
    async fn impose(
        &self,
        service: &Service,
        kind: SanctionKind,
        target: &str,
    ) -> Result<(), Status> {
        let store = &service.store;
        let reason = checked_reason(self.reason)?;
        let sanctions = store.sanctions().sanctions().await?;
        let others = sanctions
            .iter()
            .filter(|sanction| sanction.kind() != kind || stored_target(sanction) != target);
        if others.count() >= MAX_SANCTIONS {
            let why = format!("there can be {MAX_SANCTIONS} bans and mutes");
            return Err(LimitError::AtCapacity(why).into());
        }
        let until_ms = match self.duration_ms {
            0 => 0,
            ms => unix_ms().saturating_add(ms),
        };
        store
            .sanctions()
            .impose(kind, target, &reason, until_ms)
            .await?;
        Ok(())
    }
}

/// A sanction's reason may be blank. Otherwise it follows the rules for a line of chat.
fn checked_reason(reason: &str) -> Result<String, Status> {
    let reason = reason.trim();
    if reason.is_empty() {
        return Ok(String::new());
    }
    match ChatText::new(reason) {
        Ok(reason) => Ok(reason.to_string()),
        Err(_) => Err(errors::invalid(format_args!(
            "a reason is up to {} printable characters",
            ChatText::MAX
        ))),
    }
}

/// The [`SanctionChange`] that a request asks for. The three request types have no common trait.
macro_rules! change_of {
    ($request:expr) => {
        SanctionChange {
            lift: $request.lift,
            reason: &$request.reason,
            duration_ms: $request.duration_ms,
        }
    };
}

impl HandleAdmin<BanResponse> for BanRequest {
    fn log_target(&self) -> String {
        if self.address.is_empty() {
            String::new()
        } else {
            change_of!(self).describe(&self.address)
        }
    }

    async fn handle(self, service: &Service, _: Operator) -> Result<BanResponse, Status> {
        // A request without an address only lists the banned addresses.
        if !self.address.is_empty() {
            let range = parse_range(&self.address).ok_or_else(|| {
                errors::invalid("that is no IP address, nor a range such as 203.0.113.0/24")
            })?;
            change_of!(self)
                .apply(service, SanctionKind::AddressBan, format_range(range))
                .await?;
        }
        let bans = service
            .store
            .sanctions()
            .sanctions()
            .await?
            .into_iter()
            .filter(|sanction| sanction.kind() == SanctionKind::AddressBan);
        Ok(BanResponse {
            addresses: bans.map(|ban| ban.target).collect(),
        })
    }
}

impl HandleAdmin<BanPlayerResponse> for BanPlayerRequest {
    fn log_target(&self) -> String {
        change_of!(self).describe(&self.tag)
    }

    async fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<BanPlayerResponse, Status> {
        change_of!(self)
            .apply_to_player(service, operator, SanctionKind::PlayerBan, &self.tag)
            .await
            .map(|()| BanPlayerResponse {})
    }
}

impl HandleAdmin<MutePlayerResponse> for MutePlayerRequest {
    fn log_target(&self) -> String {
        change_of!(self).describe(&self.tag)
    }

    async fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<MutePlayerResponse, Status> {
        change_of!(self)
            .apply_to_player(service, operator, SanctionKind::Mute, &self.tag)
            .await
            .map(|()| MutePlayerResponse {})
    }
}

impl HandleAdmin<ListSanctionsResponse> for ListSanctionsRequest {
    fn log_target(&self) -> String {
        String::new()
    }

    async fn handle(self, service: &Service, _: Operator) -> Result<ListSanctionsResponse, Status> {
        Ok(ListSanctionsResponse {
            sanctions: service.store.sanctions().sanctions().await?,
        })
    }
}
