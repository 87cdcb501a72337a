//! Makes a scene of the faces of voxels that can be seen.

use super::{
    PreviewRequest, Scene,
    scene::{Batch, Vertex},
};
use crate::{Failure, jobs::Progress, limits::MAX_TRIANGLES};
use egui::ecolor::Hsva;
use glam::{Affine3A, IVec3, Mat3, UVec3, Vec2, Vec3, Vec4};
use lip::{Compression, ItemId, Lip, Ref, Storage, Target, UnitWriter};
use lip_assets::VoxelScene;
use lip_stream::octree::{Below, Node, OctreeView, Tile};
use std::collections::{HashMap, HashSet, VecDeque, hash_map::Entry};

/// Tiles are loaded, coarsest first, up to this many bytes. Coarser nodes are drawn in place of the
/// rest.
const TILE_BYTES: usize = 32 << 20;
const MAX_NODES: usize = MAX_TRIANGLES / 4;

/// The faces of one octree, and the width of its smallest nodes.
struct Faces {
    vertices: Vec<Vertex>,
    block_width: u32,
}

pub(super) fn scene(
    request: &PreviewRequest,
    id: ItemId,
    progress: &Progress,
) -> Result<Scene, Failure> {
    let z_up = Affine3A::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let (mut places, mut palette) = (vec![(id, z_up)], Vec::new());
    if id.type_hash() == VoxelScene::ID {
        let voxels = request.load::<VoxelScene>(id)?;
        let visible = voxels.instances.iter().filter(|instance| !instance.hidden);
        places = Vec::from_iter(visible.map(|instance| {
            let rows = Mat3::from_cols_array_2d(&instance.rotation.map(|row| row.map(f32::from)));
            let translation = IVec3::from(instance.translation).as_vec3();
            let place = Affine3A::from_mat3_translation(rows.transpose(), translation);
            (voxels.models[instance.model as usize].octree.id(), z_up * place)
        }));
        palette = voxels.palette.to_vec();
    }
    let (mut scene, mut models) = (Scene::default(), HashMap::new());
    for (top, place) in places {
        progress.check()?;
        let model = match models.entry(top) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(faces(request, top, &palette, progress)?),
        };
        let placed = |vertex: &Vertex| Vertex {
            position: place.transform_point3(vertex.position),
            ..*vertex
        };
        let vertices: Vec<_> = model.vertices.iter().map(placed).collect();
        let corners = (0..vertices.len() as u32).step_by(4);
        let triangles =
            corners.flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]).collect();
        if !scene.add(Batch { vertices, triangles, ..Batch::default() }) {
            break;
        }
    }
    Ok(match models.values().map(|faces| faces.block_width).max() {
        Some(block_width @ 2..) => scene.finish(&format!(" voxels, in blocks of {block_width}")),
        _ => scene.finish(" voxels"),
    })
}

/// Loads the tile `top` into a new storage, and then the tiles below it, level by level.
fn load_tiles(
    request: &PreviewRequest,
    top: ItemId,
    progress: &Progress,
) -> Result<Storage, Failure> {
    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
    let (mut queue, mut seen, mut size) = (VecDeque::from([top]), HashSet::from([top]), 0);
    while let Some(id) = queue.pop_front().filter(|_| size < TILE_BYTES) {
        progress.check()?;
        // A game has only the tiles that are near its player.
        let entry = match request.snapshot.follow(id, request.item) {
            Err(_) if id != top => continue,
            entry => entry?,
        };
        let tile = request.snapshot.item(entry)?;
        let finer = tile.value()?.references().map(|(_, id)| id);
        queue.extend(finer.filter(|&id| id.type_hash() == Tile::ID && seen.insert(id)));
        size += tile.bytes().len();
        unit.copy(&tile)?;
    }
    let unit = unit.into_bytes()?;
    let mut storage = Storage::with_capacity(2 * unit.len() + (64 << 10));
    storage.load_bytes(&unit)?;
    Ok(storage)
}

/// Four vertices for each face that no neighbour covers.
fn faces(
    request: &PreviewRequest,
    top: ItemId,
    palette: &[[u8; 4]],
    progress: &Progress,
) -> Result<Faces, Failure> {
    let storage = load_tiles(request, top, progress)?;
    let view = Ref::<Tile>::from_id(top).and_then(|top| OctreeView::new(&storage, top));
    let view = view.ok_or("this tile is a part of an octree: select the top tile")?;
    let nodes_down_to = |level: u8| {
        let mut nodes = Vec::new();
        view.walk(|node| {
            let opens = node.below == Below::Children && node.cell.level() > level;
            if !opens {
                nodes.push(node);
            }
            opens && nodes.len() <= MAX_NODES
        });
        (nodes.len() <= MAX_NODES).then_some(nodes)
    };
    let nodes = (0..u8::MAX).find_map(nodes_down_to).unwrap_or_default();
    let coarse = nodes.iter().filter(|node| node.below != Below::Nothing);
    let block_width = coarse.map(|node| node.cell.width()).max().unwrap_or(1);
    let mut vertices = Vec::new();
    for node in nodes {
        progress.check()?;
        add_faces(&view, node, colour(node.material.get(), palette), &mut vertices);
    }
    Ok(Faces { vertices, block_width })
}

fn add_faces(view: &OctreeView<'_>, node: Node, colour: Vec4, vertices: &mut Vec<Vertex>) {
    let (corner, width) = (UVec3::from(node.cell.corner()), node.cell.width());
    for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
        let mut beyond = corner;
        beyond[axis] = if is_far { corner[axis] + width } else { corner[axis].wrapping_sub(1) };
        let is_inside = beyond[axis] < view.width();
        let neighbour = is_inside.then(|| view.get(beyond.into())).flatten();
        if neighbour.is_some_and(|it| it.cell.width() >= width || node.below == Below::Children) {
            continue;
        }
        let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * width as f32);
        let origin = corner.as_vec3() + if is_far { out } else { Vec3::ZERO };
        let vertex = |position| Vertex { position, normal: Vec3::ZERO, uv: Vec2::ZERO, colour };
        vertices.extend([origin, origin + u, origin + v, origin + u + v].map(vertex));
    }
}

/// A material's colour. A material that is not in the palette gets a hue from its number.
fn colour(material: u16, palette: &[[u8; 4]]) -> Vec4 {
    let made_up =
        || Hsva::new((f32::from(material) * 0.618).fract(), 0.6, 0.7, 1.0).to_srgba_unmultiplied();
    let bytes = palette.get(usize::from(material) - 1).copied().unwrap_or_else(made_up);
    Vec4::from(bytes.map(f32::from)) / 255.0
}
