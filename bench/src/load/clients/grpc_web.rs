//! A player of our own server who calls it as a browser does without TLS: by gRPC-Web over HTTP/1.1,
//! with one connection for the feed and another for the moves.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use http_body_util::{BodyExt, Full};
use hyper::Request;
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use prost::Message;
use sweepers_api::pb;
use tokio::net::TcpStream;

use super::MoveReceiver;
use super::grpc::{encode_message, split_message};
use super::sweepers::{check_reply, join, report_open_cells};
use crate::load::board::StripedBoard;

/// Headers like those that Chromium sends with every call. HTTP/1.1 does not compress them, so the
/// server has to parse all of these for each move.
const BROWSER_HEADERS: [(&str, &str); 12] = [
    ("connection", "keep-alive"),
    ("sec-ch-ua", r#""Chromium";v="140", "Not=A?Brand";v="24""#),
    ("sec-ch-ua-mobile", "?0"),
    ("sec-ch-ua-platform", r#""Linux""#),
    (
        "user-agent",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
    ),
    ("content-type", "application/grpc-web+proto"),
    ("x-grpc-web", "1"),
    ("accept", "*/*"),
    ("sec-fetch-site", "same-origin"),
    ("sec-fetch-mode", "cors"),
    ("accept-encoding", "gzip, deflate, br, zstd"),
    ("accept-language", "en-US,en;q=0.9"),
];

struct Connection {
    sender: SendRequest<Full<Bytes>>,
    server: SocketAddr,
    token: String,
}

impl Connection {
    async fn open(server: SocketAddr, token: &str) -> Result<Self> {
        let socket = TcpStream::connect(server).await?;
        socket.set_nodelay(true)?;
        let (sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
        tokio::spawn(connection);
        Ok(Self {
            sender,
            server,
            token: token.to_owned(),
        })
    }

    /// Calls a method of `GameService`, and returns the body of the response.
    async fn call(&mut self, method: &str, message: &impl Message) -> Result<Incoming> {
        let mut request = Request::post(format!("/sweepers.v1.GameService/{method}"))
            .header("host", self.server.to_string())
            .header("origin", format!("http://{}", self.server))
            .header("authorization", format!("Bearer {}", self.token));
        for (name, value) in BROWSER_HEADERS {
            request = request.header(name, value);
        }
        let request = request.body(Full::from(encode_message(message)))?;
        self.sender.ready().await?;
        Ok(self.sender.send_request(request).await?.into_body())
    }
}

/// Takes a seat, and opens the room's feed. The returned future then plays `moves` and reports opened
/// cells.
pub async fn connect<OnOpened: FnMut(u32)>(
    server: SocketAddr,
    room: &str,
    board: StripedBoard,
    moves: MoveReceiver,
    on_opened: OnOpened,
) -> Result<impl Future<Output = Result<()>> + use<OnOpened>> {
    let player = join(server, room).await?;
    let token = player.token().context("no token")?;
    let room = room.to_owned();
    let request = pb::WatchRequest {
        room: room.clone(),
        ..Default::default()
    };
    let mut feed_connection = Connection::open(server, token).await?;
    let feed = feed_connection.call("Watch", &request).await?;
    let move_connection = Connection::open(server, token).await?;
    Ok(async move {
        tokio::try_join!(
            read_feed(feed, board, on_opened),
            send_moves(move_connection, room, moves)
        )?;
        Ok(())
    })
}

async fn read_feed(
    mut feed: Incoming,
    board: StripedBoard,
    mut on_opened: impl FnMut(u32),
) -> Result<()> {
    let mut received = Vec::new();
    loop {
        let frame = feed.frame().await.context("the feed ended")??;
        received.extend(frame.into_data().unwrap_or_default());
        let mut unparsed = &received[..];
        while let Some((message, rest)) = split_message(unparsed) {
            unparsed = rest;
            report_open_cells(pb::WatchResponse::decode(message)?, board, &mut on_opened);
        }
        received.drain(..received.len() - unparsed.len());
    }
}

/// Like the page, it waits for each reply before it sends the next move.
async fn send_moves(
    mut connection: Connection,
    room: String,
    mut moves: MoveReceiver,
) -> Result<()> {
    while let Some((x, y)) = moves.recv().await {
        let request = pb::OpenCellRequest {
            room: room.clone(),
            x,
            y,
            ..Default::default()
        };
        let body = connection.call("OpenCell", &request).await?;
        let body = body.collect().await?.to_bytes();
        let (reply, trailers) = split_message(&body).context("a move was refused")?;
        ensure!(!trailers.is_empty(), "a reply has no status");
        check_reply(reply)?;
    }
    Ok(())
}
