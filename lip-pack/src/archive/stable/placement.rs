//! Chooses the segment of each entry, so that few segments differ from those of the previous build.

use super::super::{ArchiveOptions, segments::STAMP_SIZE};
use std::collections::{HashMap, VecDeque};

/// One copy of an entry.
#[derive(Clone, Copy, Debug)]
pub(super) struct EntryCopy {
    pub(super) name_hash: u64,
    /// A hash that two copies share if their bytes are the same.
    pub(super) content: u64,
    pub(super) size: u64,
}

/// The entries of one segment, or one large entry that spans several segments.
#[derive(Clone, Debug, Default)]
pub(super) struct SegmentBin {
    /// Each entry's offset from the start of the bin, and its index, in ascending order of offset.
    pub(super) entries: Vec<(u64, usize)>,
    /// The size in bytes, including the stamp. It is 0 for an empty segment.
    pub(super) size: u64,
    /// The bin's offset in the previous archive, if the bin is unchanged.
    pub(super) unchanged_from: Option<u64>,
}

/// The previous build's entries and bins. A bin is empty if a large entry from an earlier bin
/// reaches into its segment.
#[derive(Default)]
pub(super) struct PreviousBins {
    pub(super) entries: Vec<EntryCopy>,
    pub(super) bins: Vec<SegmentBin>,
}

pub(super) struct Placement<'a> {
    entries: &'a [EntryCopy],
    options: ArchiveOptions,
    /// One bin for each segment after the first.
    bins: Vec<SegmentBin>,
    /// For each bin, the bytes of its entries with their padding.
    used_bytes: Vec<u64>,
    /// The bin of each entry that has been placed.
    bin_of_entry: Vec<Option<usize>>,
}

/// A placeholder offset, which sorts an entry after all that its bin has kept.
const AT_THE_END: u64 = u64::MAX;

impl<'a> Placement<'a> {
    /// Assigns `entries` to bins. They are given in the order in which they should be stored.
    pub(super) fn plan(
        entries: &'a [EntryCopy],
        previous: &PreviousBins,
        options: ArchiveOptions,
    ) -> Vec<SegmentBin> {
        let emptied = |old: &SegmentBin| SegmentBin { entries: Vec::new(), ..*old };
        let mut placement = Self {
            entries,
            options,
            bins: previous.bins.iter().map(emptied).collect(),
            used_bytes: vec![0; previous.bins.len()],
            bin_of_entry: vec![None; entries.len()],
        };
        let vacated = placement.keep_unchanged(previous);
        placement.replace_changed(vacated);
        for number in 0..entries.len() {
            if placement.bin_of_entry[number].is_none() {
                let bin = placement.bin_for_new(number);
                placement.put(number, bin, AT_THE_END);
                placement.bins[bin].unchanged_from = None;
            }
        }
        placement.finish()
    }

    fn padded(&self, size: u64) -> u64 {
        size.next_multiple_of(self.options.sector_size.into())
    }

    /// The number of segments that entries of `used` bytes need.
    fn span(&self, used: u64) -> usize {
        (used + STAMP_SIZE).div_ceil(self.options.segment_size) as usize
    }

    fn put(&mut self, entry: usize, bin: usize, offset: u64) {
        self.bins[bin].entries.push((offset, entry));
        self.used_bytes[bin] += self.padded(self.entries[entry].size);
        self.bin_of_entry[entry] = Some(bin);
    }

    /// Puts each unchanged entry where it was. Returns the bin and offset of each previous entry
    /// that has changed or gone, by the hash of its name.
    fn keep_unchanged(&mut self, previous: &PreviousBins) -> HashMap<u64, VecDeque<(usize, u64)>> {
        let mut alike = HashMap::<_, VecDeque<_>>::new();
        for (number, entry) in self.entries.iter().enumerate() {
            alike.entry((entry.content, entry.size)).or_default().push_back(number);
        }
        let mut vacated = HashMap::<_, VecDeque<_>>::new();
        for (bin, old) in previous.bins.iter().enumerate() {
            for &(offset, number) in &old.entries {
                let EntryCopy { name_hash, content, size } = previous.entries[number];
                match alike.get_mut(&(content, size)).and_then(VecDeque::pop_front) {
                    Some(entry) => self.put(entry, bin, offset),
                    None => vacated.entry(name_hash).or_default().push_back((bin, offset)),
                }
            }
        }
        vacated
    }

    /// Puts each changed entry where its previous version was, if it fits. If it does not, the
    /// previous version stays as dead bytes until its segment changes for another reason. A deleted
    /// entry is always removed.
    fn replace_changed(&mut self, mut vacated: HashMap<u64, VecDeque<(usize, u64)>>) {
        for (number, entry) in self.entries.iter().enumerate() {
            let places =
                vacated.get_mut(&entry.name_hash).filter(|_| self.bin_of_entry[number].is_none());
            let Some((bin, offset)) = places.and_then(VecDeque::pop_front) else { continue };
            let span = self.span(self.used_bytes[bin] + self.padded(entry.size));
            if span == 1 || (self.bins[bin].entries.is_empty() && self.is_free(bin, span)) {
                self.put(number, bin, offset);
                self.bins[bin].unchanged_from = None;
            }
        }
        let gone = vacated.into_values().flatten().map(|(bin, _)| bin);
        let empty = (0..self.bins.len()).filter(|&bin| self.bins[bin].entries.is_empty());
        for bin in gone.chain(empty).collect::<Vec<_>>() {
            self.bins[bin].unchanged_from = None;
        }
    }

    /// Whether a large entry in `bin` can extend over `span` segments.
    fn is_free(&self, bin: usize, span: usize) -> bool {
        // A bin that the previous build used may still get the new version of an entry.
        let mut next = self.bins.iter().skip(bin + 1).take(span - 1);
        next.all(|it| it.size == 0 && it.entries.is_empty())
    }

    /// Chooses the bin for a new entry. It prefers segments that change anyway, and leaves an
    /// eighth of each segment free for its entries to grow.
    fn bin_for_new(&mut self, entry: usize) -> usize {
        let (size, segment) = (self.padded(self.entries[entry].size), self.options.segment_size);
        let used_end = self.used_end();
        let suits = |&bin: &usize| {
            let used = self.used_bytes[bin];
            let is_cheap = self.bins[bin].unchanged_from.is_none() || used < segment / 4;
            let has_room = used + size + STAMP_SIZE <= segment - segment / 8;
            is_cheap && has_room && !self.bins[bin].entries.is_empty()
        };
        let neighbour = entry.checked_sub(1).and_then(|before| self.bin_of_entry[before]);
        if let Some(bin) = neighbour.into_iter().chain(self.last_used()).find(suits) {
            return bin;
        }
        let (span, mut bin) = (self.span(size), 0);
        let is_empty = |it: &SegmentBin| it.entries.is_empty();
        while bin < used_end && !self.bins.iter().skip(bin).take(span).all(is_empty) {
            bin += self.span(self.used_bytes[bin]);
        }
        if bin >= self.bins.len() {
            self.bins.resize(bin + 1, SegmentBin::default());
            self.used_bytes.resize(bin + 1, 0);
        }
        bin
    }

    fn last_used(&self) -> Option<usize> {
        self.bins.iter().rposition(|bin| !bin.entries.is_empty())
    }

    /// The number of segments up to and including the last one in use.
    fn used_end(&self) -> usize {
        self.last_used().map_or(0, |last| last + self.span(self.used_bytes[last]))
    }

    fn finish(mut self) -> Vec<SegmentBin> {
        let (mut bins, used_end) = (Vec::new(), self.used_end());
        let mut number = 0;
        while number < used_end {
            let mut bin = std::mem::take(&mut self.bins[number]);
            bin.entries.sort_unstable();
            if bin.unchanged_from.is_none() {
                let mut end = 0;
                for (offset, entry) in &mut bin.entries {
                    *offset = end;
                    end += self.padded(self.entries[*entry].size);
                }
                bin.size = if bin.entries.is_empty() { 0 } else { self.padded(end + STAMP_SIZE) };
            }
            number += self.span(self.used_bytes[number]);
            bins.push(bin);
        }
        bins
    }
}
