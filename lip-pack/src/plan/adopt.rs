//! Lets a region that needs more assets than before read the copies that the previous layout
//! already has.

use super::{Problem, search::PATCH_PRICE};
use std::ops::Range;

impl Problem {
    /// Adds readers to the previous stretches wherever that is cheaper than new copies.
    pub(super) fn adopt_copies(&mut self) {
        let mut bytes = vec![0; self.previous.len()];
        let mut lacks = vec![Vec::new(); self.weights.len()];
        for (index, group) in self.groups.iter().enumerate() {
            group.previous.iter().for_each(|&it| bytes[it as usize] += group.bytes);
            for region in group.needed_by.iter().filter(|_| group.unchanged) {
                let reads = |&it: &u32| self.previous[it as usize].binary_search(region).is_ok();
                if !group.previous.iter().any(reads) {
                    lacks[*region as usize].push(index);
                }
            }
        }
        for (mut lacking, region) in lacks.into_iter().zip(0..) {
            while let Some(run) = self.best_run(region, &lacking, &bytes) {
                let is_in_run = |&it: &u32| run.contains(&(it as usize));
                lacking.retain(|&group| !self.groups[group].previous.iter().any(is_in_run));
                for readers in &mut self.previous[run] {
                    if let Err(at) = readers.binary_search(&region) {
                        readers.insert(at, region);
                    }
                }
            }
        }
    }

    /// The run of adjacent stretches that `region` gains most by reading, if any run gains more
    /// than its seek costs.
    fn best_run(&self, region: u32, lacking: &[usize], bytes: &[u64]) -> Option<Range<usize>> {
        let mut useful = vec![0; bytes.len()];
        for group in lacking.iter().map(|&it| &self.groups[it]) {
            group.previous.iter().for_each(|&it| useful[it as usize] += group.bytes);
        }
        let weight = self.weights[region as usize];
        let (mut best, mut most, mut start, mut gain) = (None, weight, 0, 0.0);
        for (at, readers) in self.previous.iter().enumerate() {
            if gain <= 0.0 {
                start = at;
                gain = 0.0;
            }
            if readers.binary_search(&region).is_err() {
                gain += PATCH_PRICE * self.seeks(useful[at])
                    - weight * self.seeks(bytes[at] - useful[at]);
            }
            if gain > most {
                best = Some(start..at + 1);
                most = gain;
            }
        }
        best
    }
}
