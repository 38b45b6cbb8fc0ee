//! Chooses the TLS mode and the certificate checks from the connection options and the host.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use rustls::{
    ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;

use super::options::{UrlOptions, users_file};
use crate::config::home;

pub struct Tls {
    pub mode: SslMode,
    pub trust: TrustedRoots,
    /// The client's own certificate, and its key.
    identity: Option<[PathBuf; 2]>,
    /// Channel binding is required. The login is then tied to the certificate, so the server must prove it has the key.
    binds_channel: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum TrustedRoots {
    Anyone,
    /// Trusts the system's certificate authorities, and checks the host name.
    System,
    /// Trusts only the certificate authorities in this file.
    File {
        path: PathBuf,
        checks_name: bool,
    },
}

impl Tls {
    /// `is_insecure` turns off certificate verification, unless `sslrootcert` is set.
    pub fn of(options: &UrlOptions, is_local: bool, is_insecure: bool) -> Result<Self> {
        let named = |key| options.get(key).map(|path| home(path.as_ref()));
        let usual = |name: &str| Some(users_file(&format!(".postgresql/{name}"), name)).filter(|path| path.exists());
        let written = options.get("sslmode");
        let binds_channel = options.get("channel_binding") == Some("require");
        let (mode, verifies) = match written {
            None if is_local => (SslMode::Prefer, false),
            None | Some("verify-full" | "verify-ca") => (SslMode::Require, !is_insecure),
            Some("require" | "no-verify") => (SslMode::Require, false),
            Some("prefer" | "allow") => (SslMode::Prefer, false),
            Some("disable") => {
                return Ok(Self { mode: SslMode::Disable, trust: TrustedRoots::Anyone, identity: None, binds_channel });
            }
            Some(_) => bail!("`sslmode` takes disable, prefer, require, verify-ca or verify-full"),
        };
        let takes_usual = matches!(written, Some("require" | "verify-ca" | "verify-full")) && !is_insecure;
        let (mode, trust) = match named("sslrootcert").or_else(|| usual("root.crt").filter(|_| takes_usual)) {
            Some(path) if path == Path::new("system") => (SslMode::Require, TrustedRoots::System),
            Some(path) => {
                (SslMode::Require, TrustedRoots::File { path, checks_name: verifies && written != Some("verify-ca") })
            }
            None => (mode, if verifies { TrustedRoots::System } else { TrustedRoots::Anyone }),
        };
        let key = named("sslkey").or_else(|| usual("postgresql.key"));
        let certificate = named("sslcert").or_else(|| usual("postgresql.crt"));
        let identity = certificate.map(|certificate| [certificate.clone(), key.unwrap_or(certificate)]);
        Ok(Self { mode, trust, identity, binds_channel })
    }

    pub fn client_config(&self) -> Result<ClientConfig> {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let verifier: Arc<dyn ServerCertVerifier> = match &self.trust {
            TrustedRoots::System => Arc::new(rustls_platform_verifier::Verifier::new(provider.clone())?),
            TrustedRoots::Anyone => Arc::new(Verifier {
                authorities: None,
                checks_name: false,
                takes_version_1: !self.binds_channel,
                algorithms,
            }),
            TrustedRoots::File { path, checks_name } => {
                let authorities = Some(certificates_in(path).context("`sslrootcert`")?);
                Arc::new(Verifier { authorities, checks_name: *checks_name, takes_version_1: false, algorithms })
            }
        };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        let mut config = match &self.identity {
            None => builder.with_no_client_auth(),
            Some([certificate, key]) => {
                let chain = certificates_in(certificate).context("`sslcert`")?;
                let key = PrivateKeyDer::from_pem_file(key)
                    .with_context(|| format!("`sslkey`: {} is not an unencrypted key in PEM form", key.display()))?;
                builder.with_client_auth_cert(chain, key).context("`sslcert` and `sslkey`")?
            }
        };
        // PostgreSQL requires this ALPN protocol with `sslnegotiation=direct`.
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(config)
    }
}

fn certificates_in(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let read = || CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>();
    let certificates = read().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!certificates.is_empty(), "{} holds no certificate in PEM form", path.display());
    Ok(certificates)
}

/// A certificate verifier whose checks are optional, as in libpq. With no `authorities` it accepts any issuer.
#[derive(Debug)]
struct Verifier {
    authorities: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    takes_version_1: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// Whether to skip the handshake's signature check. rustls cannot parse X.509 version 1 certificates, which some
    /// hosts still issue, and the check adds nothing when any certificate is trusted.
    fn waives_proof(&self, certificate: &CertificateDer) -> bool {
        self.takes_version_1 && ParsedCertificate::try_from(certificate).is_err()
    }
}

type Checked<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        // A self-signed certificate is its own authority.
        if let Some(authorities) = self.authorities.as_ref().filter(|authorities| !authorities.contains(certificate)) {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(authorities.iter().cloned());
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all)?;
        }
        if self.checks_name {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        if self.waives_proof(certificate) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        crypto::verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        if self.waives_proof(certificate) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
