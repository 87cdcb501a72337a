//! A warmed-up storage makes no heap allocation per item or per pointer.

use crate::heap::counted;
use lip::{
    Array, Compression, Lip, Ptr, Ref, Runtime, Storage, Str, Target, UnitWriter, Weak, path,
};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Crate {
    name: Str,
    contents: Array<Ptr<u32>>,
    first: Weak<u32>,
    next: Ref<Crate>,
    state: Runtime<u32>,
}

fn unit(prefix: &str, items: usize, pointers: u32, compression: Compression) -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST).compression(compression).block_size(16 << 10);
    for i in 0..items {
        let [name, next] = [i, (i + 1) % items].map(|i| format!("{prefix}{i}"));
        let (contents, first) =
            ((0..pointers).map(Ptr::new).collect(), path!(Crate, contents[0]).into());
        let item = Crate {
            name: (&name).into(),
            contents,
            first,
            next: Ref::named(&next),
            state: Runtime::new(),
        };
        unit.add(&name, &item).unwrap();
    }
    unit.into_bytes().unwrap()
}

/// The allocations of a load, of getting every item, of moving them all, and of an unload.
fn cycle(items: usize, pointers: u32, compression: Compression) -> [usize; 4] {
    let [filler, unit] = ["filler", "crate"].map(|name| unit(name, items, pointers, compression));
    let mut storage = Storage::with_capacity(16 << 20);
    let mut once = || {
        let filler = storage.load_bytes(&filler).unwrap();
        let (load, unit) = counted(|| storage.load_bytes(&unit).unwrap());
        let follow = |at, _| storage.get::<Crate>(at).unwrap().next;
        let (get, end) = counted(|| (0..items).fold(Ref::named("crate0"), follow));
        assert_eq!(end, Ref::named("crate0"));
        storage.unload(filler).unwrap();
        let (moves, done) = counted(|| storage.defragment(usize::MAX));
        assert!(done.bytes > items * size_of::<Crate>());
        [load, get, moves, counted(|| storage.unload(unit).unwrap()).0]
    };
    // The tables have all their pages once each place in them has had each role.
    for _ in 0..3 {
        once();
    }
    once()
}

#[test]
fn a_load_allocates_a_fixed_number_of_times_and_the_rest_never() {
    let cycle = |items, pointers| cycle(items, pointers, Compression::Lz4);
    let small = cycle(10, 1);
    assert!(small[0] <= 16 && small[1..] == [0, 0, 0], "{small:?}");
    assert_eq!((cycle(3000, 4), cycle(10, 10_000)), (small, small));
    // Past the spare pages for claims, a load takes one for each 256 items.
    let large = cycle(10_000, 4);
    assert!(large[0] <= small[0] + 10_000 / 256 && large[1..] == [0, 0, 0], "{large:?}");
}

#[test]
fn the_decoder_keeps_its_memory_from_block_to_block() {
    for (items, pointers) in [(4000, 4), (10, 10_000)] {
        let counts = cycle(items, pointers, Compression::Balanced);
        assert!(counts[0] <= 24 && counts[1..] == [0, 0, 0], "{counts:?}");
    }
}

#[test]
fn one_value_loads_in_place_with_no_allocation() {
    let names: Array<Str> = (0..1000).map(|i| i.to_string().into()).collect();
    let bytes = lip::to_bytes(&names).unwrap();
    let (allocations, loaded) = counted(|| lip::load::<Array<Str>>(bytes).unwrap());
    assert_eq!((allocations, &*loaded), (0, &names));
}
