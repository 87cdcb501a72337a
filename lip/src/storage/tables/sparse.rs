//! A table for data that most items do not have.

use alloc::{boxed::Box, vec::Vec};

const PAGE: usize = 256;

/// A value for every index. A page takes no memory until one of its values is changed.
#[derive(Default)]
pub(crate) struct Sparse<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
}

impl<T: Default> Sparse<T> {
    /// `None` stands for the default value.
    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        Some(&self.pages.get(index as usize / PAGE)?.as_ref()?[index as usize % PAGE])
    }

    /// As [`get`](Self::get).
    #[inline]
    pub(crate) fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        Some(&mut self.pages.get_mut(index as usize / PAGE)?.as_mut()?[index as usize % PAGE])
    }

    /// The value at `index`. Its page is allocated if need be.
    #[inline]
    pub(crate) fn entry(&mut self, index: u32) -> &mut T {
        let number = index as usize / PAGE;
        if self.pages.len() <= number {
            self.pages.resize_with(number + 1, || None);
        }
        &mut self.pages[number].get_or_insert_with(new_page)[index as usize % PAGE]
    }
}

#[cold]
fn new_page<T: Default>() -> Box<[T; PAGE]> {
    Box::new(core::array::from_fn(|_| T::default()))
}
