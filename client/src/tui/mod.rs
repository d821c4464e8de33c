//! The screen. Input becomes actions, actions change state, and widgets draw that state. Only
//! `terminal` and the loops that use it touch a real terminal.

mod draw;
mod game;
mod keys;
mod menus;
mod playback;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep_until};

pub use keys::Keymap;
pub use menus::{ask_for_solo, offer_to_resume, start_screen};
pub use playback::watch_replay;
pub use terminal::{Quit, Ui};
pub use theme::{Theme, ThemeName};

use crate::session::Session;
use crate::table::Table;
use crate::words;
use game::{Effect, Game};

/// A busy room is drawn at most this often.
const FRAME: Duration = Duration::from_millis(12);

/// How the player likes the screen to look and behave.
#[derive(Clone, Default)]
pub struct Look {
    pub theme: Theme,
    pub keys: Keymap,
    pub bell: bool,
    pub drag: bool,
}

/// Plays or watches until the player leaves.
pub async fn play(ui: &mut Ui, table: Table) -> Result<()> {
    let is_local = table.invitation.lines.is_empty();
    let mut session = Session::open(&table.client, table.old_bots().await, !is_local);
    let mut game = Game::new(ui.look.clone(), table.invitation.clone());
    game.can_sit = table.client.token().is_some();
    game.introduction = table.introduction;
    table.bots.iter().for_each(|&level| session.add_bot(level));
    game.name.clone_from(&table.name);
    table.notice.iter().for_each(|notice| game.notify(notice.clone()));
    let result = run(ui, &mut game, &mut session).await;
    session.close().await;
    result
}

async fn run(ui: &mut Ui, game: &mut Game, session: &mut Session) -> Result<()> {
    let began = Instant::now();
    let (mut next_frame, mut drawn) = (Some(began), began);
    loop {
        let now = || began.elapsed().as_millis() as u64;
        tokio::select! {
            biased;
            () = sleep_until(next_frame.unwrap_or(began)), if next_frame.is_some() => {
                game.now = now();
                ui.draw(|frame, _| draw::game(frame, game))?;
                drawn = Instant::now();
                next_frame = game.next_change().map(|wait| drawn + Duration::from_millis(wait));
                continue;
            }
            input = ui.next() => {
                game.now = now();
                game.input(input?);
            }
            news = session.next() => {
                game.now = now();
                game.news(news.map_err(|status| anyhow::anyhow!(words::error(&status.into())))?)?;
            }
        }
        next_frame = Some(drawn + FRAME);
        for effect in std::mem::take(&mut game.effects) {
            match effect {
                Effect::Send(request) => {
                    if !session.send(request.clone()) {
                        game.could_not_send(&request);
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
