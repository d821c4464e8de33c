//! What `--retention-days` deletes, and what it keeps.

use sweepers_api::pb;
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

on_every_database!(
    retention_deletes_history_but_not_scores_or_the_game_in_play,
    retention_frees_stages_that_left_no_replay,
);

async fn retention_deletes_history_but_not_scores_or_the_game_in_play(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host_random(unlosable_coop()).await;
    let unused = client.host_random(coop()).await;
    for _ in 0..2 {
        ann.play_to_end_in_batches().await;
        ann.restart().await;
    }
    ann.open(0, 0).await;
    let rows = ann.rows().await;
    let replays = ann.replays().await;
    server.stop().await;

    // Age the first stage's replay and the unused room beyond the retention period.
    db.run("UPDATE replays SET finished_at = 0 WHERE stage = 1");
    db.run(&format!(
        "UPDATE rooms SET active_at = 0 WHERE name = '{}'",
        unused.current_room()
    ));
    let log_rows_before = db.count("log");

    let (_server, client) =
        start_with(&db.location, |config| config.retention_days = Some(1)).await;

    // The lobby and Ann's room remain.
    poll_until(async || db.count("rooms") == 2).await;
    let ann = ann.connected_via(&client);
    assert_refused(
        unused.connected_via(&client).look().await,
        Code::NotFound,
        "NO_SUCH_ROOM",
    );
    assert_eq!(ann.rows().await, rows);
    assert_eq!(ann.replays().await, replays[..1]);
    assert!(ann.replay_end(&replays[0].id).await.phase().is_over());
    assert!(db.count("log") < log_rows_before - 100);
    assert_eq!(
        client
            .scores(UNLOSABLE_TABLE, pb::Period::AllTime)
            .await
            .len(),
        1
    );
}

async fn retention_frees_stages_that_left_no_replay(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host_random(Options::default()).await;
    for _ in 0..5 {
        ann.restart().await;
    }
    let rows = ann.rows().await;
    server.stop().await;

    let (_server, client) =
        start_with(&db.location, |config| config.retention_days = Some(1)).await;
    poll_until(async || db.count("checkpoints") == db.count("rooms")).await;
    assert_eq!(db.count("log"), 0);
    assert_eq!(ann.connected_via(&client).rows().await, rows);
}
