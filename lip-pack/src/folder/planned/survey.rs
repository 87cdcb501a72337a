//! Reads a whole folder on all cores: checks each item, measures it, and finds what it refers to.

use crate::{
    Dangling,
    folder::{input::InputFolder, needs::Dependencies},
    tally::Tally,
};
use lip::{__private::record_size, Error, FileRef, ItemId, UnitHead, UnitWriter, value::UnitItem};
use lip_stream::archive::{Contents, FileEntry, UnitEntry};
use rayon::prelude::*;
use std::collections::HashSet;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) needs: Dependencies,
    /// Indexed by unit, and then by item.
    pub(super) item_sizes: Vec<Vec<ItemSizes>>,
    /// The checksum of each raw file.
    pub(super) checksums: Vec<u32>,
    /// The ids of the raw files that items refer to.
    pub(super) files_in_use: HashSet<ItemId>,
    pub(super) dangling: Dangling,
}

/// An item's sizes when it is compressed alone.
#[derive(Clone, Copy)]
pub(super) struct ItemSizes {
    pub(super) stored: u64,
    pub(super) blocks: u64,
    /// An upper bound on the bytes that the item's redirects and the names of its references add to
    /// a head.
    pub(super) references: u64,
}

#[derive(Default)]
struct UnitSurvey {
    item_sizes: Vec<ItemSizes>,
    needs: Vec<Vec<ItemId>>,
    files_in_use: Vec<ItemId>,
    dangling: Dangling,
}

impl Survey {
    /// Surveys `source`. A reference dangles if its target is not in `ids`.
    pub(super) fn new(
        source: &InputFolder<'_>,
        ids: &HashSet<ItemId>,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self, Error> {
        let Contents { units, files, .. } = &source.contents;
        let tally = Tally::new(source.contents.stored_size(), progress);
        let read = |unit: &UnitEntry| {
            let found = UnitSurvey::of(source, unit, ids)?;
            tally.add(unit.size());
            Ok(found)
        };
        let found = collect_in_order(units.par_iter().map(read))?;

        let sum = |file: &FileEntry| {
            let checksum = source.checksum(file)?;
            tally.add(file.size);
            Ok(checksum)
        };
        let checksums = collect_in_order(files.par_iter().map(sum))?;
        let mut survey = Self { checksums, ..Self::default() };
        for (unit, found) in units.iter().zip(found) {
            unit.head()
                .items()
                .zip(found.needs)
                .for_each(|(item, needs)| survey.needs.set(&item, needs));
            survey.item_sizes.push(found.item_sizes);
            survey.files_in_use.extend(found.files_in_use);
            survey.dangling.append(found.dangling);
        }
        Ok(survey)
    }
}

/// Collects parallel results. It returns the first error in input order, so the error does not
/// depend on the threads' timing.
pub(super) fn collect_in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, Error>>,
) -> Result<Vec<T>, Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}

impl UnitSurvey {
    fn of(
        source: &InputFolder<'_>,
        unit: &UnitEntry,
        ids: &HashSet<ItemId>,
    ) -> Result<Self, Error> {
        let (mut reader, mut found) = (source.open(unit)?, Self::default());
        let verified = reader.verify(|_, item| {
            let item = item?;
            found.needs.push(item.dependencies()?);
            let referents = item.value()?.references().map(|(_, id)| id);
            found.files_in_use.extend(referents.filter(|id| id.type_hash() == FileRef::TYPE_HASH));
            found.item_sizes.push(ItemSizes::of(&item, unit.head(), source)?);
            found.dangling.check(&unit.name, &item, ids);
            Ok(())
        });
        verified.map(|()| found).map_err(|error| reader.blame(error))
    }
}

impl ItemSizes {
    fn of(item: &UnitItem, head: &UnitHead, source: &InputFolder<'_>) -> Result<Self, Error> {
        let mut alone = source.blocks_like(UnitWriter::new(head.target()).strip(), head);
        alone.copy(item)?;
        let bytes = alone.into_bytes()?;
        let head = UnitHead::parse(&bytes, bytes.len() as u64)?;
        let stored = head.blocks().map(|block| block.stored_size as u64).sum();
        let names: HashSet<_> = item.reference_names().map(|(_, name)| name).collect();
        let names: u64 = names.iter().map(|name| record_size::NAME + name.len() as u64).sum();
        let references = names + record_size::REDIRECT * item.former_ids().count() as u64;
        Ok(Self { stored, blocks: head.blocks().len() as u64, references })
    }
}
