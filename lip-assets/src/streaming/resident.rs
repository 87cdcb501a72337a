//! One texture's life on the GPU: its memory, and the pieces that it waits for.

use super::{TextureUploader, peak::Peak, plan::Demand};
use crate::{Texels, Texture, TextureLayout};
use lip::Ref;
use lip_stream::{Handle, Loader, Priority};

/// The updates for which a texture keeps the largest size that it has appeared in.
const HOLD: u64 = 30;

/// The updates after which a level that has failed is tried again.
const RETRY_AFTER: u64 = 300;

/// A piece that has not been uploaded yet.
struct Piece {
    /// The finest level that it has.
    level: u32,
    texels: Ref<Texels>,
    /// None for a coarse piece, which its texture holds.
    load: Option<Handle<Texels>>,
    /// Whether it has been loaded again, because it had been released before it was wanted.
    is_reloaded: bool,
}

/// What has become of a piece.
enum Arrival {
    Waiting,
    Uploaded,
    Failed,
}

pub(super) struct Resident {
    this: Ref<Texture>,
    layout: TextureLayout,
    version: u64,
    first_coarse: u32,
    /// The finest level that has memory.
    first_level: u32,
    /// The bytes of the levels from there on.
    size: u64,
    is_created: bool,
    /// The finest level that may be sampled, or none before the coarse levels are there.
    shown: Option<u32>,
    pieces: Vec<Piece>,
    pixels: Peak<HOLD>,
    /// A level that has failed, and the update in which it did.
    failure: Option<(u32, u64)>,
}

impl Resident {
    pub(super) fn new(this: Ref<Texture>, texture: &Texture) -> Self {
        let level = texture.first_coarse_level();
        let pieces = texture.coarse.iter();
        let pieces = pieces.map(|&texels| Piece { level, texels, load: None, is_reloaded: false });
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
            pixels: Peak::default(),
            failure: None,
        }
    }

    /// Makes the GPU's texture, with room for the coarse levels. Returns whether it was still to be made.
    pub(super) fn create(&mut self, gpu: &mut dyn TextureUploader) -> bool {
        let is_new = !std::mem::replace(&mut self.is_created, true);
        if is_new {
            gpu.create(self.this, &self.layout, self.first_level);
        }
        is_new
    }

    pub(super) fn destroy(self, gpu: &mut dyn TextureUploader) {
        if self.is_created {
            gpu.destroy(self.this);
        }
    }

    pub(super) fn waits_for(&self, texels: Ref<Texels>) -> bool {
        self.pieces.iter().any(|piece| piece.texels == texels)
    }

    pub(super) fn is_for(&self, texture: &Texture) -> bool {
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

    /// The bytes of the fine levels that have memory and are not shown yet.
    pub(super) fn loading_size(&self) -> u64 {
        let levels = self.first_level..self.shown.unwrap_or(self.first_coarse);
        levels.map(|level| self.layout.level_size(level)).sum()
    }

    pub(super) fn is_waiting(&self) -> bool {
        !self.pieces.is_empty()
    }

    /// Whether an update has anything to do or to decide for it.
    pub(super) fn is_active(&self, now: u64) -> bool {
        self.is_waiting() || self.first_level < self.first_coarse || self.pixels(now) > 0.0
    }

    pub(super) fn pixels(&self, now: u64) -> f32 {
        self.pixels.get(now)
    }

    pub(super) fn appears(&mut self, pixels: f32, now: u64) {
        self.pixels.note(pixels, now);
    }

    pub(super) fn demand(&self, now: u64) -> Demand {
        let finest_possible = match self.failure {
            _ if self.shown.is_none() => self.first_coarse,
            Some((level, when)) if now < when + RETRY_AFTER => level + 1,
            _ => 0,
        };
        let Self { layout, first_level, first_coarse, .. } = *self;
        Demand { layout, pixels: self.pixels(now), first_level, finest_possible, first_coarse }
    }

    /// Frees the levels that are finer than `level`, and cancels their loads.
    pub(super) fn shrink_to(&mut self, level: u32, gpu: &mut dyn TextureUploader) {
        if level > self.first_level {
            self.pieces.retain(|piece| piece.level >= level);
            self.set_first_level(level);
            self.show_what_is_whole(gpu);
            gpu.resize(self.this, &self.layout, level);
        }
    }

    /// Makes room for the levels from `level` on, and loads those that are new.
    pub(super) fn grow_to(
        &mut self,
        level: u32,
        loader: &mut Loader,
        gpu: &mut dyn TextureUploader,
    ) {
        if level >= self.first_level {
            return;
        }
        let Some(texture) = loader.storage().get(self.this).filter(|it| self.is_for(it)) else {
            return;
        };
        let new = (level..self.first_level).rev();
        let new = new.flat_map(|level| {
            texture.fine[level as usize].iter().map(move |it| (level, it.to_ref()))
        });
        for (level, texels) in new.collect::<Vec<_>>() {
            // Whatever else the game loads, it cannot do without.
            let load = Some(loader.load_ref(texels, Priority::Low));
            self.pieces.push(Piece { level, texels, load, is_reloaded: false });
        }
        self.set_first_level(level);
        gpu.resize(self.this, &self.layout, level);
    }

    /// Uploads the pieces that have arrived. Returns whether a level has failed.
    pub(super) fn receive(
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
            Arrival::Waiting => true,
            Arrival::Uploaded => false,
            Arrival::Failed => {
                // A coarse piece goes on waiting, as a reload or a retry may still bring it.
                failed = failed.max(piece.load.is_some().then_some(piece.level));
                true
            }
        });
        self.pieces = pieces;
        if let Some(level) = failed {
            self.failure = Some((level, now));
            self.shrink_to(level + 1, gpu);
        }
        self.show_what_is_whole(gpu);
        failed.is_some()
    }

    fn try_upload(
        &self,
        piece: &mut Piece,
        loader: &mut Loader,
        gpu: &mut dyn TextureUploader,
    ) -> Arrival {
        let load = piece.load.as_ref();
        let Some(texels) = loader.storage().get(piece.texels) else {
            if load.is_some_and(|it| it.error().is_some()) {
                return Arrival::Failed;
            }
            let is_held = load.is_none_or(|it| it.is_ready());
            if is_held && loader.storage().is_released(piece.texels.id()) && !piece.is_reloaded {
                piece.is_reloaded = true;
                loader.reload(piece.texels);
            }
            return Arrival::Waiting;
        };
        let fits = |region| self.layout.has(region) && region.level >= piece.level;
        let is_right = texels.version == self.version && texels.regions.iter().all(fits);
        if is_right {
            texels.uploads().for_each(|(region, bytes)| gpu.upload(self.this, region, bytes));
        }
        super::release(loader, piece.texels);
        if is_right { Arrival::Uploaded } else { Arrival::Failed }
    }

    fn show_what_is_whole(&mut self, gpu: &mut dyn TextureUploader) {
        let missing = self.pieces.iter().map(|piece| piece.level + 1).max();
        let whole = Some(missing.unwrap_or(self.first_level)).filter(|&it| it <= self.first_coarse);
        if let Some(level) = whole.filter(|_| whole != self.shown) {
            self.shown = whole;
            gpu.show(self.this, level);
        }
    }
}
