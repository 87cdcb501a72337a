//! A list whose indices stay put, and are used again once they are free.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

pub(super) struct Slab<T> {
    entries: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Slab<T> {
    pub(super) const fn new() -> Self {
        Self { entries: Vec::new(), free: Vec::new() }
    }

    /// Never returns `u32::MAX`, which callers may use for "none".
    #[inline]
    pub(super) fn insert(&mut self, value: T) -> u32 {
        let index = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            u32::try_from(self.entries.len()).expect("a storage has fewer than 2^32 items") - 1
        });
        self.entries[index as usize] = Some(value);
        index
    }

    #[inline]
    pub(super) fn remove(&mut self, index: u32) -> T {
        let value = self.entries[index as usize].take().expect("the index is in use");
        self.free.push(index);
        value
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> Option<&T> {
        self.entries.get(index as usize)?.as_ref()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.entries).filter_map(|(index, entry)| Some((index, entry.as_ref()?)))
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get(index).expect("the index is in use")
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.entries[index as usize].as_mut().expect("the index is in use")
    }
}
