//! Two players with the same tag.

use sweepers_api::{Client, pb};
use sweepers_game::RoomName;
use sweepers_server::Server;
use tonic::Code;

use crate::support::*;

/// A server of format 4 wrote it. Castor and Pollux have each cleared a board alone, and one together in
/// the room `team`, where both have chatted. Their tag is muted.
const TWINS: &[u8] = include_bytes!("../fixtures/format-4-twins.db");
const TAG: &str = "c2d60ab8";
const TEAM_TABLE: &str = "team-beginner-no-guess-starting-area";

async fn start_with_twins(db: &Database) -> (Server, Client, [Client; 2]) {
    std::fs::write(&db.location, TWINS).unwrap();
    let (server, client) = start(&db.location).await;
    let twin = |number: u32| {
        client
            .with_token(Some(format!("{number:064x}")))
            .in_room(RoomName::new("team").unwrap())
    };
    let twins = [twin(0x6f6a), twin(0xad9d)];
    (server, client, twins)
}

fn names(members: &[pb::Member]) -> Vec<&str> {
    let mut names = Vec::from_iter(members.iter().map(|member| member.name.as_str()));
    names.sort_unstable();
    names
}

#[tokio::test]
async fn a_shared_tag_is_refused_with_the_ids_that_it_could_mean() {
    let db = Database::sqlite();
    let (_server, client, [castor, pollux]) = start_with_twins(&db).await;
    let (operator, tag) = (client.operator(), || TAG.to_owned());
    let refusals = [
        client
            .call(pb::GetProfileRequest {
                tag: tag(),
                ..Default::default()
            })
            .await
            .map(drop),
        client
            .call(pb::ListReplaysRequest {
                player_tag: tag(),
                ..Default::default()
            })
            .await
            .map(drop),
        operator
            .call(pb::BanPlayerRequest {
                tag: tag(),
                ..Default::default()
            })
            .await
            .map(drop),
        operator
            .call(pb::MutePlayerRequest {
                tag: tag(),
                lift: true,
                ..Default::default()
            })
            .await
            .map(drop),
        operator
            .call(pb::ErasePlayerRequest { tag: tag() })
            .await
            .map(drop),
    ];
    let ids = [
        castor.profile().await.full_id,
        pollux.profile().await.full_id,
    ];
    for refusal in refusals {
        let status = assert_refused(refusal, Code::InvalidArgument, "AMBIGUOUS_TAG");
        assert!(
            ids.iter().all(|id| status.message().contains(id)),
            "{}",
            status.message()
        );
    }
}

#[tokio::test]
async fn a_ban_a_mute_and_a_list_of_replays_each_mean_one_twin() {
    let db = Database::sqlite();
    let (_server, client, [castor, pollux]) = start_with_twins(&db).await;
    let id = castor.profile().await.full_id;
    assert_eq!(
        castor
            .call(pb::ListReplaysRequest::default())
            .await
            .unwrap()
            .replays
            .len(),
        2
    );
    let by_id = client
        .call(pb::ListReplaysRequest {
            player_tag: id.clone(),
            ..Default::default()
        })
        .await;
    assert!(
        by_id
            .unwrap()
            .replays
            .iter()
            .all(|replay| names(&replay.members).contains(&"Castor"))
    );

    assert_refused(castor.say("hello").await, Code::PermissionDenied, "MUTED");
    let unmute = pb::MutePlayerRequest {
        tag: id.clone(),
        lift: true,
        ..Default::default()
    };
    client.operator().call(unmute).await.unwrap();
    castor.say("hello").await.unwrap();
    assert_refused(pollux.say("hello").await, Code::PermissionDenied, "MUTED");

    client
        .operator()
        .call(pb::BanPlayerRequest {
            tag: id,
            ..Default::default()
        })
        .await
        .unwrap();
    assert_refused(castor.look().await, Code::PermissionDenied, "BANNED");
    assert!(pollux.look().await.is_ok());
}

#[tokio::test]
async fn erasing_either_twin_leaves_the_other_whole() {
    for (erased, kept) in [(0, 1), (1, 0)] {
        let db = Database::sqlite();
        let (_server, client, twins) = start_with_twins(&db).await;
        let (gone, stays) = (twins[erased].profile().await, twins[kept].profile().await);
        client
            .operator()
            .call(pb::ErasePlayerRequest { tag: gone.full_id })
            .await
            .unwrap();
        eventually(async || (!db.files_hold(&gone.name)).then_some(())).await;

        let survivors = [stays.name.as_str(), "former player"];
        assert_eq!(
            names(&client.scores(TEAM_TABLE, pb::Period::AllTime).await[0].members),
            survivors
        );
        assert_eq!(names(&twins[kept].replays().await[0].members), survivors);
        assert_eq!(
            twins[kept]
                .call(pb::ListReplaysRequest::default())
                .await
                .unwrap()
                .replays
                .len(),
            2
        );
        assert!(db.holds(&format!("{} was here", stays.name)));
    }
}
