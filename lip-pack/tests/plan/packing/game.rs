//! A generated game as a folder of units, and a real loader for its archives.

use lip::{Array, Block, Compression, Lip, Ref, SoftRef, Storage, Target, UnitWriter};
use lip_pack::{PackedRegions, PlanOptions, RegionPacker, RegionRoots, Regions};
use lip_stream::{
    Loader, Mount, Scheduler,
    drive::{DriveModel, SimulatedDrive},
};
use std::{collections::BTreeSet, fs, path::PathBuf};
use tempfile::TempDir;

pub(super) type Data = Block<16>;

#[derive(Lip, Default)]
#[lip(item)]
#[repr(C)]
pub(super) struct Model {
    pub(super) parts: Array<Ref<Data>>,
    pub(super) models: Array<Ref<Model>>,
    pub(super) extras: Array<SoftRef<Data>>,
}

pub(super) const REGIONS: usize = 5;
const MODELS: usize = 150;
const PARTS: usize = 4;

pub(super) struct Game {
    root: TempDir,
    pub(super) regions: Regions,
}

fn mix(seed: u64) -> u64 {
    let mixed = (seed ^ seed >> 30).wrapping_add(1).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Bytes that do not compress.
pub(super) fn noise(seed: u64, size: usize) -> Vec<u8> {
    let words = (0..size.div_ceil(8) as u64).map(|index| mix(mix(seed) ^ index).to_le_bytes());
    let mut bytes = words.collect::<Vec<_>>().into_flattened();
    bytes.truncate(size);
    bytes
}

/// From 256 bytes to 64 KiB, of which the last quarter is zeros.
fn part(number: usize, version: u64) -> Data {
    let seed = number as u64 + (version << 32);
    let size = (256 + mix(seed) as usize % 256) << (mix(number as u64) >> 61);
    let mut bytes = noise(seed, size * 3 / 4);
    bytes.resize(size, 0);
    bytes.into()
}

pub(super) fn models_of(region: usize) -> BTreeSet<usize> {
    let is_needed = |&model: &usize| {
        let (home, spread) = (model % REGIONS, mix(model as u64) % 6);
        region == home || mix((model * REGIONS + region + 999) as u64) % 8 < spread
    };
    (0..MODELS).filter(is_needed).collect()
}

/// A drive on which a seek costs 64 KiB, as the game is small.
pub(super) fn drive() -> DriveModel {
    DriveModel::uniform(std::time::Duration::from_millis(100), 655_360.0)
}

/// Every hundredth part.
pub(super) fn is_edited(name: &str) -> bool {
    name.strip_prefix("parts/").is_some_and(|it| it.parse::<usize>().unwrap() % 100 == 37)
}

impl Game {
    pub(super) fn empty() -> Self {
        let game = Self { root: TempDir::new().unwrap(), regions: Regions::default() };
        fs::create_dir(game.folder()).unwrap();
        game
    }

    pub(super) fn new() -> Self {
        let mut game = Self::empty();
        game.export(0);
        for region in 0..REGIONS {
            let models =
                models_of(region).into_iter().map(|it| Ref::named(&format!("models/{it}")));
            let (name, model) = (
                format!("levels/{region}"),
                Model { models: models.collect(), ..Model::default() },
            );
            game.save(&format!("level-{region}.lip"), |unit| _ = unit.add(&name, &model).unwrap());
            game.regions.regions.push(RegionRoots::new(format!("region {region}"), [name]));
        }
        game
    }

    /// Writes the models, ten to a unit, with this version of the parts that are edited.
    pub(super) fn export(&self, version: u64) {
        for first in (0..MODELS).step_by(10) {
            let compression = if first % 40 == 0 { Compression::None } else { Compression::Lz4 };
            let mut unit = UnitWriter::new(Target::HOST).compression(compression);
            for model in first..first + 10 {
                let parts = (model * PARTS..(model + 1) * PARTS).map(|number| {
                    let name = format!("parts/{number}");
                    unit.add(&name, &part(number, if is_edited(&name) { version } else { 0 }))
                        .unwrap()
                });
                let value = Model { parts: parts.collect(), ..Model::default() };
                unit.add(&format!("models/{model}"), &value).unwrap();
            }
            unit.save(self.folder().join(format!("models-{first}.lip"))).unwrap();
        }
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.path("assets")
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub(super) fn save(&self, file: &str, fill: impl FnOnce(&mut UnitWriter)) {
        let mut unit = UnitWriter::new(Target::HOST);
        fill(&mut unit);
        unit.save(self.folder().join(file)).unwrap();
    }

    /// It hardly searches, which is enough where the quality of the layout does not matter.
    pub(super) fn packer(&self) -> RegionPacker<'_> {
        RegionPacker::new(&self.regions)
            .plan_options(PlanOptions::new().drive(drive()).effort(0.005))
    }

    pub(super) fn thorough_packer(&self) -> RegionPacker<'_> {
        RegionPacker::new(&self.regions).plan_options(PlanOptions::new().drive(drive()))
    }

    pub(super) fn pack(&self, packer: &RegionPacker<'_>, archive: &str) -> PackedRegions {
        packer.pack(self.folder(), self.path(archive)).unwrap()
    }

    /// With nothing in memory, and the head parked.
    pub(super) fn loader(&self, archive: &str, drive: DriveModel) -> Loader {
        let storage = Storage::with_capacity(64 << 20);
        let mut loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
        let drive = SimulatedDrive::new(drive).unwrap();
        loader.mount(Mount::open(self.path(archive)).unwrap().on_drive(&drive).unwrap());
        loader
    }
}

/// Checks that `storage` has all of a region, byte for byte, and nothing else.
#[track_caller]
pub(super) fn assert_whole(storage: &Storage, region: usize, version: u64) {
    let models = models_of(region);
    assert_eq!(storage.len(), 1 + models.len() * (1 + PARTS));
    for number in models.into_iter().flat_map(|model| model * PARTS..(model + 1) * PARTS) {
        let name = format!("parts/{number}");
        let expected = part(number, if is_edited(&name) { version } else { 0 });
        assert!(storage.get(Ref::<Data>::named(&name)).unwrap()[..] == expected[..], "{name}");
    }
}
