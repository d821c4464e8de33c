//! A player of our own server, over gRPC. Rooms are created and joined with the ordinary client,
//! and the measured moves and feeds use the cheaper [`Connection`].

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use prost::Message;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, pb};
use sweepers_game::{Options, RoomName};

use super::MoveReceiver;
use super::grpc::{Connection, Received};
use crate::load::board::StripedBoard;

/// Creates a room whose mines are where `layout` says, and returns its creator's client.
pub async fn create_room(
    server: SocketAddr,
    layout: Vec<String>,
    options: Options,
) -> Result<Client> {
    let mut client = Client::new(&server.into(), None)?;
    let request = pb::CreateRoomRequest {
        settings: Some(options.into()),
        layout,
        ..Default::default()
    };
    client.create(request).await?;
    Ok(client)
}

/// Returns the new room's name.
pub async fn create_striped_room(
    server: SocketAddr,
    board: StripedBoard,
    players: u32,
) -> Result<String> {
    let options = Options {
        max_players: players.max(1),
        ..Options::default()
    };
    let client = create_room(server, board.layout(), options).await?;
    Ok(client.address().room().context("no room")?.to_string())
}

/// Seats a new player in a room, on a connection of their own.
pub async fn join(server: SocketAddr, room: &str) -> Result<Client> {
    let mut client = Client::new(&server.into(), None)?.in_room(RoomName::new(room)?);
    client.join("", false).await?;
    Ok(client)
}

/// A player or a spectator with an open feed.
pub struct Player {
    connection: Connection,
    room: String,
    board: StripedBoard,
}

impl Player {
    /// Takes a seat if `is_seated`, opens the room's feed and waits for its snapshot.
    pub async fn connect(
        server: SocketAddr,
        room: &str,
        is_seated: bool,
        board: StripedBoard,
    ) -> Result<Self> {
        let token = if is_seated {
            join(server, room).await?.token().map(str::to_owned)
        } else {
            None
        };
        let mut connection = Connection::open(server, token.as_deref()).await?;
        let request = pb::WatchRequest {
            room: room.to_owned(),
            ..Default::default()
        };
        connection.call("GameService/Watch", &request).await?;
        let mut has_snapshot = false;
        while !has_snapshot {
            connection.read().await?;
            let on_message = |_: Received| {
                has_snapshot = true;
                Ok(())
            };
            connection.dispatch(on_message).await?;
        }
        Ok(Self {
            connection,
            room: room.to_owned(),
            board,
        })
    }

    /// Sends each move as soon as it is given, without waiting for the replies to earlier ones.
    pub async fn play(
        mut self,
        mut moves: MoveReceiver,
        mut on_opened: impl FnMut(u32),
    ) -> Result<()> {
        loop {
            tokio::select! {
                Some(cell) = moves.recv() => self.send_move(cell).await?,
                result = self.connection.read() => {
                    result?;
                    self.handle_messages(&mut on_opened).await?;
                }
            }
        }
    }

    /// Sends one move, and waits for its reply.
    pub async fn open_and_wait(&mut self, cell: (u32, u32)) -> Result<()> {
        self.send_move(cell).await?;
        while self.handle_messages(&mut |_| {}).await? == 0 {
            self.connection.read().await?;
        }
        Ok(())
    }

    async fn send_move(&mut self, (x, y): (u32, u32)) -> Result<()> {
        let request = pb::OpenCellRequest {
            room: self.room.clone(),
            x,
            y,
            ..Default::default()
        };
        self.connection.call("GameService/OpenCell", &request).await
    }

    /// Handles the messages that have been read, and returns how many of them were replies to
    /// moves.
    async fn handle_messages(&mut self, on_opened: &mut impl FnMut(u32)) -> Result<u32> {
        let mut replies = 0;
        let on_message = |received: Received| {
            match received {
                Received::Reply(bytes) => {
                    check_reply(bytes)?;
                    replies += 1;
                }
                Received::Feed(bytes) => {
                    report_open_cells(pb::WatchResponse::decode(bytes)?, self.board, on_opened);
                }
            }
            Ok(())
        };
        self.connection.dispatch(on_message).await?;
        Ok(replies)
    }
}

/// Fails unless this encoded reply to a move says that the cell was opened.
pub fn check_reply(reply: &[u8]) -> Result<()> {
    let outcome = pb::OpenCellResponse::decode(reply)?.outcome();
    ensure!(outcome == pb::Outcome::Opened, "a move changed nothing");
    Ok(())
}

/// Calls `on_opened` for each cell that a snapshot or a delta shows as open.
pub fn report_open_cells(
    message: pb::WatchResponse,
    board: StripedBoard,
    on_opened: &mut impl FnMut(u32),
) {
    let mut report_run = |first: (u32, u32), cells: &str| {
        for (index, character) in (board.index(first)..).zip(cells.bytes()) {
            if character.is_ascii_digit() {
                on_opened(index);
            }
        }
    };
    match message.event {
        Some(Event::Delta(delta)) => {
            for run in delta.cells {
                report_run((run.x, run.y), &run.cells);
            }
        }
        Some(Event::Snapshot(snapshot)) => {
            for (y, row) in (0..).zip(snapshot.rows) {
                report_run((0, y), &row);
            }
        }
        _ => {}
    }
}
