//! A player of the Colyseus peer. It speaks only as much of the Colyseus 0.16 protocol as the room
//! in `bench/peers/colyseus/server.js` needs.

use std::net::SocketAddr;

use anyhow::{Context, Result, bail};
use futures_util::SinkExt;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;

use super::{MoveReceiver, websocket};
use crate::load::board::StripedBoard;

// The first byte of a message gives its type.
const JOIN_ROOM: u8 = 10;
const ROOM_DATA: u8 = 13;
const ROOM_STATE: u8 = 14;
const ROOM_STATE_PATCH: u8 = 15;

/// MessagePack for the string "open", and the start of an array of two numbers: x and y.
const OPEN_PREFIX: &[u8] = b"\xa4open\x92";
/// MessagePack for the string "opened", and the start of an array of four numbers. The first is the
/// cell.
const OPENED_PREFIX: &[u8] = b"\xa6opened\x94";
// In MessagePack these prefixes start a number. A number below 128 has no prefix.
const UINT8: u8 = 0xcc;
const UINT16: u8 = 0xcd;
const UINT32: u8 = 0xce;

/// In a patch, this operation says that the next changes are to the structure whose number follows.
const SWITCH_STRUCTURE: u8 = 255;
/// The structure that holds the room's lists. The first patch adds them, in changes that have no
/// value.
const ROOT_STRUCTURE: u32 = 0;
/// The structure that is the list of cells.
const CELLS_STRUCTURE: u32 = 1;
/// The value of a hidden cell. An open cell has its number, which is lower.
const HIDDEN: u32 = 9;

/// Posts to the HTTP matchmaking API, and returns the seat reservation that it answers with.
async fn matchmake(server: SocketAddr, path: &str, options: Value) -> Result<Value> {
    let body = options.to_string();
    let head = format!(
        "POST /matchmake/{path} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    let mut socket = TcpStream::connect(server).await?;
    socket
        .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
        .await?;
    let mut reply = String::new();
    socket.read_to_string(&mut reply).await?;
    let (_, reply_body) = reply.split_once("\r\n\r\n").context("no body")?;
    Ok(serde_json::from_str(reply_body)?)
}

/// The string at a JSON pointer in a reservation. If it is missing, the error shows the whole
/// reply.
fn string_at<'a>(reservation: &'a Value, pointer: &str) -> Result<&'a str> {
    reservation
        .pointer(pointer)
        .and_then(Value::as_str)
        .with_context(|| reservation.to_string())
}

/// Returns the new room's id.
pub async fn create_room(server: SocketAddr, board: StripedBoard, players: u32) -> Result<String> {
    let options = json!({"width": board.width, "height": board.height, "players": players});
    let reservation = matchmake(server, "create/game", options).await?;
    Ok(string_at(&reservation, "/room/roomId")?.to_owned())
}

/// Joins a room, as a spectator if `seat` is `None`, and waits for its state. The returned future
/// then plays `moves` and reports opened cells.
pub async fn connect<OnOpened: FnMut(u32)>(
    server: SocketAddr,
    room: &str,
    seat: Option<u32>,
    mut moves: MoveReceiver,
    mut on_opened: OnOpened,
) -> Result<impl Future<Output = Result<()>> + use<OnOpened>> {
    let reservation = matchmake(server, &format!("joinById/{room}"), json!({"seat": seat})).await?;
    let process = string_at(&reservation, "/room/processId")?;
    let session = string_at(&reservation, "/sessionId")?;
    let url = format!("ws://{server}/{process}/{room}?sessionId={session}");
    let mut socket = websocket::connect(url).await?;
    loop {
        match websocket::receive(&mut socket).await?.first() {
            Some(&JOIN_ROOM) => socket.send(Message::binary(vec![JOIN_ROOM])).await?,
            Some(&ROOM_STATE) => break,
            _ => {}
        }
    }
    Ok(async move {
        loop {
            tokio::select! {
                Some((x, y)) = moves.recv() => socket.send(open_message(x, y)).await?,
                message = websocket::receive(&mut socket) => read_message(&message?, &mut on_opened)?,
            }
        }
    })
}

fn open_message(x: u32, y: u32) -> Message {
    let uint16 = |value: u32| [UINT16, (value >> 8) as u8, value as u8];
    Message::binary([&[ROOM_DATA], OPEN_PREFIX, &uint16(x), &uint16(y)].concat())
}

/// Reports the opened cells in a broadcast or in a state patch. Other messages are ignored.
fn read_message(message: &[u8], on_opened: &mut impl FnMut(u32)) -> Result<()> {
    match message {
        [ROOM_DATA, data @ ..] => {
            if let Some(mut numbers) = data.strip_prefix(OPENED_PREFIX) {
                on_opened(take_number(&mut numbers, ByteOrder::BigEndian)?);
            }
        }
        [ROOM_STATE_PATCH, patch @ ..] => read_patch(patch, on_opened)?,
        _ => {}
    }
    Ok(())
}

/// A patch is a list of changes. Each has an operation, an index and usually a value.
fn read_patch(mut patch: &[u8], on_opened: &mut impl FnMut(u32)) -> Result<()> {
    let mut structure = ROOT_STRUCTURE;
    while let Some(&operation) = patch.split_off_first() {
        let index = take_number(&mut patch, ByteOrder::LittleEndian)?;
        if operation == SWITCH_STRUCTURE {
            structure = index;
        } else if structure != ROOT_STRUCTURE {
            let value = take_number(&mut patch, ByteOrder::LittleEndian)?;
            if structure == CELLS_STRUCTURE && value < HIDDEN {
                on_opened(index);
            }
        }
    }
    Ok(())
}

/// Messages are MessagePack, which is big-endian. Patches use the same prefixes, but are
/// little-endian.
enum ByteOrder {
    BigEndian,
    LittleEndian,
}

/// Takes one unsigned number off the front of `bytes`.
fn take_number(bytes: &mut &[u8], order: ByteOrder) -> Result<u32> {
    let length = match *bytes.split_off_first().context("a message is cut short")? {
        small @ ..0x80 => return Ok(small.into()),
        UINT8 => 1,
        UINT16 => 2,
        UINT32 => 4,
        other => bail!("{other:#x} starts no number"),
    };
    let digits = bytes
        .split_off(..length)
        .context("a message is cut short")?;
    let append = |number: u32, &byte: &u8| (number << 8) | u32::from(byte);
    Ok(match order {
        ByteOrder::BigEndian => digits.iter().fold(0, append),
        ByteOrder::LittleEndian => digits.iter().rev().fold(0, append),
    })
}
