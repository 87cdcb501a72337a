//! Through Varnish as a CDN with a cold cache, and through Squid as a proxy.

use super::{HEAD, SIZE, assert_fails, folder, folder_with, serve};
use crate::devices::{assert_reads, assert_reads_at_once, noise, read};
use lip_stream::device::Device;
use lip_testing::{
    daemon::wait_until,
    nginx::Nginx,
    proxies::{squid, varnish},
};
use std::{io::ErrorKind, net::TcpListener, time::Duration};

/// Has Varnish forget the length, as with an origin that compresses or sends chunks.
const CHUNKED_ORIGIN: &str = "ssi on; ssi_types *; ssi_last_modified on;";

#[test]
fn a_cold_cdn_is_streamed_from_while_it_fills() {
    for origin in ["", CHUNKED_ORIGIN] {
        let Some((nginx, content)) = serve(&format!("limit_rate 300k; {origin}")) else { return };
        let Some(cdn) = varnish(nginx.address(), "") else { return };
        let server = folder_with(&cdn.url(""), |it| {
            it.max_download = 0;
            it.backoff = Duration::from_millis(100);
            it.retries = 8;
        });
        let device = server.open("a").unwrap();
        assert_reads(&device, &content, SIZE - 10..SIZE);
        assert_reads_at_once(&device, &content);
        assert_eq!((device.size(), nginx.requests().len()), (SIZE as u64, 1));
        assert_fails(server.open("absent"), ErrorKind::NotFound, "404");
    }
}

#[test]
fn a_cdn_that_gets_a_new_version_never_mixes_it_with_the_old() {
    let Some((nginx, old)) = serve("") else { return };
    let Some(mut cdn) = varnish(nginx.address(), "") else { return };
    let device = folder(&cdn.url("")).open("a").unwrap();
    nginx.publish("a", &noise(2, SIZE));
    assert_reads(&device, &old, 0..SIZE);
    cdn.restart();
    assert_fails(read(&device, HEAD..SIZE), ErrorKind::StaleNetworkFileHandle, "has changed");
}

#[test]
fn plain_http_goes_through_a_proxy_without_a_tunnel() {
    for directives in ["", "range_offset_limit none"] {
        let Some(((nginx, content), proxy)) = serve("").zip(squid(443, directives)) else { return };
        let server = folder(&nginx.url("")).with_proxy(Some(&proxy.url(""))).unwrap();
        let device = server.open("a").unwrap();
        assert_reads(&device, &content, HEAD..SIZE);
        assert!(wait_until(|| proxy.read("access.log").matches("GET 206").count() == 2));
        assert_reads_at_once(&device, &content);
        assert!(!device.is_downloaded());
        let way = format!("404 Not Found, through the HTTP proxy {}", proxy.address());
        assert_fails(server.open("absent"), ErrorKind::NotFound, &way);
    }
}

#[test]
fn https_goes_through_a_tunnel_and_a_refused_one_names_the_proxy() {
    let Some((nginx, pem)) = Nginx::start_tls("") else { return };
    nginx.publish("a", &noise(1, SIZE));
    let server =
        folder_with(&format!("https://{}", nginx.address()), |it| it.root_certificates = Some(pem));
    let Some((open, closed)) = squid(nginx.address().port(), "").zip(squid(443, "")) else {
        return;
    };
    let through = |url: String| server.clone().with_proxy(Some(&url)).unwrap().open("a");
    assert_reads(&through(open.url("")).unwrap(), &noise(1, SIZE), 0..SIZE);
    assert_fails(through(closed.url("")), ErrorKind::Other, &format!("proxy {}", closed.address()));
}

#[test]
fn a_proxy_that_fails_is_named_without_its_password() {
    let Some((nginx, _)) = serve("") else { return };
    // It takes connections, and never answers.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = folder_with(&nginx.url(""), |it| {
        (it.timeout, it.retries) = (Duration::from_millis(100), 0)
    });
    let address = silent.local_addr().unwrap();
    for scheme in ["http", "socks5"] {
        let proxied = server.clone().with_proxy(Some(&format!("{scheme}://me:secret@{address}")));
        let message = proxied.unwrap().open("a").unwrap_err().to_string();
        let way = format!("{} proxy {address}", scheme.to_uppercase());
        assert!(message.contains(&way) && !message.contains("secret"), "{message}");
    }
    assert_fails(
        server.with_proxy(Some("ftp://proxy")),
        ErrorKind::InvalidInput,
        "the proxy's URL",
    );
}
