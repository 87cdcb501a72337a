//! Triangles with their surfaces, in one space with Y up.

use crate::{inspect::text, limits::MAX_TRIANGLES};
use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) position: Vec3,
    /// Zero selects the triangle's face normal.
    pub(super) normal: Vec3,
    pub(super) uv: Vec2,
    /// In sRGB, from 0 to 1. It multiplies the texture.
    pub(super) colour: Vec4,
}

#[derive(Default)]
pub(super) struct Batch {
    pub(super) vertices: Vec<Vertex>,
    /// Invariant: all indices are in range. A line is stored as `[a, b, b]`, and a point as `[a, a,
    /// a]`.
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) texture: Option<Arc<RgbaImage>>,
    /// The least alpha that is drawn.
    pub(super) cutoff: f32,
}

#[derive(Default)]
pub(crate) struct Scene {
    pub(super) batches: Vec<Batch>,
    /// With `radius` and `height`, the upright cylinder that contains the scene however it is
    /// turned.
    pub(super) centre: Vec3,
    pub(super) radius: f32,
    pub(super) height: f32,
    /// The most levels of detail that any part has.
    pub(crate) levels: u32,
    pub(crate) caption: String,
    /// Why parts of the scene are missing.
    pub(crate) warnings: Vec<String>,
    triangle_count: usize,
    vertex_count: usize,
}

impl Scene {
    /// Adds a batch, up to the limit on triangles. Returns whether there is room for more.
    pub(super) fn add(&mut self, mut batch: Batch) -> bool {
        let room = MAX_TRIANGLES - self.triangle_count;
        self.vertex_count += batch.vertices.len();
        let fits = batch.triangles.len() <= room && self.vertex_count <= 3 * MAX_TRIANGLES;
        batch.triangles.truncate(room);
        self.triangle_count += batch.triangles.len();
        self.batches.push(batch);
        if !fits {
            self.warnings.push("It is too large to show in full.".into());
        }
        fits
    }

    /// Computes the scene's bounds and caption. `detail` is appended to the caption.
    pub(super) fn finish(mut self, detail: &str) -> Self {
        let vertices = self.batches.iter().flat_map(|batch| &batch.vertices);
        let positions = vertices.map(|vertex| vertex.position).filter(|it| it.is_finite());
        let low = positions.clone().reduce(Vec3::min).unwrap_or_default();
        let high = positions.clone().reduce(Vec3::max).unwrap_or_default();
        let centre = low.midpoint(high);
        self.radius = positions.map(|it| (it - centre).with_y(0.0).length()).fold(0.0, f32::max);
        self.centre = centre;
        self.height = high.y - low.y;
        let [x, y, z] = (high - low).to_array().map(|side| (side * 100.0).round() / 100.0);
        let triangles = text::count(self.triangle_count, "triangle");
        self.caption = format!("{triangles}, {x} × {y} × {z}{detail}");
        self.warnings.dedup();
        self
    }
}
