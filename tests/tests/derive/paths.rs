//! `path!` takes Rust's way to a value, and gives the path that files use.

use crate::reloaded;
use lip::{Array, Lip, Opt, Path, Ptr, Weak, WeakArray, path};

#[derive(Lip)]
#[repr(C)]
struct Joint {
    #[lip(name = "b")]
    a: u8,
    #[lip(name = "a")]
    b: u8,
}

#[derive(Lip)]
#[repr(C)]
struct Bone {
    #[lip(base, name = "parent")]
    joint: Joint,
    limits: Limits,
}

#[derive(Lip)]
#[repr(C)]
struct Limits(u8, [u8; 3]);

#[derive(Lip)]
#[repr(C)]
struct Rig {
    bones: Array<Bone>,
    tail: Opt<Ptr<Bone>>,
    links: Array<Weak<u8>>,
    span: WeakArray<u8>,
}

fn text(path: impl Into<Path>) -> String {
    path.into().to_string()
}

#[test]
fn each_kind_of_step_is_spelled_as_the_grammar_has_it() {
    macro_rules! limits {
        ($range:expr) => {
            path!(Limits, 1[$range])
        };
    }

    let index = 1;
    assert_eq!(text(path!(Rig)), "");
    assert_eq!(text(path!(Rig, bones[index + 1].limits.1[0])), "bones[2].limits.1[0]");
    assert_eq!(text(path!(Array<Bone>, [index].limits)), "[1].limits");
    assert_eq!(text(path!(Rig, tail?.limits.0)), "tail.limits.0");
    assert_eq!(text(limits!(index..3)), "1[1..3]");
}

#[test]
fn a_path_reaches_renamed_members_and_those_of_a_base() {
    assert_eq!(text(path!(Rig, bones[0].a)), "bones[0].parent.b");

    let bone = |a| Bone { joint: Joint { a, b: a + 1 }, limits: Limits(0, [7, 8, 9]) };
    let links = [path!(Rig, bones[0].a), path!(Rig, bones[0].joint.b), path!(Rig, tail?.b)];
    let rig = reloaded(&Rig {
        bones: [bone(1)].into(),
        tail: Opt::Some(Ptr::new(bone(3))),
        links: links.map(Weak::from).into(),
        span: path!(Rig, bones[0].limits.1[1..3]).into(),
    });
    assert_eq!(rig.links.iter().flat_map(Weak::get).collect::<Vec<_>>(), [&1, &2, &4]);
    assert_eq!(rig.span.get().unwrap(), [8, 9]);
}
