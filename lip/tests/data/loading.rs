//! What the load pass accepts, and how it refuses the rest.

use crate::{
    everything::{Ball, Collider, Surface, Triangles},
    forge::{BLOCKS, Forge, ITEMS, WORD},
    round_trip,
};
use lip::{
    Array, BadValue, Block, Checksums, ErrorKind, Lip, Map, Opt, Poly, Ptr, Ref, Runtime, Storage,
    Str, Target, UnitWriter, ValueWriter, limits::MAX_DEPTH,
};
use std::{mem::offset_of, num::NonZero, sync::Arc};

#[derive(Lip)]
#[repr(C)]
struct Chain {
    next: Opt<Ptr<Chain>>,
}

#[test]
fn owned_aligned_bytes_are_used_where_they_are() {
    let bytes = lip::to_bytes(&Block::<4096>::from([1, 2, 3])).unwrap();
    let buffer = bytes.as_ptr_range();
    let block = lip::load::<Block<4096>>(bytes).unwrap();
    assert!(buffer.contains(&block.as_ptr()) && block.as_ptr().addr().is_multiple_of(4096));
    assert_eq!(*block, [1, 2, 3]);
}

#[test]
fn bytes_at_an_odd_address_load_after_a_copy() {
    let bytes = lip::to_bytes(&Block::<65536, u64>::from([1, 2, 3])).unwrap();
    let shifted = [&[0], &bytes[..]].concat();
    for block in [lip::load::<Block<65536, u64>>(&shifted[1..]), lip::load(bytes.to_vec())] {
        let block = block.unwrap();
        assert_eq!(*block, [1, 2, 3]);
        assert!(block.as_ptr().addr().is_multiple_of(65536));
    }
}

#[test]
fn load_takes_any_unit_of_one_item_and_no_other() {
    let data: Block<16, u32> = (0..10_000).map(|i| i / 7).collect();
    let mut unit = UnitWriter::new(Target::HOST).block_size(4096);
    unit.add("one", &data).unwrap();
    let mut one = Vec::new();
    unit.write_to(&mut one).unwrap();
    assert_eq!(*lip::load::<Block<16, u32>>(&one).unwrap(), data);
    assert_eq!(
        lip::load::<Str>(&one).unwrap_err().to_string().lines().next(),
        Some("item \"one\": expected a `Str`, found a `Block<16, u32>`")
    );
    unit.add("two", &data).unwrap();
    let error = lip::load::<Block<16, u32>>(unit.into_bytes().unwrap()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NotOneItem { count: 2 }));
}

#[test]
fn skipping_checksums_skips_no_check_of_values() {
    let flipped = |value| Forge::of(&[true, true]).byte(1, value).0;
    assert_eq!(*lip::load_with::<[bool; 2]>(flipped(0), Checksums::Skip).unwrap(), [true, false]);
    assert!(matches!(
        lip::load::<[bool; 2]>(flipped(0)).unwrap_err().kind(),
        ErrorKind::Checksum { block: Some(0) }
    ));
    assert!(matches!(
        lip::load_with::<[bool; 2]>(flipped(2), Checksums::Skip).unwrap_err().kind(),
        ErrorKind::BadValue(_)
    ));
}

#[test]
fn an_owning_pointer_cannot_be_aimed_at_itself_or_anywhere_else() {
    let chain = Chain { next: Ptr::new(Chain { next: Opt::None }).into() };
    for offset in [WORD, 2 * WORD, usize::MAX] {
        let error = Forge::of(&chain).word(1, offset).error::<Chain>();
        assert_eq!(
            error.to_string(),
            "Chain.next: expected zero in a slot that is filled at run time"
        );
    }
    // The last link would have to own itself, as no bytes are left.
    let error = Forge::of(&chain).byte(2 * WORD, 1).error::<Chain>();
    assert_eq!(
        error.to_string(),
        "Chain.next.next: the item has room for 0 elements, found a length of 1"
    );
}

#[test]
fn two_owning_pointers_cannot_overlap() {
    type Pair = [Array<u8>; 2];
    let pair: Pair = [[1, 2].into(), [3, 4].into()];
    for forge in [Forge::of(&pair).word(2, 4 * WORD + 1), Forge::of(&pair).word(1, 3)] {
        assert_eq!(forge.error::<Pair>().path().unwrap().to_string(), "[1]");
    }
    let unclaimed = Forge::of(&pair).word(3, 1).error::<Pair>();
    assert!(matches!(unclaimed.kind(), ErrorKind::BadValue(BadValue::End { .. })));
}

#[test]
fn an_empty_array_takes_no_bytes_and_is_aligned() {
    #[derive(Lip)]
    #[repr(C)]
    struct Root(Array<u8>, Array<u64>, Block<4096>);
    let root = Root([1].into(), Array::new(), Block::new());
    assert_eq!(Forge::of(&root).item().len(), 6 * WORD + 1);
    let loaded = round_trip(&root);
    assert!(loaded.1.as_ptr().is_aligned() && loaded.2.as_ptr().addr().is_multiple_of(4096));
}

#[test]
fn a_bad_bool_is_found_anywhere_in_an_array_and_not_beyond_it() {
    #[derive(Lip)]
    #[repr(C)]
    struct Root(Array<bool>, Array<u8>);
    for (len, after) in (0..40).flat_map(|len| [(len, 0), (len, 20)]) {
        let root = Root(vec![true; len].into(), vec![0xff; after].into());
        assert_eq!(round_trip(&root).0, vec![true; len]);
        for at in 0..len {
            let error = Forge::of(&root).byte(4 * WORD + at, 2).error::<Root>();
            assert_eq!(error.path().unwrap().to_string(), format!("0[{at}]"));
        }
    }
}

#[test]
fn a_none_loads_even_where_zeros_are_no_value() {
    #[derive(Lip, Debug, PartialEq)]
    #[repr(u8)]
    enum Gear {
        First = 1,
    }
    assert_eq!(
        *round_trip(&[Opt::None, Opt::Some(Gear::First)]),
        [Opt::None, Opt::Some(Gear::First)]
    );
    assert_eq!(*round_trip(&Opt::<[NonZero<u8>; 2]>::None), Opt::None);
}

#[test]
fn a_huge_length_is_refused_without_a_loop_or_an_overflow() {
    let array = Array::from([[true; 8]]);
    for len in [2, usize::MAX, usize::MAX / 8 + 2, 1 << 31] {
        let error = Forge::of(&array).word(1, len).error::<Array<[bool; 8]>>();
        assert!(
            matches!(error.kind(), &ErrorKind::BadValue(BadValue::Length { found, room: 1 }) if found == len)
        );
    }
}

#[test]
fn a_tiny_file_that_declares_huge_sizes_is_refused_at_once() {
    let mut huge = Forge::of(&[0u8; 64]).stored(1, &[0; 16]);
    let (item, block) = (huge.section(ITEMS).unwrap().start, huge.section(BLOCKS).unwrap().start);
    for field in [item + 16, item + 20, block + 4] {
        huge.set_u32(field, 1 << 30);
    }
    assert_eq!(
        huge.error::<[u8; 64]>().kind().to_string(),
        "malformed unit: a block's stored size is impossible for its raw size"
    );

    let mut many = Forge::of(&0u8);
    many.set_u32(many.section(BLOCKS).unwrap().start + 12, u32::MAX as usize);
    assert!(matches!(many.error::<u8>().kind(), ErrorKind::Malformed { .. }));
}

#[test]
fn data_that_needs_more_alignment_than_its_item_records_is_refused() {
    let mut forge = Forge::of(&Block::<256>::from([1]));
    let align = forge.section(ITEMS).unwrap().start + 32;
    forge.0[align] = 4;
    let error = forge.error::<Block<256>>();
    assert!(matches!(
        error.kind(),
        ErrorKind::BadValue(BadValue::Alignment { needed: 256, item: 16 })
    ));
}

#[test]
fn a_bad_value_is_refused_with_the_path_of_its_member() {
    #[derive(Lip)]
    #[repr(u8)]
    enum Action {
        Idle,
        Press { held: bool },
    }
    #[derive(Lip)]
    #[repr(C)]
    struct Key {
        letter: char,
        repeat: NonZero<u8>,
        action: Action,
        backup: Opt<bool>,
        surface: Surface,
        item: Ref<Block<16>>,
    }
    #[derive(Lip)]
    #[repr(C)]
    struct Keyboard {
        keys: Array<Key>,
    }

    let key = || Key {
        letter: 'a',
        repeat: NonZero::<u8>::MIN,
        action: Action::Press { held: true },
        backup: true.into(),
        surface: Surface::SOLID,
        item: Ref::NULL,
    };
    let keyboard = Keyboard { keys: [key(), Key { action: Action::Idle, ..key() }, key()].into() };
    let cases: [(usize, &[u8], &str); 9] = [
        (
            offset_of!(Key, letter),
            &0xd800u32.to_ne_bytes(),
            "letter: expected a char, found 0xd800",
        ),
        (offset_of!(Key, repeat), &[0], "repeat: expected a number other than 0, found 0"),
        (offset_of!(Key, action), &[9], "action: no variant has the tag 9"),
        (offset_of!(Key, action) + 1, &[2], "action.Press.held: expected a bool (0 or 1), found 2"),
        (offset_of!(Key, backup), &[2], "backup: no variant has the tag 2"),
        (offset_of!(Key, backup) + 1, &[3], "backup: expected a bool (0 or 1), found 3"),
        (offset_of!(Key, surface), &[9], "surface: no flag has the bits 0x8"),
        (
            offset_of!(Key, surface),
            &[6],
            "surface: expected at most one flag of the group `moisture`, found WET and DRY",
        ),
        (
            offset_of!(Key, item) + 12,
            &[1],
            "item: expected zero in a slot that is filled at run time",
        ),
    ];
    for (offset, bytes, expected) in cases {
        let mut forge = Forge::of(&keyboard);
        forge.item()[2 * WORD + 2 * size_of::<Key>() + offset..][..bytes.len()]
            .copy_from_slice(bytes);
        assert_eq!(forge.error::<Keyboard>().to_string(), format!("Keyboard.keys[2].{expected}"));
    }
}

#[test]
fn a_reference_to_another_type_is_refused() {
    let error = Forge::of(&Ref::<Block<16>>::named("x")).word(0, 1).error::<Ref<Block<16>>>();
    assert!(matches!(error.kind(), ErrorKind::BadValue(BadValue::RefType { .. })));
}

#[test]
fn a_string_must_be_whole_characters_inside_the_pool() {
    let is_bad_string = |forge: Forge| {
        matches!(forge.error::<[Str; 2]>().kind(), ErrorKind::BadValue(BadValue::Str { .. }))
    };
    for text in [Str::from("aé語"), Str::from("x".repeat(600) + "aé語")] {
        let (len, forge) = (text.len(), || Forge::of(&[text.clone(), Str::new()]));
        let shared = |offset: usize, len| forge().word(2, offset + 1).word(3, len);
        assert_eq!(lip::load::<[Str; 2]>(shared(len - 5, 2).sealed()).unwrap()[1], "é");
        for (offset, len) in
            [(len - 4, 4), (0, len - 1), (0, len + 1), (len + 1, 0), (1, usize::MAX), (len - 1, 0)]
        {
            assert!(is_bad_string(shared(offset, len)), "{offset}, {len}");
        }
        assert_eq!(
            lip::load::<[Str; 2]>(forge().word(1, len - 3).word(3, 3).sealed()).unwrap()[1],
            "語"
        );
        for (first, second) in [(len - 1, 1), (len + 1, 0), (len, 1), (1, usize::MAX)] {
            assert!(is_bad_string(forge().word(1, first).word(3, second)), "{first}, {second}");
        }
        let unused = forge().word(1, len - 3).error::<[Str; 2]>();
        assert_eq!(unused.to_string(), "[Str; 2]: no string has the last 3 bytes of the item");
        let broken = forge().byte(4 * WORD + len - 1, b'a').error::<[Str; 2]>();
        assert_eq!(broken.to_string(), "[Str; 2]: the item's strings are not UTF-8");
    }
    assert!(is_bad_string(Forge::of(&["ab", "c"].map(Str::from)).word(2, 3).word(3, 2)));
}

#[test]
fn a_byte_that_is_not_utf8_is_found_anywhere_in_a_long_pool() {
    let text = Str::from("x".repeat(1100));
    for at in 0..text.len() {
        let error = Forge::of(&text).byte(2 * WORD + at, 0x80).error::<Str>();
        assert!(matches!(error.kind(), ErrorKind::BadValue(BadValue::Utf8)), "{at}");
    }
}

#[test]
fn map_keys_that_are_unsorted_or_equal_are_refused() {
    let map = Map::from([(-1i8, 0u8), (5, 0), (9, 0)]);
    assert_eq!(round_trip(&map).keys().collect::<Vec<_>>(), [&-1, &5, &9]);
    for key in [5, 2, 0x80] {
        let error = Forge::of(&map).byte(2 * WORD + 4, key).error::<Map<i8, u8>>();
        assert_eq!(
            error.to_string(),
            "Map<i8, u8>: expected keys in rising order, found key 2 out of order"
        );
    }
}

#[test]
fn many_pointers_to_shared_data_cost_no_more_than_their_own_bytes() {
    // 20 GB of text, if each string were checked by itself.
    let (count, len) = (20_000, 1 << 20);
    let mut strings = vec![Str::new(); count];
    strings[0] = "é".repeat(len / 2).into();
    let forge = (1..count).fold(Forge::of(&Array::from(strings)), |forge, i| {
        forge.word(2 + 2 * i, 1).word(2 + 2 * i + 1, len)
    });
    let strings = lip::load::<Array<Str>>(forge.sealed()).unwrap();
    assert!(strings.iter().all(|text| text.len() == len && text.as_ptr() == strings[0].as_ptr()));
}

#[test]
fn shared_map_keys_may_expand_only_so_far() {
    let keys = ["a", "b"].map(|last| Str::from("k".repeat(1 << 15) + last));
    let maps = |count| {
        (0..count)
            .map(|_| keys.iter().map(|key| (key.clone(), 0u8)).collect())
            .collect::<Array<Map<_, _>>>()
    };
    let mut writer = ValueWriter::new().intern_strings();
    assert_eq!(
        lip::load::<Array<Map<Str, u8>>>(writer.write(&maps(300)).unwrap()).unwrap().len(),
        300
    );
    assert!(matches!(writer.write(&maps(1500)).unwrap_err().kind(), ErrorKind::KeysTooLong));
}

#[test]
fn a_file_that_nests_past_the_limit_is_refused() {
    // A chain has the bytes of an array of tags and null words, which may be as long as it likes.
    let forged = |links: usize| {
        let words = (1..=links)
            .flat_map(|_| [usize::from_ne_bytes(std::array::from_fn(|at| (at == 0).into())), 0]);
        let bytes: Vec<u8> = words.chain([0, 0]).flat_map(usize::to_ne_bytes).collect();
        let mut forge = Forge::of(&Chain { next: Opt::None }).stored(0, &bytes);
        let (item, block) =
            (forge.section(ITEMS).unwrap().start, forge.section(BLOCKS).unwrap().start);
        [item + 16, item + 20, block + 4]
            .into_iter()
            .for_each(|field| forge.set_u32(field, bytes.len()));
        lip::load::<Chain>(forge.sealed())
    };
    let deepest = forged(MAX_DEPTH).unwrap();
    assert_eq!(
        std::iter::successors(Some(&*deepest), |link| link.next.as_deref()).count(),
        MAX_DEPTH + 1
    );
    for links in [MAX_DEPTH + 1, 200_000] {
        assert!(matches!(forged(links).err().unwrap().kind(), ErrorKind::TooDeep));
    }
}

#[test]
fn an_lz4_block_that_is_short_or_reaches_before_its_start_never_shows_old_contents() {
    let unit = |name, fill| {
        let mut unit = UnitWriter::new(Target::HOST);
        unit.add(name, &Block::<16>::from([fill; 48])).unwrap();
        unit.into_bytes().unwrap()
    };
    let mut storage = Storage::with_capacity(64);
    let secret = storage.load_bytes(&unit("secret", 0x5e)).unwrap();
    storage.unload(secret).unwrap();

    let root = Forge::of(&Block::<16>::from([0; 48])).item()[..16].to_vec();
    let short = [&[0xf0, 1], &root[..]].concat();
    let with_match =
        |distance: u8| [&[0xff, 1], &root[..], &[distance, 0, 24], &[0x50, 1, 1, 1, 1, 1]].concat();
    for stored in [short, with_match(17), with_match(0)] {
        let error =
            storage.load_bytes(&Forge(unit("thief", 0)).stored(1, &stored).sealed()).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Decompression { block: 0 }), "{error}");
    }
    storage.load_bytes(&Forge(unit("thief", 0)).stored(1, &with_match(16)).sealed()).unwrap();
    assert!(!storage.get(Ref::<Block<16>>::named("thief")).unwrap().contains(&0x5e));
}

#[test]
fn a_validate_hook_refuses_a_value_when_it_is_written_and_when_it_is_loaded() {
    let triangles = |last| {
        Array::from([0, last].map(|index| Triangles { vertex_count: 3, indices: [index].into() }))
    };
    let expected = "Array<Triangles>[1]: index 771 is outside 3 vertices";
    assert_eq!(lip::to_bytes(&triangles(771)).unwrap_err().to_string(), expected);

    let mut forge = Forge::of(&triangles(2));
    *forge.item().last_chunk_mut().unwrap() = [3, 3];
    assert_eq!(forge.error::<Array<Triangles>>().to_string(), expected);
}

#[test]
fn a_poly_takes_only_registered_implementors_of_its_own_trait() {
    #[lip::poly]
    trait Sound {}
    #[derive(Lip)]
    #[repr(C)]
    struct Bell(u16);
    #[lip::poly]
    impl Sound for Bell {}

    let ball = Poly::<dyn Collider>::new(Ball(4));
    assert_eq!(round_trip(&ball).reach(), 4);
    assert_eq!(round_trip(&ball).downcast_ref::<Ball>().unwrap().0, 4);
    let error = Forge::of(&ball).word(1, Bell::ID.get() as usize).error::<Poly<dyn Collider>>();
    assert!(matches!(error.kind(), ErrorKind::UnknownType { id, .. } if *id == Bell::ID));

    // A registered one whose version the file does not record.
    let limb = crate::everything::Limb::ID.get() as usize;
    let error = Forge::of(&ball).word(1, limb).error::<Poly<dyn Collider>>();
    assert!(matches!(error.kind(), ErrorKind::Malformed { .. }));
}

#[test]
fn a_runtime_slot_is_empty_on_disk_set_once_and_dropped_with_its_item() {
    let state = Arc::new(());
    let slots: Array<Opt<Runtime<Arc<()>>>> = [Opt::None, Runtime::new().into()].into();
    slots[1].as_ref().unwrap().set(state.clone()).unwrap();
    let loaded = round_trip(&slots);
    drop(slots);

    let slot = loaded[1].as_ref().unwrap();
    assert!(
        slot.get().is_none() && slot.set(state.clone()).is_ok() && slot.set(state.clone()).is_err()
    );
    assert_eq!(Arc::strong_count(&state), 2);
    drop(loaded);
    assert_eq!(Arc::strong_count(&state), 1);

    let forged = Forge::of(&Runtime::<u8>::new()).word(0, 8).error::<Runtime<u8>>();
    assert!(matches!(forged.kind(), ErrorKind::BadValue(BadValue::NotZero)));
}

#[test]
fn what_a_validate_hook_puts_in_a_runtime_slot_is_dropped_again() {
    static STATE: std::sync::LazyLock<Arc<()>> = std::sync::LazyLock::new(Arc::default);
    #[derive(Lip)]
    #[lip(validate = |it| it.0.set(STATE.clone()).map_err(|_| "the slot is full"))]
    #[repr(C)]
    struct Eager(Runtime<Arc<()>>);

    let loaded = round_trip(&Eager(Runtime::new()));
    assert_eq!((loaded.0.get(), Arc::strong_count(&STATE)), (None, 1));
}

#[test]
fn the_deepest_item_needs_little_stack_even_with_members_nested_inline() {
    #[derive(Lip)]
    #[repr(C)]
    struct Wrapped<T>(T);
    #[derive(Lip)]
    #[repr(C)]
    struct Deep(Wrapped<Wrapped<Wrapped<Opt<Ptr<Deep>>>>>, Runtime<Arc<()>>);

    let deep = |next| Deep(Wrapped(Wrapped(Wrapped(next))), Runtime::new());
    let authored = (0..MAX_DEPTH).fold(deep(Opt::None), |next, _| deep(Ptr::new(next).into()));
    let (loaded, state) = (round_trip(&authored), Arc::new(()));
    let last = std::iter::successors(Some(&*loaded), |it| it.0.0.0.0.as_deref()).last().unwrap();
    last.1.set(state.clone()).unwrap();
    std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(|| drop(loaded))
        .unwrap()
        .join()
        .unwrap();
    assert_eq!(Arc::strong_count(&state), 1);
}

#[test]
fn a_loaded_map_lists_its_entries_from_either_end() {
    let map = round_trip(&Map::from([(2u8, 'b'), (1, 'a'), (3, 'c')]));
    let mut entries: lip::MapIter<'_, u8, char> = map.iter();
    assert_eq!((entries.next_back(), entries.len()), (Some((&3, &'c')), 2));
    assert_eq!(format!("{entries:?}"), "[(1, 'a'), (2, 'b')]");
}
