//! Sizes as people type them.

/// Reads a number of bytes, such as `4700000000`, `4,700,000,000`, `4.7GB` or `700 MiB`.
///
/// `kB`, `MB`, `GB` and `TB` are powers of 1,000, and `KiB`, `MiB`, `GiB` and `TiB` of 1,024. Case
/// does not matter and the `B` may be left out. A part of a byte is dropped.
pub(crate) fn parse<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let bytes = bytes_of(text.trim()).ok_or_else(|| {
        format!(
            "{text:?} is not a size: give whole bytes, or a number with a unit, such as 4.7GB or \
             700MiB"
        )
    })?;
    bytes.try_into().map_err(|_| format!("{bytes} bytes are too many"))
}

fn bytes_of(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit_of(&unit.to_ascii_lowercase())?;
    let mut number = number.trim_end().replace('_', "");
    if unit == 1 && number.split(',').skip(1).all(|digits| digits.len() == 3) {
        number.retain(|c| c != ',');
    }
    let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
    if (unit == 1 && !fraction.is_empty()) || fraction.contains('+') {
        return None;
    }
    let scaled = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(unit)?;
    (scaled / 10u128.checked_pow(fraction.len().try_into().ok()?)?).try_into().ok()
}

fn unit_of(name: &str) -> Option<u128> {
    let prefix = ["bytes", "byte", "b"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name);
    let (letter, base) = match prefix.strip_suffix('i') {
        Some(letter) if !letter.is_empty() => (letter, 1024u128),
        _ => (prefix, 1000),
    };
    Some(base.pow(["", "k", "m", "g", "t"].iter().position(|it| *it == letter)? as u32))
}
