//! A player's tokens: one file for each server and name.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use sweepers_api::Address;
use sweepers_core::platform::Credentials;

use crate::profile::{Profile, new_secret, read_or_make, write_private};

/// Names for this machine. A new token is filed under the first.
const LOOPBACK: [&str; 3] = ["127.0.0.1:", "localhost:", "[::1]:"];

pub struct Tokens(PathBuf);

impl Tokens {
    pub fn of(profile: &Profile) -> Self {
        Self(profile.state.join("tokens"))
    }

    /// A bare public name used to mean port 50051 without TLS, and now means HTTPS. A token from then is
    /// still the one for that name, unless the HTTPS address has its own.
    pub fn path_to_read(&self, server: &str, name: &str) -> PathBuf {
        let own = self.path(server, name);
        let earlier = earlier_meaning(server).map(|server| self.path(&server, name));
        earlier
            .filter(|earlier| !own.exists() && earlier.exists())
            .unwrap_or(own)
    }

    /// Every name for this machine leads to one file, unless each has its own already.
    fn path(&self, server: &str, name: &str) -> PathBuf {
        let file = |server: &str| {
            let key = Sha256::digest(format!("{server}\n{}", name.to_lowercase()));
            self.0.join(hex::encode(&key[..16]))
        };
        let (scheme, place) = server.split_at(server.find("://").map_or(0, |at| at + "://".len()));
        let Some(port) = LOOPBACK.iter().find_map(|host| place.strip_prefix(host)) else {
            return file(server);
        };
        let alike = LOOPBACK.map(|host| file(&format!("{scheme}{host}{port}")));
        [&file(server)]
            .into_iter()
            .chain(&alike)
            .find(|path| path.exists())
            .unwrap_or(&alike[0])
            .clone()
    }

    /// A new token is made here, and is on disk before any server sees it, so a seat is never taken
    /// with a token that is then lost.
    pub fn credentials(&self, server: &str, name: &str) -> Result<Credentials> {
        let path = self.path_to_read(server, name);
        let read = || {
            let text = read_or_make(&path, || Ok(format!("{} {server} {name}\n", new_secret())))?;
            let token = text
                .split_whitespace()
                .next()
                .filter(|token| token.len() == 64 && hex::decode(token).is_ok());
            let token = token.ok_or_else(|| {
                io::Error::other("it is damaged; delete it to get a new identity")
            })?;
            let lock = File::create(path.with_extension("lock"))?;
            let in_use = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
            io::Result::Ok(Credentials {
                token: token.to_owned(),
                in_use,
                guard: Box::new(lock),
            })
        };
        read().with_context(|| format!("cannot use the token file {}", path.display()))
    }

    /// Returns where the token that it replaces is kept.
    pub fn import(&self, server: &str, name: &str, token: &str) -> Result<Option<PathBuf>> {
        let path = self.path(server, name);
        let replace = || {
            let mut kept = None;
            if path.exists()
                && let old = sweepers_limits::read_small_file(&path)?
                && !old.starts_with(token.as_bytes())
            {
                let ending = format!("replaced-{}", hex::encode(&Sha256::digest(&old)[..4]));
                write_private(kept.insert(path.with_extension(ending)), &old)?;
            }
            write_private(&path, format!("{token} {server} {name}\n").as_bytes()).map(|()| kept)
        };
        replace().with_context(|| format!("cannot write the token file {}", path.display()))
    }
}

/// What `server` was filed under, if it can be typed as bare public names.
fn earlier_meaning(server: &str) -> Option<String> {
    let nodes = server.strip_prefix("https://")?.split(',');
    let bare = nodes
        .map(|node| node.strip_suffix(":443"))
        .collect::<Option<Vec<_>>>()?
        .join(",");
    let plain: Address = format!("http://{bare}").parse().ok()?;
    bare.parse::<Address>()
        .ok()?
        .has_tls()
        .then(|| plain.server())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_from_when_a_bare_name_meant_plain_text_is_still_found_and_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let tokens = Tokens(folder.path().into());
        let token = |typed: &str| {
            tokens
                .credentials(&typed.parse::<Address>().unwrap().server(), "ann")
                .unwrap()
                .token
        };
        let old = token("games.example:50051");
        assert_eq!(token("games.example"), old);
        assert_ne!(token("https://192.0.2.7"), token("192.0.2.7"));

        tokens
            .import("https://games.example:443", "ann", &"b".repeat(64))
            .unwrap();
        assert_eq!(
            [token("games.example"), token("http://games.example")],
            ["b".repeat(64), old]
        );
    }

    #[test]
    fn a_token_that_the_first_release_stored_is_found() {
        let (folder, token) = (tempfile::tempdir().unwrap(), "a".repeat(64));
        let file = folder.path().join("51df5b6cac3943260b0605e926914a7f");
        std::fs::write(file, format!("{token} games.example:50051 Zoë\n")).unwrap();
        assert_eq!(
            Tokens(folder.path().into())
                .credentials("games.example:50051", "Zoë")
                .unwrap()
                .token,
            token
        );
    }

    #[test]
    fn every_name_for_this_machine_is_one_identity_and_old_files_still_count() {
        let folder = tempfile::tempdir().unwrap();
        let token = |server: &str| {
            Tokens(folder.path().into())
                .credentials(server, "ann")
                .unwrap()
                .token
        };
        let store_as_before = |server: &str, digit: &str| {
            let key = Sha256::digest(format!("{server}\nann"));
            std::fs::write(
                folder.path().join(hex::encode(&key[..16])),
                digit.repeat(64),
            )
            .unwrap();
        };
        assert_eq!(token("localhost:1"), token("127.0.0.1:1"));
        assert_ne!(token("localhost:1"), token("localhost:2"));
        store_as_before("localhost:3", "a");
        assert_eq!(token("127.0.0.1:3"), "a".repeat(64));
        store_as_before("127.0.0.1:3", "b");
        assert_eq!(
            [token("localhost:3"), token("127.0.0.1:3")],
            ["a".repeat(64), "b".repeat(64)]
        );
    }
}
