//! What an operator relies on: metrics and health checks, the lobby's settings, a clean shutdown,
//! and the command line.

use std::fs;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sweepers_api::pb;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::Code;

use crate::support::*;

/// Gets `path` from the metrics port, and returns the whole HTTP response.
async fn scrape(server: &sweepers_server::Server, path: &str) -> String {
    let mut socket = TcpStream::connect(server.metrics_address().unwrap())
        .await
        .unwrap();
    let mut text = String::new();
    socket
        .write_all(format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").as_bytes())
        .await
        .unwrap();
    with_timeout(socket.read_to_string(&mut text))
        .await
        .unwrap();
    text
}

#[tokio::test]
async fn healthz_follows_the_database_and_the_metrics_have_its_size_and_the_certificate_expiry() {
    let db = Database::sqlite();
    let certificate = Certificate::generate();
    let (server, _) = start_with(&db.location, |config| {
        certificate.install(config);
        config.metrics_listen = "127.0.0.1:0".parse().ok();
    })
    .await;
    let client = certificate.trusting_client(server.address());
    let ann = client.host(coop(), SMALL).await;

    let metrics = scrape(&server, "/metrics").await;
    // By default, rcgen's certificates expire at the end of the year 4095.
    assert!(
        metrics.contains("sweepers_certificate_expiry_seconds 67090118400\n"),
        "{metrics}"
    );
    assert!(metrics.contains("sweepers_database_bytes "));
    assert!(!metrics.contains("sweepers_database_bytes 0"));

    let health = async || scrape(&server, "/healthz").await;
    db.start_failing();
    _ = ann.try_open(0, 0).await;
    poll_until(async || health().await.starts_with("HTTP/1.1 503")).await;

    db.stop_failing();
    _ = ann.try_open(0, 0).await;
    poll_until(async || health().await.starts_with("HTTP/1.1 200")).await;
}

#[tokio::test]
async fn metrics_count_play_and_name_no_room() {
    let (server, client) = start_with(":memory:", |config| {
        config.metrics_listen = "127.0.0.1:0".parse().ok()
    })
    .await;
    let ann = client.host(coop(), SMALL).await;
    let _feed = ann.call(pb::WatchRequest::default()).await.unwrap();
    ann.open(0, 0).await;
    ann.try_open(9, 9).await.unwrap_err();
    let request = pb::WatchRequest {
        room: "x".repeat(400_000),
        ..Default::default()
    };
    ann.call(request).await.unwrap_err();
    let request = pb::LeaveRequest {
        room: "x".repeat(400_000),
    };
    ann.call(request).await.unwrap_err();

    let text = scrape(&server, "/metrics").await;
    for line in [
        "sweepers_rooms 1\n",
        "sweepers_players 1\n",
        "sweepers_feeds 1\n",
        "sweepers_online 1\n",
        "sweepers_searching 0\n",
        concat!(
            "sweepers_build_info{version=\"",
            env!("CARGO_PKG_VERSION"),
            "\"} 1\n"
        ),
        "sweepers_moves_total 1\n",
        "sweepers_refusals_total{reason=\"OFF_BOARD\"} 1\n",
        "sweepers_refusals_total{reason=\"TOO_LARGE\"} 2\n",
        "sweepers_call_seconds_count{method=\"open_cell\"} 2\n",
        "sweepers_commit_seconds_count ",
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
    assert!(!text.contains(&ann.current_room()));
}

#[tokio::test]
async fn the_operator_s_new_lobby_rules_apply_and_its_runs_are_ranked() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    assert_eq!(client.view().await.settings().mines, 99);
    server.stop().await;
    let (_server, client) = start_with(&db.location, |config| config.lobby.lobby_mines = 60).await;
    let mut ann = client.add_player("ann").await;
    assert_eq!(ann.view().await.settings().mines, 60);

    // Ann opens one cell and leaves, which ends her run. If the cell was a mine, the run has no
    // score and is not ranked, so she tries again.
    let mut rng = StdRng::seed_from_u64(1);
    while client.scores("", pb::Period::AllTime).await.is_empty() {
        let view = ann.view().await;
        let hidden: Vec<_> = view
            .size()
            .cells()
            .filter(|&cell| view.tile(cell).can_open())
            .collect();
        let (x, y) = view.size().xy(hidden[rng.random_range(..hidden.len())]);
        let score = ann.open(x, y).await.score;
        ann.leave().await;
        let ranked = client.scores("lobby", pb::Period::AllTime).await;
        assert_eq!(ranked.first().map_or(0, |entry| entry.score), score);
        ann = client.add_player("ann").await;
    }
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn sigterm_ends_feeds_and_exits_and_no_token_was_logged_or_stored() {
    let db = Database::sqlite();
    let log = fs::File::create(db.folder.path().join("log")).unwrap();
    let mut command = binary(&db.location);
    let mut server = ServerProcess::spawn(
        command
            .args(["--listen", "127.0.0.1:0", "--log", "trace", "--log-json"])
            .stderr(log),
    );
    let ann = connect(server.address).host(coop(), SMALL).await;
    let mut feed = ann.call(pb::WatchRequest::default()).await.unwrap();
    // A connection that never sends anything must not hold up the shutdown.
    let _silent = TcpStream::connect(server.address).await.unwrap();
    with_timeout(feed.message()).await.unwrap();

    server.signal("TERM");
    assert_refused(
        with_timeout(feed.message()).await,
        Code::Unavailable,
        "SHUTTING_DOWN",
    );
    let exit = eventually(async || server.child.try_wait().unwrap()).await;
    assert!(exit.success());

    // The folder has both the log and the database.
    for file in fs::read_dir(db.folder.path()).unwrap() {
        let bytes = fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(ann.token().unwrap()));
    }
    let log = fs::read_to_string(db.folder.path().join("log")).unwrap();
    assert!(log.contains(r#""message":"shutting down""#));
}

#[test]
fn every_flag_has_an_environment_variable() {
    let output = binary("").arg("--help").output().unwrap();
    let help = String::from_utf8(output.stdout).unwrap();
    let flags = help
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    let variables: Vec<_> = flags
        .map(|flag| format!("SWEEPERS_{}", flag.to_uppercase().replace('-', "_")))
        .collect();
    assert!(variables.len() > 30, "{help}");
    assert!(
        variables.iter().all(|variable| help.contains(variable)),
        "{help}"
    );
}

#[test]
fn it_prints_its_version_manual_and_completions() {
    for (arguments, expected) in [
        ("--version", "sweepers-server 0."),
        ("man", ".TH sweepers-server"),
        ("completions zsh", "#compdef"),
    ] {
        let output = binary("").args(arguments.split(' ')).output().unwrap();
        assert!(
            String::from_utf8(output.stdout).unwrap().contains(expected),
            "{arguments}"
        );
    }
}
