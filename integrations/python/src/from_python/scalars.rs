//! Reads the values that have no parts.

use super::objects::{Object, Refusal, joined_flags, unexpected};
use half::{bf16, f16};
use lip::{
    __private::spelling,
    ErrorKind,
    schema::{FlagSet, Node, Scalar},
};
use pyo3::{
    exceptions::PyException,
    prelude::*,
    types::{PyBytes, PyString},
};

/// The bits of `value` as a `scalar`.
pub(super) fn bits(scalar: Scalar, value: &Object<'_>) -> Result<u64, Refusal> {
    let refuse = |expected: &str| Refusal::from(unexpected(value, expected));
    match (scalar, scalar.integers()) {
        (Scalar::Bool, _) => value.extract::<bool>().map(u64::from).map_err(|_| refuse("a bool")),
        (Scalar::Char, _) => {
            value.extract::<char>().map(u64::from).map_err(|_| refuse("one character"))
        }
        (_, Some(all)) => match integer(value)? {
            Some(number) if all.contains(&number) => Ok(number as u64),
            _ => Err(refuse(&format!("an integer from {} to {}", all.start(), all.end()))),
        },
        (_, None) => converted(value, value.extract())?
            .and_then(|number| nearest_float(scalar, number))
            .ok_or_else(|| refuse(&format!("a number that fits an `{}`", scalar.name()))),
    }
}

/// The result of converting `value`, or `None` if that has failed. Ctrl-C is passed on.
fn converted<T>(value: &Object<'_>, result: PyResult<T>) -> PyResult<Option<T>> {
    match result {
        Err(error) if error.is_instance_of::<PyException>(value.py()) => Ok(None),
        result => result.map(Some),
    }
}

/// The integer that `value` is exactly, which may be a float without a fraction.
fn integer(value: &Object<'_>) -> PyResult<Option<i128>> {
    if let Some(small) = converted(value, value.extract::<i64>())? {
        return Ok(Some(small.into()));
    }
    if let Some(large) = converted(value, value.extract::<u64>())? {
        return Ok(Some(large.into()));
    }
    let Some(float) = converted(value, value.extract::<f64>())? else { return Ok(None) };
    let whole = float as i128;
    Ok(value.eq(whole)?.then_some(whole))
}

/// The bits of the float nearest to `number`, unless that is too large for `scalar`.
fn nearest_float(scalar: Scalar, number: f64) -> Option<u64> {
    let (bits, is_finite) = match scalar {
        Scalar::F16 => {
            let float = f16::from_f64_const(number);
            (float.to_bits().into(), float.is_finite())
        }
        Scalar::Bf16 => {
            let float = bf16::from_f64_const(number);
            (float.to_bits().into(), float.is_finite())
        }
        Scalar::F32 => ((number as f32).to_bits().into(), (number as f32).is_finite()),
        _ => (number.to_bits(), number.is_finite()),
    };
    (is_finite == number.is_finite()).then_some(bits)
}

pub(super) fn flags(node: &Node, set: &FlagSet, value: &Object<'_>) -> Result<u64, Refusal> {
    let joined = joined_flags(value)?.ok_or_else(|| unexpected(value, "a list or set of flags"))?;
    Ok(spelling::flags(node, set, &joined)?)
}

/// The 16 bytes of a `uuid.UUID` or its text. Any other value is taken as those bytes.
pub(super) fn uuid_bytes(value: Object<'_>) -> Result<Object<'_>, Refusal> {
    let Ok(text) = value.cast::<PyString>() else {
        return Ok(value.getattr_opt("bytes")?.unwrap_or(value));
    };
    let bytes: Result<_, ErrorKind> =
        spelling::uuid(text.to_str()?).ok_or_else(|| unexpected(&value, "a UUID"));
    Ok(PyBytes::new(value.py(), &bytes?).into_any())
}
