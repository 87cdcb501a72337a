//! Finds an item by what a person has typed, or by a reference.

use super::{Build, BuildItem};
use crate::nearest_name;
use lip::{Error, ErrorKind, FileRef, ItemId, TypeHash};
use std::{collections::BTreeSet, io, ops::Range};

impl Build {
    /// Finds the item that `text` names, and returns its version in each language. The version that
    /// all languages share comes first.
    ///
    /// `text` is the item's name in any spelling, or its id. If items of several types have the
    /// name, write `Type:name`. To find a single value, give the name of its type.
    ///
    /// # Errors
    /// If no item matches `text`, or items of several types do.
    pub fn find(&self, text: &str) -> Result<Vec<BuildItem<'_>>, Error> {
        let types: BTreeSet<_> =
            self.units().flat_map(|it| it.2.head().types()).map(|it| it.0).collect();
        let has_name = |ty: TypeHash, name: &str| self.type_name(ty) == Some(name);
        let exists = |&id: &ItemId| !self.versions(id).is_empty();
        let mut ids: Vec<_> =
            types.iter().map(|&ty| ItemId::new(ty, text)).filter(exists).collect();
        if ids.is_empty() {
            let typed = text.match_indices(':').flat_map(|(at, _)| {
                let types = types.iter().filter(move |&&ty| has_name(ty, &text[..at]));
                types.map(move |&ty| ItemId::new(ty, &text[at + 1..]))
            });
            let single = types
                .iter()
                .filter(|&&ty| has_name(ty, text))
                .map(|&ty| ItemId::from_hashes(ty, 0));
            ids.extend(typed.chain(single).chain(text.parse().ok()).find(exists));
        }
        let error: Error = match ids[..] {
            [id] => return Ok(self.versions(id).map(|number| self.item_at(number)).collect()),
            [] => self.no_such_item(text),
            _ => {
                let name = |id: &ItemId| {
                    self.type_name(id.type_hash()).map_or_else(|| id.to_string(), String::from)
                };
                ErrorKind::AmbiguousItem {
                    name: text.into(),
                    types: ids.iter().map(name).collect(),
                }
                .into()
            }
        };
        Err(error.in_file(self.title()))
    }

    fn no_such_item(&self, text: &str) -> Error {
        let files = self.files().map(|file| file.entry().name.as_str());
        let kind = ErrorKind::NoSuchItem { name: text.into() };
        match nearest_name(text, self.items().filter_map(|it| it.entry().name).chain(files)) {
            Some(nearest) => {
                let what = format!("{kind}; the nearest name is {nearest:?}");
                io::Error::new(io::ErrorKind::NotFound, what).into()
            }
            None => kind.into(),
        }
    }

    /// Whether a reference to `id` leads to an item or a raw file.
    pub(crate) fn has(&self, id: ItemId) -> bool {
        if id.type_hash() == FileRef::TYPE_HASH {
            return self.overlay.files.contains_key(&id.name_hash());
        }
        !self.versions(id).is_empty()
    }

    /// The overlay indices of the item that a reference to `id` leads to, one for each language. If
    /// a renamed item exists under several of its names, the highest source wins, as it does in the
    /// loader.
    pub(crate) fn versions(&self, id: ItemId) -> Range<usize> {
        let all = self.redirects.ids_of(id).iter().map(|&id| self.overlay.versions(id));
        let highest_first =
            |versions: &Range<usize>| std::cmp::Reverse(self.overlay.items[versions.start].layer);
        let renamed = all.filter(|versions| !versions.is_empty()).min_by_key(highest_first);
        renamed.unwrap_or_else(|| self.overlay.versions(id))
    }
}
