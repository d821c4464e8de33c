//! What a browser gets from the gRPC port: the page, gRPC-Web, and refusals.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use prost::Message;
use sweepers_api::pb;
use sweepers_game::RoomName;
use sweepers_server::{Access, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::protocol::{empty_frame, frame_with_flag};
use crate::support::*;

const LOCALHOST: &str = "Host: localhost";
const GRPC_WEB: &str = "Content-Type: application/grpc-web+proto";
const PING: &str = "POST /sweepers.v1.GameService/Ping";
const INDEX: &[u8] = include_bytes!("../../../page/index.html");

#[derive(Default)]
struct Reply {
    /// It is 0 if the server did not answer in HTTP/1.1.
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Reply {
    fn header(&self, name: &str) -> Option<&str> {
        let prefix = format!("{name}: ");
        self.head
            .lines()
            .find_map(|line| line.strip_prefix(&prefix))
    }

    fn is_grpc_success(&self) -> bool {
        String::from_utf8_lossy(&self.body).contains("grpc-status:0")
    }
}

/// Sends one HTTP/1.1 request, such as `GET /`, on a new connection.
async fn send(server: &Server, request: &str, headers: &[&str], body: &[u8]) -> Reply {
    let head = format!(
        "{request} HTTP/1.1\r\n{}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        headers.join("\r\n"),
        body.len()
    );
    let mut socket = TcpStream::connect(server.address()).await.unwrap();
    let bytes = [head.as_bytes(), body].concat();
    socket.write_all(&bytes).await.unwrap();

    let mut reply = Vec::new();
    _ = with_timeout(socket.read_to_end(&mut reply)).await;
    let Some(end) = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n") else {
        return Reply::default();
    };
    let head = String::from_utf8(reply[..end].to_vec()).unwrap();
    Reply {
        status: head.split(' ').nth(1).unwrap().parse().unwrap(),
        head,
        body: reply[end + 4..].to_vec(),
    }
}

async fn get(server: &Server, path: &str) -> Reply {
    send(server, &format!("GET {path}"), &[LOCALHOST], b"").await
}

async fn ping(server: &Server, host: &str) -> Reply {
    send(server, PING, &[host, GRPC_WEB], &empty_frame()).await
}

#[tokio::test]
async fn every_screen_gets_the_index_with_a_strict_policy() {
    let (server, _) = start(":memory:").await;
    for path in ["/", "/world?at=1,2", "/daily", "/../Cargo.toml"] {
        let reply = get(&server, path).await;
        assert_eq!(reply.status, 200);
        assert_eq!(reply.body, INDEX);
        assert_eq!(reply.header("cache-control"), Some("no-cache"));
        assert_eq!(reply.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(reply.header("referrer-policy"), Some("no-referrer"));
        let policy = reply.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'self'; base-uri 'none'; "));
    }

    let head = send(&server, "HEAD /", &[LOCALHOST], b"").await;
    let length = INDEX.len().to_string();
    assert_eq!(head.header("content-length"), Some(length.as_str()));
    assert!(head.body.is_empty());

    let condition = format!("If-None-Match: \"old\", {}", head.header("etag").unwrap());
    let cached = send(&server, "GET /", &[LOCALHOST, &condition], b"").await;
    assert_eq!(cached.status, 304);
    let stale = send(&server, "GET /", &[LOCALHOST, "If-None-Match: \"a\""], b"").await;
    assert_eq!(stale.status, 200);
}

#[tokio::test]
async fn assets_are_cached_for_good_and_a_missing_one_is_an_error() {
    let (server, _) = start(":memory:").await;
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/page/assets");
    for entry in std::fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let reply = get(&server, &format!("/assets/{}", entry.file_name().display())).await;
        assert_eq!(reply.body, std::fs::read(entry.path()).unwrap());
        assert!(reply.header("cache-control").unwrap().contains("immutable"));
        assert_ne!(
            reply.header("content-type"),
            Some("application/octet-stream")
        );
    }
    let missing = get(&server, "/assets/index-gone.js").await;
    assert_eq!(missing.status, 404);
    assert_eq!(missing.header("cache-control"), None);
}

#[tokio::test]
async fn files_are_compressed_only_for_those_who_accept_gzip() {
    let (server, _) = start(":memory:").await;
    let accepting = [LOCALHOST, "Accept-Encoding: br, gzip;q=0.5"];
    let reply = send(&server, "GET /", &accepting, b"").await;
    assert_eq!(reply.header("content-encoding"), Some("gzip"));
    let mut unpacked = Vec::new();
    let mut decoder = flate2::read::GzDecoder::new(&reply.body[..]);
    decoder.read_to_end(&mut unpacked).unwrap();
    assert_eq!(unpacked, INDEX);

    let refusing = [LOCALHOST, "Accept-Encoding: br, gzip;q=0"];
    assert_eq!(send(&server, "GET /", &refusing, b"").await.body, INDEX);
}

#[tokio::test]
async fn only_the_origins_that_were_named_get_access() {
    let (server, _) = start_with(":memory:", |config| {
        config.web_origin = vec!["https://friend.test".to_owned()];
    })
    .await;
    let (default_server, _) = start(":memory:").await;
    assert!(ping(&default_server, LOCALHOST).await.is_grpc_success());

    for (server, origin, is_allowed) in [
        (&server, "Origin: https://friend.test", true),
        (&server, "Origin: https://other.test", false),
        (&default_server, "Origin: https://friend.test", false),
    ] {
        let headers = [LOCALHOST, origin, "Access-Control-Request-Method: POST"];
        let preflight = "OPTIONS /sweepers.v1.GameService/Ping";
        let reply = send(server, preflight, &headers, b"").await;
        let permission = reply.header("access-control-allow-origin");
        assert_eq!(permission.is_some(), is_allowed, "{origin}");
    }
    // A browser sends this content type to any site without asking first.
    let plain = [LOCALHOST, "Content-Type: text/plain"];
    assert_eq!(send(&server, PING, &plain, b"").await.status, 415);
}

#[tokio::test]
async fn on_loopback_a_browser_must_use_a_known_host() {
    let (server, _) = start_with(":memory:", |config| {
        config.public_address = Some("games.example".parse().unwrap());
    })
    .await;
    for (host, status) in [
        ("localhost:1", 200),
        ("127.0.0.2", 200),
        ("[::1]:8080", 200),
        ("Games.Example.:8443", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
        ("127.0.0.1.other.test", 403),
        ("", 403),
    ] {
        let host = format!("Host: {host}");
        let page = send(&server, "GET /", &[&host], b"").await;
        assert_eq!(page.status, status, "{host}");
        assert_eq!(ping(&server, &host).await.status, status, "{host}");
    }
    let as_grpc = ["Host: other.test", "Content-Type: application/grpc"];
    assert_eq!(send(&server, PING, &as_grpc, b"").await.status, 415);
}

#[tokio::test]
async fn without_the_page_grpc_web_needs_a_named_origin() {
    let (server, client) = start_with(":memory:", |config| config.switches.no_page = true).await;
    assert_eq!(get(&server, "/").await.status, 0);
    assert_eq!(ping(&server, LOCALHOST).await.status, 0);
    client.look().await.unwrap();

    let (server, _) = start_with(":memory:", |config| {
        config.switches.no_page = true;
        config.web_origin = vec!["*".to_owned()];
    })
    .await;
    assert_eq!(get(&server, "/").await.status, 404);
    assert!(ping(&server, LOCALHOST).await.is_grpc_success());
}

#[tokio::test]
async fn a_connection_over_the_limit_gets_no_page() {
    let (server, client) = start_with(":memory:", |config| config.limits.max_connections = 1).await;
    client.look().await.unwrap();
    assert_eq!(get(&server, "/").await.status, 503);
}

#[tokio::test]
async fn a_browser_gets_into_a_hosted_game_by_the_name_of_its_room() {
    let room = "one-two-three-four-five";
    let invitation = RoomName::new(room).unwrap();
    let (server, client) = start_with(":memory:", |config| {
        config.access = Access::Invitation(invitation.clone());
    })
    .await;
    let host = client
        .with_invitation(invitation)
        .with_token(Some("b2".repeat(32)));
    let create = pb::CreateRoomRequest {
        room: room.to_owned(),
        ..Default::default()
    };
    host.call(create).await.unwrap();
    assert_eq!(get(&server, "/room/anything").await.status, 200);

    let token = format!("Authorization: Bearer {}", "a1".repeat(32));
    let join = async |room: &str| {
        let request = pb::JoinRequest {
            room: room.to_owned(),
            name: "bob".to_owned(),
            ..Default::default()
        };
        let frame = frame_with_flag(0, &request.encode_to_vec());
        let method = "POST /sweepers.v1.GameService/Join";
        send(&server, method, &[LOCALHOST, GRPC_WEB, &token], &frame).await
    };
    let permission_denied = Some("7");
    assert_eq!(join("lobby").await.header("grpc-status"), permission_denied);
    assert!(join(room).await.is_grpc_success());
}

#[test]
fn the_server_prints_the_address_of_its_page_second() {
    let mut command = binary(":memory:");
    command.args(["--listen", "127.0.0.1:0"]);
    command.args(["--public-address", "games.example"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    let lines: Vec<_> = stdout.lines().take(2).map_while(Result::ok).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(lines[0].starts_with("listening on 127.0.0.1:"));
    assert_eq!(lines[1], "play in a browser at https://games.example");
}

#[tokio::test]
async fn a_rooms_link_has_a_preview_that_says_nothing_about_an_unlisted_room() {
    let (server, client) = start(":memory:").await;
    for (room, unlisted) in [("friday", false), ("secret", true)] {
        let settings = pb::Settings {
            mode: pb::Mode::Race.into(),
            unlisted,
            ..Default::default()
        };
        let request = pb::CreateRoomRequest {
            room: room.to_owned(),
            settings: Some(settings),
            ..Default::default()
        };
        client.call(request).await.unwrap();
    }
    let html = async |path| String::from_utf8(get(&server, path).await.body).unwrap();

    let listed = html("/room/friday?name=ann").await;
    assert!(listed.contains(r#"og:title" content="Join friday on Sweepers""#));
    assert!(listed.contains("Race to clear the same board: 16×16, 40 mines."));
    assert_eq!(listed.matches("<title>").count(), 1);
    assert!(listed.contains("<script") && listed.contains("</html>"));

    let unlisted = html("/room/secret").await;
    assert!(unlisted.contains("<title>Join a game of Sweepers</title>"));
    assert_eq!(unlisted, html("/room/nowhere").await);
    assert_eq!(html("/room/%22%3E%3Cb%3E").await.as_bytes(), INDEX);
}
