//! The types that can be the root of an item, and the memory classes that items load into.

use crate::{Lip, load::Passes, schema::Type};
use core::fmt;

/// A type that can be the root of an item in a unit. `#[lip(item)]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an item type",
    label = "only items have names, and can be referred to",
    note = "add `#[lip(item)]` to `{Self}`, or own the value with `Ptr`"
)]
pub trait Item: Lip {
    /// The memory class of items of this type, unless the item's options or the unit's writer set
    /// another.
    const CLASS: MemoryClass = MemoryClass::Main;

    /// Whether the bytes of such an item can be released once the engine has used them, as a
    /// texture's can after its upload.
    const TRANSIENT: bool = false;
}

/// A kind of memory. A [`Storage`](crate::Storage) can have one pool for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum MemoryClass {
    /// Ordinary memory, for the CPU.
    #[default]
    Main = 0,
    /// Slower memory, for data that is seldom read.
    Auxiliary = 1,
    /// Memory that the GPU reads.
    Gpu = 2,
}

impl MemoryClass {
    /// Every class, in the order of their codes in files.
    #[doc(hidden)] // For `lip-tools`.
    pub const ALL: [Self; 3] = [Self::Main, Self::Auxiliary, Self::Gpu];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Auxiliary => "auxiliary",
            Self::Gpu => "GPU",
        }
    }
}

impl fmt::Display for MemoryClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An item type, for code that knows it only at run time.
pub struct ItemType {
    pub(crate) passes: Passes,
    pub(crate) class: MemoryClass,
    pub(crate) transient: bool,
    #[cfg(feature = "export")]
    pub(crate) export: crate::storage::Export,
}

impl ItemType {
    /// The item type `T`.
    #[must_use]
    pub const fn of<T: Item>() -> &'static Self {
        const {
            &Self {
                passes: Passes::of::<T>(),
                class: T::CLASS,
                transient: T::TRANSIENT,
                #[cfg(feature = "export")]
                export: crate::storage::export::<T>,
            }
        }
    }

    /// The type's description.
    #[must_use]
    #[inline]
    pub const fn ty(&self) -> &'static Type {
        self.passes.ty
    }
}

impl fmt::Debug for ItemType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ItemType({})", self.ty())
    }
}
