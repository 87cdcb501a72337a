//! The method of Insomniac's `dedupe`: start with a bucket for each region, and keep moving what
//! up to K buckets share into a new one.

mod combinations;

use crate::{
    PlanError,
    limits::MAX_K,
    plan::{Arrangement, Problem, Stretch},
};

/// A pass ends after this many steps.
const MAX_STEPS: usize = 1024;

/// The options of the k-way method, with `dedupe`'s names and defaults.
///
/// ```
/// use lip_pack::{Asset, KWay, Manifest, PlanOptions, Planner, Region};
///
/// let assets = ["rock", "cave", "cliff"].map(|name| Asset::new(name, 1_000_000));
/// let regions = vec![Region::new("caves", [0, 1]), Region::new("coast", [0, 2])];
/// let manifest = Manifest::new(assets.into(), regions);
///
/// let planner = Planner::new(&manifest).options(PlanOptions::new().effort(0.01));
/// let plan = planner.k_way(KWay::new().k(2).gain(500_000))?;
/// // The rock has moved to a bucket that both regions read.
/// assert_eq!(plan.prediction.disc_size, 3_000_000);
/// # Ok::<(), lip_pack::PlanError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KWay {
    /// The most buckets whose shared assets are moved into one new bucket: from 2 to [`MAX_K`].
    pub k: usize,
    /// The number of passes.
    pub levels: u32,
    /// The fewest bytes that a move must save.
    pub gain: u64,
    /// Assets are moved only out of buckets that have more bytes than this.
    pub min_bucket: u64,
    /// The most times that assets are moved out of one bucket.
    pub max_splits: u32,
    /// Whether buckets from any pass may be combined. If `false`, only the buckets that the
    /// previous pass made are.
    pub dag: bool,
}

impl Default for KWay {
    fn default() -> Self {
        Self { k: 4, levels: 3, gain: 5 << 20, min_bucket: 1 << 19, max_splits: 25, dag: true }
    }
}

impl KWay {
    /// The default options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`k`](field@Self::k). The default is 4.
    #[must_use]
    pub fn k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// Sets [`levels`](field@Self::levels). The default is 3.
    #[must_use]
    pub fn levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// Sets [`gain`](field@Self::gain). The default is 5 MiB.
    #[must_use]
    pub fn gain(self, bytes: u64) -> Self {
        Self { gain: bytes, ..self }
    }

    /// Sets [`min_bucket`](field@Self::min_bucket). The default is 512 KiB.
    #[must_use]
    pub fn min_bucket(self, bytes: u64) -> Self {
        Self { min_bucket: bytes, ..self }
    }

    /// Sets [`max_splits`](field@Self::max_splits). The default is 25.
    #[must_use]
    pub fn max_splits(self, max_splits: u32) -> Self {
        Self { max_splits, ..self }
    }

    /// Sets [`dag`](field@Self::dag). The default is `true`.
    #[must_use]
    pub fn dag(self, dag: bool) -> Self {
        Self { dag, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), PlanError> {
        if (2..=MAX_K).contains(&self.k) {
            return Ok(());
        }
        Err(PlanError::Option(format!("k is {}, but must be from 2 to {MAX_K}", self.k)))
    }

    /// The buckets, in the order in which they were made.
    pub(crate) fn buckets(&self, problem: &Problem, progress: &dyn Fn(f64)) -> Arrangement {
        let sizes: Vec<_> = problem.groups.iter().map(|group| group.bytes).collect();
        let mut buckets: Vec<_> = (0..problem.weights.len() as u32)
            .map(|region| Stretch { readers: vec![region], groups: Vec::new(), origin: None })
            .collect();
        for (group, index) in problem.groups.iter().zip(0..) {
            group.needed_by.iter().for_each(|&region| buckets[region as usize].groups.push(index));
        }
        let (mut splits, mut first) = (Vec::new(), 0);
        for level in 0..self.levels {
            let end = buckets.len();
            splits.resize(end, 0);
            for _ in 0..MAX_STEPS {
                if !self.step(&mut buckets, first..end, &mut splits, &sizes) {
                    break;
                }
            }
            if buckets.len() == end {
                break;
            }
            first = if self.dag { 0 } else { end };
            progress(f64::from(level + 1) / f64::from(self.levels));
        }
        buckets.retain(|bucket| !bucket.groups.is_empty());
        buckets
    }

    /// Makes the best moves, skipping any that uses the same bucket as a better one. Returns
    /// whether it made any.
    fn step(
        &self,
        buckets: &mut Arrangement,
        pass: std::ops::Range<usize>,
        splits: &mut [u32],
        sizes: &[u64],
    ) -> bool {
        let bytes =
            |bucket: &Stretch| bucket.groups.iter().map(|&it| sizes[it as usize]).sum::<u64>();
        let may_donate =
            |&it: &usize| splits[it] < self.max_splits && bytes(&buckets[it]) > self.min_bucket;
        let donors: Vec<_> = pass.filter(may_donate).collect();
        let mut touched = Vec::new();
        for combination in combinations::best(buckets, &donors, sizes, self.k, self.gain) {
            if !combination.iter().any(|bucket| touched.contains(bucket)) {
                split_off(buckets, &combination);
                combination.iter().for_each(|&bucket| splits[bucket] += 1);
                touched.extend(combination);
            }
        }
        !touched.is_empty()
    }
}

/// Moves the groups that all `donors` hold into a new bucket, which all their readers read.
fn split_off(buckets: &mut Arrangement, donors: &[usize]) {
    let mut groups = buckets[donors[0]].groups.clone();
    groups.retain(|group| donors.iter().all(|&it| buckets[it].groups.binary_search(group).is_ok()));
    let mut readers = Vec::new();
    for &donor in donors {
        buckets[donor].groups.retain(|group| groups.binary_search(group).is_err());
        readers.extend(&buckets[donor].readers);
    }
    readers.sort_unstable();
    readers.dedup();
    buckets.push(Stretch { readers, groups, origin: None });
}
