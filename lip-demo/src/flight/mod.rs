//! A flight across a generated world that is far larger than memory, from a simulated DVD.
//!
//! `assets.rs` has the game's types, `cook.rs` and `disc.rs` are its build machine, and `game.rs`
//! is its engine. The other files measure and draw what happens.

mod assets;
mod cook;
mod demand;
mod disc;
mod game;
mod page;
mod record;
mod route;
mod table;
mod world;

pub use disc::Discs;
pub use game::{FRAME, Flight, MOVE_BUDGET};
pub use record::{Call, Frame, Record};
pub use world::World;

use anyhow::Result;
use lip_stream::{
    Archive,
    regions::{MemoryCheck, MemoryReport},
    scheduler::Driver,
};
use route::Route;

/// The aircraft's speed, in metres a second.
pub const SPEED: u32 = 200;

/// The highest speed is found to within this, and below `TOO_FAST`.
const SPEED_STEP: u32 = 10;
const TOO_FAST: u32 = 2 * SPEED;

/// What the demo has found. It prints as a table.
#[derive(Debug)]
pub struct Outcome {
    /// The flights on the planned archive.
    pub planned: Trial,
    /// Those on the other.
    pub unplanned: Trial,
    /// The share of the drive's rate that the world needs at [`SPEED`], on average.
    pub demand: f64,
    /// The most memory that any place can take, at any speed.
    pub memory: MemoryReport,
    world: World,
    /// The archives.
    pub discs: Discs,
}

/// The flights on one archive.
#[derive(Debug)]
pub struct Trial {
    /// The one at [`SPEED`].
    pub record: Record,
    /// The highest speed at which bisection has found no flaw, or 0.
    pub top_speed: u32,
}

/// Cooks, plans, packs, checks and flies. `begin` hears of each step.
///
/// # Errors
/// If the temporary folder cannot be used, or some place needs more memory than there is.
pub fn run(world: World, begin: &mut dyn FnMut(&str)) -> Result<Outcome> {
    let (discs, map) = (Discs::master(&world, begin)?, world.map()?);

    begin("Checking every overlap against the memory");
    let check = MemoryCheck::new(world.memory() as u64).reach(world.lookahead().reach(f32::MAX));
    let memory = check.run(&map, discs.planned.contents())?;

    begin("Flying, and then faster or slower");
    let (planned, unplanned) =
        rayon::join(|| Trial::of(&world, &discs.planned), || Trial::of(&world, &discs.unplanned));
    let (planned, unplanned) = (planned?, unplanned?);
    let bytes = demand::demand(&Route::across(&world), &map, discs.unplanned.contents());
    let demand = bytes / planned.record.time().as_secs_f64() / world.drive().outer_rate;
    Ok(Outcome { planned, unplanned, demand, memory, world, discs })
}

impl Trial {
    fn of(world: &World, archive: &Archive) -> Result<Self> {
        let flight = |speed| Flight { world, archive, speed, driver: Driver::VirtualClock };
        let record = flight(SPEED).fly(|_| false)?;
        let (mut good, mut bad) = if record.has_flaw() { (0, SPEED) } else { (SPEED, TOO_FAST) };
        while bad - good > SPEED_STEP {
            let speed = good.midpoint(bad) / SPEED_STEP * SPEED_STEP;
            match flight(speed).fly(Record::has_flaw)?.has_flaw() {
                true => bad = speed,
                false => good = speed,
            }
        }
        Ok(Self { record, top_speed: good })
    }
}
