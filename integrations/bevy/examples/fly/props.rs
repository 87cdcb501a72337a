//! The models that stand in the landscape: generated ones, or the user's.

use crate::{gltf_file, landscape::noise};
use bevy::{math::Affine3A, prelude::*};
use image::RgbImage;
use lip::Storage;
use lip_assets::{Bounds, Model};
use lip_stream::{Loader, Mount};
use std::{fs, path::Path};

pub(crate) struct Prop {
    pub(crate) model: String,
    /// Puts it on the origin, at a size that suits the landscape.
    pub(crate) fit: Transform,
    /// How often it is chosen, beside the others.
    pub(crate) weight: usize,
}

/// Saves a tree, a house and a tower in `art/props`.
pub(crate) fn generate(art: &Path) -> Result<Vec<Prop>> {
    let folder = art.join("props");
    fs::create_dir_all(&folder)?;
    let paint = |name: &str, color: Vec3, courses: Vec2| {
        let texel = |x, y| {
            let mut brick = uvec2(x, y).as_vec2() / 512.0 * courses;
            brick.x += 0.5 * brick.y.floor();
            let joint = if brick.fract().min_element() < 0.1 { 0.6 } else { 1.0 };
            let shade = 0.7 + 0.3 * noise(brick.floor() * 7.0) + 0.2 * noise(brick * 9.0);
            (color * joint * shade).to_array().map(|it| it as u8).into()
        };
        RgbImage::from_fn(512, 512, texel).save(folder.join(name))
    };
    paint("needles.png", vec3(44.0, 104.0, 56.0), vec2(24.0, 24.0))?;
    paint("stones.png", vec3(206.0, 196.0, 176.0), vec2(20.0, 20.0))?;
    paint("tiles.png", vec3(190.0, 78.0, 52.0), vec2(18.0, 26.0))?;

    let raised = |mesh: Mesh, y: f32| mesh.translated_by(Vec3::Y * y);
    let cone = |radius, height, sides, y| {
        raised(Cone { radius, height }.mesh().resolution(sides).build(), y)
    };
    let mut crown = cone(2.6, 6.0, 9, 3.0);
    crown.merge(&cone(1.9, 5.5, 9, 6.0))?;
    let tower = raised(Cylinder::new(3.5, 24.0).into(), 8.0);
    let models = [
        ("tree", 40, vec![(crown, "needles.png")]),
        (
            "house",
            4,
            vec![
                (raised(Cuboid::new(7.0, 9.0, 7.0).into(), 0.5), "stones.png"),
                (
                    cone(6.2, 4.0, 4, 7.0).rotated_by(Quat::from_rotation_y(45_f32.to_radians())),
                    "tiles.png",
                ),
            ],
        ),
        ("tower", 1, vec![(tower, "stones.png"), (cone(4.6, 8.0, 20, 24.0), "tiles.png")]),
    ];
    let save = |(name, weight, parts): (&str, usize, Vec<_>)| {
        let model = format!("props/{name}.gltf");
        gltf_file::save(&art.join(&model), &parts)?;
        Ok(Prop { model, fit: Transform::IDENTITY, weight })
    };
    models.into_iter().map(save).collect()
}

/// The side of the box that each of the user's models is fitted into, in metres.
const SIZE: f32 = 16.0;

/// Measures each model of an archive that has something to draw. Also gives the largest's bytes.
pub(crate) fn survey(archive: &Path) -> Result<(Vec<Prop>, usize)> {
    let mut loader = Loader::new(Storage::with_capacity(1 << 30))?;
    loader.mount(Mount::open(archive)?);
    let (mut props, mut largest) = (Vec::new(), 0);
    for name in loader.mounted::<Model>().into_iter().filter_map(|item| item.name) {
        let model = loader.load::<Model>(&name);
        loader.wait(&model)?;
        largest = largest.max(model.progress().total_bytes as usize);
        if let Some((min, max)) = bounds(&loader.storage()[model.reference()], loader.storage()) {
            let scale = SIZE / (max - min).max_element();
            let foot = min.midpoint(max).with_y(min.y);
            let fit = Transform::from_translation(-foot * scale).with_scale(Vec3::splat(scale));
            props.extend(scale.is_finite().then_some(Prop { model: name, fit, weight: 1 }));
        }
    }
    Ok((props, largest))
}

/// The corners of a box around the model's first scene.
fn bounds(model: &Model, storage: &Storage) -> Option<(Vec3, Vec3)> {
    let roots = model.scenes.first()?.roots.iter();
    let (mut open, mut corners) =
        (Vec::from_iter(roots.map(|&it| (it, Affine3A::IDENTITY))), Vec::new());
    while let Some((index, parent)) = open.pop() {
        let node = &model.nodes[index as usize];
        let place = parent * affine(&node.transform);
        let copies = node.instances.iter().map(|instance| place * affine(instance));
        for copy in copies.chain(node.instances.is_empty().then_some(place)) {
            for primitive in storage.get(node.mesh).into_iter().flat_map(|mesh| &mesh.primitives) {
                let Bounds { min, max } = primitive.bounds;
                corners.extend([min, max].map(|it| copy.transform_point3(it.into())));
            }
        }
        open.extend(node.children.iter().map(|&child| (child, place)));
    }
    Some((corners.iter().copied().reduce(Vec3::min)?, corners.into_iter().reduce(Vec3::max)?))
}

fn affine(transform: &lip_assets::Transform) -> Affine3A {
    let lip_assets::Transform { translation, rotation, scale } = *transform;
    Affine3A::from_scale_rotation_translation(
        scale.into(),
        Quat::from_array(rotation),
        translation.into(),
    )
}
