//! Heartbeats and announcements, on each kind of feed. The timing is tested below the socket.

use sweepers_api::{Call, Client, FeedRequest, Lookout, Sighting, pb};
use sweepers_game::world::Spot;
use tonic::Code;

use crate::support::*;
use crate::world::ORIGIN;

/// Opens a feed through `client`, and answers its first heartbeat through `other`.
async fn assert_is_answered<R: FeedRequest + Call>(client: &Client, other: &Client, request: R) {
    let mut feed = client.call(request.with_heartbeats()).await.unwrap();
    assert!(R::heartbeat(&soon(feed.message()).await.unwrap().unwrap()).is_none());
    let second = soon(feed.message()).await.unwrap().unwrap();
    let answer = pb::AnswerHeartbeatRequest {
        feed_id: R::heartbeat(&second).unwrap().feed_id.clone(),
    };
    other.call(answer.clone()).await.unwrap();
    drop(feed);
    let refusal = eventually(async || other.call(answer.clone()).await.err()).await;
    assert_refused(Err::<(), _>(refusal), Code::NotFound, "NO_SUCH_FEED");
}

pub async fn assert_every_feed_is_answered(client: &Client, other: &Client) {
    let window = Some(pb::Window::between(ORIGIN, ORIGIN));
    assert_is_answered(client, other, pb::WatchRequest::default()).await;
    assert_is_answered(
        client,
        other,
        pb::WatchWorldRequest {
            window,
            ..Default::default()
        },
    )
    .await;
    assert_is_answered(&client.newcomer(), other, pb::FindMatchRequest::default()).await;
}

#[tokio::test]
async fn a_heartbeat_follows_the_first_message_of_every_feed_and_can_be_answered_until_it_ends() {
    let (_server, client) = start(":memory:").await;
    assert_every_feed_is_answered(&client, &client).await;
}

#[tokio::test]
async fn an_announcement_reaches_the_world() {
    let (_server, client) = start(":memory:").await;
    let mut lookout = Lookout::new(client.clone(), Spot::default(), Spot::default());
    assert!(matches!(soon(lookout.next()).await, Ok(Sighting::Opened)));
    client
        .operator()
        .call(pb::AnnounceRequest {
            text: "A restart at noon".into(),
            duration_ms: 0,
        })
        .await
        .unwrap();
    let Ok(Sighting::Announcement(announcement)) = soon(lookout.next()).await else {
        panic!("none came")
    };
    assert_eq!(announcement.text, "A restart at noon");
}
