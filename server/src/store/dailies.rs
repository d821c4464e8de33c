//! Who has played which daily board, and their streaks.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{Day, FinishedStage, Identity, Phase};

use super::keys::Keys;
use super::sql::{Statement, sql};
use super::{Result, Store};

pub(super) fn insert(keys: &Keys, (who, day): (Identity, Day), finished: &FinishedStage) -> [Statement; 2] {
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
    let go_on = "UPDATE players SET streak = CASE WHEN streak_day + 1 = $2 THEN streak + 1 ELSE 1 END, streak_day = $2
        WHERE player = $1 AND streak_day < $2";
    [sql!(insert, player, day, result.encode_to_vec()), sql!(go_on, player, day)]
}

impl Store {
    pub async fn daily_result(&self, who: Identity, day: Day) -> Result<Option<pb::DailyResult>> {
        let find = sql!(
            "SELECT result FROM dailies WHERE player = $1 AND day = $2",
            &self.keys.of([who]),
            day.number()
        );
        self.list(find).await?.first().map(|row| row.message(0)).transpose()
    }
}
