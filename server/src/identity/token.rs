//! Players' tokens. A token itself stays in the handler that reads it: the rest of the server sees
//! only its digest, the [`Identity`].

use sha2::{Digest, Sha256};
use sweepers_game::Identity;
use tonic::Status;
use tonic::metadata::MetadataMap;

use crate::errors;

/// A player's secret: 256 random bits, sent as 64 hexadecimal digits. It has no `Debug`, so it
/// cannot be logged by accident.
#[derive(Clone, Copy)]
pub(crate) struct Token([u8; 32]);

impl Token {
    pub fn issue() -> Self {
        Self(rand::random())
    }

    /// Reads the token from the `authorization` header, if there is one.
    pub fn read(metadata: &MetadataMap) -> Result<Option<Self>, Status> {
        let Some(text) = bearer(metadata)? else {
            return Ok(None);
        };
        let malformed =
            || errors::unauthenticated("the token is malformed: it must be 64 hexadecimal digits");
        Self::parse(text).map(Some).ok_or_else(malformed)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text, &mut bytes).ok()?;
        Some(Self(bytes))
    }

    pub fn identity(&self) -> Identity {
        Identity(Sha256::digest(self.0).into())
    }

    /// The token as text, for the reply to its owner or for another node.
    pub fn reveal(&self) -> String {
        hex::encode(self.0)
    }
}

/// Returns what follows `authorization: Bearer`, or `None` without that header.
pub(crate) fn bearer(metadata: &MetadataMap) -> Result<Option<&str>, Status> {
    let Some(header) = metadata.get("authorization") else {
        return Ok(None);
    };
    match header.to_str().ok().and_then(|text| text.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Some(token.trim())),
        _ => Err(errors::unauthenticated(
            "send the token as `authorization: Bearer TOKEN`",
        )),
    }
}

/// Compares two secrets by their digests, so that the time it takes reveals nothing about `secret`.
pub(crate) fn is_same_secret(given: &str, secret: &str) -> bool {
    Sha256::digest(given) == Sha256::digest(secret)
}
