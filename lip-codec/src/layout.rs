//! The tag bytes that say how a segment or a stream is stored.

pub(crate) const RAW: u8 = 0;
pub(crate) const LZ: u8 = 1;
pub(crate) const ZSTD: u8 = 2;
pub(crate) const MASKED: u8 = 3;
pub(crate) const PLANES: u8 = 4;
