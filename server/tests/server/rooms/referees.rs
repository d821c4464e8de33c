//! Refereed rooms, which are for competitions: only invited players get a seat, and the referee
//! decides when they may see the replays.

use sweepers_api::{Client, pb};
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

on_every_database!(replays_come_in_pages_and_can_be_released);

/// Creates a refereed room, which opening (2, 0) clears. Returns its referee.
async fn create_refereed_room(
    server: &Client,
    invited_tags: Vec<String>,
) -> Result<Client, tonic::Status> {
    let mut referee = server.clone();
    let layout = vec!["*..".to_owned()];
    let options = Options {
        refereed: true,
        ..coop()
    };
    let settings = Some(options.into());
    let request = pb::CreateRoomRequest {
        settings,
        layout,
        invited_tags,
        ..Default::default()
    };
    referee.create(request).await?;
    Ok(referee)
}

/// Lists replays page by page, and returns the stage number of each.
async fn list_stages(client: &Client, mut request: pb::ListReplaysRequest) -> Vec<u32> {
    let mut stages = Vec::new();
    loop {
        let page = client.call(request.clone()).await.unwrap();
        stages.extend(page.replays.iter().map(|replay| replay.stage));
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            return stages;
        }
    }
}

#[tokio::test]
async fn only_invited_players_get_a_seat_even_after_a_kill() {
    let db = Database::sqlite();
    let server = ServerProcess::start(&db.location);
    let client = connect(server.address);
    assert_refused(
        create_refereed_room(&client, vec!["ann".into()]).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
    let invited_tag = client.with_fixed_token('a').profile().await.tag;
    let referee = create_refereed_room(&client, vec![invited_tag.to_uppercase()])
        .await
        .unwrap();
    drop(server);
    let server = ServerProcess::start(&db.location);
    let mut referee = referee.connected_via(&connect(server.address));
    assert_refused(
        referee.with_fixed_token('b').join("", true).await,
        Code::PermissionDenied,
        "ROOM_LOCKED",
    );
    assert_refused(
        referee.join("", false).await,
        Code::PermissionDenied,
        "REFEREE",
    );
    assert_eq!(
        referee
            .with_fixed_token('a')
            .join("", true)
            .await
            .unwrap()
            .you,
        1
    );
}

async fn replays_come_in_pages_and_can_be_released(db: Database) {
    let (_server, client) = start(&db.location).await;
    let referee = create_refereed_room(&client, Vec::new()).await.unwrap();
    let ann = referee.add_player("ann").await;
    let bob = referee.add_player("bob").await;
    let play = async |player: &Client| {
        player.open(2, 0).await;
        referee.restart().await;
    };
    for player in [&ann, &ann, &bob, &bob, &bob, &ann, &ann] {
        play(player).await;
    }

    let room = referee.current_room();
    let in_room = pb::ListReplaysRequest {
        room,
        limit: 2,
        ..Default::default()
    };
    assert_eq!(
        list_stages(&referee, in_room.clone()).await,
        [7, 6, 5, 4, 3, 2, 1]
    );
    let mut by_tag = list_stages(
        &referee,
        pb::ListReplaysRequest {
            player_tag: ann.profile().await.tag,
            limit: 3,
            ..Default::default()
        },
    )
    .await;
    by_tag.sort_unstable();
    assert_eq!(by_tag, [1, 2, 6, 7]);

    // A player sees no replays until the referee releases them.
    assert_eq!(
        ann.call(in_room.clone()).await.unwrap(),
        pb::ListReplaysResponse::default()
    );

    assert_refused(
        ann.call(pb::ReleaseReplaysRequest::default()).await,
        Code::PermissionDenied,
        "NOT_HOST",
    );
    referee
        .call(pb::ReleaseReplaysRequest::default())
        .await
        .unwrap();

    // A release covers only the stages so far, and each player sees only those that they played in.
    play(&ann).await;
    assert_eq!(list_stages(&ann, in_room.clone()).await, [7, 6, 2, 1]);
    let replays = referee.replays().await;
    for (player, index, is_allowed) in [
        (&ann, 0, false),
        (&ann, 1, true),
        (&bob, 1, false),
        (&client, 1, false),
    ] {
        assert_eq!(player.replay(&replays[index].id).await.is_ok(), is_allowed);
    }

    let results: Vec<_> = replays[0]
        .results
        .iter()
        .map(|result| (result.name.as_str(), result.place, result.won))
        .collect();
    assert_eq!(results, [("ann", 1, true), ("bob", 2, true)]);

    // Malformed page tokens are refused.
    for page_token in ["x", "1", "-1:a", "1:'"].map(str::to_owned) {
        let request = pb::ListReplaysRequest {
            page_token,
            ..in_room.clone()
        };
        assert_refused(
            referee.call(request).await,
            Code::InvalidArgument,
            "BAD_REQUEST",
        );
    }
}
