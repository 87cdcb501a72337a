//! Which proxy a request goes through. The environment variables are read as curl reads them, which
//! the HTTP library does not do.

use super::url::Url;
use ipnet::IpNet;
use std::{env, io, net::IpAddr};
use ureq::Proxy;

pub(super) enum Proxies {
    Given(Option<Proxy>),
    Environment { http: Option<Variable>, https: Option<Variable>, exceptions: String },
}

/// A variable that names a proxy.
pub(super) struct Variable {
    name: String,
    /// `None` if the variable's value is not the URL of a proxy.
    proxy: Option<Proxy>,
}

impl Proxies {
    pub(super) fn given(url: Option<&str>) -> io::Result<Self> {
        let proxy = url.map(|url| Proxy::new(url.trim()).map_err(|_| invalid("the proxy's URL")));
        proxy.transpose().map(Self::Given)
    }

    pub(super) fn of_environment() -> Self {
        Self::of_variables(|name| env::var(name).ok())
    }

    fn of_variables(value_of: impl Fn(&str) -> Option<String>) -> Self {
        let find = |name: &str| {
            [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| {
                let value = value_of(&name)?.trim().to_owned();
                (!value.is_empty()).then_some((name, value))
            })
        };
        let [http, https] = ["http_proxy", "https_proxy"].map(|name| {
            let (name, value) = find(name).or_else(|| find("all_proxy"))?;
            Some(Variable { name, proxy: Proxy::new(&value).ok() })
        });
        let exceptions =
            find("no_proxy").map(|(_, value)| value.to_lowercase()).unwrap_or_default();
        Self::Environment { http, https, exceptions }
    }

    pub(super) fn for_url(&self, url: &Url) -> io::Result<Option<&Proxy>> {
        let (variable, exceptions) = match self {
            Self::Given(proxy) => return Ok(proxy.as_ref()),
            Self::Environment { https, exceptions, .. } if url.is_secure() => (https, exceptions),
            Self::Environment { http, exceptions, .. } => (http, exceptions),
        };
        let host = url.host().trim_end_matches('.').to_lowercase();
        let is_direct =
            url.is_loopback() || exceptions.split([',', ' ']).any(|it| covers(it, &host));
        let Some(Variable { name, proxy }) = variable.as_ref().filter(|_| !is_direct) else {
            return Ok(None);
        };
        proxy
            .as_ref()
            .map(Some)
            .ok_or_else(|| invalid(&format!("the proxy in the variable {name}")))
    }
}

/// Whether an entry of `no_proxy` matches `host`: as the host itself, a parent domain, a network,
/// or a prefix followed by `*`.
fn covers(entry: &str, host: &str) -> bool {
    if let (Ok(network), Ok(address)) = (entry.parse::<IpNet>(), host.parse::<IpAddr>()) {
        return network.contains(&address);
    }
    let domain = entry.trim_matches(['*', '.', '[', ']']);
    entry.strip_suffix('*').is_some_and(|start| host.starts_with(start))
        || (!domain.is_empty()
            && host.strip_suffix(domain).is_some_and(|it| it.is_empty() || it.ends_with('.')))
}

/// The URL is not quoted, as it may have a password.
fn invalid(what: &str) -> io::Error {
    let message = format!("{what} is not valid: give it as http://host:port or socks5://host:port");
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

#[cfg(test)]
mod tests {
    use super::{Proxies, Url};

    fn proxy_for(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>, String> {
        let value_of = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.into());
        let (proxies, url) = (Proxies::of_variables(value_of), Url(url.parse().unwrap()));
        proxies.for_url(&url).map(|it| it.map(|it| it.host().into())).map_err(|it| it.to_string())
    }

    #[test]
    fn each_scheme_has_its_own_variable() {
        let (plain, secure) = (("http_proxy", "plain:1"), ("HTTPS_PROXY", "http://secure:1"));
        let all = ("all_proxy", "socks5h://all");
        for (url, variables, expected) in [
            ("http://cdn.test", &[secure][..], None),
            ("https://cdn.test", &[plain], None),
            ("http://cdn.test", &[all, secure, plain], Some("plain")),
            ("https://cdn.test", &[all, secure, plain], Some("secure")),
            ("http://cdn.test", &[("http_proxy", ""), all], Some("all")),
            ("http://127.0.0.1", &[plain], None),
        ] {
            assert_eq!(proxy_for(url, variables), Ok(expected.map(String::from)), "{variables:?}");
        }
    }

    #[test]
    fn exceptions_are_domains_and_networks() {
        let variables = [
            ("all_proxy", "proxy"),
            ("no_proxy", "Studio.test, .lan,10.0.0.0/8 192.0.2.*,fd00::1"),
        ];
        let is_direct = |host| proxy_for(&format!("http://{host}"), &variables) == Ok(None);
        let direct =
            ["studio.test", "CDN.studio.test.", "kit.lan", "10.1.2.3", "192.0.2.7", "[fd00::1]"];
        assert_eq!(direct.map(is_direct), [true; 6]);
        assert_eq!(["mystudio.test", "lan.test", "11.0.0.1"].map(is_direct), [false; 3]);
    }

    #[test]
    fn a_wrong_variable_is_named_and_not_quoted() {
        let error =
            proxy_for("http://cdn.test", &[("HTTP_PROXY", "ftp://me:secret@x")]).unwrap_err();
        assert!(error.contains("HTTP_PROXY") && !error.contains("secret"), "{error}");
    }
}
