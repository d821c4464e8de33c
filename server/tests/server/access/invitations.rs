//! A server that only admits those who know its invitation, which is a secret room name.

use sweepers_api::{Client, pb};
use sweepers_server::{Access, Server};
use tonic::Code;

use crate::support::*;

const INVITATION: &str = "owl-fern-taxi-moon-jam";

async fn start_by_invitation(db: &str, invitation: &str) -> (Server, Client) {
    start_with(db, |config| {
        config.access = Access::Invitation(room_name(invitation));
        config.limits.rate_limit = true;
        config.limits.join_rate = burst_only(5);
    })
    .await
}

#[tokio::test]
async fn a_token_that_has_shown_the_invitation_may_use_the_whole_server_until_that_changes() {
    let db = Database::sqlite();
    let (server, client) = start_by_invitation(&db.location, INVITATION).await;
    let create = pb::CreateRoomRequest {
        room: INVITATION.into(),
        ..Default::default()
    };
    client
        .with_invitation(room_name(INVITATION))
        .call(create)
        .await
        .unwrap();

    // Joining the room of that name proves that the player knows the invitation.
    let request = pb::JoinRequest {
        room: INVITATION.into(),
        ..Default::default()
    };
    let token = client.call(request).await.unwrap().token;
    let list_rooms = async |client: Client| client.call(pb::ListRoomsRequest::default()).await;
    assert!(
        list_rooms(client.with_token(Some(token.clone())))
            .await
            .is_ok()
    );
    assert_refused(
        list_rooms(client.with_new_token()).await,
        Code::PermissionDenied,
        "NOT_INVITED",
    );
    server.stop().await;

    // The token is still admitted after a restart, unless the invitation has changed.
    for (invitation, is_let_in) in [(INVITATION, true), ("elk-dune-kite-salt-ivy", false)] {
        let (server, client) = start_by_invitation(&db.location, invitation).await;
        assert_eq!(
            list_rooms(client.with_token(Some(token.clone())))
                .await
                .is_ok(),
            is_let_in
        );
        server.stop().await;
    }
}

#[tokio::test]
async fn an_address_that_keeps_guessing_learns_nothing_even_from_a_right_guess() {
    let (_server, client) = start_by_invitation(":memory:", INVITATION).await;
    let guess = async |text| {
        client
            .with_invitation(room_name(text))
            .call(pb::GetOverviewRequest {})
            .await
    };
    let guest = client.with_new_token();
    assert!(
        guest
            .with_invitation(room_name(INVITATION))
            .call(pb::GetOverviewRequest {})
            .await
            .unwrap()
            .invitation_only
    );

    for _ in 0..6 {
        assert_refused(
            guess("owl-fern-taxi-moon-jar").await,
            Code::PermissionDenied,
            "NOT_INVITED",
        );
    }
    assert_refused(
        guess(INVITATION).await,
        Code::ResourceExhausted,
        "RATE_LIMITED",
    );

    // Somebody at the same address who was admitted earlier is not affected.
    assert!(guest.call(pb::GetOverviewRequest {}).await.is_ok());
}

#[tokio::test]
async fn opening_the_server_to_everybody_later_does_not_show_the_invitation() {
    let db = Database::sqlite();
    let (server, client) = start_by_invitation(&db.location, INVITATION).await;
    let mut host = client.with_invitation(room_name(INVITATION));
    let settings = Some(coop().into());
    let request = pb::CreateRoomRequest {
        room: INVITATION.into(),
        settings,
        ..Default::default()
    };
    host.create(request).await.unwrap();
    host.join("ann", false).await.unwrap();
    host.call(pb::UpdateRoomRequest {
        settings,
        ..Default::default()
    })
    .await
    .unwrap();
    host.play_to_end().await;
    let replay = host.replays().await.remove(0);
    server.stop().await;

    let (_server, stranger) = start(&db.location).await;
    let rooms = stranger
        .call(pb::ListRoomsRequest::default())
        .await
        .unwrap();
    let first_view = stranger
        .replay(&replay.id)
        .await
        .unwrap()
        .remove(0)
        .snapshot();
    assert!(!format!("{rooms:?} {replay:?} {first_view:?}").contains(INVITATION));
}

#[tokio::test]
async fn the_made_up_name_of_an_unlisted_room_lets_a_newcomer_in() {
    let db = Database::sqlite();
    let (_server, client) = start_by_invitation(&db.location, INVITATION).await;
    let create = pb::CreateRoomRequest {
        settings: Some(pb::Settings {
            unlisted: true,
            ..Default::default()
        }),
        ..Default::default()
    };
    let guest = client.with_invitation(room_name(INVITATION));
    let room = guest.call(create).await.unwrap().room;
    assert_ne!(room, INVITATION);
    let join = pb::JoinRequest {
        room,
        ..Default::default()
    };
    client.call(join).await.unwrap();
}
