//! The route over the regions.

use crate::flight::{Record, World, route::Route, world::TILE};
use anyhow::Result;
use lip_pack::__private::{Axis, Chart, Ink, Section};

/// The pixels of a chart whose plot is square.
const SIZE: [u32; 2] = [592, 560];

/// The drawn line has every so many points of the route.
const COARSENESS: usize = 10;

/// The gap between two tiles, as a share of their side.
const GAP: f64 = 0.06;

pub(super) fn section(world: &World, planned: &Record, unplanned: &Record) -> Result<Section> {
    let axis = |title| Axis::numbers(title, 0.0..world.side as f64, "km");
    let (mut chart, map) = (Chart::new(axis("East"), axis("North"), SIZE), world.map()?);
    let inks = [
        (&planned.late, Ink::Red, "Late"),
        (&unplanned.late, Ink::Orange, "Late only if unplanned"),
        (&planned.needed, Ink::Blue, "Needed"),
        (&planned.wanted, Ink::PaleBlue, "Fetched in case"),
    ];
    inks.iter().for_each(|&(_, ink, meaning)| chart.legend(ink, meaning));
    for (name, place) in world.tiles() {
        let ink = inks
            .iter()
            .find(|(regions, ..)| map.find(&name).is_some_and(|it| regions.contains(&it)));
        let [x, z] = place.map(|it| it as f64 + GAP..it as f64 + 1.0 - GAP);
        chart.rect(x, z, ink.map_or(Ink::PaleGrey, |it| it.1), &name);
    }
    let route = Route::across(world);
    let points =
        route.points().step_by(COARSENESS).map(|[x, _, z]| [x, z].map(|it| f64::from(it / TILE)));
    chart.line(points, 2.0, Ink::Black, "");
    let text =
        "Each square is a tile. Its region is larger, since a tile is seen before it is reached.";
    Ok(Section::new("The route over the regions").text(text).chart(&chart))
}
