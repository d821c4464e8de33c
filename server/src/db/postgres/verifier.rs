//! Checks PostgreSQL's certificate.
//!
//! Chains and signatures are verified by rustls and webpki. Two cases are added that libpq accepts and
//! that PostgreSQL's manual leads to: a server whose certificate is itself in the root file, and a
//! host that is named only in the certificate's common name.
//!
//! webpki cannot parse a certificate of X.509 version 1. Such a server can be used with encryption
//! alone, and is refused where it must be verified.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme,
};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::{Certificate, Version};

#[derive(Debug, thiserror::Error)]
#[error(
    "PostgreSQL's certificate is X.509 version 1, which cannot be verified; reissue it as version 3 \
     by signing it with a subjectAltName extension"
)]
struct Version1Certificate;

#[derive(Debug)]
pub(super) struct Verifier {
    /// The trusted roots. Without them any certificate is accepted, and the connection is only encrypted.
    pub roots: Option<Vec<CertificateDer<'static>>>,
    /// Whether the certificate must be for the host's name.
    pub checks_name: bool,
    /// Whether `sslmode` also accepts a connection without TLS.
    pub allows_plain_text: bool,
    pub algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else {
            return Ok(ServerCertVerified::assertion());
        };
        let certificate = parse(der)?;
        if certificate.tbs_certificate().version() == Version::V1 {
            if self.allows_plain_text {
                // Refusing would only replace this connection by an unencrypted one.
                return Ok(ServerCertVerified::assertion());
            }
            return Err(Error::Other(OtherError(Arc::new(Version1Certificate))));
        }
        if roots.contains(der) {
            // The operator trusts this very certificate, so there is no chain to verify.
            check_dates(&certificate, now)?;
        } else {
            let mut anchors = RootCertStore::empty();
            anchors.add_parsable_certificates(roots.iter().cloned());
            let parsed = ParsedCertificate::try_from(der)?;
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &anchors,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        if self.checks_name {
            // The common name counts only if the certificate lists no alternative names.
            match certificate
                .tbs_certificate()
                .get_extension::<SubjectAltName>()
            {
                Ok(None) if common_name_matches(&certificate, &name.to_str()) => {}
                Ok(None) => return Err(CertificateError::NotValidForName.into()),
                _ => verify_server_name(&ParsedCertificate::try_from(der)?, name)?,
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    /// Checks the handshake against the certificate's bare key, which works for version 1 too. rustls
    /// has a function for that only for TLS 1.3.
    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(der)?;
        let key =
            webpki::RawPublicKeyEntity::try_from(&key).or(Err(CertificateError::BadEncoding))?;
        // In TLS 1.2, one scheme can stand for several algorithms.
        let mut schemes = self.algorithms.mapping.iter();
        if let Some((_, algorithms)) = schemes.find(|(scheme, _)| *scheme == signed.scheme) {
            for &algorithm in *algorithms {
                if key
                    .verify_signature(algorithm, message, signed.signature())
                    .is_ok()
                {
                    return Ok(HandshakeSignatureValid::assertion());
                }
            }
        }
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature_with_raw_key(message, &public_key(der)?, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn parse(der: &CertificateDer<'_>) -> Result<Certificate, CertificateError> {
    Certificate::from_der(der).or(Err(CertificateError::BadEncoding))
}

fn public_key(
    der: &CertificateDer<'_>,
) -> Result<SubjectPublicKeyInfoDer<'static>, CertificateError> {
    let key = parse(der)?
        .tbs_certificate()
        .subject_public_key_info()
        .to_der();
    key.map(Into::into).or(Err(CertificateError::BadEncoding))
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = certificate.tbs_certificate().validity();
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet)
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired)
    } else {
        Ok(())
    }
}

/// Whether the certificate's common name is `host`. A `*.` at its start stands for one label.
fn common_name_matches(certificate: &Certificate, host: &str) -> bool {
    let subject = certificate.tbs_certificate().subject();
    let mut attributes = subject.iter();
    let Some(attribute) = attributes.find(|attribute| attribute.oid == COMMON_NAME) else {
        return false;
    };
    let name = attribute.value.value();
    match (name.strip_prefix(b"*."), host.split_once('.')) {
        (Some(domain), Some((_, host_domain))) => {
            domain.eq_ignore_ascii_case(host_domain.as_bytes())
        }
        _ => name.eq_ignore_ascii_case(host.as_bytes()),
    }
}
