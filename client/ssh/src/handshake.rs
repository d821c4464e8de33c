//! From a new connection to a request: who the visitor is, their terminal, and what they ask for.
//!
//! Whatever is not granted here, russh refuses.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use russh::keys::Certificate;
use russh::server::{
    Auth, ChannelOpenHandle, Config, Handler, Msg, Response, Session, VerifiedPublicKey,
};
use russh::{Channel, ChannelId, ChannelMsg, ChannelOpenFailure, MethodKind, Pty, SshId};
use sweepers_tui::Abilities;
use tokio::sync::oneshot;

use crate::liveness::{KEEPALIVE, UNANSWERED_KEEPALIVES};
use crate::secrets::{Proof, Secrets};
use crate::setup::{Limits, Shared};

const PACKET_BYTES: u32 = 32_768;
/// The rest of a longer login name, terminal type or variable is dropped.
const MAX_WORD: usize = 100;

pub fn config(secrets: &Secrets, limits: &Limits) -> Config {
    let mut config = Config::default();
    config.server_id = SshId::Standard("SSH-2.0-Sweepers".into());
    config.keys = vec![secrets.host_key.clone()];
    // A client tries its keys first. The other method asks nothing, and makes a guest.
    config.methods = [MethodKind::PublicKey, MethodKind::KeyboardInteractive][..].into();
    config.auth_rejection_time = Duration::ZERO;
    (config.window_size, config.maximum_packet_size) = (2 * PACKET_BYTES, PACKET_BYTES);
    config.event_buffer_size = (limits.max_queued_bytes / PACKET_BYTES).max(1) as usize;
    (config.max_channels, config.channel_buffer_size) = (4, 16);
    (config.keepalive_interval, config.inactivity_timeout) = (Some(KEEPALIVE), None);
    config.keepalive_max = UNANSWERED_KEEPALIVES;
    config
}

/// Somebody who has logged in.
#[derive(Clone)]
pub struct Caller {
    pub login: String,
    pub proof: Proof,
}

pub struct SshHandler {
    shared: Arc<Shared>,
    caller: Option<Caller>,
    /// A connection has one session.
    opened: Option<oneshot::Sender<(Caller, Channel<Msg>)>>,
}

impl SshHandler {
    pub fn new(shared: Arc<Shared>, opened: oneshot::Sender<(Caller, Channel<Msg>)>) -> Self {
        Self {
            shared,
            caller: None,
            opened: Some(opened),
        }
    }

    /// A guest's code in the login comes before `proof`.
    fn let_in(&mut self, login: &str, proof: Option<Proof>) -> Auth {
        let (name, code) = Proof::in_login(login);
        self.caller = code.or(proof).map(|proof| Caller {
            login: word(name),
            proof,
        });
        if self.caller.is_some() {
            Auth::Accept
        } else {
            Auth::reject()
        }
    }
}

impl Handler for SshHandler {
    type Error = russh::Error;

    async fn auth_none(&mut self, login: &str) -> Result<Auth, Self::Error> {
        Ok(self.let_in(login, None))
    }

    /// russh has checked the signature. A key that was only offered never gets here.
    async fn auth_publickey(
        &mut self,
        login: &str,
        key: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Self::Error> {
        Ok(self.let_in(login, Some(Proof::Key(key.public_key.clone().into()))))
    }

    /// russh has checked that the client owns the certified key. That key is the identity, so it does not
    /// matter who signed the certificate, and a renewed one is the same visitor.
    async fn auth_openssh_certificate(
        &mut self,
        login: &str,
        certificate: &Certificate,
    ) -> Result<Auth, Self::Error> {
        let key = certificate.public_key().clone().into();
        Ok(self.let_in(login, Some(Proof::Key(Box::new(key)))))
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        login: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        Ok(self.let_in(login, Some(Proof::new_guest())))
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        match self.opened.take().zip(self.caller.clone()) {
            Some((opened, caller)) => {
                reply.accept().await;
                _ = opened.send((caller, channel));
            }
            None => {
                reply
                    .reject(prohibited("a connection has only one session"))
                    .await
            }
        }
        Ok(())
    }

    async fn channel_open_direct_tcpip(
        &mut self,
        _: Channel<Msg>,
        _: &str,
        _: u32,
        _: &str,
        _: u32,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.shared.metrics.refused("FORWARDING");
        reply
            .reject(prohibited("this is a game, and forwards nothing"))
            .await;
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: u32,
        _: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }

    async fn env_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_failure(channel)
    }

    async fn shell_request(
        &mut self,
        channel: ChannelId,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }

    async fn exec_request(
        &mut self,
        channel: ChannelId,
        _: &[u8],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }

    /// It is taken only so that it can be refused in words.
    async fn subsystem_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }
}

fn prohibited(why: &str) -> ChannelOpenFailure {
    ChannelOpenFailure::Other {
        code: 1,
        reason: why.to_owned(),
    }
}

fn word(text: &str) -> String {
    text.chars().take(MAX_WORD).collect()
}

/// What a visitor asks for, and on what.
pub struct Request {
    /// The command line, or why there will be none.
    pub command: Result<String, String>,
    /// The columns and rows of their terminal, if they have one.
    pub window: Option<(u32, u32)>,
    /// Only those that say what the terminal can show.
    pub variables: HashMap<&'static str, String>,
}

impl Request {
    /// `None` if the visitor goes without asking.
    pub async fn read(channel: &mut Channel<Msg>) -> Option<Self> {
        let (mut window, mut variables) = (None, HashMap::new());
        let command = loop {
            match channel.wait().await? {
                ChannelMsg::RequestPty {
                    term,
                    col_width,
                    row_height,
                    ..
                } => {
                    window = Some((col_width, row_height));
                    variables.insert("TERM", word(&term));
                }
                ChannelMsg::WindowChange {
                    col_width,
                    row_height,
                    ..
                } => window = window.and(Some((col_width, row_height))),
                ChannelMsg::SetEnv {
                    variable_name,
                    variable_value,
                    ..
                } => {
                    let known = Abilities::VARIABLES
                        .into_iter()
                        .find(|&name| name == variable_name);
                    variables.extend(known.map(|name| (name, word(&variable_value))));
                }
                ChannelMsg::RequestShell { .. } => break Ok(String::new()),
                ChannelMsg::Exec { command, .. } => {
                    break String::from_utf8(command)
                        .map_err(|_| "the command is not UTF-8".to_owned());
                }
                ChannelMsg::RequestSubsystem { .. } => {
                    break Err("this is a game, and has no SFTP or other subsystem".to_owned());
                }
                _ => {}
            }
        };
        Some(Self {
            command,
            window,
            variables,
        })
    }
}
