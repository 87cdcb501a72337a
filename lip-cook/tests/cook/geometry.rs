//! What is done to vertices.

use crate::{
    fixtures::{Gltf, data_uri, swatch},
    project::{Project, named, warnings},
};
use lip_assets::{Components, Geometry, Indices, Mesh, Primitive, Semantic, Topology};
use serde_json::json;

fn cooked(gltf: &Gltf, settings: &str) -> (Primitive, Geometry, Vec<String>) {
    let project = Project::new();
    let report = project.write("a.gltf", gltf.bytes()).rule("*", settings).cook();
    let storage = project.storage();
    let primitive = named::<Mesh>(&storage, "a.gltf#Mesh0").primitives[0].clone();
    let geometry = storage[primitive.geometry].clone();
    (primitive, geometry, warnings(&report).into_iter().map(Into::into).collect())
}

/// An attribute's value at each corner of the finest level.
pub(crate) fn corners(
    primitive: &Primitive,
    geometry: &Geometry,
    semantic: Semantic,
) -> Vec<Vec<f64>> {
    let stream = geometry.attribute(&semantic).unwrap();
    let (values, width) = (stream.values(), usize::from(stream.width));
    let indices = geometry
        .indices
        .as_ref()
        .map_or_else(|| (0..geometry.vertex_count() as u32).collect(), Indices::values);
    indices[..primitive.lods[0].count as usize]
        .iter()
        .map(|&it| values[it as usize * width..][..width].to_vec())
        .collect()
}

#[test]
fn missing_normals_are_flat_and_tangents_follow_the_image() {
    let mut gltf = Gltf::square();
    let map = gltf.texture(&data_uri(&swatch(4, [128, 128, 255, 255])));
    gltf.material(json!({"normalTexture": map}));
    // The target folds the square's last corner up by 45 degrees.
    gltf.primitive()["targets"] =
        json!([{"POSITION": gltf.floats(&[[0.; 3], [0.; 3], [0.; 3], [0., 0., 0.5_f32.sqrt()]])}]);
    let (primitive, geometry, _) = cooked(&gltf, "");
    assert_eq!(corners(&primitive, &geometry, Semantic::Normal), [[0., 0., 1.]; 6]);
    assert_eq!(corners(&primitive, &geometry, Semantic::Tangent), [[1., 0., 0., 1.]; 6]);
    let change = geometry.targets[0]
        .displacements
        .iter()
        .find(|it| it.semantic == Semantic::Normal)
        .unwrap()
        .stream
        .values();
    assert!(
        change
            .chunks(3)
            .any(|it| (it[0] - 0.5).abs() < 1e-6 && (it[2] + 1.0 - 0.5_f64.sqrt()).abs() < 1e-6),
        "{change:?}"
    );

    gltf.primitive()["targets"].take();
    gltf.attribute("TEXCOORD_0", &[[1., 1.], [0., 1.], [0., 0.], [1., 0.]]);
    gltf.attribute("NORMAL", &[[0., 0., 2.]; 4]);
    let (primitive, geometry, _) = cooked(&gltf, "");
    assert_eq!(
        (corners(&primitive, &geometry, Semantic::Tangent), geometry.vertex_count()),
        (vec![vec![-1., 0., 0., -1.]; 6], 4)
    );
}

#[test]
fn strips_fans_and_loops_become_what_every_gpu_draws() {
    let strip = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]];
    for (mode, positions) in [(5, strip), (6, [strip[0], strip[1], strip[3], strip[2]])] {
        let mut gltf = Gltf::of(&positions);
        gltf.primitive()["mode"] = mode.into();
        let (primitive, geometry, _) = cooked(&gltf, "");
        assert_eq!(
            (primitive.topology, corners(&primitive, &geometry, Semantic::Normal)),
            (Topology::Triangles, vec![vec![0., 0., 1.]; 6])
        );
    }
    let mut gltf = Gltf::of(&strip);
    gltf.primitive()["mode"] = 2.into();
    let (primitive, geometry, _) = cooked(&gltf, "");
    assert_eq!(
        (primitive.topology, geometry.indices.as_ref().unwrap().values()),
        (Topology::LineStrip, vec![0, 1, 2, 3, 0])
    );
}

/// Smooth hills of 32 by 32 squares, whose triangles come in no order and share no vertex.
fn hills() -> Gltf {
    let corner =
        |x: u32, y: u32| [x as f32, y as f32, (x as f32 / 9.0).sin() * (y as f32 / 9.0).cos()];
    let square = |it: u32| {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| corner(it % 32 + x, it / 32 + y));
        [[a, b, c], [a, c, d]]
    };
    let mut triangles = Vec::from_iter((0..32 * 32).flat_map(square));
    fastrand::Rng::with_seed(1).shuffle(&mut triangles);
    let mut gltf = Gltf::of(triangles.as_flattened());
    gltf.attribute("NORMAL", &vec![[0., 0., 1.]; 3 * triangles.len()]);
    gltf
}

#[test]
fn optimising_keeps_every_triangle_and_halves_the_work_of_the_vertex_shader() {
    let triangles = |(primitive, geometry, _): &(Primitive, Geometry, _)| {
        let corners = corners(primitive, geometry, Semantic::Position);
        let turned = |it: &[Vec<f64>]| {
            (0..3).map(|first| format!("{:?}", [&it[first..], &it[..first]].concat())).min()
        };
        let mut all = Vec::from_iter(corners.chunks(3).map(turned));
        all.sort();
        all
    };
    let (plain, optimised) =
        (cooked(&hills(), "gltf = { optimize = false, lods = 0 }"), cooked(&hills(), ""));
    assert_eq!(triangles(&plain), triangles(&optimised));
    assert_eq!([plain.1.vertex_count(), optimised.1.vertex_count()], [6144, 33 * 33]);
    let indices = &optimised.1.indices.as_ref().unwrap().values()[..6144];
    assert!(meshopt::analyze_vertex_cache(indices, 33 * 33, 16, 0, 0).acmr < 0.8);
}

#[test]
fn each_level_of_detail_has_fewer_triangles_and_more_error() {
    let (primitive, geometry, _) = cooked(&hills(), "gltf.lods = 3");
    let lods = &primitive.lods;
    assert_eq!((lods.len(), lods[0].count, lods[0].error), (4, 6144, 0.0));
    assert!(lods.windows(2).all(|it| it[1].count <= it[0].count / 2
        && it[1].first == it[0].first + it[0].count
        && it[1].error > it[0].error));
    assert!(
        lods[3].error < 0.2
            && geometry.indices.as_ref().unwrap().values().len() as u32
                == lods[3].first + lods[3].count
    );
    assert_eq!(
        [primitive.lod_within(0.0), primitive.lod_within(lods[2].error)],
        [&lods[0], &lods[2]]
    );
}

#[test]
fn attributes_get_16_bits_where_that_loses_nothing_that_shows() {
    let mut gltf = Gltf::square();
    gltf.attribute("TEXCOORD_1", &[[0., 7.5]; 4]);
    gltf.attribute("COLOR_0", &[[1., 0., 0.2]; 4]);
    gltf.attribute("JOINTS_0", &[[0., 1., 255., 0.]; 4]);
    gltf.attribute("WEIGHTS_0", &[[0.33, 0.33, 0., 0.33]; 4]);
    let (primitive, geometry, _) = cooked(&gltf, "");
    let is_float =
        |semantic| matches!(geometry.attribute(&semantic).unwrap().components, Components::F32(_));
    assert_eq!(
        [Semantic::Position, Semantic::Normal, Semantic::TexCoord(0), Semantic::TexCoord(1)]
            .map(is_float),
        [true, false, false, true]
    );
    let first = |semantic| corners(&primitive, &geometry, semantic).remove(0);
    assert_eq!(
        [first(Semantic::Color(0)), first(Semantic::Joints(0))],
        [[1., 0., 0.2, 1.], [0., 1., 0., 0.]]
    );
    assert_eq!(first(Semantic::Weights(0)).iter().sum::<f64>(), 1.0);
    assert!(
        geometry
            .attributes
            .iter()
            .all(|it| it.stream.stride() % 4 == 0
                && it.stream.bytes().len() == 4 * it.stream.stride())
    );
}

#[test]
fn an_attribute_that_does_not_fit_is_left_out_by_name() {
    let mut gltf = Gltf::square();
    gltf.attribute("COLOR_0", &[[1.; 3]; 3]);
    gltf.attribute("NORMAL", &[[0.; 3]; 4]);
    gltf.indices(&[0, 1, 2, 3]);
    let (primitive, geometry, warnings) = cooked(&gltf, "");
    assert_eq!(
        warnings,
        [
            "meshes[0].primitives[0]: COLOR_0 is left out, since it has 3 elements for 4 vertices",
            "meshes[0].primitives[0] loses 1 of its indices, which make no triangle"
        ]
    );
    assert_eq!(corners(&primitive, &geometry, Semantic::Normal), [[0., 0., 1.]; 3]);
}

#[test]
fn a_stream_widens_to_the_floats_that_a_shader_sees() {
    let stream =
        |components, width, normalized| lip_assets::Stream { components, width, normalized };
    let normals = stream(Components::I16([32_767, -32_768, 0, 9].into()), 3, true);
    assert_eq!(normals.vectors(), [[1.0, -1.0, 0.0, 1.0]]);
    let joints = stream(Components::U8([7, 255, 9, 9, 1, 2, 9, 9].into()), 2, false);
    assert_eq!(joints.vectors(), [[7.0, 255.0, 0.0], [1.0, 2.0, 0.0]]);
    assert_eq!(joints.vectors(), [[7.0], [1.0]]);
}
