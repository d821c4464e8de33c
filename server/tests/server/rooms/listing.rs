//! The list of rooms, and closing a room.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use sweepers_api::{Client, pb};
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

on_every_database!(
    occupied_rooms_are_listed_first_and_stale_ones_not_at_all,
    the_room_list_counts_no_players_from_before_a_restart,
    a_closed_room_ends_its_feeds_and_frees_its_name,
    rooms_that_are_created_at_once_all_get_a_name_of_their_own,
);

async fn occupied_rooms_are_listed_first_and_stale_ones_not_at_all(db: Database) {
    let (_server, client) = start(&db.location).await;
    for (room, unlisted) in [
        ("a", false),
        ("b", false),
        ("stale", false),
        ("secret", true),
        ("z", false),
    ] {
        let options = Options { unlisted, ..coop() };
        let settings = Some(options.into());
        let request = pb::CreateRoomRequest {
            room: room.into(),
            settings,
            ..Default::default()
        };
        client.call(request).await.unwrap();
    }
    client.in_room(room_name("z")).add_player("ann").await;

    // Make one room idle for just over a day.
    db.run("UPDATE rooms SET active_at = active_at - 86400001 WHERE name = 'stale'");

    let mut rooms = Vec::new();
    let mut page_token = String::new();
    while rooms.is_empty() || !page_token.is_empty() {
        let request = pb::ListRoomsRequest {
            page_size: 1,
            page_token,
        };
        let page = client.call(request).await.unwrap();
        rooms.extend(
            page.rooms
                .into_iter()
                .map(|room| format!("{} {}", room.room, room.players)),
        );
        page_token = page.next_page_token;
    }
    assert_eq!(rooms, ["z 1", "a 0", "b 0", "lobby 0"]);
}

async fn the_room_list_counts_no_players_from_before_a_restart(db: Database) {
    let count_players = async |client: &Client| -> u32 {
        client
            .call(pb::ListRoomsRequest::default())
            .await
            .unwrap()
            .rooms
            .iter()
            .map(|room| room.players)
            .sum()
    };
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    ann.add_player("bob").await;
    assert_eq!(count_players(&client).await, 2);
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let ann = ann.connected_via(&client);
    assert_eq!(count_players(&client).await, 0);

    // Both still have their seats, but count only once they do something.
    assert_eq!(ann.without_token().view().await.players().len(), 2);
    assert_eq!(count_players(&client).await, 0);
    ann.flag(0, 0).await;
    assert_eq!(count_players(&client).await, 1);
}

async fn a_closed_room_ends_its_feeds_and_frees_its_name(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    let mut feed = ann.follow();
    with_timeout(feed.changed()).await.unwrap();

    assert_refused(
        ann.call(pb::CloseRoomRequest::default()).await,
        Code::PermissionDenied,
        "NOT_ADMIN",
    );
    ann.as_admin()
        .call(pb::CloseRoomRequest::default())
        .await
        .unwrap();
    assert_refused(
        read_to_failure(&mut feed).await,
        Code::NotFound,
        "NO_SUCH_ROOM",
    );

    // The name is free for a new, empty room.
    let request = pb::CreateRoomRequest {
        room: ann.current_room(),
        ..Default::default()
    };
    ann.call(request).await.unwrap();
    assert_eq!(ann.view().await.players().len(), 0);
}

/// There are about 20,000 names of two words, so 600 rooms nearly always draw one of them twice.
async fn rooms_that_are_created_at_once_all_get_a_name_of_their_own(db: Database) {
    let (_server, client) = start(&db.location).await;
    let creations = (0..600).map(|_| client.call(pb::CreateRoomRequest::default()));
    let replies = try_join_all(creations).await.unwrap();
    let names: BTreeSet<_> = replies.into_iter().map(|reply| reply.room).collect();
    assert_eq!(names.len(), 600);
}
