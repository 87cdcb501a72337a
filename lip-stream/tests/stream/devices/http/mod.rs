//! Files over HTTP: from nginx, and from a scripted server for what nginx never gets wrong.

mod cache;
mod misbehaving;
mod nginx;
#[cfg(unix)]
mod proxies;
mod requests;
mod scripted;
mod tls;
mod versions;

use lip_stream::device::{HttpDevice, HttpFolder, HttpOptions};
use std::{io, time::Duration};

const HEAD: usize = HttpDevice::HEAD_SIZE;
const SIZE: usize = 400_000;

/// The folder at `url`, with hardly any wait between retries.
fn folder_with(url: &str, change: impl FnOnce(&mut HttpOptions)) -> HttpFolder {
    let mut options = HttpOptions::default();
    options.backoff = Duration::from_millis(1);
    change(&mut options);
    HttpFolder::with_options(url, options).unwrap()
}

fn folder(url: &str) -> HttpFolder {
    folder_with(url, |_| {})
}

#[track_caller]
fn assert_fails<T>(result: Result<T, impl Into<lip::Error>>, kind: io::ErrorKind, text: &str) {
    let error: lip::Error = result.err().expect("it should have failed").into();
    assert!(matches!(error.kind(), lip::ErrorKind::Io(it) if it.kind() == kind), "{error:?}");
    assert!(error.to_string().contains(text), "{error}");
}

/// Starts nginx with [`SIZE`] bytes of noise as the file `a`.
fn serve(directives: &str) -> Option<(lip_testing::nginx::Nginx, Vec<u8>)> {
    let (nginx, content) = (lip_testing::nginx::Nginx::start(directives)?, super::noise(1, SIZE));
    nginx.publish("a", &content);
    Some((nginx, content))
}
