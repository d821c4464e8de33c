//! Heartbeats and announcements, on each kind of feed. The timing of heartbeats has unit tests.

use sweepers_api::{Call, Client, FeedRequest, Lookout, LookoutEvent, pb};
use sweepers_game::world::WorldCell;
use tonic::Code;

use crate::support::*;

/// Opens a feed through `client`, and checks that its second message is a heartbeat. That heartbeat
/// can be answered through `other` until the feed is dropped.
async fn assert_is_answered<R: FeedRequest + Call>(client: &Client, other: &Client, request: R) {
    let mut feed = client.call(request.with_heartbeats()).await.unwrap();
    let first = next_message(&mut feed).await;
    assert!(R::heartbeat(&first).is_none());
    let second = next_message(&mut feed).await;
    let answer = pb::AnswerHeartbeatRequest {
        feed_id: R::heartbeat(&second).unwrap().feed_id.clone(),
    };
    other.call(answer.clone()).await.unwrap();

    drop(feed);
    let refusal = eventually(async || other.call(answer.clone()).await.err()).await;
    assert_status(&refusal, Code::NotFound, "NO_SUCH_FEED");
}

/// Checks the heartbeats of a room's feed, the world's feed and a search.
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
    assert_is_answered(
        &client.with_new_token(),
        other,
        pb::FindMatchRequest::default(),
    )
    .await;
}

#[tokio::test]
async fn a_heartbeat_follows_the_first_message_of_every_feed_and_can_be_answered_until_it_ends() {
    let (_server, client) = start(":memory:").await;
    assert_every_feed_is_answered(&client, &client).await;
}

#[tokio::test]
async fn an_announcement_reaches_the_world() {
    let (_server, client) = start(":memory:").await;
    let mut lookout = Lookout::new(client.clone(), WorldCell::default(), WorldCell::default());
    assert!(matches!(
        with_timeout(lookout.next()).await,
        Ok(LookoutEvent::Opened)
    ));
    let request = pb::AnnounceRequest {
        text: "A restart at noon".into(),
        duration_ms: 0,
    };
    client.as_admin().call(request).await.unwrap();
    let Ok(LookoutEvent::Announcement(announcement)) = with_timeout(lookout.next()).await else {
        panic!("expected an announcement")
    };
    assert_eq!(announcement.text, "A restart at noon");
}
