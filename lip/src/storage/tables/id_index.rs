//! Finds a row of a table by its item's id, with linear hashing: each insertion splits one bucket.

use super::Paged;
use crate::ItemId;
use core::{hash::BuildHasher, iter::successors};
use hashbrown::DefaultHashBuilder;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct RowLink {
    next_row: u32,
    hash: u32,
}

/// A hash index over the rows of some table. It stores only hashes, and the table stores the ids.
#[derive(Clone, Default)]
pub struct IdIndex {
    /// The first row of each bucket. There are at least as many buckets as rows.
    buckets: Paged<u32>,
    /// One for each row.
    links: Paged<RowLink>,
    len: u32,
    /// Seeded at random, so that a file cannot choose ids that collide.
    hasher: DefaultHashBuilder,
}

impl IdIndex {
    #[inline]
    fn hash(&self, id: ItemId) -> u32 {
        self.hasher.hash_one(id) as u32
    }

    /// The low bits of the hash, or one bit fewer if that bucket has not been split off yet.
    #[inline]
    fn bucket(&self, hash: u32) -> u32 {
        let count = self.buckets.end();
        let mask = u32::MAX >> (count | 1).leading_zeros();
        if hash & mask < count { hash & mask } else { hash & mask >> 1 }
    }

    /// The row of `id`. `id_of` gives the id that a row has.
    #[inline]
    pub fn find(&self, id: ItemId, id_of: impl Fn(u32) -> ItemId) -> Option<u32> {
        let hash = self.hash(id);
        let mut row = *self.buckets.get(self.bucket(hash))?;
        loop {
            let link = self.links.get(row)?;
            if link.hash == hash && id_of(row) == id {
                return Some(row);
            }
            row = link.next_row;
        }
    }

    /// Adds a row that is not in the index.
    #[inline]
    pub fn insert(&mut self, id: ItemId, row: u32) {
        self.len += 1;
        if self.len > self.buckets.end() {
            self.split_bucket();
        }
        self.link(row, self.hash(id));
    }

    /// Takes out a row that is in the index.
    pub fn remove(&mut self, row: u32) {
        let RowLink { next_row, hash } = self.links[row];
        let bucket = self.bucket(hash);
        let rows = successors(Some(self.buckets[bucket]), |&it| Some(self.links[it].next_row));
        match rows.take_while(|&other| other != row).last() {
            Some(previous) => self.links[previous].next_row = next_row,
            None => self.buckets[bucket] = next_row,
        }
        self.len -= 1;
    }

    #[inline]
    fn link(&mut self, row: u32, hash: u32) {
        let bucket = self.bucket(hash);
        let next_row = core::mem::replace(&mut self.buckets[bucket], row);
        *self.links.grow_to(row) = RowLink { next_row, hash };
    }

    #[inline]
    fn split_bucket(&mut self) {
        let new = self.buckets.push(NONE);
        let Some(top_bit) = new.checked_ilog2() else { return };
        let mut row = core::mem::replace(&mut self.buckets[new - (1 << top_bit)], NONE);
        while let Some(&RowLink { next_row, hash }) = self.links.get(row) {
            self.link(row, hash);
            row = next_row;
        }
    }
}

#[test]
fn every_row_is_found_while_the_index_grows_and_rows_come_and_go() {
    let id_of = |row: u32| ItemId::from_hashes(crate::TypeHash::from_bits(7), row.into());
    let mut index = IdIndex::default();
    assert_eq!(index.find(id_of(0), id_of), None);
    for row in 0..3000 {
        index.insert(id_of(row), row);
        if row % 3 == 2 {
            index.remove(row - 2);
        }
    }
    for row in 0..3100 {
        let expected = (row < 3000 && row % 3 != 0).then_some(row);
        assert_eq!(index.find(id_of(row), id_of), expected);
    }
}
