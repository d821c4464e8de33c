//! The operator's bans and mutes.

use sweepers_api::pb::*;
use sweepers_game::ChatText;
use tonic::Status;

use super::fields::tag;
use super::gate::Operator;
use super::{Operate, Service};
use crate::clock::unix_ms;
use crate::errors;
use crate::limits::sanctions::{range, range_text};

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

    async fn carry_out(self, service: &Service, kind: SanctionKind, target: String) -> Result<(), Status> {
        let store = &service.store;
        if self.lift {
            store.lift(kind, &target).await?;
        } else {
            let reason =
                Some(self.reason.trim()).filter(|reason| !reason.is_empty()).map(ChatText::new).transpose();
            let reason = reason.map_err(|_| {
                errors::invalid(format_args!("a reason is up to {} printable characters", ChatText::MAX))
            })?;
            let others =
                store.sanctions().await?.into_iter().filter(|it| (it.kind(), &it.target) != (kind, &target));
            if others.count() >= MAX_SANCTIONS {
                return Err(errors::at_capacity(format!("there can be {MAX_SANCTIONS} bans and mutes")));
            }
            let until_ms = if self.duration_ms == 0 { 0 } else { unix_ms().saturating_add(self.duration_ms) };
            let reason = reason.map(|reason| reason.to_string()).unwrap_or_default();
            store.impose(&Sanction { kind: kind.into(), target, reason, until_ms }).await?;
        }
        service.limits.sanctions.set(store.sanctions().await?);
        Ok(())
    }
}

macro_rules! order {
    ($request:expr) => {
        Ruling { lift: $request.lift, reason: &$request.reason, duration_ms: $request.duration_ms }
    };
}

impl Operate<BanResponse> for BanRequest {
    fn target(&self) -> String {
        if self.address.is_empty() { String::new() } else { order!(self).describe(&self.address) }
    }

    async fn operate(self, service: &Service, _: Operator) -> Result<BanResponse, Status> {
        if !self.address.is_empty() {
            let range = range(&self.address).ok_or_else(|| {
                errors::invalid("that is no IP address, nor a range such as 203.0.113.0/24")
            })?;
            order!(self).carry_out(service, SanctionKind::AddressBan, range_text(range)).await?;
        }
        let bans =
            service.store.sanctions().await?.into_iter().filter(|it| it.kind() == SanctionKind::AddressBan);
        Ok(BanResponse { addresses: bans.map(|ban| ban.target).collect() })
    }
}

impl Operate<BanPlayerResponse> for BanPlayerRequest {
    fn target(&self) -> String {
        order!(self).describe(&self.tag)
    }

    async fn operate(self, service: &Service, _: Operator) -> Result<BanPlayerResponse, Status> {
        order!(self)
            .carry_out(service, SanctionKind::PlayerBan, tag(&self.tag)?)
            .await
            .map(|()| BanPlayerResponse {})
    }
}

impl Operate<MutePlayerResponse> for MutePlayerRequest {
    fn target(&self) -> String {
        order!(self).describe(&self.tag)
    }

    async fn operate(self, service: &Service, _: Operator) -> Result<MutePlayerResponse, Status> {
        order!(self)
            .carry_out(service, SanctionKind::Mute, tag(&self.tag)?)
            .await
            .map(|()| MutePlayerResponse {})
    }
}

impl Operate<ListSanctionsResponse> for ListSanctionsRequest {
    fn target(&self) -> String {
        String::new()
    }

    async fn operate(self, service: &Service, _: Operator) -> Result<ListSanctionsResponse, Status> {
        Ok(ListSanctionsResponse { sanctions: service.store.sanctions().await? })
    }
}
