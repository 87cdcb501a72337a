//! Checks offline that every overlap of regions fits in a memory budget.

use super::{
    RegionError, RegionMap, Trigger,
    footprint::Footprints,
    policy::clamp_distance,
    search::{FoundOverlap, OverlapSearch},
};
use crate::archive::Contents;
use lip::MemoryClass;
use std::{cmp::Reverse, fmt};

/// The most region names that an overlap's `Display` prints.
const NAMES_SHOWN: usize = 12;

/// Proves that no place in a world needs more memory than there is, or names the place that does.
///
/// ```
/// use lip_stream::regions::{MemoryCheck, RegionMap, Volume};
///
/// # use lip_stream::archive::{Contents, ListedItem, LoadList};
/// # let mut contents = Contents::default();
/// # for name in ["field", "cave"] {
/// #     let mut list = LoadList::new(name, Vec::new());
/// #     list.items.push(ListedItem::new(lip::Ref::<lip::Block<16, u8>>::named(name).id(), 4000));
/// #     contents.lists.push(list);
/// # }
/// // In the archive's `contents`, each of these overlapping regions needs 4,000 bytes.
/// let mut map = RegionMap::new();
/// map.add("field", Volume::cuboid([0.0, 0.0, 0.0], [120.0, 10.0, 10.0])?)?;
/// map.add("cave", Volume::cuboid([100.0, 0.0, 0.0], [200.0, 10.0, 10.0])?)?;
///
/// let report = MemoryCheck::new(10_000).run(&map, &contents)?;
/// assert_eq!(report.worst.bytes, 8000);
/// assert!(MemoryCheck::new(6000).run(&map, &contents).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MemoryCheck {
    budget: u64,
    reach: f32,
    viewers: u32,
    class: Option<MemoryClass>,
}

/// The memory use of a world that fits its budget.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MemoryReport {
    /// The bytes of the regions that are always resident, and of all events at once.
    pub resident: u64,
    /// The place that takes the most.
    pub worst: Overlap,
}

/// A place, and what is loaded there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// A point that is within reach of all of `regions`.
    pub place: [f32; 3],
    /// The names of the regions with volumes.
    pub regions: Vec<String>,
    /// The bytes of those regions times the number of viewers, plus [`MemoryReport::resident`].
    pub bytes: u64,
}

impl MemoryCheck {
    /// A check against a budget of `budget` bytes. By default it assumes one viewer and no
    /// lookahead.
    pub fn new(budget: u64) -> Self {
        Self { budget, reach: 0.0, viewers: 1, class: None }
    }

    /// Also counts the regions within this distance: see [`reach`](super::Lookahead::reach).
    pub fn reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// Allows for this many viewers. It assumes that each is in the worst place, and that they
    /// share only the resident regions. Count a viewer that is about to teleport as two.
    pub fn viewers(self, viewers: u32) -> Self {
        Self { viewers: viewers.max(1), ..self }
    }

    /// Counts only the items of one class, for an engine that gives it a pool of its own.
    pub fn class(self, class: MemoryClass) -> Self {
        Self { class: Some(class), ..self }
    }

    /// Checks `map` with the load lists of an archive's `contents`.
    ///
    /// # Errors
    /// If the budget is exceeded anywhere, a region has no load list, or the check takes too many
    /// steps.
    pub fn run(&self, map: &RegionMap, contents: &Contents) -> Result<MemoryReport, RegionError> {
        let mut footprints = Footprints::new(map, contents, self.class)?;
        let is_everywhere = |&region: &_| !matches!(map.trigger(region), Trigger::Inside(_));
        let resident = footprints.take(&map.ids().filter(is_everywhere).collect::<Vec<_>>());
        let viewers = u64::from(self.viewers);
        let mut search =
            OverlapSearch::new(map, footprints, self.budget.saturating_sub(resident) / viewers);
        search.run(clamp_distance(self.reach))?;

        let overlap = |place: &FoundOverlap| Overlap {
            place: place.at.map(|it| it as f32),
            regions: place.regions.iter().map(|&region| map.name(region).into()).collect(),
            bytes: place.bytes.saturating_mul(viewers).saturating_add(resident),
        };
        let worst = overlap(&search.worst);
        if worst.bytes <= self.budget {
            return Ok(MemoryReport { resident, worst });
        }
        let mut places: Vec<_> =
            search.breaches.values().map(|it| &**it).chain([&search.worst]).collect();
        places.sort_by_key(|&place| (Reverse(place.bytes), &place.regions));
        places.dedup_by_key(|&mut place| &place.regions);
        let breaches = places.into_iter().map(overlap).collect();
        Err(RegionError::OverBudget { budget: self.budget, breaches })
    }
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place: [x, y, z], regions, bytes } = self;
        if regions.is_empty() {
            return write!(f, "{bytes} bytes are resident everywhere");
        }
        write!(f, "{bytes} bytes at ({x:.1}, {y:.1}, {z:.1}), for")?;
        for (index, name) in regions.iter().take(NAMES_SHOWN).enumerate() {
            write!(f, "{} {name:?}", if index == 0 { "" } else { "," })?;
        }
        match regions.len().saturating_sub(NAMES_SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
