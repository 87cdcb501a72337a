//! The winding way from one corner of the world to the other.

use super::World;
use lip_stream::regions::Viewer;
use std::f32::consts::TAU;

/// The length of each straight piece, in metres.
const STEP: f32 = 10.0;
const ALTITUDE: f32 = 1000.0;

/// Points that are `STEP` apart.
pub(super) struct Route(Vec<[f32; 3]>);

impl Route {
    pub(super) fn across(world: &World) -> Self {
        let width = world.width();
        let (mut x, mut z, mut points) = (0.02 * width, 0.05 * width, Vec::new());
        while x.max(z) < 0.98 * width {
            points.push([x, ALTITUDE, z]);
            let heading = TAU / 8.0 + 0.9 * (TAU * points.len() as f32 * STEP / 22_000.0).sin();
            (x, z) = (x + STEP * heading.cos(), z + STEP * heading.sin());
        }
        Self(points)
    }

    /// In metres.
    pub(super) fn length(&self) -> f32 {
        (self.0.len() - 1) as f32 * STEP
    }

    /// The point `distance` metres along it, and the direction there, until it ends.
    pub(super) fn at(&self, distance: f32) -> Option<([f32; 3], [f32; 3])> {
        let &[from, to] = self.0.get((distance / STEP) as usize..)?.first_chunk()?;
        let direction = [0, 1, 2].map(|axis| (to[axis] - from[axis]) / STEP);
        Some(([0, 1, 2].map(|axis| from[axis] + direction[axis] * (distance % STEP)), direction))
    }

    /// An aircraft there.
    pub(super) fn viewer(&self, distance: f32, speed: f32) -> Option<Viewer> {
        let (position, direction) = self.at(distance)?;
        Some(Viewer::at(position).moving(direction.map(|it| it * speed)))
    }

    /// Its points, from the start.
    pub(super) fn points(&self) -> impl Iterator<Item = [f32; 3]> {
        self.0.iter().copied()
    }
}
