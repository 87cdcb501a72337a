//! Units, single values, schema files and JSON.

use crate::{
    assert_holds_the_castle, assert_is_the_castle, golden, read,
    types::{self, Castle, Text},
};
use lip::{
    Compression, Language, Lip, MemoryClass, Storage, Target, UnitWriter,
    schema::Schema,
    value::{UnitReader, json},
};

const TARGETS: [Target; 5] = [Target::LE64, Target::LE32, Target::I686, Target::BE64, Target::BE32];

fn assert_loads(mut unit: UnitReader<'_>) {
    unit.verify(|_, item| item.map(drop)).unwrap();
    let walls = unit.head().items().find(|item| item.id == types::castle().walls.id()).unwrap();
    assert_eq!((walls.class, walls.transient), (MemoryClass::Gpu, true));
    let mut storage = Storage::with_capacity(1 << 16);
    storage.load_bytes(&unit.to_target(Target::HOST).unwrap().into_bytes().unwrap()).unwrap();
    assert_holds_the_castle(&storage, "Hold fast");
}

fn items(unit: Vec<u8>) -> Vec<Vec<u8>> {
    let mut unit = UnitReader::from_bytes(unit).unwrap();
    (0..unit.item_count()).map(|index| unit.bytes(index).unwrap()).collect()
}

#[test]
fn a_unit_of_each_target_opens_and_its_items_are_still_written_the_same() {
    for target in TARGETS {
        let name = format!("{}.lip", target.name());
        assert_loads(UnitReader::open(golden(&name)).unwrap());
        let today = types::fill(UnitWriter::new(target)).into_bytes().unwrap();
        assert!(items(today) == items(read(&name)), "{name}");
    }
}

#[test]
fn a_unit_of_each_codec_loads() {
    for compression in [Compression::None, Compression::Lz4, Compression::Lz4Hc, Compression::Zstd]
    {
        let path = golden(&format!("codec-{}.lip", compression.name()));
        let unit = UnitReader::open(&path).unwrap();
        let shrinks = unit.head().blocks().any(|block| block.stored_size < block.raw_size);
        assert_eq!(
            (unit.head().compression(), shrinks),
            (compression, compression != Compression::None)
        );
        // They are stripped and interned, so this takes `types.schema`.
        assert_loads(unit);
        if Target::HOST == Target::LE64 {
            let mut storage = Storage::with_capacity(1 << 16);
            storage.load_file(&path).unwrap();
            assert_holds_the_castle(&storage, "Hold fast");
        }
    }
}

#[test]
fn a_localised_unit_leads_to_its_languages() {
    let unit = UnitReader::open(golden("loose/motto.lip")).unwrap();
    let languages: Vec<_> = unit.head().languages().collect();
    assert_eq!(languages, ["en", "fr"].map(Language::new));
    let french = languages[1].file_for(&golden("loose/motto.lip"));
    assert_eq!(lip::migrate_file::<Text>(french).unwrap().0, "Tiens bon");
}

#[test]
fn single_values_load() {
    for name in ["save-le64.sav", "save-be32.sav"] {
        assert_is_the_castle(&lip::migrate_file(golden(name)).unwrap());
    }
    if Target::HOST == Target::LE64 {
        assert_is_the_castle(&lip::load_file(golden("value.bin")).unwrap());
    }
}

#[test]
fn a_schema_file_keeps_its_versions_and_its_notes() {
    let schema = Schema::open(golden("types.schema")).unwrap();
    assert_eq!(schema.version(Castle::ID), Some(Castle::TYPE.version()));
    let castle = &schema[schema.root(Castle::ID).unwrap()];
    assert_eq!((&*castle.doc, &castle.aliases[..]), ("A place to live in.", &["Fort".into()][..]));
    let members: Vec<_> = castle.shape.members().collect();
    let [numbers, title, floors] = [0, 1, 2].map(|index| &members[index].notes);
    assert!(numbers.base && title.exposed && title.aliases == ["name"]);
    assert_eq!(title.custom, [("widget".into(), Some("line".into()))]);
    assert_eq!(floors.range, Some((1.0, 9.0)));
    assert_eq!(schema.default_of(members[2]).unwrap().bytes(), [3]);
}

#[test]
fn dumped_json_builds_and_a_dump_still_says_the_same() {
    let built = json::build(&read("le64.json"), None, |_| {}).unwrap().into_bytes().unwrap();
    assert!(items(built.clone()) == items(read("le64.lip")));
    assert_loads(UnitReader::from_bytes(built).unwrap());

    let mut today = Vec::new();
    json::dump(&mut UnitReader::open(golden("le64.lip")).unwrap(), &mut today, |_| {}).unwrap();
    let parsed = |text: &[u8]| serde_json::from_slice::<serde_json::Value>(text).unwrap();
    assert_eq!(parsed(&today), parsed(&read("le64.json")));
}
