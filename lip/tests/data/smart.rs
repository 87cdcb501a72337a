//! Smart members.

use crate::{
    forge::Forge,
    ring::{Ring, StoredRing},
    round_trip,
};
use lip::{Array, Lip, Str, Weak, path};
use std::collections::VecDeque;

#[test]
fn a_smart_member_loads_in_its_own_layout() {
    let ring = round_trip(&Ring::new(["c", "a", "b"].map(Str::from).into(), 1));
    assert_eq!(ring.iter().map(Str::as_str).collect::<VecDeque<_>>(), ["a", "b", "c"]);
}

#[test]
fn a_smart_member_is_what_it_stores_to_files_and_tools() {
    let ring = lip::to_bytes(&Ring::new(vec![7u16, 8], 1)).unwrap();
    let stored = lip::load::<StoredRing<u16>>(ring).unwrap();
    assert_eq!((&*stored.elements, stored.head), (&[7, 8][..], 1));
    assert_eq!(Ring::<u16>::TYPE.version(), StoredRing::<u16>::TYPE.version());
}

#[test]
fn a_smart_member_refuses_what_would_break_it() {
    let rings = [Ring::new(vec![1u8], 0), Ring::new(vec![1, 2], 0)];
    let mut forge = Forge::of(&rings);
    let head = size_of::<Ring<u8>>() + size_of::<Array<u8>>();
    forge.item()[head..][..4].copy_from_slice(&2u32.to_ne_bytes());
    let error = forge.error::<[Ring<u8>; 2]>();
    assert_eq!(error.to_string(), "[StoredRing<u8>; 2][1]: the head 2 is outside 2 elements");
}

#[test]
fn weak_pointers_inside_a_smart_member_survive_a_copy() {
    #[derive(Lip)]
    #[repr(C)]
    struct History {
        scores: Array<u32>,
        recent: Ring<Weak<u32>>,
    }
    let recent =
        Ring::new(vec![path!(History, scores[2]).into(), path!(History, scores[0]).into()], 1);
    let loaded = round_trip(&History { scores: [10, 20, 30].into(), recent });
    let again = round_trip(&lip::to_authored(&*loaded));
    assert_eq!(
        again.recent.iter().map(|score| *score.get().unwrap()).collect::<Vec<_>>(),
        [10, 30]
    );
}

#[test]
fn no_validate_hook_reaches_a_smart_member_that_has_not_passed_its_check() {
    #[derive(Lip)]
    #[lip(validate = |it| it.0.get().and_then(|ring| ring.iter().next()).map(drop).ok_or("empty"))]
    #[repr(C)]
    struct Early(Weak<Ring<u8>>);
    #[derive(Lip)]
    #[repr(C)]
    struct Pair(Early, Ring<u8>);

    let pair = Pair(Early(path!(Pair, 1).into()), Ring::new(vec![1, 2], 0));
    let mut forge = Forge::of(&pair);
    let head = size_of::<Early>() + size_of::<Array<u8>>();
    forge.item()[head..][..4].copy_from_slice(&9u32.to_ne_bytes());
    assert_eq!(forge.error::<Pair>().to_string(), "Pair.1: the head 9 is outside 2 elements");
}
