//! Finds the one player whom a tag means. Tags are short, so two players can have the same.

use std::collections::BTreeMap;

use sweepers_api::pb::{FULL_ID_LENGTH, ListOnlineRequest};
use tonic::Status;

use super::fields::tag_or_id;
use super::gate::Operator;
use super::{Operate, Service};
use crate::errors;
use crate::queries::PlayerRecord;

pub(super) fn no_player() -> Status {
    errors::not_found("NO_SUCH_PLAYER", "this server knows no such player")
}

/// Refuses a tag that several players have. `names` holds the name of each by their full id.
pub(super) fn check_unambiguous(tag: &str, names: &BTreeMap<String, String>) -> Result<(), Status> {
    if names.len() <= 1 {
        return Ok(());
    }
    let describe = |(full_id, name): (&String, &String)| match name.as_str() {
        "" => full_id.clone(),
        name => format!("{full_id} for {name}"),
    };
    Err(errors::ambiguous_tag(
        tag,
        &Vec::from_iter(names.iter().map(describe)),
    ))
}

fn names_of(players: &[PlayerRecord]) -> BTreeMap<String, String> {
    players
        .iter()
        .map(|player| (player.key.clone(), player.profile.name.clone()))
        .collect()
}

impl Service {
    /// The stored player with this tag or full id, if there is one.
    pub(super) async fn find_player(&self, text: &str) -> Result<Option<PlayerRecord>, Status> {
        let id = tag_or_id(text)?;
        let mut players = self.store.players().players_by_key(&id).await?;
        check_unambiguous(&id, &names_of(&players))?;
        Ok(players.pop())
    }

    /// The full id that an operator means. They also see the tags of spectators, of whom nothing is stored.
    pub(super) async fn full_id_for_operator(
        &self,
        text: &str,
        operator: Operator,
    ) -> Result<String, Status> {
        let id = tag_or_id(text)?;
        if id.len() == FULL_ID_LENGTH {
            return Ok(id);
        }
        let mut names = names_of(&self.store.players().players_by_key(&id).await?);
        let online = ListOnlineRequest {}
            .operate(self, operator)
            .await?
            .attendees;
        names.extend(
            online
                .into_iter()
                .filter(|it| it.tag == id)
                .map(|it| (it.full_id, it.name)),
        );
        check_unambiguous(&id, &names)?;
        names.into_keys().next().ok_or_else(no_player)
    }
}
