//! Checks that nodes describe types that can exist, and works out their layouts.

use super::{
    Kind, Layout, MemberNode, Node, NodeId, Placer, Scalar, Shape, Target,
    node::{LAYOUTS, Measures},
};
use crate::{
    ErrorKind,
    limits::{MAX_ALIGN, MAX_EXPANSION, MAX_ITEM_SIZE, MAX_NAME_LEN, MAX_PARTS, MAX_TYPE_DEPTH},
};
use alloc::{format, string::String, vec, vec::Vec};

/// What is wrong with a node, worded to follow the node's name in a message.
type Flaw = &'static str;

const TOO_LARGE: Flaw = "is larger than an item can be";

/// The number of inline values in a type and their nesting depth, without following pointers.
#[derive(Clone, Copy)]
struct Extent {
    values: usize,
    depth: usize,
}

pub(super) fn all(nodes: &mut [Node]) -> Result<(), ErrorKind> {
    let mut extents = vec![None; nodes.len()];
    (0..nodes.len()).try_for_each(|index| measure(nodes, &mut extents, index, 0).map(drop))?;
    let is_entry = |entry: NodeId| {
        matches!(&nodes[entry.index()].shape, Shape::Struct { members, .. }
            if matches!(&members[..], [key, _] if nodes[key.ty.index()].measures.is_key))
    };
    match nodes.iter().find(|node| matches!(node.shape, Shape::Map(entry) if !is_entry(entry))) {
        Some(map) => Err(flawed(map, "has entries that are not a key and a value")),
        None => Ok(()),
    }
}

fn flawed(node: &Node, flaw: Flaw) -> ErrorKind {
    let name: String = node.name.chars().take(100).collect();
    ErrorKind::bad_schema(format!("`{name}` {flaw}"))
}

/// Measures a node after the nodes that it holds inline. A type that holds itself is stopped by the
/// depth limit.
fn measure(
    nodes: &mut [Node],
    extents: &mut [Option<Extent>],
    index: usize,
    depth: usize,
) -> Result<Extent, ErrorKind> {
    const TOO_DEEP: Flaw = "holds itself, or nests deeper than `MAX_TYPE_DEPTH`";
    if let Some(extent) = extents[index] {
        return Ok(extent);
    }
    if depth > MAX_TYPE_DEPTH {
        return Err(flawed(&nodes[index], TOO_DEEP));
    }
    check(&nodes[index]).map_err(|flaw| flawed(&nodes[index], flaw))?;
    let mut extent = Extent { values: 1, depth: 0 };
    for parts in inline_parts(&nodes[index].shape) {
        let mut values = 1usize;
        for (part, count) in parts {
            let inner = measure(nodes, extents, part.index(), depth + 1)?;
            values = values.saturating_add(inner.values.saturating_mul(count));
            extent.depth = extent.depth.max(inner.depth + 1);
        }
        extent.values = extent.values.max(values);
    }
    let mut shape = core::mem::replace(&mut nodes[index].shape, Shape::Runtime);
    let measures = measures(&mut shape, nodes);
    let node = &mut nodes[index];
    node.shape = shape;
    node.measures = measures.map_err(|flaw| flawed(node, flaw))?;
    let size = node.measures.layouts.iter().map(|layout| layout.size).min().unwrap_or(0);
    if extent.depth > MAX_TYPE_DEPTH {
        return Err(flawed(node, TOO_DEEP));
    }
    if extent.values > size.max(1).saturating_mul(MAX_EXPANSION) {
        return Err(flawed(node, "has more than `MAX_EXPANSION` values for each of its bytes"));
    }
    Ok(*extents[index].insert(extent))
}

/// For each form that a value can take, such as each variant of an enum, the types that it holds
/// inline and how many of each.
fn inline_parts(shape: &Shape) -> Vec<Vec<(NodeId, usize)>> {
    let once = |members: &[MemberNode]| members.iter().map(|member| (member.ty, 1)).collect();
    match shape {
        Shape::FixedArray { element, len } => vec![vec![(*element, *len)]],
        Shape::Opt(value) => vec![vec![(*value, 1)]],
        Shape::Struct { members, .. } => vec![once(members)],
        Shape::Enum { variants, .. } => variants.iter().map(|it| once(&it.members)).collect(),
        _ => Vec::new(),
    }
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

fn check_align(align: usize) -> Result<(), Flaw> {
    require(align.is_power_of_two() && align <= MAX_ALIGN, "has an impossible alignment")
}

fn check_names<'a>(names: impl Iterator<Item = &'a String>) -> Result<(), Flaw> {
    let mut names: Vec<_> = names.collect();
    require(names.len() <= MAX_PARTS, "has more than `MAX_PARTS` members, variants or flags")?;
    let fits = |name: &&String| name.len() <= MAX_NAME_LEN;
    require(names.iter().all(fits), "has a name that is longer than `MAX_NAME_LEN`")?;
    names.sort_unstable();
    require(names.is_sorted_by(|a, b| a < b), "has one name twice")
}

/// Checks the rules that do not depend on a layout.
fn check(node: &Node) -> Result<(), Flaw> {
    let members = |members: &[MemberNode]| {
        members.iter().try_for_each(|it| check_names(it.notes.aliases.iter()))?;
        check_names(members.iter().map(|member| &member.name))
    };
    check_names([&node.name].into_iter())?;
    match &node.shape {
        Shape::NonZero(scalar) => require(scalar.integers().is_some(), "is not an integer"),
        Shape::Flags(set) => {
            let all = set.bits.integers().filter(|all| *all.start() == 0);
            let all = all.ok_or("is not an unsigned integer")?;
            let mut flags = set.flags.iter().chain(set.groups.iter().flat_map(|group| &group.1));
            require(
                flags.clone().count() + set.groups.len() <= MAX_PARTS
                    && set.aliases.len() <= MAX_PARTS,
                "has too many flags",
            )?;
            require(flags.all(|flag| all.contains(&flag.1.into())), "has a flag past its bits")?;
            check_names(set.flags.iter().map(|flag| &flag.0))
        }
        Shape::Struct { align, members: it } => check_align(*align).and(members(it)),
        Shape::Enum { tag, align, variants, .. } => {
            let tags = tag.integers().ok_or("has a tag that is not an integer")?;
            require(variants.iter().all(|it| tags.contains(&it.tag)), "has a tag out of range")?;
            variants.iter().try_for_each(|variant| members(&variant.members))?;
            check_align(*align).and(check_names(variants.iter().map(|variant| &variant.name)))
        }
        Shape::Block { align, .. } => check_align(*align),
        _ => Ok(()),
    }
}

/// Computes the measures of `shape`, and sets the offsets of its members. Its inline parts must
/// have been measured already.
fn measures(shape: &mut Shape, nodes: &[Node]) -> Result<Measures, Flaw> {
    let mut it = Measures::PENDING;
    for (index, target) in LAYOUTS.into_iter().enumerate() {
        it.layouts[index] = TargetLayouts { nodes, target, index }.layout(shape)?;
        require(it.layouts[index].size <= MAX_ITEM_SIZE, TOO_LARGE)?;
    }
    let of = |ty: NodeId| &nodes[ty.index()].measures;
    it.is_key = match &*shape {
        Shape::Scalar(scalar) => !scalar.is_float(),
        Shape::NonZero(_) | Shape::Str | Shape::Ref(_) | Shape::SoftRef(_) => true,
        Shape::Enum { .. } => shape.members().next().is_none(),
        Shape::FixedArray { element, .. } => of(*element).is_key,
        Shape::Struct { members, .. } => members.iter().all(|member| of(member.ty).is_key),
        _ => false,
    };
    match shape {
        Shape::Scalar(Scalar::Bool | Scalar::Char) => {}
        Shape::Scalar(number) => {
            it.plain = true;
            it.uniform = Some(*number);
        }
        Shape::Padding { .. } => it.plain = true,
        Shape::FixedArray { element, .. } => {
            it.plain = of(*element).plain;
            it.uniform = of(*element).uniform;
        }
        Shape::Struct { members, .. } => {
            let parts = || members.iter().map(|member| of(member.ty));
            let used = |index: usize| parts().map(|it| it.layouts[index].size).sum::<usize>();
            let is_packed = (0..LAYOUTS.len()).all(|index| used(index) == it.layouts[index].size);
            let first = parts().next().and_then(|part| part.uniform);
            it.uniform = first.filter(|_| is_packed && parts().all(|part| part.uniform == first));
            it.plain = parts().all(|part| part.plain);
        }
        Shape::Enum { variants, .. } => {
            it.by_tag = (0..variants.len()).collect();
            it.by_tag.sort_unstable_by_key(|&at| variants[at].tag);
            let rises = it.by_tag.is_sorted_by(|&a, &b| variants[a].tag < variants[b].tag);
            require(rises, "has one tag twice")?;
        }
        _ => {}
    }
    Ok(it)
}

/// Lays shapes out for `target`, which is number `index` of [`LAYOUTS`].
struct TargetLayouts<'a> {
    nodes: &'a [Node],
    target: Target,
    index: usize,
}

impl TargetLayouts<'_> {
    fn of(&self, ty: NodeId) -> Layout {
        self.nodes[ty.index()].layout(self.target)
    }

    fn place(&self, start: usize, members: &mut [MemberNode]) -> Result<Placer, Flaw> {
        let mut placer = Placer::new(start);
        for member in members {
            member.offsets[self.index] = placer.place(self.of(member.ty)) as u32;
            require(placer.end() <= MAX_ITEM_SIZE, TOO_LARGE)?;
        }
        Ok(placer)
    }

    fn layout(&self, shape: &mut Shape) -> Result<Layout, Flaw> {
        let of_kind = |kind: Kind| kind.layout(self.target);
        Ok(match shape {
            Shape::Scalar(scalar) | Shape::NonZero(scalar) => scalar.layout(self.target),
            Shape::Flags(set) => set.bits.layout(self.target),
            Shape::FixedArray { element, len } => {
                let Layout { size, align } = self.of(*element);
                Layout { size: size.checked_mul(*len).ok_or(TOO_LARGE)?, align }
            }
            Shape::Struct { align, members } => self.place(0, members)?.finish(*align),
            Shape::Enum { tag, repr, align, variants } => {
                let members = variants.iter().flat_map(|variant| &variant.members);
                let widest = members.map(|member| self.of(member.ty).align).max().unwrap_or(1);
                let start = repr.payload_start(*tag, widest);
                let mut union = Placer::new(start);
                for variant in variants {
                    union.extend_to(&self.place(start, &mut variant.members)?);
                }
                union.finish(tag.layout(self.target).align.max(*align))
            }
            Shape::Opt(value) => Layout::of_opt(self.of(*value)),
            Shape::Ptr(_) | Shape::Runtime => of_kind(Kind::Runtime),
            Shape::Array(_)
            | Shape::Str
            | Shape::Block { .. }
            | Shape::Map(_)
            | Shape::Weak(_)
            | Shape::WeakArray(_)
            | Shape::Poly => of_kind(Kind::Str),
            Shape::Ref(_) | Shape::SoftRef(_) => Layout::OF_REF,
            &mut Shape::Padding { size, size32 } => of_kind(Kind::Padding { size, size32 }),
        })
    }
}
