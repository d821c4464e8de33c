//! One visit: a run of the client for somebody at the other end of an SSH channel.

mod advice;
mod args;
mod platform;
mod request;
mod solo_rooms;
mod streams;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::FutureExt;
use russh::server::Msg;
use russh::{Channel, ChannelReadHalf};
use sweepers_api::{Address, subscriber};
use sweepers_core::commands::App;
use sweepers_core::context::ClientContext;
use sweepers_core::games::solo::{self, Unfinished};
use sweepers_core::line::Console;
use sweepers_core::platform::Watching;
use sweepers_core::platform::compute::Compute;
use sweepers_core::text::error_text;
use sweepers_game::PlayerName;
use sweepers_tui::{Capabilities, Keymap, LookAndFeel, Preferences, Quit, Ui};
use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout};

use self::args::{ParseFailure, SshArgs, SshCommand};
use self::platform::VisitorPlatform;
pub use self::request::{SessionRequest, truncate_field};
use self::streams::VisitOutput;
use crate::config::seconds;
use crate::identity::{IdentityProof, Login};
use crate::input::{InputForwarder, InputSink, edit_lines, wait_until_idle};
use crate::liveness::LastHeard;
use crate::output::{RemoteTerminal, WindowState, outbox};
use crate::state::GatewayState;
use crate::stop::StopRequest;

/// How many keys, and how many bytes of a script, may wait to be read. Any more wait in the
/// visitor's own SSH client.
const MAX_QUEUED_KEYS: usize = 64;
const MAX_QUEUED_BYTES: usize = 4_096;
/// How long a visit that is being stopped may take to send its last moves.
const STOP_GRACE_PERIOD: Duration = Duration::from_millis(2_500);
/// A visitor counts as a player once a visit that takes a seat has lasted this long.
const MIN_PLAY_TIME: Duration = Duration::from_secs(30);

const EXIT_SUCCESS: u32 = 0;
const EXIT_FAILURE: u32 = 1;
const EXIT_USAGE: u32 = 2;

pub struct Visit<'a> {
    pub state: &'a GatewayState,
    pub login: Login,
    pub visitor_address: IpAddr,
    /// The address that this visitor connected to.
    pub gateway_address: SocketAddr,
    pub last_heard: LastHeard,
    pub stop: StopRequest,
}

impl Visit<'_> {
    /// Runs the visitor's command while delivering its output, and then closes the channel.
    pub async fn run(self, request: SessionRequest, channel: Channel<Msg>) {
        let (from_visitor, to_visitor) = channel.split();
        let (outbox, chunks) = outbox::channel();
        let output = VisitOutput {
            outbox,
            window: Arc::default(),
            is_terminal: request.terminal_size.is_some(),
        };
        let metrics = &self.state.metrics;
        let read_timeout = seconds(self.state.config.limits.unread_seconds);
        let deliver = async {
            let delivered = outbox::deliver(chunks, &to_visitor, read_timeout, metrics).await;
            self.stop.request();
            delivered
        };
        let (status, delivered) =
            tokio::join!(self.handle_request(request, from_visitor, output), deliver);
        if delivered.is_err() {
            metrics.count_refusal("UNREAD");
            return;
        }
        let close = async {
            to_visitor.exit_status(status).await?;
            to_visitor.eof().await?;
            to_visitor.close().await
        };
        _ = timeout(read_timeout, close).await;
    }

    /// Parses and runs the command line, reports any error, and returns the exit status.
    async fn handle_request(
        &self,
        request: SessionRequest,
        channel: ChannelReadHalf,
        output: VisitOutput,
    ) -> u32 {
        let args = match request.command.as_deref().map(SshArgs::parse_line) {
            Ok(Ok(args)) => args,
            Ok(Err(ParseFailure::Help(help))) => {
                return match output.stdout().write_all(help.as_bytes()).await {
                    Ok(()) => EXIT_SUCCESS,
                    Err(_) => EXIT_FAILURE,
                };
            }
            Ok(Err(ParseFailure::Invalid(message))) => {
                output.print_error(&message).await;
                return EXIT_USAGE;
            }
            Err(refusal) => {
                output.print_error(refusal).await;
                return EXIT_FAILURE;
            }
        };

        // A panic is caught so that the visitor's terminal is still restored.
        let client = Box::pin(self.run_client(args, &request, channel, &output));
        let mut result = AssertUnwindSafe(client)
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Err(anyhow!("the gateway has a bug; your game is saved")));
        output.restore_terminal().await;
        if let Some(reason) = self.stop.reason() {
            result = Err(anyhow!(reason));
        }
        match result {
            Err(error) if !visitor_has_left(&error) => {
                output.print_error(&error_text::error(&error)).await;
                EXIT_FAILURE
            }
            _ => EXIT_SUCCESS,
        }
    }

    /// Sets the client up for this visitor, advises a new one, and runs their command.
    async fn run_client(
        &self,
        args: SshArgs,
        request: &SessionRequest,
        channel: ChannelReadHalf,
        output: &VisitOutput,
    ) -> Result<()> {
        let public_address = match &self.state.config.public_address {
            Some(address) => address.clone(),
            None => self.gateway_address.into(),
        };
        let chosen_name = args.flags.name.clone();
        let platform = self
            .load_platform(&public_address, chosen_name.clone())
            .await?;
        let visitor = platform.visitor.clone();
        if let IdentityProof::Key(key) = &self.login.proof
            && platform.has_new_key
        {
            let advice = advice::for_new_key(&public_address, key);
            output.stderr().write_all(advice.as_bytes()).await?;
        }
        let context = ClientContext {
            platform: Arc::new(platform),
            chosen_name,
            server: Some(public_address.clone()),
            retry: Default::default(),
        };

        let kind = match self.login.proof {
            IdentityProof::Key(_) => "key",
            IdentityProof::GuestCode { .. } => "guest",
        };
        self.state.metrics.count_visit(kind);
        tracing::debug!(address = %self.visitor_address, name = ?context.name().as_str(), kind, "a visitor came");

        let takes_a_seat = args.takes_a_seat();
        if let IdentityProof::GuestCode { code, is_new: true } = &self.login.proof
            && takes_a_seat
        {
            let advice = advice::for_guest(&public_address, code);
            output.stderr().write_all(advice.as_bytes()).await?;
        }
        let started = Instant::now();
        let result = self
            .run_command(context, args, request, channel, output)
            .await;
        if takes_a_seat && started.elapsed() >= MIN_PLAY_TIME {
            self.state.visitors.mark_as_player(&visitor).await;
        }
        result
    }

    /// Makes this visitor's connection to the game server, and loads their settings and name.
    async fn load_platform(
        &self,
        public_address: &Address,
        chosen_name: Option<PlayerName>,
    ) -> Result<VisitorPlatform> {
        let config = &self.state.config;
        let last_heard = self.last_heard.clone();
        let server = config
            .server
            .for_visitor(
                self.visitor_address,
                public_address,
                config.gateway_token.as_deref(),
            )?
            .answering_while(move || last_heard.is_responsive());
        let compute = Compute {
            pool: self.state.admission.compute.clone(),
            address: subscriber(self.visitor_address),
            has_gone: self.stop.token.clone(),
        };
        VisitorPlatform::new(self.state, &self.login, chosen_name, server, compute).await
    }

    /// Runs the command on a screen or in line mode, and feeds it the visitor's input.
    async fn run_command(
        &self,
        context: ClientContext,
        args: SshArgs,
        request: &SessionRequest,
        channel: ChannelReadHalf,
        output: &VisitOutput,
    ) -> Result<()> {
        let takes_a_seat = args.takes_a_seat();
        let SshArgs { command, flags } = args;
        let variable = |name: &str| request.variables.get(name).cloned().unwrap_or_default();
        let has_screen =
            output.is_terminal && variable("TERM") != "dumb" && !flags.plain && !flags.json;
        let size = request.terminal_size.unwrap_or_default();
        output.window.resize(size, &self.state.config.limits);

        // Line mode reads from `line_reader`. In a terminal the line editor writes to the other
        // end, and otherwise the visitor's bytes go there directly.
        let (key_sender, keys) = mpsc::channel(MAX_QUEUED_KEYS);
        let (line_writer, line_reader) = tokio::io::duplex(MAX_QUEUED_BYTES);
        let (sink, editor_output) = if has_screen {
            (InputSink::Screen(key_sender), None)
        } else if output.is_terminal {
            (InputSink::LineEditor(key_sender), Some(line_writer))
        } else {
            (InputSink::Pipe(line_writer), None)
        };

        // A visitor has no config file, so the preferences that they give as flags are saved.
        flags.preferences.save(&context);
        let look = LookAndFeel::new(
            Preferences::default(),
            Capabilities::detect(variable),
            Keymap::default(),
        )
        .with(Preferences::load(&context));
        let watching = context.environment().watching.clone();
        // When a connection drops, the last frame is all that a guest can still read.
        let way_back = match (&self.login.proof, context.only_server()) {
            (IdentityProof::GuestCode { code, is_new: true }, Some(gateway)) if takes_a_seat => {
                Some(advice::way_back(gateway, code))
            }
            _ => None,
        };
        let mut app = App {
            context,
            console: output.console(tokio::io::empty(), &self.stop.token, flags.json),
        };

        let play = async {
            if has_screen {
                let terminal = RemoteTerminal::new(
                    output.window.clone(),
                    keys,
                    output.outbox.clone(),
                    self.state.buffers.clone(),
                );
                let screen = &mut Ui::new(terminal, look);
                screen.footnote = way_back;
                return match command {
                    Some(command) => Box::pin(command.run(&mut app, screen)).await,
                    None => Box::pin(sweepers_tui::start_screen(screen, &mut app.context)).await,
                };
            }
            let edit = async {
                if let Some(lines) = editor_output {
                    _ = edit_lines(keys, output.stdout(), lines).await;
                }
                // The command goes on after the end of its input.
                std::future::pending().await
            };
            let console = &mut output.console(line_reader, &self.stop.token, flags.json);
            tokio::select! {
                result = Box::pin(run_in_line_mode(command, &mut app, console)) => result,
                never = edit => never,
            }
        };
        let until_stopped = async {
            self.forward_input(sink, channel, &output.window, &watching)
                .await;
            // The sink is gone now, which makes a screen quit. A command that has no moves to send
            // is dropped at once, so that the server stops working for it.
            if has_screen || takes_a_seat {
                sleep(STOP_GRACE_PERIOD).await;
            }
        };
        tokio::select! {
            biased;
            () = until_stopped => Ok(()),
            result = play => result,
        }
    }

    /// Forwards input until the visitor leaves, is idle for too long, or the visit is stopped.
    async fn forward_input(
        &self,
        sink: InputSink,
        channel: ChannelReadHalf,
        window: &WindowState,
        watching: &Watching,
    ) {
        let limits = &self.state.config.limits;
        let (activity_sender, activity) = watch::channel(());
        let forwarder = InputForwarder {
            sink,
            window,
            limits,
            stop: &self.stop,
            activity: activity_sender,
        };
        tokio::select! {
            () = forwarder.run(channel) => self.stop.request(),
            true = wait_until_idle(activity, watching, seconds(limits.idle_seconds)) => {
                self.state.metrics.count_refusal("IDLE");
                self.stop.request_with_reason(format!(
                    "you typed nothing for {} s (--idle-seconds)",
                    limits.idle_seconds
                ));
            }
            () = self.stop.token.cancelled() => {}
        }
    }
}

/// Line mode has no start screen, so without a command it starts a solo game.
async fn run_in_line_mode(
    command: Option<SshCommand>,
    app: &mut App,
    console: &mut Console,
) -> Result<()> {
    match command {
        Some(command) => command.run(app, console).await,
        None => solo::play(console, &app.context, None, Unfinished::Ask).await,
    }
}

/// Whether `error` only says that the visitor has quit or has closed their output.
fn visitor_has_left(error: &anyhow::Error) -> bool {
    let is_broken_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    error.is::<Quit>() || error.downcast_ref().is_some_and(is_broken_pipe)
}
