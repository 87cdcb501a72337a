//! Starts and cancels loads as a region policy decides.

use super::{Lookahead, RegionId, RegionMap, RegionPolicy, Viewer, Want};
use crate::{Load, Loader};
use std::collections::BTreeMap;

/// Keeps all wanted regions loaded. Dropping the streamer drops their loads.
///
/// ```
/// use lip_stream::regions::{Lookahead, RegionMap, RegionStreamer, Viewer, Volume};
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfRegionStreamerExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # let (unit, troll) = (unit.into_bytes()?, lip::Ref::<Monster>::named("troll").id());
/// # let path = folder.path().join("game.lipa");
/// # let mut archive = lip_pack::ArchiveWriter::create(&path, Default::default())?;
/// # let number = archive.add_unit("monsters.lip", None, &unit[..], unit.len() as u64)?;
/// # let list = lip_stream::archive::LoadList::new("cave", vec![troll]);
/// # archive.add_list(list, &[lip_stream::archive::ListedItem::new(troll, 4)], &[number]);
/// # archive.finish()?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(&path)?);
/// // The mounted archive has a load list called "cave".
/// let mut map = RegionMap::new();
/// let cave = map.add("cave", Volume::cuboid([100.0, -10.0, -10.0], [200.0, 10.0, 10.0])?)?;
/// let mut world = RegionStreamer::new(map, Lookahead::default());
///
/// world.update(&mut loader, &[Viewer::at([150.0, 0.0, 0.0])]);
/// loader.finish(); // A game calls `loader.update` instead.
/// assert!(world.is_ready(cave));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RegionStreamer {
    policy: RegionPolicy,
    held: BTreeMap<RegionId, RegionLoad>,
    /// Whether only needed regions are held, because one of them has found no room.
    is_short_of_room: bool,
}

#[derive(Debug)]
struct RegionLoad {
    load: Load,
    want: Want,
    /// How many regions were needed when this region last found no room.
    needed_at_last_retry: Option<usize>,
}

impl RegionLoad {
    fn lacks_room(&self) -> bool {
        self.load.error().is_some_and(|error| error.shortage().is_some())
    }
}

impl RegionStreamer {
    /// A streamer that loads nothing before its first update.
    #[must_use]
    pub fn new(map: RegionMap, lookahead: Lookahead) -> Self {
        Self {
            policy: RegionPolicy::new(map, lookahead),
            held: BTreeMap::new(),
            is_short_of_room: false,
        }
    }

    /// Starts, reorders and cancels loads. Call it once a frame with all viewers, before
    /// [`Loader::update`], and always with the same loader.
    pub fn update(&mut self, loader: &mut Loader, viewers: &[Viewer]) {
        self.policy.update(viewers);
        self.make_room(loader);
        let Self { policy, held, is_short_of_room } = self;
        let is_kept = |want| want == Want::Needed || !*is_short_of_room;
        held.retain(|&region, _| policy.want(region).is_some_and(is_kept));
        for (region, want) in policy.wants().filter(|&(_, want)| is_kept(want)) {
            match held.get_mut(&region) {
                Some(held) if held.want == want => {}
                Some(held) => {
                    loader.set_priority(&held.load, want.priority());
                    held.want = want;
                }
                None if want == Want::Lingering => {}
                None => {
                    let load = loader.load_list(policy.map().name(region), want.priority());
                    held.insert(region, RegionLoad { load, want, needed_at_last_retry: None });
                }
            }
        }
    }

    /// If a needed region has found no room, drops the regions that are not needed until it has
    /// loaded. The region is retried once, and again whenever fewer regions are needed than at its
    /// last try.
    fn make_room(&mut self, loader: &mut Loader) {
        let needed = self.needed().count();
        let mut should_retry = false;
        let mut is_waiting = false;
        for (&region, held) in &mut self.held {
            if self.policy.want(region) != Some(Want::Needed) || held.load.is_ready() {
                held.needed_at_last_retry = None;
                continue;
            }
            if held.lacks_room() {
                should_retry |= held.needed_at_last_retry.is_none_or(|before| needed < before);
                held.needed_at_last_retry = Some(needed);
            }
            is_waiting |= held.needed_at_last_retry.is_some();
        }
        self.is_short_of_room = is_waiting;
        if should_retry {
            loader.retry();
        }
    }

    fn needed(&self) -> impl Iterator<Item = RegionId> {
        self.policy.wants().filter(|&(_, want)| want == Want::Needed).map(|(region, _)| region)
    }

    /// As [`RegionPolicy::begin_event`]. The game must wait for [`is_ready`](Self::is_ready).
    pub fn begin_event(&mut self, region: RegionId) {
        self.policy.begin_event(region);
    }

    /// As [`RegionPolicy::end_event`].
    pub fn end_event(&mut self, region: RegionId) {
        self.policy.end_event(region);
    }

    /// The regions that are needed, and are still loading or have failed.
    pub fn missing(&self) -> impl Iterator<Item = RegionId> {
        self.needed().filter(|&region| !self.is_ready(region))
    }

    /// Whether all that a region needs is in the storage.
    #[must_use]
    pub fn is_ready(&self, region: RegionId) -> bool {
        self.load(region).is_some_and(Load::is_ready)
    }

    /// Whether a viewer could be put at `point` with none of the regions there missing.
    #[must_use]
    pub fn is_ready_at(&self, point: impl Into<[f32; 3]>) -> bool {
        self.policy.map().at(point.into()).all(|region| self.is_ready(region))
    }

    /// The load of a wanted region, which gives its progress or its error.
    #[must_use]
    pub fn load(&self, region: RegionId) -> Option<&Load> {
        self.held.get(&region).map(|held| &held.load)
    }

    /// The policy, which has the map and says why each region is wanted.
    #[must_use]
    pub fn policy(&self) -> &RegionPolicy {
        &self.policy
    }
}
