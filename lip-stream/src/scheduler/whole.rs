//! Joins the pieces of a request into one `Vec`.

use super::Piece;
use lip::{Error, ErrorKind};
use std::{io, mem};

/// Grows with what arrives, not with what a device claims to hold.
pub(super) fn append(bytes: &mut Vec<u8>, piece: &Piece) -> Result<(), Error> {
    let size = bytes.len().saturating_add(piece.len());
    let no_memory = |_| Error::from(ErrorKind::OutOfMemory { size }).in_file(piece.name());
    bytes.try_reserve(piece.len()).map_err(no_memory)?;
    bytes.extend_from_slice(piece);
    Ok(())
}

pub(crate) fn damaged_file() -> Error {
    ErrorKind::MalformedContents { what: "the file's checksum differs from the archive's" }.into()
}

/// An error for a caller of `Read`, with the whole message.
pub(crate) fn into_io(error: Error) -> io::Error {
    let kind = match error.kind() {
        ErrorKind::Io(cause) => cause.kind(),
        _ => io::ErrorKind::InvalidData,
    };
    // `Read`'s callers try again after this kind, and the scheduler has done that already.
    io::Error::new(
        if kind == io::ErrorKind::Interrupted { io::ErrorKind::Other } else { kind },
        error,
    )
}

/// The bytes of a request so far, and the CRC-32 that all of them must have.
#[derive(Debug)]
pub(crate) struct Whole {
    bytes: Vec<u8>,
    checksum: Option<u32>,
}

impl Whole {
    pub(crate) fn new(checksum: Option<u32>) -> Self {
        Self { bytes: Vec::new(), checksum }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Adds a piece, and returns the result if that ends the request. Damaged bytes are read again.
    pub(crate) fn add(&mut self, piece: Result<Piece, Error>) -> Option<Result<Vec<u8>, Error>> {
        match piece.and_then(|piece| append(&mut self.bytes, &piece).map(|()| piece)) {
            Err(error) => Some(Err(error)),
            Ok(piece) if !piece.is_last() => None,
            Ok(piece) if self.checksum.is_some_and(|it| it != crc32fast::hash(&self.bytes)) => {
                piece.reject_from(0, damaged_file());
                self.bytes.clear();
                None
            }
            Ok(_) => Some(Ok(mem::take(&mut self.bytes))),
        }
    }
}

/// A callback that gives `done` all the bytes. It rejects those whose CRC-32 is not `checksum`.
pub(crate) fn gather(
    checksum: Option<u32>,
    done: impl FnOnce(Result<Vec<u8>, Error>) + Send + 'static,
) -> impl FnMut(Result<Piece, Error>) + Send + 'static {
    let (mut whole, mut done) = (Whole::new(checksum), Some(done));
    move |piece| {
        let Some(waiting) = done.take() else { return };
        match whole.add(piece) {
            Some(result) => waiting(result),
            None => done = Some(waiting),
        }
    }
}
