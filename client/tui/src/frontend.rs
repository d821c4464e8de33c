//! The screen, as what a game is played through.

use anyhow::Result;
use sweepers_api::{Client, View};
use sweepers_core::bots::skill::Skill;
use sweepers_core::coach::{GameReview, Statistics, Trainer};
use sweepers_core::context::ClientContext;
use sweepers_core::frontend::{Frontend, RoomExit, SearchWait};
use sweepers_core::games::daily::Daily;
use sweepers_core::games::search::{MatchFound, Search};
use sweepers_core::replay::Replay;
use sweepers_core::room::entry::RoomEntry;
use sweepers_core::room::modes;
use sweepers_core::text::words;
use sweepers_core::world::entry::WorldEntry;
use sweepers_game::{Options, Pattern, Preset};

use crate::dialog::shown_in_place;
use crate::form::{Purpose, RulesForm};
use crate::game::{Errand, LiveGame, Pause};
use crate::players::{self, Browser};
use crate::ui::Ui;
use crate::widgets::Menu;
use crate::{coach, playback, world};

impl Frontend for Ui {
    async fn offer_to_resume(&mut self, game: &View) -> Result<Option<bool>> {
        let (board, left) = (
            words::board(&game.settings()),
            words::count(game.progress().safe_left, "safe cell"),
        );
        let mut menu = Menu::new("You have an unfinished game");
        menu.add(
            "Go on",
            format!(
                "{board}, {left} left, at {}",
                words::clock(game.elapsed_ms(0))
            ),
            true,
        );
        menu.add("Start a new one", "", false);
        self.ask(&mut menu).await
    }

    async fn offer_to_watch(&mut self, why: &str) -> Result<bool> {
        let mut menu = Menu::new("No seat is free");
        menu.heading.push(words::sentence(why).into());
        menu.add("Watch", "and take a seat when one is", true);
        menu.add("Go back", "", false);
        Ok(self.ask(&mut menu).await? == Some(true))
    }

    async fn ask_for_solo(&mut self, context: &ClientContext) -> Result<Option<Options>> {
        let options = Options {
            lives: 1,
            ..modes::solo()
        }
        .on(Preset::BEGINNER);
        Ok(self
            .fill_in(
                &mut RulesForm::recalled(Purpose::Solo, options, context),
                context,
            )
            .await?
            .map(|filled| filled.options))
    }

    async fn wait_for_opponent(&mut self, search: &mut Search, bot: Skill) -> Result<SearchWait> {
        players::wait_for_opponent(self, search, bot).await
    }

    async fn offer_daily(&mut self, daily: &Daily, context: &ClientContext) -> Result<bool> {
        players::offer_daily(self, daily, context).await
    }

    async fn attend(&mut self, entry: RoomEntry) -> Result<RoomExit> {
        let (mut live, context) = (
            LiveGame::open(&entry, &self.look).await,
            ClientContext::on(entry.platform.clone()),
        );
        let (room, mut match_found) = (&entry.client, entry.match_found.clone());
        let attending = async {
            loop {
                let errand = match live.run(self).await? {
                    Pause::Parts(parting) => return Ok(parting),
                    Pause::Errand(errand) => errand,
                };
                let done = tokio::select! {
                    done = self.run_errand(errand, room, &live.screen.scene.view, &context) => done,
                    () = MatchFound::comes(&mut match_found) => return Ok(RoomExit::Done),
                };
                shown_in_place(done)?
                    .err()
                    .into_iter()
                    .for_each(|why| live.screen.notify(why));
            }
        };
        let parting = attending.await;
        live.close().await;
        parting
    }

    async fn explore(&mut self, entry: &WorldEntry, context: &ClientContext) -> Result<()> {
        world::explore(self, entry, context).await
    }

    async fn show_replay(&mut self, replay: Replay, context: &ClientContext) -> Result<()> {
        playback::watch(self, replay, context).await
    }

    async fn show_review(&mut self, game: &GameReview, context: &ClientContext) -> Result<()> {
        coach::review(self, game, context).await
    }

    async fn show_statistics(
        &mut self,
        statistics: &Statistics,
        context: &ClientContext,
    ) -> Result<()> {
        coach::statistics(self, statistics, context).await
    }

    async fn drill(&mut self, context: &ClientContext, only: Option<Pattern>) -> Result<()> {
        coach::drill(self, context, only).await
    }
}

impl Ui {
    async fn run_errand(
        &mut self,
        errand: Errand,
        room: &Client,
        view: &View,
        context: &ClientContext,
    ) -> Result<()> {
        match errand {
            Errand::Profiles => Browser::new(room, context).show_players(self, view).await,
            Errand::Review => {
                let last = GameReview::of_last_stage(
                    &*context.platform,
                    room,
                    view.me().map_or(0, |me| me.id),
                );
                let game = self.wait_for(room.address(), last).await?;
                Trainer::learn_from(context, &game);
                coach::review(self, &game, context).await
            }
        }
    }
}
