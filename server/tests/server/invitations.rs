//! A server that is only for those who have its invitation.

use sweepers_api::{Client, pb};
use sweepers_game::RoomName;
use sweepers_server::{Access, Server};
use tonic::Code;

use crate::support::*;

const INVITATION: &str = "owl-fern-taxi-moon-jam";

fn name(text: &str) -> RoomName {
    RoomName::new(text).unwrap()
}

async fn start_by_invitation(db: &str, invitation: &str) -> (Server, Client) {
    start_with(db, |config| {
        config.access = Access::Invitation(name(invitation));
        config.limits.rate_limit = true;
        config.limits.join_rate = "0.001/5".parse().unwrap();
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
        .with_invitation(name(INVITATION))
        .call(create)
        .await
        .unwrap();
    let token = client
        .call(pb::JoinRequest {
            room: INVITATION.into(),
            ..Default::default()
        })
        .await
        .unwrap()
        .token;
    let list_rooms = async |client: Client| client.call(pb::ListRoomsRequest::default()).await;
    assert!(
        list_rooms(client.with_token(Some(token.clone())))
            .await
            .is_ok()
    );
    assert_refused(
        list_rooms(client.newcomer()).await,
        Code::PermissionDenied,
        "NOT_INVITED",
    );
    server.stop().await;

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
            .with_invitation(name(text))
            .call(pb::GetOverviewRequest {})
            .await
    };
    let guest = client.newcomer();
    assert!(
        guest
            .with_invitation(name(INVITATION))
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
    assert!(guest.call(pb::GetOverviewRequest {}).await.is_ok());
}

#[tokio::test]
async fn opening_the_server_to_everybody_later_does_not_show_the_invitation() {
    let db = Database::sqlite();
    let (server, client) = start_by_invitation(&db.location, INVITATION).await;
    let mut host = client.with_invitation(name(INVITATION));
    let settings = Some(coop().into());
    host.create(pb::CreateRoomRequest {
        room: INVITATION.into(),
        settings,
        ..Default::default()
    })
    .await
    .unwrap();
    host.join("ann", false).await.unwrap();
    host.call(pb::UpdateRoomRequest {
        settings,
        ..Default::default()
    })
    .await
    .unwrap();
    host.plough().await;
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
