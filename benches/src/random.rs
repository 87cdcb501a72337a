//! Random numbers that are the same in every run and on every machine.

use std::ops::Range;

/// The SplitMix64 generator.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// The sequence for `seed`.
    #[must_use]
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Any 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number in `range`, which must not be empty.
    pub fn range(&mut self, range: Range<usize>) -> usize {
        range.start + (self.bits() % range.len() as u64) as usize
    }

    /// A number between the ends of `range`.
    pub fn float(&mut self, range: Range<f32>) -> f32 {
        let fraction = (self.bits() >> 40) as f32 / (1 << 24) as f32;
        range.start + fraction * (range.end - range.start)
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.float(0.0..1.0) < probability
    }

    /// One of `choices`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.range(0..choices.len())]
    }

    /// Something from `make`, with this probability.
    pub fn maybe<T>(&mut self, probability: f32, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.chance(probability).then(|| make(self))
    }

    /// Elements from `make`, whose number is in `len`.
    pub fn list<T>(&mut self, len: Range<usize>, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.range(len)).map(|_| make(self)).collect()
    }

    /// Puts `items` in any order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.range(0..last + 1));
        }
    }
}
