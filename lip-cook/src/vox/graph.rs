//! Walks a file's scene graph, and finds where each model is placed.

use super::chunks::{Contents, NodeKind, Properties};
use crate::Step;
use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec3};
use lip_assets::VoxelInstance;

/// The maximum number of nodes to visit. A node may be in several groups, so a small graph can
/// expand to any size.
const MAX_VISITS: usize = 1 << 20;

/// An instance's name is truncated to this many bytes.
const MAX_NAME: usize = 256;

/// What a node inherits from its ancestors. The numbers are integers, which `f64` holds exactly.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    rotation: DMat3,
    translation: DVec3,
    name: &'a str,
    layer: &'a str,
    is_hidden: bool,
}

const AT_ROOT: Inherited<'_> = Inherited {
    rotation: DMat3::IDENTITY,
    translation: DVec3::ZERO,
    name: "",
    layer: "",
    is_hidden: false,
};

/// Returns the scene's instances. If the file has no scene graph, or a broken one, each model is
/// placed at the origin.
pub(super) fn place(contents: &Contents<'_>, step: &mut Step<'_>) -> Result<Vec<VoxelInstance>> {
    if !contents.nodes.is_empty() {
        match walk(contents, step) {
            Ok(instances) => return Ok(instances),
            Err(error) => step.warn(format_args!("its scene graph is left out: {error:#}")),
        }
    }
    (0..contents.models.len() as u32).map(|model| instance(contents, model, AT_ROOT)).collect()
}

fn walk(contents: &Contents<'_>, step: &mut Step<'_>) -> Result<Vec<VoxelInstance>> {
    let (mut instances, mut pending, mut visits) = (Vec::new(), vec![(0, AT_ROOT)], 0);
    while let Some((id, mut inherited)) = pending.pop() {
        visits += 1;
        ensure!(
            visits + pending.len() <= MAX_VISITS,
            "it has a cycle, or more than {MAX_VISITS} nodes"
        );
        let node = contents.nodes.get(&id).with_context(|| format!("there is no node {id}"))?;
        inherited.name = node.properties.get("_name").map_or(inherited.name, String::as_str);
        inherited.is_hidden |= is_hidden(&node.properties);
        let frame_count = match &node.kind {
            NodeKind::Transform { child, layer, frames } => {
                if let Some(layer) = contents.layers.get(layer) {
                    inherited.layer = layer.get("_name").map_or("", String::as_str);
                    inherited.is_hidden |= is_hidden(layer);
                }
                if let Some(frame) = frames.first() {
                    let (rotation, translation) = transform(frame)
                        .with_context(|| format!("node {id} has a bad transform"))?;
                    inherited.translation += inherited.rotation * translation;
                    inherited.rotation *= rotation;
                }
                pending.push((*child, inherited));
                frames.len()
            }
            NodeKind::Group { children } => {
                pending.extend(children.iter().rev().map(|&child| (child, inherited)));
                1
            }
            NodeKind::Shape { models } => {
                instances.extend(
                    models
                        .first()
                        .map(|&model| instance(contents, model, inherited))
                        .transpose()?,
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

/// Decodes a packed rotation matrix. Bits 0-1 and 2-3 give the column of the non-zero entry in the
/// first and second row. Bits 4-6 give the signs of the three rows.
fn rotation(bits: u8) -> Option<DMat3> {
    let (first, second) = (usize::from(bits & 3), usize::from(bits >> 2 & 3));
    let third =
        (0..3).find(|&column| column != first && column != second).filter(|_| first != second)?;
    let row = |row: u8, column: usize| {
        DVec3::AXES.get(column).map(|&axis| if bits >> (4 + row) & 1 == 1 { -axis } else { axis })
    };
    Some(DMat3::from_cols(row(0, first)?, row(1, second)?, row(2, third)?).transpose())
}

/// Makes one instance. A node's translation gives the position of the model's centre, rounded down
/// to a voxel's corner.
fn instance(
    contents: &Contents<'_>,
    model: u32,
    inherited: Inherited<'_>,
) -> Result<VoxelInstance> {
    let size = contents
        .models
        .get(model as usize)
        .with_context(|| format!("there is no model {model}"))?
        .size;
    let corner = inherited.translation
        - inherited.rotation * DVec3::from(size.map(|side| f64::from(side / 2)));
    ensure!(corner.abs().max_element() <= i32::MAX.into(), "model {model} lies too far away");
    let short = |name: &str| name[..name.floor_char_boundary(MAX_NAME)].into();
    Ok(VoxelInstance {
        name: short(inherited.name),
        layer: short(inherited.layer),
        model,
        rotation: inherited
            .rotation
            .transpose()
            .to_cols_array_2d()
            .map(|row| row.map(|it| it as i8)),
        translation: corner.as_ivec3().into(),
        hidden: inherited.is_hidden,
    })
}
