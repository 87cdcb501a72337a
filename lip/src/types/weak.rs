//! Pointers at values that something else in the same item owns.

use super::{Array, Block, Lip, Ptr};
use crate::{
    BadValue, ErrorKind, Path, PathTo, TypeHash,
    error::Fault,
    limits::MAX_ITEM_SIZE,
    load::{Loader, Origin},
    schema::{Argument, Kind, Traits, Type, type_of},
    write::{PendingLink, Writer},
};
use alloc::sync::Arc;
use core::{fmt, marker::PhantomData, mem::ManuallyDrop, ptr::null};

/// The layout of `Weak` and `WeakArray`.
///
/// Invariant, by `len`:
/// - `0`: null.
/// - up to `MAX_ITEM_SIZE`: loaded. `ptr` points at that many values in the same item.
/// - `AUTHORED`: `ptr` is an `Arc<Path>`.
/// - `DETACHED`: `ptr` means nothing.
/// - anything else: `UNCHECKED` with a length, between the load pass and the check of its target.
#[repr(C)]
pub(crate) struct RawWeak {
    ptr: *const u8,
    len: usize,
}

const UNCHECKED: usize = 1 << (usize::BITS - 1);
const AUTHORED: usize = usize::MAX;
const DETACHED: usize = usize::MAX - 1;

// SAFETY: a link shares a `Path`, or `Lip` values, and both are `Send` and `Sync`.
unsafe impl Send for RawWeak {}
// SAFETY: as above.
unsafe impl Sync for RawWeak {}

impl RawWeak {
    const NULL: Self = Self { ptr: null(), len: 0 };

    fn authored(path: Option<Arc<Path>>) -> Self {
        match path {
            Some(path) => Self { ptr: Arc::into_raw(path).cast(), len: AUTHORED },
            None => Self { ptr: null(), len: DETACHED },
        }
    }

    #[inline]
    fn is_loaded(&self) -> bool {
        (1..=MAX_ITEM_SIZE).contains(&self.len)
    }

    fn path(&self) -> Option<&Path> {
        // SAFETY: by the invariant.
        (self.len == AUTHORED).then(|| unsafe { &*self.ptr.cast::<Path>() })
    }

    fn shared_path(&self) -> Option<Arc<Path>> {
        // SAFETY: by the invariant. The link keeps its own count.
        let arc = || ManuallyDrop::new(unsafe { Arc::from_raw(self.ptr.cast::<Path>()) });
        (self.len == AUTHORED).then(|| Arc::clone(&arc()))
    }

    /// The path from `origin`'s root to the target. `link` is the type of this pointer.
    fn path_from(&self, origin: &mut Origin<'_>, link: &Type) -> Option<Arc<Path>> {
        if !self.is_loaded() {
            return self.shared_path();
        }
        // SAFETY: this link is loaded and was reached from the root. An authored value owns nothing
        // loaded, so the root is loaded too, or is what a loaded smart member has given to `store`.
        // By the contract of `SmartMember`, each smart member in that is loaded.
        unsafe { origin.path_to(link, self.ptr.addr(), self.len) }.map(Arc::new)
    }

    /// The address and length that the file asks for, if they have not been checked yet.
    pub(crate) fn unchecked(&self) -> Option<(usize, usize)> {
        (self.len & UNCHECKED != 0).then_some((self.ptr.addr(), self.len & !UNCHECKED))
    }

    /// # Safety
    /// The item owns values of the link's type at the place that `unchecked` gives.
    pub(crate) unsafe fn accept(&mut self) {
        self.len &= !UNCHECKED;
    }
}

impl Drop for RawWeak {
    fn drop(&mut self) {
        if self.len == AUTHORED {
            // SAFETY: by the invariant.
            drop(unsafe { Arc::from_raw(self.ptr.cast::<Path>()) });
        }
    }
}

impl Clone for RawWeak {
    fn clone(&self) -> Self {
        if self.len == 0 { Self::NULL } else { Self::authored(self.shared_path()) }
    }
}

impl PartialEq for RawWeak {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len
            && self.path() == other.path()
            && (!self.is_loaded() || self.ptr == other.ptr)
    }
}

impl fmt::Debug for RawWeak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            Some(path) => path.fmt(f),
            None if self.len == 0 => f.write_str("null"),
            None if self.is_loaded() => f.write_str("loaded"),
            None => f.write_str("detached"),
        }
    }
}

macro_rules! weak {
    ($(#[$meta:meta])* $name:ident, at most $most:expr) => {
        $(#[$meta])*
        ///
        /// It is authored as a path, usually with [`path!`](crate::path!), and has a target only
        /// once it is loaded. A clone of a loaded pointer is detached: it has neither target nor
        /// path, and cannot be written. [`to_authored`](crate::to_authored) keeps the path instead.
        /// `Debug` and `PartialEq` never follow the pointer: two pointers are equal if they have
        /// the same path, or the same address.
        #[repr(transparent)]
        pub struct $name<T>(RawWeak, PhantomData<fn(T) -> T>);

        impl<T> $name<T> {
            /// Points at nothing. It is also the default.
            pub const NULL: Self = Self(RawWeak::NULL, PhantomData);

            /// A pointer to the value at `path`. The writer checks that value's type.
            #[must_use]
            pub fn to(path: impl Into<Path>) -> Self {
                Self(RawWeak::authored(Some(Arc::new(path.into()))), PhantomData)
            }

            /// Whether the pointer is null. An authored or detached pointer has no target, but is
            /// not null.
            #[must_use]
            pub fn is_null(&self) -> bool {
                self.0.len == 0
            }

            /// The path of an authored pointer.
            #[must_use]
            pub fn path(&self) -> Option<&Path> {
                self.0.path()
            }

            #[inline]
            fn target(&self) -> Option<&[T]> {
                let RawWeak { ptr, len } = self.0;
                // SAFETY: by the invariant of `RawWeak`, and `T` is invariant, so it is the type that
                // was checked. An item is borrowed whole, so while `self` is shared, so is the target.
                self.0.is_loaded().then(|| unsafe { core::slice::from_raw_parts(ptr.cast(), len) })
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self::NULL
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:?})", stringify!($name), self.0)
            }
        }

        // SAFETY: it is a `RawWeak`. `__load` leaves it null or unchecked, and tells the loader, which
        // checks its target before it accepts it.
        unsafe impl<T: Lip> Lip for $name<T> {
            const ID: TypeHash = TypeHash::named(stringify!($name)).with_type(T::ID);
            const TYPE: &'static Type = {
                super::assert_sized::<T>();
                &Type::new::<Self>(
                    stringify!($name),
                    &[Argument::Type(type_of::<T>)],
                    Kind::$name(type_of::<T>),
                )
            };

            fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
                if this.is_null() {
                    return Ok(());
                }
                match this.0.path_from(writer.origin(), Self::TYPE) {
                    Some(path) => writer.link(PendingLink { at, ty: Self::TYPE, path }),
                    None => Err(writer.fail(Self::TYPE, at, ErrorKind::Detached)),
                }
            }

            #[inline]
            unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
                // SAFETY: `this` is two aligned, initialised words.
                let [offset, len] = unsafe { this.cast::<[usize; 2]>().read() };
                if (offset, len) == (0, 0) {
                    return Ok(());
                }
                if !(1..=$most).contains(&len) {
                    let expected = T::TYPE;
                    return Err(loader.fail(this, || BadValue::WeakTarget { expected, offset, len }));
                }
                loader.note_traits(Traits::WEAK);
                let link = RawWeak { ptr: loader.base().wrapping_add(offset), len: len | UNCHECKED };
                // SAFETY: the two words are ours to write.
                unsafe { this.cast::<RawWeak>().write(link) };
                Ok(())
            }

            #[inline]
            unsafe fn __shift(this: *mut Self, by: isize) {
                // SAFETY: the caller has exclusive access to this loaded link.
                let link = unsafe { &mut (*this).0 };
                if link.len != 0 {
                    link.ptr = link.ptr.wrapping_offset(by);
                }
            }

            duplicate_by!(|this, copier| match this.is_null() {
                true => Self::NULL,
                false => {
                    let path = this.0.path_from(&mut copier.origin, Self::TYPE);
                    Self(RawWeak::authored(path), PhantomData)
                }
            });
        }
    };
}

weak! {
    /// Points at a value that something else in the same item owns. Cycles are fine.
    #[doc(alias = "WeakRelocPtr")]
    Weak, at most 1
}

weak! {
    /// Points at a range of elements of an array in the same item. An empty range is null.
    #[doc(alias = "WeakRelocArray")]
    WeakArray, at most MAX_ITEM_SIZE
}

impl<T> Weak<T> {
    /// The target, unless the pointer is null or is not loaded.
    ///
    /// ```
    /// use lip::{Array, Lip, Weak, path};
    ///
    /// #[derive(Lip)]
    /// #[repr(C)]
    /// struct Route { heights: Array<f32>, summit: Weak<f32> }
    ///
    /// let route = Route { heights: [1.0, 9.0].into(), summit: path!(Route, heights[1]).into() };
    /// assert_eq!(route.summit.get(), None);
    /// let loaded = lip::load::<Route>(lip::to_bytes(&route)?)?;
    /// assert_eq!(loaded.summit.get(), Some(&9.0));
    /// # Ok::<(), lip::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.target()?.first()
    }
}

impl<T> WeakArray<T> {
    /// The elements, unless the pointer is not loaded. A null one has no elements.
    #[must_use]
    #[inline]
    pub fn get(&self) -> Option<&[T]> {
        if self.is_null() { Some(&[]) } else { self.target() }
    }
}

macro_rules! from_paths {
    ($([$($generics:tt)*] $weak:ident from $end:ty),* $(,)?) => {$(
        impl<T, $($generics)*> From<PathTo<$end>> for $weak<T> {
            fn from(path: PathTo<$end>) -> Self {
                Self::to(path)
            }
        }
    )*};
}

from_paths! {
    [] Weak from T,
    [] Weak from Ptr<T>,
    [] WeakArray from [T],
    [] WeakArray from Array<T>,
    [const N: usize] WeakArray from [T; N],
    [const ALIGN: usize] WeakArray from Block<ALIGN, T>,
}
