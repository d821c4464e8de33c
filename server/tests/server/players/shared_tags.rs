//! Two players who have the same tag, here called twins. A tag is only the first eight digits of a
//! player's id, so two players can share one.

use sweepers_api::{Client, pb};
use sweepers_server::Server;
use tonic::Code;

use crate::support::*;

/// A database of format 4. Castor and Pollux have each cleared a board alone, and one together in
/// the room `team`, where both have chatted. Their tag is muted.
const TWINS: &[u8] = include_bytes!("../../fixtures/format-4-twins.db");
const TAG: &str = "c2d60ab8";
const TEAM_TABLE: &str = "team-beginner-no-guess-starting-area";

/// Starts a server on the fixture. The two players are Castor and Pollux, in the room `team`.
async fn start_with_twins(db: &Database) -> (Server, Client, [Client; 2]) {
    std::fs::write(&db.location, TWINS).unwrap();
    let (server, client) = start(&db.location).await;
    let twin = |number: u32| {
        client
            .with_token(Some(format!("{number:064x}")))
            .in_room(room_name("team"))
    };
    // These two tokens hash to ids that both start with `TAG`.
    let twins = [twin(0x6f6a), twin(0xad9d)];
    (server, client, twins)
}

/// The names of `members`, sorted.
fn names(members: &[pb::Member]) -> Vec<&str> {
    let mut names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
    names.sort_unstable();
    names
}

#[tokio::test]
async fn a_shared_tag_is_refused_with_the_ids_that_it_could_mean() {
    let db = Database::sqlite();
    let (_server, client, [castor, pollux]) = start_with_twins(&db).await;
    let operator = client.as_admin();
    let refusals = [
        client
            .call(pb::GetProfileRequest {
                tag: TAG.to_owned(),
                ..Default::default()
            })
            .await
            .map(drop),
        client
            .call(pb::ListReplaysRequest {
                player_tag: TAG.to_owned(),
                ..Default::default()
            })
            .await
            .map(drop),
        operator
            .call(pb::BanPlayerRequest {
                tag: TAG.to_owned(),
                ..Default::default()
            })
            .await
            .map(drop),
        operator
            .call(pb::MutePlayerRequest {
                tag: TAG.to_owned(),
                lift: true,
                ..Default::default()
            })
            .await
            .map(drop),
        operator
            .call(pb::ErasePlayerRequest {
                tag: TAG.to_owned(),
            })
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
    assert_eq!(castor.own_replays().await.len(), 2);
    let request = pb::ListReplaysRequest {
        player_tag: id.clone(),
        ..Default::default()
    };
    let by_id = client.call(request).await;
    assert!(
        by_id
            .unwrap()
            .replays
            .iter()
            .all(|replay| names(&replay.members).contains(&"Castor"))
    );

    // The stored mute names only the tag, so it covers both. Lifting it by id frees only one.
    assert_refused(castor.say("hello").await, Code::PermissionDenied, "MUTED");
    let unmute = pb::MutePlayerRequest {
        tag: id.clone(),
        lift: true,
        ..Default::default()
    };
    client.as_admin().call(unmute).await.unwrap();
    castor.say("hello").await.unwrap();
    assert_refused(pollux.say("hello").await, Code::PermissionDenied, "MUTED");

    let request = pb::BanPlayerRequest {
        tag: id,
        ..Default::default()
    };
    client.as_admin().call(request).await.unwrap();
    assert_refused(castor.look().await, Code::PermissionDenied, "BANNED");
    assert!(pollux.look().await.is_ok());
}

#[tokio::test]
async fn erasing_either_twin_leaves_the_other_whole() {
    for (erased, kept) in [(0, 1), (1, 0)] {
        let db = Database::sqlite();
        let (_server, client, twins) = start_with_twins(&db).await;
        // A mute would hide their names.
        for twin in &twins {
            let unmute = pb::MutePlayerRequest {
                tag: twin.profile().await.full_id,
                lift: true,
                ..Default::default()
            };
            client.as_admin().call(unmute).await.unwrap();
        }
        let gone = twins[erased].profile().await;
        let stays = twins[kept].profile().await;
        client
            .as_admin()
            .call(pb::ErasePlayerRequest { tag: gone.full_id })
            .await
            .unwrap();
        poll_until(async || !db.files_contain_text(&gone.name)).await;

        let survivors = [stays.name.as_str(), "former player"];
        assert_eq!(
            names(&client.scores(TEAM_TABLE, pb::Period::AllTime).await[0].members),
            survivors
        );
        assert_eq!(names(&twins[kept].replays().await[0].members), survivors);
        assert_eq!(twins[kept].own_replays().await.len(), 2);
        assert!(db.contains_text(&format!("{} was here", stays.name)));
    }
}
