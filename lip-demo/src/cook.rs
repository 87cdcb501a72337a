//! Cooks one model with `lip-cook`, and keeps its vertices and indices as the file has them.

use anyhow::Result;
use lip::Target;
use lip_cook::{CookedFile, Platform, SingleFile};
use std::{fs::File, io::Read, path::Path};
use twox_hash::XxHash3_64;

/// With these, `stats` gives the figures of the source.
const AS_STORED: &str = r#"gltf = { normals = false, tangents = "never", optimize = false, quantize = false, lods = 0 }"#;

/// These keep all of a model's content, and take the least time.
const QUICKLY: &str = "texture = { format = 'plain', mips = false }\nunit.compression = 'none'";

/// Cooks the glTF, GLB or MagicaVoxel file at `path`, with all its textures.
///
/// Without a `name` it is called for the file's stem and a hash of its content, such as
/// `Fox-8c1f0e22a97b34d5`. So two models that are both called `scene.gltf` can share a storage.
///
/// # Errors
/// If a file is missing or malformed.
pub fn cook_file(path: &Path, name: Option<&str>, platform: Platform) -> Result<CookedFile> {
    let settings =
        format!("importer = '{}'\n{AS_STORED}", if is_vox(path) { "vox" } else { "gltf" });
    let file = SingleFile::new(path);
    let name = match name {
        Some(name) => name.into(),
        None => {
            // What it cooks to depends on what the file says, and not on how its JSON is laid out.
            let same_everywhere = Platform::new(Target::LE64, Platform::HOST.textures());
            let trial = file.clone().name("model").platform(same_everywhere);
            let bytes =
                trial.settings(&format!("{settings}\n{QUICKLY}")).cook()?.unit.into_bytes()?;
            format!(
                "{}-{:016x}",
                path.file_stem().unwrap_or_default().display(),
                XxHash3_64::oneshot(&bytes)
            )
        }
    };
    Ok(file.name(&name).platform(platform).settings(&settings).cook()?)
}

/// Whether the file at `path` starts as a MagicaVoxel file does or, being no GLB or JSON, is named as one.
fn is_vox(path: &Path) -> bool {
    let mut start = [0; 4];
    if path.is_file() {
        // Whoever opens it next reports why it cannot be read.
        _ = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    }
    let is_named = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("vox"));
    &start == b"VOX " || is_named && !matches!(&start, b"glTF" | [b'{', ..])
}
