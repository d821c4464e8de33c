//! What an operator relies on.

use std::fs;
use std::sync::Arc;

use sweepers_api::{Client, pb};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::Code;

use crate::protocol::framed;
use crate::support::*;

#[tokio::test]
async fn tls_serves_those_who_trust_its_certificate() {
    let (folder, certified) = (
        tempfile::tempdir().unwrap(),
        rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap(),
    );
    let (cert, key) = (
        folder.path().join("cert.pem"),
        folder.path().join("key.pem"),
    );
    fs::write(&cert, certified.cert.pem()).unwrap();
    fs::write(&key, certified.signing_key.serialize_pem()).unwrap();
    let (server, plain) = start_with(":memory:", |config| {
        (config.tls_cert, config.tls_key) = (Some(cert), Some(key))
    })
    .await;

    let address = format!("https://{}", server.address()).parse().unwrap();
    let trusting = |pem: String| Client::new(&address, Some(pem.as_bytes())).unwrap();
    assert_eq!(
        trusting(certified.cert.pem())
            .host(coop(), SMALL)
            .await
            .open(0, 0)
            .await
            .score,
        9
    );
    let other = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    assert!(
        trusting(other.cert.pem())
            .look()
            .await
            .unwrap_err()
            .message()
            .contains("certificate")
    );
    assert!(plain.look().await.is_err());
}

#[tokio::test]
async fn with_tls_a_page_can_call_over_http_1() {
    let (folder, certified) = (
        tempfile::tempdir().unwrap(),
        rcgen::generate_simple_self_signed(["games.test".to_owned()]).unwrap(),
    );
    let both = folder.path().join("both.pem");
    fs::write(
        &both,
        certified.cert.pem() + &certified.signing_key.serialize_pem(),
    )
    .unwrap();
    let (server, _) = start_with(":memory:", |config| {
        (config.tls_cert, config.tls_key) = (Some(both.clone()), Some(both));
        config.web_origin = vec!["https://Page.test:443/".to_owned()];
    })
    .await;

    let mut roots = rustls::RootCertStore::empty();
    roots.add(certified.cert.der().clone()).unwrap();
    #[allow(deprecated)]
    let mut tls = rustls::ClientConfig::builder()
        .with_root_certificates(roots)
        .with_no_client_auth();
    tls.alpn_protocols = vec![b"http/1.1".to_vec()];
    let socket = TcpStream::connect(server.address()).await.unwrap();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(tls));
    let mut socket = connector
        .connect("games.test".try_into().unwrap(), socket)
        .await
        .unwrap();
    let head = "POST /sweepers.v1.GameService/Ping HTTP/1.1\r\nHost: games.test\r\nOrigin: https://page.test\r\n\
        Content-Type: application/grpc-web+proto\r\nContent-Length: 5\r\nConnection: close\r\n\r\n";
    socket
        .write_all(&[head.as_bytes(), &framed(false, b"")].concat())
        .await
        .unwrap();
    let mut reply = Vec::new();
    _ = soon(socket.read_to_end(&mut reply)).await;
    let reply = String::from_utf8_lossy(&reply);
    assert!(
        reply.contains("allow-origin: https://page.test") && reply.contains("grpc-status:0"),
        "{reply}"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn sighup_takes_a_good_certificate_and_keeps_the_old_one_for_a_bad_one() {
    let folder = tempfile::tempdir().unwrap();
    let (both, log) = (folder.path().join("both.pem"), folder.path().join("log"));
    let renew = |last_year| {
        let (mut wanted, key) = (
            rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap(),
            rcgen::KeyPair::generate().unwrap(),
        );
        wanted.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        let certificate = wanted.self_signed(&key).unwrap().pem();
        fs::write(&both, certificate.clone() + &key.serialize_pem()).unwrap();
        certificate
    };
    let logs = async |text| eventually(async || fs::read_to_string(&log).unwrap().find(text)).await;
    renew(2001);
    let mut command = binary(":memory:");
    command
        .args(["--listen", "127.0.0.1:0", "--log", "info"])
        .stderr(fs::File::create(&log).unwrap());
    let server = Process::spawn(
        command
            .env("SWEEPERS_TLS_CERT", &both)
            .env("SWEEPERS_TLS_KEY", &both),
    );
    logs("the TLS certificate has expired").await;

    let (good, address) = (
        renew(2999),
        format!("https://{}", server.address).parse().unwrap(),
    );
    server.signal("HUP");
    logs("reloaded").await;
    fs::write(&both, "half written").unwrap();
    server.signal("HUP");
    logs("the old certificate stays in use").await;
    Client::new(&address, Some(good.as_bytes()))
        .unwrap()
        .look()
        .await
        .unwrap();
}

#[tokio::test]
async fn a_call_that_this_server_does_not_know_is_unimplemented() {
    let (server, _) = start(":memory:").await;
    let endpoint =
        tonic::transport::Endpoint::from_shared(format!("http://{}", server.address())).unwrap();
    let mut grpc = tonic::client::Grpc::new(endpoint.connect_lazy());
    for path in [
        "/",
        "/Watch",
        "/sweepers.v2.GameService/Watch",
        "/sweepers.v1.GameService/Teleport",
    ] {
        grpc.ready().await.unwrap();
        let codec = tonic_prost::ProstCodec::<_, pb::PingResponse>::default();
        let refused = grpc
            .unary(
                tonic::Request::new(pb::PingRequest {}),
                path.parse().unwrap(),
                codec,
            )
            .await;
        assert_eq!(refused.unwrap_err().code(), Code::Unimplemented, "{path}");
    }
}

async fn scrape(server: &sweepers_server::Server, path: &str) -> String {
    let (mut socket, mut text) = (
        TcpStream::connect(server.metrics_address().unwrap())
            .await
            .unwrap(),
        String::new(),
    );
    socket
        .write_all(format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").as_bytes())
        .await
        .unwrap();
    soon(socket.read_to_string(&mut text)).await.unwrap();
    text
}

#[tokio::test]
async fn healthz_follows_the_store_and_the_metrics_have_its_size_and_the_certificate_s_end() {
    let (db, certified) = (
        Database::sqlite(),
        rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap(),
    );
    let (cert, key) = (
        db.folder.path().join("cert.pem"),
        db.folder.path().join("key.pem"),
    );
    fs::write(&cert, certified.cert.pem()).unwrap();
    fs::write(&key, certified.signing_key.serialize_pem()).unwrap();
    let (server, _) = start_with(&db.location, |it| {
        (it.tls_cert, it.tls_key, it.metrics_listen) =
            (Some(cert), Some(key), "127.0.0.1:0".parse().ok());
    })
    .await;
    let address = format!("https://{}", server.address()).parse().unwrap();
    let ann = Client::new(&address, Some(certified.cert.pem().as_bytes()))
        .unwrap()
        .host(coop(), SMALL)
        .await;
    let metrics = scrape(&server, "/metrics").await;
    // rcgen's certificates end with the year 4095.
    assert!(
        metrics.contains("sweepers_certificate_expiry_seconds 67090118400\n"),
        "{metrics}"
    );
    assert!(
        metrics.contains("sweepers_database_bytes ")
            && !metrics.contains("sweepers_database_bytes 0")
    );
    for (is_failing, status) in [(true, "HTTP/1.1 503"), (false, "HTTP/1.1 200")] {
        db.set_failing(is_failing);
        _ = ann.try_open(0, 0).await;
        eventually(async || {
            scrape(&server, "/healthz")
                .await
                .starts_with(status)
                .then_some(())
        })
        .await;
    }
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
    ann.call(pb::WatchRequest {
        room: "x".repeat(400_000),
        ..Default::default()
    })
    .await
    .unwrap_err();
    ann.call(pb::LeaveRequest {
        room: "x".repeat(400_000),
    })
    .await
    .unwrap_err();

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
    assert!(!text.contains(ann.address().room().unwrap().as_str()));
}

#[tokio::test]
async fn the_operator_s_new_lobby_rules_apply_and_its_runs_are_ranked() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    assert_eq!(client.view().await.settings().mines, 99);
    server.stop().await;
    let (_server, client) = start_with(&db.location, |config| config.lobby.lobby_mines = 60).await;
    let mut ann = client.guest("ann").await;
    assert_eq!(ann.view().await.settings().mines, 60);

    // A run that has scored ends at a mine, or else by leaving.
    while client.scores("", pb::Period::AllTime).await.is_empty() {
        let view = ann.view().await;
        let hidden: Vec<_> = view
            .size()
            .cells()
            .filter(|&cell| view.tile(cell).can_open())
            .collect();
        let (x, y) = view.size().xy(hidden[rand::random_range(..hidden.len())]);
        let score = ann.open(x, y).await.score;
        ann.call(pb::LeaveRequest::default()).await.unwrap();
        assert_eq!(
            client
                .scores("lobby", pb::Period::AllTime)
                .await
                .first()
                .map_or(0, |entry| entry.score),
            score
        );
        ann = client.guest("ann").await;
    }
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn sigterm_ends_feeds_and_exits_and_no_token_was_logged_or_stored() {
    let db = Database::sqlite();
    let log = fs::File::create(db.folder.path().join("log")).unwrap();
    let mut command = binary(&db.location);
    let mut server = Process::spawn(
        command
            .args(["--listen", "127.0.0.1:0", "--log", "trace", "--log-json"])
            .stderr(log),
    );
    let ann = connect(server.address).host(coop(), SMALL).await;
    let mut feed = ann.call(pb::WatchRequest::default()).await.unwrap();
    let _silent = TcpStream::connect(server.address).await.unwrap();
    soon(feed.message()).await.unwrap();

    server.signal("TERM");
    assert_refused(
        soon(feed.message()).await,
        Code::Unavailable,
        "SHUTTING_DOWN",
    );
    assert!(
        eventually(async || server.child.try_wait().unwrap())
            .await
            .success()
    );
    for file in fs::read_dir(db.folder.path()).unwrap() {
        let text = String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).into_owned();
        assert!(!text.contains(ann.token().unwrap()));
    }
    assert!(
        fs::read_to_string(db.folder.path().join("log"))
            .unwrap()
            .contains(r#""message":"shutting down""#)
    );
}

#[test]
fn every_flag_has_a_variable() {
    let help = String::from_utf8(binary("").arg("--help").output().unwrap().stdout).unwrap();
    let flags = help
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    let variables: Vec<_> = flags
        .map(|flag| format!("SWEEPERS_{}", flag.to_uppercase().replace('-', "_")))
        .collect();
    assert!(
        variables.len() > 30 && variables.iter().all(|variable| help.contains(variable)),
        "{help}"
    );
}

#[test]
fn it_describes_itself() {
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
