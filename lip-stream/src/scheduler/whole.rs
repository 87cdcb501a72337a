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

/// A callback that gives `done` all the bytes. It rejects those whose CRC-32 is not `checksum`.
pub(crate) fn gather(
    checksum: Option<u32>,
    done: impl FnOnce(Result<Vec<u8>, Error>) + Send + 'static,
) -> impl FnMut(Result<Piece, Error>) + Send + 'static {
    let (mut bytes, mut done) = (Vec::new(), Some(done));
    move |piece| {
        let Some(waiting) = done.take() else { return };
        match piece.and_then(|piece| append(&mut bytes, &piece).map(|()| piece)) {
            Err(error) => waiting(Err(error)),
            Ok(piece) if !piece.is_last() => done = Some(waiting),
            Ok(piece) if checksum.is_some_and(|it| it != crc32fast::hash(&bytes)) => {
                piece.reject_from(0, damaged_file());
                bytes.clear();
                done = Some(waiting);
            }
            Ok(piece) => {
                // Its buffer is not to stay locked while the consumer works.
                drop(piece);
                waiting(Ok(mem::take(&mut bytes)));
            }
        }
    }
}
