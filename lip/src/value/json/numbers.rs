//! Writes numbers as JSON text, without loss.

use crate::{schema::Scalar, value::number};
use alloc::{format, string::String};

/// The largest integer that is safe in programs that read all numbers as `f64`. Larger ones are
/// written in quotes.
const LARGEST_EXACT: u128 = 1 << 53;

pub(super) fn integer_text(value: i128) -> String {
    if value.unsigned_abs() <= LARGEST_EXACT { format!("{value}") } else { format!("\"{value}\"") }
}

pub(super) fn float_text(scalar: Scalar, bits: u64) -> String {
    match number::float(scalar, bits) {
        f64::INFINITY => "\"Infinity\"".into(),
        f64::NEG_INFINITY => "\"-Infinity\"".into(),
        nan if nan.is_nan() && bits == number::nearest_float(scalar, nan) => "\"NaN\"".into(),
        nan if nan.is_nan() => format!("\"NaN:{bits:#x}\""),
        value if scalar == Scalar::F64 => format!("{value:?}"),
        value => format!("{:?}", value as f32),
    }
}
