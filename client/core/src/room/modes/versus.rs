//! Versus: points decide, and in a match those that were banked.

use sweepers_api::{View, pb};

use super::{Authorship, Form, Presentation};
use crate::text::words::{count, duration, seconds};

pub(super) struct Versus;

impl Presentation for Versus {
    fn tagline(&self) -> &'static str {
        "everyone on one board"
    }

    fn form(&self) -> Form {
        Form {
            has_presets: true,
            no_guess: Some(true),
            stages: 3,
        }
    }

    fn explain(&self, settings: &pb::Settings) -> Vec<String> {
        let scoring = match settings.scoring() {
            pb::Scoring::Even => "Each cell that you open scores 1, and its flood nothing.",
            _ => "Classic scoring: late cells are worth most.",
        };
        let mine = match (settings.freeze_ms, settings.stages) {
            (0, 0) => "A mine puts you out, to start again from 0.".to_owned(),
            (0, _) => "A mine puts you out for that stage, without its points.".to_owned(),
            (ms, _) => format!(
                "A mine costs the stage's points, and freezes you for {}.",
                duration(ms)
            ),
        };
        let goal = format!(
            "Most points after {} wins.",
            count(settings.stages, "stage")
        );
        [scoring.to_owned(), mine]
            .into_iter()
            .chain((settings.stages > 0).then_some(goal))
            .collect()
    }

    fn status(&self, view: &View, now: u64) -> Option<String> {
        let me = view.me().filter(|me| !me.out)?;
        let frozen = Some(seconds(view.wait_ms(me.id, now))).filter(|&left| left > 0)?;
        Some(format!(
            "A mine! This stage's points are gone, and you are frozen for {frozen} s."
        ))
    }

    fn authorship(&self, _: &View) -> Authorship {
        Authorship::Openers
    }

    fn result_headings(&self, view: &View) -> Option<[&'static str; 2]> {
        Some([
            "cells",
            if view.settings().stages > 0 {
                "banked"
            } else {
                "score"
            },
        ])
    }

    fn results(&self, view: &View, player: &pb::Player) -> [String; 2] {
        [
            player
                .opened
                .saturating_add(player.opened_earlier)
                .to_string(),
            self.points(view, player).to_string(),
        ]
    }

    /// In a match, that includes the points which its end would bank.
    fn points(&self, view: &View, player: &pb::Player) -> u64 {
        if view.settings().stages == 0 {
            return player.score;
        }
        player
            .banked
            .saturating_add(if player.out || view.phase().is_over() {
                0
            } else {
                player.score
            })
    }
}
