//! Stands in for a GPU: it counts memory, and copies each upload as a driver would.

use lip::{MemoryClass, Ref, Storage, storage::Pool};
use lip_assets::{MipStreamer, Region, Texture, TextureLayout, TextureUploader};
use lip_stream::{Loader, Mount, MountId};
use std::{collections::HashMap, path::Path};

const STAGING: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Gpu {
    sizes: HashMap<Ref<Texture>, u64>,
    pub(crate) used: u64,
    pub(crate) peak: u64,
    pub(crate) uploaded: u64,
    /// How many textures it has made.
    pub(crate) created: usize,
    buffer: Vec<u8>,
}

impl Gpu {
    pub(crate) fn copy(&mut self, bytes: &[u8]) {
        // As through a ring buffer.
        for piece in bytes.chunks(1 << 20) {
            self.buffer.clear();
            self.buffer.extend_from_slice(piece);
            std::hint::black_box(&self.buffer);
        }
        self.uploaded += bytes.len() as u64;
    }

    pub(crate) fn textures(&self) -> impl Iterator<Item = Ref<Texture>> {
        self.sizes.keys().copied()
    }
}

impl TextureUploader for Gpu {
    fn create(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        self.created += 1;
        self.resize(texture, layout, first_level);
    }

    fn resize(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        let size = layout.size_from(first_level);
        self.used = self.used + size - self.sizes.insert(texture, size).unwrap_or(0);
        self.peak = self.peak.max(self.used);
    }

    fn upload(&mut self, _: Ref<Texture>, _: &Region, bytes: &[u8]) {
        self.copy(bytes);
    }

    fn show(&mut self, _: Ref<Texture>, _: u32) {}

    fn destroy(&mut self, texture: Ref<Texture>) {
        self.used -= self.sizes.remove(&texture).unwrap_or(0);
    }
}

/// A loader with real threads and a staging pool of 16 MiB, and its streamer.
pub(crate) fn start_game(
    build: &Path,
    budget: u64,
) -> Result<(Loader, MountId, MipStreamer), lip::Error> {
    let mut loader = Loader::new(Storage::new(
        Pool::compacting(4 << 20),
        [(MemoryClass::Gpu, Pool::compacting(STAGING))],
    )?)?;
    let (mount, streamer) =
        (loader.mount(Mount::open(build)?), MipStreamer::new(&mut loader, budget)?);
    Ok((loader, mount, streamer))
}
