//! What the writer puts in an item, and what it refuses.

use crate::{
    forge::{Forge, WORD},
    round_trip,
};
use lip::{Array, Block, ErrorKind, Lip, Map, Opt, Ptr, Str, ValueWriter, limits::MAX_DEPTH};
use std::collections::HashMap;

#[derive(Lip, Clone, Copy)]
#[repr(C)]
struct Padded {
    small: u8,
    large: u32,
    tail: u8,
}

#[derive(Lip)]
#[repr(u8)]
enum Short {
    Small(u8),
    Large([u32; 2]),
}

#[test]
fn an_item_is_its_root_then_its_pointees_depth_first_then_its_strings() {
    #[derive(Lip)]
    #[repr(C)]
    struct Root {
        first: Ptr<Array<u8>>,
        name: Str,
        empty: Array<u64>,
        last: Ptr<Str>,
    }
    let root = Root {
        first: Ptr::new([7, 8].into()),
        name: "ab".into(),
        empty: Array::new(),
        last: Ptr::new("c".into()),
    };
    let words =
        |words: &[usize]| words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>();
    let mut bytes = vec![7, 8];
    bytes.resize(WORD, 0);
    let expected =
        [words(&[0, 0, 2, 0, 0, 0]), words(&[0, 2]), bytes, words(&[0, 1]), b"abc".into()];
    assert_eq!(Forge::of(&root).item(), expected.concat());
}

#[test]
fn padding_and_the_unused_bytes_of_a_variant_are_zero_even_in_a_used_buffer() {
    let mut writer = ValueWriter::new();
    let mut item = |write: &dyn Fn(&mut ValueWriter) -> Vec<u8>| {
        writer.write(&[0xffu8; 200]).unwrap();
        Forge(write(&mut writer)).item().to_vec()
    };
    let padded = Padded { small: 1, large: u32::MAX, tail: 2 };
    let expected = [1, 0, 0, 0, 255, 255, 255, 255, 2, 0, 0, 0];
    assert_eq!(item(&|writer| writer.write(&padded).unwrap().to_vec()), expected);
    assert_eq!(
        item(&|writer| writer.write(&Block::<4, _>::from([padded])).unwrap().to_vec())[2 * WORD..],
        expected
    );

    let mut short = Short::Large([u32::MAX; 2]);
    std::hint::black_box(&mut short);
    short = Short::Small(9);
    assert_eq!(
        item(&|writer| writer.write(&short).unwrap().to_vec()),
        [0, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    );
    assert_eq!(item(&|writer| writer.write(&Opt::<u32>::None).unwrap().to_vec()), [0; 8]);
}

#[test]
fn junk_in_the_padding_of_a_loaded_value_is_not_written_again() {
    let clean = Array::from([Padded { small: 1, large: 2, tail: 3 }]);
    let loaded =
        lip::load::<Array<Padded>>(Forge::of(&clean).byte(2 * WORD + 1, 0xee).sealed()).unwrap();
    assert_eq!(lip::to_bytes(&*loaded).unwrap(), lip::to_bytes(&clean).unwrap());
}

#[test]
fn a_map_built_from_a_hash_map_twice_gives_the_same_bytes() {
    let build = || {
        Map::from(
            (0..500u32).map(|i| (Str::from(format!("key {i}")), i)).collect::<HashMap<_, _>>(),
        )
    };
    assert_eq!(lip::to_bytes(&build()).unwrap(), lip::to_bytes(&build()).unwrap());
    let map = round_trip(&build());
    assert_eq!((map.get("key 77"), map.get("key"), map["key 499"]), (Some(&77), None, 499));
}

#[test]
fn a_map_keeps_its_order_through_changes() {
    let mut map = Map::from([(3u8, 'c'), (1, 'x'), (1, 'a')]);
    assert_eq!(
        (map.insert(2, 'b'), map.insert(3, 'C'), map.remove(&1)),
        (None, Some('c'), Some('a'))
    );
    assert_eq!(round_trip(&map).iter().collect::<Vec<_>>(), [(&2, &'b'), (&3, &'C')]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn an_item_too_large_for_the_format_is_refused_by_the_limit() {
    // The pages are never touched, so this takes no memory.
    let huge = [Array::from(vec![0u8; 8]), Array::from(vec![0u8; lip::limits::MAX_ITEM_SIZE])];
    let error = lip::to_bytes(&huge).unwrap_err().to_string();
    assert_eq!(
        error.lines().next(),
        Some("[Array<u8>; 2][1]: the item passes the limit of 2147418112 bytes")
    );
}

#[derive(Lip)]
#[repr(C)]
struct Node {
    next: Opt<Ptr<Node>>,
}

impl Drop for Node {
    fn drop(&mut self) {
        while let Some(mut next) = self.next.take() {
            self.next = next.next.take().into();
        }
    }
}

fn list(pointers: usize) -> Node {
    (0..pointers).fold(Node { next: Opt::None }, |next, _| Node { next: Ptr::new(next).into() })
}

#[test]
fn a_long_list_is_refused_by_the_depth_limit_with_the_way_out() {
    let error = lip::to_bytes(&list(200_000)).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!(
            "Node{0} (1009 more steps) {0}: owning pointers nest deeper than the limit of 1024\n  \
             keep the nodes in an `Array`, and link them with `Weak`",
            ".next".repeat(8)
        )
    );
}

#[test]
fn the_deepest_list_that_can_be_written_can_be_loaded_and_copied() {
    let copy = lip::to_authored(&*round_trip(&list(MAX_DEPTH)));
    assert_eq!(
        std::iter::successors(Some(&copy), |node| node.next.as_deref()).count(),
        MAX_DEPTH + 1
    );
    assert!(matches!(lip::to_bytes(&list(MAX_DEPTH + 1)).unwrap_err().kind(), ErrorKind::TooDeep));
}

#[test]
fn an_authored_string_changes_as_a_string_does() {
    let mut title = Str::from("Tower");
    assert_eq!(title.modify(|text| text.pop()), Some('r'));
    assert_eq!(*crate::round_trip(&title), "Towe");
}

#[test]
fn interning_stores_equal_strings_once() {
    let strings = ["moat", "keep", "moat", "", "keep"].map(Str::from);
    let unit = ValueWriter::new().intern_strings().write(&strings).unwrap().to_vec();
    assert_eq!(&Forge(unit.clone()).item()[10 * WORD..], b"moatkeep");
    assert_eq!(*lip::load::<[Str; 5]>(unit).unwrap(), strings);
}

#[test]
fn a_clone_of_a_loaded_value_outlives_it() {
    type Nested = Array<Opt<Ptr<Map<Str, Block<32, u16>>>>>;
    let authored: Nested =
        [Opt::None, Ptr::new(Map::from([("k".into(), [1, 2].into())])).into()].into();
    let mut clone = Nested::clone(&round_trip(&authored));
    assert_eq!(clone, authored);
    clone.push(Opt::None);
    clone[1].as_mut().unwrap().get_mut("k").unwrap()[0] = 9;
    assert_eq!(format!("{:?}", round_trip(&clone)), r#"[None, Some({"k": [9, 2]}), None]"#);
}

#[test]
fn strings_of_every_length_are_copied_whole() {
    let text = |len| (0..len).map(|i| char::from(b'!' + (i + len) % 90)).collect();
    let strings: Array<Str> = (0..80).map(text).collect();
    let mut writer = ValueWriter::new();
    // The second time, the writer has room for all of them.
    for _ in 0..2 {
        assert_eq!(*lip::load::<Array<Str>>(writer.write(&strings).unwrap()).unwrap(), strings);
    }
}
