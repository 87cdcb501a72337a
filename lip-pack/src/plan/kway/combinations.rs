//! Finds the combinations of buckets that save most, exactly, by branch and bound.

use crate::plan::Stretch;
use std::cmp::Reverse;

/// How many combinations a step keeps.
const KEPT: usize = 16;

/// The best combinations of 2 to `k` of the `donors` that each save at least `gain` bytes, best
/// first.
pub(super) fn best(
    buckets: &[Stretch],
    donors: &[usize],
    sizes: &[u64],
    k: usize,
    gain: u64,
) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); sizes.len()];
    for &donor in donors {
        buckets[donor].groups.iter().for_each(|&it| holders[it as usize].push(donor as u32));
    }
    let shared: Vec<_> =
        (0..sizes.len() as u32).filter(|&it| holders[it as usize].len() > 1).collect();
    let (chosen, best, to_beat) = (Vec::new(), Vec::new(), gain.saturating_sub(1));
    let mut search =
        CombinationSearch { buckets, holders: &holders, sizes, k, chosen, best, to_beat };
    search.extend(&shared, donors);
    search.best.into_iter().map(|(_, combination)| combination).collect()
}

struct CombinationSearch<'a> {
    buckets: &'a [Stretch],
    /// The donors that hold each group.
    holders: &'a [Vec<u32>],
    sizes: &'a [u64],
    k: usize,
    chosen: Vec<usize>,
    /// Scores and combinations, best first.
    best: Vec<(u64, Vec<usize>)>,
    to_beat: u64,
}

impl CombinationSearch<'_> {
    /// Tries every way to add `candidates` to the chosen buckets, which all hold `shared`.
    fn extend(&mut self, shared: &[u32], candidates: &[usize]) {
        let mut bytes = vec![0; self.buckets.len()];
        for &group in shared {
            let size = self.sizes[group as usize];
            self.holders[group as usize].iter().for_each(|&it| bytes[it as usize] += size);
        }
        let mut candidates = candidates.to_vec();
        candidates.retain(|&it| (self.k as u64 - 1) * bytes[it] > self.to_beat);
        candidates.sort_by_key(|&it| Reverse(bytes[it]));

        let depth = self.chosen.len();
        for (rank, &bucket) in candidates.iter().enumerate() {
            // A combination shares no more than the last candidate in it does.
            let bounds = candidates[rank..].iter().zip(depth..self.k);
            if bounds.map(|(&it, others)| others as u64 * bytes[it]).all(|it| it <= self.to_beat) {
                break;
            }
            self.chosen.push(bucket);
            self.offer(depth as u64 * bytes[bucket]);
            if depth + 1 < self.k {
                let holds = |group: &&u32| {
                    self.holders[**group as usize].binary_search(&(bucket as u32)).is_ok()
                };
                let shared: Vec<_> = shared.iter().filter(holds).copied().collect();
                self.extend(&shared, &candidates[rank + 1..]);
            }
            self.chosen.pop();
        }
    }

    fn offer(&mut self, score: u64) {
        if score > self.to_beat {
            let rank = self.best.partition_point(|(other, _)| *other >= score);
            self.best.insert(rank, (score, self.chosen.clone()));
            self.best.truncate(KEPT);
            self.to_beat = self.best.get(KEPT - 1).map_or(self.to_beat, |(last, _)| *last);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Random;

    #[test]
    fn the_pruned_search_finds_the_scores_that_brute_force_does() {
        let mut random = Random::new(1);
        for k in (2..=6).cycle().take(50) {
            let sizes: Vec<_> = (0..40).map(|_| 1 + random.below(1000) as u64).collect();
            let buckets: Vec<_> = (0..10)
                .map(|_| (0..40).filter(|_| random.below(3) > 0).collect())
                .map(|groups| Stretch { readers: Vec::new(), groups, origin: None })
                .collect();
            let score = |members: Vec<usize>| {
                let shared = (0..40)
                    .filter(|group| members.iter().all(|&it| buckets[it].groups.contains(group)));
                (members.len() as u64 - 1) * shared.map(|it| sizes[it as usize]).sum::<u64>()
            };
            let all =
                (0..1u32 << 10).filter(|bits| (2..=k).contains(&(bits.count_ones() as usize)));
            let mut expected: Vec<_> =
                all.map(|bits| score((0..10).filter(|it| bits >> it & 1 == 1).collect())).collect();
            expected.sort_by_key(|&score| Reverse(score));
            let found = best(&buckets, &Vec::from_iter(0..10), &sizes, k, 1);
            assert_eq!(found.into_iter().map(score).collect::<Vec<_>>(), expected[..KEPT]);
        }
    }
}
