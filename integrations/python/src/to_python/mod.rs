//! Turns values into Python's objects.

mod buffer;

pub(crate) use buffer::Buffer;

use crate::from_python::{VALUES_BETWEEN_SIGNAL_CHECKS, takes_none};
use lip::{
    ItemId,
    schema::{MemberNode, Scalar, Shape},
    value::{Elements, Members, OwnedValue, Value, View, json::Names},
};
use pyo3::{
    IntoPyObjectExt,
    prelude::*,
    types::{PyBytes, PyDict, PyList, PyMappingProxy, PyString, PyTuple},
};
use std::collections::HashMap;

type Object<'py> = Bound<'py, PyAny>;

/// The value of `item`, which is laid out for this machine. `names` are for references whose own
/// unit has none.
pub(crate) fn to_python<'py>(
    py: Python<'py>,
    item: &OwnedValue,
    names: &Names,
) -> PyResult<Object<'py>> {
    let mut converter = Converter::new(py, item, names);
    let root = converter.start(item.root())?;
    converter.finish().map(|()| root)
}

/// A list or dict that is part of the result already, with what it is still to get.
enum Unfilled<'a, 'py> {
    Elements(Bound<'py, PyList>, Elements<'a>),
    Entries(Bound<'py, PyDict>, Elements<'a>),
    NamedMembers(Bound<'py, PyDict>, Members<'a>),
    NumberedMembers(Bound<'py, PyList>, Members<'a>),
    OneKey(Bound<'py, PyDict>, &'a str, Value<'a>),
}

/// Why a value must not be changeable.
#[derive(Clone, Copy)]
enum Frozen {
    /// A key of a dict needs a hash.
    Key,
    /// An element of a buffer is a copy, so a change to it would be lost.
    BufferElement,
}

/// Makes containers empty and fills them later, so that a deep value needs no deep stack.
struct Converter<'a, 'py> {
    py: Python<'py>,
    item: &'a OwnedValue,
    names: &'a Names,
    unfilled: Vec<Unfilled<'a, 'py>>,
    /// Many references to one item share its name, as they do in the file.
    reference_names: HashMap<ItemId, Bound<'py, PyString>>,
    value_count: usize,
}

fn with_data(members: Members<'_>) -> impl Iterator<Item = (&MemberNode, Value<'_>)> {
    members.filter(|(_, value)| value.ty().holds_data())
}

/// The one value of `members`, if they are those of a newtype. `declared` describes them.
fn newtype_value<'a>(
    owner: Value<'a>,
    declared: &[MemberNode],
    members: &Members<'a>,
) -> Option<Value<'a>> {
    owner.schema().newtype_member(declared).and_then(|only| members.get(&only.name))
}

/// `value` without the pointers and newtypes around it, which Python does not see.
fn bare(mut value: Value<'_>) -> Value<'_> {
    loop {
        let inner = match value.view() {
            View::Ptr(inner) => Some(inner),
            View::Struct(members) if !value.ty().is_uuid(value.schema()) => {
                newtype_value(value, value.ty().shape.struct_members(), &members)
            }
            _ => None,
        };
        match inner {
            Some(inner) => value = inner,
            None => return value,
        }
    }
}

impl<'a, 'py> Converter<'a, 'py> {
    fn new(py: Python<'py>, item: &'a OwnedValue, names: &'a Names) -> Self {
        Self {
            py,
            item,
            names,
            unfilled: Vec::new(),
            reference_names: HashMap::new(),
            value_count: 0,
        }
    }

    /// Fills the containers that have been started, and all within them.
    fn finish(&mut self) -> PyResult<()> {
        while let Some(next) = self.unfilled.pop() {
            match next {
                Unfilled::Elements(list, mut elements) => {
                    elements.try_for_each(|value| list.append(self.start(value)?))?;
                }
                Unfilled::NumberedMembers(list, members) => {
                    with_data(members)
                        .try_for_each(|(_, value)| list.append(self.start(value)?))?;
                }
                Unfilled::NamedMembers(dict, members) => {
                    for (member, value) in with_data(members) {
                        dict.set_item(PyString::intern(self.py, &member.name), self.start(value)?)?;
                    }
                }
                Unfilled::Entries(dict, entries) => {
                    for entry in entries {
                        if let View::Struct(mut parts) = entry.view()
                            && let (Some((_, key)), Some((_, value))) = (parts.next(), parts.next())
                        {
                            dict.set_item(self.frozen(key, Frozen::Key)?, self.start(value)?)?;
                        }
                    }
                }
                Unfilled::OneKey(dict, key, value) => {
                    dict.set_item(PyString::intern(self.py, key), self.start(value)?)?
                }
            }
        }
        Ok(())
    }

    /// The object for `value`. If that is a container, it is empty until [`finish`](Self::finish).
    fn start(&mut self, value: Value<'a>) -> PyResult<Object<'py>> {
        let (py, schema, value) = (self.py, value.schema(), bare(value));
        self.value_count += 1;
        if self.value_count.is_multiple_of(VALUES_BETWEEN_SIGNAL_CHECKS) {
            py.check_signals()?;
        }
        match (value.view(), &value.ty().shape) {
            (View::Bool(it), _) => it.into_bound_py_any(py),
            (View::Char(it), _) => it.into_bound_py_any(py),
            (View::Integer(it), _) => match i64::try_from(it) {
                Ok(small) => small.into_bound_py_any(py),
                Err(_) => it.into_bound_py_any(py),
            },
            (View::Float(it), _) => it.into_bound_py_any(py),
            (View::Str(it), _) => it.into_bound_py_any(py),
            (View::Flags(bits), Shape::Flags(set)) => {
                let (flags, unnamed_bits) = set.split(bits);
                let list =
                    PyList::new(py, flags.iter().map(|(name, _)| PyString::intern(py, name)))?;
                if unnamed_bits != 0 {
                    list.append(unnamed_bits)?;
                }
                Ok(list.into_any())
            }
            (View::Struct(_), _) if value.ty().is_uuid(schema) => {
                py.import("uuid")?.call_method1("UUID", (py.None(), &value.bytes()[..16]))
            }
            (View::Struct(members), _) => Ok(self.start_members(members)),
            (View::Enum(variant, members), _) if members.len() == 0 => {
                Ok(PyString::intern(py, &variant.name).into_any())
            }
            (View::Enum(variant, members), _) => {
                match newtype_value(value, &variant.members, &members) {
                    Some(payload) => Ok(self.start_under(&variant.name, payload)),
                    None => {
                        let dict = PyDict::new(py);
                        dict.set_item(
                            PyString::intern(py, &variant.name),
                            self.start_members(members),
                        )?;
                        Ok(dict.into_any())
                    }
                }
            }
            (View::Poly(inner), _) => Ok(self.start_under(&inner.ty().name, inner)),
            (View::Opt(Some(inner)), _) => self.start_some(inner),
            (View::Elements(elements), _) if value.ty().holds_data() => {
                self.start_array(value, elements)
            }
            (View::Weak(target), _) => target.map(|it| it.path().to_string()).into_bound_py_any(py),
            (View::WeakArray(targets), _) => {
                targets.path().map(|it| it.to_string()).into_bound_py_any(py)
            }
            (View::Ref(id) | View::SoftRef(id), _) if id != ItemId::NULL => {
                let name = || PyString::new(py, &self.names.spell(value, id));
                Ok(self.reference_names.entry(id).or_insert_with(name).clone().into_any())
            }
            _ => Ok(py.None().into_bound(py)),
        }
    }

    /// The value in an `Opt`, under the key `Some` where it could be taken for the `Opt`'s own `None`.
    fn start_some(&mut self, inner: Value<'a>) -> PyResult<Object<'py>> {
        let is_ambiguous = takes_none(inner.schema(), inner.node_id())
            && match bare(inner).view() {
                View::Ref(id) | View::SoftRef(id) => id == ItemId::NULL,
                View::Weak(target) => target.is_none(),
                View::WeakArray(targets) => targets.len() == 0,
                _ => true,
            };
        if is_ambiguous { Ok(self.start_under("Some", inner)) } else { self.start(inner) }
    }

    fn start_under(&mut self, key: &'a str, value: Value<'a>) -> Object<'py> {
        let dict = PyDict::new(self.py);
        self.unfilled.push(Unfilled::OneKey(dict.clone(), key, value));
        dict.into_any()
    }

    fn start_members(&mut self, members: Members<'a>) -> Object<'py> {
        if are_numbered(&members) {
            let list = PyList::empty(self.py);
            self.unfilled.push(Unfilled::NumberedMembers(list.clone(), members));
            return list.into_any();
        }
        let dict = PyDict::new(self.py);
        self.unfilled.push(Unfilled::NamedMembers(dict.clone(), members));
        dict.into_any()
    }

    fn start_array(&mut self, array: Value<'a>, elements: Elements<'a>) -> PyResult<Object<'py>> {
        match array.ty().shape {
            Shape::Map(_) => {
                let dict = PyDict::new(self.py);
                self.unfilled.push(Unfilled::Entries(dict.clone(), elements));
                return Ok(dict.into_any());
            }
            Shape::Array(element) | Shape::Block { element, .. } => {
                if matches!(array.schema()[element].shape, Shape::Scalar(Scalar::U8)) {
                    return Ok(PyBytes::new(self.py, elements.bytes()).into_any());
                }
                if let Some(buffer) = Buffer::of(self.item, array, element, &elements) {
                    return buffer.into_bound_py_any(self.py);
                }
            }
            _ => {}
        }
        Ok(self.start_list(elements).into_any())
    }

    fn start_list(&mut self, elements: Elements<'a>) -> Bound<'py, PyList> {
        let list = PyList::empty(self.py);
        self.unfilled.push(Unfilled::Elements(list.clone(), elements));
        list
    }

    /// A map's key or plain data, as an object that cannot be changed. Those own nothing, so this
    /// recurses no deeper than types nest.
    fn frozen(&mut self, value: Value<'a>, why: Frozen) -> PyResult<Object<'py>> {
        let (py, value) = (self.py, bare(value));
        let parts: Vec<_> = match (value.view(), why) {
            (View::Struct(_), _) if value.ty().is_uuid(value.schema()) => return self.start(value),
            (View::Struct(members), Frozen::BufferElement) if !are_numbered(&members) => {
                let dict = PyDict::new(py);
                for (member, value) in with_data(members) {
                    dict.set_item(PyString::intern(py, &member.name), self.frozen(value, why)?)?;
                }
                return Ok(PyMappingProxy::new(py, dict.as_mapping()).into_any());
            }
            (View::Struct(members), _) => with_data(members).map(|(_, value)| value).collect(),
            (View::Elements(elements), _) if value.ty().holds_data() => elements.collect(),
            _ => return self.start(value),
        };
        let parts = parts.into_iter().map(|part| self.frozen(part, why));
        Ok(PyTuple::new(py, parts.collect::<PyResult<Vec<_>>>()?)?.into_any())
    }
}

/// Whether `members` are those of a tuple struct.
fn are_numbered(members: &Members<'_>) -> bool {
    members.clone().next().is_some_and(|(first, _)| first.name == "0")
}
