//! Asks a deserializer for what each type of a schema needs, as a derived `Deserialize` would.

use super::Parsed;
use crate::{
    ErrorKind, Runtime,
    schema::{MemberNode, Node, NodeId, Schema, Shape},
    value::spelling,
};
use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    sync::Arc,
    vec,
    vec::Vec,
};
use core::fmt;
use hashbrown::HashMap;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};

/// A struct, or an enum and the tag of one of its variants.
type StructOrVariant = (NodeId, Option<i128>);

/// A schema that is never freed, because serde needs `'static` names for types and members.
pub(crate) struct StaticSchema {
    pub(crate) schema: Arc<Schema>,
    /// The names and aliases of the members of each struct and variant.
    fields: Runtime<HashMap<StructOrVariant, Vec<&'static str>>>,
}

impl StaticSchema {
    pub(crate) fn new(schema: Arc<Schema>) -> Self {
        Self { schema, fields: Runtime::new() }
    }

    fn fields(&'static self, ty: NodeId, tag: Option<i128>) -> &'static [&'static str] {
        let names = |members: &'static [MemberNode]| {
            let names =
                members.iter().flat_map(|it| [&it.name].into_iter().chain(&it.notes.aliases));
            names.map(String::as_str).collect()
        };
        let all = self.fields.get_or_init(|| {
            let mut all = HashMap::new();
            for (id, node) in self.schema.nodes() {
                all.insert((id, None), names(node.shape.struct_members()));
                if let Shape::Enum { variants, .. } = &node.shape {
                    all.extend(variants.iter().map(|it| ((id, Some(it.tag)), names(&it.members))));
                }
            }
            all
        });
        &all[&(ty, tag)]
    }
}

/// Reads one value of the type `ty`.
#[derive(Clone, Copy)]
pub(crate) struct Seed {
    schema: &'static StaticSchema,
    ty: NodeId,
    /// The variant whose members are read, if they are those of an enum.
    tag: Option<i128>,
}

/// How a format expects the members of a struct or a variant to be asked for.
enum MemberForm {
    Unit,
    Newtype(Seed),
    Tuple(usize),
    Named,
}

impl Seed {
    pub(crate) fn new(schema: &'static StaticSchema, ty: NodeId) -> Self {
        Self { schema, ty, tag: None }
    }

    fn of(self, ty: NodeId) -> Self {
        Self::new(self.schema, ty)
    }

    fn schema(self) -> &'static Schema {
        &self.schema.schema
    }

    fn node(self) -> &'static Node {
        &self.schema()[self.ty]
    }

    fn members(self) -> &'static [MemberNode] {
        let variant = self.tag.and_then(|tag| self.node().variant(tag));
        variant.map_or(self.node().shape.struct_members(), |variant| &variant.members)
    }

    fn has_members(self) -> bool {
        self.tag.is_some() || matches!(self.node().shape, Shape::Struct { .. })
    }

    fn form(self) -> MemberForm {
        match self.members() {
            [] => MemberForm::Unit,
            all if let Some(only) = self.schema().newtype_member(all) => {
                MemberForm::Newtype(self.of(only.ty))
            }
            all @ [first, ..] if first.name == "0" => MemberForm::Tuple(all.len()),
            _ => MemberForm::Named,
        }
    }

    /// Builds a struct or variant from the `values` of its leading members. Each missing member
    /// must be optional.
    fn complete<E: de::Error>(self, mut values: Vec<Option<Parsed>>) -> Result<Parsed, E> {
        values.resize_with(self.members().len(), || None);
        let value = |(member, value): (_, Option<Parsed>)| match value {
            Some(value) => Ok(value),
            None => spelling::check_optional(self.schema(), member).map(|()| Parsed::Absent),
        };
        let members = self.members().iter().zip(values).map(value).collect::<Result<_, _>>();
        Ok(Parsed::Members(self.tag, members.map_err(E::custom)?))
    }

    /// Reads the payload of a variant, or an implementor as if it were one.
    fn payload<'de, A: VariantAccess<'de>>(self, access: A) -> Result<Parsed, A::Error> {
        match self.form() {
            _ if !self.has_members() => access.newtype_variant_seed(self),
            MemberForm::Unit => access.unit_variant().and_then(|()| self.complete(Vec::new())),
            MemberForm::Newtype(inner) => {
                self.complete(vec![Some(access.newtype_variant_seed(inner)?)])
            }
            MemberForm::Tuple(len) => access.tuple_variant(len, self),
            MemberForm::Named => access.struct_variant(self.schema.fields(self.ty, self.tag), self),
        }
    }

    /// Parses a number, `bool`, `char` or string from `text`. `found` describes the input for
    /// errors.
    fn text<E: de::Error>(self, text: &str, found: Unexpected<'_>) -> Result<Parsed, E> {
        let is_string = matches!(found, Unexpected::Str(_));
        Ok(match self.node().shape {
            Shape::Scalar(scalar) | Shape::NonZero(scalar) => {
                let mismatch =
                    |expected| E::custom(ErrorKind::mismatch(expected, found.to_string()));
                Parsed::Bits(spelling::scalar(scalar, text).map_err(mismatch)?)
            }
            Shape::Flags(ref set) => {
                Parsed::Bits(spelling::flags(self.node(), set, text).map_err(E::custom)?)
            }
            Shape::Str if is_string => Parsed::Text(text.into()),
            Shape::Ref(_) | Shape::SoftRef(_) if text.is_empty() => Parsed::Zeros,
            Shape::Ref(ty) | Shape::SoftRef(ty) if is_string => {
                let (id, is_name) = spelling::item_id(ty, text);
                Parsed::Item(id, is_name.then(|| text.into()))
            }
            Shape::Weak(_) | Shape::WeakArray(_) if is_string => {
                Parsed::Link(text.parse().map_err(E::custom)?)
            }
            _ if self.node().is_uuid(self.schema())
                && let Some(bytes) = spelling::uuid(text) =>
            {
                let bytes = bytes.map(|byte| Parsed::Bits(byte.into()));
                Parsed::Members(None, vec![Parsed::Elements(bytes.into())])
            }
            _ => return Err(E::invalid_type(found, &self)),
        })
    }
}

impl<'de> DeserializeSeed<'de> for Seed {
    type Value = Parsed;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Parsed, D::Error> {
        let node = self.node();
        match node.shape {
            Shape::Struct { .. } if node.is_uuid(self.schema()) => input.deserialize_str(self),
            Shape::Struct { .. } => match self.form() {
                MemberForm::Newtype(_) => input.deserialize_newtype_struct(node.base_name(), self),
                // A vector may be typed as a list too.
                MemberForm::Named if !node.is_uniform() => input.deserialize_struct(
                    node.base_name(),
                    self.schema.fields(self.ty, None),
                    self,
                ),
                _ => input.deserialize_any(self),
            },
            Shape::Enum { .. } | Shape::Poly => input.deserialize_enum(node.base_name(), &[], self),
            Shape::Opt(_) => input.deserialize_option(self),
            Shape::Ptr(to) => self.of(to).deserialize(input).map(|it| Parsed::Inner(Box::new(it))),
            Shape::Str => input.deserialize_str(self),
            _ => input.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Seed {
    type Value = Parsed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.node().shape {
            Shape::Ref(_) | Shape::SoftRef(_) => write!(f, "a name for a `{}`", self.node().name),
            _ => write!(f, "a `{}`", self.node().name),
        }
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Parsed, E> {
        self.text(&value.to_string(), Unexpected::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Parsed, E> {
        self.text(&value.to_string(), Unexpected::Signed(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Parsed, E> {
        self.text(&value.to_string(), Unexpected::Unsigned(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Parsed, E> {
        self.text(&format!("{value:?}"), Unexpected::Float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Parsed, E> {
        self.text(text, Unexpected::Str(text))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Parsed, E> {
        match self.node().shape {
            _ if self.has_members() => self.complete(Vec::new()),
            Shape::Opt(_)
            | Shape::Ref(_)
            | Shape::SoftRef(_)
            | Shape::Weak(_)
            | Shape::WeakArray(_) => Ok(Parsed::Zeros),
            Shape::Padding { .. } | Shape::Runtime => Ok(Parsed::Zeros),
            _ => Err(E::invalid_type(Unexpected::Unit, &self)),
        }
    }

    fn visit_none<E: de::Error>(self) -> Result<Parsed, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<Parsed, D::Error> {
        let Shape::Opt(ty) = self.node().shape else { return self.deserialize(input) };
        self.of(ty).deserialize(input).map(|value| Parsed::Inner(Box::new(value)))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<Parsed, D::Error> {
        let MemberForm::Newtype(inner) = self.form() else { return self.deserialize(input) };
        self.complete(vec![Some(inner.deserialize(input)?)])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Parsed, A::Error> {
        let shape = &self.node().shape;
        if self.has_members() {
            let mut values = Vec::new();
            for member in self.members() {
                let Some(value) = list.next_element_seed(self.of(member.ty))? else { break };
                values.push(Some(value));
            }
            if values.len() == self.members().len()
                && list.next_element::<de::IgnoredAny>()?.is_some()
            {
                return Err(A::Error::invalid_length(values.len() + 1, &self));
            }
            return self.complete(values);
        }
        if let Shape::Flags(_) = shape {
            let mut all = 0;
            while let Some(Parsed::Bits(bits)) = list.next_element_seed(self)? {
                all |= bits;
            }
            return Ok(Parsed::Bits(all));
        }
        if let Shape::Ref(ty) | Shape::SoftRef(ty) = *shape {
            let id = crate::types::id_of_list(list)?;
            let fits = id.type_hash() == ty || id == crate::ItemId::NULL;
            return fits
                .then_some(Parsed::Item(id, None))
                .ok_or_else(|| A::Error::invalid_value(Unexpected::Seq, &self));
        }
        let element =
            shape.element().ok_or_else(|| A::Error::invalid_type(Unexpected::Seq, &self))?;
        let elements = core::iter::from_fn(|| list.next_element_seed(self.of(element)).transpose());
        let elements = elements.collect::<Result<Vec<_>, _>>()?;
        match *shape {
            Shape::FixedArray { len, .. } if len != elements.len() => {
                Err(A::Error::invalid_length(elements.len(), &self))
            }
            _ => Ok(Parsed::Elements(elements)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Parsed, A::Error> {
        if let Shape::Map(entry) = self.node().shape
            && let [key, value] = self.of(entry).members()
        {
            let mut entries = Vec::new();
            while let Some((key, value)) =
                map.next_entry_seed(self.of(key.ty), self.of(value.ty))?
            {
                entries.push(Parsed::Members(None, vec![key, value]));
            }
            return Ok(Parsed::Elements(entries));
        }
        if !self.has_members() {
            return Err(A::Error::invalid_type(Unexpected::Map, &self));
        }
        let members = self.members();
        let mut values: Vec<_> = members.iter().map(|_| None).collect();
        let place = |name: &str| spelling::member(self.node(), members, name, 0);
        while let Some(index) = map.next_key_seed(Name(place))? {
            if values[index].replace(map.next_value_seed(self.of(members[index].ty))?).is_some() {
                return Err(A::Error::duplicate_field(&members[index].name));
            }
        }
        self.complete(values)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Parsed, A::Error> {
        let node = self.node();
        match &node.shape {
            Shape::Enum { variants, .. } => {
                let (variant, access) = access
                    .variant_seed(Name(|name: &str| spelling::variant(node, variants, name)))?;
                Self { tag: Some(variant.tag), ..self }.payload(access)
            }
            Shape::Poly => {
                let (ty, access) = access.variant_seed(Name(|name: &str| {
                    spelling::implementor(self.schema(), node, name)
                }))?;
                Ok(Parsed::Implementor(ty, Box::new(self.of(ty).payload(access)?)))
            }
            _ => Err(A::Error::invalid_type(Unexpected::Enum, &self)),
        }
    }
}

/// Reads the name of a member, a variant or an implementor, and looks it up.
struct Name<F>(F);

impl<'de, T, F: FnOnce(&str) -> Result<T, ErrorKind>> DeserializeSeed<'de> for Name<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        input.deserialize_identifier(self)
    }
}

impl<T, F: FnOnce(&str) -> Result<T, ErrorKind>> Visitor<'_> for Name<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<T, E> {
        self.0(name).map_err(E::custom)
    }
}
