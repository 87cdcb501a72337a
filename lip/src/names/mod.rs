//! Remembers the names that references were made from, since a reference holds only hashes.

#[cfg(feature = "std")]
mod nearest;
#[cfg(feature = "std")]
mod remembered;

#[cfg(feature = "std")]
pub(crate) use remembered::{recall, remember};
#[cfg(feature = "std")]
pub use {nearest::nearest, remembered::limit_reference_names};

/// Without `std` there is no lock to guard a table of names, so names are not remembered.
#[cfg(not(feature = "std"))]
pub(crate) fn remember(id: crate::ItemId, _name: &str) -> crate::types::RawRef {
    crate::types::RawRef { id, slot: 0 }
}

#[cfg(not(feature = "std"))]
pub(crate) fn recall(_reference: crate::types::RawRef) -> Option<alloc::string::String> {
    None
}
