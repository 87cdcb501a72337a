//! What people add to JSON: comments and trailing commas.

/// Turns comments and trailing commas into spaces, so that errors keep their line and column.
pub(super) fn blank_extras(text: &mut [u8]) {
    let (mut at, mut comma, mut after_value) = (0, None, false);
    while at < text.len() {
        let rest = &text[at..];
        let comment = match rest {
            [b'/', b'/', ..] => rest.iter().take_while(|&&byte| byte != b'\n').count(),
            [b'/', b'*', inside @ ..] => match inside.windows(2).position(|it| it == b"*/") {
                Some(length) => length + 4,
                None => return,
            },
            _ => 0,
        };
        let byte = rest[0];
        if comment > 0 || byte.is_ascii_whitespace() {
            text[at..at + comment].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
            at += comment.max(1);
            continue;
        }
        let length = if byte == b'"' { string_length(rest) } else { 1 };
        if let (b']' | b'}', Some(comma)) = (byte, comma) {
            text[comma] = b' ';
        }
        comma = (byte == b',' && after_value).then_some(at);
        after_value = !matches!(byte, b'[' | b'{' | b',');
        at += length;
    }
}

/// The bytes of the string that `text` starts with, quotes included.
fn string_length(text: &[u8]) -> usize {
    let mut length = 1;
    while text.get(length).is_some_and(|&byte| byte != b'"') {
        length += if text[length] == b'\\' { 2 } else { 1 };
    }
    length + 1
}
