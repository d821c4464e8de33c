//! The daily board: fetching the day's standings, joining its room, and describing the player's
//! result.

use anyhow::Result;
use serde_json::{Value, json};
use sweepers_api::{Client, Status, pb, printable};
use sweepers_game::RoomName;

use crate::records::lists;
use crate::records::profile;
use crate::text::json::Json;
use crate::text::words;

/// The number of characters in the progress bar of [`Daily::share`].
const SHARE_BAR_WIDTH: u32 = 10;

/// One day's standings, as one player sees them.
pub struct Daily {
    pub client: Client,
    pub today: pb::GetDailyResponse,
    pub scores: Vec<pb::HighScore>,
    /// The player's rank, if their result is among `scores`.
    rank: Option<u32>,
    /// Whether the player has just returned from playing the board.
    pub has_played: bool,
}

impl Daily {
    pub async fn today(client: &Client) -> Result<Self> {
        Self::fetch(client, String::new(), false).await
    }

    /// Fetches the standings again for the same day, even if that day has ended meanwhile.
    pub async fn after_playing(&self) -> Result<Self> {
        Self::fetch(&self.client, self.today.day.clone(), true).await
    }

    /// Fetches the standings of `day`, or of today if `day` is empty.
    async fn fetch(client: &Client, day: String, has_played: bool) -> Result<Self> {
        let mut today = client.call(pb::GetDailyRequest { day }).await?;
        today.day = printable(&today.day);
        let table = format!("daily-{}", today.day);
        let scores = lists::scores(client, &table, false, 0).await?.scores;
        let reply = client.call(pb::GetProfileRequest::default()).await?;
        let me = reply.profile.unwrap_or_default();
        let my_id = profile::id_of(&me.full_id, &me.tag);
        let own_score = scores.iter().find(|score| score.holder.starts_with(my_id));
        let rank = own_score.map(|score| score.rank);
        Ok(Self {
            client: client.clone(),
            today,
            scores,
            rank,
            has_played,
        })
    }

    /// Joins the daily board, and returns a client for its room. The first join starts the player's
    /// clock.
    pub async fn join(&self, name: String) -> Result<Client, Status> {
        let request = pb::JoinDailyRequest {
            name,
            day: self.today.day.clone(),
        };
        let joined = self.client.call(request).await?;
        let room = RoomName::new(&joined.room).map_err(|why| Status::internal(why.to_string()))?;
        Ok(self.client.in_room(room))
    }

    /// Two lines: the player's result so far, and their streak with the time until the next board.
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
            None if started => "You have started, and your clock is running.".to_owned(),
            None => {
                "You have one try, and the board needs no guess. The clock starts when you see the board.".to_owned()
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
        let outlook = if streak > 0 {
            format!("Your streak is {}. {next}", words::count(streak, "day"))
        } else {
            next
        };
        vec![standing, outlook]
    }

    /// The result as a phrase without a subject, such as "got to 40%, in 01:05".
    fn outcome(&self) -> String {
        let pb::DailyResult {
            cleared,
            elapsed_ms,
            percent,
        } = self.today.result.unwrap_or_default();
        let rank = self
            .rank
            .map(|rank| format!(", {}", words::ordinal(rank)))
            .unwrap_or_default();
        if cleared {
            format!("cleared it in {}{rank}", words::final_time(elapsed_ms))
        } else {
            format!("got to {percent}%, in {}", words::clock(elapsed_ms))
        }
    }

    /// A line to share with friends, once the player has a result. Its bar shows how far they got,
    /// but gives nothing of the board away.
    pub fn share(&self) -> Option<String> {
        let filled = (self.today.result?.percent.min(100) * SHARE_BAR_WIDTH / 100) as usize;
        let bar = "#".repeat(filled);
        let rest = "-".repeat(SHARE_BAR_WIDTH as usize - filled);
        Some(format!(
            "Sweepers {} [{bar}{rest}] {}, streak {}",
            self.today.day,
            self.outcome(),
            self.today.streak
        ))
    }

    pub fn json(&self) -> Value {
        let mut line = self.today.json();
        line["event"] = json!("daily");
        line["share"] = json!(self.share());
        line["scores"] = self.scores.json();
        line
    }
}
