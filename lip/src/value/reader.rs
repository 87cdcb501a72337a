//! Reads a unit item by item, with no Rust type and no more memory than an item or a block needs.

use super::{Body, Data, OwnedValue, UnitItem};
use crate::{
    Checksums, Error, ErrorKind, ItemId, UnitHead, UnitWriter,
    format::{Group, Stored, TypeRecord},
    schema::Schema,
    write::Fit,
};
use alloc::{
    borrow::Cow,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::{fmt, ops::Range};
use hashbrown::HashSet;

/// A unit of any target, open for reading. Opening reads only its head.
pub struct UnitReader<'a> {
    head: UnitHead,
    stored: Stored<'a>,
    /// Each group, and where its first block starts.
    groups: Vec<(Group, u64)>,
    types: Arc<[TypeRecord]>,
    /// The raw bytes of the group of several items that was last read, and its number.
    last_group: Option<(usize, Vec<u8>)>,
    schema: SchemaState,
    checksums: Checksums,
    file: Option<String>,
    #[cfg(feature = "std")]
    path: Option<std::path::PathBuf>,
}

enum SchemaState {
    Unread,
    Given(Arc<Schema>),
    /// It is known to describe the unit's types.
    Checked(Arc<Schema>),
    Absent,
}

/// Where the schema of the stripped unit at `path` is looked for, in order.
#[cfg(feature = "std")]
#[must_use]
pub fn schema_paths(path: &std::path::Path) -> [std::path::PathBuf; 3] {
    let common = path.with_extension("").with_extension("schema");
    [path.with_extension("schema"), common, path.with_file_name("types.schema")]
}

impl<'a> UnitReader<'a> {
    fn with_head(head: UnitHead, stored: Stored<'a>) -> Self {
        let starts: Vec<_> = head.blocks().map(|block| block.offset).collect();
        let groups = head.view().groups().map(|group| (group.clone(), starts[group.blocks.start]));
        Self {
            groups: groups.collect(),
            types: head.view().types().into(),
            head,
            stored,
            last_group: None,
            schema: SchemaState::Unread,
            checksums: Checksums::Verify,
            file: None,
            #[cfg(feature = "std")]
            path: None,
        }
    }

    /// Opens a unit in memory.
    ///
    /// # Errors
    /// If its head is damaged.
    pub fn from_bytes(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        Ok(Self::with_head(UnitHead::parse(&bytes, bytes.len() as u64)?, Stored::Bytes(bytes)))
    }

    /// Opens the unit that is all of `source`.
    ///
    /// # Errors
    /// If its head is damaged, or reading fails.
    #[cfg(feature = "std")]
    pub fn new(mut source: impl std::io::Read + std::io::Seek + Send + 'a) -> Result<Self, Error> {
        let size = source.seek(std::io::SeekFrom::End(0))?;
        source.rewind()?;
        Ok(Self::with_head(UnitHead::read(&mut source, size)?, Stored::stream(source)))
    }

    /// Opens the unit at `path`. If `castle.fr.lip` is stripped, its schema is the first there is of
    /// `castle.fr.schema`, `castle.schema` and `types.schema` in its folder.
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

    /// Gives the unit a name for errors to call it by.
    #[must_use]
    pub fn named(self, file: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    /// Reads values by `schema`, in place of any that the unit has.
    #[must_use]
    pub fn with_schema(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: SchemaState::Given(schema.into()), ..self }
    }

    /// Says whether the CRC-32s of blocks are verified. Skipping them shows what is left of a
    /// damaged block, whose values are still checked.
    #[must_use]
    pub fn checksums(self, checksums: Checksums) -> Self {
        Self { checksums, last_group: None, ..self }
    }

    /// Where in the unit the blocks are that hold item number `index`.
    ///
    /// # Panics
    /// If the unit has no item of that number.
    #[must_use]
    pub fn stored_range(&self, index: usize) -> Range<u64> {
        let (group, start) = &self.groups[self.group_of(index)];
        let blocks = &self.head.view().blocks()[group.blocks.clone()];
        *start..start + blocks.iter().map(|block| block.stored_size() as u64).sum::<u64>()
    }

    /// Makes `error` name this unit's file, unless it names one already.
    #[must_use]
    pub fn blame(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }

    /// Its tables.
    #[must_use]
    pub fn head(&self) -> &UnitHead {
        &self.head
    }

    /// The schema that its values are read by, if it is not stripped or has been given one.
    ///
    /// # Errors
    /// If that schema is damaged, or describes other versions of the unit's types.
    pub fn schema(&mut self) -> Result<Option<Arc<Schema>>, Error> {
        let found = match &self.schema {
            SchemaState::Checked(schema) => return Ok(Some(schema.clone())),
            SchemaState::Absent => return Ok(None),
            SchemaState::Given(schema) => Some(schema.clone()),
            SchemaState::Unread => self.find_schema().map_err(|it| self.blame(it))?.map(Arc::new),
        };
        if let Some(schema) = &found
            && let Some(other) =
                self.types.iter().find(|it| schema.version(it.id()) != Some(it.version()))
        {
            let name = schema.root(other.id()).map(|root| schema[root].name.clone());
            let name = name.unwrap_or_else(|| other.id().to_string());
            return Err(self.blame(ErrorKind::SchemaMismatch { name }.into()));
        }
        self.schema = found.clone().map_or(SchemaState::Absent, SchemaState::Checked);
        Ok(found)
    }

    fn find_schema(&self) -> Result<Option<Schema>, Error> {
        if !self.head.is_stripped() {
            return self.head.view().schema().map(Some);
        }
        #[cfg(feature = "std")]
        if let Some(path) = &self.path {
            let mut places = schema_paths(path).into_iter();
            return places.find(|it| it.is_file()).map(Schema::open).transpose();
        }
        Ok(None)
    }

    /// The number of the item that `text` stands for: its name in any spelling, `Type:name` where
    /// several types have that name, or its id as [`ItemId`] displays it.
    ///
    /// # Errors
    /// If there is no such item, or there are several.
    pub fn find(&mut self, text: &str) -> Result<usize, Error> {
        let schema = self.schema()?;
        let matching = |is_it: &dyn Fn(ItemId) -> bool| -> Vec<_> {
            self.head.items().enumerate().filter(|(_, item)| is_it(item.id)).collect()
        };
        let name_hash = ItemId::new(ItemId::NULL.ty, text).name_hash();
        let mut found = matching(&|id| id.name_hash() == name_hash);
        if found.is_empty() {
            let typed =
                schema.as_ref().zip(text.split_once(':')).and_then(|(schema, (ty, name))| {
                    Some(ItemId::new(schema[schema.root_named(ty)?].id, name))
                });
            let id = typed.or_else(|| text.parse().ok());
            found = matching(&|it| Some(it) == id);
        }
        let type_name = |id: ItemId| {
            let name = schema.as_ref().and_then(|it| Some(it[it.root(id.ty)?].name.clone()));
            name.unwrap_or_else(|| id.to_string())
        };
        let kind = match found[..] {
            [(index, _)] => return Ok(index),
            [] => ErrorKind::NoSuchItem { name: text.into() },
            _ => {
                let types = found.iter().map(|(_, item)| type_name(item.id)).collect();
                ErrorKind::AmbiguousItem { name: text.into(), types }
            }
        };
        Err(self.blame(kind.into()))
    }

    /// The bytes of item number `index`, decompressed but not checked as a value.
    ///
    /// # Errors
    /// If its blocks are damaged, or reading fails.
    ///
    /// # Panics
    /// If the unit has no item of that number.
    pub fn bytes(&mut self, index: usize) -> Result<Vec<u8>, Error> {
        let record = self.head.view().items()[index];
        let number = self.group_of(index);
        let (group, start) = &self.groups[number];
        let raw = match self.last_group.take() {
            Some((last, raw)) if last == number => raw,
            _ => {
                let raw = self.stored.unpack(
                    &self.head.view(),
                    group.blocks.clone(),
                    *start,
                    self.checksums,
                );
                raw.map_err(|error| self.blame_item(index, error))?
            }
        };
        if group.items.len() == 1 {
            return Ok(raw);
        }
        let bytes = raw[record.offset()..][..record.geometry().size()].to_vec();
        self.last_group = Some((number, raw));
        Ok(bytes)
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
        let (schema, bytes) = (self.schema()?, self.bytes(index)?);
        let (head, target) = (self.head.view(), self.head.target());
        let record = head.items()[index];
        let (ty, geometry) = (record.id().ty, record.geometry());
        let check_listed = |id| head.version_of(id).map(drop).map_err(Error::from);
        let body = check_listed(ty).and_then(|()| match schema {
            Some(schema) => {
                let root = schema.root(ty).expect("the schema has every listed type");
                let data = Data::check(&schema, root, bytes, geometry, target)?;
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
        Ok(UnitItem {
            class: record.class(),
            transient: record.is_transient(),
            name_hash: record.id().name_hash(),
            name: head.name(index).map(String::from),
            body: body.map_err(|error| self.blame_item(index, error))?,
        })
    }

    /// Reads every item, and also checks what a load takes on trust: ids, names and content hashes.
    /// `each` gets every item's number and what was found, and may go on after an error.
    ///
    /// # Errors
    /// If the schema is damaged, or `each` says so.
    pub fn verify<E: From<Error>>(
        &mut self,
        mut each: impl FnMut(usize, Result<UnitItem, Error>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.schema()?;
        let mut ids = HashSet::new();
        (0..self.head.view().items().len()).try_for_each(|index| {
            let checked = self.item(index).and_then(|item| {
                let (id, content) = (item.id(), self.head.view().items()[index].content());
                let kind = if !ids.insert(id) {
                    ErrorKind::DuplicateItem
                } else if item.name().is_some_and(|name| ItemId::new(id.ty, name) != id) {
                    ErrorKind::Malformed { what: "a name does not go with its id" }
                } else if content != 0 && content != crate::format::content_hash(item.bytes()) {
                    ErrorKind::Malformed { what: "a content hash does not go with its item" }
                } else {
                    return Ok(item);
                };
                Err(self.blame_item(index, kind.into()))
            });
            each(index, checked)
        })
    }

    /// Passes each item through `change`, and adds what that returns to `unit`. If that has this
    /// unit's block size, as one from [`UnitWriter::like`] does, items that share a block still do.
    /// So converting a unit and converting it back gives the same bytes.
    ///
    /// # Errors
    /// If reading, `change` or [`UnitWriter::copy`] fails.
    pub fn copy_to(
        &mut self,
        unit: &mut UnitWriter,
        mut change: impl FnMut(UnitItem) -> Result<Option<UnitItem>, Error>,
    ) -> Result<(), Error> {
        let keeps_blocks = unit.has_block_size_of(&self.head);
        for number in 0..self.groups.len() {
            let items = self.groups[number].0.items.clone();
            let fit = if keeps_blocks && items.len() > 1 { Fit::Anyway } else { Fit::BlockSize };
            for index in items {
                let changed = self.item(index).and_then(&mut change);
                let copied =
                    changed.and_then(|item| item.map_or(Ok(()), |it| unit.copy_as(&it, fit)));
                copied.map_err(|error| self.blame(error))?;
            }
            if keeps_blocks {
                unit.end_block();
            }
        }
        Ok(())
    }

    /// The number of the group of blocks that item number `index` is in.
    pub(super) fn group_of(&self, index: usize) -> usize {
        self.groups.partition_point(|(group, _)| group.items.end <= index)
    }
}

impl fmt::Debug for UnitReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitReader").field("file", &self.file).field("head", &self.head).finish()
    }
}
