//! The unit format, which `docs/format.md` specifies.

mod aligned;
mod bare;
mod block;
mod head;
pub(crate) mod lz4;
mod names;
mod records;
mod stored;
mod unit_head;

pub use aligned::AlignedBytes;
pub use block::Compression;
pub use unit_head::{BlockEntry, ItemEntry, UnitHead};

pub(crate) use head::{Group, Head, Tables};
pub(crate) use names::{Names, encode_references};
pub(crate) use records::{
    BlockRecord, ItemRecord, RedirectRecord, Settings, TypeRecord, content_hash,
};
pub(crate) use stored::Stored;
