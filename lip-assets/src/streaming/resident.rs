//! The state of one texture on the GPU: its allocated levels, and the pieces that it waits for.

use super::{TextureUploader, plan::TextureDemand, recent_max::RecentMax};
use crate::{Texels, Texture, TextureLayout};
use lip::Ref;
use lip_stream::{Handle, Loader, Priority};

/// A texture's largest size on the screen is remembered for at least this many updates.
const SIZE_HOLD_UPDATES: u64 = 30;

/// A level that has failed to load is tried again after this many updates.
const RETRY_AFTER_UPDATES: u64 = 300;

/// A piece that has not been uploaded yet.
struct PendingPiece {
    /// The finest level that the piece has texels for.
    level: u32,
    texels: Ref<Texels>,
    /// The request for the piece. It is `None` for a coarse piece, which the texture's `Ref` keeps
    /// loaded.
    load: Option<Handle<Texels>>,
    /// Whether a reload has been requested, because the piece was released before it could be
    /// uploaded.
    is_reloaded: bool,
}

/// The result of trying to upload a piece.
enum UploadStatus {
    Waiting,
    Uploaded,
    Failed,
}

pub(super) struct ResidentTexture {
    this: Ref<Texture>,
    layout: TextureLayout,
    version: u64,
    first_coarse: u32,
    /// The finest level that is allocated on the GPU.
    first_level: u32,
    /// The total size in bytes of the allocated levels.
    size: u64,
    is_created: bool,
    /// The finest level that may be sampled, or `None` until the coarse levels have been uploaded.
    shown: Option<u32>,
    pieces: Vec<PendingPiece>,
    pixels: RecentMax<SIZE_HOLD_UPDATES>,
    /// A level that has failed, and the update in which it did.
    failure: Option<(u32, u64)>,
}

impl ResidentTexture {
    pub(super) fn new(this: Ref<Texture>, texture: &Texture) -> Self {
        let level = texture.first_coarse_level();
        let pieces = texture.coarse.iter();
        let pieces =
            pieces.map(|&texels| PendingPiece { level, texels, load: None, is_reloaded: false });
        Self {
            this,
            layout: texture.layout,
            version: texture.version,
            first_coarse: level,
            first_level: level,
            size: texture.layout.size_from(level),
            is_created: false,
            shown: None,
            pieces: pieces.collect(),
            pixels: RecentMax::default(),
            failure: None,
        }
    }

    /// Creates the GPU texture with memory for the coarse levels, unless it exists. Returns whether
    /// this call created it.
    pub(super) fn create(&mut self, gpu: &mut dyn TextureUploader) -> bool {
        if self.is_created {
            return false;
        }
        self.is_created = true;
        gpu.create(self.this, &self.layout, self.first_level);
        true
    }

    pub(super) fn destroy(self, gpu: &mut dyn TextureUploader) {
        if self.is_created {
            gpu.destroy(self.this);
        }
    }

    pub(super) fn waits_for(&self, texels: Ref<Texels>) -> bool {
        self.pieces.iter().any(|piece| piece.texels == texels)
    }

    pub(super) fn is_same_version(&self, texture: &Texture) -> bool {
        (self.version, self.layout, self.first_coarse)
            == (texture.version, texture.layout, texture.first_coarse_level())
    }

    pub(super) fn shown(&self) -> Option<u32> {
        self.shown
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    fn set_first_level(&mut self, level: u32) {
        self.first_level = level;
        self.size = self.layout.size_from(level);
    }

    /// The size in bytes of the fine levels that are allocated, but cannot be sampled yet.
    pub(super) fn loading_size(&self) -> u64 {
        let levels = self.first_level..self.shown.unwrap_or(self.first_coarse);
        levels.map(|level| self.layout.level_size(level)).sum()
    }

    pub(super) fn is_waiting(&self) -> bool {
        !self.pieces.is_empty()
    }

    /// Whether an update must process this texture: it waits for pieces, has fine levels, or was
    /// visible recently.
    pub(super) fn is_active(&self, now: u64) -> bool {
        self.is_waiting() || self.first_level < self.first_coarse || self.pixels(now) > 0.0
    }

    pub(super) fn pixels(&self, now: u64) -> f32 {
        self.pixels.get(now)
    }

    pub(super) fn appears(&mut self, pixels: f32, now: u64) {
        self.pixels.record(pixels, now);
    }

    pub(super) fn demand(&self, now: u64) -> TextureDemand {
        let finest_possible = match self.failure {
            _ if self.shown.is_none() => self.first_coarse,
            Some((level, when)) if now < when + RETRY_AFTER_UPDATES => level + 1,
            _ => 0,
        };
        let Self { layout, first_level, first_coarse, .. } = *self;
        TextureDemand {
            layout,
            pixels: self.pixels(now),
            first_level,
            finest_possible,
            first_coarse,
        }
    }

    /// Frees the levels that are finer than `level`, and cancels their loads.
    pub(super) fn shrink_to(&mut self, level: u32, gpu: &mut dyn TextureUploader) {
        if level > self.first_level {
            self.pieces.retain(|piece| piece.level >= level);
            self.set_first_level(level);
            self.show_complete_levels(gpu);
            self.resize(gpu);
        }
    }

    /// Most engines make a new GPU texture for this, so its levels are shown again.
    fn resize(&self, gpu: &mut dyn TextureUploader) {
        gpu.resize(self.this, &self.layout, self.first_level);
        if let Some(level) = self.shown {
            gpu.show(self.this, level);
        }
    }

    /// Allocates the levels from `level` on, and requests the pieces of the added levels.
    pub(super) fn grow_to(
        &mut self,
        level: u32,
        loader: &mut Loader,
        gpu: &mut dyn TextureUploader,
    ) {
        if level >= self.first_level {
            return;
        }
        let Some(texture) = loader.storage().get(self.this).filter(|it| self.is_same_version(it))
        else {
            return;
        };
        let new = (level..self.first_level).rev();
        let new = new.flat_map(|level| {
            texture.fine[level as usize].iter().map(move |it| (level, it.to_ref()))
        });
        for (level, texels) in new.collect::<Vec<_>>() {
            // Low priority, since the game can do without fine levels, but not without its other
            // loads.
            let load = Some(loader.load_ref(texels, Priority::Low));
            self.pieces.push(PendingPiece { level, texels, load, is_reloaded: false });
        }
        self.set_first_level(level);
        self.resize(gpu);
    }

    /// Uploads the pieces that have arrived. Returns whether a level has failed.
    pub(super) fn upload_arrived(
        &mut self,
        now: u64,
        loader: &mut Loader,
        gpu: &mut dyn TextureUploader,
    ) -> bool {
        if !self.is_created || !self.is_waiting() {
            return false;
        }
        let mut failed = None;
        let mut pieces = std::mem::take(&mut self.pieces);
        pieces.retain_mut(|piece| match self.try_upload(piece, loader, gpu) {
            UploadStatus::Waiting => true,
            UploadStatus::Uploaded => false,
            UploadStatus::Failed => {
                // A coarse piece goes on waiting, as a reload or a retry may still bring it.
                if piece.load.is_some() {
                    failed = failed.max(Some(piece.level));
                }
                true
            }
        });
        self.pieces = pieces;
        if let Some(level) = failed {
            self.failure = Some((level, now));
            self.shrink_to(level + 1, gpu);
        }
        self.show_complete_levels(gpu);
        failed.is_some()
    }

    fn try_upload(
        &self,
        piece: &mut PendingPiece,
        loader: &mut Loader,
        gpu: &mut dyn TextureUploader,
    ) -> UploadStatus {
        let load = piece.load.as_ref();
        let Some(texels) = loader.storage().get(piece.texels) else {
            if load.is_some_and(|it| it.error().is_some()) {
                return UploadStatus::Failed;
            }
            let is_held = load.is_none_or(|it| it.is_ready());
            if is_held && loader.storage().is_released(piece.texels.id()) && !piece.is_reloaded {
                piece.is_reloaded = true;
                loader.reload(piece.texels);
            }
            return UploadStatus::Waiting;
        };
        let fits = |region| self.layout.contains(region) && region.level >= piece.level;
        let is_valid = texels.version == self.version && texels.regions.iter().all(fits);
        if is_valid {
            texels.uploads().for_each(|(region, bytes)| gpu.upload(self.this, region, bytes));
        }
        super::release(loader, piece.texels);
        if is_valid { UploadStatus::Uploaded } else { UploadStatus::Failed }
    }

    fn show_complete_levels(&mut self, gpu: &mut dyn TextureUploader) {
        let coarsest_missing = self.pieces.iter().map(|piece| piece.level).max();
        let level = coarsest_missing.map_or(self.first_level, |missing| missing + 1);
        if level <= self.first_coarse && self.shown != Some(level) {
            self.shown = Some(level);
            gpu.show(self.this, level);
        }
    }
}
