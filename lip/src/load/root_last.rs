//! Loads an item that is one aligned `Block` without the padding after its root.
//!
//! In a file the root comes first, so the data starts a whole alignment later. In a pool the data
//! comes first and the root follows it, which saves that padding.

use crate::{
    BadValue, Error, ErrorKind, Path,
    format::Geometry,
    limits::MIN_ITEM_ALIGN,
    schema::{Kind, Traits, Type},
    types::RawSlice,
};
use core::ops::Range;

const ROOT_SIZE: usize = size_of::<RawSlice>();

/// The layout of such an item.
///
/// Invariant: the item is a bare `Block` of plain elements of `element_size` bytes, which is not 0.
/// `data_start` is the alignment of both the item and the elements' slice, and `ROOT_SIZE <
/// data_start < size`.
#[derive(Clone, Copy)]
pub(crate) struct RootLast {
    /// The offset of the data in the file. It is also the item's alignment.
    data_start: usize,
    size: usize,
    element_size: usize,
}

impl RootLast {
    /// `None` if the item is not a bare `Block` aligned to more than the minimum, is empty, or has
    /// a geometry that no valid `Block` has. The ordinary load pass takes those.
    #[inline]
    pub(crate) fn of(ty: &Type, item: Geometry) -> Option<Self> {
        if item.align() == MIN_ITEM_ALIGN {
            return None;
        }
        let &Kind::Block { element, align } = ty.kind() else { return None };
        let (data_start, size) = (align.max(element.host().align), item.size());
        // A smart member has the kind of the type that it is stored as, and checks of its own.
        let is_bare_block =
            ty.traits() == Traits::OWNER && data_start == item.align() && item.strings() == size;
        (is_bare_block && data_start < size).then_some(Self {
            data_start,
            size,
            element_size: element.host().size,
        })
    }

    /// The item's size in a pool, which is always less than its size in the file.
    pub(crate) fn size(self) -> usize {
        (self.size - self.data_start).next_multiple_of(align_of::<RawSlice>()) + ROOT_SIZE
    }

    /// The offset of the item's data in the file.
    pub(crate) fn data_start(self) -> usize {
        self.data_start
    }

    /// Where the root is in an item that has `size` bytes in a pool.
    pub(crate) fn root_offset(size: usize) -> usize {
        size - ROOT_SIZE
    }

    /// The bytes of the root and of the data in the file, each with its offset in a pool.
    pub(crate) fn parts(self) -> [(Range<usize>, usize); 2] {
        [(0..ROOT_SIZE, Self::root_offset(self.size())), (self.data_start..self.size, 0)]
    }

    /// Checks and relocates the item, in place of the load pass. `ty` is the type that was passed
    /// to `of`.
    ///
    /// # Safety
    /// `base` has the item's alignment. Its `size()` bytes are the caller's own, and are initialised.
    pub(crate) unsafe fn load(self, ty: &'static Type, base: *mut u8) -> Result<(), Error> {
        let root = base.wrapping_add(Self::root_offset(self.size()));
        // SAFETY: the root is the last `ROOT_SIZE` of the caller's initialised bytes. It is
        // aligned, because `base` is and `size` rounds its offset up.
        let [word, len] = unsafe { root.cast::<[usize; 2]>().read() };
        let room = (self.size - self.data_start) / self.element_size;
        let end =
            if len == 0 { ROOT_SIZE } else { self.data_start + len.min(room) * self.element_size };
        let bad = if word != 0 {
            BadValue::NotZero
        } else if len > room {
            BadValue::Length { found: len, room }
        } else if end != self.size {
            BadValue::End { expected: self.size, found: end }
        } else {
            // SAFETY: `root` is valid for this write, as for the read above. The result is a valid
            // `Block`: `base` has its alignment, `len <= room` keeps the elements before the root,
            // and any initialised bytes are valid elements, because they are plain data.
            unsafe { root.cast::<RawSlice>().write(RawSlice { ptr: base, len }) };
            return Ok(());
        };
        Err(Error::from(ErrorKind::from(bad)).at(ty, Path::default()))
    }
}
