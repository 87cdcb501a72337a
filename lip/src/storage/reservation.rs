//! The second step of a load, on any thread: checks, decompresses and relocates its blocks.

use super::{
    inspect::needs,
    memory::Place,
    options::blame,
    pending::{Stub, Ticket},
    plan::Arrival,
};
use crate::{
    AlignedBytes, BlockEntry, Error, ErrorKind, ItemId, ItemType, UnitHead,
    format::{BlockRecord, Group, Head},
    load::{Contents, Scratch, for_each_reference, load_item},
};
use alloc::vec::Vec;
use core::{
    fmt,
    sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize, Ordering},
};

/// Room in a [`Storage`](super::Storage) for one unit, waiting for its blocks.
///
/// Any threads may [`fill`](Self::fill) it, at once and in any order, before the storage's owner
/// [commits](super::Storage::commit) it. Dropping it cancels the load, and its room returns at the
/// storage's next call.
#[must_use]
pub struct Reservation(pub(super) Stub);

/// Invariant: each `place` has room for what is put there, with its alignment. A block's bytes are
/// touched only by the thread that has set it `FILLING`, and once all blocks of a group are `FILLED`,
/// only by the thread that counted the last. Once it is `loaded`, they are only read.
pub(super) struct Work {
    blocks: Vec<BlockWork>,
    groups: Vec<GroupWork>,
    items: Vec<ItemWork>,
    /// Where `blocks` and `items` start in the head.
    first_block: usize,
    first_item: usize,
}

struct BlockWork {
    group: usize,
    /// Where it decompresses to. Without one, its items are copied to their own berths.
    place: Option<Place>,
    state: AtomicU8,
}

const EMPTY: u8 = 0;
const FILLING: u8 = 1;
const FILLED: u8 = 2;
const UNNEEDED: u8 = 3;

struct GroupWork {
    group: Group,
    unfilled: AtomicUsize,
    /// Whether its items are loaded values, or none is needed.
    loaded: AtomicBool,
}

struct ItemWork {
    /// `None` if it is not needed.
    ty: Option<&'static ItemType>,
    place: Place,
    last_reference: AtomicU32,
    runtimes: AtomicBool,
}

impl Ticket {
    pub(super) fn work(&self) -> &Work {
        self.work.get().expect("a reservation has its work")
    }
}

impl Work {
    /// `berths` has each berth's place, and whether its group decompresses into it.
    pub(super) fn new(ticket: &Ticket, arrivals: &[Arrival], berths: &[(Place, bool)]) -> Self {
        let (head, scope) = (ticket.head.view(), &ticket.scope);
        let (first_block, first_item) = (scope.blocks.start, scope.items.start);
        let item = |arrival: &Arrival| {
            let (ty, place) = match *arrival {
                Arrival::New { ty, berth, offset, .. } => {
                    (Some(ty), Place(berths[berth as usize].0.0.wrapping_add(offset as usize)))
                }
                _ => (None, Place::NONE),
            };
            ItemWork {
                ty,
                place,
                last_reference: AtomicU32::new(0),
                runtimes: AtomicBool::new(false),
            }
        };
        let count = scope.blocks.len();
        let (mut blocks, mut groups) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for group in scope.groups(&ticket.head) {
            let arrivals = &arrivals[group.items.start - first_item..][..group.items.len()];
            let berth = arrivals.iter().find_map(|arrival| match *arrival {
                Arrival::New { berth, .. } => Some(berths[berth as usize]),
                _ => None,
            });
            let mut place = berth.filter(|&(_, direct)| direct).map(|(place, _)| place);
            for block in &head.blocks()[group.blocks.clone()] {
                let state = AtomicU8::new(if berth.is_some() { EMPTY } else { UNNEEDED });
                blocks.push(BlockWork { group: groups.len(), place, state });
                place = place.map(|place| Place(place.0.wrapping_add(block.raw_size())));
            }
            let unfilled = AtomicUsize::new(group.blocks.len());
            groups.push(GroupWork { group, unfilled, loaded: AtomicBool::new(berth.is_none()) });
        }
        Self { blocks, groups, items: arrivals.iter().map(item).collect(), first_block, first_item }
    }

    /// A block that keeps the load from being committed.
    pub(super) fn unfinished_block(&self) -> Option<usize> {
        let work = self.groups.iter().find(|group| !group.loaded.load(Ordering::Acquire))?;
        let mut blocks = work.group.blocks.clone();
        blocks
            .find(|&block| {
                self.blocks[block - self.first_block].state.load(Ordering::Relaxed) != FILLED
            })
            .or(Some(work.group.blocks.start))
    }

    /// Where arrival `index`, which is new, is and what it holds, once no block is unfinished.
    #[inline]
    pub(super) fn loaded_item(&self, index: usize) -> (Place, Contents) {
        let item = &self.items[index];
        let last_reference = item.last_reference.load(Ordering::Relaxed);
        (item.place, Contents { last_reference, runtimes: item.runtimes.load(Ordering::Relaxed) })
    }
}

impl Reservation {
    /// # Safety
    /// The places in `work` are the reservation's own until it is dropped or committed.
    pub(super) unsafe fn new(stub: Stub, work: Work) -> Self {
        assert!(stub.work.set(work).is_ok(), "a load is sealed once");
        Self(stub)
    }

    /// The head of the unit.
    #[must_use]
    pub fn head(&self) -> &UnitHead {
        &self.0.head
    }

    /// The blocks that are still to be filled, in the order of the file. One whose items the
    /// storage has already is not among them.
    pub fn blocks(&self) -> impl Iterator<Item = BlockEntry> {
        let work = self.0.work();
        let blocks = self.0.scope.blocks(self.head()).zip(&work.blocks);
        blocks.filter(|(_, work)| work.state.load(Ordering::Relaxed) == EMPTY).map(|(it, _)| it)
    }

    /// What [`Storage::needs`](super::Storage::needs) will say of the item at `index` of the head,
    /// if this load has filled and relocated it.
    #[must_use]
    pub fn needs(&self, index: usize) -> Option<Vec<ItemId>> {
        let work = self.0.work();
        let item = work.items.get(index.checked_sub(work.first_item)?)?;
        let group = work.groups.partition_point(|it| it.group.items.end <= index);
        let ty = item.ty.filter(|_| work.groups[group].loaded.load(Ordering::Acquire))?;
        if item.last_reference.load(Ordering::Relaxed) == 0 {
            return Some(Vec::new());
        }
        // SAFETY: its group is loaded, so nothing writes to it until the commit, which takes `self`.
        Some(needs(|visit| unsafe { for_each_reference(ty.ty(), item.place.0, visit) }))
    }

    /// Checks the stored bytes of block `index`, decompresses them into their final place, and
    /// relocates each item that this completes. A block that is not needed is only checked.
    ///
    /// # Errors
    /// If `stored` is damaged, in which case the block can be filled again from another copy. If an
    /// item is not a valid value, the load can only be dropped.
    pub fn fill(&self, index: usize, stored: &[u8]) -> Result<(), Error> {
        self.fill_with(index, stored, &mut Scratch::default())
    }

    /// As [`fill`](Self::fill), for a profiler: calls `relocating` once the bytes are in place.
    ///
    /// # Errors
    /// As for [`fill`](Self::fill).
    pub fn fill_in_stages(
        &self,
        index: usize,
        stored: &[u8],
        relocating: impl FnOnce(),
    ) -> Result<(), Error> {
        self.fill_by(index, &mut Scratch::default(), |record, raw| {
            record.unpack(index, stored, raw).map(|()| relocating())
        })
    }

    pub(super) fn fill_with(
        &self,
        index: usize,
        stored: &[u8],
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        self.fill_by(index, scratch, |record, raw| record.unpack(index, stored, raw))
    }

    /// Has `produce` overwrite the raw bytes of block `index`, if they are needed, and goes on from there.
    pub(super) fn fill_by(
        &self,
        index: usize,
        scratch: &mut Scratch,
        produce: impl FnOnce(&BlockRecord, Option<&mut [u8]>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (head, work) = (self.0.head.view(), self.0.work());
        let attempt = || {
            let block = work.blocks.get(index.wrapping_sub(work.first_block));
            let block = block.ok_or(ErrorKind::NotFillable { block: index })?;
            let (record, group) = (&head.blocks()[index], &work.groups[block.group]);
            match block.state.compare_exchange(EMPTY, FILLING, Ordering::Acquire, Ordering::Relaxed)
            {
                Ok(_) => {}
                Err(UNNEEDED) => return produce(record, None),
                Err(_) => return Err(ErrorKind::NotFillable { block: index }.into()),
            }
            let produced = match block.place {
                // SAFETY: by the invariant of `Work`, as this thread has set the block `FILLING`.
                Some(place) => produce(record, Some(unsafe { place.bytes(record.raw_size()) })),
                None => AlignedBytes::zeroed(record.raw_size(), 1).and_then(|mut raw| {
                    produce(record, Some(&mut raw))?;
                    // SAFETY: as above. A block without a place holds whole items.
                    unsafe { work.scatter(&head, &group.group, &raw) };
                    Ok(())
                }),
            };
            block.state.store(if produced.is_ok() { FILLED } else { EMPTY }, Ordering::Release);
            produced?;
            if group.unfilled.fetch_sub(1, Ordering::AcqRel) == 1 {
                // SAFETY: this thread has counted the group's last block.
                unsafe { work.load_group(&head, group, scratch) }?;
            }
            Ok(())
        };
        attempt().map_err(|error| blame(self.0.name.as_deref(), error))
    }
}

impl Work {
    /// Copies the needed items of `group` from `raw` to their berths.
    ///
    /// # Safety
    /// The caller has set the group's only block `FILLING`.
    unsafe fn scatter(&self, head: &Head<'_>, group: &Group, raw: &[u8]) {
        for (item, record) in self.items[group.items.start - self.first_item..]
            .iter()
            .zip(&head.items()[group.items.clone()])
        {
            let bytes = &raw[record.offset()..][..record.geometry().size()];
            if item.ty.is_some() {
                // SAFETY: by the invariant, the berth has room for the item, and is this thread's.
                unsafe { item.place.bytes(bytes.len()) }.copy_from_slice(bytes);
            }
        }
    }

    /// # Safety
    /// The caller has counted the last block of `group`.
    unsafe fn load_group(
        &self,
        head: &Head<'_>,
        group: &GroupWork,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let records = head.items();
        for index in group.group.items.clone() {
            let (item, record) = (&self.items[index - self.first_item], &records[index]);
            let Some(ty) = item.ty else { continue };
            // SAFETY: by the invariant the item's bytes are aligned and ours, and a parsed head has no
            // items that overlap. Every byte of a pool is initialised.
            let contents = unsafe {
                load_item(&ty.passes, item.place.0, record.geometry(), Some(head), scratch)
            }
            .map_err(|error| error.in_item(record.id(), head.name(index)))?;
            item.last_reference.store(contents.last_reference, Ordering::Relaxed);
            item.runtimes.store(contents.runtimes, Ordering::Relaxed);
        }
        group.loaded.store(true, Ordering::Release);
        Ok(())
    }
}

impl fmt::Debug for Reservation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reservation").field(self.head()).finish()
    }
}
