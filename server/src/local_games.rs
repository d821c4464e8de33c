//! Merges one SQLite file of a player's local games into another, for the client's import.

use std::path::Path;

use anyhow::{Context, Result};

use crate::identity::Token;
use crate::queries::{PlayerFile, merge};

/// Copies the games that `source_token` has played in the SQLite file `source` into the file
/// `target`, as the games of `target_token`. It is safe to repeat. It blocks the calling thread.
pub fn merge_games(
    source: &Path,
    source_token: &str,
    target: &Path,
    target_token: &str,
) -> Result<()> {
    let identity = |token| {
        Token::parse(token)
            .map(|token| token.identity())
            .context("a token is malformed")
    };
    let source = PlayerFile {
        path: source,
        player: identity(source_token)?,
    };
    let target = PlayerFile {
        path: target,
        player: identity(target_token)?,
    };
    Ok(merge(&source, &target)?)
}
