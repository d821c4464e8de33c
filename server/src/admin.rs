//! `sweepers-server admin`: a client of a running server's AdminService.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use sweepers_api::{Address, Client, Status, pb, printable};

use crate::limits::sanctions::{moment, stored_target};

#[derive(clap::Args)]
pub(crate) struct Admin {
    /// The server, or any node of a cluster. Put https:// first for TLS.
    #[arg(
        long,
        global = true,
        env = "SWEEPERS_SERVER",
        default_value = "127.0.0.1:50051",
        value_name = "HOST[:PORT]"
    )]
    server: Address,

    /// For https://, trusts these PEM certificates in place of the system's.
    #[arg(long, global = true, env = "SWEEPERS_CA", value_name = "FILE")]
    ca: Option<PathBuf>,

    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Args)]
struct Terms {
    /// What the offender is told.
    #[arg(long, default_value = "", hide_default_value = true)]
    reason: String,

    /// How long it lasts, such as 30m or 7d. Default: until it is lifted.
    #[arg(long = "for", value_name = "TIME", value_parser = length)]
    lasts: Option<u64>,
}

/// In milliseconds. On the wire, zero would mean the default.
fn length(text: &str) -> Result<u64> {
    let length = humantime::parse_duration(text)?;
    anyhow::ensure!(length >= Duration::from_secs(1), "it must be at least 1s");
    Ok(length.as_millis().try_into().unwrap_or(u64::MAX))
}

#[derive(clap::Subcommand)]
enum Action {
    /// Lists who is in a room, watching or searching: tag, address, room and name.
    Online,
    /// Keeps a player, an address or a range out.
    Ban {
        /// A tag, a full id, an address, or a range such as 203.0.113.0/24.
        target: String,
        #[command(flatten)]
        terms: Terms,
    },
    /// Lifts a ban.
    Unban {
        /// As it was given to `ban`.
        target: String,
    },
    /// Keeps a player from chatting.
    Mute {
        /// Their tag or full id.
        tag: String,
        #[command(flatten)]
        terms: Terms,
    },
    /// Lifts a mute.
    Unmute {
        /// Their tag or full id.
        tag: String,
    },
    /// Lists the bans and mutes that stand.
    Bans,
    /// Erases a player's name, chat, rating, scores and solo replays, for good.
    Erase {
        /// Their tag or full id.
        tag: String,
    },
    /// Tells everybody something.
    Announce {
        /// Up to 200 characters. Empty withdraws the announcement.
        text: String,
        /// How long those who come later are told too. Default: 1h.
        #[arg(long = "for", value_name = "TIME", value_parser = length)]
        lasts: Option<u64>,
    },
    /// Ends a room and frees its name.
    Close {
        /// Its name.
        room: String,
    },
    /// Removes a player's or a team's entries from a table.
    RemoveScore {
        /// Such as solo-expert.
        table: String,
        /// As `sweepers scores --json` shows it.
        holder: String,
    },
}

impl Admin {
    pub async fn run(self, token: Option<String>) -> Result<()> {
        let token = token.context("give the server's admin token, as SWEEPERS_ADMIN_TOKEN")?;
        let ca = self.ca.map(|path| {
            sweepers_limits::read_small_file(&path)
                .with_context(|| format!("cannot read {}", path.display()))
        });
        let ca = ca.transpose()?;
        let obeyed = async {
            self.action
                .send(&Client::new(&self.server, ca.as_deref())?.with_token(Some(token)))
                .await
        };
        let lines = obeyed
            .await
            .map_err(|status| anyhow!("{}", status.message()))?;
        Ok(lines
            .iter()
            .try_for_each(|line| writeln!(io::stdout(), "{}", printable(line)))?)
    }
}

impl Action {
    /// Returns what to print.
    async fn send(self, client: &Client) -> Result<Vec<String>, Status> {
        match self {
            Self::Online => return Ok(online(client.call(pb::ListOnlineRequest {}).await?)),
            Self::Bans => {
                return Ok(client
                    .call(pb::ListSanctionsRequest {})
                    .await?
                    .sanctions
                    .iter()
                    .map(sanction)
                    .collect());
            }
            Self::Ban { target, terms } => ban(client, target, Some(terms)).await?,
            Self::Unban { target } => ban(client, target, None).await?,
            Self::Mute {
                tag,
                terms: Terms { reason, lasts },
            } => {
                client
                    .call(pb::MutePlayerRequest {
                        tag,
                        lift: false,
                        reason,
                        duration_ms: lasts.unwrap_or(0),
                    })
                    .await?;
            }
            Self::Unmute { tag } => {
                _ = client
                    .call(pb::MutePlayerRequest {
                        tag,
                        lift: true,
                        ..Default::default()
                    })
                    .await?
            }
            Self::Erase { tag } => _ = client.call(pb::ErasePlayerRequest { tag }).await?,
            Self::Announce { text, lasts } => {
                _ = client
                    .call(pb::AnnounceRequest {
                        text,
                        duration_ms: lasts.unwrap_or(0),
                    })
                    .await?
            }
            Self::Close { room } => _ = client.call(pb::CloseRoomRequest { room }).await?,
            Self::RemoveScore { table, holder } => {
                _ = client
                    .call(pb::RemoveScoreRequest { table, holder })
                    .await?
            }
        }
        Ok(vec!["done".to_owned()])
    }
}

/// Without `terms`, it lifts the ban.
async fn ban(client: &Client, target: String, terms: Option<Terms>) -> Result<(), Status> {
    let lift = terms.is_none();
    let (reason, duration_ms) = terms
        .map(|terms| (terms.reason, terms.lasts.unwrap_or(0)))
        .unwrap_or_default();
    if target.contains(['.', ':', '/']) {
        client
            .call(pb::BanRequest {
                address: target,
                lift,
                reason,
                duration_ms,
            })
            .await
            .map(drop)
    } else {
        client
            .call(pb::BanPlayerRequest {
                tag: target,
                lift,
                reason,
                duration_ms,
            })
            .await
            .map(drop)
    }
}

fn online(list: pb::ListOnlineResponse) -> Vec<String> {
    let or = |text: &str, if_empty: &str| if text.is_empty() { if_empty } else { text }.to_owned();
    let line = |it: &pb::Attendee| {
        let (tag, room, kind) = (
            or(&it.tag, "-"),
            or(&it.room, "(searching)"),
            if it.bot { "bot" } else { "person" },
        );
        format!(
            "{tag:8}  {:15}  {room:16}  {kind:6}  {}",
            it.address, it.name
        )
    };
    let missing = (list.silent_nodes > 0)
        .then(|| format!("nodes that did not answer: {}", list.silent_nodes));
    list.attendees.iter().map(line).chain(missing).collect()
}

fn sanction(it: &pb::Sanction) -> String {
    let kind = if it.kind() == pb::SanctionKind::Mute {
        "mute"
    } else {
        "ban"
    };
    let until = if it.until_ms == 0 {
        "for good".to_owned()
    } else {
        format!("until {}", moment(it.until_ms))
    };
    format!(
        "{kind:4}  {:32}  {until:26}  {}",
        stored_target(it),
        it.reason
    )
}
