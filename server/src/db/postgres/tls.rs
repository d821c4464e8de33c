//! `sslmode` and `sslrootcert`, which never check less than they do for libpq.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::options::{Options, named, refused};
use super::verifier::Verifier;
use crate::db::Result;

pub(super) struct Tls {
    pub connector: MakeRustlsConnect,
    /// The ways to try a host, in order.
    pub attempts: &'static [SslMode],
    pub checks_name: bool,
}

impl Tls {
    /// `folder` is where libpq looks for the user's own files.
    pub fn new(options: &mut Options, folder: Option<PathBuf>) -> Result<Self> {
        let root = options.take("sslrootcert");
        let trusts_system = root.as_deref() == Some("system");
        let usual_mode = if trusts_system {
            "verify-full"
        } else {
            "prefer"
        };
        let mode = options
            .take("sslmode")
            .unwrap_or_else(|| usual_mode.to_owned());
        let attempts: &[_] = match mode.as_str() {
            "disable" => &[SslMode::Disable],
            "allow" => &[SslMode::Disable, SslMode::Prefer],
            "prefer" => &[SslMode::Prefer, SslMode::Disable],
            "require" | "verify-ca" | "verify-full" => &[SslMode::Require],
            _ => return refused(format!("{mode:?} is no {}", named("sslmode"))),
        };
        let own_file = |name| {
            folder
                .as_ref()
                .map(|folder| folder.join(name))
                .filter(|file| file.exists())
        };
        let root_file = root.map(PathBuf::from).or_else(|| own_file("root.crt"));
        let system_roots = || Some(rustls_native_certs::load_native_certs().certs);
        let roots = match (mode.as_str(), root_file) {
            ("verify-full", _) if trusts_system => system_roots(),
            // Anybody can get a certificate from those, for a name of their own.
            _ if trusts_system => return refused("sslrootcert=system needs sslmode=verify-full"),
            ("disable", _) => None,
            ("allow" | "prefer", Some(file)) if !file.exists() => None,
            (_, Some(file)) => Some(read_roots(&file)?),
            ("verify-full", None) => system_roots(),
            ("verify-ca", None) => {
                return refused("sslmode=verify-ca needs sslrootcert, or ~/.postgresql/root.crt");
            }
            (_, None) => None,
        };
        if let Some(list) = own_file("root.crl").filter(|_| roots.is_some()) {
            return refused(format!(
                "{} is a list of revocations, which is not supported",
                list.display()
            ));
        }

        let (provider, checks_name) = (crate::crypto::provider(), mode == "verify-full");
        let verifier = Verifier::new(
            roots,
            checks_name,
            provider.signature_verification_algorithms,
        );
        let builder =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder
            .or_else(|error| refused(error.to_string()))?
            .dangerous();
        let mut config = builder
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
