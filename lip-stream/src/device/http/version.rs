//! What tells one version of a file from another.

use super::reply::Reply;
use ureq::http::header;

/// A file's size and validators: its `ETag` and `Last-Modified`. An empty validator is absent.
/// Without any, only the size is compared.
#[derive(Clone)]
pub(super) struct Version {
    pub(super) size: u64,
    tag: Vec<u8>,
    date: Vec<u8>,
}

impl Version {
    pub(super) fn of_size(size: u64) -> Self {
        Self { size, tag: Vec::new(), date: Vec::new() }
    }

    /// The version of `reply`, if it has a validator that changes whenever a byte does. A weak
    /// `ETag` need not change.
    pub(super) fn of(reply: &Reply, size: u64) -> Option<Self> {
        // A date in the current second may differ in the next response.
        let date = if reply.is_just_written() { &[] } else { reply.header(header::LAST_MODIFIED) };
        let version = Self { size, tag: reply.header(header::ETAG).into(), date: date.into() };
        (is_strong(&version.tag) || !version.date.is_empty()).then_some(version)
    }

    pub(super) fn matches(&self, reply: &Reply) -> bool {
        let tags = [&self.tag[..], reply.header(header::ETAG)];
        // Proxies mark a tag as weak on some answers and not on others.
        let [own, theirs] = tags.map(|tag| tag.strip_prefix(b"W/").unwrap_or(tag));
        let tags_differ = !own.is_empty() && !theirs.is_empty() && own != theirs;
        let has_the_date =
            !self.date.is_empty() && self.date == reply.header(header::LAST_MODIFIED);
        let goes_by_size = self.tag.is_empty() && self.date.is_empty();
        reply.size.is_none_or(|size| size == self.size)
            && !tags_differ
            && (goes_by_size || tags.into_iter().all(is_strong) || has_the_date)
    }

    /// The version as the cache stores it. A line break separates the validators, as no header
    /// value can contain one.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        [&self.size.to_le_bytes()[..], &self.tag, b"\n", &self.date].concat()
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (size, rest) = bytes.split_first_chunk()?;
        let mut lines = rest.split(|&byte| byte == b'\n').map(Vec::from);
        Some(Self { size: u64::from_le_bytes(*size), tag: lines.next()?, date: lines.next()? })
    }
}

fn is_strong(tag: &[u8]) -> bool {
    !tag.is_empty() && !tag.starts_with(b"W/")
}
