//! Reads a model and its buffers into memory.

use super::{
    budget::DecodeBudget,
    document::Document,
    glb,
    meshopt_view::CompressedView,
    objects::{each, lookup},
    uri::{self, UriTarget},
};
use crate::Step;
use anyhow::{Context, Result, ensure};
use gltf::json::{Buffer, Index, buffer::View};
use std::{collections::HashMap, rc::Rc};

pub(super) struct ModelSource {
    pub(super) document: Document,
    /// The bytes of each buffer, at least as many as the document declares. `None` marks a buffer
    /// without data, which is the placeholder for views that meshopt has compressed.
    buffers: Vec<Option<Rc<Vec<u8>>>>,
    /// The decompressed bytes of each view into a placeholder buffer, by the view's index.
    decompressed: HashMap<usize, Vec<u8>>,
}

impl ModelSource {
    /// Reads the step's source. The content, not the extension, decides whether it is glTF or GLB.
    pub(super) fn read(step: &mut Step<'_>) -> Result<(Self, DecodeBudget)> {
        let file = step.read_source()?;
        let (json, mut chunk) = glb::split(&file)?;
        let document = Document::parse(json)?;
        let mut files = HashMap::<String, Rc<Vec<u8>>>::new();
        let buffers = each(&document.root, |index, buffer: &Buffer| {
            let bytes = match (document.json["buffers"][index]["uri"].as_str(), chunk.take()) {
                (Some(uri), _) => match uri::locate(uri, step)? {
                    UriTarget::Inline(bytes) => bytes.into(),
                    UriTarget::File(name) if files.contains_key(&name) => files[&name].clone(),
                    UriTarget::File(name) => {
                        let bytes = step.read_named(&name)?.into();
                        files.entry(name).or_insert(bytes).clone()
                    }
                },
                (None, Some(chunk)) => chunk.to_vec().into(),
                (None, None) => return Ok(None),
            };
            let (declared, found) = (buffer.byte_length.0, bytes.len() as u64);
            ensure!(declared <= found, "it declares {declared} bytes, and has only {found}");
            Ok(Some(bytes))
        })?;
        let sizes = files.values().map(|file| file.len()).chain([file.len()]);
        let mut budget = DecodeBudget::for_input(sizes.map(|size| size as u64).sum());
        let mut source = Self { document, buffers, decompressed: HashMap::new() };
        source.decompressed = source.decompress(step, &mut budget)?;
        Ok((source, budget))
    }

    fn decompress(
        &self,
        step: &mut Step<'_>,
        budget: &mut DecodeBudget,
    ) -> Result<HashMap<usize, Vec<u8>>> {
        let views = each(&self.document.root, |index, view: &View| {
            let lacks_data = self.buffers.get(view.buffer.value()).is_some_and(Option::is_none);
            let compressed = CompressedView::of(&self.document.json["bufferViews"][index])?;
            let Some(it) = compressed.filter(|_| lacks_data) else { return Ok(None) };
            budget.spend(it.count, it.byte_stride)?;
            step.reserve_memory(budget.spent());
            Ok(Some((index, it.decode(self.slice(it.buffer, it.byte_offset, it.byte_length)?)?)))
        });
        Ok(views?.into_iter().flatten().collect())
    }

    pub(super) fn view(&self, index: Index<View>) -> Result<(&View, &[u8])> {
        let view = lookup(&self.document.root, index)?;
        if let Some(bytes) = self.decompressed.get(&index.value()) {
            return Ok((view, bytes));
        }
        let bytes =
            self.slice(view.buffer, view.byte_offset.map_or(0, |it| it.0), view.byte_length.0);
        Ok((view, bytes.with_context(|| format!("bufferViews[{index}]"))?))
    }

    fn slice(&self, buffer: Index<Buffer>, start: u64, length: u64) -> Result<&[u8]> {
        let size = lookup(&self.document.root, buffer)?.byte_length.0;
        let bytes = self.buffers[buffer.value()].as_ref();
        let bytes = bytes
            .with_context(|| format!("buffers[{buffer}] has no URI, and no GLB chunk holds it"))?;
        let end = start.checked_add(length).filter(|&end| end <= size).with_context(|| {
            format!(
                "it takes {length} bytes from offset {start}, and buffers[{buffer}] has only {size}"
            )
        })?;
        Ok(&bytes[start as usize..end as usize])
    }
}
