//! Creates the room in which two paired players race.

use std::net::IpAddr;

use sweepers_game::{Entrant, Rating, Room, RoomName};
use tonic::Status;

use crate::errors;
use crate::queries::Store;
use crate::rooms::{RoomHandle, Rooms, random_room_name};

/// Further races between the same two within a day are not rated. Otherwise one could let the other
/// win again and again.
const MAX_RATED_MEETINGS: u32 = 3;

/// Creates and starts a rated race, at the cost of the address `payer`.
///
/// After an `UNAVAILABLE` error, the room may have been created anyway. A new search then finds it.
pub(crate) async fn start_race(
    store: &Store,
    rooms: &Rooms,
    [first, second]: [Entrant; 2],
    payer: IpAddr,
) -> Result<(RoomName, RoomHandle), Status> {
    let meetings = store
        .races()
        .recent_meetings([first.who, second.who])
        .await?;
    let (first, second) = tokio::try_join!(with_rating(store, first), with_rating(store, second))?;
    let mut room = Room::rated_race([first, second]).map_err(errors::unavailable)?;
    if meetings >= MAX_RATED_MEETINGS {
        room = room.unrated();
    }
    let name = random_room_name(None).map_err(errors::unavailable)?;
    let handle = rooms.create(&name, &room, payer).await?;
    Ok((name, handle))
}

/// Reads an entrant's rating. It fails if they are in another race, which could still change it.
async fn with_rating(store: &Store, entrant: Entrant) -> Result<(Entrant, Rating), Status> {
    if store.races().open_race(entrant.who).await?.is_some() {
        return Err(errors::unavailable(
            "one of the two is in another race; search again",
        ));
    }
    let rating = store.players().player(entrant.who).await?.rating;
    Ok((entrant, rating))
}
