//! One visit: the client, run for somebody at the other end of an SSH channel.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::FutureExt;
use russh::keys::{HashAlg, PublicKey};
use russh::server::Msg;
use russh::{Channel, ChannelReadHalf};
use sweepers_api::{Address, subscriber};
use sweepers_core::commands::App;
use sweepers_core::context::ClientContext;
use sweepers_core::games::solo::{self, Unfinished};
use sweepers_core::line::{Console, Streams};
use sweepers_core::platform::compute::Compute;
use sweepers_core::room::invitation::ssh_destination;
use sweepers_core::text::error_text;
use sweepers_tui::{Abilities, Keymap, Look, Preferences, Quit, Ui};
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout};

use crate::arguments::{Arguments, Unparsed};
use crate::ending::Ending;
use crate::handshake::{Caller, Request};
use crate::input::{Listener, Reader, falls_idle};
use crate::line_editor::edit_lines;
use crate::liveness::LastHeard;
use crate::outbox::{self, Piece, TextWriter};
use crate::secrets::Proof;
use crate::setup::{Shared, seconds};
use crate::terminal::{RESTORE, RemoteTerminal, Window};
use crate::visitor::Visitor;

/// Keys, or bytes of a script, that wait to be read. Any more wait in the visitor's own client.
const QUEUED_KEYS: usize = 64;
const QUEUED_BYTES: usize = 4_096;
/// How long a visit that is ended has to send its last moves, and its bots home.
const GRACE: Duration = Duration::from_millis(2_500);

/// A visit with a seat that lasts this long counts as having played.
const SHORTEST_GAME: Duration = Duration::from_secs(30);

pub struct Visit<'a> {
    pub shared: &'a Shared,
    pub caller: Caller,
    /// The visitor's.
    pub address: IpAddr,
    /// The gateway's, as this visitor reached it.
    pub reached: SocketAddr,
    pub last_heard: LastHeard,
    pub ending: Ending,
}

/// The way to the visitor.
struct Outlet {
    outbox: mpsc::Sender<Piece>,
    window: Arc<Window>,
    is_terminal: bool,
}

impl Outlet {
    fn writer(&self, piece: fn(Vec<u8>) -> Piece) -> TextWriter {
        TextWriter::new(&self.outbox, piece, self.is_terminal)
    }

    /// A terminal has one stream, so what is said there cannot overtake a screen.
    fn errors(&self) -> TextWriter {
        self.writer(if self.is_terminal {
            Piece::Output
        } else {
            Piece::Errors
        })
    }

    async fn complain(&self, why: &str) {
        _ = self
            .errors()
            .write_all(format!("sweepers: {why}\n").as_bytes())
            .await;
    }
}

impl Visit<'_> {
    pub async fn run(self, request: Request, channel: Channel<Msg>) {
        let ((from_visitor, to_visitor), (outbox, pieces)) = (channel.split(), outbox::open());
        let outlet = Outlet {
            outbox,
            window: Arc::default(),
            is_terminal: request.window.is_some(),
        };
        let (metrics, patience) = (
            &self.shared.metrics,
            seconds(self.shared.setup.limits.unread_seconds),
        );
        let delivering = async {
            let was_read = outbox::deliver(pieces, &to_visitor, patience, metrics).await;
            self.ending.quietly();
            was_read
        };
        let (status, was_read) =
            tokio::join!(self.answer(request, from_visitor, outlet), delivering);
        if !was_read {
            return metrics.refused("UNREAD");
        }
        let farewell = async {
            to_visitor.exit_status(status).await?;
            to_visitor.eof().await?;
            to_visitor.close().await
        };
        _ = timeout(patience, farewell).await;
    }

    /// Returns the exit status.
    async fn answer(&self, request: Request, channel: ChannelReadHalf, outlet: Outlet) -> u32 {
        let arguments = match request.command.as_deref().map(Arguments::read) {
            Ok(Ok(arguments)) => arguments,
            Ok(Err(Unparsed::Help(help))) => {
                return outlet
                    .writer(Piece::Output)
                    .write_all(help.as_bytes())
                    .await
                    .map_or(1, |()| 0);
            }
            Ok(Err(Unparsed::Wrong(why))) => {
                outlet.complain(&why).await;
                return 2;
            }
            Err(why) => {
                outlet.complain(why).await;
                return 1;
            }
        };
        let result = AssertUnwindSafe(Box::pin(self.attend(arguments, &request, channel, &outlet)));
        let result = result
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Err(anyhow!("the gateway has a bug; your seat is kept")));
        if outlet.window.is_taken() {
            _ = outlet.outbox.send(Piece::Output(RESTORE.into())).await;
        }
        let has_gone = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
        match self.ending.why().map_or(result, |why| Err(anyhow!(why))) {
            Err(error) if !error.is::<Quit>() && !error.downcast_ref().is_some_and(has_gone) => {
                outlet.complain(&error_text::error(&error)).await;
                1
            }
            _ => 0,
        }
    }

    /// Makes the visitor a player.
    async fn attend(
        &self,
        arguments: Arguments,
        request: &Request,
        channel: ChannelReadHalf,
        outlet: &Outlet,
    ) -> Result<()> {
        let setup = &self.shared.setup;
        let public = setup.public_address.clone().unwrap_or(self.reached.into());
        let server =
            setup
                .server
                .for_visitor(self.address, &public, setup.gateway_token.as_deref())?;
        let last_heard = self.last_heard.clone();
        let server = server.answering_while(move || last_heard.is_responsive());
        let chosen_name = arguments.flags.name.clone();
        let compute = Compute {
            pool: self.shared.admission.compute.clone(),
            address: subscriber(self.address),
            has_gone: self.ending.asked.clone(),
        };
        let visitor = Visitor::arrive(
            self.shared,
            &self.caller,
            chosen_name.clone(),
            server,
            compute,
        )
        .await?;
        let remembered = visitor.remembered.clone();
        if let Proof::Key(key) = &self.caller.proof
            && visitor.has_new_key
        {
            outlet
                .errors()
                .write_all(advice_for_new_key(&public, key).as_bytes())
                .await?;
        }
        let context = ClientContext {
            platform: Arc::new(visitor),
            chosen_name,
            server: Some(public.clone()),
            retry: Default::default(),
        };
        let kind = if matches!(self.caller.proof, Proof::Key(_)) {
            "key"
        } else {
            "guest"
        };
        self.shared.metrics.visited(kind);
        tracing::debug!(address = %self.address, name = ?context.name().as_str(), kind, "a visitor came");
        if let Proof::Code { code, is_new: true } = &self.caller.proof
            && arguments.takes_a_seat()
        {
            outlet
                .errors()
                .write_all(advice_for_guest(&public, code).as_bytes())
                .await?;
        }
        let takes_a_seat = arguments.takes_a_seat();
        let began = Instant::now();
        let played = self
            .play(context, arguments, request, channel, outlet)
            .await;
        if takes_a_seat && began.elapsed() >= SHORTEST_GAME {
            self.shared.present.mark_as_player(&remembered).await;
        }
        played
    }

    async fn play(
        &self,
        context: ClientContext,
        Arguments { wish, flags }: Arguments,
        request: &Request,
        channel: ChannelReadHalf,
        outlet: &Outlet,
    ) -> Result<()> {
        let variable = |name: &str| request.variables.get(name).cloned().unwrap_or_default();
        let has_screen =
            outlet.is_terminal && variable("TERM") != "dumb" && !flags.plain && !flags.json;
        outlet.window.resize(
            request.window.unwrap_or_default(),
            &self.shared.setup.limits,
        );
        let ((keys, inputs), (lines, typed)) =
            (mpsc::channel(QUEUED_KEYS), tokio::io::duplex(QUEUED_BYTES));
        let (reader, edited) = if outlet.is_terminal {
            (
                Reader::Keys {
                    keys,
                    are_for_a_screen: has_screen,
                },
                Some(lines),
            )
        } else {
            (Reader::Bytes(lines), None)
        };
        // A visitor has no config file, so what they choose by a flag is kept.
        flags.preferences.keep(&context);
        let look = Look::new(
            Preferences::default(),
            Abilities::of(variable),
            Keymap::default(),
        )
        .with(Preferences::of(&context));
        let mut app = App {
            context,
            console: self.console(outlet, tokio::io::empty(), flags.json),
        };

        let playing = async {
            if has_screen {
                let terminal = RemoteTerminal::new(
                    outlet.window.clone(),
                    inputs,
                    outlet.outbox.clone(),
                    self.shared.canvases.clone(),
                );
                let screen = &mut Ui::new(terminal, look);
                return match wish {
                    Some(wish) => Box::pin(wish.fulfil(&mut app, screen)).await,
                    None => Box::pin(sweepers_tui::start_screen(screen, &mut app.context)).await,
                };
            }
            let editing = async {
                if let Some(lines) = edited {
                    _ = edit_lines(inputs, outlet.writer(Piece::Output), lines).await;
                }
                std::future::pending().await
            };
            let console = &mut self.console(outlet, typed, flags.json);
            let in_lines = async {
                match wish {
                    Some(wish) => wish.fulfil(&mut app, console).await,
                    None => solo::play(console, &app.context, None, Unfinished::Ask).await,
                }
            };
            tokio::select! { played = Box::pin(in_lines) => played, never = editing => never }
        };
        tokio::select! {
            biased;
            () = self.listen(reader, channel, &outlet.window) => Ok(()),
            played = playing => played,
        }
    }

    /// Passes the input on until the visit is to end, and then returns when its time for that is up.
    async fn listen(&self, reader: Reader, channel: ChannelReadHalf, window: &Window) {
        let (limits, ending, (activity, inputs)) =
            (&self.shared.setup.limits, &self.ending, watch::channel(()));
        tokio::select! {
            () = Listener { reader, window, limits, ending, activity }.listen(channel) => ending.quietly(),
            true = falls_idle(inputs, seconds(limits.idle_seconds)) => {
                self.shared.metrics.refused("IDLE");
                ending.because(format!("you typed nothing for {} s (--idle-seconds)", limits.idle_seconds));
            }
            () = ending.asked.cancelled() => {}
        }
        // The reader has gone with the listener, at which a screen quits.
        sleep(GRACE).await;
    }

    fn console(
        &self,
        outlet: &Outlet,
        input: impl AsyncRead + Send + Unpin + 'static,
        wants_json: bool,
    ) -> Console {
        let asked = self.ending.asked.clone();
        let streams = Streams {
            input: Box::new(input),
            output: Box::new(outlet.writer(Piece::Output)),
            errors: Box::new(outlet.errors()),
            is_typed: outlet.is_terminal,
            listen_for_interruption: Box::new(move || {
                Ok(Box::pin(asked.clone().cancelled_owned()))
            }),
        };
        Console::new(streams, wants_json)
    }
}

/// `ssh` offers an agent's keys before the one that `-i` names, and the gateway takes the first.
fn advice_for_new_key(gateway: &Address, key: &PublicKey) -> String {
    format!(
        "This key is new here, so you are a new player: {}\nIf you meant another key, choose it with:\n  \
         ssh -o IdentitiesOnly=yes -i KEY_FILE {}\n",
        key.fingerprint(HashAlg::Sha256),
        ssh_destination(gateway, "")
    )
}

fn advice_for_guest(gateway: &Address, code: &str) -> String {
    format!(
        "You are a guest, since your ssh showed no key. This line is a secret, and brings you back to your seat:\n  \
         ssh {}\nWith a key you are known every time. `ssh-keygen -t ed25519` makes one.\n",
        ssh_destination(gateway, &format!("guest+{code}@"))
    )
}
