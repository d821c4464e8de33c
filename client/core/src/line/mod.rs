//! Line mode, for scripts and screen readers: commands in, text or JSON out.
//!
//! A [`Console`] holds the streams, and this file makes it a [`Frontend`]. `input_loop` runs a
//! game, which is `room` or `world`. `listing`, `players` and `coach` print everything else.

mod coach;
mod console;
mod explain;
mod grid;
mod input_loop;
mod listing;
mod parse;
mod players;
mod room;
mod transcript;
mod world;

use anyhow::Result;
use sweepers_api::View;
use sweepers_game::{Options, Pattern};

pub use console::{Console, Interruption, Streams};

use crate::coach::{GameReview, Statistics};
use crate::context::ClientContext;
use crate::frontend::{Frontend, RoomExit, SearchWait};
use crate::games::daily::Daily;
use crate::games::search::Search;
use crate::replay::Replay;
use crate::room::entry::RoomEntry;
use crate::text::words;
use crate::world::entry::WorldEntry;
use room::Narrator;
use sweepers_game::Skill;

/// How much of a replay's text is gathered before it is written.
const REPLAY_BUFFER_BYTES: usize = 16 * 1_024;

impl Frontend for Console {
    /// Asks a person. A script's input is its moves, so a script is not asked: it is told that the
    /// old game is given up.
    async fn offer_to_resume(&mut self, game: &View) -> Result<Option<bool>> {
        if !self.is_typed() {
            self.remark(
                "Your unfinished game was given up for a new one. Next time, --resume continues it.",
            )
            .await?;
            return Ok(Some(false));
        }
        let question = format!(
            "Continue your unfinished game ({})?",
            words::rules(&game.settings())
        );
        self.confirm(&question).await.map(Some)
    }

    async fn offer_to_watch(&mut self, why: &str) -> Result<bool> {
        if !self.is_typed() {
            return Ok(false);
        }
        self.confirm(&format!("{} Watch it?", words::sentence(why)))
            .await
    }

    async fn ask_for_solo(&mut self, _: &ClientContext) -> Result<Option<Options>> {
        Ok(Some(Options::solo()))
    }

    async fn wait_for_opponent(&mut self, search: &mut Search, bot: Skill) -> Result<SearchWait> {
        self.show_search(search, bot).await
    }

    async fn offer_daily(&mut self, daily: &Daily, _: &ClientContext) -> Result<bool> {
        self.show_daily(daily).await?;
        if daily.today.result.is_some() || daily.has_played {
            Ok(false)
        } else if self.is_typed() {
            self.confirm("Play it now?").await
        } else if daily.today.started {
            Ok(true)
        } else {
            self.wait_for_first_line().await
        }
    }

    async fn show_room(&mut self, entry: RoomEntry) -> Result<RoomExit> {
        room::play(self, entry).await?;
        Ok(RoomExit::Done)
    }

    async fn show_projector(&mut self, entry: RoomEntry) -> Result<()> {
        room::play(self, entry).await
    }

    async fn show_world(&mut self, entry: &WorldEntry, context: &ClientContext) -> Result<()> {
        world::play(self, entry, context).await
    }

    async fn show_review(&mut self, game: &GameReview, _: &ClientContext) -> Result<()> {
        self.say(&coach::review(game), || game.json()).await
    }

    async fn show_statistics(&mut self, statistics: &Statistics, _: &ClientContext) -> Result<()> {
        self.list_statistics(statistics).await
    }

    async fn drill(&mut self, context: &ClientContext, only: Option<Pattern>) -> Result<()> {
        self.ask_drills(context, only).await
    }

    async fn show_replay(&mut self, replay: Replay, _: &ClientContext) -> Result<()> {
        let mut narrator = Narrator::of_replay(self.wants_json());
        for frame in replay.frames(0..replay.frame_count()) {
            narrator.narrate_frame(frame)?;
            if narrator.transcript.len() >= REPLAY_BUFFER_BYTES {
                self.write(&narrator.transcript.take()).await?;
            }
        }
        self.write(&narrator.transcript.take()).await
    }
}
