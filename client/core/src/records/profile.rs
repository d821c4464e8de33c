//! A player's profile on a server: fetching it, describing it, and erasing it.

use anyhow::Result;
use serde_json::Value;
use sweepers_api::{Client, pb, printable};

use crate::platform::Platform;
use crate::records::lists;
use crate::text::json::Json;
use crate::text::words;

const MAX_GAMES_SHOWN: usize = 20;

/// The warning that a player is shown before [`erase`].
pub const ERASING: &str = "This erases your name, chat, rating, scores and solo replays for good. Games with others \
    are kept, without your name. The server's existing backups are not changed.";

/// Erases the player of `client` from its server, and tells the platform.
pub async fn erase(platform: &dyn Platform, client: &Client) -> Result<()> {
    client.call(pb::ForgetRequest {}).await?;
    platform.player_was_erased();
    Ok(())
}

/// The id by which to look a player up. It is the full id, or the tag for old records that have no
/// full id.
pub fn id_of<'a>(full_id: &'a str, tag: &'a str) -> &'a str {
    if full_id.is_empty() { tag } else { full_id }
}

/// A player's rating, personal bests and recent games.
pub struct Profile {
    pub player: pb::Profile,
    /// The player's rating after each of their latest races, oldest first.
    pub ratings: Vec<f64>,
    pub bests: Vec<pb::PersonalBest>,
    pub games: Vec<pb::ReplaySummary>,
}

/// A request for the profile with this tag or full id. An empty tag means the caller's own.
pub fn of_tag(tag: &str) -> pb::GetProfileRequest {
    pb::GetProfileRequest {
        tag: tag.to_owned(),
        ..Default::default()
    }
}

impl Profile {
    pub async fn fetch(client: &Client, request: pb::GetProfileRequest) -> Result<Self> {
        let pb::GetProfileResponse {
            profile,
            ratings,
            bests,
        } = client.call(request).await?;
        let player = profile.unwrap_or_default();
        let id = id_of(&player.full_id, &player.tag);
        let mut games = lists::replays(client, id, String::new()).await?.replays;
        games.truncate(MAX_GAMES_SHOWN);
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

    /// Sentences about the player's rating, their races and their daily streak.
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
            (true, _) => ", which has not settled yet".to_owned(),
            (false, 0) => String::new(),
            (false, rank) => format!(", {} on the ladder", words::ordinal(rank)),
        };
        let races = match rated_games {
            _ if bot => "A bot, which plays no rated races.".to_owned(),
            0 => "No rated race yet.".to_owned(),
            _ => format!("Rated {rating:.0}, give or take {deviation:.0}{standing}."),
        };
        let mut lines = vec![races];
        if rated_games > 0 {
            let races = words::count(rated_games, "race");
            lines.push(format!("Won {rated_wins} of {races}."));
        }
        if streak > 0 {
            let days = words::count(streak, "day");
            lines.push(format!("Has played the daily board on {days} in a row."));
        }
        lines
    }

    pub fn json(&self) -> Value {
        let mut line = self.player.json();
        line["ratings"] = self.ratings.json();
        line["bests"] = self.bests.json();
        line["games"] = self.games.json();
        line
    }
}
