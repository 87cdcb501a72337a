//! Finds the overlaps that take the most memory, by branch and bound. Space is split along the
//! volumes' faces.
//!
//! Each cell has a list of the regions that may reach into it. Their total size is an upper bound
//! for every point in the cell, so most cells are pruned early. A cell that no face cuts is one
//! overlap.

use super::{
    RegionError, RegionId, RegionMap,
    cell::ConvexCell,
    footprint::Footprints,
    volume::{Bounds, Plane, Point},
};
use crate::limits::MAX_CHECK_STEPS;
use std::{collections::BTreeMap, rc::Rc};

/// The thinnest that a cell is cut, as a fraction of the greatest coordinate. Volumes are grown by
/// a few times as much, so that volumes which only touch count as overlapping.
const THINNEST: f64 = 1e-10;

#[derive(Clone, Default)]
pub(super) struct FoundOverlap {
    pub(super) at: Point,
    pub(super) regions: Vec<RegionId>,
    pub(super) bytes: u64,
}

pub(super) struct OverlapSearch<'a> {
    map: &'a RegionMap,
    footprints: Footprints,
    allowed: u64,
    pub(super) worst: FoundOverlap,
    /// For each region, its worst place, if that takes more than is allowed.
    pub(super) breaches: BTreeMap<RegionId, Rc<FoundOverlap>>,
}

impl<'a> OverlapSearch<'a> {
    pub(super) fn new(map: &'a RegionMap, footprints: Footprints, allowed: u64) -> Self {
        Self { map, footprints, allowed, worst: FoundOverlap::default(), breaches: BTreeMap::new() }
    }

    /// Searches all overlaps of the volumes, each grown by `reach`.
    pub(super) fn run(&mut self, reach: f64) -> Result<(), RegionError> {
        let map = self.map;
        let volumes = || map.ids().filter_map(|region| Some((region, map.volume(region)?)));
        let world = Bounds::around(volumes().flat_map(|(_, it)| [it.bounds.min, it.bounds.max]));
        let size = world.min.iter().chain(&world.max).fold(1.0, |most, it| it.abs().max(most));
        let thinnest = THINNEST * (size + reach);
        let margin = reach + 4.0 * thinnest;
        let mut cells = vec![(ConvexCell::new(world.grown(margin)), volumes().collect::<Vec<_>>())];
        let mut steps = 0;
        while let Some((cell, mut near)) = cells.pop() {
            steps += near.len() as u64;
            if steps > MAX_CHECK_STEPS {
                return Err(RegionError::TooIntricate);
            }
            let mut cut: (f64, Option<Plane>) = (thinnest, None);
            near.retain(|(_, volume)| {
                let mut best = cut;
                let reaches_in = volume.planes(margin).all(|plane| {
                    let (behind, in_front) = cell.extent(&plane);
                    if behind.min(in_front) > best.0 {
                        best = (behind.min(in_front), Some(plane));
                    }
                    behind > thinnest
                });
                if reaches_in {
                    cut = best;
                }
                reaches_in
            });
            let regions: Vec<_> = near.iter().map(|&(region, _)| region).collect();
            let bytes = self.footprints.sum(regions.iter().copied());
            match cut.1 {
                _ if !self.may_be_worst(&regions, bytes) => {}
                None => self.record(FoundOverlap { at: cell.middle(), regions, bytes }),
                Some(plane) => {
                    cells.push((cell.behind(&plane.flipped()), near.clone()));
                    cells.push((cell.behind(&plane), near));
                }
            }
        }
        Ok(())
    }

    fn is_worst_of(&self, region: RegionId, bytes: u64) -> bool {
        bytes > self.breaches.get(&region).map_or(self.allowed, |place| place.bytes)
    }

    fn may_be_worst(&self, regions: &[RegionId], bytes: u64) -> bool {
        bytes > self.worst.bytes || regions.iter().any(|&region| self.is_worst_of(region, bytes))
    }

    fn record(&mut self, place: FoundOverlap) {
        if place.bytes > self.worst.bytes {
            self.worst = place.clone();
        }
        let place = Rc::new(place);
        for &region in &place.regions {
            if self.is_worst_of(region, place.bytes) {
                self.breaches.insert(region, place.clone());
            }
        }
    }
}
