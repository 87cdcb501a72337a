//! Parses names, numbers and references in text that a person has typed, whatever its format.

mod numbers;

use crate::{
    ErrorKind, ItemId, TypeHash,
    schema::{FlagSet, MemberNode, Node, NodeId, Scalar, Schema, Shape, VariantNode},
};
use alloc::{format, string::String, vec::Vec};

/// The text for a null reference, where the format's own null means something else or is not
/// allowed.
pub(crate) const NULL: &str = "#null";

/// The error for a name `found` that is not among `names`. It suggests the nearest name.
pub fn none_of<'a>(what: &str, names: impl Iterator<Item = &'a str>, found: &str) -> ErrorKind {
    const SHOWN: usize = 12;
    let mut names: Vec<_> = names.collect();
    #[cfg(feature = "std")]
    let meant = crate::names::nearest(found, names.iter().copied());
    #[cfg(not(feature = "std"))]
    let meant = None::<&str>;
    if names.len() > SHOWN {
        names.truncate(SHOWN);
        names.push("...");
    }
    let hint = meant.map(|meant| format!(": is it {meant:?}?")).unwrap_or_default();
    let found = format!("{:?}{hint}", &found[..found.floor_char_boundary(100)]);
    ErrorKind::mismatch(format!("{what} ({})", names.join(", ")), found)
}

/// The index of the member of `owner` with this name or alias. The index `likely` is tried first.
pub fn member(
    owner: &Node,
    members: &[MemberNode],
    name: &str,
    likely: usize,
) -> Result<usize, ErrorKind> {
    let is_it = |&index: &usize| members.get(index).is_some_and(|it| it.name == name);
    let was_it = || members.iter().position(|it| it.notes.aliases.iter().any(|it| it == name));
    [likely].into_iter().chain(0..members.len()).find(is_it).or_else(was_it).ok_or_else(|| {
        none_of(&format!("a member of `{}`", owner.name), members.iter().map(|it| &*it.name), name)
    })
}

/// Checks that the text may leave `member` out, which then has its default.
pub fn check_optional(schema: &Schema, member: &MemberNode) -> Result<(), ErrorKind> {
    let node = &schema[member.ty];
    if schema.default_of(member).is_some()
        || matches!(node.shape, Shape::Opt(_))
        || !node.holds_data()
    {
        return Ok(());
    }
    Err(ErrorKind::Json { what: format!("the member `{}` is missing", member.name) })
}

/// The variant of the enum `owner` that has this name or alias.
pub fn variant<'a>(
    owner: &Node,
    variants: &'a [VariantNode],
    name: &str,
) -> Result<&'a VariantNode, ErrorKind> {
    let was_it = || variants.iter().find(|it| it.aliases.iter().any(|alias| alias == name));
    variants.iter().find(|it| it.name == name).or_else(was_it).ok_or_else(|| {
        none_of(
            &format!("a variant of `{}`", owner.name),
            variants.iter().map(|it| &*it.name),
            name,
        )
    })
}

/// The root among `roots` with this name or alias. `what` describes the roots in an error.
pub fn root(
    schema: &Schema,
    what: &str,
    roots: impl Iterator<Item = NodeId> + Clone,
    name: &str,
) -> Result<NodeId, ErrorKind> {
    let named = schema.root_named(name).filter(|&named| roots.clone().any(|root| root == named));
    let was_it = || roots.clone().find(|&root| schema[root].was_called(name));
    named.or_else(was_it).ok_or_else(|| none_of(what, roots.map(|root| &*schema[root].name), name))
}

/// The implementor with this name or alias that a `Poly` of the type `poly` may hold.
pub fn implementor(schema: &Schema, poly: &Node, name: &str) -> Result<NodeId, ErrorKind> {
    match schema.root_named(name).filter(|&root| schema.may_hold(poly, root)) {
        Some(root) => Ok(root),
        None => {
            root(schema, &format!("a type for a `{}`", poly.name), schema.implementors(poly), name)
        }
    }
}

/// The bits of a flag set, from names and numbers joined by `|`.
pub fn flags(owner: &Node, set: &FlagSet, text: &str) -> Result<u64, ErrorKind> {
    let bits = |name: &str| {
        set.named(name).or_else(|| scalar(set.bits, name).ok()).ok_or_else(|| {
            let names = set.flags.iter().map(|flag| &*flag.0);
            none_of(&format!("a flag of `{}`", owner.name), names, name)
        })
    };
    let mut names = text.split('|').map(str::trim).filter(|name| !name.is_empty());
    set.named(text).map_or_else(|| names.try_fold(0, |union, name| Ok(union | bits(name)?)), Ok)
}

/// Parses `text` as a `scalar`, and returns its bits. An error describes what was expected.
pub(crate) fn scalar(scalar: Scalar, text: &str) -> Result<u64, String> {
    match (scalar, scalar.integers()) {
        (Scalar::Bool, _) => text.parse::<bool>().map(u64::from).or(Err("true or false".into())),
        (Scalar::Char, _) => text.parse::<char>().map(u64::from).or(Err("one character".into())),
        (_, Some(all)) => numbers::integer(text.trim())
            .filter(|number| all.contains(number))
            .map(|number| number as u64)
            .ok_or_else(|| format!("an integer from {} to {}", all.start(), all.end())),
        (_, None) => numbers::float(scalar, text.trim())
            .ok_or_else(|| format!("a number that fits an `{}`", scalar.name())),
    }
}

/// `#` and the hashes of the name, as an [`ItemId`] displays them.
#[cfg(feature = "json")]
pub(crate) fn hash_text(id: ItemId) -> String {
    format!("#{:08x}{:08x}", id.crc, id.fnv)
}

/// The id of the item of type `ty` that `text` identifies, and whether `text` is a name rather than
/// hashes or null.
pub(crate) fn item_id(ty: TypeHash, text: &str) -> (ItemId, bool) {
    let from_hashes = || format!("{ty}:{}", text.strip_prefix('#')?).parse().ok();
    match (text == NULL).then_some(ItemId::NULL).or_else(from_hashes) {
        Some(id) => (id, false),
        None => (ItemId::new(ty, text), true),
    }
}

/// The bytes of a UUID: 32 hexadecimal digits, with or without hyphens and braces.
pub fn uuid(text: &str) -> Option<[u8; 16]> {
    let text = text.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(text);
    let digits = text.replace('-', "");
    let is_hexadecimal = digits.len() == 32 && digits.bytes().all(|it| it.is_ascii_hexdigit());
    u128::from_str_radix(&digits, 16).ok().filter(|_| is_hexadecimal).map(u128::to_be_bytes)
}
