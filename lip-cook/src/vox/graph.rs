//! Walks a file's scene graph, and gives each model its places.

use super::chunks::{Contents, NodeKind, Properties};
use crate::Step;
use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec3};
use lip_assets::VoxelInstance;

/// The most nodes that a walk passes. A node may be in several groups, so a few can stand for any number.
const MAX_VISITS: usize = 1 << 20;

/// Of a longer name, an instance keeps this many bytes.
const MAX_NAME: usize = 256;

/// What the nodes above a node have said. The numbers are whole, and doubles hold them exactly.
#[derive(Clone, Copy)]
struct Above<'a> {
    rotation: DMat3,
    translation: DVec3,
    name: &'a str,
    layer: &'a str,
    is_hidden: bool,
}

const TOP: Above<'_> = Above {
    rotation: DMat3::IDENTITY,
    translation: DVec3::ZERO,
    name: "",
    layer: "",
    is_hidden: false,
};

/// If the file has no graph, or one that cannot be followed, each model is placed at the origin.
pub(super) fn place(contents: &Contents<'_>, step: &mut Step<'_>) -> Result<Vec<VoxelInstance>> {
    if !contents.nodes.is_empty() {
        match walk(contents, step) {
            Ok(instances) => return Ok(instances),
            Err(error) => step.warn(format_args!("its scene graph is left out: {error:#}")),
        }
    }
    (0..contents.models.len() as u32).map(|model| instance(contents, model, TOP)).collect()
}

fn walk(contents: &Contents<'_>, step: &mut Step<'_>) -> Result<Vec<VoxelInstance>> {
    let (mut instances, mut open, mut visits) = (Vec::new(), vec![(0, TOP)], 0);
    while let Some((id, mut above)) = open.pop() {
        visits += 1;
        ensure!(
            visits + open.len() <= MAX_VISITS,
            "it has a cycle, or more than {MAX_VISITS} nodes"
        );
        let node = contents.nodes.get(&id).with_context(|| format!("there is no node {id}"))?;
        above.name = node.properties.get("_name").map_or(above.name, String::as_str);
        above.is_hidden |= is_hidden(&node.properties);
        let frame_count = match &node.kind {
            NodeKind::Transform { child, layer, frames } => {
                if let Some(layer) = contents.layers.get(layer) {
                    above.layer = layer.get("_name").map_or("", String::as_str);
                    above.is_hidden |= is_hidden(layer);
                }
                if let Some(frame) = frames.first() {
                    let (rotation, translation) = transform(frame)
                        .with_context(|| format!("node {id} has a bad transform"))?;
                    above.translation += above.rotation * translation;
                    above.rotation *= rotation;
                }
                open.push((*child, above));
                frames.len()
            }
            NodeKind::Group { children } => {
                open.extend(children.iter().rev().map(|&child| (child, above)));
                1
            }
            NodeKind::Shape { models } => {
                instances.extend(
                    models.first().map(|&model| instance(contents, model, above)).transpose()?,
                );
                models.len()
            }
        };
        if frame_count > 1 {
            step.warn("its animation is left out: models are placed as in the first frame");
        }
    }
    Ok(instances)
}

fn is_hidden(properties: &Properties) -> bool {
    properties.get("_hidden").is_some_and(|it| it == "1")
}

fn transform(frame: &Properties) -> Option<(DMat3, DVec3)> {
    let numbers =
        frame.get("_t").map_or("0 0 0", String::as_str).split_whitespace().map(str::parse::<i32>);
    let translation = <[i32; 3]>::try_from(numbers.collect::<Result<Vec<_>, _>>().ok()?).ok()?;
    let rotation = frame
        .get("_r")
        .map_or(Some(DMat3::IDENTITY), |text| rotation(text.trim().parse().ok()?))?;
    Some((rotation, translation.map(f64::from).into()))
}

/// Two bits each say where the first two rows have their 1, and three more give the rows' signs.
fn rotation(bits: u8) -> Option<DMat3> {
    let (first, second) = (usize::from(bits & 3), usize::from(bits >> 2 & 3));
    let third =
        (0..3).find(|&column| column != first && column != second).filter(|_| first != second)?;
    let row = |row: u8, column: usize| {
        DVec3::AXES.get(column).map(|&axis| if bits >> (4 + row) & 1 == 1 { -axis } else { axis })
    };
    Some(DMat3::from_cols(row(0, first)?, row(1, second)?, row(2, third)?).transpose())
}

/// A node places the middle of its model, rounded down to a corner of a voxel.
fn instance(contents: &Contents<'_>, model: u32, above: Above<'_>) -> Result<VoxelInstance> {
    let size = contents
        .models
        .get(model as usize)
        .with_context(|| format!("there is no model {model}"))?
        .size;
    let corner =
        above.translation - above.rotation * DVec3::from(size.map(|side| f64::from(side / 2)));
    ensure!(corner.abs().max_element() <= i32::MAX.into(), "model {model} lies too far away");
    let short = |name: &str| name[..name.floor_char_boundary(MAX_NAME)].into();
    Ok(VoxelInstance {
        name: short(above.name),
        layer: short(above.layer),
        model,
        rotation: above.rotation.transpose().to_cols_array_2d().map(|row| row.map(|it| it as i8)),
        translation: corner.as_ivec3().into(),
        hidden: above.is_hidden,
    })
}
