//! Type ids, item ids and version hashes. Files hold them, so none may ever change.

use crate::types::{Alarm, Archer, Castle, Guard, Numbers, Order, Room, Surface, Text};
use lip::{
    Array, Block, ItemId, Lip, Map, Opt, Padding, Poly, Ptr, Ref, Runtime, SoftRef, Str, Weak,
    WeakArray,
};
use std::{fmt::Write, marker::PhantomData, num::NonZero};

macro_rules! table {
    ($($ty:ty),* $(,)?) => {
        [$((stringify!($ty), <$ty>::TYPE)),*]
    };
}

#[test]
fn type_ids_and_version_hashes_stay() {
    use {glam::*, half::*};
    let types = table![
        u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64, bool, char, NonZero<u32>,
        [u8; 3], Opt<u8>, Ptr<u8>, Array<u8>, Str, Block<64, f32>, Map<Str, u8>, Weak<u8>,
        WeakArray<u8>, Poly<dyn Guard>, Ref<Text>, SoftRef<Text>, Padding<3, 1>, Runtime<String>,
        PhantomData<u8>, Vec2, Vec3, Vec3A, Vec4, Quat, Mat3A, Mat4, Affine3A, DVec3, IVec2,
        mint::Vector3<f32>, mint::Quaternion<f32>, mint::ColumnMatrix4<f32>,
        lip_stream::octree::Tile, Surface, Numbers, Room, Order, Alarm, Archer, Text, Castle,
    ];
    let mut today = String::new();
    for (name, ty) in types {
        writeln!(today, "{} {} {}", ty.id(), ty.version(), name.replace([' ', '\n'], "")).unwrap();
    }
    assert_eq!(today.as_bytes(), crate::read("ids.txt"), "{today}");
}

#[test]
fn item_ids_stay_in_every_spelling() {
    let id = |name| ItemId::new(Castle::ID, name).to_string();
    for name in ["castle/café", "./Castle\\Cafe\u{301}", "/CASTLE/CAFé"] {
        assert_eq!(id(name), "e0d61e79:f3cd49d08d02d900");
    }
    assert_eq!(Ref::<Castle>::named("castle/café").id(), crate::types::castle().next.id());
}
