//! Runs the game screen on a room that is being played.

use anyhow::Result;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, pb};
use sweepers_play::session::{BotOrder, News, Session};
use sweepers_play::sitting::{Role, Sitting};
use tokio::time::Instant;

use super::board::Liveliness;
use super::pacing::Pacing;
use super::screen::{Effect, GameScreen};
use crate::ui::{Quit, Ui};

/// Plays or watches until the player leaves.
pub async fn play(ui: &mut Ui, sitting: Sitting) -> Result<()> {
    let measures_round_trip = !matches!(sitting.role, Role::Private) && !sitting.is_relayed;
    let mut session = Session::open(&sitting.client, sitting.old_bots().await, measures_round_trip);
    sitting.bots.iter().for_each(|&skill| session.order(BotOrder::Add(skill)));
    let mut game = GameScreen::new(sitting.role.clone(), &ui.look);
    if sitting.is_relayed && ui.look.animation {
        game.board.animations.liveliness = Liveliness::Sparing;
    }
    game.panels.introduction = sitting.introduction;
    game.name.clone_from(&sitting.name);
    sitting.notice.iter().for_each(|notice| game.notify(notice));
    let result = run(ui, &mut game, &mut session, Pacing::new(sitting.is_relayed)).await;
    session.close().await;
    result
}

async fn run(ui: &mut Ui, game: &mut GameScreen, session: &mut Session, mut pacing: Pacing) -> Result<()> {
    let began = Instant::now();
    let now = || began.elapsed().as_millis() as u64;
    loop {
        let mut is_elsewhere = false;
        tokio::select! {
            biased;
            input = ui.input(), if !pacing.is_overdue() => {
                game.scene.now = now();
                game.input(input?, &ui.look);
            }
            news = session.next(), if !pacing.is_overdue() => {
                game.scene.now = now();
                let news = news?;
                // The feed tells of a move's outcome too, so this alone is worth no frame.
                let can_wait = matches!(news, News::Settled { version: 1.., .. });
                is_elsewhere = is_anothers_move(&news, game.scene.me());
                game.news(news)?;
                if can_wait {
                    pacing.changed_slightly();
                    continue;
                }
            }
            () = pacing.due() => {
                game.scene.now = now();
                ui.show(game)?;
                pacing.drew(game.next_change());
                continue;
            }
        }
        game.consult_solver().await?;
        let effects = game.take_effects();
        if is_elsewhere {
            pacing.changed_elsewhere();
        } else {
            pacing.changed(effects.iter().any(|effect| matches!(effect, Effect::Send(_))));
        }
        for effect in effects {
            match effect {
                Effect::Send(outgoing) => {
                    if !session.send(outgoing.clone()) {
                        game.could_not_send(&outgoing);
                    }
                }
                Effect::Point(x, y) => session.point(x, y),
                Effect::Bots(order) => session.order(order),
                Effect::Bell => ui.bell(),
                Effect::Back => return Ok(()),
                Effect::Quit => return Err(Quit.into()),
            }
        }
    }
}

fn is_anothers_move(news: &News, me: u32) -> bool {
    let News::Feed(FeedEvent::Message(pb::WatchResponse { event: Some(Event::Delta(delta)) })) = news else {
        return false;
    };
    !delta.cells.is_empty() && delta.cells.iter().all(|run| run.player_id != me && run.player_id != 0)
}
