//! Writes the buckets of a layout as units.
//!
//! Where a block ends depends only on the items next to that boundary. So a changed item leaves the
//! stored bytes of all other blocks as they were.

use super::{
    inventory::{Inventory, InventoryItem, UNIT_SIZE},
    survey::collect_in_order,
};
use crate::{ArchiveWriter, Layout, PackError, folder::input::InputFolder, tally::Tally};
use lip::{
    Error, UnitWriter,
    value::{UnitItem, UnitReader},
};
use lip_stream::archive::{FileEntry, UnitEntry};
use rayon::prelude::*;
use std::ptr;

/// The mean raw size of a block of small items.
const MEAN_SHARED_BLOCK_SIZE: u64 = 16 << 10;

/// A batch has about this many units for each thread. Each batch is written out before the next is
/// compressed.
const UNITS_PER_THREAD: u64 = 4;

/// The archive's entries in order. `reads` has, for each load list, the indices of the entries that
/// it reads.
pub(super) struct Schedule<'a> {
    pub(super) entries: Vec<PlannedEntry<'a>>,
    pub(super) reads: Vec<Vec<usize>>,
}

/// One entry of the archive.
pub(super) enum PlannedEntry<'a> {
    /// A unit of one language. It has at least one block, and no block is empty.
    Unit {
        name: String,
        blocks: Vec<Vec<&'a InventoryItem<'a>>>,
    },
    File(&'a FileEntry),
}

impl PlannedEntry<'_> {
    pub(super) fn items(&self) -> impl Iterator<Item = &InventoryItem<'_>> {
        let blocks = if let Self::Unit { blocks, .. } = self { &blocks[..] } else { &[] };
        blocks.iter().flatten().copied()
    }

    fn raw_size(&self) -> u64 {
        match self {
            Self::Unit { .. } => self.items().map(|item| item.entry.size as u64).sum(),
            Self::File(file) => file.size,
        }
    }
}

/// The bucket number in the unit name `name`, or `None` if a planned archive would not use that
/// name.
pub(crate) fn bucket_of(name: &str) -> Option<u32> {
    name.strip_prefix("bucket-")?.split_once('-')?.0.parse().ok()
}

/// The unit that a thread read last, which is kept open.
type LastRead<'a> = Option<(&'a UnitEntry, UnitReader<'static>)>;

impl Inventory<'_> {
    pub(super) fn schedule(&self, layout: &Layout) -> Schedule<'_> {
        let (mut entries, mut of_buckets) = (Vec::new(), Vec::new());
        for (number, bucket) in layout.buckets.iter().enumerate() {
            let first = entries.len();
            entries.extend(self.bucket_entries(number, &bucket.assets));
            of_buckets.push(first..entries.len());
        }
        let reads = layout.regions.iter().map(|region| {
            region.buckets.iter().flat_map(|&bucket| of_buckets[bucket as usize].clone()).collect()
        });
        Schedule { entries, reads: reads.collect() }
    }

    pub(super) fn write(
        &self,
        Schedule { entries, reads }: &Schedule<'_>,
        out: &mut ArchiveWriter,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<(), PackError> {
        let tally = Tally::new(entries.iter().map(PlannedEntry::raw_size).sum(), progress);
        let mut units = Vec::new();
        for batch in batches(entries) {
            let made =
                batch.par_iter().map_init(LastRead::default, |last, planned| match planned {
                    PlannedEntry::Unit { blocks, .. } => unit_of(blocks, self.source, last),
                    PlannedEntry::File(_) => Ok(Vec::new()),
                });
            for (planned, bytes) in batch.iter().zip(collect_in_order(made)?) {
                units.push(match planned {
                    PlannedEntry::Unit { name, blocks } => {
                        let language = blocks[0][0].unit.language;
                        Some(out.add_unit(name, language, &bytes[..], bytes.len() as u64)?)
                    }
                    PlannedEntry::File(file) => {
                        out.add_file(&file.name, self.source.open_file(file)?)?;
                        None
                    }
                });
                tally.add(planned.raw_size());
            }
        }
        for (list, reads) in self.lists.iter().zip(reads) {
            let units: Vec<_> = reads.iter().filter_map(|&planned| units[planned]).collect();
            out.add_list(list.clone(), &list.items, &units);
        }
        Ok(())
    }

    /// The entries of the bucket with this number.
    pub(super) fn bucket_entries(&self, bucket: usize, assets: &[u32]) -> Vec<PlannedEntry<'_>> {
        let mut assets: Vec<_> = assets.iter().map(|&asset| asset as usize).collect();
        assets.sort_unstable();
        let (items, files) = assets.split_at(assets.partition_point(|&it| it < self.items.len()));
        let mut items: Vec<_> = items.iter().map(|&item| &self.items[item]).collect();
        // Sorting by region puts the items that a region needs into few runs.
        items.sort_by_key(|&item| (&item.needed_by, item.shares_a_block()));

        let (mut entries, mut size) = (Vec::new(), 0);
        for block in items.chunk_by(|a, b| share_a_block(a, b)) {
            match entries.last_mut() {
                Some(PlannedEntry::Unit { blocks, .. }) if size < self.unit_size => {
                    blocks.push(block.into())
                }
                _ => {
                    let tag = block[0].unit.language.map(|it| format!(".{it}")).unwrap_or_default();
                    let name = format!("bucket-{bucket:04}-{}{tag}.lip", entries.len());
                    entries.push(PlannedEntry::Unit { name, blocks: vec![block.into()] });
                    size = 0;
                }
            }
            size += block.iter().map(|item| item.entry.size as u64).sum::<u64>();
        }
        let files = files.iter().map(|file| &self.source.contents.files[file - self.items.len()]);
        entries.extend(files.map(PlannedEntry::File));
        entries
    }
}

fn batches<'j, 'a>(
    mut entries: &'j [PlannedEntry<'a>],
) -> impl Iterator<Item = &'j [PlannedEntry<'a>]> {
    let limit = UNIT_SIZE * UNITS_PER_THREAD * rayon::current_num_threads() as u64;
    std::iter::from_fn(move || {
        let mut size = 0;
        let is_full = |planned: &PlannedEntry<'_>| {
            size += planned.raw_size();
            size >= limit
        };
        let count = entries.iter().position(is_full).map_or(entries.len(), |last| last + 1);
        entries.split_off(..count).filter(|batch| !batch.is_empty())
    })
}

/// Whether `item` and `next` go into the same block. A block ends after a small item with a
/// probability in proportion to the item's size. The hash of its name serves as the random number,
/// so every build decides alike.
fn share_a_block(item: &InventoryItem<'_>, next: &InventoryItem<'_>) -> bool {
    let settings = |item: &InventoryItem<'_>| {
        let head = item.unit.head();
        (head.compression(), head.codec(), head.block_size())
    };
    let ends_block = item.entry.id.name_hash() % MEAN_SHARED_BLOCK_SIZE < item.entry.size as u64;
    item.shares_a_block()
        && next.shares_a_block()
        && !ends_block
        && settings(item) == settings(next)
}

/// Writes the unit with these blocks. Each item keeps the block size of the unit that it comes
/// from, and by default its compression.
fn unit_of<'a>(
    blocks: &[Vec<&InventoryItem<'a>>],
    source: &InputFolder<'_>,
    last: &mut LastRead<'a>,
) -> Result<Vec<u8>, Error> {
    let items = blocks.concat();
    let mut values = read(&items, source, last)?.into_iter();
    let mut out = UnitWriter::new(items[0].unit.head().target());
    out = if source.strips(items[0].unit) { out.strip() } else { out };
    for block in blocks {
        out = source.blocks_like(out, block[0].unit.head());
        for (item, value) in block.iter().zip(&mut values) {
            out.copy(&value).map_err(|error| error.in_file(&item.unit.name))?;
        }
        out.end_block();
    }
    out.into_bytes()
}

/// Reads items in the order of their files, so that no block is decompressed twice.
fn read<'a>(
    items: &[&InventoryItem<'a>],
    source: &InputFolder<'_>,
    last: &mut LastRead<'a>,
) -> Result<Vec<UnitItem>, Error> {
    let mut order: Vec<_> = items.iter().enumerate().collect();
    order.sort_unstable_by_key(|(_, item)| (&item.unit.name, item.index));
    let mut values = vec![None; items.len()];
    for (place, item) in order {
        let (_, reader) = match last.take().filter(|(unit, _)| ptr::eq(*unit, item.unit)) {
            Some(open) => last.insert(open),
            None => last.insert((item.unit, source.open(item.unit)?)),
        };
        values[place] = Some(reader.item(item.index)?);
    }
    Ok(values.into_iter().flatten().collect())
}
