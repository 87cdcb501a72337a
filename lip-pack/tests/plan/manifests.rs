//! Manifests to plan.

use lip_pack::{Asset, Layout, Manifest, Region};

pub(crate) const MB: u64 = 1_000_000;

/// A linear congruential generator.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn below(&mut self, end: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % end
    }
}

/// Assets of these sizes, and regions that need these assets.
pub(crate) fn manifest(sizes: &[u64], regions: &[&[u32]]) -> Manifest {
    let assets =
        sizes.iter().enumerate().map(|(at, &size)| Asset::new(format!("asset {at}"), size));
    let regions =
        regions.iter().enumerate().map(|(at, it)| Region::new(format!("region {at}"), it.to_vec()));
    Manifest::new(assets.collect(), regions.collect())
}

/// A game whose assets are each needed by a few nearby regions, or now and then by many.
pub(crate) fn game(seed: u64, regions: u64, assets: u32) -> Manifest {
    let mut dice = Dice(seed);
    let sizes: Vec<_> = (0..assets).map(|_| dice.below(1000) * dice.below(3000)).collect();
    let mut game = manifest(&sizes, &vec![&[][..]; regions as usize]);
    for asset in 0..assets {
        let (first, spread) = (dice.below(regions), if dice.below(10) == 0 { regions } else { 4 });
        for _ in 0..=dice.below(spread) {
            game.regions[((first + dice.below(spread)) % regions) as usize].assets.push(asset);
        }
    }
    game
}

/// The buckets that hold `asset`.
pub(crate) fn copies(layout: &Layout, asset: u32) -> Vec<usize> {
    (0..layout.buckets.len()).filter(|&it| layout.buckets[it].assets.contains(&asset)).collect()
}
