//! Measures how large each streamed image appears.

use super::{MipStreaming, materials::Inspector};
use bevy_asset::{AssetEvent, AssetId, Assets};
use bevy_camera::{Camera, primitives::Aabb, visibility::ViewVisibility};
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3, Vec3A};
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology, VertexAttributeValues};
use bevy_pbr::MeshMaterial3d;
use bevy_platform::collections::HashMap;
use bevy_transform::components::GlobalTransform;

/// How many triangles of a mesh are measured.
const SAMPLES: usize = 256;

/// A camera within a mesh's bounds counts as this far away, in metres.
const NEAREST: f32 = 0.1;

/// For each mesh, the length in its own units that one repetition of a texture covers.
#[derive(Resource, Default)]
pub(super) struct UvScales(HashMap<AssetId<Mesh>, f32>);

/// Measures new meshes at once, since the renderer may take their vertices away at the end of the
/// frame.
pub(super) fn measure_meshes(
    mut scales: ResMut<UvScales>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    meshes: Res<Assets<Mesh>>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                scales.0.extend(meshes.get(id).and_then(uv_scale).map(|scale| (id, scale)));
            }
            AssetEvent::Unused { id } => _ = scales.0.remove(&id),
            _ => {}
        }
    }
}

fn uv_scale(mesh: &Mesh) -> Option<f32> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
    let VertexAttributeValues::Float32x2(uvs) = mesh.try_attribute(Mesh::ATTRIBUTE_UV_0).ok()?
    else {
        return None;
    };
    let indices = mesh.try_indices_option().ok()?;
    let vertex = |corner: usize| match indices {
        Some(Indices::U16(indices)) => indices[corner].into(),
        Some(Indices::U32(indices)) => indices[corner] as usize,
        None => corner,
    };
    let is_list = mesh.primitive_topology() == PrimitiveTopology::TriangleList;
    let triangles = if is_list { indices.map_or(positions.len(), Indices::len) / 3 } else { 0 };
    let (mut area, mut uv_area) = (0.0, 0.0);
    for triangle in (0..triangles).step_by(triangles.div_ceil(SAMPLES).max(1)) {
        let corners = [0, 1, 2].map(|corner| vertex(3 * triangle + corner));
        let [a, b, c] = corners.map(|it| positions.get(it).copied().map(Vec3::from));
        let [u, v, w] = corners.map(|it| uvs.get(it).copied().map(Vec2::from));
        area += (b? - a?).cross(c? - a?).length();
        uv_area += (v? - u?).perp_dot(w? - u?).abs();
    }
    Some((area / uv_area).sqrt()).filter(|scale| scale.is_normal())
}

/// The properties of a camera that decide how large things appear.
struct View {
    position: Vec3A,
    /// The pixels that a metre covers: at a distance of one metre, unless it is orthographic.
    pixels_per_metre: f32,
    is_orthographic: bool,
}

impl View {
    fn of((camera, transform): (&Camera, &GlobalTransform)) -> Option<Self> {
        let height = camera.physical_viewport_size().filter(|_| camera.is_active)?.y as f32;
        let projection = camera.clip_from_view();
        Some(Self {
            position: transform.translation_vec3a(),
            pixels_per_metre: 0.5 * height * projection.y_axis.y.abs(),
            is_orthographic: projection.w_axis.w == 1.0,
        })
    }

    /// The pixels that a metre covers at the nearest point of a box in world space.
    fn pixels_per_metre_at(&self, center: Vec3A, half_size: Vec3A) -> f32 {
        let distance = ((self.position - center).abs() - half_size).max(Vec3A::ZERO).length();
        self.pixels_per_metre / if self.is_orthographic { 1.0 } else { distance.max(NEAREST) }
    }
}

type Drawn<'a, M> =
    (&'a Mesh3d, &'a MeshMaterial3d<M>, &'a GlobalTransform, Option<&'a Aabb>, &'a ViewVisibility);

pub(super) fn measure<I: Inspector>(
    mut mips: ResMut<MipStreaming>,
    cameras: Query<(&Camera, &GlobalTransform)>,
    drawn: Query<Drawn<I::Material>>,
    materials: Res<Assets<I::Material>>,
    scales: Res<UvScales>,
    mut largest: Local<HashMap<AssetId<I::Material>, f32>>,
) {
    let views: Vec<_> = cameras.iter().filter_map(View::of).collect();
    for (mesh, material, transform, bounds, _) in drawn.iter().filter(|it| it.4.get()) {
        let (affine, bounds) = (transform.affine(), bounds.copied().unwrap_or_default());
        let center = affine.transform_point3a(bounds.center);
        let half_size = affine.matrix3.abs() * bounds.half_extents;
        let density =
            views.iter().map(|it| it.pixels_per_metre_at(center, half_size)).fold(0.0, f32::max);
        // Without a measure of its own, a mesh is taken to be covered once.
        let length =
            scales.0.get(&mesh.id()).copied().unwrap_or(2.0 * bounds.half_extents.max_element());
        let pixels = density * length * transform.scale().abs().max_element();
        let known = largest.entry(material.id()).or_default();
        *known = pixels.max(*known);
    }
    for (id, pixels) in largest.drain() {
        let Some(material) = materials.get(id) else { continue };
        let pixels = pixels / I::repeats(material);
        I::for_each_image(material, |image| mips.appears(image, pixels));
    }
}
