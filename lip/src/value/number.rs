//! Numbers of any size and byte order, as the low bits of a `u64`.

use crate::schema::{Endian, Scalar};
use half::{bf16, f16};

/// Reads all of `bytes` as one number.
pub(super) fn read(bytes: &[u8], endian: Endian) -> u64 {
    let append = |bits, &byte| bits << 8 | u64::from(byte);
    match endian {
        Endian::Big => bytes.iter().fold(0, append),
        Endian::Little => bytes.iter().rfold(0, append),
    }
}

/// Fills `bytes` with as many of the low `bits` as fit.
pub(super) fn write(bytes: &mut [u8], endian: Endian, bits: u64) {
    let size = bytes.len();
    match endian {
        Endian::Big => bytes.copy_from_slice(&bits.to_be_bytes()[8 - size..]),
        Endian::Little => bytes.copy_from_slice(&bits.to_le_bytes()[..size]),
    }
}

/// Reverses the byte order of each number of `size` bytes.
pub fn swap(bytes: &mut [u8], size: usize) {
    fn each<const N: usize>(bytes: &mut [u8]) {
        bytes.as_chunks_mut::<N>().0.iter_mut().for_each(|number| number.reverse());
    }
    match size {
        2 => each::<2>(bytes),
        4 => each::<4>(bytes),
        8 => each::<8>(bytes),
        _ => {}
    }
}

/// The value of an integer of type `scalar`.
pub(super) fn integer(scalar: Scalar, bits: u64) -> i128 {
    let unused = 64 - 8 * scalar.size();
    match scalar {
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => {
            ((bits << unused).cast_signed() >> unused).into()
        }
        _ => bits.into(),
    }
}

/// The value of a float of type `scalar`.
pub(super) fn float(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64_const(),
        Scalar::Bf16 => bf16::from_bits(bits as u16).to_f64_const(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the float of type `scalar` that is nearest to `value`. Every NaN becomes the same
/// quiet NaN.
pub(super) fn nearest_float(scalar: Scalar, value: f64) -> u64 {
    match (scalar, value.is_nan()) {
        (Scalar::F16, true) => 0x7e00,
        (Scalar::Bf16, true) => 0x7fc0,
        (Scalar::F32, true) => 0x7fc0_0000,
        (_, true) => 0x7ff8 << 48,
        (Scalar::F16, _) => f16::from_f64_const(value).to_bits().into(),
        (Scalar::Bf16, _) => bf16::from_f64_const(value).to_bits().into(),
        (Scalar::F32, _) => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}
