//! The player's best time on a kind of solo board, and how the current game compares with it.

use sweepers_api::{Client, View, pb};
use sweepers_game::Phase;

use super::statistics::fetch_complete;
use crate::text::words;

/// The time to beat under one set of rules.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BestTime {
    rules: pb::Settings,
    /// The best time. `None` until the player has won a game.
    elapsed_ms: Option<u64>,
    /// A faster win in the current stage. It replaces `elapsed_ms` only when the next stage starts,
    /// so that the win is still compared with the old best.
    new_best_ms: Option<u64>,
}

impl BestTime {
    /// Fetches the best time for the rules of `room`. Returns `None` unless it is a solo game on
    /// random boards, and the server keeps statistics.
    pub async fn fetch(room: &Client) -> Option<Self> {
        let rules = room.look().await.ok()?.settings?;
        if !words::is_solo(&rules) || rules.prepared {
            return None;
        }
        let best = fetch_complete(room, Some(rules)).await.ok()?.best;
        Some(Self {
            rules,
            elapsed_ms: best.first().map(|game| game.elapsed_ms),
            new_best_ms: None,
        })
    }

    /// Call this whenever the room changes, so that a faster win becomes the time to beat.
    pub fn follow(&mut self, view: &View) {
        let pb::Progress {
            elapsed_ms,
            unranked,
            ..
        } = *view.progress();
        let is_eligible = unranked == 0 || unranked == i32::from(pb::Unranked::CustomBoard);
        if view.phase() != Phase::Cleared {
            self.elapsed_ms = self.new_best_ms.take().or(self.elapsed_ms);
        } else if is_eligible
            && view.settings() == self.rules
            && self.elapsed_ms.is_none_or(|best| elapsed_ms < best)
        {
            self.new_best_ms = Some(elapsed_ms);
        }
    }

    /// Whether the stage that has just ended was the player's fastest win.
    pub fn is_beaten(&self) -> bool {
        self.new_best_ms.is_some()
    }

    /// A sentence that compares the current game with the best time, if there is one for its rules.
    /// During a game, progress is measured by the share of safe cells that are open.
    pub fn compare(&self, view: &View, elapsed_ms: u64) -> Option<String> {
        let best_ms = self.elapsed_ms.filter(|_| view.settings() == self.rules)?;
        let best = words::final_time(best_ms);
        let gap = elapsed_ms.abs_diff(best_ms) as f64 / 1e3;
        let safe_cells = u64::from(view.size().area().saturating_sub(self.rules.mines).max(1));
        let opened = safe_cells.saturating_sub(view.progress().safe_left.into());
        // How long the best game would have taken to get this far, at a steady pace.
        let par_ms = best_ms.saturating_mul(opened) / safe_cells;
        let seconds_behind = (elapsed_ms / 1_000) as i64 - (par_ms / 1_000) as i64;
        let sentence = match view.phase() {
            Phase::Cleared if elapsed_ms < best_ms => {
                format!("{gap:.3} s faster than your best, {best}.")
            }
            Phase::Cleared => format!("{gap:.3} s slower than your best, {best}."),
            Phase::Playing => match seconds_behind {
                0 => format!("Level with your best, {best}."),
                ..0 => format!("{} s ahead of your best, {best}.", -seconds_behind),
                1.. => format!("{seconds_behind} s behind your best, {best}."),
            },
            _ => format!("Your best is {best}."),
        };
        Some(sentence)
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
        let mut best = BestTime {
            rules,
            elapsed_ms: Some(10_000),
            new_best_ms: None,
        };
        let mut compare_at = |phase: pb::Phase, safe_left, elapsed_ms| {
            let progress = Some(pb::Progress {
                phase: phase.into(),
                safe_left,
                elapsed_ms,
                ..Default::default()
            });
            let snapshot = pb::Snapshot {
                rows: vec!["#".repeat(11)],
                settings: Some(rules),
                progress,
                ..Default::default()
            };
            let mut view = View::default();
            view.apply(snapshot, 0).unwrap();
            best.follow(&view);
            best.compare(&view, elapsed_ms).unwrap()
        };
        assert_eq!(
            compare_at(pb::Phase::Playing, 5, 3_000),
            "2 s ahead of your best, 00:10.000."
        );
        assert_eq!(
            compare_at(pb::Phase::Playing, 5, 8_000),
            "3 s behind your best, 00:10.000."
        );
        assert_eq!(
            compare_at(pb::Phase::Lost, 5, 5_000),
            "Your best is 00:10.000."
        );
        assert_eq!(
            compare_at(pb::Phase::Cleared, 0, 9_500),
            "0.500 s faster than your best, 00:10.000."
        );
        assert_eq!(
            compare_at(pb::Phase::Ready, 10, 0),
            "Your best is 00:09.500."
        );
    }
}
