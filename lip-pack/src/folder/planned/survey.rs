//! Reads a whole folder on all cores: checks each item, measures it, and finds what it refers to.

use crate::{
    PackError,
    entries::checksum,
    folder::{needs::Needs, open},
    tally::Tally,
};
use lip::{
    Error, ItemId, UnitHead, UnitWriter,
    value::{UnitItem, UnitReader},
};
use lip_stream::{Contents, FileEntry, UnitEntry};
use rayon::prelude::*;
use std::{collections::HashSet, fmt, io, path::Path};

pub(super) struct Survey {
    pub(super) needs: Needs,
    /// By unit, and then by item.
    pub(super) measures: Vec<Vec<Measure>>,
    /// Of each raw file.
    pub(super) checksums: Vec<u32>,
}

/// What an item comes to when it is compressed alone.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    pub(super) stored: u64,
    pub(super) blocks: u64,
}

/// A `Ref` or `SoftRef` to an item that is not being packed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dangling {
    /// The unit that has the reference.
    pub file: String,
    /// The name of the item that has it, or its id if the unit is stripped.
    pub item: String,
    /// The path of the member.
    pub member: String,
    /// The member's type, such as `SoftRef<Texture>`.
    pub ty: String,
    /// The missing item.
    pub target: ItemId,
    /// A reference holds no name. This is known if the previous archive or another type has it.
    pub target_name: Option<String>,
}

#[derive(Default)]
struct Findings {
    measures: Vec<Measure>,
    needs: Vec<Vec<ItemId>>,
    /// The first few, and how many there are.
    dangling: Vec<Dangling>,
    dangling_count: usize,
}

impl Survey {
    /// `earlier` only supplies the names of missing items.
    pub(super) fn new(
        folder: &Path,
        source: &Contents,
        earlier: Option<&Contents>,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self, PackError> {
        let Contents { units, files, .. } = source;
        let sizes = units.iter().map(UnitEntry::size).chain(files.iter().map(|file| file.size));
        let tally = Tally::new(sizes.sum(), progress);
        let ids = units.iter().flat_map(|unit| unit.head().items()).map(|item| item.id).collect();
        let read =
            |unit: &UnitEntry| Findings::of(folder, unit, &ids).inspect(|_| tally.add(unit.size()));
        let found = in_order(units.par_iter().map(read))?;
        refuse_dangling(&found, [source].into_iter().chain(earlier))?;

        let sum = |file: &FileEntry| {
            let path = folder.join(&file.name);
            let sum = checksum(open(&path)?).map_err(|error| error.in_file(path.display()));
            sum.inspect(|_| tally.add(file.size))
        };
        let checksums = in_order(files.par_iter().map(sum))?;
        let mut survey = Self { needs: Needs::default(), measures: Vec::new(), checksums };
        for (unit, found) in units.iter().zip(found) {
            unit.head()
                .items()
                .zip(found.needs)
                .for_each(|(item, needs)| survey.needs.set(&item, needs));
            survey.measures.push(found.measures);
        }
        Ok(survey)
    }
}

/// Of several errors it gives the first, whichever thread meets one first.
pub(super) fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, Error>>,
) -> Result<Vec<T>, Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// Opens a unit that must still be as the scan found it.
pub(super) fn reopen(folder: &Path, unit: &UnitEntry) -> Result<UnitReader<'static>, Error> {
    let reader = UnitReader::open(folder.join(&unit.name))?;
    if !unit.describes(reader.head()) {
        return Err(
            reader.blame(io::Error::other("it has changed while it was being packed").into())
        );
    }
    Ok(reader)
}

impl Findings {
    fn of(folder: &Path, unit: &UnitEntry, ids: &HashSet<ItemId>) -> Result<Self, Error> {
        let (mut reader, mut found) = (reopen(folder, unit)?, Self::default());
        let verified = reader.verify(|_, item| {
            let item = item?;
            found.needs.push(item.dependencies()?);
            found.measures.push(Measure::of(&item, unit.head())?);
            let references = item.value()?.references();
            for (value, target) in references.filter(|(_, id)| !ids.contains(id)) {
                found.dangling_count += 1;
                found.dangling.extend((found.dangling_count <= PackError::MAX_LISTED).then(|| {
                    Dangling {
                        file: unit.name.clone(),
                        item: item.name().map_or_else(|| item.id().to_string(), String::from),
                        member: value.path().to_string(),
                        ty: value.ty().name.clone(),
                        target,
                        target_name: None,
                    }
                }));
            }
            Ok(())
        });
        verified.map(|()| found).map_err(|error| reader.blame(error))
    }
}

impl Measure {
    fn of(item: &UnitItem, head: &UnitHead) -> Result<Self, Error> {
        let mut alone = UnitWriter::like(head, head.target()).strip();
        alone.copy(item)?;
        let bytes = alone.into_bytes()?;
        let head = UnitHead::parse(&bytes, bytes.len() as u64)?;
        let stored = head.blocks().map(|block| block.stored_size as u64).sum();
        Ok(Self { stored, blocks: head.blocks().len() as u64 })
    }
}

fn refuse_dangling<'a>(
    found: &[Findings],
    named: impl Iterator<Item = &'a Contents> + Clone,
) -> Result<(), PackError> {
    let name = |dangling: &Dangling| {
        let units = named.clone().flat_map(|contents| &contents.units);
        let mut namesakes = (units.flat_map(|unit| unit.head().items()))
            .filter(|item| item.id.name_hash() == dangling.target.name_hash());
        Dangling {
            target_name: namesakes.find_map(|item| item.name).map(String::from),
            ..dangling.clone()
        }
    };
    let first = found.iter().flat_map(|it| &it.dangling).take(PackError::MAX_LISTED).map(name);
    match found.iter().map(|it| it.dangling_count).sum() {
        0 => Ok(()),
        count => Err(PackError::Dangling { first: first.collect(), count }),
    }
}

impl fmt::Display for Dangling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, item, member, ty, target, target_name } = self;
        write!(f, "{file}: item {item:?}: {member} is a {ty} to ")?;
        match target_name {
            Some(name) => write!(f, "{name:?}"),
            None => write!(f, "{target}"),
        }
    }
}
