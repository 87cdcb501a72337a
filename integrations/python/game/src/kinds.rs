//! Types that the Python tests spell out by hand, with the kinds of member that `Everything` lacks.

use crate::everything::{Ball, Collider, Command, Surface};
use half::{bf16, f16};
use lip::{
    Array, Block, FileRef, Lip, Map, Opt, Poly, Ptr, Ref, SoftRef, Str, Weak, WeakArray, path,
};
use std::num::NonZero;
use uuid::Uuid;

#[derive(Lip, Default)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Mesh {
    pub(crate) title: Str,
    pub(crate) positions: Array<[f32; 3]>,
    pub(crate) material: Ref<Material>,
    #[lip(default)]
    pub(crate) normals: Array<Vector>,
    #[lip(default)]
    pub(crate) uvs: Array<[f32; 2]>,
    #[lip(default)]
    pub(crate) indices: Block<16, u32>,
    #[lip(default)]
    pub(crate) vertices: Block<16, Vertex>,
}

/// A surface, with "quotes", a \ and
/// a second line in its documentation.
#[derive(Lip)]
#[lip(item, class = Auxiliary)]
#[repr(C)]
pub(crate) struct Material {
    /// From smooth to rough.
    #[lip(default = 0.5, alias = "gloss", range = 0.0..=1.0)]
    pub(crate) roughness: f32,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Text(pub(crate) Str);

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Script(Command);

/// Its elements have the members of a `Vector`, in another order.
#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Backwards(Array<BackwardVector>);

#[derive(Lip)]
#[repr(C)]
struct BackwardVector {
    z: f32,
    y: f32,
    x: f32,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Chain {
    next: Opt<Ptr<Chain>>,
    #[lip(default)]
    branches: Array<Chain>,
}

#[derive(Lip, Clone, Copy)]
#[repr(C)]
pub(crate) struct Vector {
    pub(crate) x: f32,
    pub(crate) y: f32,
    pub(crate) z: f32,
}

#[derive(Lip, Clone, Copy)]
#[repr(C)]
struct Quaternion {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}

/// It has gaps, whose sizes depend on the target.
#[derive(Lip, Clone, Copy)]
#[repr(C)]
pub(crate) struct Vertex {
    position: Vector,
    time: u64,
    weights: [Weight; 2],
    uv: [f16; 2],
    shade: u8,
}

#[derive(Lip, Clone, Copy)]
#[repr(C)]
struct Weight {
    share: f32,
    joint: u8,
}

#[derive(Lip, Clone, Copy)]
#[repr(C, align(16))]
struct Padded([f32; 3]);

#[derive(Lip, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
struct Gold(u32);

#[derive(Lip)]
#[repr(C)]
struct Prices(Map<Str, Gold>);

#[derive(Lip)]
#[repr(C)]
struct Pair<T>(T, T);

#[derive(Lip, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Side {
    Left,
    Right,
    None,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Kinds {
    least: i64,
    greatest: u64,
    count: NonZero<i8>,
    half: f16,
    brain: Array<bf16>,
    infinite: f32,
    letter: char,
    switches: Array<bool>,
    surface: Surface,
    id: Uuid,
    gold: Gold,
    prices: Prices,
    pair: Pair<i16>,
    rotation: Quaternion,
    matrix: [[f32; 2]; 2],
    maybe: Array<Opt<Opt<u8>>>,
    maybe_items: Array<Opt<Ref<Material>>>,
    commands: Array<Command>,
    colliders: Array<Poly<dyn Collider>>,
    by_cell: Map<[i8; 2], Side>,
    by_side: Map<Side, Str>,
    by_gold: Map<Gold, Ptr<bool>>,
    by_id: Map<Uuid, u8>,
    bytes: Block<16>,
    padded: Array<Padded>,
    vertices: Array<Vertex>,
    second_vertex: Weak<Vertex>,
    last_commands: WeakArray<Command>,
    later: SoftRef<Mesh>,
    music: FileRef,
    from: u8,
    str: u8,
    absent: Opt<u16>,
}

impl Kinds {
    /// `tests/samples.py` has the same value.
    pub(crate) fn sample() -> Self {
        let vertex = |index: u8| Vertex {
            position: Vector { x: index.into(), y: 0.5, z: -2.0 },
            time: 1 << 40,
            weights: [Weight { share: 0.75, joint: index }, Weight { share: 0.25, joint: 9 }],
            uv: [f16::ZERO, f16::ONE],
            shade: 200,
        };
        let id = Uuid::from_u128(0x0123_4567_89ab_cdef_0011_2233_4455_6677);
        Self {
            least: i64::MIN,
            greatest: u64::MAX,
            count: NonZero::new(-3).unwrap(),
            half: f16::from_f32(1.5),
            brain: [bf16::from_f32(-2.5)].into(),
            infinite: f32::NEG_INFINITY,
            letter: '🏰',
            switches: [true, false].into(),
            surface: Surface::SOLID,
            id,
            gold: Gold(7),
            prices: Prices([("0".into(), Gold(1))].into()),
            pair: Pair(-1, 2),
            rotation: Quaternion { x: 0.0, y: 0.5, z: 0.25, w: 1.0 },
            matrix: [[1.0, 2.0], [3.0, 4.0]],
            maybe: [Opt::None, Opt::Some(Opt::None), Opt::Some(Opt::Some(4))].into(),
            maybe_items: [
                Opt::None,
                Opt::Some(Ref::NULL),
                Opt::Some(Ref::named("materials/Stone")),
            ]
            .into(),
            commands: [
                Command::Wait,
                Command::Say("Halte, château!".into()),
                Command::Move { speed: 3, to: [0.1, -0.0] },
                Command::Then(Command::Wait.into(), Opt::None),
            ]
            .into(),
            colliders: [Poly::new(Ball(12))].into(),
            by_cell: [([-1, 5], Side::None), ([2, 0], Side::Left)].into(),
            by_side: [(Side::Left, "port".into()), (Side::Right, "starboard".into())].into(),
            by_gold: [(Gold(9), Ptr::new(false)), (Gold(10), Ptr::new(true))].into(),
            by_id: [(id, 1)].into(),
            bytes: [0, 1, 255].into(),
            padded: [Padded([1.0, 2.0, 3.0]), Padded([4.0, 5.0, 6.0])].into(),
            vertices: (0..3).map(vertex).collect(),
            second_vertex: path!(Kinds, vertices[1]).into(),
            last_commands: path!(Kinds, commands[2..4]).into(),
            later: SoftRef::named("meshes/later"),
            music: FileRef::named("music/title.ogg"),
            from: 1,
            str: 2,
            absent: Opt::None,
        }
    }
}
