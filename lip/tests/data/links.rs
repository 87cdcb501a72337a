//! Weak pointers: how they are authored, checked and copied.

use crate::{
    everything::{Ball, Collider},
    forge::{Forge, WORD},
    round_trip,
};
use lip::{Array, BadValue, ErrorKind, Lip, Map, Opt, Path, Poly, Ptr, Str, Weak, WeakArray, path};

#[derive(Lip, Clone, Debug)]
#[repr(C)]
struct Skeleton {
    bones: Array<Joint>,
}

#[derive(Lip, Clone, Debug)]
#[repr(C)]
struct Joint {
    name: Str,
    parent: Weak<Joint>,
    children: Array<Weak<Joint>>,
    skeleton: Weak<Skeleton>,
}

fn skeleton() -> Skeleton {
    let parents = [None, Some(0), Some(0), Some(2)];
    let bone = |i| Weak::from(path!(Skeleton, bones[i]));
    let joint = |(i, name): (usize, &str)| Joint {
        name: name.into(),
        parent: parents[i].map_or(Weak::NULL, bone),
        children: (0..4).filter(|&child| parents[child] == Some(i)).map(bone).collect(),
        skeleton: path!(Skeleton).into(),
    };
    Skeleton { bones: ["hip", "leg", "spine", "head"].into_iter().enumerate().map(joint).collect() }
}

fn ancestors(joint: &Joint) -> Vec<&str> {
    std::iter::successors(Some(joint), |joint| joint.parent.get())
        .map(|joint| &*joint.name)
        .collect()
}

#[test]
fn bones_point_at_their_parents_their_children_and_the_root() {
    assert!(skeleton().bones[3].parent.get().is_none());
    let loaded = round_trip(&skeleton());
    assert_eq!(ancestors(&loaded.bones[3]), ["head", "spine", "hip"]);
    let children = loaded.bones[0].children.iter().map(|child| &*child.get().unwrap().name);
    assert_eq!(children.collect::<Vec<_>>(), ["leg", "spine"]);
    assert!(std::ptr::eq(loaded.bones[1].skeleton.get().unwrap(), &*loaded));
    assert_eq!(loaded.bones[1].parent, loaded.bones[2].parent);
    assert_ne!(loaded.bones[1].parent, loaded.bones[3].parent);
    assert_eq!(format!("{:?}", loaded.bones[1].parent), "Weak(loaded)");
}

#[test]
fn a_navigation_mesh_of_many_links_loads_in_one_go() {
    #[derive(Lip)]
    #[repr(C)]
    struct NavMesh {
        corners: Array<[f32; 2]>,
        cells: Array<Cell>,
    }
    #[derive(Lip)]
    #[repr(C)]
    struct Cell {
        corners: WeakArray<[f32; 2]>,
        neighbours: Array<Weak<Cell>>,
    }
    let count = 10_000;
    let cell = |i| Cell {
        corners: path!(NavMesh, corners[i..i + 3]).into(),
        neighbours: [i + 1, i + count - 1]
            .map(|it| path!(NavMesh, cells[it % count]).into())
            .into(),
    };
    let mesh = round_trip(&NavMesh {
        corners: (0..count + 2).map(|i| [i as f32, 0.0]).collect(),
        cells: (0..count).map(cell).collect(),
    });
    let reached = (0..count + 5).fold(&mesh.cells[0], |cell, _| cell.neighbours[0].get().unwrap());
    assert_eq!(reached.corners.get().unwrap(), [[5.0, 0.0], [6.0, 0.0], [7.0, 0.0]]);
}

#[test]
fn a_copy_keeps_its_links_and_can_be_changed() {
    let mut copy = lip::to_authored(&*round_trip(&skeleton()));
    assert_eq!(copy.bones[3].parent.path().unwrap().to_string(), "bones[2]");
    copy.bones[2].name = "a much longer spine".into();
    copy.bones.push(Joint {
        name: "hat".into(),
        parent: path!(Skeleton, bones[3]).into(),
        ..copy.bones[1].clone()
    });
    assert_eq!(
        ancestors(&round_trip(&copy).bones[4]),
        ["hat", "head", "a much longer spine", "hip"]
    );
}

#[test]
fn a_clone_or_a_part_of_a_loaded_item_is_detached_and_cannot_be_written() {
    let loaded = round_trip(&skeleton());
    let error = lip::to_bytes(&Skeleton::clone(&loaded)).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Detached));
    assert_eq!(error.path().unwrap().to_string(), "bones[0].children[0]");

    assert!(matches!(lip::to_bytes(&loaded.bones[1]).unwrap_err().kind(), ErrorKind::Detached));
    assert_eq!(format!("{:?}", lip::to_authored(&loaded.bones[1]).parent), "Weak(detached)");
}

#[derive(Lip)]
#[repr(u8)]
enum Choice {
    Inline(u32),
    Boxed { value: Ptr<u32> },
}

#[derive(Lip)]
#[repr(C)]
struct Places<L> {
    link: L,
    grid: [[u32; 2]; 2],
    boxed: Opt<Ptr<u32>>,
    absent: Opt<Ptr<u32>>,
    inline: Opt<u32>,
    choices: [Choice; 2],
    scores: Map<Str, u32>,
    collider: Poly<dyn Collider>,
}

fn places<L>(link: L) -> Places<L> {
    Places {
        link,
        grid: [[1, 2], [3, 4]],
        boxed: Ptr::new(5).into(),
        absent: Opt::None,
        inline: 6.into(),
        choices: [Choice::Inline(7), Choice::Boxed { value: 8.into() }],
        scores: [("a".into(), 9)].into(),
        collider: Poly::new(Ball(10)),
    }
}

fn parsed(text: &str) -> Path {
    text.parse().unwrap()
}

#[test]
fn a_path_reaches_into_every_kind_of_owner_and_comes_back_from_a_copy() {
    for (path, value) in
        [("grid[1][0]", 3), ("boxed", 5), ("choices[1].Boxed.value", 8), ("scores[0].value", 9)]
    {
        let loaded = round_trip(&places(Weak::<u32>::to(parsed(path))));
        assert_eq!(loaded.link.get(), Some(&value));
        assert_eq!(lip::to_authored(&*loaded).link.path(), Some(&parsed(path)));
    }
    assert_eq!(round_trip(&places(Weak::<u16>::to(parsed("collider.0")))).link.get(), Some(&10));
    assert_eq!(
        round_trip(&places(Weak::<u32>::from(path!(Places<()>, boxed?)))).link.get(),
        Some(&5)
    );
    assert_eq!(
        round_trip(&places(WeakArray::<u32>::from(path!(Places<()>, grid[1])))).link.get(),
        Some(&[3, 4][..])
    );
    assert!(round_trip(&places(WeakArray::<u32>::to(parsed("grid[1][1..1]")))).link.is_null());
}

#[test]
fn a_path_that_leads_nowhere_is_refused_with_both_ends() {
    let cases = [
        ("grid[2][0]", "`[2]` is outside 2 elements"),
        ("grid[0][1..3]", "`[1..3]` is outside 2 elements"),
        ("gird", "this `Places<Weak<u32>>` has no `.gird`"),
        ("choices[0].Boxed.value", "this `Choice` has no `.Boxed`"),
        ("scores[0].key", "expected a `u32`, found a `Str`"),
        ("grid[0]", "a `Weak` points at one value, and a `WeakArray` at an array or a range"),
        ("absent", "an `Opt` on the way is `None`"),
        ("inline", "the target is in the payload of an enum"),
        ("choices[0].Inline.0", "the target is in the payload of an enum"),
    ];
    for (path, cause) in cases {
        let error = lip::to_bytes(&places(Weak::<u32>::to(parsed(path)))).unwrap_err().to_string();
        assert!(
            error
                .starts_with(&format!("Places<Weak<u32>>.link: cannot point at `{path}`: {cause}")),
            "{error}"
        );
    }
}

#[test]
fn a_weak_pointer_loads_only_at_the_address_of_an_owned_value_of_its_type() {
    type Subject = Places<Weak<u32>>;
    let original = Forge::of(&places(Weak::<u32>::to(parsed("boxed"))));
    let size = original.0.len() - original.head_size();
    let reachable = (0..size + 64).chain([usize::MAX - 3]).filter_map(|offset| {
        let loaded = lip::load::<Subject>(Forge(original.0.clone()).word(0, offset).sealed());
        loaded
            .map(|it| *it.link.get().unwrap())
            .inspect_err(|error| {
                assert!(matches!(error.kind(), ErrorKind::BadValue(BadValue::WeakTarget { .. })));
                assert_eq!(error.path(), Some(&parsed("link")));
            })
            .ok()
    });
    assert_eq!(reachable.collect::<Vec<_>>(), [1, 2, 3, 4, 5, 8, 9]);
}

#[test]
fn weak_arrays_with_one_offset_are_each_checked_for_length_and_type() {
    #[derive(Lip)]
    #[repr(C)]
    struct Views {
        first: WeakArray<u8>,
        second: WeakArray<u8>,
        flags: WeakArray<bool>,
        bytes: Array<u8>,
        more: Array<u8>,
    }
    let forge = || {
        let all = || path!(Views, bytes).into();
        Forge::of(&Views {
            first: all(),
            second: all(),
            flags: WeakArray::NULL,
            bytes: [0, 1, 2].into(),
            more: [3].into(),
        })
    };
    let shorter = lip::load::<Views>(forge().word(3, 2).sealed()).unwrap();
    assert_eq!(
        (shorter.first.get(), shorter.second.get()),
        (Some(&[0, 1, 2][..]), Some(&[0, 1][..]))
    );
    for (forge, member) in [
        (forge().word(3, 4), "second"),
        (forge().word(3, usize::MAX), "second"),
        (forge().word(3, 0), "second"),
        (forge().word(4, 10 * WORD).word(5, 3), "flags"),
    ] {
        assert_eq!(forge.error::<Views>().path(), Some(&parsed(member)));
    }
}

#[test]
fn a_validate_hook_can_follow_weak_pointers() {
    #[derive(Lip)]
    #[lip(validate = |it| if it.best.get() == it.scores.iter().max() { Ok(()) } else { Err("not the best") })]
    #[repr(C)]
    struct Table {
        best: Weak<u8>,
        scores: [u8; 3],
    }
    let table =
        |best| lip::to_bytes(&Table { best: path!(Table, scores[best]).into(), scores: [4, 9, 2] });
    assert_eq!(lip::load::<Table>(table(1).unwrap()).unwrap().best.get(), Some(&9));
    assert_eq!(table(2).unwrap_err().to_string(), "Table: not the best");
}

#[test]
fn paths_parse_as_they_print() {
    for text in ["", "a", "bones[3].pose", "[0][1..4]", "lods[].0.größe"] {
        assert_eq!(parsed(text).to_string(), text);
    }
    assert_eq!(parsed(" .bones [ 3 ] . pose\r\n"), parsed("bones[3].pose"));
    for text in ["a..b", "a[", "a[-1]", "a b", "a[1]b", "."] {
        assert!(
            matches!(text.parse::<Path>().unwrap_err().kind(), ErrorKind::PathSyntax { .. }),
            "{text}"
        );
    }
}
