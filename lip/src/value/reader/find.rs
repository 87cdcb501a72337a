//! Finds an item by what a person has typed.

use super::UnitReader;
use crate::{Error, ErrorKind, ItemId};
use alloc::{string::ToString, vec::Vec};

impl UnitReader<'_> {
    /// The index of the item that `text` identifies. The text is the item's name in any spelling,
    /// `Type:name` if several types have that name, or the item's id as [`ItemId`] displays it.
    ///
    /// # Errors
    /// If there is no such item, or there are several.
    pub fn find(&mut self, text: &str) -> Result<usize, Error> {
        let schema = self.schema()?;
        let matching = |is_it: &dyn Fn(ItemId) -> bool| -> Vec<_> {
            self.head.items().enumerate().filter(|(_, item)| is_it(item.id)).collect()
        };
        let name_hash = ItemId::hash_of(text);
        let mut found = matching(&|id| id.name_hash() == name_hash);
        if found.is_empty() {
            let typed =
                schema.as_ref().zip(text.split_once(':')).and_then(|(schema, (ty, name))| {
                    Some(ItemId::new(schema[schema.root_named(ty)?].id, name))
                });
            let id = typed.or_else(|| text.parse().ok());
            found = matching(&|it| Some(it) == id);
        }
        let type_name = |id: ItemId| {
            let name = schema.as_ref().and_then(|it| it.type_name(id.ty));
            name.map_or_else(|| id.to_string(), ToString::to_string)
        };
        let kind = match found[..] {
            [(index, _)] => return Ok(index),
            [] => ErrorKind::NoSuchItem { name: text.into() },
            _ => {
                let types = found.iter().map(|(_, item)| type_name(item.id)).collect();
                ErrorKind::AmbiguousItem { name: text.into(), types }
            }
        };
        Err(self.blame(kind.into()))
    }
}
