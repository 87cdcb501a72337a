//! A load in its three steps: reserve, fill on any thread, commit in slices.

use crate::assets::*;
use lip::{
    ErrorKind, Storage, Target, UnitWriter,
    storage::{LoadOptions, Reservation},
};
use std::thread;

fn reserve(storage: &mut Storage, unit: &[u8]) -> Reservation {
    storage.reserve(&head(unit), &LoadOptions::new()).unwrap()
}

fn filled(storage: &mut Storage, unit: &[u8]) -> Reservation {
    let reservation = reserve(storage, unit);
    fill(&reservation, unit);
    reservation
}

/// Many blocks of small items, and an item of many slices.
fn many_blocks() -> (Vec<u8>, Vec<(String, Prop)>) {
    let labels = (0..200).map(|i| i.to_string()).chain(["long ".repeat(2000)]);
    let items: Vec<_> = labels.map(|label| (label.clone(), prop(&label, &["0"]))).collect();
    let mut unit = UnitWriter::new(Target::HOST).block_size(512);
    for (name, item) in &items {
        unit.add(name, item).unwrap();
    }
    (unit.into_bytes().unwrap(), items)
}

#[test]
fn threads_fill_blocks_in_any_order_while_the_owner_goes_on() {
    let (mut storage, (bytes, items)) = (Storage::with_capacity(1 << 17), many_blocks());
    let filler = load_blob(&mut storage, "filler", 1024).unwrap();
    let reservation = reserve(&mut storage, &bytes);
    let blocks: Vec<_> = reservation.blocks().collect();
    thread::scope(|scope| {
        for first in 0..3 {
            let (reservation, blocks, bytes) = (&reservation, &blocks, &bytes);
            scope.spawn(move || {
                for block in blocks.iter().rev().skip(first).step_by(3) {
                    reservation
                        .fill(block.index, &bytes[block.offset as usize..][..block.stored_size])
                        .unwrap();
                }
            });
        }
        storage.load_bytes(&props(&["meanwhile"])).unwrap();
        storage.unload(filler).unwrap();
        storage.defragment(usize::MAX);
    });
    assert_eq!(storage.len(), 1);
    storage.commit(reservation).unwrap();
    assert!(items.iter().all(|(name, item)| storage.get(named(name)) == Some(item)));
}

#[test]
fn a_commit_goes_in_slices() {
    let (mut storage, (bytes, items)) = (Storage::with_capacity(1 << 17), many_blocks());
    let reservation = filled(&mut storage, &bytes);
    let unit = storage.begin_commit(reservation).unwrap();
    // Each item has one reference, so it counts as 2.
    for slice in 1..=20 {
        assert!(!storage.continue_commit(20) && !storage.is_loaded(unit));
        assert_eq!(storage.len(), 10 * slice);
        storage.defragment(usize::MAX);
    }
    assert!(storage.continue_commit(20) && storage.is_loaded(unit));
    assert!(items.iter().all(|(name, item)| storage.get(named(name)) == Some(item)));
}

#[test]
fn a_unit_can_be_unloaded_half_way_through_its_commit() {
    let mut storage = Storage::with_capacity(1 << 17);
    let reservation = filled(&mut storage, &many_blocks().0);
    let unit = storage.begin_commit(reservation).unwrap();
    storage.continue_commit(50);
    storage.unload(unit).unwrap();
    assert_eq!((storage.len(), used(&storage)), (0, 0));
}

#[test]
fn a_dropped_reservation_gives_its_room_back_and_a_forgotten_one_only_leaks() {
    let (mut storage, bytes) = (Storage::with_capacity(1024), unit(&[("all", blob(1024))]));
    let reservation = filled(&mut storage, &bytes);
    assert_eq!(shortage(load_blob(&mut storage, "more", 16)).pinned, 1024);
    thread::spawn(move || drop(reservation)).join().unwrap();

    static FORGOTTEN: std::sync::OnceLock<Reservation> = std::sync::OnceLock::new();
    let forgotten = FORGOTTEN.get_or_init(|| reserve(&mut storage, &bytes));
    drop(storage);
    fill(forgotten, &bytes);
    assert_eq!(forgotten.blocks().count(), 0);
}

#[test]
fn a_damaged_block_can_be_filled_again_from_another_copy_but_not_twice() {
    let (mut storage, bytes) = (Storage::with_capacity(1024), props(&["a"]));
    let reservation = reserve(&mut storage, &bytes);
    let good = &bytes[reservation.blocks().next().unwrap().offset as usize..];
    let fill = |block, stored: &[u8]| {
        reservation.fill(block, stored).map_err(|error| error.kind().to_string())
    };
    assert_eq!(fill(0, &vec![0; good.len()]).unwrap_err(), "the checksum of block 0 is wrong");
    assert!(fill(0, &good[1..]).unwrap_err().starts_with("cut short"));
    assert_eq!(fill(0, good), Ok(()));
    assert_eq!(fill(0, good).unwrap_err(), "block 0 is not waiting to be filled");
    assert_eq!(fill(1, good).unwrap_err(), "block 1 is not waiting to be filled");
    storage.commit(reservation).unwrap();
    assert_eq!(label(&storage, "a"), Some("a"));
}

#[test]
fn a_commit_refuses_an_unfilled_or_foreign_reservation() {
    let [mut here, mut there] = [(); 2].map(|()| Storage::with_capacity(1024));
    let unfilled = reserve(&mut here, &props(&["a"]));
    assert!(matches!(here.commit(unfilled).unwrap_err().kind(), ErrorKind::Unfilled { block: 0 }));
    let foreign = filled(&mut there, &props(&["a"]));
    assert!(matches!(here.commit(foreign).unwrap_err().kind(), ErrorKind::ForeignReservation));
    there.reclaim();
    assert_eq!([&here, &there].map(used), [0, 0]);
}

#[test]
fn an_item_that_a_reservation_counts_on_outlives_its_other_units() {
    let mut storage = Storage::with_capacity(1024);
    let first = storage.load_bytes(&props(&["a"])).unwrap();
    let reservation = reserve(&mut storage, &props(&["a"]));
    assert_eq!(reservation.blocks().count(), 0);
    storage.unload(first).unwrap();
    let second = storage.commit(reservation).unwrap();
    assert_eq!(label(&storage, "a"), Some("a"));

    let dropped = reserve(&mut storage, &props(&["a"]));
    storage.unload(second).unwrap();
    drop(dropped);
    storage.reclaim();
    assert_eq!(used(&storage), 0);
}

#[test]
fn two_loads_under_way_share_an_item_or_conflict_before_either_is_filled() {
    let mut storage = Storage::with_capacity(4096);
    let both = [["a", "b"], ["c", "a"]].map(|labels| filled(&mut storage, &props(&labels)));
    let each = used(&storage) / 4;
    let error = storage.load_bytes(&unit(&[("a", prop("other", &[]))])).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::ConflictingItem));
    for reservation in both.into_iter().rev() {
        storage.commit(reservation).unwrap();
    }
    assert_eq!((used(&storage), storage.holders(named::<Prop>("a"))), (3 * each, 2));
}
