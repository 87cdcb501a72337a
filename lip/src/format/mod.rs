//! The unit format, which `docs/format.md` specifies.

mod aligned;
mod block;
mod block_reader;
mod block_writer;
mod codec;
mod compression;
mod detached_head;
mod geometry;
mod head;
pub(crate) mod lz4;
mod names;
pub(crate) mod packed_items;
mod records;
mod stored;
mod unit_head;

pub use aligned::AlignedBytes;
pub use block_reader::Checksums;
pub use codec::{Codec, register_codec};
pub use compression::Compression;
pub use records::{REFERENCE_MEMBERS, record_size};
pub use unit_head::{BlockEntry, ItemEntry, UnitHead};

pub(crate) use block_reader::{BlockReader, BlockSource};
pub(crate) use block_writer::{BlockWriter, RawBlock, StoredBlock};
pub(crate) use compression::Method;
pub(crate) use geometry::Geometry;
pub(crate) use head::{Group, Head, Tables};
pub(crate) use names::{Names, encode_references};
pub(crate) use records::{
    BlockRecord, ItemRecord, RedirectRecord, Settings, TypeRecord, content_hash,
};
pub(crate) use stored::{StoredGroup, StoredUnit};
