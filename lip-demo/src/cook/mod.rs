//! The exporter: turns a glTF or GLB file into [`assets`](crate::assets) in a load unit.
//!
//! ```no_run
//! let mut unit = lip::UnitWriter::new(lip::Target::HOST);
//! lip_demo::cook::cook_file("Fox.glb".as_ref(), &mut unit)?;
//! unit.save("fox.lip")?;
//! # anyhow::Ok(())
//! ```

mod accessor;
mod animation;
mod budget;
mod cooker;
mod document;
mod extensions;
mod glb;
mod hierarchy;
mod material;
mod mesh;
mod objects;
mod scene;
mod source;
mod stream;
mod uri;

pub use budget::{BASE_ALLOWANCE, MAX_EXPANSION};
pub use source::Source;

use crate::assets::Model;
use anyhow::Result;
use lip::{Ref, UnitWriter};
use std::path::Path;

/// Adds the model at `path` to `unit`, under its [default name](Source::default_name).
///
/// # Errors
/// As for [`Source::open`] and [`Source::cook`].
pub fn cook_file(path: &Path, unit: &mut UnitWriter) -> Result<Ref<Model>> {
    let source = Source::open(path)?;
    source.cook(&source.default_name(), unit)
}
