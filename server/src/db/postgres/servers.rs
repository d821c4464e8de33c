//! Turns a connection string into a list of servers, and connects to the first that answers.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::config::{LoadBalanceHosts, SslMode, TargetSessionAttrs};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::options::{Options, display_name, refused};
use super::passfile;
use super::tls::Tls;
use crate::db::{DbError, Result};

/// The time limit for each host, unless `connect_timeout` says otherwise.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const DEFAULT_PORT: &str = "5432";
/// Where builds of PostgreSQL put their socket, for a string that names no host.
const DEFAULT_HOSTS: &[&str] = if cfg!(unix) {
    &["/var/run/postgresql", "/tmp"]
} else {
    &["localhost"]
};
/// Options that the driver reads as libpq does.
const DRIVER_OPTIONS: [&str; 12] = [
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
/// Unsupported options that are accepted with these values, because they then change nothing.
const IGNORED_OPTIONS: [(&str, &str); 6] = [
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
        let user_file = |unix, windows| {
            if cfg!(windows) {
                variable("APPDATA").map(|folder| PathBuf::from(folder).join(windows))
            } else {
                variable("HOME").map(|folder| PathBuf::from(folder).join(unix))
            }
        };
        let tls = Tls::new(&mut options, user_file(".postgresql", "postgresql"))?;
        let hosts = take_hosts(&mut options, &tls)?;
        let password = options.take("password");
        let passfile = match options.take("passfile") {
            Some(path) => Some(PathBuf::from(path)),
            None => user_file(".pgpass", "postgresql/pgpass.conf"),
        };
        let mut common = common_config(options)?;
        if hosts.len() > 1 && common.get_target_session_attrs() == TargetSessionAttrs::Any {
            // A standby would take the connection, and then refuse every move.
            common.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        let user = match common.get_user() {
            Some(user) => user.to_owned(),
            None => variable("USER").unwrap_or_default(),
        };
        let database = common.get_dbname().unwrap_or(&user);

        let mut configs = Vec::new();
        for host in &hosts {
            let mut config = host.config(&common)?;
            if let Some(password) = &password {
                config.password(password);
            } else if let Some(file) = &passfile {
                let wanted = [host.name_in_passfile(), &host.port, database, &user];
                if let Some(password) = passfile::password(file, wanted) {
                    config.password(password);
                }
            }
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

    /// Tries each host in turn. Returns the client, and a way to end the task that drives it.
    pub async fn connect(&self) -> Result<(Client, AbortHandle)> {
        let first = self.first.load(Ordering::Relaxed);
        let mut failures = Vec::new();
        for index in (first..self.configs.len()).chain(0..first) {
            let config = &self.configs[index];
            let time_limit = *config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
            match timeout(time_limit, self.connect_to(config.clone())).await {
                Ok(Ok(connected)) => {
                    self.first.store(index, Ordering::Relaxed);
                    return Ok(connected);
                }
                Ok(Err(error)) => failures.push(error.to_string()),
                Err(_) => failures.push("PostgreSQL did not answer in time".to_owned()),
            }
        }
        refused(failures.join("; at the next host: "))
    }

    /// Tries one host with and without TLS, as far as `sslmode` allows and in its order.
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
    /// A host name, or the folder of a Unix socket.
    name: String,
    /// The IP address to use instead of looking the name up.
    address: Option<String>,
    port: String,
}

impl Host {
    /// Adds this host to the settings that all hosts have in common.
    fn config(&self, common: &Config) -> Result<Config> {
        let mut config = common.clone();
        let Ok(port) = self.port.parse() else {
            return refused(format!("{} is no port", display_name("port")));
        };
        config.host(&self.name).port(port);
        if let Some(address) = &self.address {
            let Ok(address) = address.parse() else {
                return refused(format!("{} is no IP address", display_name("hostaddr")));
            };
            config.hostaddr(address);
        }
        // A Unix socket never has TLS. For other hosts, `connect_to` sets the mode of each attempt.
        let is_socket = self.name.starts_with('/') && self.address.is_none();
        config.ssl_mode(if is_socket {
            SslMode::Disable
        } else {
            SslMode::Prefer
        });
        Ok(config)
    }

    /// The password file calls the default socket `localhost`.
    fn name_in_passfile(&self) -> &str {
        if DEFAULT_HOSTS.contains(&self.name.as_str()) {
            "localhost"
        } else {
            &self.name
        }
    }
}

/// Takes the lists `host`, `hostaddr` and `port`, and pairs up their entries.
fn take_hosts(options: &mut Options, tls: &Tls) -> Result<Vec<Host>> {
    let names = options.take_list("host");
    let addresses = options.take_list("hostaddr");
    let ports = options.take_list("port");
    if !names.is_empty() && !addresses.is_empty() && names.len() != addresses.len() {
        return refused("host and hostaddr must have as many entries as each other");
    }
    let count = names.len().max(addresses.len()).max(1);
    if ports.len() > 1 && ports.len() != count {
        return refused("port must have one entry, or one for each host");
    }
    let mut hosts = Vec::new();
    for index in 0..count {
        let entry = |list: &[String]| list.get(index).filter(|entry| !entry.is_empty()).cloned();
        let port = match &ports[..] {
            [port] => port.clone(),
            _ => entry(&ports).unwrap_or_else(|| DEFAULT_PORT.to_owned()),
        };
        let address = entry(&addresses);
        let candidates = match (entry(&names), &address) {
            (Some(name), _) => vec![name],
            (None, Some(_)) if tls.checks_name => {
                return refused("verify-full needs a host beside hostaddr");
            }
            (None, Some(address)) => vec![address.clone()],
            (None, None) => DEFAULT_HOSTS.iter().map(ToString::to_string).collect(),
        };
        for name in candidates {
            hosts.push(Host {
                name,
                address: address.clone(),
                port: port.clone(),
            });
        }
    }
    Ok(hosts)
}

/// Passes the remaining options to the driver, and refuses by name those that it would not honour.
fn common_config(mut options: Options) -> Result<Config> {
    let fallback_name = options
        .take("fallback_application_name")
        .unwrap_or_else(|| "sweepers-server".to_owned());
    // The driver calls this option `keepalives_retries`. Both names are accepted.
    let keepalives_count = options.take("keepalives_count");
    let keepalives_retries = options.take("keepalives_retries");
    let keepalives_count =
        parse_number("keepalives_count", keepalives_count.or(keepalives_retries))?;
    // libpq takes this option in milliseconds, and the driver would read it as seconds.
    let user_timeout_ms = options.take("tcp_user_timeout");

    let mut keywords = keyword("application_name", &fallback_name);
    for (option, value) in options.rest() {
        if DRIVER_OPTIONS.contains(&option.as_str()) {
            keywords += &keyword(&option, &value);
        } else if !IGNORED_OPTIONS.contains(&(&option, &value)) {
            return refused(format!(
                "the option {} is not supported",
                display_name(&option)
            ));
        }
    }
    let mut config: Config = keywords.parse()?;
    if let Some(count) = keepalives_count {
        config.keepalives_retries(count);
    }
    if let Some(ms) = parse_number("tcp_user_timeout", user_timeout_ms)?
        && ms > 0
    {
        config.tcp_user_timeout(Duration::from_millis(ms.into()));
    }
    Ok(config)
}

/// Writes one option of a connection string in keyword form.
fn keyword(option: &str, value: &str) -> String {
    let escaped = value.replace('\\', "\\\\").replace('\'', "\\'");
    format!("{option}='{escaped}' ")
}

fn parse_number(option: &str, value: Option<String>) -> Result<Option<u32>> {
    let Some(value) = value else {
        return Ok(None);
    };
    match value.parse() {
        Ok(number) => Ok(Some(number)),
        Err(_) => refused(format!("{option} is no number")),
    }
}
