//! Works out why a call got no answer from its server, so that a program can suggest a fix.

use std::error::Error;
use std::io;

use rustls::{CertificateError, InvalidMessage};
use tokio::time::error::Elapsed;
use tonic::Status;

use super::proxy::ProxyError;

/// What went wrong with the connection, when a [`Client`](crate::Client) reports `UNAVAILABLE`
/// without having heard from the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ConnectionFault {
    #[error("nothing listens at that address")]
    Refused,
    #[error("the server's certificate is not signed by anybody who is trusted")]
    UntrustedCertificate,
    #[error("the server's certificate is marked as an authority's")]
    AuthorityCertificate,
    #[error("the server does not speak TLS")]
    NoTls,
    #[error("a proxy could not pass the call on")]
    Proxy,
    #[error("the server could not be reached")]
    Unreachable,
    #[error("the connection was lost")]
    Lost { over_tls: bool },
}

impl ConnectionFault {
    /// Returns the fault behind an error from a [`Client`](crate::Client), or `None` if the server
    /// itself refused the call.
    pub fn of(status: &Status) -> Option<Self> {
        status.source()?.downcast_ref().copied()
    }

    /// Classifies a transport error by its chain of causes.
    pub(super) fn diagnose(error: &(dyn Error + 'static), over_tls: bool) -> Self {
        if causes(error).any(|cause| cause.is::<ProxyError>()) {
            return Self::Proxy;
        }
        let is_unreachable =
            causes(error).any(|cause| cause.is::<tonic::ConnectError>() || cause.is::<Elapsed>());
        if !is_unreachable {
            return Self::Lost { over_tls };
        }
        causes(error)
            .filter_map(|cause| cause.downcast_ref::<io::Error>())
            .find_map(diagnose_io_error)
            .unwrap_or(Self::Unreachable)
    }
}

/// Recognises a refused connection, and the TLS errors that a user can do something about.
fn diagnose_io_error(error: &io::Error) -> Option<ConnectionFault> {
    if error.kind() == io::ErrorKind::ConnectionRefused {
        return Some(ConnectionFault::Refused);
    }
    match error.get_ref()?.downcast_ref()? {
        rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType) => {
            Some(ConnectionFault::NoTls)
        }
        rustls::Error::InvalidCertificate(
            CertificateError::UnknownIssuer | CertificateError::BadSignature,
        ) => Some(ConnectionFault::UntrustedCertificate),
        rustls::Error::InvalidCertificate(CertificateError::Other(other)) => {
            let is_authority = matches!(
                other.0.downcast_ref(),
                Some(webpki::Error::CaUsedAsEndEntity)
            );
            is_authority.then_some(ConnectionFault::AuthorityCertificate)
        }
        _ => None,
    }
}

/// Iterates over an error, its source, that one's source, and so on.
pub(super) fn causes<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}
