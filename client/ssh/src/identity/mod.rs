//! Who a visitor is, and what the gateway keeps about them.
//!
//! There are no accounts. A visitor is known by their SSH key or by a guest's code, from which the
//! gateway derives their token for the game server.

mod login;
mod secrets;
mod visitors;

pub use login::{IdentityProof, Login};
pub use secrets::GatewaySecrets;
pub use visitors::{ActiveVisitors, VisitorState, VisitorStore};
