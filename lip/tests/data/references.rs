//! The names that units keep for their references, and the redirects of renamed items.

use lip::{
    Array, ErrorKind, FileRef, Lip, MemoryClass, Ref, SoftRef, Storage, Target, UnitHead,
    UnitWriter,
    value::{UnitItem, UnitReader},
};

#[derive(Lip, Default)]
#[lip(item, class = Gpu, transient)]
#[repr(C)]
struct Glade {
    near: Array<Ref<Glade>>,
    next: SoftRef<Glade>,
    music: FileRef,
    #[lip(range = 0.0..=0.1)]
    fog: [f32; 2],
}

fn forest(mut unit: UnitWriter) -> Vec<u8> {
    let pond = unit.add("Pond", &Glade::default()).unwrap();
    let near = [pond, Ref::named("Glades\\Moss")].into();
    let glade = Glade {
        near,
        next: SoftRef::named("cave"),
        music: FileRef::named("owl.ogg"),
        fog: [0.1; 2],
    };
    let edge = unit.add("edge", &glade).unwrap();
    unit.redirect("border", edge).unwrap();
    unit.into_bytes().unwrap()
}

fn names(item: &UnitItem) -> Vec<&str> {
    item.reference_names().map(|(_, name)| name).collect()
}

const NAMES: [&str; 5] = ["Pond", "Glades\\Moss", "cave", "owl.ogg", "border"];

#[test]
fn a_unit_keeps_each_name_as_it_was_written_on_every_target() {
    // Another spelling, made earlier, does not get into the unit.
    assert_eq!(Ref::<Glade>::named("glades/moss").name().unwrap(), "glades/moss");
    for target in [Target::HOST, Target::BE32] {
        let mut unit = UnitReader::from_bytes(forest(UnitWriter::new(target))).unwrap();
        assert_eq!(names(&unit.item(1).unwrap()), NAMES);
    }
    assert_eq!((size_of::<Ref<Glade>>(), size_of::<FileRef>()), (16, 16));
}

#[test]
fn an_item_takes_its_names_and_redirects_into_another_unit() {
    let mut whole = UnitReader::from_bytes(forest(UnitWriter::new(Target::HOST))).unwrap();
    let mut part = UnitWriter::new(Target::BE64);
    part.copy(&whole.item(1).unwrap()).unwrap();
    let mut part = UnitReader::from_bytes(part.into_bytes().unwrap()).unwrap();
    assert_eq!(names(&part.item(0).unwrap()), NAMES);
}

#[test]
fn a_stripped_unit_has_no_name_but_still_redirects() {
    let bytes = forest(UnitWriter::new(Target::HOST).strip());
    let head = UnitHead::parse(&bytes, bytes.len() as u64).unwrap();
    assert!(!head.as_bytes().windows(4).any(|it| it == b"cave" || it == b"bord"));

    let mut storage = Storage::with_capacity(1 << 12);
    let earlier = storage.reader();
    let unit = storage.load_bytes(&bytes).unwrap();
    let border = Ref::<Glade>::named("border");
    assert!(storage.contains(border) && !earlier.contains(border));
    assert_eq!(storage.reader().get(border).unwrap().near.len(), 2);
    drop(earlier);
    storage.replace(border, &Glade::default()).unwrap();
    assert_eq!((storage[Ref::<Glade>::named("edge")].near.len(), storage.len()), (0, 2));
    storage.unload(unit).unwrap();
    assert!(storage.get(border).is_none());
}

#[test]
fn a_name_is_an_item_or_a_redirect_but_never_both() {
    let mut unit = UnitWriter::new(Target::HOST);
    let [a, b] = ["a", "b"].map(|name| unit.add(name, &Glade::default()).unwrap());
    unit.redirect("old", a).unwrap();
    for error in [
        unit.redirect("b", a),
        unit.redirect("OLD", b),
        unit.add("old", &Glade::default()).map(drop),
    ] {
        assert!(matches!(error.unwrap_err().kind(), ErrorKind::DuplicateItem));
    }
    let error = unit.redirect("older", Ref::<Glade>::named("c")).unwrap_err();
    assert_eq!(error.to_string(), r#"no item is called "c""#);
}

#[test]
fn renames_chain_in_any_order_and_can_be_undone() {
    let head = |old, new| {
        let mut unit = UnitWriter::new(Target::HOST);
        let new = unit.add(new, &Glade::default()).unwrap();
        unit.redirect(old, new).unwrap();
        let bytes = unit.into_bytes().unwrap();
        UnitHead::parse(&bytes, bytes.len() as u64).unwrap()
    };
    for (renames, current) in [
        ([("a", "b"), ("b", "c")], "c"),
        ([("b", "c"), ("a", "b")], "c"),
        ([("a", "b"), ("b", "a")], "a"),
    ] {
        let mut redirects = lip::Redirects::default();
        renames.into_iter().for_each(|(old, new)| redirects.add(&head(old, new)));
        let followed = ["a", "b"].map(|name| redirects.follow(Ref::<Glade>::named(name)));
        assert_eq!(followed, [Ref::named(current); 2], "{renames:?}");
    }
}

#[test]
fn a_writer_can_refuse_a_number_outside_its_range() {
    let foggy = Glade { fog: [0.1, 0.25], ..Glade::default() };
    let error = UnitWriter::new(Target::HOST).check_ranges().add("bog", &foggy).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"item "bog": Glade.fog[1]: expected a number from 0 to 0.1, found 0.25"#
    );
    assert_eq!(
        forest(UnitWriter::new(Target::HOST).check_ranges()),
        forest(UnitWriter::new(Target::HOST))
    );
}

#[test]
fn a_schema_knows_the_class_of_its_item_types() {
    let item = UnitItem::new("pond", lip::value::OwnedValue::of(&Glade::default()).unwrap());
    assert_eq!((item.class, item.transient), (MemoryClass::Gpu, true));
}

#[cfg(feature = "json")]
#[test]
fn a_dump_has_the_names_and_builds_the_same_bytes() {
    use lip::value::json;
    let (bytes, mut text) = (forest(UnitWriter::new(Target::HOST)), Vec::new());
    json::dump(&mut UnitReader::from_bytes(&bytes).unwrap(), &mut text, drop).unwrap();
    let text = String::from_utf8(text).unwrap();
    for expected in [r#""next": "cave""#, r#""music": "owl.ogg""#, r#""former_names": ["border"]"#]
    {
        assert!(text.contains(expected), "{text}");
    }
    let build =
        |text: &str| json::build(text.as_bytes(), None, drop).unwrap().into_bytes().unwrap();
    assert_eq!(build(&text), bytes);
    let typed = text
        .replace(r#""class": "gpu","#, "// as its type says")
        .replace(r#""transient": true,"#, "");
    assert_eq!(build(&typed.replace(r#"["border"]"#, r#"["border", /* more to come */]"#)), bytes);

    let foggy = text.replace("[0.1, 0.1]", "[0.1, 2]");
    let error = json::build_within_ranges(foggy.as_bytes(), None, drop).unwrap_err();
    assert!(
        matches!(error.kind(), ErrorKind::OutOfRange { .. }) && error.line().is_some(),
        "{error}"
    );
}
