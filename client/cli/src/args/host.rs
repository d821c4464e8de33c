//! The arguments of `sweepers host`. Their doc comments are the text of `--help`.

use std::net::SocketAddr;

use sweepers_api::{Address, AddressError};
use sweepers_core::commands::room_args::RoomArgs;
use sweepers_core::room::invitation::ListenAddrs;
use sweepers_game::RoomName;

#[derive(clap::Args)]
pub struct HostArgs {
    /// A name for the room. Five secret words, the invitation, are added to it unless you give --open.
    #[arg(long, value_parser = RoomName::new)]
    pub room: Option<RoomName>,
    /// Lets in everybody who can reach this machine. By default, friends need the invitation.
    #[arg(long)]
    pub open: bool,
    /// The address and the port to listen on.
    #[arg(long, default_value_t = ListenAddrs::USUAL_LISTEN, value_name = "IP:PORT")]
    pub listen: SocketAddr,
    /// The address and the port for friends who use SSH. Default: port 2222 of the same interfaces.
    #[arg(long, value_name = "IP:PORT")]
    pub ssh_listen: Option<SocketAddr>,
    /// Does not listen for SSH.
    #[arg(long, conflicts_with = "ssh_listen")]
    pub no_ssh: bool,
    /// The address to give to friends, if they come through a tunnel or a forwarded port.
    #[arg(long, value_name = "HOST[:PORT]", value_parser = parse_without_tls)]
    pub public_address: Option<Address>,
    /// Starts at once. By default the room waits for you to start it.
    #[arg(long, conflicts_with = "wait")]
    pub no_wait: bool,
    /// Hosts the endless world instead of a room.
    #[arg(long, conflicts_with_all = ["room", "no_wait"])]
    pub world: bool,
    #[command(flatten)]
    pub rules: RoomArgs,
}

/// Parses an address, and assumes `http://` if it has no scheme. Elsewhere a bare name means HTTPS,
/// but a hosted game has no TLS.
fn parse_without_tls(text: &str) -> Result<Address, AddressError> {
    if text.contains("://") {
        text.parse()
    } else {
        format!("http://{}", text.trim()).parse()
    }
}
