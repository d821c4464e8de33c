//! What the games need of whatever shows them.

use anyhow::Result;
use sweepers_api::View;
use sweepers_game::{Options, Pattern};

use crate::coach::{GameReview, Statistics};
use crate::daily::Daily;
use crate::person::Person;
use crate::replay::Replay;
use crate::search::Search;
use crate::sitting::Sitting;
use crate::skill::Skill;
use crate::trip::Trip;

/// The screen, or line mode.
pub trait Frontend: Send {
    /// Asks whether to go on with a solo game. `None` means neither that nor a new one.
    fn offer_to_resume(&mut self, game: &View)
    -> impl Future<Output = Result<Option<bool>>> + Send;

    /// The rules for a new solo game. `None` means no game after all.
    fn ask_for_solo(
        &mut self,
        person: &Person,
    ) -> impl Future<Output = Result<Option<Options>>> + Send;

    /// Asks whether to watch a room that has no seat, for this reason.
    fn offer_to_watch(&mut self, why: &str) -> impl Future<Output = Result<bool>> + Send;

    /// Shows a search until it is over, or the player has had enough. `bot` is the one to offer.
    fn wait_for_opponent(
        &mut self,
        search: &mut Search,
        bot: Skill,
    ) -> impl Future<Output = Result<Waited>> + Send;

    /// Shows how the day stands, and returns whether to play its board now.
    fn offer_daily(
        &mut self,
        daily: &Daily,
        person: &Person,
    ) -> impl Future<Output = Result<bool>> + Send;

    /// Plays or watches until the player leaves, or is called away.
    fn attend(&mut self, sitting: Sitting) -> impl Future<Output = Result<Parting>> + Send;

    /// The same, where nothing follows.
    fn play(&mut self, sitting: Sitting) -> impl Future<Output = Result<()>> + Send {
        async { self.attend(sitting).await.map(drop) }
    }

    /// Digs in the world until the player leaves.
    fn explore(&mut self, trip: &Trip, person: &Person) -> impl Future<Output = Result<()>> + Send;

    fn show_replay(
        &mut self,
        replay: Replay,
        person: &Person,
    ) -> impl Future<Output = Result<()>> + Send;

    fn show_review(
        &mut self,
        game: &GameReview,
        person: &Person,
    ) -> impl Future<Output = Result<()>> + Send;

    fn show_statistics(
        &mut self,
        statistics: &Statistics,
        person: &Person,
    ) -> impl Future<Output = Result<()>> + Send;

    /// Asks drills, of `only` one pattern or of all, until the player has had enough.
    fn drill(
        &mut self,
        person: &Person,
        only: Option<Pattern>,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// How a player has left a room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parting {
    Done,
    /// They want another game of a kind that the room cannot give them.
    Again,
}

/// How the wait for an opponent has ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Waited {
    /// The search has an outcome.
    ToTheEnd,
    /// They race the bot meanwhile.
    Practises,
    GaveUp,
}
