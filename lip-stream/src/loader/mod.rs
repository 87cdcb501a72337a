//! The asset loader, which streams items into a storage by name, together with their dependencies.
//!
//! `Loader` holds only the public API. Each part below has its own state, and `update` passes work
//! from one part to the next:
//!
//! | Part | Job |
//! | --- | --- |
//! | `requests` | Adds a root to the graph for each load, walks load lists, and reports results to handles |
//! | `graph` | Tracks which items are wanted, and which are complete |
//! | `finder` | Chooses the mounted copy of each item, and what to try when that copy fails |
//! | `transfers` | Queues items in batches, reserves room in the storage, and submits the reads |
//! | `commits` | Commits the items that have been read, and holds back replacements that are not ready |
//!
//! These terms are used throughout:
//!
//! - An item's *needs* are the items that its `Ref`s point to.
//! - An item is *needed* if a root leads to it, and *listed* if a load list names it.
//! - A load *settles* when it becomes ready or fails. It can go back to loading later.
//! - A *replacement* is a new version of a loaded item. The old version stays in use until the new
//!   one is committed.
//! - A *part* of a unit is the items that start in one block, with the blocks that they fill.
//! - A *step* is the unit of a [`Budget`]. A function that does a piece of work returns its cost in
//!   steps. If it returns an `Option`, `None` means that it had no work.

mod budget;
mod commits;
mod context;
mod error;
mod explain;
mod fifo;
mod finder;
mod future;
mod graph;
mod handle;
mod options;
mod prefetch;
mod questions;
mod requester;
mod requests;
mod transfers;
mod update;

pub use budget::Budget;
pub use error::LoadError;
pub use future::Loading;
pub use handle::{Handle, Load, LoadProgress, LoadState};
pub use options::LoaderOptions;
pub use prefetch::Prefetch;
pub use questions::{Keeper, LoadMemory, MountedItem, Why};
pub use requester::Requester;

use crate::{
    Mount, MountId, Priority, RawFile, Scheduler,
    scheduler::{Driver, SchedulerOptions},
};
use finder::{BlockingJobId, JobOutput};
use graph::SpareKind;
use lip::{Error, ErrorKind, FileRef, Item, ItemId, Language, MemoryClass, Ref, Storage};
use questions::Census;
use std::{fmt, iter, sync::Arc, time::Duration};
use transfers::{BatchId, ReadEvent, Sink};
use update::LoaderState;

/// The longest that a blocking call sleeps while it waits for a message from a worker.
const MAX_SLEEP: Duration = Duration::from_millis(1);

/// What other threads send to the loader.
enum WorkerMessage {
    Read(BatchId, ReadEvent),
    JobDone(BlockingJobId, Result<JobOutput, Error>),
}

/// Loads items by name into its [`Storage`], and keeps them while a [`Handle`] needs them.
///
/// Only [`update`](Self::update) does any work on the calling thread. Dropping the loader cancels
/// all loads in flight.
///
/// ```
/// use lip::{Lip, Storage, Target, UnitWriter};
/// use lip_stream::{Budget, Loader, Mount};
///
/// #[derive(Lip)]
/// #[lip(item)]
/// # #[lip(name = "MonsterOfLoaderExample")] // Doctests share one registry of types.
/// #[repr(C)]
/// struct Monster { health: u32 }
///
/// # let folder = tempfile::tempdir()?;
/// let mut unit = UnitWriter::new(Target::HOST);
/// unit.add("troll", &Monster { health: 80 })?;
/// unit.save(folder.path().join("monsters.lip"))?;
///
/// let mut loader = Loader::new(Storage::with_capacity(1 << 20))?;
/// loader.mount(Mount::open(folder.path())?);
/// let troll = loader.load::<Monster>("troll");
/// while troll.is_loading() {
///     loader.update(Budget::FRAME); // A game calls this once a frame.
/// }
/// assert_eq!(loader.get(&troll).unwrap().health, 80);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Loader {
    state: LoaderState,
    requester: Requester,
}

/// Setting up.
impl Loader {
    /// The number of read buffers that [`new`](Self::new) gives its scheduler. Several buffers let
    /// a solid-state drive work on several reads at once.
    pub const DEFAULT_BUFFERS: usize = 8;

    /// A loader that reads and decompresses on threads of its own.
    ///
    /// # Errors
    /// If a thread cannot be started, or the target has no threads.
    pub fn new(storage: Storage) -> Result<Self, Error> {
        let options = SchedulerOptions { buffers: Self::DEFAULT_BUFFERS, ..Default::default() };
        Ok(Self::with_scheduler(storage, Scheduler::with_options(options)?))
    }

    /// A loader that reads through `scheduler`, which may be on the virtual clock.
    #[must_use]
    pub fn with_scheduler(storage: Storage, scheduler: Scheduler) -> Self {
        Self::with_sink(storage, scheduler, Sink::Storage)
    }

    /// A loader for tools that lack the game's types. It makes the same reads as a loader with
    /// unlimited room, but ignores the bytes, so its storage stays empty.
    ///
    /// It therefore follows no `Ref`. Loading a list reads exactly the items in that list.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn dry_run(scheduler: Scheduler) -> Self {
        Self::with_sink(Storage::with_capacity(0), scheduler, Sink::Discard)
    }

    fn with_sink(storage: Storage, scheduler: Scheduler, sink: Sink) -> Self {
        let mut state = LoaderState::new(storage, scheduler, sink);
        state.follow_languages();
        Self { requester: Requester(state.requests.shared().clone()), state }
    }

    /// Sets the loader's options. They apply to all later work.
    #[must_use]
    pub fn with_options(mut self, options: LoaderOptions) -> Self {
        self.state.finder.set_options(options);
        self
    }

    /// Adds an archive or a loose folder. Loaded items that it overrides are replaced.
    pub fn mount(&mut self, mount: impl Into<Mount>) -> MountId {
        let mount = mount.into();
        for head in mount.heads() {
            self.storage_mut().add_redirects(head);
        }
        self.state.recheck_mount(&mount);
        self.state.common.mounts.add(mount)
    }

    /// Removes a mount. Items that were loaded from it are replaced from the other mounts, or fail
    /// if no other mount has them.
    pub fn unmount(&mut self, mount: MountId) -> Option<Mount> {
        self.state.unmount(mount)
    }

    /// Tells the loader that the file `name` in a loose folder has been added, changed or removed.
    ///
    /// The loader reads the file's head again, and replaces its loaded items as the new versions
    /// arrive. For a raw file, later lookups find the current version. This does nothing if `mount`
    /// is an archive.
    pub fn refresh(&mut self, mount: MountId, name: &str) {
        self.state.finder.refresh(&self.state.common.mounts, mount, name);
    }

    /// Sets the language of localised items. An item that `language` lacks comes from `fallback`.
    ///
    /// Loaded items are replaced as their new versions arrive. No localised item is loaded until a
    /// language is set.
    pub fn set_language(&mut self, language: Language, fallback: Option<Language>) {
        self.set_languages([language].into_iter().chain(fallback));
    }

    /// As [`set_language`](Self::set_language), for a chain such as `de-AT`, `de`, `en`. Each item
    /// comes from the first language that has it.
    ///
    /// This also sets the storage's languages. If a unit that the game loaded directly into the
    /// storage cannot be switched, the languages stay as they are, and
    /// [`take_errors`](Self::take_errors) gives the reason.
    pub fn set_languages(&mut self, chain: impl IntoIterator<Item = Language>) {
        if let Err(error) = self.storage_mut().set_languages(chain) {
            self.state.common.errors.add(LoadError::of_file(Arc::new(error)));
        }
        self.state.follow_languages();
    }

    /// The language that was last set.
    #[must_use]
    pub fn language(&self) -> Option<Language> {
        self.storage().language()
    }

    /// The storage that holds the loaded items.
    #[must_use]
    pub fn storage(&self) -> &Storage {
        &self.state.common.storage
    }

    /// Mutable access to the storage, for hooks, edits, readers and defragmentation.
    pub fn storage_mut(&mut self) -> &mut Storage {
        &mut self.state.common.storage
    }

    /// The scheduler that does the loader's reads. Use it for music, pausing, the read log and the
    /// virtual clock.
    #[must_use]
    pub fn scheduler(&self) -> &Scheduler {
        self.state.common.transfers.scheduler()
    }
}

/// Asking for loads.
impl Loader {
    /// Loads the `T` called `name`, with all that its `Ref`s lead to.
    ///
    /// If a load list has the same name, its items are all fetched at once, instead of one level of
    /// references at a time.
    pub fn load<T: Item>(&mut self, name: &str) -> Handle<T> {
        self.requester.load(name)
    }

    /// As [`load`](Self::load), at any priority. If the item is loading already, its priority can rise
    /// but never fall.
    pub fn load_with<T: Item>(&mut self, name: &str, priority: Priority) -> Handle<T> {
        self.requester.load_with(name, priority)
    }

    /// Loads the item that a `SoftRef` or a `Ref` names. The load of a null one fails.
    pub fn load_ref<T: Item>(&mut self, item: impl Into<Ref<T>>, priority: Priority) -> Handle<T> {
        self.requester.load_ref(item, priority)
    }

    /// Loads the roots of the load list called `name`, such as those of a region.
    pub fn load_list(&mut self, name: &str, priority: Priority) -> Load {
        self.requester.load_list(name, priority)
    }

    /// Reads and verifies the blocks of the load list `name`, without loading any item. This fills
    /// the cache of a device that has one, such as an HTTP device, so that the list can load
    /// offline.
    ///
    /// A prefetch takes no room in the storage, and needs no `update`. This call walks the whole
    /// list before it returns.
    ///
    /// # Errors
    /// If no mount has such a list.
    pub fn prefetch_list(&self, name: &str, priority: Priority) -> Result<Prefetch, LoadError> {
        let mounts = &self.state.common.mounts;
        let redirects = self.storage().redirects();
        let list =
            mounts.list(ItemId::hash_of(name)).ok_or_else(|| LoadError::no_list(Some(name)))?;
        Ok(Prefetch::start(list, mounts, redirects, self.scheduler().handle(), priority))
    }

    /// Loads items of any types under one handle.
    pub fn load_all(
        &mut self,
        items: impl IntoIterator<Item = ItemId>,
        priority: Priority,
    ) -> Load {
        self.requester.load_all(items, priority)
    }

    /// Changes a load's priority. An item that several loads need gets the highest of their
    /// priorities.
    pub fn set_priority(&mut self, load: &Load, priority: Priority) {
        self.requester.set_priority(load, priority);
    }

    /// A [`Requester`], which starts loads from any thread or system.
    #[must_use]
    pub fn requester(&self) -> Requester {
        self.requester.clone()
    }

    /// Retries every item that has failed. Loads that need such an item go back to
    /// [`LoadState::Loading`] at once.
    pub fn retry(&mut self) {
        self.state.requests.mark_failed_as_loading();
        self.state.rechecks.retry(&mut self.state.finder);
    }

    /// Loads a [released](Storage::release) item again, which also runs its hooks again. Loads that
    /// need the item go back to loading until it arrives. This does nothing if the item is not
    /// released.
    pub fn reload(&mut self, item: impl Into<ItemId>) {
        let item = self.supplying_id(item);
        if self.storage().is_released(item) {
            self.requester.0.write().reload(item);
        }
    }

    /// [Reloads](Self::reload) every released item, for example after the graphics device was lost.
    /// The items need not fit in their pool together: more are loaded as the engine releases them
    /// again.
    pub fn reload_all(&mut self) {
        let mut graph = self.requester.0.write();
        for item in self.storage().items().filter(|item| item.released) {
            graph.reload(item.id);
        }
    }

    /// Unloads all [cached](LoaderOptions::cache_unused) items at once, to free room for the game's
    /// own use.
    pub fn clear_cache(&mut self) {
        self.requester.0.write().work(usize::MAX);
        for pool in [MemoryClass::Main, MemoryClass::Auxiliary, MemoryClass::Gpu] {
            self.state.evict(pool, usize::MAX, SpareKind::Cached, usize::MAX);
        }
    }

    /// The raw file called `name`, such as music.
    #[must_use]
    pub fn file(&self, name: &str) -> Option<RawFile> {
        self.state.common.mounts.file(ItemId::hash_of(name), self.scheduler())
    }

    /// Every raw file that [`file`](Self::file) would find, in no particular order.
    #[must_use]
    pub fn files(&self) -> Vec<RawFile> {
        self.state.common.mounts.files(self.scheduler())
    }

    /// The raw file that an item refers to.
    ///
    /// # Errors
    /// If the reference is null, or no mount has the file.
    pub fn open_file(&self, file: FileRef) -> Result<RawFile, LoadError> {
        let mounts = &self.state.common.mounts;
        let found = mounts.file(file.id().name_hash(), self.scheduler());
        found.ok_or_else(|| explain::describe_missing_file(mounts, file))
    }

    /// The id under which the mounts supply an item. It differs from `item` only after a rename.
    fn supplying_id(&self, item: impl Into<ItemId>) -> ItemId {
        self.state.common.mounts.supplying_id(item.into(), self.storage().redirects())
    }

    /// Records that these items were replaced directly in the storage, so that the loader no longer
    /// assumes that they match a mounted version.
    #[cfg(feature = "live")]
    pub(crate) fn forget_contents(&mut self, items: &[ItemId]) {
        let mut graph = self.requester.0.write();
        for &item in items {
            graph.forget_content(item);
        }
    }
}

/// Getting the results.
impl Loader {
    /// Does the loader's work for one frame: commits the items that have arrived, follows
    /// references, unloads unused items and starts reads. It never reads, decompresses or waits.
    /// Returns the number of [steps](Budget) taken.
    pub fn update(&mut self, budget: impl Into<Budget>) -> usize {
        self.state.update(budget.into())
    }

    /// Whether there is nothing left to load, replace or unload.
    #[must_use]
    pub fn is_idle(&self) -> bool {
        self.state.is_idle()
    }

    /// Updates until `load` is no longer loading. For start-up, tools and tests. It does not
    /// return while the scheduler is [paused](crate::scheduler::SchedulerHandle::pause).
    ///
    /// # Errors
    /// If the load fails.
    pub fn wait(&mut self, load: &Load) -> Result<(), LoadError> {
        self.wait_with(load, |_| Ok(()))
    }

    /// As [`wait`](Self::wait), but calls `between` after each update. A game that uses hooks or
    /// events must run or drain them there, because the room of unloaded items is not freed until
    /// it does.
    ///
    /// ```no_run
    /// # struct Renderer;
    /// # fn enter(loader: &mut lip_stream::Loader, level: &lip_stream::Load, renderer: &mut Renderer) -> Result<(), lip::Error> {
    /// loader.wait_with(level, |storage| storage.run_hooks(renderer))?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// If the load fails, or `between` does.
    pub fn wait_with<E: From<LoadError>>(
        &mut self,
        load: &Load,
        between: impl FnMut(&mut Storage) -> Result<(), E>,
    ) -> Result<(), E> {
        if load.is_loading() && !Arc::ptr_eq(load.0.shared(), &self.requester.0) {
            let why = "the load belongs to another loader: wait for it with that loader";
            return Err(LoadError::of_load(load.item(), load.name(), why).into());
        }
        if load.is_loading() {
            let refused = |error| {
                LoadError::new(
                    load.item().unwrap_or(ItemId::NULL),
                    load.name(),
                    None,
                    Arc::new(error),
                )
            };
            self.scheduler().check_may_wait().map_err(refused)?;
        }
        self.update_until(|this| !load.is_loading() || this.is_idle(), between)?;
        match load.error() {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    }

    /// Updates until the loader is idle.
    pub fn finish(&mut self) {
        let Ok(()) = self.finish_with(|_| Ok::<_, std::convert::Infallible>(()));
    }

    /// As [`finish`](Self::finish), and calls `between` as [`wait_with`](Self::wait_with) does.
    ///
    /// # Errors
    /// If `between` fails.
    pub fn finish_with<E>(
        &mut self,
        between: impl FnMut(&mut Storage) -> Result<(), E>,
    ) -> Result<(), E> {
        self.update_until(Self::is_idle, between)
    }

    fn update_until<E>(
        &mut self,
        is_done: impl Fn(&Self) -> bool,
        mut between: impl FnMut(&mut Storage) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            self.update(Budget::UNLIMITED);
            between(self.storage_mut())?;
            if is_done(self) {
                return Ok(());
            }
            self.wait_for_reads();
        }
    }

    /// Blocks until an update may have work to do, or until a short timeout.
    #[doc(hidden)] // For `lip-assets`.
    pub fn wait_for_reads(&mut self) {
        match self.scheduler().options().driver {
            Driver::VirtualClock => self.scheduler().run_until_idle(),
            Driver::Threads | Driver::Engine => {
                self.scheduler().assert_may_wait();
                self.state.sleep(MAX_SLEEP);
            }
        }
    }

    /// The handle's item, once the load is ready. All its dependencies are then in
    /// [`storage`](Self::storage) too.
    #[must_use]
    pub fn get<T: Item>(&self, handle: &Handle<T>) -> Option<&T> {
        self.storage().get(handle.reference()).filter(|_| handle.is_ready())
    }

    /// As [`get`](Self::get), but returns a failure as an error, for use with `?`.
    ///
    /// # Errors
    /// If the load has failed, or it is ready and the item has been released.
    pub fn try_get<T: Item>(&self, handle: &Handle<T>) -> Result<Option<&T>, LoadError> {
        let id = handle.reference().id();
        match handle.state() {
            LoadState::Loading => Ok(None),
            LoadState::Failed(error) => Err(error),
            LoadState::Ready => match self.get(handle) {
                None if self.storage().is_released(id) => {
                    let cause = Arc::new(ErrorKind::Released.into());
                    let error = LoadError::new(id, self.storage().name_of(id), None, cause);
                    let advice =
                        "use `is_ready` to check its handle, or `reload` to get its bytes back";
                    Err(error.with_note(advice.into()))
                }
                item => Ok(item),
            },
        }
    }

    /// The loads that have become ready or failed since the last call, in the order in which they
    /// did.
    ///
    /// A load is reported again if it is requested again, or if it finishes a second time, as after
    /// a [`retry`](Self::retry). A load whose handles have all been dropped is left out.
    pub fn drain_finished(&mut self) -> Vec<Load> {
        iter::from_fn(|| self.state.requests.pop_finished()).map(Load).collect()
    }

    /// The errors since the last call, for items that could not be found, read or stored. This
    /// includes failed replacements, where the old version stays in use. Only the latest
    /// [`MAX_ERRORS`](crate::limits::MAX_ERRORS) are kept.
    ///
    /// There is also an error for each patch that has ended up over a build other than its base, or
    /// under its base.
    pub fn take_errors(&mut self) -> Vec<LoadError> {
        for error in self.state.common.mounts.take_misplaced_patches() {
            self.state.common.errors.add(LoadError::of_file(Arc::new(error)));
        }
        self.state.common.errors.take()
    }
}

/// Queries.
impl Loader {
    /// Whether a mount has the item, in the current language.
    #[must_use]
    pub fn exists(&self, item: impl Into<ItemId>) -> bool {
        !self.state.common.mounts.find(self.supplying_id(item)).is_empty()
    }

    /// Looks up which mount supplies an item in the current language, and the item's size. It does
    /// no I/O. For a loaded item it describes the version in use, which matters after a
    /// [fallback](LoaderOptions::fall_back).
    #[must_use]
    pub fn locate(&self, item: impl Into<ItemId>) -> Option<MountedItem> {
        questions::locate(&self.requester.0, &self.state.common.mounts, self.supplying_id(item))
    }

    /// Every `T` that can be loaded, such as the levels for a menu, sorted by name.
    #[must_use]
    pub fn mounted<T: Item>(&self) -> Vec<MountedItem> {
        let mut ids = self.state.common.mounts.ids_of(T::ID);
        ids.retain(|&id| self.supplying_id(id) == id);
        let mut items: Vec<_> = ids.into_iter().filter_map(|id| self.locate(id)).collect();
        items.sort_by(|a, b| a.name.cmp(&b.name));
        items
    }

    /// Whether the items of the mount `upper` override those of `lower`.
    #[must_use]
    pub fn overrides(&self, upper: MountId, lower: MountId) -> bool {
        self.state.common.mounts.overrides(upper, lower)
    }

    /// A counter that increases whenever the result of [`mounted`](Self::mounted) or
    /// [`files`](Self::files) may have changed, so that an engine knows when to list them again.
    #[must_use]
    pub fn mounts_version(&self) -> u64 {
        self.state.common.mounts.version()
    }

    /// Whether a [`refresh`](Self::refresh) is in progress, or other background work on a mount's
    /// files, such as a migration.
    #[must_use]
    pub fn is_refreshing(&self) -> bool {
        self.state.finder.has_blocking_jobs() || self.state.common.mounts.is_installing()
    }

    /// Why an item is loaded or being loaded. `None` if the loader is neither keeping nor loading
    /// it.
    #[must_use]
    pub fn why(&self, item: impl Into<ItemId>) -> Option<Why> {
        questions::why(&self.requester.0, self.storage(), self.supplying_id(item))
    }

    /// The memory that one load uses. The call takes time in proportion to the number of items that
    /// the load leads to.
    #[must_use]
    pub fn memory_of(&self, load: &Load) -> LoadMemory {
        Census::new(vec![load.0.clone()], self.storage()).count().remove(0)
    }

    /// The memory that each load uses, sorted by exclusive bytes, largest first.
    #[must_use]
    pub fn memory_by_load(&self) -> Vec<LoadMemory> {
        self.census().count()
    }

    pub(crate) fn census(&self) -> Census {
        Census::new(self.requester.0.read().watchers().cloned().collect(), self.storage())
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items = self.requester.0.read().item_count();
        f.debug_struct("Loader")
            .field("assets", &items)
            .field("reading", &self.state.common.transfers.in_flight())
            .field("storage", self.storage())
            .finish_non_exhaustive()
    }
}
