//! A manifest far larger than any at hand, and the edits of a patch.

use lip_benches::Rng;
use lip_pack::{Asset, Manifest, Region};

/// Assets come in sets, like a model with its textures. A set belongs to one region, to a few
/// neighbours, to part of a zone of 50 regions, or to part of the whole world.
pub(crate) fn world(regions: usize, assets: usize) -> Manifest {
    let mut rng = Rng::new(1);
    let empty = (0..regions).map(|index| Region::new(format!("region {index}"), []));
    let mut world = Manifest::new(Vec::new(), empty.collect());
    while world.assets.len() < assets {
        let first = world.assets.len();
        for index in first..assets.min(first + rng.pick(&[1, 1, 2, 3, 5, 12])) {
            let size = rng.range(64..128) << rng.range(0..14);
            world.assets.push(Asset::new(format!("asset {index}"), size as u64));
        }
        let (home, chance) = (rng.range(0..regions), rng.float(0.0..1.0));
        let (scope, chance) = match rng.range(0..100) {
            0..30 => (home..home, 0.0),
            30..65 => (home..home + rng.range(2..13), 0.6),
            65..95 => (home / 50 * 50..home / 50 * 50 + 50, chance * chance),
            _ => (0..regions, (chance * chance) * (chance * chance)),
        };
        for region in scope.filter(|&it| it != home && rng.chance(chance)).chain([home]) {
            world.regions[region % regions].assets.extend(first as u32..world.assets.len() as u32);
        }
    }
    world
}

/// Gives 1% of the assets new content, of 0.8 to 1.5 times the size. Returns which.
pub(crate) fn edit(manifest: &mut Manifest) -> Vec<bool> {
    let (mut rng, count) = (Rng::new(2), manifest.assets.len());
    let mut edited: Vec<_> = (0..count).map(|index| index < count.div_ceil(100)).collect();
    rng.shuffle(&mut edited);
    for (asset, _) in manifest.assets.iter_mut().zip(&edited).filter(|(_, edited)| **edited) {
        asset.size = asset.size * rng.range(80..151) as u64 / 100;
        asset.hash = Some("edited".into());
    }
    edited
}
