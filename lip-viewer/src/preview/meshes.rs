//! Makes a scene from a model, a mesh or one geometry, in its rest pose.

use super::{
    LevelChoice, PreviewRequest, Scene,
    scene::{Batch, Vertex},
    texture,
};
use crate::{Failure, jobs::Progress};
use egui::ecolor::gamma_from_linear;
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use image::RgbaImage;
use lip::{ItemId, Lip};
use lip_assets::{Alpha, Geometry, Material, Mesh, Model, Semantic, Topology, Transform};
use std::{collections::HashMap, ops::Range, sync::Arc};

/// This many textures are decoded with sides of up to `SHARP_SIDE`, and the rest up to
/// `SMALL_SIDE`.
const SHARP_TEXTURES: usize = 12;
const SHARP_SIDE: u32 = 1024;
const SMALL_SIDE: u32 = 256;
const PLAIN_COLOUR: [f32; 4] = [0.6, 0.6, 0.6, 1.0];

struct SceneBuilder<'a> {
    request: &'a PreviewRequest,
    progress: &'a Progress,
    scene: Scene,
    textures: HashMap<ItemId, Option<Arc<RgbaImage>>>,
}

pub(super) fn scene(
    request: &PreviewRequest,
    id: ItemId,
    progress: &Progress,
) -> Result<Scene, Failure> {
    let mut builder =
        SceneBuilder { request, progress, scene: Scene::default(), textures: HashMap::new() };
    if id.type_hash() == Model::ID {
        builder.model(&*request.load(id)?)?;
    } else if id.type_hash() == Mesh::ID {
        builder.mesh(&*request.load(id)?, &[Affine3A::IDENTITY])?;
    } else {
        let batch = builder.batch(&*request.load(id)?, None, Topology::Triangles, 0..usize::MAX);
        builder.scene.add(batch);
    }
    Ok(builder.scene.finish(""))
}

fn matrix(transform: &Transform) -> Affine3A {
    let Transform { translation, rotation, scale } = *transform;
    Affine3A::from_scale_rotation_translation(
        scale.into(),
        Quat::from_array(rotation),
        translation.into(),
    )
}

impl SceneBuilder<'_> {
    fn model(&mut self, model: &Model) -> Result<(), Failure> {
        let shown = model.scenes.get(model.default_scene.as_ref().map_or(0, |&it| it as usize));
        let roots = shown.iter().flat_map(|scene| &scene.roots);
        let mut pending: Vec<_> = roots.map(|&root| (root as usize, Affine3A::IDENTITY)).collect();
        let (mut transforms, mut is_seen) =
            (HashMap::<_, Vec<_>>::new(), vec![false; model.nodes.len()]);
        while let Some((number, parent)) = pending.pop() {
            if std::mem::replace(&mut is_seen[number], true) {
                continue;
            }
            let node = &model.nodes[number];
            let world = parent * matrix(&node.transform);
            pending.extend(node.children.iter().map(|&child| (child as usize, world)));
            let own = transforms.entry(node.mesh.id()).or_default();
            own.extend(node.instances.iter().map(|instance| world * matrix(instance)));
            if node.instances.is_empty() {
                own.push(world);
            }
        }
        for mesh in &model.meshes {
            let unplaced = shown.is_none().then(|| vec![Affine3A::IDENTITY]);
            if let Some(transforms) = transforms.remove(&mesh.id()).or(unplaced)
                && let Some(mesh) = self.load::<Mesh>(mesh.id())
                && !self.mesh(&mesh, &transforms)?
            {
                break;
            }
        }
        Ok(())
    }

    /// Loads an item. If that fails, the scene gets a warning, and the rest is still shown.
    fn load<T: Lip>(&mut self, id: ItemId) -> Option<lip::Loaded<T>> {
        if id == ItemId::NULL {
            return None;
        }
        match self.request.load(id) {
            Ok(loaded) => Some(loaded),
            Err(error) => {
                self.scene.warnings.push(error.to_string());
                None
            }
        }
    }

    /// Returns whether the scene has room for more.
    fn mesh(&mut self, mesh: &Mesh, transforms: &[Affine3A]) -> Result<bool, Failure> {
        for primitive in &mesh.primitives {
            self.progress.check()?;
            let Some(geometry) = self.load::<Geometry>(primitive.geometry.id()) else { continue };
            let material = self.load::<Material>(primitive.material.id());
            self.scene.levels = self.scene.levels.max(primitive.lods.len() as u32);
            let level = self.request.level_choice.level.unwrap_or(0) as usize;
            let lod = primitive.lods[level.min(primitive.lods.len() - 1)];
            let range = lod.first as usize..(lod.first as usize).saturating_add(lod.count as usize);
            let batch = self.batch(&geometry, material.as_deref(), primitive.topology, range);
            for to_world in transforms.iter().filter(|_| !batch.triangles.is_empty()) {
                let normals = to_world.matrix3.inverse().transpose();
                let vertices = batch.vertices.iter().map(|vertex| Vertex {
                    position: to_world.transform_point3(vertex.position),
                    normal: (normals * vertex.normal).normalize_or_zero(),
                    ..*vertex
                });
                let (triangles, texture) = (batch.triangles.clone(), batch.texture.clone());
                if !self.scene.add(Batch {
                    vertices: vertices.collect(),
                    triangles,
                    texture,
                    ..batch
                }) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn batch(
        &mut self,
        geometry: &Geometry,
        material: Option<&Material>,
        topology: Topology,
        range: Range<usize>,
    ) -> Batch {
        let slot = material.and_then(|material| material.base_color_texture.as_ref());
        let count = geometry.vertex_count();
        let attribute = |semantic, absent: Vec4| {
            let mut vectors = vec![absent; count];
            if let Some(stream) = geometry.attribute(&semantic) {
                for (vector, numbers) in
                    vectors.iter_mut().zip(stream.values().chunks(stream.width.into()))
                {
                    numbers
                        .iter()
                        .take(4)
                        .enumerate()
                        .for_each(|(axis, &it)| vector[axis] = it as f32);
                }
            }
            vectors
        };
        let [positions, normals] =
            [Semantic::Position, Semantic::Normal].map(|it| attribute(it, Vec4::ZERO));
        let uvs = attribute(Semantic::TexCoord(slot.map_or(0, |slot| slot.tex_coord)), Vec4::ZERO);
        let colours = attribute(Semantic::Color(0), Vec4::ONE);
        let base = Vec4::from(material.map_or(PLAIN_COLOUR, |material| material.base_color));
        let transform = slot.map(|slot| slot.transform).unwrap_or_default();
        let turn = Vec2::from_angle(-transform.rotation);
        let vertices = (0..count).map(|index| {
            let (uv, linear) = (Vec2::new(uvs[index].x, uvs[index].y), colours[index] * base);
            Vertex {
                position: positions[index].truncate(),
                normal: Vec3::normalize_or_zero(normals[index].truncate()),
                uv: turn.rotate(uv * Vec2::from(transform.scale)) + Vec2::from(transform.offset),
                colour: linear.truncate().map(gamma_from_linear).extend(linear.w),
            }
        });

        let indices =
            geometry.indices.as_ref().map_or_else(|| (0..count as u32).collect(), |it| it.values());
        let end = range.end.min(indices.len());
        let mut triangles = triangles(topology, &indices[range.start.min(end)..end]);
        let all = triangles.len();
        triangles.retain(|corners| corners.iter().all(|&index| (index as usize) < count));
        if triangles.len() < all {
            self.scene.warnings.push("Some indices are past the last vertex.".into());
        }
        let cutoff = match material.map(|material| material.alpha) {
            Some(Alpha::Mask { cutoff }) => cutoff,
            Some(Alpha::Blend) => 0.1,
            _ => 0.0,
        };
        let texture = slot.and_then(|slot| self.texture(slot.texture.id()));
        Batch { vertices: vertices.collect(), triangles, texture, cutoff }
    }

    fn texture(&mut self, id: ItemId) -> Option<Arc<RgbaImage>> {
        let longest = if self.textures.len() < SHARP_TEXTURES { SHARP_SIDE } else { SMALL_SIDE };
        let decoded = self.textures.entry(id).or_insert_with(|| {
            match texture::picture(self.request, id, LevelChoice::default(), longest) {
                Ok(picture) => Some(picture.pixels.into()),
                Err(error) => {
                    self.scene.warnings.push(error.to_string());
                    None
                }
            }
        });
        decoded.clone()
    }
}

fn triangles(topology: Topology, indices: &[u32]) -> Vec<[u32; 3]> {
    let line = |ends: &[u32]| [ends[0], ends[1], ends[1]];
    let has_area = |[a, b, c]: &[u32; 3]| a != b && b != c && a != c;
    match topology {
        Topology::Points => indices.iter().map(|&index| [index; 3]).collect(),
        Topology::Lines => indices.chunks_exact(2).map(line).collect(),
        Topology::LineStrip => indices.windows(2).map(line).collect(),
        Topology::LineLoop => {
            let back =
                indices.last().zip(indices.first()).map(|(&last, &first)| line(&[last, first]));
            indices.windows(2).map(line).chain(back).collect()
        }
        Topology::Triangles => indices.as_chunks().0.iter().copied().filter(has_area).collect(),
        Topology::TriangleStrip => indices.array_windows().copied().filter(has_area).collect(),
        Topology::TriangleFan => {
            let fan = indices.windows(2).skip(1).map(|edge| [indices[0], edge[0], edge[1]]);
            fan.filter(has_area).collect()
        }
    }
}
