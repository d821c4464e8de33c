//! The handler of `ListOnline`, which gathers who is online from every node.

use futures_util::future::join_all;
use sweepers_api::pb::{Attendee, ListOnlineRequest, ListOnlineResponse};
use tonic::Status;

use super::HandleAdmin;
use crate::online::Activity;
use crate::rpc::Service;
use crate::rpc::shared::gate::Operator;

/// Keeps the reply under gRPC's usual limit of 4 MiB.
const MAX_LISTED: usize = 10_000;

impl HandleAdmin<ListOnlineResponse> for ListOnlineRequest {
    fn log_target(&self) -> String {
        String::new()
    }

    async fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<ListOnlineResponse, Status> {
        let mut attendees = local_attendees(service).await?;
        let mut silent_nodes = 0;
        if let Some(cluster) = &service.cluster
            && !operator.peer.is_forwarded
        {
            let nodes = cluster.other_nodes().await?;
            let calls = nodes.iter().map(|node| {
                node.forward(self, Some(operator.token.clone()), operator.peer.address)
            });
            for reply in join_all(calls).await {
                match reply {
                    Ok(reply) => attendees.extend(reply.attendees),
                    Err(_) => silent_nodes += 1,
                }
            }
        }
        attendees.sort_by(|a, b| (&a.room, &a.tag).cmp(&(&b.room, &b.tag)));
        attendees.truncate(MAX_LISTED);
        Ok(ListOnlineResponse {
            attendees,
            silent_nodes,
        })
    }
}

/// Describes each feed and search that this node serves.
async fn local_attendees(service: &Service) -> Result<Vec<Attendee>, Status> {
    let players = service.online.list(MAX_LISTED);
    let keys = service.store.keys();
    let identities = players.iter().filter_map(|player| player.who);
    // There is one name for each player who has a token, in the same order.
    let mut names = service.store.players().names(identities).await?.into_iter();

    let mut attendees = Vec::new();
    for player in players {
        let mut attendee = Attendee {
            address: player.address.to_string(),
            room: match player.activity {
                Activity::Room(room) => room.to_string(),
                Activity::World => service.world.name.as_str().to_owned(),
                Activity::Queue => String::new(),
            },
            bot: player.is_bot,
            ..Default::default()
        };
        if let Some(who) = player.who {
            attendee.tag = keys.tag(who);
            attendee.full_id = keys.full_id(who);
            attendee.name = names.next().unwrap_or_default();
        }
        attendees.push(attendee);
    }
    Ok(attendees)
}
