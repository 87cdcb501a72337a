//! Opens, checks, queries, compares and rewrites LIP's files, without any of the game's code.
//!
//! A [`Build`] is a unit, a folder, an archive, or a game with its patches and mods, as the player
//! gets it. The `lip` command and the viewer are thin layers over it.
//!
//! ```
//! use lip::{Block, Compression, Target, UnitWriter};
//! use lip_tools::{Build, Output, Rewrite};
//!
//! # let folder = tempfile::tempdir()?;
//! # let [assets, for_ps3] = ["assets", "ps3"].map(|name| folder.path().join(name));
//! # std::fs::create_dir(&assets)?;
//! # let mut unit = UnitWriter::new(Target::HOST);
//! # unit.add("noise", &Block::<16>::from([7; 100]))?;
//! # unit.save(assets.join("noise.lip"))?;
//! let build = Build::open(&assets)?;
//! for region in build.graph(&|_| ())?.sizes(None, &|_| ()) {
//!     println!("{}: {} bytes", region.name, region.total().memory());
//! }
//! let rewrite = Rewrite::new().target(Target::BE32).compression(Compression::Fastest);
//! assert_eq!(rewrite.write(&build, Output::claim(&for_ps3)?)?.item_count, 1);
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | open files, even damaged ones | [`Build::open`], [`OpenOptions`] |
//! | list and read items and raw files | [`Build::items`], [`ItemReader`], [`Build::files`] |
//! | find damage | [`Build::verify`] |
//! | learn why an item is there, and what it costs | [`Graph`] |
//! | check a build against the game's types and budgets | [`Check`] |
//! | compare two builds, and predict a patch | [`Build::compare`], [`Build::patch_to`], [`StoreUpdate`] |
//! | convert, migrate, edit or mend, or save edits as a patch | [`Rewrite`] |
//! | extract files | [`Extract`] |
//! | use the types from C | [`c_header`] |
//!
//! Slow operations take a [`Progress`] callback.

#![forbid(unsafe_code)]

mod build;
mod check;
mod compare;
mod extract;
mod graph;
mod header;
pub mod limits;
mod output;
mod read;
mod rewrite;
mod source;
mod store;
mod verify;

pub use build::{Asset, Build, BuildFile, BuildItem, OpenOptions};
pub use check::{Check, Finding, FindingKind};
pub use compare::{Difference, PatchPart};
pub use extract::{Extract, Extracted};
pub use graph::{
    Breakdown, BreakdownEntry, Chain, Cost, DanglingEdge, Graph, Link, Reference, RegionSize, Why,
};
pub use header::c_header;
#[doc(hidden)]
pub use header::types_of_the_game;
pub use lip_pack::PatchReason;
pub use output::Output;
pub use read::{ItemReader, Remains};
pub use rewrite::{Rewrite, Rewritten};
pub use source::{Damage, Source, SourceKind};
pub use store::StoreUpdate;
pub use verify::{Verdict, Verification};

/// A callback that gets the share of the work that is done, from 0 to 1. Any thread may call it.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// Suggests which of `names` a user meant by the mistyped name `typed`. Returns `None` if no name
/// is close.
pub fn nearest_name<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    lip::__private::nearest(typed, names)
}

/// An `InvalidInput` error for a request that the tools refuse.
fn refusal(why: impl Into<String>) -> lip::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidInput, why.into()).into()
}
