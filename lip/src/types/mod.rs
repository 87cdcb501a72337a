//! The [`Lip`] trait, and the types that a `Lip` struct can have as members.
//!
//! An **authored** value owns heap memory and frees it on drop. A **loaded** value has the same
//! type, but points into its item. Safe code only ever gets `&` to a loaded value that holds
//! pointers, so it can neither drop one nor move one out, and all code here that takes `self` or
//! `&mut self` may assume an authored value.

#[macro_use]
mod duplicate;

mod array;
mod block;
mod edit;
mod file_ref;
mod fixed;
pub mod flags;
mod foreign;
mod key;
mod map;
mod opt;
mod padding;
mod poly;
mod probe;
mod ptr;
mod reference;
pub mod refused;
mod runtime;
mod scalar;
mod slice_traits;
mod smart;
mod string;
mod weak;

pub use array::Array;
pub use block::Block;
pub use duplicate::{Copier, to_authored, to_authored_box};
pub use edit::{MemberOf, Members, Mut, Validated, Variants, resettable};
pub use file_ref::FileRef;
pub use key::MapKey;
pub use map::{Map, MapIter};
pub use opt::Opt;
pub use padding::Padding;
pub use poly::{Implements, Poly, Polymorphic};
pub use probe::{Offsets, never, wrong_tag};
pub use ptr::Ptr;
pub use reference::{Ref, SoftRef};
pub use runtime::Runtime;
pub use smart::SmartMember;
pub use string::Str;
pub use weak::{Weak, WeakArray};

#[cfg(feature = "serde")]
pub(crate) use foreign::serde::id_of_list;
pub(crate) use poly::{Implementor, RawPoly};
pub(crate) use reference::RawRef;
pub(crate) use runtime::{drop_runtime, is_runtime_empty};
pub(crate) use weak::RawWeak;

use crate::{TypeHash, error::Fault, load::Loader, schema::Type, write::Writer};

/// A type that can be written to a unit, and used in place once it is loaded.
///
/// Use [`#[derive(Lip)]`](macro@crate::Lip). A container with storage of its own implements
/// [`SmartMember`] instead.
///
/// # Safety
/// Only the derive and this crate may implement this trait, and its hidden items may change in any
/// release. They ensure that `TYPE` describes the layout and the valid values of `Self` exactly.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be loaded in place",
    label = "`Lip` is not implemented",
    note = "derive `Lip` for a type of your own; use `Array`, `Str`, `Ptr` and `Opt` for `Vec`, `String`, `Box` and `Option`, and `Runtime` for engine state"
)]
pub unsafe trait Lip: Sized + Send + Sync + 'static {
    /// The type's id in files.
    const ID: TypeHash;

    /// The type's description. Evaluating it asserts the layout that it describes.
    const TYPE: &'static Type;

    /// Writes `this` over the zeros at `at`, and appends all that it owns.
    #[doc(hidden)]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault>;

    /// Checks and relocates the bytes at `this` and all that they own. After `Ok` they are a
    /// loaded `Self`. The default suits plain data.
    ///
    /// # Safety
    /// `this` is aligned, derives from the loader's item, and lies in bytes that the loader has
    /// claimed and that nothing else has loaded.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn __load(_this: *mut Self, _loader: &mut Loader<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// Adds `by` to every pointer in `this` and in all that it owns.
    ///
    /// # Safety
    /// `this` is part of a loaded item that has just been copied `by` bytes within one allocation,
    /// to an equally aligned place. The caller has exclusive access, and has not shifted it yet.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn __shift(_this: *mut Self, _by: isize) {}

    /// Initialises `to` with a deep, authored copy of `this`. It writes in place so that no large
    /// value passes through the stack. A panic leaks what has been copied.
    ///
    /// # Safety
    /// `to` is aligned room for a `Self`, which nothing else reaches. Its old contents are not
    /// dropped.
    #[doc(hidden)]
    unsafe fn __duplicate(this: &Self, to: *mut Self, copier: &mut Copier<'_>);
}

/// The layout that `Array`, `Block`, `Map` and `Str` share.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RawSlice {
    pub(crate) ptr: *mut u8,
    pub(crate) len: usize,
}

/// The bytes of `values`, if they are the same in memory and on disk.
#[inline]
pub(crate) fn verbatim_bytes<T: Lip>(values: &[T]) -> Option<&[u8]> {
    const { T::TYPE.traits().is_verbatim() }.then(|| {
        // SAFETY: a verbatim type has no padding, pointer or interior mutability.
        unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
    })
}

/// Stops the compilation for a zero-sized pointee, of which a small file could claim any number.
const fn assert_sized<T>() {
    assert!(size_of::<T>() != 0, "a LIP pointer or array cannot hold a zero-sized type");
}
