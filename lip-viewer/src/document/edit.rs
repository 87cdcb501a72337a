//! The changes that a user can make to a value, within what its member's flags allow.

use crate::{Failure, inspect::MemberRow};
use lip::{
    Path, PathStep,
    schema::{Scalar, Shape},
    value::{Input, OwnedValue, Value, View, json::Json},
};

pub(crate) enum Edit {
    /// Sets the value from what the user has typed: a number, a path, an item's name or other JSON.
    Typed(String),
    /// Sets a `Str` or a `char` to exactly this text.
    Text(String),
    /// Switches to this variant of an enum, or this implementor of a `Poly`.
    Variant(String),
    /// Sets whether an `Opt` has a value.
    Present(bool),
    /// Resets the member to its declared default.
    Reset,
    /// Appends an element.
    Append,
    /// Adds an entry with this key to a map.
    AddKey(String),
    /// Inserts a copy of this element after it.
    Duplicate,
    /// Removes this element.
    Remove,
}

impl Edit {
    /// `item` with this change made at `member_row`.
    pub(super) fn apply(
        &self,
        item: &OwnedValue,
        member_row: &MemberRow<'_>,
    ) -> Result<OwnedValue, Failure> {
        if member_row.read_only {
            return Err(format!("`{}` is read-only", member_row.path).into());
        }
        let (mut edited, path, value) = (item.clone(), &member_row.path, member_row.value);
        match self {
            Self::Typed(text) => {
                edited.set(path, &within(value, Json::typed(text.trim(), value.innermost())?)?)?;
                check_range(edited.get(path)?.innermost(), member_row.range)?;
            }
            Self::Text(text) => edited.set(path, &within(value, Json::of(text)?)?)?,
            Self::Variant(name) => edited.set(path, Input::variant(name))?,
            Self::Present(true) => edited.set(path, Input::SOME)?,
            Self::Present(false) => edited.set(path, &Json::of(&())?)?,
            Self::Reset => edited.set(path, Input::DEFAULT)?,
            Self::Append => append(&mut edited, path, value)?,
            Self::AddKey(key) => {
                edited.insert(path, 0, new_entry(item, path, key)?.get(&first(path, None))?)?
            }
            Self::Duplicate => {
                let (array, index) = split(path)?;
                edited.insert(&array, index + 1, value)?;
            }
            Self::Remove => {
                let (array, index) = split(path)?;
                edited.remove(&array, index)?;
            }
        }
        Ok(edited)
    }
}

/// Wraps the JSON of the innermost value in its type's name if `value` is a `Poly`.
fn within(value: Value<'_>, inner: Json) -> Result<Json, lip::Error> {
    match value.view() {
        View::Poly(it) => Json::of(&std::collections::BTreeMap::from([(&it.ty().name, inner)])),
        _ => Ok(inner),
    }
}

fn check_range(value: Value<'_>, range: Option<(f64, f64)>) -> Result<(), Failure> {
    let Some((min, max)) = range else { return Ok(()) };
    let is_within = match (value.view(), &value.ty().shape) {
        (View::Integer(number), _) => (min..=max).contains(&(number as f64)),
        (View::Float(number), Shape::Scalar(Scalar::F64)) => (min..=max).contains(&number),
        // Compare as `f32`, since the `f32` nearest to a limit may lie just outside the range.
        (View::Float(number), _) => (min as f32..=max as f32).contains(&(number as f32)),
        _ => true,
    };
    if is_within { Ok(()) } else { Err(format!("the value must be from {min} to {max}").into()) }
}

/// Appends a default, or a copy of the last element if its type has none.
fn append(item: &mut OwnedValue, path: &Path, array: Value<'_>) -> Result<(), Failure> {
    let View::Elements(elements) = array.innermost().view() else {
        return Err(format!("`{path}` is no array").into());
    };
    let len = elements.len();
    let blank = item.insert(path, len, Input::DEFAULT);
    Ok(blank.or_else(|error| item.insert(path, len, elements.last().ok_or(error)?))?)
}

/// A copy of `item` whose map at `path` has only a default under `key`.
fn new_entry(item: &OwnedValue, path: &Path, key: &str) -> Result<OwnedValue, lip::Error> {
    let (mut scratch, key_path) = (item.clone(), first(path, Some("key")));
    scratch.set(path, &"{}".parse::<Json>()?)?;
    scratch.insert(path, 0, Input::DEFAULT)?;
    let key = Json::typed(key, scratch.get(&key_path)?)?;
    scratch.set(&key_path, &key)?;
    Ok(scratch)
}

/// The path to the first element of `array`, or to a member of that.
fn first(array: &Path, member: Option<&'static str>) -> Path {
    array.steps().iter().cloned().chain([0.into()]).chain(member.map(PathStep::from)).collect()
}

fn split(element: &Path) -> Result<(Path, usize), Failure> {
    match element.steps() {
        [array @ .., PathStep::Index(index)] => Ok((array.iter().cloned().collect(), *index)),
        _ => Err(format!("`{element}` is no element").into()),
    }
}
