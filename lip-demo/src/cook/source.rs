//! Reads a model and every file that it names into memory.

use super::{
    budget::Budget,
    cooker::Cooker,
    document::Document,
    extensions::{self, extensions_of},
    glb,
    objects::{each, lookup},
    uri::{self, Files},
};
use crate::assets::Model;
use anyhow::{Context, Result, ensure};
use gltf::json::{Buffer, Image, Index, buffer::View};
use lip::{Ref, UnitWriter};
use std::{
    collections::HashMap,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};
use twox_hash::XxHash3_64;

/// A glTF or GLB model with its buffers and images, ready to cook.
pub struct Source {
    path: PathBuf,
    size: usize,
    files: Files,
    pub(super) document: Document,
    /// Invariant: one for each buffer of the document, at least as long as that declares.
    buffers: Vec<Arc<Vec<u8>>>,
    /// Invariant: one for each image of the document, with bytes if that has a URI.
    images: Vec<Option<Arc<Vec<u8>>>>,
}

impl Source {
    /// Reads the model at `path`. Its content says whether it is glTF or GLB.
    ///
    /// # Errors
    /// If a file is missing or malformed, or the model requires an unsupported extension.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| path.display().to_string())
    }

    fn read(path: &Path) -> Result<Self> {
        let file = uri::read_file(path)?;
        let (json, mut chunk) = glb::split(&file)?;
        let document = Document::parse(json)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut files = Files::new();
        let buffers = each(&document.root, |_, buffer: &Buffer| {
            let bytes = match (&buffer.uri, chunk.take()) {
                (Some(uri), _) => uri::read(uri, folder, &mut files)?,
                (None, chunk) => {
                    extensions::check_uncompressed(|name| extensions_of!(buffer).has(name))?;
                    chunk.context("it has no URI, and no GLB chunk holds it")?.to_vec().into()
                }
            };
            let (declared, found) = (buffer.byte_length.0, bytes.len() as u64);
            ensure!(declared <= found, "it declares {declared} bytes, and has only {found}");
            Ok(bytes)
        })?;
        let images = each(&document.root, |_, image: &Image| {
            image.uri.as_ref().map(|uri| uri::read(uri, folder, &mut files)).transpose()
        })?;
        Ok(Self { path: path.into(), size: file.len(), files, document, buffers, images })
    }

    /// The model's file, and each file that it names.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.path].into_iter().chain(self.files.keys()).map(PathBuf::as_path)
    }

    /// The file's stem and a hash of the model's content, such as `Fox-8c1f0e22a97b34d5`.
    ///
    /// So two models that are both called `scene.gltf` can share a storage.
    #[must_use]
    pub fn default_name(&self) -> String {
        let mut known = HashMap::new();
        let data = self.buffers.iter().chain(self.images.iter().flatten());
        let hash = data.fold(self.document.hash, |seed, bytes| {
            let own = known.entry(Arc::as_ptr(bytes)).or_insert_with(|| XxHash3_64::oneshot(bytes));
            XxHash3_64::oneshot_with_seed(seed, &own.to_le_bytes())
        });
        format!("{}-{hash:016x}", self.path.file_stem().unwrap_or_default().display())
    }

    /// Adds the model to `unit` as the item `name`, with its assets under `name/`.
    ///
    /// # Errors
    /// If the model is malformed, or the unit has one of that name. Some of its items may have been
    /// added by then, so the unit should be dropped.
    pub fn cook(&self, name: &str, unit: &mut UnitWriter) -> Result<Ref<Model>> {
        let sizes = self.files.values().map(|file| file.len()).chain([self.size]);
        let budget = Budget::for_input(sizes.map(|size| size as u64).sum());
        Cooker::new(self, name, unit, budget)
            .model()
            .with_context(|| self.path.display().to_string())
    }

    pub(super) fn view(&self, index: Index<View>) -> Result<(&View, &[u8])> {
        let root = &self.document.root;
        let view = lookup(root, index)?;
        let size = lookup(root, view.buffer).with_context(|| format!("bufferViews[{index}]"))?;
        let size = size.byte_length.0;
        let (start, length) = (view.byte_offset.map_or(0, |it| it.0), view.byte_length.0);
        let end = start.checked_add(length).filter(|&end| end <= size).with_context(|| {
            format!(
                "bufferViews[{index}] takes {length} bytes from offset {start}, and buffers[{}] \
                 has only {size}",
                view.buffer
            )
        })?;
        Ok((view, &self.buffers[view.buffer.value()][start as usize..end as usize]))
    }

    pub(super) fn image(&self, index: usize) -> Result<&[u8]> {
        if let Some(bytes) = &self.images[index] {
            return Ok(bytes);
        }
        let view = self.document.root.images[index].buffer_view;
        Ok(self.view(view.context("it has neither a URI nor a buffer view")?)?.1)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}
