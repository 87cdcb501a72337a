//! A slot in an asset for the engine's own state.

use super::Lip;
use crate::{
    BadValue, TypeHash,
    error::Fault,
    load::Loader,
    schema::{Kind, Traits, Type},
    write::Writer,
};
use alloc::boxed::Box;
use core::{
    fmt,
    marker::PhantomData,
    ptr::null_mut,
    sync::atomic::{AtomicPtr, Ordering},
};

/// A pointer-sized slot for engine state, such as a GPU handle.
///
/// The slot is empty on disk, set once through `&self`, reset through [`Mut`](crate::Mut), and
/// dropped when its item unloads. `T` is not part of the type id or the version hash. A clone is
/// empty, and any two slots compare equal.
///
/// ```
/// use lip::{Lip, Runtime};
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Texture { width: u32, gpu_handle: Runtime<u64> }
///
/// let texture = Texture { width: 256, gpu_handle: Runtime::new() };
/// let loaded = lip::load::<Texture>(lip::to_bytes(&texture)?)?;
/// assert_eq!(loaded.gpu_handle.get(), None);
/// assert_eq!(loaded.gpu_handle.set(7), Ok(()));
/// assert_eq!(loaded.gpu_handle.get(), Some(&7));
/// # Ok::<(), lip::Error>(())
/// ```
#[repr(transparent)]
pub struct Runtime<T>(
    /// Invariant: null, or a `Box<State<T>>` that the slot owns. Only exclusive access clears it.
    AtomicPtr<State<T>>,
    PhantomData<*mut T>,
);

/// A slot's value on the heap. Its destructor comes first, so that a walk that does not know `T`
/// can drop it.
#[repr(C)]
struct State<T> {
    drop: unsafe fn(*mut ()),
    value: T,
}

// SAFETY: it owns its value, as a `Box<T>` does.
unsafe impl<T: Send> Send for Runtime<T> {}
// SAFETY: through `&self` one thread can put in a value that others share, and that another drops.
unsafe impl<T: Send + Sync> Sync for Runtime<T> {}

impl<T> Runtime<T> {
    /// An empty slot.
    #[must_use]
    pub const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()), PhantomData)
    }

    /// The value, once it is set.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: by the invariant, and `Acquire` pairs with the store in `set`.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }.map(|state| &state.value)
    }

    /// Fills the slot.
    ///
    /// # Errors
    /// Gives `value` back if the slot is full.
    pub fn set(&self, value: T) -> Result<(), T> {
        // SAFETY: `drop_runtime` passes this the box that it is stored in.
        let drop = |state: *mut ()| drop(unsafe { Box::from_raw(state.cast::<State<T>>()) });
        let state = Box::into_raw(Box::new(State { drop, value }));
        match self.0.compare_exchange(null_mut(), state, Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => Ok(()),
            // SAFETY: the box was not stored, so it is still ours.
            Err(_) => Err(unsafe { Box::from_raw(state) }.value),
        }
    }

    /// The value, which `make` gives if the slot is empty. If threads race, one value is kept.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            drop(self.set(make()));
            self.get().expect("the slot is full by now")
        })
    }

    /// Empties the slot.
    pub fn take(&mut self) -> Option<T> {
        let state = core::mem::take(self.0.get_mut());
        // SAFETY: by the invariant, and the slot has given the box up.
        (!state.is_null()).then(|| unsafe { Box::from_raw(state) }.value)
    }
}

/// Empties a `Runtime` of any type.
///
/// # Safety
/// `slot` points at a `Runtime`, and the caller has exclusive access to it.
pub(crate) unsafe fn drop_runtime(slot: *mut u8) {
    // SAFETY: the slot is null or owns a `State`, whose first member is its destructor.
    unsafe {
        let state = slot.cast::<*mut ()>().replace(null_mut());
        if !state.is_null() {
            state.cast::<unsafe fn(*mut ())>().read()(state);
        }
    }
}

/// Whether a `Runtime` of any type is empty.
///
/// # Safety
/// `slot` points at a `Runtime`, which the caller may share.
pub(crate) unsafe fn is_runtime_empty(slot: *mut u8) -> bool {
    // SAFETY: a `Runtime` is one `AtomicPtr`, and while it is shared every write to it is atomic.
    // `Acquire` pairs with the store in `set`, so after seeing a full slot the caller may copy its
    // bytes without a race.
    unsafe { AtomicPtr::<()>::from_ptr(slot.cast()) }.load(Ordering::Acquire).is_null()
}

impl<T> Drop for Runtime<T> {
    fn drop(&mut self) {
        self.take();
    }
}

impl<T> Default for Runtime<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for Runtime<T> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<T> PartialEq for Runtime<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Runtime<T> {}

impl<T> core::hash::Hash for Runtime<T> {
    fn hash<H: core::hash::Hasher>(&self, _: &mut H) {}
}

impl<T> fmt::Debug for Runtime<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.get().is_some() { "Runtime(set)" } else { "Runtime(empty)" })
    }
}

// SAFETY: it is one pointer, and `__load` accepts only null.
unsafe impl<T: Send + Sync + 'static> Lip for Runtime<T> {
    const ID: TypeHash = TypeHash::named("Runtime");
    const TYPE: &'static Type = &Type::new::<Self>("Runtime", &[], Kind::Runtime);

    #[inline(always)]
    fn __write(_: &Self, _: &mut Writer<'_>, _: usize) -> Result<(), Fault> {
        Ok(())
    }

    #[inline]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        loader.note_traits(Traits::RUNTIME);
        // SAFETY: `this` is one aligned, initialised word.
        match unsafe { this.cast::<usize>().read() } {
            0 => Ok(()),
            _ => Err(loader.fail(this, || BadValue::NotZero)),
        }
    }

    duplicate_by!(|_, _| Self::new());
}
