//! Convex volumes, each defined as the space behind a set of planes.

use super::{RegionError, cell::ConvexCell};
use crate::limits::{MAX_COORDINATE, MAX_FACES};
use std::array::from_fn;

pub(super) type Point = [f64; 3];

/// How far rounding may dent an outline, as a fraction of the volume's greatest coordinate.
const DENT_TOLERANCE: f64 = 1e-5;

/// Invariant: `normal` has length 1, and points out of the volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    normal: Point,
    offset: f64,
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) min: Point,
    pub(super) max: Point,
}

/// A convex part of the world, including its surface. Any unit of length will do.
///
/// ```
/// use lip_stream::regions::Volume;
///
/// let triangle = [[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [0.0, 0.0, 10.0]];
/// let yard = Volume::prism(triangle, [0.0, 5.0, 0.0])?;
/// assert!(yard.contains([2.0, 1.0, 2.0]));
/// assert!(!yard.contains([8.0, 1.0, 8.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    /// The bounding box. Its sides count as faces, so that a sharp corner does not become a long
    /// spike when the faces are moved out by a margin.
    pub(super) bounds: Bounds,
    faces: Vec<Plane>,
}

pub(super) fn to_point(point: impl Into<[f32; 3]>) -> Point {
    point.into().map(f64::from)
}

pub(super) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn checked(point: impl Into<[f32; 3]>) -> Result<Point, RegionError> {
    let point = to_point(point);
    if point.iter().all(|it| it.abs() <= MAX_COORDINATE) {
        Ok(point)
    } else {
        Err(RegionError::Volume("a coordinate is NaN, or beyond MAX_COORDINATE"))
    }
}

fn at_most_max_faces<T>(faces: impl IntoIterator<Item = T>) -> Result<Vec<T>, RegionError> {
    let faces: Vec<_> = faces.into_iter().take(MAX_FACES + 1).collect();
    if faces.len() > MAX_FACES {
        return Err(RegionError::Volume("it has more than MAX_FACES faces"));
    }
    Ok(faces)
}

impl Plane {
    fn through(point: Point, normal: Point) -> Option<Self> {
        let length = dot(normal, normal).sqrt();
        let normal = normal.map(|it| it / length);
        length.is_normal().then(|| Self { normal, offset: dot(normal, point) })
    }

    /// The distance of `point` in front of the plane. It is negative behind the plane.
    pub(super) fn signed_distance(&self, point: Point) -> f64 {
        dot(self.normal, point) - self.offset
    }

    pub(super) fn flipped(self) -> Self {
        Self { normal: self.normal.map(|it| -it), offset: -self.offset }
    }
}

impl Bounds {
    pub(super) fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let none = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };
        points.into_iter().fold(none, |Self { min, max }, point| Self {
            min: from_fn(|axis| min[axis].min(point[axis])),
            max: from_fn(|axis| max[axis].max(point[axis])),
        })
    }

    pub(super) fn grown(self, margin: f64) -> Self {
        Self { min: self.min.map(|it| it - margin), max: self.max.map(|it| it + margin) }
    }

    pub(super) fn meets(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    fn planes(self) -> impl Iterator<Item = Plane> {
        (0..3).flat_map(move |axis| {
            let normal = from_fn(|it| if it == axis { 1.0 } else { 0.0 });
            [
                Plane { normal, offset: self.max[axis] },
                Plane { normal, offset: self.min[axis] }.flipped(),
            ]
        })
    }
}

impl Volume {
    /// The axis-aligned box with these opposite corners.
    ///
    /// # Errors
    /// If a coordinate is NaN or beyond [`MAX_COORDINATE`].
    pub fn cuboid(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>) -> Result<Self, RegionError> {
        Ok(Self { bounds: Bounds::around([checked(a)?, checked(b)?]), faces: Vec::new() })
    }

    /// The prism made by extruding a convex outline along `rise`. The corners may be in either
    /// winding order, and any axis may be up.
    ///
    /// # Errors
    /// If the outline is not convex or has no area, or exceeds [`MAX_FACES`] or [`MAX_COORDINATE`].
    pub fn prism(
        outline: impl IntoIterator<Item: Into<[f32; 3]>>,
        rise: impl Into<[f32; 3]>,
    ) -> Result<Self, RegionError> {
        let corners = at_most_max_faces(outline)?.into_iter().map(checked);
        let corners = corners.collect::<Result<Vec<_>, _>>()?;
        let rise = checked(rise)?;
        let cross = |a: Point, b: Point| {
            from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
        };
        let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
        let area: Point = from_fn(|axis| edges().map(|(&a, &b)| cross(a, b)[axis]).sum());
        let turn = dot(area, rise);
        if !turn.is_normal() {
            return Err(RegionError::Volume("the outline has no area, or does not rise"));
        }
        let raised = |corner: Point| from_fn(|axis| corner[axis] + rise[axis]);
        let side = |(&a, b): (&Point, &Point)| (a, cross(from_fn(|axis| b[axis] - a[axis]), rise));
        let caps = [(raised(corners[0]), area), (corners[0], area.map(|it| -it))];
        let faces = (edges().map(side).chain(caps)).filter_map(|(point, normal)| {
            Plane::through(point, normal.map(|it| it * turn.signum()))
        });
        let bounds = Bounds::around(corners.iter().flat_map(|&it| [it, raised(it)]));
        let volume = Self { bounds, faces: faces.collect() };
        let dent = DENT_TOLERANCE
            * bounds.min.iter().chain(&bounds.max).fold(0.0, |most, it| it.abs().max(most));
        if corners.iter().any(|&corner| volume.distance(corner) > dent) {
            return Err(RegionError::Volume("the outline is dented, crossed or not flat"));
        }
        Ok(volume)
    }

    /// The space behind some faces, each given by a point on it and its outward normal.
    ///
    /// # Errors
    /// If the faces enclose nothing or leave a side open, a normal is zero, or they exceed
    /// [`MAX_FACES`] or [`MAX_COORDINATE`].
    pub fn from_faces<P: Into<[f32; 3]>>(
        faces: impl IntoIterator<Item = (P, P)>,
    ) -> Result<Self, RegionError> {
        let plane = |(point, normal)| {
            Plane::through(checked(point)?, checked(normal)?)
                .ok_or(RegionError::Volume("a normal is zero"))
        };
        let faces =
            at_most_max_faces(faces)?.into_iter().map(plane).collect::<Result<Vec<_>, _>>()?;
        let all = ConvexCell::new(Bounds::around([[0.0; 3]]).grown(2.0 * MAX_COORDINATE));
        let bounds = faces.iter().fold(all, |cell, face| cell.behind(face)).bounds();
        if bounds.min[0] > bounds.max[0] {
            return Err(RegionError::Volume(
                "its faces enclose nothing: do the normals point out?",
            ));
        }
        if bounds.min.iter().chain(&bounds.max).any(|it| it.abs() > MAX_COORDINATE) {
            return Err(RegionError::Volume("its faces leave a side open"));
        }
        Ok(Self { bounds, faces })
    }

    /// Whether `point` is inside, or on the surface.
    #[must_use]
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> bool {
        let point = to_point(point);
        self.bounds.meets(&Bounds { min: point, max: point }) && self.distance(point) <= 0.0
    }

    /// The minimum and maximum corners of the volume's bounding box.
    #[must_use]
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        [self.bounds.min, self.bounds.max].map(|corner| corner.map(|it| it as f32))
    }

    /// The volume's faces, each moved out by `margin`.
    pub(super) fn planes(&self, margin: f64) -> impl Iterator<Item = Plane> {
        let planes = self.bounds.planes().chain(self.faces.iter().copied());
        planes.map(move |plane| Plane { offset: plane.offset + margin, ..plane })
    }

    /// How far the faces would have to move out to hold `point`.
    pub(super) fn distance(&self, point: Point) -> f64 {
        self.planes(0.0).map(|plane| plane.signed_distance(point)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Whether the line segment between two points comes within `margin` of the volume.
    pub(super) fn is_crossed(&self, [from, to]: [Point; 2], margin: f64) -> bool {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for plane in self.planes(margin) {
            let (start, end) = (plane.signed_distance(from), plane.signed_distance(to));
            match (start > 0.0, end > 0.0) {
                (true, true) => return false,
                (true, false) => enters = enters.max(start / (start - end)),
                (false, true) => leaves = leaves.min(start / (start - end)),
                (false, false) => {}
            }
        }
        enters <= leaves
    }
}
