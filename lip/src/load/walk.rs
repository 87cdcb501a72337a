//! Walks a value by its description, for work that is too rare to generate code for.

use crate::{
    ItemId, Target,
    schema::{Kind, Member, Placer, Run, Scalar, Traits, Type},
    types::{RawPoly, RawRef, RawSlice},
};
use core::convert::Infallible;
use tinyvec::TinyVec;

/// What a walk passes to its visitor.
pub(super) enum Visit {
    /// The pointer at `owner` owns `run`, whose first value is at `first`. This is visited before
    /// those values.
    Pointees { run: Run, first: *mut u8, owner: usize },
    /// A value that has one of the wanted traits, itself or inline. It is visited after all that it
    /// owns.
    Value(&'static Type, *mut u8),
}

/// # Safety
/// `at` points at an integer of type `tag`.
pub(crate) unsafe fn read_tag(at: *const u8, tag: Scalar) -> i128 {
    // SAFETY: the caller's promise.
    let bytes = unsafe { core::slice::from_raw_parts(at, tag.size()) };
    tag.read(bytes).expect("a tag is an integer")
}

/// The values inside one value, or behind one pointer, that have not been visited yet.
#[derive(Default)]
enum Children {
    #[default]
    None,
    Members {
        start: *mut u8,
        rest: &'static [Member],
        placer: Placer,
    },
    Elements {
        ty: &'static Type,
        next: *mut u8,
        left: usize,
    },
}

impl Children {
    /// What the `ty` at `at` holds inline.
    ///
    /// # Safety
    /// `at` points at a valid `ty`.
    #[inline]
    unsafe fn inside(ty: &Type, at: *mut u8) -> Self {
        let members = |first, rest| Self::Members { start: at, rest, placer: Placer::new(first) };
        match *ty.kind() {
            Kind::Struct(it) => members(0, it.members()),
            Kind::Enum(it) => {
                // SAFETY: an enum starts with its tag.
                let variant = it.variant(unsafe { read_tag(at, it.tag()) });
                members(
                    it.payload_start(Target::HOST),
                    variant.expect("a valid enum has a known tag").members(),
                )
            }
            Kind::FixedArray { element, len } => {
                Self::Elements { ty: element, next: at, left: len }
            }
            // SAFETY: an `Opt` starts with its tag.
            Kind::Opt(ty) if unsafe { at.read() } == 1 => {
                Self::Elements { ty, next: at.wrapping_add(ty.host().align), left: 1 }
            }
            _ => Self::None,
        }
    }

    /// The next child that has any of `traits`. Without `traits`, the next child.
    #[inline]
    fn next(&mut self, traits: Option<Traits>) -> Option<(&'static Type, *mut u8)> {
        let wanted = |ty: &Type| traits.is_none_or(|traits| ty.traits().any(traits));
        match self {
            Self::Members { start, rest, placer } => loop {
                let ty = rest.split_off_first()?.ty();
                let offset = placer.place(ty.host());
                if wanted(ty) {
                    return Some((ty, start.wrapping_add(offset)));
                }
            },
            Self::Elements { ty, next, left } if *left > 0 && wanted(ty) => {
                *left -= 1;
                Some((ty, core::mem::replace(next, next.wrapping_add(ty.host().size))))
            }
            _ => None,
        }
    }
}

/// The type, address and number of the values that the `ty` at `at` owns, if it owns any.
///
/// # Safety
/// `at` points at a `ty` that has passed the load pass.
#[inline]
unsafe fn pointees(ty: &Type, at: *mut u8) -> Option<(&'static Type, *mut u8, Option<usize>)> {
    // SAFETY: each kind is read as the layout that its type has.
    unsafe {
        let slice = |element| {
            let RawSlice { ptr, len } = at.cast::<RawSlice>().read();
            (len > 0).then_some((element, ptr, Some(len)))
        };
        match *ty.kind() {
            Kind::Ptr(to) => Some((to(), at.cast::<*mut u8>().read(), None)),
            Kind::Array(to) | Kind::Map(to) => slice(to()),
            Kind::Block { element, .. } => slice(element),
            Kind::Poly { .. } => {
                let RawPoly { value, passes } = at.cast::<RawPoly>().read();
                Some((passes.ty, value, None))
            }
            _ => None,
        }
    }
}

/// Visits the `ty` at `at` and all that it owns, in the order of memory.
///
/// It keeps an explicit stack instead of recursing: only the depth of pointers is limited, and
/// inline nesting multiplies that depth.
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
    // Each entry is a value whose children are being visited, and the rest of that value's
    // siblings.
    let mut open = TinyVec::<[(Option<(&Type, *mut u8)>, Children); 16]>::new();
    let mut children = Children::Elements { ty, next: at, left: 1 };
    loop {
        let (ty, at) = match children.next(Some(wanted.with(Traits::OWNER))) {
            Some((ty, at)) => {
                // SAFETY: each part and pointee of a loaded value is a loaded value.
                let inner = match unsafe { pointees(ty, at) } {
                    Some((ty, first, len)) => {
                        let run = Run { ty, start: first.addr(), len };
                        visit(Visit::Pointees { run, first, owner: at.addr() })?;
                        Children::Elements { ty, next: first, left: len.unwrap_or(1) }
                    }
                    // SAFETY: as above.
                    None => unsafe { Children::inside(ty, at) },
                };
                if !matches!(inner, Children::None) {
                    open.push((Some((ty, at)), core::mem::replace(&mut children, inner)));
                    continue;
                }
                (ty, at)
            }
            None => {
                let Some((Some(finished), siblings)) = open.pop() else { return Ok(()) };
                children = siblings;
                finished
            }
        };
        if ty.traits().any(wanted) {
            visit(Visit::Value(ty, at))?;
        }
    }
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
    let is_unpadded = !ty.traits().any(Traits::PADDED);
    let leading = match ty.kind() {
        _ if is_unpadded => ty.host().size,
        Kind::Enum(it) => it.tag().size(),
        Kind::Opt(_) => 1,
        _ => 0,
    };
    // SAFETY: those bytes are no padding, and each part lies within both values.
    unsafe {
        to.copy_from_nonoverlapping(from, leading);
        let mut children =
            if is_unpadded { Children::None } else { Children::inside(ty, from.cast_mut()) };
        while let Some((child, at)) = children.next(None) {
            copy_members(child, at, to.add(at.addr() - from.addr()));
        }
    }
}
