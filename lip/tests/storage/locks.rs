//! Locks and readers, which keep items beyond a borrow of the storage.

use crate::assets::*;
use lip::{ErrorKind, Lip, Lock, Reader, Runtime, Storage, storage::Reservation};
use std::{
    sync::{Arc, mpsc},
    thread,
};

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(
        Storage,
        Lock<Prop>,
        Reader,
        Reservation,
        lip::Loaded<Prop>,
        lip::UnitWriter,
        lip::Error,
    )>();
};

#[test]
fn a_locked_item_stays_loaded_until_its_last_lock_goes() {
    let mut storage = Storage::with_capacity(4096);
    let unit = storage.load_bytes(&props(&["a", "b"])).unwrap();
    let lock = thread::scope(|scope| scope.spawn(|| storage.lock(named::<Prop>("a"))).join())
        .unwrap()
        .unwrap();
    let clone = lock.clone();
    assert!(matches!(storage.edit(named::<Prop>("a")).unwrap_err().kind(), ErrorKind::Locked));
    storage.unload(unit).unwrap();
    drop(lock);
    storage.reclaim();
    assert_eq!((label(&storage, "a"), label(&storage, "b")), (Some("a"), None));

    thread::spawn(move || assert_eq!(clone.label, "a")).join().unwrap();
    storage.reclaim();
    assert_eq!((label(&storage, "a"), used(&storage)), (None, 0));
}

#[test]
fn an_item_that_is_loaded_again_while_a_lock_keeps_it_is_held_again() {
    let mut storage = Storage::with_capacity(4096);
    let unit = storage.load_bytes(&props(&["a"])).unwrap();
    let lock = storage.lock(named::<Prop>("a"));
    storage.unload(unit).unwrap();
    storage.load_bytes(&props(&["a"])).unwrap();
    drop(lock);
    storage.reclaim();
    assert_eq!(label(&storage, "a"), Some("a"));
}

#[test]
fn a_lock_keeps_the_version_that_it_locked() {
    let mut storage = Storage::with_capacity(4096);
    storage.load_bytes(&props(&["a"])).unwrap();
    let (one, lock) = (used(&storage), storage.lock(named::<Prop>("a")).unwrap());
    storage.replace(named("a"), &prop("b", &[])).unwrap();
    assert_eq!((&*lock.label, label(&storage, "a"), used(&storage)), ("a", Some("b"), 2 * one));
    drop(lock);
    storage.reclaim();
    assert_eq!(used(&storage), one);
}

#[test]
fn if_the_storage_goes_first_the_last_lock_or_reader_drops_the_runtime_slots() {
    let (mut storage, state) = (Storage::with_capacity(4096), Arc::new(()));
    storage.load_bytes(&props(&["read"])).unwrap();
    let reader = storage.reader();
    storage.load_bytes(&props(&["locked", "free"])).unwrap();
    storage.iter::<Prop>().for_each(|(_, prop)| prop.state.set(state.clone()).unwrap());
    let lock = storage.lock(named::<Prop>("locked")).unwrap();

    drop(storage);
    assert_eq!(Arc::strong_count(&state), 3);
    assert!(
        lock.state.get().is_some()
            && reader.get(named::<Prop>("read")).unwrap().state.get().is_some()
    );
    drop(reader);
    assert_eq!(lock.label, "locked");
    drop(lock);
    assert_eq!(Arc::strong_count(&state), 1);
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Holder(Runtime<Box<dyn Send + Sync>>);

#[test]
fn a_lock_in_a_runtime_slot_does_not_keep_the_storage_alive() {
    let (mut storage, state) = (Storage::with_capacity(4096), Arc::new(()));
    storage.load_bytes(&props(&["held"])).unwrap();
    storage.load_bytes(&unit(&[("holder", Holder(Runtime::new()))])).unwrap();
    let lock = storage.lock(named::<Prop>("held")).unwrap();
    lock.state.set(state.clone()).unwrap();
    storage.get(named::<Holder>("holder")).unwrap().0.get_or_init(|| Box::new(lock));
    drop(storage);
    assert_eq!(Arc::strong_count(&state), 1);
}

#[test]
fn a_runtime_slot_that_panics_as_it_drops_leaves_the_storage_in_order() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("a destructor of the engine's");
        }
    }
    let mut storage = Storage::with_capacity(4096);
    let unit =
        storage.load_bytes(&unit(&["a", "b"].map(|name| (name, Holder(Runtime::new()))))).unwrap();
    storage.get(named::<Holder>("a")).unwrap().0.get_or_init(|| Box::new(Bomb));
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| storage.unload(unit))).is_err()
    );
    assert!(storage.is_empty());
    load_blob(&mut storage, "all of it", 4096).unwrap();
}

#[test]
fn a_render_thread_follows_references_a_frame_behind() {
    let mut storage = Storage::with_capacity(1024);
    let (frames, to_draw) = mpsc::sync_channel::<Reader>(0);
    let (drawn, wait) = mpsc::channel();
    let renderer = thread::spawn(move || {
        for reader in to_draw {
            let mesh = reader.get(named::<Prop>("mesh")).unwrap();
            let labels = [mesh, reader.get(mesh.needs[0]).unwrap()].map(|it| it.label.to_string());
            drop(reader);
            drawn.send(labels.join(" ")).unwrap();
        }
    });
    for frame in 0..50 {
        let skin = format!("skin{frame}");
        let items = [("mesh", prop(&format!("mesh{frame}"), &[&skin])), (&*skin, prop(&skin, &[]))];
        let unit = storage.load_bytes(&unit(&items)).unwrap();
        let reader = storage.reader();
        storage.unload(unit).unwrap();
        frames.send(reader).unwrap();
        assert_eq!(wait.recv().unwrap(), format!("mesh{frame} {skin}"));
    }
    drop(frames);
    renderer.join().unwrap();
}

#[test]
fn freeing_waits_only_for_the_readers_that_saw_the_item() {
    let mut storage = Storage::with_capacity(4096);
    let before = storage.reader();
    let seen = load_blob(&mut storage, "seen", 1024).unwrap();
    let during = storage.reader();
    let unseen = load_blob(&mut storage, "unseen", 2048).unwrap();
    [seen, unseen].into_iter().for_each(|unit| storage.unload(unit).unwrap());
    let after = storage.reader();
    assert_eq!(
        [&before, &during, &after].map(|reader| reader.contains(named::<Blob>("seen"))),
        [false, true, false]
    );
    assert!(!during.contains(named::<Blob>("unseen")));
    assert_eq!(shortage(load_blob(&mut storage, "all", 4096)).waiting, 1024);

    let lock = during.lock(named::<Blob>("seen")).unwrap();
    drop(during);
    storage.reclaim();
    assert_eq!((used(&storage), &*lock), (1024, &blob(1024)));
    drop(lock);
    load_blob(&mut storage, "all", 4096).unwrap();
}

#[test]
fn an_edit_needs_a_moment_with_no_reader() {
    let mut storage = Storage::with_capacity(4096);
    storage.load_bytes(&props(&["a"])).unwrap();
    let reader = storage.reader();
    assert!(matches!(
        storage.edit(named::<Prop>("a")).unwrap_err().kind(),
        ErrorKind::ReadersAlive
    ));
    drop(reader);
    storage.edit(named::<Prop>("a")).unwrap().member(|it| it.data).at(0).set(1);
    assert_eq!(storage.reader().get(named::<Prop>("a")).unwrap().data, [1]);
}
