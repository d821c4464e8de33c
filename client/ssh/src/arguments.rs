//! A visitor's command line: the client's own, less what needs a machine.

use anyhow::{Result, bail};
use clap::Parser;
use clap::error::ErrorKind;
use sweepers_core::commands::room_args::RoomArgs;
use sweepers_core::commands::{App, Command};
use sweepers_core::frontend::Frontend;
use sweepers_core::text::error_text;
use sweepers_game::RoomName;
use sweepers_tui::CommonFlags;

const WHAT_IS_MISSING: &str = "over SSH there is no shell, file, config or other server";

/// Multiplayer Minesweeper. Without a command, it opens the start screen.
#[derive(Parser)]
#[command(
    name = "sweepers",
    bin_name = "ssh -t HOST",
    version,
    no_binary_name = true,
    term_width = 80
)]
#[command(
    after_help = "An address is /ROOM. A name, a theme and the like are kept for your next visit."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub wish: Option<Wish>,
    #[command(flatten)]
    pub flags: CommonFlags,
}

#[derive(clap::Subcommand)]
pub enum Wish {
    #[command(flatten)]
    Anywhere(Command),
    /// Makes a room for friends, with you in it.
    Host {
        /// The room's name. Default: a made-up one.
        #[arg(long, value_parser = RoomName::new)]
        room: Option<RoomName>,
        /// Starts at once. By default the room waits for you to start it.
        #[arg(long, conflicts_with = "wait")]
        no_wait: bool,
        #[command(flatten)]
        rules: RoomArgs,
    },
}

/// Why a command line leads to no command.
pub enum Unparsed {
    Help(String),
    Wrong(String),
}

impl Arguments {
    pub fn read(line: &str) -> Result<Self, Unparsed> {
        let words = shlex::split(line)
            .ok_or_else(|| Unparsed::Wrong("a quote is not closed".to_owned()))?;
        // The line that the installed client's players pass on works here too.
        let words = words.into_iter().skip_while(|word| word == "sweepers");
        Self::try_parse_from(words).map_err(|error| match error.kind() {
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Unparsed::Help(error.to_string()),
            ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument => Unparsed::Wrong(format!(
                "{}; {WHAT_IS_MISSING} (see help)",
                error_text::usage_error(&error)
            )),
            _ => Unparsed::Wrong(format!("{} (see help)", error_text::usage_error(&error))),
        })
    }

    /// Whether the visitor will have something to come back to.
    pub fn takes_a_seat(&self) -> bool {
        match &self.wish {
            Some(Wish::Anywhere(command)) => {
                matches!(
                    command,
                    Command::Solo { .. }
                        | Command::Join(_)
                        | Command::Match(_)
                        | Command::World { .. }
                        | Command::Daily { show: false, .. }
                        | Command::Create { .. }
                )
            }
            Some(Wish::Host { .. }) | None => true,
        }
    }
}

impl Wish {
    pub async fn fulfil(self, app: &mut App, front: &mut impl Frontend) -> Result<()> {
        let (room, no_wait, rules) = match self {
            Self::Anywhere(command) => return app.run(command, front).await,
            Self::Host {
                room,
                no_wait,
                rules,
            } => (room, no_wait, rules),
        };
        let context = &app.context;
        let (Some(server), mut plan) = (context.server.clone(), rules.plan(&*context.platform)?)
        else {
            bail!("there is no server");
        };
        plan.options.wait_for_host = !no_wait;
        let sit = async {
            let made = context
                .create(
                    &server.into(),
                    room.as_ref().map_or("", RoomName::as_str),
                    &plan,
                )
                .await?;
            context.visit(&made.address).await
        };
        let mut entry = app.console.wait_with(&context.retry, sit).await?;
        entry.notice = Some(format!(
            "Friends type: {}",
            context.join_line(entry.client.address())
        ));
        front.play(entry).await
    }
}
