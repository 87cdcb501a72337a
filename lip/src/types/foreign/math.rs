//! The vectors, quaternions and matrices of glam and mint.

use crate::{
    TypeHash,
    error::Fault,
    schema::{Kind, Member, Placer, Struct, Type},
    types::Lip,
    write::Writer,
};

/// Describes a foreign struct by its members, which are plain, in the order of memory.
macro_rules! math {
    ($crate_name:ident: $($name:ident $(<$param:ident>)? { $($member:ident),+ : $ty:ty })*) => {$(
        // SAFETY: these crates promise C layout with the members in this order. `Type::new` asserts
        // the size and alignment, and any bits are valid because the members are plain. A SIMD
        // lane that is no member, as in `Vec3A`, counts as padding.
        unsafe impl $(<$param: Lip + Copy>)? Lip for $crate_name::$name $(<$param>)? {
            const ID: TypeHash = TypeHash::named(stringify!($name)) $(.with_type($param::ID))?;
            const TYPE: &'static Type = {
                assert!(<$ty>::TYPE.is_plain(), "the components of a vector must be plain data");
                &Type::new::<Self>(
                    stringify!($name),
                    &[$(crate::schema::Argument::Type(crate::schema::type_of::<$param>))?],
                    Kind::Struct(Struct::new(
                        const { &[$(Member::new(stringify!($member), <$ty>::TYPE, "")),+] },
                        if align_of::<Self>() > align_of::<$ty>() { align_of::<Self>() } else { 1 },
                    )),
                )
            };

            #[inline]
            fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
                let mut placer = Placer::new(0);
                $(<$ty>::__write(&this.$member, writer, at + placer.next::<$ty>())?;)+
                Ok(())
            }

            duplicate_by!(|this, _| *this);
        }
    )*};
}

/// Every version of glam gets the same descriptions, and so the same ids and version hashes.
macro_rules! glam {
    ($($feature:literal: $glam:ident),*) => {$(
        #[cfg(feature = $feature)]
        const _: () = {
            use $glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec3A, Vec4};

            glam! { @vectors $glam:
                Vec2 Vec3 Vec4: f32, DVec2 DVec3 DVec4: f64,
                I8Vec2 I8Vec3 I8Vec4: i8, U8Vec2 U8Vec3 U8Vec4: u8,
                I16Vec2 I16Vec3 I16Vec4: i16, U16Vec2 U16Vec3 U16Vec4: u16,
                IVec2 IVec3 IVec4: i32, UVec2 UVec3 UVec4: u32,
                I64Vec2 I64Vec3 I64Vec4: i64, U64Vec2 U64Vec3 U64Vec4: u64
            }

            math! { $glam:
                Vec3A { x, y, z: f32 }
                Quat { x, y, z, w: f32 }
                DQuat { x, y, z, w: f64 }
                Mat2 { x_axis, y_axis: Vec2 }
                DMat2 { x_axis, y_axis: DVec2 }
                Mat3 { x_axis, y_axis, z_axis: Vec3 }
                Mat3A { x_axis, y_axis, z_axis: Vec3A }
                DMat3 { x_axis, y_axis, z_axis: DVec3 }
                Mat4 { x_axis, y_axis, z_axis, w_axis: Vec4 }
                DMat4 { x_axis, y_axis, z_axis, w_axis: DVec4 }
                Affine2 { x_axis, y_axis, z_axis: Vec2 }
                DAffine2 { x_axis, y_axis, z_axis: DVec2 }
                Affine3 { x_axis, y_axis, z_axis, w_axis: Vec3 }
                Affine3A { x_axis, y_axis, z_axis, w_axis: Vec3A }
                DAffine3 { x_axis, y_axis, z_axis, w_axis: DVec3 }
            }
        };
    )*};
    (@vectors $glam:ident: $($two:ident $three:ident $four:ident: $ty:ty),*) => {$(
        math!($glam: $two { x, y: $ty } $three { x, y, z: $ty } $four { x, y, z, w: $ty });
    )*};
}

glam!("glam-032": glam_032, "glam-033": glam_033, "glam": glam);

#[cfg(feature = "mint")]
mod with_mint {
    use super::*;
    use mint::{Quaternion, Vector2, Vector3, Vector4};

    math! { mint:
        Vector2<T> { x, y: T }
        Vector3<T> { x, y, z: T }
        Vector4<T> { x, y, z, w: T }
        Point2<T> { x, y: T }
        Point3<T> { x, y, z: T }
        ColumnMatrix2<T> { x, y: Vector2<T> }
        ColumnMatrix2x3<T> { x, y, z: Vector2<T> }
        ColumnMatrix2x4<T> { x, y, z, w: Vector2<T> }
        ColumnMatrix3x2<T> { x, y: Vector3<T> }
        ColumnMatrix3<T> { x, y, z: Vector3<T> }
        ColumnMatrix3x4<T> { x, y, z, w: Vector3<T> }
        ColumnMatrix4x2<T> { x, y: Vector4<T> }
        ColumnMatrix4x3<T> { x, y, z: Vector4<T> }
        ColumnMatrix4<T> { x, y, z, w: Vector4<T> }
        RowMatrix2<T> { x, y: Vector2<T> }
        RowMatrix2x3<T> { x, y: Vector3<T> }
        RowMatrix2x4<T> { x, y: Vector4<T> }
        RowMatrix3x2<T> { x, y, z: Vector2<T> }
        RowMatrix3<T> { x, y, z: Vector3<T> }
        RowMatrix3x4<T> { x, y, z: Vector4<T> }
        RowMatrix4x2<T> { x, y, z, w: Vector2<T> }
        RowMatrix4x3<T> { x, y, z, w: Vector3<T> }
        RowMatrix4<T> { x, y, z, w: Vector4<T> }
    }

    // SAFETY: as in `math!`, whose members must all have one type.
    unsafe impl<T: Lip + Copy> Lip for Quaternion<T> {
        const ID: TypeHash = TypeHash::named("Quaternion").with_type(T::ID);
        const TYPE: &'static Type = &Type::new::<Self>(
            "Quaternion",
            Vector3::<T>::TYPE.arguments(),
            Kind::Struct(Struct::new(
                &[Member::new("v", Vector3::<T>::TYPE, ""), Member::new("s", T::TYPE, "")],
                1,
            )),
        );

        #[inline]
        fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
            writer.each(&[this.v.x, this.v.y, this.v.z, this.s], at)
        }

        duplicate_by!(|this, _| *this);
    }
}
