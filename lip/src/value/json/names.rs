//! How JSON spells the item that a `Ref` names.

use crate::{ItemId, TypeHash, UnitHead};
use alloc::{borrow::Cow, format, string::String};
use hashbrown::HashMap;

/// Names to show for references, which hold only hashes.
#[derive(Clone, Debug, Default)]
pub struct Names(HashMap<u64, String>);

/// A null reference, where JSON's `null` is taken or not allowed.
pub(super) const NULL: &str = "#null";

impl Names {
    /// The names of a unit's items.
    #[must_use]
    pub fn of(head: &UnitHead) -> Self {
        head.items().filter_map(|item| item.name).collect()
    }

    /// The name that `id` has, if it is among these.
    #[must_use]
    pub fn get(&self, id: ItemId) -> Option<&str> {
        self.0.get(&id.name_hash()).map(String::as_str)
    }

    /// The text that [`item_id`] reads as `id`.
    pub(super) fn spell(&self, id: ItemId) -> Cow<'_, str> {
        match self.get(id) {
            _ if id == ItemId::NULL => NULL.into(),
            Some(name) if item_id(id.ty, name) == id => name.into(),
            _ => hash_text(id).into(),
        }
    }
}

impl<S: AsRef<str>> Extend<S> for Names {
    fn extend<I: IntoIterator<Item = S>>(&mut self, names: I) {
        for name in names {
            let hash = ItemId::new(ItemId::NULL.ty, name.as_ref()).name_hash();
            self.0.entry(hash).or_insert_with(|| name.as_ref().into());
        }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut all = Self::default();
        all.extend(names);
        all
    }
}

/// `#` and the hashes of the name, as an [`ItemId`] displays them.
pub(super) fn hash_text(id: ItemId) -> String {
    format!("#{:08x}{:08x}", id.crc, id.fnv)
}

pub(super) fn from_hash_text(ty: TypeHash, text: &str) -> Option<ItemId> {
    format!("{ty}:{}", text.strip_prefix('#')?).parse().ok()
}

/// The item of type `ty` that `text` stands for.
pub(super) fn item_id(ty: TypeHash, text: &str) -> ItemId {
    if text == NULL {
        ItemId::NULL
    } else {
        from_hash_text(ty, text).unwrap_or_else(|| ItemId::new(ty, text))
    }
}
