//! The same players, through our API.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use prost::Message;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, pb};
use sweepers_game::{Options, RoomName};

use super::grpc::{Connection, Received};
use super::workload::{Board, Moves};

pub async fn create(server: SocketAddr, layout: Vec<String>, options: Options) -> Result<Client> {
    let mut client = Client::new(&server.into(), None)?;
    client
        .create(pb::CreateRoomRequest {
            settings: Some(options.into()),
            layout,
            ..Default::default()
        })
        .await?;
    Ok(client)
}

pub async fn create_striped(server: SocketAddr, board: Board, players: u32) -> Result<String> {
    let layout = (0..board.height)
        .map(|y| if y % 2 == 1 { "*" } else { "." }.repeat(board.width as usize))
        .collect();
    let client = create(
        server,
        layout,
        Options {
            max_players: players.max(1),
            ..Options::default()
        },
    )
    .await?;
    Ok(client.address().room().context("no room")?.to_string())
}

/// A connection of its own.
pub async fn visitor(server: SocketAddr, room: &str, seated: bool) -> Result<Client> {
    let mut client = Client::new(&server.into(), None)?.in_room(RoomName::new(room)?);
    if seated {
        client.join("", false).await?;
    }
    Ok(client)
}

/// A player or a watcher with an open feed.
pub struct Player {
    connection: Connection,
    room: String,
    width: u32,
}

impl Player {
    /// Returns once the snapshot has arrived.
    pub async fn connect(server: SocketAddr, room: &str, seated: bool, width: u32) -> Result<Self> {
        let mut connection =
            Connection::open(server, visitor(server, room, seated).await?.token()).await?;
        connection
            .call(
                "GameService/Watch",
                &pb::WatchRequest {
                    room: room.to_owned(),
                    ..Default::default()
                },
            )
            .await?;
        let mut messages = 0;
        while messages == 0 {
            connection.read().await?;
            connection
                .receive(|_| {
                    messages += 1;
                    Ok(())
                })
                .await?;
        }
        Ok(Self {
            connection,
            room: room.to_owned(),
            width,
        })
    }

    async fn send(&mut self, (x, y): (u32, u32)) -> Result<()> {
        self.connection
            .call(
                "GameService/OpenCell",
                &pb::OpenCellRequest {
                    room: self.room.clone(),
                    x,
                    y,
                    ..Default::default()
                },
            )
            .await
    }

    /// Reports the cells that the feed has opened, and returns how many replies have come.
    async fn receive(&mut self, saw: &mut impl FnMut(u32)) -> Result<u32> {
        let mut replies = 0;
        let take = |received: Received| {
            let runs = match received {
                Received::Reply(reply) => {
                    ensure!(
                        pb::OpenCellResponse::decode(reply)?.outcome() == pb::Outcome::Opened,
                        "a move changed nothing"
                    );
                    replies += 1;
                    Vec::new()
                }
                Received::Feed(message) => match pb::WatchResponse::decode(message)?.event {
                    Some(Event::Delta(delta)) => delta.cells,
                    Some(Event::Snapshot(it)) => (0..)
                        .zip(it.rows)
                        .map(|(y, cells)| pb::CellRun {
                            y,
                            cells,
                            ..Default::default()
                        })
                        .collect(),
                    _ => Vec::new(),
                },
            };
            for run in runs {
                (run.y * self.width + run.x..)
                    .zip(run.cells.bytes())
                    .filter(|(_, it)| it.is_ascii_digit())
                    .for_each(|(cell, _)| saw(cell));
            }
            Ok(())
        };
        self.connection.receive(take).await?;
        Ok(replies)
    }

    /// Makes each move when it is told to, whatever has been answered.
    pub async fn play(mut self, mut moves: Moves, mut saw: impl FnMut(u32)) -> Result<()> {
        loop {
            tokio::select! {
                Some(cell) = moves.recv() => self.send(cell).await?,
                read = self.connection.read() => {
                    read?;
                    self.receive(&mut saw).await?;
                }
            }
        }
    }

    /// Makes one move, and waits for its reply.
    pub async fn open(&mut self, cell: (u32, u32)) -> Result<()> {
        self.send(cell).await?;
        while self.receive(&mut |_| {}).await? == 0 {
            self.connection.read().await?;
        }
        Ok(())
    }
}
