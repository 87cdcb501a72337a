//! Random archives and loose files, and the plain reference for which version of an item wins.

use crate::loader::game::*;
use fastrand::Rng;
use lip::{ItemOptions, Language, MemoryClass};
use lip_stream::{Archive, archive::Deletion};
use std::collections::{BTreeMap, BTreeSet};

/// Items are known by their numbers. The last ones are localised, and every fifth is transient.
pub(super) const ITEMS: usize = 30;
const COMMON: usize = 26;
pub(super) const LARGEST_TRANSIENT: usize = 3000;
pub(super) const LOOSE_FILES: usize = 3;
pub(super) const LANGUAGES: [Language; 3] =
    [Language::new("de-AT"), Language::new("de"), Language::new("en")];

pub(super) fn name(item: usize) -> String {
    format!("p{item}")
}

pub(super) fn is_transient(item: usize) -> bool {
    item % 5 == 4
}

/// One version of an item. Its label is its name and a serial number.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Version {
    pub(super) label: String,
    pub(super) needs: Vec<usize>,
    size: usize,
}

impl Version {
    pub(super) fn random(item: usize, rng: &mut Rng) -> Self {
        let count = [0, 0, 0, 1, 1, 2, 3][rng.usize(..7)];
        let mut needs: Vec<_> = (0..count).map(|_| rng.usize(..ITEMS)).collect();
        if rng.u8(..100) == 0 {
            needs.push(ITEMS);
        }
        let label = format!("{} {}", name(item), rng.u64(..));
        Self { label, needs, size: rng.usize(..LARGEST_TRANSIENT) }
    }

    fn prop(&self) -> Prop {
        let needs = self.needs.iter().map(|&need| lip::Ref::named(&name(need))).collect();
        Prop { needs, ..heavy(&self.label, self.size) }
    }
}

pub(super) fn unit_of<'a>(versions: impl Iterator<Item = (usize, &'a Version)>) -> Vec<u8> {
    let mut unit = writer().block_size(4000);
    for (item, version) in versions {
        let staged = ItemOptions::new().transient(true).class(MemoryClass::Gpu);
        let options = if is_transient(item) { staged } else { ItemOptions::new() };
        unit.add_with(&name(item), &version.prop(), options).unwrap();
    }
    unit.into_bytes().unwrap()
}

/// What one mount has. A version of `None` is a deletion.
#[derive(Clone, Default)]
pub(super) struct Layer {
    pub(super) priority: i32,
    pub(super) versions: BTreeMap<(usize, Option<Language>), Option<Version>>,
}

impl Layer {
    /// The base has every item, at least in the last language.
    pub(super) fn random(is_base: bool, rng: &mut Rng) -> Self {
        let mut layer =
            Self { priority: if is_base { -1 } else { rng.i32(0..2) }, ..Self::default() };
        let common = (0..COMMON).map(|item| (item, None));
        let localised = (COMMON..ITEMS).flat_map(|item| LANGUAGES.map(|it| (item, Some(it))));
        for (item, language) in common.chain(localised) {
            if is_base && language.is_none_or(|it| it == LANGUAGES[2]) || rng.u8(..4) == 0 {
                let is_deleted = !is_base && language.is_none() && rng.u8(..20) == 0;
                let version = (!is_deleted).then(|| Version::random(item, rng));
                layer.versions.insert((item, language), version);
            }
        }
        layer
    }

    /// Packs it with load lists that are mostly stale.
    pub(super) fn pack(&self, game: &Game, file: &str, rng: &mut Rng) -> Archive {
        game.pack(file, |archive| {
            let versions_in = |language| {
                let of_language = self.versions.iter().filter(move |it| it.0.1 == language);
                of_language.filter_map(|(&(item, _), version)| Some((item, version.as_ref()?)))
            };
            let units = [0, 1].map(|half| {
                let unit = unit_of(versions_in(None).filter(|(item, _)| item % 2 == half));
                add(archive, &format!("{half}.lip"), &unit)
            });
            for language in LANGUAGES {
                let (file, unit) =
                    (format!("0.{language}.lip"), unit_of(versions_in(Some(language))));
                archive.add_unit(&file, Some(language), &unit[..], unit.len() as u64).unwrap();
            }
            for (&(item, _), _) in self.versions.iter().filter(|it| it.1.is_none()) {
                archive.delete_item(Deletion::new(id(&name(item)), &name(item), None));
            }
            for root in (0..ITEMS).step_by(3) {
                let listed: Vec<_> = (0..ITEMS).filter(|_| rng.u8(..4) == 0).map(name).collect();
                let listed: Vec<_> = listed.iter().map(String::as_str).collect();
                add_list(archive, &name(root), &listed, &units);
            }
        })
    }

    /// Changes some of the items of one loose file, and returns its bytes.
    pub(super) fn edit_file(&mut self, file: usize, rng: &mut Rng) -> Vec<u8> {
        for item in (file..COMMON).step_by(LOOSE_FILES) {
            match rng.u8(..8) {
                0 => _ = self.versions.insert((item, None), Some(Version::random(item, rng))),
                1 => _ = self.versions.remove(&(item, None)),
                _ => {}
            }
        }
        let in_file = self.versions.iter().filter(|it| it.0.0 % LOOSE_FILES == file);
        unit_of(in_file.filter_map(|(&(item, _), version)| Some((item, version.as_ref()?))))
    }
}

/// The version that a game should get from `layers`, which are in the order of their mounting.
pub(super) fn winner<'a>(
    layers: &[&'a Layer],
    languages: &[Language],
    item: usize,
) -> Option<&'a Version> {
    let mut layers = layers.to_vec();
    layers.sort_by_key(|layer| layer.priority);
    let mut keys = languages.iter().map(|&it| (item, Some(it))).chain([(item, None)]);
    keys.find_map(|key| layers.iter().rev().find_map(|layer| layer.versions.get(&key)))?.as_ref()
}

/// The roots and all that they lead to. An item without needs is missing, and is in it too.
pub(super) fn closure(
    roots: &[usize],
    needs_of: impl Fn(usize) -> Option<Vec<usize>>,
) -> BTreeSet<usize> {
    let (mut reached, mut open) = (BTreeSet::new(), roots.to_vec());
    while let Some(item) = open.pop() {
        if reached.insert(item) {
            open.extend(needs_of(item).unwrap_or_default());
        }
    }
    reached
}
