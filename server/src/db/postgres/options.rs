//! A connection's options as libpq reads them: from a URL or from keywords, and then from the
//! environment. No message here quotes a value, which could be part of a password.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use crate::db::{DbError, Result};

/// Each option that an environment variable can set, with that variable. Unsupported options are
/// listed too, so that they are refused instead of ignored.
const VARIABLES: [(&str, &str); 29] = [
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("min_protocol_version", "PGMINPROTOCOLVERSION"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("requiressl", "PGREQUIRESSL"),
    ("service", "PGSERVICE"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("user", "PGUSER"),
];

/// Options by name. Code that handles one removes it, so that unknown ones are left at the end.
#[derive(Debug, PartialEq)]
pub(super) struct Options(BTreeMap<String, String>);

impl Options {
    /// Parses a connection string, and fills in what it omits from the environment, which `variable` reads.
    pub fn read(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let url = text
            .strip_prefix("postgres://")
            .or_else(|| text.strip_prefix("postgresql://"));
        let mut options = match url {
            Some(url) => from_url(url)?,
            None => from_keywords(text)?,
        };
        for (option, name) in VARIABLES {
            if let Some(value) = variable(name) {
                options.entry(option.to_owned()).or_insert(value);
            }
        }
        options.retain(|_, value| !value.is_empty());
        Ok(Self(options))
    }

    pub fn take(&mut self, option: &str) -> Option<String> {
        self.0.remove(option)
    }

    /// Takes an option that is a comma-separated list, with an entry for each host.
    pub fn take_list(&mut self, option: &str) -> Vec<String> {
        self.take(option).map_or_else(Vec::new, |list| {
            list.split(',').map(str::to_owned).collect()
        })
    }

    /// The options that nobody has taken.
    pub fn rest(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter()
    }
}

/// An option's name for a message, with the variable that may have set it.
pub(super) fn display_name(option: &str) -> String {
    match VARIABLES.iter().find(|(known, _)| *known == option) {
        Some((_, variable)) => format!("{option} ({variable})"),
        None => format!("{option:?}"),
    }
}

pub(super) fn refused<T>(why: impl Into<String>) -> Result<T> {
    Err(DbError::Failed(why.into()))
}

/// Parses `[USER[:PASSWORD]@][HOST[:PORT],...][/DATABASE][?OPTION=VALUE&...]`
fn from_url(url: &str) -> Result<BTreeMap<String, String>> {
    let (login, rest) = url
        .split_once('@')
        .filter(|(login, _)| !login.contains('/'))
        .unwrap_or(("", url));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = path.split_once('/').unwrap_or((path, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).unzip();
    let hosts = hosts.join(",");
    let ports = ports.join(",");

    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    let mut pairs: Vec<_> = parts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .collect();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        pairs.push(match pair.split_once('=') {
            Some(("ssl", "true")) => ("sslmode", "require"),
            Some(pair) => pair,
            None => return refused("each option after the URL's ? must be NAME=VALUE"),
        });
    }
    let decode = |text| match percent_decode_str(text).decode_utf8() {
        Ok(decoded) => Ok(decoded.into_owned()),
        Err(_) => refused("the URL's % escapes are not UTF-8"),
    };
    pairs
        .into_iter()
        .map(|(option, value)| Ok((decode(option)?, decode(value)?)))
        .collect()
}

/// Splits `HOST[:PORT]`, where an IPv6 address is in brackets.
fn host_and_port(server: &str) -> (&str, &str) {
    match server
        .strip_prefix('[')
        .and_then(|bracketed| bracketed.split_once(']'))
    {
        Some((address, rest)) => (address, rest.trim_start_matches(':')),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

/// Parses `OPTION = VALUE ...`.
fn from_keywords(text: &str) -> Result<BTreeMap<String, String>> {
    let mut options = BTreeMap::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let Some((option, after_equals)) = rest
            .split_once('=')
            .filter(|(option, _)| option.split_whitespace().count() == 1)
        else {
            return refused(
                "each option must be NAME=VALUE, with a value that has spaces in single quotes",
            );
        };
        let (value, after_value) = split_value(after_equals.trim_start())?;
        options.insert(option.trim().to_owned(), value);
        rest = after_value.trim_start();
    }
    Ok(options)
}

/// Returns the value at the start of `text`, and what follows it. A value is in single quotes or ends
/// at whitespace. A backslash escapes the next character.
fn split_value(text: &str) -> Result<(String, &str)> {
    let is_quoted = text.starts_with('\'');
    let mut characters = text.strip_prefix('\'').unwrap_or(text).chars();
    let mut value = String::new();
    loop {
        match characters.next() {
            Some('\\') => value.extend(characters.next()),
            Some('\'') if is_quoted => break,
            Some(character) if !is_quoted && character.is_whitespace() => break,
            Some(character) => value.push(character),
            None if is_quoted => return refused("a quote in the connection string is not closed"),
            None => break,
        }
    }
    Ok((value, characters.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Options {
        Options::read(text, |_| None).unwrap()
    }

    #[test]
    fn a_url_says_what_keywords_say() {
        for (url, keywords) in [
            (
                "postgres://ann:a?b%40@db:1/games",
                "user=ann password=a?b@ host=db port=1 dbname=games",
            ),
            ("postgresql://[::1]:1,b/", "host = ::1,b port = 1,"),
            (
                "postgres://%2Frun%2Fpg/games?ssl=true",
                "host=/run/pg dbname=games sslmode=require",
            ),
            (
                "postgres:///games?host=/run/pg&user=a@b",
                "dbname=games host=/run/pg user=a@b password=''",
            ),
            ("postgres://:it's%20%5C@", r"password='it\'s \\'"),
        ] {
            assert_eq!(read(url), read(keywords), "{url}");
        }
    }

    #[test]
    fn a_variable_fills_in_only_what_is_left_out() {
        let variable = |name: &str| {
            ["PGHOST", "PGSSLMODE"]
                .contains(&name)
                .then(|| "variable".to_owned())
        };
        assert_eq!(
            Options::read("postgres://db", variable).unwrap(),
            read("host=db sslmode=variable")
        );
    }

    #[test]
    fn a_malformed_string_is_refused_without_its_password() {
        for text in [
            "host=db password=top secret",
            "password='secret",
            "postgres://db?secret",
        ] {
            assert!(
                !Options::read(text, |_| None)
                    .unwrap_err()
                    .to_string()
                    .contains("secret")
            );
        }
    }
}
