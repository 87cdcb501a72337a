//! The stable layout: whole entries in segments of any size, and the table of contents in the first.
//!
//! An entry's position depends on all the other entries, so they are kept in a temporary file until
//! the end.

mod placement;

use super::{
    ArchiveOptions,
    segments::{STAMP_SIZE, Segment, Segments, mark_all},
};
use lip::{Error, ItemId};
use lip_stream::{
    Archive,
    archive::{ArchiveHeader, Contents},
    device::{Device, FileDevice},
};
use placement::{EntryCopy, Placement, PreviousBins, SegmentBin};
use std::{
    fs::File,
    io::{self, BufWriter, Write},
    ops::Range,
    panic::AssertUnwindSafe,
    path::{Path, PathBuf},
};
use twox_hash::XxHash3_64;

/// Collects the entries of a stable archive in a temporary file.
pub(super) struct Spool {
    archive: PathBuf,
    file: BufWriter<File>,
    pub(super) position: u64,
    /// It is only read, so a panic cannot leave it half changed. The wrapper keeps `ArchiveWriter`
    /// unwind safe, which is part of its API.
    pub(super) previous: AssertUnwindSafe<Option<Archive>>,
}

/// Creates an unnamed file in the folder of `path`. It disappears even if the program is killed.
pub(crate) fn temporary_beside(path: &Path) -> Result<BufWriter<File>, Error> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let file = tempfile::tempfile_in(folder).map(BufWriter::new);
    file.map_err(|error| Error::from(error).in_file(path.display()))
}

/// Turns a file from `temporary_beside` into a device for reading it back.
pub(crate) fn into_device(file: BufWriter<File>, path: &Path) -> Result<FileDevice, Error> {
    let device = file.into_inner().map_err(io::Error::from).and_then(FileDevice::from_file);
    device.map_err(|error| Error::from(error).in_file(path.display()))
}

/// Every copy of every entry in `contents`, with its offset, in the order of [`copies`].
fn entries(contents: &Contents) -> Vec<(u64, EntryCopy)> {
    let units = contents.units.iter().map(|unit| {
        let content = XxHash3_64::oneshot(unit.head().as_bytes());
        (
            &unit.copies,
            EntryCopy { name_hash: ItemId::hash_of(&unit.name), content, size: unit.size() },
        )
    });
    let files = contents.files.iter().map(|file| {
        let (name_hash, size) = (file.name_hash(), file.size);
        (&file.copies, EntryCopy { name_hash, content: name_hash ^ u64::from(file.checksum), size })
    });
    let all = units.chain(files);
    all.flat_map(|(copies, entry)| copies.iter().map(move |&start| (start, entry))).collect()
}

fn copies(contents: &mut Contents) -> impl Iterator<Item = &mut Vec<u64>> {
    let units = contents.units.iter_mut().map(|unit| &mut unit.copies);
    units.chain(contents.files.iter_mut().map(|file| &mut file.copies))
}

/// Reconstructs the bins of a stable `archive`.
fn bins_of(archive: &Archive) -> PreviousBins {
    let (header, contents) = (archive.header(), archive.contents());
    let extents = header.extents(contents);
    let extents = &extents[1..extents.len() - 1];
    let bin = |bytes: &Range<u64>| SegmentBin {
        entries: Vec::new(),
        size: bytes.end - bytes.start,
        unchanged_from: Some(bytes.start),
    };
    let mut bins: Vec<_> = extents.iter().map(|extent| bin(&extent.bytes)).collect();
    let (starts, entries): (Vec<_>, Vec<_>) = entries(contents).into_iter().unzip();
    let segment_at = |offset: u64| extents.partition_point(|it| it.bytes.end <= offset);
    for (number, (&start, entry)) in starts.iter().zip(&entries).enumerate() {
        let first_bin = segment_at(start);
        // An entry outside the segments for entries was not placed by this writer. It is placed
        // again.
        let Some(offset) = extents.get(first_bin).and_then(|it| start.checked_sub(it.bytes.start))
        else {
            continue;
        };
        let end = (start + entry.size).next_multiple_of(header.sector_size().into()) + STAMP_SIZE;
        for reached in first_bin + 1..=segment_at(end - 1).min(bins.len() - 1) {
            bins[first_bin].size += std::mem::take(&mut bins[reached].size);
        }
        bins[first_bin].entries.push((offset, number));
    }
    bins.iter_mut().for_each(|bin| bin.entries.sort_unstable());
    PreviousBins { entries, bins }
}

impl Spool {
    pub(super) fn create(archive: &Path) -> Result<Self, Error> {
        let file = temporary_beside(archive)?;
        Ok(Self { archive: archive.into(), file, position: 0, previous: AssertUnwindSafe(None) })
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.position += bytes.len() as u64;
        self.file.write_all(bytes).map_err(|it| Error::from(it).in_file(self.archive.display()))
    }

    /// Writes all segments but the first, and records each entry's offset in `contents`. Returns
    /// those segments, and the offset of their end.
    pub(super) fn lay_out(
        self,
        contents: &mut Contents,
        options: ArchiveOptions,
    ) -> Result<(Vec<Segment>, u64), Error> {
        let spool = into_device(self.file, &self.archive)?;
        let previous = self.previous.0.filter(|it| ArchiveOptions::like(it.header()) == options);
        let mut sources: Vec<_> = entries(contents).into_iter().enumerate().collect();
        sources.sort_by_key(|&(_, (start, _))| start);
        let entries: Vec<_> = sources.iter().map(|&(_, (_, entry))| entry).collect();
        let old_bins = previous.as_ref().map(bins_of).unwrap_or_default();

        let mut end = ArchiveHeader::padded_size(options.sector_size.into());
        let (mut segments, mut starts) = (Vec::new(), vec![0; entries.len()]);
        for bin in Placement::plan(&entries, &old_bins, options) {
            let mut out =
                Segments::create(&self.archive, options.segment_size, 1 + segments.len())?;
            let old = previous.as_ref().zip(bin.unchanged_from);
            for &(offset, entry) in &bin.entries {
                let (copy, (start, EntryCopy { size, .. })) = sources[entry];
                fill_gap(&mut out, offset, old)?;
                let read = |at, bytes: &mut [u8]| spool.read_exact_at(at, bytes);
                append(&mut out, start..start + size, read)
                    .map_err(|it| it.in_file(self.archive.display()))?;
                starts[copy] = end + offset;
            }
            if bin.size > 0 {
                fill_gap(&mut out, bin.size - STAMP_SIZE, old)?;
                out.reserve_stamp()?;
            }
            for segment in out.files {
                end += segment.size;
                segments.push((end - segment.size, segment));
            }
        }
        let mut starts = starts.into_iter();
        for copies in copies(contents) {
            *copies = starts.by_ref().take(copies.len()).collect();
            copies.sort_unstable();
        }
        contents.stable_segments = segments.iter().map(|(_, segment)| segment.size).collect();
        contents.marks = mark_all(segments.iter_mut().map(|(start, it)| (*start, it)).collect())?;
        Ok((segments.into_iter().map(|(_, segment)| segment).collect(), end))
    }
}

/// Fills the gap up to `position` with zeros. If the bin is unchanged, `old` has the previous
/// archive and the bin's offset there, and the gap is copied from it instead.
fn fill_gap(out: &mut Segments, position: u64, old: Option<(&Archive, u64)>) -> Result<(), Error> {
    let Some((archive, start)) = old else { return out.skip_to(position, false) };
    append(out, start + out.position()..start + position, |at, bytes| {
        // Nothing reads a gap, so zeros will do if the old archive is damaged here.
        if archive.device().read_exact_at(at, bytes).is_err() {
            bytes.fill(0);
        }
        Ok(())
    })
}

fn append(
    out: &mut Segments,
    bytes: Range<u64>,
    read: impl Fn(u64, &mut [u8]) -> io::Result<()>,
) -> Result<(), Error> {
    let step = bytes.end.saturating_sub(bytes.start).clamp(1, super::BUFFER_SIZE as u64);
    let mut buffer = vec![0; step as usize];
    for start in bytes.clone().step_by(buffer.len()) {
        let chunk = &mut buffer[..step.min(bytes.end - start) as usize];
        read(start, chunk)?;
        out.write(chunk)?;
    }
    Ok(())
}
