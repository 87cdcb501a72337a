//! Turns the text of a cell into JSON, by the type of its member.

use super::error_at_line;
use crate::{
    Error,
    limits::MAX_TYPE_DEPTH,
    schema::{NodeId, Scalar, Schema, Shape},
    value::spelling,
};
use alloc::{format, string::String, vec::Vec};

/// The type inside any `Opt`, `Ptr` or newtype. These wrappers add no nesting in JSON.
pub(super) fn unwrapped(schema: &Schema, ty: NodeId) -> NodeId {
    let inner = |&ty: &NodeId| match schema[ty].shape {
        Shape::Opt(inner) | Shape::Ptr(inner) => Some(inner),
        _ => schema[ty].newtype_member(schema).map(|member| member.ty),
    };
    core::iter::successors(Some(ty), inner).take(MAX_TYPE_DEPTH).last().unwrap_or(ty)
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("a string is JSON")
}

/// Converts the cell `text` on this line to the JSON of a `ty`, or says what is wrong with the
/// cell.
pub(super) fn json(
    schema: &Schema,
    ty: NodeId,
    text: &str,
    line: usize,
    decimals: &mut Decimals,
) -> Result<String, String> {
    let (node, bare) = (&schema[unwrapped(schema, ty)], text.trim());
    let is_json = bare.starts_with(['{', '[']) && spelling::uuid(bare).is_none();
    Ok(match node.shape {
        Shape::Str => quoted(text),
        Shape::Scalar(Scalar::Char) => quoted(if bare.is_empty() { text } else { bare }),
        Shape::Ref(_) | Shape::SoftRef(_) | Shape::Weak(_) | Shape::WeakArray(_) => {
            if bare.is_empty() { "null".into() } else { quoted(bare) }
        }
        Shape::Array(_) | Shape::Block { .. } | Shape::Map(_) | Shape::Flags(_)
            if bare.is_empty() =>
        {
            "[]".into()
        }
        _ if bare.is_empty() => {
            return Err("the cell is empty, and its member has no default".into());
        }
        Shape::Scalar(Scalar::Bool) => match &*bare.to_lowercase() {
            "true" | "yes" | "1" => "true".into(),
            "false" | "no" | "0" => "false".into(),
            _ => quoted(bare),
        },
        Shape::Scalar(scalar) | Shape::NonZero(scalar) => {
            quoted(&decimals.number(scalar, bare, line)?)
        }
        _ if is_json => {
            serde_json::from_str::<serde::de::IgnoredAny>(bare)
                .map_err(|error| format!("not JSON: {error}"))?;
            bare.replace('\n', " ")
        }
        Shape::FixedArray { len: 16, .. } if spelling::uuid(bare).is_some() => quoted(bare),
        Shape::Array(element)
        | Shape::Block { element, .. }
        | Shape::FixedArray { element, .. }
            if schema[unwrapped(schema, element)].shape.element().is_none() =>
        {
            let elements =
                bare.split('|').map(|it| json(schema, element, it.trim(), line, decimals));
            format!("[{}]", elements.collect::<Result<Vec<_>, _>>()?.join(","))
        }
        _ => quoted(bare),
    })
}

/// Infers from all numbers in a sheet whether its decimal mark is a point or a comma.
pub(super) struct Decimals {
    allows_comma: bool,
    /// For the point and then the comma: whether some number uses it where it cannot be a thousands
    /// separator.
    is_certain: [bool; 2],
    /// For the point and then the comma: the line and text of the first number in which it could be
    /// a thousands separator.
    ambiguous: [Option<(usize, String)>; 2],
}

impl Decimals {
    pub(super) fn new(allows_comma: bool) -> Self {
        Self { allows_comma, is_certain: [!allows_comma, false], ambiguous: [None, None] }
    }

    /// Returns `text` with a point as its decimal mark, and records which mark it had.
    fn number(&mut self, scalar: Scalar, text: &str, line: usize) -> Result<String, String> {
        let Some((whole, fraction)) = text.split_once(['.', ',']) else { return Ok(text.into()) };
        let (is_comma, digits) =
            (text[whole.len()..].starts_with(','), whole.trim_start_matches(['-', '+']));
        let may_mark_thousands = (1..=3).contains(&digits.len())
            && !digits.starts_with('0')
            && fraction.len() == 3
            && fraction.bytes().all(|it| it.is_ascii_digit());
        if fraction.contains(['.', ','])
            || (may_mark_thousands && (!scalar.is_float() || (is_comma && !self.allows_comma)))
        {
            return Err(format!(
                "{text:?} seems to have a thousands separator: save numbers without"
            ));
        }
        if may_mark_thousands {
            self.ambiguous[usize::from(is_comma)].get_or_insert_with(|| (line, text.into()));
        } else {
            self.is_certain[usize::from(is_comma)] = true;
        }
        Ok(format!("{whole}.{fraction}"))
    }

    /// Refuses an ambiguous number such as `1.250`, unless another number shows that its mark is
    /// the decimal mark.
    pub(super) fn check(self) -> Result<(), Error> {
        let [point, comma] = self.is_certain;
        let is_decimal = [point && !comma, comma && !point];
        match self
            .ambiguous
            .into_iter()
            .zip(is_decimal)
            .find_map(|(it, is_decimal)| it.filter(|_| !is_decimal))
        {
            Some((line, text)) => Err(error_at_line(
                line,
                format!(
                    "{text:?} could be a fraction or have a thousands separator: add a 0 to a fraction, or take the separator out"
                ),
            )),
            None => Ok(()),
        }
    }
}
