//! Locks an item whose type is known only at run time, so that any thread can write it to a unit.

use super::{Storage, lock::Pin, memory::PoolPtr, record::Flag};
use crate::{Error, ErrorKind, Item, ItemId, ItemOptions, ItemType, Ref, UnitWriter};
use core::fmt;

/// A pointer to [`export`] for one item type, which its `ItemType` stores.
pub(crate) type Export = unsafe fn(&AnyLock, &mut UnitWriter, Option<&str>) -> Result<(), Error>;

/// # Safety
/// The locked item is a `T`.
pub(crate) unsafe fn export<T: Item>(
    lock: &AnyLock,
    unit: &mut UnitWriter,
    name: Option<&str>,
) -> Result<(), Error> {
    let reference = Ref::<T>::from_id(lock.id).expect("an item's id has its type");
    // SAFETY: by the caller's promise and the invariant of `AnyLock`. The storage leaves a pinned
    // item alone, and the pin keeps its memory.
    unit.add_as(reference, name, unsafe { &*lock.root.0.cast::<T>() }, lock.options)
}

/// A [`Lock`](super::Lock) on an item of any type, from [`Storage::lock_any`].
pub struct AnyLock {
    id: ItemId,
    ty: &'static ItemType,
    /// Invariant: a loaded `ty` that is not released, and that `_pin` locks.
    root: PoolPtr,
    size: usize,
    options: ItemOptions,
    _pin: Pin,
}

impl AnyLock {
    /// The item's size in bytes, including all that it owns.
    #[must_use]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds the item, with its edits, to `unit` under its own id. `name` is only a label and does
    /// not change the id: pass the result of [`Storage::name_of`].
    ///
    /// # Errors
    /// As for [`UnitWriter::add`].
    pub fn add_to(&self, unit: &mut UnitWriter, name: Option<&str>) -> Result<(), Error> {
        // SAFETY: the item is a `ty`, and `ItemType::of` made `export` for that type.
        unsafe { (self.ty.export)(self, unit, name) }
    }
}

impl fmt::Debug for AnyLock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyLock({}, {})", self.ty.ty(), self.id)
    }
}

impl Storage {
    /// Locks an item of any type, so that it is not moved, edited or freed.
    ///
    /// # Errors
    /// If the item is not loaded, or has been released.
    pub fn lock_any(&self, id: ItemId) -> Result<AnyLock, Error> {
        let number = self.loaded(id)?;
        let record = &self.ledger.records[number];
        if record.is(Flag::Released) {
            return Err(self.item_error(id, ErrorKind::Released));
        }
        let class = self.arenas[record.arena()].class;
        Ok(AnyLock {
            id,
            ty: record.ty,
            root: record.root,
            size: record.size(),
            options: ItemOptions::new().class(class).transient(record.is(Flag::Transient)),
            _pin: self.ledger.pins.pin(number),
        })
    }
}
