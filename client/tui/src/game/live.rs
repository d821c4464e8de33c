//! Runs the game screen on a room that is being played.

use anyhow::Result;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, pb};
use sweepers_core::compute::Compute;
use sweepers_core::frontend::Parting;
use sweepers_core::search::Summons;
use sweepers_core::session::{BotOrder, News, Session};
use sweepers_core::sitting::{Role, Sitting};
use tokio::time::Instant;

use super::board::Liveliness;
use super::screen::{Effect, Errand, GameScreen};
use crate::pacing::Pacing;
use crate::ui::{Look, Quit, Ui};

pub struct LiveGame {
    pub screen: GameScreen,
    session: Session,
    summons: Option<Summons>,
    is_relayed: bool,
    compute: Compute,
    began: Instant,
}

/// Why the game screen has stopped.
pub enum Pause {
    Parts(Parting),
    /// It goes on afterwards, and the room has not waited.
    Errand(Errand),
}

impl LiveGame {
    pub async fn open(sitting: &Sitting, look: &Look) -> Self {
        let is_relayed = sitting.is_relayed();
        let measures_round_trip = !matches!(sitting.role, Role::Private) && !is_relayed;
        let session = Session::open(
            &sitting.client,
            sitting.old_bots().await,
            measures_round_trip,
        );
        sitting
            .bots
            .iter()
            .for_each(|&skill| session.order(BotOrder::Add(skill)));
        let mut screen = GameScreen::new(sitting.role.clone(), look);
        if is_relayed && look.animation {
            screen.board.animations.liveliness = Liveliness::Sparing;
        }
        screen.panels.introduction = sitting.introduction;
        screen.name.clone_from(&sitting.name);
        sitting
            .notice
            .iter()
            .for_each(|notice| screen.notify(notice));
        Self {
            screen,
            session,
            summons: sitting.summons.clone(),
            is_relayed,
            compute: sitting.platform.compute(),
            began: Instant::now(),
        }
    }

    pub async fn close(self) {
        self.session.close().await;
    }

    pub async fn run(&mut self, ui: &mut Ui) -> Result<Pause> {
        let Self {
            screen: game,
            session,
            summons,
            began,
            compute,
            ..
        } = self;
        let (now, mut pacing) = (
            || began.elapsed().as_millis() as u64,
            Pacing::new(self.is_relayed),
        );
        loop {
            let mut is_elsewhere = false;
            tokio::select! {
                biased;
                () = Summons::comes(summons) => return Ok(Pause::Parts(Parting::Done)),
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
            game.consult_solver(compute).await?;
            let effects = game.take_effects();
            if is_elsewhere {
                pacing.changed_elsewhere();
            } else {
                pacing.changed(
                    effects
                        .iter()
                        .any(|effect| matches!(effect, Effect::Send(_))),
                );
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
                    Effect::Errand(errand) => return Ok(Pause::Errand(errand)),
                    Effect::Again => return Ok(Pause::Parts(Parting::Again)),
                    Effect::Back => return Ok(Pause::Parts(Parting::Done)),
                    Effect::Quit => return Err(Quit.into()),
                }
            }
        }
    }
}

fn is_anothers_move(news: &News, me: u32) -> bool {
    let News::Feed(FeedEvent::Message(pb::WatchResponse {
        event: Some(Event::Delta(delta)),
    })) = news
    else {
        return false;
    };
    !delta.cells.is_empty()
        && delta
            .cells
            .iter()
            .all(|run| run.player_id != me && run.player_id != 0)
}
