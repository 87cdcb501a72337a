//! Octrees to test with, and a game that streams them from a simulated drive.

use lip::{Ref, Storage, Target, UnitWriter};
use lip_stream::{
    Budget, Loader, Mount, Scheduler,
    drive::{DriveModel, SimulatedDrive},
    log::Stage,
    octree::{
        Below, ClientOptions, ClientStatus, CutOctree, CutOptions, Material, Octree, OctreeClient,
        OctreeView, Tile, Viewer,
    },
};
use std::{fs, sync::LazyLock, time::Duration};
use tempfile::TempDir;

pub(super) const NAME: &str = "land";

pub(super) fn top() -> Ref<Tile> {
    Ref::named(NAME)
}

pub(super) fn small_tiles(min_size: u32) -> CutOptions {
    let mut options = CutOptions::default();
    options.min_size = min_size;
    options
}

/// The surface of rolling ground, 256 voxels wide.
pub(super) fn hills() -> Octree {
    static HILLS: LazyLock<Octree> = LazyLock::new(|| {
        let ground = (0..256 * 256).map(|index| {
            let (x, y) = (index % 256, index / 256);
            let height = 12.0 + 10.0 * (f64::from(x) / 19.0).sin() * (f64::from(y) / 23.0).cos();
            ([x, y, height as u32], Material::new(height as u16).unwrap())
        });
        Octree::from_voxels(256, ground).unwrap()
    });
    HILLS.clone()
}

pub(super) fn unit_of(write: impl FnOnce(&mut UnitWriter)) -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST);
    write(&mut unit);
    unit.into_bytes().unwrap()
}

pub(super) fn written(cut: &mut CutOctree) -> Vec<u8> {
    unit_of(|unit| _ = cut.write(unit).unwrap())
}

/// [`hills`] in some hundreds of tiles.
pub(super) fn hills_unit() -> &'static [u8] {
    static UNIT: LazyLock<Vec<u8>> =
        LazyLock::new(|| written(&mut CutOctree::new(NAME, hills(), small_tiles(256))));
    &UNIT
}

pub(super) fn loaded(unit: &[u8]) -> Storage {
    let mut storage = Storage::with_capacity(4 << 20);
    storage.load_bytes(unit).unwrap();
    storage
}

pub(super) struct Game {
    pub(super) loader: Loader,
    pub(super) client: OctreeClient,
    drive: SimulatedDrive,
    folders: Vec<TempDir>,
}

impl Game {
    pub(super) fn new(unit: &[u8], options: ClientOptions) -> Self {
        let storage = Storage::with_capacity(4 << 20);
        let loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
        loader.scheduler().log().start(100_000);
        let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
        let client = OctreeClient::new(options);
        let mut game = Self { loader, client, drive, folders: Vec::new() };
        game.mount(unit);
        game
    }

    pub(super) fn mount(&mut self, unit: &[u8]) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("tiles.lip"), unit).unwrap();
        self.loader.mount(Mount::open(folder.path()).unwrap().on_drive(&self.drive).unwrap());
        self.folders.push(folder);
    }

    pub(super) fn frame(&mut self, viewers: &[Viewer]) -> ClientStatus {
        let status = self.client.update(&mut self.loader, viewers);
        self.loader.update(Budget::FRAME);
        self.loader.scheduler().advance(Duration::from_millis(16));
        status
    }

    pub(super) fn settle(&mut self, viewers: &[Viewer]) -> ClientStatus {
        self.loader.finish();
        let status = (0..10_000).map(|_| self.frame(viewers)).find(ClientStatus::is_settled);
        self.loader.finish();
        // A read that has been cancelled still runs to its end.
        self.loader.scheduler().run_until_idle();
        status.expect("it never settles")
    }

    /// The names of the tiles that have been read since the last call, in order.
    pub(super) fn served(&self) -> Vec<String> {
        let events = self.loader.scheduler().log().take().events.into_iter();
        events.filter(|it| it.stage == Stage::Transfer).map(|it| it.name.to_string()).collect()
    }

    pub(super) fn view(&self) -> OctreeView<'_> {
        OctreeView::new(self.loader.storage(), top()).unwrap()
    }

    /// Whether `viewer` sees just what it would with every tile of the hills.
    pub(super) fn shows_all_to(&self, viewer: &Viewer) -> bool {
        let shown = |view: OctreeView<'_>| {
            let mut nodes = Vec::new();
            view.shown(viewer, |it| nodes.push((it.cell, it.material, it.below == Below::Nothing)));
            nodes
        };
        shown(self.view()) == shown(OctreeView::new(&loaded(hills_unit()), top()).unwrap())
    }
}
