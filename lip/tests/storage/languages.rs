//! Units with one file for each language.

use crate::assets::*;
use lip::{ErrorKind, ItemOptions, Language, Storage, Target, UnitWriter};
use std::path::{Path, PathBuf};

const EN: Language = Language::new("en");
const FR: Language = Language::new("fr");
const DE: Language = Language::new("de");

/// A unit with a `menu` that refers to each text, and the texts in their languages.
fn save(folder: &Path, menu: &str, texts: &[(Language, &str, &str)]) -> PathBuf {
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add(menu, &prop(menu, &["play", "quit"])).unwrap();
    for &(language, name, text) in texts {
        unit.add_with(name, &prop(text, &[]), ItemOptions::new().language(language)).unwrap();
    }
    let path = folder.join(menu).with_extension("lip");
    unit.save(&path).unwrap();
    path
}

const TEXTS: [(Language, &str, &str); 5] = [
    (EN, "play", "Play"),
    (EN, "quit", "Quit"),
    (FR, "play", "Jouer"),
    (FR, "quit", "Quitter"),
    (DE, "play", "Spielen"),
];

fn shown(storage: &Storage) -> Vec<Option<&str>> {
    let menu = storage.get(named::<Prop>("menu")).unwrap();
    menu.needs.iter().map(|&text| storage.get(text).map(|text| &*text.label)).collect()
}

#[test]
fn one_call_loads_a_unit_with_its_language_and_a_fallback_covers_gaps() {
    let folder = tempfile::tempdir().unwrap();
    let path = save(folder.path(), "menu", &TEXTS);
    assert!(folder.path().join("menu.fr.lip").exists());
    for (language, fallback, expected) in [
        (FR, Some(EN), [Some("Jouer"), Some("Quitter")]),
        (DE, Some(EN), [Some("Spielen"), Some("Quit")]),
        (DE, None, [Some("Spielen"), None]),
        (Language::new("ja"), Some(EN), [Some("Play"), Some("Quit")]),
        (EN, Some(EN), [Some("Play"), Some("Quit")]),
    ] {
        let mut storage = Storage::with_capacity(4096);
        storage.set_language(language, fallback).unwrap();
        let unit = storage.load_file(&path).unwrap();
        assert_eq!(shown(&storage), expected);
        assert_eq!((storage.units().count(), storage.ids_in(unit).count()), (1, storage.len()));
        storage.unload(unit).unwrap();
        assert_eq!(used(&storage), 0);
    }
}

#[test]
fn switching_language_swaps_only_its_items_and_references_follow() {
    let (folder, mut storage) = (tempfile::tempdir().unwrap(), Storage::with_capacity(4096));
    let unit = storage.load_file(save(folder.path(), "menu", &TEXTS)).unwrap();
    assert_eq!(shown(&storage), [None, None]);
    let menu = address::<Prop>(&storage, "menu");
    storage.get(named::<Prop>("menu")).unwrap().state.set(().into()).unwrap();

    for (language, fallback, expected) in [
        (FR, None, [Some("Jouer"), Some("Quitter")]),
        (DE, Some(EN), [Some("Spielen"), Some("Quit")]),
        (EN, None, [Some("Play"), Some("Quit")]),
        (DE, None, [Some("Spielen"), None]),
    ] {
        storage.set_language(language, fallback).unwrap();
        assert_eq!((shown(&storage), storage.language()), (expected.into(), Some(language)));
    }
    assert_eq!(address::<Prop>(&storage, "menu"), menu);
    assert!(storage.get(named::<Prop>("menu")).unwrap().state.get().is_some());
    storage.unload(unit).unwrap();
    assert_eq!(used(&storage), 0);
}

#[test]
fn a_translation_in_one_unit_wins_over_the_fallback_of_another_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut paths =
        [save(folder.path(), "menu", &TEXTS), save(folder.path(), "pause", &TEXTS[..2])];
    for _ in 0..2 {
        let mut storage = Storage::with_capacity(4096);
        storage.set_language(FR, Some(EN)).unwrap();
        for path in &paths {
            storage.load_file(path).unwrap();
        }
        assert_eq!(shown(&storage), [Some("Jouer"), Some("Quitter")]);
        storage.set_language(DE, Some(EN)).unwrap();
        assert_eq!(shown(&storage), [Some("Spielen"), Some("Quit")]);
        paths.reverse();
    }
}

#[test]
fn a_bad_language_file_fails_the_whole_load_or_switch() {
    let (folder, mut storage) = (tempfile::tempdir().unwrap(), Storage::with_capacity(4096));
    let path = save(folder.path(), "menu", &TEXTS);
    let mut damaged = std::fs::read(EN.file_for(&path)).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    std::fs::write(EN.file_for(&path), damaged).unwrap();

    storage.set_language(DE, Some(EN)).unwrap();
    assert!(storage.load_file(&path).unwrap_err().file().unwrap().ends_with("menu.en.lip"));
    assert_eq!((storage.len(), used(&storage)), (0, 0));

    storage.set_language(FR, None).unwrap();
    storage.load_file(&path).unwrap();
    let before = used(&storage);
    assert!(matches!(
        storage.set_language(DE, Some(EN)).unwrap_err().kind(),
        ErrorKind::Checksum { .. }
    ));
    assert_eq!(
        (shown(&storage), storage.language(), used(&storage)),
        (vec![Some("Jouer"), Some("Quitter")], Some(FR), before)
    );
}

#[test]
fn an_item_is_either_common_or_localised_and_localised_items_are_never_dropped_silently() {
    let mut unit = UnitWriter::new(Target::HOST);
    let french = ItemOptions::new().language(FR);
    unit.add("common", &Prop::default()).unwrap();
    unit.add_with("local", &Prop::default(), french).unwrap();
    for (name, options) in [("common", french), ("local", french), ("local", ItemOptions::new())] {
        assert!(matches!(
            unit.add_with(name, &Prop::default(), options).unwrap_err().kind(),
            ErrorKind::DuplicateItem
        ));
    }
    assert!(matches!(unit.into_bytes().unwrap_err().kind(), ErrorKind::SeveralFiles));
}

#[test]
fn each_text_comes_from_the_first_language_of_a_chain_whenever_that_is_set() {
    let (folder, austrian) = (tempfile::tempdir().unwrap(), Language::new("de-AT"));
    let texts = [(austrian, "play", "Spün"), (DE, "play", "Spielen"), TEXTS[0], TEXTS[1]];
    let path = save(folder.path(), "menu", &texts);
    let mut storage = Storage::with_capacity(4096);
    storage.set_languages([austrian, DE, EN]).unwrap();
    storage.load_file(path).unwrap();
    assert_eq!(shown(&storage), [Some("Spün"), Some("Quit")]);
    storage.set_languages([FR, DE, austrian, EN]).unwrap();
    assert_eq!(shown(&storage), [Some("Spielen"), Some("Quit")]);
    assert_eq!((storage.language(), storage.len()), (Some(FR), 3));
}
