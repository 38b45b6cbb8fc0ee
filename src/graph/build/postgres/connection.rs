//! Connects to PostgreSQL, given a URL.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use tokio_postgres::{Client, Config, config::SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    options::{UrlOptions, Variables},
    passwords::stored_password,
    tls::{Tls, TrustedRoots},
};
use crate::support::net::is_loopback;

const CONNECT_LIMIT: Duration = Duration::from_secs(20);

pub struct Target {
    config: Config,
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
        let settings: Vec<_> = options.0.iter().filter_map(|(key, value)| setting(key, value)).collect();
        let mut config: Config = settings.join(" ").parse().context("`url` is not valid")?;
        // A Unix socket never has TLS.
        config.ssl_mode(if hosts().all(|host| host.starts_with('/')) { SslMode::Disable } else { tls.mode });
        if let Some(password) = options.get("password").map(str::to_owned).or_else(|| stored_password(&options)) {
            config.password(password);
        }
        Ok(Self { config, tls })
    }

    pub async fn connect(&self) -> Result<Client> {
        let tls = MakeRustlsConnect::new(self.tls.client_config()?);
        let attempt = tokio::time::timeout(CONNECT_LIMIT, self.config.connect(tls)).await;
        let hint = if self.tls.trust == TrustedRoots::Anyone {
            ""
        } else {
            " with verified TLS (`sslrootcert` or `sslmode` can change that)"
        };
        let (client, connection) = attempt
            .context("PostgreSQL did not answer in time")?
            .with_context(|| format!("cannot connect to PostgreSQL{hint}"))?;
        tokio::spawn(connection);
        Ok(client)
    }

    /// Masks the password in an error message, because a server may echo anything that it was sent.
    pub fn without_password(&self, message: &str) -> String {
        let password = self.config.get_password().map(String::from_utf8_lossy).filter(|password| !password.is_empty());
        password.map_or_else(|| message.to_owned(), |password| message.replace(&*password, "***"))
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
        ("target_session_attrs", "primary") => (key, "read-write"),
        ("target_session_attrs", "standby") => (key, "read-only"),
        ("target_session_attrs", "prefer-standby") => (key, "any"),
        _ => (key, value),
    };
    Some(format!("{key}='{}'", value.replace('\\', r"\\").replace('\'', r"\'")))
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert_eq!((target.config.get_ssl_mode(), target.tls.trust), (mode, trust), "{url}");
        }
    }
}
