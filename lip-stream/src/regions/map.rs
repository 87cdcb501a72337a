//! The regions of a world, and what makes each needed.

use super::{RegionError, Volume, volume::Bounds};
use std::collections::HashMap;

/// Identifies a region of one [`RegionMap`]. Regions are numbered from 0 in the order in which they
/// are added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(usize);

/// When a region is needed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trigger {
    /// While a viewer is in this volume.
    Inside(Volume),
    /// All the time.
    Always,
    /// From [`begin_event`](super::RegionStreamer::begin_event) until the event ends.
    Event,
}

/// The regions of a world. Each needs the load list that has its name.
///
/// Methods that take a [`RegionId`] may panic if the id comes from another map.
///
/// ```
/// use lip_stream::regions::{RegionMap, Trigger, Volume};
///
/// let mut map = RegionMap::new();
/// map.add("menus", Trigger::Always)?;
/// let cave = map.add("cave", Volume::cuboid([100.0, -10.0, -10.0], [200.0, 10.0, 10.0])?)?;
/// assert_eq!(map.at([150.0, 0.0, 0.0]).collect::<Vec<_>>(), [cave]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RegionMap {
    regions: Vec<(String, Trigger)>,
    by_name: HashMap<u64, RegionId>,
    /// The volumes' bounding boxes. They are stored contiguously, because every frame scans them
    /// all.
    bounds: Vec<(Bounds, RegionId)>,
    pub(super) resident: Vec<RegionId>,
}

impl RegionId {
    /// The region's number.
    #[must_use]
    pub fn index(self) -> usize {
        self.0
    }
}

impl From<Volume> for Trigger {
    fn from(volume: Volume) -> Self {
        Self::Inside(volume)
    }
}

impl RegionMap {
    /// A map with no regions.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a region that is needed in a [`Volume`], or on another [`Trigger`].
    ///
    /// # Errors
    /// If the map already has a region of that name. Names are compared as item names are.
    pub fn add(
        &mut self,
        name: &str,
        trigger: impl Into<Trigger>,
    ) -> Result<RegionId, RegionError> {
        let id = RegionId(self.regions.len());
        let trigger = trigger.into();
        if *self.by_name.entry(lip::ItemId::hash_of(name)).or_insert(id) != id {
            return Err(RegionError::Duplicate(name.into()));
        }
        match &trigger {
            Trigger::Inside(volume) => self.bounds.push((volume.bounds, id)),
            Trigger::Always => self.resident.push(id),
            Trigger::Event => {}
        }
        self.regions.push((name.into(), trigger));
        Ok(id)
    }

    /// The region called `name`.
    #[must_use]
    pub fn find(&self, name: &str) -> Option<RegionId> {
        self.by_name.get(&lip::ItemId::hash_of(name)).copied()
    }

    /// All regions, in the order in which they were added.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = RegionId> + use<> {
        (0..self.regions.len()).map(RegionId)
    }

    /// The region's name, which is also the name of its load list.
    #[must_use]
    pub fn name(&self, region: RegionId) -> &str {
        &self.regions[region.0].0
    }

    /// The condition under which the region is needed.
    #[must_use]
    pub fn trigger(&self, region: RegionId) -> &Trigger {
        &self.regions[region.0].1
    }

    /// The region's volume, if it has one.
    #[must_use]
    pub fn volume(&self, region: RegionId) -> Option<&Volume> {
        match self.trigger(region) {
            Trigger::Inside(volume) => Some(volume),
            Trigger::Always | Trigger::Event => None,
        }
    }

    /// The regions whose volumes contain `point`.
    pub fn at(&self, point: [f32; 3]) -> impl Iterator<Item = RegionId> {
        let near = self.near(Bounds::around([point.map(f64::from)]));
        near.filter(move |(_, volume)| volume.contains(point)).map(|(region, _)| region)
    }

    /// The regions whose bounding boxes intersect `bounds`.
    pub(super) fn near(&self, bounds: Bounds) -> impl Iterator<Item = (RegionId, &Volume)> {
        let near = self.bounds.iter().filter(move |(other, _)| other.meets(&bounds));
        near.filter_map(|&(_, region)| Some((region, self.volume(region)?)))
    }
}
