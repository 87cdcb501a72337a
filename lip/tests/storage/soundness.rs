//! Attempts to reach undefined behaviour from safe code. `docs/safety.md` lists these and the others.

#![forbid(unsafe_code)]

use crate::assets::*;
use lip::{
    Array, Compression, ErrorKind, Lip, Map, Poly, Ref, Runtime, Storage, Str, Target, UnitWriter,
    Weak, path,
    storage::{LoadOptions, Parts, Progress, Reservation},
};
use std::{
    borrow::Borrow,
    cell::Cell,
    cmp::Ordering,
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

fn panics<R>(attempt: impl FnOnce() -> R) -> bool {
    catch_unwind(AssertUnwindSafe(attempt)).is_err()
}

fn round_trip<T: Lip>(value: &T) -> lip::Loaded<T> {
    lip::load(lip::to_bytes(value).unwrap()).unwrap()
}

#[test]
fn a_key_whose_order_lies_finds_a_value_of_the_map_or_none() {
    /// Gives the answers that are left, whatever it is compared with.
    struct Liar(AtomicU32);

    impl PartialEq for Liar {
        fn eq(&self, _: &Self) -> bool {
            true
        }
    }

    impl Eq for Liar {}

    impl Ord for Liar {
        fn cmp(&self, other: &Self) -> Ordering {
            (other.0.swap(other.0.load(Relaxed) / 3, Relaxed) % 3).cmp(&1)
        }
    }

    impl PartialOrd for Liar {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    impl Borrow<Liar> for u8 {
        fn borrow(&self) -> &Liar {
            static ANY_KEY: Liar = Liar(AtomicU32::new(0));
            &ANY_KEY
        }
    }

    let mut map = round_trip(&(0..5).map(|key| (key, 0)).collect::<Map<u8, u32>>());
    let mut found = 0;
    for answers in 0..81 {
        if let Some(value) = map.edit().at(&Liar(answers.into())) {
            *value.get_mut() += 1;
            found += 1;
        }
    }
    assert!(found > 0 && map.keys().copied().eq(0..5));
    assert_eq!(map.values().sum::<u32>(), found);
}

#[test]
fn an_iterator_or_a_clone_that_lies_or_panics_frees_each_element_once() {
    struct Boastful(std::vec::IntoIter<Arc<()>>);

    impl Iterator for Boastful {
        type Item = Arc<()>;

        fn next(&mut self) -> Option<Arc<()>> {
            self.0.next()
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (100, Some(100))
        }
    }

    struct Brittle(Option<Arc<()>>);

    impl Clone for Brittle {
        fn clone(&self) -> Self {
            Self(Some(self.0.clone().expect("it is not empty")))
        }
    }

    let token = Arc::new(());
    let two = || Boastful(vec![token.clone(); 2].into_iter());
    let mut array: Array<_> = two().collect();
    array.extend(two());
    assert_eq!((array.len(), Arc::strong_count(&token)), (4, 5));
    assert!(panics(|| array.modify(|elements| elements.remove(9))));
    assert_eq!((array.len(), Arc::strong_count(&token)), (0, 1));

    let brittle = Array::from([Brittle(Some(token.clone())), Brittle(None)]);
    assert!(panics(|| brittle.clone()));
    assert_eq!(Arc::strong_count(&token), 2);
}

#[test]
fn swapping_edits_swaps_the_places_and_not_what_they_own() {
    let [mut first, mut second] = [&[1u8][..], &[2, 3]].map(|it| round_trip(&Array::from(it)));
    let (mut a, mut b) = (first.edit(), second.edit());
    mem::swap(&mut a, &mut b);
    a.as_mut_slice().reverse();
    b.at(0).set(9);
    assert_eq!(**first, [9]);
    drop(first);
    assert_eq!(**second, [3, 2]);
}

#[test]
fn a_runtime_slot_that_is_set_while_it_is_made_keeps_the_value_that_was_lent() {
    let slot = round_trip(&Runtime::<String>::new());
    let mut lent = None;
    let kept = slot.get_or_init(|| {
        lent = Some(slot.get_or_init(|| "inner".into()));
        "outer".into()
    });
    assert_eq!((&**kept, &**lent.unwrap()), ("inner", "inner"));
}

#[test]
fn a_loaded_value_never_runs_its_destructor() {
    thread_local!(static DROPS: Cell<u32> = const { Cell::new(0) });

    #[derive(Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Thief(Str);

    impl Drop for Thief {
        fn drop(&mut self) {
            drop(mem::take(&mut self.0));
            DROPS.set(DROPS.get() + 1);
        }
    }

    let bytes = unit(&[("thief", Thief("loot".into()))]);
    DROPS.set(0);
    let mut storage = Storage::with_capacity(4096);
    let loaded = storage.load_bytes(&bytes).unwrap();
    storage.unload(loaded).unwrap();
    storage.load_bytes(&bytes).unwrap();
    drop((storage, lip::load::<Thief>(bytes).unwrap()));
    assert_eq!(DROPS.get(), 0);
}

#[test]
fn an_implementor_without_bytes_hides_no_neighbour_from_a_weak_pointer() {
    #[lip::poly]
    trait Marker {}

    #[derive(Lip)]
    #[repr(C)]
    struct Nothing;

    #[lip::poly]
    impl Marker for Nothing {}

    #[derive(Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Marked {
        before: Poly<dyn Marker>,
        values: Array<u64>,
        after: Poly<dyn Marker>,
        first: Weak<u64>,
    }

    let [before, after] = [Nothing, Nothing].map(Poly::new);
    let marked =
        Marked { before, values: [7].into(), after, first: path!(Marked, values[0]).into() };
    let mut storage = Storage::with_capacity(4096);
    let filler = load_blob(&mut storage, "filler", 64).unwrap();
    storage.load_bytes(&unit(&[("marked", marked)])).unwrap();
    storage.unload(filler).unwrap();
    assert!(storage.defragment(usize::MAX).bytes > 0);
    let marked = storage.get(named::<Marked>("marked")).unwrap();
    assert_eq!(marked.first.get(), Some(&7));
    assert!(marked.after.clone().downcast_ref::<Nothing>().is_some());
}

type Hook = Box<dyn FnOnce(&Hooked)>;

thread_local! {
    /// What the `validate` hook of a `Hooked` does next on this thread.
    static HOOK: Cell<Option<Hook>> = const { Cell::new(None) };
}

#[derive(Lip)]
#[lip(item, validate = run_hook)]
#[repr(C)]
struct Hooked {
    first: Ref<Prop>,
    second: Ref<Prop>,
    state: Runtime<u8>,
}

fn run_hook(hooked: &Hooked) -> Result<(), String> {
    if let Some(hook) = HOOK.take() {
        hook(hooked);
    }
    Ok(())
}

fn hooked() -> Vec<u8> {
    unit(&[("hooked", Hooked { first: named("a"), second: named("b"), state: Runtime::new() })])
}

#[test]
fn a_validate_hook_that_panics_leaves_nothing_to_commit() {
    let (bytes, mut storage) = (hooked(), Storage::with_capacity(4096));
    let reservation = storage.reserve(&head(&bytes), &LoadOptions::new()).unwrap();
    HOOK.set(Some(Box::new(|_| panic!("in the hook"))));
    assert!(panics(|| fill(&reservation, &bytes)));

    // Its pointers are relocated already, so it must not be loaded a second time either.
    let stored = &bytes[head(&bytes).as_bytes().len()..];
    assert!(matches!(
        reservation.fill(0, stored).unwrap_err().kind(),
        ErrorKind::NotFillable { .. }
    ));
    assert_eq!(reservation.needs(0), None);
    assert!(matches!(storage.commit(reservation).unwrap_err().kind(), ErrorKind::Unfilled { .. }));
    assert_eq!((storage.len(), used(&storage)), (0, 0));
}

#[test]
fn a_reference_that_a_hook_takes_before_the_commit_finds_the_right_item() {
    let (bytes, mut storage) = (hooked(), Storage::with_capacity(4096));
    // Its slot is still a link of the load's chain, which happens to be the slot of `a`.
    storage.load_bytes(&props(&["a", "b"])).unwrap();
    let (send, taken) = std::sync::mpsc::channel();
    HOOK.set(Some(Box::new(move |it| send.send(it.second).unwrap())));
    storage.load_bytes(&bytes).unwrap();
    assert_eq!(storage.get(taken.recv().unwrap()).unwrap().label, "b");
}

#[test]
fn a_block_cannot_be_filled_or_read_from_inside_its_own_fill() {
    let (bytes, mut storage) = (hooked(), Storage::with_capacity(4096));
    let reservation = storage.reserve(&head(&bytes), &LoadOptions::new()).unwrap();
    let stored = &bytes[head(&bytes).as_bytes().len()..];
    let mut inside = None;
    let again = || inside = Some((reservation.fill(0, stored).is_err(), reservation.needs(0)));
    reservation.fill_in_stages(0, stored, again).unwrap();
    assert_eq!(inside, Some((true, None)));
    assert_eq!(reservation.needs(0).unwrap().len(), 2);
}

#[test]
fn a_reservation_can_be_filled_after_its_storage_is_gone() {
    let bytes = unit(&[("a", prop("a", &["b"]))]);
    let reservation =
        Storage::with_capacity(4096).reserve(&head(&bytes), &LoadOptions::new()).unwrap();
    fill(&reservation, &bytes);
    assert_eq!(reservation.needs(0), Some(vec![named::<Prop>("b").id()]));
}

#[test]
fn a_load_that_looks_for_room_is_refused_by_another_storage() {
    let head = head(&props(&["a"]));
    let [mut first, mut second] = [4096; 2].map(Storage::with_capacity);
    let foreign = first.begin_reserve(&head, &LoadOptions::new()).unwrap();
    let _own = second.begin_reserve(&head, &LoadOptions::new()).unwrap();
    let error = second.continue_reserve(foreign, usize::MAX).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::ForeignReservation));
    assert_eq!(used(&second), 0);
}

#[test]
fn a_part_takes_no_block_of_another_part() {
    fn reserve(storage: &mut Storage, parts: &Parts, number: usize) -> Reservation {
        let part = parts.get(number).unwrap();
        let reserving = storage.begin_reserve_part(part, &LoadOptions::new()).unwrap();
        match storage.continue_reserve(reserving, 0).unwrap() {
            Progress::Reserved(reservation) => reservation,
            Progress::Pending(_) => panic!("there is room"),
        }
    }

    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None).block_size(256);
    for (name, size) in [("before", 512), ("small", 32), ("after", 768)] {
        unit.add(name, &blob(size)).unwrap();
    }
    let bytes = unit.into_bytes().unwrap();
    let parts = Parts::new(head(&bytes));
    let small = parts.head().items().position(|item| item.size == 32).unwrap();
    let mut storage = Storage::with_capacity(32);
    let reservation = reserve(&mut storage, &parts, parts.number_of(small));
    let own = reservation.blocks().next().unwrap().index;
    for block in parts.head().blocks().filter(|block| block.index != own) {
        let stored = &bytes[block.offset as usize..][..block.stored_size];
        assert!(
            reservation.fill(block.index, stored).is_err()
                && reservation.fill(own, stored).is_err()
        );
    }
    assert!(reservation.fill(usize::MAX, &[]).is_err() && reservation.needs(usize::MAX).is_none());
    assert!(parts.get(parts.number_of(usize::MAX)).is_none() && parts.get(usize::MAX).is_none());
    fill(&reservation, &bytes);
    storage.commit(reservation).unwrap();
    assert_eq!(storage.get(named::<Blob>("small")), Some(&blob(32)));
}

#[test]
fn a_lock_or_reader_that_is_never_dropped_keeps_its_items_for_good() {
    let mut storage = Storage::with_capacity(4096);
    let [first, second] = ["a", "b"].map(|it| storage.load_bytes(&props(&[it])).unwrap());
    // As `mem::forget` would, but where the leak checker still finds them.
    static KEPT: std::sync::OnceLock<(lip::Lock<Prop>, lip::Reader)> = std::sync::OnceLock::new();
    let (lock, reader) = KEPT.get_or_init(|| (storage.lock(named("a")).unwrap(), storage.reader()));
    let [a, b] = [&**lock, reader.get(named::<Prop>("b")).unwrap()];
    [first, second].into_iter().for_each(|unit| storage.unload(unit).unwrap());
    assert_eq!(storage.defragment(usize::MAX).bytes, 0);
    storage.load_bytes(&props(&["c", "d"])).unwrap();
    drop(storage);
    assert_eq!([&*a.label, &*b.label], ["a", "b"]);
}

#[test]
fn a_lock_from_a_reader_keeps_an_item_that_was_unloaded_before_it_was_made() {
    let mut storage = Storage::with_capacity(4096);
    let unit = storage.load_bytes(&props(&["a"])).unwrap();
    let (reader, size) = (storage.reader(), used(&storage));
    storage.unload(unit).unwrap();
    let lock = reader.lock(named::<Prop>("a")).unwrap();
    drop(reader);
    storage.load_bytes(&props(&["b"])).unwrap();
    storage.defragment(usize::MAX);
    assert_eq!((&*lock.label, used(&storage)), ("a", 2 * size));
}

#[test]
fn a_panic_in_the_choice_of_items_leaves_no_claim() {
    let (bytes, mut storage) = (props(&["a", "b"]), Storage::with_capacity(4096));
    let admit = |id| if id == named::<Prop>("a").id() { Default::default() } else { panic!() };
    assert!(panics(|| storage.load_bytes_with(&bytes, &LoadOptions::new().admit(&admit))));
    storage.load_bytes(&unit(&[("a", prop("other content", &[]))])).unwrap();
    assert_eq!(label(&storage, "a"), Some("other content"));
}

#[cfg(feature = "export")]
#[test]
fn a_lock_of_any_type_outlasts_all_that_can_happen_to_its_item() {
    let mut storage = Storage::with_capacity(1 << 16);
    let filler = load_blob(&mut storage, "filler", 64).unwrap();
    storage.load_bytes(&props(&["a"])).unwrap();
    storage.load_bytes(&unit(&[("t", texture(9))])).unwrap();
    let (a, t) = (named::<Prop>("a"), named::<Texture>("t"));
    let locks = [a.id(), t.id()].map(|id| storage.lock_any(id).unwrap());

    assert!(matches!(storage.edit(a).unwrap_err().kind(), ErrorKind::Locked));
    storage.unload(filler).unwrap();
    assert_eq!(storage.defragment(usize::MAX).bytes, 0);
    storage.replace(a, &prop("new", &[])).unwrap();
    storage.release(t).unwrap();
    assert!(matches!(storage.lock_any(t.id()).unwrap_err().kind(), ErrorKind::Released));
    load_blob(&mut storage, "squatter", 1 << 14).unwrap();
    drop(storage);

    let export = move || {
        let mut unit = UnitWriter::new(Target::HOST);
        locks.iter().for_each(|lock| lock.add_to(&mut unit, None).unwrap());
        unit.into_bytes().unwrap()
    };
    let mut storage = Storage::with_capacity(1 << 16);
    storage.load_bytes(&std::thread::spawn(export).join().unwrap()).unwrap();
    assert_eq!(storage.get(a), Some(&prop("a", &[])));
    assert_eq!(storage.get(t).unwrap().texels, [0x7e; 9]);
}

#[test]
fn a_load_that_has_no_room_yet_may_outlive_the_engines_memory() {
    #[derive(lip::Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Lodger(lip::Runtime<std::sync::Arc<()>>);

    let mut unit = lip::UnitWriter::new(lip::Target::HOST);
    let lodger = unit.add("lodger", &Lodger(lip::Runtime::new())).unwrap();
    let bytes = unit.into_bytes().unwrap();
    let mut storage = Storage::with_capacity(1 << 10);
    storage.load_bytes(&bytes).unwrap();
    let state = std::sync::Arc::new(());
    storage[lodger].0.set(state.clone()).unwrap();
    let (lock, head) =
        (storage.lock(lodger), lip::UnitHead::parse(&bytes, bytes.len() as u64).unwrap());
    let reserving = storage.begin_reserve(&head, &lip::storage::LoadOptions::new()).unwrap();

    // `in_raw_memory` lets the engine free its memory after this, so the slot must be empty by then.
    drop((storage, lock));
    assert_eq!(std::sync::Arc::strong_count(&state), 1);
    drop(reserving);
}
