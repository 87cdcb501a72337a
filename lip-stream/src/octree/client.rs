//! Loads the tiles that viewers can see, nearest first, and releases the others.

use super::{OctreeView, Pose, Tile, Viewer};
use crate::{Handle, LoadError, LoadState, Loader, Priority};
use lip::{Ref, Storage};
use std::{collections::BTreeMap, mem};

/// How an [`OctreeClient`] streams.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientOptions {
    /// The most tiles that are loading at once. The default is 8, and 0 counts as 1.
    pub max_outstanding: usize,
    /// A tile is evicted at this many times the distance at which it is fetched. The default is
    /// 1.25.
    pub hysteresis: f64,
    /// The budget for tiles, in bytes. Beyond it, the detail that looks smallest is evicted. Top
    /// tiles, the tiles that are loading and one more tile may exceed it. The default is no bound.
    pub memory: u64,
    /// The priority of the client's loads.
    pub priority: Priority,
}

impl ClientOptions {
    /// The default options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`max_outstanding`](field@Self::max_outstanding).
    #[must_use]
    pub fn max_outstanding(self, max_outstanding: usize) -> Self {
        Self { max_outstanding, ..self }
    }

    /// Sets [`hysteresis`](field@Self::hysteresis).
    #[must_use]
    pub fn hysteresis(self, hysteresis: f64) -> Self {
        Self { hysteresis, ..self }
    }

    /// Sets [`memory`](field@Self::memory).
    #[must_use]
    pub fn memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// Sets [`priority`](field@Self::priority).
    #[must_use]
    pub fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self { max_outstanding: 8, hysteresis: 1.25, memory: u64::MAX, priority: Priority::Normal }
    }
}

/// The tiles of a client after an update.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClientStatus {
    /// The number of loaded tiles.
    pub resident: usize,
    /// The size of the loaded tiles in memory.
    pub bytes: u64,
    /// The number of tiles that are loading.
    pub outstanding: usize,
    /// The number of tiles that wait for their turn to load.
    pub waiting: usize,
    /// The number of tiles that [`ClientOptions::memory`] has no room for.
    pub over_budget: usize,
    /// The number of tiles that do not match the link to them. That is brief while a patch arrives,
    /// and lasts if tiles of different versions are mounted.
    pub mismatched: usize,
    /// The errors of the tiles that could not be loaded. [`Loader::retry`] tries them again.
    pub errors: Vec<LoadError>,
}

impl ClientStatus {
    /// Whether nothing more is going to arrive until something moves.
    #[must_use]
    pub fn is_settled(&self) -> bool {
        self.outstanding + self.waiting == 0
    }

    /// Whether every viewer has all the detail that it can show.
    #[must_use]
    pub fn is_complete(&self) -> bool {
        self.is_settled() && self.over_budget + self.mismatched == 0 && self.errors.is_empty()
    }
}

/// One octree of a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OctreeId(u64);

/// Streams any number of octrees through one [`Loader`]. Dropping it releases all their tiles.
///
/// ```
/// use lip::{Ref, Storage, Target, UnitWriter};
/// use lip_stream::octree::{CutOctree, CutOptions, Material, Octree, OctreeClient, Pose, Viewer};
/// use lip_stream::{Budget, Loader, Mount};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// let mut island = Octree::new(64)?;
/// island.fill([0, 0, 0]..[40, 40, 9], Material::new(7))?;
/// let mut unit = UnitWriter::new(Target::HOST);
/// CutOctree::new("island", island, CutOptions::default()).write(&mut unit)?;
/// unit.save(folder.join("island.lip"))?;
///
/// let mut loader = Loader::new(Storage::with_capacity(1 << 20))?;
/// loader.mount(Mount::open(folder)?);
/// let mut client = OctreeClient::default();
/// let island = client.add(Ref::named("island"), Pose::default());
/// let viewer = Viewer::new([5.0, 5.0, 10.0], 100.0);
/// while !client.update(&mut loader, &[viewer]).is_settled() {
///     loader.update(Budget::FRAME);
/// }
/// let node = client.view(&loader, island).unwrap().get([5, 5, 8]).unwrap();
/// assert_eq!(node.material.get(), 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct OctreeClient {
    options: ClientOptions,
    octrees: BTreeMap<OctreeId, (Ref<Tile>, Pose)>,
    added: u64,
    held: BTreeMap<Ref<Tile>, Handle<Tile>>,
}

/// A tile to fetch or keep.
struct WantedTile {
    tile: Ref<Tile>,
    is_top: bool,
    /// The distance to the nearest viewer that wants the tile, in world units.
    distance: f64,
    /// The same distance in widths of the tile's roots, so a smaller value means larger on the
    /// screen. 0 for a top tile.
    widths: f64,
    level: u8,
}

impl OctreeClient {
    /// A client with no octrees.
    #[must_use]
    pub fn new(options: ClientOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Streams the octree whose top tile is `top`. An octree that is added twice shares its tiles.
    pub fn add(&mut self, top: impl Into<Ref<Tile>>, pose: Pose) -> OctreeId {
        self.added += 1;
        self.octrees.insert(OctreeId(self.added), (top.into(), pose));
        OctreeId(self.added)
    }

    /// Removes an octree, whose tiles are released at the next update. Returns whether the client
    /// had it.
    pub fn remove(&mut self, octree: OctreeId) -> bool {
        self.octrees.remove(&octree).is_some()
    }

    /// The pose of an octree, for moving it.
    pub fn pose_mut(&mut self, octree: OctreeId) -> Option<&mut Pose> {
        self.octrees.get_mut(&octree).map(|(_, pose)| pose)
    }

    /// The loaded part of an octree, or `None` until its top tile is loaded.
    #[must_use]
    pub fn view<'a>(&self, loader: &'a Loader, octree: OctreeId) -> Option<OctreeView<'a>> {
        OctreeView::new(loader.storage(), self.octrees.get(&octree)?.0)
    }

    /// Asks for, cancels and evicts tiles. Call it once a frame, before [`Loader::update`].
    pub fn update(&mut self, loader: &mut Loader, viewers: &[Viewer]) -> ClientStatus {
        let mut status = ClientStatus::default();
        let wants = self.wants(loader.storage(), viewers, &mut status);
        let (mut old, mut absent) = (mem::take(&mut self.held), BTreeMap::new());
        for WantedTile { tile, is_top, distance, .. } in wants {
            if self.held.contains_key(&tile) || absent.contains_key(&tile) {
                continue;
            }
            if !is_top && status.bytes >= self.options.memory {
                status.over_budget += 1;
            } else if let Some(handle) = old.remove(&tile) {
                status.count(&handle);
                self.held.insert(tile, handle);
            } else {
                absent.insert(tile, (!is_top, distance));
            }
        }
        let mut absent: Vec<_> = absent.into_iter().collect();
        absent.sort_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let room = self.options.max_outstanding.max(1).saturating_sub(status.outstanding);
        status.waiting = absent.len().saturating_sub(room);
        for (tile, _) in absent.into_iter().take(room) {
            self.held.insert(tile, loader.load_ref(tile, self.options.priority));
            status.outstanding += 1;
        }
        status
    }

    /// The wanted tiles, those that look largest first. So a tile comes before the finer tiles
    /// below it.
    fn wants(
        &self,
        storage: &Storage,
        viewers: &[Viewer],
        status: &mut ClientStatus,
    ) -> Vec<WantedTile> {
        let mut wants = Vec::new();
        for &(top, pose) in self.octrees.values() {
            let viewers: Vec<_> = viewers.iter().map(|it| it.relative_to(&pose)).collect();
            let origin = viewers.iter().map(|viewer| viewer.distance_to(&([0; 3]..[0; 3])));
            let distance = origin.fold(f64::INFINITY, f64::min) * pose.voxel_size;
            wants.push(WantedTile {
                tile: top,
                is_top: true,
                distance,
                widths: 0.0,
                level: u8::MAX,
            });
            let mut loaded = Vec::from_iter(storage.get(top).map(|tile| (tile, tile.is_top())));
            while let Some((tile, fits)) = loaded.pop() {
                if !fits {
                    status.mismatched += 1;
                    continue;
                }
                for link in &tile.links {
                    let (finer, level) = (link.tile.to_ref(), link.extent.level);
                    let is_resident = self.held.get(&finer).is_some_and(|it| it.is_ready());
                    let margin = if is_resident { self.options.hysteresis.max(1.0) } else { 1.0 };
                    let near = viewers.iter().filter_map(|viewer| {
                        let distance = viewer.distance_to(&link.extent.bounds());
                        (distance < viewer.reach(level) * margin).then_some(distance)
                    });
                    let Some(voxels) = near.reduce(f64::min) else { continue };
                    let (distance, widths) =
                        (voxels * pose.voxel_size, voxels / f64::from(1 << level));
                    wants.push(WantedTile { tile: finer, is_top: false, distance, widths, level });
                    loaded.extend(storage.get(finer).map(|it| (it, it.extent == link.extent)));
                }
            }
        }
        wants.sort_by(|a, b| a.widths.total_cmp(&b.widths).then(b.level.cmp(&a.level)));
        wants
    }
}

impl ClientStatus {
    fn count(&mut self, handle: &Handle<Tile>) {
        match handle.state() {
            LoadState::Loading => self.outstanding += 1,
            LoadState::Ready => {
                self.resident += 1;
                self.bytes += handle.progress().total_bytes;
            }
            LoadState::Failed(error) => self.errors.push(error),
        }
    }
}
