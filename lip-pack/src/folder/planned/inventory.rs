//! Builds the planner's manifest for a surveyed folder. Its sizes include tables and alignment.

use super::survey::{ItemSizes, Survey};
use crate::{
    ArchiveOptions, Asset, Framing, Manifest, PackError, Region, Regions, Usage,
    disc_map::{file_key, item_key, region_key},
    folder::input::InputFolder,
};
use lip::{__private::record_size, ItemEntry, ItemId};
use lip_stream::archive::{ArchiveHeader, Contents, FileEntry, LoadList, UnitEntry};
use std::collections::{HashMap, HashSet};

/// A bucket is cut into units of about this many raw bytes, which bounds what a thread holds.
pub(super) const UNIT_SIZE: u64 = 16 << 20;

/// In the stable layout, a segment holds at least about this many units.
const UNITS_PER_SEGMENT: u64 = 16;

/// An item that is larger than this, with its alignment, gets blocks of its own.
const MAX_SHARED_ITEM_SIZE: usize = 4 << 10;

/// An upper bound on the fixed part of a head, or of an entry in the table of contents.
const FIXED_OVERHEAD: u64 = 128;

/// The group of raw files, which share no bucket with items.
const RAW_FILE_GROUP: u32 = u32::MAX;

/// A folder's manifest, with what each asset stands for. The manifest's assets are the `items`,
/// followed by the raw files of `source`.
pub(super) struct Inventory<'a> {
    pub(super) source: &'a InputFolder<'a>,
    /// A bucket continues in another unit after this many raw bytes.
    pub(super) unit_size: u64,
    pub(super) items: Vec<InventoryItem<'a>>,
    pub(super) lists: Vec<LoadList>,
    pub(super) manifest: Manifest,
}

/// An item in one language, and the first unit that has it.
pub(super) struct InventoryItem<'a> {
    pub(super) entry: ItemEntry<'a>,
    pub(super) unit: &'a UnitEntry,
    pub(super) index: usize,
    /// The regions that need the item, in ascending order.
    pub(super) needed_by: Vec<u32>,
}

impl InventoryItem<'_> {
    pub(super) fn shares_a_block(&self) -> bool {
        self.entry.size + self.entry.align <= MAX_SHARED_ITEM_SIZE
    }

    /// The bytes that one copy adds to an archive. Its records count twice, since the table of
    /// contents repeats the unit's head.
    fn cost(&self, sizes: ItemSizes, bucket: u64, unit_size: u64) -> u64 {
        let name = self.entry.name.map_or(0, str::len) as u64;
        let records = record_size::ITEM + record_size::NAME + name;
        let records = records + record_size::BLOCK * sizes.blocks + sizes.references;
        let padding = if self.shares_a_block() { self.entry.align as u64 } else { 0 };
        let further_units = (self.entry.size as u64 * bucket).div_ceil(unit_size).min(bucket);
        sizes.stored + 2 * records + padding + further_units
    }
}

impl<'a> Inventory<'a> {
    pub(super) fn new(
        source: &'a InputFolder<'a>,
        survey: Survey,
        lists: Vec<LoadList>,
        regions: &Regions,
        options: ArchiveOptions,
    ) -> Result<Self, PackError> {
        let sector = u64::from(options.sector_size);
        let manifest = Manifest { framing: framing(source, &lists, sector), ..Manifest::default() };
        let unit_size = match options.is_stable() {
            true => (options.segment_size / UNITS_PER_SEGMENT).clamp(1, UNIT_SIZE),
            false => UNIT_SIZE,
        };
        let mut inventory = Self { source, unit_size, items: Vec::new(), lists, manifest };
        let numbers = inventory.add_items(&survey.item_sizes);
        inventory.add_regions(regions, &numbers);
        inventory.add_files(&survey, &regions.music, sector)?;
        // Each segment has a stamp, and the table of contents a mark for it.
        let stored: u64 = inventory.manifest.assets.iter().map(|asset| asset.size).sum();
        let full_segments = stored / options.segment_size;
        let segments = if options.is_stable() { 2 * full_segments + 1 } else { full_segments };
        inventory.manifest.framing.disc += segments * (sector + FIXED_OVERHEAD);
        Ok(inventory)
    }

    /// Adds the items to the manifest. Returns each item's asset indices, one for each language.
    fn add_items(&mut self, item_sizes: &[Vec<ItemSizes>]) -> HashMap<ItemId, Vec<u32>> {
        let (mut numbers, mut groups) = (HashMap::<_, Vec<u32>>::new(), HashMap::new());
        for (unit, item_sizes) in self.source.contents.units.iter().zip(item_sizes) {
            let next = groups.len() as u32;
            let group = *groups.entry((unit.language, self.source.strips(unit))).or_insert(next);
            for (index, (entry, &sizes)) in unit.head().items().zip(item_sizes).enumerate() {
                let numbers = numbers.entry(entry.id).or_default();
                if numbers.iter().any(|&it| self.items[it as usize].unit.language == unit.language)
                {
                    continue;
                }
                numbers.push(self.items.len() as u32);
                let item = InventoryItem { entry, unit, index, needed_by: Vec::new() };
                let size = item.cost(sizes, self.manifest.framing.bucket, self.unit_size);
                let (name, hash) =
                    (item_key(entry.id, unit.language), entry.content_hash.to_string());
                self.manifest.assets.push(Asset {
                    group,
                    hash: Some(hash),
                    ..Asset::new(name, size)
                });
                self.items.push(item);
            }
        }
        numbers
    }

    fn add_regions(&mut self, regions: &Regions, numbers: &HashMap<ItemId, Vec<u32>>) {
        for ((region, list), number) in regions.regions.iter().zip(&self.lists).zip(0..) {
            let assets =
                list.items.iter().filter_map(|item| numbers.get(&item.id)).flatten().copied();
            for asset in assets.clone() {
                self.items[asset as usize].needed_by.push(number);
                if region.streamed {
                    self.manifest.assets[asset as usize].usage = Usage::Streamed;
                }
            }
            let name = region_key(&region.name);
            self.manifest
                .regions
                .push(Region { weight: region.weight, ..Region::new(name, assets) });
        }
    }

    fn add_files(
        &mut self,
        survey: &Survey,
        music: &[String],
        sector: u64,
    ) -> Result<(), PackError> {
        let hash = |name: &String| ItemId::hash_of(name.trim_end_matches(['/', '\\']));
        let (wanted, mut found): (HashSet<_>, _) =
            (music.iter().map(hash).collect(), HashSet::new());
        for (file, checksum) in self.source.contents.files.iter().zip(&survey.checksums) {
            let matches: Vec<_> = own_and_folders(file).filter(|it| wanted.contains(it)).collect();
            // A file that an item refers to is read during play, as music is.
            let is_seldom_read = matches.is_empty() && !survey.files_in_use.contains(&file.id());
            let usage = if is_seldom_read { Usage::Once } else { Usage::Music };
            found.extend(matches);
            let size = file.size.next_multiple_of(sector) + FIXED_OVERHEAD + file.name.len() as u64;
            let hash = Some(checksum.to_string());
            self.manifest.assets.push(Asset {
                usage,
                group: RAW_FILE_GROUP,
                hash,
                ..Asset::new(file_key(file), size)
            });
        }
        match music.iter().find(|name| !found.contains(&hash(name))) {
            Some(name) => Err(PackError::UnknownMusic { name: name.clone() }),
            None => Ok(()),
        }
    }
}

/// The hashes of a file's name and of the folders that it is in.
fn own_and_folders(file: &FileEntry) -> impl Iterator<Item = u64> {
    let folders = file.name.match_indices('/').map(|(end, _)| ItemId::hash_of(&file.name[..end]));
    folders.chain([file.name_hash()])
}

fn schema_size(unit: &UnitEntry) -> u64 {
    unit.size() - unit.head().unit_size()
}

/// Estimates the overhead of the disc and of each bucket. A bucket may hold every type, so its
/// schema is bounded by the sum of the schemas of some units that together have all types.
fn framing(source: &InputFolder<'_>, lists: &[LoadList], sector: u64) -> Framing {
    let (mut types, mut schemas) = (HashSet::new(), 0);
    for unit in &source.contents.units {
        let known = types.len();
        types.extend(unit.head().types().map(|(id, _)| (id, source.strips(unit))));
        if types.len() > known && !source.strips(unit) {
            schemas += schema_size(unit);
        }
    }
    let list = |list: &LoadList| {
        let records = (list.roots.len() + list.items.len()) as u64;
        FIXED_OVERHEAD + list.name.len() as u64 + Contents::LIST_RECORD_SIZE * records
    };
    let header = ArchiveHeader::padded_size(sector);
    Framing {
        disc: header + sector + 8 * FIXED_OVERHEAD + lists.iter().map(list).sum::<u64>(),
        bucket: sector + 3 * FIXED_OVERHEAD + 2 * record_size::TYPE * types.len() as u64 + schemas,
        copy: 0,
    }
}
