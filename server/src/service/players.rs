//! What is kept about a player from one room to the next.

use sweepers_api::pb::*;
use sweepers_game::{Day, Entrant, PlayerName, Room, RoomName};
use tonic::{Code, Status};

use super::fields::charge_list;
use super::fields::{key, page, player_name, tag};
use super::{Handle, Service};
use crate::clock::unix_ms;
use crate::errors;
use crate::identity::Caller;
use crate::store::LadderPage;

pub(super) fn no_player() -> Status {
    errors::not_found("NO_SUCH_PLAYER", "this server knows no such player")
}

impl Handle<GetProfileResponse> for GetProfileRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetProfileResponse, Status> {
        charge_list(service, &caller)?;
        let store = &service.store;
        let player = match (self.tag.as_str(), self.player_id) {
            ("", 0) => Some(store.player(caller.who()?).await?),
            ("", id) => store.player_at(&RoomName::new(&self.room).map_err(errors::invalid)?, id).await?,
            (other, 0) => store.players_by_key(&tag(other)?).await?.into_iter().next(),
            _ => return Err(errors::invalid("give a tag or a player's id, not both")),
        };
        Ok(store.whole_profile(player.ok_or_else(no_player)?).await?)
    }
}

impl Handle<ListLadderResponse> for ListLadderRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListLadderResponse, Status> {
        let after = ladder_page(&self.page_token)
            .ok_or_else(|| errors::invalid("the page token is not one that ListLadder gave"))?;
        let (players, end) = service.store.ladder(after, page(service, &caller, self.page_size)?).await?;
        let next_page_token =
            end.map(|end| format!("{}:{}:{}", end.rank, end.sort, end.key)).unwrap_or_default();
        Ok(ListLadderResponse { players, next_page_token })
    }
}

fn ladder_page(token: &str) -> Option<LadderPage> {
    match Vec::from_iter(token.splitn(3, ':'))[..] {
        [""] => Some(LadderPage::FIRST),
        [rank, sort, player] => Some(LadderPage {
            rank: rank.parse().ok()?,
            sort: sort.parse().ok()?,
            key: key("a key", player.to_owned()).ok()?,
        }),
        _ => None,
    }
}

/// Today, and the caller's room for it.
fn daily_room(service: &Service, caller: &Caller) -> Result<(Day, RoomName), Status> {
    let day = Day::at(unix_ms());
    Ok((day, RoomName::new(&service.store.keys().daily_room(caller.who()?, day)).map_err(errors::invalid)?))
}

impl Handle<GetDailyResponse> for GetDailyRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetDailyResponse, Status> {
        charge_list(service, &caller)?;
        let (store, who, (day, room)) = (&service.store, caller.who()?, daily_room(service, &caller)?);
        let (room, result, player) =
            tokio::try_join!(store.find_room(&room), store.daily_result(who, day), store.player(who))?;
        Ok(GetDailyResponse {
            day: day.to_string(),
            ends_in_ms: day.end().saturating_sub(unix_ms()) as u32,
            started: room.is_some(),
            result,
            streak: player.profile.streak,
        })
    }
}

impl Handle<JoinDailyResponse> for JoinDailyRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<JoinDailyResponse, Status> {
        let (Service { store, limits, .. }, who, address) = (service, caller.who()?, caller.peer.address);
        let ((day, name), chosen) = (daily_room(service, &caller)?, player_name(&self.name)?);
        limits.joins.take(address, 1)?;
        if store.find_room(&name).await?.is_none() {
            let known = store.player(who).await?.profile;
            let entrant = Entrant::new(who, chosen.or(PlayerName::new(&known.name).ok()));
            let room = Room::daily(entrant, known.bot, day, store.keys().daily_seed(day))
                .map_err(errors::unavailable)?;
            limits.creations.take(address, 1)?;
            limits.charge_deal(address, room.settings().size().area())?;
            match service.rooms.create(&name, &room).await {
                Err(status) if status.code() != Code::AlreadyExists => return Err(status),
                _ => {}
            }
        }
        // They may have given up their seat since. A new room is dealt by the time that this is answered.
        let join = JoinRequest { room: name.to_string(), name: self.name, bot: false };
        service.visit::<_, JoinResponse>(join, caller).await?;
        Ok(JoinDailyResponse { room: name.to_string(), day: day.to_string() })
    }
}

impl Handle<GetOverviewResponse> for GetOverviewRequest {
    async fn handle(self, service: &Service, _: Caller) -> Result<GetOverviewResponse, Status> {
        Ok(service.bulletin.overview())
    }
}

impl Handle<ForgetResponse> for ForgetRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ForgetResponse, Status> {
        let who = caller.who()?;
        // It rewrites history, so it is as rare as a new room.
        service.limits.creations.take(caller.peer.address, 1)?;
        service.eraser.erase(&service.store.keys().of([who])).await.map(|()| ForgetResponse {})
    }
}
