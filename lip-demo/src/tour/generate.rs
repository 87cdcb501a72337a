//! Makes up levels. An item depends only on the seed and its name, so levels can share it.

use super::{
    Tour,
    assets::{Level, Placement, Prop, Surface},
};
use fastrand::Rng;
use lip::{Ref, SoftRef};

/// The props of the kit that all levels use, of a region of two levels, and of one level.
const KIT_PROPS: usize = 6;
const REGION_PROPS: usize = 6;
const OWN_PROPS: usize = 14;

const PLACEMENTS_PER_PROP: usize = 20;
const KINDS: [&str; 6] = ["Boulder", "Dune", "Roof", "Cliff", "Rubble", "Awning"];

/// A level and all that it refers to, as authored values with their names.
pub(super) struct Content {
    pub(super) name: String,
    pub(super) level: Level,
    pub(super) props: Vec<(String, Prop, Surface)>,
}

fn level_name(number: usize) -> String {
    format!("levels/{number}")
}

fn random_for(tour: &Tour, name: &str) -> Rng {
    Rng::with_seed(tour.seed ^ Ref::<Level>::named(name).id().name_hash())
}

pub(super) fn level(tour: &Tour, number: usize) -> Content {
    let name = level_name(number);
    let folders = [
        ("kit".into(), KIT_PROPS),
        (format!("regions/{}", number / 2), REGION_PROPS),
        (name.clone(), OWN_PROPS),
    ];
    let props: Vec<_> = folders
        .iter()
        .flat_map(|(folder, count)| (0..*count).map(move |i| format!("{folder}/props/{i}")))
        .map(|name| {
            let (mut random, detail) = (random_for(tour, &name), u16::from(tour.detail));
            let prop = prop(&mut random, &name, detail);
            (name, prop, surface(&mut random, detail.into()))
        })
        .collect();
    let mut random = random_for(tour, &name);
    let placements = (0..props.len() * PLACEMENTS_PER_PROP).map(|i| Placement {
        prop: Ref::named(&props[i % props.len()].0),
        tag: format!("sector {} object {i}", random.u8(..16)).into(),
        position: [random.f32() * 500.0, random.f32() * 20.0, random.f32() * 500.0],
        yaw: random.f32() * std::f32::consts::TAU,
    });
    let level = Level {
        title: format!("Chapter {}", number + 1).into(),
        next: SoftRef::named(&level_name((number + 1) % tour.levels)),
        placements: placements.collect(),
    };
    Content { name, level, props }
}

/// A rough grid, whose surface has the same name.
fn prop(random: &mut Rng, name: &str, detail: u16) -> Prop {
    let side = 2 + random.u16(detail / 2..=detail).min(253);
    let kind = KINDS[usize::from(random.u8(..KINDS.len() as u8))];
    let vertices = (0..side * side).map(|i| {
        let [u, v] = [i % side, i / side].map(|it| f32::from(it) / f32::from(side - 1));
        [u * 8.0, f32::from(random.u8(..32)) / 32.0, v * 8.0, u, v]
    });
    let corners = (0..side * (side - 1)).filter(|i| i % side != side - 1);
    Prop {
        title: format!("{kind} ({name})").into(),
        surface: Ref::named(name),
        vertices: vertices.collect(),
        indices: corners
            .flat_map(|i| [i, i + side, i + 1, i + 1, i + side, i + side + 1])
            .collect(),
    }
}

/// Runs of colour, which compress about as well as painted art.
fn surface(random: &mut Rng, detail: u32) -> Surface {
    let side = 4 * random.u32(detail / 2..=detail);
    let mut colour = [0, 0, 0, 255];
    let texels = (0..side * side).map(|_| {
        if random.u8(..4) == 0 {
            random.fill(&mut colour[..3]);
        }
        colour
    });
    Surface { texels: texels.collect(), side, roughness: random.f32() }
}
