//! The servers that a connection string names, and reaching the first that answers.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::config::{LoadBalanceHosts, SslMode, TargetSessionAttrs};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::options::{Options, named, refused};
use super::passfile;
use super::tls::Tls;
use crate::db::{DbError, Result};

/// For each host, unless `connect_timeout` says otherwise.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const PORT: &str = "5432";
/// Where builds of PostgreSQL put their socket, for a string that names no host.
const USUAL_HOSTS: &[&str] = if cfg!(unix) {
    &["/var/run/postgresql", "/tmp"]
} else {
    &["localhost"]
};
/// Options that the driver reads as libpq does.
const PASSED_ON: [&str; 12] = [
    "application_name",
    "channel_binding",
    "connect_timeout",
    "dbname",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "load_balance_hosts",
    "options",
    "sslnegotiation",
    "target_session_attrs",
    "user",
];
/// Options that are not supported, with the values that ask for nothing.
const HARMLESS: [(&str, &str); 6] = [
    ("client_encoding", "UTF8"),
    ("gssencmode", "disable"),
    ("gssencmode", "prefer"),
    ("requiressl", "0"),
    ("ssl_min_protocol_version", "TLSv1.2"),
    ("sslsni", "1"),
];

pub(super) struct Servers {
    /// One for each host.
    configs: Vec<Config>,
    tls: Tls,
    /// The host that answered last is tried first, so a dead one costs its timeout only once.
    first: AtomicUsize,
}

impl Servers {
    /// `variable` reads the environment.
    pub fn new(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut options = Options::read(text, &variable)?;
        let own_file = |unix, windows| match cfg!(windows) {
            true => variable("APPDATA").map(|folder| PathBuf::from(folder).join(windows)),
            false => variable("HOME").map(|folder| PathBuf::from(folder).join(unix)),
        };
        let tls = Tls::new(&mut options, own_file(".postgresql", "postgresql"))?;
        let hosts = hosts(&mut options, &tls)?;
        let password = options.take("password");
        let passfile = options.take("passfile").map(PathBuf::from);
        let passfile = passfile.or_else(|| own_file(".pgpass", "postgresql/pgpass.conf"));
        let mut common = common_config(options)?;
        if hosts.len() > 1 && common.get_target_session_attrs() == TargetSessionAttrs::Any {
            // A standby would take the connection, and then refuse every move.
            common.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        let user = common
            .get_user()
            .map(str::to_owned)
            .or_else(|| variable("USER"))
            .unwrap_or_default();

        let mut configs = Vec::new();
        for Host {
            name,
            address,
            port,
        } in &hosts
        {
            let mut config = common.clone();
            config.host(name).port(
                port.parse()
                    .or_else(|_| refused(format!("{} is no port", named("port"))))?,
            );
            if !address.is_empty() {
                let why = format!("{} is no IP address", named("hostaddr"));
                config.hostaddr(address.parse().or_else(|_| refused(why))?);
            }
            let host = if USUAL_HOSTS.contains(&name.as_str()) {
                "localhost"
            } else {
                name
            };
            let key = [host, port, common.get_dbname().unwrap_or(&user), &user];
            if let Some(password) = password
                .clone()
                .or_else(|| passfile::password(passfile.as_ref()?, key))
            {
                config.password(password);
            }
            // A socket has no TLS, whatever the mode.
            config.ssl_mode(if name.starts_with('/') && address.is_empty() {
                SslMode::Disable
            } else {
                SslMode::Prefer
            });
            configs.push(config);
        }
        let is_random = common.get_load_balance_hosts() == LoadBalanceHosts::Random;
        let first = if is_random {
            rand::random_range(0..configs.len())
        } else {
            0
        };
        Ok(Self {
            configs,
            tls,
            first: first.into(),
        })
    }

    pub fn connector(&self) -> MakeRustlsConnect {
        self.tls.connector.clone()
    }

    /// Returns the client, and a way to end the task that drives it.
    pub async fn connect(&self) -> Result<(Client, AbortHandle)> {
        let (first, mut failures) = (self.first.load(Ordering::Relaxed), Vec::new());
        for (place, config) in self
            .configs
            .iter()
            .enumerate()
            .cycle()
            .skip(first)
            .take(self.configs.len())
        {
            let patience = config
                .get_connect_timeout()
                .copied()
                .unwrap_or(CONNECT_TIMEOUT);
            match timeout(patience, self.connect_to(config.clone())).await {
                Ok(Ok(connected)) => {
                    self.first.store(place, Ordering::Relaxed);
                    return Ok(connected);
                }
                Ok(Err(error)) => failures.push(error.to_string()),
                Err(_) => failures.push("PostgreSQL did not answer in time".to_owned()),
            }
        }
        refused(failures.join("; at the next host: "))
    }

    async fn connect_to(&self, mut config: Config) -> Result<(Client, AbortHandle)> {
        let modes = if config.get_ssl_mode() == SslMode::Disable {
            &[SslMode::Disable]
        } else {
            self.tls.attempts
        };
        let mut failures = Vec::new();
        for &mode in modes {
            match config.ssl_mode(mode).connect(self.connector()).await {
                Ok((client, driver)) => return Ok((client, tokio::spawn(driver).abort_handle())),
                Err(error) => failures.push(DbError::from(error).to_string()),
            }
        }
        failures.dedup();
        refused(failures.join("; then: "))
    }
}

struct Host {
    name: String,
    /// Empty if the name is to be looked up.
    address: String,
    port: String,
}

fn hosts(options: &mut Options, tls: &Tls) -> Result<Vec<Host>> {
    let [names, addresses, ports] =
        ["host", "hostaddr", "port"].map(|option| options.take_list(option));
    let count = names.len().max(addresses.len()).max(1);
    if ![names.len(), addresses.len()]
        .iter()
        .all(|&length| length == 0 || length == count)
    {
        return refused("host and hostaddr must have as many entries as each other");
    } else if ports.len() > 1 && ports.len() != count {
        return refused("port must have one entry, or one for each host");
    }
    let mut hosts = Vec::new();
    for place in 0..count {
        let entry = |list: &[String]| list.get(place).filter(|entry| !entry.is_empty()).cloned();
        let port = if ports.len() == 1 {
            Some(ports[0].clone())
        } else {
            entry(&ports)
        };
        let (port, address) = (port.unwrap_or_else(|| PORT.to_owned()), entry(&addresses));
        let names = match (entry(&names), &address) {
            (Some(name), _) => vec![name],
            (None, Some(_)) if tls.checks_name => {
                return refused("verify-full needs a host beside hostaddr");
            }
            (None, Some(address)) => vec![address.clone()],
            (None, None) => USUAL_HOSTS.iter().map(ToString::to_string).collect(),
        };
        let address = address.unwrap_or_default();
        hosts.extend(names.into_iter().map(|name| Host {
            name,
            address: address.clone(),
            port: port.clone(),
        }));
    }
    Ok(hosts)
}

/// Hands the driver the options that are left, and refuses by name those that it would not honour.
fn common_config(mut options: Options) -> Result<Config> {
    let name = options
        .take("fallback_application_name")
        .unwrap_or_else(|| "sweepers-server".to_owned());
    let quoted = |option: &str, value: &str| {
        format!(
            "{option}='{}' ",
            value.replace('\\', "\\\\").replace('\'', "\\'")
        )
    };
    let mut keywords = quoted("application_name", &name);
    let number = |option, value: String| {
        value
            .parse()
            .or_else(|_| refused(format!("{option} is no number")))
    };
    // The driver has another name for the first of these, and another unit for the second.
    let probes = options
        .take("keepalives_count")
        .or(options.take("keepalives_retries"));
    let probes: Option<u32> = probes
        .map(|value| number("keepalives_count", value))
        .transpose()?;
    let unacknowledged_ms = options
        .take("tcp_user_timeout")
        .map(|value| number("tcp_user_timeout", value));
    for (option, value) in options.rest() {
        if PASSED_ON.contains(&option.as_str()) {
            keywords += &quoted(&option, &value);
        } else if !HARMLESS.contains(&(&option, &value)) {
            return refused(format!("the option {} is not supported", named(&option)));
        }
    }
    let mut config: Config = keywords.parse()?;
    if let Some(probes) = probes {
        config.keepalives_retries(probes);
    }
    if let Some(ms) = unacknowledged_ms.transpose()?.filter(|&ms| ms > 0) {
        config.tcp_user_timeout(Duration::from_millis(ms.into()));
    }
    Ok(config)
}
