//! The passes of a flag set, for generated code.

use super::Lip;
use crate::{BadValue, error::Fault, load::Loader, schema::Kind, write::Writer};
use bytemuck::Pod;

/// Checks that the bits in `member`, the only member of the flag set `F`, are valid for `F`.
#[inline]
fn check<F: Lip>(member: &[u8]) -> Result<(), BadValue> {
    let Kind::Flags(flags) = F::TYPE.kind() else { unreachable!("only flag sets call this") };
    flags.check(flags.bits().read(member).map_or(u64::MAX, |bits| bits as u64))
}

/// Writes `member`, the only member of the flag set `F`.
#[inline]
pub fn write<F: Lip, M: Pod>(member: &M, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
    let bytes = bytemuck::bytes_of(member);
    writer.put_bytes(at, bytes);
    check::<F>(bytes).map_err(|bad| writer.fail(F::TYPE, at, bad.into()))
}

/// Loads the flag set `F`, whose only member is an `M`.
///
/// # Safety
/// As for `Lip::__load`.
#[inline]
pub unsafe fn load<F: Lip, M: Pod>(this: *mut F, loader: &mut Loader<'_>) -> Result<(), Fault> {
    // SAFETY: the caller's bytes are initialised.
    let bytes = unsafe { core::slice::from_raw_parts(this.cast::<u8>(), size_of::<F>()) };
    const { assert!(size_of::<F>() == size_of::<M>()) };
    check::<F>(bytes).map_err(|bad| loader.fail(this, || bad))
}
