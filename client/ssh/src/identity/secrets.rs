//! The gateway's host key, and the secret from which it derives each visitor's token.

use std::io;

use anyhow::{Context, Result, ensure};
use russh::keys::ssh_key::LineEnding;
use russh::keys::ssh_key::private::EcdsaKeypair;
use russh::keys::{Algorithm, HashAlg, PrivateKey};
use sha2::{Digest, Sha256};

use super::login::IdentityProof;

const MIN_SECRET_LENGTH: usize = 32;

pub struct GatewaySecrets {
    pub(crate) host_key: PrivateKey,
    /// A second host key, for clients that cannot check an Ed25519 one.
    pub(crate) ecdsa_host_key: PrivateKey,
    /// The SHA-256 hash of the secret.
    secret: [u8; 32],
}

impl GatewaySecrets {
    /// Generates a private key, in OpenSSH's format.
    pub fn new_host_key() -> io::Result<String> {
        let key =
            PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).map_err(io::Error::other)?;
        Ok(key
            .to_openssh(LineEnding::LF)
            .map_err(io::Error::other)?
            .to_string())
    }

    /// Takes the contents of the files `host_key` and `secret`.
    pub fn new(host_key: &str, secret: &str) -> Result<Self> {
        let secret = trim_file(secret);
        let host_key = PrivateKey::from_openssh(trim_file(host_key))
            .ok()
            .context("host_key is not an OpenSSH private key")?;
        ensure!(!host_key.is_encrypted(), "host_key has a passphrase");
        ensure!(
            secret.len() >= MIN_SECRET_LENGTH,
            "secret has fewer than {MIN_SECRET_LENGTH} characters"
        );
        let secret = Sha256::digest(secret).into();
        Ok(Self {
            host_key,
            ecdsa_host_key: derive_ecdsa_key(&secret)?,
            secret,
        })
    }

    /// The public host key, in the format of a `known_hosts` file.
    pub fn public_key(&self) -> String {
        self.host_key.public_key().to_string()
    }

    pub(crate) fn fingerprint(&self) -> String {
        self.host_key.fingerprint(HashAlg::Sha256).to_string()
    }

    /// Derives a visitor's token for the game server. Anybody can know a public key, so only the
    /// secret keeps others from deriving the same token.
    pub(crate) fn token(&self, proof: &IdentityProof) -> String {
        let proof = match proof {
            IdentityProof::Key(key) => format!("key {}", key.fingerprint(HashAlg::Sha256)),
            IdentityProof::GuestCode { code, .. } => format!("guest {code}"),
        };
        hex::encode(
            Sha256::new_with_prefix(self.secret)
                .chain_update(Sha256::digest(proof))
                .finalize(),
        )
    }
}

/// Derives the key from the secret, so that it needs no file, and gateways that share a folder have
/// the same one. The label keeps it apart from every token.
fn derive_ecdsa_key(secret: &[u8; 32]) -> Result<PrivateKey> {
    let scalar = Sha256::new_with_prefix(secret)
        .chain_update("ecdsa host key")
        .finalize();
    let private = p256::SecretKey::from_slice(&scalar)
        .ok()
        .context("secret gives no ECDSA key; choose another")?;
    let pair = EcdsaKeypair::NistP256 {
        public: private.public_key().into(),
        private: private.into(),
    };
    Ok(pair.into())
}

/// Removes the byte order mark and the whitespace that an editor may add, so that a copied secret
/// still gives the same tokens.
fn trim_file(file: &str) -> &str {
    file.trim_start_matches('\u{feff}').trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Visitors' seats and scores belong to their tokens, so these values must never change.
    #[test]
    fn a_token_follows_from_the_secret_and_the_proof_alone() {
        let key =
            "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINdamAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea";
        let proofs = [
            IdentityProof::Key(Box::new(key.parse().unwrap())),
            IdentityProof::split_user_name("ann+00112233445566778899")
                .1
                .unwrap(),
        ];
        for secret in ["a".repeat(64), format!("\u{feff}{}\r\n", "a".repeat(64))] {
            let secrets =
                GatewaySecrets::new(&GatewaySecrets::new_host_key().unwrap(), &secret).unwrap();
            assert_eq!(
                proofs
                    .each_ref()
                    .map(|proof| secrets.token(proof)[..16].to_owned()),
                ["bf713eb0856d4460", "c0c3ee0c22edcbe9"]
            );
        }
    }
}
