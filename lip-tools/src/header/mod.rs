//! Writes a schema as a header for C11 and C++11.

mod names;
mod record;

use lip::{
    __private::REFERENCE_MEMBERS,
    Lip, Target,
    schema::{Endian, EnumRepr, Layout, NodeId, Scalar, Schema, Shape, VariantNode},
};
use lip_stream::{archive::Contents, octree::Tile};
use names::{Scope, comment, windows_guards};
use record::{Keyword, Record};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A pointer that is nested deeper than this becomes `void *`. Otherwise a type that points to
/// itself would never end.
const MAX_POINTER_DEPTH: usize = 8;

/// Generates a header that declares the types of `schema`, with the layout that loaded items have
/// on `target`. The header is valid C11 and C++11. The name of each type and constant starts with
/// `prefix`.
///
/// ```
/// let schema = lip::schema::Schema::of::<lip::Block<16, u16>>()?;
/// assert!(lip_tools::c_header(&schema, lip::Target::BE32, "").contains("uint16_t *data;"));
/// # Ok::<(), lip::Error>(())
/// ```
#[must_use]
pub fn c_header(schema: &Schema, target: Target, prefix: &str) -> String {
    let mut header = HeaderWriter {
        schema,
        target,
        globals: Scope::default(),
        untagged_names: Scope::default(),
        names: HashMap::new(),
        defined: HashSet::new(),
        declarations: String::new(),
        definitions: String::new(),
    };
    let types = types_of_the_game(schema);
    types.iter().for_each(|&id| header.declare(id, prefix));
    for (root, version) in schema.roots().filter(|(root, _)| types.contains(root)) {
        let name = format!("{prefix}{}", schema[root].name);
        header.constant(&format!("{name}_TYPE_ID"), &format!("UINT32_C(0x{})", schema[root].id));
        header.constant(&format!("{name}_VERSION"), &format!("UINT64_C(0x{version})"));
    }
    types.iter().for_each(|&id| header.define(id));
    let HeaderWriter { declarations, definitions, .. } = header;
    let (rename, restore) = windows_guards(&[&declarations, &definitions]);
    let order = if target.endian() == Endian::Big { "BIG" } else { "LITTLE" };
    format!(
        "/* Made by `lip header` for a {target} target. These are the values of a loaded item. */\n\
         #pragma once\n{}\n\
         #if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_{order}_ENDIAN__\n\
         #error \"this header is for a {target} target\"\n#endif\n\
         LIP_ASSERT(sizeof(void *) == {}, \"this header is for a {target} target\");\n\n\
         {rename}{declarations}\n{}\n{restore}",
        include_str!("prelude.h"),
        target.pointer().bytes(),
        definitions.trim_end(),
    )
}

/// The types to declare. A schema of the whole registry includes LIP's own item types. Types that
/// only those use are left out, unless the schema has nothing else.
#[doc(hidden)] // For `lip-python`.
#[must_use]
pub fn types_of_the_game(schema: &Schema) -> BTreeSet<NodeId> {
    let is_ours = |&root: &NodeId| [Contents::TYPE_HASH, Tile::ID].contains(&schema[root].id);
    let (ours, theirs): (Vec<_>, _) = schema.roots().map(|(root, _)| root).partition(is_ours);
    let mut pending = if theirs.is_empty() { ours } else { theirs };
    let mut types = BTreeSet::new();
    while let Some(ty) = pending.pop() {
        if types.insert(ty) {
            pending.extend(schema[ty].shape.links());
        }
    }
    types
}

struct HeaderWriter<'a> {
    schema: &'a Schema,
    target: Target,
    globals: Scope,
    /// The global names that C uses without `struct` or `union` before them: constants and integer
    /// typedefs. A member cannot have one of these names.
    untagged_names: Scope,
    /// The C name of each named type. Other types are written out where they are used, or have no
    /// size.
    names: HashMap<NodeId, String>,
    defined: HashSet<NodeId>,
    declarations: String,
    definitions: String,
}

fn c_scalar(scalar: Scalar) -> String {
    match scalar {
        Scalar::F32 => "float".into(),
        Scalar::F64 => "double".into(),
        _ => {
            let is_signed = scalar.integers().is_some_and(|all| *all.start() < 0);
            format!("{}int{}_t", if is_signed { "" } else { "u" }, 8 * scalar.size())
        }
    }
}

fn c_integer(value: i128) -> String {
    match i64::try_from(value) {
        Ok(i64::MIN) => "INT64_MIN".into(),
        Ok(..0) => format!("({value})"),
        Ok(_) => value.to_string(),
        Err(_) => format!("{value}u"),
    }
}

impl<'a> HeaderWriter<'a> {
    fn layout(&self, ty: NodeId) -> Layout {
        self.schema[ty].layout(self.target)
    }

    /// The integer type that stands for `ty`, if `ty` is a flag set or an enum with nothing but its
    /// tag.
    fn as_integer(&self, ty: NodeId) -> Option<Scalar> {
        match &self.schema[ty].shape {
            Shape::Flags(set) => Some(set.bits),
            Shape::Enum { tag, .. } if tag.layout(self.target) == self.layout(ty) => Some(*tag),
            _ => None,
        }
    }

    fn keyword(&self, ty: NodeId) -> Keyword {
        match self.schema[ty].shape {
            Shape::Enum { repr: EnumRepr::Primitive, .. } => Keyword::Union,
            _ => Keyword::Struct,
        }
    }

    fn global(&mut self, name: &str) -> String {
        self.globals.claim(name, &Scope::default())
    }

    fn constant(&mut self, name: &str, value: &str) {
        let name = self.global(name);
        self.untagged_names.insert(&name);
        self.declarations += &format!("#define {name} {value}\n");
    }

    /// Gives a type its C name and declares it, so that pointers to it can come before its
    /// definition.
    fn declare(&mut self, ty: NodeId, prefix: &str) {
        let node = &self.schema[ty];
        let is_spelled_out = matches!(
            node.shape,
            Shape::Scalar(_)
                | Shape::NonZero(_)
                | Shape::FixedArray { .. }
                | Shape::Ptr(_)
                | Shape::Padding { .. }
                | Shape::Runtime
        );
        if is_spelled_out || self.layout(ty).size == 0 {
            return;
        }
        let name = self.global(&format!("{prefix}{}", node.name));
        self.declarations += &match self.as_integer(ty) {
            Some(integer) => {
                format!("{}typedef {} {name};\n", comment("", &node.doc), c_scalar(integer))
            }
            None => format!("typedef {} {name} {name};\n", self.keyword(ty).text()),
        };
        let constants: Vec<_> = match &node.shape {
            Shape::Flags(set) => {
                set.flags.iter().map(|(name, bits)| (name, (*bits).into())).collect()
            }
            Shape::Enum { variants, .. } => variants.iter().map(|it| (&it.name, it.tag)).collect(),
            _ => Vec::new(),
        };
        for (constant, value) in constants {
            self.constant(&format!("{name}_{constant}"), &c_integer(value));
        }
        if self.as_integer(ty).is_some() {
            self.untagged_names.insert(&name);
        }
        self.names.insert(ty, name);
    }

    /// The C declaration of `declarator` with the type `ty`, which is behind `pointer_depth`
    /// pointers.
    fn declaration(&self, ty: NodeId, declarator: &str, pointer_depth: usize) -> String {
        let size = self.layout(ty).size;
        let array = |len| match declarator.starts_with('*') {
            true => format!("({declarator})[{len}]"),
            false => format!("{declarator}[{len}]"),
        };
        match self.schema[ty].shape {
            _ if let Some(name) = self.names.get(&ty) => match self.as_integer(ty) {
                Some(_) => format!("{name} {declarator}"),
                None => format!("{} {name} {declarator}", self.keyword(ty).text()),
            },
            Shape::Scalar(it) | Shape::NonZero(it) => format!("{} {declarator}", c_scalar(it)),
            _ if size == 0 || pointer_depth > MAX_POINTER_DEPTH => format!("void {declarator}"),
            // C has no pointer to an array of a struct that is not defined yet.
            Shape::FixedArray { element, .. }
                if pointer_depth > 0 && self.holds_a_record(element) =>
            {
                self.declaration(element, declarator, pointer_depth)
            }
            Shape::FixedArray { element, len } => {
                self.declaration(element, &array(len), pointer_depth)
            }
            Shape::Ptr(to) => self.declaration(to, &format!("*{declarator}"), pointer_depth + 1),
            Shape::Runtime => format!("void *{declarator}"),
            _ => format!("uint8_t {}", array(size)),
        }
    }

    fn holds_a_record(&self, ty: NodeId) -> bool {
        match self.schema[ty].shape {
            Shape::FixedArray { element, .. } => self.holds_a_record(element),
            _ => self.names.contains_key(&ty),
        }
    }

    /// Defines a type, after the types that it holds by value.
    fn define(&mut self, ty: NodeId) {
        let node = &self.schema[ty];
        if !self.defined.insert(ty) {
            return;
        }
        node.shape.members().for_each(|member| self.define(member.ty));
        if let Shape::FixedArray { element: inner, .. } | Shape::Opt(inner) = node.shape {
            self.define(inner);
        }
        let Some(name) = self.names.get(&ty).cloned().filter(|_| self.as_integer(ty).is_none())
        else {
            return;
        };
        let mut record = Record::default();
        let word =
            Layout { size: self.target.pointer().bytes(), align: self.target.pointer().bytes() };
        let words =
            |this: &Self, record: &mut Record, first: &dyn Fn(&str) -> String, names: [&str; 2]| {
                record.add(this, names[0], 0, word, first);
                record.add(this, names[1], word.size, word, |name| format!("uintptr_t {name}"));
            };
        match &node.shape {
            Shape::Struct { members, .. } => record.members(self, members, 0),
            Shape::Enum { tag, repr, variants, .. } => {
                self.variants(&mut record, &name, *tag, *repr, variants)
            }
            &Shape::Opt(value) => {
                record.scalar(self, "is_some", 0, Scalar::U8);
                record.typed(self, "value", self.layout(value).align, value);
            }
            &(Shape::Array(to)
            | Shape::Block { element: to, .. }
            | Shape::Map(to)
            | Shape::Weak(to)
            | Shape::WeakArray(to)) => {
                words(
                    self,
                    &mut record,
                    &|name| self.declaration(to, &format!("*{name}"), 1),
                    ["data", "len"],
                );
            }
            Shape::Str => {
                words(self, &mut record, &|name| format!("char *{name}"), ["data", "len"])
            }
            Shape::Poly => {
                words(self, &mut record, &|name| format!("void *{name}"), ["value", "type"])
            }
            _ => {
                for (name, offset) in REFERENCE_MEMBERS {
                    record.scalar(self, name, offset, Scalar::U32);
                }
            }
        }
        self.definitions += &comment("", &node.doc);
        self.finish(record, self.keyword(ty), &name, self.layout(ty));
    }

    fn finish(&mut self, mut record: Record, keyword: Keyword, name: &str, layout: Layout) {
        self.definitions += &record::define(
            keyword,
            name,
            &record.fields,
            layout,
            &mut record.scope,
            &self.untagged_names,
        );
    }

    /// Defines a record that is part of an enum, and adds it to `outer`.
    fn nest(
        &mut self,
        inner: Record,
        keyword: Keyword,
        (ty, member): (&str, &str),
        offset: usize,
        outer: &mut Record,
    ) {
        let (name, layout) =
            (self.global(&format!("{ty}_{member}_Data")), record::natural_layout(&inner.fields));
        self.declarations += &format!("typedef {} {name} {name};\n", keyword.text());
        self.finish(inner, keyword, &name, layout);
        outer.add(self, member, offset, layout, |member| {
            format!("{} {name} {member}", keyword.text())
        });
    }

    fn variants(
        &mut self,
        record: &mut Record,
        name: &str,
        tag: Scalar,
        repr: EnumRepr,
        variants: &[VariantNode],
    ) {
        let members = || variants.iter().flat_map(|variant| &variant.members);
        let widest = members().map(|member| self.layout(member.ty).align).max().unwrap_or(1);
        let start = if repr == EnumRepr::C { tag.size().next_multiple_of(widest) } else { 0 };
        let mut payload = Record::default();
        record.scalar(self, "tag", 0, tag);
        for variant in variants {
            if variant.members.iter().any(|member| self.layout(member.ty).size > 0) {
                let mut fields = Record::default();
                if repr == EnumRepr::Primitive {
                    fields.scalar(self, "tag", 0, tag);
                }
                fields.members(self, &variant.members, start);
                let union = if repr == EnumRepr::C { &mut payload } else { &mut *record };
                self.nest(fields, Keyword::Struct, (name, &variant.name), 0, union);
            }
        }
        if !payload.fields.is_empty() {
            self.nest(payload, Keyword::Union, (name, "payload"), start, record);
        }
    }
}
