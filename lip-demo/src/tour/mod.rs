//! Streams generated levels in and out through a simulated drive, under a fixed memory budget.

mod assets;
mod check;
mod disc;
mod generate;
mod report;

pub use report::{Report, Step};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use lip::Storage;
use lip_stream::{DriveModel, Loader, Mount, Scheduler, SimulatedDrive};
use std::{
    collections::{HashMap, VecDeque},
    io::Write,
    time::Duration,
};

/// The level that the player is in, and the one ahead.
const RESIDENT_LEVELS: usize = 2;

/// One frame's defragmentation moves about this part of the budget.
const SLICES: usize = 16;

/// Plays the default tour, and prints its table.
///
/// # Errors
/// As for [`Tour::play`], or if `out` fails.
pub fn run(out: &mut impl Write) -> Result<()> {
    Ok(write!(out, "{}", Tour::default().play()?)?)
}

/// A world to generate, and the machine to stream it on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tour {
    /// The same seed gives the same levels.
    pub seed: u64,
    /// How many levels there are.
    pub levels: usize,
    /// The size of meshes and textures, from 2. A level's bytes grow with its square.
    pub detail: u8,
    /// The bytes of the storage.
    pub budget: usize,
    /// The drive.
    pub drive: DriveModel,
}

impl Default for Tour {
    fn default() -> Self {
        Self { seed: 1, levels: 8, detail: 96, budget: 32 << 20, drive: DriveModel::xbox360() }
    }
}

impl Tour {
    /// Cooks the levels in a temporary folder, and streams each in turn.
    ///
    /// # Errors
    /// If a file cannot be written, two levels do not fit the budget, or a loaded item differs from
    /// what was generated.
    pub fn play(&self) -> Result<Report> {
        ensure!(self.detail >= 2, "the detail must be at least 2");
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let archive = disc::master(self, folder.path()).context("cannot cook the levels")?;
        let (disc_size, drive) =
            (archive.header().size(), SimulatedDrive::new(self.drive.clone())?);
        let storage = Storage::new(lip::storage::Pool::compacting(self.budget), [])?;
        let mut loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
        loader.mount(Mount::from(archive).on_drive(&drive)?);

        let (mut resident, mut sizes) = (VecDeque::new(), HashMap::new());
        let (mut steps, mut checks) = (Vec::new(), 0);
        let mut verify = |storage: &Storage, resident: &VecDeque<_>| {
            checks += 1;
            check::resident(storage, resident.iter().map(|(_, content)| content))
        };
        for number in 0..self.levels {
            let (mut cpu_time, moved) = (Duration::ZERO, loader.storage().bytes_moved());
            if resident.len() == RESIDENT_LEVELS {
                resident.pop_front();
                timed(&mut cpu_time, || loader.finish());
                let storage = loader.storage_mut();
                verify(storage, &resident)?;
                let (slice, mut finished) = (self.budget.div_ceil(SLICES), false);
                while !finished {
                    finished = timed(&mut cpu_time, || storage.defragment(slice)).finished;
                    verify(storage, &resident)?;
                }
            }
            let content = generate::level(self, number);
            let level = loader.load::<assets::Level>(&content.name);
            timed(&mut cpu_time, || loader.wait(&level))?;
            resident.push_back((level, content));
            let storage = loader.storage();
            verify(storage, &resident)?;

            for span in storage.memory_map().pools.iter().flat_map(|(_, spans)| spans) {
                if let lip::storage::SpanState::Loaded(item) = span.state {
                    sizes.insert(item, span.size);
                }
            }
            let stats = drive.take_stats();
            steps.push(Step {
                bytes: stats.bytes,
                seeks: stats.seeks,
                drive_time: stats.drive_time(),
                cpu_time,
                defragmented: storage.bytes_moved() - moved,
            });
        }
        let world_size = sizes.values().sum();
        Ok(Report { disc_size, world_size, budget: self.budget, checks, steps })
    }
}

/// Adds the CPU time of all threads during `work` to `total`.
fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = ProcessTime::now();
    let result = work();
    *total += start.elapsed();
    result
}
