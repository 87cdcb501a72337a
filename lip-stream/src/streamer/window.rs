//! Moves forward over a device, and hands out the wanted bytes as their reads arrive.

use super::{
    plan::Plan,
    reserve_bytes,
    thread::{ReaderThread, contain_panic},
};
use crate::Device;
use lip::Error;
use std::{io, ops::Range, sync::Arc};

/// Bytes are first wanted and then taken, both in the order of the device.
pub(super) struct Window<'a> {
    reader: &'a mut ReaderThread,
    device: &'a Arc<dyn Device>,
    plan: Plan,
    /// Holds bytes that span reads.
    joined: Vec<u8>,
}

impl<'a> Window<'a> {
    pub(super) fn new(
        reader: &'a mut ReaderThread,
        device: &'a Arc<dyn Device>,
        plan: Plan,
    ) -> Self {
        reader.reset();
        Self { reader, device, plan, joined: Vec::new() }
    }

    /// Plans the reads for all of `wanted`, and starts the first.
    pub(super) fn want(&mut self, wanted: impl IntoIterator<Item = Range<u64>>) -> io::Result<()> {
        contain_panic(|| {
            for range in wanted {
                self.plan.want(range, |gap| self.device.reads_through(gap));
            }
        })?;
        self.read_ahead()
    }

    /// Waits for bytes that were wanted. The other buffer is being read into while they are in use.
    pub(super) fn take(&mut self, wanted: Range<u64>) -> Result<&[u8], Error> {
        if wanted.is_empty() {
            return Ok(&[]);
        }
        while !self.has_reached(wanted.start + 1) {
            self.advance()?;
        }
        if self.has_reached(wanted.end) {
            return Ok(self.reader.current().map_or(&[], |chunk| chunk.slice(&wanted)));
        }
        self.joined.clear();
        reserve_bytes(&mut self.joined, (wanted.end - wanted.start) as usize)?;
        loop {
            let piece = self.reader.current().map(|chunk| chunk.slice(&wanted));
            self.joined.extend_from_slice(piece.unwrap_or_default());
            if self.has_reached(wanted.end) {
                return Ok(&self.joined);
            }
            self.advance()?;
        }
    }

    fn has_reached(&self, end: u64) -> bool {
        self.reader.current().is_some_and(|chunk| chunk.range.end >= end)
    }

    /// The old buffer goes back to work before the wait, so the device always has a read queued.
    fn advance(&mut self) -> io::Result<()> {
        self.reader.release();
        self.read_ahead()?;
        self.reader.wait()
    }

    fn read_ahead(&mut self) -> io::Result<()> {
        self.reader.start_reads(self.device, || self.plan.next_read())
    }
}
