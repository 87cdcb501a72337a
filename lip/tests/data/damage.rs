//! Every way to cut or flip a small unit, and units that are whole but wrong.

use crate::{
    everything::Everything,
    forge::{BLOCKS, Forge, ITEMS, TYPES},
};
use lip::{
    Array, Block, Compression, ErrorKind, Lip, MemoryClass, Ref, Storage, Str, Target, UnitWriter,
};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Sign {
    text: Str,
    post: Ref<Block<256, u16>>,
}

fn small_unit(compression: Compression) -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST).compression(compression).block_size(512);
    let post = unit.add("post", &Block::from([7; 300])).unwrap();
    unit.add("sign", &Sign { text: "To the castle ⇒ to the castle".into(), post }).unwrap();
    unit.add("other sign", &Sign { text: "".into(), post }).unwrap();
    unit.into_bytes().unwrap()
}

/// A storage that holds one other item, and a way to see all that it holds.
fn occupied_storage(capacity: usize) -> (Storage, impl Fn(&Storage) -> String) {
    let mut unit = UnitWriter::new(Target::HOST);
    let resident = unit.add("resident", &Everything::random(3)).unwrap();
    let mut storage = Storage::with_capacity(capacity);
    storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
    (storage, move |it: &Storage| {
        format!("{} {:?} {}", it.len(), it.memory_map(), it.get(resident).unwrap().read_all())
    })
}

#[test]
fn every_truncation_is_refused_and_leaves_the_storage_unchanged() {
    let (mut storage, state) = occupied_storage(1 << 16);
    let (before, unit) = (state(&storage), small_unit(Compression::Lz4));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut.lip");
    for len in 0..unit.len() {
        std::fs::write(&path, &unit[..len]).unwrap();
        for error in
            [storage.load_bytes(&unit[..len]).unwrap_err(), storage.load_file(&path).unwrap_err()]
        {
            assert!(
                matches!(error.kind(), ErrorKind::Truncated { found, .. } if *found == len as u64),
                "{error}"
            );
        }
        assert_eq!(state(&storage), before);
    }
    let longer = [&unit[..], b"\n"].concat();
    assert!(matches!(
        storage.load_bytes(&longer).unwrap_err().kind(),
        ErrorKind::TrailingBytes { .. }
    ));
}

#[test]
fn every_flipped_byte_is_refused_and_leaves_the_storage_unchanged() {
    for (compression, loaded_already) in
        [(Compression::None, false), (Compression::Lz4, false), (Compression::Lz4, true)]
    {
        let (mut storage, state) = occupied_storage(1 << 16);
        let mut unit = small_unit(compression);
        if loaded_already {
            storage.load_bytes(&unit).unwrap();
        }
        let before = state(&storage);
        for at in 0..unit.len() {
            for flip in [0x01, 0xff] {
                unit[at] ^= flip;
                let error = storage.load_bytes(&unit).unwrap_err();
                let expected = match (at, error.kind()) {
                    (0..4, kind) => matches!(kind, ErrorKind::NotAUnit),
                    (8..10, kind) => matches!(kind, ErrorKind::FormatVersion { .. }),
                    (12..16, ErrorKind::Truncated { .. } | ErrorKind::Malformed { .. }) => true,
                    (_, kind) => matches!(kind, ErrorKind::Checksum { .. }),
                };
                assert!(expected, "byte {at}: {error}");
                unit[at] ^= flip;
            }
            assert_eq!(state(&storage), before);
        }
    }
}

#[test]
fn with_its_checksums_made_right_a_flipped_byte_gives_an_error_or_valid_items() {
    let (mut storage, state) = occupied_storage(1 << 16);
    let (before, mut accepted) = (state(&storage), 0);
    for compression in [Compression::None, Compression::Lz4] {
        let unit = small_unit(compression);
        for (at, flip) in (0..unit.len()).flat_map(|at| [0x01, 0x10, 0xff].map(|flip| (at, flip))) {
            let mut forge = Forge(unit.clone());
            forge.0[at] ^= flip;
            if let Ok(unit) = storage.load_bytes(&forge.sealed()) {
                accepted += 1;
                for (_, sign) in storage.iter::<Sign>() {
                    assert!(str::from_utf8(sign.text.as_bytes()).is_ok());
                    let post = storage.get(sign.post).map_or(&[][..], |post| post);
                    assert!(post.iter().filter(|&&value| value == 7).count() <= 300);
                }
                storage.unload(unit).unwrap();
            }
        }
        assert_eq!(state(&storage), before);
    }
    assert!(accepted > 0);
}

#[test]
fn a_damaged_schema_never_disturbs_the_message_for_an_outdated_type() {
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("it", &Everything::random(0)).unwrap();
    let mut outdated = Forge(unit.into_bytes().unwrap());
    for record in outdated.section(TYPES).unwrap().step_by(12) {
        outdated.0[record + 4] ^= 1;
    }
    for at in outdated.section(5).unwrap().step_by(3) {
        let mut forge = Forge(outdated.0.clone());
        forge.0[at] ^= [0x01, 0x80, 0xff][at / 3 % 3];
        assert!(matches!(forge.error::<Everything>().kind(), ErrorKind::Outdated { .. }));
    }
}

#[test]
fn a_changed_struct_is_refused_by_the_name_of_the_member() {
    mod old {
        #[derive(lip::Lip)]
        #[repr(C)]
        pub(super) struct Lod(pub(super) u32);

        #[derive(lip::Lip)]
        #[repr(C)]
        pub(super) struct Tower {
            pub(super) lods: lip::Array<Level>,
        }

        #[derive(lip::Lip)]
        #[repr(C)]
        pub(super) struct Level {
            pub(super) lod: Lod,
            pub(super) error: f64,
        }

        // Without `#[lip(item)]`, so that it is not registered beside its successor.
        impl lip::Item for Tower {}
    }
    #[derive(Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Tower {
        lods: Array<Level>,
    }
    #[derive(Lip)]
    #[repr(C)]
    struct Level {
        lod: old::Lod,
        error: f32,
    }

    let (mut storage, state) = occupied_storage(1 << 16);
    let before = state(&storage);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("castle.lip");
    let tower = old::Tower { lods: [old::Level { lod: old::Lod(1), error: 0.5 }].into() };
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("meshes/tower", &tower).unwrap();
    unit.save(&path).unwrap();
    assert_eq!(
        storage.load_file(&path).unwrap_err().to_string(),
        format!(
            "{}: item \"meshes/tower\": written for another version of `Tower`\n  \
             Tower.lods[].error: f64 in the file, f32 here\n  \
             export it again, or convert it with `lip::migrate`",
            path.display()
        )
    );

    let mut stripped = UnitWriter::new(Target::HOST).strip();
    stripped.add("meshes/tower", &tower).unwrap();
    let error = storage.load_bytes(&stripped.into_bytes().unwrap()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Outdated { difference: None, .. }), "{error}");
    assert_eq!(state(&storage), before);
}

#[test]
fn another_targets_file_is_refused_by_the_name_of_both() {
    let (mut storage, state) = occupied_storage(1 << 16);
    let before = state(&storage);
    let mut forge = Forge(small_unit(Compression::Lz4));
    let (bits, name) = if Target::HOST == Target::BE32 {
        (0, "little-endian 64-bit")
    } else {
        (3, "big-endian 32-bit")
    };
    forge.0[10] = bits;
    let error = storage.load_bytes(&forge.sealed()).unwrap_err();
    let expected = format!("written for a {name} target, but this one is {}", Target::HOST);
    assert_eq!(error.to_string().lines().next(), Some(&*expected));
    assert_eq!(state(&storage), before);
}

#[test]
fn a_full_storage_says_what_was_needed_and_stays_as_it_was() {
    let (mut storage, state) = occupied_storage(4096);
    let (before, free) = (state(&storage), storage.usage(MemoryClass::Main).free);
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("small", &Block::<16>::from([1; 16])).unwrap();
    unit.add("large", &Block::<16>::from([2; 4096])).unwrap();
    let error = storage.load_bytes(&unit.into_bytes().unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!(
            "no room in the main pool: 4144 bytes are needed, {free} of 4096 are free, and 0 are pinned\n  \
             unload something, or enlarge the pool"
        )
    );
    assert_eq!(state(&storage), before);
}

#[test]
fn an_unregistered_type_is_refused_by_its_name() {
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("noise", &Block::<8, i64>::from([1])).unwrap();
    let unit = unit.into_bytes().unwrap();
    let mut storage = Storage::with_capacity(4096);
    let error = storage.load_bytes(&unit).unwrap_err().to_string();
    assert!(error.starts_with("item \"noise\": the type `Block<8, i64>` (id "), "{error}");

    lip::registry::add_item::<Block<8, i64>>();
    storage.load_bytes(&unit).unwrap();
    assert_eq!(*storage.get(Ref::<Block<8, i64>>::named("noise")).unwrap(), [1]);
}

#[test]
fn a_unit_that_lists_one_item_twice_is_refused() {
    let mut forge = Forge(small_unit(Compression::None));
    let items = forge.section(ITEMS).unwrap().start;
    forge.0.copy_within(items + 36..items + 48, items + 72);
    let mut storage = Storage::with_capacity(4096);
    assert!(matches!(
        storage.load_bytes(&forge.sealed()).unwrap_err().kind(),
        ErrorKind::DuplicateItem
    ));
    assert_eq!(storage.usage(MemoryClass::Main).used, 0);
}

#[test]
fn an_unknown_section_is_skipped_only_if_it_says_that_it_may_be() {
    let with_flags = |flags| {
        let mut forge = Forge::of(&7u8);
        let end = forge.section(BLOCKS).unwrap().end;
        forge.0[end..end + 9].copy_from_slice(&[99, 0, flags, 0, 1, 0, 0, 0, 0xee]);
        forge
    };
    assert_eq!(*lip::load::<u8>(with_flags(1).sealed()).unwrap(), 7);
    assert!(matches!(with_flags(0).error::<u8>().kind(), ErrorKind::UnknownSection { kind: 99 }));
}

#[test]
fn names_that_overlap_are_refused() {
    let mut forge = Forge(small_unit(Compression::None));
    forge.set_u32(forge.section(4).unwrap().start + 4, 0);
    let error = Storage::with_capacity(4096).load_bytes(&forge.sealed()).unwrap_err();
    assert_eq!(error.kind().to_string(), "malformed unit: the names do not follow each other");
}
