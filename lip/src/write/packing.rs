//! Turns raw blocks into stored ones, one at a time or on several threads.

use crate::format::{BlockWriter, RawBlock, Settings, StoredBlock};
use alloc::{borrow::Cow, vec::Vec};

/// Each thread gets this many raw bytes of a batch, so that it seldom waits for another to finish.
const BYTES_PER_THREAD: usize = 4 << 20;

/// How items become blocks.
pub(super) struct Packing {
    /// A single value has none.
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

    /// Stores `block` now or with its batch. `keep` gets blocks in order, each with its raw bytes.
    pub(super) fn add(
        &mut self,
        block: RawBlock<'_>,
        batch: &mut Batch,
        mut keep: impl FnMut(StoredBlock, &[u8]),
    ) {
        if self.threads == 1 || block.method.is_raw() {
            self.finish(batch, &mut keep);
            return keep(self.writer.store(&block), &block.bytes);
        }
        batch.bytes += block.bytes.len();
        batch.blocks.push(RawBlock { bytes: Cow::Owned(block.bytes.into_owned()), ..block });
        if batch.blocks.len() >= self.threads && batch.bytes / self.threads >= BYTES_PER_THREAD {
            self.finish(batch, keep);
        }
    }

    /// Stores all that wait in `batch`.
    pub(super) fn finish(&mut self, batch: &mut Batch, mut keep: impl FnMut(StoredBlock, &[u8])) {
        let blocks = core::mem::take(batch).blocks;
        if !blocks.is_empty() {
            let stored = self.store_all(&blocks);
            stored.into_iter().zip(&blocks).for_each(|(stored, raw)| keep(stored, &raw.bytes));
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
                // If the system gives no thread, the others do its share.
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
