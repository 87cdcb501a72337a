//! Reading, comparing and editing items by their schemas.

use crate::{
    everything::Everything,
    forge::Forge,
    targets::{TARGETS, corpus},
};
use fastrand::Rng;
use lip::{
    Array, BadLink, Block, Compression, ErrorKind, ItemId, Lip, Map, Opt, Path, Ptr, Ref, Storage,
    Str, Target, UnitWriter, Weak, WeakArray, limits, path,
    schema::Schema,
    value::{self, Input, OwnedValue, UnitItem, UnitReader, View},
};
use std::{fs, sync::Arc};

pub(crate) fn at(path: &str) -> Path {
    path.parse().unwrap()
}

#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
struct Rig {
    joints: Array<Joint>,
    root: Weak<Joint>,
    arm: WeakArray<Joint>,
    mode: Mode,
    parent: Ref<Rig>,
}

#[derive(Lip, Debug)]
#[repr(C)]
struct Joint {
    name: Str,
    #[lip(default = 1.5)]
    length: f32,
}

#[derive(Lip, Debug, PartialEq)]
#[repr(u8)]
enum Mode {
    Still,
    Swing { speed: i16 },
}

fn rig() -> Rig {
    let joint = |name: &str| Joint { name: name.into(), length: 1.0 };
    Rig {
        joints: ["tail", "hip", "elbow", "hand"].map(joint).into(),
        root: path!(Rig, joints[1]).into(),
        arm: path!(Rig, joints[2..4]).into(),
        mode: Mode::Swing { speed: -3 },
        parent: Ref::named("base"),
    }
}

fn names(joints: &[Joint]) -> Vec<&str> {
    joints.iter().map(|joint| &*joint.name).collect()
}

#[test]
fn values_read_the_same_on_every_target() {
    for target in TARGETS {
        let rig = OwnedValue::of(&rig()).unwrap().to_target(target).unwrap();
        let view = |path| rig.get(&at(path)).unwrap().view();
        assert!(matches!(view("joints[2].name"), View::Str("elbow")));
        assert!(matches!(view("mode.Swing.speed"), View::Integer(-3)));
        assert!(matches!(view("root"), View::Weak(Some(it)) if it.path() == at("joints[1]")));
        assert!(
            matches!(view("arm"), View::WeakArray(it) if it.path() == Some(at("joints[2..4]")))
        );
        let references: Vec<_> = rig.references().map(|(value, id)| (value.path(), id)).collect();
        assert_eq!(references, [(at("parent"), ItemId::new(Rig::ID, "base"))]);
    }
}

#[test]
fn every_value_is_found_by_its_path_and_by_its_bytes() {
    for seed in 0..20 {
        let item = OwnedValue::of(&Everything::random(seed)).unwrap();
        for value in item.root().walk().map(|it| it.value).filter(|it| !it.range().is_empty()) {
            let found = item.get(&value.path()).unwrap();
            assert_eq!(found.innermost().range(), value.innermost().range(), "{value:?}");
            let within = item.value_at(value.range().start).unwrap().range();
            assert!(within.start == value.range().start && within.end <= value.range().end);
            for offset in value.text_range().unwrap_or_default() {
                assert_eq!(item.value_at(offset).unwrap().path(), value.path());
            }
        }
    }
}

#[test]
fn a_path_that_leads_nowhere_says_where_it_stops() {
    let rig = OwnedValue::of(&rig()).unwrap();
    let message = |path| rig.get(&at(path)).unwrap_err().to_string();
    assert_eq!(message("joints[4]"), "there is no `joints[4]`: `[4]` is outside 4 elements");
    assert_eq!(message("mode.Still"), "there is no `mode.Still`: this `Mode` has no `.Still`");
}

#[test]
fn weak_pointers_follow_their_targets_through_edits() {
    let mut edited = OwnedValue::of(&rig()).unwrap().to_target(Target::BE32).unwrap();
    let before = edited.clone();
    edited.remove(&at("joints"), 0).unwrap();
    edited.insert(&at("joints"), 2, Input::DEFAULT).unwrap();
    edited.set(&at("joints[2].name"), OwnedValue::of(&Str::from("wrist")).unwrap().root()).unwrap();
    edited.set(&at("joints[0]"), before.get(&at("joints[0]")).unwrap()).unwrap();
    edited.set(&at("mode"), Input::variant("Still")).unwrap();
    let rig = edited.load::<Rig>().unwrap();
    assert_eq!(names(rig.arm.get().unwrap()), ["elbow", "wrist", "hand"]);
    assert_eq!((&*rig.root.get().unwrap().name, rig.joints[2].length), ("tail", 1.5));
    assert_eq!(rig.mode, Mode::Still);
}

#[test]
fn an_edit_that_fails_changes_nothing() {
    let mut edited = OwnedValue::of(&rig()).unwrap();
    let before = edited.clone();
    let error = edited.remove(&at("joints"), 1).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::BadLink { cause: BadLink::Removed, .. }));
    assert_eq!(
        error.to_string(),
        "Rig.root: cannot point at `joints[1]`: the target would be gone"
    );
    let wide = OwnedValue::of(&40_000u32).unwrap();
    let error = edited.set(&at("mode.Swing.speed"), wide.root()).unwrap_err().to_string();
    assert!(
        error.starts_with("Rig.mode.Swing.speed: data would be lost: 40000 does not fit a `i16`")
    );
    assert!(edited.insert(&at("joints"), 5, Input::DEFAULT).is_err());
    assert!(edited.remove(&at("mode"), 0).is_err());
    assert_eq!(edited.bytes(), before.bytes());
}

#[test]
fn a_map_stays_sorted_through_edits() {
    let mut map = OwnedValue::of(&Map::from_iter([(5u8, 'a'), (9, 'b')])).unwrap();
    let number = |number: u8| OwnedValue::of(&number).unwrap();
    map.insert(&at(""), 2, Input::DEFAULT).unwrap();
    map.set(&at("[1].key"), number(12).root()).unwrap();
    let error = map.set(&at("[0].key"), number(9).root()).unwrap_err();
    assert_eq!(error.to_string(), "Map<u8, char>: expected each key once, found 9 twice");
    assert_eq!(
        *map.load::<Map<u8, char>>().unwrap(),
        Map::from_iter([(0, '\0'), (9, 'b'), (12, 'a')])
    );
}

#[test]
fn a_diff_has_only_what_differs_whatever_the_target() {
    let old = OwnedValue::of(&rig()).unwrap();
    let mut new = old.to_target(Target::BE32).unwrap();
    let changes = |new: &OwnedValue| -> Vec<_> {
        let changes = value::diff(old.root(), new.root()).unwrap();
        changes.map(|it| (it.path().to_string(), it.old.is_some(), it.new.is_some())).collect()
    };
    assert_eq!(changes(&new), []);
    new.insert(&at("joints"), 2, Input::DEFAULT).unwrap();
    new.set(&at("mode.Swing.speed"), Input::DEFAULT).unwrap();
    let expected =
        [("joints[2]", false, true), ("arm", true, true), ("mode.Swing.speed", true, true)];
    assert_eq!(changes(&new), expected.map(|(path, old, new)| (path.to_owned(), old, new)));
}

#[derive(Lip, Default)]
#[repr(C)]
pub(crate) struct Chain {
    next: Opt<Ptr<Chain>>,
}

pub(crate) fn longest_chain() -> OwnedValue {
    let link = |next, _| Chain { next: Some(Ptr::new(next)).into() };
    OwnedValue::of(&(0..limits::MAX_DEPTH).fold(Chain::default(), link)).unwrap()
}

pub(crate) fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_deepest_item_needs_no_deep_stack() {
    let chain = longest_chain();
    on_a_small_stack(move || {
        let mut other = chain.to_target(Target::BE32).unwrap();
        assert_eq!(value::diff(chain.root(), other.root()).unwrap().count(), 0);
        let last = other.root().walk().last().unwrap().value.path();
        assert_eq!(last.steps().len(), limits::MAX_DEPTH + 1);
        let error = other.set(&last, chain.root()).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::TooDeep));
    });
}

#[test]
fn shared_strings_that_stand_for_too_much_are_refused() {
    const COUNT: usize = 20_000;
    let texts = (0..COUNT)
        .map(|index| Str::from(if index == 0 { "x".repeat(1 << 18) } else { String::new() }));
    let mut unit = Forge(lip::to_bytes_with_schema(&Array::from_iter(texts)).unwrap().into_vec());
    for index in 1..COUNT {
        unit = unit.word(2 + 2 * index, 1).word(3 + 2 * index, 1 << 18);
    }
    let item = UnitReader::from_bytes(unit.sealed()).unwrap().item(0).unwrap();
    let root = item.value().unwrap().root();
    assert!(matches!(value::diff(root, root).err().unwrap().kind(), ErrorKind::Expansion { .. }));
    let other = TARGETS.into_iter().find(|&target| target != Target::HOST).unwrap();
    let error = item.value().unwrap().to_target(other).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Expansion { .. }));
}

/// The schema knows nothing of `Triangles::check` and of `Ring`, and is strict about `None`.
#[test]
fn the_schema_refuses_the_corrupt_items_that_a_load_refuses() {
    let schema = Arc::new(Schema::of::<Everything>().unwrap());
    let (rng, mut accepted) = (&mut Rng::with_seed(6), 0);
    for round in 0..1500 {
        let mut unit = Forge::of(&Everything::random(round / 50));
        let at = rng.usize(..unit.item().len());
        let unit = unit.byte(at, [0, 1, 2, 8, 0xff, rng.u8(..)][rng.usize(..6)]).sealed();
        let item = UnitReader::from_bytes(&unit).unwrap().with_schema(schema.clone()).item(0);
        match (lip::load::<Everything>(&unit), item) {
            (Ok(loaded), Ok(item)) => {
                let back =
                    item.value().unwrap().to_target(Target::BE32).unwrap().load::<Everything>();
                assert_eq!(back.unwrap().read_all(), loaded.read_all());
                accepted += 1;
            }
            (Ok(_), Err(error)) => assert!(error.to_string().contains("expected zero"), "{error}"),
            (Err(error), Ok(_)) => {
                assert!(matches!(error.kind(), ErrorKind::Invalid { .. }), "{error}")
            }
            (Err(_), Err(error)) => assert!(error.offset().is_some()),
        }
    }
    assert!((300..1200).contains(&accepted), "{accepted}");
}

#[test]
fn a_stripped_unit_opens_with_a_schema_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rig.fr.lip");
    let mut unit = UnitWriter::new(Target::BE32).strip();
    unit.add("rig", &rig()).unwrap();
    unit.save(&path).unwrap();
    let item = || UnitReader::open(&path).unwrap().item(0);
    assert!(matches!(item().unwrap().value().unwrap_err().kind(), ErrorKind::NoSchema));
    for name in ["rig.fr.schema", "rig.schema", "types.schema"] {
        Schema::of::<Rig>().unwrap().save(folder.path().join(name)).unwrap();
        assert_eq!(item().unwrap().value().unwrap().load::<Rig>().unwrap().mode, rig().mode);
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    Schema::of::<Joint>().unwrap().save(folder.path().join("rig.schema")).unwrap();
    assert!(matches!(item().unwrap_err().kind(), ErrorKind::SchemaMismatch { .. }));
}

#[test]
fn items_of_several_units_are_copied_into_one() {
    let mut stripped = UnitWriter::new(Target::HOST).strip();
    stripped.add("rig", &rig()).unwrap();
    let stripped = UnitReader::from_bytes(stripped.into_bytes().unwrap()).unwrap().item(0).unwrap();
    let mut foreign = UnitReader::from_bytes(corpus(Target::BE64)[1].clone()).unwrap();
    let folder = tempfile::tempdir().unwrap();

    let mut bucket = UnitWriter::new(Target::HOST)
        .block_size(64)
        .spool_beside(folder.path().join("it"))
        .unwrap();
    let fifth = foreign.find("ALL\\5").unwrap();
    bucket.copy(&foreign.item(fifth).unwrap()).unwrap();
    bucket.copy(&UnitItem::new("made", OwnedValue::of(&rig()).unwrap())).unwrap();
    bucket.add("typed", &rig()).unwrap();
    bucket.copy(&stripped).unwrap();
    assert!(matches!(bucket.copy(&stripped).unwrap_err().kind(), ErrorKind::DuplicateItem));
    let bucket = bucket.into_bytes().unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let mut storage = Storage::with_capacity(1 << 20);
    storage.load_bytes(&bucket).unwrap();
    assert_eq!(
        storage.get::<Everything>(Ref::named("all/5")).unwrap().name,
        Everything::random(5).name
    );
    let mut names = Vec::new();
    let each =
        |_, item: Result<UnitItem, _>| item.map(|it| names.push(it.name().map(String::from)));
    UnitReader::from_bytes(bucket).unwrap().verify::<lip::Error>(each).unwrap();
    assert_eq!(names, [Some("all/5".into()), Some("made".into()), Some("typed".into()), None]);
}

#[test]
fn a_name_that_several_types_have_needs_its_type() {
    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
    unit.add("it", &rig()).unwrap();
    let block = unit.add("it", &Block::<16, u8>::from([1])).unwrap();
    let mut unit = UnitReader::from_bytes(unit.into_bytes().unwrap()).unwrap();
    let message = unit.find("it").unwrap_err().to_string();
    assert!(message.starts_with("items of several types are called \"it\": Rig, Block<16, u8>"));
    let id = block.id().to_string();
    assert_eq!(["Rig:it", "Block<16,u8>:it", &id].map(|it| unit.find(it).unwrap()), [0, 1, 1]);
}

#[test]
fn an_edit_fills_an_option_and_chooses_an_implementor() {
    use crate::everything::{Ball, Collider};

    let mut value = OwnedValue::of(&Opt::<u16>::from(None)).unwrap();
    value.set(&at(""), Input::SOME).unwrap();
    assert!(matches!(value.root().innermost().view(), View::Integer(0)));

    let mut value = OwnedValue::of(&lip::Poly::<dyn Collider>::new(Ball(7))).unwrap();
    value.set(&at(""), Input::variant("Ball")).unwrap();
    assert_eq!(value.load::<lip::Poly<dyn Collider>>().unwrap().reach(), 0);
    assert!(value.set(&at(""), Input::variant("Cube")).is_err());
}

#[test]
fn a_block_with_a_wrong_checksum_is_located_and_read_on_request() {
    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
    unit.add("noise", &Block::<16>::from([1, 2, 3])).unwrap();
    let mut bytes = unit.into_bytes().unwrap();
    *bytes.last_mut().unwrap() = 9;

    let mut unit = UnitReader::from_bytes(&bytes[..]).unwrap();
    assert_eq!(unit.stored_range(0), bytes.len() as u64 - 19..bytes.len() as u64);
    assert!(matches!(unit.item(0).unwrap_err().kind(), ErrorKind::Checksum { block: Some(0) }));
    let item = unit.checksums(lip::Checksums::Skip).item(0).unwrap();
    assert_eq!(item.bytes()[16..], [1, 2, 9]);
}
