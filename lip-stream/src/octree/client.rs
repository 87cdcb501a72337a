//! Asks a loader for the tiles that viewers can see, nearest first, and lets the others go.

use super::{OctreeView, Pose, Tile, Viewer};
use crate::{Handle, LoadError, LoadState, Loader, Priority};
use lip::{Ref, Storage};
use std::{collections::BTreeMap, mem};

/// How an [`OctreeClient`] streams.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientOptions {
    /// The most tiles that are on their way at once. The default is 8, and 0 counts as 1.
    pub max_outstanding: usize,
    /// A tile stays until it is this many times as far as where it is fetched. The default is 1.25.
    pub hysteresis: f64,
    /// Past this many bytes of tiles, the detail that looks smallest goes. Top tiles, those on their
    /// way and one more may pass it. The default is no bound.
    pub memory: u64,
    /// The priority of its loads.
    pub priority: Priority,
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
    /// Those that are loaded.
    pub resident: usize,
    /// Their bytes in memory.
    pub bytes: u64,
    /// Those that are on their way.
    pub outstanding: usize,
    /// Those that wait for their turn.
    pub waiting: usize,
    /// Those that [`ClientOptions::memory`] has no room for.
    pub over_budget: usize,
    /// Those that do not fit their place. That is brief while a patch arrives, and lasts if tiles of
    /// different versions are mounted.
    pub mismatched: usize,
    /// Why some could not be loaded. [`Loader::retry`] tries them again.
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

/// Streams any number of octrees through one [`Loader`]. Dropping it lets all their tiles go.
#[derive(Debug, Default)]
pub struct OctreeClient {
    options: ClientOptions,
    octrees: BTreeMap<OctreeId, (Ref<Tile>, Pose)>,
    added: u64,
    held: BTreeMap<Ref<Tile>, Handle<Tile>>,
}

/// A tile to fetch or keep.
struct Want {
    tile: Ref<Tile>,
    is_top: bool,
    /// To the nearest viewer that wants it, in the world's units.
    distance: f64,
    /// The same in widths of its roots, so that less is larger on the screen. 0 for a top tile.
    widths: f64,
    level: u8,
}

impl OctreeClient {
    /// A client with no octrees.
    #[must_use]
    pub fn new(options: ClientOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Streams the octree whose top tile is `top`. One that is added twice shares its tiles.
    pub fn add(&mut self, top: impl Into<Ref<Tile>>, pose: Pose) -> OctreeId {
        self.added += 1;
        self.octrees.insert(OctreeId(self.added), (top.into(), pose));
        OctreeId(self.added)
    }

    /// Lets an octree go at the next update. Says whether the client had it.
    pub fn remove(&mut self, octree: OctreeId) -> bool {
        self.octrees.remove(&octree).is_some()
    }

    /// Where an octree lies, to move it.
    pub fn pose_mut(&mut self, octree: OctreeId) -> Option<&mut Pose> {
        self.octrees.get_mut(&octree).map(|(_, pose)| pose)
    }

    /// What is loaded of an octree, once its top tile is.
    #[must_use]
    pub fn view<'a>(&self, loader: &'a Loader, octree: OctreeId) -> Option<OctreeView<'a>> {
        OctreeView::new(loader.storage(), self.octrees.get(&octree)?.0)
    }

    /// Asks for, cancels and evicts tiles. Call it once a frame, before [`Loader::update`].
    pub fn update(&mut self, loader: &mut Loader, viewers: &[Viewer]) -> ClientStatus {
        let mut status = ClientStatus::default();
        let wants = self.wants(loader.storage(), viewers, &mut status);
        let (mut old, mut absent) = (mem::take(&mut self.held), BTreeMap::new());
        for Want { tile, is_top, distance, .. } in wants {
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

    /// What looks largest comes first, so a tile comes before those below it.
    fn wants(&self, storage: &Storage, viewers: &[Viewer], status: &mut ClientStatus) -> Vec<Want> {
        let mut wants = Vec::new();
        for &(top, pose) in self.octrees.values() {
            let viewers: Vec<_> = viewers.iter().map(|it| it.relative_to(&pose)).collect();
            let origin = viewers.iter().map(|viewer| viewer.distance_to(&([0; 3]..[0; 3])));
            let distance = origin.fold(f64::INFINITY, f64::min) * pose.voxel_size;
            wants.push(Want { tile: top, is_top: true, distance, widths: 0.0, level: u8::MAX });
            let mut loaded = Vec::from_iter(storage.get(top).map(|tile| (tile, tile.is_top())));
            while let Some((tile, fits)) = loaded.pop() {
                status.mismatched += usize::from(!fits);
                for link in tile.links.iter().filter(|_| fits) {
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
                    wants.push(Want { tile: finer, is_top: false, distance, widths, level });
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
