//! Raw units from a real file into a storage, against reading the file into as much memory.

use lip::{Block, Compression, ItemId, Storage, Target, UnitWriter};
use lip_benches::{Rng, Table, median};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive, Loader, Priority,
    device::{Device, FileDevice},
};
use std::{path::Path, time::Instant};

lip::register!(Block<16>);

const UNIT_MIB: usize = 32;

/// Writes units of items from 4 KiB to 4 MiB, and returns the ids of all.
fn cook(path: &Path, mib: usize) -> Vec<ItemId> {
    let (mut rng, mut ids) = (Rng::new(2), Vec::new());
    let noise: Vec<_> = (0..8 << 20).map(|_| rng.range(0..256) as u8).collect();
    let mut options = ArchiveOptions::default();
    options.segment_size = 1 << 40;
    let mut archive = ArchiveWriter::create(path, options).unwrap();
    for number in 0..mib.div_ceil(UNIT_MIB) {
        let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
        let mut left = UNIT_MIB << 20;
        while left > 0 {
            let size = left.min(4096 << rng.range(0..11));
            let data = Block::<16>::from(&noise[rng.range(0..4 << 20)..][..size - 16]);
            ids.push(unit.add(&ids.len().to_string(), &data).unwrap().id());
            left -= size;
        }
        let unit = unit.into_bytes().unwrap();
        archive.add_unit(&format!("{number}.lip"), None, &unit[..], unit.len() as u64).unwrap();
    }
    archive.finish().unwrap();
    ids
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Reads the file into `memory`, so many bytes at a time, and does nothing with them.
fn plain_loop(file: &FileDevice, memory: &mut [u8], at_once: usize) {
    let start = memory.as_ptr().addr().wrapping_neg() % 4096;
    let mut offset = 0;
    while offset < file.size() {
        let room = &mut memory[start + offset as usize..][..at_once];
        offset += file.read_at(offset, room).unwrap() as u64;
    }
}

pub(crate) fn measure(folder: &Path, mib: usize, rounds: usize) -> Table {
    let path = folder.join("units.lipa");
    let ids = cook(&path, mib);
    let mut loader = Loader::new(Storage::with_capacity((mib + 2 * UNIT_MIB) << 20)).unwrap();
    let mut memory = vec![1; (mib + 2 * UNIT_MIB) << 20];
    let mut table =
        Table::new(["Real file", "Read loop, 1 MiB", "Read loop, 8 MiB", "Loader", "Ratio"]);
    for (name, unbuffered) in [("Unbuffered", true), ("Page cache", false)] {
        let open = || {
            let file = if unbuffered {
                FileDevice::open_unbuffered(&path)
            } else {
                FileDevice::open(&path)
            };
            let file = file.unwrap();
            assert_eq!(file.is_unbuffered(), unbuffered, "the folder has no unbuffered reads");
            file
        };
        let (file, mount) = (open(), loader.mount(Archive::from_device(name, open()).unwrap()));
        let mut round = || {
            let [small, large] =
                [1, 8].map(|mib| seconds(|| plain_loop(&file, &mut memory, mib << 20)));
            let mut all = None;
            let loading = seconds(|| {
                let all = all.insert(loader.load_all(ids.iter().copied(), Priority::Normal));
                loader.wait(all).unwrap();
            });
            assert_eq!(loader.storage().len(), ids.len());
            drop(all);
            loader.finish();
            [small, large, loading]
        };
        // The first round has the system map the pool's pages, and fills the page cache.
        let times: Vec<_> = (0..=rounds).map(|_| round()).skip(1).collect();
        let [small, large, loading] =
            [0, 1, 2].map(|n| median(&mut times.iter().map(|round| round[n]).collect::<Vec<_>>()));
        let rate = |seconds: f64| format!("{:.2} GB/s", file.size() as f64 / seconds / 1e9);
        let ratio = format!("{:.0}%", 100.0 * small.min(large) / loading);
        table.row([name.into(), rate(small), rate(large), rate(loading), ratio]);
        loader.unmount(mount);
    }
    table
}
