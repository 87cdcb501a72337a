//! The second step of a load, on any thread: checks, decompresses and relocates its blocks.

use super::{
    inspect::needs,
    memory::PoolPtr,
    options::with_unit_name,
    pending::{LoadToken, SharedLoad},
    plan::ItemPlan,
};
use crate::{
    BlockEntry, Error, ErrorKind, ItemId, ItemType, UnitHead,
    format::{BlockReader, BlockSource, Group, Head},
    load::{Contents, RootLast, Scratch, for_each_reference, load_item},
};
use alloc::vec::Vec;
use core::{
    fmt,
    sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize, Ordering},
};
use lip_codec::Output;

/// Room in a [`Storage`](super::Storage) for one unit, waiting for its blocks.
///
/// Any threads may [`fill`](Self::fill) its blocks, at once and in any order, before the storage's
/// owner [commits](super::Storage::commit) it. Dropping it cancels the load, and its room is freed
/// at the storage's next [`reclaim`](super::Storage::reclaim).
///
/// ```
/// use lip::{Storage, UnitHead, storage::LoadOptions};
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[repr(C)]
/// # struct Wicket { width: f32 }
/// # let mut writer = lip::UnitWriter::new(lip::Target::HOST);
/// # let gate = writer.add("gate", &Wicket { width: 4.0 })?;
/// # let bytes = writer.into_bytes()?;
/// let mut storage = Storage::with_capacity(1 << 20);
/// let head = UnitHead::parse(&bytes, bytes.len() as u64)?;
/// let reservation = storage.reserve(&head, &LoadOptions::new())?;
/// for block in reservation.blocks() {
///     reservation.fill(block.index, &bytes[block.offset as usize..][..block.stored_size])?;
/// }
/// assert!(storage.get(gate).is_none());
///
/// storage.commit(reservation)?;
/// assert_eq!(storage[gate].width, 4.0);
/// # Ok::<(), lip::Error>(())
/// ```
#[must_use]
pub struct Reservation(pub(super) LoadToken);

/// The progress of filling one reservation, which all filling threads share.
///
/// Invariants:
/// - Each item's `destination` is aligned for the item, has room for its layout in a pool, and
///   overlaps no other item. Each block's `destination` has room for the block's raw size.
/// - A block's bytes are touched only by the thread that has set it `FILLING`.
/// - Once all blocks of a group are `FILLED`, its bytes are touched only by the thread that counted
///   the last block.
/// - Once a group is `loaded`, its bytes are only read, until the commit.
pub(super) struct FillState {
    blocks: Vec<BlockFill>,
    groups: Vec<GroupFill>,
    items: Vec<ItemFill>,
    /// Where `blocks` and `items` start in the head.
    first_block: usize,
    first_item: usize,
}

/// The working memory of one thread that fills blocks.
#[derive(Default)]
pub(super) struct FillBuffers {
    reader: BlockReader,
    /// The raw bytes of a block that has no `destination`.
    raw: Vec<u8>,
    pub(super) scratch: Scratch,
}

struct BlockFill {
    group: usize,
    /// Where the block decompresses to. If `None`, it decompresses to a buffer, from which each
    /// item's bytes are copied to that item's `destination`.
    destination: Option<PoolPtr>,
    /// The block's offset in the raw bytes of its group.
    start: usize,
    state: AtomicU8,
}

const EMPTY: u8 = 0;
const FILLING: u8 = 1;
/// The block's bytes are in the pool, but its group has not counted it yet.
const PLACED: u8 = 2;
const FILLED: u8 = 3;
const UNNEEDED: u8 = 4;

struct GroupFill {
    group: Group,
    unfilled: AtomicUsize,
    /// Whether all the group's needed items have passed the load pass. True from the start if none
    /// is needed.
    loaded: AtomicBool,
}

struct ItemFill {
    /// `None` if the item is not needed.
    ty: Option<&'static ItemType>,
    destination: PoolPtr,
    last_reference: AtomicU32,
    runtimes: AtomicBool,
}

impl SharedLoad {
    pub(super) fn fill_state(&self) -> &FillState {
        self.fill_state.get().expect("a reservation has its work")
    }
}

impl FillState {
    /// `allocations` has each allocation's address, and whether its group decompresses straight
    /// into it.
    pub(super) fn new(
        shared: &SharedLoad,
        item_plans: &[ItemPlan],
        allocations: &[(PoolPtr, bool)],
    ) -> Self {
        let (head, scope) = (shared.head.view(), &shared.scope);
        let (first_block, first_item) = (scope.blocks.start, scope.items.start);
        let item = |item_plan: &ItemPlan| {
            let (ty, destination) = match *item_plan {
                ItemPlan::New { ty, allocation, offset, .. } => (
                    Some(ty),
                    PoolPtr(allocations[allocation as usize].0.0.wrapping_add(offset as usize)),
                ),
                _ => (None, PoolPtr::NULL),
            };
            ItemFill {
                ty,
                destination,
                last_reference: AtomicU32::new(0),
                runtimes: AtomicBool::new(false),
            }
        };
        let count = scope.blocks.len();
        let (mut blocks, mut groups) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for group in scope.groups(&shared.head) {
            let item_plans = &item_plans[group.items.start - first_item..][..group.items.len()];
            let first_new = item_plans.iter().zip(&head.items()[group.items.clone()]).find_map(
                |pair| match pair {
                    (&ItemPlan::New { allocation, ty, .. }, record) => {
                        Some((allocations[allocation as usize], ty, record))
                    }
                    _ => None,
                },
            );
            // For a direct allocation: the offset from which the group's raw bytes keep their order
            // in the pool, and the address of the byte at that offset.
            let in_order = match first_new {
                Some(((destination, true), ty, record)) => {
                    let root_last = RootLast::of(ty.ty(), record.geometry());
                    Some((root_last.map_or(0, RootLast::data_start), destination))
                }
                _ => None,
            };
            let mut start = 0usize;
            for block in &head.blocks()[group.blocks.clone()] {
                let state = AtomicU8::new(if first_new.is_some() { EMPTY } else { UNNEEDED });
                let destination = in_order.and_then(|(from, destination)| {
                    Some(PoolPtr(destination.0.wrapping_add(start.checked_sub(from)?)))
                });
                blocks.push(BlockFill { group: groups.len(), destination, start, state });
                start += block.raw_size();
            }
            let unfilled = AtomicUsize::new(group.blocks.len());
            groups.push(GroupFill {
                group,
                unfilled,
                loaded: AtomicBool::new(first_new.is_none()),
            });
        }
        Self {
            blocks,
            groups,
            items: item_plans.iter().map(item).collect(),
            first_block,
            first_item,
        }
    }

    /// The index of a block that keeps the load from being committed, if there is any.
    pub(super) fn unfinished_block(&self) -> Option<usize> {
        let unloaded = self.groups.iter().find(|group| !group.loaded.load(Ordering::Acquire))?;
        let mut blocks = unloaded.group.blocks.clone();
        blocks
            .find(|&block| {
                self.blocks[block - self.first_block].state.load(Ordering::Relaxed) != FILLED
            })
            .or(Some(unloaded.group.blocks.start))
    }

    /// The address and contents of the load's item `index`. The item must be new, and no block may
    /// be unfinished.
    #[inline]
    pub(super) fn loaded_item(&self, index: usize) -> (PoolPtr, Contents) {
        let item = &self.items[index];
        let last_reference = item.last_reference.load(Ordering::Relaxed);
        (
            item.destination,
            Contents { last_reference, runtimes: item.runtimes.load(Ordering::Relaxed) },
        )
    }
}

impl Reservation {
    /// # Safety
    /// `fill_state` meets its invariants, and nothing else uses its destinations until the
    /// reservation is dropped or committed.
    pub(super) unsafe fn new(token: LoadToken, fill_state: FillState) -> Self {
        assert!(token.fill_state.set(fill_state).is_ok(), "a load is sealed once");
        Self(token)
    }

    /// The head of the unit.
    #[must_use]
    pub fn head(&self) -> &UnitHead {
        &self.0.head
    }

    /// The blocks that are still to be filled, in the order of the file. A block is left out if the
    /// load needs none of its items.
    pub fn blocks(&self) -> impl Iterator<Item = BlockEntry> {
        let fill_state = self.0.fill_state();
        let blocks = self.0.scope.blocks(self.head()).zip(&fill_state.blocks);
        blocks
            .filter(|(_, fill_state)| fill_state.state.load(Ordering::Relaxed) == EMPTY)
            .map(|(it, _)| it)
    }

    /// What [`Storage::needs`](super::Storage::needs) will return for the item at `index` of the
    /// head. `None` unless this load has filled and relocated that item.
    #[must_use]
    pub fn needs(&self, index: usize) -> Option<Vec<ItemId>> {
        let fill_state = self.0.fill_state();
        let item = fill_state.items.get(index.checked_sub(fill_state.first_item)?)?;
        let group = fill_state.groups.partition_point(|it| it.group.items.end <= index);
        let ty = item.ty.filter(|_| fill_state.groups[group].loaded.load(Ordering::Acquire))?;
        if item.last_reference.load(Ordering::Relaxed) == 0 {
            return Some(Vec::new());
        }
        // SAFETY: the `Acquire` above saw that the group is loaded, so the item is a loaded `ty`
        // that nothing writes to until the commit, which consumes `self`. Its root is at
        // `destination`, because a `RootLast` item has no references.
        Some(needs(|visit| unsafe { for_each_reference(ty.ty(), item.destination.0, visit) }))
    }

    /// Checks the stored bytes of block `index`, decompresses them into their final place, and
    /// relocates each item that this completes. A block that is not needed is only checked.
    ///
    /// # Errors
    /// If `stored` is damaged, in which case the block can be filled again from another copy. If an
    /// item is not a valid value, the load can only be dropped.
    pub fn fill(&self, index: usize, stored: &[u8]) -> Result<(), Error> {
        self.fill_in_stages(index, stored, || ())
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
        self.fill_from(index, BlockSource::Bytes(stored), &mut FillBuffers::default(), relocating)
    }

    /// Whether block `index` is uncompressed, and goes to the pool in one piece.
    #[doc(hidden)] // For `lip-stream`, as the next two are.
    #[must_use]
    pub fn can_read_in_place(&self, index: usize) -> bool {
        self.block(index).is_ok_and(|block| {
            block.destination.is_some() && self.head().view().blocks()[index].is_raw()
        })
    }

    /// The first half of [`fill`](Self::fill): calls `read` to write the stored bytes, and checks
    /// them.
    #[doc(hidden)]
    #[cfg(feature = "std")]
    pub fn read_in_place(
        &self,
        index: usize,
        read: &mut dyn FnMut(&mut [u8]) -> std::io::Result<()>,
    ) -> Result<(), Error> {
        let placed = self.write_block(index, BlockSource::Read(read), &mut FillBuffers::default());
        placed.map_err(|error| with_unit_name(self.0.name.as_deref(), error))
    }

    /// The second half of [`fill`](Self::fill): relocates each item that block `index` completes.
    #[doc(hidden)]
    pub fn relocate(&self, index: usize) -> Result<(), Error> {
        let counted = self.count_block(index, &mut Scratch::default());
        counted.map_err(|error| with_unit_name(self.0.name.as_deref(), error))
    }

    /// Both halves of `fill`, for a block from any source. Calls `relocating` between them.
    pub(super) fn fill_from(
        &self,
        index: usize,
        source: BlockSource<'_>,
        buffers: &mut FillBuffers,
        relocating: impl FnOnce(),
    ) -> Result<(), Error> {
        let filled = self.write_block(index, source, buffers).and_then(|()| {
            relocating();
            self.count_block(index, &mut buffers.scratch)
        });
        filled.map_err(|error| with_unit_name(self.0.name.as_deref(), error))
    }

    fn block(&self, index: usize) -> Result<&BlockFill, ErrorKind> {
        let fill_state = self.0.fill_state();
        let block = fill_state.blocks.get(index.wrapping_sub(fill_state.first_block));
        block.ok_or(ErrorKind::NotFillable { block: index })
    }

    /// Checks block `index`, and puts its raw bytes in the pool if they are needed.
    fn write_block(
        &self,
        index: usize,
        source: BlockSource<'_>,
        buffers: &mut FillBuffers,
    ) -> Result<(), Error> {
        let FillBuffers { reader, raw, .. } = buffers;
        let (head, fill_state, block) =
            (self.0.head.view(), self.0.fill_state(), self.block(index)?);
        let record = &head.blocks()[index];
        let read =
            |output: Option<&mut Output<'_>>| reader.read(record, index, source, output).map(drop);
        match block.state.compare_exchange(EMPTY, FILLING, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => {}
            Err(UNNEEDED) => return read(None),
            Err(_) => return Err(ErrorKind::NotFillable { block: index }.into()),
        }
        let (size, group) = (record.raw_size(), &fill_state.groups[block.group].group);
        let placed = match block.destination {
            // SAFETY: by the invariants of `FillState`, `destination` has room for `size` bytes,
            // and they are ours because this thread has set the block `FILLING`. Any other call for
            // this block fails above, even a re-entrant one. After a panic in `read` the block
            // stays `FILLING`, so its group is never loaded.
            Some(destination) => read(Some(&mut unsafe { destination.bytes(size) }.into())),
            None => {
                raw.clear();
                let room =
                    raw.try_reserve(size).map_err(|_| Error::from(ErrorKind::OutOfMemory { size }));
                room.and_then(|()| Output::append(raw, size, |output| read(Some(output))))
                    // SAFETY: this thread has set the block `FILLING`, and `raw` is its bytes.
                    .map(|()| unsafe { fill_state.scatter(&head, group, block.start, raw) })
            }
        };
        block.state.store(if placed.is_ok() { PLACED } else { EMPTY }, Ordering::Release);
        placed
    }

    /// Counts block `index`, whose bytes are in the pool. If it is the last of its group to be
    /// counted, runs the load pass on the group's items.
    fn count_block(&self, index: usize, scratch: &mut Scratch) -> Result<(), Error> {
        let (fill_state, block) = (self.0.fill_state(), self.block(index)?);
        match block.state.compare_exchange(PLACED, FILLED, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => {}
            Err(UNNEEDED) => return Ok(()),
            Err(_) => return Err(ErrorKind::NotFillable { block: index }.into()),
        }
        let group = &fill_state.groups[block.group];
        if group.unfilled.fetch_sub(1, Ordering::AcqRel) == 1 {
            // SAFETY: each block goes from `PLACED` to `FILLED` once, so exactly one call brings
            // the count to 0. Through `AcqRel` it sees the bytes of every block.
            unsafe { fill_state.load_group(&self.0.head.view(), group, scratch) }?;
        }
        Ok(())
    }
}

impl FillState {
    /// Copies the bytes of needed items from `raw` to their destinations. `raw` is the block at
    /// offset `start` of `group`.
    ///
    /// # Safety
    /// The caller has set that block `FILLING`, and `raw` is no longer than the block.
    unsafe fn scatter(&self, head: &Head<'_>, group: &Group, start: usize, raw: &[u8]) {
        let items = &self.items[group.items.start - self.first_item..];
        for (item, record) in items.iter().zip(&head.items()[group.items.clone()]) {
            let (Some(ty), geometry) = (item.ty, record.geometry()) else { continue };
            let in_file_order = [(0..geometry.size(), 0), (0..0, 0)];
            for (part, offset) in
                RootLast::of(ty.ty(), geometry).map_or(in_file_order, RootLast::parts)
            {
                let (from, to) = (record.offset() + part.start, record.offset() + part.end);
                let shared = from.max(start)..to.min(start + raw.len());
                if !shared.is_empty() {
                    let destination =
                        PoolPtr(item.destination.0.wrapping_add(offset + (shared.start - from)));
                    // SAFETY: `shared` lies within `part`, and by the invariants the item's
                    // destination has room for `part` at `offset`. The blocks of a group do not
                    // overlap, and nor do an item's parts in a pool, so no other block writes to
                    // these bytes.
                    let bytes = unsafe { destination.bytes(shared.len()) };
                    bytes.copy_from_slice(&raw[shared.start - start..shared.end - start]);
                }
            }
        }
    }

    /// # Safety
    /// The caller has counted the last block of `group`.
    unsafe fn load_group(
        &self,
        head: &Head<'_>,
        group: &GroupFill,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let records = head.items();
        for index in group.group.items.clone() {
            let (item, record) = (&self.items[index - self.first_item], &records[index]);
            let Some(ty) = item.ty else { continue };
            let (geometry, start) = (record.geometry(), item.destination.0);
            // SAFETY: by the invariants, `start` is aligned, and the item's bytes are ours and
            // overlap no other item's. Every byte of a pool is initialised. A `RootLast` layout was
            // made for this `ty` and geometry.
            let loaded = unsafe {
                match RootLast::of(ty.ty(), geometry) {
                    Some(layout) => layout.load(ty.ty(), start).map(|()| Contents::default()),
                    None => load_item(&ty.passes, start, geometry, Some(head), scratch),
                }
            };
            let contents = loaded.map_err(|error| error.in_item(record.id(), head.name(index)))?;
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
