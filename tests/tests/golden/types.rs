//! The types and values of the golden files. No change may touch them: they stand for a user's.

use half::{bf16, f16};
use lip::{
    Array, Block, ItemOptions, Lip, Map, MemoryClass, Opt, Padding, Poly, Ptr, Ref, Runtime,
    SoftRef, Str, UnitWriter, Weak, WeakArray, path,
};
use lip_stream::octree::Material;
use std::{fmt::Debug, num::NonZero};

/// A place to live in.
#[derive(Lip, Debug)]
#[lip(item, alias = "Fort")]
#[repr(C)]
pub(crate) struct Castle {
    #[lip(base)]
    pub(crate) numbers: Numbers,
    #[lip(exposed, alias = "name", custom(widget = "line"))]
    pub(crate) title: Str,
    #[lip(default = 3, range = 1..=9)]
    pub(crate) floors: u8,
    pub(crate) rooms: Array<Room>,
    pub(crate) keep: Ptr<Opt<Str>>,
    pub(crate) orders: Array<Order>,
    pub(crate) alarm: Alarm,
    pub(crate) guards: Array<Poly<dyn Guard>>,
    pub(crate) stores: Map<Str, u32>,
    pub(crate) walls: Ref<Block<64, [f32; 3]>>,
    pub(crate) motto: Ref<Text>,
    pub(crate) next: SoftRef<Castle>,
    pub(crate) cache: Runtime<String>,
}

#[derive(Lip, Debug)]
#[repr(C, align(16))]
pub(crate) struct Numbers {
    unsigned: Unsigned,
    signed: Signed,
    floats: Floats,
    open: bool,
    gap: Padding<3, 1>,
    letter: char,
    count: NonZero<u16>,
    surface: Surface,
}

#[derive(Lip, Debug)]
#[repr(C)]
struct Unsigned(u8, u64, u16, u32);

#[derive(Lip, Debug)]
#[repr(C)]
struct Signed(i8, i64, i16, i32);

#[derive(Lip, Debug)]
#[repr(C)]
struct Floats(f16, f64, bf16, f32);

#[derive(Lip, Debug)]
#[lip(flags(SOLID, WET, DRY), exclusive(moisture = [WET, DRY]))]
#[repr(transparent)]
pub(crate) struct Surface(u8);

impl Surface {
    const SOLID: Self = Self(1);
    const WET: Self = Self(2);
    const DRY: Self = Self(4);
}

#[derive(Lip, Debug)]
#[repr(C)]
pub(crate) struct Room {
    pub(crate) name: Str,
    pub(crate) above: Weak<Room>,
    pub(crate) below: WeakArray<Room>,
}

#[derive(Lip, Debug)]
#[repr(u8)]
pub(crate) enum Order {
    Wait,
    March { pace: u8, to: [f64; 2] },
    Then(Ptr<Order>) = 40,
}

#[derive(Lip, Debug)]
#[repr(C, i16)]
pub(crate) enum Alarm {
    Off = -1,
    Bell(u64, Str),
}

#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Text(pub(crate) Str);

#[lip::poly]
pub(crate) trait Guard: Debug {}

#[derive(Lip, Debug)]
#[repr(C)]
pub(crate) struct Archer {
    arrows: u16,
}

#[lip::poly]
impl Guard for Archer {}

pub(crate) fn castle() -> Castle {
    let room = |name: &str, above, below| Room { name: name.into(), above, below };
    let hall = || path!(Castle, rooms[0]).into();
    Castle {
        numbers: Numbers {
            unsigned: Unsigned(1, 0xfedc_ba98_7654_3210, 0x0203, 0x0405_0607),
            signed: Signed(-1, -0x0102_0304_0506_0708, -2, -3),
            floats: Floats(f16::from_bits(0x3e00), -0.1, bf16::from_bits(0x4020), f32::INFINITY),
            open: true,
            gap: Padding::new(),
            letter: '🏰',
            count: NonZero::new(500).unwrap(),
            surface: Surface(Surface::SOLID.0 | Surface::DRY.0),
        },
        title: "Château".into(),
        floors: 4,
        rooms: Array::from([
            room("hall", Weak::NULL, path!(Castle, rooms[1..3]).into()),
            room("cellar", hall(), Default::default()),
            room("cellar", hall(), Default::default()),
        ]),
        keep: Ptr::new(Some("keep".into()).into()),
        orders: [Order::March { pace: 2, to: [1.5, -2.0] }, Order::Then(Order::Wait.into())].into(),
        alarm: Alarm::Bell(12, "dong".into()),
        guards: [Poly::new(Archer { arrows: 20 })].into(),
        stores: [("wine".into(), 7), ("grain".into(), 900)].into(),
        walls: Ref::named("castle/walls"),
        motto: Ref::named("castle/motto"),
        next: SoftRef::named("Castle\\Cafe\u{301}"),
        cache: Runtime::new(),
    }
}

pub(crate) fn walls() -> Block<64, [f32; 3]> {
    (0..200u8).map(|i| [f32::from(i % 4), 9.0, 0.5]).collect()
}

/// Two items that share a block, and one that is sliced.
pub(crate) fn fill(unit: UnitWriter) -> UnitWriter {
    let mut unit = unit.block_size(1024);
    unit.add("castle", &castle()).unwrap();
    unit.add("castle/motto", &Text("Hold fast".into())).unwrap();
    let options = ItemOptions::new().class(MemoryClass::Gpu).transient(true);
    unit.add_with("castle/walls", &walls(), options).unwrap();
    unit
}

/// Every voxel of a cube that is 32 wide.
pub(crate) fn hill() -> impl Iterator<Item = ([u32; 3], Option<Material>)> {
    (0..1 << 15)
        .map(|n: u32| [n & 31, (n >> 5) & 31, n >> 10])
        .map(|[x, y, z]| ([x, y, z], Material::new(1 + z as u16 / 4).filter(|_| z < (x + y) / 3)))
}
