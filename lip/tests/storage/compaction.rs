//! Defragmentation, and the room that loads make for themselves.

use crate::assets::*;
use lip::{
    MemoryClass, Storage, UnitId,
    storage::{LoadOptions, Progress},
};

/// A full pool of `count` blobs of 1 KiB called "0", "1" and so on, less those in `holes`.
fn riddled(count: usize, holes: impl IntoIterator<Item = usize>) -> Storage {
    let mut storage = Storage::with_capacity(count << 10);
    let units: Vec<UnitId> =
        (0..count).map(|i| load_blob(&mut storage, &i.to_string(), 1024).unwrap()).collect();
    holes.into_iter().for_each(|i| storage.unload(units[i]).unwrap());
    storage
}

fn assert_intact(storage: &Storage) {
    assert!(storage.iter::<Blob>().all(|(_, it)| *it == blob(it.len() + 16)));
}

#[test]
fn defragment_keeps_to_its_budget_and_ends_with_one_hole() {
    let mut storage = riddled(20, (0..20).step_by(2));
    assert_eq!(storage.defragment(0).bytes, 0);
    let slices: Vec<_> =
        (0..5).map(|_| storage.defragment(2500)).map(|done| (done.bytes, done.finished)).collect();
    assert_eq!(slices, [(3072, false), (3072, false), (3072, false), (1024, true), (0, true)]);
    assert_eq!(
        (storage.usage(MemoryClass::Main).largest_hole, storage.bytes_moved()),
        (10 << 10, 10 << 10)
    );
    assert_intact(&storage);
}

#[test]
fn a_locked_item_stays_put_while_its_neighbours_compact() {
    let mut storage = riddled(8, [0, 2, 4]);
    let (start, lock) =
        (address::<Blob>(&storage, "1") - 1024, storage.lock(named::<Blob>("3")).unwrap());
    assert!(storage.defragment(usize::MAX).finished);
    assert_eq!(address::<Blob>(&storage, "3"), start + 3072);
    assert_eq!(storage.usage(MemoryClass::Main).largest_hole, 3072);
    assert_eq!(*lock, blob(1024));
    assert_intact(&storage);
}

#[test]
fn a_hole_that_a_lock_kept_open_closes_once_the_lock_is_gone() {
    let mut storage = riddled(4, [0, 1, 3]);
    let lock = storage.lock(named::<Blob>("2"));
    assert_eq!(storage.defragment(usize::MAX).bytes, 0);
    drop(lock);
    assert_eq!(storage.defragment(usize::MAX).bytes, 1024);
    assert_eq!(storage.usage(MemoryClass::Main).largest_hole, 3072);
}

#[test]
fn a_load_moves_only_what_it_needs() {
    let mut storage = riddled(100, [5, 60, 62, 90]);
    load_blob(&mut storage, "new", 2048).unwrap();
    assert_eq!(storage.bytes_moved(), 1024);
    load_blob(&mut storage, "the rest", 2048).unwrap();
    assert_eq!(storage.usage(MemoryClass::Main).free, 0);
    assert_intact(&storage);
}

#[test]
fn a_streamer_compacts_in_slices_of_the_budget_plus_one_item() {
    let mut storage = riddled(64, (0..64).step_by(2));
    let bytes = unit(&[("large", blob(32 << 10))]);
    let (mut reserving, mut slices) =
        (storage.begin_reserve(&head(&bytes), &LoadOptions::new()).unwrap(), 0);
    assert_eq!(storage.bytes_moved(), 0);
    let reservation = loop {
        let before = storage.bytes_moved();
        let progress = storage.continue_reserve(reserving, 1500).unwrap();
        assert!(storage.bytes_moved() - before <= 1500 + 1024);
        assert_intact(&storage);
        slices += 1;
        match progress {
            Progress::Reserved(reservation) => break reservation,
            Progress::Pending(more) => reserving = more,
        }
    };
    assert!(slices >= 8, "{slices}");
    fill(&reservation, &bytes);
    storage.commit(reservation).unwrap();
    assert_intact(&storage);
}

#[test]
fn a_load_moves_items_past_a_lock_to_make_room() {
    let mut storage = riddled(7, [0, 4, 6]);
    let _lock = storage.lock(named::<Blob>("3"));
    load_blob(&mut storage, "new", 3072).unwrap();
    assert_intact(&storage);
}

#[test]
fn a_load_that_locks_keep_out_says_what_is_needed_free_and_pinned() {
    let mut storage = riddled(5, [0, 2, 4]);
    let locks = ["1", "3"].map(|name| storage.lock(named::<Blob>(name)));
    assert_eq!(
        load_blob(&mut storage, "new", 2048).unwrap_err().to_string(),
        "no room in the main pool: 2048 bytes are needed, 3072 of 5120 are free, and 2048 are pinned\n  \
         pinned items split the free bytes: unlock or unload something"
    );
    drop(locks);
    load_blob(&mut storage, "new", 3072).unwrap();
}

#[test]
fn nothing_moves_while_a_reader_lives_and_a_streamer_waits_for_it() {
    let mut storage = riddled(4, [0, 2]);
    let reader = storage.reader();
    let done = storage.defragment(usize::MAX);
    assert_eq!((done.bytes, done.finished), (0, false));
    assert!(shortage(load_blob(&mut storage, "new", 2048)).readers);

    let reserving =
        storage.begin_reserve(&head(&unit(&[("new", blob(2048))])), &LoadOptions::new()).unwrap();
    let Progress::Pending(reserving) = storage.continue_reserve(reserving, 1 << 20).unwrap() else {
        panic!()
    };
    drop(reader);
    assert!(matches!(storage.continue_reserve(reserving, 1 << 20).unwrap(), Progress::Reserved(_)));
}

#[test]
fn an_item_moves_to_an_equally_aligned_place() {
    let mut storage = Storage::with_capacity(1 << 16);
    let fillers = [16, 5008].map(|size| load_blob(&mut storage, &size.to_string(), size).unwrap());
    storage.load_bytes(&unit(&[("sky", texture(100))])).unwrap();
    let before = address::<Texture>(&storage, "sky");
    storage.unload(fillers[1]).unwrap();
    storage.defragment(usize::MAX);
    assert_eq!(address::<Texture>(&storage, "sky"), before - 4096);
    assert_eq!(storage.get(named::<Texture>("sky")).unwrap().texels, [0x7e; 100]);
}

#[test]
fn a_load_that_alignment_keeps_out_says_so() {
    let mut storage = Storage::with_capacity(16 << 10);
    storage.load_bytes(&unit(&[("a", texture(16)), ("b", texture(16))])).unwrap();
    assert_eq!(
        load_blob(&mut storage, "new", 6000).unwrap_err().to_string(),
        "no room in the main pool: 6000 bytes are needed, 8160 of 16384 are free \
         (4080 of them as padding for alignment), and 0 are pinned\n  \
         alignment takes the rest: unload something, or give aligned items a pool of their own"
    );
}

#[test]
fn a_search_among_very_many_items_is_spread_over_calls_and_still_finds_room() {
    use lip::storage::{LoadOptions, Progress};
    // The holes are all over the pool, or all at its far end.
    for freed in [0..40_000, 39_000..40_000] {
        let mut storage = Storage::with_capacity(40_000 * 32);
        let names: Vec<_> = (0..40_000).map(|n| n.to_string()).collect();
        let items: Vec<_> = names.iter().map(|name| (&**name, blob(32))).collect();
        storage.load_bytes(&unit(&items)).unwrap();
        let holes = freed.clone().step_by(freed.len() / 500);
        holes.for_each(|n| storage.unload_item(named::<Blob>(&names[n])).unwrap());

        let large = head(&unit(&[("large", blob(500 * 32))]));
        let reserving = storage.begin_reserve(&large, &LoadOptions::new()).unwrap();
        let mut progress = storage.continue_reserve(reserving, 64 << 10).unwrap();
        assert_eq!(storage.bytes_moved(), 0);
        while let Progress::Pending(reserving) = progress {
            progress = storage.continue_reserve(reserving, 64 << 10).unwrap();
        }
        assert!((1..=32 * freed.len() as u64).contains(&storage.bytes_moved()));
        assert!(storage.iter::<Blob>().all(|(_, it)| *it == blob(32)));
    }
}
