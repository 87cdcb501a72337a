//! Loads one item from its bytes, with all its checks, and drops its `Runtime` slots at the end of
//! its life.

use super::{
    Loader,
    ownership::{Ownership, link_target},
    walk::{Visit, walk},
};
use crate::{
    AlignedBytes, BadValue, Error, ErrorKind, Lip, Path,
    error::{Failure, Fault},
    format::{Geometry, Head},
    schema::{Kind, Traits, Type},
    types::{RawWeak, drop_runtime, is_runtime_empty},
};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::{convert::Infallible, fmt::Display};

/// The generated passes of one type, for code that knows it only at run time.
pub(crate) struct Passes {
    pub(crate) ty: &'static Type,
    pub(crate) rust_name: fn() -> &'static str,
    /// `Lip::__load`.
    pub(crate) load: unsafe fn(*mut u8, &mut Loader<'_>) -> Result<(), Fault>,
    /// `Lip::__shift`.
    pub(crate) shift: unsafe fn(*mut u8, isize),
}

impl Passes {
    pub(crate) const fn of<T: Lip>() -> Self {
        Self {
            ty: T::TYPE,
            rust_name: core::any::type_name::<T>,
            // SAFETY: the caller keeps the contract of `__load`.
            load: |this, loader| unsafe { T::__load(this.cast(), loader) },
            // SAFETY: the caller keeps the contract of `__shift`.
            shift: |this, by| unsafe { T::__shift(this.cast(), by) },
        }
    }
}

/// What the load of an item has found in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    /// Whether the item has `Runtime` slots.
    pub(crate) runtimes: bool,
    /// The start of the chain of references: 1 plus the offset of the item's last `RawRef`, or 0 if
    /// it has none. Each reference's `slot` field links to the previous one in the same way.
    pub(crate) last_reference: u32,
}

/// Working memory for checking weak pointers, kept from one item to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    ownership: Ownership,
    /// The type and offset of each weak pointer.
    links: Vec<(&'static Type, usize)>,
}

/// Turns the bytes at `base` into a loaded value of `passes.ty`, with every `Runtime` slot empty.
/// After an error they are initialised, but are not a value.
///
/// # Safety
/// `base` is aligned to `item.align()`, and its `item.size()` bytes are initialised and the
/// caller's own.
#[inline]
pub(crate) unsafe fn load_item(
    passes: &Passes,
    base: *mut u8,
    item: Geometry,
    head: Option<&Head<'_>>,
    scratch: &mut Scratch,
) -> Result<Contents, Error> {
    let ty = passes.ty;
    let error_at_root = |bad: BadValue| Error::from(ErrorKind::from(bad)).at(ty, Path::default());
    // SAFETY: the caller's promise.
    let mut loader = unsafe { Loader::new(base, item, ty.host(), head) }.map_err(error_at_root)?;
    // SAFETY: the loader has claimed the root's bytes, and has checked its alignment.
    if unsafe { (passes.load)(base, &mut loader) }.is_err() {
        return Err(Failure::finish(loader.failure.take(), ty, loader.bytes()));
    }
    loader.finish().map_err(error_at_root)?;
    let Loader { traits_found, last_reference, .. } = loader;
    let runtimes = traits_found.any(Traits::RUNTIME);
    let mut verdict = Ok(Contents { runtimes, last_reference });
    if traits_found.any(Traits::WEAK.with(Traits::VALIDATED)) {
        // SAFETY: the load pass is done, and the item is still the caller's own.
        verdict = unsafe { check_weak_pointers_and_validate(ty, base, traits_found, scratch) }
            .and(verdict);
    }
    if runtimes && traits_found.any(Traits::VALIDATED.with(Traits::SMART)) {
        // SAFETY: as above. A check may have filled slots, and the item may never be committed.
        unsafe { drop_runtimes(ty, base) };
    }
    verdict
}

/// The two walks after the load pass: the first checks weak pointers, and the second runs
/// `validate` hooks.
///
/// # Safety
/// `root` points at a `ty` that has just passed the load pass, and is the caller's own.
#[inline(never)]
unsafe fn check_weak_pointers_and_validate(
    ty: &'static Type,
    root: *mut u8,
    traits_found: Traits,
    scratch: &mut Scratch,
) -> Result<(), Error> {
    let Scratch { ownership, links } = scratch;
    let error_at = |ownership: &Ownership, culprit, at: *mut u8, kind: ErrorKind| {
        // SAFETY: this is called only after `record_owners` on the root, which is still there.
        let path = unsafe { ownership.path_to(culprit, at.addr()) };
        Error::from(kind).at(ty, path.into_iter().collect())
    };
    if traits_found.any(Traits::WEAK) {
        links.clear();
        // SAFETY: the caller's promise.
        unsafe {
            ownership
                .record_owners(ty, root, |link, at| links.push((link, at.addr() - root.addr())))
        };
        for &(link_type, offset) in &*links {
            let at = root.wrapping_add(offset);
            // SAFETY: `record_owners` found a weak pointer there, which is a `RawWeak`.
            let link = unsafe { &mut *at.cast::<RawWeak>() };
            let Some((address, len)) = link.unchecked() else { continue };
            if !ownership.allows(link_type, address, len) {
                let expected = link_target(link_type).map_or(link_type, |target| target.0);
                let bad = BadValue::WeakTarget {
                    expected,
                    offset: address.wrapping_sub(root.addr()),
                    len,
                };
                return Err(error_at(ownership, link_type, at, bad.into()));
            }
            // SAFETY: `allows` has just said so.
            unsafe { link.accept() };
        }
    }
    if traits_found.any(Traits::VALIDATED) {
        let mut run_hook = |found| match found {
            Visit::Value(ty, at) => ty.validator().map_or(Ok(()), |hook| {
                // SAFETY: the value is a `ty`, and the whole item is checked by now.
                unsafe { hook(at) }.map_err(|reason| (ty, at, reason))
            }),
            Visit::Pointees { .. } => Ok(()),
        };
        // SAFETY: the caller's promise. Hooks get only `&`.
        let verdict = unsafe { walk(ty, root, Traits::VALIDATED, &mut run_hook) };
        if let Err((culprit, at, reason)) = verdict {
            // SAFETY: the caller's promise.
            unsafe { ownership.record_owners(ty, root, |_, _| {}) };
            return Err(error_at(ownership, culprit, at, ErrorKind::Invalid { reason }));
        }
    }
    Ok(())
}

/// Calls a `validate` hook for generated code.
///
/// # Safety
/// `value` points at a `T` that the caller may share.
pub unsafe fn validate<T, E: Display>(
    value: *const u8,
    hook: impl FnOnce(&T) -> Result<(), E>,
) -> Result<(), String> {
    // SAFETY: the caller's promise.
    hook(unsafe { &*value.cast::<T>() }).map_err(|reason| reason.to_string())
}

/// Empties every `Runtime` slot of an item, which runs the engine's destructors.
///
/// # Safety
/// `root` points at a `ty` that has passed the load pass, and nothing else reaches the item.
pub(crate) unsafe fn drop_runtimes(ty: &'static Type, root: *mut u8) {
    let mut empty = |found| {
        if let Visit::Value(ty, at) = found
            && matches!(ty.kind(), Kind::Runtime)
        {
            // SAFETY: it is a `Runtime` in the caller's item.
            unsafe { drop_runtime(at) };
        }
        Ok::<_, Infallible>(())
    };
    // SAFETY: the caller's promise, and only slots are written.
    let Ok(()) = unsafe { walk(ty, root, Traits::RUNTIME, &mut empty) };
}

/// Whether any `Runtime` slot of an item is empty. If none is, nothing can write to the item
/// through `&`.
///
/// # Safety
/// `root` points at a loaded `ty`, which the caller may share.
pub(crate) unsafe fn has_empty_runtime(ty: &'static Type, root: *mut u8) -> bool {
    let mut stop_at_empty = |found| match found {
        Visit::Value(ty, at) if matches!(ty.kind(), Kind::Runtime) => {
            // SAFETY: it is a `Runtime` in the caller's item.
            if unsafe { is_runtime_empty(at) } { Err(()) } else { Ok(()) }
        }
        _ => Ok(()),
    };
    // SAFETY: the caller's promise, and nothing is written. Other threads can write only to slots,
    // which `walk` does not read and `is_runtime_empty` reads atomically.
    unsafe { walk(ty, root, Traits::RUNTIME, &mut stop_at_empty) }.is_err()
}

/// Loads a copy of an item that has just been written, so that a hook which refuses the item does
/// so in the exporter and not in the game.
pub(crate) fn verify(passes: &Passes, bytes: &[u8], item: Geometry) -> Result<(), Error> {
    let mut copy = AlignedBytes::with_capacity(item.size(), item.align())?;
    copy.append(&bytes[..item.size()]);
    let base = copy.as_mut_ptr();
    // SAFETY: the copy is aligned, has the item's size, and is ours.
    unsafe { load_item(passes, base, item, None, &mut Scratch::default()) }.map(drop)
}
