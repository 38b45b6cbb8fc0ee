//! Connects to PostgreSQL, given a URL.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use tokio_postgres::{
    Client, Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    options::{UrlOptions, Variables, item_at},
    passwords::stored_password,
    tls::{Tls, TrustedRoots},
};
use crate::support::net::is_loopback;

/// For each address of each host, unless `connect_timeout` gives another.
const CONNECT_LIMIT: Duration = Duration::from_secs(20);

pub struct Target {
    /// In the order in which they are tried.
    hosts: Vec<Config>,
    /// Whether a standby is wanted, in each round of the hosts. `None` takes either kind.
    rounds: &'static [Option<bool>],
    tls: Tls,
}

impl Target {
    /// Parses a connection URL. No error shows any part of it that could be a password.
    pub fn parse(url: &str, variable: Variables) -> Result<Self> {
        let mut options = UrlOptions::read(url, variable)?;
        ensure!(options.get("gssencmode") != Some("require"), "`gssencmode=require` is not offered");
        let host =
            options.get("hostaddr").map_or_else(|| usual_host(options.get("port").unwrap_or("5432")), str::to_owned);
        let user = variable("USER").or_else(|| variable("USERNAME"));
        options.fall_back_on([("host".into(), host)].into_iter().chain(user.map(|user| ("user".into(), user))));

        let hosts =
            || ["host", "hostaddr"].into_iter().filter_map(|key| options.get(key)).flat_map(|list| list.split(','));
        let is_local = hosts().all(|host| host.starts_with('/') || is_loopback(host));
        let tls = Tls::of(&options, is_local, variable("BOOBOO_PG_INSECURE_TLS").as_deref() == Some("1"))?;
        let lists = ["host", "hostaddr"].into_iter().filter_map(|key| options.get(key));
        let counts: Vec<_> = lists.map(|list| list.split(',').count()).collect();
        let count = counts[0];
        ensure!(counts.iter().all(|&other| other == count), "`host` and `hostaddr` must list as many items");
        let mut hosts = (0..count).map(|place| config_of(&options, place, tls.mode)).collect::<Result<Vec<_>>>()?;
        if options.get("load_balance_hosts") == Some("random") {
            hosts.sort_by_cached_key(|_| uuid::Uuid::new_v4());
        }
        let rounds: &[_] = match options.get("target_session_attrs") {
            Some("primary") => &[Some(false)],
            Some("standby") => &[Some(true)],
            Some("prefer-standby") => &[Some(true), None],
            _ => &[None],
        };
        Ok(Self { hosts, rounds, tls })
    }

    /// Connects to the first host that answers and is of the wanted kind. The error has what went wrong with each.
    pub async fn connect(&self) -> Result<Client> {
        let mut failures = Vec::new();
        for &wants_standby in self.rounds {
            failures.clear();
            for host in &self.hosts {
                let attempt =
                    tokio::time::timeout(time_limit_of(host).await, self.connect_to(host, wants_standby)).await;
                match attempt.context("PostgreSQL did not answer in time").flatten() {
                    Ok(client) => return Ok(client),
                    Err(error) if self.hosts.len() == 1 => failures.push(format!("{error:#}")),
                    Err(error) => failures.push(format!("{}: {error:#}", name_of(host))),
                }
            }
        }
        bail!("{}", failures.join("; "))
    }

    async fn connect_to(&self, host: &Config, wants_standby: Option<bool>) -> Result<Client> {
        let tls = MakeRustlsConnect::new(self.tls.client_config()?);
        let hint = if self.tls.trust == TrustedRoots::Anyone {
            ""
        } else {
            " with verified TLS (`sslrootcert` or `sslmode` can change that)"
        };
        let (client, connection) =
            host.connect(tls).await.with_context(|| format!("cannot connect to PostgreSQL{hint}"))?;
        tokio::spawn(connection);
        if let Some(wants_standby) = wants_standby {
            let is_standby: bool = client.query_typed_one("SELECT pg_is_in_recovery()", &[]).await?.try_get(0)?;
            let kind = if is_standby { "a standby" } else { "a primary" };
            ensure!(is_standby == wants_standby, "PostgreSQL is {kind}, which `target_session_attrs` rules out");
        }
        Ok(client)
    }

    /// Masks the password in an error message, because a server may echo anything that it was sent.
    pub fn without_password(&self, message: &str) -> String {
        let passwords = self.hosts.iter().filter_map(Config::get_password).map(String::from_utf8_lossy);
        let passwords = passwords.filter(|password| !password.is_empty());
        passwords.fold(message.to_owned(), |message, password| message.replace(&*password, "***"))
    }
}

/// The settings for the host at this `place` in the lists.
fn config_of(options: &UrlOptions, place: usize, mode: SslMode) -> Result<Config> {
    let own_setting = |(key, value): (&String, &String)| match &**key {
        "host" | "hostaddr" | "port" => setting(key, item_at(value, place)),
        _ => setting(key, value),
    };
    let settings: Vec<_> = options.0.iter().filter_map(own_setting).collect();
    let mut config: Config = settings.join(" ").parse().context("`url` is not valid")?;
    config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(CONNECT_LIMIT));
    // A Unix socket never has TLS.
    let is_socket = config.get_hostaddrs().is_empty() && !matches!(config.get_hosts(), [Host::Tcp(_), ..]);
    config.ssl_mode(if is_socket { SslMode::Disable } else { mode });
    if let Some(password) = options.get("password").map(str::to_owned).or_else(|| stored_password(options, place)) {
        config.password(password);
    }
    Ok(config)
}

/// The library times only the opening of each socket, so this also covers a server that is silent after that.
async fn time_limit_of(host: &Config) -> Duration {
    let addresses = match (host.get_hostaddrs(), host.get_hosts()) {
        ([], [Host::Tcp(name)]) => tokio::net::lookup_host((name.as_str(), 0)).await.map_or(1, Iterator::count),
        _ => 1,
    };
    host.get_connect_timeout().unwrap_or(&CONNECT_LIMIT).saturating_mul(addresses.max(1) as u32)
}

fn name_of(host: &Config) -> String {
    let port = host.get_ports().first().unwrap_or(&5432);
    match host.get_hosts() {
        [Host::Tcp(name)] => format!("{name}:{port}"),
        _ => format!("the socket for port {port}"),
    }
}

/// Returns the folder of a local server's Unix socket, or else `localhost`.
fn usual_host(port: &str) -> String {
    let has_socket = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
    ["/var/run/postgresql", "/tmp"].into_iter().find(has_socket).unwrap_or("localhost").to_owned()
}

/// Formats an option for tokio-postgres, or returns `None` for an option that boop handles itself.
fn setting(key: &str, value: &str) -> Option<String> {
    let (key, value) = match (key, value) {
        ("gssencmode" | "passfile" | "password" | "service" | "sslcert" | "sslkey" | "sslmode" | "sslrootcert", _) => {
            return None;
        }
        ("keepalives_count", _) => ("keepalives_retries", value),
        ("target_session_attrs", "primary" | "standby" | "prefer-standby") => return None,
        _ => (key, value),
    };
    Some(format!("{key}='{}'", value.replace('\\', r"\\").replace('\'', r"\'")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_is_sent_only_its_own_stored_password() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "a.example:5432:*:*:first\nb.example:5433:*:*:second\n").unwrap();
        let variable = |name: &str| (name == "PGPASSFILE").then(|| file.path().display().to_string());
        let target = Target::parse("postgres://u@a.example,b.example:5433,c.example/x", &variable).unwrap();
        let passwords: Vec<_> = target.hosts.iter().map(Config::get_password).collect();
        assert_eq!(passwords, [Some(&b"first"[..]), Some(b"second"), None]);
        assert_eq!(target.without_password("first, second"), "***, ***");
        assert!(Target::parse("postgres://u@a.example,b.example/x?hostaddr=192.0.2.1", &variable).is_err());
    }

    #[test]
    fn tls_is_verified_for_remote_hosts_unless_told_otherwise() {
        let file = |checks_name| TrustedRoots::File { path: "ca.pem".into(), checks_name };
        for (url, is_insecure, mode, trust) in [
            ("db.example/x", false, SslMode::Require, TrustedRoots::System),
            ("localhost.example/x", false, SslMode::Require, TrustedRoots::System),
            ("u:localhost@db.example/x", false, SslMode::Require, TrustedRoots::System),
            ("localhost/x?hostaddr=192.0.2.1", false, SslMode::Require, TrustedRoots::System),
            ("db.example/x", true, SslMode::Require, TrustedRoots::Anyone),
            ("db.example/x?sslmode=no-verify", false, SslMode::Require, TrustedRoots::Anyone),
            ("db.example/x?connect_timeout=3&sslmode=disable", false, SslMode::Disable, TrustedRoots::Anyone),
            ("[::1]:5433/x", false, SslMode::Prefer, TrustedRoots::Anyone),
            ("localhost/x?sslrootcert=system", false, SslMode::Require, TrustedRoots::System),
            ("db.example/x?sslrootcert=ca.pem", false, SslMode::Require, file(true)),
            ("db.example/x?sslrootcert=ca.pem&sslmode=prefer", true, SslMode::Require, file(false)),
        ] {
            let variable = |name: &str| (is_insecure && name == "BOOBOO_PG_INSECURE_TLS").then(|| "1".to_owned());
            let target = Target::parse(&format!("postgres://{url}"), &variable).unwrap();
            assert_eq!((target.hosts[0].get_ssl_mode(), target.tls.trust), (mode, trust), "{url}");
        }
    }
}
