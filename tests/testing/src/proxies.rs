//! Varnish and Squid for one test, each with an empty cache. Both reach loopback alone.

use crate::daemon::{Daemon, ID_FILE};
use std::{fs, net::SocketAddr};

/// Varnish before the server at `origin`, as a CDN is. `rules` are added to its VCL.
#[must_use]
pub fn varnish(origin: SocketAddr, rules: &str) -> Option<Daemon> {
    Daemon::start("varnishd", |folder, address| {
        let (host, port) = (origin.ip(), origin.port());
        let backend = format!("backend origin {{ .host = \"{host}\"; .port = \"{port}\"; }}");
        fs::write(folder.join("rules.vcl"), format!("vcl 4.1; {backend} {rules}")).unwrap();
        let folder = folder.display();
        format!(
            "-F -j none -T none -a {address} -n {folder}/work -f {folder}/rules.vcl \
             -P {folder}/{ID_FILE} -s malloc,256m -p vsl_space=1m -p thread_pool_min=10"
        )
    })
}

/// Squid as the proxy of an office, which tunnels only to `tunnel_port`. It lists the method and the
/// status of each request in `access.log`.
#[must_use]
#[cfg(unix)]
pub fn squid(tunnel_port: u16, directives: &str) -> Option<Daemon> {
    use std::os::unix::fs::PermissionsExt;

    Daemon::start("squid", |folder, address| {
        // When root starts it, it becomes another user.
        fs::set_permissions(folder, fs::Permissions::from_mode(0o777)).unwrap();
        let at = folder.display();
        let configuration = format!(
            "http_port {address}
             acl tunnel_port port {tunnel_port}
             http_access deny CONNECT !tunnel_port
             http_access allow to_localhost
             http_access deny all
             logformat short %rm %>Hs
             access_log stdio:{at}/access.log short
             cache_log /dev/null
             pid_filename {at}/{ID_FILE}
             visible_hostname localhost
             dns_nameservers 127.0.0.1
             pinger_enable off
             max_filedescriptors 1024
             cache_mem 16 MB
             {directives}\n"
        );
        fs::write(folder.join("squid.conf"), configuration).unwrap();
        format!("-N -d 1 -n lip{} -f {at}/squid.conf", address.port())
    })
}
