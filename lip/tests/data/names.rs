//! When two names are one item.

use lip::{Block, ErrorKind, ItemId, Language, Lip, Ref, Storage, Target, TypeHash, UnitWriter};

fn id(name: &str) -> ItemId {
    Ref::<Block<16>>::named(name).id()
}

#[test]
fn a_name_typed_in_several_ways_is_one_item() {
    for name in [
        "Art/Café.png",
        "art\\cafe\u{301}.PNG",
        "./art/café.png",
        "/art/café.png",
        ".\\/./ART/CAFé.png",
    ] {
        assert_eq!(id(name), id("art/café.png"), "{name}");
    }
    assert_eq!(id("CAFE\u{301}"), id("cafÉ"));
    assert_eq!(id(&"Long\\".repeat(100)), id(&"long/".repeat(100)));
    for other in ["art/cafe.png", "../art/café.png", "art/café.png "] {
        assert_ne!(id(other), id("art/café.png"), "{other}");
    }
}

#[test]
fn ids_are_the_published_hashes_of_their_names() {
    // The check values of CRC-32 and of FNV-1a.
    assert_eq!(id("123456789").name_hash() as u32, 0xcbf4_3926);
    assert_eq!(id("foobar").name_hash() >> 32, 0xbf9c_f968);
    assert_eq!(TypeHash::named("foobar").get(), 0xbf9c_f968);
    assert_eq!(id("x").type_hash(), Block::<16>::ID);
}

#[test]
fn names_with_equal_crcs_are_different_items() {
    let names = ["art/meshes/gaia/papyrus_1.dae", "art/textures/particles/smoke_128b.png"];
    assert_eq!(id(names[0]).name_hash() as u32, id(names[1]).name_hash() as u32);
    let mut storage = Storage::with_capacity(1024);
    let [first, second] = names.map(Ref::<Block<16>>::named);
    for (value, name) in (0..).zip(names) {
        assert!(storage.get(second).is_none());
        let mut unit = UnitWriter::new(Target::HOST);
        unit.add(name, &Block::<16>::from([value])).unwrap();
        storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
    }
    assert_eq!((storage.get(first).unwrap()[0], storage.get(second).unwrap()[0]), (0, 1));
}

#[test]
fn a_unit_refuses_one_name_twice_unless_the_types_differ() {
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("a/b", &Block::<16>::new()).unwrap();
    unit.add("a/b", &Block::<32>::new()).unwrap();
    let error = unit.add("A\\B", &Block::<16>::new()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::DuplicateItem));
    assert_eq!(error.item_name(), Some("A\\B"));
}

#[test]
fn a_language_tag_is_folded_and_can_name_no_other_folder() {
    assert_eq!(" pt_BR\n".parse::<Language>().unwrap(), Language::new("pt-br"));
    assert_eq!(
        Language::new("fr").file_for("a.b/castle.lip".as_ref()),
        std::path::Path::new("a.b/castle.fr.lip")
    );
    for tag in ["", "../x", "a.b", "é", "a-very-long-language"] {
        assert!(
            matches!(tag.parse::<Language>().unwrap_err().kind(), ErrorKind::LanguageTag { .. }),
            "{tag}"
        );
    }
}
