//! Numbers, `bool`, `char` and `NonZero`.

use super::Lip;
use crate::{
    BadValue, TypeHash,
    error::Fault,
    load::Loader,
    schema::{Argument, Kind, Scalar, Type, type_of},
    write::Writer,
};
use core::num::NonZero;

/// The items of `Lip` that are the same for every `Copy` type without padding or pointers.
macro_rules! written_as_it_is {
    () => {
        #[inline(always)]
        fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
            writer.put(at, this);
            Ok(())
        }

        duplicate_by!(|this, _| *this);
    };
}

/// A `__load` that reads a `$bits`, and fails with `$bad` unless `$valid` holds.
macro_rules! checked_load {
    ($found:ident: $bits:ty, $valid:expr, $bad:expr) => {
        #[inline(always)]
        unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
            // SAFETY: `this` is aligned and initialised, and `$bits` is an integer of its size.
            let $found = unsafe { this.cast::<$bits>().read() };
            if $valid { Ok(()) } else { Err(loader.fail(this, || $bad)) }
        }
    };
}

macro_rules! scalars {
    ($($ty:ty: $scalar:ident $({ $($load:tt)* })?),*) => {$(
        // SAFETY: the type has no padding, and `__load` refuses whatever bits are not a value.
        unsafe impl Lip for $ty {
            const ID: TypeHash = TypeHash::named(Scalar::$scalar.name());
            const TYPE: &'static Type =
                &Type::new::<Self>(Scalar::$scalar.name(), &[], Kind::Scalar(Scalar::$scalar));

            written_as_it_is!();
            $(checked_load!($($load)*);)?
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty: $scalar:ident),*) => {$(
        scalars!($ty: $scalar);

        // SAFETY: `NonZero` has the layout of its integer, and `__load` refuses zero.
        unsafe impl Lip for NonZero<$ty> {
            const ID: TypeHash = TypeHash::named("NonZero").with_type(<$ty>::ID);
            const TYPE: &'static Type = &Type::new::<Self>(
                "NonZero",
                &[Argument::Type(type_of::<$ty>)],
                Kind::NonZero(Scalar::$scalar),
            );

            written_as_it_is!();
            checked_load!(found: $ty, found != 0, BadValue::Zero);
        }
    )*};
}

integers!(u8: U8, u16: U16, u32: U32, u64: U64, i8: I8, i16: I16, i32: I32, i64: I64);

scalars!(
    f32: F32,
    f64: F64,
    bool: Bool { found: u8, found <= 1, BadValue::Bool { found } },
    char: Char { found: u32, char::from_u32(found).is_some(), BadValue::Char { found } }
);

#[cfg(feature = "half")]
scalars!(half::f16: F16, half::bf16: Bf16);
