//! What lets a request be repeated without acting twice.

use serde::{Deserialize, Serialize};

use super::{Event, Room, Step};
use crate::PlayerId;

/// A seat's latest request that had an id, and the reply that it got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
// One follows most moves in the log, so it has no field names.
pub(crate) struct Receipt(pub String, #[serde(with = "serde_bytes")] pub Vec<u8>);

/// Where the reply to a repeated request is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply<'a> {
    /// The room still has it.
    Kept(&'a [u8]),
    /// It is from an earlier stage. The step that led to this version has it: see [`Step::reply`].
    InStep(u64),
}

impl Room {
    /// What [`Command::Remember`](super::Command::Remember) kept, if `request_id` is this player's latest.
    pub fn reply_to(&self, player: PlayerId, request_id: &str) -> Option<Reply<'_>> {
        let Receipt(latest, reply) = self.receipts.get(&player)?;
        if latest != request_id {
            return None;
        }
        match self.receipt_versions.get(&player) {
            Some(&version) if reply.is_empty() => Some(Reply::InStep(version)),
            _ => Some(Reply::Kept(reply)),
        }
    }

    /// Drops every receipt, for a copy of the room that answers no requests.
    pub fn drop_receipts(&mut self) {
        self.receipts.clear();
        self.receipt_versions.clear();
    }

    pub(super) fn keep_receipt(&mut self, player: PlayerId, receipt: &Receipt) {
        self.receipts.insert(player, receipt.clone());
        self.receipt_versions.insert(player, self.version + 1);
    }

    /// A reply can be as large as the board, and every stage's first checkpoint is stored for good. So
    /// when a stage begins, the room keeps only where in its log each reply is.
    pub(super) fn drop_replies(&mut self) {
        for (player, Receipt(_, reply)) in &mut self.receipts {
            if self.receipt_versions.contains_key(player) {
                *reply = Vec::new();
            }
        }
    }
}

impl Step {
    /// The reply that this step recorded, if it recorded one.
    pub fn reply(&self) -> Option<&[u8]> {
        self.facts.iter().find_map(|fact| match fact {
            Event::Answered(_, Receipt(_, reply)) => Some(&reply[..]),
            _ => None,
        })
    }
}
