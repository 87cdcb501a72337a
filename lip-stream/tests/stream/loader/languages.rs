//! The current language's items, and switching.

use super::game::*;
use lip::{ItemOptions, Language};

const EN: Language = Language::new("en");
const FR: Language = Language::new("fr");

fn menu() -> Game {
    let mut game = Game::new();
    let mut unit = writer();
    unit.add("menu", &prop("menu", &["play", "quit"])).unwrap();
    unit.add("accents", &prop("accents", &[])).unwrap();
    for (name, language, text) in [
        ("play", EN, prop("Play", &[])),
        ("quit", EN, prop("Quit", &[])),
        ("play", FR, prop("Jouer", &["accents"])),
    ] {
        unit.add_with(name, &text, ItemOptions::new().language(language)).unwrap();
    }
    unit.save(game.path("menu.lip")).unwrap();
    game.mount_folder();
    game
}

#[test]
fn switching_the_language_replaces_its_items_and_the_old_ones_serve_until_then() {
    let mut game = menu();
    game.loader.set_language(EN, None);
    let menu = game.loader.load::<Prop>("menu");
    assert_eq!(game.labels(), ["Play", "Quit", "menu"]);

    game.loader.set_language(FR, Some(EN));
    while game.label("play") == Some("Play") {
        assert!(menu.is_ready());
        game.frame();
    }
    assert_eq!(game.labels(), ["Jouer", "Quit", "accents", "menu"]);
    game.loader.set_language(EN, None);
    assert_eq!(game.labels(), ["Play", "Quit", "menu"]);
    assert!(menu.is_ready() && game.loader.language() == Some(EN));
}

#[test]
fn an_item_that_the_language_lacks_is_not_found_without_a_fallback() {
    let mut game = menu();
    game.loader.set_language(FR, None);
    let menu = game.loader.load::<Prop>("menu");
    assert_eq!(game.loader.wait(&menu).unwrap_err().item(), id("quit"));
}

#[test]
fn a_patch_of_the_fallback_does_not_hide_a_translation() {
    let mut game = menu();
    let patch = game.pack("patch.lipa", |archive| {
        let unit = unit([prop("play patched", &[]), prop("quit patched", &[])]);
        archive.add_unit("menu.en.lip", Some(EN), &unit[..], unit.len() as u64).unwrap();
    });
    game.mount(patch);
    game.loader.set_language(FR, Some(EN));
    let _menu = game.loader.load::<Prop>("menu");
    assert_eq!(game.labels(), ["Jouer", "accents", "menu", "quit patched"]);
}

#[test]
fn each_item_comes_from_the_first_language_of_a_chain_that_has_it() {
    let (mut game, mut unit) = (Game::new(), writer());
    let chain = ["de-AT", "de", "en"].map(Language::new);
    let texts = [&["Jänner"][..], &["Januar", "März"], &["January", "March", "May"]];
    for (language, texts) in chain.into_iter().zip(texts) {
        for (name, text) in ["1", "3", "5"].into_iter().zip(texts) {
            unit.add_with(name, &prop(text, &[]), ItemOptions::new().language(language)).unwrap();
        }
    }
    unit.save(game.path("months.lip")).unwrap();
    game.mount_folder();
    game.loader.set_languages(chain);
    let _months = ["1", "3", "5"].map(|name| game.loader.load::<Prop>(name));
    assert_eq!(game.labels(), ["Jänner", "May", "März"]);

    game.loader.storage_mut().set_language(EN, None).unwrap();
    assert_eq!(game.labels(), ["January", "March", "May"]);
    assert_eq!(game.loader.language(), Some(EN));
}
