//! A player who visits through the SSH gateway. It clicks on cells with the mouse, and reads the
//! results from an emulated terminal's screen.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use russh::client::{self, Handle, Msg};
use russh::{Channel, ChannelMsg};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::io::InspectReader;

use super::MoveReceiver;
use crate::load::board::StripedBoard;

const COLUMNS: u16 = 120;
const ROWS: u16 = 35;
/// How many moves are looked for on each screen, starting with the first that has not shown yet.
const LOOK_AHEAD: u32 = 16;

/// Accepts any host key. That is safe here, because the gateway is one that the benchmark has just
/// started on loopback, with a new key.
struct AcceptAnyKey;

impl client::Handler for AcceptAnyKey {
    type Error = russh::Error;

    async fn check_server_key(
        &mut self,
        _: &russh::keys::PublicKeyOrCertificate,
    ) -> Result<bool, Self::Error> {
        Ok(true)
    }
}

/// A command that is running on the gateway, in a terminal. Dropping this disconnects.
pub struct SshSession {
    pub channel: Channel<Msg>,
    _handle: Handle<AcceptAnyKey>,
}

impl SshSession {
    /// Logs in over `socket` as a new guest called `name`, and runs `command`.
    pub async fn open(
        socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        name: &str,
        (columns, rows): (u32, u32),
        command: &str,
    ) -> Result<Self> {
        let mut handle = client::connect_stream(Arc::default(), socket, AcceptAnyKey).await?;
        // A guest has no key, and is identified by the 20 hexadecimal digits after their name.
        let code = rand::random::<u128>() >> 48;
        let login = handle
            .authenticate_none(format!("{name}+{code:020x}"))
            .await?;
        ensure!(login.success(), "the login failed");
        let channel = handle.channel_open_session().await?;
        channel
            .request_pty(false, "xterm-256color", columns, rows, 0, 0, &[])
            .await?;
        channel.exec(false, command).await?;
        Ok(Self {
            channel,
            _handle: handle,
        })
    }
}

#[derive(Clone, Copy)]
struct ScreenPosition {
    row: u16,
    column: u16,
}

/// Joins a room, and waits until its board is on the screen. The returned future then plays `moves`
/// and reports opened cells. `on_bytes` is told the size of every read, including SSH's own
/// overhead.
pub async fn connect<OnOpened, OnBytes>(
    gateway: SocketAddr,
    room: &str,
    board: StripedBoard,
    moves: MoveReceiver,
    on_opened: OnOpened,
    on_bytes: OnBytes,
) -> Result<impl Future<Output = Result<()>> + use<OnOpened, OnBytes>>
where
    OnOpened: FnMut(u32),
    OnBytes: Fn(usize) + Send + Unpin + 'static,
{
    let socket = TcpStream::connect(gateway).await?;
    socket.set_nodelay(true)?;
    let socket = InspectReader::new(socket, move |bytes| on_bytes(bytes.len()));
    let name = format!("p{}", rand::random_range(0..100_000));
    let window = (COLUMNS.into(), ROWS.into());
    let mut session = SshSession::open(socket, &name, window, &format!("join /{room}")).await?;

    let mut terminal = vt100::Parser::new(ROWS.try_into()?, COLUMNS.try_into()?, 0);
    let cell_positions = loop {
        read_output(&mut session, &mut terminal).await?;
        if let Some(positions) = find_board(terminal.screen(), board) {
            break positions;
        }
    };
    let player = Player {
        session,
        terminal,
        board,
        cell_positions,
    };
    Ok(player.play(moves, on_opened))
}

struct Player {
    session: SshSession,
    terminal: vt100::Parser,
    board: StripedBoard,
    /// Where each cell of the board is on the screen, in reading order.
    cell_positions: Vec<ScreenPosition>,
}

impl Player {
    async fn play(mut self, mut moves: MoveReceiver, mut on_opened: impl FnMut(u32)) -> Result<()> {
        let mut first_unseen_move = 0;
        loop {
            tokio::select! {
                Some(cell) = moves.recv() => {
                    let position = self.cell_positions[self.board.index(cell) as usize];
                    self.session.channel.data_bytes(click_at(position)).await?;
                }
                result = read_output(&mut self.session, &mut self.terminal) => result?,
            }
            // The moves of different players may show out of order.
            let expected_moves = first_unseen_move..first_unseen_move + LOOK_AHEAD;
            for n in expected_moves {
                let index = self.board.index(self.board.nth_safe_cell(n));
                if self.shows_number(index) {
                    on_opened(index);
                    if n == first_unseen_move {
                        first_unseen_move += 1;
                    }
                }
            }
        }
    }

    /// Whether the screen shows the cell with this index as open.
    fn shows_number(&self, index: u32) -> bool {
        let Some(position) = self.cell_positions.get(index as usize) else {
            return false;
        };
        let character = self.terminal.screen().cell(position.row, position.column);
        character.is_some_and(|character| character.contents().parse::<u8>().is_ok())
    }
}

/// The escape sequences for pressing and releasing the left mouse button. They count from 1.
fn click_at(ScreenPosition { row, column }: ScreenPosition) -> String {
    let event = format!("\x1b[<0;{};{}", column + 1, row + 1);
    format!("{event}M{event}m")
}

/// Waits for the gateway's next message, and passes any output to the terminal. This is
/// cancel-safe.
async fn read_output(session: &mut SshSession, terminal: &mut vt100::Parser) -> Result<()> {
    match session
        .channel
        .wait()
        .await
        .context("the gateway hung up")?
    {
        ChannelMsg::Data { data } => terminal.process(&data),
        ChannelMsg::ExitStatus { .. } => bail!("the visit ended: {}", terminal.screen().contents()),
        _ => {}
    }
    Ok(())
}

/// Finds where each cell is on the screen. All cells are hidden at first, so they are the positions
/// of the character that appears exactly once for each cell.
fn find_board(screen: &vt100::Screen, board: StripedBoard) -> Option<Vec<ScreenPosition>> {
    let mut by_character: HashMap<_, Vec<_>> = HashMap::new();
    for row in 0..ROWS {
        for column in 0..COLUMNS {
            let character = screen.cell(row, column)?.contents();
            if !character.trim().is_empty() {
                by_character
                    .entry(character)
                    .or_default()
                    .push(ScreenPosition { row, column });
            }
        }
    }
    by_character
        .into_values()
        .find(|positions| positions.len() == board.area() as usize)
}
