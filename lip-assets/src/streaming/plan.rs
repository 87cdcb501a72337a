//! Decides which mip levels get GPU memory. It does no I/O.
//!
//! A level's *usefulness* is how many pixels a texel of the next coarser level would cover on the
//! screen. Above 1 the level is wanted. Memory goes to the most useful level first.

use crate::TextureLayout;
use std::{cmp::Reverse, collections::BinaryHeap};

/// A level takes another's memory only if it is this many times as useful, so that two textures
/// whose sizes waver do not take turns.
const HYSTERESIS: f32 = 1.5;

/// One texture, as the plan sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub(super) layout: TextureLayout,
    /// How many pixels its longer side covers.
    pub(super) pixels: f32,
    /// The finest level that has memory. The plan changes it.
    pub(super) first_level: u32,
    /// The finest level that can be loaded now.
    pub(super) finest_possible: u32,
    /// This level and the coarser ones always stay.
    pub(super) first_coarse: u32,
}

/// A level's usefulness, whose bits sort as the number does, and the index of its texture.
type Ranked = (u32, usize);

impl Demand {
    fn usefulness(&self, level: u32) -> f32 {
        let [width, height, _] = self.layout.extent(level + 1);
        self.pixels / width.max(height) as f32
    }

    /// The usefulness of the next finer level, if that is wanted.
    fn next(&self) -> Option<f32> {
        let level = self.first_level.checked_sub(1).filter(|&it| it >= self.finest_possible)?;
        Some(self.usefulness(level)).filter(|&it| it > 1.0)
    }

    /// The usefulness of the finest level that has memory, if that may go.
    fn spare(&self) -> Option<f32> {
        (self.first_level < self.first_coarse).then(|| self.usefulness(self.first_level))
    }
}

/// Gives memory to wanted levels until `to_load` bytes are used up, and takes it from the least useful.
///
/// `free` is the budget less the memory in use. A level that is no longer wanted stays until its
/// memory is needed. Returns the usefulness of the most useful level that has gone, and `evicted` is
/// the largest that it has returned of late.
pub(super) fn plan(demands: &mut [Demand], free: i64, mut to_load: i64, evicted: f32) -> f32 {
    let ranked = |rank: fn(&Demand) -> Option<f32>| {
        demands.iter().enumerate().filter_map(move |(index, it)| Some((rank(it)?.to_bits(), index)))
    };
    let mut wanted: BinaryHeap<Ranked> = ranked(Demand::next).collect();
    let spare = ranked(Demand::spare).map(Reverse).collect();
    let mut memory = Memory { demands, spare, free, evicted: 0.0 };
    // The budget may have shrunk, or coarse levels may have arrived.
    while memory.free < 0 && memory.evict_below(f32::INFINITY).is_some() {}

    // Once a level has found no room, a less useful one that is as large finds none either.
    let mut least_refused = i64::MAX;
    while let Some((bits, index)) = wanted.pop().filter(|_| to_load > 0) {
        let demand = memory.demands[index];
        if demand.next().map(f32::to_bits) != Some(bits) {
            continue;
        }
        // A large level that goes leaves a gap. What would fill that would be the next to go.
        let has_unwanted = memory.least_useful().is_none_or(|(usefulness, _)| usefulness <= 1.0);
        let pressure = if has_unwanted { 0.0 } else { evicted.max(memory.evicted) };
        if f32::from_bits(bits) <= pressure * HYSTERESIS {
            break;
        }
        let size = demand.layout.level_size(demand.first_level - 1) as i64;
        if size >= least_refused || !memory.make_room(size, f32::from_bits(bits) / HYSTERESIS) {
            least_refused = least_refused.min(size);
            continue;
        }
        memory.grant(index);
        to_load -= size;
        wanted.extend(memory.demands[index].next().map(|next| (next.to_bits(), index)));
    }
    memory.evicted
}

struct Memory<'a> {
    demands: &'a mut [Demand],
    /// The finest level of each texture that can spare one, among entries that are out of date.
    spare: BinaryHeap<Reverse<Ranked>>,
    free: i64,
    /// The usefulness of the most useful level that has gone.
    evicted: f32,
}

impl Memory<'_> {
    /// Frees `size` bytes from levels that are less useful than `limit`, or else changes nothing.
    fn make_room(&mut self, size: i64, limit: f32) -> bool {
        let (mut evicted, before) = (Vec::new(), self.evicted);
        while self.free < size {
            let Some(index) = self.evict_below(limit) else {
                evicted.into_iter().for_each(|index| self.grant(index));
                self.evicted = before;
                return false;
            };
            evicted.push(index);
        }
        true
    }

    /// Frees the least useful level if it is below `limit`, and returns its texture.
    fn evict_below(&mut self, limit: f32) -> Option<usize> {
        let (usefulness, index) = self.least_useful().filter(|it| it.0 < limit)?;
        let demand = &mut self.demands[index];
        self.free += demand.layout.level_size(demand.first_level) as i64;
        demand.first_level += 1;
        self.evicted = self.evicted.max(usefulness);
        self.note_spare(index);
        Some(index)
    }

    /// The usefulness of the level that would go next, and its texture.
    fn least_useful(&mut self) -> Option<(f32, usize)> {
        loop {
            let &Reverse((bits, index)) = self.spare.peek()?;
            if self.demands[index].spare().map(f32::to_bits) == Some(bits) {
                return Some((f32::from_bits(bits), index));
            }
            self.spare.pop();
        }
    }

    /// Gives a texture its next finer level.
    fn grant(&mut self, index: usize) {
        let demand = &mut self.demands[index];
        demand.first_level -= 1;
        self.free -= demand.layout.level_size(demand.first_level) as i64;
        self.note_spare(index);
    }

    fn note_spare(&mut self, index: usize) {
        self.spare.extend(self.demands[index].spare().map(|it| Reverse((it.to_bits(), index))));
    }
}
