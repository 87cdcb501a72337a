//! Writes a single value as a unit, which loads without a storage.

use super::{
    Fit, HostItem, UnitWriter,
    file::ItemBytes,
    files::NewItem,
    item::Buffers,
    types::{TypeTable, UsedType},
};
use crate::{
    AlignedBytes, Error, ItemId, Lip, MemoryClass, Target,
    format::{BlockRecord, Geometry, ItemRecord, Tables, TypeRecord},
    load::Passes,
};

/// The size of a head with one type, one item and one block. If the head turns out to have another
/// size, the item has to be moved.
const USUAL_HEAD: usize = 128;

/// Writes `value` for this machine as one raw, aligned block, without schema or names.
///
/// Use this function for a network packet or a tool's cache. [`load`](crate::load()) reads the
/// result.
///
/// # Errors
/// If the value exceeds a [limit](crate::limits), fails its own validation, or has a weak pointer
/// with an invalid path.
pub fn to_bytes<T: Lip>(value: &T) -> Result<AlignedBytes, Error> {
    let mut writer = ValueWriter::new();
    let align = writer.unit(value)?;
    Ok(AlignedBytes::realigned(writer.buffers.bytes, align))
}

/// As [`to_bytes`], with the value's schema. [`migrate`](crate::migrate) can then load it after its
/// type has changed or on another target, and tools can open it. It suits a save game.
///
/// # Errors
/// As for [`to_bytes`].
pub fn to_bytes_with_schema<T: Lip>(value: &T) -> Result<AlignedBytes, Error> {
    let item = HostItem::of(value)?;
    let mut unit = UnitWriter::single_value(Target::HOST);
    let new = NewItem {
        id: ItemId { ty: T::ID, ..ItemId::NULL },
        name: None,
        class: MemoryClass::Main,
        transient: false,
        language: None,
        fit: Fit::BlockSize,
    };
    let types = UsedType::all(const { &Passes::of::<T>() }, &item.implementors);
    let bytes =
        ItemBytes { bytes: &item.bytes, geometry: item.geometry, arrays: &[], original: None };
    unit.files.store(&new, bytes, types)?;
    unit.files.common.note_references(item.reference_names);
    Ok(AlignedBytes::realigned(unit.into_bytes()?, item.geometry.align()))
}

/// Writes one value after another as [`to_bytes`] does, but reuses its buffers.
///
/// ```
/// let mut writer = lip::ValueWriter::new();
/// for tick in 0..3u32 {
///     let packet = writer.write(&tick)?;
///     assert_eq!(*lip::load::<u32>(packet)?, tick);
/// }
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Default)]
pub struct ValueWriter {
    buffers: Buffers,
}

impl ValueWriter {
    /// A writer that has not allocated anything yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores equal strings of a value once. Units get smaller, and writing slower.
    #[must_use]
    pub fn intern_strings(mut self) -> Self {
        self.buffers.strings.intern = true;
        self
    }

    /// Writes `value`, and returns the unit's bytes, which are valid until the next call.
    ///
    /// # Errors
    /// As for [`to_bytes`].
    pub fn write<T: Lip>(&mut self, value: &T) -> Result<&[u8], Error> {
        self.unit(value)?;
        Ok(&self.buffers.bytes)
    }

    /// Writes the unit into the buffer, and returns the alignment that the unit needs.
    fn unit<T: Lip>(&mut self, value: &T) -> Result<usize, Error> {
        self.buffers.bytes.clear();
        self.buffers.bytes.reserve(USUAL_HEAD + 256);
        self.buffers.bytes.resize(USUAL_HEAD, 0);
        let item = self.buffers.write(value)?;
        self.add_head(const { &Passes::of::<T>() }, item).map(|()| item.align())
    }

    fn add_head(&mut self, root: &'static Passes, item: Geometry) -> Result<(), Error> {
        let Buffers { bytes, implementors, .. } = &mut self.buffers;
        let (one, all);
        let types: &[_] = if implementors.is_empty() {
            one = [TypeRecord::new(root.ty.id(), root.ty.version())];
            &one
        } else {
            let mut table = TypeTable::default();
            table.add(UsedType::all(root, implementors))?;
            all = table.records();
            &all
        };
        let id = ItemId { ty: root.ty.id(), ..ItemId::NULL };
        let tables = Tables {
            types,
            items: &[ItemRecord::new(id, item, 0, MemoryClass::Main, false)],
            blocks: &[BlockRecord::raw(&bytes[USUAL_HEAD..], 1)],
            ..Tables::default()
        };
        let head = tables.size(item.align())?;
        if head != USUAL_HEAD {
            // Reserve room for a later realignment too, so that the buffer grows only once.
            bytes.reserve_exact(head + item.align());
            bytes.splice(..USUAL_HEAD, core::iter::repeat_n(0, head));
        }
        tables.write(Target::HOST, &mut bytes[..head]);
        Ok(())
    }
}

impl core::fmt::Debug for ValueWriter {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("ValueWriter").finish_non_exhaustive()
    }
}
