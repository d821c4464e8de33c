//! Who has played which daily board, and their streaks.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{Day, FinishedStage, Identity, Phase};

use super::DailyQueries;
use super::keys::Keys;
use crate::clock::unix_ms;
use crate::db::Result;
use crate::db::sql::{Statement, sql};

pub(super) fn insert(
    keys: &Keys,
    (who, day): (Identity, Day),
    finished: &FinishedStage,
) -> [Statement; 2] {
    let safe = finished.settings.size().area() - finished.settings.mines;
    let result = pb::DailyResult {
        cleared: finished.phase == Phase::Cleared,
        elapsed_ms: finished.elapsed,
        percent: 100 * (safe - finished.safe_left) / safe,
    };
    let (player, day) = (&keys.of([who]), day.number());
    let insert =
        "INSERT INTO dailies (player, day, result) SELECT player, $2, $3 FROM players WHERE player = $1
        ON CONFLICT DO NOTHING";
    // The streak is counted afresh, so that a try on a day that a wrong clock made up does no lasting harm.
    // It is the run of days that ends with the latest one so far.
    let count_streak = "UPDATE players SET (streak_day, streak) = (
            SELECT last_day, 1 + last_day - (
                SELECT day FROM dailies AS first WHERE player = $1 AND day <= last_day
                AND NOT EXISTS (SELECT 1 FROM dailies WHERE player = $1 AND day = first.day - 1)
                ORDER BY day DESC LIMIT 1
            ) FROM (SELECT MAX(day) AS last_day FROM dailies WHERE player = $1 AND day <= $2) AS latest
        ) WHERE player = $1";
    let today = Day::at(unix_ms()).number().max(day);
    [
        sql!(insert, player, day, result.encode_to_vec()),
        sql!(count_streak, player, today),
    ]
}

impl DailyQueries<'_> {
    pub async fn daily_result(self, who: Identity, day: Day) -> Result<Option<pb::DailyResult>> {
        let find = sql!(
            "SELECT result FROM dailies WHERE player = $1 AND day = $2",
            &self.keys.of([who]),
            day.number()
        );
        self.db
            .list(find)
            .await?
            .first()
            .map(|row| row.message(0))
            .transpose()
    }
}
