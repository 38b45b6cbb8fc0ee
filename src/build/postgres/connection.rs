//! From a URL to a connection, with as much TLS as the URL and the host call for.

use std::{net::IpAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use rustls::{
    ClientConfig, DigitallySignedStruct, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{self, CryptoProvider},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use tokio_postgres::{
    Client, Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

const CONNECT_LIMIT: Duration = Duration::from_secs(20);

pub struct Target {
    config: Config,
    verify: bool,
    /// A PEM file of certificates to trust besides the system's.
    extra_roots: Option<String>,
}

impl Target {
    /// No error shows any part of the URL that could be a password.
    pub fn parse(url: &str, insecure: bool) -> Result<Self> {
        let rest = ["postgres://", "postgresql://"].iter().find_map(|scheme| url.trim().strip_prefix(scheme));
        let rest = rest.context("`url` must look like postgres://user:password@host/database")?;
        // People paste passwords unescaped, so the login is everything up to the last @.
        let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (address, options) = rest.split_once('?').unwrap_or((rest, ""));
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();

        // tokio-postgres knows neither the verifying modes nor `sslrootcert`.
        let mut mode = None;
        let mut extra_roots = None;
        let mut others = Vec::new();
        for option in options.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => extra_roots = Some(decoded(value)).filter(|path| path != "system"),
                _ => others.push(option),
            }
        }
        let mut config: Config =
            format!("postgres://{address}?{}", others.join("&")).parse().context("`url` is not valid")?;
        let (user, password) = login.split_once(':').map_or((login, None), |(user, password)| (user, Some(password)));
        if !user.is_empty() {
            config.user(decoded(user));
        }
        if let Some(password) = password {
            config.password(decoded(password));
        }
        ensure!(!config.get_hosts().is_empty(), "`url` names no host");

        let is_local =
            config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
        let (tls, verify) = match mode {
            None if is_local => (SslMode::Prefer, false),
            None | Some("verify-full" | "verify-ca") => (SslMode::Require, !insecure),
            Some("require" | "no-verify") => (SslMode::Require, false),
            Some("prefer" | "allow") => (SslMode::Prefer, false),
            Some("disable") => (SslMode::Disable, false),
            Some(_) => bail!("`sslmode` takes disable, prefer, require or verify-full"),
        };
        config.ssl_mode(tls);
        Ok(Self { config, verify, extra_roots })
    }

    pub async fn connect(&self) -> Result<Client> {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let verifier: Arc<dyn ServerCertVerifier> = if self.verify {
            let read = |path: &String| CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>();
            let roots = self.extra_roots.as_ref().map(read).transpose().context("cannot read `sslrootcert`")?;
            Arc::new(rustls_platform_verifier::Verifier::new_with_extra_roots(
                roots.unwrap_or_default(),
                provider.clone(),
            )?)
        } else {
            Arc::new(AnyCertificate(provider.clone()))
        };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let tls = MakeRustlsConnect::new(
            builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth(),
        );
        let attempt = tokio::time::timeout(CONNECT_LIMIT, self.config.connect(tls)).await;
        let hint =
            if self.verify { " with verified TLS (the URL's `sslrootcert` or `sslmode` can change that)" } else { "" };
        let (client, connection) = attempt
            .context("PostgreSQL did not answer in time")?
            .with_context(|| format!("cannot connect to PostgreSQL{hint}"))?;
        tokio::spawn(connection);
        Ok(client)
    }

    /// A server may echo anything that it was sent.
    pub fn without_password(&self, message: &str) -> String {
        let password = self.config.get_password().map(String::from_utf8_lossy).filter(|password| !password.is_empty());
        password.map_or_else(|| message.to_owned(), |password| message.replace(&*password, "***"))
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

/// Encrypts without checking who the server is, which is what `sslmode=require` means.
#[derive(Debug)]
struct AnyCertificate(Arc<CryptoProvider>);

type Checked<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Checked<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, certificate, signed, &self.0.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, certificate, signed, &self.0.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.signature_verification_algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tls_is_verified_for_remote_hosts_unless_told_otherwise() {
        for (url, insecure, expected) in [
            ("postgres://db.example/x", false, (SslMode::Require, true)),
            ("postgres://localhost.example/x", false, (SslMode::Require, true)),
            ("postgres://u:localhost@db.example/x", false, (SslMode::Require, true)),
            ("postgres://db.example/x", true, (SslMode::Require, false)),
            ("postgres://db.example/x?sslmode=require", false, (SslMode::Require, false)),
            ("postgres://db.example/x?connect_timeout=3&sslmode=disable", false, (SslMode::Disable, false)),
            ("postgresql://[::1]:5433/x", false, (SslMode::Prefer, false)),
            ("postgres://localhost/x?sslmode=verify-full", false, (SslMode::Require, true)),
        ] {
            let target = Target::parse(url, insecure).unwrap();
            assert_eq!((target.config.get_ssl_mode(), target.verify), expected, "{url}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_password_is_read_escaped_or_not(password in "[a-z@:/?#&=$é ]{1,12}") {
            let escaped = percent_encoding::utf8_percent_encode(&password, percent_encoding::NON_ALPHANUMERIC).to_string();
            for written in [&password, &escaped] {
                let target = Target::parse(&format!("postgres://me:{written}@localhost/shop"), false).unwrap();
                prop_assert_eq!((target.config.get_password(), target.config.get_dbname()), (Some(password.as_bytes()), Some("shop")));
            }
        }
    }
}
