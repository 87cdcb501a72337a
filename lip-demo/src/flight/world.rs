//! The world's size, its regions, and the machine that streams it.

use anyhow::Result;
use lip_pack::{RegionRoots, Regions};
use lip_stream::{
    drive::DriveModel,
    regions::{Lookahead, RegionMap, Trigger, Volume},
    scheduler::MusicOptions,
};
use std::time::Duration;

/// The side of a tile, in metres.
pub(super) const TILE: f32 = 1000.0;

/// How far away a tile can be seen in full detail, and so by how much its region is larger.
const VIEW: f32 = 250.0;
const CEILING: f32 = 3000.0;

/// The kit that is always resident.
pub(super) const AIRCRAFT: &str = "aircraft";
pub(super) const MUSIC: &str = "music/theme.pcm";

/// A world to generate. It is the same in every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct World {
    /// Its side, in tiles.
    pub(super) side: usize,
    /// How many kits the tiles choose from.
    pub(super) kits: usize,
    /// Divides all sizes and data rates, so that a small world takes the same times.
    shrink: usize,
}

impl World {
    /// 32 by 32 km.
    pub const FULL: Self = Self { side: 32, kits: 200, shrink: 1 };

    /// 8 by 8 km, with a sixteenth of the bytes on a drive with a sixteenth of the rate.
    pub const SMALL: Self = Self { side: 8, kits: 40, shrink: 16 };

    /// The bytes of the game's storage.
    #[must_use]
    pub fn memory(&self) -> usize {
        self.scaled(144_000_000)
    }

    pub(super) fn scaled(&self, bytes: usize) -> usize {
        bytes / self.shrink
    }

    /// Its side, in metres.
    pub(super) fn width(&self) -> f32 {
        self.side as f32 * TILE
    }

    /// A DVD: 10 MB/s, and 100 ms a seek.
    pub(super) fn drive(&self) -> DriveModel {
        let mut drive = DriveModel::flat();
        drive.inner_rate /= self.shrink as f64;
        drive.outer_rate /= self.shrink as f64;
        drive
    }

    /// CD audio, in a ring that is long enough to leave the drive to the world most of the time.
    pub(super) fn music(&self) -> MusicOptions {
        let mut music = MusicOptions::new(self.scaled(176_400) as u32);
        (music.buffer, music.looping) = (Duration::from_secs(12), true);
        music
    }

    /// Looks as far ahead as nine regions in memory allow.
    pub(super) fn lookahead(&self) -> Lookahead {
        let mut ahead = Lookahead::default();
        (ahead.time, ahead.distance, ahead.margin) = (Duration::from_secs(13), 1340.0, 55.0);
        ahead
    }

    /// Each tile's name, column and row.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (String, [usize; 2])> {
        let places = (0..self.side).flat_map(|z| (0..self.side).map(move |x| [x, z]));
        places.map(|[x, z]| (format!("tiles/{x}-{z}"), [x, z]))
    }

    /// For the game: where each region is needed.
    pub(super) fn map(&self) -> Result<RegionMap> {
        let mut map = RegionMap::new();
        for (name, place) in self.tiles() {
            let [x, z] = place.map(|it| it as f32 * TILE);
            let far = [x + TILE + VIEW, CEILING, z + TILE + VIEW];
            map.add(&name, Volume::cuboid([x - VIEW, 0.0, z - VIEW], far)?)?;
        }
        map.add(AIRCRAFT, Trigger::Always)?;
        Ok(map)
    }

    /// For the packer: each region needs the item of its name, and what that leads to.
    pub(super) fn regions(&self) -> Regions {
        let names = self.tiles().map(|(name, _)| name).chain([AIRCRAFT.into()]);
        let mut regions = Regions::new(names.map(|name| RegionRoots::new(&name, [&name])));
        regions.music.push(MUSIC.into());
        regions
    }
}
