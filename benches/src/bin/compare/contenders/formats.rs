//! The peers, each with its default features and with every buffer that it can use again.
//!
//! | Peer | Write | Load | Safe on any bytes |
//! | --- | --- | --- | --- |
//! | rkyv | `to_bytes_in_with_alloc`, with a kept buffer and arena | `access` | yes |
//! | rkyv unchecked | the same | `access_unchecked` | no |
//! | FlatBuffers | generated `create`, with a kept builder | `root`, which verifies | yes |
//! | epserde | `serialize`, into a kept `Vec` | `deserialize_eps` | no |
//! | musli-zerocopy | a kept `OwnedBuf` | the root alone: it checks the rest as it is read | yes |
//! | bitcode | a kept `Buffer` | that `Buffer`, into `Vec` and `String` | yes |
//!
//! No peer's write computes a checksum, while LIP's always does. epserde is built without `mmap`.

#![allow(unsafe_code)]

use crate::flat::{Builder, Pack};
use epserde::deser::{DeserType, Deserialize};
use flatbuffers::{Follow, Verifiable, WIPOffset};
use rkyv::{
    api::high::{HighSerializer, HighValidator, to_bytes_in_with_alloc},
    bytecheck::CheckBytes,
    rancor::Failure,
    ser::allocator::{Arena, ArenaHandle},
    util::AlignedVec,
};
use std::{hint::black_box, mem, rc::Rc};

/// A peer's writer and loader, with its source.
pub(crate) trait Format: 'static {
    const NAME: &str;

    /// Usable data.
    type View<'a>;

    fn write(&mut self) -> &[u8];

    /// What rkyv's plain function writes. No other peer is measured so.
    fn write_new(&self) -> Option<AlignedVec> {
        None
    }

    /// # Safety
    /// `bytes` are a copy of what `write` gave, aligned to 8.
    unsafe fn open<'a>(&mut self, bytes: &'a [u8]) -> Self::View<'a>;
}

/// Its errors are `Failure`s, the cheapest kind that does not panic.
pub(crate) struct Rkyv<T, const CHECKED: bool> {
    source: Rc<T>,
    bytes: AlignedVec,
    arena: Arena,
}

impl<T, const CHECKED: bool> Rkyv<T, CHECKED> {
    pub(crate) fn new(source: Rc<T>) -> Self {
        Self { source, bytes: AlignedVec::new(), arena: Arena::new() }
    }
}

impl<T, const CHECKED: bool> Format for Rkyv<T, CHECKED>
where
    T: for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>> + 'static,
    T::Archived: for<'a> CheckBytes<HighValidator<'a, Failure>>,
{
    const NAME: &str = if CHECKED { super::RKYV } else { "rkyv unchecked" };
    type View<'a> = &'a T::Archived;

    fn write(&mut self) -> &[u8] {
        self.bytes.clear();
        let bytes = mem::take(&mut self.bytes);
        self.bytes = to_bytes_in_with_alloc(black_box(&*self.source), bytes, self.arena.acquire())
            .expect("the source is valid");
        &self.bytes
    }

    fn write_new(&self) -> Option<AlignedVec> {
        CHECKED.then(|| rkyv::to_bytes(black_box(&*self.source)).expect("the source is valid"))
    }

    unsafe fn open<'a>(&mut self, bytes: &'a [u8]) -> Self::View<'a> {
        if CHECKED {
            rkyv::access::<_, Failure>(bytes).expect("rkyv loads what it wrote")
        } else {
            // SAFETY: by the caller's promise this is an archived `T`, and none is aligned beyond 8.
            unsafe { rkyv::access_unchecked(bytes) }
        }
    }
}

/// A native type that has a FlatBuffers table.
pub(crate) trait FlatRoot: Pack<Packed = WIPOffset<Self::Table<'static>>> + 'static {
    type Table<'a>: Follow<'a, Inner = Self::Table<'a>> + Verifiable + 'a;
}

pub(crate) struct FlatBuffers<T> {
    source: Rc<T>,
    builder: Builder,
}

impl<T> FlatBuffers<T> {
    pub(crate) fn new(source: Rc<T>) -> Self {
        Self { source, builder: Builder::default() }
    }
}

impl<T: FlatRoot> Format for FlatBuffers<T> {
    const NAME: &str = "flatbuffers";
    type View<'a> = T::Table<'a>;

    fn write(&mut self) -> &[u8] {
        self.builder.buffer.reset();
        let root = black_box(&*self.source).pack(&mut self.builder);
        self.builder.buffer.finish_minimal(root);
        self.builder.buffer.finished_data()
    }

    unsafe fn open<'a>(&mut self, bytes: &'a [u8]) -> Self::View<'a> {
        flatbuffers::root::<T::Table<'a>>(bytes).expect("FlatBuffers loads what it wrote")
    }
}

pub(crate) struct Epserde<T> {
    source: T,
    bytes: Vec<u8>,
}

impl<T> Epserde<T> {
    pub(crate) fn new(source: T) -> Self {
        Self { source, bytes: Vec::new() }
    }
}

impl<T: epserde::ser::Serialize + Deserialize + 'static> Format for Epserde<T> {
    const NAME: &str = "epserde unchecked";
    type View<'a> = DeserType<'a, T>;

    fn write(&mut self) -> &[u8] {
        self.bytes.clear();
        // SAFETY: it would expose the padding of zero-copy types, and `plain!` refuses any.
        unsafe { black_box(&self.source).serialize(&mut self.bytes) }.expect("a `Vec` has room");
        &self.bytes
    }

    unsafe fn open<'a>(&mut self, bytes: &'a [u8]) -> Self::View<'a> {
        // SAFETY: by the caller's promise this is a serialized `T`.
        unsafe { T::deserialize_eps(bytes) }.expect("epserde loads what it wrote")
    }
}

pub(crate) struct Bitcode<T> {
    source: Rc<T>,
    buffer: bitcode::Buffer,
}

impl<T> Bitcode<T> {
    pub(crate) fn new(source: Rc<T>) -> Self {
        Self { source, buffer: bitcode::Buffer::new() }
    }
}

impl<T: bitcode::Encode + bitcode::DecodeOwned + 'static> Format for Bitcode<T> {
    const NAME: &str = "bitcode";
    type View<'a> = T;

    fn write(&mut self) -> &[u8] {
        self.buffer.encode(black_box(&*self.source))
    }

    unsafe fn open(&mut self, bytes: &[u8]) -> T {
        self.buffer.decode(bytes).expect("bitcode loads what it wrote")
    }
}
