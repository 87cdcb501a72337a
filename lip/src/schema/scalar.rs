//! The scalar types: numbers, `bool` and `char`.

use super::{Layout, Target};
use core::ops::RangeInclusive;

/// A number, `bool` or `char`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the Rust type of that name")]
pub enum Scalar {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    Bf16,
    Bool,
    Char,
}

impl Scalar {
    /// Every scalar, in the order of their codes in files.
    pub(crate) const ALL: [Self; 14] = {
        use Scalar::*;
        [U8, U16, U32, U64, I8, I16, I32, I64, F16, F32, F64, Bf16, Bool, Char]
    };

    /// The Rust name.
    #[must_use]
    pub const fn name(self) -> &'static str {
        [
            "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "bf16",
            "bool", "char",
        ][self as usize]
    }

    /// The size in bytes, on every target.
    #[must_use]
    pub const fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 | Self::Bool => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 | Self::Char => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The range of the type's values, if it is an integer type.
    #[must_use]
    pub const fn integers(self) -> Option<RangeInclusive<i128>> {
        let count = 1 << (8 * self.size());
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Some(0..=count - 1),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Some(-count / 2..=count / 2 - 1),
            _ => None,
        }
    }

    /// Whether this is a floating-point number.
    #[must_use]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::Bf16)
    }

    /// The size and alignment on `target`.
    #[must_use]
    pub const fn layout(self, target: Target) -> Layout {
        let size = self.size();
        Layout { size, align: if size == 8 { target.align64().bytes() } else { size } }
    }

    /// The integer of this type that `bytes` starts with, in the host's byte order.
    pub(crate) fn read(self, bytes: &[u8]) -> Option<i128> {
        Some(match self {
            Self::U8 => u8::from_ne_bytes(*bytes.first_chunk()?).into(),
            Self::U16 => u16::from_ne_bytes(*bytes.first_chunk()?).into(),
            Self::U32 => u32::from_ne_bytes(*bytes.first_chunk()?).into(),
            Self::U64 => u64::from_ne_bytes(*bytes.first_chunk()?).into(),
            Self::I8 => i8::from_ne_bytes(*bytes.first_chunk()?).into(),
            Self::I16 => i16::from_ne_bytes(*bytes.first_chunk()?).into(),
            Self::I32 => i32::from_ne_bytes(*bytes.first_chunk()?).into(),
            Self::I64 => i64::from_ne_bytes(*bytes.first_chunk()?).into(),
            _ => return None,
        })
    }
}
