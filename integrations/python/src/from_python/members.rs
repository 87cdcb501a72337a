//! Finds the value of each member of a struct or a variant.

use super::{
    bare_shapes,
    objects::{
        Object, Refusal, is_default, is_list_or_tuple, named_members, sequence_len, text,
        type_name, unexpected,
    },
};
use crate::{error::mismatch, plain::data_members};
use lip::{
    __private::spelling,
    schema::{MemberNode, Node, Schema, Shape, VariantNode},
};
use pyo3::{
    prelude::*,
    types::{PyDict, PyTuple},
};

/// For each member of `owner`, or of its `variant`, the value in `value` or `None` for its default.
pub(super) fn values<'py>(
    schema: &Schema,
    owner: &Node,
    variant: Option<&VariantNode>,
    value: Object<'py>,
) -> Result<Vec<Option<Object<'py>>>, Refusal> {
    let (own_name, members) = match variant {
        Some(variant) => (&variant.name, &variant.members[..]),
        None => (&owner.name, owner.shape.struct_members()),
    };
    let mut values = vec![None; members.len()];
    let are_numbered = members.first().is_some_and(|first| first.name == "0");
    let is_positional = are_numbered && value.is_instance_of::<PyTuple>();
    let named = if is_positional { None } else { named_members(&value)? };
    if let Some(only) = schema.newtype_member(members)
        && !is_spelled_out(schema, own_name, only, &value, named.as_ref())?
    {
        values[0] = Some(value);
    } else if let Some(named) = named {
        // No code of the user's runs here, so the dict cannot change on the way.
        let entries: Vec<_> = named.iter().collect();
        for (position, (name, given)) in entries.into_iter().enumerate() {
            let index =
                spelling::member(owner, members, text(&name, "a member's name")?, position)?;
            if !is_default(&given)? && values[index].replace(given).is_some() {
                let found = format!("`{}` twice", members[index].name);
                return Err(mismatch("each member once", found).into());
            }
        }
    } else {
        let len =
            sequence_len(&value)?.ok_or_else(|| unexpected(&value, "a dict or a dataclass"))?;
        let count = data_members(schema, members).count();
        if len != count {
            let expected = format!("a dict, or a sequence of {count} members");
            return Err(mismatch(expected, format!("a sequence of {len}")).into());
        }
        let slots = members.iter().zip(&mut values).filter(|(it, _)| schema[it.ty].holds_data());
        for (position, (member, slot)) in slots.enumerate() {
            // Blender's quaternions have `w` first, and glam's have it last.
            let is_axis = matches!(&*member.name, "x" | "y" | "z" | "w");
            let by_name = if is_axis && !is_list_or_tuple(&value) {
                value.getattr_opt(&member.name)?
            } else {
                None
            };
            let given = by_name.map_or_else(|| value.get_item(position), Ok)?;
            *slot = (!is_default(&given)?).then_some(given);
        }
    }
    for (member, _) in members.iter().zip(&values).filter(|(_, value)| value.is_none()) {
        spelling::check_optional(schema, member)?;
    }
    Ok(values)
}

/// Whether `value`, which has the `named` members, is the newtype `own_name` as a whole and not the
/// bare value of its `only` member.
fn is_spelled_out(
    schema: &Schema,
    own_name: &str,
    only: &MemberNode,
    value: &Object<'_>,
    named: Option<&Bound<'_, PyDict>>,
) -> PyResult<bool> {
    let Some(named) = named.filter(|named| named.len() == 1) else { return Ok(false) };
    let holds_map =
        || bare_shapes(schema, only.ty, true).any(|it| matches!(it.shape, Shape::Map(_)));
    Ok(named.contains(&only.name)?
        && match type_name(value)? {
            Some(class) => class == own_name,
            // `"0"` may be a map's one key.
            None => !holds_map(),
        })
}
