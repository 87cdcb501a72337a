//! Queues what happens to items, until the engine comes for it with its context in hand.

use super::ledger::RecordId;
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
pub(super) struct Notices {
    /// Those that have been sent `Loaded`, and not yet `Unloading`.
    following: Mask,
    /// Those that have taken `Loaded` without failing.
    pub(super) initialised: Mask,
    /// Those that have a `Moved` in their queue.
    moved: Mask,
    queued: u8,
}

impl Notices {
    #[inline]
    pub(super) fn is_done(&self) -> bool {
        self.queued == 0
    }
}

pub(super) struct Listener {
    /// The type of its context, or `None` for the one that takes events of every item.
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

    /// Holds new notices back until `hand_over`.
    pub(super) fn withhold(&mut self) {
        self.withholding = true;
    }

    pub(super) fn hand_over(&mut self) {
        self.withholding = false;
        self.all.iter_mut().for_each(|listener| listener.withheld = 0);
    }

    /// Sends `Loaded` to the listeners that want a record and do not follow it yet.
    #[inline]
    pub(super) fn welcome(&mut self, record: RecordId, ty: &ItemType, notices: &mut Notices) {
        for index in 0..self.all.len() {
            let listener = &self.all[index];
            let wanted =
                listener.context.is_none() || listener.hooks.contains_key(&ty.ty().rust_id());
            if wanted && notices.following & 1 << index == 0 {
                notices.following |= 1 << index;
                self.send(1 << index, Notice::Loaded, record, notices);
            }
        }
    }

    /// Sends a notice to a record's followers. Moves that nobody has seen yet count as one, and
    /// `Unloading` is the last.
    #[inline]
    pub(super) fn notify(&mut self, notice: Notice, record: RecordId, notices: &mut Notices) {
        let to = match notice {
            Notice::Moved => {
                notices.following & !core::mem::replace(&mut notices.moved, notices.following)
            }
            Notice::Unloading => core::mem::take(&mut notices.following),
            Notice::Loaded | Notice::Replaced => notices.following,
        };
        if to != 0 {
            self.send(to, notice, record, notices);
        }
    }

    fn send(&mut self, to: Mask, notice: Notice, record: RecordId, notices: &mut Notices) {
        for (_, listener) in
            self.all.iter_mut().enumerate().filter(|(index, _)| to & 1 << index != 0)
        {
            listener.queue.push_back((notice, record));
            listener.withheld += usize::from(self.withholding);
            notices.queued += 1;
        }
    }

    /// The notices that a listener can take now.
    pub(super) fn ready(&self, listener: usize) -> impl Iterator<Item = (Notice, RecordId)> {
        let Listener { queue, withheld, .. } = &self.all[listener];
        queue.iter().take(queue.len() - withheld).copied()
    }

    /// Takes the first of `ready` out of the queue. `notices` are those of its record.
    pub(super) fn pop(&mut self, listener: usize, notices: &mut Notices) {
        if let Some((notice, _)) = self.all[listener].queue.pop_front() {
            notices.queued -= 1;
            if notice == Notice::Moved {
                notices.moved &= !(1 << listener);
            }
        }
    }
}
