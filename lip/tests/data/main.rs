//! Writing and loading values, whatever they hold and whatever has happened to their bytes.

mod compression;
mod damage;
mod discriminants;
mod editing;
mod everything;
mod forge;
#[cfg(feature = "json")]
mod json;
mod keys;
mod large;
mod links;
mod loading;
mod migration;
mod migration_model;
mod names;
mod properties;
mod questions;
mod references;
mod renames;
#[allow(unsafe_code, dead_code, reason = "a smart member is an `unsafe impl`")]
mod ring;
mod saving;
mod schemas;
#[allow(unsafe_code, reason = "a smart member is an `unsafe impl`")]
mod smart;
mod targets;
mod units;
mod values;
mod writing;

use lip::{Lip, Loaded};

fn round_trip<T: Lip>(value: &T) -> Loaded<T> {
    lip::load(lip::to_bytes(value).unwrap()).unwrap()
}
