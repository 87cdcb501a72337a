//! A list that grows by pages.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

/// A list of fewer than `u32::MAX` values, so callers may use that number for "none".
#[derive(Clone)]
pub struct Paged<T, const PAGE: usize = 512> {
    /// Invariant: all pages but the last are full.
    pages: Vec<Vec<T>>,
    len: u32,
}

impl<T, const PAGE: usize> Default for Paged<T, PAGE> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T, const PAGE: usize> Paged<T, PAGE> {
    /// The index that the next value gets.
    #[inline]
    pub fn end(&self) -> u32 {
        self.len
    }

    #[inline]
    pub fn push(&mut self, value: T) -> u32 {
        let index = self.len;
        self.len = index.checked_add(1).expect("a table has fewer than 2^32 entries");
        if (index as usize).is_multiple_of(PAGE) {
            // The first page grows as a `Vec` does, so that a small table stays small.
            self.pages.push(Vec::with_capacity(if index == 0 { 0 } else { PAGE }));
        }
        self.pages[index as usize / PAGE].push(value);
        index
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.pages.get(index as usize / PAGE)?.get(index as usize % PAGE)
    }

    /// # Safety
    /// `index` is below [`end`](Self::end).
    #[inline]
    pub(crate) unsafe fn get_unchecked(&self, index: u32) -> &T {
        // SAFETY: `len` counts the values, which are never removed, and all pages but the last are
        // full. So each index below `len` has its page, and its value in that page.
        unsafe {
            self.pages.get_unchecked(index as usize / PAGE).get_unchecked(index as usize % PAGE)
        }
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        self.pages.get_mut(index as usize / PAGE)?.get_mut(index as usize % PAGE)
    }

    /// The value at `index`, after adding default values until the list has one there.
    #[inline]
    pub fn grow_to(&mut self, index: u32) -> &mut T
    where
        T: Default,
    {
        while self.len <= index {
            self.push(T::default());
        }
        &mut self[index]
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flatten()
    }
}

impl<T, const PAGE: usize> Index<u32> for Paged<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}

impl<T, const PAGE: usize> IndexMut<u32> for Paged<T, PAGE> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}
