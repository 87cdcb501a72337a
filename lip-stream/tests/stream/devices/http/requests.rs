//! What a game adds to its requests: passwords, headers and signed URLs.

use super::{HEAD, SIZE, assert_fails, folder, folder_with, serve};
use crate::devices::assert_reads;
use lip_testing::nginx::Nginx;
use std::{
    fs,
    io::{self, ErrorKind},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

#[test]
fn a_password_is_percent_decoded() {
    // That is `me@studio:p:ss/1`.
    let check = r#"if ($http_authorization != "Basic bWVAc3R1ZGlvOnA6c3MvMQ==") { return 401; }"#;
    let Some((nginx, content)) = serve(check) else { return };
    let device = folder(&format!("http://me%40studio:p%3Ass%2F1@{}", nginx.address())).open("a");
    assert_reads(&device.unwrap(), &content, 0..SIZE);
}

#[test]
fn a_token_that_expires_is_renewed() {
    let Some((nginx, content)) =
        serve("if (!-f $document_root/token-$http_x_token) { return 401; }")
    else {
        return;
    };
    nginx.publish("token-0", b"");
    let token = AtomicU32::new(0);
    let server = folder(&nginx.url("")).on_request(move |request| {
        token.fetch_add(request.was_refused().into(), Relaxed);
        request.set_header("X-Token", &format!("{}\r\n", token.load(Relaxed)))
    });
    let device = server.open("a").unwrap();
    fs::rename(nginx.root().join("token-0"), nginx.root().join("token-1")).unwrap();
    assert_reads(&device, &content, 0..SIZE);
    fs::remove_file(nginx.root().join("token-1")).unwrap();
    assert_fails(server.open("a"), ErrorKind::PermissionDenied, "401");
    assert_eq!(
        Vec::from_iter(nginx.requests().iter().map(|it| it.status)),
        [206, 401, 206, 401, 401]
    );
}

#[test]
fn each_file_can_have_a_signed_url_that_no_message_shows() {
    let Some((nginx, content)) = serve("if ($arg_secret != $uri) { return 403; }") else { return };
    let base = nginx.url("");
    let server = folder(&nginx.url("unsigned")).on_request(move |request| {
        request.set_url(&format!("{base}{0}?secret=/{0}", request.name()))
    });
    assert_reads(&server.open("a").unwrap(), &content, 0..SIZE);
    let error = server.open("b").unwrap_err();
    assert!(error.is_not_found() && !format!("{error:?}").contains("secret"), "{error:?}");
}

#[test]
fn headers_and_passwords_stay_with_their_own_server() {
    let no_secrets = "if ($http_x_token) { return 400; } if ($http_authorization) { return 400; }";
    let Some((mirror, content)) = serve(no_secrets) else { return };
    let redirects = format!(
        "absolute_redirect off; if ($http_x_token != secret) {{ return 403; }}
         if ($http_authorization = '') {{ return 401; }}
         location = /latest/a {{ return 302 ../2/a; }} location = /2/a {{ return 302 {}; }}",
        mirror.url("a")
    );
    let Some(nginx) = Nginx::start(&redirects) else { return };
    let server = folder(&format!("http://me:secret@{}/latest", nginx.address()));
    let device = server.on_request(|it| it.set_header("x-token", "secret")).open("a").unwrap();
    assert_reads(&device, &content, HEAD..SIZE);
    assert_eq!((nginx.requests().len(), mirror.requests().len()), (2, 2));
}

#[test]
fn a_request_that_cannot_be_prepared_is_not_sent() {
    let Some((nginx, _)) = serve("") else { return };
    let open = |name: &'static str, value: &'static str| {
        folder(&nginx.url("")).on_request(move |it| it.set_header(name, value)).open("a")
    };
    assert_fails(
        open("X-Token", "a\r\nHost: b"),
        ErrorKind::Other,
        "x-token has a control character",
    );
    assert_fails(open("Range", "bytes=1-2"), ErrorKind::Other, "set by the device itself");
    let no_token = folder(&nginx.url("")).on_request(|_| Err(io::ErrorKind::NotFound.into()));
    assert_fails(no_token.open("a"), ErrorKind::Other, "cannot prepare the request");
    assert_eq!(nginx.requests(), []);
}

#[test]
fn a_download_goes_to_the_folder_that_is_chosen() {
    let Some((nginx, content)) = serve("max_ranges 0;") else { return };
    let downloads = nginx.root().join("downloads");
    let server = folder_with(&nginx.url(""), |it| it.download_folder = Some(downloads.clone()));
    assert_fails(server.open("a"), ErrorKind::Other, "downloads");
    fs::create_dir(&downloads).unwrap();
    assert_reads(&server.open("a").unwrap(), &content, 0..SIZE);
}

#[test]
fn a_default_segment_can_be_downloaded_and_is_under_2_gib() {
    let segment = lip_pack::ArchiveOptions::default().segment_size;
    assert!(
        segment < 2 << 30 && segment <= lip_stream::device::HttpOptions::default().max_download
    );
}
