//! The sections and member types that version 1 has gained since the first release.

use lip::{
    Array, FileRef, Lip, Map, MemoryClass, Poly, Ref, SoftRef, Storage, Target, UnitWriter,
    schema::Schema,
    value::{UnitReader, json},
};
use std::path::{Path, PathBuf};
use uuid::Uuid;

#[derive(Lip, Debug)]
#[lip(item, class = Auxiliary)]
#[repr(C)]
struct Dungeon {
    music: FileRef,
    exit: SoftRef<Dungeon>,
    cells: Map<[i16; 2], Ground>,
    guards: Map<Gate, Map<Uuid, bool>>,
    runes: Map<char, Map<GuardId, u8>>,
    traps: Array<Poly<dyn Trap>>,
}

#[derive(Lip, Debug)]
#[lip(flags(SOAKED), alias(SOAKED = "WET"))]
#[repr(transparent)]
struct Ground(u8);

impl Ground {
    const SOAKED: Self = Self(1);
}

#[derive(Lip, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i8)]
enum Gate {
    Front = 1,
    Back = -1,
}

#[derive(Lip, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
struct GuardId(u32);

#[lip::poly]
trait Trap: std::fmt::Debug {}

/// It takes no bytes.
#[derive(Lip, Debug)]
#[repr(C)]
struct Pit;

#[lip::poly]
impl Trap for Pit {}

fn dungeon() -> Dungeon {
    let guard = |bits| Map::from([(Uuid::from_u128(bits), true)]);
    Dungeon {
        music: FileRef::named("music/Drip.ogg"),
        exit: SoftRef::named("levels/yard"),
        cells: [([256, 0], Ground::SOAKED), ([-1, 2], Ground(0)), ([1, 7], Ground(0))].into(),
        guards: [(Gate::Front, guard(7)), (Gate::Back, guard(1 << 100))].into(),
        runes: [('ᚠ', [(GuardId(256), 1), (GuardId(1), 2)].into()), ('a', Map::new())].into(),
        traps: [Poly::new(Pit), Poly::new(Pit)].into(),
    }
}

fn written(target: Target) -> Vec<u8> {
    let mut unit = UnitWriter::new(target);
    let cellar = unit.add("levels/cellar", &dungeon()).unwrap();
    unit.redirect("levels/basement", cellar).unwrap();
    unit.into_bytes().unwrap()
}

fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/v1-additions").join(name)
}

fn assert_is_whole(mut unit: UnitReader<'_>) {
    let Dungeon { music, exit, .. } = dungeon();
    let names = [music.id(), exit.id()].map(|id| unit.head().reference_name(id));
    assert_eq!(names, [Some("music/Drip.ogg"), Some("levels/yard")]);

    let mut storage = Storage::with_capacity(1 << 12);
    storage.load_bytes(&unit.to_target(Target::HOST).unwrap().into_bytes().unwrap()).unwrap();
    let cellar = &storage[Ref::<Dungeon>::named("levels/basement")];
    assert!(lip::to_bytes(cellar).unwrap()[..] == lip::to_bytes(&dungeon()).unwrap()[..]);
}

#[test]
fn a_unit_opens_and_its_item_is_still_written_the_same() {
    for target in [Target::LE64, Target::BE32] {
        let open = || UnitReader::open(golden(&format!("{}.lip", target.name()))).unwrap();
        assert_is_whole(open());
        let today = UnitReader::from_bytes(written(target)).unwrap().bytes(0).unwrap();
        assert!(today == open().bytes(0).unwrap());
    }
}

#[test]
fn the_schema_keeps_classes_implementors_and_the_aliases_of_flags() {
    let schema = Schema::open(golden("le64.lip")).unwrap();
    let root = schema.root(Dungeon::ID).unwrap();
    assert_eq!(schema.class_of(root), MemoryClass::Auxiliary);

    let text = std::fs::read_to_string(golden("le64.json")).unwrap();
    for text in [text.replace("SOAKED", "WET"), text] {
        let built = json::build(text.as_bytes(), None, |_| {}).unwrap().into_bytes().unwrap();
        assert_is_whole(UnitReader::from_bytes(built).unwrap());
    }
}
