//! Writes the types of a schema as Python's dataclasses and type aliases.

use crate::{
    plain::{data_members, numbers},
    schema::Schema,
};
use lip::{
    __private::spelling::check_optional,
    Target,
    schema::{self, MemberNode, Node, NodeId, Scalar, Shape, VariantNode},
};
use pyo3::{prelude::*, types::PyString};
use std::collections::{HashMap, HashSet};

/// Each import, after the text that shows that a module needs it.
const IMPORTS: [(&str, &str); 5] = [
    ("dataclasses.", "import dataclasses\n"),
    ("typing.", "import typing\n"),
    ("abc.", "from collections import abc\n"),
    ("UUID", "from uuid import UUID\n"),
    ("lip.", "\nimport lip\n"),
];

/// The names that annotations use, and so no class or field may have.
const USED_NAMES: [&str; 11] = [
    "UUID",
    "abc",
    "bool",
    "dataclasses",
    "float",
    "int",
    "lip",
    "object",
    "str",
    "tuple",
    "typing",
];

/// An annotation that nests deeper than this ends in `Any`.
const MAX_NESTING: usize = 12;

/// The source of a module with a class or an alias for each type of `schema`.
#[pyfunction]
pub(crate) fn python_classes(py: Python<'_>, schema: &Schema) -> PyResult<String> {
    let keywords: Vec<String> = py.import("keyword")?.getattr("kwlist")?.extract()?;
    let taken = Namespace(keywords.into_iter().chain(USED_NAMES.map(String::from)).collect());
    let mut module = Module { py, schema: &schema.0, names: HashMap::new(), taken };

    let maps = schema.0.nodes().filter(|(_, node)| matches!(node.shape, Shape::Map(_)));
    let entries: HashSet<_> = maps.filter_map(|(_, map)| map.shape.element()).collect();
    let of_the_game = lip_tools::types_of_the_game(&schema.0);
    let mut named: Vec<_> = schema
        .0
        .nodes()
        .filter(|(id, _)| of_the_game.contains(id))
        .filter(|(id, node)| !entries.contains(id) && has_own_name(&schema.0, node))
        .collect();
    // Of two types with one name, an item type keeps it.
    named.sort_by_key(|&(id, node)| (&node.name, schema.0.root(node.id) != Some(id)));
    for &(id, node) in &named {
        let name = node.name.strip_prefix("Poly<dyn ").unwrap_or(&node.name);
        module.names.insert((id, None), module.taken.claim(name));
    }
    for &(id, node) in &named {
        for variant in variants(node).iter().filter(|variant| !variant.members.is_empty()) {
            let name = format!("{}{}", module.names[&(id, None)], variant.name);
            module.names.insert((id, Some(variant.tag)), module.taken.claim(&name));
        }
    }
    let body = named.iter().map(|&(id, _)| module.definition(id)).collect::<PyResult<String>>()?;
    let imports: String =
        IMPORTS.iter().filter(|(sign, _)| body.contains(sign)).map(|it| it.1).collect();
    let title = "\"\"\"The game's types. `python -m lip classes` has written this file.\"\"\"";
    Ok(format!("{title}\n\nfrom __future__ import annotations\n\n{imports}{body}"))
}

fn has_own_name(schema: &schema::Schema, node: &Node) -> bool {
    match node.shape {
        Shape::Struct { .. } => !node.is_uuid(schema),
        Shape::Enum { .. } | Shape::Flags(_) | Shape::Poly => true,
        _ => false,
    }
}

fn variants(node: &Node) -> &[VariantNode] {
    if let Shape::Enum { variants, .. } = &node.shape { variants } else { &[] }
}

/// The identifiers that are taken in one scope.
#[derive(Clone)]
struct Namespace(HashSet<String>);

impl Namespace {
    /// Takes a free identifier that is like `name`.
    fn claim(&mut self, name: &str) -> String {
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
        let mut identifier = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        if !identifier.starts_with(|first: char| first.is_ascii_alphabetic()) {
            identifier.insert_str(0, "member_");
        }
        while !self.0.insert(identifier.clone()) {
            identifier.push('_');
        }
        identifier
    }
}

struct Module<'a> {
    py: Python<'a>,
    schema: &'a schema::Schema,
    /// The identifier of each type, and with its tag that of each variant that has members.
    names: HashMap<(NodeId, Option<i128>), String>,
    taken: Namespace,
}

impl Module<'_> {
    /// `text` as a string literal, so that nothing in a schema becomes code.
    fn literal(&self, text: &str) -> PyResult<String> {
        Ok(PyString::new(self.py, text).repr()?.to_string())
    }

    fn literals<'n>(&self, names: impl Iterator<Item = &'n str>) -> PyResult<Option<String>> {
        let literals = names.map(|name| self.literal(name)).collect::<PyResult<Vec<_>>>()?;
        Ok((!literals.is_empty()).then(|| format!("typing.Literal[{}]", literals.join(", "))))
    }

    fn docstring(&self, doc: &str, indent: &str) -> PyResult<String> {
        Ok(if doc.is_empty() { String::new() } else { format!("{indent}{}\n", self.literal(doc)?) })
    }

    fn definition(&self, id: NodeId) -> PyResult<String> {
        let (node, name) = (&self.schema[id], &self.names[&(id, None)]);
        let mut text = String::new();
        let mut choices = Vec::new();
        match &node.shape {
            Shape::Struct { members, .. } => {
                return self.class(name, &node.name, &node.doc, members);
            }
            Shape::Flags(set) => {
                let flags = self.literals(set.flags.iter().map(|(name, _)| &**name))?;
                choices.push(format!(
                    "abc.Collection[{}]",
                    flags.as_deref().unwrap_or("typing.Never")
                ));
            }
            Shape::Enum { variants, .. } => {
                let (bare, with_members): (Vec<_>, Vec<_>) =
                    variants.iter().partition(|it| it.members.is_empty());
                choices.extend(self.literals(bare.iter().map(|variant| &*variant.name))?);
                for variant in with_members {
                    let class = &self.names[&(id, Some(variant.tag))];
                    text += &self.class(class, &variant.name, &variant.doc, &variant.members)?;
                    choices.push(class.clone());
                }
            }
            _ => {
                for implementor in self.schema.implementors(node) {
                    let annotation = self.annotation(implementor, 0);
                    choices.push(
                        match (
                            &self.schema[implementor].shape,
                            self.names.get(&(implementor, None)),
                        ) {
                            (Shape::Struct { .. }, Some(class)) => class.clone(),
                            _ => {
                                let key = self.literal(&self.schema[implementor].name)?;
                                format!("abc.Mapping[typing.Literal[{key}], {annotation}]")
                            }
                        },
                    );
                }
            }
        }
        let union = if choices.is_empty() { "typing.Never".into() } else { choices.join(" | ") };
        // The quotes let an alias use the names that come after it.
        let (union, doc) = (self.literal(&union)?, self.docstring(&node.doc, "")?);
        Ok(format!("{text}\n\n{name}: typing.TypeAlias = {union}\n{doc}"))
    }

    /// A dataclass called `name`, for the struct or variant that the schema calls `lip_name`.
    fn class(
        &self,
        name: &str,
        lip_name: &str,
        doc: &str,
        members: &[MemberNode],
    ) -> PyResult<String> {
        let is_optional = |member: &MemberNode| check_optional(self.schema, member).is_ok();
        let fields = data_members(self.schema, members);
        let is_positional =
            fields.clone().all(|it| it.name.parse::<usize>().is_ok() && !is_optional(it));
        let options = if is_positional { "slots=True" } else { "kw_only=True, slots=True" };
        let (doc, lip_name) = (self.docstring(doc, "    ")?, self.literal(lip_name)?);
        let mut text = format!(
            "\n\n@dataclasses.dataclass({options})\nclass {name}:\n{doc}    __lip_name__ = {lip_name}\n"
        );

        let is_newtype = self.schema.newtype_member(members).is_some();
        let mut taken = self.taken.clone();
        for member in fields {
            let field = taken.claim(if is_newtype { "value" } else { &member.name });
            let default = is_optional(member).then_some("lip.DEFAULT");
            let value = if field == member.name {
                default.map(|default| format!(" = {default}")).unwrap_or_default()
            } else {
                let default =
                    default.map(|default| format!("default={default}, ")).unwrap_or_default();
                format!(
                    " = dataclasses.field({default}metadata={{'lip': {}}})",
                    self.literal(&member.name)?
                )
            };
            text += &format!("    {field}: {}{value}\n", self.annotation(member.ty, 0));
            text += &self.docstring(&member.notes.doc, "    ")?;
        }
        Ok(text)
    }

    /// What a member of the type `ty` takes.
    fn annotation(&self, ty: NodeId, nesting: usize) -> String {
        let (schema, node) = (self.schema, &self.schema[ty]);
        let inner = |ty| self.annotation(ty, nesting + 1);
        match node.shape {
            _ if nesting > MAX_NESTING => "typing.Any".into(),
            Shape::Scalar(Scalar::Bool) => "bool".into(),
            Shape::Scalar(Scalar::Char) | Shape::Str => "str".into(),
            Shape::Scalar(scalar) if scalar.is_float() => "float".into(),
            Shape::Scalar(_) | Shape::NonZero(_) => "int".into(),
            Shape::Ref(_) | Shape::SoftRef(_) | Shape::Weak(_) | Shape::WeakArray(_) => {
                "str | None".into()
            }
            Shape::Ptr(to) => inner(to),
            Shape::Opt(value) if matches!(schema[value].shape, Shape::Opt(_)) => {
                let value = inner(value);
                format!("abc.Mapping[typing.Literal['Some'], {value}] | {value}")
            }
            Shape::Opt(value) if inner(value).ends_with("| None") => inner(value),
            Shape::Opt(value) => format!("{} | None", inner(value)),
            Shape::Array(element)
            | Shape::Block { element, .. }
            | Shape::FixedArray { element, .. } => {
                let bulk = if numbers(schema, element, Target::HOST).is_some() {
                    " | lip.Bulk"
                } else {
                    ""
                };
                format!("abc.Sequence[{}]{bulk}", inner(element))
            }
            Shape::Map(entry) if let [key, value] = schema[entry].shape.struct_members() => {
                format!("abc.Mapping[{}, {}]", self.key_annotation(key.ty), inner(value.ty))
            }
            _ if node.is_uuid(schema) => "UUID".into(),
            ref shape if let Some(name) = self.names.get(&(ty, None)) => {
                let members = shape.struct_members();
                let is_scalar = |member: &MemberNode| {
                    matches!(schema[member.ty].shape, Shape::Scalar(_) | Shape::Str)
                };
                match schema.newtype_member(members) {
                    Some(only) if is_scalar(only) => format!("{name} | {}", inner(only.ty)),
                    // A vector may be a sequence too.
                    None if node.is_uniform() && members.iter().all(is_scalar) => {
                        format!("{name} | abc.Sequence[{}]", inner(members[0].ty))
                    }
                    _ => name.clone(),
                }
            }
            _ => "None".into(),
        }
    }

    /// What a map takes as a key of the type `ty`. It must have a hash.
    fn key_annotation(&self, ty: NodeId) -> String {
        let node = &self.schema[ty];
        match node.shape {
            Shape::FixedArray { element, .. } => {
                format!("tuple[{}, ...]", self.key_annotation(element))
            }
            Shape::Ref(_) | Shape::SoftRef(_) => "str".into(),
            Shape::Struct { ref members, .. } if !node.is_uuid(self.schema) => {
                let only = self.schema.newtype_member(members);
                only.map_or_else(
                    || "tuple[typing.Any, ...]".into(),
                    |only| self.key_annotation(only.ty),
                )
            }
            _ => self.annotation(ty, 0),
        }
    }
}
