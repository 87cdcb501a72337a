//! Times rivals against each other, so that the machine's moods fall on all alike.
//!
//! A round runs every trial once, in a newly shuffled order. The first round is thrown away, and a
//! trial's result is its median over the others. Only what a trial hands to its [`Meter`] counts, so
//! set-up, checks and drops do not. The cost of reading the clock, some tens of nanoseconds, is not
//! subtracted.

use crate::{HeapUse, Rng, count_heap};
use std::{hint::black_box, time::Instant};

/// Measures the part of a trial that counts.
#[derive(Debug, Default)]
pub struct Meter {
    counts_heap: bool,
    seconds: Option<f64>,
    heap: HeapUse,
}

impl Meter {
    /// Measures `work`. The caller drops the result, unmeasured.
    ///
    /// # Panics
    /// If this run of the trial has measured something already.
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        assert!(self.seconds.is_none(), "a trial measures one thing");
        let start = Instant::now();
        let result = if self.counts_heap {
            let (result, heap) = count_heap(work);
            self.heap = heap;
            result
        } else {
            black_box(black_box(work)())
        };
        self.seconds = Some(start.elapsed().as_secs_f64());
        result
    }

    /// Measures `work` on all `inputs` in a row, and takes the mean, for work too brief to time alone.
    pub fn measure_each<I, T>(
        &mut self,
        inputs: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        mut work: impl FnMut(I) -> T,
    ) -> Vec<T> {
        let mut inputs = inputs.into_iter();
        let count = inputs.len();
        let mut results = Vec::with_capacity(count);
        self.measure(|| results.extend(inputs.by_ref().map(|input| work(black_box(input)))));
        self.seconds = self.seconds.map(|seconds| seconds / count as f64);
        self.heap = HeapUse {
            allocations: self.heap.allocations / count,
            peak: self.heap.peak / count,
            kept: self.heap.kept / count,
        };
        results
    }

    /// Whether this run counts allocations, and not time.
    #[must_use]
    pub fn counts_heap(&self) -> bool {
        self.counts_heap
    }
}

/// One rival: a function that sets up, measures once, and checks the result.
pub struct Trial<'a> {
    name: String,
    run: Box<dyn FnMut(&mut Meter) + 'a>,
}

impl<'a> Trial<'a> {
    /// A trial that calls `run` in each round.
    pub fn new(name: impl Into<String>, run: impl FnMut(&mut Meter) + 'a) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }

    /// What tables call it.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs it once, and returns the seconds that it measured.
    ///
    /// # Panics
    /// If it measured nothing.
    pub fn seconds(&mut self) -> f64 {
        let mut meter = Meter::default();
        (self.run)(&mut meter);
        meter.seconds.expect("a trial measures one thing")
    }

    /// Runs it once to warm it up, and again to [count](count_heap) what the measured part allocates.
    pub fn heap_use(&mut self) -> HeapUse {
        self.seconds();
        let mut meter = Meter { counts_heap: true, ..Meter::default() };
        (self.run)(&mut meter);
        meter.heap
    }
}

/// The median seconds of each trial over `rounds` interleaved rounds, of which there is at least one.
pub fn race(trials: &mut [Trial<'_>], rounds: usize) -> Vec<f64> {
    let mut samples = vec![Vec::with_capacity(rounds + 1); trials.len()];
    let (mut order, mut rng) = (Vec::from_iter(0..trials.len()), Rng::new(0));
    for _ in 0..=rounds.max(1) {
        rng.shuffle(&mut order);
        for &index in &order {
            samples[index].push(trials[index].seconds());
        }
    }
    samples.iter_mut().map(|samples| median(&mut samples[1..])).collect()
}

/// Sorts `samples`, which must not be empty, and returns their median.
pub fn median(samples: &mut [f64]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2].midpoint(samples[samples.len() / 2])
}
