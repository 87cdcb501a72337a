//! The bodies of messages as bytes, which are the same on every target.

use super::{Chain, LoadedItem, Memory, PoolMap, Sent, Span, SpanKind, Total, frame::malformed};
use crate::{Keeper, LoadMemory};
use lip::{ItemId, MemoryClass, TypeHash, storage};
use std::io;

pub(super) trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);

    /// Reads a value from the front of `bytes`. Every value takes at least one byte, which bounds
    /// the work for a list.
    fn read(bytes: &mut &[u8]) -> io::Result<Self>;
}

pub(super) fn encode(value: &impl Wire) -> Vec<u8> {
    let mut out = Vec::new();
    value.write(&mut out);
    out
}

/// Decodes a value. Any bytes after it are ignored, so that a later release can extend a message.
pub(super) fn decode<T: Wire>(mut bytes: &[u8]) -> io::Result<T> {
    T::read(&mut bytes)
}

fn take<'a>(bytes: &mut &'a [u8], len: usize) -> io::Result<&'a [u8]> {
    bytes.split_off(..len).ok_or_else(|| malformed("a message is too short"))
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Wire for $ty {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn read(bytes: &mut &[u8]) -> io::Result<Self> {
                let bytes = take(bytes, size_of::<Self>())?;
                Ok(Self::from_le_bytes(bytes.try_into().expect("it has that length")))
            }
        }
    )*};
}

macro_rules! codes {
    ($($ty:ty: $all:expr;)*) => {$(
        impl Wire for $ty {
            fn write(&self, out: &mut Vec<u8>) {
                out.push(*self as u8);
            }

            fn read(bytes: &mut &[u8]) -> io::Result<Self> {
                let code = u8::read(bytes)?;
                let found = $all.into_iter().find(|&it| it as u8 == code);
                found.ok_or_else(|| malformed("a message has an unknown code"))
            }
        }
    )*};
}

macro_rules! records {
    ($($ty:ty { $($member:ident),* })*) => {$(
        impl Wire for $ty {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$member.write(out);)*
            }

            fn read(bytes: &mut &[u8]) -> io::Result<Self> {
                Ok(Self { $($member: Wire::read(bytes)?),* })
            }
        }
    )*};
}

integers!(u8, u32, u64);

codes! {
    bool: [false, true];
    MemoryClass: [MemoryClass::Main, MemoryClass::Auxiliary, MemoryClass::Gpu];
    Keeper: [Keeper::Handle, Keeper::List, Keeper::Replacement, Keeper::Cache, Keeper::Nothing];
    SpanKind: [SpanKind::Reserved, SpanKind::Loaded, SpanKind::Locked, SpanKind::Waiting];
}

records! {
    LoadedItem { id, name, type_name, size, class, released }
    Memory { pools, by_type, by_unit }
    PoolMap { class, capacity, used, largest_hole, spans }
    Span { offset, size, kind, item }
    Total { name, items, bytes }
    Sent { replaced, added }
    Chain { keeper, load, items }
    LoadMemory { load, exclusive, shared }
}

impl Wire for storage::Total {
    fn write(&self, out: &mut Vec<u8>) {
        (self.items as u64, self.bytes as u64).write(out);
    }

    fn read(bytes: &mut &[u8]) -> io::Result<Self> {
        let (items, size): (u64, u64) = Wire::read(bytes)?;
        let mut total = Self::default();
        total.items = items.try_into().unwrap_or(usize::MAX);
        total.bytes = size.try_into().unwrap_or(usize::MAX);
        Ok(total)
    }
}

impl Wire for ItemId {
    fn write(&self, out: &mut Vec<u8>) {
        (self.type_hash().get(), self.name_hash()).write(out);
    }

    fn read(bytes: &mut &[u8]) -> io::Result<Self> {
        Wire::read(bytes).map(|(ty, name)| Self::from_hashes(TypeHash::from_bits(ty), name))
    }
}

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        out.extend(self.as_bytes());
    }

    fn read(bytes: &mut &[u8]) -> io::Result<Self> {
        let len = u32::read(bytes)? as usize;
        Ok(Self::from_utf8_lossy(take(bytes, len)?).into_owned())
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        for element in self {
            element.write(out);
        }
    }

    fn read(bytes: &mut &[u8]) -> io::Result<Self> {
        (0..u32::read(bytes)?).map(|_| T::read(bytes)).collect()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(bytes: &mut &[u8]) -> io::Result<Self> {
        bool::read(bytes)?.then(|| T::read(bytes)).transpose()
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(bytes: &mut &[u8]) -> io::Result<Self> {
        Ok((A::read(bytes)?, B::read(bytes)?))
    }
}
