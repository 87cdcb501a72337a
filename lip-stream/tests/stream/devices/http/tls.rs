//! Files over TLS from nginx, with a certificate that `openssl` makes for the test.

use super::{SIZE, assert_fails, folder, folder_with};
use crate::devices::{assert_reads, noise};
use lip_testing::nginx::Nginx;
use std::io::ErrorKind;

#[test]
fn only_a_trusted_server_is_read_and_only_over_tls() {
    let directives = "location = /plain { return 302 http://$server_addr:$server_port/a; }";
    let Some((nginx, pem)) = Nginx::start_tls(directives) else { return };
    let (url, content) = (format!("https://{}", nginx.address()), noise(1, SIZE));
    nginx.publish("a", &content);

    assert_fails(folder(&url).open("a"), ErrorKind::InvalidData, "UnknownIssuer");
    for pem in [format!("\u{feff}{}", pem.replace('\n', "\r\n")), pem] {
        let trusting = folder_with(&url, |it| it.root_certificates = Some(pem));
        assert_reads(&trusting.open("a").unwrap(), &content, 0..SIZE);
        assert_fails(trusting.open("plain"), ErrorKind::InvalidData, "from https to http");
    }
}
