//! Bit sets of regions, and their total weights.

use std::ops::{BitAnd, BitOr, BitXor, Sub};

/// A bit set of up to `64 * W` regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RegionSet<const W: usize>([u64; W]);

impl<const W: usize> RegionSet<W> {
    pub(super) const EMPTY: Self = Self([0; W]);

    pub(super) fn of(regions: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::EMPTY;
        for region in regions {
            set.0[region / 64] |= 1 << (region % 64);
        }
        set
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(super) fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones()).sum::<u32>() as usize
    }

    pub(super) fn has(&self, region: usize) -> bool {
        self.0[region / 64] >> (region % 64) & 1 == 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = usize> {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(index * 64 + bit)
        })
    }

    pub(super) fn hash(self) -> usize {
        let mix = |hash: u64, word: &u64| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        };
        (self.0.iter().fold(1, mix) >> 32) as usize
    }
}

impl<'a, const W: usize> FromIterator<&'a u32> for RegionSet<W> {
    fn from_iter<I: IntoIterator<Item = &'a u32>>(regions: I) -> Self {
        Self::of(regions.into_iter().map(|&region| region as usize))
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident $word:expr;)*) => {$(
        impl<const W: usize> $operator for RegionSet<W> {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                let word: fn(u64, u64) -> u64 = $word;
                for index in 0..W {
                    self.0[index] = word(self.0[index], other.0[index]);
                }
                self
            }
        }
    )*};
}

word_by_word! {
    BitAnd bitand |a, b| a & b;
    BitOr bitor |a, b| a | b;
    BitXor bitxor |a, b| a ^ b;
    Sub sub |a, b| a & !b;
}

/// The weight of each region, or `None` if all weights are 1.
#[derive(Clone)]
pub(super) struct Weights(Option<Vec<f64>>);

impl Weights {
    pub(super) fn new(each: &[f64]) -> Self {
        Self(each.iter().any(|weight| *weight != 1.0).then(|| each.to_vec()))
    }

    #[inline]
    pub(super) fn of<const W: usize>(&self, set: RegionSet<W>) -> f64 {
        self.of_counted(set, set.len() as u32 as f64)
    }

    /// As `of`, for a caller that has counted the set.
    #[inline]
    pub(super) fn of_counted<const W: usize>(&self, set: RegionSet<W>, len: f64) -> f64 {
        match &self.0 {
            None => len,
            Some(each) => set.iter().map(|region| each[region]).sum(),
        }
    }
}
