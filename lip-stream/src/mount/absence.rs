//! Explains why no mount supplies an item.

use super::Mounts;
use crate::archive::has_extension;
use lip::{ItemId, Language, registry::item_types};
use std::collections::BTreeSet;

pub(crate) struct Absence {
    /// The item's name, if any mount knows it.
    pub(crate) name: Option<String>,
    /// The cause, and what to do about it.
    pub(crate) reason: String,
}

impl Mounts {
    pub(crate) fn explain_absence(&self, id: ItemId, asked_as: Option<&str>) -> Absence {
        let mut ids =
            item_types().map(|it| (it.ty(), ItemId::from_hashes(it.ty().id(), id.name_hash())));
        let namesake = ids.find(|&(_, other)| other != id && !self.find(other).is_empty());
        let known_as = [Some(id), namesake.map(|(_, other)| other)].into_iter().flatten();
        let mut copies = known_as.flat_map(|id| self.all_copies(id));
        let name = copies.find_map(|copy| copy.item().name.map(String::from));

        let languages: BTreeSet<_> = self.all_copies(id).map(|it| it.unit.entry.language).collect();
        let is_loaded =
            |language: &Option<Language>| language.is_none_or(|it| self.languages().contains(&it));
        let deleter =
            languages.iter().filter(|it| is_loaded(it)).find_map(|&it| self.deleting_mount(id, it));
        let reason = if let Some(patch) = deleter {
            format!("{patch} deletes it")
        } else if !languages.is_empty() {
            let has = list(languages.iter().flatten());
            match self.languages() {
                [] => format!(
                    "it is localised, in {has}, and no language is set: call `set_language`"
                ),
                chain => format!("it is in {has}, but not in {}: set a fallback", list(chain)),
            }
        } else if let Some((ty, _)) = namesake {
            let article = if ty.to_string().starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" };
            format!("it is asked for as another type: there is {article} `{ty}` of that name")
        } else if self.has_file(id.name_hash()) {
            "that is a raw file, not an item: get it with `Loader::file`".into()
        } else if asked_as.is_some_and(|name| has_extension(name, "lip")) {
            "that is the name of a file: load one of its items, by the name it was added with"
                .into()
        } else if self.is_empty() {
            "nothing is mounted".into()
        } else if let Some(server) = self.forbidden_location() {
            format!(
                "{server} answers 403 Forbidden, for files that it lacks or may not send: check the name, and the token"
            )
        } else {
            "no item of any type has this name: check its spelling, and what is mounted".into()
        };
        Absence { name, reason }
    }
}

fn list<'a>(languages: impl IntoIterator<Item = &'a Language>) -> String {
    languages.into_iter().map(Language::as_str).collect::<Vec<_>>().join(", ")
}
