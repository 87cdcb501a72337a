//! Counts bytes and allocations, which are the same in every run.
//!
//! - **Size**: the whole file. LIP's includes its head and checksums, while a peer's leaves out the
//!   CRC-32 and raw size that its load is given. `lip small` is a `UnitWriter` with `intern_strings`,
//!   `strip` and blocks of 64 MiB.
//! - **Allocations**: calls to allocate or reallocate in the timed part of a write, of a load with
//!   checksum, and of a load from LZ4. Each is counted the second time that it runs.
//! - **Peak memory**: the file's size, plus the most heap that those loads hold at once. Buffers that
//!   a contender keeps from one load to the next, as bitcode does, are not counted.

use super::{
    Row,
    speed::{load_trial, write_trial},
};
use crate::{
    contenders::{Codec, LIP_SMALL},
    data::Dataset,
    report::Quantity,
};
use lip::Checksums;
use lip_benches::HeapUse;

/// No codec, and then those of `codecs` that suit the dataset.
fn packings(dataset: &Dataset, codecs: &[Codec]) -> Vec<Option<Codec>> {
    let codecs = codecs.iter().filter(|_| dataset.is_worth_compressing());
    [None].into_iter().chain(codecs.copied().map(Some)).collect()
}

pub(super) fn size(dataset: &mut Dataset, row: &mut Row<'_>) {
    for codec in packings(dataset, &Codec::ALL) {
        for contender in &mut dataset.contenders {
            row.add(Quantity::Size(codec), contender.name(), contender.file(codec).bytes.len());
            if let Some(size) = contender.small_size(codec) {
                row.add(Quantity::Size(codec), LIP_SMALL, size);
            }
        }
    }
}

/// Calls `record` with the codec, contender, file size and heap use of each load.
fn count_loads(dataset: &mut Dataset, mut record: impl FnMut(Option<Codec>, &str, usize, HeapUse)) {
    for codec in packings(dataset, &[Codec::Lz4]) {
        for contender in &mut dataset.contenders {
            let file = contender.file(codec);
            let size = file.bytes.len();
            let mut trial = load_trial(&mut **contender, file, Checksums::Verify, dataset.expected);
            let heap = trial.heap_use();
            record(codec, trial.name(), size, heap);
        }
    }
}

pub(super) fn allocations(dataset: &mut Dataset, row: &mut Row<'_>) {
    for contender in &mut dataset.contenders {
        let heap = write_trial(&mut **contender, dataset.expected).heap_use();
        row.add(Quantity::WriteAllocations, contender.name(), heap.allocations);
    }
    count_loads(dataset, |codec, name, _, heap| {
        row.add(Quantity::LoadAllocations(codec), name, heap.allocations);
    });
}

pub(super) fn memory(dataset: &mut Dataset, row: &mut Row<'_>) {
    count_loads(dataset, |codec, name, size, heap| {
        row.add(Quantity::Memory(codec), name, size + heap.peak);
    });
}
