//! References from one item to another.

use super::Lip;
use crate::{
    BadValue, Item, ItemId, ItemType, TypeHash,
    error::Fault,
    load::Loader,
    names,
    schema::{Argument, Kind, Type, type_of},
    write::Writer,
};
use alloc::string::String;
use core::{cmp::Ordering, fmt, hash, marker::PhantomData};

/// The layout of `Ref` and `SoftRef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RawRef {
    pub(crate) id: ItemId,
    /// A hint of the item's slot in the asset table. Nothing trusts it, so any value is safe.
    /// Between load and commit it chains an item's references together, and in an authored
    /// reference it may be the number of the reference's [name](crate::names).
    pub(crate) slot: u32,
}

macro_rules! reference {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[repr(transparent)]
        pub struct $name<T>(pub(crate) RawRef, PhantomData<fn() -> T>);

        impl<T> $name<T> {
            /// Refers to nothing. It is also the default.
            pub const NULL: Self = Self::from_raw(RawRef { id: ItemId::NULL, slot: 0 });

            pub(crate) const fn from_raw(raw: RawRef) -> Self {
                Self(raw, PhantomData)
            }

            /// The id of the item.
            #[must_use]
            #[inline]
            pub const fn id(self) -> ItemId {
                self.0.id
            }

            /// The name that was passed to [`named`](Self::named). `None` for a reference that was
            /// loaded, or made from an id.
            #[must_use]
            pub fn name(self) -> Option<String> {
                names::recall(self.0)
            }

            /// Whether this is [`NULL`](Self::NULL).
            #[must_use]
            pub fn is_null(self) -> bool {
                self.id() == ItemId::NULL
            }
        }

        impl<T: Item> $name<T> {
            /// Refers to the `T` called `name`, wherever it is or will be.
            ///
            /// With `std` the process keeps the name, within a limit, so that units and messages
            /// can show it.
            #[must_use]
            pub fn named(name: &str) -> Self {
                Self::from_raw(names::remember(ItemId::new(T::ID, name), name))
            }

            /// Refers to the item `id`, if that is the id of a `T`.
            #[must_use]
            pub fn from_id(id: ItemId) -> Option<Self> {
                (id.type_hash() == T::ID || id == ItemId::NULL)
                    .then(|| Self::from_raw(RawRef { id, slot: 0 }))
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self::NULL
            }
        }

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.id() == other.id()
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> PartialOrd for $name<T> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T> Ord for $name<T> {
            fn cmp(&self, other: &Self) -> Ordering {
                self.id().cmp(&other.id())
            }
        }

        impl<T> hash::Hash for $name<T> {
            fn hash<H: hash::Hasher>(&self, state: &mut H) {
                self.id().hash(state);
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.id())
            }
        }

        impl<T> From<$name<T>> for ItemId {
            fn from(reference: $name<T>) -> Self {
                reference.id()
            }
        }

        // SAFETY: it is four integers, for which any bits are valid.
        unsafe impl<T: Item> Lip for $name<T> {
            const ID: TypeHash = TypeHash::named(stringify!($name)).with_type(T::ID);
            const TYPE: &'static Type = &Type::new::<Self>(
                stringify!($name),
                &[Argument::Type(type_of::<T>)],
                Kind::$name(ItemType::of::<T>),
            );

            #[inline]
            fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
                writer.reference(at, this.0);
                Ok(())
            }

            #[inline]
            unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
                // SAFETY: the caller's bytes are aligned and ours alone, and any are a `RawRef`.
                let raw = unsafe { &mut *this.cast::<RawRef>() };
                let found = raw.id.type_hash();
                if raw.slot != 0 {
                    return Err(loader.fail(this, || BadValue::NotZero));
                }
                if found == T::ID {
                    raw.slot = loader.chain_reference(this.cast());
                } else if raw.id != ItemId::NULL {
                    return Err(loader.fail(this, || BadValue::RefType { expected: T::TYPE, found }));
                }
                Ok(())
            }

            duplicate_by!(|this, copier| Self::from_raw(copier.reference(this.0)));
        }
    };
}

reference! {
    /// Names another item, which should be loaded whenever this one is.
    ///
    /// [`Storage::get`](crate::Storage::get) follows it. A `Ref` in a loaded item remembers its
    /// target's slot in the asset table, and any other `Ref` costs a hash lookup. The slot is
    /// checked, so a stale one never gives the wrong item.
    ///
    /// ```
    /// use lip::Ref;
    ///
    /// # #[derive(lip::Lip)]
    /// # #[lip(item)]
    /// # #[repr(C)]
    /// # struct Gateway { width: f32 }
    /// # let mut writer = lip::UnitWriter::new(lip::Target::HOST);
    /// # let gate = writer.add("gate", &Gateway { width: 4.0 })?;
    /// # let mut storage = lip::Storage::with_capacity(1 << 20);
    /// # let unit = storage.load_bytes(&writer.into_bytes()?)?;
    /// // The storage has a `Gateway` called "gate".
    /// assert_eq!(storage[Ref::<Gateway>::named("gate")].width, 4.0);
    /// assert!(storage.get(Ref::<Gateway>::named("postern")).is_none());
    /// # Ok::<(), lip::Error>(())
    /// ```
    #[doc(alias = "LipItemPtr")]
    Ref
}

reference! {
    /// Names an item that is loaded only on request, such as the next level or a finer mip.
    SoftRef
}

impl<T> SoftRef<T> {
    /// A `Ref` to the same item, for a lookup such as [`Storage::get`](crate::Storage::get).
    #[must_use]
    #[inline]
    pub const fn to_ref(self) -> Ref<T> {
        Ref::from_raw(self.0)
    }
}

impl<T> From<Ref<T>> for SoftRef<T> {
    fn from(reference: Ref<T>) -> Self {
        Self::from_raw(reference.0)
    }
}

impl<T> From<SoftRef<T>> for Ref<T> {
    fn from(reference: SoftRef<T>) -> Self {
        reference.to_ref()
    }
}
