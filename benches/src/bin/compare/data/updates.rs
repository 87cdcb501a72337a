//! The state updates of a naval game: many small numbers, options and short lists, and no strings.

use super::shape::prelude::*;

choices! {
    enum Vessel { Corvette, Destroyer, Cruiser, Carrier, Submarine, Tanker, Torpedo, Aircraft }
}

plain! {
    struct Motion { x: f32, y: f32, heading: u16, speed: u16 }
    struct Course { heading: u16, speed: u16 }
}

records! {
    struct Contact, ContactArgs {
        id: u32, damage: u8, vessel: Maybe<Vessel>, course: Course, submerged: bool,
        player: Maybe<u16>, reloads: List<bool>, motion: Motion, turrets: List<u16>,
    }
    struct Terrain, TerrainArgs { column: u8, row: u8, heights: List<u8> }
    struct Update, UpdateArgs {
        contacts: List<Contact>, score: u32, world_radius: f32, terrain: List<Terrain>,
    }
    struct Updates, UpdatesArgs { updates: List<Update> }
}

pub(crate) fn generate(rng: &mut Rng, count: usize) -> Updates {
    let update = |_| Update {
        contacts: rng.list(20..80, contact),
        score: rng.range(0..5000) as u32,
        world_radius: rng.float(1000.0..1500.0),
        terrain: rng.list(0..4, terrain),
    };
    Updates { updates: (0..count).map(update).collect() }
}

fn contact(rng: &mut Rng) -> Contact {
    let course = Course { heading: rng.bits() as u16, speed: rng.range(0..8) as u16 * 100 };
    let (x, y) = (rng.float(-1000.0..1000.0), rng.float(-1000.0..1000.0));
    let player = rng.maybe(0.6, |rng| rng.range(0..200) as u16);
    let (reloads, turrets) = if player.is_some() { (4..16, 0..5) } else { (0..1, 0..1) };
    Contact {
        id: rng.bits() as u32,
        damage: rng.maybe(0.3, |rng| rng.bits() as u8).unwrap_or(0),
        vessel: rng.maybe(0.8, |rng| rng.pick(Vessel::ALL)),
        course,
        submerged: rng.chance(0.1),
        player,
        reloads: rng.list(reloads, |rng| rng.chance(0.8)),
        motion: Motion { x, y, heading: course.heading, speed: rng.range(0..800) as u16 },
        turrets: rng.list(turrets, |rng| rng.bits() as u16),
    }
}

fn terrain(rng: &mut Rng) -> Terrain {
    let [column, row, mut height, ..] = rng.bits().to_le_bytes();
    let heights = rng.list(16..256, |rng| {
        height = height.saturating_add_signed(rng.pick(&[-1, 0, 0, 0, 0, 1]));
        height
    });
    Terrain { column, row, heights }
}
