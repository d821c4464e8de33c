//! Runs the game screen on a room that is being played.

use std::time::Duration;

use anyhow::Result;
use sweepers_play::session::Session;
use sweepers_play::sitting::{Role, Sitting};
use tokio::time::{Instant, sleep_until};

use super::screen::{Effect, GameScreen};
use crate::ui::{Quit, Ui};

/// A busy room is drawn at most this often.
const FRAME: Duration = Duration::from_millis(12);

/// Plays or watches until the player leaves.
pub async fn play(ui: &mut Ui, sitting: Sitting) -> Result<()> {
    let measures_round_trip = !matches!(sitting.role, Role::Private) && !sitting.is_relayed;
    let mut session = Session::open(&sitting.client, sitting.old_bots().await, measures_round_trip);
    sitting.bots.iter().for_each(|&level| session.add_bot(level));
    let mut game = GameScreen::new(sitting.role.clone(), &ui.look);
    game.panels.introduction = sitting.introduction;
    game.name.clone_from(&sitting.name);
    sitting.notice.iter().for_each(|notice| game.notify(notice));
    let result = run(ui, &mut game, &mut session).await;
    session.close().await;
    result
}

async fn run(ui: &mut Ui, game: &mut GameScreen, session: &mut Session) -> Result<()> {
    let began = Instant::now();
    let now = || began.elapsed().as_millis() as u64;
    let (mut next_frame, mut drawn) = (Some(began), began);
    loop {
        tokio::select! {
            biased;
            () = sleep_until(next_frame.unwrap_or(began)), if next_frame.is_some() => {
                game.scene.now = now();
                ui.show(game)?;
                drawn = Instant::now();
                next_frame = game.next_change().map(|wait| drawn + Duration::from_millis(wait));
                continue;
            }
            input = ui.input() => {
                game.scene.now = now();
                game.input(input?, &ui.look);
            }
            news = session.next() => {
                game.scene.now = now();
                game.news(news?)?;
            }
        }
        game.consult_solver().await?;
        next_frame = Some(drawn + FRAME);
        for effect in game.take_effects() {
            match effect {
                Effect::Send(outgoing) => {
                    if !session.send(outgoing.clone()) {
                        game.could_not_send(&outgoing);
                    }
                }
                Effect::Point(x, y) => session.point(x, y),
                Effect::AddBot(level) => session.add_bot(level),
                Effect::Bell => ui.bell(),
                Effect::Back => return Ok(()),
                Effect::Quit => return Err(Quit.into()),
            }
        }
    }
}
