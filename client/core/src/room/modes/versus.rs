//! How versus is presented. Players are ranked by points, which a match banks after each stage.

use sweepers_api::{View, pb};

use super::{CellOwnership, FormDefaults, Presentation};
use crate::text::words::{count, duration, seconds};

pub(super) struct Versus;

impl Presentation for Versus {
    fn tagline(&self) -> &'static str {
        "compete for points on one board"
    }

    fn form(&self) -> FormDefaults {
        FormDefaults {
            has_presets: true,
            offers_no_guess: true,
        }
    }

    fn rules(&self, settings: &pb::Settings) -> Vec<String> {
        let aim = "Everybody opens cells on the same board. Only you see your flags.";
        [vec![aim.to_owned()], self.explain(settings)].concat()
    }

    fn explain(&self, settings: &pb::Settings) -> Vec<String> {
        let scoring = match settings.scoring() {
            pb::Scoring::Even => {
                "You get 1 point for each cell that you open. Cells that open by themselves give none."
            }
            pb::Scoring::Rising | pb::Scoring::Unspecified => {
                "Each cell that you open gives points, and late cells give the most."
            }
        };
        let mine = match (settings.freeze_ms, settings.stages) {
            (0, 0) => "If you open a mine you are out, and can start again with 0 points.".to_owned(),
            (0, _) => "If you open a mine you are out until the next stage, and lose the points of this one.".to_owned(),
            (ms, _) => format!(
                "If you open a mine you lose that stage's points, and are frozen for {}.",
                duration(ms)
            ),
        };
        let mut sentences = vec![scoring.to_owned(), mine];
        if settings.stages > 0 {
            let stages = count(settings.stages, "stage");
            sentences.push(format!("Whoever has the most points after {stages} wins."));
        }
        sentences
    }

    fn status(&self, view: &View, now: u64) -> Option<String> {
        let me = view.me().filter(|me| !me.out)?;
        let frozen = seconds(view.wait_ms(me.id, now));
        if frozen == 0 {
            return None;
        }
        Some(format!(
            "A mine! This stage's points are gone, and you are frozen for {frozen} s."
        ))
    }

    fn cell_ownership(&self, _: &View) -> CellOwnership {
        CellOwnership::Openers
    }

    fn result_headings(&self, view: &View) -> Option<[&'static str; 2]> {
        let is_match = view.settings().stages > 0;
        Some([if is_match { "total" } else { "points" }, "cells"])
    }

    fn results(&self, _: &View, result: &pb::PlayerResult) -> [String; 2] {
        [result.score.to_string(), result.opened.to_string()]
    }
}
