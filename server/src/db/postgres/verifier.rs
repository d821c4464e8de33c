//! Checks PostgreSQL's certificate.
//!
//! rustls refuses three kinds that libpq takes, and that PostgreSQL's manual has its readers make:
//! a server that shows its own root, a certificate of X.509 version 1, and a host that is named
//! only by the common name. Anything else is left to rustls.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{BasicConstraints, NameConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

#[derive(Debug)]
pub(super) struct Verifier {
    /// Without them the connection is only encrypted.
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(
        roots: Option<Vec<CertificateDer<'static>>>,
        checks_name: bool,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Self {
        Self {
            roots,
            checks_name,
            algorithms,
        }
    }

    /// Whether `root` has itself signed `shown`, and may vouch for any name.
    fn is_issuer(&self, root: &Certificate, shown: &Certificate, now: UnixTime) -> bool {
        let issuer = &root.tbs_certificate;
        let is_authority = issuer.version == Version::V1
            || matches!(issuer.get::<BasicConstraints>(), Ok(Some((_, constraints))) if constraints.ca);
        is_authority
            && matches!(issuer.get::<NameConstraints>(), Ok(None))
            && issuer.subject == shown.tbs_certificate.issuer
            && check_dates(root, now).is_ok()
            && shown.tbs_certificate.to_der().is_ok_and(|signed| {
                check_signature(
                    root,
                    self.algorithms.all,
                    &signed,
                    shown.signature.raw_bytes(),
                )
                .is_ok()
            })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else {
            return Ok(ServerCertVerified::assertion());
        };
        let shown = parse(certificate)?;
        if roots.contains(certificate) {
            check_dates(&shown, now)?;
        } else if shown.tbs_certificate.version == Version::V1 {
            check_dates(&shown, now)?;
            if !roots
                .iter()
                .flat_map(parse)
                .any(|root| self.is_issuer(&root, &shown, now))
            {
                return Err(CertificateError::UnknownIssuer.into());
            }
        } else {
            let mut anchors = RootCertStore::empty();
            anchors.add_parsable_certificates(roots.iter().cloned());
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &anchors,
                chain,
                now,
                self.algorithms.all,
            )?;
        }
        if self.checks_name {
            match shown.tbs_certificate.get::<SubjectAltName>() {
                Ok(None) if has_common_name(&shown, &name.to_str()) => {}
                Ok(None) => return Err(CertificateError::NotValidForName.into()),
                _ => verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?,
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let scheme = self
            .algorithms
            .mapping
            .iter()
            .find(|(scheme, _)| *scheme == signed.scheme);
        let algorithms = scheme.map_or(&[][..], |(_, algorithms)| algorithms);
        check_signature(
            &parse(certificate)?,
            algorithms,
            message,
            signed.signature(),
        )?;
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature_with_raw_key(
            message,
            &key(&parse(certificate)?)?,
            signed,
            &self.algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn parse(certificate: &CertificateDer<'_>) -> Result<Certificate, CertificateError> {
    Certificate::from_der(certificate).or(Err(CertificateError::BadEncoding))
}

fn key(certificate: &Certificate) -> Result<SubjectPublicKeyInfoDer<'static>, CertificateError> {
    let key = certificate.tbs_certificate.subject_public_key_info.to_der();
    key.map(Into::into).or(Err(CertificateError::BadEncoding))
}

fn check_signature(
    signer: &Certificate,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    message: &[u8],
    signature: &[u8],
) -> Result<(), CertificateError> {
    let key = key(signer)?;
    let key = webpki::RawPublicKeyEntity::try_from(&key).or(Err(CertificateError::BadEncoding))?;
    let is_valid = algorithms
        .iter()
        .any(|&it| key.verify_signature(it, message, signature).is_ok());
    if is_valid {
        Ok(())
    } else {
        Err(CertificateError::BadSignature)
    }
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = certificate.tbs_certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet)
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired)
    } else {
        Ok(())
    }
}

/// A `*.` at the name's start stands for one label.
fn has_common_name(certificate: &Certificate, host: &str) -> bool {
    let mut parts = certificate
        .tbs_certificate
        .subject
        .0
        .iter()
        .flat_map(|part| part.0.iter());
    let Some(name) = parts
        .find(|part| part.oid == COMMON_NAME)
        .map(|part| part.value.value())
    else {
        return false;
    };
    match name.strip_prefix(b"*.").zip(host.split_once('.')) {
        Some((domain, (_, hosts_domain))) => domain.eq_ignore_ascii_case(hosts_domain.as_bytes()),
        None => name.eq_ignore_ascii_case(host.as_bytes()),
    }
}
