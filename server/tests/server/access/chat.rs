//! Keeping order in chat and in names, in rooms and in the world.

use sweepers_api::{Client, pb};
use sweepers_game::Options;
use tonic::{Code, Streaming};

use crate::support::*;

on_every_database!(
    a_mute_covers_names_and_a_ban_hides_scores_and_rooms,
    the_operator_reads_a_report_and_deletes_its_line,
);

async fn listed_rooms(client: &Client) -> Vec<String> {
    let rooms = client
        .call(pb::ListRoomsRequest::default())
        .await
        .unwrap()
        .rooms;
    rooms
        .into_iter()
        .map(|room| room.room)
        .filter(|name| name != "lobby")
        .collect()
}

async fn reports(client: &Client) -> Vec<pb::ChatRecord> {
    client
        .as_admin()
        .call(pb::ListReportsRequest {})
        .await
        .unwrap()
        .lines
}

async fn a_mute_covers_names_and_a_ban_hides_scores_and_rooms(db: Database) {
    let (_server, client) = start(&db.location).await;
    let troll = client.host_random(unlosable_coop()).await;
    let rename = |name: &str| pb::JoinRequest {
        name: name.to_owned(),
        ..Default::default()
    };
    troll.call(rename("Rude")).await.unwrap();
    troll.play_to_end_in_batches().await;
    let create = |room: &str| pb::CreateRoomRequest {
        room: room.to_owned(),
        ..Default::default()
    };
    troll.call(create("rude-room")).await.unwrap();
    let tag = troll.profile().await.tag;
    let best = async || {
        let scores = client.scores(UNLOSABLE_TABLE, pb::Period::AllTime).await;
        Vec::from_iter(scores.iter().map(|score| score.members[0].name.clone()))
    };
    assert_eq!(best().await, ["Rude"]);
    let room = troll.replays().await.remove(0).room;
    assert_ne!(room, "");

    let mute = |lift| pb::MutePlayerRequest {
        tag: tag.clone(),
        lift,
        ..Default::default()
    };
    client.as_admin().call(mute(false)).await.unwrap();
    assert_eq!(best().await, [format!("player-{tag}")]);
    assert_eq!(listed_rooms(&client).await, [""; 0]);
    let summary = troll.replays().await.remove(0);
    assert_eq!(summary.room, "");
    let by_player = pb::ListReplaysRequest {
        player_tag: tag.clone(),
        ..Default::default()
    };
    assert_eq!(client.call(by_player).await.unwrap().replays[0].room, "");
    let request = pb::GetReplayRequest {
        id: summary.id,
        player_id: None,
    };
    let mut replay = troll.call(request).await.unwrap();
    while let Some(piece) = replay.message().await.unwrap() {
        let text = format!("{piece:?}");
        assert!(!text.contains("Rude") && !text.contains(&room));
    }
    troll.call(rename("Ruder")).await.unwrap();
    poll_until(async || troll.view().await.me().unwrap().name == "player-1").await;
    assert!(
        !troll
            .join_world("Rudest")
            .await
            .you
            .unwrap()
            .name
            .contains("Rude")
    );
    let set_name = pb::SetNameRequest {
        name: "Rudest".into(),
    };
    assert_refused(troll.call(set_name).await, Code::PermissionDenied, "MUTED");
    assert_refused(
        troll.call(create("ruder-room")).await,
        Code::PermissionDenied,
        "MUTED",
    );
    client.as_admin().call(mute(true)).await.unwrap();

    let ban = |lift| pb::BanPlayerRequest {
        tag: tag.clone(),
        lift,
        ..Default::default()
    };
    client.as_admin().call(ban(false)).await.unwrap();
    assert_eq!(best().await, [""; 0]);
    assert_eq!(listed_rooms(&client).await, [""; 0]);
    client.as_admin().call(ban(true)).await.unwrap();
    assert_eq!(best().await, ["Rude"]);
    assert!(
        listed_rooms(&client)
            .await
            .contains(&"rude-room".to_owned())
    );
}

async fn the_operator_reads_a_report_and_deletes_its_line(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(Options::default(), SMALL).await;
    let bob = ann.add_player("bob").await;
    for text in ["rude", "ruder"] {
        bob.say(text).await.unwrap();
    }
    let report = |line_id| pb::ReportChatRequest {
        line_id,
        ..Default::default()
    };
    for line in ann.view().await.chat() {
        ann.call(report(line.id)).await.unwrap();
        ann.call(report(line.id)).await.unwrap();
    }
    assert_refused(ann.call(report(999)).await, Code::NotFound, "NO_SUCH_LINE");

    let room = ann.current_room();
    let list = pb::ListChatRequest { room: room.clone() };
    let lines = client.as_admin().call(list).await.unwrap().lines;
    assert_eq!(lines[0].full_id, bob.profile().await.full_id);
    assert_eq!(reports(&client).await.len(), 2);
    let delete = pb::DeleteChatRequest {
        room,
        line_id: lines[0].line_id,
    };
    client.as_admin().call(delete.clone()).await.unwrap();
    assert_eq!(ann.view().await.chat()[0].text, "ruder");
    assert_eq!(reports(&client).await[0].text, "ruder");
    assert_refused(
        client.as_admin().call(delete).await,
        Code::NotFound,
        "NO_SUCH_LINE",
    );

    bob.forget().await;
    assert_eq!(reports(&client).await, []);
}

async fn watch_sector(
    client: &Client,
    x: i32,
) -> (Streaming<pb::WatchWorldResponse>, pb::WatchWorldResponse) {
    let window = Some(pb::Window {
        x,
        y: 0,
        width: 1,
        height: 1,
    });
    let request = pb::WatchWorldRequest {
        window,
        heartbeats: false,
    };
    let mut feed = client.call(request).await.unwrap();
    let first = next_message(&mut feed).await;
    (feed, first)
}

#[tokio::test]
async fn in_the_world_only_those_nearby_see_and_hear_a_player() {
    let (_server, client) = start(":memory:").await;
    let place = Some(pb::Place { x: 5, y: 5 });
    let point = |ping| pb::PointInWorldRequest { place, ping };
    let say = pb::SayInWorldRequest {
        place,
        text: "hello".into(),
    };
    assert_refused(
        client.with_new_token().call(say.clone()).await,
        Code::PermissionDenied,
        "NOT_SEATED",
    );

    let ann = client.add_digger("ann").await;
    let (mut near, _) = watch_sector(&client, 0).await;
    ann.call(point(true)).await.unwrap();
    let visitor = next_message(&mut near).await.visitors.remove(0);
    assert_eq!(
        (visitor.name.as_str(), visitor.place, visitor.ping),
        ("ann", place, true)
    );
    ann.call(say.clone()).await.unwrap();
    let line = next_message(&mut near).await.chat.remove(0);

    let (_, latecomer) = watch_sector(&client, 0).await;
    assert_eq!(
        (latecomer.visitors.len(), latecomer.chat),
        (1, vec![line.clone()])
    );
    let (_, far) = watch_sector(&client, 9).await;
    assert_eq!((far.visitors, far.chat), (vec![], vec![]));

    let report = pb::ReportWorldChatRequest { line_id: line.id };
    client.with_new_token().call(report).await.unwrap();
    let reported = reports(&client).await.remove(0);
    let delete = pb::DeleteChatRequest {
        room: reported.room,
        line_id: reported.line_id,
    };
    client.as_admin().call(delete).await.unwrap();
    assert_eq!(next_message(&mut near).await.deleted_chat_ids, [line.id]);

    ann.call(say.clone()).await.unwrap();
    next_message(&mut near).await;
    let mute = pb::MutePlayerRequest {
        tag: reported.full_id,
        ..Default::default()
    };
    client.as_admin().call(mute).await.unwrap();
    assert_refused(ann.call(say).await, Code::PermissionDenied, "MUTED");
    assert_refused(ann.call(point(true)).await, Code::PermissionDenied, "MUTED");
    assert_eq!(next_message(&mut near).await.erased_ids, [line.digger_id]);
    assert_eq!(watch_sector(&client, 0).await.1.chat, []);
}

#[tokio::test]
async fn a_replay_does_not_name_somebody_who_left_before_its_stage() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(coop(), SMALL).await;
    ann.add_player("Rude").await.leave().await;
    ann.restart().await;
    ann.clear(SMALL).await;
    let replay = ann.replay(&ann.replays().await[0].id).await.unwrap();
    let start = &replay[0];
    assert_eq!(
        Vec::from_iter(start.log().iter().map(|line| line.player_id)),
        [1]
    );
}
