//! Keeps the most useful mip levels of all loaded textures on the GPU, within a budget.

mod peak;
mod plan;
mod resident;

use crate::{Region, Texels, Texture, TextureLayout};
use lip::{
    Error, ItemId, Ref, Storage,
    storage::{HookError, Hooks},
};
use lip_stream::{Budget, Loader};
use peak::Peak;
use resident::Resident;
use std::{
    collections::{BTreeSet, HashMap},
    fmt,
};

/// New levels are asked for while fewer bytes than this are on their way. More would only make the
/// loader work through wishes that are out of date.
const MAX_LOADING: i64 = 16 << 20;

/// For this many updates at least, an eviction keeps levels that are no more useful from loading.
const PRESSURE_LASTS: u64 = 120;

/// The engine's side of a [`MipStreamer`]. Levels are numbered as in the whole texture.
pub trait TextureUploader {
    /// Makes a texture with memory for the levels from `first_level` on.
    fn create(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32);

    /// Gives a texture memory for the levels from `first_level` on, and keeps those of them that it has.
    fn resize(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32);

    /// Copies rows of blocks into a level that has memory. The bytes are gone after this call.
    fn upload(&mut self, texture: Ref<Texture>, region: &Region, bytes: &[u8]);

    /// Lets shaders sample the levels from `first_level` on. Before the first call there are none.
    fn show(&mut self, texture: Ref<Texture>, first_level: u32);

    /// Frees a texture. If a new version takes its place, `create` follows in the same update.
    fn destroy(&mut self, texture: Ref<Texture>);
}

/// Figures of a [`MipStreamer`], as of its last update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MipStats {
    /// How many textures are on the GPU.
    pub textures: usize,
    /// The bytes of all levels that have memory.
    pub gpu_bytes: u64,
    /// How many textures wait for texels.
    pub loading: usize,
    /// How many loads of a level have failed so far. [`Loader::take_errors`] has the causes.
    pub failures: u64,
}

/// Uploads the coarse levels of each [`Texture`] that a loader loads, and streams the finer ones.
///
/// In each frame, say how large each visible texture [`appears`](Self::appears), and call
/// [`update`](Self::update) after the loader's. The streamer releases each [`Texels`] item once it
/// has been uploaded, so a small pool for the GPU class serves any number of textures.
///
/// A texture never loses a level unless the memory is needed, and then only to a level that is half
/// as useful again. Coarse levels always stay, even if they alone pass the budget.
pub struct MipStreamer {
    budget: u64,
    textures: HashMap<Ref<Texture>, Resident>,
    /// The textures that an update looks at, in an order that is the same in every run.
    active: BTreeSet<ItemId>,
    /// How many updates there have been.
    now: u64,
    /// The usefulness of the levels that have had to go.
    evicted: Peak<PRESSURE_LASTS>,
    stats: MipStats,
}

/// What the storage's hooks have seen since the last update.
#[derive(Default)]
struct Changes {
    textures: Vec<Ref<Texture>>,
    texels: Vec<Ref<Texels>>,
}

impl Hooks<Changes> for Texture {
    fn loaded(&self, this: Ref<Self>, _: &Storage, changes: &mut Changes) -> Result<(), HookError> {
        changes.textures.push(this);
        Ok(())
    }

    fn unloading(&self, this: Ref<Self>, _: &Storage, changes: &mut Changes) {
        changes.textures.push(this);
    }
}

impl Hooks<Changes> for Texels {
    fn loaded(&self, this: Ref<Self>, _: &Storage, changes: &mut Changes) -> Result<(), HookError> {
        changes.texels.push(this);
        Ok(())
    }
}

impl MipStreamer {
    /// The streamer for the textures of `loader`, with `budget` bytes of GPU memory. A loader has one.
    ///
    /// # Errors
    /// If the storage has no room for another context of hooks.
    pub fn new(loader: &mut Loader, budget: u64) -> Result<Self, Error> {
        loader.storage_mut().add_hooks::<Texture, Changes>()?;
        loader.storage_mut().add_hooks::<Texels, Changes>()?;
        let (textures, active, evicted, stats) = Default::default();
        Ok(Self { budget, textures, active, now: 0, evicted, stats })
    }

    /// Changes the budget. The next update frees what is over it.
    pub fn set_budget(&mut self, bytes: u64) {
        if bytes > self.budget {
            self.evicted = Peak::default();
        }
        self.budget = bytes;
    }

    /// Says that the longer side of a texture covers this many pixels in this frame.
    ///
    /// For a texture that repeats, that is one repetition. The largest size of the last 30 to 60
    /// updates counts. A texture that has not been loaded is passed over.
    pub fn appears(&mut self, texture: Ref<Texture>, pixels: f32) {
        if let Some(resident) = self.textures.get_mut(&texture).filter(|_| pixels > 0.0) {
            resident.appears(pixels.min(f32::MAX), self.now);
            self.active.insert(texture.id());
        }
    }

    /// Uploads what has arrived, frees what must go, and asks the loader for the most useful levels.
    pub fn update(&mut self, loader: &mut Loader, gpu: &mut dyn TextureUploader) {
        self.now += 1;
        self.follow_storage(loader, gpu);
        let active: Vec<Ref<Texture>> =
            self.active.iter().filter_map(|&id| Ref::from_id(id)).collect();
        let (now, mut demands, mut loading) = (self.now, Vec::with_capacity(active.len()), 0);
        for &texture in &active {
            let has_failed = self.change(texture, |resident| {
                let has_failed = resident.receive(now, loader, gpu);
                demands.push(resident.demand(now));
                loading += resident.loading_size() as i64;
                has_failed
            });
            self.stats.failures += u64::from(has_failed);
        }

        let free = i64::try_from(self.budget).unwrap_or(i64::MAX) - self.stats.gpu_bytes as i64;
        let evicted = plan::plan(&mut demands, free, MAX_LOADING - loading, self.evicted.get(now));
        self.evicted.note(evicted, now);
        // All that shrinks goes first, so that the budget holds at every moment.
        for (&texture, demand) in active.iter().zip(&demands) {
            self.change(texture, |resident| resident.shrink_to(demand.first_level, gpu));
        }
        self.stats.loading = 0;
        for (&texture, demand) in active.iter().zip(&demands) {
            let (is_waiting, is_active) = self.change(texture, |resident| {
                if resident.create(gpu) {
                    resident.receive(now, loader, gpu);
                }
                resident.grow_to(demand.first_level, loader, gpu);
                (resident.is_waiting(), resident.is_active(now))
            });
            self.stats.loading += usize::from(is_waiting);
            if !is_active {
                self.active.remove(&texture.id());
            }
        }
        self.stats.textures = self.textures.len();
    }

    /// Blocks until the loader is idle, and all textures have the levels that they are to get.
    ///
    /// Use it in place of [`Loader::wait`], which uploads nothing. `run_hooks` uploads and releases
    /// the game's other transient items, such as each [`Geometry`](crate::Geometry).
    ///
    /// # Errors
    /// What `run_hooks` returns.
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
            // All of this is one frame, in which no texture's size runs out.
            self.now = frame;
            self.update(loader, gpu);
            if loader.is_idle() {
                return Ok(());
            }
            loader.wait_for_reads();
        }
    }

    /// Makes and fills all textures anew in the next updates, as after the loss of a graphics device.
    pub fn reload_all(&mut self, loader: &Loader, gpu: &mut dyn TextureUploader) {
        let mut textures: Vec<_> = self.textures.keys().copied().collect();
        textures.sort_unstable_by_key(|it| it.id());
        textures.into_iter().for_each(|it| self.replace(it, loader.storage().get(it), gpu));
    }

    /// The finest level of a texture that shaders may sample, or none before it has any.
    #[must_use]
    pub fn first_level(&self, texture: Ref<Texture>) -> Option<u32> {
        self.textures.get(&texture)?.shown()
    }

    /// Its figures.
    #[must_use]
    pub fn stats(&self) -> MipStats {
        self.stats
    }

    /// Makes, replaces and destroys textures as the storage has.
    fn follow_storage(&mut self, loader: &mut Loader, gpu: &mut dyn TextureUploader) {
        let mut changes = Changes::default();
        loader.storage_mut().run_hooks(&mut changes).expect("these hooks cannot fail");
        for this in changes.textures {
            let texture = loader.storage().get(this);
            if !self.textures.get(&this).zip(texture).is_some_and(|(old, new)| old.is_for(new)) {
                self.replace(this, texture, gpu);
            }
        }
        // A new version of a texture waits for all its coarse pieces, which may not fit their pool
        // together. So they are released now, and loaded again once the texture is there.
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
            let mut resident = Resident::new(this, texture);
            resident.appears(pixels, self.now);
            self.stats.gpu_bytes += resident.size();
            self.active.insert(this.id());
            self.textures.insert(this, resident);
        }
    }

    /// Changes an active texture, and keeps count of its memory.
    fn change<T>(&mut self, texture: Ref<Texture>, change: impl FnOnce(&mut Resident) -> T) -> T {
        let resident = self.textures.get_mut(&texture).expect("active textures are resident");
        self.stats.gpu_bytes -= resident.size();
        let result = change(resident);
        self.stats.gpu_bytes += resident.size();
        result
    }
}

fn release(loader: &mut Loader, texels: Ref<Texels>) {
    // An item that was not written as transient stays, which costs only its memory.
    _ = loader.storage_mut().release(texels);
}

impl fmt::Debug for MipStreamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut streamer = f.debug_struct("MipStreamer");
        streamer.field("budget", &self.budget).field("stats", &self.stats).finish_non_exhaustive()
    }
}
