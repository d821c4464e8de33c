//! `sweepers stats`, `review` and `drill`.

use anyhow::{Context, Result};
use sweepers_api::Client;
use sweepers_game::Pattern;

use super::App;
use super::arguments::{PlaceOrLocal, ReviewArgs};
use crate::coach::{GameReview, Practice, Statistics, Trainer};
use crate::frontend::Frontend;
use crate::records::archive::Archive;
use crate::records::lists;
use crate::replay::Replay;
use crate::text::error_text;

impl App {
    pub(super) async fn statistics(
        &mut self,
        front: &mut impl Frontend,
        place: &PlaceOrLocal,
        csv: bool,
    ) -> Result<()> {
        self.point_to_local_games(place).await?;
        let statistics = Statistics::open(&self.context, self.archive(place)).await?;
        let shown = match csv {
            true => self.console.export_games(&statistics).await,
            false => front.show_statistics(&statistics, &self.context).await,
        };
        statistics.close().await;
        shown
    }

    pub(super) async fn review(
        &mut self,
        front: &mut impl Frontend,
        wish: ReviewArgs,
    ) -> Result<()> {
        let replay = match &wish.source {
            Some(source) => self.find_replay(source, wish.player).await?,
            None => self.last_replay(wish.player).await?,
        };
        let game = GameReview::make(&*self.context.platform, replay).await?;
        if wish.player.is_none() && !self.console.wants_json() {
            Trainer::learn_from(&self.context, &game);
        }
        let place = match (wish.again, wish.before_mine) {
            (true, _) => Practice::start_of(&game),
            (_, true) => game
                .last_mine()
                .context("no mine was hit in that game; --again plays its board")?,
            _ => return front.show_review(&game, &self.context).await,
        };
        let (practice, entry) = Practice::open(&self.context, &game, place).await?;
        let played = front.play(entry).await;
        practice.close().await;
        played
    }

    async fn last_replay(&mut self, player: Option<u32>) -> Result<Replay> {
        let context = &self.context;
        let mut lasts = Vec::new();
        let mut failure = None;
        for archive in Archive::all_of(context) {
            let list = async |client: &Client| {
                Ok(lists::replays(client, "", String::new()).await?.replays)
            };
            match archive.clone().read(context, list).await {
                Ok(replays) => lasts.extend(replays.into_iter().next().map(|last| (last, archive))),
                Err(error) => failure = Some(error),
            }
        }
        let latest = lasts
            .into_iter()
            .max_by_key(|(last, _)| last.finished_at_ms);
        match failure {
            Some(error) if latest.is_none() => return Err(error),
            Some(error) => {
                self.console
                    .remark(&format!(
                        "You may have a later game: {}.",
                        error_text::error(&error)
                    ))
                    .await?
            }
            None => {}
        }
        let (last, archive) = latest.context("you have no game to review yet")?;
        archive
            .read(context, async |client| {
                Replay::fetch(&*context.platform, client, &last.id, player).await
            })
            .await
    }

    pub(super) async fn drill(
        &mut self,
        front: &mut impl Frontend,
        only: Option<Pattern>,
    ) -> Result<()> {
        for archive in Archive::all_of(&self.context) {
            Trainer::catch_up(&self.context, archive).await?;
        }
        front.drill(&self.context, only).await
    }
}
