//! The figures of well-known drives.

use super::{Disc, DriveModel, SeekSegment};
use std::{num::NonZeroU32, time::Duration};

const MB: f64 = 1e6;
const MIB: f64 = (1 << 20) as f64;
const LARGE_SECTOR: NonZeroU32 = NonZeroU32::new(4096).unwrap();

fn half_a_turn(turns_per_second: f64) -> Duration {
    Duration::from_secs_f64(0.5 / turns_per_second)
}

impl DriveModel {
    /// The rule of thumb for a DVD: 100 ms a seek, 100 ms a layer switch, and 10 MB/s everywhere.
    #[must_use]
    pub fn flat() -> Self {
        Self {
            disc: Some(Disc::DVD),
            layer_switch: Duration::from_millis(100),
            ..Self::uniform(Duration::from_millis(100), 10.0 * MB)
        }
    }

    /// The Xbox 360's DVD drive: 15 MB/s at the outer edge, and in proportion to the radius further
    /// in. Every seek takes the published average of 115 ms, and a layer switch 100 ms.
    #[must_use]
    pub fn xbox360() -> Self {
        Self {
            seek: vec![SeekSegment::new(0.0, 115.0, 0.0)],
            inner_rate: 15.0 * MB * Disc::DVD.inner_mm / Disc::DVD.outer_mm,
            outer_rate: 15.0 * MB,
            ..Self::flat()
        }
    }

    /// The PlayStation 3's Blu-ray drive: 6 to 16 MB/s, over two layers of 25 GB. Its seek times
    /// are not published, so those of [`xbox360`](Self::xbox360) are assumed.
    #[must_use]
    pub fn ps3() -> Self {
        Self {
            disc: Some(Disc { layer_size: 25_025_314_816, ..Disc::DVD }),
            inner_rate: 6.0 * MB,
            outer_rate: 16.0 * MB,
            ..Self::xbox360()
        }
    }

    /// The Wii's drive, as the Dolphin emulator's authors measured it: 3.48 to 8.41 MiB/s, 57 turns
    /// a second, and a seek that grows with its distance.
    #[must_use]
    pub fn wii() -> Self {
        Self {
            disc: Some(Disc::DVD),
            seek: vec![SeekSegment::new(0.0, 35.0, 50.0), SeekSegment::new(1.0, 75.0, 4.5)],
            rotation: half_a_turn(57.0),
            outer_rate: 8.41 * MIB,
            ..Self::uniform(Duration::ZERO, 3.48 * MIB)
        }
    }

    /// The GameCube's drive: it seeks as the [`wii`](Self::wii)'s, turns half as fast, and reads
    /// 2.1 to 3.325 MiB/s from a one-layer disc that ends at 38 mm.
    #[must_use]
    pub fn gamecube() -> Self {
        Self {
            disc: Some(Disc::new(1_459_978_240, 1, 24.0, 38.0)),
            rotation: half_a_turn(28.5),
            inner_rate: 2.1 * MIB,
            outer_rate: 3.325 * MIB,
            ..Self::wii()
        }
    }

    /// A 5,400 rpm hard disk of 500 GB: 100 MB/s, and 5.5 ms of rotation. A seek takes 1 ms to the
    /// next track, 12 ms over the mean distance of a third of the stroke, and 20 ms over all of it.
    #[must_use]
    pub fn hdd() -> Self {
        Self {
            sector_size: LARGE_SECTOR,
            disc: Some(Disc::new(500_000_002_048, 1, 15.0, 30.0)),
            seek: vec![SeekSegment::new(0.0, 1.0, 2.2), SeekSegment::new(5.0, 8.0, 0.8)],
            rotation: Duration::from_micros(5500),
            ..Self::uniform(Duration::ZERO, 100.0 * MB)
        }
    }

    /// An NVMe drive: 0.05 ms a request, and 3.5 GB/s.
    #[must_use]
    pub fn nvme() -> Self {
        Self {
            sector_size: LARGE_SECTOR,
            per_request: Duration::from_micros(50),
            ..Self::uniform(Duration::ZERO, 3500.0 * MB)
        }
    }
}
