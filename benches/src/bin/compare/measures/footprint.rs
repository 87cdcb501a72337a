//! Counts bytes and allocations, which are the same in every run.
//!
//! - **Size**: the whole file. LIP's includes its head and checksums, while a peer's leaves out the
//!   CRC-32 and raw size that its load is given. `lip small` is a `UnitWriter` with `intern_strings`,
//!   `strip` and blocks of 64 MiB.
//! - **Allocations**: calls to allocate or reallocate in the timed part of a write, of a load with
//!   checksum, and of a load from the default preset or LZ4. Each is counted the second time that it runs.
//! - **Peak memory**: the file's size, plus the most heap that those loads hold at once. Buffers that
//!   a contender keeps from one load to the next, as bitcode does, are not counted.

use super::{
    Row,
    speed::{load_trial, write_trial},
};
use crate::{
    contenders::{LIP, LIP_SMALL, Preset},
    data::Dataset,
    report::Quantity,
};
use lip::Checksums;
use lip_benches::HeapUse;

/// No preset, and then those of `presets` that suit the dataset.
fn packings(dataset: &Dataset, presets: &[Preset]) -> Vec<Option<Preset>> {
    let presets = presets.iter().filter(|_| dataset.is_worth_compressing());
    [None].into_iter().chain(presets.copied().map(Some)).collect()
}

pub(super) fn size(dataset: &mut Dataset, row: &mut Row<'_>) {
    for preset in packings(dataset, &Preset::ALL) {
        for contender in &mut dataset.contenders {
            for (name, file) in contender.files(preset) {
                row.add(Quantity::Size(preset), name, file.bytes.len());
            }
            if let Some(size) = contender.small_size(preset) {
                row.add(Quantity::Size(preset), LIP_SMALL, size);
            }
        }
    }
}

/// Calls `record` with the preset, contender, file size and heap use of each load.
fn count_loads(
    dataset: &mut Dataset,
    mut record: impl FnMut(Option<Preset>, &str, usize, HeapUse),
) {
    for preset in packings(dataset, &[Preset::Balanced]) {
        for contender in &mut dataset.contenders {
            let file = contender.file(preset);
            let size = file.bytes.len();
            let mut trial = load_trial(&mut **contender, file, Checksums::Verify, dataset.expected);
            let heap = trial.heap_use();
            record(preset, trial.name(), size, heap);
        }
    }
}

pub(super) fn allocations(dataset: &mut Dataset, row: &mut Row<'_>) {
    for contender in &mut dataset.contenders {
        let heap = write_trial(&mut **contender, dataset.expected).heap_use();
        row.add(Quantity::WriteAllocations, contender.name(), heap.allocations);
    }
    count_loads(dataset, |preset, name, _, heap| {
        row.add(Quantity::LoadAllocations(preset), name, heap.allocations);
    });
}

pub(super) fn memory(dataset: &mut Dataset, row: &mut Row<'_>) {
    if let Some(bytes) = dataset.contenders[0].bookkeeping() {
        row.add(Quantity::Bookkeeping, LIP, bytes);
    }
    count_loads(dataset, |preset, name, size, heap| {
        row.add(Quantity::Memory(preset), name, size + heap.peak);
    });
}
