//! Classifies errors in the way that a game needs to react to them: not found, damaged or outdated.

use super::ErrorKind;

/// Which of `is_not_found`, `is_damaged` and `is_outdated` is true for an error. At most one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the question of that name")]
pub enum Class {
    NotFound,
    Damaged,
    Outdated,
    Other,
}

/// Defines `is_not_found`, `is_damaged` and `is_outdated` for an error type that has a method
/// `class`.
#[doc(hidden)]
#[macro_export]
macro_rules! __questions {
    () => {
        /// Whether the file, or the item that was asked for, does not exist.
        #[must_use]
        pub fn is_not_found(&self) -> bool {
            self.class() == $crate::__private::Class::NotFound
        }

        /// Whether the stored bytes are corrupt, so that another copy of the file may load.
        #[must_use]
        pub fn is_damaged(&self) -> bool {
            self.class() == $crate::__private::Class::Damaged
        }

        /// Whether the file is intact, but was made for another build: earlier or later types,
        /// another target, or another release of LIP.
        #[must_use]
        pub fn is_outdated(&self) -> bool {
            self.class() == $crate::__private::Class::Outdated
        }
    };
}

#[cfg(feature = "std")]
impl Class {
    /// The class of an I/O error. If it wraps a LIP error that has passed through `Read` or
    /// `Write`, the class is that error's.
    #[must_use]
    pub fn of_io(error: &std::io::Error) -> Self {
        use std::io::ErrorKind::{NotADirectory, NotFound, UnexpectedEof};
        let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<super::Error>());
        match (inner, error.kind()) {
            (Some(inner), _) => inner.class(),
            (None, NotFound | NotADirectory) => Self::NotFound,
            (None, UnexpectedEof) => Self::Damaged,
            _ => Self::Other,
        }
    }
}

impl ErrorKind {
    /// The class of this kind of error when it occurs in a load. The match has no wildcard, so that
    /// every added kind must be classified.
    pub(super) fn class(&self) -> Class {
        use ErrorKind::*;
        match self {
            #[cfg(feature = "std")]
            Io(error) => Class::of_io(error),
            NoSuchItem { .. } | NotMounted | NotLoaded => Class::NotFound,
            NotAUnit | NotAnArchive | Truncated { .. } | TrailingBytes { .. } | Checksum { .. } => {
                Class::Damaged
            }
            Malformed { .. } | MalformedContents { .. } | Decompression { .. } => Class::Damaged,
            BadValue(_) | Invalid { .. } | TooDeep | KeysTooLong => Class::Damaged,
            FormatVersion { .. }
            | UnknownSection { .. }
            | NeedsZstd
            | UnknownCodec { .. }
            | WrongTarget { .. } => Class::Outdated,
            Outdated { .. } | WrongType { .. } | UnknownType { .. } => Class::Outdated,
            SchemaMismatch { .. } | MixedVersions { .. } | Loss { .. } => Class::Outdated,
            ForeignSegment { .. } => Class::Damaged,
            WrongBase { .. } => Class::Outdated,
            // The program or its user has supplied bad input.
            NoSchema | BadSchema { .. } | Mismatch { .. } | Json { .. } | Text { .. } => {
                Class::Other
            }
            AmbiguousItem { .. } | BadPath { .. } | NoDefault { .. } | Expansion { .. } => {
                Class::Other
            }
            UnknownTarget { .. } | TypeIdClash { .. } | NotOneItem { .. } | KeyOrd { .. } => {
                Class::Other
            }
            ItemTooLarge { .. } | HeadTooLarge { .. } | ChunkTooSmall { .. } => Class::Other,
            BadLink { .. } | Detached | PathSyntax { .. } | LanguageTag { .. } => Class::Other,
            DuplicateItem | SeveralFiles | OutOfRange { .. } => Class::Other,
            // The state of a storage is the cause.
            ConflictingItem | StorageFull(_) | OutOfMemory { .. } | Released | NotTransient => {
                Class::Other
            }
            Locked | ReadersAlive | ForeignReservation | NotFillable { .. } | Unfilled { .. } => {
                Class::Other
            }
            TooManyListeners | NoHooks { .. } | Hook(_) | Other(_) => Class::Other,
        }
    }
}

/// Defines `is_not_found`, `is_damaged` and `is_outdated` for an error type of another LIP crate,
/// and lets `?` convert it into an [`Error`](crate::Error) with the same text and class. The type
/// must have a method `class`.
#[doc(hidden)]
#[macro_export]
macro_rules! __classed_error {
    ($ty:ty) => {
        impl $ty {
            $crate::__questions!();
        }

        /// Wraps the error in an [`Other`](lip::ErrorKind::Other) error that has the same text, and the
        /// same results for `is_not_found`, `is_damaged` and `is_outdated`.
        impl From<$ty> for $crate::Error {
            fn from(error: $ty) -> Self {
                let class = error.class();
                Self::from($crate::ErrorKind::Other(Box::new(error))).classed(class)
            }
        }
    };
}
