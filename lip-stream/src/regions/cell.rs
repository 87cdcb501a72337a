//! A convex polyhedron, stored as its corners, that can be cut by planes.

use super::volume::{Bounds, Plane, Point};
use std::array::from_fn;

/// Invariant: three faces meet at each corner, so two corners that have two faces in common share
/// an edge.
#[derive(Clone)]
pub(super) struct ConvexCell {
    corners: Vec<Corner>,
    faces: u32,
}

#[derive(Clone, Copy)]
struct Corner {
    at: Point,
    faces: [u32; 3],
}

impl ConvexCell {
    pub(super) fn new(bounds: Bounds) -> Self {
        let corner = |sides: usize| Corner {
            at: from_fn(|axis| [bounds.min, bounds.max][sides >> axis & 1][axis]),
            faces: from_fn(|axis| (2 * axis + (sides >> axis & 1)) as u32),
        };
        Self { corners: (0..8).map(corner).collect(), faces: 6 }
    }

    /// The part that is behind `plane`, which may be empty.
    pub(super) fn behind(&self, plane: &Plane) -> Self {
        let (kept, lost): (Vec<Corner>, Vec<Corner>) =
            self.corners.iter().partition(|corner| plane.signed_distance(corner.at) <= 0.0);
        let cut = |a: &Corner, b: &Corner| {
            let mut shared = a.faces.into_iter().filter(|face| b.faces.contains(face));
            let faces = [shared.next()?, shared.next()?, self.faces];
            let share = plane.signed_distance(a.at)
                / (plane.signed_distance(a.at) - plane.signed_distance(b.at));
            Some(Corner { at: from_fn(|i| a.at[i] + share * (b.at[i] - a.at[i])), faces })
        };
        let new = kept.iter().flat_map(|a| lost.iter().filter_map(move |b| cut(a, b)));
        Self { corners: kept.iter().copied().chain(new).collect(), faces: self.faces + 1 }
    }

    /// How far the cell extends behind `plane`, and how far in front of it.
    pub(super) fn extent(&self, plane: &Plane) -> (f64, f64) {
        let distances = self.corners.iter().map(|corner| plane.signed_distance(corner.at));
        let none = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        distances.fold(none, |(behind, in_front), distance| {
            (behind.max(-distance), in_front.max(distance))
        })
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::around(self.corners.iter().map(|corner| corner.at))
    }

    /// A point inside the cell.
    pub(super) fn middle(&self) -> Point {
        let count = self.corners.len() as f64;
        from_fn(|axis| self.corners.iter().map(|corner| corner.at[axis]).sum::<f64>() / count)
    }
}
