//! Writing and loading values, whatever they hold and whatever has happened to their bytes.

mod damage;
mod editing;
mod everything;
mod forge;
mod links;
mod loading;
mod names;
mod properties;
#[allow(unsafe_code, reason = "a smart member is an `unsafe impl`")]
mod smart;
mod units;
mod writing;

use lip::{Lip, Loaded};

fn round_trip<T: Lip>(value: &T) -> Loaded<T> {
    lip::load(lip::to_bytes(value).unwrap()).unwrap()
}
