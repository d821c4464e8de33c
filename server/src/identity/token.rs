//! Tokens. Only their digests go any further than the handler that reads them.

use sha2::{Digest, Sha256};
use sweepers_game::Identity;
use tonic::Status;
use tonic::metadata::MetadataMap;

use crate::errors;

/// 256 bits, as 64 hexadecimal digits on the wire. It has no `Debug`, so it cannot be logged.
#[derive(Clone, Copy)]
pub(crate) struct Token([u8; 32]);

impl Token {
    pub fn issue() -> Self {
        Self(rand::random())
    }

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

    /// The token itself, for the reply to its owner.
    pub fn reveal(&self) -> String {
        hex::encode(self.0)
    }
}

/// What follows `authorization: Bearer`.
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

/// Compares digests, so that the time it takes tells nothing about the secret.
pub(crate) fn is_same_secret(given: &str, secret: &str) -> bool {
    Sha256::digest(given) == Sha256::digest(secret)
}
