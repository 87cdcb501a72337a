//! Replaces files by write-then-rename, so that a failure never damages the old ones.

use crate::Error;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::{
    boxed::Box,
    format,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

/// A finished file under a temporary name. It is removed unless it is published.
pub(super) struct Staged {
    temporary: Option<PathBuf>,
    path: PathBuf,
}

pub(super) fn write_all(out: &mut impl Write, head: &[u8], blocks: &[Box<[u8]>]) -> io::Result<()> {
    out.write_all(head)?;
    blocks.iter().try_for_each(|block| out.write_all(block))?;
    out.flush()
}

impl Staged {
    pub(super) fn write(path: &Path, head: &[u8], blocks: &[Box<[u8]>]) -> Result<Self, Error> {
        static SERIAL: AtomicUsize = AtomicUsize::new(0);
        let attempt = || {
            // Through a link it is the file at the other end that is replaced.
            let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
            let old = path.metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Err(io::Error::other("the output is not a regular file"));
            }
            let (file, temporary) = loop {
                let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
                let temporary =
                    path.with_file_name(format!(".lip-{}-{serial}.tmp", std::process::id()));
                match File::create_new(&temporary) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    file => break (file?, temporary),
                }
            };
            let staged = Self { temporary: Some(temporary), path: path.into() };
            old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
            write_all(&mut BufWriter::new(&file), head, blocks)?;
            file.sync_all().map(|()| staged)
        };
        attempt().map_err(|error| Error::from(error).in_file(path.display()))
    }

    pub(super) fn publish(mut self) -> Result<(), Error> {
        if let Some(temporary) = &self.temporary {
            fs::rename(temporary, &self.path)
                .map_err(|error| Error::from(error).in_file(self.path.display()))?;
        }
        self.temporary = None;
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            // The error that led here is the one to report.
            let _ = fs::remove_file(temporary);
        }
    }
}
