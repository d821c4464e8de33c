//! The host key, and the secret that turns what a visitor has proven into a token.

use std::io;

use anyhow::{Context, Result, ensure};
use russh::keys::ssh_key::LineEnding;
use russh::keys::{Algorithm, HashAlg, PrivateKey, PublicKey};
use sha2::{Digest, Sha256};

const MIN_SECRET: usize = 32;
const CODE_BYTES: usize = 10;

pub struct Secrets {
    pub(crate) host_key: PrivateKey,
    secret: [u8; 32],
}

/// What makes a visitor the same one as before.
#[derive(Clone)]
pub(crate) enum Proof {
    /// They have signed with it.
    Key(Box<PublicKey>),
    /// A guest's, which they can give in their login to come back.
    Code { code: String, is_new: bool },
}

impl Proof {
    pub fn new_guest() -> Self {
        Self::Code {
            code: hex::encode(rand::random::<[u8; CODE_BYTES]>()),
            is_new: true,
        }
    }

    /// Takes a login of the form NAME+CODE apart.
    pub fn in_login(login: &str) -> (&str, Option<Self>) {
        let is_code = |code: &str| hex::decode(code).is_ok_and(|code| code.len() == CODE_BYTES);
        match login.rsplit_once('+').filter(|(_, code)| is_code(code)) {
            Some((name, code)) => (
                name,
                Some(Self::Code {
                    code: code.to_lowercase(),
                    is_new: false,
                }),
            ),
            None => (login, None),
        }
    }
}

impl Secrets {
    /// In OpenSSH's format.
    pub fn new_host_key() -> io::Result<String> {
        let key =
            PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).map_err(io::Error::other)?;
        Ok(key
            .to_openssh(LineEnding::LF)
            .map_err(io::Error::other)?
            .to_string())
    }

    pub fn new(host_key: &str, secret: &str) -> Result<Self> {
        let (host_key, secret) = (text(host_key), text(secret));
        let host_key = PrivateKey::from_openssh(host_key)
            .ok()
            .context("host_key is no OpenSSH private key")?;
        ensure!(!host_key.is_encrypted(), "host_key has a passphrase");
        ensure!(
            secret.len() >= MIN_SECRET,
            "secret has fewer than {MIN_SECRET} characters"
        );
        Ok(Self {
            host_key,
            secret: Sha256::digest(secret).into(),
        })
    }

    /// As in a file of known hosts.
    pub fn public_key(&self) -> String {
        self.host_key.public_key().to_string()
    }

    pub(crate) fn fingerprint(&self) -> String {
        self.host_key.fingerprint(HashAlg::Sha256).to_string()
    }

    /// Public keys are public, so only the secret keeps others from working this out.
    pub(crate) fn token(&self, proof: &Proof) -> String {
        let proof = match proof {
            Proof::Key(key) => format!("key {}", key.fingerprint(HashAlg::Sha256)),
            Proof::Code { code, .. } => format!("guest {code}"),
        };
        hex::encode(
            Sha256::new_with_prefix(self.secret)
                .chain_update(Sha256::digest(proof))
                .finalize(),
        )
    }
}

/// A secret that was copied through an editor must give the same tokens.
fn text(file: &str) -> &str {
    file.trim_start_matches('\u{feff}').trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Visitors' seats and scores hang on these, so they must never change.
    #[test]
    fn a_token_follows_from_the_secret_and_the_proof_alone() {
        let key =
            "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINdamAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea";
        let proofs = [
            Proof::Key(Box::new(key.parse().unwrap())),
            Proof::in_login("ann+00112233445566778899").1.unwrap(),
        ];
        for secret in ["a".repeat(64), format!("\u{feff}{}\r\n", "a".repeat(64))] {
            let secrets = Secrets::new(&Secrets::new_host_key().unwrap(), &secret).unwrap();
            assert_eq!(
                proofs
                    .each_ref()
                    .map(|proof| secrets.token(proof)[..16].to_owned()),
                ["bf713eb0856d4460", "c0c3ee0c22edcbe9"]
            );
        }
    }
}
