//! Regions: their shapes, the policy, the streamer and the memory check.

mod check;
mod policy;
mod streamer;
mod volumes;

use crate::loader::game::{Game, add, add_list, heavy, prop, unit};
use lip_stream::{
    Archive,
    regions::{RegionMap, Volume},
};

/// A stretch of a road along the x axis.
fn stretch(from: f32, to: f32) -> Volume {
    Volume::cuboid([from, -10.0, -10.0], [to, 10.0, 10.0]).unwrap()
}

/// Regions `a` to `e`. Each is 120 long, and starts 100 after the one before.
fn road() -> RegionMap {
    let mut map = RegionMap::new();
    for (name, start) in ["a", "b", "c", "d", "e"].into_iter().zip(0..) {
        map.add(name, stretch(start as f32 * 100.0, start as f32 * 100.0 + 120.0)).unwrap();
    }
    map
}

/// An archive with a list for each name, of one item of that size and of `shared`.
fn pack(game: &Game, regions: &[(&str, usize)], shared: usize) -> Archive {
    game.pack("world.lipa", |archive| {
        let shared = add(archive, "shared.lip", &unit([heavy("shared", shared)]));
        for &(name, size) in regions {
            let mut root = heavy(name, size);
            root.needs = prop("", &["shared"]).needs;
            let own = add(archive, name, &unit([root]));
            add_list(archive, name, &[name, "shared"], &[own, shared]);
        }
    })
}
