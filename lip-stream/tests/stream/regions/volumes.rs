//! What volumes hold, and which shapes are refused.

use lip_stream::{
    limits::MAX_FACES,
    regions::{RegionError, RegionMap, Trigger, Volume},
};

const UP: [f32; 3] = [0.0, 5.0, 0.0];

fn flat<const N: usize>(corners: [[f32; 2]; N]) -> [[f32; 3]; N] {
    corners.map(|[x, z]| [x, 0.0, z])
}

#[test]
fn a_prism_holds_the_same_points_whichever_way_its_outline_turns() {
    let mut outline = flat([[0.0, 0.0], [10.0, 0.0], [10.0, 0.0], [0.0, 10.0]]);
    for _ in 0..2 {
        let wedge = Volume::prism(outline, UP).unwrap();
        let points =
            [[4.0, 1.0, 4.0], [0.0, 5.0, 0.0], [6.0, 1.0, 6.0], [1.0, 6.0, 1.0], [f32::NAN; 3]];
        assert_eq!(points.map(|point| wedge.contains(point)), [true, true, false, false, false]);
        assert_eq!(wedge.bounds(), [[0.0; 3], [10.0, 5.0, 10.0]]);
        outline.reverse();
    }
}

#[test]
fn faces_give_a_volume_its_bounds_even_where_four_meet() {
    let signs = (0..8).map(|i| [1, 2, 4].map(|bit| if i & bit == 0 { 1.0 } else { -1.0 }));
    let diamond = Volume::from_faces(signs.map(|it| ([it[0] * 3.0, 0.0, 0.0], it))).unwrap();
    assert!(diamond.bounds().as_flattened().iter().all(|it| (it.abs() - 3.0).abs() < 1e-4));
    assert!(diamond.contains([0.9, -0.9, 0.9]) && !diamond.contains([1.1, -1.1, 1.1]));
}

#[test]
fn what_is_no_convex_volume_is_refused_with_the_reason() {
    let x = [1.0, 0.0, 0.0];
    let cases = [
        (Volume::cuboid([0.0; 3], [f32::NAN; 3]), "NaN"),
        (Volume::cuboid([0.0; 3], [f32::INFINITY; 3]), "MAX_COORDINATE"),
        (Volume::prism(flat([]), UP), "no area"),
        (Volume::prism(flat([[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]), UP), "no area"),
        (Volume::prism(flat([[0.0, 0.0], [9.0, 0.0], [2.0, 2.0], [0.0, 9.0]]), UP), "dented"),
        (Volume::prism(std::iter::repeat(x), UP), "MAX_FACES"),
        (Volume::from_faces([(x, x); MAX_FACES]), "open"),
        (Volume::from_faces([(x, [0.0; 3])]), "zero"),
        (Volume::from_faces([([0.0; 3], x), (x, [-1.0, 0.0, 0.0])]), "nothing"),
    ];
    for (volume, why) in cases {
        let error = volume.unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn names_of_regions_are_compared_as_those_of_items() {
    let mut map = RegionMap::new();
    let docks = map.add("City/Docks", Trigger::Always).unwrap();
    assert_eq!(
        map.add("city\\docks", Trigger::Event),
        Err(RegionError::Duplicate("city\\docks".into()))
    );
    assert_eq!((map.find("city/docks"), map.ids().len()), (Some(docks), 1));
}
