//! Reads the layout back out of an archive's table of contents.

use crate::{
    Asset, Bucket, Layout, Manifest, PlanError, Prediction, Region, RegionBuckets,
    layout::AssetFingerprint,
};
use lip::{ItemId, Language};
use lip_stream::{
    archive::{Contents, FileEntry, LoadList, UnitEntry},
    drive::DriveModel,
};
use std::{collections::HashMap, ops::Range};

/// The entries of an archive in disc order, with its load lists as regions.
pub(crate) struct DiscMap<'a> {
    pub(crate) lists: &'a [LoadList],
    /// In disc order.
    pub(crate) extents: Vec<Extent<'a>>,
}

/// One copy of an entry.
pub(crate) struct Extent<'a> {
    pub(crate) bytes: Range<u64>,
    pub(crate) entry: StoredEntry<'a>,
    /// The indices of the load lists that read this copy, in ascending order.
    pub(crate) readers: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) enum StoredEntry<'a> {
    Unit(&'a UnitEntry),
    File(&'a FileEntry),
}

/// An item's name in a manifest. It is made from the id, since stripped units have no names.
pub(crate) fn item_key(id: ItemId, language: Option<Language>) -> String {
    format!("{id} {}", language.as_ref().map_or("", Language::as_str))
}

/// A raw file's name in a manifest.
pub(crate) fn file_key(file: &FileEntry) -> String {
    format!("{:x}", file.name_hash())
}

/// The name in a manifest of a load list's region.
pub(crate) fn region_key(name: &str) -> String {
    format!("{:x}", ItemId::hash_of(name))
}

/// The default language for predictions: the first in alphabetical order.
pub(crate) fn first_language(contents: &Contents) -> Option<Language> {
    contents.units.iter().filter_map(|unit| unit.language).min()
}

impl<'a> DiscMap<'a> {
    /// Maps `contents`. A load list reads a localised unit only if `is_read` accepts its language.
    pub(crate) fn new(contents: &'a Contents, is_read: impl Fn(Language) -> bool) -> Self {
        let mut readers = vec![Vec::new(); contents.units.len()];
        for (list, number) in contents.lists.iter().zip(0..) {
            for runs in list.runs.chunk_by(|a, b| a.unit == b.unit) {
                let unit = runs[0].unit as usize;
                if contents.units[unit].language.is_none_or(&is_read) {
                    readers[unit].push(number);
                }
            }
        }
        let mut extents = Vec::new();
        let mut add = |entry, copies: &[u64], size, mut readers| {
            for &start in copies {
                let readers = std::mem::take(&mut readers);
                extents.push(Extent { bytes: start..start + size, entry, readers });
            }
        };
        for (unit, readers) in contents.units.iter().zip(readers) {
            add(StoredEntry::Unit(unit), &unit.copies, unit.size(), readers);
        }
        for file in &contents.files {
            add(StoredEntry::File(file), &file.copies, file.size, Vec::new());
        }
        extents.sort_by_key(|extent| (extent.bytes.start, extent.bytes.end));
        Self { lists: &contents.lists, extents }
    }

    /// For each list, the extents that it reads.
    fn reads(&self) -> Vec<Vec<u32>> {
        let mut reads = vec![Vec::new(); self.lists.len()];
        for (extent, number) in self.extents.iter().zip(0..) {
            extent.readers.iter().for_each(|&list| reads[list as usize].push(number));
        }
        reads
    }

    /// For each list, the byte range of each run of adjacent extents that it reads.
    pub(crate) fn runs(&self) -> Vec<Vec<Range<u64>>> {
        let bytes = |extent: u32| &self.extents[extent as usize].bytes;
        let runs = |reads: Vec<u32>| {
            let runs = reads.chunk_by(|a, b| a + 1 == *b);
            runs.map(|run| bytes(run[0]).start..bytes(run[run.len() - 1]).end).collect()
        };
        self.reads().into_iter().map(runs).collect()
    }

    /// The planner's prediction for the buckets as they have been written.
    pub(crate) fn predict(
        &self,
        drive: &DriveModel,
        weights: &[f64],
    ) -> Result<Prediction, PlanError> {
        let starts = self.extents.iter().map(|extent| extent.bytes.start);
        let ends = starts.clone().skip(1).chain(self.extents.last().map(|last| last.bytes.end));
        let assets = starts.clone().zip(ends).map(|(start, end)| Asset::new("", end - start));
        let reads = self.reads();
        let regions =
            (self.lists.iter().zip(&reads).zip(weights)).map(|((list, reads), &weight)| Region {
                weight,
                ..Region::new(&list.name, reads.clone())
            });
        let mut manifest = Manifest::new(assets.collect(), regions.collect());
        manifest.framing.disc = starts.min().unwrap_or(0);
        let buckets = (0..self.extents.len() as u32).map(|asset| Bucket { assets: vec![asset] });
        let layout =
            Layout { buckets: buckets.collect(), regions: self.regions(reads), assets: Vec::new() };
        layout.predict(&manifest, drive)
    }

    fn regions(&self, reads: Vec<Vec<u32>>) -> Vec<RegionBuckets> {
        let region = |(list, buckets): (&LoadList, _)| RegionBuckets {
            name: region_key(&list.name),
            buckets,
        };
        self.lists.iter().zip(reads).map(region).collect()
    }

    /// This archive as the previous layout for planning `manifest`, which describes a later build.
    pub(crate) fn previous_layout(mut self, manifest: &Manifest, drive: &DriveModel) -> Layout {
        self.read_through_gaps(drive);
        let sizes: HashMap<_, _> = manifest.assets.iter().map(|it| (&it.name, it.size)).collect();
        let (mut layout, mut numbers) = (Layout::default(), HashMap::new());
        let mut reads = vec![Vec::new(); self.lists.len()];
        for (extents, bucket) in self.extents.chunk_by(|a, b| a.readers == b.readers).zip(0..) {
            extents[0].readers.iter().for_each(|&list| reads[list as usize].push(bucket));
            let assets =
                extents.iter().flat_map(|it| it.entry.fingerprints()).map(|mut fingerprint| {
                    *numbers.entry(fingerprint.name.clone()).or_insert_with(|| {
                        // Sizes in a manifest are estimates, so the size is copied and only the
                        // hash shows a change.
                        fingerprint.size = sizes.get(&fingerprint.name).copied().unwrap_or(0);
                        layout.assets.push(fingerprint);
                        layout.assets.len() as u32 - 1
                    })
                });
            let assets = assets.collect();
            layout.buckets.push(Bucket { assets });
        }
        Layout { regions: self.regions(reads), ..layout }
    }

    /// Adds each list as a reader of the extents that its region reads through to save a seek. The
    /// list itself does not record those.
    fn read_through_gaps(&mut self, drive: &DriveModel) {
        for (reads, list) in self.reads().into_iter().zip(0..) {
            for pair in reads.windows(2) {
                let (before, after) = (pair[0] as usize, pair[1] as usize);
                if drive
                    .reads_through(self.extents[before].bytes.end..self.extents[after].bytes.start)
                {
                    self.extents[before + 1..after].iter_mut().for_each(|it| it.readers.push(list));
                }
            }
        }
        self.extents.iter_mut().for_each(|extent| extent.readers.sort_unstable());
    }
}

impl StoredEntry<'_> {
    fn fingerprints(self) -> Vec<AssetFingerprint> {
        let fingerprint =
            |name, hash: u64| AssetFingerprint { name, size: 0, hash: Some(hash.to_string()) };
        match self {
            Self::Unit(unit) => (unit.head().items())
                .map(|item| fingerprint(item_key(item.id, unit.language), item.content_hash))
                .collect(),
            Self::File(file) => vec![fingerprint(file_key(file), file.checksum.into())],
        }
    }
}
