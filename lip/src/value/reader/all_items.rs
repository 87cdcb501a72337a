//! Operations on all items of a unit: verifying, copying and converting.

use super::UnitReader;
use crate::{
    Error, ErrorKind, ItemId, Target, UnitWriter, error::Class, value::UnitItem, write::Fit,
};
use hashbrown::HashSet;

impl UnitReader<'_> {
    /// Reads every item, and also checks what a load takes on trust: ids, names and content hashes.
    /// `each` is called with every item's index and result. It can return `Ok` to continue after a
    /// damaged item.
    ///
    /// # Errors
    /// If the schema is damaged, or `each` returns an error.
    pub fn verify<E: From<Error>>(
        &mut self,
        mut each: impl FnMut(usize, Result<UnitItem, Error>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.schema()?;
        let mut ids = HashSet::new();
        (0..self.item_count()).try_for_each(|index| {
            let checked = self.item(index).and_then(|item| {
                let (id, content) = (item.id(), self.head.view().items()[index].content());
                let kind = if !ids.insert(id) {
                    ErrorKind::DuplicateItem
                } else if item.name().is_some_and(|name| ItemId::new(id.ty, name) != id) {
                    ErrorKind::Malformed { what: "a name does not match its id" }
                } else if content != 0 && content != crate::format::content_hash(item.bytes()) {
                    ErrorKind::Malformed { what: "a content hash does not match its item" }
                } else {
                    return Ok(item);
                };
                Err(self.blame_item(index, Error::from(kind).classed(Class::Damaged)))
            });
            each(index, checked)
        })
    }

    /// Passes each item through `change`, and adds the result to `unit`.
    ///
    /// If `unit` has this unit's block size, as a writer from [`UnitWriter::like`] does, items that
    /// share a block still share one. So converting a unit and converting it back gives the same
    /// bytes.
    ///
    /// # Errors
    /// If reading, `change` or [`UnitWriter::copy`] fails.
    pub fn copy_to(
        &mut self,
        unit: &mut UnitWriter,
        mut change: impl FnMut(UnitItem) -> Result<Option<UnitItem>, Error>,
    ) -> Result<(), Error> {
        let keeps_blocks = unit.has_block_size_of(&self.head);
        for number in 0.. {
            let Some(items) = self.parts.get(number).map(|part| part.item_indices()) else { break };
            let fit =
                if keeps_blocks && items.len() > 1 { Fit::SharedBlock } else { Fit::BlockSize };
            for index in items {
                let changed = self.item(index).and_then(&mut change);
                let copied =
                    changed.and_then(|item| item.map_or(Ok(()), |it| unit.copy_as(&it, fit)));
                copied.map_err(|error| self.blame(error))?;
            }
            if keeps_blocks {
                unit.end_block();
            }
        }
        Ok(())
    }

    /// The same unit for `target`, ready to be saved.
    ///
    /// # Errors
    /// If the unit is damaged, has no schema, or passes a [limit](crate::limits) on that target.
    pub fn to_target(&mut self, target: Target) -> Result<UnitWriter, Error> {
        let mut unit = UnitWriter::like(&self.head, target);
        self.copy_to(&mut unit, |item| Ok(Some(item))).map(|()| unit)
    }
}
