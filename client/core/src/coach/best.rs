//! The time to beat in a solo game, and how the game at hand compares with it.

use sweepers_api::{Client, View, pb};
use sweepers_game::Phase;

use super::statistics::counted;
use crate::text::words;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Best {
    rules: pb::Settings,
    /// `None` until there is a win.
    elapsed_ms: Option<u64>,
    /// A faster win, which is the one to beat from the next stage on.
    bettered_ms: Option<u64>,
}

impl Best {
    /// `None` unless `room` is a solo game on random boards, on a server that keeps statistics.
    pub async fn fetch(room: &Client) -> Option<Self> {
        let rules = room
            .look()
            .await
            .ok()?
            .settings
            .filter(|it| words::is_solo(it) && !it.prepared)?;
        let best = counted(room, Some(rules)).await.ok()?.best;
        Some(Self {
            rules,
            elapsed_ms: best.first().map(|game| game.elapsed_ms),
            bettered_ms: None,
        })
    }

    /// Keeps up with the room's wins.
    pub fn follow(&mut self, view: &View) {
        let pb::Progress {
            elapsed_ms,
            unranked,
            ..
        } = *view.progress();
        let counts = unranked == 0 || unranked == i32::from(pb::Unranked::CustomBoard);
        if view.phase() != Phase::Cleared {
            self.elapsed_ms = self.bettered_ms.take().or(self.elapsed_ms);
        } else if counts
            && view.settings() == self.rules
            && self.elapsed_ms.is_none_or(|best| elapsed_ms < best)
        {
            self.bettered_ms = Some(elapsed_ms);
        }
    }

    /// While the game runs, the pace is by the share of its safe cells that are open.
    pub fn compare(&self, view: &View, elapsed_ms: u64) -> Option<String> {
        let best_ms = self.elapsed_ms.filter(|_| view.settings() == self.rules)?;
        let (best, gap) = (
            words::final_time(best_ms),
            elapsed_ms.abs_diff(best_ms) as f64 / 1e3,
        );
        let safe = u64::from(view.size().area().saturating_sub(self.rules.mines).max(1));
        let due_ms =
            best_ms.saturating_mul(safe.saturating_sub(view.progress().safe_left.into())) / safe;
        Some(
            match (
                view.phase(),
                (elapsed_ms / 1_000) as i64 - (due_ms / 1_000) as i64,
            ) {
                (Phase::Cleared, _) if elapsed_ms < best_ms => {
                    format!("{gap:.3} s faster than your best, {best}.")
                }
                (Phase::Cleared, _) => format!("{gap:.3} s off your best, {best}."),
                (Phase::Playing | Phase::Lost, 0) => format!("Level with your best, {best}."),
                (Phase::Playing | Phase::Lost, lead @ ..0) => {
                    format!("{} s ahead of your best, {best}.", -lead)
                }
                (Phase::Playing | Phase::Lost, lag) => format!("{lag} s behind your best, {best}."),
                _ => format!("Your best is {best}."),
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_goes_by_the_open_cells_and_a_faster_win_is_the_next_to_beat() {
        let rules = pb::Settings {
            mines: 1,
            ..Default::default()
        };
        let mut best = Best {
            rules,
            elapsed_ms: Some(10_000),
            bettered_ms: None,
        };
        let mut said = |phase: pb::Phase, safe_left, elapsed_ms| {
            let progress = Some(pb::Progress {
                phase: phase.into(),
                safe_left,
                elapsed_ms,
                ..Default::default()
            });
            let (mut view, rows) = (View::default(), vec!["#".repeat(11)]);
            view.apply(
                pb::Snapshot {
                    rows,
                    settings: Some(rules),
                    progress,
                    ..Default::default()
                },
                0,
            )
            .unwrap();
            best.follow(&view);
            best.compare(&view, elapsed_ms).unwrap()
        };
        assert_eq!(
            said(pb::Phase::Playing, 5, 3_000),
            "2 s ahead of your best, 00:10.000."
        );
        assert_eq!(
            said(pb::Phase::Playing, 5, 8_000),
            "3 s behind your best, 00:10.000."
        );
        assert_eq!(
            said(pb::Phase::Cleared, 0, 9_500),
            "0.500 s faster than your best, 00:10.000."
        );
        assert_eq!(said(pb::Phase::Ready, 10, 0), "Your best is 00:09.500.");
    }
}
