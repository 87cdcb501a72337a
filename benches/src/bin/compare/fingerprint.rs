//! Hashes every value of a dataset, to the same result in each representation.
//!
//! This is both the check of a load and the work of "reading every value". A word costs two additions
//! and a rotation, so that reaching the values, and not hashing them, takes the time. Strings are
//! read eight bytes at a time. Lengths and the presence of options count too.

use rkyv::{option::ArchivedOption, rend, string::ArchivedString, vec::ArchivedVec};

/// A running hash in which order matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Digest {
    sum: u64,
    mix: u64,
}

impl Digest {
    #[inline]
    pub(crate) fn word(self, word: u64) -> Self {
        let sum = self.sum.wrapping_add(word);
        Self { sum, mix: self.mix.rotate_left(7).wrapping_add(sum) }
    }

    #[inline]
    pub(crate) fn bytes(self, bytes: &[u8]) -> Self {
        let (words, rest) = bytes.as_chunks();
        let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let words = words.iter().map(|&word| u64::from_le_bytes(word));
        words.fold(self.word(bytes.len() as u64), Self::word).word(last)
    }

    #[inline]
    fn list(self, items: impl ExactSizeIterator<Item: Fingerprint>) -> Self {
        let start = self.word(items.len() as u64);
        items.fold(start, |digest, item| item.feed(digest))
    }

    #[inline]
    fn option(self, value: Option<impl Fingerprint>) -> Self {
        value.map_or(self.word(0), |value| value.feed(self.word(1)))
    }
}

pub(crate) trait Fingerprint {
    /// Adds every value in `self` to `digest`.
    fn feed(&self, digest: Digest) -> Digest;

    fn fingerprint(&self) -> Digest {
        self.feed(Digest::default())
    }
}

/// Implements [`Fingerprint`] for types that share one body.
macro_rules! feed {
    ($([$($generics:tt)*] $ty:ty),+ => |$value:ident, $digest:ident| $body:expr) => {$(
        impl<$($generics)*> $crate::fingerprint::Fingerprint for $ty {
            #[inline]
            fn feed(&self, $digest: $crate::fingerprint::Digest) -> $crate::fingerprint::Digest {
                let $value = self;
                $body
            }
        }
    )+};
}
pub(crate) use feed;

feed!([] u64 => |it, digest| digest.word(*it));
feed!([] bool, [] u8, [] u16, [] u32 => |it, digest| digest.word(u64::from(*it)));
feed!([] f32 => |it, digest| it.to_bits().feed(digest));
feed!([] f64 => |it, digest| it.to_bits().feed(digest));
feed!([] rend::u16_le, [] rend::u32_le, [] rend::u64_le, [] rend::f32_le, [] rend::f64_le
    => |it, digest| it.to_native().feed(digest));
feed!([] str, [] String, [] lip::Str, [] ArchivedString
    => |it, digest| digest.bytes(it.as_bytes()));
feed!([T: Fingerprint + ?Sized] &T => |it, digest| T::feed(it, digest));
feed!([T: Fingerprint] Option<T>, [T: Fingerprint] lip::Opt<T>, [T: Fingerprint] ArchivedOption<T>
    => |it, digest| digest.option(it.as_ref()));
feed!(
    [T: Fingerprint] [T],
    [T: Fingerprint] Vec<T>,
    [T: Fingerprint] lip::Array<T>,
    [T: Fingerprint] ArchivedVec<T>,
    ['a, T: flatbuffers::Follow<'a, Inner: Fingerprint> + 'a] flatbuffers::Vector<'a, T>
    => |it, digest| digest.list(it.iter())
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_change_of_a_value_its_place_or_its_presence_changes_the_fingerprint() {
        let values: [&[Option<&str>]; 7] = [
            &[Some("a long string"), Some("b")],
            &[Some("A long string"), Some("b")],
            &[Some("a long strinG"), Some("b")],
            &[Some("b"), Some("a long string")],
            &[Some("a long string"), Some("")],
            &[Some("a long string"), None],
            &[Some("a long string")],
        ];
        for (index, value) in values.iter().enumerate() {
            assert!(values[..index].iter().all(|other| other.fingerprint() != value.fingerprint()));
        }
    }
}
