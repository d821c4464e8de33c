//! What the gRPC protocol requires of a server, tested with raw HTTP/2 and with tonic's generic
//! clients.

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

const GRPC_CONTENT_TYPE: (&str, &str) = ("content-type", "application/grpc");

/// A message as gRPC sends it: a flag for compression, the length, and then the bytes.
pub fn frame_with_flag(compressed_flag: u8, message: &[u8]) -> Bytes {
    let mut frame = vec![compressed_flag];
    frame.extend((message.len() as u32).to_be_bytes());
    frame.extend(message);
    frame.into()
}

/// The frame of a request whose fields all have their default values.
pub fn empty_frame() -> Bytes {
    frame_with_flag(0, b"")
}

/// The frame of a message that is already compressed.
fn compressed_frame(message: &[u8]) -> Bytes {
    frame_with_flag(1, message)
}

/// Calls a method of `GameService` on a new HTTP/2 connection, and reads the whole reply. Returns
/// its HTTP status, and its headers together with its trailers.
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

    let mut request = Request::post(format!("http://test/sweepers.v1.GameService/{method}"));
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    let request = request.body(Full::new(body)).unwrap();

    let (mut head, body) = sender.send_request(request).await.unwrap().into_parts();
    let body = with_timeout(body.collect()).await.unwrap();
    if let Some(trailers) = body.trailers() {
        head.headers.extend(trailers.clone());
    }
    (head.status, head.headers)
}

/// Like [`post`], but returns only the gRPC status.
async fn grpc_status(
    server: &Server,
    method: &str,
    headers: &[(&str, &str)],
    body: Bytes,
) -> Result<(), Status> {
    let (_, reply_headers) = post(server, method, headers, body).await;
    let status = Status::from_header_map(&reply_headers).unwrap();
    if status.code() == Code::Ok {
        Ok(())
    } else {
        Err(status)
    }
}

#[tokio::test]
async fn gzip_is_read_within_the_size_limit() {
    let (server, _) = start(":memory:").await;
    let gzipped_request = |room: String| {
        let request = pb::WatchRequest {
            room,
            ..Default::default()
        };
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&request.encode_to_vec()).unwrap();
        compressed_frame(&encoder.finish().unwrap())
    };
    for method in ["GetRoom", "Watch"] {
        let send = |room| {
            grpc_status(
                &server,
                method,
                &[GRPC_CONTENT_TYPE, ("grpc-encoding", "gzip")],
                gzipped_request(room),
            )
        };
        assert_refused(send("nowhere".into()).await, Code::NotFound, "NO_SUCH_ROOM");
        assert_refused(
            send("x".repeat(400_000)).await,
            Code::ResourceExhausted,
            "TOO_LARGE",
        );

        // The refusal of another encoding says which ones the server accepts.
        let (_, refusal) = post(
            &server,
            method,
            &[GRPC_CONTENT_TYPE, ("grpc-encoding", "br")],
            compressed_frame(b""),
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
    let call_with_timeout = async |method, timeout| {
        grpc_status(
            &server,
            method,
            &[GRPC_CONTENT_TYPE, ("grpc-timeout", timeout)],
            empty_frame(),
        )
        .await
    };
    assert_refused(
        call_with_timeout("Watch", "200m").await,
        Code::DeadlineExceeded,
        "DEADLINE_EXCEEDED",
    );
    call_with_timeout("GetRoom", "99999999H").await.unwrap();
    for malformed in ["", "5", "S", "-1S", "1.5S"] {
        assert_refused(
            call_with_timeout("Ping", malformed).await,
            Code::InvalidArgument,
            "BAD_REQUEST",
        );
    }
}

#[tokio::test]
async fn other_content_types_get_415() {
    let (server, _) = start_with(":memory:", |config| config.switches.no_page = true).await;
    for (content_type, expected) in [
        ("application/grpc+proto", StatusCode::OK),
        ("application/json", StatusCode::UNSUPPORTED_MEDIA_TYPE),
        ("application/grpc+json", StatusCode::UNSUPPORTED_MEDIA_TYPE),
        ("application/grpc-web", StatusCode::UNSUPPORTED_MEDIA_TYPE),
    ] {
        let headers = [("content-type", content_type)];
        let (status, _) = post(&server, "Ping", &headers, empty_frame()).await;
        assert_eq!(status, expected);
    }
}

#[tokio::test]
async fn a_silent_connection_gets_goaway_before_it_is_closed() {
    const GOAWAY: u8 = 7;
    const FRAME_HEADER_LEN: usize = 9;

    let (server, _) = start_with(":memory:", |config| config.limits.silent_seconds = 1).await;
    let mut socket = TcpStream::connect(server.address()).await.unwrap();
    let mut received = Vec::new();

    // Send the HTTP/2 preface, and then nothing more.
    let empty_settings = [0, 0, 0, 4, 0, 0, 0, 0, 0];
    socket
        .write_all(&[&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &empty_settings].concat())
        .await
        .unwrap();
    with_timeout(socket.read_to_end(&mut received))
        .await
        .unwrap();

    // A frame's header starts with three bytes of length and one of type. These frames are short,
    // so the first byte is zero.
    let mut rest = &received[..];
    let mut frame_types = Vec::new();
    while let [_, high, low, frame_type, ..] = *rest {
        frame_types.push(frame_type);
        let payload_len = usize::from(u16::from_be_bytes([high, low]));
        rest = &rest[FRAME_HEADER_LEN + payload_len..];
    }
    assert!(frame_types.contains(&GOAWAY), "{frame_types:?}");
}

#[tokio::test]
async fn health_watches_a_name_that_it_does_not_know() {
    let (server, _) = start(":memory:").await;
    for (service, expected) in [
        ("", ServingStatus::Serving),
        ("other", ServingStatus::ServiceUnknown),
    ] {
        let watch = HealthClient::new(endpoint(server.address()).connect_lazy())
            .watch(HealthCheckRequest {
                service: service.into(),
            })
            .await;
        let mut updates = watch.unwrap().into_inner();
        assert_eq!(next_message(&mut updates).await.status(), expected);
    }
}

#[tokio::test]
async fn reflection_knows_the_details_of_a_refusal() {
    let (server, _) = start(":memory:").await;
    let requests = [
        "google.rpc.ErrorInfo",
        "google.rpc.RetryInfo",
        "google.protobuf.Duration",
    ]
    .map(|name| ServerReflectionRequest {
        message_request: Some(MessageRequest::FileContainingSymbol(name.into())),
        host: String::new(),
    });
    let mut client = ServerReflectionClient::new(endpoint(server.address()).connect_lazy());
    let mut answers = client
        .server_reflection_info(tokio_stream::iter(requests.clone()))
        .await
        .unwrap()
        .into_inner();
    for _ in requests {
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
        let answer = HealthClient::new(endpoint(server.address()).connect_lazy())
            .check(request)
            .await
            .unwrap();
        assert_eq!(answer.into_inner().status(), ServingStatus::Serving);
    }
}

#[tokio::test]
async fn a_call_that_this_server_does_not_know_is_unimplemented() {
    let (server, client) = start(":memory:").await;
    let mut grpc = tonic::client::Grpc::new(endpoint(server.address()).connect_lazy());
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
        let refusal = refused.unwrap_err();
        assert_eq!(refusal.code(), Code::Unimplemented, "{path}");
        let explained = client.explain(&refusal);
        assert!(explained.message().contains("too old"), "{path}");
    }
}
