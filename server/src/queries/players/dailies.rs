//! Who has played which daily board, and their streaks.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{Day, FinishedStage, Identity, Phase};

use crate::db::sql::{Statement, sql};
use crate::db::{Db, Result};
use crate::queries::Keys;
use crate::util::clock::unix_ms;

/// Records a player's result on a daily board, unless they have one, and updates their streak.
pub(in crate::queries) fn insert(
    keys: &Keys,
    who: Identity,
    day: Day,
    finished: &FinishedStage,
) -> [Statement; 2] {
    let safe = finished.settings.size().area() - finished.settings.mines;
    let result = pb::DailyResult {
        cleared: finished.phase == Phase::Cleared,
        elapsed_ms: finished.elapsed,
        percent: 100 * (safe - finished.safe_left) / safe,
    };
    let player = &keys.full_id(who);
    let day = day.number();
    let insert =
        "INSERT INTO dailies (player, day, result) SELECT player, $2, $3 FROM players WHERE player = $1
        ON CONFLICT DO NOTHING";
    // The streak is the run of consecutive days that ends with the latest day played, up to today. It is
    // recounted instead of incremented, so that a try dated by a wrong clock does no lasting harm.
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

/// The queries that [`Store::dailies`](crate::queries::Store::dailies) returns.
#[derive(Clone, Copy)]
pub(crate) struct DailyQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl DailyQueries<'_> {
    pub async fn daily_result(self, who: Identity, day: Day) -> Result<Option<pb::DailyResult>> {
        let find = sql!(
            "SELECT result FROM dailies WHERE player = $1 AND day = $2",
            &self.keys.full_id(who),
            day.number()
        );
        let rows = self.db.list(find).await?;
        rows.first().map(|row| row.message("result")).transpose()
    }
}
