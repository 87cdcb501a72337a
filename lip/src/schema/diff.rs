//! Finds the first member at which a file's type differs from the program's.

use super::{EnumRepr, MemberNode, NamedBits, NodeId, Schema, Shape, Type, VariantNode};
use crate::{Path, PathStep, TypeHash, limits::MAX_TYPE_DEPTH};
use alloc::{format, string::String, vec::Vec};
use hashbrown::HashSet;

/// The first place at which two versions of a type differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The path from the type to the member that differs.
    pub path: Path,
    /// What the file has there.
    pub in_file: String,
    /// What the program has there.
    pub here: String,
}

impl Schema {
    /// How this schema's root with the id of `ty` differs from `ty`.
    pub(crate) fn difference(&self, ty: &'static Type) -> Option<Difference> {
        self.difference_from(&Self::structure_of(alloc::vec![ty]).ok()?, ty.id())
    }

    /// How this schema's root `id` differs from the same root in the schema `here`.
    #[doc(hidden)] // For `lip-tools`.
    #[must_use]
    pub fn difference_from(&self, here: &Self, id: TypeHash) -> Option<Difference> {
        let mut search =
            DifferenceSearch { file: self, here, seen: HashSet::new(), path: Vec::new() };
        let (in_file, here) = search.nodes(self.root(id)?, here.root(id)?, 0).err()?;
        Some(Difference { path: search.path.into_iter().collect(), in_file, here })
    }
}

/// `Err` holds what each side has at the first difference.
type Compared = Result<(), (String, String)>;

fn same(in_file: String, here: String) -> Compared {
    if in_file == here { Ok(()) } else { Err((in_file, here)) }
}

/// A member, variant, flag or flag group.
trait NamedPart {
    fn name(&self) -> &str;
    fn describe(&self, schema: &Schema) -> String;
}

impl NamedPart for MemberNode {
    fn name(&self) -> &str {
        &self.name
    }
    fn describe(&self, schema: &Schema) -> String {
        schema[self.ty].name.clone()
    }
}

impl NamedPart for VariantNode {
    fn name(&self) -> &str {
        &self.name
    }
    fn describe(&self, _: &Schema) -> String {
        format!("a variant with tag {}", self.tag)
    }
}

impl NamedPart for NamedBits {
    fn name(&self) -> &str {
        &self.0
    }
    fn describe(&self, _: &Schema) -> String {
        format!("the flag {:#x}", self.1)
    }
}

impl NamedPart for (String, Vec<NamedBits>) {
    fn name(&self) -> &str {
        &self.0
    }
    fn describe(&self, _: &Schema) -> String {
        "a group of flags".into()
    }
}

/// Describes a shape, without its parts and without what its name already says.
fn outline(shape: &Shape) -> String {
    let aligned =
        |&align: &usize| if align > 1 { format!(" aligned to {align}") } else { "".into() };
    match shape {
        Shape::Struct { align, .. } => format!("a struct{}", aligned(align)),
        Shape::Enum { tag, repr, align, .. } => {
            let c = if *repr == EnumRepr::C { "C, " } else { "" };
            format!("a repr({c}{}) enum{}", tag.name(), aligned(align))
        }
        Shape::Flags(set) => format!("flags in a {}", set.bits.name()),
        _ => "a built-in type".into(),
    }
}

struct DifferenceSearch<'a> {
    file: &'a Schema,
    here: &'a Schema,
    seen: HashSet<(NodeId, NodeId)>,
    /// The path to the nodes being compared. After a difference is found, it is the path to that
    /// difference.
    path: Vec<PathStep>,
}

impl DifferenceSearch<'_> {
    fn nodes(&mut self, file: NodeId, here: NodeId, depth: usize) -> Compared {
        if depth > MAX_TYPE_DEPTH || !self.seen.insert((file, here)) {
            return Ok(());
        }
        let (file, here, depth) = (&self.file[file], &self.here[here], depth + 1);
        same(file.name.clone(), here.name.clone())?;
        same(outline(&file.shape), outline(&here.shape))?;
        let members = |search: &mut Self, a: &[MemberNode], b: &[MemberNode]| {
            search.parts(a, b, |search, a, b| search.nodes(a.ty, b.ty, depth))
        };
        let flags = |search: &mut Self, a: &[NamedBits], b: &[NamedBits]| {
            search.parts(a, b, |_, _, _| Ok(()))
        };
        match (&file.shape, &here.shape) {
            (Shape::Struct { members: a, .. }, Shape::Struct { members: b, .. }) => {
                members(self, a, b)
            }
            (Shape::Enum { variants: a, .. }, Shape::Enum { variants: b, .. }) => {
                self.parts(a, b, |search, a, b| members(search, &a.members, &b.members))
            }
            (Shape::Flags(a), Shape::Flags(b)) => {
                flags(self, &a.flags, &b.flags)?;
                self.parts(&a.groups, &b.groups, |search, a, b| flags(search, &a.1, &b.1))
            }
            (Shape::FixedArray { element: a, .. }, Shape::FixedArray { element: b, .. })
            | (Shape::Block { element: a, .. }, Shape::Block { element: b, .. })
            | (Shape::Array(a), Shape::Array(b))
            | (Shape::Map(a), Shape::Map(b))
            | (Shape::WeakArray(a), Shape::WeakArray(b)) => {
                self.under(PathStep::Each, |search| search.nodes(*a, *b, depth))
            }
            (Shape::Opt(a), Shape::Opt(b))
            | (Shape::Ptr(a), Shape::Ptr(b))
            | (Shape::Weak(a), Shape::Weak(b)) => self.nodes(*a, *b, depth),
            _ => Ok(()),
        }
    }

    fn under(&mut self, step: PathStep, compare: impl FnOnce(&mut Self) -> Compared) -> Compared {
        self.path.push(step);
        compare(self)?;
        self.path.pop();
        Ok(())
    }

    fn parts<P: NamedPart>(
        &mut self,
        file: &[P],
        here: &[P],
        inside: impl Fn(&mut Self, &P, &P) -> Compared,
    ) -> Compared {
        let step = |part: &P| PathStep::Name(String::from(part.name()).into());
        let position = |list: &[P], part: &P| list.iter().position(|it| it.name() == part.name());
        for i in 0..file.len().max(here.len()) {
            match (file.get(i), here.get(i)) {
                (Some(a), Some(b)) if a.name() == b.name() => self.under(step(a), |search| {
                    same(a.describe(search.file), b.describe(search.here))?;
                    inside(search, a, b)
                })?,
                (Some(a), _) if position(here, a).is_none() => {
                    self.under(step(a), |search| Err((a.describe(search.file), "absent".into())))?;
                }
                (_, Some(b)) => self.under(step(b), |search| match position(file, b) {
                    Some(was) => {
                        Err((format!("in place {}", was + 1), format!("in place {}", i + 1)))
                    }
                    None => Err(("absent".into(), b.describe(search.here))),
                })?,
                _ => break,
            }
        }
        Ok(())
    }
}
