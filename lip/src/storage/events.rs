//! Delivers queued notices to the engine, as events.

use super::{
    Storage,
    ledger::Ledger,
    listeners::Notice,
    record::{Flag, Record},
};
use crate::{Error, Item, ItemId, Ref, schema::Type, types::RawRef};
use core::{any::TypeId, convert::Infallible, fmt};

/// Something that has happened to an item, from [`Storage::drain_events`].
///
/// ```
/// use lip::storage::Event;
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[repr(C)]
/// # struct Turnstile { width: f32 }
/// # let mut writer = lip::UnitWriter::new(lip::Target::HOST);
/// # let gate = writer.add("gate", &Turnstile { width: 4.0 })?;
/// # let mut storage = lip::Storage::with_capacity(1 << 20);
/// # let unit = storage.load_bytes(&writer.into_bytes()?)?;
/// storage.enable_events()?;
/// let mut loaded = Vec::new();
/// storage.drain_events(|event, _| {
///     if let Event::Loaded(item) = event {
///         loaded.push(item.id());
///     }
/// });
/// assert_eq!(loaded, [gate.id()]);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The item is in the table, and so is the rest of its unit.
    Loaded(AnyItem<'a>),
    /// The item of the preceding `Loaded` event replaces an older version.
    #[non_exhaustive]
    Replaced {
        /// The new version.
        item: AnyItem<'a>,
        /// The loaded items that refer to it, whose `Runtime` slots may be out of date.
        referrers: &'a [ItemId],
    },
    /// The item has moved, once or more, so addresses kept from it are stale.
    Moved(AnyItem<'a>),
    /// The item has left the table, and no reader or lock can reach it. Its bytes are freed after
    /// this event.
    Unloading(AnyItem<'a>),
}

/// One version of an item of any type.
#[derive(Clone, Copy)]
pub struct AnyItem<'a> {
    ledger: &'a Ledger,
    record: &'a Record,
}

impl<'a> AnyItem<'a> {
    /// The item's id.
    #[must_use]
    pub fn id(&self) -> ItemId {
        self.ledger.id(self.record)
    }

    /// The item's type.
    #[must_use]
    pub fn ty(&self) -> &'static Type {
        self.record.ty.ty()
    }

    /// A reference to the item, if it is a `T`.
    #[must_use]
    pub fn reference<T: Item>(&self) -> Option<Ref<T>> {
        let (id, slot) = (self.id(), self.record.slot);
        (self.ty().rust_id() == TypeId::of::<T>()).then_some(Ref::from_raw(RawRef { id, slot }))
    }

    /// The value, if it is a `T` and has not been released.
    #[must_use]
    pub fn get<T: Item>(&self) -> Option<&'a T> {
        let readable = self.reference::<T>().is_some()
            && self.record.span.is_some()
            && !self.record.is(Flag::Released);
        // SAFETY: a record with a span is a loaded value of its type, whose `TypeId` `reference` has
        // compared. The ledger is borrowed for `'a`.
        readable.then(|| unsafe { &*self.record.root.0.cast::<T>() })
    }

    /// Whether this version is unloading while a newer one is loaded.
    #[must_use]
    pub fn is_superseded(&self) -> bool {
        self.record.is(Flag::Unloaded) && self.ledger.record_of(self.id()).is_some()
    }
}

impl fmt::Debug for AnyItem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.ty(), self.id())
    }
}

impl Storage {
    /// Starts to queue [`Event`]s, beginning with a `Loaded` for each item that is loaded already.
    ///
    /// From then on an unloaded item keeps its bytes until its events have been drained.
    ///
    /// # Errors
    /// If the storage has [`MAX_LISTENERS`](crate::limits::MAX_LISTENERS) already.
    pub fn enable_events(&mut self) -> Result<(), Error> {
        self.ledger.listeners.find_or_add(None)?;
        self.ledger.referrers.enable(&self.ledger.records);
        self.announce_loaded_items();
        Ok(())
    }

    /// Calls `each` with the queued events in order. An item that is loaded and unloaded again
    /// between two calls causes no event.
    pub fn drain_events(&mut self, mut each: impl FnMut(Event<'_>, &Self)) {
        let Some(listener) = self.ledger.listeners.find(None) else { return };
        self.ledger.referrers.catch_up(&self.ledger.records);
        let Ok(_) = self.deliver::<Infallible>(listener, usize::MAX, |notice, item, storage| {
            let referrers;
            let event = match notice {
                Notice::Loaded => Event::Loaded(item),
                Notice::Replaced => {
                    referrers = storage.ledger.referrers.of(item.id(), &storage.ledger);
                    Event::Replaced { item, referrers: &referrers }
                }
                Notice::Moved => Event::Moved(item),
                Notice::Unloading => Event::Unloading(item),
            };
            each(event, storage);
            Ok(true)
        });
    }

    /// Queues `Loaded` for every loaded item, to each listener that wants the item and has not had
    /// that notice.
    pub(super) fn announce_loaded_items(&mut self) {
        let Ledger { table, records, listeners, .. } = &mut self.ledger;
        for id in table.records() {
            listeners.announce_loaded(id, records[id].ty);
        }
    }

    /// Passes up to `budget` notices to `take`. Returns whether none is left to deliver.
    ///
    /// An item gets later notices only if `take` has returned `true` for its `Loaded`. Each notice
    /// leaves the queue before `take` sees it, so a panic in `take` loses only that notice.
    pub(super) fn deliver<E>(
        &mut self,
        listener: usize,
        budget: usize,
        mut take: impl FnMut(Notice, AnyItem<'_>, &Self) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let (mut left, mut result) = (budget, Ok(()));
        self.reclaim();
        while left > 0 && result.is_ok() {
            let Ledger { records, listeners, due, .. } = &mut self.ledger;
            let Some((notice, id)) = listeners.ready(listener).next() else { break };
            let record = &records[id];
            listeners.pop(listener);
            if record.is_retired() {
                due.push_back(id);
            }
            let initialised = listeners.has_initialised(listener, id);
            let wanted = match notice {
                Notice::Loaded => !record.is(Flag::Unloaded),
                Notice::Replaced | Notice::Moved => initialised && !record.is(Flag::Unloaded),
                Notice::Unloading => initialised,
            };
            if wanted {
                left -= 1;
                let item = AnyItem { ledger: &self.ledger, record: &self.ledger.records[id] };
                result = take(notice, item, self).map(|taken| {
                    if taken && notice == Notice::Loaded {
                        self.ledger.listeners.note_initialised(listener, id);
                    }
                });
            }
            self.release_requested();
            // Freeing one item can drop the lock on another, which then has a notice too.
            if self.ledger.listeners.ready(listener).next().is_none() {
                self.reclaim();
            }
        }
        self.reclaim();
        result.map(|()| self.ledger.listeners.ready(listener).next().is_none())
    }
}
