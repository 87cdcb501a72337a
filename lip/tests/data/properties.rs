//! Seeded properties of a type that uses every kind of member.

use crate::{everything::Everything, forge::Forge, round_trip};
use fastrand::Rng;
use lip::{Block, Ref, Storage, Target, UnitWriter};

lip::register!(Block<16>);

#[test]
fn write_load_move_and_write_again_gives_the_same_bytes() {
    let mut storage = Storage::with_capacity(1 << 16);
    for seed in 0..200 {
        let authored = Everything::random(seed);
        let bytes = lip::to_bytes(&authored).unwrap();
        let loaded = lip::load::<Everything>(bytes.clone()).unwrap();
        assert_eq!(lip::to_bytes(&*loaded).unwrap(), bytes, "seed {seed}");

        let mut unit = UnitWriter::new(Target::HOST);
        unit.add("filler", &Block::<16>::from(vec![0xAA; 64 + seed as usize])).unwrap();
        let filler = storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
        let mut unit = UnitWriter::new(Target::HOST).block_size(64 << (seed % 8));
        let it = unit.add("it", &authored).unwrap();
        let unit = storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
        let before = std::ptr::from_ref(storage.get(it).unwrap());
        storage.unload(filler).unwrap();
        storage.defragment(usize::MAX);

        let moved = storage.get(it).unwrap();
        assert_ne!(std::ptr::from_ref(moved), before);
        assert_eq!(moved.read_all(), loaded.read_all(), "seed {seed}");
        assert_eq!(lip::to_bytes(moved).unwrap(), bytes, "seed {seed}");
        assert_eq!(lip::to_bytes(&lip::to_authored(moved)).unwrap(), bytes, "seed {seed}");
        storage.unload(unit).unwrap();
    }
}

#[test]
fn a_loaded_value_reads_as_the_authored_one_does() {
    for seed in 0..100 {
        let authored = Everything::random(seed);
        let copy = lip::to_authored(&*round_trip(&authored));
        assert_eq!(format!("{copy:?}"), format!("{authored:?}"), "seed {seed}");
    }
}

#[test]
fn interning_changes_no_value() {
    let mut writer = lip::ValueWriter::new().intern_strings();
    for seed in 0..100 {
        let authored = Everything::random(seed);
        let interned = lip::load::<Everything>(writer.write(&authored).unwrap()).unwrap();
        assert_eq!(interned.read_all(), round_trip(&authored).read_all(), "seed {seed}");
    }
}

#[test]
fn corrupt_bytes_give_an_error_or_a_value_that_is_valid_throughout() {
    let (mut refused, mut accepted) = (0, 0);
    for seed in 0..40 {
        let (rng, original) =
            (&mut Rng::with_seed(seed), lip::to_bytes(&Everything::random(seed)).unwrap());
        for _ in 0..150 {
            let mut forge = Forge(original.to_vec());
            let item = forge.item();
            for _ in 0..rng.usize(1..4) {
                let (at, from) = (rng.usize(..item.len() - 16), rng.usize(..item.len() - 16));
                match rng.u8(..4) {
                    0 => item[at] = rng.u8(..),
                    1 => item[at] ^= 1 << rng.u8(..8),
                    2 => item[at & !3..][..4]
                        .copy_from_slice(&[0, 1, u32::MAX, 1 << 31][rng.usize(..4)].to_ne_bytes()),
                    _ => item.copy_within(from & !7..(from & !7) + 16, at & !7),
                }
            }
            let Ok(loaded) = lip::load::<Everything>(forge.sealed()) else {
                refused += 1;
                continue;
            };
            accepted += 1;
            assert_eq!(round_trip(&*loaded).read_all(), loaded.read_all());
        }
    }
    assert!(refused > 1000 && accepted > 500, "{refused} refused, {accepted} accepted");
}

#[test]
fn references_that_are_map_keys_resolve() {
    let mut unit = UnitWriter::new(Target::HOST);
    let mut first = Everything::random(1);
    first.by_item = [(Ref::named("second"), 1), (Ref::named("absent"), 2)].into();
    let first = unit.add("first", &first).unwrap();
    let second = unit.add("second", &Everything::random(2)).unwrap();
    let mut storage = Storage::with_capacity(1 << 16);
    storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();

    for (&reference, &mark) in &storage.get(first).unwrap().by_item {
        let expected = (mark == 1).then(|| std::ptr::from_ref(storage.get(second).unwrap()));
        assert_eq!(storage.get(reference).map(std::ptr::from_ref), expected);
    }
}
