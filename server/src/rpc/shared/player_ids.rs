//! Finds the player that a tag or a full id refers to. Tags are short, so two players can have the
//! same one.

use std::collections::BTreeMap;

use tonic::Status;

use super::fields::tag_or_id;
use crate::errors;
use crate::queries::PlayerRecord;
use crate::rpc::Service;

pub(crate) fn no_player() -> Status {
    errors::not_found("NO_SUCH_PLAYER", "this server knows no such player")
}

/// Refuses a tag that several players have. `names` holds the name of each by their full id.
pub(crate) fn check_unambiguous(tag: &str, names: &BTreeMap<String, String>) -> Result<(), Status> {
    if names.len() <= 1 {
        return Ok(());
    }
    let describe = |(full_id, name): (&String, &String)| match name.as_str() {
        "" => full_id.clone(),
        name => format!("{full_id} for {name}"),
    };
    let candidates: Vec<_> = names.iter().map(describe).collect();
    Err(errors::ambiguous_tag(tag, &candidates))
}

pub(crate) fn names_by_full_id(players: &[PlayerRecord]) -> BTreeMap<String, String> {
    players
        .iter()
        .map(|player| (player.key.clone(), player.profile.name.clone()))
        .collect()
}

impl Service {
    /// The stored player with this tag or full id, if there is one.
    pub(crate) async fn find_player(&self, text: &str) -> Result<Option<PlayerRecord>, Status> {
        let id = tag_or_id(text)?;
        let mut players = self.store.players().players_by_key(&id).await?;
        check_unambiguous(&id, &names_by_full_id(&players))?;
        Ok(players.pop())
    }
}
