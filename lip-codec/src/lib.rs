//! The block codec of `load-in-place`. That crate is its only user, so nothing here is a stable API.
//! The bytes are stable, and `docs/codec.md` specifies them.
//!
//! A block is cut into segments. Each may have its zeros masked out or its array split into byte
//! planes, and the streams that are left may be compressed. The [`Encoder`] chooses by trial.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod cursor;
#[allow(unsafe_code)]
mod decoder;
mod encoder;
mod hint;
mod layout;
mod lz;
mod mask;
mod methods;
#[allow(unsafe_code)]
mod output;
mod planes;
mod preset;
mod streams;
#[allow(unsafe_code)]
mod vector;
#[cfg(feature = "zstd")]
#[allow(unsafe_code)]
mod zstd;

pub use decoder::Decoder;
pub use encoder::Encoder;
pub use hint::{Content, Hint};
pub use lz::common_prefix;
pub use output::Output;
pub use preset::Preset;
pub use vector::InstructionSet;

/// Why stored bytes cannot be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The bytes break a rule of the format, or do not decode to the expected size.
    Damaged,
    /// The block has a zstd stream, and the `zstd` feature is off.
    NeedsZstd,
    /// There is no memory for a buffer of this size.
    OutOfMemory(usize),
}

/// Memory to decode into, which may be uninitialised. See the output rule in [`decoder`].
type Destination = [core::mem::MaybeUninit<u8>];

fn require(holds: bool) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged) }
}
