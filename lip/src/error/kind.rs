//! Every cause of an error.

use super::{BadLink, BadValue};
use crate::{
    MemoryClass, Path, Target, TypeHash,
    schema::{Difference, Type},
};
use alloc::{boxed::Box, string::String, vec::Vec};

/// The cause of an [`Error`](crate::Error).
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "fields hold what was expected and found")]
pub enum ErrorKind {
    /// An I/O operation failed.
    #[cfg(feature = "std")]
    Io(std::io::Error),
    /// The bytes do not start with a unit's magic number.
    NotAUnit,
    /// The unit has a format version that this release does not know.
    FormatVersion { found: u16 },
    /// The unit has a section that this release does not know, and may not skip.
    UnknownSection { kind: u16 },
    /// There are fewer bytes than the unit needs.
    Truncated { expected: u64, found: u64 },
    /// There are more bytes than the unit has.
    TrailingBytes { expected: u64, found: u64 },
    /// A CRC-32 is wrong: a block's, or with `None` the head's.
    Checksum { block: Option<usize> },
    /// The unit's tables contradict each other or the format.
    Malformed { what: &'static str },
    /// A block does not decompress to its recorded size.
    Decompression { block: usize },
    /// A block is compressed with zstd, and the `zstd` feature is off.
    NeedsZstd,
    /// A block is compressed with a game's [`Codec`](crate::Codec), which has not been registered.
    UnknownCodec { id: [u8; 4] },
    /// The unit is for another platform.
    WrongTarget { found: Target },

    /// The unit is stripped, and no schema was given.
    NoSchema,
    /// A schema describes types that cannot exist, or passes a limit.
    BadSchema { what: String },
    /// A schema has another version of a type than the unit, or none.
    SchemaMismatch { name: String },
    /// Items for one unit have different versions of a type.
    MixedVersions { name: String },
    /// A value does not fit the type that a schema gives it.
    Mismatch { expected: String, found: String },
    /// Text is not JSON, or not the JSON of a unit.
    Json { what: String },
    /// Text is not the CSV, RON or TOML of a value.
    Text { what: String },
    /// A number is outside the `range` of its member.
    OutOfRange { found: String, min: f64, max: f64 },
    /// The unit has no item of this name.
    NoSuchItem { name: String },
    /// The unit has items of this name with each of these types.
    AmbiguousItem { name: String, types: Vec<String> },
    /// A path does not lead to a value.
    BadPath { path: Path, cause: BadLink },
    /// A migration would lose data, and was not allowed to.
    Loss { what: String },
    /// A new member has no default, and its type has no zero.
    NoDefault { ty: String },
    /// A small input expands to more than [`MAX_EXPANSION`](crate::limits::MAX_EXPANSION) allows.
    Expansion { limit: usize },
    /// Text is not the name of a [`Target`].
    UnknownTarget { name: String },
    /// No registered type has this id. `name` is the file's name for it.
    UnknownType { id: TypeHash, name: Option<String> },
    /// Two Rust types have one id.
    TypeIdClash { id: TypeHash, first: &'static str, second: &'static str },
    /// The unit holds another type than was asked for. `name` is the file's name for it.
    WrongType { expected: &'static Type, found: TypeHash, name: Option<String> },
    /// The type has changed since the unit was written. `difference` says how, if the unit has a
    /// schema.
    Outdated { ty: &'static Type, difference: Option<Box<Difference>> },
    /// [`load`](crate::load()) was given a unit that does not have exactly one item.
    NotOneItem { count: usize },
    /// A member's bytes are not a value of its type.
    BadValue(BadValue),
    /// A `#[lip(validate)]` hook or a smart member refused the value.
    Invalid { reason: String },
    /// Owning pointers nest deeper than [`MAX_DEPTH`](crate::limits::MAX_DEPTH).
    TooDeep,
    /// Map keys that share their bytes add up to more than [`MAX_KEY_EXPANSION`](crate::limits::MAX_KEY_EXPANSION) times the item.
    KeysTooLong,
    /// The `Ord` of a map's keys differs from the order in files.
    KeyOrd { ty: &'static Type },
    /// An item is larger than the format allows.
    ItemTooLarge { limit: usize },
    /// A unit's tables are larger than the format allows.
    HeadTooLarge { limit: usize },
    /// An item does not fit the chunks of its pool.
    ChunkTooSmall { size: usize, align: usize, chunk: usize },
    /// A weak pointer's path does not lead to a valid target.
    BadLink { path: Path, cause: BadLink },
    /// A weak pointer has lost its target.
    Detached,
    /// Text is not a [`Path`]. `rest` is the text from the first invalid step on.
    PathSyntax { path: String, rest: String },
    /// Text is not a [`Language`](crate::Language).
    LanguageTag { tag: String },
    /// One unit has two items with the same id.
    DuplicateItem,
    /// A unit with localised items was to be written as one file, but it needs a file for each
    /// language.
    SeveralFiles,
    /// The storage has, or is loading, an item with this id and other content.
    ConflictingItem,
    /// A pool has no room for a load.
    StorageFull(Shortage),
    /// The system has no memory for a buffer or a pool.
    OutOfMemory { size: usize },
    /// The item or unit is not in the storage.
    NotLoaded,
    /// The bytes of a transient item have been released.
    Released,
    /// The item is not transient.
    NotTransient,
    /// The item is locked.
    Locked,
    /// A [`Reader`](crate::Reader) is alive.
    ReadersAlive,
    /// A reservation was given to another storage than the one that made it.
    ForeignReservation,
    /// The block has been filled already, or is not part of the reservation.
    NotFillable { block: usize },
    /// A reservation was committed before all its blocks were filled.
    Unfilled { block: usize },
    /// The bytes do not start with an archive's magic number.
    NotAnArchive,
    /// An archive's header or table of contents, or a folder's index, contradicts itself.
    MalformedContents { what: &'static str },
    /// A segment belongs to another build of its archive. `table` names the segment that has the
    /// table of contents.
    ForeignSegment { table: String },
    /// A patch is mounted over a build other than its base. `what` describes the difference.
    WrongBase { what: String },
    /// Nothing that is mounted has the item, file or load list, or a patch has deleted it.
    NotMounted,
    /// A storage has [`MAX_LISTENERS`](crate::limits::MAX_LISTENERS) already.
    TooManyListeners,
    /// No hooks were added for this type of context.
    NoHooks { context: &'static str },
    /// An item's `loaded` hook failed.
    Hook(Box<dyn core::error::Error + Send + Sync>),
    /// An error of another of LIP's crates, such as a `PackError`, which `downcast_ref` gives back.
    Other(Box<dyn core::error::Error + Send + Sync>),
}

/// Why a load does not fit its pool. All figures are bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shortage {
    /// The memory class of the pool.
    pub class: MemoryClass,
    /// The space that the load needs in the pool.
    pub needed: usize,
    /// The free space in the pool, summed over all holes.
    pub free: usize,
    /// The part of `free` that is padding before strictly aligned items, which defragmenting cannot
    /// reclaim. It is counted only if `free` is at least `needed`.
    pub padding: usize,
    /// The space that cannot move: locked items, loads in progress, and all of `waiting`.
    pub pinned: usize,
    /// The space of unloaded items that a reader, a lock or a hook still holds.
    pub waiting: usize,
    /// The size of the pool.
    pub capacity: usize,
    /// Whether a live [`Reader`](crate::Reader) kept the pool from being compacted.
    pub readers: bool,
}

impl ErrorKind {
    pub(crate) fn clash(id: TypeHash, a: &'static str, b: &'static str) -> Self {
        Self::TypeIdClash { id, first: a.min(b), second: a.max(b) }
    }

    pub(crate) fn bad_schema(what: impl Into<String>) -> Self {
        Self::BadSchema { what: what.into() }
    }

    pub(crate) fn mismatch(expected: impl Into<String>, found: impl Into<String>) -> Self {
        Self::Mismatch { expected: expected.into(), found: found.into() }
    }
}

impl From<BadValue> for ErrorKind {
    fn from(value: BadValue) -> Self {
        Self::BadValue(value)
    }
}
