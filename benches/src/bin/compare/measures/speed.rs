//! Times writing, loading and reading.
//!
//! - **Write**: from the contender's own source types to uncompressed bytes, in memory that its
//!   writer has used before. An untimed write comes just before, so source and output are warm.
//! - **`to_bytes`**: the same into a new buffer, by `lip::to_bytes` and `rkyv::to_bytes`.
//! - **Checked load**: from raw bytes to usable data, with no checksum. Each contender's bytes are
//!   copied to a new buffer just before, untimed, as a read would leave them. LIP checks and
//!   relocates them there, by `load_with(bytes, Checksums::Skip)`.
//! - **Load with checksum**: the same, with a CRC-32 of the bytes from `crc32fast`.
//! - **Compressed file to usable data**: from a fresh copy of the compressed bytes: their CRC-32,
//!   allocating the output, decompressing, and the checked load.
//! - **From a drive**: that time, after the time in which the drive's model reads the file. Neither
//!   overlaps the other, and the seek to the file, which is the same for all, is left out.
//! - **Read**: the fingerprint of loaded data, right after an untimed one, beside the source's.
//!
//! `memcpy` copies as many bytes as LIP's raw file has, between buffers that it has just used. It is
//! the limit for whatever must produce every byte. A load in place need not, and can beat it.
//!
//! The single small value is timed in batches of 200, each load on its own copy. It is not compressed.

use super::Row;
use crate::{
    contenders::{Contender, File, LIP, Preset, RKYV, RKYV_HC, measure_read},
    data::Dataset,
    fingerprint::Digest,
    report::{Drive, Quantity},
};
use lip::Checksums;
use lip_benches::{Meter, Trial};
use std::{cell::RefCell, hint::black_box};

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

pub(super) fn to_bytes(dataset: &mut Dataset, row: &mut Row<'_>) {
    let expected = dataset.expected;
    let trials = dataset.contenders.iter_mut().filter_map(|contender| {
        let name = contender.write_new(&mut Meter::default()).map(|_| contender.name())?;
        Some(Trial::new(name, move |meter| assert_eq!(contender.write_new(meter), Some(expected))))
    });
    let trials: Vec<_> = trials.collect();
    if trials.len() > 1 {
        row.race(Quantity::ToBytes, trials);
    }
}

/// Races the loads of every file. Returns the name, size and time of each.
fn race_loads(
    dataset: &mut Dataset,
    quantity: Quantity,
    preset: Option<Preset>,
    checksums: Checksums,
    row: &mut Row<'_>,
) -> Vec<((&'static str, usize), f64)> {
    let (limit, expected) = (memcpy(dataset), dataset.expected);
    let contenders: Vec<_> = dataset.contenders.iter_mut().map(RefCell::new).collect();
    let (mut files, mut trials) = (Vec::new(), Vec::new());
    for contender in &contenders {
        for (name, file) in contender.borrow_mut().files(preset) {
            files.push((name, file.bytes.len()));
            trials.push(Trial::new(name, move |meter| {
                check(name, contender.borrow_mut().load(&file, checksums, meter), expected);
            }));
        }
    }
    trials.push(limit);
    files.into_iter().zip(row.race(quantity, trials)).collect()
}

pub(super) fn load(dataset: &mut Dataset, row: &mut Row<'_>) {
    if dataset.contenders.iter().all(|contender| contender.can_skip_checksums()) {
        race_loads(dataset, Quantity::Load, None, Checksums::Skip, row);
    }
}

pub(super) fn checksum(dataset: &mut Dataset, row: &mut Row<'_>) {
    race_loads(dataset, Quantity::Checksum, None, Checksums::Verify, row);
}

pub(super) fn compressed(dataset: &mut Dataset, preset: Preset, row: &mut Row<'_>) {
    if !dataset.is_worth_compressing() {
        return;
    }
    let quantity = Quantity::Compressed(preset);
    for ((name, size), seconds) in
        race_loads(dataset, quantity, Some(preset), Checksums::Verify, row)
    {
        row.add(Quantity::Size(Some(preset)), name, size);
        let column = match name {
            LIP => format!("{LIP}, {}", preset.name()),
            RKYV => format!("{RKYV}, {}", preset.peer_codec()),
            RKYV_HC => name.into(),
            _ => continue,
        };
        for drive in Drive::ALL {
            row.report.add(
                Quantity::FromDrive(drive),
                &row.data,
                &column,
                drive.read_time(size) + seconds,
            );
        }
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
