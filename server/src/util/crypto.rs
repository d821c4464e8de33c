//! Chooses the cryptography behind TLS, both for serving and for connecting to PostgreSQL.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};

/// Uses ring, as tonic does. The other provider of rustls needs more than a C compiler to build on
/// some platforms.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[allow(deprecated)]
    Arc::new(ring::default_provider())
}
