//! A self-signed TLS certificate for a server on loopback.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use sweepers_api::Client;
use sweepers_server::Config;
use tempfile::TempDir;

/// A certificate for 127.0.0.1 and its key, in files that are deleted on drop.
pub struct Certificate {
    pub cert_file: PathBuf,
    pub key_file: PathBuf,
    pem: String,
    _folder: TempDir,
}

impl Certificate {
    pub fn generate() -> Self {
        let generated = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let pem = generated.cert.pem();
        let folder = tempfile::tempdir().unwrap();
        let cert_file = folder.path().join("cert.pem");
        let key_file = folder.path().join("key.pem");
        fs::write(&cert_file, &pem).unwrap();
        fs::write(&key_file, generated.signing_key.serialize_pem()).unwrap();
        Self {
            cert_file,
            key_file,
            pem,
            _folder: folder,
        }
    }

    /// Makes a server use TLS with this certificate.
    pub fn install(&self, config: &mut Config) {
        config.tls_cert = Some(self.cert_file.clone());
        config.tls_key = Some(self.key_file.clone());
    }

    /// A client that connects over TLS and trusts this certificate.
    pub fn trusting_client(&self, server: SocketAddr) -> Client {
        let address = format!("https://{server}").parse().unwrap();
        Client::new(&address, Some(self.pem.as_bytes())).unwrap()
    }
}
