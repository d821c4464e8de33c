//! The result of SSH authentication.

use russh::keys::PublicKey;

/// The number of random bytes in a guest's code.
const GUEST_CODE_BYTES: usize = 10;

/// Somebody who has logged in.
#[derive(Clone)]
pub struct Login {
    /// The SSH user name, without any guest's code. It is the default name of their player.
    pub user_name: String,
    pub proof: IdentityProof,
}

/// What shows that a visitor is the same one as on an earlier visit.
#[derive(Clone)]
pub enum IdentityProof {
    /// A public key with which they have signed.
    Key(Box<PublicKey>),
    /// A random code for a visitor without a key. They come back by logging in as `NAME+CODE`.
    GuestCode { code: String, is_new: bool },
}

impl IdentityProof {
    pub fn new_guest() -> Self {
        Self::GuestCode {
            code: hex::encode(rand::random::<[u8; GUEST_CODE_BYTES]>()),
            is_new: true,
        }
    }

    /// Splits an SSH user name of the form `NAME+CODE`, or `NAME+new` for a new guest. Any other is
    /// returned whole.
    pub fn split_user_name(user: &str) -> (&str, Option<Self>) {
        if let Some(name) = user.strip_suffix("+new") {
            return (name, Some(Self::new_guest()));
        }
        if let Some((name, code)) = user.rsplit_once('+')
            && hex::decode(code).is_ok_and(|bytes| bytes.len() == GUEST_CODE_BYTES)
        {
            let proof = Self::GuestCode {
                code: code.to_lowercase(),
                is_new: false,
            };
            return (name, Some(proof));
        }
        (user, None)
    }
}
