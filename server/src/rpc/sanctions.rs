//! The operator's bans and mutes.

use std::collections::BTreeMap;

use sweepers_api::pb::*;
use sweepers_game::ChatText;
use sweepers_limits::LimitError;
use tonic::Status;

use super::fields::tag_or_id;
use super::gate::Operator;
use super::player_ids::check_unambiguous;
use super::{Operate, Service};
use crate::clock::unix_ms;
use crate::errors;
use crate::limits::sanctions::{range, range_text, stored_target};

const MAX_SANCTIONS: usize = 10_000;

/// What the three requests have in common.
struct Ruling<'a> {
    lift: bool,
    reason: &'a str,
    duration_ms: u64,
}

impl Ruling<'_> {
    fn describe(&self, target: &str) -> String {
        match (self.lift, self.duration_ms) {
            (true, _) => format!("{target}, lifted"),
            (false, 0) => format!("{target}, for good: {}", self.reason),
            (false, ms) => format!("{target}, for {} s: {}", ms / 1_000, self.reason),
        }
    }

    /// `id` is a tag or a full id.
    async fn carry_out_on_player(
        self,
        service: &Service,
        operator: Operator,
        kind: SanctionKind,
        id: &str,
    ) -> Result<(), Status> {
        if !self.lift {
            let full_id = service.full_id_for_operator(id, operator).await?;
            return self.carry_out(service, kind, full_id).await;
        }
        // A tag is looked up among the sanctions here, since their player may have been erased.
        let id = tag_or_id(id)?;
        let standing = service.store.sanctions().sanctions().await?;
        let mut matching = BTreeMap::new();
        for sanction in &standing {
            let target = stored_target(sanction);
            if sanction.kind() == kind && (target.starts_with(&id) || id.starts_with(target)) {
                matching.insert(target.to_owned(), String::new());
            }
        }
        if id.len() == TAG_LENGTH {
            check_unambiguous(&id, &matching)?;
        }
        for target in matching.into_keys() {
            self.carry_out(service, kind, target).await?;
        }
        Ok(())
    }

    /// `target` is a range of addresses, or a full id.
    async fn carry_out(
        &self,
        service: &Service,
        kind: SanctionKind,
        target: String,
    ) -> Result<(), Status> {
        let store = &service.store;
        if self.lift {
            store.sanctions().lift(kind, &target).await?;
        } else {
            let reason = Some(self.reason.trim())
                .filter(|reason| !reason.is_empty())
                .map(ChatText::new)
                .transpose();
            let reason = reason.map_err(|_| {
                errors::invalid(format_args!(
                    "a reason is up to {} printable characters",
                    ChatText::MAX
                ))
            })?;
            let others = store
                .sanctions()
                .sanctions()
                .await?
                .into_iter()
                .filter(|it| (it.kind(), stored_target(it)) != (kind, &target));
            if others.count() >= MAX_SANCTIONS {
                return Err(LimitError::AtCapacity(format!(
                    "there can be {MAX_SANCTIONS} bans and mutes"
                ))
                .into());
            }
            let until_ms = if self.duration_ms == 0 {
                0
            } else {
                unix_ms().saturating_add(self.duration_ms)
            };
            let reason = reason.map(|reason| reason.to_string()).unwrap_or_default();
            store
                .sanctions()
                .impose(kind, &target, &reason, until_ms)
                .await?;
        }
        service
            .limits
            .sanctions
            .set(store.sanctions().sanctions().await?);
        Ok(())
    }
}

macro_rules! order {
    ($request:expr) => {
        Ruling {
            lift: $request.lift,
            reason: &$request.reason,
            duration_ms: $request.duration_ms,
        }
    };
}

impl Operate<BanResponse> for BanRequest {
    fn target(&self) -> String {
        if self.address.is_empty() {
            String::new()
        } else {
            order!(self).describe(&self.address)
        }
    }

    async fn operate(self, service: &Service, _: Operator) -> Result<BanResponse, Status> {
        if !self.address.is_empty() {
            let range = range(&self.address).ok_or_else(|| {
                errors::invalid("that is no IP address, nor a range such as 203.0.113.0/24")
            })?;
            order!(self)
                .carry_out(service, SanctionKind::AddressBan, range_text(range))
                .await?;
        }
        let bans = service
            .store
            .sanctions()
            .sanctions()
            .await?
            .into_iter()
            .filter(|it| it.kind() == SanctionKind::AddressBan);
        Ok(BanResponse {
            addresses: bans.map(|ban| ban.target).collect(),
        })
    }
}

impl Operate<BanPlayerResponse> for BanPlayerRequest {
    fn target(&self) -> String {
        order!(self).describe(&self.tag)
    }

    async fn operate(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<BanPlayerResponse, Status> {
        order!(self)
            .carry_out_on_player(service, operator, SanctionKind::PlayerBan, &self.tag)
            .await
            .map(|()| BanPlayerResponse {})
    }
}

impl Operate<MutePlayerResponse> for MutePlayerRequest {
    fn target(&self) -> String {
        order!(self).describe(&self.tag)
    }

    async fn operate(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<MutePlayerResponse, Status> {
        order!(self)
            .carry_out_on_player(service, operator, SanctionKind::Mute, &self.tag)
            .await
            .map(|()| MutePlayerResponse {})
    }
}

impl Operate<ListSanctionsResponse> for ListSanctionsRequest {
    fn target(&self) -> String {
        String::new()
    }

    async fn operate(
        self,
        service: &Service,
        _: Operator,
    ) -> Result<ListSanctionsResponse, Status> {
        Ok(ListSanctionsResponse {
            sanctions: service.store.sanctions().sanctions().await?,
        })
    }
}
