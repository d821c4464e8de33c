//! Implements [`Frontend`] for the full-screen interface. The client's core decides what happens
//! next, and calls these methods to show it or to ask the player.

use anyhow::Result;
use sweepers_api::{Client, View};
use sweepers_core::coach::{GameReview, Statistics, Trainer};
use sweepers_core::context::ClientContext;
use sweepers_core::frontend::{Frontend, RoomExit, SearchWait};
use sweepers_core::games::challenge;
use sweepers_core::games::daily::Daily;
use sweepers_core::games::search::{MatchFound, Search};
use sweepers_core::replay::Replay;
use sweepers_core::room::entry::RoomEntry;
use sweepers_core::room::plan;
use sweepers_core::text::words;
use sweepers_core::world::entry::WorldEntry;
use sweepers_game::Skill;
use sweepers_game::{Options, Pattern};

use crate::dialog::error_as_message;
use crate::form::{FormPurpose, RulesForm};
use crate::game::{GameExit, GameScreen, LiveGame, SubScreen};
use crate::players::{self, ArchiveBrowser};
use crate::ui::Ui;
use crate::widgets::{Menu, TableScreen};
use crate::{coach, playback, projector, world};

impl Frontend for Ui {
    async fn offer_to_resume(&mut self, game: &View) -> Result<Option<bool>> {
        let board = words::board(&game.settings());
        let left = words::count(game.progress().safe_left, "safe cell");
        let clock = words::clock(game.elapsed_ms(0));
        let mut menu = Menu::new("You have an unfinished game");
        menu.add(
            "Continue it",
            format!("{board}, {left} left, at {clock}"),
            true,
        );
        menu.add("Start a new one", "this one counts as given up", false);
        self.ask(&mut menu).await
    }

    async fn offer_to_watch(&mut self, why: &str) -> Result<bool> {
        let mut menu = Menu::new("The room is full");
        menu.heading.push(words::sentence(why).into());
        menu.add("Watch", "you can join when somebody leaves", true);
        menu.add("Go back", "", false);
        Ok(self.ask(&mut menu).await? == Some(true))
    }

    async fn ask_for_solo(&mut self, context: &ClientContext) -> Result<Option<Options>> {
        let options = plan::solo_defaults();
        let mut form = RulesForm::load_saved(FormPurpose::Solo, options, context);
        let filled = self.fill_in(&mut form, context).await?;
        Ok(filled.map(|filled| filled.options))
    }

    async fn wait_for_opponent(&mut self, search: &mut Search, bot: Skill) -> Result<SearchWait> {
        players::wait_for_opponent(self, search, bot).await
    }

    async fn offer_daily(&mut self, daily: &Daily, context: &ClientContext) -> Result<bool> {
        players::offer_daily(self, daily, context).await
    }

    async fn show_room(&mut self, entry: RoomEntry) -> Result<RoomExit> {
        let mut live = LiveGame::open(&entry, &self.look);
        let exit = self.run_game(&mut live, &entry).await;
        live.close().await;
        exit
    }

    async fn show_projector(&mut self, entry: RoomEntry) -> Result<()> {
        projector::show(self, entry).await
    }

    async fn show_world(&mut self, entry: &WorldEntry, context: &ClientContext) -> Result<()> {
        world::show_world(self, entry, context).await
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
    /// Runs the game screen, and the screens that are opened from it, until the player leaves.
    async fn run_game(&mut self, live: &mut LiveGame, entry: &RoomEntry) -> Result<RoomExit> {
        let context = ClientContext::on(entry.platform.clone());
        let mut match_found = entry.match_found.clone();
        loop {
            let subscreen = match live.run(self).await? {
                GameExit::Left(exit) => return Ok(exit),
                GameExit::Suspended(subscreen) => subscreen,
            };
            let result = tokio::select! {
                result = self.show_subscreen(subscreen, &entry.client, &mut live.screen, &context) => result,
                () = MatchFound::wait_if_searching(&mut match_found) => return Ok(RoomExit::Done),
            };
            if let Err(message) = error_as_message(result)? {
                live.screen.notify(message);
            }
        }
    }

    async fn show_subscreen(
        &mut self,
        subscreen: SubScreen,
        room: &Client,
        screen: &mut GameScreen,
        context: &ClientContext,
    ) -> Result<()> {
        let view = &screen.state.view;
        match subscreen {
            SubScreen::Table => self.ask(&mut room_table(view)).await.map(drop),
            SubScreen::Challenge => {
                let loading = challenge::invitation_to_last_game(context, room);
                screen.show_challenge(self.wait_for(room.address(), loading).await?);
                Ok(())
            }
            SubScreen::Profiles => {
                ArchiveBrowser::new(room, context)
                    .show_players(self, view)
                    .await
            }
            SubScreen::Review => {
                let me = view.me().map_or(0, |me| me.id);
                let loading = GameReview::of_last_stage(room, me);
                let game = self.wait_for(room.address(), loading).await?;
                Trainer::learn_from(context, &game);
                coach::review(self, &game, context).await
            }
        }
    }
}

/// The room's table across its games.
fn room_table(view: &View) -> TableScreen<()> {
    let table = view.table().cloned().unwrap_or_default();
    let title = format!("The table, after {}", words::count(table.games, "game"));
    let mut screen = TableScreen::of(title, &table.rows, |_| ());
    screen.notes = vec!["A game gives you 1 point, and 1 more for each player who is placed below you. Co-op gives everybody 1, and 1 more for a clear.".to_owned()];
    screen.empty_text =
        "It counts each game of two or more players, in a room that a player has made.";
    screen.enter_label = "back";
    screen
}
