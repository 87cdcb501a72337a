//! Splits a problem with very many regions into clusters. Their layouts, end to end, are a good
//! start for the whole search.

use super::{Arrangement, Problem};
use crate::plan::{Group, Random};
use std::{cmp::Reverse, collections::BTreeMap};

/// The most regions in a cluster: as many as the narrowest `RegionSet` holds.
const MAX_CLUSTER_REGIONS: usize = 128;
/// The number of iterations in `line_positions`.
const SMOOTHINGS: usize = 30;

/// Some regions that have much in common, as a problem of their own.
pub(super) struct Cluster {
    pub(super) problem: Problem,
    /// Each region's index in the whole problem.
    regions: Vec<u32>,
    /// For each of the cluster's groups, the groups of the whole problem that were merged into it.
    groups: Vec<Vec<u32>>,
}

/// Splits `problem` into clusters, each with a budget. A cluster gets room for one copy of its
/// data, plus spare space in proportion to what it could use. The spare space is at least a tenth
/// of the minimum, even if that exceeds the budget: the search of the whole problem wins it back.
pub(super) fn clusters(problem: &Problem) -> Vec<Cluster> {
    let mut clusters = Vec::new();
    split(
        Cluster::new(problem, (0..problem.weights.len() as u32).collect()),
        problem,
        &mut clusters,
    );
    let total =
        |size: fn(&Problem) -> u64| clusters.iter().map(|it| size(&it.problem)).sum::<u64>();
    let (least, full) = (total(Problem::least_size), total(Problem::full_size));
    let share =
        problem.budget.saturating_sub(least).max(least / 10) as f64 / (full - least).max(1) as f64;
    for Cluster { problem, .. } in &mut clusters {
        let wanted = problem.full_size() - problem.least_size();
        problem.budget = problem.least_size() + (wanted as f64 * share.min(1.0)) as u64;
    }
    clusters
}

fn split(cluster: Cluster, whole: &Problem, clusters: &mut Vec<Cluster>) {
    let count = cluster.regions.len().div_ceil(MAX_CLUSTER_REGIONS);
    if count == 1 {
        if !cluster.groups.is_empty() {
            clusters.push(cluster);
        }
        return;
    }
    let mut regions: Vec<_> =
        line_positions(&cluster.problem).into_iter().zip(cluster.regions).collect();
    regions.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (first, second) = regions.split_at(regions.len() * (count / 2) / count);
    for half in [first, second] {
        split(Cluster::new(whole, half.iter().map(|it| it.1).collect()), whole, clusters);
    }
}

/// Gives each region a position on a line, near the regions that it shares data with, by power
/// iteration.
fn line_positions(problem: &Problem) -> Vec<f64> {
    let mut random = Random::new(0);
    let mut places: Vec<_> = problem.weights.iter().map(|_| random.fraction()).collect();
    for _ in 0..SMOOTHINGS {
        let mut pulls = vec![(0.0, 1.0); places.len()];
        for Group { needed_by, bytes, .. } in
            problem.groups.iter().filter(|it| it.needed_by.len() > 1)
        {
            let count = needed_by.len() as f64;
            let centre = needed_by.iter().map(|&it| places[it as usize]).sum::<f64>() / count;
            // Data that few regions share says most about which regions belong together.
            let strength = *bytes as f64 / count.sqrt();
            for &region in needed_by {
                let (sum, total) = &mut pulls[region as usize];
                *sum += strength * (centre - places[region as usize]);
                *total += strength;
            }
        }
        places.iter_mut().zip(pulls).for_each(|(place, (sum, total))| *place += sum / total);
    }
    places
}

impl Cluster {
    fn new(whole: &Problem, mut regions: Vec<u32>) -> Self {
        regions.sort_unstable();
        let mut numbers = vec![None; whole.weights.len()];
        regions
            .iter()
            .zip(0..)
            .for_each(|(&region, number)| numbers[region as usize] = Some(number));
        let mut merged = BTreeMap::<Vec<u32>, Vec<u32>>::new();
        for (group, index) in whole.groups.iter().zip(0..) {
            let needed_by = group.needed_by.iter().filter_map(|&it| numbers[it as usize]);
            merged.entry(needed_by.collect()).or_default().push(index);
        }
        merged.remove(&Vec::new());
        let group = |(needed_by, members): (_, Vec<u32>)| {
            let bytes = members.iter().map(|&it| whole.groups[it as usize].bytes).sum();
            (Group { needed_by, bytes, previous: Vec::new(), unchanged: false }, members)
        };
        let mut merged: Vec<_> = merged.into_iter().map(group).collect();
        merged.sort_by_key(|(group, _)| Reverse(group.bytes));
        let (groups, members) = merged.into_iter().unzip();
        let weights = regions.iter().map(|&it| whole.weights[it as usize]).collect();
        let problem = Problem { groups, weights, previous: Vec::new(), ..*whole };
        Self { problem, regions, groups: members }
    }

    /// Converts an arrangement of this cluster to the indices of the whole problem.
    pub(super) fn renumber(&self, mut arrangement: Arrangement) -> Arrangement {
        for stretch in &mut arrangement {
            stretch.readers.iter_mut().for_each(|it| *it = self.regions[*it as usize]);
            let groups = stretch.groups.iter().flat_map(|&it| &self.groups[it as usize]);
            stretch.groups = groups.copied().collect();
            stretch.groups.sort_unstable();
        }
        arrangement
    }
}
