//! Cooks a folder of art into load units, and redoes only what has changed.
//!
//! A *step* turns one source file into a unit. Images, glTF models and MagicaVoxel files become the
//! types of [`lip_assets`], and other files pass through. A game adds [`Importer`]s of its own:
//!
//! ```
//! use lip::{Array, Lip, Str};
//! use lip_cook::{Cooker, Importer, Outcome};
//!
//! #[derive(Lip)]
//! #[lip(item)]
//! #[repr(C)]
//! struct Credits { names: Array<Str> }
//!
//! let credits = Importer::new("credits", 1, |step| {
//!     let names = step.text()?.lines().map(Str::from).collect();
//!     step.add(&Credits { names })?;
//!     Ok(())
//! });
//!
//! let (art, assets) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! std::fs::write(art.path().join("team.credits"), "Wren\nAsh")?;
//! let cooker = Cooker::new(art.path(), assets.path().join("out")).importer(credits.files("*.credits"));
//! assert_eq!(cooker.cook()?.steps[0].outcome, Outcome::Cooked);
//! assert_eq!(cooker.cook()?.steps[0].outcome, Outcome::UpToDate);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod cache;
#[cfg(feature = "command")]
mod command;
mod cooker;
mod depfile;
mod engine;
mod error;
#[cfg(feature = "gltf")]
mod gltf;
mod importer;
mod platform;
mod report;
mod settings;
mod single_file;
mod step;
#[cfg(feature = "table")]
mod table;
#[cfg(feature = "texture")]
mod texture;
#[cfg(feature = "vox")]
mod vox;
#[cfg(feature = "watch")]
mod watch;

pub use cache::Cache;
#[cfg(feature = "command")]
pub use command::Command;
pub use cooker::Cooker;
pub use error::{CookError, ImportError};
pub use importer::Importer;
pub use platform::{Platform, TextureFamily};
pub use report::{CookProgress, LeftOut, Outcome, PlannedStep, Reason, Report, StepReport};
pub use single_file::{CookedFile, SingleFile};
pub use step::Step;
