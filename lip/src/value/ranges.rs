//! Checks numbers against the `#[lip(range)]` of their members.

use super::{Label, Value, View, number};
use crate::{
    Error, ErrorKind,
    schema::{Schema, Shape},
};
use alloc::{format, string::ToString, vec::Vec};

impl Schema {
    /// Whether any member has a `range`.
    #[doc(hidden)] // For `lip-tools`.
    #[must_use]
    pub fn has_ranges(&self) -> bool {
        self.nodes().any(|(_, node)| node.shape.members().any(|it| it.notes.range.is_some()))
    }
}

impl Value<'_> {
    /// Checks each number against the `range` of the nearest enclosing member that has one. So a
    /// range also applies to the elements of an array or a vector, and to the values of a map.
    ///
    /// # Errors
    /// For the first number that is outside its range, or is NaN.
    pub fn check_ranges(self) -> Result<(), Error> {
        if !self.schema.has_ranges() {
            return Ok(());
        }
        // For each value from here to the current one: its range, and whether it is a map.
        let mut around: Vec<(Option<(f64, f64)>, bool)> = Vec::new();
        let mut walk = self.walk();
        while let Some(child) = walk.next() {
            around.truncate(child.depth);
            let (value, inherited) = (child.value, around.last().and_then(|it| it.0));
            let is_in_entry = around.iter().rev().nth(1).is_some_and(|it| it.1);
            let range = match child.label {
                Label::Member(member) if is_in_entry && member.name == "key" => None,
                Label::Member(member) => member.notes.range.or(inherited),
                _ => inherited,
            };
            let shape = &value.ty().shape;
            around.push((range, matches!(shape, Shape::Map(_))));
            let is_number = |ty| matches!(self.schema[ty].shape, Shape::Scalar(_));
            match range {
                Some(range) => value.check_range(range)?,
                None if shape.element().is_some_and(is_number) => walk.skip_parts(),
                None => {}
            }
        }
        Ok(())
    }

    fn check_range(self, (min, max): (f64, f64)) -> Result<(), Error> {
        let (Shape::Scalar(scalar) | Shape::NonZero(scalar)) = self.ty().shape else {
            return Ok(());
        };
        // The ends are rounded as the number was, so that `0.1f32` is within `..=0.1`.
        let rounded = |end| number::float(scalar, number::nearest_float(scalar, end));
        let found = match self.view() {
            View::Integer(it) if !(min..=max).contains(&(it as f64)) => it.to_string(),
            View::Float(it) if (rounded(min)..=rounded(max)).contains(&it) => return Ok(()),
            View::Float(it) if scalar.size() < 8 => format!("{:?}", it as f32),
            View::Float(it) => format!("{it:?}"),
            _ => return Ok(()),
        };
        Err(self.data.error_at(self.schema, self.place, ErrorKind::OutOfRange { found, min, max }))
    }
}
