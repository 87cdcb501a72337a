//! `defragment` beside `memcpy`.
//!
//! A pool is filled with items of one size, every other one is unloaded, and one call closes all the
//! holes. `memcpy` copies as many bytes in one call, between two buffers that have just been written.

use crate::items::{check_plain, plain};
use lip::Storage;
use lip_benches::{Table, Trial, race};
use std::hint::black_box;

pub(crate) fn table(pool: usize, rounds: usize) -> Table {
    let mut table = Table::new(["item size", "`defragment`", "`memcpy`", "ratio"]);
    for size in [1 << 10, 16 << 10, 1 << 20] {
        let (data, bytes) = (size - 16, pool / 2);
        let units: Vec<_> = (0..pool / size).map(|number| plain(number, data)).collect();
        let mut storage = Storage::with_capacity(pool);
        let (mut from, mut to) = (vec![0u8; bytes], vec![0u8; bytes]);
        let mut trials = [
            Trial::new("defragment", |meter| {
                storage.unload_all();
                let loaded: Vec<_> =
                    units.iter().map(|(unit, _)| storage.load_bytes(unit).unwrap()).collect();
                loaded.into_iter().step_by(2).for_each(|unit| storage.unload(unit).unwrap());
                assert_eq!(meter.measure(|| storage.defragment(usize::MAX)).bytes, bytes);
                for (number, (_, item)) in units.iter().enumerate().skip(1).step_by(2) {
                    check_plain(storage.get(*item).unwrap(), number, data);
                }
            }),
            Trial::new("memcpy", |meter| {
                black_box(&mut to).fill(0);
                black_box(&mut from).fill(1);
                meter.measure(|| black_box(&mut to).copy_from_slice(&from));
                assert!(to == from);
            }),
        ];
        let seconds = race(&mut trials, rounds);
        let rate = |seconds: f64| format!("{:.1} GB/s", bytes as f64 / seconds / 1e9);
        table.row([
            format!("{} KiB", size >> 10),
            rate(seconds[0]),
            rate(seconds[1]),
            format!("{:.2}", seconds[1] / seconds[0]),
        ]);
    }
    table
}
