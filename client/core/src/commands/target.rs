//! Works out which server, room or archive a command's arguments refer to.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Result, ensure};
use sweepers_api::{Address, DEFAULT_PORT, pb};

use super::App;
use super::arguments::{AddressArg, ArchiveArgs};
use crate::context::ClientContext;
use crate::records::archive::Archive;

impl App {
    /// The address that was typed, on the configured server if it names no server itself.
    pub(super) fn address(&self, arg: &AddressArg) -> Address {
        let Some(typed) = &arg.target else {
            return self.default_server();
        };
        match &self.context.server {
            Some(server) if !typed.names_server => match typed.address.room() {
                Some(room) => server.with_room(room.clone()),
                None => server.clone(),
            },
            _ => typed.address.clone(),
        }
    }

    /// The configured server, or else the default port on this machine.
    pub(super) fn default_server(&self) -> Address {
        match &self.context.server {
            Some(server) => server.clone(),
            None => SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT)).into(),
        }
    }

    /// The archive of the server that was typed or configured. With `--local`, or with no such
    /// server, it is the archive of the player's private games.
    pub(super) fn archive(&self, args: &ArchiveArgs) -> Archive {
        let has_server = args.place.target.is_some() || self.context.server.is_some();
        if has_server && !args.local {
            Archive::Server(self.address(&args.place))
        } else {
            Archive::of_private_games(&self.context)
        }
    }

    /// Mentions `--local` if a list comes from the configured server by default. `solo` plays on
    /// this machine even when a server is configured, so the player may miss those games.
    pub(super) async fn mention_local_games(&mut self, args: &ArchiveArgs) -> Result<()> {
        let is_by_default = args.place.target.is_none() && !args.local;
        if let Some(server) = &self.context.server
            && is_by_default
            && Archive::of_private_games(&self.context).is_local()
        {
            let remark = format!(
                "This is from {}. --local shows your games on this machine.",
                server.server()
            );
            self.console.remark(&remark).await?;
        }
        Ok(())
    }
}

/// Rejects an address for the world that names a room. A hosted game is the exception, because
/// its invitation takes the place of the room's name.
pub(super) async fn check_world_address(context: &ClientContext, address: &Address) -> Result<()> {
    if address.room().is_some() {
        let client = context.connect_for_reading(address)?;
        let overview = client.call(pb::GetOverviewRequest {}).await?;
        ensure!(
            overview.invitation_only,
            "the world has no rooms; give only the server"
        );
    }
    Ok(())
}
