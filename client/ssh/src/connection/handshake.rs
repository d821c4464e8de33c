//! The gateway's side of the SSH protocol: its settings, authentication, and which requests it
//! grants. russh refuses every request that has no method here.
//!
//! Requests for a terminal, a variable or a command are only acknowledged here. Their contents also
//! arrive on the channel, where `SessionRequest::read` collects them.

use std::sync::Arc;
use std::time::Duration;

use russh::keys::Certificate;
use russh::server::{
    Auth, ChannelOpenHandle, Config, Handler, Msg, Response, Session, VerifiedPublicKey,
};
use russh::{Channel, ChannelId, ChannelOpenFailure, MethodKind, Pty, SshId, kex};
use tokio::sync::oneshot;

use crate::config::GatewayLimits;
use crate::identity::{GatewaySecrets, IdentityProof, Login};
use crate::liveness::{KEEPALIVE_INTERVAL, MAX_UNANSWERED_KEEPALIVES};
use crate::state::GatewayState;
use crate::visit::truncate_field;

const PACKET_BYTES: u32 = 32_768;
/// In batch mode, a client without a key gives up before the gateway can tell it anything else.
const BANNER: &str = "Sweepers. If you are refused for lack of a key, log in as NAME+new.\r\n";

pub fn ssh_config(secrets: &GatewaySecrets, limits: &GatewayLimits) -> Config {
    let mut config = Config::default();
    config.server_id = SshId::Standard("SSH-2.0-Sweepers".into());
    config.keys = vec![secrets.host_key.clone(), secrets.ecdsa_host_key.clone()];
    // Some clients, such as those in FIPS mode, have only the NIST curves.
    let nist_curves = [kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384];
    config.preferred.kex.to_mut().extend(nist_curves);
    // A client tries its keys first. Keyboard-interactive is the fallback, which asks no questions
    // and makes the visitor a guest.
    config.methods = [MethodKind::PublicKey, MethodKind::KeyboardInteractive][..].into();
    config.auth_rejection_time = Duration::ZERO;
    config.window_size = 2 * PACKET_BYTES;
    config.maximum_packet_size = PACKET_BYTES;
    config.event_buffer_size = (limits.max_queued_bytes / PACKET_BYTES).max(1) as usize;
    config.max_channels = 4;
    config.channel_buffer_size = 16;
    config.inactivity_timeout = None;
    config.keepalive_interval = Some(KEEPALIVE_INTERVAL);
    config.keepalive_max = MAX_UNANSWERED_KEEPALIVES;
    config
}

/// Answers russh's callbacks for one connection.
pub struct SshHandler {
    state: Arc<GatewayState>,
    /// Is set once authentication has succeeded.
    login: Option<Login>,
    /// Hands the session channel to the task of the connection. It can be used once, because a
    /// connection may have only one session.
    session_sender: Option<oneshot::Sender<(Login, Channel<Msg>)>>,
}

impl SshHandler {
    pub fn new(
        state: Arc<GatewayState>,
        session_sender: oneshot::Sender<(Login, Channel<Msg>)>,
    ) -> Self {
        Self {
            state,
            login: None,
            session_sender: Some(session_sender),
        }
    }

    /// Accepts the login if there is any proof of identity. A guest's code in the user name takes
    /// precedence over `proof`.
    fn authenticate(&mut self, user: &str, proof: Option<IdentityProof>) -> Auth {
        let (name, code) = IdentityProof::split_user_name(user);
        self.login = code.or(proof).map(|proof| Login {
            user_name: truncate_field(name),
            proof,
        });
        if self.login.is_some() {
            Auth::Accept
        } else {
            Auth::reject()
        }
    }
}

impl Handler for SshHandler {
    type Error = russh::Error;

    async fn authentication_banner(&mut self) -> Result<Option<String>, Self::Error> {
        Ok(Some(BANNER.to_owned()))
    }

    /// This succeeds only for a user name that has a guest's code, or asks for a new one.
    async fn auth_none(&mut self, user: &str) -> Result<Auth, Self::Error> {
        Ok(self.authenticate(user, None))
    }

    /// russh has checked the signature. A key that was only offered never gets here.
    async fn auth_publickey(
        &mut self,
        user: &str,
        key: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Self::Error> {
        let key = Box::new(key.public_key.clone());
        Ok(self.authenticate(user, Some(IdentityProof::Key(key))))
    }

    /// russh has checked that the client owns the certified key. That key is the identity, so it does not
    /// matter who signed the certificate, and a renewed one is the same visitor.
    async fn auth_openssh_certificate(
        &mut self,
        user: &str,
        certificate: &Certificate,
    ) -> Result<Auth, Self::Error> {
        let key = certificate.public_key().clone().into();
        Ok(self.authenticate(user, Some(IdentityProof::Key(Box::new(key)))))
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        Ok(self.authenticate(user, Some(IdentityProof::new_guest())))
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        match self.session_sender.take().zip(self.login.clone()) {
            Some((session_sender, login)) => {
                reply.accept().await;
                _ = session_sender.send((login, channel));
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
        self.state.metrics.count_refusal("FORWARDING");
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

    /// A subsystem such as SFTP is accepted only so that the visit can explain why there is none.
    async fn subsystem_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }
}

/// The SSH error "administratively prohibited", with our own text.
fn prohibited(reason: &str) -> ChannelOpenFailure {
    ChannelOpenFailure::Other {
        code: 1,
        reason: reason.to_owned(),
    }
}
