//! The memory that a block is decoded into, which need not be cleared first.

use crate::{Destination, Error};
use alloc::vec::Vec;
use core::{mem::MaybeUninit, ptr};

/// Bytes that are to be overwritten: those of a slice, or the spare capacity of a `Vec`.
pub struct Output<'a> {
    /// Invariant: a byte that is initialised stays initialised.
    destination: &'a mut Destination,
    /// Invariant: if this is true, all of `destination` is initialised.
    is_initialised: bool,
}

impl<'a> From<&'a mut [u8]> for Output<'a> {
    fn from(bytes: &'a mut [u8]) -> Self {
        // SAFETY: `MaybeUninit<u8>` has the layout of `u8`, and the exclusive borrow lasts for
        // `'a`. The owner gets initialised bytes back: the field is private, and no method writes
        // an uninitialised byte (`overwrite` requires the same of its caller).
        let destination = unsafe { &mut *(ptr::from_mut(bytes) as *mut Destination) };
        Self { destination, is_initialised: true }
    }
}

impl Output<'_> {
    /// Appends `len` bytes to `vec`, which `fill` writes. They are zeros if it writes none. After
    /// an error `vec` is unchanged.
    ///
    /// # Errors
    /// If `fill` fails.
    ///
    /// # Panics
    /// If `vec` has less than `len` bytes of spare capacity, or `fill` replaces the output with
    /// another.
    pub fn append<E>(
        vec: &mut Vec<u8>,
        len: usize,
        fill: impl FnOnce(&mut Output<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let destination = &mut vec.spare_capacity_mut()[..len];
        let lent = ptr::from_ref(destination);
        let mut output = Output { destination, is_initialised: false };
        fill(&mut output)?;
        assert!(ptr::eq(output.destination, lent), "the output has not been swapped for another");
        output.bytes();
        // SAFETY: slicing the spare capacity has checked that `len` more bytes fit. `fill` could
        // have assigned another `Output`, but the assertion shows that this one still covers those
        // bytes, and `bytes` has made sure that they are initialised.
        unsafe { vec.set_len(vec.len() + len) };
        Ok(())
    }

    /// Overwrites the whole output with `bytes`.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn copy_from(&mut self, bytes: &[u8]) {
        self.destination.write_copy_of_slice(bytes);
        self.is_initialised = true;
    }

    /// The output as a slice, for code that cannot write to uninitialised memory. It is zeroed
    /// first unless it is known to be initialised.
    pub fn bytes(&mut self) -> &mut [u8] {
        if !self.is_initialised {
            self.destination.fill(MaybeUninit::new(0));
            self.is_initialised = true;
        }
        // SAFETY: `is_initialised` is true, so by its invariant every byte is initialised.
        unsafe { self.destination.assume_init_mut() }
    }

    /// Calls `write` to overwrite the whole output.
    ///
    /// # Safety
    /// `write` must write only initialised bytes, even if it fails or panics. If it succeeds, it
    /// must have written every byte.
    pub(crate) unsafe fn overwrite(
        &mut self,
        write: impl FnOnce(&mut Destination) -> Result<(), Error>,
    ) -> Result<(), Error> {
        write(self.destination)?;
        self.is_initialised = true;
        Ok(())
    }
}
