//! One version of a file on a server, read by ranges.

use crate::{
    Site,
    fetch::{Ask, Failure, Reply, Tries},
};
use lip_stream::{Priority, device::http_rules};
use std::io::{self, ErrorKind};

pub(crate) struct RemoteFile {
    site: Site,
    name: String,
    pub(crate) size: u64,
    /// The header that tells this version from others, if the server shows one, and its value.
    validator: Option<(&'static str, String)>,
    /// The bytes that came with the first answer. If the server ignores ranges, they are the whole
    /// file.
    pub(crate) head: Vec<u8>,
}

impl RemoteFile {
    /// Opens a file, and asks for its first `count` bytes.
    pub(crate) async fn open(site: &Site, name: &str, count: u64) -> io::Result<Self> {
        let mut tries = Tries::default();
        loop {
            match Self::try_open(site, name, count, &tries).await {
                Ok(opened) => return Ok(opened),
                Err(failure) => tries.after(failure).await?,
            }
        }
    }

    async fn try_open(site: &Site, name: &str, count: u64, tries: &Tries) -> Result<Self, Failure> {
        let reply = site.ask(name, Ask::Range(0..count), Priority::High).await?;
        let is_html = reply.header("Content-Type").is_some_and(|it| http_rules::is_html(&it));
        if !is_html && reply.length().is_none_or(|length| length > count) {
            check_is_part(&reply, tries)?;
        }
        let check_size = |size: u64| {
            let advice = "the server ignores Range, and the file is too large to fetch whole";
            (size <= Site::MAX_DOWNLOAD)
                .then_some(())
                .ok_or_else(|| Failure::lasting(ErrorKind::FileTooLarge, advice))
        };
        check_size(reply.length().unwrap_or(0))?;
        let mut head = Vec::new();
        loop {
            match site.receive(&reply).await {
                Ok(Some(chunk)) => head.extend(chunk),
                // The rest of a part is read as any other range is.
                Err(failure) if !reply.is_part() => return Err(failure),
                Ok(None) | Err(_) => break,
            }
            check_size(head.len() as u64)?;
        }
        if is_html && http_rules::starts_like_html(&head) {
            return Err(Failure::Lasting(http_rules::web_page_instead()));
        }
        let is_weak = reply.header("ETag").is_none_or(|tag| tag.starts_with("W/"));
        let best = if is_weak { ["Last-Modified", "ETag"] } else { ["ETag", "Last-Modified"] };
        let validator = best.into_iter().find_map(|name| Some((name, reply.header(name)?)));
        let mut file = Self { site: site.clone(), name: name.into(), size: 0, validator, head };
        let size = match reply.file_size() {
            _ if !reply.is_part() => Some(file.head.len() as u64),
            Some(size) => Some(size),
            None => {
                let about = site.ask(name, Ask::Size, Priority::High).await?;
                about.length().filter(|_| file.has_validator_of(&about))
            }
        };
        let no_size =
            || Failure::passing(ErrorKind::InvalidData, "the server does not give its size");
        file.size = size.ok_or_else(no_size)?;
        Ok(file)
    }

    /// Fills `buffer` from `offset`. A transfer that breaks off goes on from the byte that it has reached.
    pub(crate) async fn read(
        &self,
        offset: u64,
        buffer: &mut [u8],
        priority: Priority,
    ) -> io::Result<()> {
        let kept = usize::try_from(offset).ok().and_then(|offset| self.head.get(offset..));
        let (mut filled, mut tries) =
            (io::Read::read(&mut kept.unwrap_or_default(), buffer)?, Tries::default());
        while filled < buffer.len() {
            let (before, rest) = (filled, &mut buffer[filled..]);
            let start = offset + before as u64;
            let Err(failure) = self.try_read(start, rest, &mut filled, priority, &tries).await
            else {
                return Ok(());
            };
            if (filled - before) as u64 >= http_rules::PROGRESS {
                tries = Tries::default();
            }
            tries.after(failure).await.map_err(|error| {
                io::Error::new(error.kind(), format!("{}/{}: {error}", self.site, self.name))
            })?;
        }
        Ok(())
    }

    /// Bytes are added to `filled` as they arrive.
    async fn try_read(
        &self,
        offset: u64,
        mut buffer: &mut [u8],
        filled: &mut usize,
        priority: Priority,
        tries: &Tries,
    ) -> Result<(), Failure> {
        let bytes = offset..offset + buffer.len() as u64;
        let reply = self.site.ask(&self.name, Ask::Range(bytes), priority).await?;
        self.check_version(&reply)?;
        check_is_part(&reply, tries)?;
        if reply.start().is_some_and(|start| start != offset) {
            return Err(Failure::lasting(ErrorKind::InvalidData, "the server sent another range"));
        }
        let mut unwanted = if reply.is_part() { 0 } else { offset };
        while !buffer.is_empty() {
            let chunk = self.site.receive(&reply).await?;
            let chunk = chunk.ok_or_else(|| {
                Failure::passing(ErrorKind::ConnectionAborted, "the answer ended early")
            })?;
            let skipped = unwanted.min(chunk.len() as u64);
            unwanted -= skipped;
            let count = buffer.len().min(chunk.len() - skipped as usize);
            buffer[..count].copy_from_slice(&chunk[skipped as usize..][..count]);
            buffer = &mut buffer[count..];
            *filled += count;
        }
        // The browser closes the connection unless the end of the body has been read.
        if reply.is_part() {
            _ = reply.chunk().await;
        }
        Ok(())
    }

    fn has_validator_of(&self, reply: &Reply) -> bool {
        self.validator.iter().all(|(name, own)| {
            reply
                .header(name)
                .is_some_and(|it| it.trim_start_matches("W/") == own.trim_start_matches("W/"))
        })
    }

    fn check_version(&self, reply: &Reply) -> Result<(), Failure> {
        if reply.file_size().is_none_or(|size| size == self.size) && self.has_validator_of(reply) {
            return Ok(());
        }
        Err(Failure::Lasting(http_rules::file_changed()))
    }
}

/// A CDN may ignore ranges while it fills its cache, so all of a file is taken only at the last try.
fn check_is_part(reply: &Reply, tries: &Tries) -> Result<(), Failure> {
    match reply.is_part() || tries.are_used_up() {
        true => Ok(()),
        false => Err(Failure::passing(ErrorKind::Other, "the server ignores Range")),
    }
}
