//! The memory that a block is decoded into, which need not be cleared first.

use crate::{Error, Room};
use alloc::vec::Vec;
use core::{mem::MaybeUninit, ptr};

/// Bytes that are to be overwritten: those of a slice, or the spare capacity of a `Vec`.
pub struct Output<'a> {
    /// Invariant: no byte that is initialised stops being so.
    room: &'a mut Room,
    /// Whether all of `room` is.
    is_initialised: bool,
}

impl<'a> From<&'a mut [u8]> for Output<'a> {
    fn from(bytes: &'a mut [u8]) -> Self {
        // SAFETY: the layouts are the same, and by the invariant the bytes stay initialised.
        let room = unsafe { &mut *(ptr::from_mut(bytes) as *mut Room) };
        Self { room, is_initialised: true }
    }
}

impl Output<'_> {
    /// Appends `len` bytes to `vec`, as `fill` leaves them. After an error `vec` is as it was.
    ///
    /// # Errors
    /// If `fill` fails.
    ///
    /// # Panics
    /// If `vec` has no capacity for them.
    pub fn append<E>(
        vec: &mut Vec<u8>,
        len: usize,
        fill: impl FnOnce(&mut Output<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let room = &mut vec.spare_capacity_mut()[..len];
        let lent = ptr::from_ref(room);
        let mut output = Output { room, is_initialised: false };
        fill(&mut output)?;
        assert!(ptr::eq(output.room, lent), "the output has not been swapped for another");
        output.bytes();
        // SAFETY: `bytes` has initialised the `len` bytes after the end, if `fill` had not.
        unsafe { vec.set_len(vec.len() + len) };
        Ok(())
    }

    /// Overwrites all bytes with `bytes`, which are as many.
    pub fn copy_from(&mut self, bytes: &[u8]) {
        self.room.write_copy_of_slice(bytes);
        self.is_initialised = true;
    }

    /// The bytes, for code that writes only to slices. If they are not initialised, they are cleared.
    pub fn bytes(&mut self) -> &mut [u8] {
        if !core::mem::replace(&mut self.is_initialised, true) {
            self.room.fill(MaybeUninit::new(0));
        }
        // SAFETY: all are initialised now.
        unsafe { self.room.assume_init_mut() }
    }

    /// # Safety
    /// `write` writes only initialised bytes, and has written all if it succeeds.
    pub(crate) unsafe fn overwrite(
        &mut self,
        write: impl FnOnce(&mut Room) -> Result<(), Error>,
    ) -> Result<(), Error> {
        write(self.room)?;
        self.is_initialised = true;
        Ok(())
    }
}
