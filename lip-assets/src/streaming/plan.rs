//! Decides which mip levels get GPU memory. It does no I/O.
//!
//! A level's *usefulness* is how many pixels a texel of the next coarser level would cover on the
//! screen. Above 1 the level is wanted. Memory goes to the most useful level first.

use crate::TextureLayout;
use std::{cmp::Reverse, collections::BinaryHeap};

/// A level may evict another only if it is this many times as useful. Otherwise two textures whose
/// sizes fluctuate would keep evicting each other's levels.
const HYSTERESIS: f32 = 1.5;

/// What the planner needs to know about one texture.
#[derive(Clone, Copy, Debug)]
pub(super) struct TextureDemand {
    pub(super) layout: TextureLayout,
    /// How many pixels the texture's longer side covers on the screen.
    pub(super) pixels: f32,
    /// The finest allocated level. [`plan`] changes this member to give its result.
    pub(super) first_level: u32,
    /// The finest level that can be loaded now.
    pub(super) finest_possible: u32,
    /// This level and the coarser ones always stay.
    pub(super) first_coarse: u32,
}

/// A level's usefulness as `f32` bits, and the index of its texture. The bits of a float that is
/// not negative sort in the same order as the number.
type RankedLevel = (u32, usize);

impl TextureDemand {
    fn usefulness(&self, level: u32) -> f32 {
        let [width, height, _] = self.layout.extent(level + 1);
        self.pixels / width.max(height) as f32
    }

    /// The usefulness of the next finer level, if that level is wanted and can be loaded.
    fn next_wanted(&self) -> Option<f32> {
        let level = self.first_level.checked_sub(1).filter(|&it| it >= self.finest_possible)?;
        Some(self.usefulness(level)).filter(|&it| it > 1.0)
    }

    /// The usefulness of the finest allocated level, unless it is a coarse level, which is never
    /// evicted.
    fn evictable(&self) -> Option<f32> {
        (self.first_level < self.first_coarse).then(|| self.usefulness(self.first_level))
    }
}

/// Allocates the wanted levels, most useful first, until `to_load` bytes have been allocated.
/// Evicts the least useful levels to make room.
///
/// `free` is the budget minus the memory in use. A level that is no longer wanted stays until its
/// memory is needed.
///
/// Returns the highest usefulness among the levels that this call evicts. `evicted` is the highest
/// value that recent calls have returned.
pub(super) fn plan(
    demands: &mut [TextureDemand],
    free: i64,
    mut to_load: i64,
    evicted: f32,
) -> f32 {
    let ranked = |rank: fn(&TextureDemand) -> Option<f32>| {
        demands.iter().enumerate().filter_map(move |(index, it)| Some((rank(it)?.to_bits(), index)))
    };
    let mut wanted: BinaryHeap<RankedLevel> = ranked(TextureDemand::next_wanted).collect();
    let evictable = ranked(TextureDemand::evictable).map(Reverse).collect();
    let mut memory = GpuMemory { demands, evictable, free, evicted: 0.0 };
    // The budget may have shrunk, or coarse levels may have arrived.
    while memory.free < 0 && memory.evict_below(f32::INFINITY).is_some() {}

    // Once a level has found no room, a less useful one that is as large finds none either.
    let mut smallest_refused = i64::MAX;
    while let Some((bits, index)) = wanted.pop().filter(|_| to_load > 0) {
        let demand = memory.demands[index];
        if demand.next_wanted().map(f32::to_bits) != Some(bits) {
            continue;
        }
        // Evicting a large level leaves spare memory. Do not fill it with levels that are hardly
        // more useful, since they would be the next to be evicted.
        let has_unwanted = memory.least_useful().is_none_or(|(usefulness, _)| usefulness <= 1.0);
        let pressure = if has_unwanted { 0.0 } else { evicted.max(memory.evicted) };
        if f32::from_bits(bits) <= pressure * HYSTERESIS {
            break;
        }
        let size = demand.layout.level_size(demand.first_level - 1) as i64;
        if size >= smallest_refused || !memory.make_room(size, f32::from_bits(bits) / HYSTERESIS) {
            smallest_refused = smallest_refused.min(size);
            continue;
        }
        memory.allocate_next_level(index);
        to_load -= size;
        wanted.extend(memory.demands[index].next_wanted().map(|next| (next.to_bits(), index)));
    }
    memory.evicted
}

struct GpuMemory<'a> {
    demands: &'a mut [TextureDemand],
    /// The finest evictable level of each texture, least useful first. The heap also has entries
    /// that are out of date, which `least_useful` skips.
    evictable: BinaryHeap<Reverse<RankedLevel>>,
    free: i64,
    /// The highest usefulness among the levels evicted so far.
    evicted: f32,
}

impl GpuMemory<'_> {
    /// Evicts levels that are less useful than `limit` until `size` bytes are free. If that is not
    /// possible, changes nothing and returns false.
    fn make_room(&mut self, size: i64, limit: f32) -> bool {
        let mut evicted = Vec::new();
        let before = self.evicted;
        while self.free < size {
            let Some(index) = self.evict_below(limit) else {
                for index in evicted {
                    self.allocate_next_level(index);
                }
                self.evicted = before;
                return false;
            };
            evicted.push(index);
        }
        true
    }

    /// Evicts the least useful level if its usefulness is below `limit`, and returns its texture's
    /// index.
    fn evict_below(&mut self, limit: f32) -> Option<usize> {
        let (usefulness, index) = self.least_useful().filter(|it| it.0 < limit)?;
        let demand = &mut self.demands[index];
        self.free += demand.layout.level_size(demand.first_level) as i64;
        demand.first_level += 1;
        self.evicted = self.evicted.max(usefulness);
        self.push_evictable(index);
        Some(index)
    }

    /// The usefulness of the level that would be evicted next, and its texture's index.
    fn least_useful(&mut self) -> Option<(f32, usize)> {
        loop {
            let &Reverse((bits, index)) = self.evictable.peek()?;
            if self.demands[index].evictable().map(f32::to_bits) == Some(bits) {
                return Some((f32::from_bits(bits), index));
            }
            self.evictable.pop();
        }
    }

    /// Allocates a texture's next finer level.
    fn allocate_next_level(&mut self, index: usize) {
        let demand = &mut self.demands[index];
        demand.first_level -= 1;
        self.free -= demand.layout.level_size(demand.first_level) as i64;
        self.push_evictable(index);
    }

    fn push_evictable(&mut self, index: usize) {
        self.evictable
            .extend(self.demands[index].evictable().map(|it| Reverse((it.to_bits(), index))));
    }
}
