//! A pointer to a device is that device.

use super::{Device, Placement};
use crate::{DriveModel, ReadTime};
use std::{io, num::NonZeroU32, ops::Range, sync::Arc};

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

            fn sector_size(&self) -> NonZeroU32 {
                (**self).sector_size()
            }

            fn buffer_alignment(&self) -> NonZeroU32 {
                (**self).buffer_alignment()
            }

            fn queue_depth(&self) -> NonZeroU32 {
                (**self).queue_depth()
            }

            fn reads_through(&self, gap: Range<u64>) -> bool {
                (**self).reads_through(gap)
            }

            fn placement(&self) -> Option<Placement> {
                (**self).placement()
            }

            fn drive_model(&self) -> Option<&DriveModel> {
                (**self).drive_model()
            }
        }
    )*};
}

forward_device!(Arc<D>, Box<D>);
