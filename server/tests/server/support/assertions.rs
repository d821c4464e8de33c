//! Assertions about feeds and refusals.

use sweepers_api::{Client, Feed, pb, reason};
use tonic::{Code, Status};

use super::waiting::with_timeout;

/// Zeroes the fields that change as time passes, so that two snapshots can be compared.
pub fn without_clocks(mut snapshot: pb::Snapshot) -> pb::Snapshot {
    if let Some(progress) = &mut snapshot.progress {
        progress.elapsed_ms = 0;
        progress.countdown_ms = 0;
    }
    for player in &mut snapshot.players {
        player.wait_ms = 0;
    }
    snapshot
}

/// Checks that `feed` arrives at the state that `GetRoom` shows to `viewer`. Nobody may be playing
/// in the room meanwhile.
pub async fn assert_feed_catches_up(feed: &mut Feed, viewer: &Client) {
    // A countdown or an intermission may end just after `GetRoom`, and put the feed ahead of it.
    // That can happen only once, so a second try is enough.
    for is_last_try in [false, true] {
        let expected = without_clocks(viewer.look().await.unwrap());
        let view = with_timeout(feed.until(|view| view.version() >= expected.version))
            .await
            .unwrap();
        if view.version() == expected.version || is_last_try {
            assert_eq!(without_clocks(view.snapshot()), expected);
            return;
        }
    }
}

/// Checks that a call failed with this gRPC code and this reason, and returns its status.
#[track_caller]
pub fn assert_refused<T>(result: Result<T, Status>, code: Code, expected_reason: &str) -> Status {
    let Err(status) = result else {
        panic!("not refused with {expected_reason}")
    };
    assert_status(&status, code, expected_reason);
    status
}

/// Checks the gRPC code and the reason of a failure.
#[track_caller]
pub fn assert_status(status: &Status, code: Code, expected_reason: &str) {
    assert_eq!(status.code(), code, "{status:?}");
    assert_eq!(
        reason(status).as_deref(),
        Some(expected_reason),
        "{status:?}"
    );
}
