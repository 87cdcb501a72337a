//! Merges the roots of several schemas into one schema, in a canonical form that is the same for
//! every writer.

use super::{NodeId, Schema, encoding::Encoder};
use crate::{Error, ErrorKind, TypeHash};
use alloc::{collections::BTreeMap, vec::Vec};
use hashbrown::HashMap;

/// A node of some schema.
pub(crate) type SchemaNode<'a> = (&'a Schema, NodeId);

impl Schema {
    /// A schema with the roots of both this schema and `other`.
    ///
    /// # Errors
    /// If the two schemas have different versions of a root.
    pub fn union(&self, other: &Self) -> Result<Self, Error> {
        let differs = |&(root, version): &(NodeId, _)| {
            self.version(other[root].id).is_some_and(|own| own != version)
        };
        if let Some((root, _)) = other.roots().find(differs) {
            return Err(ErrorKind::MixedVersions { name: other[root].name.clone() }.into());
        }
        Self::merge(
            [other, self].into_iter().flat_map(|it| it.roots().map(move |(root, _)| (it, root))),
        )
    }

    /// The schema of `roots`, each of which is a root of its own schema. If several have the same
    /// id, the last wins.
    pub(crate) fn merge<'a>(
        roots: impl IntoIterator<Item = SchemaNode<'a>>,
    ) -> Result<Self, Error> {
        let roots = roots.into_iter().map(|root| (root.0[root.1].id, root)).collect();
        // First join the nodes that have equal encodings, which are nearly always the same type. If
        // that changes a version hash, they were not, so merge again without joining.
        let keeps_versions = |merged: &Self| {
            let same =
                |(&id, (schema, _)): (_, &SchemaNode<'_>)| merged.version(id) == schema.version(id);
            BTreeMap::iter(&roots).all(same)
        };
        match gather(roots.clone(), true) {
            Ok(merged) if keeps_versions(&merged) => Ok(merged),
            _ => gather(roots.clone(), false),
        }
    }
}

/// Numbers the nodes breadth first from `roots` and from the implementors that defaults hold.
fn gather(
    mut roots: BTreeMap<TypeHash, SchemaNode<'_>>,
    join_alike: bool,
) -> Result<Schema, Error> {
    loop {
        let mut numbering = Numbering { join_alike, ..Numbering::default() };
        let ids: Vec<_> = roots.values().map(|&root| numbering.id(root)).collect();
        let mut nodes = Vec::new();
        while let Some(&(schema, id)) = numbering.sources.get(nodes.len()) {
            let mut node = schema[id].clone();
            node.shape.relink(|link| numbering.id((schema, link)));
            nodes.push(node);
            let defaults = schema[id].shape.members().filter_map(|it| schema.default_data(it));
            for &held in defaults.flat_map(|default| &default.implementors) {
                roots.entry(schema[held].id).or_insert((schema, held));
            }
        }
        if roots.len() == ids.len() {
            let roles = ids.iter().zip(roots.values());
            let roles =
                roles.filter_map(|(&id, &(schema, root))| Some((id, schema.roles(root)?.clone())));
            let mut merged = Schema::new(nodes, &ids, usize::MAX)?;
            merged.roles = roles.collect();
            return Ok(merged);
        }
    }
}

#[derive(Default)]
struct Numbering<'a> {
    join_alike: bool,
    sources: Vec<SchemaNode<'a>>,
    by_source: HashMap<(*const Schema, NodeId), NodeId>,
    /// Nodes by their encoding, in which each link is written as the type id of its target.
    by_encoding: HashMap<Vec<u8>, NodeId>,
}

impl<'a> Numbering<'a> {
    fn id(&mut self, (schema, node): SchemaNode<'a>) -> NodeId {
        *self.by_source.entry((schema, node)).or_insert_with(|| {
            let next = NodeId(self.sources.len() as u32);
            let mut id = next;
            if self.join_alike {
                let link = &mut |link: NodeId| schema[link].id.get().into();
                let mut encoder = Encoder { bytes: Vec::new(), notes: true, link };
                encoder.node(&schema[node]);
                id = *self.by_encoding.entry(encoder.bytes).or_insert(next);
            }
            if id == next {
                self.sources.push((schema, node));
            }
            id
        })
    }
}
