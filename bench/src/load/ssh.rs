//! The same players as visitors of a gateway, who click and read their screens.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use russh::client::{self, Msg};
use russh::{Channel, ChannelMsg};
use tokio::net::TcpStream;
use tokio_util::io::InspectReader;

use super::workload::{Board, Moves};

const COLUMNS: u16 = 120;
const ROWS: u16 = 35;
/// How many moves past the first that is missing are looked for on a screen.
const LOOK_AHEAD: u32 = 16;

/// The gateway is the benchmark's own, on loopback, with a new key.
pub struct Trusting;

impl client::Handler for Trusting {
    type Error = russh::Error;

    async fn check_server_key(
        &mut self,
        _: &russh::keys::PublicKeyOrCertificate,
    ) -> Result<bool, Self::Error> {
        Ok(true)
    }
}

/// Returns once the board is on the screen. The future then plays, and reports opened cells.
/// `received` is told of all bytes that come, SSH's own included.
pub async fn connect<Saw: FnMut(u32), Received: Fn(usize) + Send + Unpin + 'static>(
    gateway: SocketAddr,
    (room, board): (&str, Board),
    mut moves: Moves,
    mut saw: Saw,
    received: Received,
) -> Result<impl Future<Output = Result<()>> + use<Saw, Received>> {
    let socket = TcpStream::connect(gateway).await?;
    socket.set_nodelay(true)?;
    let socket = InspectReader::new(socket, move |bytes| received(bytes.len()));
    let mut session = client::connect_stream(Arc::default(), socket, Trusting).await?;
    let code = rand::random::<u128>() >> 48;
    let login = format!("p{}+{code:020x}", code % 100_000);
    ensure!(
        session.authenticate_none(login).await?.success(),
        "the login failed"
    );
    let mut channel = session.channel_open_session().await?;
    channel
        .request_pty(
            false,
            "xterm-256color",
            COLUMNS.into(),
            ROWS.into(),
            0,
            0,
            &[],
        )
        .await?;
    channel.exec(false, format!("join /{room}")).await?;

    let mut screen = vt100::Parser::new(ROWS.try_into()?, COLUMNS.try_into()?, 0);
    let places = loop {
        read(&mut channel, &mut screen).await?;
        if let Some(places) = find_board(screen.screen(), board) {
            break places;
        }
    };
    Ok(async move {
        let (_session, mut shown) = (session, 0);
        let cell_of = |(x, y): (u32, u32)| y * board.width + x;
        loop {
            tokio::select! {
                Some(cell) = moves.recv() => {
                    let (row, column) = places[cell_of(cell) as usize];
                    let click = format!("\x1b[<0;{};{}", column + 1, row + 1);
                    channel.data_bytes(format!("{click}M{click}m")).await?;
                }
                done = read(&mut channel, &mut screen) => done?,
            }
            let is_open = |cell: u32| {
                let on_screen = places
                    .get(cell as usize)
                    .and_then(|&(row, column)| screen.screen().cell(row, column));
                on_screen.is_some_and(|it| it.contents().parse::<u8>().is_ok())
            };
            for n in (shown..shown + LOOK_AHEAD).filter(|&n| is_open(cell_of(board.nth_safe(n)))) {
                saw(cell_of(board.nth_safe(n)));
                shown += u32::from(n == shown);
            }
        }
    })
}

/// Cancel-safe.
async fn read(channel: &mut Channel<Msg>, screen: &mut vt100::Parser) -> Result<()> {
    match channel.wait().await.context("the gateway hung up")? {
        ChannelMsg::Data { data } => screen.process(&data),
        ChannelMsg::ExitStatus { .. } => bail!("the visit ended: {}", screen.screen().contents()),
        _ => {}
    }
    Ok(())
}

/// The row and column of each cell: those of the one character that is there once for each.
fn find_board(screen: &vt100::Screen, board: Board) -> Option<Vec<(u16, u16)>> {
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    for (row, column) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
        places
            .entry(screen.cell(row, column)?.contents())
            .or_default()
            .push((row, column));
    }
    places.retain(|character, _| !character.trim().is_empty());
    places
        .into_values()
        .find(|places| places.len() == (board.width * board.height) as usize)
}
