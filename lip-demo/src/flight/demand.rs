//! How dense the world is: the bytes that a flight must take from the disc, whatever the layout.

use super::route::Route;
use lip::ItemId;
use lip_stream::{
    archive::{Contents, LoadList},
    regions::RegionMap,
};
use std::collections::HashMap;

/// The stored bytes of the items that become needed after the start. What is fetched early in vain,
/// what is read to save a seek, and the music do not count.
pub(super) fn demand(route: &Route, map: &RegionMap, contents: &Contents) -> f64 {
    let lists: HashMap<_, _> = contents.lists.iter().map(|it| (map.find(&it.name), it)).collect();
    let mut overlaps: Vec<Vec<_>> = route.points().map(|point| map.at(point).collect()).collect();
    overlaps.dedup();
    let items = |overlap: &Vec<_>| -> HashMap<_, _> {
        overlap.iter().flat_map(|&region| stored(contents, lists[&Some(region)])).collect()
    };
    let needed: Vec<_> = overlaps.iter().map(items).collect();
    let new =
        needed.windows(2).flat_map(|it| it[1].iter().filter(|(id, _)| !it[0].contains_key(id)));
    new.map(|(_, &bytes)| bytes).sum::<u64>() as f64
}

/// The items of `list`, each with its share of its unit's bytes on the disc.
fn stored(contents: &Contents, list: &LoadList) -> impl Iterator<Item = (ItemId, u64)> {
    list.runs.iter().flat_map(|run| {
        let unit = &contents.units[run.unit as usize];
        let raw: u64 = unit.head().items().map(|item| item.size as u64).sum();
        let items = run.items.clone().filter_map(|index| unit.item(index as usize));
        items.map(move |item| (item.id, item.size as u64 * unit.size() / raw))
    })
}
