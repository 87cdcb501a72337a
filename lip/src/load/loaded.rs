//! Loads one value, with no storage.

use super::{Passes, Scratch, drop_runtimes, load_item};
use crate::{
    AlignedBytes, Checksums, Error, ErrorKind, Lip, Mut,
    format::{BlockReader, BlockSource, Head},
};
use alloc::{boxed::Box, vec::Vec};
use core::{fmt, marker::PhantomData, ops::Deref, ptr::NonNull};

/// A value that lives in the bytes that it was loaded from.
pub struct Loaded<T: Lip> {
    /// Invariant: a loaded `T` inside `_bytes`, which is not accessed again until it is dropped.
    root: NonNull<T>,
    has_runtimes: bool,
    _bytes: AlignedBytes,
    invariant: PhantomData<fn(T)>,
}

// SAFETY: it owns its value, and `Lip` types are `Send` and `Sync`.
unsafe impl<T: Lip> Send for Loaded<T> {}
// SAFETY: as above.
unsafe impl<T: Lip> Sync for Loaded<T> {}

impl<T: Lip> Loaded<T> {
    /// Edits the value in place.
    #[must_use]
    pub fn edit(&mut self) -> Mut<'_, T> {
        // SAFETY: by the invariant, and `&mut self` covers the whole item.
        unsafe { Mut::new(self.root) }
    }
}

impl<T: Lip> Deref for Loaded<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: by the invariant.
        unsafe { self.root.as_ref() }
    }
}

impl<T: Lip> AsRef<T> for Loaded<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: Lip> Drop for Loaded<T> {
    fn drop(&mut self) {
        if self.has_runtimes {
            // SAFETY: by the invariant, and nothing can reach the value any more.
            unsafe { drop_runtimes(T::TYPE, self.root.as_ptr().cast()) }
        }
    }
}

impl<T: Lip + fmt::Debug> fmt::Debug for Loaded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

/// What [`load`] takes: [`AlignedBytes`], a `Vec<u8>` or a `Box<[u8]>`, or a reference to bytes.
pub struct UnitBytes<'a>(UnitBuffer<'a>);

enum UnitBuffer<'a> {
    Owned(AlignedBytes),
    Borrowed(&'a [u8]),
}

impl fmt::Debug for UnitBytes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitBytes").finish_non_exhaustive()
    }
}

impl From<AlignedBytes> for UnitBytes<'_> {
    fn from(bytes: AlignedBytes) -> Self {
        Self(UnitBuffer::Owned(bytes))
    }
}

impl From<Vec<u8>> for UnitBytes<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        AlignedBytes::adopt(bytes).into()
    }
}

impl From<Box<[u8]>> for UnitBytes<'_> {
    fn from(bytes: Box<[u8]>) -> Self {
        bytes.into_vec().into()
    }
}

impl<'a, B: AsRef<[u8]> + ?Sized> From<&'a B> for UnitBytes<'a> {
    fn from(bytes: &'a B) -> Self {
        Self(UnitBuffer::Borrowed(bytes.as_ref()))
    }
}

/// Loads a unit of one item, such as [`to_bytes`](crate::to_bytes) writes.
///
/// Bytes that are owned, uncompressed and aligned are used where they are. Others are copied once.
///
/// ```
/// # use lip::{Array, Str};
/// let bytes = lip::to_bytes(&Array::from([Str::from("moat"), Str::from("keep")]))?;
/// let names: lip::Loaded<Array<Str>> = lip::load(bytes)?;
/// assert_eq!(names[1], "keep");
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// If the unit is damaged, is for another target, or holds anything but one `T` of this version.
pub fn load<'a, T: Lip>(bytes: impl Into<UnitBytes<'a>>) -> Result<Loaded<T>, Error> {
    load_with(bytes, Checksums::Verify)
}

/// As [`load`], but `checksums` says whether the unit's checksums are verified.
///
/// # Errors
/// As for [`load`].
pub fn load_with<'a, T: Lip>(
    bytes: impl Into<UnitBytes<'a>>,
    checksums: Checksums,
) -> Result<Loaded<T>, Error> {
    let (bytes, root, has_runtimes) =
        load_root(bytes.into().0, const { &Passes::of::<T>() }, checksums)?;
    Ok(Loaded { root: root.cast(), has_runtimes, _bytes: bytes, invariant: PhantomData })
}

/// The memory that holds the loaded item, its root, and whether it has `Runtime` slots.
fn load_root(
    mut source: UnitBuffer<'_>,
    passes: &Passes,
    checksums: Checksums,
) -> Result<(AlignedBytes, NonNull<u8>, bool), Error> {
    // An owned buffer is reached only through this pointer from here on, so that the head can be
    // borrowed while the item is written to.
    let (start, len, owned) = match &mut source {
        UnitBuffer::Owned(bytes) => (bytes.as_mut_ptr(), bytes.size(), true),
        UnitBuffer::Borrowed(bytes) => (bytes.as_ptr().cast_mut(), bytes.len(), false),
    };
    // SAFETY: `source` keeps these bytes alive, and `Head::size` is at most `len`. The head is never
    // written to, and slices that reach past it are last used before the load pass starts.
    let byte_range =
        |from, to: usize| unsafe { core::slice::from_raw_parts(start.add(from), to - from) };

    let head_size = Head::size(byte_range(0, len), len as u64)?;
    let mut unpacked = Vec::new();
    let head = Head::parse(byte_range(0, head_size), len as u64, checksums, &mut unpacked)?;
    head.check_target()?;
    let [record] = head.items() else {
        return Err(ErrorKind::NotOneItem { count: head.items().len() }.into());
    };
    let in_item = |error: Error| error.in_item(record.id(), head.name(0));
    let found = record.id().type_hash();
    if found != passes.ty.id() {
        let name = head.type_name(found);
        return Err(in_item(ErrorKind::WrongType { expected: passes.ty, found, name }.into()));
    }
    head.check_version(passes.ty).map_err(|kind| in_item(kind.into()))?;

    let item = record.geometry();
    let in_place = owned
        && head.blocks().iter().all(|block| block.is_raw())
        && (start.addr() + head_size).is_multiple_of(item.align());
    let mut copy =
        if in_place { None } else { Some(AlignedBytes::with_capacity(item.size(), item.align())?) };
    let (mut stored, mut reader) = (byte_range(head_size, len), BlockReader::new(checksums));
    for (index, block) in head.blocks().iter().enumerate() {
        let bytes =
            stored.split_off(..block.stored_size()).expect("`parse` has added the sizes up");
        let source = BlockSource::Bytes(bytes);
        match &mut copy {
            Some(copy) => copy.append_with(block.raw_size(), |output| {
                reader.read(block, index, source, Some(output)).map(drop)
            })?,
            None => _ = reader.read(block, index, source, None)?,
        }
    }

    let base = copy.as_mut().map_or(start.wrapping_add(head_size), AlignedBytes::as_mut_ptr);
    // SAFETY: `base` is the aligned copy or the aligned rest of an owned buffer, and the blocks
    // add up to the item. The borrowed head ends before it.
    let contents = unsafe { load_item(passes, base, item, Some(&head), &mut Scratch::default()) }
        .map_err(in_item)?;
    let memory = match (copy, source) {
        (Some(bytes), _) | (None, UnitBuffer::Owned(bytes)) => bytes,
        (None, UnitBuffer::Borrowed(_)) => unreachable!("borrowed bytes are copied"),
    };
    Ok((memory, NonNull::new(base).expect("it points into a buffer"), contents.runtimes))
}
