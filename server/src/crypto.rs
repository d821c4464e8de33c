//! The one implementation of TLS's cryptography, for serving and for reaching PostgreSQL.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};

/// tonic uses ring too. The other provider needs more than a C compiler on some platforms.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[allow(deprecated)]
    Arc::new(ring::default_provider())
}
