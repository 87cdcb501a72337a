//! Lets other threads follow `Ref`s while the storage continues to load and unload.
//!
//! Readers share a snapshot: a copy of the asset table that never changes while one of them is
//! alive. The storage keeps the snapshots, and brings an idle one up to date by replaying the slots
//! that have changed. Each version of a snapshot is numbered by an *epoch*.

use super::{
    Lock, Storage,
    ledger::Ledger,
    lock::Pins,
    record::RecordId,
    table::{Slot, Table},
    tables::Sparse,
};
use crate::{Item, ItemId, Ref};
use alloc::{collections::VecDeque, sync::Arc, vec::Vec};
use core::{fmt, ops::Range};

/// The items of a [`Storage`] as they were at one moment, for another thread.
///
/// The items that a reader sees stay valid for as long as it lives, whatever is unloaded or
/// replaced meanwhile. It does not see later loads. Clones are cheap.
///
/// While any reader is alive, nothing is edited, and nothing is moved unless [that is
/// allowed](Storage::set_moves_under_readers). So take a reader for each frame, and drop it when
/// that frame is drawn.
///
/// ```
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[repr(C)]
/// # struct Archway { width: f32 }
/// # let mut writer = lip::UnitWriter::new(lip::Target::HOST);
/// # let gate = writer.add("gate", &Archway { width: 4.0 })?;
/// # let mut storage = lip::Storage::with_capacity(1 << 20);
/// # let unit = storage.load_bytes(&writer.into_bytes()?)?;
/// let reader = storage.reader();
/// storage.unload(unit)?;
/// assert!(storage.get(gate).is_none());
///
/// let render_thread = std::thread::spawn(move || reader.get(gate).unwrap().width);
/// assert_eq!(render_thread.join().unwrap(), 4.0);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone)]
pub struct Reader(Arc<SharedTable>);

/// Invariant: while a `Reader` shares this table, the storage does not overwrite, edit or free the
/// items that it points at.
struct SharedTable {
    table: Table,
    pins: Pins,
}

impl Reader {
    /// The item, if it was loaded when the reader was made.
    #[must_use]
    #[inline]
    pub fn get<T: Item>(&self, reference: Ref<T>) -> Option<&T> {
        // SAFETY: by the invariant of `SharedTable`, whose pins also keep the memory.
        self.0.table.find(reference).map(|(_, root)| unsafe { root.as_ref() })
    }

    /// Whether the item counted as loaded when the reader was made. A released item does.
    #[must_use]
    pub fn contains(&self, item: impl Into<ItemId>) -> bool {
        self.0.table.record_by_any_id(item).is_some()
    }

    /// Every item of one type, in no particular order.
    pub fn iter<T: Item>(&self) -> impl Iterator<Item = (Ref<T>, &T)> {
        // SAFETY: as in `get`.
        self.0.table.all().map(|(reference, root)| (reference, unsafe { root.as_ref() }))
    }

    /// Locks the item, so that it stays valid after the reader is dropped.
    #[must_use]
    pub fn lock<T: Item>(&self, reference: Ref<T>) -> Option<Lock<T>> {
        // SAFETY: by the invariant of `SharedTable`. The storage checks readers before locks, so if
        // it finds this reader gone, it also finds the lock.
        unsafe { self.0.pins.lock(&self.0.table, reference) }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

struct Snapshot {
    view: Arc<SharedTable>,
    epoch: u64,
    /// The slots that have changed since the snapshot was last brought up to date, or `None` if it
    /// cannot catch up or a fresh copy would be cheaper.
    changed: Option<Vec<Slot>>,
    /// Retired records that wait for this snapshot's readers to be dropped.
    waiting_records: Vec<RecordId>,
}

impl Snapshot {
    /// Whether the snapshot has a reader. If not, every access through its readers has finished,
    /// and only the storage can make another.
    fn is_alive(&mut self) -> bool {
        Arc::get_mut(&mut self.view).is_none()
    }
}

#[derive(Default)]
pub(super) struct Snapshots {
    all: Vec<Snapshot>,
    /// The epoch of the next snapshot.
    epoch: u64,
    /// For each record, the epochs in which the table has pointed at its bytes. The end is valid
    /// only once the record is retired. Nothing is stored until the storage has had a reader.
    visible: Sparse<Range<u64>>,
}

impl Snapshots {
    /// Notes that the table points at a new record.
    #[inline]
    pub(super) fn mark_visible(&mut self, record: RecordId) {
        if self.epoch > 0 {
            self.visible.entry(record).start = self.epoch;
        }
    }

    /// Notes that the table no longer points at a record's bytes.
    #[inline]
    pub(super) fn mark_hidden(&mut self, record: RecordId) {
        if self.epoch > 0 {
            self.visible.entry(record).end = self.epoch;
        }
    }

    /// Notes that every snapshot so far that has `record` may point at the bytes of `old_copy`.
    pub(super) fn mark_old_copy_hidden(&mut self, old_copy: RecordId, record: RecordId) {
        let start = self.visible.get(record).map_or(0, |epochs| epochs.start);
        *self.visible.entry(old_copy) = start..self.epoch;
    }

    pub(super) fn any_alive(&mut self) -> bool {
        self.all.iter_mut().any(Snapshot::is_alive)
    }

    /// Notes that `slot` has changed. `slots` is the number of slots in the table.
    #[inline]
    pub(super) fn note_changed_slot(&mut self, slot: Slot, slots: usize) {
        for snapshot in &mut self.all {
            match &mut snapshot.changed {
                Some(changed) if changed.len() <= 4 * slots + 64 => changed.push(slot),
                _ => snapshot.changed = None,
            }
        }
    }

    /// Keeps every snapshot from being reused, after a change that replaying slots would miss.
    pub(super) fn invalidate_all(&mut self) {
        self.all.iter_mut().for_each(|snapshot| snapshot.changed = None);
    }

    /// If a live reader can see the retired `record`, adds the record to that reader's snapshot's
    /// `waiting_records` and returns `true`.
    #[inline]
    pub(super) fn wait_for_readers(&mut self, record: RecordId) -> bool {
        let Some(visible) = self.visible.get(record) else { return false };
        for snapshot in &mut self.all {
            if visible.contains(&snapshot.epoch) && snapshot.is_alive() {
                snapshot.waiting_records.push(record);
                return true;
            }
        }
        false
    }

    /// Moves the records whose readers are gone to `due`, and drops idle snapshots that cannot be
    /// reused.
    pub(super) fn collect(&mut self, due: &mut VecDeque<RecordId>) {
        self.all.retain_mut(|snapshot| {
            if snapshot.is_alive() {
                return true;
            }
            due.extend(snapshot.waiting_records.drain(..));
            snapshot.changed.is_some()
        });
    }
}

impl Storage {
    /// A view of the items as they are now, which another thread can own.
    ///
    /// The first reader copies the asset table. So does a later one, if the table has changed and
    /// every earlier copy still has a reader. Otherwise an idle copy is reused, and the cost is in
    /// proportion to the changes since its last use.
    #[must_use]
    pub fn reader(&mut self) -> Reader {
        self.reclaim();
        let Ledger { table, pins, snapshots, due, .. } = &mut self.ledger;
        let backlog = |snapshot: &Snapshot| snapshot.changed.as_ref().map(Vec::len);
        if let Some(current) = snapshots.all.iter().find(|snapshot| backlog(snapshot) == Some(0)) {
            return Reader(current.view.clone());
        }
        let epoch = snapshots.epoch;
        snapshots.epoch += 1;
        let idle = snapshots.all.iter_mut().filter_map(|snapshot| {
            (backlog(snapshot).is_some() && !snapshot.is_alive()).then_some(snapshot)
        });
        let Some(snapshot) = idle.max_by_key(|snapshot| snapshot.epoch) else {
            let view = Arc::new(SharedTable { table: table.clone(), pins: pins.clone() });
            snapshots.all.push(Snapshot {
                view: view.clone(),
                epoch,
                changed: Some(Vec::new()),
                waiting_records: Vec::new(),
            });
            return Reader(view);
        };
        let view = Arc::get_mut(&mut snapshot.view).expect("the snapshot is idle");
        for slot in snapshot.changed.iter_mut().flat_map(|changed| changed.drain(..)) {
            view.table.copy_slot(table, slot);
        }
        view.pins.catch_up(pins);
        due.extend(snapshot.waiting_records.drain(..));
        snapshot.epoch = epoch;
        Reader(snapshot.view.clone())
    }
}
