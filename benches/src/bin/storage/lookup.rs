//! `get` beside slotmap's.
//!
//! Each side looks up every item once, in the same shuffled order, and adds up one member. The items
//! have 16 bytes, and slotmap holds them inline, so it touches one cache line for each.

use crate::items::{Marker, markers};
use lip::Storage;
use lip_benches::{Rng, Table, Trial, Unit, race};
use slotmap::SlotMap;

pub(crate) fn table(count: usize, rounds: usize) -> Table {
    let (unit, named) = markers("marker", count);
    let mut storage = Storage::with_capacity(count * size_of::<Marker>());
    storage.load_bytes(&unit).unwrap();
    let reader = storage.reader();
    let mut map = SlotMap::with_capacity(count);
    let mut pairs: Vec<_> =
        named.into_iter().enumerate().map(|(i, it)| (it, map.insert(Marker::new(i)))).collect();
    Rng::new(1).shuffle(&mut pairs);
    let (named, keys): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let resolved: Vec<_> = named.iter().map(|&it| storage.resolve(it)).collect();

    let expected = (count as u64 * (count as u64 - 1)) / 2;
    let mut trials = [
        trial("slotmap", &keys, expected, |key| map.get(key)),
        trial("`Storage::get`", &resolved, expected, |it| storage.get(it)),
        trial("`Reader::get`", &resolved, expected, |it| reader.get(it)),
        trial("`Storage::get`, with no slot", &named, expected, |it| storage.get(it)),
    ];
    let seconds = race(&mut trials, rounds);
    let mut table = Table::new([format!("{count} items"), "time".into(), "against slotmap".into()]);
    for (trial, time) in trials.iter().zip(&seconds) {
        table.row([
            trial.name().into(),
            Unit::Seconds.format(time / count as f64),
            format!("{:.2}", time / seconds[0]),
        ]);
    }
    table
}

fn trial<'a, K: Copy>(
    name: &str,
    keys: &'a [K],
    expected: u64,
    get: impl Fn(K) -> Option<&'a Marker> + 'a,
) -> Trial<'a> {
    Trial::new(name, move |meter| {
        let sum = meter
            .measure(|| keys.iter().map(|&key| u64::from(get(key).unwrap().number)).sum::<u64>());
        assert_eq!(sum, expected);
    })
}
