//! Who may use the server, and how much.

mod chat;
mod costs;
mod invitations;
mod limits;
mod moderation;
