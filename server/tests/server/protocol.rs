//! What gRPC's protocol asks of a server, seen from below any client library.

use std::io::Write;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{HeaderMap, Request, StatusCode};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use sweepers_api::pb;
use sweepers_server::Server;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::{Code, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::support::*;

const GRPC: (&str, &str) = ("content-type", "application/grpc");

pub fn framed(is_compressed: bool, message: &[u8]) -> Bytes {
    [
        &[is_compressed.into()],
        &(message.len() as u32).to_be_bytes()[..],
        message,
    ]
    .concat()
    .into()
}

/// Reads the whole reply. Returns its HTTP status, and its headers with its trailers.
async fn post(
    server: &Server,
    method: &str,
    headers: &[(&str, &str)],
    body: Bytes,
) -> (StatusCode, HeaderMap) {
    let socket = TokioIo::new(TcpStream::connect(server.address()).await.unwrap());
    let (mut sender, connection) =
        hyper::client::conn::http2::handshake(TokioExecutor::new(), socket)
            .await
            .unwrap();
    tokio::spawn(connection);
    let request = Request::post(format!("http://test/sweepers.v1.GameService/{method}"));
    let request = headers.iter().fold(request, |request, &(name, value)| {
        request.header(name, value)
    });
    let (mut head, body) = sender
        .send_request(request.body(Full::new(body)).unwrap())
        .await
        .unwrap()
        .into_parts();
    head.headers.extend(
        soon(body.collect())
            .await
            .unwrap()
            .trailers()
            .cloned()
            .unwrap_or_default(),
    );
    (head.status, head.headers)
}

async fn status(
    server: &Server,
    method: &str,
    headers: &[(&str, &str)],
    body: Bytes,
) -> Result<(), Status> {
    let status = Status::from_header_map(&post(server, method, headers, body).await.1).unwrap();
    if status.code() == Code::Ok {
        Ok(())
    } else {
        Err(status)
    }
}

fn channel(server: &Server) -> tonic::transport::Channel {
    tonic::transport::Endpoint::from_shared(format!("http://{}", server.address()))
        .unwrap()
        .connect_lazy()
}

#[tokio::test]
async fn gzip_is_read_within_the_size_limit() {
    let (server, _) = start(":memory:").await;
    let packed = |room: String| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer
            .write_all(
                &pb::WatchRequest {
                    room,
                    ..Default::default()
                }
                .encode_to_vec(),
            )
            .unwrap();
        framed(true, &packer.finish().unwrap())
    };
    for method in ["GetRoom", "Watch"] {
        let send = |room| {
            status(
                &server,
                method,
                &[GRPC, ("grpc-encoding", "gzip")],
                packed(room),
            )
        };
        assert_refused(send("nowhere".into()).await, Code::NotFound, "NO_SUCH_ROOM");
        assert_refused(
            send("x".repeat(400_000)).await,
            Code::ResourceExhausted,
            "TOO_LARGE",
        );
        let (_, refusal) = post(
            &server,
            method,
            &[GRPC, ("grpc-encoding", "br")],
            framed(true, b""),
        )
        .await;
        assert!(
            refusal["grpc-accept-encoding"]
                .to_str()
                .unwrap()
                .contains("gzip")
        );
    }
}

#[tokio::test]
async fn a_call_ends_at_its_own_deadline() {
    let (server, _) = start(":memory:").await;
    let within = async |method, timeout| {
        status(
            &server,
            method,
            &[GRPC, ("grpc-timeout", timeout)],
            framed(false, b""),
        )
        .await
    };
    assert_refused(
        within("Watch", "200m").await,
        Code::DeadlineExceeded,
        "DEADLINE_EXCEEDED",
    );
    within("GetRoom", "99999999H").await.unwrap();
    for malformed in ["", "5", "S", "-1S", "1.5S"] {
        assert_refused(
            within("Ping", malformed).await,
            Code::InvalidArgument,
            "BAD_REQUEST",
        );
    }
}

#[tokio::test]
async fn other_content_types_get_415() {
    let (server, _) = start(":memory:").await;
    for (content_type, expected) in [
        ("application/grpc+proto", StatusCode::OK),
        ("application/json", StatusCode::UNSUPPORTED_MEDIA_TYPE),
        ("application/grpc+json", StatusCode::UNSUPPORTED_MEDIA_TYPE),
        ("application/grpc-web", StatusCode::UNSUPPORTED_MEDIA_TYPE),
    ] {
        assert_eq!(
            post(
                &server,
                "Ping",
                &[("content-type", content_type)],
                framed(false, b"")
            )
            .await
            .0,
            expected
        );
    }
}

#[tokio::test]
async fn a_neglected_connection_gets_goaway_before_it_is_closed() {
    const GOAWAY: u8 = 7;
    let (server, _) = start_with(":memory:", |config| config.limits.silent_seconds = 1).await;
    let (mut socket, mut received) = (
        TcpStream::connect(server.address()).await.unwrap(),
        Vec::new(),
    );
    let empty_settings = [0, 0, 0, 4, 0, 0, 0, 0, 0];
    socket
        .write_all(&[&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &empty_settings].concat())
        .await
        .unwrap();
    soon(socket.read_to_end(&mut received)).await.unwrap();
    let (mut rest, mut kinds) = (&received[..], Vec::new());
    while let [_, high, low, kind, ..] = *rest {
        kinds.push(kind);
        rest = &rest[9 + usize::from(u16::from_be_bytes([high, low]))..];
    }
    assert!(kinds.contains(&GOAWAY), "{kinds:?}");
}

#[tokio::test]
async fn health_watches_a_name_that_it_does_not_know() {
    let (server, _) = start(":memory:").await;
    for (service, expected) in [
        ("", ServingStatus::Serving),
        ("other", ServingStatus::ServiceUnknown),
    ] {
        let watch = HealthClient::new(channel(&server))
            .watch(HealthCheckRequest {
                service: service.into(),
            })
            .await;
        assert_eq!(
            watch
                .unwrap()
                .into_inner()
                .message()
                .await
                .unwrap()
                .unwrap()
                .status(),
            expected
        );
    }
}

#[tokio::test]
async fn reflection_knows_the_details_of_a_refusal() {
    let (server, _) = start(":memory:").await;
    let asked = [
        "google.rpc.ErrorInfo",
        "google.rpc.RetryInfo",
        "google.protobuf.Duration",
    ]
    .map(|name| ServerReflectionRequest {
        message_request: Some(MessageRequest::FileContainingSymbol(name.into())),
        host: String::new(),
    });
    let mut client = ServerReflectionClient::new(channel(&server));
    let mut answers = client
        .server_reflection_info(tokio_stream::iter(asked.clone()))
        .await
        .unwrap()
        .into_inner();
    for _ in asked {
        let answer = answers.message().await.unwrap().unwrap().message_response;
        assert!(matches!(
            answer,
            Some(MessageResponse::FileDescriptorResponse(_))
        ));
    }
}

#[tokio::test]
async fn health_knows_every_service() {
    let (server, _) = start(":memory:").await;
    for name in ["Game", "Player", "World", "Admin"] {
        let request = HealthCheckRequest {
            service: format!("sweepers.v1.{name}Service"),
        };
        let answer = HealthClient::new(channel(&server))
            .check(request)
            .await
            .unwrap();
        assert_eq!(answer.into_inner().status(), ServingStatus::Serving);
    }
}
