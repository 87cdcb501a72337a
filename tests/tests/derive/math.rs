//! The types of glam and mint.

use crate::{TARGETS, layout, members, offsets, reloaded, written};
use glam::*;
use lip::{Array, Block, Lip, Target};
use std::ptr::from_ref;

/// Asserts that the description names these members, and puts each at its real address.
macro_rules! assert_members {
    ($($value:expr),+ => $members:tt) => {$(assert_members!(@one $value, $members);)+};
    (@one $value:expr, [$($member:ident)*]) => {
        let value = $value;
        let real = [$((stringify!($member), from_ref(&value.$member).addr() - from_ref(&value).addr())),*];
        assert_eq!(described(&value), real, stringify!($value));
        assert_eq!(*reloaded(&value), value);
    };
}

fn described<T: Lip>(_: &T) -> Vec<(&'static str, usize)> {
    members::<T>().iter().map(|it| it.name()).zip(offsets::<T>(Target::HOST)).collect()
}

fn counting<T: From<u8>, const N: usize>() -> [T; N] {
    std::array::from_fn(|i| T::from(i as u8 + 1))
}

#[test]
fn the_members_of_glam_vectors_are_at_their_real_addresses() {
    macro_rules! vectors {
        ($($ty:ident)* => $members:tt) => { assert_members!($($ty::from_array(counting())),* => $members); };
    }
    vectors!(Vec2 DVec2 U8Vec2 I16Vec2 U16Vec2 IVec2 UVec2 I64Vec2 U64Vec2 => [x y]);
    vectors!(Vec3 Vec3A DVec3 U8Vec3 I16Vec3 U16Vec3 IVec3 UVec3 I64Vec3 U64Vec3 => [x y z]);
    vectors!(Vec4 DVec4 U8Vec4 I16Vec4 U16Vec4 IVec4 UVec4 I64Vec4 U64Vec4 Quat DQuat => [x y z w]);
    assert_members!(I8Vec2::new(1, -2) => [x y]);
    assert_members!(I8Vec3::new(1, -2, 3) => [x y z]);
    assert_members!(I8Vec4::new(1, -2, 3, 4) => [x y z w]);
}

#[test]
fn the_columns_of_glam_matrices_are_at_their_real_addresses() {
    macro_rules! matrices {
        ($($ty:ident)* => $members:tt) => { assert_members!($($ty::from_cols_array(&counting())),* => $members); };
    }
    matrices!(Mat2 DMat2 => [x_axis y_axis]);
    matrices!(Mat3 Mat3A DMat3 Affine2 DAffine2 => [x_axis y_axis z_axis]);
    matrices!(Mat4 DMat4 Affine3 Affine3A DAffine3 => [x_axis y_axis z_axis w_axis]);
}

#[test]
fn simd_types_have_one_layout_on_every_target() {
    #[derive(Lip)]
    #[repr(C)]
    struct Body(u8, Vec3A, Mat4, Vec3);

    for target in TARGETS {
        assert_eq!(layout::<Vec3A>(target), (16, 16));
        assert_eq!(layout::<Mat4>(target), (64, 16));
        assert_eq!(layout::<Affine3A>(target), (64, 16));
        assert_eq!(offsets::<Body>(target), [0, 16, 32, 96]);
    }
    assert_eq!(TARGETS.map(|target| layout::<DVec3>(target).1), [8, 8, 8, 8, 4]);
}

#[test]
fn the_spare_lane_of_a_vec3a_is_written_as_zero() {
    let dirty = Vec3A::from_vec4(Vec4::new(1.0, 2.0, 3.0, 99.0));
    let clean = bytemuck::bytes_of(&[1f32, 2.0, 3.0, 0.0]);
    assert_eq!(written(&dirty), clean);
    assert_eq!(written(&Mat3A::from_cols(dirty, dirty, dirty)), clean.repeat(3));
    assert!(lip::to_bytes(&Array::from([dirty; 2])).unwrap().ends_with(&clean.repeat(2)));
    assert!(lip::to_bytes(&Block::<64, _>::from([dirty; 2])).unwrap().ends_with(&clean.repeat(2)));
}

#[test]
fn the_members_of_mint_types_are_at_their_real_addresses() {
    macro_rules! mint {
        ($($ty:ident)* => $members:tt) => { assert_members!($(mint::$ty::<u16>::from(counting::<u16, _>())),* => $members); };
    }
    mint!(Vector2 Point2 ColumnMatrix2 ColumnMatrix3x2 ColumnMatrix4x2 => [x y]);
    mint!(RowMatrix2 RowMatrix2x3 RowMatrix2x4 => [x y]);
    mint!(Vector3 Point3 ColumnMatrix2x3 ColumnMatrix3 ColumnMatrix4x3 => [x y z]);
    mint!(RowMatrix3x2 RowMatrix3 RowMatrix3x4 => [x y z]);
    mint!(Vector4 ColumnMatrix2x4 ColumnMatrix3x4 ColumnMatrix4 => [x y z w]);
    mint!(RowMatrix4x2 RowMatrix4x3 RowMatrix4 => [x y z w]);
    mint!(Quaternion => [v s]);
}

#[test]
fn each_version_of_glam_has_the_same_ids_and_hashes() {
    macro_rules! same {
        ($($ty:ident)*) => {$(
            let stamp = |ty: &'static lip::schema::Type| (ty.id(), ty.version());
            assert_eq!([glam_032::$ty::TYPE, glam_033::$ty::TYPE].map(stamp), [stamp($ty::TYPE); 2]);
        )*};
    }
    same!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 Quat DQuat Mat2 Mat3 Mat3A Mat4 DMat2 DMat3 DMat4);
    same!(I8Vec2 I8Vec3 I8Vec4 U8Vec2 U8Vec3 U8Vec4 I16Vec2 I16Vec3 I16Vec4 U16Vec2 U16Vec3 U16Vec4);
    same!(IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 I64Vec2 I64Vec3 I64Vec4 U64Vec2 U64Vec3 U64Vec4);
    same!(Affine2 Affine3 Affine3A DAffine2 DAffine3);
    let written =
        lip::to_bytes(&glam_032::Affine3A::from_translation([1.0, 2.0, 3.0].into())).unwrap();
    assert_eq!(
        *lip::load::<Affine3A>(written).unwrap(),
        Affine3A::from_translation(vec3(1.0, 2.0, 3.0))
    );
}
