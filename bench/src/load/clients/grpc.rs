//! A minimal gRPC client that writes HTTP/2 frames straight to a socket.
//!
//! A full client costs as much CPU as the server does, so on a small machine it would distort the
//! measurement. The peers are driven just as directly.

use std::net::SocketAddr;

use anyhow::{Result, bail, ensure};
use prost::Message;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// What a client sends first on an HTTP/2 connection.
const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

// HTTP/2 frame types.
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GOAWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;

// HTTP/2 frame flags. `END_STREAM` is for DATA and HEADERS, and `ACK` for SETTINGS and PING.
const NO_FLAGS: u8 = 0;
const END_STREAM: u8 = 1;
const ACK: u8 = 1;
const END_HEADERS: u8 = 4;

const SETTINGS_INITIAL_WINDOW_SIZE: u16 = 4;
/// This is more than a run ever receives, so the flow-control windows never need to be updated
/// again.
const WINDOW_BYTES: u32 = 1 << 30;

// The first byte of a header in HPACK, which is how HTTP/2 compresses headers.
const HPACK_LITERAL: u8 = 0;
const HPACK_LITERAL_WITH_INDEXING: u8 = 0x40;
const HPACK_INDEXED: u8 = 0x80;
// Entries of HPACK's static table. The dynamic table follows it, with its newest entry first.
const HPACK_METHOD_POST: u8 = 3;
const HPACK_SCHEME_HTTP: u8 = 6;
const HPACK_STATIC_ENTRIES: usize = 61;

/// Frames on this stream apply to the whole connection. A client's own streams have odd ids.
const CONTROL_STREAM: u32 = 0;
const FEED_STREAM: u32 = 1;
const FIRST_MOVE_STREAM: u32 = 3;

/// Each gRPC message starts with one byte that says whether it is compressed, and four for its
/// length.
const MESSAGE_PREFIX_BYTES: usize = 5;
const READ_BYTES: usize = 2_048;

/// An encoded protobuf message from the server.
pub enum Received<'a> {
    Feed(&'a [u8]),
    Reply(&'a [u8]),
}

/// One player's connection. Its first call must open a feed, and all later calls must be to one and
/// the same unary method.
pub struct Connection {
    socket: TcpStream,
    authorization: Option<String>,
    next_stream: u32,
    /// Bytes that have been read, and not yet parsed into frames.
    incoming: Vec<u8>,
    /// Frames that have not been written yet.
    outgoing: Vec<u8>,
    /// The feed's data that has not been parsed yet. One message may span several frames.
    feed: Vec<u8>,
    /// The number of replies that have arrived, for calls whose trailers have not.
    awaiting_trailers: u32,
}

struct Frame<'a> {
    kind: u8,
    flags: u8,
    stream: u32,
    payload: &'a [u8],
}

fn write_frame(buffer: &mut Vec<u8>, kind: u8, flags: u8, stream: u32, payload: &[u8]) {
    // The length has only three bytes.
    buffer.extend_from_slice(&(payload.len() as u32).to_be_bytes()[1..]);
    buffer.extend_from_slice(&[kind, flags]);
    buffer.extend_from_slice(&stream.to_be_bytes());
    buffer.extend_from_slice(payload);
}

/// Splits the first frame from the bytes after it, or returns `None` if it is incomplete.
fn split_frame(bytes: &[u8]) -> Option<(Frame<'_>, &[u8])> {
    let (&[high, middle, low, kind, flags], rest) = bytes.split_first_chunk()?;
    let (&stream, rest) = rest.split_first_chunk()?;
    let length = u32::from_be_bytes([0, high, middle, low]);
    let (payload, rest) = rest.split_at_checked(length as usize)?;
    let frame = Frame {
        kind,
        flags,
        stream: u32::from_be_bytes(stream),
        payload,
    };
    Some((frame, rest))
}

/// Encodes a request as an uncompressed gRPC message.
pub fn encode_message(request: &impl Message) -> Vec<u8> {
    let length = (request.encoded_len() as u32).to_be_bytes();
    [&[0][..], &length, &request.encode_to_vec()].concat()
}

/// Splits the first gRPC message from the bytes after it, or returns `None` if it is incomplete.
pub fn split_message(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (&[_compressed, length @ ..], rest) = bytes.split_first_chunk::<MESSAGE_PREFIX_BYTES>()?;
    rest.split_at_checked(u32::from_be_bytes(length) as usize)
}

/// Writes a header out in full. Its name and its value must each be shorter than 127 bytes.
fn write_literal_header(block: &mut Vec<u8>, representation: u8, name: &str, value: &str) {
    block.push(representation);
    for text in [name, value] {
        block.push(text.len() as u8);
        block.extend_from_slice(text.as_bytes());
    }
}

impl Connection {
    pub async fn open(server: SocketAddr, token: Option<&str>) -> Result<Self> {
        let socket = TcpStream::connect(server).await?;
        socket.set_nodelay(true)?;
        let window = WINDOW_BYTES.to_be_bytes();
        let settings = [&SETTINGS_INITIAL_WINDOW_SIZE.to_be_bytes()[..], &window].concat();
        let mut outgoing = PREFACE.to_vec();
        write_frame(&mut outgoing, SETTINGS, NO_FLAGS, CONTROL_STREAM, &settings);
        write_frame(
            &mut outgoing,
            WINDOW_UPDATE,
            NO_FLAGS,
            CONTROL_STREAM,
            &window,
        );
        Ok(Self {
            socket,
            authorization: token.map(|token| format!("Bearer {token}")),
            next_stream: FEED_STREAM,
            incoming: Vec::new(),
            outgoing,
            feed: Vec::new(),
            awaiting_trailers: 0,
        })
    }

    /// Sends a request to a method such as `GameService/Watch`. It does not wait for the reply.
    pub async fn call(&mut self, method: &str, request: &impl Message) -> Result<()> {
        let stream = self.next_stream;
        self.next_stream += 2;
        let headers = self.encode_headers(stream, method);
        let message = encode_message(request);
        write_frame(&mut self.outgoing, HEADERS, END_HEADERS, stream, &headers);
        write_frame(&mut self.outgoing, DATA, END_STREAM, stream, &message);
        self.flush().await
    }

    /// The first move adds its headers to the server's dynamic table, so that each later move needs
    /// only one byte for each header.
    fn encode_headers(&self, stream: u32, method: &str) -> Vec<u8> {
        let path = format!("/sweepers.v1.{method}");
        let mut headers = vec![
            (":authority", "bench"),
            (":path", &path),
            ("content-type", "application/grpc"),
            ("te", "trailers"),
        ];
        if let Some(authorization) = &self.authorization {
            headers.push(("authorization", authorization));
        }
        let mut block = vec![
            HPACK_INDEXED | HPACK_METHOD_POST,
            HPACK_INDEXED | HPACK_SCHEME_HTTP,
        ];
        for (position, (name, value)) in headers.iter().enumerate() {
            match stream {
                FEED_STREAM => write_literal_header(&mut block, HPACK_LITERAL, name, value),
                FIRST_MOVE_STREAM => {
                    write_literal_header(&mut block, HPACK_LITERAL_WITH_INDEXING, name, value)
                }
                _ => {
                    let index = HPACK_STATIC_ENTRIES + headers.len() - position;
                    block.push(HPACK_INDEXED | index as u8);
                }
            }
        }
        block
    }

    async fn flush(&mut self) -> Result<()> {
        self.socket.write_all(&self.outgoing).await?;
        self.outgoing.clear();
        Ok(())
    }

    /// Waits for more bytes, and keeps them for [`Connection::dispatch`]. This is cancel-safe.
    pub async fn read(&mut self) -> Result<()> {
        self.incoming.reserve(READ_BYTES);
        let length = self.socket.read_buf(&mut self.incoming).await?;
        ensure!(length > 0, "the server hung up");
        Ok(())
    }

    /// Calls `on_message` with each whole message that has been read, and acknowledges the server's
    /// settings and pings. It fails if the feed has ended or a move was refused.
    pub async fn dispatch(
        &mut self,
        mut on_message: impl FnMut(Received) -> Result<()>,
    ) -> Result<()> {
        let mut unparsed = &self.incoming[..];
        while let Some((frame, rest)) = split_frame(unparsed) {
            unparsed = rest;
            let is_feed = frame.stream == FEED_STREAM;
            match frame.kind {
                DATA if is_feed => self.feed.extend_from_slice(frame.payload),
                // A reply is small, so it always fits in one frame.
                DATA => {
                    self.awaiting_trailers += 1;
                    let reply = frame.payload.get(MESSAGE_PREFIX_BYTES..);
                    on_message(Received::Reply(reply.unwrap_or_default()))?;
                }
                // These are a call's trailers. If no reply came before them, the call failed.
                HEADERS if frame.flags & END_STREAM != 0 => {
                    ensure!(!is_feed, "the feed ended");
                    ensure!(self.awaiting_trailers > 0, "a move was refused");
                    self.awaiting_trailers -= 1;
                }
                RST_STREAM if is_feed => bail!("the feed ended"),
                GOAWAY => bail!("the feed ended"),
                SETTINGS if frame.flags & ACK == 0 => {
                    write_frame(&mut self.outgoing, SETTINGS, ACK, CONTROL_STREAM, &[]);
                }
                PING if frame.flags & ACK == 0 => {
                    write_frame(&mut self.outgoing, PING, ACK, CONTROL_STREAM, frame.payload);
                }
                _ => {}
            }
        }
        self.incoming.drain(..self.incoming.len() - unparsed.len());

        let mut unparsed = &self.feed[..];
        while let Some((message, rest)) = split_message(unparsed) {
            unparsed = rest;
            on_message(Received::Feed(message))?;
        }
        self.feed.drain(..self.feed.len() - unparsed.len());
        self.flush().await
    }
}
