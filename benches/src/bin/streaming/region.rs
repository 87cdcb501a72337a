//! A region the size of one of Fuse's, laid out in three ways on a simulated disc.

use cpu_time::ThreadTime;
use lip::{Array, Block, Compression, ItemId, Lip, Ref, Storage, Target, UnitWriter};
use lip_benches::Rng;
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Budget, Loader, Mount, Scheduler,
    archive::{FolderScan, ListedItem, LoadList},
    drive::{DriveModel, SimulatedDrive},
};
use std::{
    fs,
    io::{self, Read},
    ops::Range,
    path::PathBuf,
    time::Duration,
};
use tempfile::TempDir;

pub(crate) const ASSETS: usize = 6000;
const BYTES: usize = 160_000_000;

/// The region, its actors, their models, materials and textures.
const LEVELS: [Range<usize>; 5] = [0..1, 1..500, 500..2000, 2000..4000, 4000..ASSETS];

/// The loose files are spread over this many folders, with other regions' assets between them.
const FOLDERS: usize = 400;
const OTHER_BYTES: usize = 12_000_000;

pub(crate) const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Asset {
    needs: Array<Ref<Asset>>,
    data: Block<16>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Loose,
    Listed,
    Bucket,
}

pub(crate) struct Region {
    folder: TempDir,
    /// The bytes of the bucket.
    pub(crate) stored: u64,
}

/// What loading the region has taken.
pub(crate) struct Run {
    pub(crate) time: Duration,
    pub(crate) seeks: u64,
    /// The CPU time of each update that had anything to do.
    pub(crate) updates: Vec<Duration>,
}

fn name(number: usize) -> String {
    format!("assets/{number}")
}

fn id(number: usize) -> ItemId {
    Ref::<Asset>::named(&name(number)).id()
}

/// What each asset needs. Every one is needed by one of the level above.
fn graph(rng: &mut Rng) -> Vec<Vec<Ref<Asset>>> {
    let mut needs = vec![Vec::new(); ASSETS];
    for [above, level] in LEVELS.array_windows() {
        for number in level.clone() {
            needs[above.start + rng.range(0..above.len())].push(Ref::named(&name(number)));
        }
    }
    needs
}

fn writer() -> UnitWriter {
    UnitWriter::new(Target::HOST).compression(Compression::None)
}

fn unit(name: &str, asset: &Asset) -> Vec<u8> {
    let mut unit = writer();
    unit.add(name, asset).unwrap();
    unit.into_bytes().unwrap()
}

fn asset(needs: Vec<Ref<Asset>>, size: usize) -> Asset {
    Asset { needs: needs.into(), data: vec![size as u8; size].into() }
}

impl Region {
    pub(crate) fn cook(folder: TempDir) -> Self {
        let mut rng = Rng::new(7);
        let weights: Vec<_> = (0..ASSETS).map(|_| 1_u64 << rng.range(0..9)).collect();
        let (total, loose) = (weights.iter().sum::<u64>(), folder.path().join("loose"));
        let other = folder.path().join("other.lip");
        fs::write(&other, unit("other", &asset(Vec::new(), OTHER_BYTES))).unwrap();
        for number in 0..FOLDERS {
            fs::create_dir_all(loose.join(number.to_string())).unwrap();
            fs::hard_link(&other, loose.join(format!("{number}/other.lip"))).unwrap();
        }
        let mut bucket = writer();
        for (number, needs) in graph(&mut rng).into_iter().enumerate() {
            // Each asset has 100 bytes more in the bucket's tables, its root and its reference.
            let size = (BYTES - 100 * ASSETS) as u64 * weights[number] / total;
            let asset = asset(needs, size as usize);
            let path = loose.join(format!("{}/{number}.lip", rng.range(0..FOLDERS)));
            fs::write(path, unit(&name(number), &asset)).unwrap();
            bucket.add(&name(number), &asset).unwrap();
        }
        let bucket = bucket.into_bytes().unwrap();
        let region = Self { folder, stored: bucket.len() as u64 };
        region.pack(&bucket);
        region
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The bucket, and far from it a minute of music and a line of speech.
    fn pack(&self, bucket: &[u8]) {
        let path = self.path("region.lipa");
        let mut archive = ArchiveWriter::create(path, ArchiveOptions::default()).unwrap();
        let bucket = archive.add_unit("region.lip", None, bucket, self.stored).unwrap();
        let items: Vec<_> = (0..ASSETS).map(|n| ListedItem::new(id(n), 0)).collect();
        archive.add_list(LoadList::new(&name(0), vec![id(0)]), &items, &[bucket]);
        archive.skip_to(1 << 30).unwrap();
        archive.add_file("music.ogg", io::repeat(1).take(60 * 24_000)).unwrap();
        let speech = unit("speech", &asset(Vec::new(), 20_000));
        archive.add_unit("speech.lip", None, &speech[..], speech.len() as u64).unwrap();
        archive.finish().unwrap();
    }

    /// One seek, and the transfer of the bucket.
    pub(crate) fn ideal(&self) -> Duration {
        let drive = DriveModel::flat();
        drive.seek_time(0, 1 << 30) + drive.transfer_time(0..self.stored)
    }

    /// Loads the region, and calls `each_frame` before each update.
    pub(crate) fn load(&self, layout: Layout, mut each_frame: impl FnMut(&mut Loader)) -> Run {
        let (loose, drive) = (self.path("loose"), SimulatedDrive::new(DriveModel::flat()).unwrap());
        match layout {
            Layout::Listed => _ = lip_pack::index_folder(&loose, &[name(0)]).unwrap(),
            _ => _ = fs::remove_file(loose.join(FolderScan::INDEX)),
        }
        let path = if layout == Layout::Bucket { self.path("region.lipa") } else { loose };
        let storage = Storage::with_capacity(BYTES + (4 << 20));
        let mut loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
        loader.mount(Mount::open(path).unwrap().on_drive(&drive).unwrap());

        let (region, mut updates) = (loader.load::<Asset>(&name(0)), Vec::new());
        loop {
            each_frame(&mut loader);
            let start = ThreadTime::now();
            let steps = loader.update(Budget::FRAME);
            updates.extend((steps > 0).then(|| start.elapsed()));
            if !region.is_loading() {
                break;
            }
            loader.scheduler().advance(FRAME);
        }
        assert!(region.is_ready() && region.progress().items == ASSETS, "{region:?}");
        Run { time: loader.scheduler().now(), seeks: drive.stats().seeks, updates }
    }
}
