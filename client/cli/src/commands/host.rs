//! `sweepers host`, which runs a server for friends and puts the player in its room or its world.

use anyhow::{Result, ensure};
use sweepers_core::commands::room_args::RoomArgs;
use sweepers_core::context::ClientContext;
use sweepers_core::frontend::Frontend;
use sweepers_core::games::hosting::{self, HostedGame};
use sweepers_core::room::invitation::ListenAddrs;

use crate::args::HostArgs;

pub async fn run(
    args: HostArgs,
    context: &ClientContext,
    frontend: &mut impl Frontend,
) -> Result<()> {
    let ssh_listen = if args.no_ssh {
        None
    } else {
        args.ssh_listen.or(ListenAddrs::at(args.listen).ssh_listen)
    };
    let listen_addrs = ListenAddrs {
        listen: args.listen,
        ssh_listen,
        public_address: args.public_address,
        is_open: args.open,
    };
    let has_rules = args.rules != RoomArgs::default();
    if args.world {
        ensure!(
            !has_rules,
            "the world has its own rules, so a room's cannot apply"
        );
        return hosting::host_world(frontend, context, listen_addrs).await;
    }
    let mut plan = args.rules.plan(&*context.platform)?;
    plan.options.wait_for_host = !args.no_wait;
    let party = HostedGame {
        room: args.room,
        listen_addrs,
        plan,
        changes_rules: args.no_wait || has_rules,
    };
    party.host(frontend, context).await
}
