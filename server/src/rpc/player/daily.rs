//! The handlers of the daily board. Each player's try has a room of its own, whose name is derived
//! from the player and the day.

use sweepers_api::pb::{
    GetDailyRequest, GetDailyResponse, JoinDailyRequest, JoinDailyResponse, JoinRequest,
    JoinResponse,
};
use sweepers_game::{Day, Difficulty, Entrant, Identity, Room, RoomName};
use tonic::{Code, Status};

use crate::errors;
use crate::identity::Caller;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::fields::charge_list;
use crate::util::clock::unix_ms;

/// Parses a request's day. A blank one means `today`.
fn parse_day_or(today: Day, text: &str) -> Result<Day, Status> {
    match text.trim() {
        "" => Ok(today),
        text => Day::parse(text).ok_or_else(|| errors::invalid("write a day as YYYY-MM-DD")),
    }
}

fn room_name(service: &Service, who: Identity, day: Day) -> Result<RoomName, Status> {
    RoomName::new(&service.store.keys().daily_room(who, day)).map_err(errors::invalid)
}

impl Handle<GetDailyResponse> for GetDailyRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetDailyResponse, Status> {
        charge_list(service, &caller)?;
        let who = caller.who()?;
        let now = unix_ms();
        let day = parse_day_or(Day::at(now), &self.day)?;
        let name = room_name(service, who, day)?;
        let store = &service.store;
        let (room, result, player) = tokio::try_join!(
            store.rooms().find_room(&name),
            store.dailies().daily_result(who, day),
            store.players().player(who)
        )?;
        let Difficulty { bbbv, openings } = Difficulty::of_day(day);
        Ok(GetDailyResponse {
            day: day.to_string(),
            ends_in_ms: day.end().saturating_sub(now).try_into().unwrap_or(u32::MAX),
            started: room.is_some(),
            result,
            streak: player.profile.streak,
            bbbv,
            openings,
        })
    }
}

impl Handle<JoinDailyResponse> for JoinDailyRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<JoinDailyResponse, Status> {
        let Service { store, limits, .. } = service;
        let who = caller.who()?;
        let address = caller.peer.address;
        let today = Day::at(unix_ms());
        let day = parse_day_or(today, &self.day)?;
        let name = room_name(service, who, day)?;
        let chosen_name = service.chosen_name(&caller, &self.name)?;
        limits.joins.take(address, 1)?;
        if store.rooms().find_room(&name).await?.is_none() {
            if day != today {
                return Err(errors::wrong_day(day, today));
            }
            let profile = store.players().player(who).await?.profile;
            let entrant =
                Entrant::new(who, chosen_name.or(service.profile_name(&caller, &profile)));
            let room = Room::daily(entrant, profile.bot, day)
                .map_err(errors::unavailable)?
                .begun_at(unix_ms());
            limits.check_new_room(address, room.settings().size().area())?;
            limits.creations.take(address, 1)?;
            match service.rooms.create(&name, &room, address).await {
                Err(status) if status.code() != Code::AlreadyExists => return Err(status),
                // If the room exists, another call of the same player has just made it.
                _ => {}
            }
        }
        // Join even an existing room, because the player may have left their seat since. A new room
        // has its board by the time that the join is answered.
        let join = JoinRequest {
            room: name.to_string(),
            name: self.name,
            bot: false,
        };
        service
            .send_to_room::<_, JoinResponse>(join, caller)
            .await?;
        Ok(JoinDailyResponse {
            room: name.to_string(),
            day: day.to_string(),
        })
    }
}
