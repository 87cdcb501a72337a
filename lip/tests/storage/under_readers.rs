//! Compaction while readers are alive.

use crate::assets::*;
use lip::{Ref, Storage};
use std::sync::Arc;

/// A storage whose only item, "top", lies above a hole that could hold it.
fn above_a_hole(unit: &[u8]) -> Storage {
    let mut storage = Storage::with_capacity(4096);
    storage.set_moves_under_readers(true);
    let below = load_blob(&mut storage, "below", 1024).unwrap();
    storage.load_bytes(unit).unwrap();
    storage.unload(below).unwrap();
    storage
}

#[test]
fn an_item_is_copied_and_its_old_place_is_freed_after_the_readers_that_saw_it() {
    let mut storage = above_a_hole(&unit(&[("top", blob(512))]));
    let (top, before) = (named::<Blob>("top"), address::<Blob>(&storage, "top"));
    let old_reader = storage.reader();
    let seen = old_reader.get(top).unwrap();
    storage.defragment(usize::MAX);
    assert_eq!((address::<Blob>(&storage, "top"), used(&storage)), (before - 1024, 1024));

    let new_reader = storage.reader();
    load_blob(&mut storage, "filler", 2560).unwrap();
    assert!(*seen == blob(512) && new_reader.get(top) == Some(&blob(512)));
    drop(old_reader);
    storage.reclaim();
    assert_eq!(used(&storage), 512 + 2560);
}

#[test]
fn a_lock_from_an_old_reader_keeps_the_old_copy() {
    let mut storage = above_a_hole(&unit(&[("top", blob(512))]));
    let reader = storage.reader();
    storage.defragment(usize::MAX);
    let lock = reader.lock(named::<Blob>("top")).unwrap();
    drop(reader);
    storage.reclaim();
    assert!(used(&storage) == 1024 && *lock == blob(512));
    drop(lock);
    storage.reclaim();
    assert_eq!(used(&storage), 512);
}

#[test]
fn an_item_moves_only_once_its_runtime_slot_is_filled_which_is_dropped_once_and_last() {
    let mut storage = above_a_hole(&props(&["top"]));
    let (top, state): (Ref<Prop>, _) = (named("top"), Arc::new(()));
    let reader = storage.reader();
    storage.defragment(usize::MAX);
    assert_eq!(storage.bytes_moved(), 0);

    reader.get(top).unwrap().state.set(state.clone()).unwrap();
    storage.defragment(usize::MAX);
    assert!(storage.bytes_moved() > 0 && storage[top].state.get().is_some());
    storage.unload_item(top).unwrap();
    assert!(Arc::ptr_eq(reader.get(top).unwrap().state.get().unwrap(), &state));
    assert_eq!(Arc::strong_count(&state), 2);
    drop(reader);
    storage.reclaim();
    assert_eq!((Arc::strong_count(&state), used(&storage)), (1, 0));
}
