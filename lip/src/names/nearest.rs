//! Suggests a known name for one that was mistyped.

use alloc::string::String;

/// Longer input gets no suggestion, because edit distance takes quadratic time.
const MAX_TYPED_LEN: usize = 512;

/// The name in `names` with the smallest edit distance from `typed`, if any is close enough. Case,
/// the direction of slashes, an extension and leading folders are ignored.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > MAX_TYPED_LEN {
        return None;
    }
    let typed = folded(typed);
    let max_distance = (typed.chars().count() / 4).clamp(1, 3);
    let letters = letter_counts(&typed);
    let distance = |name: &str| {
        if is_shortened(&typed, name) || is_shortened(name, &typed) {
            return Some(max_distance);
        }
        // One typo changes at most two letter counts. This cheap test rules out nearly all names.
        if name.len().abs_diff(typed.len()) > 2 * max_distance {
            return None;
        }
        let counts = letter_counts(name).into_iter().zip(letters);
        let is_possible =
            counts.map(|(a, b)| usize::from(a.abs_diff(b))).sum::<usize>() <= 2 * max_distance;
        is_possible
            .then(|| strsim::osa_distance(&typed, &folded(name)))
            .filter(|&it| it <= max_distance)
    };
    let near = names.into_iter().filter_map(|name| Some((distance(name)?, name)));
    near.min().map(|(_, name)| name)
}

fn fold(byte: u8) -> u8 {
    if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() }
}

fn folded(name: &str) -> String {
    name.to_ascii_lowercase().replace('\\', "/")
}

fn letter_counts(name: &str) -> [u8; 64] {
    let mut counts = [0u8; 64];
    for byte in name.bytes().filter(u8::is_ascii) {
        let count = &mut counts[usize::from(fold(byte)) % 64];
        *count = count.saturating_add(1);
    }
    counts
}

/// Whether `short` is `long` without its extension, or without its first folders.
fn is_shortened(long: &str, short: &str) -> bool {
    let (long, short) = (long.as_bytes(), short.as_bytes());
    let Some(cut) = long.len().checked_sub(short.len() + 1) else { return false };
    let is_short = |part: &[u8]| part.iter().zip(short).all(|(&a, &b)| fold(a) == fold(b));
    let is_extension = long[short.len()] == b'.' && !long[short.len()..].contains(&b'/');
    (fold(long[cut]) == b'/' && is_short(&long[cut + 1..])) || (is_extension && is_short(long))
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_near_name_is_found_and_a_far_one_is_not() {
        let names = ["materials/stone", "materials/steel", "Music/Title.ogg", "épées/longue"];
        for (typed, meant) in [
            ("materials/stnoe", Some("materials/stone")),
            ("MATERIAL\\steel", Some("materials/steel")),
            ("stone", Some("materials/stone")),
            ("materials/stone.png", Some("materials/stone")),
            ("music/title", Some("Music/Title.ogg")),
            ("epees/longue", Some("épées/longue")),
            ("materials/brick", None),
            ("", None),
        ] {
            assert_eq!(nearest(typed, names), meant, "{typed}");
        }
    }
}
