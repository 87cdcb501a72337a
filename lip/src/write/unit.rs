//! The exporter's side: collects named items into a load unit.

use super::{
    Fit, ItemOptions,
    file::ItemBytes,
    files::{Files, NewItem},
    foreign::Transcoder,
    item::Buffers,
    types::{TypeTable, UsedType},
};
use crate::{
    Array, Block, Codec, Compression, Error, ErrorKind, Item, ItemId, ItemType, Language, Lip,
    MemoryClass, Ref, Target,
    format::{Geometry, Method, Settings},
    limits::MAX_ITEM_SIZE,
    names, registry,
    types::RawRef,
};
use alloc::{format, string::ToString, vec::Vec};
use core::fmt;

/// Writes items into a load unit. A failed `add` leaves the unit unchanged.
///
/// ```
/// use lip::{Block, MemoryClass, Target, UnitWriter, value::UnitReader};
///
/// let mut unit = UnitWriter::new(Target::HOST).class(MemoryClass::Gpu).strip();
/// let indices = unit.add("tower/indices", &Block::<4096, u16>::from([0, 1, 2]))?;
///
/// let item = UnitReader::from_bytes(unit.into_bytes()?)?.item(0)?;
/// assert_eq!((item.id(), item.class), (indices.id(), MemoryClass::Gpu));
/// # Ok::<(), lip::Error>(())
/// ```
pub struct UnitWriter {
    pub(super) target: Target,
    pub(super) stripped: bool,
    pub(super) class: Option<MemoryClass>,
    pub(super) checks_ranges: bool,
    pub(super) files: Files,
    buffers: Buffers,
    transcoder: Transcoder,
    /// The languages whose files the unit lists, but which another writer writes.
    pub(super) external_languages: Vec<Language>,
}

impl UnitWriter {
    /// The raw size of a block unless [`block_size`](Self::block_size) says otherwise.
    pub const DEFAULT_BLOCK_SIZE: usize = 256 << 10;

    /// An empty unit for `target`, with the default compression, names and a schema.
    ///
    /// The unit has the bytes that a program on that target would write. Numbers get the target's
    /// byte order, even in a [`Block`], so opaque bytes belong in a block of `u8`.
    #[must_use]
    pub fn new(target: Target) -> Self {
        let mut files = Files::default();
        files.packing.settings =
            Some(Settings::new(Method::BuiltIn(Compression::default()), Self::DEFAULT_BLOCK_SIZE));
        Self {
            target,
            stripped: false,
            class: None,
            checks_ranges: false,
            buffers: Buffers::default(),
            transcoder: Transcoder::default(),
            files,
            external_languages: Vec::new(),
        }
    }

    /// Sets how blocks are compressed.
    #[must_use]
    pub fn compression(self, compression: Compression) -> Self {
        self.method(Method::BuiltIn(compression))
    }

    /// Compresses blocks with a custom codec, and [registers](crate::register_codec) the codec.
    ///
    /// # Panics
    /// If the codec's id is not four ASCII letters or digits.
    #[must_use]
    pub fn codec(self, codec: &'static dyn Codec) -> Self {
        crate::register_codec(codec);
        self.method(Method::Custom(codec))
    }

    fn method(mut self, method: Method) -> Self {
        let block_size =
            self.files.packing.settings.map_or(Self::DEFAULT_BLOCK_SIZE, |it| it.block_size);
        self.files.packing.settings = Some(Settings::new(method, block_size));
        self
    }

    /// Compresses on `count` threads, or on one for each core if `count` is 0. The output does not
    /// depend on the count.
    ///
    /// Raw blocks are then buffered: about 4 MiB for each thread, or one block each if that is
    /// larger.
    #[cfg(feature = "std")]
    #[must_use]
    pub fn threads(mut self, count: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.files.packing.threads = if count == 0 { cores() } else { count };
        self
    }

    /// Sets the largest raw size of a block. A size below 16 bytes counts as 16. A larger item is
    /// split over several blocks.
    #[must_use]
    pub fn block_size(mut self, bytes: usize) -> Self {
        self.files.packing.settings =
            Some(Settings::new(self.files.packing.effective().method, bytes));
        self
    }

    /// Stores equal strings of an item once. Files get smaller, and writing slower.
    #[must_use]
    pub fn intern_strings(mut self) -> Self {
        self.buffers.strings.intern = true;
        self
    }

    /// Leaves out names and the schema, for shipping. Errors then show ids instead of names, and
    /// cannot say which member of a type has changed.
    #[must_use]
    pub fn strip(mut self) -> Self {
        self.stripped = true;
        self
    }

    /// Undoes [`strip`](Self::strip), which a unit may also have from [`like`](Self::like).
    #[must_use]
    pub fn unstrip(mut self) -> Self {
        self.stripped = false;
        self
    }

    /// Keeps finished blocks in a temporary file in the folder of `path`, instead of in memory. The
    /// blocks of localised items stay in memory. A failure to write the temporary file is reported
    /// when the unit is saved.
    ///
    /// # Errors
    /// If the file cannot be made.
    #[cfg(feature = "std")]
    pub fn spool_beside(mut self, path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let spooled = self.files.common.stored.spool_beside(path.as_ref());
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
        self.files.chunk_sizes[class as usize] = Some(bytes);
        self
    }

    /// Refuses an item with a number outside the `#[lip(range)]` of its member.
    #[must_use]
    pub fn check_ranges(mut self) -> Self {
        self.checks_ranges = true;
        self
    }

    /// Adds `value` as the item `name`, and returns a reference to it.
    ///
    /// # Errors
    /// If the unit has that item already, or as for [`to_bytes`](crate::to_bytes).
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
        let id = ItemId::new(T::ID, name);
        let raw = if self.stripped { RawRef { id, slot: 0 } } else { names::remember(id, name) };
        let reference = Ref::from_raw(raw);
        self.add_as(reference, Some(name), value, options).map(|()| reference)
    }

    /// Records that an item of this unit used to be called `old_name`.
    ///
    /// References to the old name, in old saves and mods, then lead to the item, and a mod's item
    /// with the old name overrides it. Keep the redirect permanently, and do not use the old name
    /// again. [`Redirects`](crate::Redirects) has an example.
    ///
    /// # Errors
    /// If the unit lacks the item, or has an item or another redirect of the old name.
    pub fn redirect<T: Item>(&mut self, old_name: &str, to: Ref<T>) -> Result<(), Error> {
        let (old, new) = (ItemId::new(T::ID, old_name), to.id());
        let unused = self.files.check_unused(old, None);
        unused.map_err(|kind| Error::from(kind).in_item(old, Some(old_name)))?;
        let mut files = self.files.all().filter(|file| file.ids.contains(&new)).peekable();
        if files.peek().is_none() {
            let name = to.name().unwrap_or_else(|| new.to_string());
            return Err(ErrorKind::NoSuchItem { name }.into());
        }
        for file in files {
            file.redirects.insert(old, new);
            file.note_references([(old, old_name)]);
        }
        Ok(())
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
    /// The pieces are as large as the [`chunk_size`](Self::chunk_size) of their class allows.
    /// Without a chunk size, they are as large as an item can be.
    ///
    /// # Errors
    /// If a chunk has no room for one element, or the unit has one of those items already.
    pub fn add_split<const ALIGN: usize, T: Lip + Copy>(
        &mut self,
        name: &str,
        data: &[T],
        options: ItemOptions,
    ) -> Result<Array<Ref<Block<ALIGN, T>>>, Error> {
        let limit = self.files.chunk_sizes[self.class_of::<Block<ALIGN, T>>(options) as usize];
        let root = size_of::<Block<ALIGN, T>>().next_multiple_of(Block::<ALIGN, T>::ALIGNMENT);
        let room = limit.unwrap_or(MAX_ITEM_SIZE).min(MAX_ITEM_SIZE).saturating_sub(root);
        let pieces = || {
            (0..).map(|i| format!("{name}#{i}")).zip(data.chunks((room / size_of::<T>()).max(1)))
        };
        for (name, _) in pieces() {
            let id = ItemId::new(Block::<ALIGN, T>::ID, &name);
            self.files
                .check_unused(id, options.language)
                .map_err(|kind| Error::from(kind).in_item(id, Some(&name)))?;
        }
        pieces().map(|(name, piece)| self.add_with(&name, &Block::from(piece), options)).collect()
    }

    fn class_of<T: Item>(&self, options: ItemOptions) -> MemoryClass {
        options.class.or(self.class).unwrap_or(T::CLASS)
    }

    fn add_item(
        &mut self,
        new: &NewItem<'_>,
        ty: &'static ItemType,
        write: &mut dyn FnMut(&mut Buffers) -> Result<Geometry, Error>,
    ) -> Result<(), Error> {
        self.files.check_unused(new.id, new.language)?;
        // Two item types with one id would load as each other, so refuse that now.
        registry::find::<ItemType>(new.id.type_hash())?;
        let Self { buffers, files, transcoder, target, checks_ranges, stripped, .. } = self;
        buffers.bytes.clear();
        buffers.references = (!*stripped).then(|| buffers.references.take().unwrap_or_default());
        let added = write(buffers).and_then(|mut item| {
            if *target != Target::HOST || *checks_ranges {
                TypeTable::default().add(UsedType::all(&ty.passes, &buffers.implementors))?;
                item = transcoder.transcode(ty.ty(), buffers, item, *target, *checks_ranges)?;
            }
            files.store(
                new,
                ItemBytes {
                    bytes: &buffers.bytes,
                    geometry: item,
                    arrays: &buffers.arrays,
                    original: None,
                },
                UsedType::all(&ty.passes, &buffers.implementors),
            )?;
            files.of_language(new.language).recall_references(buffers.named_references());
            Ok(())
        });
        if buffers.bytes.len() > files.packing.effective().block_size {
            // The blocks hold this item, so free the buffer instead of keeping a second copy.
            buffers.bytes = Vec::new();
        }
        added
    }

    /// Ends the blocks that are being filled, so that later items share no block with earlier ones.
    pub fn end_block(&mut self) {
        self.files.close_blocks();
    }
}

impl fmt::Debug for UnitWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitWriter")
            .field("target", &self.target)
            .field("items", &self.files.common.ids.len())
            .field("languages", &self.files.localised.keys())
            .finish_non_exhaustive()
    }
}
