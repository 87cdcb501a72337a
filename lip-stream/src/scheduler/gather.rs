//! Joins the pieces of a request into one `Vec`.

use super::Piece;
use lip::{Error, ErrorKind};
use std::{io, mem};

/// Appends `piece`. Memory grows with what arrives, not with the size that a device claims.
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

/// Converts an error for a caller of `Read`, and keeps the whole message.
pub(crate) fn into_io(error: Error) -> io::Error {
    let kind = match error.kind() {
        ErrorKind::Io(cause) => cause.kind(),
        _ => io::ErrorKind::InvalidData,
    };
    // Callers of `Read` retry after `Interrupted`, and the scheduler has retried already.
    io::Error::new(
        if kind == io::ErrorKind::Interrupted { io::ErrorKind::Other } else { kind },
        error,
    )
}

/// A callback that collects all the bytes of a request and passes them to `done`. If there is a
/// `checksum`, bytes with another CRC-32 are rejected and read again.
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
                // Unlock the buffer before the consumer starts its work.
                drop(piece);
                waiting(Ok(mem::take(&mut bytes)));
            }
        }
    }
}
