//! Downloads a whole file into a temporary file, when the server cannot serve ranges of it.

use super::{HttpOptions, reply::Reply, retry::Failure};
use crate::device::FileDevice;
use std::io::{ErrorKind, Write};

const CHUNK_SIZE: usize = 128 << 10;

/// Why a file cannot be read in parts.
#[derive(Clone, Copy)]
pub(super) enum DownloadReason {
    IgnoresRange,
    NoSize,
    NoValidator,
}

impl DownloadReason {
    pub(super) fn check_size(self, size: u64, options: &HttpOptions) -> Result<(), Failure> {
        let limit = options.max_download;
        if size <= limit {
            return Ok(());
        }
        let (cause, remedy) = match self {
            Self::IgnoresRange => ("ignores Range", "turn range requests on"),
            Self::NoSize => ("does not give the file's size", "have it send Content-Length"),
            Self::NoValidator => ("sends no strong ETag or Last-Modified", "set `immutable`"),
        };
        let message = format!(
            "the server {cause}, and the file is over the {limit} bytes that may be fetched whole; \
             {remedy}, or raise `max_download`"
        );
        Err(Failure::permanent(ErrorKind::FileTooLarge, message))
    }

    /// Saves the reply to a request without a range.
    pub(super) fn download(
        self,
        reply: &mut Reply,
        options: &HttpOptions,
    ) -> Result<FileDevice, Failure> {
        if reply.part.is_some() {
            let message = "the server sent a part of the file, but was asked for all of it";
            return Err(Failure::permanent(ErrorKind::InvalidData, message));
        }
        self.check_size(reply.size.unwrap_or(0), options)?;
        let folder = options.download_folder.clone().unwrap_or_else(std::env::temp_dir);
        let cannot_save = |error| {
            let message =
                format!("cannot save it to a temporary file in {}: {error}", folder.display());
            Failure::permanent(ErrorKind::Other, message)
        };
        let mut file = tempfile::tempfile_in(&folder).map_err(cannot_save)?;
        let (mut chunk, mut size) = (vec![0; CHUNK_SIZE], 0);
        while let count @ 1.. = reply.read(&mut chunk)? {
            size += count as u64;
            self.check_size(size, options)?;
            file.write_all(&chunk[..count]).map_err(cannot_save)?;
        }
        FileDevice::from_file(file).map_err(cannot_save)
    }
}
