//! Servers in this process or in their own, and players for them.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use sweepers_api::{Client, Feed, View, pb, reason};
use sweepers_game::{Layout, Mode, Options, RoomName};
use sweepers_server::{Config, Server};
use tonic::{Code, Status, Streaming};

pub use crate::database::Database;
pub(crate) use crate::database::on_every_database;

/// ```text
/// 0 0 1 * 1
/// 0 0 1 1 1
/// 1 1 1 1 1
/// * 1 1 * 1
/// ```
pub const SMALL: &[&str] = &["...*.", ".....", ".....", "*..*."];
pub const ADMIN: &str = "an-admin-token-for-tests";
const PATIENCE: Duration = Duration::from_secs(60);

pub fn coop() -> Options {
    Options {
        mode: Mode::Coop,
        ..Options::default()
    }
}

/// Mines on every odd row, so that each open reveals one cell.
pub fn stripes(width: usize, height: usize) -> Vec<String> {
    (0..height)
        .map(|y| if y % 2 == 1 { "*" } else { "." }.repeat(width))
        .collect()
}

pub fn config(db: &str) -> Config {
    let mut config = Config::new("127.0.0.1:0".parse().unwrap(), db);
    config.admin_token = Some(ADMIN.to_owned());
    config.limits.rate_limit = false;
    config
}

pub async fn start_with(db: &str, change: impl FnOnce(&mut Config)) -> (Server, Client) {
    let mut config = config(db);
    change(&mut config);
    let server = Server::start(config).await.unwrap();
    let client = connect(server.address());
    (server, client)
}

pub async fn start(db: &str) -> (Server, Client) {
    start_with(db, |_| {}).await
}

pub fn connect(address: SocketAddr) -> Client {
    Client::new(&address.into(), None).unwrap()
}

/// The server's binary, killed on drop.
pub struct Process {
    pub child: Child,
    pub address: SocketAddr,
}

pub fn binary(db: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sweepers-server"));
    command
        .env("SWEEPERS_DB", db)
        .env("SWEEPERS_RATE_LIMIT", "off")
        .env("SWEEPERS_LOG", "error");
    command
}

impl Process {
    pub fn start(db: &str) -> Self {
        Self::spawn(binary(db).args(["--listen", "127.0.0.1:0"]))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            child,
            address: line.strip_prefix("listening on ").unwrap().parse().unwrap(),
        }
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", self.child.id())])
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Shorthand for what tests do as a player.
pub trait Plays {
    fn client(&self) -> &Client;

    /// Makes a room, and returns its creator in the first seat.
    async fn host(&self, options: Options, layout: &[impl ToString]) -> Client {
        let mut host = self.client().clone();
        let layout = layout.iter().map(ToString::to_string).collect();
        host.create(pb::CreateRoomRequest {
            settings: Some(options.into()),
            layout,
            ..Default::default()
        })
        .await
        .unwrap();
        host.join("ann", false).await.unwrap();
        host
    }

    async fn host_random(&self, options: Options) -> Client {
        self.host(options, &[""; 0]).await
    }

    /// Somebody else, in the same room.
    async fn guest(&self, name: &str) -> Client {
        let mut guest = self.stranger();
        guest.join(name, false).await.unwrap();
        guest
    }

    fn stranger(&self) -> Client {
        self.client().with_token(None)
    }

    /// The same player and room, on another connection.
    fn through(&self, other: &Client) -> Client {
        let this = self.client();
        other
            .in_room(this.address().room().unwrap().clone())
            .with_token(this.token().map(str::to_owned))
    }

    async fn try_open(&self, x: u32, y: u32) -> Result<pb::OpenCellResponse, Status> {
        self.client()
            .call(pb::OpenCellRequest {
                x,
                y,
                ..Default::default()
            })
            .await
    }

    async fn open(&self, x: u32, y: u32) -> pb::OpenCellResponse {
        self.try_open(x, y).await.unwrap()
    }

    async fn flag(&self, x: u32, y: u32) -> u64 {
        self.client()
            .call(pb::FlagRequest {
                x,
                y,
                ..Default::default()
            })
            .await
            .unwrap()
            .version
    }

    async fn restart(&self) {
        self.client()
            .call(pb::RestartRequest::default())
            .await
            .unwrap();
    }

    async fn rows(&self) -> Vec<String> {
        self.client().look().await.unwrap().rows
    }

    async fn view(&self) -> View {
        let mut view = View::default();
        view.apply(self.client().look().await.unwrap(), 0).unwrap();
        view
    }

    async fn clear(&self, layout: &[&str]) {
        let layout = Layout::from_rows(layout).unwrap();
        for (x, y) in layout
            .size()
            .cells()
            .filter(|&cell| !layout.is_mine(cell))
            .map(|cell| layout.size().xy(cell))
        {
            if self.open(x, y).await.outcome() == pb::Outcome::Cleared {
                return;
            }
        }
        panic!("the stage was not cleared");
    }

    /// Opens hidden cells in order until the stage is over.
    async fn plough(&self) {
        while let Some(view) = Some(self.view().await).filter(|view| view.phase().takes_moves()) {
            let (x, y) = view.size().xy(view
                .size()
                .cells()
                .find(|&cell| view.tile(cell).can_open())
                .unwrap());
            self.open(x, y).await;
        }
    }

    /// Clears a no-guess board, once it is dealt.
    async fn solve(&self) {
        let mut feed = self.client().follow();
        soon(feed.until(|view| view.phase().takes_moves()))
            .await
            .unwrap();
        while self.step().await != pb::Outcome::Cleared {}
    }

    /// Opens a cell that is certainly safe.
    async fn step(&self) -> pb::Outcome {
        let view = self.view().await;
        let (x, y) = view.size().xy(view
            .position()
            .odds()
            .unwrap()
            .iter()
            .find(|(_, risk)| *risk == 0.0)
            .unwrap()
            .0);
        self.open(x, y).await.outcome()
    }

    /// Somebody new, in no room.
    fn newcomer(&self) -> Client {
        self.client()
            .with_token(Some(hex::encode(rand::random::<[u8; 32]>())))
    }

    fn operator(&self) -> Client {
        self.client().with_token(Some(ADMIN.to_owned()))
    }

    async fn profile(&self) -> pb::Profile {
        self.client()
            .call(pb::GetProfileRequest::default())
            .await
            .unwrap()
            .profile
            .unwrap()
    }

    async fn say(&self, text: &str) -> Result<pb::SayResponse, Status> {
        self.client()
            .call(pb::SayRequest {
                text: text.to_owned(),
                ..Default::default()
            })
            .await
    }

    async fn search(&self, name: &str) -> Result<Streaming<pb::FindMatchResponse>, Status> {
        self.client()
            .call(pb::FindMatchRequest {
                name: name.to_owned(),
                ..Default::default()
            })
            .await
    }

    /// The same player, in the race that their search comes to.
    async fn found(&self, mut search: Streaming<pb::FindMatchResponse>) -> Client {
        loop {
            let room = soon(search.message()).await.unwrap().unwrap().room;
            if !room.is_empty() {
                return self.client().in_room(RoomName::new(&room).unwrap());
            }
        }
    }

    async fn pair_with(&self, other: &Client) -> [Client; 2] {
        let (first, second) = (
            self.search("ann").await.unwrap(),
            other.search("bob").await.unwrap(),
        );
        [self.found(first).await, other.found(second).await]
    }

    async fn join_daily(&self, name: &str) -> Client {
        let room = self
            .client()
            .call(pb::JoinDailyRequest {
                name: name.to_owned(),
                ..Default::default()
            })
            .await
            .unwrap()
            .room;
        self.client().in_room(RoomName::new(&room).unwrap())
    }

    async fn leave(&self) {
        self.client()
            .call(pb::LeaveRequest::default())
            .await
            .unwrap();
    }

    async fn replays(&self) -> Vec<pb::ReplaySummary> {
        let room = self
            .client()
            .address()
            .room()
            .map(ToString::to_string)
            .unwrap_or_default();
        self.client()
            .call(pb::ListReplaysRequest {
                room,
                ..Default::default()
            })
            .await
            .unwrap()
            .replays
    }

    /// The room after each frame of a replay.
    async fn replay(&self, id: &str) -> Result<Vec<View>, Status> {
        let mut stream = self
            .client()
            .call(pb::GetReplayRequest {
                id: id.to_owned(),
                player_id: None,
            })
            .await?;
        let (mut view, mut views) = (View::default(), Vec::new());
        while let Some(piece) = stream.message().await? {
            for frame in piece.frames {
                view.apply(frame.event.unwrap(), frame.at_ms).unwrap();
                views.push(view.clone());
            }
        }
        Ok(views)
    }

    async fn scores(&self, table: &str, period: pb::Period) -> Vec<pb::HighScore> {
        let request = pb::ListHighScoresRequest {
            table: table.to_owned(),
            period: period.into(),
            limit: 0,
        };
        self.client().call(request).await.unwrap().scores
    }
}

impl Plays for Client {
    fn client(&self) -> &Client {
        self
    }
}

/// A snapshot without its clocks.
pub fn essence(mut snapshot: pb::Snapshot) -> pb::Snapshot {
    snapshot
        .progress
        .iter_mut()
        .for_each(|it| (it.elapsed_ms, it.countdown_ms) = (0, 0));
    snapshot.players.iter_mut().for_each(|it| it.wait_ms = 0);
    snapshot
}

pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future)
        .await
        .expect("it did not happen")
}

/// Asks again and again, for what no event announces.
pub async fn eventually<T>(mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    soon(async {
        loop {
            match attempt().await {
                Some(value) => return value,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    })
    .await
}

/// Checks that a quiet room's feed folds to what `GetRoom` says.
pub async fn assert_settles(feed: &mut Feed, viewer: &Client) {
    // A countdown or an intermission may end between the two, but only once.
    for is_last_try in [false, true] {
        let truth = essence(viewer.look().await.unwrap());
        let view = soon(feed.until(|view| view.version() >= truth.version))
            .await
            .unwrap();
        if view.version() == truth.version || is_last_try {
            return assert_eq!(essence(view.snapshot()), truth);
        }
    }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Status>, code: Code, why: &str) -> Status {
    let Err(status) = result else {
        panic!("not refused with {why}")
    };
    assert_eq!(
        (status.code(), reason(&status).as_deref()),
        (code, Some(why)),
        "{}",
        status.message()
    );
    status
}
