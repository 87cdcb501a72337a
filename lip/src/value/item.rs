//! One item that has been read from a unit, or is to be written to one.

use super::{OwnedValue, View};
use crate::{
    Error, ErrorKind, ItemId, MemoryClass, Target,
    format::{Geometry, StoredGroup, TypeRecord},
};
use alloc::{
    string::String,
    sync::{Arc, Weak},
    vec::Vec,
};
use core::fmt;

/// An item with its name and its entry in the unit's table.
/// [`UnitWriter::copy`](crate::UnitWriter::copy) writes it.
///
/// ```
/// use lip::{Block, Target, UnitWriter, value::{OwnedValue, UnitItem, UnitReader}};
///
/// let sky = UnitItem::new("sky", OwnedValue::of(&Block::<16>::from([1, 2, 3]))?);
/// let mut unit = UnitWriter::new(Target::HOST);
/// unit.copy(&sky)?;
/// assert_eq!(UnitReader::from_bytes(unit.into_bytes()?)?.item(0)?.id(), sky.id());
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone)]
pub struct UnitItem {
    /// The memory class that the item is meant for.
    pub class: MemoryClass,
    /// Whether the item's bytes can be released once they have been used.
    pub transient: bool,
    pub(super) name_hash: u64,
    pub(super) name: Option<String>,
    /// The hash of each earlier name of the item, with the name if it is known.
    pub(super) former_names: Vec<(u64, Option<String>)>,
    pub(crate) body: Body,
    pub(crate) original: OriginalBlocks,
}

/// The stored blocks that an item was read from.
#[derive(Clone)]
pub(crate) enum OriginalBlocks {
    None,
    Own(Arc<StoredGroup>),
    /// A block that other items share. Only the reader keeps it alive, until it reads another
    /// block, so that a few small items do not hold on to much memory.
    Shared(Weak<StoredGroup>),
}

impl OriginalBlocks {
    pub(crate) fn blocks(&self) -> Option<Arc<StoredGroup>> {
        match self {
            Self::None => None,
            Self::Own(group) => Some(group.clone()),
            Self::Shared(group) => group.upgrade(),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Body {
    Checked(OwnedValue),
    /// An item of a unit without a schema. `types` lists all types of that unit, since there is no
    /// way to tell which of them the item uses.
    Opaque {
        ty: crate::TypeHash,
        bytes: Arc<Vec<u8>>,
        geometry: Geometry,
        target: Target,
        types: Arc<[TypeRecord]>,
    },
}

impl UnitItem {
    /// The item called `name` with this value. Its memory class, and whether it is transient, come
    /// from the value's type.
    #[must_use]
    pub fn new(name: &str, value: OwnedValue) -> Self {
        Self::with_id(ItemId::new(value.root().ty().id, name), Some(name), value)
    }

    /// As [`new`](Self::new), for an item whose name may have been stripped.
    pub(super) fn with_id(id: ItemId, name: Option<&str>, value: OwnedValue) -> Self {
        let (schema, root) = (value.schema(), value.root().node_id());
        let (class, transient) = (schema.class_of(root), schema.is_transient(root));
        let (name_hash, name) = (id.name_hash(), name.map(String::from));
        Self { class, transient, name_hash, name, ..Self::nameless(value) }
    }

    /// The names that redirect to the item. An unknown name is given as `#` followed by its hashes.
    #[cfg(feature = "json")]
    #[doc(hidden)] // For `lip-python`.
    pub fn former_names(&self) -> impl Iterator<Item = alloc::borrow::Cow<'_, str>> {
        let former = self.former_ids().zip(&self.former_names);
        former.map(|(id, (_, name))| super::json::names::spell(id, name.as_deref()))
    }

    /// Adds a redirect to this item from `text`, which is a name, or `#` followed by a name's
    /// hashes.
    #[cfg(feature = "json")]
    #[doc(hidden)] // For `lip-python`.
    pub fn add_former_name(&mut self, text: &str) -> Result<(), ErrorKind> {
        let (old, is_name) = super::spelling::item_id(self.id().ty, text);
        if old == self.id() || old == ItemId::NULL {
            let found = alloc::format!("{text:?}");
            return Err(ErrorKind::mismatch("another name than the item has now", found));
        }
        self.former_names.push((old.name_hash(), is_name.then(|| text.into())));
        Ok(())
    }

    pub(crate) fn nameless(value: OwnedValue) -> Self {
        let body = Body::Checked(value);
        Self {
            class: MemoryClass::Main,
            transient: false,
            name_hash: 0,
            name: None,
            former_names: Vec::new(),
            original: OriginalBlocks::None,
            body,
        }
    }

    /// The item's id.
    #[must_use]
    pub fn id(&self) -> ItemId {
        let ty = match &self.body {
            Body::Checked(value) => value.root().ty().id,
            Body::Opaque { ty, .. } => *ty,
        };
        ItemId::from_hashes(ty, self.name_hash)
    }

    /// The item's name as it was written, unless its unit is stripped.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The ids that [redirect](crate::UnitWriter::redirect) to the item.
    pub fn former_ids(&self) -> impl Iterator<Item = ItemId> {
        self.former_names.iter().map(|&(hash, _)| ItemId::from_hashes(self.id().ty, hash))
    }

    /// The names that the item's references and redirects were written with, as far as they are
    /// known.
    pub fn reference_names(&self) -> impl Iterator<Item = (ItemId, &str)> {
        let references = self.value().ok().into_iter().flat_map(OwnedValue::references);
        let former = self.former_ids().zip(self.former_names.iter().map(|it| it.1.as_deref()));
        let all = references.map(|(value, id)| (id, value.reference_name())).chain(former);
        all.filter_map(|(id, name)| Some((id, name?)))
    }

    /// The item's bytes, decompressed.
    #[must_use]
    pub fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Checked(value) => value.bytes(),
            Body::Opaque { bytes, .. } => bytes,
        }
    }

    /// The item's value.
    ///
    /// # Errors
    /// If the item's unit was read without a schema.
    pub fn value(&self) -> Result<&OwnedValue, Error> {
        match &self.body {
            Body::Checked(value) => Ok(value),
            Body::Opaque { .. } => Err(ErrorKind::NoSchema.into()),
        }
    }

    /// The same item with another value.
    #[must_use]
    pub fn with_value(self, value: OwnedValue) -> Self {
        Self { body: Body::Checked(value), ..self }
    }

    /// The items that this item's `Ref`s name, and that load with it. Sorted, without duplicates.
    ///
    /// # Errors
    /// As for [`value`](Self::value).
    pub fn dependencies(&self) -> Result<Vec<ItemId>, Error> {
        let references = self.value()?.references();
        let hard = references.filter(|(value, _)| matches!(value.view(), View::Ref(_)));
        let mut ids: Vec<_> = hard.map(|(_, id)| id).collect();
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    /// Adds this item's id and name to `error`, unless the error names an item already.
    #[must_use]
    pub fn blame(&self, error: Error) -> Error {
        if error.item().is_some() { error } else { error.in_item(self.id(), self.name()) }
    }
}

impl fmt::Debug for UnitItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitItem")
            .field("id", &self.id())
            .field("name", &self.name)
            .field("size", &self.bytes().len())
            .finish_non_exhaustive()
    }
}
