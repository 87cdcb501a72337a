//! A scene graph: named nodes with a transform, children, tags, and perhaps a model or a light.
//!
//! Nodes name their children by index, as in glTF, since bitcode and epserde have no recursive types.

use super::{mesh::Vec3, shape::prelude::*};

choices! {
    enum LightKind { Point, Spot, Sun }
}

plain! {
    struct Quat { x: f32, y: f32, z: f32, w: f32 }
    struct Transform { translation: Vec3, rotation: Quat, scale: Vec3 }
}

records! {
    struct Prop, PropArgs { mesh: Text, materials: List<Text>, casts_shadow: bool }
    struct Light, LightArgs { kind: LightKind, color: Vec3, reach: f32 }
    struct SceneNode, SceneNodeArgs {
        name: Text, transform: Transform, children: List<u32>, tags: List<Text>,
        model: Maybe<Prop>, light: Maybe<Light>,
    }
    struct SceneGraph, SceneGraphArgs { name: Text, nodes: List<SceneNode> }
}

const PROPS: &[&str] = &["wall", "tower", "barrel", "oak_tree", "gate", "lantern", "market_stall"];
const SURFACES: &[&str] = &["stone", "mossy_stone", "oak", "iron", "cloth", "thatch", "glass"];
const TAGS: &[&str] = &["static", "breakable", "climbable", "cover", "navigation_blocker"];

pub(crate) fn generate(rng: &mut Rng, count: usize) -> SceneGraph {
    let mut nodes: Vec<_> = (0..count).map(|index| node(rng, index)).collect();
    for child in 1..count {
        nodes[rng.range(child.saturating_sub(32)..child)].children.push(child as u32);
    }
    SceneGraph { name: "castle".into(), nodes }
}

fn node(rng: &mut Rng, index: usize) -> SceneNode {
    let (prop, y, size) = (rng.pick(PROPS), rng.float(-1.0..1.0), rng.pick(&[1.0, 1.0, 0.5, 2.0]));
    SceneNode {
        name: format!("{prop}_{index}"),
        transform: Transform {
            translation: Vec3::random(rng, 100.0),
            rotation: Quat { x: 0.0, y, z: 0.0, w: (1.0 - y * y).sqrt() },
            scale: Vec3 { x: size, y: size, z: size },
        },
        children: Vec::new(),
        tags: rng.list(0..3, |rng| rng.pick(TAGS).into()),
        model: rng.maybe(0.7, |rng| Prop {
            mesh: format!("meshes/{prop}_{}", rng.range(0..20)),
            materials: rng.list(1..4, |rng| format!("materials/{}", rng.pick(SURFACES))),
            casts_shadow: rng.chance(0.8),
        }),
        light: rng.maybe(0.05, |rng| Light {
            kind: rng.pick(LightKind::ALL),
            color: Vec3 { x: 1.0, y: rng.float(0.5..1.0), z: rng.float(0.2..1.0) },
            reach: rng.float(1.0..30.0),
        }),
    }
}
