//! musli-zerocopy, which has no mirror of a native type: its structs are built by hand, and hold offsets.
//!
//! It has no option either, so one is stored as a list of at most one value.

#![allow(unsafe_code)]

use super::formats::Format;
use crate::fingerprint::{Digest, Fingerprint};
use musli_zerocopy::{Buf, OwnedBuf, Ref, ZeroCopy};
use std::{hint::black_box, rc::Rc};

const VALID: &str = "musli-zerocopy loads what it wrote";
const FITS: &str = "the source is below 4 GiB";

/// A native type that has a stored form.
pub(crate) trait ToMusli: Sized + 'static {
    type Stored: ZeroCopy;

    fn store(&self, buffer: &mut OwnedBuf) -> Self::Stored;

    fn store_all(all: &[Self], buffer: &mut OwnedBuf) -> Ref<[Self::Stored]> {
        let stored: Vec<_> = all.iter().map(|it| it.store(buffer)).collect();
        buffer.store_slice(&stored).expect(FITS)
    }

    /// As [`Fingerprint::feed`].
    fn feed_stored(stored: &Self::Stored, buffer: &Buf, digest: Digest) -> Digest;
}

/// Implements [`ToMusli`] for types that are stored as they are.
macro_rules! stored_as_is {
    ($($ty:ty),+) => {$(
        impl $crate::contenders::ToMusli for $ty {
            type Stored = Self;

            #[inline]
            fn store(&self, _: &mut musli_zerocopy::OwnedBuf) -> Self {
                *self
            }

            #[inline]
            fn store_all(all: &[Self], buffer: &mut musli_zerocopy::OwnedBuf) -> musli_zerocopy::Ref<[Self]> {
                buffer.store_slice(all).expect("the source is below 4 GiB")
            }

            #[inline]
            fn feed_stored(
                stored: &Self,
                _: &musli_zerocopy::Buf,
                digest: $crate::fingerprint::Digest,
            ) -> $crate::fingerprint::Digest {
                stored.feed(digest)
            }
        }
    )+};
}
pub(crate) use stored_as_is;

stored_as_is!(bool, u8, u16, u32, u64, f32, f64);

impl ToMusli for String {
    type Stored = Ref<str>;

    #[inline]
    fn store(&self, buffer: &mut OwnedBuf) -> Ref<str> {
        buffer.store_unsized(self.as_str()).expect(FITS)
    }

    #[inline]
    fn feed_stored(stored: &Ref<str>, buffer: &Buf, digest: Digest) -> Digest {
        buffer.load(*stored).expect(VALID).feed(digest)
    }
}

#[inline]
fn feed_list<T: ToMusli>(stored: Ref<[T::Stored]>, buffer: &Buf, digest: Digest) -> Digest {
    let all = buffer.load(stored).expect(VALID);
    all.iter().fold(digest.word(all.len() as u64), |digest, it| T::feed_stored(it, buffer, digest))
}

impl<T: ToMusli> ToMusli for Vec<T> {
    type Stored = Ref<[T::Stored]>;

    #[inline]
    fn store(&self, buffer: &mut OwnedBuf) -> Self::Stored {
        T::store_all(self, buffer)
    }

    #[inline]
    fn feed_stored(stored: &Self::Stored, buffer: &Buf, digest: Digest) -> Digest {
        feed_list::<T>(*stored, buffer, digest)
    }
}

impl<T: ToMusli> ToMusli for Option<T> {
    type Stored = Ref<[T::Stored]>;

    #[inline]
    fn store(&self, buffer: &mut OwnedBuf) -> Self::Stored {
        let stored = self.as_ref().map(|it| it.store(buffer));
        buffer.store_slice(stored.as_slice()).expect(FITS)
    }

    #[inline]
    fn feed_stored(stored: &Self::Stored, buffer: &Buf, digest: Digest) -> Digest {
        feed_list::<T>(*stored, buffer, digest)
    }
}

pub(crate) struct Musli<T> {
    source: Rc<T>,
    buffer: OwnedBuf,
}

/// A root, and the bytes that its offsets count in.
pub(crate) struct View<'a, T: ToMusli>(&'a T::Stored, &'a Buf);

impl<T: ToMusli> Fingerprint for View<'_, T> {
    fn feed(&self, digest: Digest) -> Digest {
        T::feed_stored(self.0, self.1, digest)
    }
}

impl<T> Musli<T> {
    pub(crate) fn new(source: Rc<T>) -> Self {
        Self { source, buffer: OwnedBuf::with_alignment::<u64>() }
    }
}

impl<T: ToMusli> Format for Musli<T> {
    const NAME: &str = "musli, lazy";
    type View<'a> = View<'a, T>;

    fn write(&mut self) -> &[u8] {
        self.buffer.clear();
        let root = black_box(&*self.source).store(&mut self.buffer);
        self.buffer.store(&root).expect(FITS);
        self.buffer.as_slice()
    }

    unsafe fn open<'a>(&mut self, bytes: &'a [u8]) -> View<'a, T> {
        let (buffer, root) = (Buf::new(bytes), bytes.len() - size_of::<T::Stored>());
        View(buffer.load_at(root).expect(VALID), buffer)
    }
}
