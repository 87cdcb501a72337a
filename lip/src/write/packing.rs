//! Compresses raw blocks, one at a time or in batches on several threads.

use crate::format::{BlockWriter, RawBlock, Settings, StoredBlock};
use alloc::{borrow::Cow, vec::Vec};

/// A batch has this many raw bytes for each thread, so that threads seldom wait for each other.
const BYTES_PER_THREAD: usize = 4 << 20;

/// The settings and the state for compressing a unit's blocks.
pub(super) struct Packing {
    /// `None` for a single value.
    pub(super) settings: Option<Settings>,
    /// At least 1.
    pub(super) threads: usize,
    writer: BlockWriter,
}

impl Default for Packing {
    fn default() -> Self {
        Self { settings: None, threads: 1, writer: BlockWriter::default() }
    }
}

/// The blocks of one file that wait to be compressed together.
#[derive(Default)]
pub(super) struct Batch {
    blocks: Vec<RawBlock<'static>>,
    bytes: usize,
}

impl Packing {
    pub(super) fn effective(&self) -> Settings {
        self.settings.unwrap_or(Settings::SINGLE_VALUE)
    }

    /// Compresses `block` now, or later with its batch. `on_stored` receives the finished blocks in
    /// order, each with its raw bytes.
    pub(super) fn add(
        &mut self,
        block: RawBlock<'_>,
        batch: &mut Batch,
        mut on_stored: impl FnMut(StoredBlock, &[u8]),
    ) {
        if self.threads == 1 || block.method.is_raw() {
            self.finish(batch, &mut on_stored);
            return on_stored(self.writer.store(&block), &block.bytes);
        }
        batch.bytes += block.bytes.len();
        batch.blocks.push(RawBlock { bytes: Cow::Owned(block.bytes.into_owned()), ..block });
        if batch.blocks.len() >= self.threads && batch.bytes / self.threads >= BYTES_PER_THREAD {
            self.finish(batch, on_stored);
        }
    }

    /// Compresses all blocks that wait in `batch`.
    pub(super) fn finish(
        &mut self,
        batch: &mut Batch,
        mut on_stored: impl FnMut(StoredBlock, &[u8]),
    ) {
        let blocks = core::mem::take(batch).blocks;
        if !blocks.is_empty() {
            let stored = self.store_all(&blocks);
            stored.into_iter().zip(&blocks).for_each(|(stored, raw)| on_stored(stored, &raw.bytes));
        }
    }

    #[cfg(feature = "std")]
    fn store_all(&mut self, blocks: &[RawBlock<'_>]) -> Vec<StoredBlock> {
        use std::sync::{
            OnceLock,
            atomic::{AtomicUsize, Ordering},
        };
        let (next, results) = (AtomicUsize::new(0), alloc::vec![OnceLock::new(); blocks.len()]);
        let work = |writer: &mut BlockWriter| {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(block) = blocks.get(index)
            {
                results[index].get_or_init(|| writer.store(block));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.threads.min(blocks.len()) {
                // If a thread cannot be spawned, the others do its share.
                _ = std::thread::Builder::new()
                    .spawn_scoped(scope, || work(&mut BlockWriter::default()));
            }
            work(&mut self.writer);
        });
        results.into_iter().map(|it| it.into_inner().expect("each block has been taken")).collect()
    }

    #[cfg(not(feature = "std"))]
    fn store_all(&mut self, blocks: &[RawBlock<'_>]) -> Vec<StoredBlock> {
        blocks.iter().map(|block| self.writer.store(block)).collect()
    }
}
