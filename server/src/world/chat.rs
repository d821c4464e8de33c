//! Pointing and chatting in the world. Those who watch a place are the ones who see and hear it.

use std::net::IpAddr;

use prost::Message;
use sweepers_api::pb;
use sweepers_game::world::WorldCell;
use sweepers_game::{ChatText, Identity, Refusal};
use tonic::Status;

use super::live::WorldHandle;
use super::nearby::Speaker;
use super::request::{WorldCommand, WorldReply};
use super::{World, loader, unexpected_reply};
use crate::errors;

impl World {
    /// Shows that a digger looks at `cell`, or with `ping` asks the others to look.
    pub async fn point(
        &self,
        who: Identity,
        cell: WorldCell,
        ping: bool,
        address: IpAddr,
    ) -> Result<(), Status> {
        let (actor, speaker) = self.speaker(who, address).await?;
        let context = actor.context();
        let visitor = context.nearby.lock().point(speaker, cell, ping);
        let update = pb::WatchWorldResponse {
            visitors: vec![visitor],
            ..Default::default()
        };
        context
            .feed
            .publish(cell.sector(), || update.encode_to_vec());
        Ok(())
    }

    pub async fn say(
        &self,
        who: Identity,
        cell: WorldCell,
        text: &ChatText,
        address: IpAddr,
    ) -> Result<(), Status> {
        let (actor, speaker) = self.speaker(who, address).await?;
        let context = actor.context();
        let line = context.nearby.lock().say(speaker, cell, text);
        let update = pb::WatchWorldResponse {
            chat: vec![line],
            ..Default::default()
        };
        context
            .feed
            .publish(cell.sector(), || update.encode_to_vec());
        Ok(())
    }

    /// The chat that the world still shows, if it runs on this node.
    pub fn chat(&self) -> Vec<pb::ChatRecord> {
        match self.directory.get(&self.name) {
            Some(actor) => actor.context().nearby.lock().records(self.name.as_str()),
            None => Vec::new(),
        }
    }

    /// Takes a line of chat off everybody's screen.
    pub fn delete_line(&self, id: u64) -> Result<(), Status> {
        let actor = self.directory.get(&self.name);
        let actor = actor.filter(|actor| actor.context().nearby.lock().delete_line(id));
        let actor = actor.ok_or_else(|| errors::from_refusal(&Refusal::NoSuchLine))?;
        let update = pb::WatchWorldResponse {
            deleted_chat_ids: vec![id],
            ..Default::default()
        };
        actor.context().feed.publish_to_all(&update.encode_to_vec());
        Ok(())
    }

    /// Looks up a digger. Somebody who has not joined the world is refused.
    async fn speaker(
        &self,
        who: Identity,
        address: IpAddr,
    ) -> Result<(WorldHandle, Speaker), Status> {
        let actor = self.actor().await?;
        match loader::run_command(&actor, WorldCommand::Identify(who), address).await? {
            WorldReply::Identified(speaker) => Ok((actor, speaker)),
            _ => Err(unexpected_reply()),
        }
    }
}
