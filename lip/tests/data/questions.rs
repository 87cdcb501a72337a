//! What `is_not_found`, `is_damaged` and `is_outdated` say.

use crate::forge::Forge;
use lip::{Error, Lip, Str, value::UnitReader};
use std::io;

/// The name of the one question that holds.
fn answer(error: &Error) -> &'static str {
    match [error.is_not_found(), error.is_damaged(), error.is_outdated()] {
        [true, false, false] => "not found",
        [false, true, false] => "damaged",
        [false, false, true] => "outdated",
        [false, false, false] => "none",
        _ => panic!("several hold for: {error}"),
    }
}

#[derive(Lip)]
#[lip(name = "Diary")]
#[repr(C)]
struct Later {
    day: u8,
    title: Str,
}

#[derive(Lip)]
#[lip(validate = |it| if it.day > 0 { Ok(()) } else { Err("days count from 1") })]
#[repr(C)]
struct Diary {
    day: u8,
}

#[test]
fn a_save_with_any_byte_changed_or_cut_off_is_damaged() {
    let whole = lip::to_bytes_with_schema(&Diary { day: 3 }).unwrap().into_vec();
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 2;
        for bytes in [&changed, &whole[..at]] {
            assert_eq!(
                answer(&lip::migrate::<Diary>(bytes).err().unwrap()),
                "damaged",
                "byte {at}"
            );
            let read = UnitReader::new(io::Cursor::new(bytes)).and_then(|mut unit| unit.item(0));
            assert_eq!(answer(&read.unwrap_err()), "damaged", "byte {at}");
        }
    }
}

#[test]
fn a_save_of_another_build_is_outdated() {
    #[derive(Lip)]
    #[lip(name = "Diary")]
    #[repr(C)]
    struct Earlier {
        day: u16,
    }

    let later = Later { day: 1, title: "Rain".into() };
    let mut next_release = Forge::of(&Diary { day: 1 });
    next_release.0[8] = 2;
    for bytes in [
        lip::to_bytes_with_schema(&later).unwrap().into_vec(),
        lip::to_bytes(&later).unwrap().into_vec(),
        lip::to_bytes_with_schema(&Earlier { day: 0 }).unwrap().into_vec(),
        next_release.sealed(),
    ] {
        let error = lip::migrate::<Diary>(&bytes).err().unwrap();
        assert_eq!(answer(&error), "outdated", "{error}");
    }
}

#[test]
fn a_value_that_cannot_be_written_is_no_damage_but_one_in_a_file_is() {
    assert_eq!(answer(&lip::to_bytes(&Diary { day: 0 }).unwrap_err()), "none");
    assert_eq!(answer(&Forge::of(&Diary { day: 1 }).byte(0, 0).error::<Diary>()), "damaged");
}

#[test]
fn the_answer_survives_a_trip_through_an_io_error() {
    let damaged = lip::load::<Diary>(b"junk").err().unwrap();
    assert_eq!(answer(&io::Error::other(damaged).into()), "damaged");
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        answer(&lip::migrate_file::<Diary>(folder.path().join("absent")).err().unwrap()),
        "not found"
    );
}
