//! A visitor's command line. It is that of the installed client, without the commands and flags
//! that need a machine of one's own.
//!
//! The doc comments on the clap types are the text of `help`.

use anyhow::{Result, bail};
use clap::error::ErrorKind;
use clap::{Arg, CommandFactory, FromArgMatches, Parser};
use sweepers_core::commands::room_args::RoomArgs;
use sweepers_core::commands::{App, Command};
use sweepers_core::frontend::Frontend;
use sweepers_core::text::error_text;
use sweepers_game::RoomName;
use sweepers_tui::CommonFlags;

const UNAVAILABLE_OVER_SSH: &str = "over SSH there is no shell, file, config or other server";

/// Multiplayer Minesweeper. Without a command, it opens the start screen.
#[derive(Parser)]
#[command(
    name = "sweepers",
    bin_name = "ssh -t HOST",
    version,
    no_binary_name = true,
    term_width = 80
)]
#[command(after_help = "Your name, theme and other settings are kept for your next visit.")]
pub struct SshArgs {
    #[command(subcommand)]
    pub command: Option<SshCommand>,
    #[command(flatten)]
    pub flags: CommonFlags,
}

#[derive(clap::Subcommand)]
pub enum SshCommand {
    #[command(flatten)]
    Common(Command),
    /// Makes a room for friends, with you in it.
    Host {
        /// The room's name. Default: a random one.
        #[arg(long, value_parser = RoomName::new)]
        room: Option<RoomName>,
        /// Starts at once. By default the room waits for you to start it.
        #[arg(long, conflicts_with = "wait")]
        no_wait: bool,
        #[command(flatten)]
        rules: RoomArgs,
    },
}

/// Why a command line gives no command to run.
pub enum ParseFailure {
    /// The visitor asked for the help or the version, which is this text.
    Help(String),
    /// The command line has an error, which this text describes.
    Invalid(String),
}

impl SshArgs {
    pub fn parse_line(line: &str) -> Result<Self, ParseFailure> {
        let words = shlex::split(line)
            .ok_or_else(|| ParseFailure::Invalid("a quote is not closed".to_owned()))?;
        // Skip a leading "sweepers", so that an invitation from the installed client works here
        // too.
        let words = words.into_iter().skip_while(|word| word == "sweepers");
        let matches = help_for_visitors(Self::command()).try_get_matches_from(words);
        matches
            .and_then(|matches| Self::from_arg_matches(&matches))
            .map_err(|error| match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
                    ParseFailure::Help(error.to_string())
                }
                ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument => {
                    ParseFailure::Invalid(format!(
                        "{}; {UNAVAILABLE_OVER_SSH} (see help)",
                        error_text::usage_error(&error)
                    ))
                }
                _ => {
                    ParseFailure::Invalid(format!("{} (see help)", error_text::usage_error(&error)))
                }
            })
    }

    /// Whether the command starts or joins a game, which the visitor may want to come back to.
    pub fn takes_a_seat(&self) -> bool {
        match &self.command {
            Some(SshCommand::Common(command)) => {
                matches!(
                    command,
                    Command::Solo { .. }
                        | Command::Join(_)
                        | Command::Match(_)
                        | Command::Challenge { share: false, .. }
                        | Command::World { .. }
                        | Command::Daily { show: false, .. }
                        | Command::Create { .. }
                )
            }
            Some(SshCommand::Host { .. }) | None => true,
        }
    }
}

/// Hides from the help whatever needs files, local games or another server. Those still parse, so
/// that a visitor who tries one is told why it cannot work.
fn help_for_visitors(command: clap::Command) -> clap::Command {
    let adapt_argument = |argument: Arg| match argument.get_id().as_str() {
        "board" | "save" | "local" | "import" => argument.hide(true),
        "target" => argument.value_name("/ROOM").help("The room"),
        "challenge" => argument
            .value_name("/ID")
            .help("The id of a replay of a solo win. Without one, it opens a race for two"),
        "source" => argument
            .value_name("ID")
            .help("A replay's id, as `replays` lists it"),
        _ => argument,
    };
    command.mut_subcommands(|command| {
        let needs_installed_client = command.get_name() == "bots";
        command
            .hide(needs_installed_client)
            .mut_args(adapt_argument)
    })
}

impl SshCommand {
    pub async fn run(self, app: &mut App, frontend: &mut impl Frontend) -> Result<()> {
        let (room, no_wait, rules) = match self {
            Self::Common(command) => return app.run(command, frontend).await,
            Self::Host {
                room,
                no_wait,
                rules,
            } => (room, no_wait, rules),
        };
        let context = &app.context;
        let mut plan = rules.plan(&*context.platform)?;
        let Some(server) = context.server.clone() else {
            bail!("there is no server");
        };
        plan.options.wait_for_host = !no_wait;
        let create_and_join = async {
            let name = room.as_ref().map_or("", RoomName::as_str);
            let created = context.create(&server.into(), name, &plan).await?;
            context.join_remote(&created.address).await
        };
        let mut entry = app
            .console
            .wait_with(&context.retry, create_and_join)
            .await?;
        entry.notice = Some(format!(
            "Friends type: {}",
            context.join_line(entry.client.address())
        ));
        frontend.play(entry).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_help_offers_files_or_local_games() {
        let mut overview = help_for_visitors(SshArgs::command());
        let mut help = overview.render_long_help().to_string();
        for command in overview.get_subcommands_mut() {
            help += &command.render_long_help().to_string();
        }
        for word in [
            "FILE",
            " file",
            "--local",
            "local game",
            "this machine",
            "video",
            "PORT",
        ] {
            assert!(!help.contains(word), "{word}");
        }
    }
}
