//! Requests whose bytes go from the device straight to their consumer's memory.

use super::machine::ReadPart;
use std::{io, ops::Range, sync::Weak};

/// Memory for all the bytes of a request. When they are read into it, the request's piece holds
/// unrelated bytes, and only signals that the read has ended.
pub(crate) trait Destination: Send + Sync {
    /// Calls `read` with the memory, unless an earlier call has filled it. This runs on a reader
    /// thread, which makes no other read meanwhile.
    fn receive(&self, read: &mut dyn FnMut(&mut [u8]) -> io::Result<()>);

    /// Called when the read has timed out and may never return. The scheduler's lock is held.
    fn note_stall(&self);
}

/// A range of a file that is read straight into a destination, if the destination still exists.
pub(super) type DirectRead = (Range<u64>, Weak<dyn Destination>);

/// The direct reads among `parts`, sorted by offset. A part that overlaps another is never direct.
pub(super) fn direct_reads(
    parts: &[ReadPart],
    destination_of: impl Fn(&ReadPart) -> Option<Weak<dyn Destination>>,
) -> Vec<DirectRead> {
    let is_alone = |bytes: &Range<u64>| {
        let overlaps =
            |part: &&ReadPart| part.bytes.start < bytes.end && bytes.start < part.bytes.end;
        parts.iter().filter(overlaps).count() == 1
    };
    let all =
        parts.iter().filter_map(|part| destination_of(part).map(|it| (part.bytes.clone(), it)));
    let mut direct_reads: Vec<_> = all.filter(|(bytes, _)| is_alone(bytes)).collect();
    direct_reads.sort_unstable_by_key(|(bytes, _)| bytes.start);
    direct_reads
}
