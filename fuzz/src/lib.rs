//! A module for each parser: `run` takes any bytes and must not panic, and `seeds` are valid inputs.
//!
//! `lip` verifies no checksum in a build with `--cfg fuzzing`. `docs/safety.md` has the commands.

#![cfg(any(test, feature = "targets"))]
#![allow(missing_docs, reason = "every module has the same two functions")]

pub mod archive;
pub mod assets;
pub mod authoring;
pub mod codec;
pub mod cooker;
pub mod http;
pub mod importers;
pub mod json;
pub mod live;
pub mod load;
pub mod manifest;
pub mod migration;
pub mod schema;

#[path = "../../lip/tests/data/everything.rs"]
mod everything;
mod frame;
mod inspect;
#[allow(unsafe_code, dead_code, reason = "a smart member of the tests")]
#[path = "../../lip/tests/data/ring.rs"]
mod ring;
mod samples;
#[path = "../../lip-cook/tests/cook/fixtures.rs"]
mod sources;

use std::{env, fs, io, path::Path};

/// A file of a few kilobytes that is not loaded after so many frames never will be.
const MOST_FRAMES: usize = 5000;

/// The program for one module. Under cargo-fuzz it is the fuzzer, and otherwise [`write_seeds`].
#[macro_export]
macro_rules! target {
    ($module:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(
            init: $crate::write_seeds(stringify!($module), $crate::$module::seeds()).unwrap(),
            |input: &[u8]| { $crate::$module::run(input); }
        );

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            $crate::write_seeds(stringify!($module), $crate::$module::seeds())
        }
    };
}

/// Puts `seeds` where cargo-fuzz looks for the corpus of `target`.
pub fn write_seeds(target: &str, seeds: Vec<Vec<u8>>) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder)?;
    (0..).zip(seeds).try_for_each(|(n, seed)| fs::write(folder.join(format!("seed-{n}")), seed))
}

/// What `result` holds. An error is displayed, as that runs code on the input too.
fn ok<T, E: std::fmt::Display>(result: Result<T, E>) -> Option<T> {
    result.map_err(|error| drop(std::hint::black_box(error.to_string()))).ok()
}

#[cfg(test)]
mod tests {
    macro_rules! seeds_are_accepted {
        ($($module:ident),*) => {$(
            /// A seed that is refused would leave the fuzzer at the door.
            #[test]
            fn $module() {
                let seeds = crate::$module::seeds();
                assert!(!seeds.is_empty());
                for (number, seed) in seeds.iter().enumerate() {
                    assert!(crate::$module::run(seed).is_some(), "seed {number}");
                }
            }
        )*};
    }

    seeds_are_accepted!(
        archive, assets, authoring, codec, cooker, http, importers, json, live, load, manifest,
        migration, schema
    );
}
