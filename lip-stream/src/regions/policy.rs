//! Decides which regions are wanted, and how urgently. It loads nothing, and uses no clock.

use super::{RegionId, RegionMap, Viewer, volume::Bounds};
use crate::{Priority, limits::MAX_COORDINATE};
use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    time::Duration,
};

/// How far ahead regions are loaded, and how long they stay. The defaults suit metres.
///
/// A distance that is negative or NaN counts as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lookahead {
    /// A region is fetched when a viewer would be in it within this time. The default is 5 s.
    pub time: Duration,
    /// The furthest ahead that a region is fetched at any speed, which bounds the memory. The
    /// default is 1,000.
    pub distance: f32,
    /// A region ahead is more urgent within this distance. The default is 500.
    pub near: f32,
    /// A region counts as ahead if the viewer's line misses it by no more than this, which allows
    /// for turns. The default is 30.
    pub margin: f32,
    /// A wanted region stays loaded while the viewer's line misses it by no more than `margin` plus
    /// this. The default is 20.
    pub hysteresis: f32,
}

impl Default for Lookahead {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(5),
            distance: 1000.0,
            near: 500.0,
            margin: 30.0,
            hysteresis: 20.0,
        }
    }
}

pub(super) fn clamp_distance(distance: f32) -> f64 {
    if distance.is_nan() { 0.0 } else { f64::from(distance).clamp(0.0, MAX_COORDINATE) }
}

impl Lookahead {
    /// The reach that a [`MemoryCheck`](super::MemoryCheck) must allow for, if no viewer is faster
    /// than `speed`.
    ///
    /// Every region that such a viewer wants is within this distance of one point, the middle of
    /// the line ahead of the viewer.
    #[must_use]
    pub fn reach(&self, speed: f32) -> f32 {
        let ahead =
            (clamp_distance(speed) * self.time.as_secs_f64()).min(clamp_distance(self.distance));
        (ahead / 2.0 + clamp_distance(self.margin) + clamp_distance(self.hysteresis)) as f32
    }
}

/// Why a region is wanted. Greater values are more urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Want {
    /// The region was wanted before, and is still within the hysteresis.
    Lingering,
    /// A viewer is heading for the region.
    Far,
    /// A viewer is heading for the region and is near it, or is about to be teleported there.
    Near,
    /// The region contains a viewer, is always resident, or has an event in progress.
    Needed,
}

impl Want {
    /// The priority at which such a region is loaded.
    #[must_use]
    pub fn priority(self) -> Priority {
        match self {
            Self::Lingering | Self::Far => Priority::Low,
            Self::Near => Priority::Normal,
            Self::Needed => Priority::High,
        }
    }
}

/// The decisions of a [`RegionStreamer`](super::RegionStreamer), for tools and other loaders.
///
/// ```
/// use lip_stream::regions::{Lookahead, RegionMap, RegionPolicy, Viewer, Volume, Want};
///
/// let mut map = RegionMap::new();
/// let cave = map.add("cave", Volume::cuboid([100.0, -10.0, -10.0], [200.0, 10.0, 10.0])?)?;
/// let mut policy = RegionPolicy::new(map, Lookahead::default());
///
/// let player = Viewer::at([0.0, 0.0, 0.0]);
/// policy.update(&[player]);
/// assert_eq!(policy.want(cave), None);
///
/// policy.update(&[player.moving([30.0, 0.0, 0.0])]);
/// assert_eq!(policy.want(cave), Some(Want::Near));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RegionPolicy {
    map: RegionMap,
    lookahead: Lookahead,
    events: BTreeSet<RegionId>,
    wants: BTreeMap<RegionId, Want>,
}

impl RegionPolicy {
    /// A policy that wants nothing yet.
    #[must_use]
    pub fn new(map: RegionMap, lookahead: Lookahead) -> Self {
        Self { map, lookahead, events: BTreeSet::new(), wants: BTreeMap::new() }
    }

    /// The map of the regions.
    #[must_use]
    pub fn map(&self) -> &RegionMap {
        &self.map
    }

    /// Makes any region needed from the next update on, wherever the viewers are.
    pub fn begin_event(&mut self, region: RegionId) {
        self.events.insert(region);
    }

    /// Undoes [`begin_event`](Self::begin_event).
    pub fn end_event(&mut self, region: RegionId) {
        self.events.remove(&region);
    }

    /// Recomputes which regions are wanted. `viewers` must be all current viewers.
    pub fn update(&mut self, viewers: &[Viewer]) {
        let Self { map, lookahead, events, wants } = self;
        let before = mem::take(wants);
        let mut raise = |region, want: Want| {
            wants.entry(region).and_modify(|it| *it = want.max(*it)).or_insert(want);
        };
        for &region in map.resident.iter().chain(&*events) {
            raise(region, Want::Needed);
        }
        let margin = clamp_distance(lookahead.margin);
        let slack = margin + clamp_distance(lookahead.hysteresis);
        for viewer in viewers {
            if let Some(destination) = viewer.destination {
                for region in map.at(destination) {
                    raise(region, Want::Near);
                }
            }
            let Some(path) = viewer.path(lookahead.time, clamp_distance(lookahead.distance)) else {
                continue;
            };
            for (region, volume) in map.near(Bounds::around(path).grown(slack)) {
                let distance = volume.distance(viewer.position);
                let is_ahead = volume.is_crossed(path, margin);
                if distance <= 0.0 {
                    raise(region, Want::Needed);
                } else if is_ahead && distance <= clamp_distance(lookahead.near) {
                    raise(region, Want::Near);
                } else if is_ahead {
                    raise(region, Want::Far);
                } else if before.contains_key(&region) && volume.is_crossed(path, slack) {
                    raise(region, Want::Lingering);
                }
            }
        }
    }

    /// The regions that the last update found to be wanted, in the order of their ids.
    pub fn wants(&self) -> impl Iterator<Item = (RegionId, Want)> {
        self.wants.iter().map(|(&region, &want)| (region, want))
    }

    /// Why a region is wanted, if it is.
    #[must_use]
    pub fn want(&self, region: RegionId) -> Option<Want> {
        self.wants.get(&region).copied()
    }
}
