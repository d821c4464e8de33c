//! What the games need of whatever shows them.

use anyhow::Result;
use sweepers_api::View;
use sweepers_game::{Options, Pattern};

use crate::bots::skill::Skill;
use crate::coach::{GameReview, Statistics};
use crate::context::ClientContext;
use crate::games::daily::Daily;
use crate::games::search::Search;
use crate::replay::Replay;
use crate::room::entry::RoomEntry;
use crate::world::entry::WorldEntry;

/// The screen, or line mode.
pub trait Frontend: Send {
    /// Asks whether to go on with a solo game. `None` means neither that nor a new one.
    fn offer_to_resume(&mut self, game: &View)
    -> impl Future<Output = Result<Option<bool>>> + Send;

    /// The rules for a new solo game. `None` means no game after all.
    fn ask_for_solo(
        &mut self,
        context: &ClientContext,
    ) -> impl Future<Output = Result<Option<Options>>> + Send;

    /// Asks whether to watch a room that has no seat, for this reason.
    fn offer_to_watch(&mut self, why: &str) -> impl Future<Output = Result<bool>> + Send;

    /// Shows a search until it is over, or the player has had enough. `bot` is the one to offer.
    fn wait_for_opponent(
        &mut self,
        search: &mut Search,
        bot: Skill,
    ) -> impl Future<Output = Result<SearchWait>> + Send;

    /// Shows how the day stands, and returns whether to play its board now.
    fn offer_daily(
        &mut self,
        daily: &Daily,
        context: &ClientContext,
    ) -> impl Future<Output = Result<bool>> + Send;

    /// Plays or watches until the player leaves, or is called away.
    fn attend(&mut self, entry: RoomEntry) -> impl Future<Output = Result<RoomExit>> + Send;

    /// The same, where nothing follows.
    fn play(&mut self, entry: RoomEntry) -> impl Future<Output = Result<()>> + Send {
        async { self.attend(entry).await.map(drop) }
    }

    /// Digs in the world until the player leaves.
    fn explore(
        &mut self,
        entry: &WorldEntry,
        context: &ClientContext,
    ) -> impl Future<Output = Result<()>> + Send;

    fn show_replay(
        &mut self,
        replay: Replay,
        context: &ClientContext,
    ) -> impl Future<Output = Result<()>> + Send;

    fn show_review(
        &mut self,
        game: &GameReview,
        context: &ClientContext,
    ) -> impl Future<Output = Result<()>> + Send;

    fn show_statistics(
        &mut self,
        statistics: &Statistics,
        context: &ClientContext,
    ) -> impl Future<Output = Result<()>> + Send;

    /// Asks drills, of `only` one pattern or of all, until the player has had enough.
    fn drill(
        &mut self,
        context: &ClientContext,
        only: Option<Pattern>,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// How a player has left a room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoomExit {
    Done,
    /// They want another game of a kind that the room cannot give them.
    Again,
}

/// How the wait for an opponent has ended.
#[derive(Clone, Copy, PartialEq)]
pub enum SearchWait {
    /// The search has an outcome.
    ToTheEnd,
    /// They race the bot meanwhile.
    Practises,
    GaveUp,
}
