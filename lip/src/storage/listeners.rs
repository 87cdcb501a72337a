//! Queues notices of what happens to items, until the engine runs its hooks or drains its events.
//!
//! There is one listener for each type of hook context, and one for events.

use super::{record::RecordId, tables::Sparse};
use crate::{ErrorKind, ItemType, limits::MAX_LISTENERS};
use alloc::{boxed::Box, collections::VecDeque, vec::Vec};
use core::any::{Any, TypeId};
use hashbrown::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notice {
    Loaded,
    Replaced,
    Moved,
    Unloading,
}

/// One bit for each listener.
type Mask = u16;
const _: () = assert!(MAX_LISTENERS <= Mask::BITS as usize);

/// What the listeners have been told of one record.
#[derive(Default)]
struct Notices {
    /// The listeners that have been sent `Loaded`, and not yet `Unloading`.
    following: Mask,
    /// The listeners that have handled `Loaded` without failing.
    initialised: Mask,
    /// The listeners that have a `Moved` in their queue.
    moved: Mask,
    /// How many notices of the record are in all queues together.
    queued: u8,
}

pub(super) struct Listener {
    /// The type of the hooks' context, or `None` for the listener that takes events of every item.
    context: Option<TypeId>,
    /// By item type, the function that calls its hooks.
    pub(super) hooks: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
    queue: VecDeque<(Notice, RecordId)>,
    /// How many notices at the back of the queue wait for the end of a commit.
    withheld: usize,
}

#[derive(Default)]
pub(super) struct Listeners {
    pub(super) all: Vec<Listener>,
    withholding: bool,
    /// Indexed by record. A page is allocated only if a listener has wanted one of its records.
    notices: Sparse<Notices>,
}

impl Listeners {
    pub(super) fn find(&self, context: Option<TypeId>) -> Option<usize> {
        self.all.iter().position(|listener| listener.context == context)
    }

    pub(super) fn find_or_add(&mut self, context: Option<TypeId>) -> Result<usize, ErrorKind> {
        match self.find(context) {
            Some(listener) => Ok(listener),
            None if self.all.len() == MAX_LISTENERS => Err(ErrorKind::TooManyListeners),
            None => {
                self.all.push(Listener {
                    context,
                    hooks: HashMap::new(),
                    queue: VecDeque::new(),
                    withheld: 0,
                });
                Ok(self.all.len() - 1)
            }
        }
    }

    /// Holds new notices back until `stop_withholding`, so that hooks see only whole units.
    pub(super) fn start_withholding(&mut self) {
        self.withholding = true;
    }

    pub(super) fn stop_withholding(&mut self) {
        self.withholding = false;
        self.all.iter_mut().for_each(|listener| listener.withheld = 0);
    }

    /// Sends `Loaded` to the listeners that want a record and do not follow it yet.
    #[inline]
    pub(super) fn announce_loaded(&mut self, record: RecordId, ty: &ItemType) {
        for index in 0..self.all.len() {
            let listener = &self.all[index];
            if listener.context.is_some() && !listener.hooks.contains_key(&ty.ty().rust_id()) {
                continue;
            }
            let following = &mut self.notices.entry(record).following;
            if *following & 1 << index == 0 {
                *following |= 1 << index;
                self.send(1 << index, Notice::Loaded, record);
            }
        }
    }

    /// Sends a notice to the listeners that follow a record. A listener has at most one `Moved` of
    /// it queued, and gets nothing after `Unloading`.
    #[inline]
    pub(super) fn notify(&mut self, notice: Notice, record: RecordId) {
        let Some(notices) = self.notices.get_mut(record) else { return };
        let to = match notice {
            Notice::Moved => {
                let already_queued = core::mem::replace(&mut notices.moved, notices.following);
                notices.following & !already_queued
            }
            Notice::Unloading => core::mem::take(&mut notices.following),
            Notice::Loaded | Notice::Replaced => notices.following,
        };
        if to != 0 {
            self.send(to, notice, record);
        }
    }

    fn send(&mut self, to: Mask, notice: Notice, record: RecordId) {
        for (_, listener) in
            self.all.iter_mut().enumerate().filter(|(index, _)| to & 1 << index != 0)
        {
            listener.queue.push_back((notice, record));
            if self.withholding {
                listener.withheld += 1;
            }
            self.notices.entry(record).queued += 1;
        }
    }

    /// Whether no queue has a notice of `record`.
    #[inline]
    pub(super) fn all_delivered(&self, record: RecordId) -> bool {
        self.notices.get(record).is_none_or(|notices| notices.queued == 0)
    }

    /// Clears the state of a record whose notices have all been delivered, so that its id can be
    /// reused.
    #[inline]
    pub(super) fn forget(&mut self, record: RecordId) {
        if let Some(notices) = self.notices.get_mut(record) {
            *notices = Notices::default();
        }
    }

    /// Whether `listener` has taken the `Loaded` of `record` without failing.
    pub(super) fn has_initialised(&self, listener: usize, record: RecordId) -> bool {
        self.notices.get(record).is_some_and(|notices| notices.initialised & 1 << listener != 0)
    }

    pub(super) fn note_initialised(&mut self, listener: usize, record: RecordId) {
        self.notices.entry(record).initialised |= 1 << listener;
    }

    /// The notices that a listener can take now.
    pub(super) fn ready(&self, listener: usize) -> impl Iterator<Item = (Notice, RecordId)> {
        let Listener { queue, withheld, .. } = &self.all[listener];
        queue.iter().take(queue.len() - withheld).copied()
    }

    /// Takes the first of `ready` out of the queue.
    pub(super) fn pop(&mut self, listener: usize) {
        if let Some((notice, record)) = self.all[listener].queue.pop_front() {
            let notices = self.notices.entry(record);
            notices.queued -= 1;
            if notice == Notice::Moved {
                notices.moved &= !(1 << listener);
            }
        }
    }
}
