//! Fetches a file whole, into a temporary one, where it cannot be read in parts.

use super::{reply::Reply, retry::Failure};
use crate::device::FileDevice;
use std::io::{self, ErrorKind, Write};

const CHUNK_SIZE: usize = 128 << 10;

/// Why a file cannot be read in parts.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    IgnoresRange,
    NoValidator,
}

impl Obstacle {
    pub(super) fn check_size(self, size: u64, limit: u64) -> Result<(), Failure> {
        if size <= limit {
            return Ok(());
        }
        let (cause, remedy) = match self {
            Self::IgnoresRange => ("ignores Range", "turn range requests on"),
            Self::NoValidator => ("sends no ETag or Last-Modified", "set `immutable`"),
        };
        let message = format!(
            "the server {cause}, and the file is over the {limit} bytes that may be fetched whole; \
             {remedy}, or raise `max_download`"
        );
        Err(Failure::lasting(ErrorKind::FileTooLarge, message))
    }

    /// Saves the answer to a request without a range.
    pub(super) fn download(self, mut reply: Reply, limit: u64) -> Result<FileDevice, Failure> {
        if reply.part.is_some() {
            let message = "the server sent a part of the file, but was asked for all of it";
            return Err(Failure::lasting(ErrorKind::InvalidData, message));
        }
        self.check_size(reply.size.unwrap_or(0), limit)?;
        let mut file = tempfile::tempfile().map_err(cannot_save)?;
        let (mut chunk, mut size) = (vec![0; CHUNK_SIZE], 0);
        while let count @ 1.. = reply.read(&mut chunk)? {
            size += count as u64;
            self.check_size(size, limit)?;
            file.write_all(&chunk[..count]).map_err(cannot_save)?;
        }
        FileDevice::from_file(file).map_err(cannot_save)
    }
}

fn cannot_save(error: io::Error) -> Failure {
    Failure::lasting(ErrorKind::Other, format!("cannot save it to a temporary file: {error}"))
}
