//! Finds the units that are left of a damaged file.

use super::Damage;
use crate::limits::MAX_BAD_HEADS;
use lip::{Error, ErrorKind, UnitHead};
use lip_pack::{__private::segment_path, ArchiveOptions};
use lip_stream::{
    archive::{ArchiveHeader, Contents, EntryReader, UnitEntry},
    device::{Device, FileDevice},
};
use std::{
    io::{self, Read},
    ops::Range,
    path::Path,
    sync::Arc,
};

/// The head of the unit at `start`, however many bytes follow it.
fn head_at(device: &Arc<dyn Device>, start: u64) -> Result<UnitHead, Error> {
    let (mut header, available) = (Vec::new(), device.size() - start);
    let reader = EntryReader::new(device.clone(), start..device.size());
    reader.clone().take(UnitHead::HEADER_SIZE as u64).read_to_end(&mut header)?;
    // Whatever size the unit claims, its head must be within the file.
    let claimed = UnitHead::size(&header, available).and(UnitHead::claimed_unit_size(&header));
    let size = claimed.ok().filter(|&size| UnitHead::size(&header, size).is_ok());
    UnitHead::read(&mut { reader }, size.unwrap_or(available))
}

/// Reads the head of the unit that should fill `device`, and reports any damage to the head or the
/// size.
pub(super) fn read_unit(device: &Arc<dyn Device>) -> (Option<UnitHead>, Option<Damage>) {
    let found = device.size();
    let (head, error) = match head_at(device, 0) {
        Ok(head) if head.unit_size() == found => return (Some(head), None),
        Ok(head) => {
            let expected = head.unit_size();
            let kind = match found < expected {
                true => ErrorKind::Truncated { expected, found },
                false => ErrorKind::TrailingBytes { expected, found },
            };
            (Some(head), kind.into())
        }
        Err(error) => (None, error),
    };
    let in_header = UnitHead::bytes_at_fault(&error);
    let bytes = wrong_end(&error, found).unwrap_or(in_header.start as u64..in_header.end as u64);
    (head, Some(Damage { error, place: Some((device.clone(), bytes)) }))
}

pub(super) fn archive_bytes_at_fault(error: &Error, size: u64) -> Range<u64> {
    wrong_end(error, size).unwrap_or(0..ArchiveHeader::SIZE as u64)
}

/// The bytes at fault, if `error` says that a file of `size` bytes ends too early or too late.
fn wrong_end(error: &Error, size: u64) -> Option<Range<u64>> {
    match *error.kind() {
        ErrorKind::Truncated { .. } => Some(size.saturating_sub(1)..size),
        ErrorKind::TrailingBytes { expected, .. } if expected < size => Some(expected..size),
        _ => None,
    }
}

/// An archive's segments as one device. Each comes with the offset that it starts at.
struct JoinedSegments(Vec<(u64, Arc<dyn Device>)>);

impl Device for JoinedSegments {
    fn size(&self) -> u64 {
        self.0.last().map_or(0, |(start, file)| start + file.size())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, file) = &self.0[self.0.partition_point(|&(start, _)| start <= offset) - 1];
        file.read_at(offset - start, buffer)
    }
}

/// Scans the archive at `path` for units, by trying the start of each sector of each segment. Their
/// names and languages were in the table of contents, and so are lost.
pub(super) fn find_units(path: &Path, first: Arc<dyn Device>) -> (Contents, Arc<dyn Device>) {
    let mut all = JoinedSegments(vec![(0, first)]);
    while let Ok(file) = FileDevice::open(segment_path(path, all.0.len())) {
        all.0.push((all.size(), Arc::new(file)));
    }
    let starts: Vec<_> = all.0.iter().map(|&(start, _)| start).collect();
    let (device, mut contents): (Arc<dyn Device>, _) = (Arc::new(all), Contents::default());
    let sector = ArchiveOptions::default().sector_size.into();
    let (mut start, mut bad_heads) = (sector, 0);
    while start < device.size() && bad_heads < MAX_BAD_HEADS {
        let mut end = start + 1;
        match head_at(&device, start) {
            Ok(head) => {
                end = start.saturating_add(head.unit_size()).min(device.size());
                let mut unit = UnitEntry::new(&format!("found-{start}.lip"), None, &head);
                unit.copies.push(start);
                let is_table = head.types().any(|(ty, _)| ty == Contents::TYPE_HASH);
                if !is_table {
                    contents.units.push(unit);
                }
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotAUnit) => {}
            Err(_) => bad_heads += 1,
        }
        // Sectors count from the start of each segment.
        let segment = starts.partition_point(|&it| it <= end);
        let next = starts[segment - 1] + (end - starts[segment - 1]).next_multiple_of(sector);
        start = starts.get(segment).map_or(next, |&following| next.min(following));
    }
    (contents, device)
}
