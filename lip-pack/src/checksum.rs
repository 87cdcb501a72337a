//! The checksum of a raw file.

use std::io::{self, BufRead, BufReader, Read};

/// Reads `source` to its end, and returns the CRC-32 of its bytes.
pub fn checksum(source: impl Read) -> io::Result<u32> {
    let mut source = BufReader::with_capacity(256 << 10, source);
    let mut hasher = crc32fast::Hasher::new();
    while let bytes @ [_, ..] = source.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        source.consume(count);
    }
    Ok(hasher.finalize())
}
