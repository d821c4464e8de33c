//! The server's certificate, which can be read again while it runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use parking_lot::RwLock;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use sweepers_limits::read_small_file;
use tokio_rustls::TlsAcceptor;
use x509_cert::der::Decode;

use crate::crypto::provider;

/// Renewal is usually automatic and earlier than this, so it has probably failed.
const EXPIRES_SOON: Duration = Duration::from_secs(14 * 24 * 60 * 60);

#[derive(Debug)]
pub(crate) struct Certificate {
    chain_file: PathBuf,
    key_file: PathBuf,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn read(chain_file: &Path, key_file: &Path) -> anyhow::Result<Self> {
        let current = RwLock::new(read(chain_file, key_file)?);
        Ok(Self {
            chain_file: chain_file.to_owned(),
            key_file: key_file.to_owned(),
            current,
        })
    }

    /// New connections get what the files now hold. After an error they get what they did before.
    pub fn reload(&self) -> anyhow::Result<()> {
        *self.current.write() = read(&self.chain_file, &self.key_file)?;
        self.warn_of_expiry();
        Ok(())
    }

    pub fn expiry(&self) -> Option<SystemTime> {
        let own = x509_cert::Certificate::from_der(self.current.read().cert.first()?).ok()?;
        Some(own.tbs_certificate.validity.not_after.to_system_time())
    }

    pub fn warn_of_expiry(&self) {
        let Some(end) = self.expiry() else { return };
        let expiry = humantime::format_rfc3339_seconds(end);
        match end.duration_since(SystemTime::now()) {
            Ok(left) if left > EXPIRES_SOON => {}
            Ok(_) => {
                tracing::warn!(%expiry, "the TLS certificate expires soon; renew it, and send SIGHUP")
            }
            Err(_) => {
                tracing::warn!(%expiry, "the TLS certificate has expired; renew it, and send SIGHUP")
            }
        }
    }

    /// `protocols` are their names in ALPN, the preferred one first.
    pub(super) fn acceptor(self: Arc<Self>, protocols: &[&[u8]]) -> anyhow::Result<TlsAcceptor> {
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(self);
        config.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
        Ok(Arc::new(config).into())
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current.read().clone())
    }
}

fn read(chain_file: &Path, key_file: &Path) -> anyhow::Result<Arc<CertifiedKey>> {
    let read_chain = || {
        anyhow::Ok(
            CertificateDer::pem_slice_iter(&read_small_file(chain_file)?)
                .collect::<Result<_, _>>()?,
        )
    };
    let read_key = || anyhow::Ok(PrivateKeyDer::from_pem_slice(&read_small_file(key_file)?)?);
    let chain = read_chain()
        .with_context(|| format!("cannot read a certificate from {}", chain_file.display()))?;
    let key = read_key()
        .with_context(|| format!("cannot read a private key from {}", key_file.display()))?;
    let certified = CertifiedKey::from_der(chain, key, &provider());
    certified
        .map(Arc::new)
        .context("cannot use the TLS certificate and key")
}
