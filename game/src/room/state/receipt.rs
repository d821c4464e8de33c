//! Receipts, which make it safe for a client to retry a request.
//!
//! The room remembers each seat's latest request id together with the reply. If the same id arrives
//! again, the server sends that reply instead of acting twice.

use serde::{Deserialize, Serialize};

use crate::{PlayerId, Room};

/// The id of a seat's latest request that had one, and the encoded reply to that request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
// A tuple struct, so that no field names are stored: the log holds a receipt for most moves.
pub(crate) struct RequestReceipt(pub String, #[serde(with = "serde_bytes")] pub Vec<u8>);

/// Where to find the reply to a repeated request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RememberedReply<'a> {
    /// The room still holds the reply.
    Kept(&'a [u8]),
    /// The reply is from an earlier stage. Read it with [`Step::reply`](crate::Step::reply) from
    /// the stored step that led to this version.
    InStep(u64),
}

impl Room {
    /// Looks up the reply that [`Command::Remember`](crate::Command::Remember) recorded. Returns
    /// `None` unless `request_id` is this player's latest.
    pub fn reply_to(&self, player: PlayerId, request_id: &str) -> Option<RememberedReply<'_>> {
        let RequestReceipt(latest, reply) = self.receipts.get(&player)?;
        if latest != request_id {
            return None;
        }
        match self.receipt_versions.get(&player) {
            Some(&version) if reply.is_empty() => Some(RememberedReply::InStep(version)),
            _ => Some(RememberedReply::Kept(reply)),
        }
    }

    /// Drops every receipt. This saves space in a copy of the room that answers no requests.
    pub fn drop_receipts(&mut self) {
        self.receipts.clear();
        self.receipt_versions.clear();
    }

    /// Replaces the player's receipt. It is called during a step, before the version is raised.
    pub(in crate::room) fn keep_receipt(&mut self, player: PlayerId, receipt: &RequestReceipt) {
        self.receipts.insert(player, receipt.clone());
        self.receipt_versions.insert(player, self.version + 1);
    }

    /// Drops the replies, and keeps only the versions at which they can be found in the log.
    ///
    /// This is done when a stage begins, because a reply can be as large as the board and the first
    /// checkpoint of every stage is stored permanently.
    pub(in crate::room) fn drop_replies(&mut self) {
        for (player, RequestReceipt(_, reply)) in &mut self.receipts {
            if self.receipt_versions.contains_key(player) {
                *reply = Vec::new();
            }
        }
    }
}
