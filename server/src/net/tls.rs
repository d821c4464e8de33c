//! The server's TLS certificate, which can be reloaded while the server runs.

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

use crate::util::crypto::provider;

/// A certificate that expires within this time is warned about. Automatic renewal usually happens
/// earlier, so it has probably failed.
const EXPIRY_WARNING_PERIOD: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// A certificate chain and its key, with the files that they were read from.
#[derive(Debug)]
pub(crate) struct Certificate {
    chain_file: PathBuf,
    key_file: PathBuf,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn read(chain_file: &Path, key_file: &Path) -> anyhow::Result<Self> {
        let current = RwLock::new(read_certified_key(chain_file, key_file)?);
        Ok(Self {
            chain_file: chain_file.to_owned(),
            key_file: key_file.to_owned(),
            current,
        })
    }

    /// Reads the files again, for new connections. After an error, the previous certificate stays
    /// in use.
    pub fn reload(&self) -> anyhow::Result<()> {
        *self.current.write() = read_certified_key(&self.chain_file, &self.key_file)?;
        self.warn_of_expiry();
        Ok(())
    }

    pub fn expiry(&self) -> Option<SystemTime> {
        let leaf = x509_cert::Certificate::from_der(self.current.read().cert.first()?).ok()?;
        Some(leaf.tbs_certificate().validity().not_after.to_system_time())
    }

    pub fn warn_of_expiry(&self) {
        let Some(end) = self.expiry() else { return };
        let expiry = humantime::format_rfc3339_seconds(end);
        match end.duration_since(SystemTime::now()) {
            Ok(left) if left > EXPIRY_WARNING_PERIOD => {}
            Ok(_) => {
                tracing::warn!(%expiry, "the TLS certificate expires soon; renew it, and send SIGHUP")
            }
            Err(_) => {
                tracing::warn!(%expiry, "the TLS certificate has expired; renew it, and send SIGHUP")
            }
        }
    }

    /// Makes an acceptor that always uses the current certificate. `protocols` are the names to
    /// offer in ALPN, the preferred one first.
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

fn read_certified_key(chain_file: &Path, key_file: &Path) -> anyhow::Result<Arc<CertifiedKey>> {
    let chain = read_chain(chain_file)
        .with_context(|| format!("cannot read a certificate from {}", chain_file.display()))?;
    let key = read_key(key_file)
        .with_context(|| format!("cannot read a private key from {}", key_file.display()))?;
    let certified = CertifiedKey::from_der(chain, key, &provider());
    certified
        .map(Arc::new)
        .context("cannot use the TLS certificate and key")
}

fn read_chain(file: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let pem = read_small_file(file)?;
    Ok(CertificateDer::pem_slice_iter(&pem).collect::<Result<_, _>>()?)
}

fn read_key(file: &Path) -> anyhow::Result<PrivateKeyDer<'static>> {
    let pem = read_small_file(file)?;
    Ok(PrivateKeyDer::from_pem_slice(&pem)?)
}
