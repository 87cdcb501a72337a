//! The exporter's side: collects named items into a load unit.

use super::{
    file::{Fit, Packing, UnitFile},
    foreign::Transcoder,
    item::Buffers,
    types::{TypeTable, UsedType},
};
use crate::{
    Array, Block, Compression, Error, ErrorKind, Item, ItemId, ItemType, Language, Lip,
    MemoryClass, Ref, Target,
    format::{ItemRecord, Settings, content_hash},
    limits::MAX_ITEM_SIZE,
    load::Geometry,
    registry,
};
use alloc::{collections::BTreeMap, format, vec::Vec};
use core::fmt;

/// Writes items into a load unit. A failed `add` leaves it as it was.
///
/// ```
/// use lip::{Block, Compression, MemoryClass, Target, UnitWriter};
///
/// let mut unit = UnitWriter::new(Target::HOST).class(MemoryClass::Gpu).strip();
/// let indices = unit.add("tower/indices", &Block::<4096, u16>::from([0, 1, 2]))?;
/// let bytes = unit.into_bytes()?;
/// # Ok::<(), lip::Error>(())
/// ```
pub struct UnitWriter {
    pub(super) target: Target,
    pub(super) stripped: bool,
    pub(super) class: Option<MemoryClass>,
    chunk_sizes: [Option<usize>; MemoryClass::ALL.len()],
    pub(super) packing: Packing,
    buffers: Buffers,
    transcoder: Transcoder,
    common: UnitFile,
    localised: BTreeMap<Language, UnitFile>,
    /// The languages whose files the unit has, but that are written by others.
    pub(super) other_files: Vec<Language>,
}

/// What one item does differently from its type and its unit.
#[derive(Clone, Copy, Debug, Default)]
pub struct ItemOptions {
    class: Option<MemoryClass>,
    transient: Option<bool>,
    language: Option<Language>,
}

impl ItemOptions {
    /// No difference.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the item in this memory class.
    #[must_use]
    pub fn class(self, class: MemoryClass) -> Self {
        Self { class: Some(class), ..self }
    }

    /// Says whether the item may give its bytes back once the engine has taken them.
    #[must_use]
    pub fn transient(self, transient: bool) -> Self {
        Self { transient: Some(transient), ..self }
    }

    /// Puts the item in this language's file. Each language may have an item of the same name.
    #[must_use]
    pub fn language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }
}

impl UnitWriter {
    /// The raw size of a block unless [`block_size`](Self::block_size) says otherwise.
    pub const DEFAULT_BLOCK_SIZE: usize = 256 << 10;

    /// An empty unit for `target`, with LZ4, names and a schema.
    ///
    /// Its bytes are those that a program on that target would write. Numbers get its byte order, also
    /// in a [`Block`], so opaque bytes belong in a block of `u8`.
    #[must_use]
    pub fn new(target: Target) -> Self {
        Self {
            target,
            stripped: false,
            class: None,
            chunk_sizes: [None; _],
            packing: Packing {
                settings: Some(Settings::new(Compression::default(), Self::DEFAULT_BLOCK_SIZE)),
                scratch: Vec::new(),
            },
            buffers: Buffers::default(),
            transcoder: Transcoder::default(),
            common: UnitFile::default(),
            localised: BTreeMap::new(),
            other_files: Vec::new(),
        }
    }

    /// Stores blocks this way.
    #[must_use]
    pub fn compression(mut self, compression: Compression) -> Self {
        let block_size = self.packing.settings.map_or(Self::DEFAULT_BLOCK_SIZE, |it| it.block_size);
        self.packing.settings = Some(Settings::new(compression, block_size));
        self
    }

    /// Makes blocks of at most this many raw bytes, and at least 16. Larger items are sliced.
    #[must_use]
    pub fn block_size(mut self, bytes: usize) -> Self {
        self.packing.settings = Some(Settings::new(self.packing.compression(), bytes));
        self
    }

    /// Stores equal strings of an item once. Files get smaller, and writing slower.
    #[must_use]
    pub fn intern_strings(mut self) -> Self {
        self.buffers.strings.intern = true;
        self
    }

    /// Leaves names and the schema out, for shipping. Errors then give ids and no member.
    #[must_use]
    pub fn strip(mut self) -> Self {
        self.stripped = true;
        self
    }

    /// Undoes [`strip`](Self::strip), which a unit may also have from [`like`](Self::like).
    #[must_use]
    pub fn with_schema(mut self) -> Self {
        self.stripped = false;
        self
    }

    /// Keeps finished blocks in a temporary file in the folder of `path`, and not in memory. That
    /// leaves out the files of languages. A failure to write there is reported when the unit is saved.
    ///
    /// # Errors
    /// If the file cannot be made.
    #[cfg(feature = "std")]
    pub fn spool_beside(mut self, path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let spooled = self.common.stored.spool_beside(path.as_ref());
        spooled.map(|()| self).map_err(|error| Error::from(error).in_file(path.as_ref().display()))
    }

    /// Puts items in this memory class, whatever their types say.
    #[must_use]
    pub fn class(mut self, class: MemoryClass) -> Self {
        self.class = Some(class);
        self
    }

    /// Refuses items of `class` that would not fit a [pool of equal chunks](crate::storage::Pool::chunked).
    #[must_use]
    pub fn chunk_size(mut self, class: MemoryClass, bytes: usize) -> Self {
        self.chunk_sizes[class as usize] = Some(bytes);
        self
    }

    /// Adds `value` as the item `name`, and returns a reference to it.
    ///
    /// # Errors
    /// If the unit has that item already, or for the reasons that [`to_bytes`](crate::to_bytes) has.
    pub fn add<T: Item>(&mut self, name: &str, value: &T) -> Result<Ref<T>, Error> {
        self.add_with(name, value, ItemOptions::new())
    }

    /// As [`add`](Self::add), with options for this item.
    ///
    /// # Errors
    /// As for [`add`](Self::add).
    pub fn add_with<T: Item>(
        &mut self,
        name: &str,
        value: &T,
        options: ItemOptions,
    ) -> Result<Ref<T>, Error> {
        let reference = Ref::named(name);
        self.add_as(reference, Some(name), value, options).map(|()| reference)
    }

    pub(crate) fn add_as<T: Item>(
        &mut self,
        reference: Ref<T>,
        name: Option<&str>,
        value: &T,
        options: ItemOptions,
    ) -> Result<(), Error> {
        let item = NewItem {
            id: reference.id(),
            name,
            fit: Fit::BlockSize,
            class: self.class_of::<T>(options),
            transient: options.transient.unwrap_or(T::TRANSIENT),
            language: options.language,
        };
        self.add_item(&item, ItemType::of::<T>(), &mut |buffers| buffers.write(value))
            .map_err(|error| error.in_item(item.id, name))
    }

    /// Adds plain data as items that each fit a chunk, called `name#0`, `name#1` and so on.
    ///
    /// The pieces are as large as the [`chunk_size`](Self::chunk_size) of their class allows, or
    /// without one, as the format does.
    ///
    /// # Errors
    /// If a chunk has no room for one element, or the unit has one of those items already.
    pub fn add_split<const ALIGN: usize, T: Lip + Copy>(
        &mut self,
        name: &str,
        data: &[T],
        options: ItemOptions,
    ) -> Result<Array<Ref<Block<ALIGN, T>>>, Error> {
        let limit = self.chunk_sizes[self.class_of::<Block<ALIGN, T>>(options) as usize];
        let root = size_of::<Block<ALIGN, T>>().next_multiple_of(Block::<ALIGN, T>::ALIGNMENT);
        let room = limit.unwrap_or(MAX_ITEM_SIZE).min(MAX_ITEM_SIZE).saturating_sub(root);
        let pieces = || {
            (0..).map(|i| format!("{name}#{i}")).zip(data.chunks((room / size_of::<T>()).max(1)))
        };
        for (name, _) in pieces() {
            let id = Ref::<Block<ALIGN, T>>::named(&name).id();
            self.check_unused(id, options.language)
                .map_err(|kind| Error::from(kind).in_item(id, Some(&name)))?;
        }
        pieces().map(|(name, piece)| self.add_with(&name, &Block::from(piece), options)).collect()
    }

    fn class_of<T: Item>(&self, options: ItemOptions) -> MemoryClass {
        options.class.or(self.class).unwrap_or(T::CLASS)
    }

    /// An item is either common to all languages, or at most once in each.
    pub(super) fn check_unused(
        &self,
        id: ItemId,
        language: Option<Language>,
    ) -> Result<(), ErrorKind> {
        let rivals =
            self.localised.iter().filter(|(other, _)| language.is_none_or(|own| own == **other));
        let mut files = rivals.map(|(_, file)| file).chain([&self.common]);
        if files.any(|file| file.ids.contains(&id)) {
            Err(ErrorKind::DuplicateItem)
        } else {
            Ok(())
        }
    }

    fn add_item(
        &mut self,
        new: &NewItem<'_>,
        ty: &'static ItemType,
        write: &mut dyn FnMut(&mut Buffers) -> Result<Geometry, Error>,
    ) -> Result<(), Error> {
        self.check_unused(new.id, new.language)?;
        // Two item types with one id would load as each other, so refuse that now.
        registry::find::<ItemType>(new.id.type_hash())?;
        let mut buffers = core::mem::take(&mut self.buffers);
        buffers.bytes.clear();
        let added = write(&mut buffers).and_then(|mut item| {
            if self.target != Target::HOST {
                TypeTable::default().check(UsedType::all(&ty.passes, &buffers.implementors))?;
                item = self.transcoder.transcode(ty.ty(), &mut buffers, item, self.target)?;
            }
            self.store(new, &buffers.bytes, item, UsedType::all(&ty.passes, &buffers.implementors))
        });
        if buffers.bytes.len() > self.packing.block_size() {
            // The blocks hold this item now, so do not keep a second copy's worth of memory.
            buffers.bytes = Vec::new();
        }
        self.buffers = buffers;
        added
    }

    /// Adds an item that is laid out for the target, and whose id is unused.
    pub(super) fn store(
        &mut self,
        new: &NewItem<'_>,
        bytes: &[u8],
        item: Geometry,
        types: impl Iterator<Item = UsedType> + Clone,
    ) -> Result<(), Error> {
        if let Some(chunk) = self.chunk_sizes[new.class as usize] {
            item.check_fits(chunk)?;
        }
        let mut fresh = UnitFile::default();
        let file = match new.language {
            Some(language) => self.localised.get_mut(&language).unwrap_or(&mut fresh),
            None => &mut self.common,
        };
        file.types.check(types.clone())?;
        file.types.add(types);
        let content = if self.packing.settings.is_some() { content_hash(bytes) } else { 0 };
        let record = ItemRecord::new(new.id, item, content, new.class, new.transient);
        file.add(record, new.name, bytes, new.fit, &mut self.packing);
        if let Some(language) = new.language {
            self.localised.entry(language).or_insert(fresh);
        }
        Ok(())
    }

    /// Ends the blocks that are being filled, so that no later item shares one with an earlier.
    pub fn end_block(&mut self) {
        self.localised
            .values_mut()
            .chain([&mut self.common])
            .for_each(|file| file.close_all(&mut self.packing));
    }

    /// The head of a unit that is one file.
    fn only_head(&mut self) -> Result<Vec<u8>, Error> {
        if !self.localised.is_empty() {
            return Err(ErrorKind::SeveralFiles.into());
        }
        self.common.head(self.target, &self.other_files, self.stripped, &mut self.packing)
    }

    /// The unit's bytes.
    ///
    /// # Errors
    /// If its tables are too large, or it has localised items, which need `save`.
    pub fn into_bytes(mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = self.only_head()?;
        self.common.stored.append_to(&mut bytes).map(|()| bytes)
    }

    /// Writes the unit to `out`.
    ///
    /// # Errors
    /// As for [`into_bytes`](Self::into_bytes), or if writing fails.
    #[cfg(feature = "std")]
    pub fn write_to(&mut self, mut out: impl std::io::Write) -> Result<(), Error> {
        let head = self.only_head()?;
        Ok(self.common.write_to(&mut out, &head)?)
    }

    /// Saves the unit at `path`, with one [file beside it](Language::file_for) for each language.
    ///
    /// Each file is replaced whole or not at all, and none before all have been written.
    ///
    /// # Errors
    /// If the unit's tables are too large, or writing fails. It can then be saved again.
    #[cfg(feature = "std")]
    pub fn save(&mut self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        use super::StagedFile;
        let path = path.as_ref();
        let mut languages: Vec<_> =
            self.localised.keys().chain(&self.other_files).copied().collect();
        languages.sort_unstable();
        languages.dedup();
        let localised = self
            .localised
            .iter_mut()
            .map(|(language, file)| (language.file_for(path), file, &[][..]));
        let staged = localised.chain([(path.into(), &mut self.common, &*languages)]).map(
            |(path, file, languages)| {
                let mut out = StagedFile::create(&path)?;
                let head = file.head(self.target, languages, self.stripped, &mut self.packing);
                let written = head.and_then(|head| Ok(file.write_to(&mut out, &head)?));
                written.map(|()| out).map_err(|error| error.in_file(path.display()))
            },
        );
        StagedFile::publish_all(staged.collect::<Result<Vec<_>, _>>()?)
    }
}

pub(super) struct NewItem<'a> {
    pub(super) id: ItemId,
    pub(super) name: Option<&'a str>,
    pub(super) class: MemoryClass,
    pub(super) transient: bool,
    pub(super) language: Option<Language>,
    pub(super) fit: Fit,
}

impl fmt::Debug for UnitWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitWriter")
            .field("target", &self.target)
            .field("items", &self.common.ids.len())
            .field("languages", &self.localised.keys())
            .finish_non_exhaustive()
    }
}
