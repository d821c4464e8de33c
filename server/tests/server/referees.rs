//! Invitations, and a competition's replays.

use sweepers_api::{Client, pb};
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

fn person(server: &Client, digit: &str) -> Client {
    server.with_token(Some(digit.repeat(64)))
}

async fn tag(player: &Client) -> String {
    player
        .call(pb::GetProfileRequest::default())
        .await
        .unwrap()
        .profile
        .unwrap()
        .tag
}

async fn refereed(server: &Client, invited_tags: Vec<String>) -> Result<Client, tonic::Status> {
    let (mut referee, layout) = (server.clone(), vec!["*..".to_owned()]);
    let settings = Some(
        Options {
            refereed: true,
            ..coop()
        }
        .into(),
    );
    referee
        .create(pb::CreateRoomRequest {
            settings,
            layout,
            invited_tags,
            ..Default::default()
        })
        .await?;
    Ok(referee)
}

/// The stages of every page.
async fn all(client: &Client, mut request: pb::ListReplaysRequest) -> Vec<u32> {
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
async fn only_the_invited_sit_down_also_after_a_kill() {
    let db = Database::sqlite();
    let server = Process::start(&db.location);
    let client = connect(server.address);
    assert_refused(
        refereed(&client, vec!["ann".into()]).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
    let referee = refereed(
        &client,
        vec![tag(&person(&client, "a")).await.to_uppercase()],
    )
    .await
    .unwrap();
    drop(server);
    let server = Process::start(&db.location);
    let mut referee = referee.through(&connect(server.address));
    assert_refused(
        person(&referee, "b").join("", true).await,
        Code::PermissionDenied,
        "ROOM_LOCKED",
    );
    assert_refused(
        referee.join("", false).await,
        Code::PermissionDenied,
        "REFEREE",
    );
    assert_eq!(person(&referee, "a").join("", true).await.unwrap().you, 1);
}

async fn replays_come_in_pages_and_can_be_released(db: Database) {
    let (_server, client) = start(&db.location).await;
    let referee = refereed(&client, Vec::new()).await.unwrap();
    let (ann, bob) = (referee.guest("ann").await, referee.guest("bob").await);
    let play = async |player: &Client| {
        player.open(2, 0).await;
        referee.restart().await;
    };
    for player in [&ann, &ann, &bob, &bob, &bob, &ann, &ann] {
        play(player).await;
    }
    let room = referee.address().room().unwrap().to_string();
    let in_room = pb::ListReplaysRequest {
        room,
        limit: 2,
        ..Default::default()
    };
    assert_eq!(all(&referee, in_room.clone()).await, [7, 6, 5, 4, 3, 2, 1]);
    let mut by_tag = all(
        &referee,
        pb::ListReplaysRequest {
            player_tag: tag(&ann).await,
            limit: 3,
            ..Default::default()
        },
    )
    .await;
    by_tag.sort_unstable();
    assert_eq!(by_tag, [1, 2, 6, 7]);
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
    play(&ann).await;
    assert_eq!(all(&ann, in_room.clone()).await, [7, 6, 2, 1]);
    let replays = referee.replays().await;
    for (player, at, may) in [
        (&ann, 0, false),
        (&ann, 1, true),
        (&bob, 1, false),
        (&client, 1, false),
    ] {
        assert_eq!(player.replay(&replays[at].id).await.is_ok(), may);
    }
    let results: Vec<_> = replays[0]
        .results
        .iter()
        .map(|it| (it.name.as_str(), it.place, it.won))
        .collect();
    assert_eq!(results, [("ann", 1, true), ("bob", 2, true)]);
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

#[tokio::test]
async fn pages_and_releases_on_sqlite() {
    replays_come_in_pages_and_can_be_released(Database::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn pages_and_releases_on_postgres() {
    replays_come_in_pages_and_can_be_released(Database::postgres()).await;
}

#[tokio::test]
async fn a_replay_names_only_the_moves_that_its_view_may_know() {
    let (_server, client) = start(":memory:").await;
    let ann = client
        .host(
            Options {
                freeze_ms: 100,
                stages: 1,
                idle_ms: 1_500,
                ..Options::default()
            },
            SMALL,
        )
        .await;
    let bob = ann.guest("bob").await;
    ann.open(4, 0).await;
    let moves = [
        (pb::MoveKind::Flag, 3, 0),
        (pb::MoveKind::Chord, 4, 0),
        (pb::MoveKind::Open, 0, 3),
    ];
    let moves = moves.map(|(kind, x, y)| pb::Move::new(kind, x, y)).into();
    bob.call(pb::PlayRequest {
        moves,
        ..Default::default()
    })
    .await
    .unwrap();
    let id = eventually(async || ann.replays().await.pop()).await.id;
    let seen_by = async |player_id| {
        let mut pieces = ann
            .call(pb::GetReplayRequest {
                id: id.clone(),
                player_id,
            })
            .await
            .unwrap();
        let mut moves = Vec::new();
        while let Some(piece) = pieces.message().await.unwrap() {
            moves.extend(piece.frames.into_iter().flat_map(|frame| frame.moves));
        }
        Vec::from_iter(
            moves
                .iter()
                .map(|it| format!("{} {:?} {},{}", it.player_id, it.kind(), it.x, it.y)),
        )
    };
    assert_eq!(seen_by(Some(0)).await, ["1 Open 4,0", "2 Chord 4,0"]);
    assert_eq!(
        seen_by(Some(2)).await,
        ["1 Open 4,0", "2 Flag 3,0", "2 Chord 4,0", "2 Open 0,3"]
    );
}
