//! Converts items from the host's layout, in which the typed writer produces them, to another
//! target's.

use super::item::Buffers;
use crate::{
    Error, ItemId, Lip, Target,
    format::Geometry,
    load::Passes,
    names,
    schema::{Schema, Type},
    value::{Data, Value},
};
use alloc::{string::String, vec::Vec};

/// A value that has been written as an item for the host.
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

/// Converts items to another target. It caches one schema for all types that it has seen.
#[derive(Default)]
pub(super) struct Transcoder {
    types: Vec<&'static Type>,
    schema: Option<Schema>,
}

impl Transcoder {
    /// Converts the item in `buffers`, which has the type `root`, to `target`. With `checks_ranges`
    /// it also checks the `range` of each member.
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
            // Forget the types after a failure, so that a bad type does not fail later items too.
            none => match Schema::structure_of(self.types.clone()) {
                Ok(schema) => none.insert(schema),
                Err(error) => {
                    self.types.clear();
                    return Err(error);
                }
            },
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
