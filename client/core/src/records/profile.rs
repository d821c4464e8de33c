//! A player, as a server knows them.

use anyhow::Result;
use serde_json::Value;
use sweepers_api::{Client, pb, printable};

use crate::platform::Platform;
use crate::records::lists;
use crate::text::json::Json;
use crate::text::words;

const GAMES_SHOWN: usize = 20;

pub const ERASING: &str = "This erases your name, chat, rating, scores and solo replays for good. Games with others \
    stay, under a placeholder. Backups that the server's operator has made keep what they hold.";

pub async fn erase(platform: &dyn Platform, client: &Client) -> Result<()> {
    client.call(pb::ForgetRequest {}).await?;
    platform.player_was_erased();
    Ok(())
}

/// What to ask for a player by. Games that were stored before there were full ids have only the tag.
pub fn id_of<'a>(full_id: &'a str, tag: &'a str) -> &'a str {
    if full_id.is_empty() { tag } else { full_id }
}

pub struct Profile {
    pub player: pb::Profile,
    /// After each of their latest races, oldest first.
    pub ratings: Vec<f64>,
    pub bests: Vec<pb::PersonalBest>,
    pub games: Vec<pb::ReplaySummary>,
}

pub fn of_tag(tag: &str) -> pb::GetProfileRequest {
    pb::GetProfileRequest {
        tag: tag.to_owned(),
        ..Default::default()
    }
}

impl Profile {
    pub async fn fetch(client: &Client, whose: pb::GetProfileRequest) -> Result<Self> {
        let pb::GetProfileResponse {
            profile,
            ratings,
            bests,
        } = client.call(whose).await?;
        let player = profile.unwrap_or_default();
        let mut games = lists::replays(client, id_of(&player.full_id, &player.tag), String::new())
            .await?
            .replays;
        games.truncate(GAMES_SHOWN);
        Ok(Self {
            player,
            ratings,
            bests,
            games,
        })
    }

    pub fn title(&self) -> String {
        printable(format!("{} #{}", self.player.name, self.player.tag).trim_start())
    }

    /// A sentence a line.
    pub fn describe(&self) -> Vec<String> {
        let pb::Profile {
            rating,
            deviation,
            provisional,
            rated_games,
            rated_wins,
            rank,
            streak,
            bot,
            ..
        } = self.player;
        let standing = match (provisional, rank) {
            (true, _) => ", provisional".to_owned(),
            (false, 0) => String::new(),
            (false, rank) => format!(", {} on the ladder", words::ordinal(rank)),
        };
        let races = match rated_games {
            _ if bot => "A bot, which plays no rated races.".to_owned(),
            0 => "No rated race yet.".to_owned(),
            games => format!(
                "Rated {rating:.0}, give or take {deviation:.0}{standing}. Won {rated_wins} of {}.",
                words::count(games, "race")
            ),
        };
        let days = (streak > 0).then(|| {
            format!(
                "The daily board on {} in a row.",
                words::count(streak, "day")
            )
        });
        [races].into_iter().chain(days).collect()
    }

    pub fn json(&self) -> Value {
        let mut line = self.player.json();
        (line["ratings"], line["bests"], line["games"]) =
            (self.ratings.json(), self.bests.json(), self.games.json());
        line
    }
}
