//! Short forms of the calls that tests make as a player.

use sweepers_api::{Client, View, pb};
use sweepers_game::{Layout, Options, RoomName};
use tonic::{Status, Streaming};

use super::servers::ADMIN_TOKEN;
use super::waiting::{eventually, next_message, with_timeout};

pub fn room_name(name: &str) -> RoomName {
    RoomName::new(name).unwrap()
}

/// The coordinates of the first cell, in reading order, that can be opened.
pub fn first_openable_cell(view: &View) -> (u32, u32) {
    let size = view.size();
    let cell = size.cells().find(|&cell| view.tile(cell).can_open());
    size.xy(cell.unwrap())
}

/// Test helpers on [`Client`], which holds a connection, a token and a room. A method that does not
/// return a `Result` panics if the server refuses the call.
pub trait PlayerExt {
    fn client(&self) -> &Client;

    // Changing who the client is, or how it connects. These make no call.

    fn without_token(&self) -> Client {
        self.client().with_token(None)
    }

    /// A player whom the server has never seen, and who has no seat. The token is random only so
    /// that it is unique.
    fn with_new_token(&self) -> Client {
        let token = hex::encode(rand::random::<[u8; 32]>());
        self.client().with_token(Some(token))
    }

    /// The player whose token is one hexadecimal digit, repeated. The fixtures use such tokens.
    fn with_fixed_token(&self, digit: char) -> Client {
        self.client().with_token(Some(digit.to_string().repeat(64)))
    }

    /// This connection and room, used by `player`.
    fn with_token_of(&self, player: &Client) -> Client {
        self.client().with_token(player.token().map(str::to_owned))
    }

    fn as_admin(&self) -> Client {
        self.client().with_token(Some(ADMIN_TOKEN.to_owned()))
    }

    /// This player and room, on the connection of `other`.
    fn connected_via(&self, other: &Client) -> Client {
        let room = self.client().address().room().unwrap();
        other.in_room(room.clone()).with_token_of(self.client())
    }

    /// The name of the room that this client is in.
    fn current_room(&self) -> String {
        self.client().address().room().unwrap().to_string()
    }

    // Entering and leaving rooms.

    /// Creates a room with a given layout. Returns its creator, who has the first seat as "ann".
    async fn host(&self, options: Options, layout: &[impl ToString]) -> Client {
        let mut host = self.client().clone();
        let request = pb::CreateRoomRequest {
            settings: Some(options.into()),
            layout: layout.iter().map(ToString::to_string).collect(),
            ..Default::default()
        };
        host.create(request).await.unwrap();
        host.join("ann", false).await.unwrap();
        host
    }

    /// Like `host`, but the server places the mines.
    async fn host_random(&self, options: Options) -> Client {
        let no_layout: &[&str] = &[];
        self.host(options, no_layout).await
    }

    /// Seats a new player in this client's room, and returns that player.
    async fn add_player(&self, name: &str) -> Client {
        let mut player = self.without_token();
        player.join(name, false).await.unwrap();
        player
    }

    /// Starts or resumes today's daily board, and returns this player in its room.
    async fn join_daily(&self, name: &str) -> Client {
        let request = pb::JoinDailyRequest {
            name: name.to_owned(),
            ..Default::default()
        };
        let reply = self.client().call(request).await.unwrap();
        self.client().in_room(room_name(&reply.room))
    }

    async fn leave(&self) {
        let request = pb::LeaveRequest::default();
        self.client().call(request).await.unwrap();
    }

    // Quick matches.

    /// Starts to search for an opponent. Dropping the stream ends the search.
    async fn search(&self, name: &str) -> Result<Streaming<pb::FindMatchResponse>, Status> {
        let request = pb::FindMatchRequest {
            name: name.to_owned(),
            ..Default::default()
        };
        self.client().call(request).await
    }

    /// Waits until `search` finds an opponent, and returns this player in the room of the race.
    async fn wait_for_match(&self, mut search: Streaming<pb::FindMatchResponse>) -> Client {
        loop {
            let room = next_message(&mut search).await.room;
            if !room.is_empty() {
                return self.client().in_room(room_name(&room));
            }
        }
    }

    /// Searches as "ann" while `other` searches as "bob". Returns both, in the room of their race.
    async fn pair_with(&self, other: &Client) -> [Client; 2] {
        let own_search = self.search("ann").await.unwrap();
        let other_search = other.search("bob").await.unwrap();
        [
            self.wait_for_match(own_search).await,
            other.wait_for_match(other_search).await,
        ]
    }

    // Single actions.

    async fn try_open(&self, x: u32, y: u32) -> Result<pb::OpenCellResponse, Status> {
        let request = pb::OpenCellRequest {
            x,
            y,
            ..Default::default()
        };
        self.client().call(request).await
    }

    async fn open(&self, x: u32, y: u32) -> pb::OpenCellResponse {
        self.try_open(x, y).await.unwrap()
    }

    async fn flag(&self, x: u32, y: u32) {
        let request = pb::FlagRequest {
            x,
            y,
            ..Default::default()
        };
        self.client().call(request).await.unwrap();
    }

    /// Sends several moves in one call.
    async fn play_batch(&self, moves: Vec<pb::Move>) -> Result<pb::PlayResponse, Status> {
        let request = pb::PlayRequest {
            moves,
            ..Default::default()
        };
        self.client().call(request).await
    }

    /// Opens the first `width` cells of row `y` in one call.
    async fn open_row(&self, y: u32, width: u32) {
        let moves = (0..width).map(|x| pb::Move::new(pb::MoveKind::Open, x, y));
        self.play_batch(moves.collect()).await.unwrap();
    }

    /// Opens the first cell that the solver proves to be safe.
    async fn open_safe_cell(&self) -> pb::Outcome {
        let view = self.view().await;
        let odds = view.position().odds().unwrap();
        let (cell, _) = odds.iter().find(|(_, risk)| *risk == 0.0).unwrap();
        let (x, y) = view.size().xy(cell);
        self.open(x, y).await.outcome()
    }

    /// Starts the room's next stage.
    async fn restart(&self) {
        let request = pb::RestartRequest::default();
        self.client().call(request).await.unwrap();
    }

    async fn say(&self, text: &str) -> Result<pb::SayResponse, Status> {
        let request = pb::SayRequest {
            text: text.to_owned(),
            ..Default::default()
        };
        self.client().call(request).await
    }

    /// Asks the server to erase this player.
    async fn forget(&self) {
        self.client().call(pb::ForgetRequest {}).await.unwrap();
    }

    // Playing a stage to its end.

    /// Wins by opening the safe cells of a layout that the test knows.
    async fn clear(&self, layout: &[&str]) {
        let layout = Layout::from_rows(layout).unwrap();
        let size = layout.size();
        for cell in size.cells().filter(|&cell| !layout.is_mine(cell)) {
            let (x, y) = size.xy(cell);
            if self.open(x, y).await.outcome() == pb::Outcome::Cleared {
                return;
            }
        }
        panic!("the stage was not cleared");
    }

    /// Waits until a no-guess board takes moves, and then wins it with the solver.
    async fn solve(&self) {
        let mut feed = self.client().follow();
        with_timeout(feed.until(|view| view.phase().takes_moves()))
            .await
            .unwrap();
        while self.open_safe_cell().await != pb::Outcome::Cleared {}
    }

    /// Opens hidden cells in reading order, mines included, until the stage is over.
    async fn play_to_end(&self) {
        loop {
            let view = self.view().await;
            if !view.phase().takes_moves() {
                return;
            }
            let (x, y) = first_openable_cell(&view);
            self.open(x, y).await;
        }
    }

    /// Like `play_to_end`, but in batches, and without looking at the board in between.
    async fn play_to_end_in_batches(&self) {
        let size = self.view().await.size();
        let mut moves = Vec::new();
        for cell in size.cells() {
            let (x, y) = size.xy(cell);
            moves.push(pb::Move::new(pb::MoveKind::Open, x, y));
        }
        loop {
            let batch = moves.iter().take(pb::MAX_BATCH).copied().collect();
            // The server refuses moves once the stage is over.
            let Ok(reply) = self.play_batch(batch).await else {
                return;
            };
            // A batch stops at a mine, so only some of it may have been played.
            moves.drain(..reply.outcomes.len());
        }
    }

    // Reading the room, and what the server has recorded.

    /// The board as this player sees it, as text.
    async fn rows(&self) -> Vec<String> {
        self.client().look().await.unwrap().rows
    }

    /// The room as this player sees it.
    async fn view(&self) -> View {
        let snapshot = self.client().look().await.unwrap();
        let mut view = View::default();
        view.apply(snapshot, 0).unwrap();
        view
    }

    async fn profile(&self) -> pb::Profile {
        let request = pb::GetProfileRequest::default();
        self.client().call(request).await.unwrap().profile.unwrap()
    }

    /// This player's statistics on one kind of board, once the server has counted all their games.
    async fn statistics(&self, board: Options) -> pb::GetStatisticsResponse {
        let request = pb::GetStatisticsRequest {
            board: Some(board.into()),
        };
        eventually(async || {
            let reply = self.client().call(request).await.ok();
            reply.filter(|statistics| !statistics.more_to_count)
        })
        .await
    }

    /// The replays of this client's room, newest first. Outside a room, the player's own replays.
    async fn replays(&self) -> Vec<pb::ReplaySummary> {
        let room = self.client().address().room();
        let request = pb::ListReplaysRequest {
            room: room.map(ToString::to_string).unwrap_or_default(),
            ..Default::default()
        };
        self.client().call(request).await.unwrap().replays
    }

    /// The replays that this player is in, from all rooms.
    async fn own_replays(&self) -> Vec<pb::ReplaySummary> {
        let request = pb::ListReplaysRequest::default();
        self.client().call(request).await.unwrap().replays
    }

    /// Today's daily board, and this player's attempt at it.
    async fn daily(&self) -> pb::GetDailyResponse {
        let request = pb::GetDailyRequest::default();
        self.client().call(request).await.unwrap()
    }

    /// The room after each frame of a replay.
    async fn replay(&self, id: &str) -> Result<Vec<View>, Status> {
        let request = pb::GetReplayRequest {
            id: id.to_owned(),
            player_id: None,
        };
        let mut stream = self.client().call(request).await?;
        let mut view = View::default();
        let mut views = Vec::new();
        while let Some(chunk) = stream.message().await? {
            for frame in chunk.frames {
                view.apply(frame.event.unwrap(), frame.at_ms).unwrap();
                views.push(view.clone());
            }
        }
        Ok(views)
    }

    /// The room after the last frame of a replay.
    async fn replay_end(&self, id: &str) -> View {
        self.replay(id).await.unwrap().pop().unwrap()
    }

    /// The entries of a high score table, best first.
    async fn scores(&self, table: &str, period: pb::Period) -> Vec<pb::HighScore> {
        let request = pb::ListHighScoresRequest {
            table: table.to_owned(),
            period: period.into(),
            limit: 0,
        };
        self.client().call(request).await.unwrap().scores
    }
}

impl PlayerExt for Client {
    fn client(&self) -> &Client {
        self
    }
}
