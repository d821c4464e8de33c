//! The attacks. Each makes one kind of call as costly and as often as a single address can.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::{join_all, try_join_all};
use rand::{RngExt, SeedableRng};
use sweepers_api::{Call, Client, pb};
use sweepers_game::{Mode, Options};
use tokio::time::sleep;

use super::target::{ATTACKER_IP, Target};
use super::terminal::Terminal;
use crate::requests::{create_room, download_replay, latest_replay_id, open_cell};

/// The attacker runs on the same cores as the server. It pauses after a refusal, so that its own
/// retries do not use them up.
const REFUSAL_PAUSE: Duration = Duration::from_millis(200);
const SMALL_WINDOW: (u32, u32) = (80, 24);
const LARGEST_WINDOW: (u32, u32) = (500, 200);

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Attack {
    /// Batches of flags, by 16 tokens.
    Flags,
    /// Restarts of 16 small boards.
    Restarts,
    /// Restarts of 8 no-guess boards of the largest size.
    Deals,
    /// 55 streams of the replay of the largest board.
    Replays,
    /// 190 calls at once for the statistics of new games on the largest board.
    Statistics,
    /// Reviews of a tangled game over SSH, each given up after a second.
    Reviews,
    /// 60 of the largest SSH windows, resized without pause.
    Windows,
    /// SSH logins without pause.
    Logins,
}

impl Attack {
    /// Attacks until the future is dropped. It fails only if it cannot set itself up.
    pub(super) async fn run(self, target: Target) -> Result<()> {
        match self {
            Self::Flags => repeat_in_rooms(target, 16, square_coop(9, 10), flag_batch()).await,
            Self::Restarts => {
                repeat_in_rooms(
                    target,
                    16,
                    square_coop(9, 10),
                    pb::RestartRequest::default(),
                )
                .await
            }
            Self::Deals => {
                let options = Options {
                    no_guess: true,
                    starting_area: true,
                    ..square_coop(512, 50_000)
                };
                repeat_in_rooms(target, 8, options, pb::RestartRequest::default()).await
            }
            Self::Replays => stream_replays(target).await,
            Self::Statistics => ask_for_statistics(target).await,
            Self::Reviews => abandon_reviews(target).await,
            Self::Windows => {
                try_join_all((0..60).map(|_| resize_window(target))).await?;
                Ok(())
            }
            Self::Logins => log_in_repeatedly(target).await,
        }
    }
}

fn square_coop(side: u32, mines: u32) -> Options {
    Options {
        mode: Mode::Coop,
        width: side,
        height: side,
        mines,
        ..Options::default()
    }
}

/// A batch that sets and removes one flag ten times.
fn flag_batch() -> pb::PlayRequest {
    let flag = pb::Move::new(pb::MoveKind::Flag, 0, 0);
    let unflag = pb::Move::new(pb::MoveKind::Unflag, 0, 0);
    pb::PlayRequest {
        moves: [flag, unflag].repeat(10),
        ..Default::default()
    }
}

/// Runs `attempt` for ever in this many concurrent loops. A loop pauses after each failure.
async fn repeat(loops: usize, attempt: impl AsyncFn() -> Result<()>) -> Result<()> {
    let one_loop = async |_| {
        loop {
            if attempt().await.is_err() {
                sleep(REFUSAL_PAUSE).await;
            }
        }
    };
    join_all((0..loops).map(one_loop)).await;
    Ok(())
}

/// Creates a room and takes a seat there, with a new token.
async fn join_new_room(target: Target, options: Options) -> Result<Client> {
    let mut player = target.client_from(ATTACKER_IP)?;
    create_room(&mut player, options).await?;
    player.join("attacker", false).await?;
    Ok(player)
}

/// Creates this many rooms, retrying if that is refused, and sends `request` over and over in each.
async fn repeat_in_rooms(
    target: Target,
    rooms: usize,
    options: Options,
    request: impl Call,
) -> Result<()> {
    let attack_room = async || {
        let player = join_new_room(target, options).await?;
        let send = async || {
            player.call(request.clone()).await?;
            Ok(())
        };
        repeat(1, send).await
    };
    repeat(rooms, attack_room).await
}

async fn stream_replays(target: Target) -> Result<()> {
    let player = join_new_room(target, square_coop(512, 3_000)).await?;
    let first_move = pb::OpenCellRequest {
        request_id: "large".to_owned(),
        ..Default::default()
    };
    player.call(first_move).await?;
    player.call(pb::RestartRequest::default()).await?;
    let id = latest_replay_id(&player).await?;
    repeat(55, async || download_replay(&player, &id).await).await
}

/// Loses one solo game after another, and asks for the statistics many times at once after each.
async fn ask_for_statistics(target: Target) -> Result<()> {
    let options = Options {
        max_players: 1,
        ..square_coop(512, 60_000)
    };
    let player = join_new_room(target, options).await?;
    let lose_and_ask = async || {
        player.call(pb::RestartRequest::default()).await?;
        let mut x = 0;
        while open_cell(&player, (x, 0)).await? != pb::Outcome::Mine {
            x += 1;
        }
        join_all((0..190).map(|_| player.call(pb::GetStatisticsRequest::default()))).await;
        Ok(())
    };
    repeat(1, lose_and_ask).await
}

/// Starts reviews of a hard game over SSH, and disconnects from each after a second.
async fn abandon_reviews(target: Target) -> Result<()> {
    let command = format!("review {}", play_hard_game(target).await?);
    let review_once = async || {
        let mut terminal =
            Terminal::open(target.gateway, ATTACKER_IP, SMALL_WINDOW, &command).await?;
        terminal.drain_for(Duration::from_secs(1)).await;
        Ok(())
    };
    repeat(8, review_once).await
}

/// Plays a game whose odds are very hard to calculate, and returns the id of its replay. It opens
/// scattered cells, in odd rows and odd columns, on a board with dense mines.
async fn play_hard_game(target: Target) -> Result<String> {
    // A random board will do, given enough lives for the mines that are hit. Its replay is public.
    let options = Options {
        no_flood: true,
        lives: 99,
        max_players: 1,
        ..square_coop(64, 800)
    };
    let player = join_new_room(target, options).await?;
    let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..400 {
        let x = 2 * rng.random_range(0..20) + 1;
        let y = 2 * rng.random_range(0..20) + 1;
        if open_cell(&player, (x, y)).await.is_err() {
            sleep(REFUSAL_PAUSE / 10).await;
        }
    }
    sleep(REFUSAL_PAUSE).await;
    player.call(pb::RestartRequest::default()).await?;
    latest_replay_id(&player).await
}

/// Keeps changing a window's width by one column, so that the gateway has to redraw all of it.
async fn resize_window(target: Target) -> Result<()> {
    let mut terminal = Terminal::open(target.gateway, ATTACKER_IP, LARGEST_WINDOW, "watch").await?;
    let (columns, rows) = LARGEST_WINDOW;
    loop {
        for window in [(columns - 1, rows), (columns, rows)] {
            terminal.resize(window).await?;
            terminal.drain_for(Duration::from_millis(50)).await;
        }
    }
}

async fn log_in_repeatedly(target: Target) -> Result<()> {
    let log_in = async || {
        let mut terminal =
            Terminal::open(target.gateway, ATTACKER_IP, SMALL_WINDOW, "rooms").await?;
        terminal.drain().await;
        drop(terminal);
        // A refused visit ends just like any other, so every visit is followed by a short pause.
        sleep(REFUSAL_PAUSE / 4).await;
        Ok(())
    };
    repeat(8, log_in).await
}
