//! Decodes text files in the encodings that editors and shells save.

use crate::{Error, ErrorKind};
use alloc::{borrow::Cow, format, string::String};

/// The text of a JSON file in UTF-8 or UTF-16, with or without a byte order mark.
///
/// # Errors
/// If the bytes are neither UTF-8 nor UTF-16. The error has the line.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    // Without a byte order mark, UTF-16 is recognised by the zero byte in its first character,
    // which is ASCII.
    let (rest, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=127, 0, ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=127, ..] => (rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            return str::from_utf8(rest).map(Cow::Borrowed).map_err(|error| {
                undecodable("UTF-8", &String::from_utf8_lossy(&rest[..error.valid_up_to()]))
            });
        }
    };
    let (units, odd) = rest.as_chunks();
    let mut text = String::with_capacity(units.len());
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        text.push(character.map_err(|_| undecodable("UTF-16", &text))?);
    }
    if odd.is_empty() { Ok(text.into()) } else { Err(undecodable("UTF-16", &text)) }
}

fn undecodable(encoding: &str, before: &str) -> Error {
    let what = format!("this is not {encoding} text: save the file as UTF-8");
    Error::from(ErrorKind::Json { what }).after(before)
}
