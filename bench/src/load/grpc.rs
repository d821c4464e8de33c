//! As much of gRPC as one player needs, straight on a socket.
//!
//! A full client costs as much CPU as the server does, and beside it on a small machine it would
//! be what is measured. The peer is driven just as directly.

use std::net::SocketAddr;

use anyhow::{Result, bail, ensure};
use prost::Message;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RESET: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GO_AWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;
/// On DATA it ends the stream; on SETTINGS and PING it acknowledges.
const END_OR_ACK: u8 = 1;
const END_HEADERS: u8 = 4;
/// More than a run ever receives, so the windows never need opening again.
const WINDOW: u32 = 1 << 30;
/// The first stream is the feed, and all later ones are calls of one method.
const FEED: u32 = 1;

pub enum Received<'a> {
    Feed(&'a [u8]),
    Reply(&'a [u8]),
}

pub struct Connection {
    socket: TcpStream,
    token: Option<String>,
    next_stream: u32,
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
    feed: Vec<u8>,
    /// Calls whose trailers have come, less those whose message has.
    unanswered: i64,
}

fn frame(to: &mut Vec<u8>, kind: u8, flags: u8, stream: u32, payload: &[u8]) {
    to.extend(
        [
            &(payload.len() as u32).to_be_bytes()[1..],
            &[kind, flags],
            &stream.to_be_bytes(),
            payload,
        ]
        .concat(),
    );
}

impl Connection {
    pub async fn open(server: SocketAddr, token: Option<&str>) -> Result<Self> {
        let (socket, mut outgoing) = (
            TcpStream::connect(server).await?,
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_vec(),
        );
        socket.set_nodelay(true)?;
        frame(
            &mut outgoing,
            SETTINGS,
            0,
            0,
            &[&[0, 4][..], &WINDOW.to_be_bytes()].concat(),
        );
        frame(&mut outgoing, WINDOW_UPDATE, 0, 0, &WINDOW.to_be_bytes());
        let token = token.map(|token| format!("Bearer {token}"));
        Ok(Self {
            socket,
            token,
            next_stream: FEED,
            incoming: Vec::new(),
            outgoing,
            feed: Vec::new(),
            unanswered: 0,
        })
    }

    /// `method` is such as `GameService/Watch`.
    pub async fn call(&mut self, method: &str, request: &impl Message) -> Result<()> {
        let path = format!("/sweepers.v1.{method}");
        let usual = [
            (":authority", "bench"),
            (":path", &path),
            ("content-type", "application/grpc"),
            ("te", "trailers"),
        ];
        let headers: Vec<_> = usual
            .into_iter()
            .chain(self.token.as_deref().map(|token| ("authorization", token)))
            .collect();
        // POST and http are in HPACK's static table. The first call puts the rest in the dynamic one.
        let mut block = vec![0x83, 0x86];
        for (at, (name, value)) in headers.iter().enumerate() {
            if self.next_stream > FEED + 2 {
                block.push(0x80 | (61 + headers.len() - at) as u8);
            } else {
                let indexed = if self.next_stream == FEED { 0 } else { 0x40 };
                block.extend(
                    [
                        &[indexed, name.len() as u8],
                        name.as_bytes(),
                        &[value.len() as u8],
                        value.as_bytes(),
                    ]
                    .concat(),
                );
            }
        }
        let message = [
            &[0][..],
            &(request.encoded_len() as u32).to_be_bytes(),
            &request.encode_to_vec(),
        ]
        .concat();
        frame(
            &mut self.outgoing,
            HEADERS,
            END_HEADERS,
            self.next_stream,
            &block,
        );
        frame(
            &mut self.outgoing,
            DATA,
            END_OR_ACK,
            self.next_stream,
            &message,
        );
        self.next_stream += 2;
        self.flush().await
    }

    async fn flush(&mut self) -> Result<()> {
        self.socket.write_all(&self.outgoing).await?;
        self.outgoing.clear();
        Ok(())
    }

    /// Waits for more bytes. Cancel-safe.
    pub async fn read(&mut self) -> Result<()> {
        self.incoming.reserve(2_048);
        ensure!(
            self.socket.read_buf(&mut self.incoming).await? > 0,
            "the server hung up"
        );
        Ok(())
    }

    /// Hands over each whole message that has been read.
    pub async fn receive(&mut self, mut take: impl FnMut(Received) -> Result<()>) -> Result<()> {
        let mut rest = &self.incoming[..];
        while let Some((&[a, b, c, kind, flags, ref stream @ ..], after)) =
            rest.split_first_chunk::<9>()
            && let Some((payload, after)) =
                after.split_at_checked(u32::from_be_bytes([0, a, b, c]) as usize)
        {
            rest = after;
            match (kind, u32::from_be_bytes(*stream), flags & END_OR_ACK != 0) {
                (DATA, FEED, _) => self.feed.extend_from_slice(payload),
                (DATA, ..) => {
                    self.unanswered -= 1;
                    take(Received::Reply(payload.get(5..).unwrap_or_default()))?;
                }
                (HEADERS, FEED, true) | (RESET, FEED, _) | (GO_AWAY, ..) => bail!("the feed ended"),
                (HEADERS, _, true) => self.unanswered += 1,
                (SETTINGS, _, false) => frame(&mut self.outgoing, SETTINGS, END_OR_ACK, 0, &[]),
                (PING, _, false) => frame(&mut self.outgoing, PING, END_OR_ACK, 0, payload),
                _ => {}
            }
            ensure!(self.unanswered <= 0, "a move was refused");
        }
        self.incoming.drain(..self.incoming.len() - rest.len());
        let mut rest = &self.feed[..];
        while let Some((&[_, ref length @ ..], after)) = rest.split_first_chunk::<5>()
            && let Some((message, after)) =
                after.split_at_checked(u32::from_be_bytes(*length) as usize)
        {
            rest = after;
            take(Received::Feed(message))?;
        }
        self.feed.drain(..self.feed.len() - rest.len());
        self.flush().await
    }
}
