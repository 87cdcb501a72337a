//! Turns items that the typed writer has laid out for the host into those of another target.

use super::item::Buffers;
use crate::{
    Error, ItemId, Lip, Target,
    load::{Geometry, Passes},
    names,
    schema::{Schema, Type},
    value::{Data, Value},
};
use alloc::{string::String, vec::Vec};

/// A value as an item for the host.
#[doc(hidden)]
pub struct HostItem {
    pub(crate) bytes: Vec<u8>,
    pub(crate) geometry: Geometry,
    pub(crate) implementors: Vec<&'static Passes>,
    pub(crate) reference_names: Vec<(ItemId, String)>,
}

impl HostItem {
    pub(crate) fn of<T: Lip>(value: &T) -> Result<Self, Error> {
        let mut buffers = Buffers { references: Some(Vec::new()), ..Buffers::default() };
        let geometry = buffers.write(value)?;
        let references = buffers.named_references().iter();
        let reference_names =
            references.filter_map(|&it| Some((it.id, names::recall(it)?))).collect();
        Ok(Self {
            bytes: buffers.bytes,
            geometry,
            implementors: buffers.implementors,
            reference_names,
        })
    }
}

/// Keeps one schema for all the types that it has met.
#[derive(Default)]
pub(super) struct Transcoder {
    types: Vec<&'static Type>,
    schema: Option<Schema>,
}

impl Transcoder {
    /// Replaces the item in `buffers`, which is a `root`, by the same for `target`. On the way it can
    /// check the `range` of its members.
    pub(super) fn transcode(
        &mut self,
        root: &'static Type,
        buffers: &mut Buffers,
        item: Geometry,
        target: Target,
        checks_ranges: bool,
    ) -> Result<Geometry, Error> {
        for ty in buffers.implementors.iter().map(|passes| passes.ty).chain([root]) {
            if !self.types.iter().any(|known| known.is(ty)) {
                self.types.retain(|known| known.id() != ty.id());
                self.types.push(ty);
                self.schema = None;
            }
        }
        let schema = match &mut self.schema {
            Some(schema) => schema,
            // A type that fails here must not stay and fail later items.
            none => none.insert(
                Schema::structure_of(self.types.clone()).inspect_err(|_| self.types.clear())?,
            ),
        };
        let root = schema.root(root.id()).expect("it has just been added");
        let host =
            Data::check(schema, root, core::mem::take(&mut buffers.bytes), item, Target::HOST)?;
        if checks_ranges {
            Value::root(schema, &host).check_ranges()?;
        }
        let foreign = if target == Target::HOST { host } else { host.transcode(schema, target)? };
        let item = foreign.geometry();
        buffers.arrays = foreign.arrays(schema);
        buffers.bytes = foreign.bytes;
        Ok(item)
    }
}
