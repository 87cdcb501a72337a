//! Cooks the world, and packs it twice: with a planned layout, and in the order of its files.

use super::{World, cook::cook};
use anyhow::{Context, Result};
use lip_pack::{FolderPacker, PlanOptions, RegionPacker};
use lip_stream::Archive;
use tempfile::TempDir;

/// The planned archive may be this many times the size of the other, for copies that save seeks.
const DISC_BUDGET: f64 = 1.1;

/// A tenth of the planner's usual search, since someone is waiting.
const EFFORT: f64 = 0.1;

/// Two archives of one world, in a temporary folder that goes with them.
#[derive(Debug)]
pub struct Discs {
    /// With the layout that the planner has chosen.
    pub planned: Archive,
    /// With the same load lists, and the files in the order of their paths.
    pub unplanned: Archive,
    _folder: TempDir,
}

impl Discs {
    /// Makes both. `begin` hears of each step.
    ///
    /// # Errors
    /// If the temporary folder cannot be written to.
    pub fn master(world: &World, begin: &mut dyn FnMut(&str)) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let [loose, planned, unplanned] =
            ["loose", "planned.lipa", "unplanned.lipa"].map(|name| folder.path().join(name));
        begin("Cooking the world");
        cook(world, &loose).context("cannot cook the world")?;

        begin("Packing it in the order of its files");
        let regions = world.regions();
        let header = FolderPacker::new().regions(&regions).pack(&loose, &unplanned)?.header;

        begin("Planning a layout, and packing that");
        let budget = (header.size() as f64 * DISC_BUDGET) as u64;
        let options = PlanOptions::new().drive(world.drive()).effort(EFFORT);
        RegionPacker::new(&regions).budget(budget).plan_options(options).pack(&loose, &planned)?;

        let (planned, unplanned) = (Archive::open(planned)?, Archive::open(unplanned)?);
        Ok(Self { planned, unplanned, _folder: folder })
    }
}
