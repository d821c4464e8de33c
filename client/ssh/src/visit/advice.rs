//! What a first-time visitor is told about their identity.

use russh::keys::{HashAlg, PublicKey};
use sweepers_api::Address;
use sweepers_core::room::invitation::ssh_destination;

/// Explains how to choose a key. `ssh` offers an agent's keys before the one that `-i` names, and
/// the gateway accepts the first, so a visitor may have logged in with a key that they did not
/// mean.
pub fn for_new_key(gateway: &Address, key: &PublicKey) -> String {
    format!(
        "This key is new here, so you are a new player: {}\nIf you meant another key, choose it with:\n  \
         ssh -o IdentitiesOnly=yes -i KEY_FILE {}\n",
        key.fingerprint(HashAlg::Sha256),
        ssh_destination(gateway, "")
    )
}

/// Gives a guest the command with which they can come back.
pub fn for_guest(gateway: &Address, code: &str) -> String {
    format!(
        "You are a guest, because you have no SSH key. Keep this command secret. It brings you back to your games:\n  \
         {}\nWith a key, you would not need it. Make one with `ssh-keygen -t ed25519`.\n",
        guest_command(gateway, code)
    )
}

/// The same command, in one line for the bottom of the screen.
pub fn way_back(gateway: &Address, code: &str) -> String {
    format!(" To return: {}", guest_command(gateway, code))
}

fn guest_command(gateway: &Address, code: &str) -> String {
    format!(
        "ssh {}",
        ssh_destination(gateway, &format!("guest+{code}@"))
    )
}
