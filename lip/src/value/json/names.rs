//! How JSON spells the item that a `Ref` names.

use crate::{
    ItemId, UnitHead,
    value::{Value, spelling},
};
use alloc::{borrow::Cow, string::String};
use hashbrown::HashMap;

/// Names to show for references whose own unit lacks them, as a stripped unit does.
#[derive(Clone, Debug, Default)]
pub struct Names(HashMap<u64, String>);

impl Names {
    /// The names of a unit's items.
    #[must_use]
    pub fn of(head: &UnitHead) -> Self {
        head.items().filter_map(|item| item.name).collect()
    }

    /// The name of `id`, if it is in this set.
    #[must_use]
    pub fn get(&self, id: ItemId) -> Option<&str> {
        self.0.get(&id.name_hash()).map(String::as_str)
    }

    /// The text for the reference `value`, which names `id`: its name if that is known, or else its
    /// hashes.
    #[doc(hidden)] // For `lip-python`.
    #[must_use]
    pub fn spell<'a>(&'a self, value: Value<'a>, id: ItemId) -> Cow<'a, str> {
        spell(id, value.reference_name().or_else(|| self.get(id)))
    }
}

/// The text that parses back to `id`: its `name` if that is known, or else `#` followed by its
/// hashes.
#[must_use]
pub fn spell(id: ItemId, name: Option<&str>) -> Cow<'_, str> {
    match name {
        _ if id == ItemId::NULL => spelling::NULL.into(),
        Some(name) if spelling::item_id(id.ty, name).0 == id => name.into(),
        _ => spelling::hash_text(id).into(),
    }
}

impl<S: AsRef<str>> Extend<S> for Names {
    fn extend<I: IntoIterator<Item = S>>(&mut self, names: I) {
        for name in names {
            let hash = ItemId::hash_of(name.as_ref());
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
