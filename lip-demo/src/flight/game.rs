//! The game: all that an engine does to stream a seamless world. Start reading here.

use super::{
    World,
    record::{Frame, Record, timed},
    route::Route,
    world::MUSIC,
};
use anyhow::{Context, Result};
use lip::{MemoryClass, Storage, storage::Pool};
use lip_stream::{
    Archive, Budget, Loader, Mount, Scheduler,
    drive::SimulatedDrive,
    regions::{RegionStreamer, Viewer},
    scheduler::{Driver, Music, SchedulerOptions},
};
use std::time::Duration;

/// The time of one frame.
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// The bytes that the loader may move in a frame to make room, and that defragmenting may move.
pub const MOVE_BUDGET: usize = 256 << 10;

/// A disc is in no hurry, so the bookkeeping for a region is spread over several frames.
const BUDGET: Budget = Budget::steps(150).moving(MOVE_BUDGET);

/// One flight along the route.
#[derive(Clone, Copy, Debug)]
pub struct Flight<'a> {
    /// What it flies over.
    pub world: &'a World,
    /// The disc in the drive.
    pub archive: &'a Archive,
    /// In metres a second.
    pub speed: u32,
    /// With threads it takes as long as a player's would. On the virtual clock, nothing waits.
    pub driver: Driver,
}

struct Game {
    loader: Loader,
    regions: RegionStreamer,
    music: Music,
    /// Where a mixer would take the music from.
    samples: Vec<u8>,
}

impl Flight<'_> {
    /// Flies until the route ends, or `is_over` says so.
    ///
    /// # Errors
    /// If the music cannot be read, or the system refuses a thread.
    pub fn fly(&self, is_over: impl Fn(&Record) -> bool) -> Result<Record> {
        let drive = match self.driver {
            Driver::VirtualClock => SimulatedDrive::new(self.world.drive())?,
            _ => SimulatedDrive::real_time(self.world.drive())?,
        };
        let (route, speed) = (Route::across(self.world), self.speed as f32);
        let mut game = Game::new(self, &drive)?;

        // The only loading screen.
        game.regions.update(&mut game.loader, route.viewer(0.0, speed).as_slice());
        game.loader.finish();
        game.loader.scheduler().run_until_idle();
        drive.take_stats();

        let (start, mut record) = (game.loader.scheduler().now(), Record::default());
        while let Some(aircraft) = route.viewer(speed * record.time().as_secs_f32(), speed) {
            let frame = game.frame(aircraft)?;
            record.add(frame, &game.regions, game.loader.storage());
            if is_over(&record) {
                break;
            }
            let scheduler = game.loader.scheduler();
            scheduler.advance((start + record.time()).saturating_sub(scheduler.now()));
        }
        record.drive = drive.stats();
        Ok(record)
    }
}

impl Game {
    fn new(flight: &Flight<'_>, drive: &SimulatedDrive) -> Result<Self> {
        let Flight { world, archive, driver, .. } = *flight;
        let mut options = SchedulerOptions::default();
        options.driver = driver;
        let storage = Storage::new(Pool::compacting(world.memory()), [])?;
        let mut loader = Loader::with_scheduler(storage, Scheduler::with_options(options)?);
        loader.mount(Mount::from(archive.clone()).on_drive(drive)?);

        let track = loader.file(MUSIC).context("the archive has no music")?;
        let music = loader.scheduler().music(track.request(), &world.music())?;
        let samples = f64::from(world.music().bytes_per_second) * FRAME.as_secs_f64();
        let regions = RegionStreamer::new(world.map()?, world.lookahead());
        Ok(Self { loader, regions, music, samples: vec![0; samples.ceil() as usize] })
    }

    fn frame(&mut self, aircraft: Viewer) -> Result<Frame> {
        let Self { loader, regions, music, samples } = self;
        let update = timed(loader, |loader| {
            regions.update(loader, &[aircraft]);
            loader.update(BUDGET);
        });
        let defragment = timed(loader, |loader| {
            // Closing every hole would move most items again after each unload.
            let pool = loader.storage().usage(MemoryClass::Main);
            if pool.largest_hole < pool.free / 5 * 3 {
                loader.storage_mut().defragment(MOVE_BUDGET);
            }
        });
        Ok(Frame {
            update,
            defragment,
            lacks_region: regions.missing().next().is_some(),
            lacks_music: music.read(samples)? < samples.len(),
            refused: loader.take_errors().len(),
        })
    }
}
