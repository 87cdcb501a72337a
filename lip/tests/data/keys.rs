//! The keys of maps.

use crate::{forge::Forge, round_trip};
use lip::{ErrorKind, Lip, Map, Str, Target, value::OwnedValue};
use std::{cmp::Ordering, marker::PhantomData, num::NonZero};

#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i8)]
pub(crate) enum Slot {
    Hand = 3,
    Head = -2,
}

#[derive(Lip, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct Id<T>(NonZero<u32>, PhantomData<T>);

#[derive(Lip, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Tables {
    worn: Map<Slot, u8>,
    quests: Map<Id<Slot>, u8>,
    glyphs: Map<char, u8>,
    answers: Map<bool, u8>,
    cells: Map<[i32; 2], u8>,
    guids: Map<[u8; 20], u8>,
    pairs: Map<[Str; 2], u8>,
}

pub(crate) fn tables() -> Tables {
    let id = |number| Id(NonZero::new(number).unwrap(), PhantomData);
    Tables {
        worn: [(Slot::Hand, 1), (Slot::Head, 2)].into(),
        quests: [(id(256), 3), (id(9), 4)].into(),
        glyphs: [('é', 5), ('"', 6)].into(),
        answers: [(true, 7), (false, 8)].into(),
        cells: [([0, -256], 9), ([-1, 4], 10), ([0, 1], 11)].into(),
        guids: [([9; 20], 12), ([1; 20], 13)].into(),
        pairs: [(["b".into(), "a".into()], 14), (["ba".into(), "".into()], 15)].into(),
    }
}

#[test]
fn each_kind_of_key_is_found_and_has_one_order_on_every_target() {
    let loaded = round_trip(&tables());
    assert_eq!((loaded.worn[&Slot::Hand], loaded.glyphs[&'é'], loaded.cells[&[-1, 4]]), (1, 5, 10));
    let foreign = OwnedValue::of(&tables()).unwrap().to_target(Target::BE32).unwrap();
    assert_eq!(*foreign.load::<Tables>().unwrap(), tables());
}

#[cfg(feature = "json")]
#[test]
fn each_kind_of_key_comes_back_from_json() {
    use lip::value::json::{Names, to_line};
    let line = to_line(OwnedValue::of(&tables()).unwrap().root(), &Names::default(), usize::MAX);
    assert!(
        line.starts_with(r#"{"worn": {"Head": 2, "Hand": 1}, "quests": {"9": 4, "256": 3}"#),
        "{line}"
    );
    assert!(line.contains(r#""cells": [{"key": [-1, 4], "value": 10}"#), "{line}");
    assert_eq!(lip::from_json::<Tables>(line).unwrap(), tables());
}

#[test]
fn keys_out_of_order_are_refused() {
    let forged = Forge::of(&tables().worn).byte(2 * size_of::<usize>(), Slot::Hand as u8);
    assert!(forged.error::<Map<Slot, u8>>().to_string().contains("key 1 out of order"));
}

#[test]
fn an_order_of_the_users_own_is_refused_with_advice() {
    #[derive(Lip, PartialEq, Eq)]
    #[repr(transparent)]
    struct Rank(u8);

    impl Ord for Rank {
        fn cmp(&self, other: &Self) -> Ordering {
            other.0.cmp(&self.0)
        }
    }

    impl PartialOrd for Rank {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    let error = lip::to_bytes(&Map::from([(Rank(1), 0u8), (Rank(2), 0)])).unwrap_err();
    assert!(error.to_string().ends_with("derive `Ord` and `PartialOrd` for the type of the keys"));

    #[derive(Lip, PartialEq, Eq, PartialOrd, Ord)]
    #[lip(name = "Rank")]
    #[repr(transparent)]
    struct Plain(u8);

    let file = lip::to_bytes(&Map::from([(Plain(1), 0u8), (Plain(2), 0)])).unwrap();
    let error = lip::load::<Map<Rank, u8>>(file).err().unwrap();
    assert!(matches!(error.kind(), ErrorKind::KeyOrd { .. }), "{error}");
}

#[test]
fn the_first_release_is_told_that_it_cannot_read_such_keys() {
    let flags = |bytes: lip::AlignedBytes| {
        let forge = Forge(bytes.into_vec());
        forge.0[forge.section(8).unwrap().start - 6]
    };
    assert_eq!(flags(lip::to_bytes_with_schema(&tables().worn).unwrap()), 0);
    assert_eq!(flags(lip::to_bytes_with_schema(&Map::from([(1u8, 2u8)])).unwrap()), 1);
}
