//! Keeps the most useful mip levels of all loaded textures on the GPU, within a budget.

mod plan;
mod recent_max;
mod resident;

use crate::{Region, Texels, Texture, TextureLayout};
use lip::{
    Error, ItemId, Ref, Storage,
    storage::{HookError, Hooks},
};
use lip_stream::{Budget, Loader};
use recent_max::RecentMax;
use resident::ResidentTexture;
use std::{
    collections::{BTreeSet, HashMap},
    fmt,
};

/// More levels are requested only while fewer bytes than this are in flight. A longer queue would
/// only make the loader work through requests that are out of date.
const MAX_BYTES_IN_FLIGHT: i64 = 16 << 20;

/// An eviction is remembered for at least this many updates. During that time, levels that are no
/// more useful than the evicted level are not loaded.
const EVICTION_HOLD_UPDATES: u64 = 120;

/// The GPU operations that an engine implements for a [`MipStreamer`].
///
/// Level numbers always refer to the complete mip chain, even if the GPU has only its coarser
/// levels.
pub trait TextureUploader {
    /// Makes a texture with memory for the levels from `first_level` on.
    fn create(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32);

    /// Reallocates a texture with memory for the levels from `first_level` on. Levels that are in
    /// both the old and the new range must keep their contents.
    ///
    /// No level that is being shown is removed. If any is, [`show`](Self::show) follows at once, so
    /// that is the only place that needs to make a view.
    fn resize(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32);

    /// Copies rows of blocks into an allocated level. `bytes` has only those rows, so the region's
    /// `offset` does not apply to it. The streamer frees `bytes` after this call.
    fn upload(&mut self, texture: Ref<Texture>, region: &Region, bytes: &[u8]);

    /// Lets shaders sample the levels from `first_level` on. Until the first call, no level may be
    /// sampled.
    fn show(&mut self, texture: Ref<Texture>, first_level: u32);

    /// Frees a texture. If a new version takes its place, `create` follows in the same update.
    fn destroy(&mut self, texture: Ref<Texture>);
}

/// Statistics of a [`MipStreamer`], as of its last update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MipStats {
    /// How many textures are on the GPU.
    pub textures: usize,
    /// The total size in bytes of all levels that are allocated on the GPU.
    pub gpu_bytes: u64,
    /// How many textures wait for texels.
    pub loading: usize,
    /// How many loads of a level have failed so far. [`Loader::take_errors`] has the causes.
    pub failures: u64,
}

/// Uploads the coarse levels of each [`Texture`] that a loader loads, and streams the finer ones.
///
/// In each frame, call [`appears`](Self::appears) for each visible texture, update the loader, and
/// then call [`update`](Self::update). The streamer releases each [`Texels`] item once it has been
/// uploaded, so a small pool for the GPU memory class serves any number of textures.
///
/// A level is evicted only when its memory is needed: to get back within the budget, or for a level
/// that is at least 1.5 times as useful. The more a texture would be magnified without a level, the
/// more useful the level is. Coarse levels always stay, even if they alone exceed the budget.
///
/// ```
/// use lip::{Ref, Storage};
/// use lip_assets::{MipStreamer, Region, Texture, TextureLayout, TextureUploader};
/// use lip_stream::Loader;
/// use std::time::Duration;
///
/// struct Renderer;
///
/// impl TextureUploader for Renderer {
///     fn create(&mut self, _: Ref<Texture>, _: &TextureLayout, first_level: u32) { /* ... */ }
///     fn resize(&mut self, _: Ref<Texture>, _: &TextureLayout, first_level: u32) { /* ... */ }
///     fn upload(&mut self, _: Ref<Texture>, _: &Region, bytes: &[u8]) { /* ... */ }
///     fn show(&mut self, _: Ref<Texture>, first_level: u32) { /* ... */ }
///     fn destroy(&mut self, _: Ref<Texture>) { /* ... */ }
/// }
///
/// let mut loader = Loader::new(Storage::with_capacity(1 << 20))?;
/// let mut streamer = MipStreamer::new(&mut loader, 128 << 20)?;
/// let wall = Ref::named("textures/wall.png");
///
/// // In each frame:
/// streamer.appears(wall, 700.0);
/// loader.update(Duration::from_millis(2));
/// streamer.update(&mut loader, &mut Renderer);
///
/// // Nothing has loaded the texture, so there is no level to sample yet.
/// assert_eq!(streamer.first_level(wall), None);
/// # Ok::<(), lip::Error>(())
/// ```
pub struct MipStreamer {
    budget: u64,
    textures: HashMap<Ref<Texture>, ResidentTexture>,
    /// The textures that an update must process. The set is sorted, so that every run behaves the
    /// same.
    active: BTreeSet<ItemId>,
    /// How many updates there have been.
    now: u64,
    /// The highest usefulness among recently evicted levels.
    evicted: RecentMax<EVICTION_HOLD_UPDATES>,
    stats: MipStats,
}

/// The items that the storage's hooks have reported since the last update.
#[derive(Default)]
struct StorageChanges {
    textures: Vec<Ref<Texture>>,
    texels: Vec<Ref<Texels>>,
}

impl Hooks<StorageChanges> for Texture {
    fn loaded(
        &self,
        this: Ref<Self>,
        _: &Storage,
        changes: &mut StorageChanges,
    ) -> Result<(), HookError> {
        changes.textures.push(this);
        Ok(())
    }

    fn unloading(&self, this: Ref<Self>, _: &Storage, changes: &mut StorageChanges) {
        changes.textures.push(this);
    }
}

impl Hooks<StorageChanges> for Texels {
    fn loaded(
        &self,
        this: Ref<Self>,
        _: &Storage,
        changes: &mut StorageChanges,
    ) -> Result<(), HookError> {
        changes.texels.push(this);
        Ok(())
    }
}

impl MipStreamer {
    /// Creates a streamer for the textures of `loader`, with `budget` bytes of GPU memory. It takes
    /// over the textures that are loaded already. Use only one streamer at a time for each loader.
    ///
    /// # Errors
    /// If the storage already has the maximum number of hook contexts.
    pub fn new(loader: &mut Loader, budget: u64) -> Result<Self, Error> {
        loader.storage_mut().add_hooks::<Texture, StorageChanges>()?;
        loader.storage_mut().add_hooks::<Texels, StorageChanges>()?;
        let mut streamer = Self {
            budget,
            textures: HashMap::new(),
            active: BTreeSet::new(),
            now: 0,
            evicted: RecentMax::default(),
            stats: MipStats::default(),
        };
        let storage = loader.storage();
        for this in storage.items().filter_map(|item| Ref::from_id(item.id)) {
            if let Some(texture) = storage.get(this) {
                streamer.add(this, texture, 0.0);
            }
        }
        Ok(streamer)
    }

    /// Changes the budget. The next update evicts levels if they exceed it.
    pub fn set_budget(&mut self, bytes: u64) {
        if bytes > self.budget {
            self.evicted = RecentMax::default();
        }
        self.budget = bytes;
    }

    /// Reports how many pixels the longer side of a texture covers on the screen in this frame.
    ///
    /// For a tiling texture, give the size of one repetition. The streamer uses the largest size
    /// reported in the last 30 to 60 updates. The call is ignored if the texture is not loaded.
    pub fn appears(&mut self, texture: Ref<Texture>, pixels: f32) {
        if let Some(resident) = self.textures.get_mut(&texture).filter(|_| pixels > 0.0) {
            resident.appears(pixels.min(f32::MAX), self.now);
            self.active.insert(texture.id());
        }
    }

    /// Uploads the pieces that have arrived, evicts levels if memory is needed, and asks the loader
    /// for the most useful missing levels.
    pub fn update(&mut self, loader: &mut Loader, gpu: &mut dyn TextureUploader) {
        self.now += 1;
        self.apply_storage_changes(loader, gpu);
        let active: Vec<Ref<Texture>> =
            self.active.iter().filter_map(|&id| Ref::from_id(id)).collect();
        let now = self.now;
        let mut demands = Vec::with_capacity(active.len());
        let mut loading = 0;
        for &texture in &active {
            let has_failed = self.with_texture(texture, |resident| {
                let has_failed = resident.upload_arrived(now, loader, gpu);
                demands.push(resident.demand(now));
                loading += resident.loading_size() as i64;
                has_failed
            });
            if has_failed {
                self.stats.failures += 1;
            }
        }

        let free = i64::try_from(self.budget).unwrap_or(i64::MAX) - self.stats.gpu_bytes as i64;
        let evicted =
            plan::plan(&mut demands, free, MAX_BYTES_IN_FLIGHT - loading, self.evicted.get(now));
        self.evicted.record(evicted, now);
        // Shrink textures before growing any, so that the budget holds at every moment.
        for (&texture, demand) in active.iter().zip(&demands) {
            self.with_texture(texture, |resident| resident.shrink_to(demand.first_level, gpu));
        }
        self.stats.loading = 0;
        for (&texture, demand) in active.iter().zip(&demands) {
            let (is_waiting, is_active) = self.with_texture(texture, |resident| {
                if resident.create(gpu) {
                    resident.upload_arrived(now, loader, gpu);
                }
                resident.grow_to(demand.first_level, loader, gpu);
                (resident.is_waiting(), resident.is_active(now))
            });
            if is_waiting {
                self.stats.loading += 1;
            }
            if !is_active {
                self.active.remove(&texture.id());
            }
        }
        self.stats.textures = self.textures.len();
    }

    /// Blocks until the loader is idle, and every texture has the wanted levels that fit the
    /// budget.
    ///
    /// Use this in place of [`Loader::wait`], which uploads nothing. The `run_hooks` callback
    /// should upload and release the game's other transient items, such as each
    /// [`Geometry`](crate::Geometry). A load that fails is no error here, so check its handle.
    ///
    /// # Errors
    /// The first error that `run_hooks` returns.
    pub fn finish<G: TextureUploader, E>(
        &mut self,
        loader: &mut Loader,
        gpu: &mut G,
        mut run_hooks: impl FnMut(&mut Storage, &mut G) -> Result<(), E>,
    ) -> Result<(), E> {
        let frame = self.now;
        loop {
            loader.update(Budget::UNLIMITED);
            run_hooks(loader.storage_mut(), gpu)?;
            // The whole loop counts as one frame, so that the sizes given to `appears` do not
            // expire.
            self.now = frame;
            self.update(loader, gpu);
            if loader.is_idle() {
                return Ok(());
            }
            loader.wait_for_reads();
        }
    }

    /// Destroys all GPU textures, so that the next updates create and fill them again. Call this
    /// after the graphics device has been lost, together with [`Loader::reload_all`] for the other
    /// transient items.
    pub fn reload_all(&mut self, loader: &Loader, gpu: &mut dyn TextureUploader) {
        let mut textures: Vec<_> = self.textures.keys().copied().collect();
        textures.sort_unstable_by_key(|it| it.id());
        for texture in textures {
            self.replace(texture, loader.storage().get(texture), gpu);
        }
    }

    /// The finest level of a texture that shaders may sample, or `None` if no level is ready yet.
    #[must_use]
    pub fn first_level(&self, texture: Ref<Texture>) -> Option<u32> {
        self.textures.get(&texture)?.shown()
    }

    /// The streamer's statistics, as of its last update.
    #[must_use]
    pub fn stats(&self) -> MipStats {
        self.stats
    }

    /// Adds, replaces and removes textures to match what the storage has loaded and unloaded.
    fn apply_storage_changes(&mut self, loader: &mut Loader, gpu: &mut dyn TextureUploader) {
        let mut changes = StorageChanges::default();
        loader.storage_mut().run_hooks(&mut changes).expect("these hooks cannot fail");
        for this in changes.textures {
            let texture = loader.storage().get(this);
            if !self
                .textures
                .get(&this)
                .zip(texture)
                .is_some_and(|(old, new)| old.is_same_version(new))
            {
                self.replace(this, texture, gpu);
            }
        }
        // The loader replaces a texture only once all the new coarse pieces have loaded, and they
        // may not fit in their pool together. So release such pieces now, and load them again once
        // the new texture is in place.
        for piece in changes.texels {
            let is_early = |texels: &Texels| {
                let resident = self.textures.get(&texels.texture.to_ref());
                resident.is_some_and(|it| !it.waits_for(piece))
            };
            if loader.storage().get(piece).is_some_and(is_early) {
                release(loader, piece);
            }
        }
    }

    fn replace(
        &mut self,
        this: Ref<Texture>,
        new: Option<&Texture>,
        gpu: &mut dyn TextureUploader,
    ) {
        let mut pixels = 0.0;
        if let Some(old) = self.textures.remove(&this) {
            pixels = old.pixels(self.now);
            self.stats.gpu_bytes -= old.size();
            self.active.remove(&this.id());
            old.destroy(gpu);
        }
        if let Some(texture) = new {
            self.add(this, texture, pixels);
        }
    }

    fn add(&mut self, this: Ref<Texture>, texture: &Texture, pixels: f32) {
        let mut resident = ResidentTexture::new(this, texture);
        resident.appears(pixels, self.now);
        self.stats.gpu_bytes += resident.size();
        self.active.insert(this.id());
        self.textures.insert(this, resident);
    }

    /// Runs `change` on an active texture, and keeps `stats.gpu_bytes` up to date.
    fn with_texture<T>(
        &mut self,
        texture: Ref<Texture>,
        change: impl FnOnce(&mut ResidentTexture) -> T,
    ) -> T {
        let resident = self.textures.get_mut(&texture).expect("active textures are resident");
        self.stats.gpu_bytes -= resident.size();
        let result = change(resident);
        self.stats.gpu_bytes += resident.size();
        result
    }
}

fn release(loader: &mut Loader, texels: Ref<Texels>) {
    // Releasing fails if the item was not written as transient. It then stays loaded, which only
    // costs memory.
    _ = loader.storage_mut().release(texels);
}

impl fmt::Debug for MipStreamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut streamer = f.debug_struct("MipStreamer");
        streamer.field("budget", &self.budget).field("stats", &self.stats).finish_non_exhaustive()
    }
}
