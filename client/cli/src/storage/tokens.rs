//! A player's tokens. A token is the secret by which a server knows a player, and there is one file
//! for each server and player name.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use sweepers_api::Address;
use sweepers_core::platform::Credentials;

use super::private_files::{new_secret, read_or_create_secret, write_private};
use super::user_paths::UserPaths;

/// The names for this machine, each with the colon before its port. A new token is stored under the
/// first.
const LOOPBACK_HOSTS: [&str; 3] = ["127.0.0.1:", "localhost:", "[::1]:"];

const TOKEN_DIGITS: usize = 64;

/// The folder of token files.
pub struct TokenFiles(PathBuf);

impl TokenFiles {
    pub fn of(paths: &UserPaths) -> Self {
        Self(paths.state_dir.join("tokens"))
    }

    /// Returns the file that holds the token for this server and name, or that is to hold it.
    ///
    /// The first release took a bare public name to mean port 50051 without TLS, where it now means
    /// HTTPS. A token that it stored for the name is used unless the HTTPS address has its own.
    pub fn path_to_read(&self, server: &str, name: &str) -> PathBuf {
        let path = self.path(server, name);
        if !path.exists()
            && let Some(legacy_server) = legacy_server_key(server)
        {
            let legacy_path = self.path(&legacy_server, name);
            if legacy_path.exists() {
                return legacy_path;
            }
        }
        path
    }

    /// All names for this machine share one file, unless `server` already has a file of its own.
    fn path(&self, server: &str, name: &str) -> PathBuf {
        let own = self.exact_path(server, name);
        let scheme_length = server.find("://").map_or(0, |start| start + "://".len());
        let (scheme, host_and_port) = server.split_at(scheme_length);
        let Some(port) = LOOPBACK_HOSTS
            .iter()
            .find_map(|host| host_and_port.strip_prefix(host))
        else {
            return own;
        };
        if own.exists() {
            return own;
        }
        let aliases =
            LOOPBACK_HOSTS.map(|host| self.exact_path(&format!("{scheme}{host}{port}"), name));
        let existing = aliases.iter().find(|path| path.exists());
        existing.unwrap_or(&aliases[0]).clone()
    }

    fn exact_path(&self, server: &str, name: &str) -> PathBuf {
        let hash = Sha256::digest(format!("{server}\n{}", name.to_lowercase()));
        self.0.join(hex::encode(&hash[..16]))
    }

    /// Returns the token for this server and name, and creates it if there is none. A new token is
    /// on disk before any server sees it, so a seat is never taken with a token that is then lost.
    pub fn credentials(&self, server: &str, name: &str) -> Result<Credentials> {
        let path = self.path_to_read(server, name);
        read_and_lock(&path, server, name)
            .with_context(|| format!("cannot use the token file {}", path.display()))
    }

    /// Stores `token` for this server and name. If it replaces another token, this returns the path
    /// of a backup of that one.
    pub fn import(&self, server: &str, name: &str, token: &str) -> Result<Option<PathBuf>> {
        let path = self.path(server, name);
        let replace = || -> io::Result<Option<PathBuf>> {
            let backup = back_up_other_token(&path, token)?;
            write_private(&path, file_text(token, server, name).as_bytes())?;
            Ok(backup)
        };
        replace().with_context(|| format!("cannot write the token file {}", path.display()))
    }
}

/// Only the token is read back. The rest tells a person what the file is for.
fn file_text(token: &str, server: &str, name: &str) -> String {
    format!("{token} {server} {name}\n")
}

/// Reads or creates the token at `path`, and tries to lock a file beside it. The lock tells other
/// running clients that the token is in use.
fn read_and_lock(path: &Path, server: &str, name: &str) -> io::Result<Credentials> {
    let text = read_or_create_secret(path, || Ok(file_text(&new_secret(), server, name)))?;
    let token = text.split_whitespace().next().unwrap_or_default();
    if token.len() != TOKEN_DIGITS || hex::decode(token).is_err() {
        return Err(io::Error::other(
            "it is damaged; delete it to get a new identity",
        ));
    }
    let lock = File::create(path.with_extension("lock"))?;
    let in_use = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
    Ok(Credentials {
        token: token.to_owned(),
        in_use,
        guard: Box::new(lock),
    })
}

/// Copies the file at `path` if it holds anything other than `token`, and returns the copy's path.
fn back_up_other_token(path: &Path, token: &str) -> io::Result<Option<PathBuf>> {
    if !path.exists() {
        return Ok(None);
    }
    let old = sweepers_limits::read_small_file(path)?;
    if old.starts_with(token.as_bytes()) {
        return Ok(None);
    }
    let hash = hex::encode(&Sha256::digest(&old)[..4]);
    let backup = path.with_extension(format!("replaced-{hash}"));
    write_private(&backup, &old)?;
    Ok(Some(backup))
}

/// If `server` is what bare public names mean now, this returns what the first release took the
/// same names to mean.
fn legacy_server_key(server: &str) -> Option<String> {
    let nodes = server.strip_prefix("https://")?.split(',');
    let hosts: Option<Vec<_>> = nodes.map(|node| node.strip_suffix(":443")).collect();
    let bare = hosts?.join(",");
    let with_current_meaning: Address = bare.parse().ok()?;
    if !with_current_meaning.has_tls() {
        return None;
    }
    let without_tls: Address = format!("http://{bare}").parse().ok()?;
    Some(without_tls.server())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_from_when_a_bare_name_meant_plain_text_is_still_found_and_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let tokens = TokenFiles(folder.path().into());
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
        let folder = tempfile::tempdir().unwrap();
        let token = "a".repeat(64);
        let file = folder.path().join("51df5b6cac3943260b0605e926914a7f");
        std::fs::write(file, format!("{token} games.example:50051 Zoë\n")).unwrap();
        assert_eq!(
            TokenFiles(folder.path().into())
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
            TokenFiles(folder.path().into())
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
