//! Records which pointer owns which bytes of a loaded value, to check weak pointers and to find the
//! path to an address.

use super::walk::{Visit, read_tag, walk};
use crate::{
    Lip, Path, PathStep,
    schema::{Kind, Run, Traits, Type},
};
use alloc::vec::Vec;
use core::{convert::Infallible, marker::PhantomData};

/// The type that a `Weak` or `WeakArray` of type `link` points at, and whether it is an array.
pub(crate) fn link_target(link: &Type) -> Option<(&'static Type, bool)> {
    match link.kind() {
        Kind::Weak(to) => Some((to(), false)),
        Kind::WeakArray(to) => Some((to(), true)),
        _ => None,
    }
}

struct OwnedRun {
    run: Run,
    first: *const u8,
    /// The address of the pointer that owns the run. The root has none.
    owner: Option<usize>,
}

/// The root and every run of values that it owns. They are sorted by address, because the load pass
/// claims them in that order.
#[derive(Default)]
pub(super) struct Ownership(Vec<OwnedRun>);

// SAFETY: its pointers are read only by `path_to`, whose caller vouches for them.
unsafe impl Send for Ownership {}
// SAFETY: as above.
unsafe impl Sync for Ownership {}

impl Ownership {
    /// Records all that the `ty` at `root` owns, and calls `on_link` with each weak pointer in it.
    ///
    /// # Safety
    /// `root` points at a `ty` that has passed the load pass.
    pub(super) unsafe fn record_owners(
        &mut self,
        ty: &'static Type,
        root: *mut u8,
        mut on_link: impl FnMut(&'static Type, *mut u8),
    ) {
        self.0.clear();
        self.0.push(OwnedRun { run: Run::single(ty, root.addr()), first: root, owner: None });
        let mut record = |found| {
            match found {
                Visit::Pointees { run, first, owner } => {
                    self.0.push(OwnedRun { run, first, owner: Some(owner) })
                }
                Visit::Value(ty, at) if link_target(ty).is_some() => on_link(ty, at),
                Visit::Value(..) => {}
            }
            Ok::<_, Infallible>(())
        };
        // SAFETY: the caller's promise, and nothing is written.
        let Ok(()) = unsafe { walk(ty, root, Traits::WEAK, &mut record) };
    }

    fn run_before(&self, address: usize) -> Option<&OwnedRun> {
        self.0[..self.0.partition_point(|owned| owned.run.start <= address)].last()
    }

    /// Whether a weak pointer of type `link` may point at `len` values from `address` on.
    pub(super) fn allows(&self, link: &Type, address: usize, len: usize) -> bool {
        let found = link_target(link).and_then(|(target, array)| {
            let found =
                self.run_before(address)?.run.find(address, Some(target), &|_, _| None, None)?;
            Some(found.run.len.map_or(!array, |all| len <= all - found.index))
        });
        found == Some(true)
    }

    /// The path from the root to the `ty` at `address`.
    ///
    /// # Safety
    /// The value that was passed to `record_owners` is still there, and the caller may share it.
    pub(super) unsafe fn path_to(&self, ty: &Type, address: usize) -> Vec<PathStep> {
        let mut reversed = Vec::new();
        let mut next = Some((Some(ty), address));
        while let Some((wanted, address)) = next
            && let Some(owned) = self.run_before(address)
        {
            let mut steps = Vec::new();
            // SAFETY: `find` asks only for the tags of enums within the run.
            let tag_at = |at, tag| Some(unsafe { read_tag(owned.first.with_addr(at), tag) });
            owned.run.find(address, wanted, &tag_at, Some(&mut steps));
            reversed.extend(steps.into_iter().rev());
            next = owned.owner.map(|owner| (None, owner));
        }
        reversed.reverse();
        reversed
    }
}

/// The root value that is being written or copied. The paths of loaded weak pointers start from it.
pub(crate) struct Origin<'a> {
    root: Option<(&'static Type, *const u8)>,
    ownership: Ownership,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Origin<'a> {
    pub(crate) fn new<T: Lip>(root: &'a T) -> Self {
        Self { root: Some((T::TYPE, core::ptr::from_ref(root).cast())), ..Self::none() }
    }

    pub(crate) fn none() -> Self {
        Self { root: None, ownership: Ownership::default(), borrow: PhantomData }
    }

    /// The path for a weak pointer of type `link`, if the root owns its target.
    ///
    /// # Safety
    /// Every smart member in the root, if there is one, is loaded.
    pub(crate) unsafe fn path_to(
        &mut self,
        link: &Type,
        address: usize,
        len: usize,
    ) -> Option<Path> {
        let ((ty, root), (target, array)) = (self.root?, link_target(link)?);
        // SAFETY: all other authored values have the layout of loaded ones, and the root is shared
        // for `'a`.
        let mut steps = unsafe {
            if self.ownership.0.is_empty() {
                self.ownership.record_owners(ty, root.cast_mut(), |_, _| {});
            }
            self.ownership
                .allows(link, address, len)
                .then(|| self.ownership.path_to(target, address))?
        };
        if array
            && let Some(last) = steps.last_mut()
            && let PathStep::Index(first) = *last
        {
            *last = (first..first + len).into();
        }
        Some(steps.into_iter().collect())
    }
}
