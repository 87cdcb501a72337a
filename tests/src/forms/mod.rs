//! Every form of type that rustc accepts derives `Lip`, with no warning under the strictest lints.
//!
//! These are library code because some lints pass over test crates. `edition-2021` builds them too.

#![forbid(unsafe_code)]
#![deny(warnings, unused, missing_docs, missing_debug_implementations, rust_2018_idioms)]
#![deny(trivial_casts, trivial_numeric_casts, unnameable_types, unreachable_pub)]
#![deny(unused_qualifications, unused_results, clippy::pedantic)]

pub mod enums;
pub mod generics;
pub mod lints;
pub mod names;
pub mod structs;

/// Asserts that `value` loads as itself, and that the loaded value and a copy give the same bytes.
#[cfg(test)]
#[track_caller]
fn assert_survives<T: lip::Lip + PartialEq + std::fmt::Debug>(value: &T) {
    let bytes = lip::to_bytes(value).unwrap();
    let loaded = lip::load::<T>(&bytes).unwrap();
    assert_eq!(&*loaded, value);
    assert_eq!(*lip::to_bytes(&*loaded).unwrap(), *bytes);
    assert_eq!(*lip::to_bytes(&lip::to_authored(&*loaded)).unwrap(), *bytes);
}
