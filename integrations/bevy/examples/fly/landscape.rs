//! Generates the ground: a mesh and a texture for each cell.

use crate::gltf_file;
use bevy::{mesh::VertexAttributeValues, prelude::*};
use image::RgbImage;
use std::path::Path;

/// The side of a cell in metres. The sea is at a height of 0.
pub(crate) const CELL: f32 = 100.0;
const QUADS: u32 = 48;
const TEXELS: u32 = 1024;

/// From 0 to 1, and the same for the same point.
fn random(point: IVec2) -> f32 {
    let seed =
        (point.x as u32).wrapping_mul(0x9e37_79b1) ^ (point.y as u32).wrapping_mul(0x85eb_ca6b);
    let mixed = (seed ^ (seed >> 15)).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ (mixed >> 13)).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

/// From 0 to 1, with features about one unit apart.
pub(crate) fn noise(point: Vec2) -> f32 {
    let (corner, within) = (point.floor().as_ivec2(), point - point.floor());
    let weight = within * within * (3.0 - 2.0 * within);
    let row = |y| random(corner + ivec2(0, y)).lerp(random(corner + ivec2(1, y)), weight.x);
    row(0).lerp(row(1), weight.y)
}

pub(crate) fn height(place: Vec2) -> f32 {
    let octave = |size: f32, height: f32| height * (noise(place / size + size) - 0.5);
    let land =
        14.0 + octave(260.0, 70.0) + octave(95.0, 30.0) + octave(37.0, 9.0) + octave(13.0, 2.0);
    land + 0.012 * land.max(0.0).powi(2)
}

pub(crate) fn normal(place: Vec2) -> Vec3 {
    let slope = |step: Vec2| height(place - step) - height(place + step);
    vec3(slope(Vec2::X), 2.0, slope(Vec2::Y)).normalize()
}

pub(crate) fn middle(cell: UVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * CELL
}

pub(crate) fn model_name(cell: UVec2) -> String {
    format!("ground/{}_{}.gltf", cell.x, cell.y)
}

/// Saves a cell's model and its image, unless an earlier run has.
pub(crate) fn save(art: &Path, cell: UVec2) -> Result {
    let model = art.join(model_name(cell));
    if model.exists() {
        return Ok(());
    }
    let image = format!("{}_{}.png", cell.x, cell.y);
    let corner = cell.as_vec2() * CELL;
    let texel = |x, y| color(corner + uvec2(x, y).as_vec2() / (TEXELS - 1) as f32 * CELL).into();
    RgbImage::from_fn(TEXELS, TEXELS, texel).save(model.with_file_name(&image))?;

    let mut mesh = Plane3d::default().mesh().size(CELL, CELL).subdivisions(QUADS - 1).build();
    let mut normals = Vec::new();
    if let Some(VertexAttributeValues::Float32x3(positions)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        for [x, y, z] in positions {
            let place = middle(cell) + vec2(*x, *z);
            *y = height(place);
            normals.push(normal(place));
        }
    }
    mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, normals);
    gltf_file::save(&model, &[(mesh, &image)])
}

fn color(place: Vec2) -> [u8; 3] {
    let (patches, grain) =
        (noise(place / 9.0), 0.6 * noise(place * 0.9) + 0.4 * noise(place * 4.0));
    let height = height(place) + 3.0 * (patches + grain - 1.0);
    let from = |start: f32, end: f32| ((height - start) / (end - start)).clamp(0.0, 1.0);
    let grass = vec3(62.0, 118.0, 44.0).lerp(vec3(128.0, 150.0, 58.0), patches);
    let rock = vec3(122.0, 112.0, 100.0) * (0.8 + 0.35 * noise(vec2(height * 1.3, place.x / 30.0)));
    let color = vec3(214.0, 194.0, 142.0)
        .lerp(grass, from(1.5, 4.0))
        .lerp(rock, from(32.0, 42.0))
        .lerp(Vec3::splat(240.0), from(62.0, 68.0));
    (color * (0.82 + 0.3 * grain)).to_array().map(|it| it as u8)
}
