//! The daily board.

use anyhow::Result;
use serde_json::{Value, json};
use sweepers_api::{Client, pb, printable};
use sweepers_game::RoomName;

use crate::json::Json;
use crate::{lists, trouble, words};

/// In the bar of the line to share.
const SQUARES: u32 = 10;

/// How the day stands for one player.
pub struct Daily {
    pub client: Client,
    pub today: pb::GetDailyResponse,
    pub scores: Vec<pb::HighScore>,
    /// Theirs in the table, if it is among those that are listed.
    place: Option<u32>,
    /// Whether they have just come from the board.
    pub has_played: bool,
}

impl Daily {
    pub async fn fetch(client: &Client, has_played: bool) -> Result<Self> {
        let mut today =
            client.call(pb::GetDailyRequest {}).await.map_err(trouble::if_older("daily board"))?;
        today.day = printable(&today.day);
        let scores = lists::scores(client, &format!("daily-{}", today.day), false, 0).await?.scores;
        let tag = client.call(pb::GetProfileRequest::default()).await?.profile.unwrap_or_default().tag;
        let place =
            scores.iter().find(|score| score.members.iter().any(|it| it.tag == tag)).map(|score| score.rank);
        Ok(Self { client: client.clone(), today, scores, place, has_played })
    }

    /// Starts the clock, unless it runs, and returns the room.
    pub async fn join(&self, name: String) -> Result<Client> {
        Ok(self.client.in_room(RoomName::new(&self.client.call(pb::JoinDailyRequest { name }).await?.room)?))
    }

    /// Where they stand, a sentence a line.
    pub fn describe(&self) -> Vec<String> {
        let pb::GetDailyResponse { started, result, streak, ends_in_ms, .. } = self.today;
        let standing = match result {
            Some(_) => words::sentence(&format!("you {}", self.outcome())),
            None if started => "You have begun, and your clock is running.".to_owned(),
            None => "One try, without guessing. The clock starts when you see the board.".to_owned(),
        };
        let minutes = ends_in_ms.div_ceil(60_000);
        let next = format!("The next board comes in {} h {} min.", minutes / 60, minutes % 60);
        vec![
            standing,
            if streak > 0 { format!("Your streak is {}. {next}", words::count(streak, "day")) } else { next },
        ]
    }

    fn outcome(&self) -> String {
        let pb::DailyResult { cleared, elapsed_ms, percent } = self.today.result.unwrap_or_default();
        let place = self.place.map(|place| format!(", {}", words::ordinal(place))).unwrap_or_default();
        match cleared {
            true => format!("cleared it in {}{place}", words::final_time(elapsed_ms)),
            false => format!("hit a mine at {percent}%, after {}", words::clock(elapsed_ms)),
        }
    }

    /// A line to pass on, once they have played. Its bar tells how far they came, and not where.
    pub fn share(&self) -> Option<String> {
        let full = (self.today.result?.percent.min(100) * SQUARES / 100) as usize;
        let (bar, rest) = ("#".repeat(full), "-".repeat(SQUARES as usize - full));
        Some(format!(
            "Sweepers {} [{bar}{rest}] {}, streak {}",
            self.today.day,
            self.outcome(),
            self.today.streak
        ))
    }

    pub fn json(&self) -> Value {
        let mut line = self.today.json();
        (line["event"], line["share"], line["scores"]) =
            (json!("daily"), json!(self.share()), self.scores.json());
        line
    }
}
