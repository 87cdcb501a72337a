//! Turns the bytes that are wanted into reads. It has no thread, clock or I/O.

use std::{collections::VecDeque, ops::Range};

/// The reads that are still to be started.
///
/// Invariant: reads go forward and never overlap. Each fits a buffer, starts at a sector, and ends
/// at one or at the device's end.
pub(super) struct Plan {
    sector: u64,
    /// The whole sectors of one buffer, in bytes.
    capacity: u64,
    device_size: u64,
    /// Where the last read that was planned ends.
    end: u64,
    reads: VecDeque<Range<u64>>,
}

impl Plan {
    /// An empty plan for bytes from `start` on, or `None` if a buffer holds no sector.
    pub(super) fn new(start: u64, sector: u64, buffer_size: u64, device_size: u64) -> Option<Self> {
        let (capacity, end) = (buffer_size - buffer_size % sector, start - start % sector);
        (capacity > 0).then(|| Self { sector, capacity, device_size, end, reads: VecDeque::new() })
    }

    /// Where the next read would end if it took `bytes`, or as much of that as a buffer holds.
    pub(super) fn reach(&self, bytes: u64) -> u64 {
        self.end.saturating_add(bytes.min(self.capacity))
    }

    /// Adds what it takes to read `wanted`, which starts no earlier than anything wanted before.
    ///
    /// A read grows by all of `wanted` or not at all, so that few blocks span two buffers.
    pub(super) fn want(&mut self, wanted: Range<u64>, reads_through: impl Fn(Range<u64>) -> bool) {
        let start = wanted.start - wanted.start % self.sector;
        let end = wanted.end.checked_next_multiple_of(self.sector).unwrap_or(u64::MAX);
        let end = end.min(self.device_size);
        if wanted.is_empty() || end <= self.end {
            return;
        }
        if start > self.end && !reads_through(self.end..start) {
            self.end = start;
        } else if let Some(last) = self.reads.back_mut()
            && end - last.start <= self.capacity
        {
            (last.end, self.end) = (end, end);
        }
        while self.end < end {
            let read = self.end..self.reach(end - self.end);
            self.end = read.end;
            self.reads.push_back(read);
        }
    }

    pub(super) fn next_read(&mut self) -> Option<Range<u64>> {
        self.reads.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plans for a device of 995 bytes that reads through gaps of up to 20.
    fn reads(sector: u64, buffer_size: u64, wanted: &[Range<u64>]) -> Vec<Range<u64>> {
        let mut plan = Plan::new(wanted[0].start, sector, buffer_size, 995).unwrap();
        wanted.iter().for_each(|it| plan.want(it.clone(), |gap| gap.end - gap.start <= 20));
        plan.reads.into()
    }

    #[test]
    fn a_read_takes_as_many_whole_blocks_as_fit() {
        assert_eq!(reads(1, 100, &[5..45, 45..85, 85..125, 125..130]), [5..85, 85..130]);
    }

    #[test]
    fn a_large_block_is_read_in_whole_sectors_up_to_the_end_of_the_device() {
        assert_eq!(reads(10, 109, &[755..991, 991..993]), [750..850, 850..950, 950..995]);
    }

    #[test]
    fn a_short_gap_is_read_and_a_long_one_skipped() {
        assert_eq!(reads(10, 100, &[0..8, 35..40, 75..80]), [0..40, 70..80]);
    }
}
