//! Reads a unit item by item, with no Rust type and no more memory than an item or a block needs.

mod all_items;
mod find;
mod schema;

#[cfg(feature = "std")]
pub use schema::schema_paths;

use self::schema::SchemaState;
use super::{
    Body, Data, OwnedValue, ReferenceNames, UnitItem, item::OriginalBlocks,
    reference_names::UnitNames,
};
use crate::{
    Checksums, Error, ItemId, UnitHead,
    format::{BlockReader, StoredGroup, StoredUnit, TypeRecord},
    schema::Schema,
    storage::Parts,
};
use alloc::{
    borrow::Cow,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::{fmt, ops::Range};

/// A unit of any target, open for reading. Opening reads only its head.
///
/// ```
/// use lip::{Block, Target, UnitWriter, value::UnitReader};
///
/// let mut unit = UnitWriter::new(Target::BE32);
/// unit.add("sky", &Block::<16>::from([1, 2, 3]))?;
///
/// let mut unit = UnitReader::from_bytes(unit.into_bytes()?)?;
/// let index = unit.find("Sky")?;
/// assert_eq!(unit.item(index)?.name(), Some("sky"));
/// assert_eq!(unit.head().target(), Target::BE32);
/// # Ok::<(), lip::Error>(())
/// ```
pub struct UnitReader<'a> {
    head: UnitHead,
    stored: StoredUnit<'a>,
    parts: Parts,
    types: Arc<[TypeRecord]>,
    names: Arc<UnitNames>,
    last_group: Option<SharedGroup>,
    schema: SchemaState,
    blocks: BlockReader,
    file: Option<String>,
    #[cfg(feature = "std")]
    path: Option<std::path::PathBuf>,
}

/// The last group with several items that was read, cached for its other items.
struct SharedGroup {
    number: usize,
    raw: Vec<u8>,
    stored: Option<Arc<StoredGroup>>,
}

impl<'a> UnitReader<'a> {
    fn with_head(head: UnitHead, stored: StoredUnit<'a>) -> Self {
        Self {
            parts: Parts::new(head.clone()),
            types: head.view().types().into(),
            names: UnitNames::of(&head),
            head,
            stored,
            last_group: None,
            schema: SchemaState::Unread,
            blocks: BlockReader::default(),
            file: None,
            #[cfg(feature = "std")]
            path: None,
        }
    }

    /// Opens a unit in memory.
    ///
    /// # Errors
    /// If the unit's head is damaged.
    pub fn from_bytes(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        Ok(Self::with_head(UnitHead::parse(&bytes, bytes.len() as u64)?, StoredUnit::Bytes(bytes)))
    }

    /// Opens the unit that fills `source` from its start to its end.
    ///
    /// # Errors
    /// If the unit's head is damaged, or reading fails.
    #[cfg(feature = "std")]
    pub fn new(mut source: impl std::io::Read + std::io::Seek + Send + 'a) -> Result<Self, Error> {
        let size = source.seek(std::io::SeekFrom::End(0))?;
        source.rewind()?;
        Ok(Self::with_head(
            UnitHead::read(&mut source, size)?,
            StoredUnit::Stream(alloc::boxed::Box::new(source)),
        ))
    }

    /// Opens the unit at `path`. A stripped unit takes its schema from a file in its folder: for
    /// `castle.fr.lip`, the first that exists of `castle.fr.schema`, `castle.schema` and
    /// `types.schema`.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    #[cfg(feature = "std")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unit = std::fs::File::open(path).map_err(Error::from).and_then(Self::new);
        let unit = unit.map_err(|error| error.in_file(path.display()))?;
        Ok(Self { path: Some(path.into()), ..unit.named(path.display()) })
    }

    /// Sets the file name that errors show for this unit.
    #[must_use]
    pub fn named(self, file: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    /// Reads values by `schema`, in place of any that the unit has.
    #[must_use]
    pub fn with_schema(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: SchemaState::Given(schema.into()), ..self }
    }

    /// Sets whether the CRC-32s of blocks are verified. Skip them to see what is left of a damaged
    /// block. Its values are still checked.
    #[must_use]
    pub fn checksums(self, checksums: Checksums) -> Self {
        Self { blocks: BlockReader::new(checksums), last_group: None, ..self }
    }

    /// The byte range in the unit of the blocks that hold item number `index`.
    ///
    /// # Panics
    /// If the unit has no item of that number.
    #[must_use]
    pub fn stored_range(&self, index: usize) -> Range<u64> {
        self.parts.get(self.group_of(index)).expect("the unit has the item").stored()
    }

    /// Adds this unit's file name to `error`, unless the error names a file already.
    #[must_use]
    pub fn blame(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }

    /// The unit's head, with its tables.
    #[must_use]
    pub fn head(&self) -> &UnitHead {
        &self.head
    }

    /// The number of items in the unit.
    #[must_use]
    pub fn item_count(&self) -> usize {
        self.head.items().len()
    }

    /// The bytes of item number `index`, decompressed but not checked as a value.
    ///
    /// # Errors
    /// If the item's blocks are damaged, or reading fails.
    ///
    /// # Panics
    /// If the unit has no item of that number.
    pub fn bytes(&mut self, index: usize) -> Result<Vec<u8>, Error> {
        self.read(index).map(|(bytes, _)| bytes)
    }

    fn read(&mut self, index: usize) -> Result<(Vec<u8>, OriginalBlocks), Error> {
        let record = self.head.view().items()[index];
        let number = self.group_of(index);
        let part = self.parts.get(number).expect("each item is in a part");
        let shared = match self.last_group.take() {
            Some(last) if last.number == number => last,
            _ => {
                let head = self.head.view();
                let (blocks, start) = (part.block_indices(), part.stored().start);
                let read = self.stored.unpack(&head, blocks, start, &mut self.blocks);
                let (raw, stored) = read.map_err(|error| self.blame_item(index, error))?;
                SharedGroup { number, raw, stored: stored.map(Arc::new) }
            }
        };
        if part.item_indices().len() == 1 {
            return Ok((
                shared.raw,
                shared.stored.map_or(OriginalBlocks::None, OriginalBlocks::Own),
            ));
        }
        let SharedGroup { raw, stored, .. } = self.last_group.insert(shared);
        let original = stored
            .as_ref()
            .map(Arc::downgrade)
            .map_or(OriginalBlocks::None, OriginalBlocks::Shared);
        Ok((raw[record.offset()..][..record.geometry().size()].to_vec(), original))
    }

    fn blame_item(&self, index: usize, error: Error) -> Error {
        let head = self.head.view();
        self.blame(error.in_item(head.items()[index].id(), head.name(index)))
    }

    /// Item number `index`. Its value is checked if there is a schema. Reading items in order
    /// decompresses each block once.
    ///
    /// # Errors
    /// If the item or the schema is damaged, or reading fails.
    ///
    /// # Panics
    /// If the unit has no item of that number.
    pub fn item(&mut self, index: usize) -> Result<UnitItem, Error> {
        let (schema, (bytes, original)) = (self.schema()?, self.read(index)?);
        let (head, target) = (self.head.view(), self.head.target());
        let record = head.items()[index];
        let (ty, geometry) = (record.id().ty, record.geometry());
        let check_listed = |id| head.version_of(id).map(drop).map_err(Error::from);
        let body = check_listed(ty).and_then(|()| match schema {
            Some(schema) => {
                let root = schema.root(ty).expect("the schema has every listed type");
                let mut data = Data::check(&schema, root, bytes, geometry, target)?;
                data.names = ReferenceNames::of_unit(self.names.clone());
                data.implementors.iter().try_for_each(|&it| check_listed(schema[it].id))?;
                Ok(Body::Checked(OwnedValue::new(schema, data)))
            }
            None => Ok(Body::Opaque {
                ty,
                bytes: bytes.into(),
                geometry,
                target,
                types: self.types.clone(),
            }),
        });
        let former = head.former_ids(record.id()).map(ItemId::name_hash);
        Ok(UnitItem {
            former_names: former
                .map(|it| (it, head.reference_name(it).map(String::from)))
                .collect(),
            original,
            class: record.class(),
            transient: record.is_transient(),
            name_hash: record.id().name_hash(),
            name: head.name(index).map(String::from),
            body: body.map_err(|error| self.blame_item(index, error))?,
        })
    }

    /// The number of the group of blocks that item number `index` is in.
    pub(super) fn group_of(&self, index: usize) -> usize {
        self.parts.number_of(index)
    }
}

impl fmt::Debug for UnitReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitReader").field("file", &self.file).field("head", &self.head).finish()
    }
}
