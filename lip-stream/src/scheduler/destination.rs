//! Requests whose bytes go from the device straight to their consumer's memory.

use super::machine::Part;
use std::{io, ops::Range, sync::Weak};

/// Memory for all bytes of a request. If they are read into it, the request's piece has other
/// bytes, and says only that the read is over.
pub(crate) trait Destination: Send + Sync {
    /// Calls `read` with the memory, unless an earlier call has filled it. This runs on a reader
    /// thread, which makes no other read meanwhile.
    fn receive(&self, read: &mut dyn FnMut(&mut [u8]) -> io::Result<()>);

    /// Says that its read has been given up, and may never return. The scheduler's lock is held.
    fn note_stall(&self);
}

/// The bytes of a file that go to a destination, if that is still there.
pub(super) type Diversion = (Range<u64>, Weak<dyn Destination>);

/// The diversions of a read, in the order of the file. A part that shares bytes with another has none.
pub(super) fn diversions(
    parts: &[Part],
    destination_of: impl Fn(&Part) -> Option<Weak<dyn Destination>>,
) -> Vec<Diversion> {
    let is_alone = |bytes: &Range<u64>| {
        let overlaps = |part: &&Part| part.bytes.start < bytes.end && bytes.start < part.bytes.end;
        parts.iter().filter(overlaps).count() == 1
    };
    let all =
        parts.iter().filter_map(|part| destination_of(part).map(|it| (part.bytes.clone(), it)));
    let mut diversions: Vec<_> = all.filter(|(bytes, _)| is_alone(bytes)).collect();
    diversions.sort_unstable_by_key(|(bytes, _)| bytes.start);
    diversions
}
