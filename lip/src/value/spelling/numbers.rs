//! Reads numbers from text, without loss.

use crate::{schema::Scalar, value::number};

/// Parses an integer in any exact notation, such as `1.0`, `1e3` or `0xff`.
pub(super) fn integer(text: &str) -> Option<i128> {
    if let Ok(plain) = text.parse() {
        return Some(plain);
    }
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(i128::from);
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.len() < digits.len() && matches!(significant, "" | "-" | "+") {
        return Some(0);
    }
    let zeros = (digits.len() - significant.len()) as i64;
    let scale = i64::from(exponent.parse::<i32>().ok()?) + zeros - fraction.len() as i64;
    significant.parse::<i128>().ok()?.checked_mul(10i128.checked_pow(scale.try_into().ok()?)?)
}

/// The bits of the float nearest to `text`, unless that is too large for `scalar`.
pub(super) fn float(scalar: Scalar, text: &str) -> Option<u64> {
    if let Some(bits) = text.strip_prefix("NaN:") {
        let bits = u64::try_from(integer(bits)?).ok()?;
        let fits = scalar.size() == 8 || bits >> (8 * scalar.size()) == 0;
        return (fits && number::float(scalar, bits).is_nan()).then_some(bits);
    }
    // Going through `f64` would round an `f32` twice.
    let value =
        if scalar == Scalar::F32 { text.parse::<f32>().ok()?.into() } else { text.parse().ok()? };
    let bits = number::nearest_float(scalar, value);
    let has_overflowed =
        number::float(scalar, bits).is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    (!has_overflowed).then_some(bits)
}
