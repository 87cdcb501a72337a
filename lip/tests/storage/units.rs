//! Loading, counting, replacing, unloading and looking at items.

use crate::assets::*;
use lip::{
    ErrorKind, ItemId, Lip, Ref, SoftRef, Storage,
    storage::{Admit, LoadOptions, SpanState},
};
use std::sync::Arc;

#[test]
fn an_item_in_several_units_is_stored_once_and_counted() {
    let mut storage = Storage::with_capacity(4096);
    let first = storage.load_bytes(&props(&["s", "a"])).unwrap();
    let (two, place) = (used(&storage), address::<Prop>(&storage, "s"));
    let second = storage.load_bytes(&props(&["b", "s"])).unwrap();
    assert_eq!(
        (used(&storage), storage.len(), storage.holders(named::<Prop>("s"))),
        (two / 2 * 3, 3, 2)
    );

    storage.unload(first).unwrap();
    assert_eq!((label(&storage, "a"), address::<Prop>(&storage, "s")), (None, place));
    storage.unload(second).unwrap();
    assert_eq!((label(&storage, "s"), used(&storage)), (None, 0));
    assert!(matches!(storage.unload(second).unwrap_err().kind(), ErrorKind::NotLoaded));
}

#[test]
fn a_unit_that_is_loaded_already_needs_no_room() {
    let mut storage = Storage::with_capacity(1024);
    let units = [(); 2].map(|()| load_blob(&mut storage, "all", 1024).unwrap());
    assert_eq!(storage.units().collect::<Vec<_>>(), units);
}

#[test]
fn another_storages_unit_is_not_loaded_here() {
    let [mut here, mut there] = [(); 2].map(|()| Storage::with_capacity(1024));
    here.load_bytes(&props(&["a"])).unwrap();
    let foreign = there.load_bytes(&props(&["a"])).unwrap();
    assert!(matches!(here.unload(foreign).unwrap_err().kind(), ErrorKind::NotLoaded));
    assert_eq!(label(&here, "a"), Some("a"));
}

#[test]
fn an_item_unloads_alone_and_its_old_units_lose_no_later_copy() {
    let mut storage = Storage::with_capacity(4096);
    let old = [["a", "b"], ["a", "c"]].map(|labels| storage.load_bytes(&props(&labels)).unwrap());
    storage.unload_item(named::<Prop>("a")).unwrap();
    assert_eq!(
        (label(&storage, "a"), label(&storage, "b"), storage.ids_in(old[0]).count()),
        (None, Some("b"), 1)
    );

    storage.load_bytes(&props(&["a"])).unwrap();
    old.into_iter().for_each(|unit| storage.unload(unit).unwrap());
    assert_eq!((label(&storage, "a"), storage.len()), (Some("a"), 1));
    assert!(matches!(
        storage.unload_item(named::<Prop>("b")).unwrap_err().kind(),
        ErrorKind::NotLoaded
    ));
}

#[test]
fn other_content_under_one_id_is_an_error_unless_the_load_says_what_to_do() {
    let mut storage = Storage::with_capacity(4096);
    storage.load_bytes(&props(&["door"])).unwrap();
    let patch = unit(&[("extra", prop("extra", &[])), ("door", prop("red door", &[]))]);
    let error = storage.load_bytes_with(&patch, &LoadOptions::new().name("patch")).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("patch: item \"door\": the storage has this item with other content")
    );
    assert_eq!(storage.len(), 1);

    for (admit, expected, holders) in
        [(Admit::Skip, "door", 1), (Admit::Keep, "door", 2), (Admit::Replace, "red door", 3)]
    {
        storage.load_bytes_with(&patch, &LoadOptions::new().admit(&|_| admit)).unwrap();
        assert_eq!(
            (label(&storage, "door"), storage.holders(named::<Prop>("door"))),
            (Some(expected), holders)
        );
    }
}

#[test]
fn references_follow_an_item_that_comes_later_leaves_and_comes_back() {
    let mut storage = Storage::with_capacity(4096);
    storage.load_bytes(&unit(&[("a", prop("a", &["b"]))])).unwrap();
    let to_b = storage.get(named::<Prop>("a")).unwrap().needs[0];
    for _ in 0..2 {
        assert!(storage.get(to_b).is_none());
        let b = storage.load_bytes(&unit(&[("b", prop("b", &["a"]))])).unwrap();
        assert_eq!(storage.get(storage.get(to_b).unwrap().needs[0]).unwrap().label, "a");
        storage.unload(b).unwrap();
    }
}

#[test]
fn a_stale_reference_is_never_wrong() {
    let mut storage = Storage::with_capacity(1 << 20);
    let first = storage.load_bytes(&props(&["first"])).unwrap();
    let stale = storage.resolve(named::<Prop>("first"));
    storage.unload(first).unwrap();
    // Enough absent items to have every slot handed out again.
    for round in 0..3 {
        let needs = (0..10_000).map(|i| Ref::named(&format!("{round}/{i}"))).collect();
        let crowd =
            storage.load_bytes(&unit(&[("crowd", Prop { needs, ..Prop::default() })])).unwrap();
        assert!(storage.get(stale).is_none());
        storage.unload(crowd).unwrap();
    }
    storage.load_bytes(&props(&["other", "first"])).unwrap();
    assert_eq!(storage.get(stale).unwrap().label, "first");

    let mut elsewhere = Storage::with_capacity(4096);
    elsewhere.load_bytes(&props(&["squatter", "first"])).unwrap();
    assert_eq!(elsewhere.get(stale).unwrap().label, "first");
    assert!(elsewhere.get(Ref::<Prop>::NULL).is_none());
}

#[test]
fn another_type_with_the_same_id_gets_nothing() {
    #[derive(Lip)]
    #[lip(name = "Prop")]
    #[repr(C)]
    struct Impostor([u8; 8]);
    impl lip::Item for Impostor {}

    let mut storage = Storage::with_capacity(4096);
    storage.load_bytes(&props(&["a"])).unwrap();
    let impostor = storage.resolve(named::<Impostor>("a"));
    assert_eq!(impostor.id(), named::<Prop>("a").id());
    assert!(
        storage.get(impostor).is_none()
            && storage.lock(impostor).is_none()
            && storage.edit(impostor).is_err()
    );
    assert_eq!(storage.iter::<Impostor>().count() + storage.reader().iter::<Impostor>().count(), 0);
}

#[test]
fn a_replacement_of_any_size_is_followed_by_references_and_held_by_the_old_units() {
    let mut storage = Storage::with_capacity(1 << 16);
    let level =
        storage.load_bytes(&unit(&[("a", prop("a", &["b"])), ("b", prop("b", &[]))])).unwrap();
    for text in ["b".repeat(5000), String::new()] {
        storage.replace(named("b"), &prop(&text, &["a"])).unwrap();
        let to_b = storage.get(named::<Prop>("a")).unwrap().needs[0];
        assert_eq!(storage.get(to_b).unwrap().label, text);
    }
    let error = storage.replace(named("b"), &prop(&"b".repeat(1 << 16), &[])).unwrap_err();
    assert_eq!((error.item_name(), label(&storage, "b")), (Some("b"), Some("")));
    assert!(matches!(
        storage.replace(named("c"), &prop("c", &[])).unwrap_err().kind(),
        ErrorKind::NotLoaded
    ));
    storage.unload(level).unwrap();
    assert_eq!((storage.len(), used(&storage)), (0, 0));
}

#[test]
fn loading_an_edited_item_again_keeps_the_edit_unless_it_replaces() {
    let mut storage = Storage::with_capacity(4096);
    storage.load_bytes(&props(&["ab"])).unwrap();
    storage.edit(named::<Prop>("ab")).unwrap().member(|it| it.data).at(0).set(0);
    storage.load_bytes(&props(&["ab"])).unwrap();
    assert_eq!(storage.get(named::<Prop>("ab")).unwrap().data, [0, b'a']);
    storage.load_bytes_with(&props(&["ab"]), &LoadOptions::new().replace()).unwrap();
    assert_eq!(storage.get(named::<Prop>("ab")).unwrap().data, *b"ba");
}

#[test]
fn runtime_slots_are_dropped_on_unload_on_replacement_and_with_the_storage() {
    let (mut storage, state) = (Storage::with_capacity(4096), Arc::new(()));
    let units = ["a", "b", "c"].map(|label| storage.load_bytes(&props(&[label])).unwrap());
    storage.iter::<Prop>().for_each(|(_, prop)| prop.state.set(state.clone()).unwrap());
    storage.unload(units[0]).unwrap();
    storage.defragment(usize::MAX);
    assert_eq!(Arc::strong_count(&state), 3);
    storage.replace(named("b"), &prop("new", &[])).unwrap();
    assert_eq!(Arc::strong_count(&state), 2);
    drop(storage);
    assert_eq!(Arc::strong_count(&state), 1);
}

#[test]
fn unresolved_lists_the_absent_items_of_hard_references_only() {
    let mut storage = Storage::with_capacity(4096);
    let a = Prop { next: SoftRef::named("later"), ..prop("a", &["b", "gone", "gone", "a"]) };
    storage.load_bytes(&unit(&[("a", a), ("b", prop("b", &[]))])).unwrap();
    let id = |name| named::<Prop>(name).id();
    assert_eq!(storage.unresolved(id("a")).unwrap(), [id("gone")]);
    assert_eq!(
        (storage.referrers(id("later")), storage.referrers(id("gone"))),
        (vec![id("a")], vec![id("a")])
    );

    assert_eq!(storage.unresolved(id("b")).unwrap(), []);
    storage.edit(named::<Prop>("b")).unwrap().member(|it| it.texture).set(named("sky"));
    assert_eq!(storage.unresolved(id("b")).unwrap(), [named::<Texture>("sky").id()]);
}

#[test]
fn items_are_listed_by_type_and_by_unit_and_the_map_adds_them_up() {
    let mut storage = Storage::with_capacity(4096);
    let first =
        storage.load_bytes_with(&props(&["b", "a"]), &LoadOptions::new().name("level")).unwrap();
    let each = used(&storage) / 2;
    let second = storage.load_bytes(&props(&["a"])).unwrap();
    let third = load_blob(&mut storage, "blob", 1024).unwrap();
    let _lock = storage.lock(named::<Blob>("blob"));

    assert_eq!(
        storage.iter_in::<Prop>(first).map(|(_, it)| &*it.label).collect::<Vec<_>>(),
        ["b", "a"]
    );
    assert_eq!(
        (storage.iter::<Prop>().count(), storage.iter::<Blob>().count(), storage.ids().count()),
        (2, 1, 3)
    );
    assert_eq!((storage.unit_name(first), storage.unit_name(second)), (Some("level"), None));

    let map = storage.memory_map();
    let by_type: Vec<_> =
        map.by_type.iter().map(|(ty, total)| (ty.name(), total.items, total.bytes)).collect();
    assert_eq!(by_type, [("Block", 1, 1024), ("Prop", 2, 2 * each)]);
    let by_unit: Vec<_> = map.by_unit.iter().map(|(unit, total)| (*unit, total.bytes)).collect();
    assert_eq!(by_unit, [(first, 2 * each), (second, each), (third, 1024)]);
    let spans: Vec<_> = map.pools[0].1.iter().map(|span| (span.offset, span.state)).collect();
    let id = |name| ItemId::from(named::<Prop>(name));
    let blob = SpanState::Locked(named::<Blob>("blob").id());
    assert_eq!(
        spans,
        [(0, SpanState::Loaded(id("b"))), (each, SpanState::Loaded(id("a"))), (2 * each, blob)]
    );
}

#[test]
fn a_null_reference_does_not_find_a_value_that_has_no_name() {
    let mut storage = Storage::with_capacity(4096);
    storage.load_bytes(&lip::to_bytes(&prop("nameless", &[])).unwrap()).unwrap();
    let (nameless, _) = storage.iter::<Prop>().next().unwrap();
    assert_eq!(storage.get(nameless).unwrap().label, "nameless");
    assert_eq!(storage.get(Ref::<Prop>::NULL), None);
}
