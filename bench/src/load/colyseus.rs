//! As much of the Colyseus 0.16 protocol as the peer's room needs.

use std::net::SocketAddr;

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::workload::{Board, Moves};

const JOIN_ROOM: u8 = 10;
const ROOM_DATA: u8 = 13;
const ROOM_STATE: u8 = 14;
const ROOM_STATE_PATCH: u8 = 15;
/// In a patch, the next changes are to the structure whose number follows.
const SWITCH: u8 = 255;
/// A room's first patch adds the lists to its state. Those changes have no value after their number.
const ROOT: u32 = 0;
const CELLS: u32 = 1;

async fn matchmake(server: SocketAddr, path: &str, options: Value) -> Result<Value> {
    let (mut socket, body, mut reply) = (
        TcpStream::connect(server).await?,
        options.to_string(),
        String::new(),
    );
    let head = format!(
        "POST /matchmake/{path} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    socket
        .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
        .await?;
    socket.read_to_string(&mut reply).await?;
    Ok(serde_json::from_str(
        reply.split_once("\r\n\r\n").context("no body")?.1,
    )?)
}

pub async fn create(server: SocketAddr, board: Board, players: u32) -> Result<String> {
    let seat = matchmake(
        server,
        "create/game",
        json!({"width": board.width, "height": board.height, "players": players}),
    )
    .await?;
    Ok(seat["room"]["roomId"]
        .as_str()
        .with_context(|| seat.to_string())?
        .to_owned())
}

/// Returns once the room's state has arrived. The future then plays, and reports opened cells.
pub async fn connect<Saw: FnMut(u32)>(
    server: SocketAddr,
    room: &str,
    seat: Option<u32>,
    mut moves: Moves,
    mut saw: Saw,
) -> Result<impl Future<Output = Result<()>> + use<Saw>> {
    let seat = matchmake(server, &format!("joinById/{room}"), json!({"seat": seat})).await?;
    let text = |value: &Value| {
        value
            .as_str()
            .map(str::to_owned)
            .with_context(|| seat.to_string())
    };
    let url = format!(
        "ws://{server}/{}/{room}?sessionId={}",
        text(&seat["room"]["processId"])?,
        text(&seat["sessionId"])?
    );
    let config = WebSocketConfig::default().read_buffer_size(4_096);
    let (mut socket, _) =
        tokio_tungstenite::connect_async_with_config(url, Some(config), true).await?;
    loop {
        match socket
            .next()
            .await
            .context("the peer hung up")??
            .into_data()
            .first()
        {
            Some(&JOIN_ROOM) => socket.send(Message::binary(vec![JOIN_ROOM])).await?,
            Some(&ROOM_STATE) => break,
            _ => {}
        }
    }
    Ok(async move {
        loop {
            tokio::select! {
                Some((x, y)) = mpsc::Receiver::recv(&mut moves) => {
                    let number = |value: u32| [0xcd, (value >> 8) as u8, value as u8];
                    socket.send(Message::binary([&[ROOM_DATA, 0xa4][..], b"open", &[0x92], &number(x), &number(y)].concat())).await?;
                }
                message = socket.next() => read(&message.context("the peer hung up")??.into_data(), &mut saw)?,
            }
        }
    })
}

fn read(message: &[u8], saw: &mut impl FnMut(u32)) -> Result<()> {
    match message {
        [
            ROOM_DATA,
            0xa6,
            b'o',
            b'p',
            b'e',
            b'n',
            b'e',
            b'd',
            0x94,
            rest @ ..,
        ] => saw(number(&mut &rest[..], true)?),
        [ROOM_STATE_PATCH, rest @ ..] => {
            let (mut rest, mut structure) = (rest, 0);
            while let Some(&operation) = rest.split_off_first() {
                let index = number(&mut rest, false)?;
                if operation == SWITCH {
                    structure = index;
                } else if structure != ROOT && number(&mut rest, false)? < 9 && structure == CELLS {
                    saw(index);
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// Messages are MessagePack. Patches have the same prefixes, but are little-endian.
fn number(bytes: &mut &[u8], big_endian: bool) -> Result<u32> {
    let length = match *bytes.split_off_first().context("a message is cut short")? {
        small @ ..0x80 => return Ok(small.into()),
        prefix @ 0xcc..=0xce => 1 << (prefix - 0xcc),
        other => bail!("{other:#x} starts no number"),
    };
    let digits = bytes
        .split_off(..length)
        .context("a message is cut short")?
        .iter();
    let add = |sum: u32, &byte: &u8| sum << 8 | u32::from(byte);
    Ok(if big_endian {
        digits.fold(0, add)
    } else {
        digits.rev().fold(0, add)
    })
}
