//! Joins the pieces of a request into one `Vec`.

use super::Piece;
use lip::{Error, ErrorKind};
use std::mem;

/// Grows with what arrives, not with what a device claims to hold.
pub(super) fn append(bytes: &mut Vec<u8>, piece: &Piece) -> Result<(), Error> {
    let size = bytes.len().saturating_add(piece.len());
    let no_memory = |_| Error::from(ErrorKind::OutOfMemory { size }).in_file(piece.name());
    bytes.try_reserve(piece.len()).map_err(no_memory)?;
    bytes.extend_from_slice(piece);
    Ok(())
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
                let what = "the file does not have the checksum that they give";
                piece.reject_from(0, ErrorKind::MalformedContents { what }.into());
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
