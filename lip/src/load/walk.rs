//! Walks a value by its description, for work that is too rare to generate code for.

use crate::{
    ItemId, Target,
    schema::{Kind, Run, Scalar, Traits, Type},
    types::{RawPoly, RawRef, RawSlice},
};
use core::convert::Infallible;

/// What a walk comes across.
pub(super) enum Visit {
    /// The pointer at `owner` owns `run`, whose first value is at `first`. It comes before them.
    Pointees { run: Run, first: *mut u8, owner: usize },
    /// A value that is or holds one of the wanted traits. It comes after all that it owns.
    Value(&'static Type, *mut u8),
}

/// # Safety
/// `at` points at an integer of type `tag`.
pub(crate) unsafe fn read_tag(at: *const u8, tag: Scalar) -> i128 {
    // SAFETY: the caller's promise.
    let bytes = unsafe { core::slice::from_raw_parts(at, tag.size()) };
    tag.read(bytes).expect("a tag is an integer")
}

/// Calls `visit` with the type and offset of each value that the `ty` at `at` holds inline.
///
/// # Safety
/// `at` points at a valid `ty`.
#[inline]
unsafe fn for_each_part<E>(
    ty: &'static Type,
    at: *const u8,
    mut visit: impl FnMut(&'static Type, usize) -> Result<(), E>,
) -> Result<(), E> {
    let mut members = match *ty.kind() {
        Kind::Struct(it) => {
            return it.offsets(Target::HOST).try_for_each(|(member, at)| visit(member.ty(), at));
        }
        Kind::Enum(it) => {
            // SAFETY: an enum starts with its tag.
            let variant = it.variant(unsafe { read_tag(at, it.tag()) });
            it.offsets(variant.expect("a valid enum has a known tag"), Target::HOST)
        }
        Kind::FixedArray { element, len } => {
            return (0..len).try_for_each(|i| visit(element, i * element.host().size));
        }
        // SAFETY: an `Opt` starts with its tag.
        Kind::Opt(value) if unsafe { at.read() } == 1 => return visit(value, value.host().align),
        _ => return Ok(()),
    };
    members.try_for_each(|(member, offset)| visit(member.ty(), offset))
}

/// Visits the `ty` at `at` and all that it owns, in the order of memory.
///
/// # Safety
/// `at` points at a `ty` that has passed the load pass, and `visit` leaves its tags and owning
/// pointers alone.
pub(super) unsafe fn walk<E>(
    ty: &'static Type,
    at: *mut u8,
    wanted: Traits,
    visit: &mut impl FnMut(Visit) -> Result<(), E>,
) -> Result<(), E> {
    let worthwhile = |ty: &Type| ty.traits().any(wanted.with(Traits::OWNER));
    if !worthwhile(ty) {
        return Ok(());
    }
    // SAFETY: each kind is read as the layout that its type has, and each part and pointee of a
    // loaded value is a loaded value.
    unsafe {
        let slice = |element| {
            let RawSlice { ptr, len } = at.cast::<RawSlice>().read();
            (len > 0).then_some((element, ptr, Some(len)))
        };
        let pointees = match *ty.kind() {
            Kind::Ptr(to) => Some((to(), at.cast::<*mut u8>().read(), None)),
            Kind::Array(to) | Kind::Map(to) => slice(to()),
            Kind::Block { element, .. } => slice(element),
            Kind::Poly { .. } => {
                let RawPoly { value, passes } = at.cast::<RawPoly>().read();
                Some((passes.ty, value, None))
            }
            _ => {
                for_each_part(ty, at, |part, offset| walk(part, at.add(offset), wanted, visit))?;
                None
            }
        };
        if let Some((ty, first, len)) = pointees {
            let run = Run { ty, start: first.addr(), len };
            visit(Visit::Pointees { run, first, owner: at.addr() })?;
            for i in 0..if worthwhile(ty) { len.unwrap_or(1) } else { 0 } {
                walk(ty, first.add(i * ty.host().size), wanted, visit)?;
            }
        }
    }
    if ty.traits().any(wanted) { visit(Visit::Value(ty, at)) } else { Ok(()) }
}

/// Calls `visit` with the id in each `Ref` and `SoftRef` that is not null, and whether it is soft.
///
/// # Safety
/// `root` points at a loaded `ty`, which the caller may share.
pub(crate) unsafe fn for_each_reference(
    ty: &'static Type,
    root: *mut u8,
    mut visit: impl FnMut(ItemId, bool),
) {
    let mut on_reference = |found| {
        if let Visit::Value(ty, at) = found
            && let kind @ (Kind::Ref(_) | Kind::SoftRef(_)) = ty.kind()
        {
            // SAFETY: both kinds are a `RawRef`.
            let id = unsafe { at.cast::<RawRef>().read() }.id;
            if id != ItemId::NULL {
                visit(id, matches!(kind, Kind::SoftRef(_)));
            }
        }
        Ok::<_, Infallible>(())
    };
    // SAFETY: the caller's promise, and nothing is written.
    let Ok(()) = unsafe { walk(ty, root, Traits::REF, &mut on_reference) };
}

/// Copies every byte of a value but its padding.
///
/// # Safety
/// `from` points at a valid `ty`, and `to` at as many other bytes that the caller may write.
pub(crate) unsafe fn copy_members(ty: &'static Type, from: *const u8, to: *mut u8) {
    let whole = !ty.traits().any(Traits::PADDED);
    let leading = match ty.kind() {
        _ if whole => ty.host().size,
        Kind::Enum(it) => it.tag().size(),
        Kind::Opt(_) => 1,
        _ => 0,
    };
    // SAFETY: those bytes are no padding, and each part lies within both values.
    unsafe {
        to.copy_from_nonoverlapping(from, leading);
        if !whole {
            let Ok(()) = for_each_part::<Infallible>(ty, from, |part, offset| {
                copy_members(part, from.add(offset), to.add(offset));
                Ok(())
            });
        }
    }
}
