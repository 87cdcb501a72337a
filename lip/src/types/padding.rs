//! Padding that is spelled out.

use super::Lip;
use crate::{
    TypeHash,
    error::Fault,
    schema::{Argument, Kind, Type},
    write::Writer,
};
use core::{cmp::Ordering, fmt, hash};

/// `N` unused bytes, or `N32` on a 32-bit target. They are written as zeros, and any two `Padding`s
/// compare equal.
///
/// `#[lip(explicit_padding)]` makes the compiler say where one is missing.
#[doc(alias = "LIP_PADDING")]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padding<const N: usize, const N32: usize = N> {
    #[cfg(not(target_pointer_width = "32"))]
    bytes: [u8; N],
    #[cfg(target_pointer_width = "32")]
    bytes: [u8; N32],
}

impl<const N: usize, const N32: usize> Padding<N, N32> {
    /// The padding.
    #[must_use]
    pub const fn new() -> Self {
        Self { bytes: [0; _] }
    }
}

impl<const N: usize, const N32: usize> Default for Padding<N, N32> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize, const N32: usize> fmt::Debug for Padding<N, N32> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Padding<{}>", self.bytes.len())
    }
}

impl<const N: usize, const N32: usize> PartialEq for Padding<N, N32> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const N: usize, const N32: usize> Eq for Padding<N, N32> {}

impl<const N: usize, const N32: usize> PartialOrd for Padding<N, N32> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const N: usize, const N32: usize> Ord for Padding<N, N32> {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl<const N: usize, const N32: usize> hash::Hash for Padding<N, N32> {
    fn hash<H: hash::Hasher>(&self, _: &mut H) {}
}

// SAFETY: it is an array of bytes.
unsafe impl<const N: usize, const N32: usize> bytemuck::Zeroable for Padding<N, N32> {}
// SAFETY: it is an array of bytes.
unsafe impl<const N: usize, const N32: usize> bytemuck::Pod for Padding<N, N32> {}

// SAFETY: it is an array of bytes.
unsafe impl<const N: usize, const N32: usize> Lip for Padding<N, N32> {
    const ID: TypeHash = TypeHash::named("Padding").with_const(N as i128).with_const(N32 as i128);
    const TYPE: &'static Type = &Type::new::<Self>(
        "Padding",
        &[Argument::Const(N as i128), Argument::Const(N32 as i128)],
        Kind::Padding { size: N, size32: N32 },
    );

    #[inline(always)]
    fn __write(_: &Self, _: &mut Writer<'_>, _: usize) -> Result<(), Fault> {
        Ok(())
    }

    duplicate_by!(|_, _| Self::new());
}
