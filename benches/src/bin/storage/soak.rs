//! Turns a pool over many times with a real game's asset sizes, beside an allocator that cannot move.
//!
//! Each step picks an absent asset at random, unloads assets at random until it fits within 90% of
//! the pool, and loads it. `defragment` is never called, so every move is one that a load needed.
//! offset-allocator gets the same allocations and frees, and goes without those that it refuses.

use crate::items::{check_plain, plain};
use lip::{MemoryClass, Storage};
use lip_benches::{Rng, Table, Unit};
use offset_allocator::Allocator;
use std::{error::Error, path::Path};

const OCCUPANCY: f64 = 0.9;

pub(crate) fn read_sizes(path: &Path) -> Result<Vec<usize>, Box<dyn Error>> {
    let text = std::fs::read_to_string(path)?;
    let manifest: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let assets = manifest["assets"].as_array().ok_or("expected a list called \"assets\"")?;
    let size = |asset: &serde_json::Value| usize::try_from(asset["size"].as_u64()?).ok();
    Ok(assets
        .iter()
        .map(size)
        .collect::<Option<_>>()
        .ok_or("expected a whole \"size\" in each asset")?)
}

#[derive(Default)]
pub(crate) struct Report {
    pub(crate) assets: usize,
    largest: usize,
    loads: usize,
    pub(crate) loaded: u64,
    pub(crate) moved: u64,
    pub(crate) refused: usize,
    /// The mean share of the pool in use after a load, once it has been filled.
    occupancy: f64,
    pub(crate) rival_failures: usize,
    /// The load, the turnovers until then, its size, and the bytes that were free.
    first_rival_failure: Option<(usize, f64, usize, u32)>,
}

pub(crate) fn run(sizes: &[usize], pool: usize, turnovers: u64) -> Result<Report, Box<dyn Error>> {
    let footprint = |size: usize| size.saturating_add(31) / 16 * 16;
    let limit = (pool as f64 * OCCUPANCY) as usize;
    let sizes: Vec<_> = sizes.iter().copied().filter(|&size| footprint(size) <= limit).collect();
    if sizes.iter().map(|&size| footprint(size)).sum::<usize>() <= pool {
        return Err("the assets must add up to more than the pool".into());
    }
    let units: Vec<_> =
        sizes.iter().enumerate().map(|(number, &size)| plain(number, size)).collect();
    let (mut storage, mut rival) =
        (Storage::with_capacity(pool), Allocator::<u32>::new(pool as u32));
    let (mut absent, mut resident) = (Vec::from_iter(0..sizes.len()), Vec::new());
    let mut report = Report {
        assets: sizes.len(),
        largest: sizes.iter().copied().fold(0, usize::max),
        ..Report::default()
    };
    let (mut rng, mut used, mut full_loads) = (Rng::new(1), 0, 0);

    while report.loaded < turnovers * pool as u64 {
        let number = absent.swap_remove(rng.range(0..absent.len()));
        let size = footprint(sizes[number]);
        while used + size > limit {
            let (old, unit, allocation): (usize, _, Option<_>) =
                resident.swap_remove(rng.range(0..resident.len()));
            check_plain(storage.get(units[old].1).expect("it is resident"), old, sizes[old]);
            storage.unload(unit)?;
            allocation.into_iter().for_each(|it| rival.free(it));
            used -= footprint(sizes[old]);
            absent.push(old);
        }
        report.loads += 1;
        report.loaded += size as u64;
        let Ok(unit) = storage.load_bytes(&units[number].0) else {
            report.refused += 1;
            absent.push(number);
            continue;
        };
        let allocation = rival.allocate(size as u32);
        if allocation.is_none() {
            report.rival_failures += 1;
            let turned = (report.loaded - size as u64) as f64 / pool as f64;
            report.first_rival_failure.get_or_insert((
                report.loads,
                turned,
                size,
                rival.storage_report().total_free_space,
            ));
        }
        resident.push((number, unit, allocation));
        used += size;
        if report.loaded > pool as u64 {
            full_loads += 1;
            report.occupancy += used as f64 / pool as f64;
        }
    }
    assert_eq!(storage.usage(MemoryClass::Main).used, used);
    Ok(Report {
        moved: storage.bytes_moved(),
        occupancy: report.occupancy / f64::from(full_loads),
        ..report
    })
}

impl Report {
    pub(crate) fn table(&self) -> Table {
        let bytes = |count: f64| Unit::Bytes.format(count);
        let first =
            self.first_rival_failure.map_or("never".into(), |(load, turned, size, free)| {
                format!(
                    "load {load}, after {turned:.2} turnovers: {} with {} free",
                    bytes(size as f64),
                    bytes(free.into())
                )
            });
        let mut table = Table::new(["measure", "result"]);
        for (measure, result) in [
            (
                "assets that fit",
                format!("{}, of up to {}", self.assets, bytes(self.largest as f64)),
            ),
            ("loads", format!("{}, of {}", self.loads, bytes(self.loaded as f64))),
            ("mean occupancy", format!("{:.1}%", self.occupancy * 100.0)),
            ("loads that LIP refused", self.refused.to_string()),
            (
                "bytes moved per byte loaded",
                format!("{:.3}", self.moved as f64 / self.loaded as f64),
            ),
            ("loads that offset-allocator refused", self.rival_failures.to_string()),
            ("its first refusal", first),
        ] {
            table.row([measure.into(), result]);
        }
        table
    }
}
