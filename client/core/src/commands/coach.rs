//! The commands `stats`, `review` and `drill`.

use anyhow::{Context, Result};
use sweepers_game::Pattern;

use super::App;
use super::arguments::{ArchiveArgs, ReviewArgs};
use crate::coach::{GameReview, Practice, Statistics, Trainer};
use crate::frontend::Frontend;
use crate::records::archive::Archive;

impl App {
    pub(super) async fn statistics(
        &mut self,
        frontend: &mut impl Frontend,
        args: &ArchiveArgs,
        csv: bool,
    ) -> Result<()> {
        self.mention_local_games(args).await?;
        let statistics = Statistics::open(&self.context, self.archive(args)).await?;
        let shown = if csv {
            self.console.export_games(&statistics).await
        } else {
            frontend.show_statistics(&statistics, &self.context).await
        };
        statistics.close().await;
        shown
    }

    /// Reviews a game. It shows the review, or starts a practice game on its board if `args` ask
    /// for one.
    pub(super) async fn review(
        &mut self,
        frontend: &mut impl Frontend,
        args: ReviewArgs,
    ) -> Result<()> {
        let game: GameReview = match &args.source {
            Some(source) => self.find_game(source, args.player).await?,
            None => self.last_game(args.player).await?,
        };
        // Only the player's own mistakes become drills, and not when a script asks for JSON.
        if args.player.is_none() && !self.console.wants_json() {
            Trainer::learn_from(&self.context, &game);
        }
        let start = match (args.again, args.before_mine) {
            (true, _) => Practice::start_of(&game),
            (_, true) => game
                .last_mine()
                .context("no mine was hit in that game; --again plays its board")?,
            _ => return frontend.show_review(&game, &self.context).await,
        };
        let (practice, entry) = Practice::open(&self.context, &game, start).await?;
        let played = frontend.play(entry).await;
        practice.close().await;
        played
    }

    /// Collects the positions that the player missed in their recent games, and then asks drills.
    pub(super) async fn drill(
        &mut self,
        frontend: &mut impl Frontend,
        only: Option<Pattern>,
    ) -> Result<()> {
        for archive in Archive::all_of(&self.context) {
            Trainer::catch_up(&self.context, archive).await?;
        }
        frontend.drill(&self.context, only).await
    }
}
