//! An owned string.

use super::{Array, Lip, RawSlice};
use crate::{
    TypeHash,
    error::Fault,
    load::Loader,
    schema::{Kind, Type},
    write::Writer,
};
use alloc::{borrow::Cow, boxed::Box, string::String};
use core::{borrow::Borrow, fmt, hash, mem, ops::Deref};

/// Owns a UTF-8 string, like `Box<str>`.
///
/// ```
/// use lip::Str;
///
/// let loaded = lip::load::<Str>(lip::to_bytes(&Str::from("Great hall"))?)?;
/// assert_eq!(loaded.as_str(), "Great hall");
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Str(
    /// Invariant: UTF-8. A loaded string points into its item even when it is empty.
    Array<u8>,
);

impl Str {
    /// An empty string.
    #[must_use]
    pub const fn new() -> Self {
        Self(Array::new())
    }

    /// The text.
    #[must_use]
    #[inline]
    pub const fn as_str(&self) -> &str {
        // SAFETY: by the invariant.
        unsafe { core::str::from_utf8_unchecked(self.0.as_slice()) }
    }

    /// Changes the text as a `String`. Each call may reallocate.
    pub fn modify<R>(&mut self, change: impl FnOnce(&mut String) -> R) -> R {
        let mut text = String::from(mem::take(self));
        let result = change(&mut text);
        *self = text.into();
        result
    }
}

impl Deref for Str {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Str {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Str {
    fn borrow(&self) -> &str {
        self
    }
}

impl hash::Hash for Str {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

macro_rules! like_a_string {
    ($($from:ty),*; $($peer:ty),*) => {
        $(impl From<$from> for Str {
            fn from(text: $from) -> Self {
                Self(String::from(text).into_bytes().into())
            }
        })*
        $(impl PartialEq<$peer> for Str {
            fn eq(&self, other: &$peer) -> bool {
                self.as_str() == &other[..]
            }
        }

        impl PartialEq<Str> for $peer {
            fn eq(&self, other: &Str) -> bool {
                other == self
            }
        })*
    };
}

like_a_string!(&str, String, &String, Box<str>, Cow<'_, str>, char; str, &str, String);

impl From<Str> for String {
    fn from(text: Str) -> Self {
        // SAFETY: by the invariant.
        unsafe { Self::from_utf8_unchecked(text.0.into_vec()) }
    }
}

impl<Piece> FromIterator<Piece> for Str
where
    String: FromIterator<Piece>,
{
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Self {
        String::from_iter(pieces).into()
    }
}

// SAFETY: it is laid out as a `RawSlice`, and `Loader::string` establishes the invariant.
unsafe impl Lip for Str {
    const ID: TypeHash = TypeHash::named("Str");
    const TYPE: &'static Type = &Type::new::<Self>("Str", &[], Kind::Str);

    #[inline(always)]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        writer.string(at, this)
    }

    #[inline(always)]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe { loader.string(this) }
    }

    #[inline(always)]
    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: the caller has exclusive access to this string, which is laid out as a `RawSlice`.
        let raw = unsafe { &mut *this.cast::<RawSlice>() };
        raw.ptr = raw.ptr.wrapping_offset(by);
    }

    duplicate_by!(|this, _| this.clone());
}
