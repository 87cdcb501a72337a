//! The first request for a file, which settles its size, its version and how it is to be read.

use super::{
    HttpDevice,
    client::{Client, RequestKind, Route},
    download::DownloadReason,
    remote::{ReadTarget, RemoteFile},
    reply::Reply,
    retry::{Failure, pause, retry},
    version::Version,
};
use crate::device::{Device, available, http_rules};
use std::{io, sync::Arc, thread, time::Duration};

/// If waiting a second has not made a file's date older than the server's clock, no other file is
/// waited for during this time.
const CLOCK_SKEW_PERIOD: Duration = Duration::from_secs(60);

/// The result of the first request for a file.
pub(super) struct OpenedFile {
    pub(super) remote: RemoteFile,
    /// The file's first bytes.
    pub(super) head: Vec<u8>,
    /// Whether the version has a validator, so that a later response can confirm it.
    pub(super) has_validator: bool,
    /// Whether the file is HTML, by both its content type and its bytes.
    pub(super) is_web_page: bool,
}

impl OpenedFile {
    /// Opens a file. With `is_for_cache`, even a file that fits one response needs a stable
    /// validator.
    pub(super) fn request(
        client: &Client,
        route: &Arc<Route>,
        is_for_cache: bool,
    ) -> io::Result<Self> {
        retry(&client.options, || {
            let mut reply = first_part(client, route)?;
            let has_more = reply.part.as_ref().is_some_and(|part| Some(part.end) < reply.size);
            let (server, must_last) = (&client.server, has_more || is_for_cache);
            let may_wait =
                !client.options.immutable && !server.was_dated_ahead.within(CLOCK_SKEW_PERIOD);
            // A file that was written in this second could change without a new validator.
            if must_last && may_wait && reply.is_just_written() {
                drop(reply);
                thread::sleep(Duration::from_secs(1));
                reply = first_part(client, route)?;
                if reply.is_just_written() {
                    server.was_dated_ahead.note();
                }
            }
            Self::from_first_reply(client, route, reply)
        })
    }

    fn from_first_reply(
        client: &Client,
        route: &Arc<Route>,
        mut reply: Reply,
    ) -> Result<Self, Failure> {
        let options = &client.options;
        let version_of = |reply: &Reply, size| match options.immutable {
            true => Some(Version::of_size(size)),
            false => Version::of(reply, size),
        };
        let (part, mut size) = (reply.part_from(0)?, reply.size.unwrap_or(0));
        let mut head = vec![0; available(part.unwrap_or(size), 0, HttpDevice::HEAD_SIZE)];
        let download_reason = match (part, reply.size) {
            (_, Some(size)) if size == head.len() as u64 => None,
            (None, _) => Some(DownloadReason::IgnoresRange),
            (Some(_), None) => Some(DownloadReason::NoSize),
            (Some(_), Some(_)) => {
                version_of(&reply, size).is_none().then_some(DownloadReason::NoValidator)
            }
        };
        let mut copy = None;
        if let Some(download_reason) = download_reason {
            drop(reply);
            download_reason.check_size(size, options)?;
            reply = client.get(route, &RequestKind::Whole)?;
            let file = copy.insert(download_reason.download(&mut reply, options)?);
            size = file.size();
            head.resize(available(size, 0, HttpDevice::HEAD_SIZE), 0);
            file.read_exact_at(0, &mut head).map_err(Failure::Permanent)?;
        } else {
            ReadTarget::new(0, &mut head, &mut |_| ()).take(&mut reply, u64::MAX)?;
        }
        let version = version_of(&reply, size);
        Ok(Self {
            has_validator: version.is_some(),
            is_web_page: reply.claims_html() && http_rules::starts_like_html(&head),
            remote: RemoteFile::new(
                client.clone(),
                route.clone(),
                version.unwrap_or(Version::of_size(size)),
                copy,
            ),
            head,
        })
    }
}

/// Requests the first bytes, until the reply has both them and the file's size. A CDN that is still
/// filling its cache may send the whole file instead, or not know its size.
fn first_part(client: &Client, route: &Route) -> Result<Reply, Failure> {
    let (head_size, mut tries) = (HttpDevice::HEAD_SIZE as u64, 0);
    loop {
        tries += 1;
        let mut reply = client.get(route, &RequestKind::Range(0..head_size))?;
        if reply.part.as_ref().is_some_and(|part| part.end == head_size) && reply.size.is_none() {
            let about = client.get(route, &RequestKind::Size).ok();
            let is_same = |about: &Reply| {
                Version::of(&reply, about.size.unwrap_or(0)).is_none_or(|it| it.matches(about))
            };
            reply.size =
                about.filter(is_same).and_then(|it| it.size).filter(|&size| size >= head_size);
        }
        let is_usable = reply.size.is_some_and(|size| reply.part.is_some() || size <= head_size);
        if is_usable || !reply.should_retry_range(tries, &client.options) {
            return Ok(reply);
        }
        drop(reply);
        pause(&client.options, tries - 1);
    }
}
