//! The settings of TLS.

use std::io;

/// TLS that trusts the certificates in the PEM text `roots`, or else Mozilla's.
pub fn tls(roots: Option<&str>) -> io::Result<ureq::tls::TlsConfig> {
    use rustls::crypto::{CryptoProvider, ring};
    use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

    let provider = CryptoProvider::get_default().cloned();
    #[allow(deprecated, reason = "ring builds quickly, and an engine can install another provider")]
    let provider = provider.unwrap_or_else(|| ring::default_provider().into());
    let config = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
    let Some(pem) = roots else { return Ok(config.build()) };
    let pem = pem.trim_start_matches('\u{feff}').as_bytes();
    let certificates = parse_pem(pem).map_while(Result::ok).filter_map(|item| match item {
        PemItem::Certificate(certificate) => Some(certificate),
        _ => None,
    });
    let certificates: Vec<_> = certificates.collect();
    if certificates.is_empty() {
        let message = "`root_certificates` holds no certificate in PEM form";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(config.root_certs(RootCerts::new_with_certs(&certificates)).build())
}
