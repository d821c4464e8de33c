//! Finds the replay that `replay` or `review` refers to, and runs `replays --release`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sweepers_api::{Address, Client, pb};

use super::App;
use crate::coach::{GameReview, is_unreviewable};
use crate::context::ClientContext;
use crate::platform::Platform;
use crate::records::archive::Archive;
use crate::records::lists;
use crate::replay::Replay;
use crate::text::error_text;

/// What a command wants of a recorded game: its replay, or its review.
pub(super) trait Recorded: Sized + Send {
    /// Makes it from a replay that was read from a file.
    fn of_file(
        platform: &dyn Platform,
        replay: Replay,
    ) -> impl Future<Output = Result<Self>> + Send;

    /// Asks a server for it. `player` selects whose view of the game it is.
    fn of_server(
        platform: &dyn Platform,
        client: &Client,
        id: &str,
        player: Option<u32>,
    ) -> impl Future<Output = Result<Self>> + Send;
}

impl Recorded for Replay {
    async fn of_file(_: &dyn Platform, replay: Replay) -> Result<Self> {
        Ok(replay)
    }

    async fn of_server(
        platform: &dyn Platform,
        client: &Client,
        id: &str,
        player: Option<u32>,
    ) -> Result<Self> {
        Self::fetch(platform, client, id, player).await
    }
}

impl Recorded for GameReview {
    async fn of_file(platform: &dyn Platform, replay: Replay) -> Result<Self> {
        Self::make(platform, replay).await
    }

    async fn of_server(
        _: &dyn Platform,
        client: &Client,
        id: &str,
        player: Option<u32>,
    ) -> Result<Self> {
        Self::fetch(client, id, player).await
    }
}

impl App {
    /// Lets the players of the room at `address` watch the replays that it has so far.
    pub(super) async fn release_replays(&mut self, address: Address) -> Result<()> {
        let room = address
            .room()
            .context("name the room, as HOST/ROOM")?
            .to_string();
        let client = self.context.client(&address.into())?;
        client.call(pb::ReleaseReplaysRequest::default()).await?;
        let message = format!("The players of {room} can now watch its replays so far.");
        self.console.say(&message, || json!({"room": room})).await
    }

    /// Loads the game that `path` names: a file, an id, or `HOST/ID`. A file that exists wins
    /// over an id. `player` selects whose view of the game is fetched.
    pub(super) async fn find_game<T: Recorded>(
        &mut self,
        path: &Path,
        player: Option<u32>,
    ) -> Result<T> {
        let context = &self.context;
        let platform = &*context.platform;
        // A file's name need not be UTF-8, but an id is.
        let source = path.to_str().unwrap_or_default();
        let (server, id) = source.rsplit_once('/').unwrap_or(("", source));
        let looks_like_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !looks_like_id || platform.files().and_then(|files| files.open(path)).is_ok() {
            ensure!(
                player.is_none(),
                "a file holds one view of a game, so --player needs a replay's id"
            );
            return T::of_file(platform, Replay::read(platform, path)?).await;
        }
        if !server.is_empty() {
            return fetch(context, Archive::Server(server.parse()?), id, player).await;
        }

        // An id without a server is looked up in the local games first, then on the default server.
        let private_games = Archive::of_private_games(context);
        let local_error = match fetch(context, private_games.clone(), id, player).await {
            Err(error) if private_games.is_local() && !is_unreviewable(&error) => error,
            fetched => return fetched,
        };
        let default_server = Archive::Server(self.default_server());
        match fetch(context, default_server, id, player).await {
            Err(_) if context.server.is_none() => {
                Err(local_error.context("for a server's replay, give HOST/ID"))
            }
            fetched => fetched,
        }
    }

    /// Fetches the player's latest game, in any of their archives. If one archive
    /// cannot be read but another has a game, it prints a warning and returns that game.
    pub(super) async fn last_game<T: Recorded>(&mut self, player: Option<u32>) -> Result<T> {
        let context = &self.context;
        let mut candidates = Vec::new();
        let mut failure = None;
        for archive in Archive::all_of(context) {
            let newest_in_archive = async |client: &Client| {
                let page = lists::replays(client, "", String::new()).await?;
                Ok(page.replays.into_iter().next())
            };
            match archive.clone().read(context, newest_in_archive).await {
                Ok(Some(summary)) => candidates.push((summary, archive)),
                Ok(None) => {}
                Err(error) => failure = Some(error),
            }
        }
        let latest = candidates
            .into_iter()
            .max_by_key(|(summary, _)| summary.finished_at_ms);
        if let Some(error) = failure {
            if latest.is_none() {
                return Err(error);
            }
            let warning = format!("You may have a later game: {}.", error_text::error(&error));
            self.console.remark(&warning).await?;
        }
        let (summary, archive) = latest.context("you have no game to review yet")?;
        fetch(context, archive, &summary.id, player).await
    }
}

async fn fetch<T: Recorded>(
    context: &ClientContext,
    archive: Archive,
    id: &str,
    player: Option<u32>,
) -> Result<T> {
    let download =
        async |client: &Client| T::of_server(&*context.platform, client, id, player).await;
    archive.read(context, download).await
}
