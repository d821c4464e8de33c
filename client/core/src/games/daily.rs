//! The daily board.

use anyhow::Result;
use serde_json::{Value, json};
use sweepers_api::{Client, Status, pb, printable};
use sweepers_game::RoomName;

use crate::records::lists;
use crate::records::profile;
use crate::text::json::Json;
use crate::text::words;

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
    pub async fn today(client: &Client) -> Result<Self> {
        Self::fetch(client, String::new(), false).await
    }

    /// The same day, which may have ended meanwhile.
    pub async fn after_playing(&self) -> Result<Self> {
        Self::fetch(&self.client, self.today.day.clone(), true).await
    }

    async fn fetch(client: &Client, day: String, has_played: bool) -> Result<Self> {
        let mut today = client.call(pb::GetDailyRequest { day }).await?;
        today.day = printable(&today.day);
        let scores = lists::scores(client, &format!("daily-{}", today.day), false, 0)
            .await?
            .scores;
        let me = client
            .call(pb::GetProfileRequest::default())
            .await?
            .profile
            .unwrap_or_default();
        let own_score = scores.iter().find(|score| {
            score
                .holder
                .starts_with(profile::id_of(&me.full_id, &me.tag))
        });
        let place = own_score.map(|score| score.rank);
        Ok(Self {
            client: client.clone(),
            today,
            scores,
            place,
            has_played,
        })
    }

    /// Starts the clock, unless it runs, and returns the room.
    pub async fn join(&self, name: String) -> Result<Client, Status> {
        let joined = self
            .client
            .call(pb::JoinDailyRequest {
                name,
                day: self.today.day.clone(),
            })
            .await?;
        let room = RoomName::new(&joined.room).map_err(|why| Status::internal(why.to_string()))?;
        Ok(self.client.in_room(room))
    }

    /// Where they stand, a sentence a line.
    pub fn describe(&self) -> Vec<String> {
        let pb::GetDailyResponse {
            started,
            result,
            streak,
            ends_in_ms,
            ..
        } = self.today;
        let standing = match result {
            Some(_) => words::sentence(&format!("you {}", self.outcome())),
            None if started => "You have begun, and your clock is running.".to_owned(),
            None => {
                "One try, without guessing. The clock starts when you see the board.".to_owned()
            }
        };
        let minutes = ends_in_ms.div_ceil(60_000);
        let next = match minutes {
            0 => "That day is over, and a new board is ready.".to_owned(),
            _ => format!(
                "The next board comes in {} h {} min.",
                minutes / 60,
                minutes % 60
            ),
        };
        vec![
            standing,
            if streak > 0 {
                format!("Your streak is {}. {next}", words::count(streak, "day"))
            } else {
                next
            },
        ]
    }

    fn outcome(&self) -> String {
        let pb::DailyResult {
            cleared,
            elapsed_ms,
            percent,
        } = self.today.result.unwrap_or_default();
        let place = self
            .place
            .map(|place| format!(", {}", words::ordinal(place)))
            .unwrap_or_default();
        match cleared {
            true => format!("cleared it in {}{place}", words::final_time(elapsed_ms)),
            false => format!("got to {percent}%, in {}", words::clock(elapsed_ms)),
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
