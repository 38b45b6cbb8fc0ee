//! libpq's connection options, from a URL, a service file and the environment.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result, bail};
use percent_encoding::percent_decode_str;

use crate::support::{files, text::quoted};

/// Each supported option, with the environment variable that supplies its default ("" if there is none).
const OPTIONS: [(&str, &str); 27] = [
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("keepalives", ""),
    ("keepalives_count", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_retries", ""),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("service", "PGSERVICE"),
    ("ssl", ""),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("tcp_user_timeout", ""),
    ("user", "PGUSER"),
];
/// Ignored options: other clients' own, and libpq options that affect neither the data read nor who is trusted.
const PASSED_OVER: [&str; 8] = [
    "pgbouncer",
    "schema",
    "supa",
    "uselibpqcompat",
    "client_encoding",
    "fallback_application_name",
    "sslcompression",
    "sslsni",
];
/// These variables ask for security checks that boop cannot make, so ignoring them would be unsafe.
const REFUSED_VARIABLES: [&str; 4] = ["PGSSLCRL", "PGSSLCRLDIR", "PGREQUIREAUTH", "PGREQUIREPEER"];

pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default)]
pub struct UrlOptions(pub BTreeMap<String, String>);

impl UrlOptions {
    /// Reads options from the URL, else the service file, else the environment. No error shows a possible password.
    pub fn read(url: &str, variable: Variables) -> Result<Self> {
        if let Some(name) = REFUSED_VARIABLES.iter().find(|name| variable(name).is_some()) {
            bail!("{name} is set, but boop does not offer that check. Unset it to connect without");
        }
        let mut options = Self::of_url(url)?;
        if let Some(service) = options.get("service").map(str::to_owned).or_else(|| variable("PGSERVICE")) {
            let file = variable("PGSERVICEFILE")
                .map_or_else(|| users_file(".pg_service.conf", ".pg_service.conf"), PathBuf::from);
            options.fall_back_on(Self::of_service(&files::read_text(&file.into())?, &service)?.0);
        }
        let set = OPTIONS.iter().filter(|(_, name)| !name.is_empty());
        options.fall_back_on(set.filter_map(|(key, name)| Some((key.to_string(), variable(name)?))));
        Ok(options)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn fall_back_on(&mut self, others: impl IntoIterator<Item = (String, String)>) {
        for (key, value) in others {
            self.0.entry(key).or_insert(value);
        }
    }

    fn set(&mut self, key: &str, value: String) -> Result<()> {
        match (key, &*value) {
            ("ssl", "true" | "1") => self.set("sslmode", "verify-full".into())?,
            ("ssl", "false" | "0") => self.set("sslmode", "disable".into())?,
            ("ssl", _) => bail!("`ssl` takes true or false"),
            _ if !is_known(key) => bail!("the option {} is not known, or not offered", quoted(key)),
            _ if value.is_empty() || PASSED_OVER.contains(&key) => {}
            _ => _ = self.0.insert(key.to_owned(), value),
        }
        Ok(())
    }

    fn of_url(url: &str) -> Result<Self> {
        let rest = ["postgres://", "postgresql://"].iter().find_map(|scheme| url.trim().strip_prefix(scheme));
        let rest = rest.context("`url` must look like postgres://user:password@host/database")?;
        // People paste passwords unescaped, so the login is everything up to the last @ that comes before the options.
        let starts_options = |at: &usize| rest[at + 1..].split_once('=').is_some_and(|(key, _)| is_known(key));
        let options_start = rest.match_indices('?').map(|(at, _)| at).find(starts_options).unwrap_or(rest.len());
        let (login, rest) = rest[..options_start].rfind('@').map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (addresses, database) = place.split_once('/').unwrap_or((place, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = addresses.split(',').map(host_and_port).unzip();
        let parts = [
            ("user", user),
            ("password", password),
            ("dbname", database),
            ("host", &hosts.join(",")),
            ("port", &ports.join(",")),
        ];
        let pairs =
            query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let mut options = Self::default();
        for (key, value) in parts.into_iter().chain(pairs) {
            options.set(key, percent_decode_str(value).decode_utf8_lossy().into_owned()).context("`url`")?;
        }
        Ok(options)
    }

    fn of_service(file: &str, service: &str) -> Result<Self> {
        let heading = format!("[{service}]");
        let mut lines = file.lines().map(str::trim).skip_while(|line| *line != heading);
        lines.next().with_context(|| format!("the service file has no {heading}"))?;
        let section = lines.take_while(|line| !line.starts_with('[')).filter(|line| !line.starts_with('#'));
        let mut options = Self::default();
        for (key, value) in section.filter_map(|line| line.split_once('=')) {
            options.set(key.trim(), value.trim().into()).with_context(|| format!("the service {heading}"))?;
        }
        Ok(options)
    }
}

/// What a list of hosts or ports has for the host at this `place`. A single item serves them all.
pub fn item_at(list: &str, place: usize) -> &str {
    list.split(',').nth(place).unwrap_or(list)
}

fn is_known(key: &str) -> bool {
    OPTIONS.iter().any(|(known, _)| *known == key) || PASSED_OVER.contains(&key)
}

fn host_and_port(address: &str) -> (&str, &str) {
    let (host, port) = address.rsplit_once(':').filter(|_| !address.ends_with(']')).unwrap_or((address, ""));
    (host.trim_matches(['[', ']']), port)
}

/// Returns libpq's path for a per-user file: in the home folder, or on Windows in `%APPDATA%\postgresql`.
pub fn users_file(name: &str, name_on_windows: &str) -> PathBuf {
    if cfg!(windows) {
        PathBuf::from(std::env::var_os("APPDATA").unwrap_or_default()).join("postgresql").join(name_on_windows)
    } else {
        std::env::home_dir().unwrap_or_default().join(name)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_url_beats_the_environment_and_each_host_has_its_port() {
        let variable = |name: &str| ["PGPORT", "PGUSER", "PGSSLMODE"].contains(&name).then(|| name.to_owned());
        for (url, expected) in [
            ("postgres://", "port=PGPORT sslmode=PGSSLMODE user=PGUSER"),
            (
                "postgres://me@[::1]:1,b/x?ssl=true&pgbouncer=true",
                "dbname=x host=::1,b port=1, sslmode=verify-full user=me",
            ),
            ("postgresql://%2Ftmp?user=me@corp&sslmode=", "host=/tmp port=PGPORT sslmode=PGSSLMODE user=me@corp"),
        ] {
            let read: Vec<_> = UrlOptions::read(url, &variable)
                .unwrap()
                .0
                .iter()
                .map(|(key, value)| format!("{key}={value}"))
                .collect();
            assert_eq!(read.join(" "), expected);
        }
        assert!(UrlOptions::read("postgres://a?sslmod=require", &variable).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]
        #[test]
        fn a_password_is_read_escaped_or_not(password in "[a-z@:/?#&=$é ]{1,12}", query in "(\\?application_name=a@b)?") {
            let escaped = percent_encoding::utf8_percent_encode(&password, percent_encoding::NON_ALPHANUMERIC).to_string();
            for written in [&password, &escaped] {
                let options = UrlOptions::read(&format!("postgres://me:{written}@localhost/shop{query}"), &|_| None).unwrap();
                prop_assert_eq!((options.get("password"), options.get("dbname")), (Some(&*password), Some("shop")));
            }
        }
    }
}
