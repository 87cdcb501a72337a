//! The players and cameras around which the world is loaded.

use super::volume::{Point, dot, to_point};
use std::{array::from_fn, time::Duration};

/// A player or a camera, in one frame. A viewer whose position is not finite is in no region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    pub(super) position: Point,
    velocity: Point,
    pub(super) destination: Option<[f32; 3]>,
}

impl Viewer {
    /// A viewer that stands still.
    pub fn at(position: impl Into<[f32; 3]>) -> Self {
        Self { position: to_point(position), velocity: [0.0; 3], destination: None }
    }

    /// Sets the velocity in units per second, so that the regions ahead are fetched early. A
    /// velocity that is not finite is ignored.
    #[must_use]
    pub fn moving(self, velocity: impl Into<[f32; 3]>) -> Self {
        let velocity = Some(to_point(velocity)).filter(|&it| dot(it, it).is_finite());
        Self { velocity: velocity.unwrap_or_default(), ..self }
    }

    /// Sets the place that the viewer is about to be teleported to, so that the regions there are
    /// fetched early.
    #[must_use]
    pub fn bound_for(self, destination: impl Into<[f32; 3]>) -> Self {
        Self { destination: Some(destination.into()), ..self }
    }

    /// The ends of the line that the viewer will cover in `time`, cut to `max_length`. `None` if
    /// the position is not finite.
    pub(super) fn path(&self, time: Duration, max_length: f64) -> Option<[Point; 2]> {
        let Self { position, velocity, .. } = *self;
        let time = time.as_secs_f64().min(max_length / dot(velocity, velocity).sqrt());
        let end = from_fn(|axis| position[axis] + velocity[axis] * time);
        dot(position, position).is_finite().then_some([position, end])
    }
}
