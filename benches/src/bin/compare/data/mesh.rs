//! A mesh: one large array of triangles, each with three corners and a normal.
//!
//! It is a rough terrain whose triangles share corners, so it compresses, as random floats would not.

use super::shape::prelude::*;

plain! {
    struct Vec3 { x: f32, y: f32, z: f32 }
    struct Triangle { a: Vec3, b: Vec3, c: Vec3, normal: Vec3 }
}

records! {
    struct TriangleMesh, TriangleMeshArgs { triangles: List<Triangle> }
}

/// The terrain's width, in squares of two triangles.
const WIDTH: usize = 250;

impl Vec3 {
    /// A point up to `reach` from the origin on each axis.
    pub(crate) fn random(rng: &mut Rng, reach: f32) -> Self {
        let [x, y, z] = [(); 3].map(|()| rng.float(-reach..reach));
        Self { x, y, z }
    }
}

pub(crate) fn generate(rng: &mut Rng, count: usize) -> TriangleMesh {
    let points = (count / (2 * WIDTH) + 2) * (WIDTH + 1);
    let heights: Vec<_> = (0..points).map(|_| rng.float(0.0..1.0)).collect();
    let point = |x, z| Vec3 { x: x as f32, y: heights[z * (WIDTH + 1) + x], z: z as f32 };
    let triangles = (0..count).map(|index| {
        let (x, z) = (index / 2 % WIDTH, index / 2 / WIDTH);
        match index % 2 {
            0 => triangle(point(x, z), point(x, z + 1), point(x + 1, z)),
            _ => triangle(point(x + 1, z), point(x, z + 1), point(x + 1, z + 1)),
        }
    });
    TriangleMesh { triangles: triangles.collect() }
}

fn triangle(a: Vec3, b: Vec3, c: Vec3) -> Triangle {
    let [u, v] = [b, c].map(|end| Vec3 { x: end.x - a.x, y: end.y - a.y, z: end.z - a.z });
    let (x, y, z) = (u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x);
    let length = (x * x + y * y + z * z).sqrt();
    Triangle { a, b, c, normal: Vec3 { x: x / length, y: y / length, z: z / length } }
}
