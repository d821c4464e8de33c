//! The `sweepers-server admin` subcommand, which is a client of a running server's `AdminService`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use sweepers_api::{Address, Client, Status, pb, printable};

use crate::limits::sanctions::{format_time, stored_target};

#[derive(clap::Args)]
pub(crate) struct AdminArgs {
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
    command: AdminCommand,
}

#[derive(clap::Args)]
struct SanctionTerms {
    /// What the offender is told.
    #[arg(long, default_value = "", hide_default_value = true)]
    reason: String,

    /// How long it lasts, such as 30m or 7d. Default: until it is lifted.
    #[arg(long = "for", value_name = "TIME", value_parser = parse_duration_ms)]
    duration_ms: Option<u64>,
}

/// Parses a duration such as `30m` into milliseconds. It refuses zero, which in a request would
/// mean the default.
fn parse_duration_ms(text: &str) -> Result<u64> {
    let length = humantime::parse_duration(text)?;
    anyhow::ensure!(length >= Duration::from_secs(1), "it must be at least 1s");
    Ok(length.as_millis().try_into().unwrap_or(u64::MAX))
}

#[derive(clap::Subcommand)]
enum AdminCommand {
    /// Lists who is in a room, watching or searching: tag, address, room and name.
    Online,
    /// Keeps a player, an address or a range out.
    Ban {
        /// A tag, a full id, an address, or a range such as 203.0.113.0/24.
        target: String,
        #[command(flatten)]
        terms: SanctionTerms,
    },
    /// Lifts a ban.
    Unban {
        /// As it was given to `ban`.
        target: String,
    },
    /// Keeps a player from chatting, and gives them a made-up name.
    Mute {
        /// Their tag or full id.
        tag: String,
        #[command(flatten)]
        terms: SanctionTerms,
    },
    /// Lifts a mute.
    Unmute {
        /// Their tag or full id.
        tag: String,
    },
    /// Lists the bans and mutes that stand.
    Bans,
    /// Lists the chat that a room still shows: room, line, tag, name and text.
    Chat {
        /// Its name, or @world.
        room: String,
    },
    /// Lists the lines of chat that players have reported, in the same form.
    Reports,
    /// Deletes a line of chat, and any report of it.
    DeleteLine {
        /// Its room, or @world.
        room: String,
        /// Its number, as `chat` and `reports` show it.
        line: u64,
    },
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
        #[arg(long = "for", value_name = "TIME", value_parser = parse_duration_ms)]
        duration_ms: Option<u64>,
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

impl AdminArgs {
    pub async fn run(self, token: Option<String>) -> Result<()> {
        let token = token.context("give the server's admin token, as SWEEPERS_ADMIN_TOKEN")?;
        let ca = match &self.ca {
            Some(path) => {
                let pem = sweepers_limits::read_small_file(path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                Some(pem)
            }
            None => None,
        };
        let only_message = |status: Status| anyhow!("{}", status.message());
        let client = Client::new(&self.server, ca.as_deref())
            .map_err(only_message)?
            .with_token(Some(token));
        for line in self.command.send(&client).await.map_err(only_message)? {
            writeln!(io::stdout(), "{}", printable(&line))?;
        }
        Ok(())
    }
}

impl AdminCommand {
    /// Makes the command's call, and returns the lines to print.
    async fn send(self, client: &Client) -> Result<Vec<String>, Status> {
        match self {
            Self::Online => {
                let list = client.call(pb::ListOnlineRequest {}).await?;
                return Ok(online_lines(&list));
            }
            Self::Bans => {
                let list = client.call(pb::ListSanctionsRequest {}).await?;
                return Ok(list.sanctions.iter().map(sanction_line).collect());
            }
            Self::Chat { room } => {
                let list = client.call(pb::ListChatRequest { room }).await?;
                return Ok(list.lines.iter().map(chat_line).collect());
            }
            Self::Reports => {
                let list = client.call(pb::ListReportsRequest {}).await?;
                return Ok(list.lines.iter().map(chat_line).collect());
            }
            Self::DeleteLine { room, line } => {
                client
                    .call(pb::DeleteChatRequest {
                        room,
                        line_id: line,
                    })
                    .await?;
            }
            Self::Ban { target, terms } => set_ban(client, target, Some(terms)).await?,
            Self::Unban { target } => set_ban(client, target, None).await?,
            Self::Mute { tag, terms } => {
                let request = pb::MutePlayerRequest {
                    tag,
                    lift: false,
                    reason: terms.reason,
                    duration_ms: terms.duration_ms.unwrap_or(0),
                };
                client.call(request).await?;
            }
            Self::Unmute { tag } => {
                let request = pb::MutePlayerRequest {
                    tag,
                    lift: true,
                    ..Default::default()
                };
                client.call(request).await?;
            }
            Self::Erase { tag } => {
                client.call(pb::ErasePlayerRequest { tag }).await?;
            }
            Self::Announce { text, duration_ms } => {
                let duration_ms = duration_ms.unwrap_or(0);
                let request = pb::AnnounceRequest { text, duration_ms };
                client.call(request).await?;
            }
            Self::Close { room } => {
                client.call(pb::CloseRoomRequest { room }).await?;
            }
            Self::RemoveScore { table, holder } => {
                let request = pb::RemoveScoreRequest { table, holder };
                client.call(request).await?;
            }
        }
        Ok(vec!["done".to_owned()])
    }
}

/// Bans an address, a range or a player. Without `terms`, it lifts the ban.
async fn set_ban(
    client: &Client,
    target: String,
    terms: Option<SanctionTerms>,
) -> Result<(), Status> {
    let lift = terms.is_none();
    let (reason, duration_ms) = match terms {
        Some(terms) => (terms.reason, terms.duration_ms.unwrap_or(0)),
        None => (String::new(), 0),
    };
    let is_address = target.contains(['.', ':', '/']);
    if is_address {
        let request = pb::BanRequest {
            address: target,
            lift,
            reason,
            duration_ms,
        };
        client.call(request).await?;
    } else {
        let request = pb::BanPlayerRequest {
            tag: target,
            lift,
            reason,
            duration_ms,
        };
        client.call(request).await?;
    }
    Ok(())
}

fn online_lines(list: &pb::ListOnlineResponse) -> Vec<String> {
    let mut lines: Vec<_> = list.attendees.iter().map(attendee_line).collect();
    if list.silent_nodes > 0 {
        lines.push(format!("nodes that did not answer: {}", list.silent_nodes));
    }
    lines
}

fn attendee_line(attendee: &pb::Attendee) -> String {
    let tag = match attendee.tag.as_str() {
        "" => "-",
        tag => tag,
    };
    let room = match attendee.room.as_str() {
        "" => "(searching)",
        room => room,
    };
    let kind = if attendee.bot { "bot" } else { "person" };
    format!(
        "{tag:8}  {:15}  {room:16}  {kind:6}  {}",
        attendee.address, attendee.name
    )
}

fn chat_line(line: &pb::ChatRecord) -> String {
    let tag = match pb::tag_of(&line.full_id) {
        "" => "-",
        tag => tag,
    };
    format!(
        "{:16}  {:6}  {tag:8}  {}: {}",
        line.room, line.line_id, line.name, line.text
    )
}

fn sanction_line(sanction: &pb::Sanction) -> String {
    let kind = if sanction.kind() == pb::SanctionKind::Mute {
        "mute"
    } else {
        "ban"
    };
    let until = match sanction.until_ms {
        0 => "for good".to_owned(),
        until_ms => format!("until {}", format_time(until_ms)),
    };
    format!(
        "{kind:4}  {:32}  {until:26}  {}",
        stored_target(sanction),
        sanction.reason
    )
}
