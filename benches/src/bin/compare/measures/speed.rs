//! Times writing, loading and reading.
//!
//! - **Write**: from the contender's own source types to uncompressed bytes, in memory that its
//!   writer has used before. An untimed write comes just before, so source and output are warm.
//! - **Checked load**: from raw bytes to usable data, with no checksum. Each contender's bytes are
//!   copied to a new buffer just before, untimed, as a read would leave them. LIP checks and
//!   relocates them there, by `load_with(bytes, Checksums::Skip)`.
//! - **Load with checksum**: the same, with a CRC-32 of the bytes from `crc32fast`.
//! - **Compressed file to usable data**: from a fresh copy of the compressed bytes: their CRC-32,
//!   allocating the output, decompressing, and the checked load.
//! - **Read**: the fingerprint of loaded data, right after an untimed one, beside the source's.
//!
//! `memcpy` copies as many bytes as LIP's raw file has, between buffers that it has just used. It is
//! the limit for whatever must produce every byte. A load in place need not, and can beat it.
//!
//! The single small value is timed in batches of 200, each load on its own copy. It is not compressed.

use super::Row;
use crate::{
    contenders::{Codec, Contender, File, measure_read},
    data::Dataset,
    fingerprint::Digest,
    report::Quantity,
};
use lip::Checksums;
use lip_benches::Trial;
use std::hint::black_box;

pub(crate) const NATIVE: &str = "native";

fn check(name: &str, found: Digest, expected: Digest) {
    assert_eq!(found, expected, "{name} has other values than the source");
}

pub(super) fn write_trial(contender: &mut dyn Contender, expected: Digest) -> Trial<'_> {
    let name = contender.name();
    Trial::new(name, move |meter| check(name, contender.write(meter), expected))
}

pub(super) fn load_trial(
    contender: &mut dyn Contender,
    file: File,
    checksums: Checksums,
    expected: Digest,
) -> Trial<'_> {
    let name = contender.name();
    Trial::new(name, move |meter| check(name, contender.load(&file, checksums, meter), expected))
}

fn memcpy(dataset: &mut Dataset) -> Trial<'static> {
    let (source, batch) = (dataset.contenders[0].file(None).bytes, dataset.batch);
    let mut copy = source.clone();
    Trial::new("memcpy", move |meter| {
        copy.copy_from_slice(&source);
        meter.measure_each(0..batch, |_| black_box(&mut copy).copy_from_slice(&source));
    })
}

pub(super) fn write(dataset: &mut Dataset, row: &mut Row<'_>) {
    let (limit, expected) = (memcpy(dataset), dataset.expected);
    let trials = dataset.contenders.iter_mut().map(|it| write_trial(&mut **it, expected));
    row.race(Quantity::Write, trials.chain([limit]).collect());
}

fn loads(dataset: &mut Dataset, codec: Option<Codec>, checksums: Checksums) -> Vec<Trial<'_>> {
    let (limit, expected) = (memcpy(dataset), dataset.expected);
    let trials = dataset.contenders.iter_mut().map(|contender| {
        let file = contender.file(codec);
        load_trial(&mut **contender, file, checksums, expected)
    });
    trials.chain([limit]).collect()
}

pub(super) fn load(dataset: &mut Dataset, row: &mut Row<'_>) {
    if dataset.contenders.iter().all(|contender| contender.can_skip_checksums()) {
        row.race(Quantity::Load, loads(dataset, None, Checksums::Skip));
    }
}

pub(super) fn checksum(dataset: &mut Dataset, row: &mut Row<'_>) {
    row.race(Quantity::Checksum, loads(dataset, None, Checksums::Verify));
}

pub(super) fn compressed(dataset: &mut Dataset, codec: Codec, row: &mut Row<'_>) {
    if dataset.is_worth_compressing() {
        row.race(Quantity::Compressed(codec), loads(dataset, Some(codec), Checksums::Verify));
    }
}

pub(super) fn read(dataset: &mut Dataset, row: &mut Row<'_>) {
    let (expected, batch) = (dataset.expected, dataset.batch);
    let native = Trial::new(NATIVE, |meter| {
        check(NATIVE, measure_read(meter, batch, &dataset.read_native), expected);
    });
    let trials = dataset.contenders.iter_mut().map(|contender| {
        let (name, file) = (contender.name(), contender.file(None));
        Trial::new(name, move |meter| check(name, contender.read(&file, meter), expected))
    });
    row.race(Quantity::Read, trials.chain([native]).collect());
}
