//! Turns errors into messages for the player, with advice on what to do about a failed connection.

use sweepers_api::{ConnectionFault, Status, printable};

/// An error and its causes, on one printable line.
pub fn error(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        if let Some(status) = cause.downcast_ref() {
            // Its message already has its own causes.
            parts.push(with_remedy(status));
            break;
        }
        parts.push(cause.to_string());
    }
    printable(&parts.join(": "))
}

/// Adds what to do about a connection that failed, where the libraries' words would not tell.
fn with_remedy(status: &Status) -> String {
    let remedy = match ConnectionFault::of(status) {
        Some(ConnectionFault::Lost { over_tls: false }) => "if it has TLS, put https:// first",
        Some(ConnectionFault::Refused | ConnectionFault::Unreachable)
            if status.message().contains("https://") =>
        {
            "for a server without TLS, put http:// first"
        }
        Some(ConnectionFault::Refused) => "is a server running there?",
        Some(ConnectionFault::AuthorityCertificate) => {
            "its certificate must be made with basicConstraints=CA:FALSE"
        }
        Some(ConnectionFault::UntrustedCertificate) => "--ca FILE trusts a private certificate",
        Some(ConnectionFault::NoTls) => "that port has no TLS, so put http:// first",
        _ => return status.message().to_owned(),
    };
    format!("{} ({remedy})", status.message())
}

/// What is wrong with some flags, on one line and without the usage.
pub fn usage_error(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<_> = text
        .lines()
        .map(str::trim)
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        .filter(|line| !line.is_empty())
        .collect();
    printable(lines.join(" ").trim_start_matches("error: "))
}
