//! Passes calls on to another device, for pointers and wrappers.

use super::{Advice, Device, EnginePlace, Placement};
use crate::drive::{DriveModel, ReadTime};
use std::{io, num::NonZeroU32, ops::Range, sync::Arc};

/// Implements the methods of `Device` that say how to read, as those of an inner device.
macro_rules! forward_hints {
    (|$this:ident| $inner:expr) => {
        forward_hints! {
            $this, $inner,
            sector_size() -> NonZeroU32,
            queue_depth() -> NonZeroU32,
            reads_through(gap: Range<u64>) -> bool,
            max_gap() -> u64,
            reads_in_place() -> bool,
            times_out() -> bool,
            advise(bytes: Range<u64>, advice: Advice) -> (),
            placement() -> Option<Placement>,
            drive_model() -> Option<&DriveModel>
        }
    };
    ($this:ident, $inner:expr, $($name:ident($($argument:ident: $type:ty),*) -> $result:ty),*) => {$(
        fn $name(&self $(, $argument: $type)*) -> $result {
            let $this = self;
            $inner.$name($($argument),*)
        }
    )*};
}

macro_rules! forward_device {
    ($($pointer:ty),*) => {$(
        impl<D: Device + ?Sized> Device for $pointer {
            fn size(&self) -> u64 {
                (**self).size()
            }

            fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
                (**self).read_at(offset, buffer)
            }

            fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
                (**self).read_exact_at(offset, buffer)
            }

            fn read_timed(&self, offset: u64, buffer: &mut [u8]) -> io::Result<Option<ReadTime>> {
                (**self).read_timed(offset, buffer)
            }

            fn read_cached(&self, offset: u64, buffer: &mut [u8]) -> bool {
                (**self).read_cached(offset, buffer)
            }

            fn engine_place(&self, offset: u64) -> Option<EnginePlace> {
                (**self).engine_place(offset)
            }

            forward_hints!(|this| **this);
        }
    )*};
}

forward_device!(Arc<D>, Box<D>);
