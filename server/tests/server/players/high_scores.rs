//! The high score tables.

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Feed, FeedEvent, pb};

use crate::support::*;

on_every_database!(each_player_s_best_is_kept_and_can_be_removed);

/// Skips ahead to a feed's next notice of a new high score.
async fn next_record(feed: &mut Feed) -> pb::Record {
    loop {
        if let FeedEvent::Message(message) = feed.next().await.unwrap()
            && let Some(Event::Record(record)) = message.event
        {
            return record;
        }
    }
}

async fn each_player_s_best_is_kept_and_can_be_removed(db: Database) {
    let (_server, client) = start(&db.location).await;

    // Both are called "ann", but they have different tokens.
    let ann = client.host_random(unlosable_coop()).await;
    let impostor = client.host_random(unlosable_coop()).await;
    let mut feed = ann.follow();
    let record = tokio::spawn(async move { next_record(&mut feed).await });

    let mut times = Vec::new();
    for player in [&ann, &ann, &impostor] {
        player.restart().await;
        player.play_to_end_in_batches().await;
        times.push(player.view().await.progress().elapsed_ms);
    }
    let record = with_timeout(record).await.unwrap();
    assert_eq!(record.table, UNLOSABLE_TABLE);
    assert_eq!(record.rank, 1);
    assert_eq!(record.time_ms, Some(times[0]));

    let best = client.scores(UNLOSABLE_TABLE, pb::Period::AllTime).await;
    let mut expected = [times[0].min(times[1]), times[2]];
    expected.sort_unstable();
    assert_eq!(
        best.iter()
            .map(|entry| entry.time_ms.unwrap())
            .collect::<Vec<_>>(),
        expected
    );
    assert_eq!(best[0].members[0].name, best[1].members[0].name);
    assert_ne!(best[0].members[0].tag, best[1].members[0].tag);
    assert!(client.replay(&best[0].replay_id).await.is_ok());

    // The week's table has the same entries, until the week is over.
    assert_eq!(
        client.scores(UNLOSABLE_TABLE, pb::Period::ThisWeek).await,
        best
    );
    db.run("UPDATE scores SET week = week - 1 WHERE week > 0");
    assert_eq!(
        client.scores(UNLOSABLE_TABLE, pb::Period::ThisWeek).await,
        []
    );

    let remove = pb::RemoveScoreRequest {
        table: UNLOSABLE_TABLE.into(),
        holder: best[0].holder.clone(),
    };
    client.as_admin().call(remove).await.unwrap();
    assert_eq!(
        client.scores(UNLOSABLE_TABLE, pb::Period::AllTime).await,
        [pb::HighScore {
            rank: 1,
            ..best[1].clone()
        }]
    );
}
