//! Assigns an item's bytes to its pointers in order, so that no two pointers own the same bytes.

use super::Loader;
use crate::{
    BadValue, ErrorKind, Lip,
    error::Fault,
    limits::{MAX_DEPTH, MAX_ITEM_SIZE, MIN_ITEM_ALIGN},
    schema::{Layout, Run, Traits, Type},
};
use core::hint::{cold_path, select_unpredictable};

impl Loader<'_> {
    /// Gives `owner` the next `len` aligned elements, and returns their offset. With a `len` of 0
    /// that is aligned, but may be outside the item.
    ///
    /// `word` is what the file has in place of the pointer. `element.align` is a power of two of at
    /// most `MAX_ALIGN`.
    #[inline(always)]
    pub(super) fn claim<O: Lip>(
        &mut self,
        owner: *mut O,
        word: usize,
        len: usize,
        element: Layout,
    ) -> Result<usize, Fault> {
        let Layout { size, align } = element;
        let start = (self.next + align - 1) & !(align - 1);
        // This does not wrap if `len` passes below, as both terms are then at most `MAX_ITEM_SIZE`.
        let end = start.wrapping_add(len.wrapping_mul(size));
        // Whether an array is empty cannot be predicted, so no branch depends on it.
        let end = select_unpredictable(len == 0, self.next, end);
        if word == 0
            && len <= MAX_ITEM_SIZE / size.max(1)
            && end <= self.end
            && (self.depth < MAX_DEPTH && (align <= MIN_ITEM_ALIGN || align <= self.align) || {
                cold_path();
                len == 0
            })
        {
            self.next = end;
            return Ok(start);
        }
        Err(self.refuse_claim(O::TYPE, owner.cast(), word, len, element))
    }

    #[cold]
    #[inline(never)]
    fn refuse_claim(
        &mut self,
        ty: &'static Type,
        owner: *mut u8,
        word: usize,
        len: usize,
        element: Layout,
    ) -> Fault {
        let start = self.next.next_multiple_of(element.align);
        let kind = if word != 0 {
            BadValue::NotZero.into()
        } else if self.depth >= MAX_DEPTH {
            ErrorKind::TooDeep
        } else if element.align > self.align {
            BadValue::Alignment { needed: element.align, item: self.align }.into()
        } else {
            BadValue::Length {
                found: len,
                room: self.end.saturating_sub(start) / element.size.max(1),
            }
            .into()
        };
        self.fail_at(ty, self.offset(owner), kind)
    }

    /// Runs `load` on what `owner` has just claimed, one level deeper.
    #[inline(always)]
    pub(super) fn descend<O>(
        &mut self,
        owner: *mut O,
        run: Run,
        load: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let step = usize::from(run.ty.traits().any(Traits::OWNER));
        self.depth += step;
        load(self).inspect_err(|_| self.unwind(run, self.offset(owner)))?;
        self.depth -= step;
        Ok(())
    }

    /// After a failure inside `run`, adds the pointer at offset `owner` to the error's path.
    #[cold]
    #[inline(never)]
    fn unwind(&mut self, run: Run, owner: usize) {
        if let Some(mut failure) = self.failure.take() {
            failure.unwind(run, owner, self.bytes());
            self.failure = Some(failure);
        }
    }
}
