//! What the operator can do.

use std::sync::Arc;

use futures_util::future::join_all;
use sweepers_api::pb::*;
use sweepers_game::{ChatText, RoomName};
use tonic::Status;

use super::fields::key;
use super::gate::Operator;
use super::{Operate, Service};
use crate::clock::unix_ms;
use crate::cluster::Node;
use crate::errors;
use crate::online::Activity;

const USUAL_ANNOUNCEMENT_MS: u64 = 60 * 60 * 1_000;
/// Keeps the list under 4 MiB.
const MAX_ATTENDEES: usize = 10_000;

impl Operate<CloseRoomResponse> for CloseRoomRequest {
    fn target(&self) -> String {
        self.room.clone()
    }

    async fn operate(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<CloseRoomResponse, Status> {
        let name = RoomName::new(&self.room).map_err(errors::invalid)?;
        // Only the owner can end the room's feeds at once.
        let close = |owner: Option<Arc<Node>>| async {
            if let Some(node) = { owner } {
                return node
                    .forward(
                        self.clone(),
                        Some(operator.token.clone()),
                        operator.peer.address,
                    )
                    .await;
            }
            service.rooms.close(&name).await?;
            Ok(CloseRoomResponse {})
        };
        service.at_room(&name, &operator.peer, close).await
    }
}

impl Operate<RemoveScoreResponse> for RemoveScoreRequest {
    fn target(&self) -> String {
        format!("{} in {}", self.holder, self.table)
    }

    async fn operate(self, service: &Service, _: Operator) -> Result<RemoveScoreResponse, Status> {
        let (table, holder) = (
            key("a table's name", self.table)?,
            key("a holder", self.holder)?,
        );
        if !service.store.scores().remove_score(table, holder).await? {
            return Err(errors::not_found(
                "NO_SUCH_SCORE",
                "that holder has no entry in that table",
            ));
        }
        Ok(RemoveScoreResponse {})
    }
}

impl Operate<AnnounceResponse> for AnnounceRequest {
    fn target(&self) -> String {
        self.text.clone()
    }

    async fn operate(self, service: &Service, _: Operator) -> Result<AnnounceResponse, Status> {
        let (now, lasts) = (
            unix_ms(),
            if self.duration_ms == 0 {
                USUAL_ANNOUNCEMENT_MS
            } else {
                self.duration_ms
            },
        );
        let (text, end) = match self.text.trim() {
            "" => (String::new(), 0),
            text => (
                ChatText::new(text).map_err(errors::invalid)?.to_string(),
                now.saturating_add(lasts),
            ),
        };
        let announcement = Announcement {
            text,
            made_at_ms: now,
        };
        service
            .store
            .sanctions()
            .announce(&announcement, end)
            .await?;
        service.online.set_announcement(Some((announcement, end)));
        Ok(AnnounceResponse {})
    }
}

impl Operate<ListOnlineResponse> for ListOnlineRequest {
    fn target(&self) -> String {
        String::new()
    }

    async fn operate(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<ListOnlineResponse, Status> {
        let (here, keys) = (
            service.online.attendees(MAX_ATTENDEES),
            service.store.keys(),
        );
        let mut names = service
            .store
            .players()
            .names(here.iter().filter_map(|it| it.who))
            .await?
            .into_iter();
        let attendees = here.into_iter().map(|it| Attendee {
            tag: it.who.map(|who| keys.tag(who)).unwrap_or_default(),
            full_id: it.who.map(|who| keys.full_id(who)).unwrap_or_default(),
            name: it.who.and_then(|_| names.next()).unwrap_or_default(),
            address: it.address.to_string(),
            room: match it.place {
                Activity::Room(room) => room.to_string(),
                Activity::World => service.world.name.as_str().to_owned(),
                Activity::Queue => String::new(),
            },
            bot: it.is_bot,
        });
        let mut all = ListOnlineResponse {
            attendees: attendees.collect(),
            silent_nodes: 0,
        };
        if let Some(cluster) = service
            .cluster
            .as_ref()
            .filter(|_| !operator.peer.is_forwarded)
        {
            let others = cluster.other_nodes().await?;
            let asked = others.iter().map(|node| {
                node.forward(self, Some(operator.token.clone()), operator.peer.address)
            });
            for answer in join_all(asked).await {
                all.silent_nodes += u32::from(answer.is_err());
                all.attendees
                    .extend(answer.into_iter().flat_map(|theirs| theirs.attendees));
            }
        }
        all.attendees
            .sort_by(|a, b| (&a.room, &a.tag).cmp(&(&b.room, &b.tag)));
        all.attendees.truncate(MAX_ATTENDEES);
        Ok(all)
    }
}
