//! The interface between the games and commands, which decide what happens next, and the user
//! interface that shows it.

use anyhow::Result;
use sweepers_api::View;
use sweepers_game::{Options, Pattern};

use crate::coach::{GameReview, Statistics};
use crate::context::ClientContext;
use crate::games::daily::Daily;
use crate::games::search::Search;
use crate::replay::Replay;
use crate::room::entry::RoomEntry;
use crate::world::entry::WorldEntry;
use sweepers_game::Skill;

/// A user interface. The full-screen interface and line mode both implement it.
pub trait Frontend: Send {
    /// Asks whether to resume an unfinished solo game (`true`) or start a new one (`false`).
    /// Returns `None` if the player cancels.
    fn offer_to_resume(&mut self, game: &View)
    -> impl Future<Output = Result<Option<bool>>> + Send;

    /// Asks for the rules of a new solo game. Returns `None` if the player cancels.
    fn ask_for_solo(
        &mut self,
        context: &ClientContext,
    ) -> impl Future<Output = Result<Option<Options>>> + Send;

    /// Says `why` there is no seat in a room, and asks whether to watch it instead.
    fn offer_to_watch(&mut self, why: &str) -> impl Future<Output = Result<bool>> + Send;

    /// Shows a search until it ends or the player stops waiting. `bot` is the opponent to offer for
    /// a practice race in the meantime.
    fn wait_for_opponent(
        &mut self,
        search: &mut Search,
        bot: Skill,
    ) -> impl Future<Output = Result<SearchWait>> + Send;

    /// Shows the daily board's standings, and returns whether the player wants to play it now.
    fn offer_daily(
        &mut self,
        daily: &Daily,
        context: &ClientContext,
    ) -> impl Future<Output = Result<bool>> + Send;

    /// Plays or watches a room until the player leaves, or the entry's `match_found` fires.
    fn show_room(&mut self, entry: RoomEntry) -> impl Future<Output = Result<RoomExit>> + Send;

    /// Like [`Frontend::show_room`], for callers that do not care how the player left.
    fn play(&mut self, entry: RoomEntry) -> impl Future<Output = Result<()>> + Send {
        async {
            let has_no_seat = !entry.role.plays() || entry.full.is_some();
            let _watching = has_no_seat.then(|| entry.platform.environment().watching.begin());
            self.show_room(entry).await.map(drop)
        }
    }

    /// Shows a room to an audience, until the viewer leaves.
    fn show_projector(&mut self, entry: RoomEntry) -> impl Future<Output = Result<()>> + Send;

    /// Plays in the world until the player leaves.
    fn show_world(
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

    /// Asks drills until the player leaves. If `only` is given, they are all of that pattern.
    fn drill(
        &mut self,
        context: &ClientContext,
        only: Option<Pattern>,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// How a player has left a room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoomExit {
    /// They have finished playing.
    Done,
    /// They want another game that this room cannot provide, such as a new quick match.
    Again,
}

/// How the wait for an opponent has ended.
#[derive(Clone, Copy, PartialEq)]
pub enum SearchWait {
    /// The player waited until the search had an outcome.
    ToTheEnd,
    /// The player wants to race the bot while the search goes on.
    Practises,
    /// The player cancelled the search.
    GaveUp,
}
