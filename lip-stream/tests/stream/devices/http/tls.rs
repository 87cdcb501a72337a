//! Files over TLS from nginx, with a certificate that `openssl` makes for the test.

use super::{SIZE, assert_fails, folder, folder_with};
use crate::devices::{assert_reads, noise};
use lip_testing::nginx::Nginx;
use std::{fs, io::ErrorKind, process::Command};

#[test]
fn only_a_trusted_server_is_read_and_only_over_tls() {
    let keys = tempfile::tempdir().unwrap();
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout key -out cert";
    let made = Command::new("openssl").args(arguments.split(' ')).current_dir(&keys).output();
    assert!(made.unwrap().status.success());
    let directives = format!(
        "ssl_certificate {0}/cert; ssl_certificate_key {0}/key;
         location = /plain {{ return 302 http://$server_addr:$server_port/a; }}",
        keys.path().display()
    );
    let Some(nginx) = Nginx::start_tls(&directives) else { return };
    let (url, content) = (format!("https://{}", nginx.address()), noise(1, SIZE));
    nginx.publish("a", &content);

    assert_fails(folder(&url).open("a"), ErrorKind::InvalidData, "UnknownIssuer");
    let pem = fs::read_to_string(keys.path().join("cert")).unwrap();
    for pem in [format!("\u{feff}{}", pem.replace('\n', "\r\n")), pem] {
        let trusting = folder_with(&url, |it| it.root_certificates = Some(pem));
        assert_reads(&trusting.open("a").unwrap(), &content, 0..SIZE);
        assert_fails(trusting.open("plain"), ErrorKind::InvalidData, "from https to http");
    }
}
