//! A software rasteriser. It needs no GPU, so previews work in any window that embeds the viewer.

use super::scene::{Batch, Scene, Vertex};
use glam::{Affine3A, Mat3, Vec2, Vec3, Vec3Swizzles, Vec4};
use image::{Rgba, RgbaImage};

/// The direction towards the light, in the camera's space.
const LIGHT: Vec3 = Vec3::new(-0.35, 0.55, 0.76);
/// The light that a face gets however it is turned.
const AMBIENT: f32 = 0.45;

/// How much of the view a scene fills to begin with.
const FILLED: f32 = 0.95;

/// An orthographic camera that looks at the centre of a scene.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Camera {
    /// The scene's turn about its Y axis, and its tilt towards the eye, in radians.
    pub(crate) yaw: f32,
    pub(crate) pitch: f32,
    /// At 1 the whole scene is visible.
    pub(crate) zoom: f32,
    /// The scene's shift to the right and down, in halves of the view at a zoom of 1.
    pub(crate) pan: [f32; 2],
}

impl Default for Camera {
    fn default() -> Self {
        Self { yaw: -0.6, pitch: 0.45, zoom: 1.0, pan: [0.0; 2] }
    }
}

struct Canvas {
    pixels: RgbaImage,
    /// The depth buffer, in which a larger value is nearer to the eye.
    nearness: Vec<f32>,
}

impl Scene {
    /// Draws the scene on a transparent background.
    pub(crate) fn draw(&self, camera: Camera, [width, height]: [u32; 2]) -> RgbaImage {
        let size = Vec2::new(width as f32, height as f32);
        let half = size.min_element() / 2.0 * camera.zoom;
        let turn = Mat3::from_rotation_x(camera.pitch) * Mat3::from_rotation_y(camera.yaw);
        let (sine, cosine) = Camera::default().pitch.sin_cos();
        let extent = Vec2::new(2.0 * self.radius, self.height * cosine + 2.0 * self.radius * sine);
        let scale = (size / extent.max(Vec2::splat(1e-12))).min_element() * FILLED * camera.zoom;
        let to_screen =
            Affine3A::from_translation((size / 2.0 + Vec2::from(camera.pan) * half).extend(0.0))
                * Affine3A::from_scale(Vec3::new(scale, -scale, scale))
                * Affine3A::from_mat3(turn);
        let mut canvas = Canvas {
            pixels: RgbaImage::new(width, height),
            nearness: vec![f32::NEG_INFINITY; width as usize * height as usize],
        };
        for batch in &self.batches {
            let project = |vertex: &Vertex| Vertex {
                position: to_screen.transform_point3(vertex.position - self.centre),
                normal: turn * vertex.normal,
                ..*vertex
            };
            let vertices: Vec<_> = batch.vertices.iter().map(project).collect();
            for &indices in &batch.triangles {
                let corners = indices.map(|index| vertices[index as usize]);
                if indices[1] == indices[2] {
                    canvas.line(batch, corners[0], corners[1]);
                } else {
                    canvas.triangle(batch, corners);
                }
            }
        }
        canvas.pixels
    }
}

impl Canvas {
    fn size(&self) -> Vec2 {
        Vec2::new(self.pixels.width() as f32, self.pixels.height() as f32)
    }

    fn triangle(&mut self, batch: &Batch, corners: [Vertex; 3]) {
        let [a, b, c] = corners.map(|corner| corner.position);
        let area = (b - a).xy().perp_dot((c - a).xy());
        if !area.is_normal() {
            return;
        }
        // The screen's Y runs down.
        let face = ((b - a).cross(c - a) * Vec3::new(1.0, -1.0, 1.0)).normalize_or_zero();
        let lit = corners.map(|corner| {
            let normal = if corner.normal == Vec3::ZERO { face } else { corner.normal };
            let facing =
                normal.dot(LIGHT) * if normal.dot(face) * face.z < 0.0 { -1.0 } else { 1.0 };
            corner.colour * Vec3::splat(AMBIENT + 0.65 * facing.max(0.0)).extend(1.0)
        });
        let low = (a.min(b).min(c).xy() - 0.5).ceil().max(Vec2::ZERO).as_uvec2();
        let high = (a.max(b).max(c).xy() + 0.5).floor().min(self.size()).as_uvec2();
        let share =
            |from: Vec3, to: Vec3, at: Vec2| (to - from).xy().perp_dot(at - from.xy()) / area;
        let per_pixel = Vec3::new(b.y - c.y, c.y - a.y, a.y - b.y) / area;
        for y in low.y..high.y {
            let start = Vec2::new(low.x as f32, y as f32) + 0.5;
            let first = Vec3::new(share(b, c, start), share(c, a, start), share(a, b, start));
            for x in low.x..high.x {
                let weights = first + per_pixel * (x - low.x) as f32;
                // The tolerance keeps rounding from leaving gaps between neighbouring triangles.
                if weights.min_element() >= -1e-4 {
                    let [u, v, w] = weights.to_array();
                    self.plot(batch, [x, y], weights.dot(Vec3::new(a.z, b.z, c.z)), || {
                        let uv = corners[0].uv * u + corners[1].uv * v + corners[2].uv * w;
                        (lit[0] * u + lit[1] * v + lit[2] * w, uv)
                    });
                }
            }
        }
    }

    fn line(&mut self, batch: &Batch, from: Vertex, to: Vertex) {
        let length = from.position.xy().distance(to.position.xy());
        let steps = length.min(4.0 * self.size().max_element()) as u32 + 1;
        for step in 0..=steps {
            let along = step as f32 / steps as f32;
            let at = from.position.lerp(to.position, along);
            for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|it| at.xy() + it) {
                if corner.cmpge(Vec2::ZERO).all() && corner.cmplt(self.size()).all() {
                    let surface =
                        || (from.colour.lerp(to.colour, along), from.uv.lerp(to.uv, along));
                    self.plot(batch, corner.as_uvec2().into(), at.z, surface);
                }
            }
        }
    }

    /// Draws one pixel. `surface` gives its colour and texture coordinates, and is called only if
    /// the pixel passes the depth test.
    fn plot(
        &mut self,
        batch: &Batch,
        [x, y]: [u32; 2],
        nearness: f32,
        surface: impl Fn() -> (Vec4, Vec2),
    ) {
        let known = &mut self.nearness[y as usize * self.pixels.width() as usize + x as usize];
        if nearness <= *known {
            return;
        }
        let (colour, uv) = surface();
        let texel = batch.texture.as_ref().map_or([u8::MAX; 4], |texture| {
            let size = glam::UVec2::new(texture.width(), texture.height());
            let at = (uv.fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
            texture.get_pixel(at.x, at.y).0
        });
        let colour = colour * Vec4::from(texel.map(f32::from));
        if colour.w >= batch.cutoff * 255.0 {
            *known = nearness;
            self.pixels.put_pixel(
                x,
                y,
                Rgba([colour.x as u8, colour.y as u8, colour.z as u8, u8::MAX]),
            );
        }
    }
}
