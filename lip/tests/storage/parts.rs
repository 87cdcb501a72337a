//! Loading a unit one part at a time, and letting its items go one by one.

use crate::assets::*;
use lip::{
    Compression, ErrorKind, Storage, Target, UnitId, UnitWriter,
    storage::{Admit, LoadOptions, Parts, Pool, Progress, Reservation},
};

/// `a` and `b` share a block, `large` has three, and `c` has the last.
fn castle() -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None).block_size(400);
    unit.add("large", &blob(1024)).unwrap();
    unit.add("a", &Prop { next: named("soft").into(), ..prop("a", &["c", "b", "c"]) }).unwrap();
    unit.add("b", &prop("b", &[])).unwrap();
    unit.add("c", &prop(&"c".repeat(100), &[])).unwrap();
    unit.into_bytes().unwrap()
}

fn reserve(storage: &mut Storage, unit: &[u8], part: usize, options: LoadOptions) -> Reservation {
    let parts = Parts::new(head(unit));
    let reserving = storage.begin_reserve_part(parts.get(part).unwrap(), &options).unwrap();
    match storage.continue_reserve(reserving, 0).unwrap() {
        Progress::Reserved(reservation) => reservation,
        Progress::Pending(_) => panic!("there is room"),
    }
}

fn load(storage: &mut Storage, unit: &[u8], part: usize, options: LoadOptions) -> UnitId {
    let reservation = reserve(storage, unit, part, options);
    fill(&reservation, unit);
    storage.commit(reservation).unwrap()
}

#[test]
fn each_part_loads_alone() {
    let (unit, mut storage) = (castle(), Storage::with_capacity(1 << 16));
    let parts = Parts::new(head(&unit));
    assert_eq!([0, 1, 2, 3].map(|index| parts.number_of(index)), [0, 1, 1, 2]);
    assert_eq!(parts.get(0).unwrap().blocks().count(), 3);
    assert_eq!(parts.get(2).unwrap().stored().end, unit.len() as u64);
    assert!(parts.get(3).is_none() && parts.item(4).is_none());

    load(&mut storage, &unit, 1, LoadOptions::new());
    assert_eq!(storage.names().map(|(_, name)| name).collect::<Vec<_>>(), ["a", "b"]);
    load(&mut storage, &unit, 0, LoadOptions::new());
    assert_eq!(storage.get(named::<Blob>("large")), Some(&blob(1024)));
    assert_eq!(storage.unresolved(named::<Prop>("a")).unwrap(), [named::<Prop>("c").id()]);
}

#[test]
fn a_reservation_tells_what_its_items_need_once_they_are_filled() {
    let (unit, mut storage) = (castle(), Storage::with_capacity(1 << 16));
    let reservation = reserve(&mut storage, &unit, 1, LoadOptions::new());
    assert_eq!(reservation.needs(1), None);
    let outside = reservation.fill(0, &[]).unwrap_err();
    assert!(matches!(outside.kind(), ErrorKind::NotFillable { block: 0 }));
    fill(&reservation, &unit);
    let mut expected = ["b", "c"].map(|name| named::<Prop>(name).id()).to_vec();
    expected.sort();
    let needs = [0, 1, 2, 3].map(|index| reservation.needs(index));
    assert_eq!(needs, [None, Some(expected), Some(vec![]), None]);
    storage.cancel(reservation).unwrap();
    assert_eq!(used(&storage), 0);
}

#[test]
fn a_skipped_item_takes_no_room() {
    let unit = unit(&[("wanted", blob(64)), ("unwanted", blob(4096))]);
    let mut storage = Storage::with_capacity(64);
    let admit = |id| if id == named::<Blob>("wanted").id() { Admit::Strict } else { Admit::Skip };
    load(&mut storage, &unit, 0, LoadOptions::new().admit(&admit));
    assert_eq!(storage.get(named::<Blob>("wanted")), Some(&blob(64)));
}

#[test]
fn a_unit_lets_one_item_go_and_other_units_keep_it() {
    let (unit, mut storage) = (castle(), Storage::with_capacity(1 << 16));
    let [first, second] = [(); 2].map(|()| load(&mut storage, &unit, 1, LoadOptions::new()));
    storage.unload_from(first, 2).unwrap();
    assert_eq!(label(&storage, "b"), Some("b"));
    storage.unload_from(second, 2).unwrap();
    assert_eq!((label(&storage, "a"), label(&storage, "b")), (Some("a"), None));
    for index in [0, 2, 3] {
        let error = storage.unload_from(first, index).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::NotLoaded));
    }
}

#[test]
fn a_pool_can_be_sized_by_the_heads_of_its_units() {
    let units = [castle(), unit(&[("x", texture(10)), ("y", texture(5000))])];
    let heads = units.each_ref().map(|unit| head(unit));
    let mut storage = Storage::new(Pool::fitting(&heads), []).unwrap();
    units.iter().for_each(|unit| _ = storage.load_bytes(unit).unwrap());
    assert_eq!(storage.len(), 6);
}

#[test]
fn a_head_without_its_schema_describes_the_same_items_and_blocks() {
    let full = head(&castle());
    let bare = full.without_schema();
    assert!(bare.as_bytes().len() + 100 < full.as_bytes().len());
    assert!(bare.items().eq(full.items()) && bare.types().eq(full.types()));
    let body = |head: &lip::UnitHead| head.unit_size() - head.as_bytes().len() as u64;
    assert_eq!(body(&bare), body(&full));
}
