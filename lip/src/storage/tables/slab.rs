//! A list whose indices never change, and are reused once they are free.

use super::Paged;
use core::ops::{Index, IndexMut};

const NONE: u32 = u32::MAX;

enum Entry<T> {
    Used(T),
    /// Holds the index of the next free entry.
    Free(u32),
}

pub struct Slab<T> {
    entries: Paged<Entry<T>>,
    first_free: u32,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { entries: Paged::default(), first_free: NONE }
    }
}

impl<T> Slab<T> {
    /// A number above every index in use.
    pub fn end(&self) -> u32 {
        self.entries.end()
    }

    /// Never returns `u32::MAX`, which callers may use for "none".
    #[inline]
    pub fn insert(&mut self, value: T) -> u32 {
        let index = self.first_free;
        let Some(entry) = self.entries.get_mut(index) else {
            return self.entries.push(Entry::Used(value));
        };
        let Entry::Free(next) = *entry else { unreachable!("only free entries are chained") };
        *entry = Entry::Used(value);
        self.first_free = next;
        index
    }

    #[inline]
    pub fn remove(&mut self, index: u32) -> T {
        let entry = core::mem::replace(&mut self.entries[index], Entry::Free(self.first_free));
        let Entry::Used(value) = entry else { panic!("the index is in use") };
        self.first_free = index;
        value
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        match self.entries.get(index)? {
            Entry::Used(value) => Some(value),
            Entry::Free(_) => None,
        }
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        match self.entries.get_mut(index)? {
            Entry::Used(value) => Some(value),
            Entry::Free(_) => None,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..self.end()).filter_map(|index| Some((index, self.get(index)?)))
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
        self.get_mut(index).expect("the index is in use")
    }
}
