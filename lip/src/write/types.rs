//! The types that one unit uses.

use crate::{ErrorKind, format::TypeRecord, load::Passes, schema::Schema};
use alloc::vec::Vec;

/// Invariant: sorted by id, and no two have the same.
#[derive(Default)]
pub(super) struct TypeTable(Vec<&'static Passes>);

impl TypeTable {
    /// Adds an item's root type and implementors: all of them, or none if ids clash.
    pub(super) fn add(
        &mut self,
        root: &'static Passes,
        implementors: &[&'static Passes],
    ) -> Result<(), ErrorKind> {
        let new = || implementors.iter().copied().chain([root]);
        for (i, passes) in new().enumerate() {
            let id = passes.ty.id();
            let mut others =
                self.position(passes).ok().map(|at| self.0[at]).into_iter().chain(new().take(i));
            if let Some(other) = others.find(|other| other.ty.id() == id && !other.ty.is(passes.ty))
            {
                return Err(ErrorKind::clash(id, (passes.rust_name)(), (other.rust_name)()));
            }
        }
        for passes in new() {
            if let Err(at) = self.position(passes) {
                self.0.insert(at, passes);
            }
        }
        Ok(())
    }

    fn position(&self, passes: &Passes) -> Result<usize, usize> {
        self.0.binary_search_by_key(&passes.ty.id(), |known| known.ty.id())
    }

    pub(super) fn records(&self) -> Vec<TypeRecord> {
        self.0.iter().map(|passes| TypeRecord::of(passes.ty)).collect()
    }

    pub(super) fn schema(&self) -> Vec<u8> {
        Schema::of(self.0.iter().map(|passes| passes.ty)).encode()
    }
}
