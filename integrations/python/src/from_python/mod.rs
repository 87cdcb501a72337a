//! Reads Python's objects as the values of a schema's types.
//!
//! LIP's builder asks for one value at a time and keeps the stack, so nothing here recurses over
//! values. The builder also adds the member's path to each error.

mod bulk;
mod members;
mod objects;
mod scalars;

use crate::error::{Exception, Result, mismatch};
use bulk::Bulk;
use lip::{
    __private::{ExternalItem, ExternalValues, Part, Reading, spelling},
    ErrorKind, Target,
    limits::MAX_DEPTH,
    schema::{Node, NodeId, Schema, Shape, VariantNode},
    value::UnitItem,
};
use objects::{Object, Refusal, choice, sequence_len, text, type_name, unexpected};
use pyo3::{
    exceptions::PyException,
    prelude::*,
    types::{PyDict, PyMapping, PyString},
};

/// Ctrl-C is noticed within this many values.
pub(crate) const VALUES_BETWEEN_SIGNAL_CHECKS: usize = 1 << 14;

/// Lays `value` out as `item`. This needs the GIL, as it reads Python's objects where they are.
pub(crate) fn build_item(item: &ExternalItem<'_>, value: Object<'_>) -> Result<UnitItem> {
    let py = value.py();
    let mut values = PythonValues {
        py,
        schema: item.schema,
        target: item.target,
        lists: vec![List::Values(vec![Some(value)])],
        read_count: 0,
        raised: None,
    };
    item.build(&mut values).map_err(|error| match values.raised {
        Some(interruption) if !interruption.is_instance_of::<PyException>(py) => {
            interruption.into()
        }
        cause => {
            let exception = PyErr::from(Exception::from(error));
            exception.set_cause(py, cause);
            exception.into()
        }
    })
}

/// The name of the type that `value` stands for: a name, a dataclass, or an instance of one.
pub(crate) fn type_name_of(value: &Object<'_>) -> Result<String> {
    let name =
        if value.is_instance_of::<PyString>() { value.extract()? } else { type_name(value)? };
    Ok(name.ok_or_else(|| unexpected(value, "a type's name before the value, or a dataclass"))?)
}

/// `ty` and the types that it stands for in Python, through each `Ptr` and newtype, and with
/// `through_opts` through each `Opt`.
fn bare_shapes(schema: &Schema, ty: NodeId, through_opts: bool) -> impl Iterator<Item = &Node> {
    let inner = move |node: &&Node| match node.shape {
        Shape::Ptr(inner) => Some(&schema[inner]),
        Shape::Opt(inner) if through_opts => Some(&schema[inner]),
        ref shape => schema.newtype_member(shape.struct_members()).map(|it| &schema[it.ty]),
    };
    std::iter::successors(Some(&schema[ty]), inner).take(MAX_DEPTH)
}

/// Whether `None` is a value of `ty`. An `Opt` of such a type may need `{"Some": value}`.
pub(crate) fn takes_none(schema: &Schema, ty: NodeId) -> bool {
    bare_shapes(schema, ty, false).any(is_nullable)
}

fn is_nullable(node: &Node) -> bool {
    match node.shape {
        Shape::Opt(_) | Shape::Weak(_) | Shape::WeakArray(_) => true,
        Shape::Ref(_) | Shape::SoftRef(_) => true,
        Shape::Struct { .. } => false,
        _ => !node.holds_data(),
    }
}

/// The parts of one value that is being written.
enum List<'py> {
    /// `None` stands for a member that was left out.
    Values(Vec<Option<Object<'py>>>),
    Sequence(Object<'py>),
    /// A buffer, and the object that has it.
    Bulk(Bulk<'py>, Object<'py>),
}

struct PythonValues<'a, 'py> {
    py: Python<'py>,
    schema: &'a Schema,
    target: Target,
    lists: Vec<List<'py>>,
    read_count: usize,
    /// The exception that Python's own code has raised on the way.
    raised: Option<PyErr>,
}

impl ExternalValues for PythonValues<'_, '_> {
    fn read(&mut self, part: Part, ty: NodeId) -> Result<Reading, ErrorKind> {
        self.read_part(part, ty).map_err(|refusal| self.cause_of(refusal))
    }

    fn copy_all(&mut self, list: usize, bytes: &mut [u8]) -> Result<bool, ErrorKind> {
        let List::Bulk(bulk, _) = &self.lists[list] else { return Ok(false) };
        bulk.copy_to(bytes).map(|()| true).map_err(|error| self.cause_of(error.into()))
    }
}

impl<'py> PythonValues<'_, 'py> {
    fn cause_of(&mut self, refusal: Refusal) -> ErrorKind {
        match refusal {
            Refusal::Value(kind) => kind,
            Refusal::Raised(error) => {
                ErrorKind::Text { what: self.raised.insert(error).to_string() }
            }
        }
    }

    fn push(&mut self, list: List<'py>) -> usize {
        self.lists.push(list);
        self.lists.len() - 1
    }

    fn push_one(&mut self, value: Object<'py>) -> Part {
        Part::first_of(self.push(List::Values(vec![Some(value)])))
    }

    fn read_part(&mut self, part: Part, ty: NodeId) -> Result<Reading, Refusal> {
        self.read_count += 1;
        if self.read_count.is_multiple_of(VALUES_BETWEEN_SIGNAL_CHECKS) {
            self.py.check_signals()?;
        }
        self.lists.truncate(part.list + 1);
        let value = match &self.lists[part.list] {
            List::Values(values) => values[part.index].clone(),
            List::Sequence(all) | List::Bulk(_, all) => Some(all.get_item(part.index)?),
        };
        value.map_or(Ok(Reading::Absent), |value| self.read_value(value, part, ty))
    }

    fn read_value(
        &mut self,
        value: Object<'py>,
        part: Part,
        ty: NodeId,
    ) -> Result<Reading, Refusal> {
        let schema = self.schema;
        let node = &schema[ty];
        Ok(match node.shape {
            _ if value.is_none() && is_nullable(node) => Reading::Zeros,
            Shape::Scalar(scalar) | Shape::NonZero(scalar) => {
                Reading::Bits(scalars::bits(scalar, &value)?)
            }
            Shape::Flags(ref set) => Reading::Bits(scalars::flags(node, set, &value)?),
            Shape::Str => Reading::Text(text(&value, "a str")?.into()),
            Shape::Ref(_) | Shape::SoftRef(_) => {
                Reading::Text(text(&value, "an item's name, or None")?.into())
            }
            Shape::Weak(_) | Shape::WeakArray(_) => {
                const PATH: &str = "a path such as \"bones[3]\", or None";
                Reading::Link(text(&value, PATH)?.parse().map_err(|_| unexpected(&value, PATH))?)
            }
            Shape::Struct { .. } if node.is_uuid(schema) => {
                self.members(node, None, scalars::uuid_bytes(value)?)?
            }
            Shape::Struct { .. } => self.members(node, None, value)?,
            Shape::Enum { ref variants, .. } => {
                let (name, payload) = chosen(&value, "variant")?;
                let variant = spelling::variant(node, variants, &name)?;
                if value.is_instance_of::<PyString>()
                    && schema.newtype_member(&variant.members).is_some()
                {
                    return Err(unexpected(&value, format!("{{{name:?}: value}}")).into());
                }
                self.members(node, Some(variant), payload)?
            }
            Shape::Poly => {
                let (name, inner) = chosen(&value, "type")?;
                Reading::Implementor(
                    spelling::implementor(schema, node, &name)?,
                    self.push_one(inner),
                )
            }
            Shape::Opt(inner)
                if let Ok(dict) = value.cast::<PyDict>()
                    && dict.len() == 1
                    && takes_none(schema, inner)
                    && let Some(some) = dict.get_item("Some")? =>
            {
                Reading::Inner(self.push_one(some))
            }
            Shape::Opt(_) | Shape::Ptr(_) => Reading::Inner(part),
            Shape::Map(_) => {
                let entries = match value.cast::<PyMapping>() {
                    Ok(mapping) => mapping.items()?.into_any(),
                    Err(_) => value,
                };
                let len = sequence_len(&entries)?.ok_or_else(|| unexpected(&entries, "a dict"))?;
                Reading::Elements { len, list: self.push(List::Sequence(entries)) }
            }
            Shape::Array(element) | Shape::Block { element, .. } => {
                self.elements(element, None, value)?
            }
            Shape::FixedArray { element, len } => self.elements(element, Some(len), value)?,
            _ => return Err(unexpected(&value, "None").into()),
        })
    }

    fn members(
        &mut self,
        owner: &Node,
        variant: Option<&VariantNode>,
        value: Object<'py>,
    ) -> Result<Reading, Refusal> {
        let values = members::values(self.schema, owner, variant, value)?;
        Ok(Reading::Members {
            tag: variant.map(|it| it.tag),
            list: self.push(List::Values(values)),
        })
    }

    fn elements(
        &mut self,
        element: NodeId,
        fixed_len: Option<usize>,
        value: Object<'py>,
    ) -> Result<Reading, Refusal> {
        let bulk = match Bulk::of(&value, self.schema, element, self.target) {
            // A vector or a matrix is no bulk data, so its numbers may be of any type.
            Err(Refusal::Value(_)) if fixed_len.is_some() && sequence_len(&value)? == fixed_len => {
                None
            }
            bulk => bulk?,
        };
        let (len, list) = match bulk {
            Some(bulk) => (bulk.len(), List::Bulk(bulk, value)),
            None => {
                let len = sequence_len(&value)?.ok_or_else(|| unexpected(&value, "a sequence"))?;
                (len, List::Sequence(value))
            }
        };
        match fixed_len {
            Some(fixed) if fixed != len => {
                Err(mismatch(format!("{fixed} elements"), len.to_string()).into())
            }
            _ => Ok(Reading::Elements { len, list: self.push(list) }),
        }
    }
}

/// The name of the variant or implementor that `value` chooses, and its payload.
fn chosen<'py>(value: &Object<'py>, what: &str) -> Result<(String, Object<'py>), Refusal> {
    choice(value)?.ok_or_else(|| {
        let expected = format!("a {what}'s name, a dict with that as its one key, or a dataclass");
        unexpected(value, expected).into()
    })
}
