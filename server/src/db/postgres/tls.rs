//! Sets up TLS to PostgreSQL from the options `sslmode` and `sslrootcert`, which mean what they do
//! for libpq.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::options::{Options, display_name, refused};
use super::verifier::Verifier;
use crate::db::Result;

pub(super) struct Tls {
    pub connector: MakeRustlsConnect,
    /// The modes in which to try each host, in order.
    pub attempts: &'static [SslMode],
    /// Whether the certificate must be for the host's name.
    pub checks_name: bool,
}

impl Tls {
    /// `folder` is where libpq looks for the user's own files.
    pub fn new(options: &mut Options, folder: Option<PathBuf>) -> Result<Self> {
        let root_option = options.take("sslrootcert");
        let trusts_system = root_option.as_deref() == Some("system");
        let default_mode = if trusts_system {
            "verify-full"
        } else {
            "prefer"
        };
        let mode = options
            .take("sslmode")
            .unwrap_or_else(|| default_mode.to_owned());
        let attempts: &[_] = match mode.as_str() {
            "disable" => &[SslMode::Disable],
            "allow" => &[SslMode::Disable, SslMode::Prefer],
            "prefer" => &[SslMode::Prefer, SslMode::Disable],
            "require" | "verify-ca" | "verify-full" => &[SslMode::Require],
            _ => return refused(format!("{mode:?} is no {}", display_name("sslmode"))),
        };
        let user_file = |name| Some(folder.as_ref()?.join(name)).filter(|file| file.exists());
        let roots = if trusts_system {
            // Anybody can get a certificate from the system's roots, for a name of their own.
            if mode != "verify-full" {
                return refused("sslrootcert=system needs sslmode=verify-full");
            }
            Some(system_roots())
        } else {
            let root_file = root_option
                .map(PathBuf::from)
                .or_else(|| user_file("root.crt"));
            roots_for_mode(&mode, root_file)?
        };
        if roots.is_some()
            && let Some(list) = user_file("root.crl")
        {
            return refused(format!(
                "{} is a list of revocations, which is not supported",
                list.display()
            ));
        }

        let provider = crate::util::crypto::provider();
        let checks_name = mode == "verify-full";
        let verifier = Verifier {
            roots,
            checks_name,
            allows_plain_text: attempts.contains(&SslMode::Disable),
            algorithms: provider.signature_verification_algorithms,
        };
        let mut config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .or_else(|error| refused(error.to_string()))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
        // `sslnegotiation=direct` needs this.
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(Self {
            connector: MakeRustlsConnect::new(config),
            attempts,
            checks_name,
        })
    }
}

/// The roots to verify the server against, or `None` if it is not to be verified. As in libpq, a root
/// file turns verification on even in a mode that does not ask for it.
fn roots_for_mode(
    mode: &str,
    root_file: Option<PathBuf>,
) -> Result<Option<Vec<CertificateDer<'static>>>> {
    match (mode, root_file) {
        ("disable", _) => Ok(None),
        ("allow" | "prefer", Some(file)) if !file.exists() => Ok(None),
        (_, Some(file)) => Ok(Some(read_roots(&file)?)),
        ("verify-full", None) => Ok(Some(system_roots())),
        ("verify-ca", None) => {
            refused("sslmode=verify-ca needs sslrootcert, or ~/.postgresql/root.crt")
        }
        (_, None) => Ok(None),
    }
}

fn system_roots() -> Vec<CertificateDer<'static>> {
    rustls_native_certs::load_native_certs().certs
}

/// Reads the certificates of a PEM file, which must have at least one.
fn read_roots(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pem = sweepers_limits::read_small_file(file).map_err(rustls::pki_types::pem::Error::Io);
    match pem.and_then(|pem| CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>()) {
        Ok(roots) if !roots.is_empty() => Ok(roots),
        Ok(_) => refused(format!(
            "the root file {} holds no PEM certificate",
            file.display()
        )),
        Err(error) => refused(format!(
            "cannot read the root file {}: {error}",
            file.display()
        )),
    }
}
