//! The types that one unit uses.

use crate::{
    Error, ErrorKind, TypeHash,
    format::TypeRecord,
    load::Passes,
    schema::{EncodedSchema, NodeId, Schema, VersionHash},
};
use alloc::{
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};

/// An item type or an implementor, known from Rust code, from a schema, or only from a stripped
/// unit's record.
#[derive(Clone)]
pub(super) enum UsedType {
    Rust(&'static Passes),
    /// A root of this schema.
    Described(Arc<Schema>, NodeId),
    Stripped(TypeRecord),
}

impl UsedType {
    /// The types of an item that the typed writer has laid out.
    pub(super) fn all<'a>(
        root: &'static Passes,
        implementors: &'a [&'static Passes],
    ) -> impl Iterator<Item = Self> + Clone + 'a {
        implementors.iter().copied().chain([root]).map(Self::Rust)
    }

    fn id(&self) -> TypeHash {
        match self {
            Self::Rust(passes) => passes.ty.id(),
            Self::Described(schema, root) => schema[*root].id,
            Self::Stripped(record) => record.id(),
        }
    }

    fn version(&self) -> VersionHash {
        match self {
            Self::Rust(passes) => passes.ty.version(),
            Self::Described(schema, _) => schema.version(self.id()).expect("it is a root"),
            Self::Stripped(record) => record.version(),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Rust(passes) => passes.ty.to_string(),
            Self::Described(schema, root) => schema[*root].name.clone(),
            Self::Stripped(record) => record.id().to_string(),
        }
    }

    /// Checks that this and `other`, which has the same id, are one type.
    fn check_same(&self, other: &Self) -> Result<(), ErrorKind> {
        match (self, other) {
            (Self::Rust(a), Self::Rust(b)) if a.ty.is(b.ty) => Ok(()),
            (Self::Rust(a), Self::Rust(b)) => {
                Err(ErrorKind::clash(self.id(), (a.rust_name)(), (b.rust_name)()))
            }
            _ if self.version() == other.version() => Ok(()),
            _ => Err(ErrorKind::MixedVersions { name: self.name() }),
        }
    }
}

/// The types of one file. Invariant: sorted by id, without duplicates.
#[derive(Default)]
pub(super) struct TypeTable(Vec<UsedType>);

impl TypeTable {
    /// Adds all types in `new`, or none of them if two different types would share an id.
    pub(super) fn add(
        &mut self,
        new: impl Iterator<Item = UsedType> + Clone,
    ) -> Result<(), ErrorKind> {
        let mut adds_anything = false;
        for (i, ty) in new.clone().enumerate() {
            if let Ok(at) = self.position(&ty) {
                ty.check_same(&self.0[at])?;
                adds_anything |= matches!(self.0[at], UsedType::Stripped(_));
            } else {
                let mut same_id = new.clone().take(i).filter(|it| it.id() == ty.id());
                same_id.try_for_each(|it| ty.check_same(&it))?;
                adds_anything = true;
            }
        }
        if adds_anything {
            new.for_each(|ty| match self.position(&ty) {
                Ok(at) if matches!(self.0[at], UsedType::Stripped(_)) => self.0[at] = ty,
                Ok(_) => {}
                Err(at) => self.0.insert(at, ty),
            });
        }
        Ok(())
    }

    fn position(&self, ty: &UsedType) -> Result<usize, usize> {
        self.0.binary_search_by_key(&ty.id(), UsedType::id)
    }

    pub(super) fn records(&self) -> Vec<TypeRecord> {
        self.0.iter().map(|ty| TypeRecord::new(ty.id(), ty.version())).collect()
    }

    /// The encoded schema, or `None` if any type is known only from a stripped unit.
    pub(super) fn schema(&self) -> Result<Option<EncodedSchema>, Error> {
        let rust = |ty: &UsedType| if let UsedType::Rust(it) = ty { Some(it.ty) } else { None };
        let own = Schema::of_types(self.0.iter().filter_map(rust).collect())?;
        let roots = self.0.iter().map(|ty| match ty {
            UsedType::Rust(passes) => own.root(passes.ty.id()).map(|root| (&own, root)),
            UsedType::Described(schema, root) => Some((&**schema, *root)),
            UsedType::Stripped(_) => None,
        });
        let Some(roots) = roots.collect::<Option<Vec<_>>>() else { return Ok(None) };
        Schema::merge(roots)?.encode().map(Some)
    }
}
