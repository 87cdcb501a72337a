//! The asset loader: from names to items in a storage, with all that they need.
//!
//! A [`Load`] is the caller's side of a `Request`, which walks from its roots through their `Ref`s
//! and counts on each `Asset` that it meets. An asset is queued under the part of a unit that has
//! it. Each part becomes one `Flight`: reserved here, filled by the scheduler's workers, and
//! committed here.

mod asset;
mod budget;
mod dry;
mod error;
mod explain;
mod fill;
mod handle;
mod land;
mod launch;
mod looks;
mod queue;
mod release;
mod request;
mod review;
mod update;
mod walk;

pub use budget::Budget;
pub use error::LoadError;
pub use handle::{Handle, Load, LoadProgress, LoadState};

use crate::{
    Mount, MountId, Priority, RawFile, Scheduler,
    mount::{Languages, Mounts},
    scheduler::SchedulerOptions,
};
use asset::Asset;
use land::Message;
use launch::{Flight, FlightId, Launch};
use lip::{Error, Item, ItemId, Language, Ref, Storage};
use looks::Looks;
use queue::Queue;
use request::{Key, Request, Requests};
use review::Review;
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fmt,
    sync::mpsc::{self, Receiver, Sender},
};

/// Loads items by name into its [`Storage`], and keeps them while a [`Handle`] needs them.
///
/// Only [`update`](Self::update) does any work on the calling thread. Dropping the loader cancels
/// all that is under way.
pub struct Loader {
    scheduler: Scheduler,
    storage: Storage,
    mounts: Mounts,
    requests: Requests,
    assets: BTreeMap<ItemId, Asset>,
    queue: Queue,
    launch: Launch,
    flights: BTreeMap<FlightId, Flight>,
    /// Flights whose assets are wanted more or less than they were.
    untuned: BTreeSet<FlightId>,
    looks: Looks,
    review: Review,
    errors: VecDeque<LoadError>,
    sender: Sender<Message>,
    inbox: std::sync::Mutex<Receiver<Message>>,
    /// How many updates in a row have run out of budget.
    behind: usize,
    /// Whether it makes a dry run.
    is_dry: bool,
}

impl Loader {
    /// The read buffers of [`new`](Self::new), which let a solid-state drive work on several reads.
    pub const DEFAULT_BUFFERS: usize = 8;

    /// A loader that reads and decompresses on threads of its own.
    ///
    /// # Errors
    /// If the system refuses a thread, or the target has none.
    pub fn new(storage: Storage) -> Result<Self, Error> {
        let options = SchedulerOptions { buffers: Self::DEFAULT_BUFFERS, ..Default::default() };
        Ok(Self::with_scheduler(storage, Scheduler::with_options(options)?))
    }

    /// A loader that reads through `scheduler`, which may be on the virtual clock.
    #[must_use]
    pub fn with_scheduler(storage: Storage, scheduler: Scheduler) -> Self {
        let (sender, inbox) = mpsc::channel();
        Self {
            scheduler,
            storage,
            mounts: Mounts::default(),
            requests: Requests::default(),
            assets: BTreeMap::new(),
            queue: Queue::default(),
            launch: Launch::default(),
            flights: BTreeMap::new(),
            untuned: BTreeSet::new(),
            looks: Looks::default(),
            review: Review::default(),
            errors: VecDeque::new(),
            sender,
            inbox: inbox.into(),
            behind: 0,
            is_dry: false,
        }
    }

    /// Adds an archive or a loose folder. Loaded items that it overrides are replaced.
    pub fn mount(&mut self, mount: impl Into<Mount>) -> MountId {
        self.review.begin();
        self.mounts.add(mount.into())
    }

    /// Takes a mount away. Its loaded items are replaced from the others, or fail.
    pub fn unmount(&mut self, mount: MountId) -> Option<Mount> {
        self.review.begin();
        self.mounts.remove(mount)
    }

    /// Loads the `T` called `name`, with all that its `Ref`s lead to.
    ///
    /// If a load list has that name, all is fetched at once.
    pub fn load<T: Item>(&mut self, name: &str) -> Handle<T> {
        self.load_with(name, Priority::Normal)
    }

    /// As [`load`](Self::load), at any priority. A load that exists only ever has its own raised.
    pub fn load_with<T: Item>(&mut self, name: &str, priority: Priority) -> Handle<T> {
        let item = Ref::named(name);
        Handle::new(self.request(Key::Item(item.id()), Some(name), priority), item)
    }

    /// Loads the item that a `SoftRef` or a `Ref` names. The load of a null one fails.
    pub fn load_ref<T: Item>(&mut self, item: impl Into<Ref<T>>, priority: Priority) -> Handle<T> {
        let item = item.into();
        Handle::new(self.request(Key::Item(item.id()), None, priority), item)
    }

    /// Loads the roots of the load list called `name`, such as those of a region.
    pub fn load_list(&mut self, name: &str, priority: Priority) -> Load {
        self.request(Key::List(crate::archive::name_hash(name)), Some(name), priority)
    }

    /// Loads items of any types under one handle.
    pub fn load_all(
        &mut self,
        items: impl IntoIterator<Item = ItemId>,
        priority: Priority,
    ) -> Load {
        self.request(Key::Items(items.into_iter().collect()), None, priority)
    }

    /// The item, once it is ready. [`storage`](Self::storage) then has all that it needs too.
    #[must_use]
    pub fn get<T: Item>(&self, handle: &Handle<T>) -> Option<&T> {
        self.storage.get(handle.reference()).filter(|_| handle.is_ready())
    }

    /// As [`get`](Self::get), for a frame that passes errors on with `?`.
    ///
    /// # Errors
    /// If the load has failed.
    pub fn try_get<T: Item>(&self, handle: &Handle<T>) -> Result<Option<&T>, LoadError> {
        handle.error().map_or_else(|| Ok(self.get(handle)), Err)
    }

    /// Loads the items of `language` from now on, and of `fallback` where that lacks one. Those that
    /// are loaded are replaced as the new ones arrive. Until this is called, no language is loaded.
    pub fn set_language(&mut self, language: Language, fallback: Option<Language>) {
        self.mounts.languages = Languages { primary: Some(language), fallback };
        self.review.begin();
    }

    /// The language that was last set.
    #[must_use]
    pub fn language(&self) -> Option<Language> {
        self.mounts.languages.primary
    }

    /// Tries again every item that has failed. The loads that need one are loading again at once.
    pub fn retry(&mut self) {
        self.requests.all.values().for_each(Request::expect_retry);
        self.review.begin();
    }

    /// Whether a mount has the item, in the current language.
    #[must_use]
    pub fn exists(&self, item: impl Into<ItemId>) -> bool {
        !self.mounts.find(item.into()).is_empty()
    }

    /// The raw file called `name`, such as music.
    #[must_use]
    pub fn file(&self, name: &str) -> Option<RawFile> {
        self.mounts.file(name, &self.scheduler)
    }

    /// The items that could not be found, read or stored since the last call, also those whose old
    /// version still serves. Only the latest [`MAX_ERRORS`](crate::limits::MAX_ERRORS) are kept.
    pub fn take_errors(&mut self) -> Vec<LoadError> {
        self.errors.drain(..).collect()
    }

    /// Where the items are.
    #[must_use]
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// The same, for hooks, edits, readers and defragmentation.
    pub fn storage_mut(&mut self) -> &mut Storage {
        &mut self.storage
    }

    /// What reads for it: for music, pauses, the read log and the virtual clock.
    #[must_use]
    pub fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("assets", &self.assets.len())
            .field("reading", &self.flights.len())
            .field("storage", &self.storage)
            .finish_non_exhaustive()
    }
}
