//! How versus is presented. Players are ranked by points, which a match banks after each stage.

use sweepers_api::{View, pb};

use super::{CellOwnership, FormDefaults, Presentation};
use crate::text::words::{count, duration, seconds};

pub(super) struct Versus;

impl Presentation for Versus {
    fn tagline(&self) -> &'static str {
        "everyone on one board"
    }

    fn form(&self) -> FormDefaults {
        FormDefaults {
            has_presets: true,
            offers_no_guess: true,
        }
    }

    fn explain(&self, settings: &pb::Settings) -> Vec<String> {
        let scoring = match settings.scoring() {
            pb::Scoring::Even => "Each cell that you open scores 1, and its flood nothing.",
            pb::Scoring::Rising | pb::Scoring::Unspecified => {
                "Classic scoring: late cells are worth most."
            }
        };
        let mine = match (settings.freeze_ms, settings.stages) {
            (0, 0) => "A mine puts you out, to start again from 0.".to_owned(),
            (0, _) => "A mine puts you out for that stage, without its points.".to_owned(),
            (ms, _) => format!(
                "A mine costs the stage's points, and freezes you for {}.",
                duration(ms)
            ),
        };
        let mut sentences = vec![scoring.to_owned(), mine];
        if settings.stages > 0 {
            let stages = count(settings.stages, "stage");
            sentences.push(format!("Most points after {stages} wins."));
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
        Some(["cells", if is_match { "banked" } else { "score" }])
    }

    fn results(&self, _: &View, result: &pb::PlayerResult) -> [String; 2] {
        [result.opened.to_string(), result.score.to_string()]
    }
}
