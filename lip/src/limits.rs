//! Every limit of the format, the writer and the storage.

/// The largest size of an item in bytes, including all that it owns. The limit is the same on every
/// target.
pub const MAX_ITEM_SIZE: usize = (1 << 31) - MAX_ALIGN;

/// The strictest alignment of a value or a [`Block`](crate::Block).
pub const MAX_ALIGN: usize = 64 << 10;

/// The smallest alignment of an item. In a pool, an item's size is also rounded up to a multiple of
/// this.
pub const MIN_ITEM_ALIGN: usize = 16;

/// How deep owning pointers may nest.
pub const MAX_DEPTH: usize = 1024;

/// The most bytes in a unit's head: its header, tables, names and schema.
pub const MAX_HEAD_SIZE: usize = 1 << 30;

/// The highest compression ratio of an LZ4 block: its raw size divided by its stored size.
pub const MAX_LZ4_RATIO: usize = 255;

/// The highest compression ratio allowed for a block of any other codec. It keeps a small file from
/// asking for a huge buffer.
pub const MAX_RATIO: usize = 1024;

/// The highest compression ratio allowed for a zstd block.
pub const MAX_ZSTD_RATIO: usize = MAX_RATIO;

/// The most bytes in a language tag.
pub const MAX_LANGUAGE_LEN: usize = 16;

/// The most listeners of one storage: one per type of hook context, and one for events.
pub const MAX_LISTENERS: usize = 16;

/// How many bytes of map keys a load may compare, for each byte of the item. Interned keys share
/// their bytes, so without this a small file could take long to check.
pub const MAX_KEY_EXPANSION: usize = 256;

/// The most bytes in the schema of a unit or a schema file.
pub const MAX_SCHEMA_SIZE: usize = 16 << 20;

/// How deep the types of a schema may nest in each other.
pub const MAX_TYPE_DEPTH: usize = 256;

/// The most members in a struct or variant of a schema, variants in an enum, or flags in a set.
pub const MAX_PARTS: usize = 8192;

/// The most bytes in the name of a type, member, variant or flag of a schema.
pub const MAX_NAME_LEN: usize = 4096;

/// How many bytes a conversion, migration, comparison or JSON text may work through for each byte
/// of its input. Shared strings, defaults and empty `Opt`s let a small input stand for a large one.
pub const MAX_EXPANSION: usize = 1024;

/// How many bytes the operations under [`MAX_EXPANSION`] may always work through, however small
/// their input is.
pub const EXPANSION_ALLOWANCE: usize = 64 << 20;

/// The most members whose losses a migration lists. The list needs a limit because a recursive type
/// has any number of member paths.
pub const MAX_LISTED_LOSSES: usize = 256;

/// The most memory, in bytes, that a process uses to remember the names of references.
/// `limit_reference_names` sets another limit.
pub const DEFAULT_REFERENCE_NAMES_SIZE: usize = 64 << 20;
